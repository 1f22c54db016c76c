//! What the cases cannot show, since it involves files or is Lockstep's own choice.

use std::rc::Rc;

use lockstep_core::{Device, is_grad_enabled};
use lockstep_script::{Interpreter, MemoryHost};
use pollster::block_on;

/// An interpreter that has run `source`, whose own `assert`s do the checking.
#[track_caller]
fn run(source: &str) -> Interpreter {
    let host = MemoryHost::new(|_, _: &str| {}, || 0.0);
    for name in ["all.safetensors", "compressed.npz", "fortran.npy"] {
        let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../formats/tests/fixtures");
        let bytes = std::fs::read(format!("{fixtures}/{name}")).unwrap();
        host.add_file(&format!("short_{name}"), &bytes[..bytes.len() - 1]);
        host.add_file(name, bytes);
    }
    let mut interpreter = Interpreter::new(Device::cpu(), Rc::new(host), Vec::new());
    if let Err(error) = block_on(interpreter.run("main.py", source)) {
        panic!("{error}");
    }
    interpreter
}

#[test]
fn tensor_files_are_read_through_the_host() {
    run("
import numpy, torch
from safetensors.torch import load_file

block = torch.arange(24).view(2, 3, 4)
assert torch.equal(load_file('all.safetensors')['bfloat16'], block.bfloat16())
assert torch.equal(torch.from_numpy(numpy.load('fortran.npy')), block.short())
with numpy.load('compressed.npz') as archive:
    assert archive['empty'].shape == (0, 3) and len(archive.files) == 11
for load, name, cause in [
    (load_file, 'short_all.safetensors', 'truncated'),
    (load_file, 'fortran.npy', 'not a safetensors file'),
    (numpy.load, 'short_fortran.npy', 'truncated'),
    (numpy.load, 'absent.npy', 'No such file'),
]:
    try:
        assert not load(name)
    except (OSError, ValueError) as error:
        assert name in str(error) and cause in str(error), error
");
}

#[test]
fn results_say_that_they_are_where_the_script_put_their_operands() {
    run("
import torch
import torch.backends.cudnn as cudnn

cudnn.benchmark = True
x = torch.ones(2)
assert str(x.device) == 'cpu' and str((x.cuda() * 2).sum().device) == 'cuda:0'
assert not x.to('cuda').cpu().is_cuda and torch.zeros_like(x, device='cuda').is_cuda
assert torch.nn.Linear(1, 1).to(torch.accelerator.current_accelerator()).bias.is_cuda
");
}

#[test]
fn a_wrong_argument_is_named() {
    run("
import torch

for mistake, message in [
    (lambda: torch.cat([torch.ones(1), 2]), \"cat() argument 'tensors': expected Tensor, not int\"),
    (lambda: torch.ones(2).softmax(), \"softmax() missing required argument 'dim'\"),
    (lambda: torch.ones(2, layout=1), \"keyword argument 'layout'\"),
]:
    try:
        assert not mistake()
    except TypeError as error:
        assert message in str(error), error
");
}

#[test]
fn returned_tensors_are_found_at_any_depth() {
    let mut interpreter = run("
import torch

def step():
    nested = [torch.ones(2), {'key': (torch.ones(3), None)}]
    nested.append(nested)
    return torch.ones(1), nested
");
    let tensors = block_on(interpreter.call("step")).unwrap().tensors();
    assert!(tensors.iter().map(|tensor| tensor.numel()).eq([1, 2, 3]));
}

#[test]
fn a_script_leaves_the_gradient_mode_as_it_found_it() {
    let interpreter = run("import torch; torch.set_grad_enabled(False)");
    assert!(!is_grad_enabled());
    drop(interpreter);
    assert!(is_grad_enabled());
}

#[test]
fn a_fault_that_is_raised_later_shows_the_line_that_caused_it() {
    let failure = |ending: &str| {
        let source = format!("import torch\nrows = torch.ones(3)[torch.tensor([9]) + 0]{ending}");
        let host = Rc::new(MemoryHost::new(|_, _: &str| {}, || 0.0));
        let mut interpreter = Interpreter::new(Device::cpu(), host, Vec::new());
        block_on(interpreter.run("main.py", &source)).unwrap_err()
    };
    for ending in ["", "\nprint(rows)", ".tolist()"] {
        let error = failure(ending);
        assert_eq!((error.file(), error.line()), (Some("main.py"), Some(2)));
        let shown = error.to_string().matches("rows = torch.ones").count();
        assert_eq!(shown, 1, "{error}");
    }
}

#[test]
fn too_many_subscripts_are_an_index_error() {
    run("
import torch
try:
    assert not torch.ones(2)[0, 0]
except IndexError as error:
    assert 'more indices than axes' in str(error)
");
}
