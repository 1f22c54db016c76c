//! Scripts, on the CPU. An input that starts as a pickle does is given to `pickle.load` instead.

#![no_main]

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use libfuzzer_sys::fuzz_target;
use lockstep_core::Device;
use lockstep_fuzz::{samples, seed};
use lockstep_script::{Entry, Host, Interpreter, MemoryHost, Stream};

/// How often a script may ask about Ctrl+C before it is told yes, from then on.
const PATIENCE: u32 = 2_000;

const LOAD_PICKLE: &str = "import pickle\nprint(pickle.load(open('input', 'rb')))";

const MAKE_PICKLE: &str = "
import collections, pickle, numpy
values = [None, True, -1, 2**40, 0.5, 'é', b'x', (1, 2), {3}, {'a': [()]}, numpy.arange(3)]
with open('output', 'wb') as file:
    pickle.dump([values, values, collections.OrderedDict(a=1)], file)";

fuzz_target!(init: seed("interpreter", seeds), |input: &[u8]| {
    if let [0x80, ..] = input {
        run(LOAD_PICKLE, input);
    } else if let Ok(source) = str::from_utf8(input) {
        lockstep_script::essence(source);
        run(source, &[]);
    }
});

/// The pickle, and each paragraph of each case after that case's imports.
fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![run(MAKE_PICKLE, &[]).files.read("output").unwrap()];
    // The other cases take too long.
    let folders = ["python", "tensors", "torch", "packages"].map(|it| format!("tests/cases/{it}"));
    for case in folders.iter().flat_map(|folder| samples(folder, &["py"])) {
        let case = String::from_utf8(case).unwrap();
        let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
        let imports = Vec::from_iter(case.lines().filter(is_import)).join("\n");
        let imports = imports.replace("from _show import show", "show = print");
        let paragraphs = case.split("\n\n");
        seeds.extend(paragraphs.map(|text| format!("{imports}\n{text}\n").into_bytes()));
    }
    seeds
}

fn run(source: &str, input: &[u8]) -> Rc<Impatient> {
    let host = Rc::new(Impatient {
        files: MemoryHost::new(|_, _| {}, || 0.0),
        asked: Cell::new(0),
    });
    host.files.add_file("input", input);
    let mut interpreter = Interpreter::new(Device::separate_cpu(), host.clone(), Vec::new());
    let _ = pollster::block_on(interpreter.run("main.py", source));
    host
}

/// A host that interrupts a script which goes on for long, so that an endless loop is no finding.
struct Impatient {
    files: MemoryHost,
    asked: Cell<u32>,
}

impl Host for Impatient {
    fn take_interrupt(&self) -> bool {
        self.asked.replace(self.asked.get() + 1) > PATIENCE
    }

    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        self.files.print(stream, text)
    }

    fn time(&self) -> f64 {
        self.files.time()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.write(path, bytes)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.append(path, bytes)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.files.entry(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.files.list(path)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.files.create_directory(path)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.files.remove(path)
    }
}
