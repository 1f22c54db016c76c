//! Source files as editors leave them, imports, and the files that scripts read and write.

use crate::{cause, output, run_files};

#[test]
fn marks_line_endings_and_tabs_change_nothing() {
    let source = "if True:\n\tprint(repr('''a\nb'''))\n";
    for variant in [
        format!("\u{feff}{source}"),
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
    ] {
        assert_eq!(output(&variant), "'a\\nb'\n");
    }
    assert_eq!(output(""), "");
}

#[test]
fn files_beside_the_script_are_imported_once() {
    let (printed, result) = run_files(&[
        (
            "demo/main.py",
            "import model, net.layer\nfrom model import *\nprint(size, net.layer.twice)",
        ),
        ("demo/model.py", "print(__name__)\nsize = 4"),
        ("demo/net/__init__.py", "from model import size"),
        ("demo/net/layer.py", "from . import size\ntwice = 2 * size"),
    ]);
    result.unwrap();
    assert_eq!(printed, "model\n4 8\n");
}

#[test]
fn written_files_read_back() {
    let source = "
import os
os.makedirs('out/logs', exist_ok=True)
with open('out/logs/a.txt', 'w') as file:
    print('é', 1, file=file)
open('out/logs/a.txt', 'ab').write(b'two\\r\\n')
print(list(open('out/./logs/a.txt')), os.listdir('out'), os.path.getsize('out/logs/a.txt'))
os.remove('out/logs/a.txt')
print(os.listdir('out/logs'))";
    assert_eq!(output(source), "['é 1\\n', 'two\\n'] ['logs'] 10\n[]\n");
    assert_eq!(
        cause("open('no/file', 'w')"),
        "FileNotFoundError: [Errno 2] No such file or directory: 'no/file'"
    );
}

#[test]
fn lines_that_keep_their_endings_may_have_any() {
    let source = r"
open('table', 'wb').write(b'a\rb\r\n\rc\nd')
print(list(open('table', newline='')))";
    assert_eq!(output(source), "['a\\r', 'b\\r\\n', '\\r', 'c\\n', 'd']\n");
}

#[test]
fn directories_are_searched_copied_and_removed() {
    let source = "
import glob, os, pathlib, shutil, tempfile
with tempfile.TemporaryDirectory() as top:
    os.makedirs(top + '/a/b')
    for name in ('x.pt', '.y.pt', 'a/b/z.pt', 'a/w.txt'):
        pathlib.Path(top, name).write_text(name)
    print(open(shutil.copy(top + '/x.pt', top + '/a')).read())
    print([os.path.relpath(it, top) for it in glob.glob(top + '/**/*.pt', recursive=True)])
    print([it.name for it in pathlib.Path(top).glob('*.pt')], [it[2] for it in os.walk(top)])
print(os.listdir())";
    let expected = "x.pt\n['x.pt', 'a/x.pt', 'a/b/z.pt']\n\
                    ['.y.pt', 'x.pt'] [['.y.pt', 'x.pt'], ['w.txt', 'x.pt'], ['z.pt']]\n['main.py']\n";
    assert_eq!(output(source), expected);
}

#[test]
fn a_pickle_cannot_call_a_function() {
    for (module, name) in [
        ("builtins", "print"),
        ("__main__", "f"),
        ("__main__", "Path"),
    ] {
        let source = format!(
            "import pickle\nfrom pathlib import Path\ndef f(): pass\n\
             pickle.loads(b'c{module}\\n{name}\\n)R.')"
        );
        let expected = format!("pickle.UnpicklingError: cannot load {module}.{name}");
        assert!(cause(&source).starts_with(&expected), "{}", cause(&source));
    }
}
