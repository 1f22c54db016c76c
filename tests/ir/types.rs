//! The element types that WGSL lacks are stored, moved and converted exactly.

use half::{bf16, f16};
use lockstep_core::backend::Usage;
use lockstep_core::ir::{Access, Expr, ExprKind, Intrinsic, Number, Storage};
use lockstep_core::{DType, Scalar};

use super::runner::*;
use crate::support::samples::{edge_floats, edge_integers, integers, random};
use crate::support::{Backend, Outcome, Test};

pub fn tests() -> Vec<Test> {
    Vec::from_iter(on_backends!(Backend::GPUS =>
        every_type_converts_to_every_other,
        a_move_keeps_every_value_at_every_vector_width,
        rounding_to_a_half_type_matches_storing_one,
        updating_packed_elements_in_place_leaves_their_neighbours,
        one_buffer_is_loaded_at_several_widths,
    ))
}

fn encode(value: Scalar, dtype: DType) -> Vec<u8> {
    let value = value.cast(dtype);
    let bits = match dtype {
        DType::F16 => f16::from_f64(value.to_f64()).to_bits().into(),
        DType::BF16 => bf16::from_f64(value.to_f64()).to_bits().into(),
        DType::F32 => (value.to_f64() as f32).to_bits().into(),
        DType::F64 => value.to_f64().to_bits(),
        _ => value.to_i64() as u64,
    };
    bits.to_le_bytes()[..dtype.size()].to_vec()
}

/// Whether two elements have the same bits, but for a NaN's payload.
fn is_same(a: &[u8], b: &[u8], dtype: DType) -> bool {
    a == b || (is_nan(a, dtype) && is_nan(b, dtype))
}

fn is_nan(bytes: &[u8], dtype: DType) -> bool {
    use bytemuck::pod_read_unaligned as read;
    match dtype {
        DType::F16 => read::<f16>(bytes).is_nan(),
        DType::BF16 => read::<bf16>(bytes).is_nan(),
        DType::F32 => read::<f32>(bytes).is_nan(),
        DType::F64 => read::<f64>(bytes).is_nan(),
        _ => false,
    }
}

/// Numbers at, just under and just over the ties of every narrower float, at every size.
fn ties() -> impl Iterator<Item = f64> {
    random(3, 12_000).map(|z| {
        let kept = [7, 10, 23, (z >> 8) % 24][z as usize % 4];
        let tie = 1u64 << (51 - kept);
        let fraction = (z >> 12) & !(2 * tie - 1) | tie;
        let nudge = [0, 0, 1, -1, 1 << 29, -1 << 29][(z >> 2) as usize % 6];
        let reach = [30, 70, 160][(z >> 5) as usize % 3];
        let exponent = 1023 - reach + z.rotate_left(20) % (2 * reach);
        f64::from_bits((z << 63 | exponent << 52 | fraction).wrapping_add_signed(nudge))
    })
}

fn every_type_converts_to_every_other(backend: Backend) -> Outcome {
    let whole = edge_integers().into_iter().chain(integers(4, 3000));
    let extremes = [65504.0, 65519.99, 65520.0, 5e-324, f64::MAX, f64::MIN];
    let floats = edge_floats().into_iter().map(f64::from).chain(extremes);
    let floats = floats
        .chain(ties())
        .chain(random(5, 999).map(f64::from_bits));
    let tied = ties().map(|x| x as i64);
    let values =
        Vec::from_iter((whole.chain(tied).map(Scalar::Int)).chain(floats.map(Scalar::Float)));
    let mut runner = Runner::open(backend)?;
    for &from in DType::ALL {
        let values = Vec::from_iter(values.iter().map(|value| value.cast(from)));
        let bytes = Vec::from_iter(values.iter().flat_map(|&value| encode(value, from)));
        for &to in DType::ALL {
            let convert = |x: &[Expr]| cast(&x[0], to.into());
            let got: Vec<u8> = runner.map(&[(from.into(), &bytes)], to.into(), convert);
            for (&value, got) in values.iter().zip(got.chunks(to.size())) {
                let expected = encode(value, to);
                assert!(
                    is_same(got, &expected, to),
                    "{value:?} from {from} to {to} gave {got:x?}, not {expected:x?}"
                );
            }
        }
    }
    Ok(())
}

fn a_move_keeps_every_value_at_every_vector_width(backend: Backend) -> Outcome {
    // Every 16-bit pattern, then an odd tail.
    let halves = Vec::from_iter((0..=u16::MAX).chain(0..12));
    let bools = Vec::from_iter(random(6, 1001).map(|z| z as u8 & 1));
    let mut runner = Runner::open(backend)?;
    for &dtype in DType::ALL {
        let bytes: &[u8] = match dtype {
            DType::Bool => &bools,
            _ => bytemuck::cast_slice(&halves),
        };
        for lanes in [1, 2, 4] {
            let storage = dtype.into();
            let got: Vec<u8> =
                runner.map_lanes(&[(storage, bytes)], storage, lanes, |x| x[0].clone());
            for (got, expected) in got.chunks(dtype.size()).zip(bytes.chunks(dtype.size())) {
                let kept = is_same(got, expected, dtype);
                assert!(kept, "{dtype} by {lanes} lanes: {got:x?} for {expected:x?}");
            }
        }
    }
    Ok(())
}

fn rounding_to_a_half_type_matches_storing_one(backend: Backend) -> Outcome {
    let x = Vec::from_iter(ties().map(|x| x as f32));
    type Case = (Intrinsic, fn(f32) -> f32);
    let expected: [Case; 2] = [
        (Intrinsic::RoundToF16, |x| f16::from_f32(x).into()),
        (Intrinsic::RoundToBF16, |x| bf16::from_f32(x).into()),
    ];
    let mut runner = Runner::open(backend)?;
    for (intrinsic, expected) in expected {
        let round = |x: &[Expr]| Expr::new(Number::F32, ExprKind::Intrinsic(intrinsic, x.into()));
        let got: Vec<u32> = runner.map(&[input(Storage::F32, &x)], Storage::F32, round);
        for (&x, got) in x.iter().zip(got) {
            assert_eq!(got, expected(x).to_bits(), "{intrinsic:?} of {x:e}");
        }
    }
    Ok(())
}

fn updating_packed_elements_in_place_leaves_their_neighbours(backend: Backend) -> Outcome {
    let mut runner = Runner::open(backend)?;
    let before = Vec::from_iter(random(7, 3000).map(|z| z as u8));
    let buffer = runner.upload(Usage::Storage, &before);
    let at = position() * word(3);
    let incremented = load(0, Number::I32, at.clone()) + literal(Number::I32, 200);
    let body = vec![bound(999), store(0, at, incremented)];
    let compiled = runner.compile(kernel(&[(Storage::U8, Access::Write)], body), 16);
    runner.launch(compiled, &[buffer]);

    let mut expected = before;
    for byte in expected.iter_mut().step_by(3).take(999) {
        *byte = byte.wrapping_add(200);
    }
    assert_eq!(runner.read::<u8>(buffer, 3000), expected);
    Ok(())
}

fn one_buffer_is_loaded_at_several_widths(backend: Backend) -> Outcome {
    let numbers = Vec::from_iter(0..256i16);
    let expected = Vec::from_iter((0..64).map(|i| (4 * i + 3) + (2 * i + 1) + i));
    let mut runner = Runner::open(backend)?;
    for storage in [Storage::U8, Storage::I16, Storage::I32, Storage::I64] {
        let size = storage.size() as usize;
        let element = |&x| i64::from(x).to_le_bytes().into_iter().take(size);
        let bytes = Vec::from_iter(numbers.iter().flat_map(element));
        let last = |lanes| {
            lane(
                load(0, storage.number().times(lanes), position()),
                lanes - 1,
            )
        };
        let got: Vec<i32> = {
            let sum = cast(&(last(4) + last(2) + last(1)), Number::I32);
            let buffers = [(storage, Access::Read), (Storage::I32, Access::Write)];
            let compiled = runner.compile(kernel(&buffers, vec![store(1, position(), sum)]), 1);
            let ids = [&bytes[..], &[JUNK; 256]].map(|it| runner.upload(Usage::Storage, it));
            runner.launch(compiled, &ids);
            runner.read(ids[1], 64)
        };
        assert_eq!(got, expected, "{storage:?}");
    }
    Ok(())
}
