"""os, pathlib, shutil, glob and tempfile, among symbolic links."""
import glob
import os
import shutil
import stat
import tempfile
from pathlib import Path


def show(label, compute):
    try:
        result = compute()
    except (OSError, RuntimeError, ValueError) as error:
        result = type(error).__name__, getattr(error, "errno", None)
    print(label, repr(result).replace(top, "."))


def at(name):
    return top + "/" + name


def tree(name=""):
    found = []
    for directory, inner, files in os.walk(at(name)):
        for path in [os.path.join(directory, it) for it in inner + files]:
            mark = " -> " + os.readlink(path) if os.path.islink(path) else "/" * os.path.isdir(path)
            found.append(os.path.relpath(path, at(name)) + mark)
    return sorted(found)


def scene(function):
    global top
    with tempfile.TemporaryDirectory() as folder:
        top = os.path.realpath(folder)
        for name in ("data/train/a.txt", "data/b.txt", "out/log.txt", "out/run/.c.txt"):
            os.makedirs(os.path.dirname(at(name)), exist_ok=True)
            Path(at(name)).write_text(name)
        for name, target in {"data": "../data", "last": "log.txt", "broken": "gone", "loop": "loop",
                             "run/far": at("data/train")}.items():
            os.symlink(target, at("out/" + name))
        print("--", function.__name__)
        function()
        show("data", lambda: tree("data"))


NAMES = ["out", "out/log.txt", "out/data", "out/data/", "out/last", "out/last/", "out/broken", "out/loop",
         "out/loop/x", "out/run/far/..", "out/run/far/../b.txt", "out/none/../log.txt", "out/log.txt/x"]


@scene
def looking():
    for name in NAMES:
        path = at(name)
        show(name, lambda: [test(path) for test in (os.path.exists, os.path.lexists, os.path.isdir, os.path.isfile, os.path.islink)])
        show("  Path", lambda: [Path(path).exists(), Path(path).is_dir(), Path(path).is_file(), Path(path).is_symlink()])
        show("  realpath", lambda: os.path.realpath(path))
        show("  resolve", lambda: Path(path).resolve())
        show("  strict", lambda: Path(path).resolve(strict=True))
        show("  readlink", lambda: os.readlink(path))
        show("  stat", lambda: oct(stat.S_IFMT(os.stat(path).st_mode)))
        show("  listdir", lambda: sorted(os.listdir(path)))
        show("  read", lambda: open(path).read())
    show("same", lambda: [os.path.samefile(at("out/last"), at(it)) for it in ("out/log.txt", "data/b.txt")])
    show("sizes", lambda: [os.path.getsize(at("out/last")), os.lstat(at("out/last")).st_size])
    with os.scandir(at("out")) as entries:
        for entry in sorted(entries, key=lambda it: it.name):
            show(entry.name, lambda: [entry.is_symlink(), entry.is_dir(follow_symlinks=False), entry.is_dir(), entry.is_file()])


@scene
def searching():
    tidy = lambda rows: sorted((str(top), sorted(inner), sorted(files)) for top, inner, files in rows)
    for follow in (False, True):
        show("walk", lambda: tidy(os.walk(at("out"), followlinks=follow)))
        show("Path.walk", lambda: tidy(Path(at("out")).walk(follow_symlinks=follow)))
    show("from a link", lambda: [row[0] for row in os.walk(at("out/data"), topdown=False)])
    show("errors", lambda: (list(os.walk(at("none"), onerror=(seen := []).append)), [type(it) for it in seen]))
    for pattern in ("*", "*/", "**", "**/", "**/*", "**/*.txt", "*/*.txt", "data/**/*.txt", "**/far/*", "broken", "**/broken",
                    "[bl]*", "run/.*", "run/../*.txt", "**/**/*.txt", "none/**", "log.txt/*"):
        show("glob " + pattern, lambda: sorted(glob.glob(at("out/" + pattern), recursive=True)))
        show("  root_dir", lambda: sorted(glob.glob(pattern, root_dir=at("out"), include_hidden=True)))
        show("  Path", lambda: sorted(map(str, Path(at("out")).glob(pattern))))
        show("  rglob", lambda: sorted(map(str, Path(at("out")).rglob(pattern))))


@scene
def cleaning_by_walk():
    for directory, inner, files in os.walk(at("out"), topdown=False):
        for name in files:
            os.remove(os.path.join(directory, name))
    show("out", lambda: tree("out"))


@scene
def cleaning_by_rglob():
    for path in list(Path(at("out")).rglob("*.txt")):
        path.unlink()
    show("out", lambda: tree("out"))


@scene
def removing():
    for name in ("out/data", "out/broken", "out/log.txt", "none"):
        show("rmtree " + name, lambda: shutil.rmtree(at(name)))
        show("rmdir", lambda: os.rmdir(at(name)))
        show("ignoring", lambda: shutil.rmtree(at(name), ignore_errors=True))
    show("remove", lambda: os.remove(at("out/run")))
    show("unlink", lambda: [Path(at("out/" + it)).unlink(missing_ok=True) for it in ("broken", "data", "none")])
    show("out", lambda: tree("out"))
    show("rmtree", lambda: (shutil.rmtree(at("out")), os.listdir(top)))


@scene
def creating():
    for name in ("out/broken", "out/data", "out/last", "out/data/new/deep", "out/broken/x"):
        show("makedirs " + name, lambda: os.makedirs(at(name), exist_ok=True))
        show("mkdir", lambda: Path(at(name)).mkdir(parents=True, exist_ok=True))
    show("exclusive", lambda: open(at("out/broken"), "x"))
    show("touch", lambda: Path(at("out/broken")).touch())
    show("through", lambda: (Path(at("out/last")).write_text("new"), open(at("out/log.txt")).read()))
    show("link", lambda: os.symlink("x", at("out/last")))
    show("out", lambda: tree("out"))


@scene
def copying():
    show("onto itself", lambda: shutil.copy(at("out/last"), at("out/log.txt")))
    show("file", lambda: open(shutil.copy(at("out/last"), at("out/data"))).read())
    show("link", lambda: os.readlink(shutil.copy2(at("out/last"), at("kept"), follow_symlinks=False)))
    show("folder", lambda: shutil.copyfile(at("out/data"), at("out/log.txt")))
    show("links kept", lambda: tree(shutil.copytree(at("out"), at("a"), symlinks=True)[-1]))
    show("broken links", lambda: shutil.copytree(at("out"), at("b")))
    show("the rest", lambda: tree("b"))
    ignore = shutil.ignore_patterns("l*", "broken")
    show("ignoring", lambda: tree(shutil.copytree(at("out"), at("c"), ignore=ignore)[-1]))
    show("again", lambda: shutil.copytree(at("data"), at("c")))
    show("merged", lambda: tree(shutil.copytree(at("data"), at("c"), dirs_exist_ok=True)[-1]))
    os.chmod(at("out/last"), 0o640)
    os.utime(at("out/last"), (1000, 2000.5))
    status = os.stat(shutil.copy2(at("out/log.txt"), at("copy")))
    show("carried over", lambda: (oct(status.st_mode), status.st_mtime))
    os.utime(at("data/b.txt"), (1, 3000))
    show("newest", lambda: max([at("copy"), at("data/b.txt")], key=os.path.getmtime))


@scene
def moving():
    for source, target in [("out/last", "last"), ("out/broken", "out/data"), ("out/run", "out/run/in"), ("out/run", "run"),
                           ("out/log.txt", "out/loop"), ("none", "x"), ("out/data", "data")]:
        show(f"move {source} {target}", lambda: shutil.move(at(source), at(target)))
    for source, target in [("run", "data"), ("run", "out/loop"), ("out/loop", "run"), ("run", "run"), ("out/loop", "last")]:
        show(f"replace {source} {target}", lambda: os.replace(at(source), at(target)))
    show("all", tree)


@scene
def files_that_are_open():
    with open(at("out/part"), "w+") as file:
        file.write("één\n")
        file.flush()
        os.rename(at("out"), at("done"))
        file.write("two\n")
        file.seek(0)
        show("read back", lambda: (file.read(2), file.readline(), file.read(), file.tell()))
    with open(at("done/part"), "r+b") as file:
        file.seek(6)
        file.write(b"T")
        file.truncate(8)
    show("patched", lambda: open(at("done/part")).read())
    with open(at("gone"), "w+") as file:
        file.write("before")
        file.flush()
        os.remove(at("gone"))
        file.write(" after")
        file.seek(0)
        show("removed", lambda: (file.read(), os.path.exists(at("gone"))))
    with open(at("log"), "w") as writer, open(at("log")) as reader:
        print("late", file=writer, flush=True)
        show("followed", reader.readlines)


@scene
def temporary_things():
    mode = lambda path: oct(stat.S_IMODE(os.stat(path).st_mode))
    show("mkdtemp", lambda: mode(tempfile.mkdtemp(dir=top)))
    number, path = tempfile.mkstemp(".txt", "my", top)
    with os.fdopen(number, "w") as file:
        file.write("text")
    show("mkstemp", lambda: (mode(path), open(path).read(), os.path.basename(path)[:2], path[-4:]))
    with tempfile.NamedTemporaryFile(dir=top) as file:
        Path(file.name).write_bytes(b"by name")
        show("named", lambda: (mode(file.name), file.read()))
    show("deleted", lambda: os.path.exists(file.name))
    with tempfile.TemporaryFile("w+") as file:
        file.writelines(["a\n", "b\n"])
        file.seek(0)
        show("unnamed", lambda: list(file))
    folder = tempfile.TemporaryDirectory(dir=top)
    os.symlink(at("data"), (name := folder.name) + "/data")
    del folder
    show("dropped", lambda: os.path.exists(name))
