//! Runs that set no seed differ, unless they are being compared. Bad weights name their cause.

use lockstep::parity::compare;
use lockstep::{DType, Device, Generator, Tensor};
use serde_json::Value;

use crate::support::{Backend, Folder, Outcome, Test};

/// Prints a draw from each generator, on a line of its own, and computes with them all.
const UNSEEDED: &str = "\
import random
import numpy as np
import torch

def step():
    draws = [
        torch.rand(4), torch.rand(4, device='cuda'), torch.nn.functional.dropout(torch.ones(64)),
        [random.random()], [random.Random().random()], np.random.rand(1),
        np.random.RandomState().rand(1), np.random.default_rng().random(1),
        [torch.Generator().seed() % 2**40 / 2**40],
    ]
    for draw in draws:
        print([float(number) for number in draw])
    return torch.cat([torch.as_tensor(draw).float() for draw in draws]).exp()

step().sum().item()
";

const ON_CUDA: &str = "\
import torch
from torch import cuda

def draws():
    ones = torch.ones(64, device='cuda')
    return torch.randn(3, device='cuda').tolist(), torch.nn.functional.dropout(ones).tolist()

for seed in cuda.manual_seed, cuda.manual_seed_all:
    seed(1)
    first, on_cpu = draws(), torch.rand(4)
    seed(1)
    assert draws() == first != draws() and cuda.initial_seed() == 1
    assert not torch.equal(torch.rand(4), on_cpu)

# Seeding both alike leaves one stream, which a checkpoint brings back in either order.
torch.manual_seed(2)
expected = torch.rand(6).tolist()
torch.manual_seed(2), cuda.manual_seed(2)
assert torch.rand(2).tolist() + torch.rand(1, device='cuda').tolist() == expected[:3]
restorers = [
    lambda state=torch.get_rng_state(): torch.set_rng_state(state),
    lambda states=cuda.get_rng_state_all(): cuda.set_rng_state_all(states),
]
for order in restorers, restorers[::-1]:
    torch.manual_seed(3)
    for restore in order:
        restore()
    assert torch.rand(2, device='cuda').tolist() + torch.rand(1).tolist() == expected[3:]

from_a_card = torch.tensor([7] + [0] * 7 + [12] + [0] * 7, dtype=torch.uint8)
for state in cuda.get_rng_state(), from_a_card:
    cuda.set_rng_state(state)
    with torch.random.fork_rng():
        first = draws()
    assert draws() == first
    cuda.set_rng_state(state)
    assert draws() == first
";

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        digests_repeat,
        cuda_is_seeded_and_saved,
        a_default_generator_is_new_unless_runs_are_compared,
    ];
    tests.extend(on_backends!(Backend::ALL => unseeded_runs_differ, both_sides_get_one_seed));
    tests.extend(on_backends!([Backend::WebGpu] => edited_kernels_meet_the_run_that_wrote_them));
    tests.extend(on_devices!(Backend::NATIVE => bad_weights_name_their_cause));
    tests
}

fn unseeded_runs_differ(backend: Backend) -> Outcome {
    let folder = Folder::with_script(UNSEEDED)?;
    let words = format!("run script.py --backend {backend}");
    let (first, second) = (folder.run(&words)?.success(), folder.run(&words)?.success());
    let pairs = first.stdout.lines().zip(second.stdout.lines());
    assert_eq!(pairs.filter(|(a, b)| a != b).count(), 9, "{first:?}");
    Ok(())
}

fn both_sides_get_one_seed(backend: Backend) -> Outcome {
    let folder = Folder::with_script(UNSEEDED)?;
    let record = || folder.run("record script.py --backend cpu -o script.lockstep");
    assert_ne!(record()?.success().stdout, record()?.success().stdout);
    for reference in ["cpu", "script.lockstep"] {
        let words = format!("parity script.py --reference {reference} --backend {backend}");
        let report = folder.run(&words)?.success().stdout;
        assert!(report.contains("they agree"), "{report}");
    }
    Ok(())
}

fn digests_repeat() -> Outcome {
    let folder = Folder::with_script(UNSEEDED)?;
    let digest = || -> Outcome<Value> {
        let run = folder.run("bench script.py --json --backend cpu")?;
        Ok(serde_json::from_str::<Value>(&run.success().stdout)?["digest"].take())
    };
    let first = digest()?;
    assert!(first.is_array() && first == digest()?);
    Ok(())
}

fn edited_kernels_meet_the_run_that_wrote_them(backend: Backend) -> Outcome {
    let folder = Folder::with_script(
        "import torch
for at in torch.randperm(8)[:4].tolist():
    function = getattr(torch, 'sin cos exp tanh sqrt abs neg erf'.split()[at])
    function(torch.rand(9)).tolist()",
    )?;
    for (kernels, reference) in [("live", "cpu"), ("recorded", "script.lockstep")] {
        folder
            .run(&format!("kernels script.py --target wgsl -o {kernels}"))?
            .success();
        let options = format!("--kernels {kernels} --reference {reference} --backend {backend}");
        let run = folder.run(&format!("parity script.py --json {options}"))?;
        let report: Value = serde_json::from_str(&run.success().stdout)?;
        assert_eq!(report["kernels"]["unchanged"], 4, "{report}");
        folder
            .run("record script.py --backend cpu -o script.lockstep")?
            .success();
    }
    Ok(())
}

fn cuda_is_seeded_and_saved() -> Outcome {
    let folder = Folder::with_script(ON_CUDA)?;
    folder.run("run script.py --backend cpu")?.success();
    Ok(())
}

fn a_default_generator_is_new_unless_runs_are_compared() -> Outcome {
    assert_ne!(Generator::default().seed(), Generator::default().seed());
    let report = compare(&Device::cpu(), &Device::cpu(), |device| {
        Tensor::rand([8], DType::F32, device, &mut Generator::default())?.exp()
    })?;
    assert!(report.agrees && report.complete, "{report}");
    Ok(())
}

fn bad_weights_name_their_cause(device: &Device) -> Outcome {
    for (row, count, replacement, cause) in [
        ([1.0, -2.0, 3.0], 1, false, "a weight is negative"),
        ([1.0, f32::NAN, -3.0], 5, true, "inf or nan"),
        ([f32::INFINITY, 0.0, 0.0], 2, false, "inf or nan"),
        ([0.0, 0.0, 0.0], 2, false, "all zero"),
        ([0.0, 2.0, 0.0], 2, false, "too few weights are positive"),
    ] {
        let weights = Tensor::from_vec([[1.0; 3], row].concat(), [2, 3], device)?.mul(2)?;
        let reads = device.stats().device_reads;
        let drawn = weights.multinomial(count, replacement, &mut Generator::new(0))?;
        assert_eq!(device.stats().device_reads, reads);
        let error = drawn
            .to_vec_blocking::<i64>()
            .err()
            .ok_or(cause)?
            .to_string();
        assert!(
            error.contains("multinomial") && error.contains(cause),
            "{error}"
        );
    }
    Ok(())
}
