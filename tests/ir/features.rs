//! Subgroups and float16 buffers, on a device that has them.

use half::f16;
use lockstep_core::backend::Capabilities;
use lockstep_core::ir::{Access, Expr, ExprKind, Intrinsic, Number, Storage, legalize};
use lockstep_webgpu::{portable_capabilities, print};

use super::runner::*;
use crate::support::samples::random;
use crate::support::{Backend, Outcome, Stop, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![float16_is_bound_as_such_only_for_arithmetic];
    tests.extend(on_backends!(Backend::GPUS =>
        a_shuffle_exchanges_every_type_between_neighbours,
        arithmetic_sees_every_float16_exactly,
    ));
    tests
}

fn a_shuffle_exchanges_every_type_between_neighbours(backend: Backend) -> Outcome {
    let mut runner = Runner::open_with_features(backend)?;
    let size = runner.backend.capabilities().subgroup_size;
    let size = size.ok_or(Stop::Skipped("skipped: no subgroups of one size".into()))?;
    use Storage::*;
    for storage in [Bool, U8, I32, U32, I64, F32, F64] {
        let width = storage.size() as usize;
        let most = if storage == Bool { 1 } else { 0x3f };
        let bytes = random(8, 2 * THREADS as usize * width).map(|z| z as u8 & most);
        let bytes = Vec::from_iter(bytes);
        let mask = size.min(THREADS) - 1;
        let got: Vec<u8> = runner.map(&[(storage, &bytes)], storage, |x| {
            let shuffle =
                ExprKind::Intrinsic(Intrinsic::ShuffleXor, vec![x[0].clone(), word(mask)]);
            Expr::new(x[0].ty(), shuffle)
        });
        for (at, got) in got.chunks(width).enumerate() {
            let expected = &bytes[(at ^ mask as usize) * width..][..width];
            assert_eq!(got, expected, "{storage:?} at {at}");
        }
    }
    Ok(())
}

fn arithmetic_sees_every_float16_exactly(backend: Backend) -> Outcome {
    let halves = Vec::from_iter((0..=u16::MAX).map(f16::from_bits));
    let twos = vec![2f32; halves.len()];
    let inputs = [input(Storage::F16, &halves), input(Storage::F32, &twos)];
    let mut runner = Runner::open_with_features(backend)?;
    if !runner.backend.capabilities().float16_loads {
        return Err(Stop::Skipped("skipped: no shader-f16".into()));
    }
    for lanes in [1, 2, 4] {
        let got: Vec<f32> = runner.map_lanes(&inputs, Storage::F32, lanes, |x| &x[0] * &x[1]);
        for (half, got) in halves.iter().zip(got) {
            let expected = 2.0 * half.to_f32();
            let same = got.to_bits() == expected.to_bits() || (got.is_nan() && half.is_nan());
            assert!(same, "twice {half:e} by {lanes} lanes gave {got:e}");
        }
    }
    Ok(())
}

fn float16_is_bound_as_such_only_for_arithmetic() -> Outcome {
    let bound_as_f16 = |float16_loads| {
        let [squared, copied] = [0, 1].map(|buffer| load(buffer, Number::F32, position()));
        let buffers = [Access::Read, Access::Read, Access::Write, Access::Write];
        let body = vec![
            store(2, position(), &squared * &squared),
            store(3, position(), copied),
        ];
        let kernel = kernel(&buffers.map(|access| (Storage::F16, access)), body);
        let device = Capabilities {
            float16_loads,
            ..portable_capabilities()
        };
        let source = print(&legalize(kernel, 1, &device).0);
        let bindings = source.lines().filter(|line| line.contains("var<storage"));
        Vec::from_iter(bindings.map(|line| line.contains("f16")))
    };
    assert_eq!(bound_as_f16(true), [true, false, false, false]);
    assert_eq!(bound_as_f16(false), [false; 4]);
    Ok(())
}
