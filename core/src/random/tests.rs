//! Each sampler against what PyTorch 2.10 drew after the same calls from `manual_seed(7)`.

use super::Generator;
use crate::DType::{BF16, F16, F32, F64, I64};
use crate::{HostData, Result};

fn numbers(data: Result<HostData>) -> Vec<f64> {
    data.unwrap().scalars().map(|x| x.to_f64()).collect()
}

#[track_caller]
fn assert_near(data: Result<HostData>, expected: &[(usize, f64)], tolerance: f64) {
    let found = numbers(data);
    for &(at, number) in expected {
        assert!((found[at] - number).abs() < tolerance, "{at}: {found:?}");
    }
}

#[test]
fn uniform_and_whole_numbers_are_exact() {
    let mut stream = Generator::new(7);
    assert_eq!(
        numbers(stream.uniform(F32, 3, -0.3, 0.7)),
        [
            0.23492252826690674,
            -0.10119682550430298,
            0.35921168327331543
        ]
    );
    for (dtype, expected) in [
        (F64, [0.2551223938032269, 0.40049158261546125]),
        (F16, [0.80029296875, 0.669921875]),
        (BF16, [0.72265625, 0.5546875]),
    ] {
        assert_eq!(numbers(stream.uniform(dtype, 2, 0.0, 1.0)), expected);
    }
    assert_eq!(numbers(stream.randint(I64, 3, -5, 1000)), [236., 63., 682.]);
    let wide = stream.randint(I64, 2, 0, 1 << 28);
    assert_eq!(numbers(wide), [190577194., 68334472.]);
    assert_eq!(numbers(stream.randperm(6)), [3., 4., 2., 1., 5., 0.]);
    let waits = [(0, 0.40910625), (1, 0.68491459)];
    assert_near(stream.exponential(F32, 2, 2.0), &waits, 1e-7);
}

#[test]
fn normal_numbers_take_as_many_draws_as_in_pytorch() {
    let mut stream = Generator::new(7);
    let mut normal = |dtype, len| stream.normal(dtype, len, 0.0, 1.0);
    assert_near(normal(F32, 3), &[(0, -0.1467951), (2, 0.9468216)], 1e-6);
    assert_near(normal(F32, 1), &[(0, -1.114344)], 1e-6);
    let singles = [
        (0, -0.176438),
        (15, -0.88749),
        (16, -0.848909),
        (36, 1.145007),
    ];
    assert_near(normal(F32, 37), &singles, 4e-6);
    let doubles = [(0, -0.21416079418898998), (19, -3.2158383730645914)];
    assert_near(normal(F64, 20), &doubles, 1e-14);
    assert_near(normal(F16, 32), &[(0, -0.51514), (31, 2.29297)], 4e-3);
    assert_eq!(
        numbers(stream.uniform(F32, 1, 0.0, 1.0)),
        [0.08971023559570312]
    );
}
