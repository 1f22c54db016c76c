//! What the cases cannot show of tensor files: what becomes of objects that are not known, that
//! PyTorch loads what we write, and how many bytes are read.

use std::cell::Cell;
use std::fs;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;

use lockstep::Device;
use lockstep::script::{Entry, Host, Interpreter, MemoryHost, Reader, Stream};

use crate::support::{Folder, Outcome, Stop, Test, Tolerance, finish, first_difference, lockstep};

pub fn tests() -> Vec<Test> {
    tests![
        we_load_what_we_write,
        pytorch_loads_what_we_write,
        what_is_not_known_is_inert_and_gives_up_its_tensors,
        the_scripts_own_classes_need_its_consent,
        one_tensor_is_read_without_the_rest,
    ]
}

/// Has a command load what `_saved.py` wrote under Lockstep. It must print what PyTorch printed
/// for its own files.
fn loads_what_we_write(mut command: Command) -> Outcome {
    let (cases, folder) = (Path::new("tests/cases/packages"), tempfile::tempdir()?);
    let mut write = lockstep(&["run", "--backend", "cpu"]);
    finish(
        write
            .arg(cases.join("_saved.py"))
            .arg("--")
            .arg(folder.path()),
    )?
    .success();
    let printed = finish(command.arg(folder.path()))?.success().stdout;
    let wanted = fs::read_to_string(cases.join("checkpoints.out"))?;
    let difference = first_difference(&wanted, &printed, Tolerance::of(""));
    difference.map_or(Ok(()), |difference| Err(difference.into()))
}

const LOADS: &str = "tests/cases/packages/checkpoints.py";

fn we_load_what_we_write() -> Outcome {
    loads_what_we_write(lockstep(&["run", "--backend", "cpu", LOADS, "--"]))
}

fn pytorch_loads_what_we_write() -> Outcome {
    let skip = || Stop::Skipped("skipped: LOCKSTEP_PYTORCH names no Python".into());
    let mut python = Command::new(std::env::var_os("LOCKSTEP_PYTORCH").ok_or_else(skip)?);
    python.args(["-B", "-X", "utf8", LOADS]);
    python.stdout(Stdio::piped()).stderr(Stdio::piped());
    loads_what_we_write(python)
}

/// Runs a script, whose own `assert`s do the checking, beside files that PyTorch wrote.
fn beside_fixtures(script: &str, names: &[&str]) -> Outcome<(Folder, String)> {
    let folder = Folder::with_script(script)?;
    for name in names {
        fs::copy(format!("formats/tests/fixtures/{name}"), folder.path(name))?;
    }
    let warnings = folder.run("run script.py --backend cpu")?.success().stderr;
    Ok((folder, warnings))
}

fn what_is_not_known_is_inert_and_gives_up_its_tensors() -> Outcome {
    let script = "
import copy, numpy, torch
def again(saved):
    torch.save(copy.deepcopy(saved), 'again.pt')
    return torch.load('again.pt', weights_only=False)
def raises(error, attempt, cause):
    try:
        attempt()
    except error as raised:
        return cause in str(raised)

weight = torch.arange(6.0).view(3, 2)
saved = torch.load('module.pt', weights_only=False)
for model in saved['model'], again(saved)['model'], torch.load('old_module.pt'):
    assert list(model.state_dict()) == ['steps', 'layers.1.weight']
    assert torch.equal(model.layers[1].weight, weight) and model.settings['owner'][0] is model
    assert raises(TypeError, model, '__main__.Whole cannot be called')
    assert raises(AttributeError, lambda: model.eval(), 'placeholder')
assert again(saved)['other'].recipe.arguments == ('ran', 'w')
assert torch.equal(torch.load('scripted.pt').state_dict()['1.weight'], weight)

theirs = torch.load('unusual.pt')
torch.save(theirs, 'again.pt')
for saved in theirs, torch.load('again.pt'):
    assert saved['uint16'].tolist() == [0, 65535] and saved['complex'].imag.item() == -2
    assert saved['sparse'].recipe.arguments[1][1].tolist() == [1, 1]
    assert saved['quantised'].recipe.arguments[0].tensor.tolist() == [2, 2]
    assert str(saved['seed']) == '-1180591620717411303424'
    assert raises(OverflowError, lambda: int(saved['seed']), '64-bit')
    assert saved['device'].recipe.arguments == ('mps',)

archive = numpy.load('unusual.npz')
assert archive['block'].sum() == 276 and raises(ValueError, lambda: archive['dates'], 'dates')
";
    let names = [
        "module.pt",
        "old_module.pt",
        "scripted.pt",
        "unusual.pt",
        "unusual.npz",
    ];
    let (folder, warnings) = beside_fixtures(script, &names)?;
    let warning = "run nothing: __main__.Whole, io.open";
    assert!(
        warnings.replace("_io.", "io.").contains(warning),
        "{warnings}"
    );
    assert!(!folder.path("ran").exists());
    Ok(())
}

fn the_scripts_own_classes_need_its_consent() -> Outcome {
    let script = "
import collections, pickle, torch
calls = []
def note(*words):
    calls.append(words)
class Loud(dict):
    def __setstate__(self, state):
        note(state)
class Calls:
    def __reduce__(self):
        return note, ('called',)

loud = Loud(w=torch.ones(1))
loud.size = 3
torch.save([loud, Calls()], 'a.pt')
for options in {}, {'weights_only': True}:
    loaded = torch.load('a.pt', **options)[0]
    assert isinstance(loaded, dict) and loaded.size == 3 and loaded['w'] == 1 and not calls
with torch.serialization.safe_globals([Loud]):
    assert type(torch.load('a.pt')[0]) is Loud
assert type(torch.load('a.pt')[0]) is not Loud
assert type(torch.load('a.pt', weights_only=False)[0]) is Loud
assert calls == [({'size': 3},)] * 2

torch.save(collections.defaultdict(lambda: 0, a=1), 'a.pt')
try:
    assert torch.save(lambda: 0, 'a.pt')
except pickle.PicklingError:
    assert torch.load('a.pt') == {'a': 1}
";
    let (_, warnings) = beside_fixtures(script, &[])?;
    for warning in ["weights_only=False makes", "defaultdict is saved as a dict"] {
        assert!(warnings.contains(warning), "{warnings}");
    }
    Ok(())
}

/// Files in memory, and a count of the bytes that have been read from them.
struct Counting(MemoryHost, Rc<Cell<usize>>);

struct Counted(Cursor<Vec<u8>>, Rc<Cell<usize>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0.read(buffer)).inspect(|len| self.1.update(|count| count + len))
    }
}

impl Seek for Counted {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Host for Counting {
    fn open(&self, path: &str) -> io::Result<Box<dyn Reader>> {
        let file = Cursor::new(self.0.read(path)?);
        Ok(Box::new(Counted(file, self.1.clone())))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        (self.0.read(path)).inspect(|bytes| self.1.update(|count| count + bytes.len()))
    }

    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        self.0.print(stream, text)
    }

    fn time(&self) -> f64 {
        self.0.time()
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.0.write(path, bytes)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.0.append(path, bytes)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.0.entry(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(path)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.0.create_directory(path)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.0.remove(path)
    }
}

fn one_tensor_is_read_without_the_rest() -> Outcome {
    /// The most that a signature, a header and a zip's directory may take. Each file has 1 MB.
    const OVERHEAD: usize = 2000;
    let count = Rc::<Cell<usize>>::default();
    let host = Counting(MemoryHost::new(|_, _: &str| {}, || 0.0), count.clone());
    let mut interpreter = Interpreter::new(Device::cpu(), Rc::new(host), Vec::new());
    let mut run = |source: &str| pollster::block_on(interpreter.run("main.py", source));
    const IMPORTS: &str =
        "import numpy as np, safetensors.numpy\nfrom safetensors import safe_open";
    run(&format!(
        "{IMPORTS}
arrays = dict(large=np.arange(250_000, dtype=np.int32).reshape(500, 500), small=np.ones(5, np.int32))
safetensors.numpy.save_file(arrays, 'a.safetensors')
np.savez('a.npz', **arrays)
np.savez_compressed('packed.npz', **arrays)
np.save('a.npy', arrays['large'])
arrays['large'].tofile('a.bin')"
    ))?;
    for (part, elements, sum) in [
        ("safe_open('a.safetensors', 'pt').get_tensor('small')", 5, 5),
        (
            "safe_open('a.safetensors', 'pt').get_slice('large')[:2]",
            1000,
            499_500,
        ),
        (
            "safe_open('a.safetensors', 'np').get_slice('large')[:, 1]",
            500,
            62_375_500,
        ),
        ("np.load('a.npz')['small']", 5, 5),
        ("np.load('packed.npz')['small']", 0, 5),
        ("np.load('a.npy', mmap_mode='r')[0]", 500, 124_750),
        (
            "np.load('a.npy', mmap_mode='r')[1:][[498, 0], :1]",
            2,
            250_000,
        ),
        ("np.load('a.npy', mmap_mode='c')[[0]]", 500, 124_750),
        ("np.memmap('a.bin', np.int32, 'r')[1000:][5:7]", 2, 2011),
        ("np.fromfile('a.bin', np.int32, 2, offset=40)", 2, 21),
    ] {
        count.set(0);
        run(&format!("{IMPORTS}\nassert {part}.sum() == {sum}"))?;
        let (least, read) = (4 * elements, count.get());
        assert!((least..least + OVERHEAD).contains(&read), "{part}: {read}");
    }
    Ok(())
}
