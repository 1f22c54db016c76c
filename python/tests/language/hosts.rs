//! The same modules over hosts of other kinds.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::rc::Rc;

use lockstep_python::host::{Change, Entry, FileTree, Host, MemoryHost, Stream};
use lockstep_python::{Interpreter, Vm};

/// Has only the methods that every host must, and so shows no links.
struct Simple {
    files: MemoryHost,
    directory: &'static str,
    printed: RefCell<String>,
}

impl Simple {
    fn new(directory: &'static str, files: &[&str]) -> Rc<Self> {
        let host = Self {
            files: MemoryHost::new(|_, _| (), || 0.0),
            directory,
            printed: RefCell::default(),
        };
        for path in files {
            host.files.add_file(&host.inner(path), *path);
        }
        Rc::new(host)
    }

    /// A drive is a directory at the top.
    fn inner(&self, path: &str) -> String {
        match path.contains(':') || path.starts_with('/') {
            true => path.replace('\\', "/"),
            false => format!("{}/{path}", self.directory).replace('\\', "/"),
        }
    }

    fn run(self: &Rc<Self>, source: &str) -> String {
        let mut interpreter = Interpreter::new(Vm::new(self.clone(), Vec::new(), &[], ()));
        pollster::block_on(interpreter.run("__main__", "main.py", source))
            .unwrap_or_else(|it| panic!("{it}"));
        self.printed.take()
    }
}

impl Host for Simple {
    fn print(&self, _: Stream, text: &str) -> io::Result<()> {
        self.printed.borrow_mut().push_str(text);
        Ok(())
    }

    fn time(&self) -> f64 {
        0.0
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(&self.inner(path))
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.write(&self.inner(path), bytes)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.append(&self.inner(path), bytes)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.files.entry(&self.inner(path))
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.files.list(&self.inner(path))
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.files.create_directory(&self.inner(path))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.files.remove(&self.inner(path))
    }

    fn current_directory(&self) -> String {
        self.directory.to_owned()
    }

    fn environment(&self) -> Vec<(String, String)> {
        vec![("UserProfile".into(), r"C:\Users\me".into())]
    }
}

#[test]
fn on_windows_paths_have_drives_and_backslashes() {
    let host = Simple::new(r"C:\work", &[r"C:\Users\me\.cache\model.pt", "data/a.txt"]);
    let source = r"
import glob, os, shutil, tempfile
from pathlib import Path
cache = os.path.abspath(os.path.expanduser(os.path.join('~', '.cache')))
print(os.name, cache, os.path.abspath('out/../x'), os.path.abspath('/x'), os.path.abspath('D:x'))
os.makedirs(r'C:\work\out/deep')
print(shutil.copy(Path.home() / '.cache' / 'model.pt', r'out\deep'), Path('out/deep').resolve())
print(*glob.glob(r'C:\work\**\*.PT', recursive=True), *Path('.').rglob('A.*'), repr(Path(cache)))
print(*[top for top, _, _ in os.walk('out')], os.path.dirname(tempfile.mkdtemp()))
try:
    os.rename('data/a.txt', 'out/deep/model.pt')
except FileExistsError:
    print('kept')";
    let expected = r"nt C:\Users\me\.cache C:\work\x C:\x D:\x
out\deep\model.pt C:\work\out\deep
C:\work\out\deep\model.pt data\a.txt WindowsPath('C:/Users/me/.cache')
out out\deep C:\work
kept
";
    assert_eq!(host.run(source), expected);
}

#[test]
fn a_tree_over_windows_files_knows_each_by_all_its_spellings() {
    let host = Simple::new(r"C:\work", &["a.txt", r"D:\b.txt"]);
    let mut tree = FileTree::over(host.clone());
    tree.store("a.txt", b"!", true).unwrap();
    for path in [
        r"C:\work\a.txt",
        "c:/work/./a.txt",
        r"\work\a.txt",
        r"C:..\..\work\a.txt",
    ] {
        assert_eq!(tree.read(path).unwrap(), b"a.txt!", "{path}");
    }
    assert_eq!(tree.origin("D:b.txt").unwrap(), r"D:\b.txt");
    assert_eq!(
        tree.read(r"E:\b.txt").unwrap_err().kind(),
        ErrorKind::NotFound
    );
    assert_eq!(host.read("a.txt").unwrap(), b"a.txt");
}

#[test]
fn a_simple_host_can_rename_and_patch_and_loses_nothing_through_a_link() {
    let host = Simple::new("/", &["data/a", "out/deep/b"]);
    let link = Change::CreateLink("../data".into());
    host.files.change("out/data", &link).unwrap();
    host.files
        .change("out/deep/data", &Change::CreateLink("/data".into()))
        .unwrap();
    let source = "
import os, shutil
os.rename('out/deep', 'moved')
os.rename('moved', './moved')
with open('moved/b', 'r+') as file:
    file.write('OUT')
shutil.copy2('moved/b', 'c')
shutil.rmtree('out')
print(open('c').read(), os.listdir(), os.listdir('data'))";
    assert_eq!(
        host.run(source),
        "OUT/deep/b ['c', 'data', 'moved'] ['a']\n"
    );
}
