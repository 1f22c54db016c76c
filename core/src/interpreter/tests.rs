//! The interpreter against the primitives' definitions.

use super::{Array, evaluate};
use crate::{DType, Element, Error, HostData, Scalar, Shape};
use lockstep_compiler::graph::{Binary, Check, Combine, Layout, Primitive, Reduction};

fn array<T: Element>(elements: &[T], shape: &[usize]) -> Array {
    Array::new(HostData::from_vec(elements.to_vec()), &shape.into())
}

fn apply(primitive: Primitive, inputs: Vec<Array>, dtype: DType, shape: &[usize]) -> Array {
    let evaluated = evaluate(&primitive, inputs, dtype, &shape.into());
    evaluated.unwrap().array
}

fn layout(strides: &[usize], offset: usize) -> Layout {
    let strides = strides.into();
    Layout { strides, offset }
}

fn view(x: Array, shape: &[usize], strides: &[usize], offset: usize) -> Array {
    x.view(&layout(strides, offset), &shape.into()).unwrap()
}

fn iota(shape: &[usize]) -> Array {
    apply(Primitive::Iota, vec![], DType::I64, shape)
}

fn elements<T: Element>(x: Array) -> Vec<T> {
    x.into_data().unwrap().as_slice().unwrap().to_vec()
}

#[test]
fn casts_follow_the_scalar_rule() {
    let floats = [-0.0, 0.5, -1.5, 500.0, 65520.0, 3e9, -1e19, f64::NAN];
    let integers = [0, -1, 500, 16_777_217, (1 << 40) + 7, i64::MIN];
    for start in [array(&floats, &[8]), array(&integers, &[6])] {
        for &from in DType::ALL {
            let source = start.clone().cast(from).unwrap();
            let before = source.clone().into_data().unwrap();
            for &to in DType::ALL {
                let after = source.clone().cast(to).unwrap().into_data().unwrap();
                let expected: Vec<_> = before.scalars().map(|x| x.cast(to)).collect();
                let found: Vec<_> = after.scalars().collect();
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{from} {to}");
            }
        }
    }
}

#[test]
fn strided_views_read_the_elements_that_they_name() {
    let shape = [3, 70, 41];
    for strides in [[1, 3, 210], [0, 50, 1], [7, 0, 0], [2870, 41, 1], [0; 3]] {
        let found = elements::<i64>(view(iota(&[9000]), &shape, &strides, 5));
        let expected = (0..3 * 70 * 41).map(|i| {
            (5 + i / 2870 * strides[0] + i / 41 % 70 * strides[1] + i % 41 * strides[2]) as i64
        });
        assert!(found.into_iter().eq(expected), "{strides:?}");
    }
}

#[test]
fn every_set_of_axes_reduces() {
    let shape = [40, 1, 3, 300];
    for axes in 0..16 {
        let kept = |axis: usize| {
            if axes >> axis & 1 == 1 {
                1
            } else {
                shape[axis]
            }
        };
        let result: Shape = (0..4).map(kept).collect();
        let mut expected = vec![0; result.numel()];
        for i in 0..36000 {
            let at = (i / 900 % kept(0) * kept(2) + i / 300 % 3 % kept(2)) * kept(3);
            expected[at + i % 300 % kept(3)] += i as i64;
        }
        let op = Reduction::Sum;
        let sum = Primitive::Reduce { op, axes };
        let found = apply(sum, vec![iota(&shape)], DType::I64, &result);
        assert_eq!(elements::<i64>(found), expected, "{axes:b}");
    }
}

#[test]
fn long_sums_stay_accurate() {
    let op = Reduction::Sum;
    for width in [1, 2] {
        let tenths = view(array(&[0.1f32], &[1]), &[1 << 20, width], &[0, 0], 0);
        let sum = Primitive::Reduce { op, axes: 1 };
        let sum = elements::<f32>(apply(sum, vec![tenths], DType::F32, &[1, width]))[0];
        assert!((sum / 104_857.6 - 1.0).abs() < 1e-6, "{sum}");
    }
}

#[test]
fn a_half_parameter_keeps_single_precision() {
    let large = Primitive::Parameter(Scalar::Float(1e6));
    let large = apply(large, vec![], DType::F16, &[1]);
    let small = array(&[half::f16::from_f32(1.0 / 64.0)], &[1]);
    let mul = Primitive::Binary(Binary::Mul);
    let product = apply(mul, vec![small, large], DType::F16, &[1]);
    assert_eq!(elements::<half::f16>(product)[0].to_f32(), 15624.0);
}

#[test]
fn a_write_copies_its_base_only_if_that_is_shared() {
    let write = |base| {
        let inputs = vec![base, array(&[8i64, 9], &[2])];
        apply(Primitive::Write(layout(&[2], 1)), inputs, DType::I64, &[4])
    };
    let base = iota(&[4]);
    let address = base.data.bytes().as_ptr();
    assert_eq!(elements::<i64>(write(base.clone())), [0, 8, 2, 9]);
    assert_eq!(elements::<i64>(base.clone()), [0, 1, 2, 3]);
    assert_eq!(write(base).data.bytes().as_ptr(), address);
}

#[test]
fn bad_indices_are_reported_and_touch_nothing() {
    let check = Primitive::Check(Check::Index {
        bound: 3,
        from_end: true,
    });
    let index = array(&[-1i64, 1 << 32, 2, i64::MIN], &[4]);
    let checked = evaluate(&check, vec![index], DType::I64, &[4].into()).unwrap();
    assert_eq!(checked.refused, Some(1 << 32));

    let inputs = vec![iota(&[2, 3]), checked.array.clone()];
    let rows = apply(Primitive::Gather { axis: 1 }, inputs, DType::I64, &[2, 4]);
    assert_eq!(elements::<i64>(rows), [2, 0, 2, 0, 5, 0, 5, 0]);
    for (combine, expected) in [
        (Combine::Add, [0, 1, 4, 3, 4, 15]),
        (Combine::Replace, [0, 1, 2, 3, 4, 6]),
    ] {
        let inputs = vec![iota(&[2, 3]), checked.array.clone(), iota(&[2, 4])];
        let scatter = Primitive::Scatter { axis: 1, combine };
        let table = apply(scatter, inputs, DType::I64, &[2, 3]);
        assert_eq!(elements::<i64>(table), expected);
    }
}

#[test]
fn sorting_is_stable_with_nan_greatest() {
    let x = array(&[f32::NAN, 0.0, -0.0, -1.0, f32::INFINITY], &[5]);
    for (descending, expected) in [(false, [3, 1, 2, 4, 0]), (true, [0, 4, 1, 2, 3])] {
        let sort = Primitive::ArgSort { descending };
        let order = apply(sort, vec![x.clone()], DType::I64, &[5]);
        assert_eq!(elements::<i64>(order), expected);
    }
}

#[test]
fn matmul_reads_transposed_and_broadcast_operands() {
    let numbers = iota(&[8]).cast(DType::F32).unwrap();
    let a = view(numbers.clone(), &[2, 2, 2], &[4, 2, 1], 0);
    let b = view(numbers, &[2, 2, 2], &[0, 1, 2], 1);
    let product = apply(
        Primitive::Matmul(Default::default()),
        vec![a, b],
        DType::F32,
        &[2, 2, 2],
    );
    assert_eq!(
        elements::<f32>(product),
        [2., 4., 8., 18., 14., 32., 20., 46.]
    );
}

#[test]
fn a_huge_result_is_an_error() {
    let shape = [1 << 30, 1 << 30];
    let ones = Primitive::Constant(Scalar::Int(1));
    let ones = apply(ones, vec![], DType::F32, &shape);
    assert!(matches!(ones.into_data(), Err(Error::OutOfMemory { .. })));
}
