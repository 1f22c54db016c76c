"""The paths of Windows and of POSIX, whichever system this runs on."""
import ntpath
import pickle
import posixpath
from pathlib import PurePosixPath, PureWindowsPath

PATHS = ["", ".", "..", "a", "a.b.c", ".a", "a.", "a/b/", "a\\b", "a//./b/../..", "../a", "/", "//", "///a", "//a", "/../a",
         "\\a", "C:", "C:a", "C:\\", "c:/Users/Me/.cache/", "C:\\a\\..\\..\\b.tar.gz", "D:\\x", "\\\\host\\share",
         "//host/share/a/../..", "\\\\?\\C:\\a", "\\\\?\\UNC\\host\\share\\a", "\\\\.\\NUL", "a/C:b"]
OTHERS = ["", "b", "/b", "..", "c:b", "C:\\Users", "D:", "\\\\host\\share"]


def each(*computations):
    results = []
    for compute in computations:
        try:
            results.append(compute())
        except ValueError:
            results.append("ValueError")
    return results


for rules, Pure in ((ntpath, PureWindowsPath), (posixpath, PurePosixPath)):
    for text in PATHS:
        path = Pure(text)
        functions = rules.splitroot, rules.splitdrive, rules.split, rules.splitext, rules.normpath, rules.normcase, rules.isabs
        print(repr(text), [function(text) for function in functions])
        print(" join", [rules.join(text, other) for other in OTHERS])
        print(" common", each(*[lambda other=other: rules.commonpath([text, other]) for other in OTHERS]))
        print(" ", repr(path), path, path.parts, [path.drive, path.root, path.name, path.stem, path.suffix], path.suffixes, path.is_absolute())
        print(" parents", [str(it) for it in path.parents], path.parent, pickle.loads(pickle.dumps(path)) == path)
        print(" /", [str(path / other) for other in OTHERS])
        print(" with", each(lambda: str(path.with_name("n")), lambda: str(path.with_suffix(".x")), lambda: str(path.with_stem("s"))))
        print(" relative", each(*[lambda other=other: str(path.relative_to(other, walk_up=True)) for other in OTHERS]))
        print(" match", [path.match(it) for it in ("*", "A*", "*/b", "/*", "*.gz", "c:/*")], [path.is_relative_to(it) for it in OTHERS])
    print(Pure("A/b") == Pure("a\\B"), len({Pure("A"), Pure("a")}), sorted([Pure("a-b"), Pure("B"), Pure("a/b")]))

print(each(lambda: ntpath.relpath("C:\\a\\B\\c", "c:/A/b/d"), lambda: ntpath.relpath("C:\\a", "D:\\a"), lambda: posixpath.relpath("/a/b", "/a/c/d")))
print(ntpath.abspath("C:/a/../b"), posixpath.commonprefix(["abc", "abd"]), PurePosixPath(PureWindowsPath("a\\b")))
