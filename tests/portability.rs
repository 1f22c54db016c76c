//! What other systems demand of a WebGPU kernel and of a submission, held to on any.

use std::sync::mpsc;

use lockstep::{Attention, DType, Device, Result, Tensor, scaled_dot_product_attention};
use lockstep_core::backend::Capabilities;
use lockstep_webgpu::{Options, portable_capabilities, print};

use crate::support::{Backend, Call, Outcome, Spy, Test, counted, numbers};

pub fn tests() -> Vec<Test> {
    tests![
        a_shader_binds_no_more_than_metals_29_buffers,
        fast_maths_cannot_see_a_test_of_a_floats_bits,
        emulated_arithmetic_takes_no_turn_of_a_loop,
        long_work_is_submitted_in_pieces,
        work_in_pieces_has_the_same_bits,
    ]
}

/// The shaders that a device with `capabilities` would compile for `program`.
fn shaders(
    capabilities: Capabilities,
    program: impl FnOnce(&Device) -> Result<Tensor>,
) -> Outcome<Vec<String>> {
    let (sender, sources) = mpsc::channel();
    let device = Device::dry_run(capabilities, move |kernel| {
        sender.send(print(kernel)).expect("the test is listening");
    });
    program(&device)?.to_data_blocking()?;
    Ok(sources.try_iter().collect())
}

fn a_shader_binds_no_more_than_metals_29_buffers() -> Outcome {
    let driver = Backend::WebGpu.driver(Options::default())?;
    // As `clip_grad_norm_` does, this scales many tensors by one factor.
    let sources = shaders(driver.capabilities().clone(), |device| {
        let factor = numbers([8], 0, device)?.mul(3)?;
        let scaled = (1..80).map(|seed| numbers([8], seed, device)?.mul(&factor));
        let sum = scaled.reduce(|sum, term| sum? + term?);
        sum.expect("there are terms")?.clamp(-1, 1)
    })?;
    let bindings = sources.iter().map(|it| it.matches("@binding(").count());
    let most = bindings.max().unwrap_or(0);
    assert!((8..=29).contains(&most), "{most}");
    assert!(driver.capabilities().max_bindings + 2 <= 29);
    Ok(())
}

fn fast_maths_cannot_see_a_test_of_a_floats_bits() -> Outcome {
    let sources = shaders(portable_capabilities(), |device| {
        let x = numbers([8], 0, device)?.log()?;
        x.isnan()?
            .logical_or(x.isinf()?)?
            .logical_or(x.argsort(0, false)?)
    })?;
    let lines = sources.iter().flat_map(|source| source.lines());
    let tests = Vec::from_iter(lines.filter(|line| line.contains("bitcast<u32>(x)")));
    assert!(tests.len() > 3);
    for line in tests {
        let hidden = line.matches("bitcast<u32>(x) ^ zero").count();
        assert_eq!(line.matches("bitcast<u32>(x)").count(), hidden, "{line}");
    }
    Ok(())
}

/// A sum may do it a thousand times in one thread, and lavapipe counts all of those turns.
fn emulated_arithmetic_takes_no_turn_of_a_loop() -> Outcome {
    let sources = shaders(portable_capabilities(), |device| {
        let x = numbers([8], 0, device)?;
        let whole = x.to_dtype(DType::I64)?.floor_divide(7)?;
        x.fmod(0.3)?.pow(&x)?.sin()?.log10()? + whole
    })?;
    assert!(sources.iter().any(|source| source.contains("divide_u64")));
    assert!(!sources.iter().any(|source| source.contains("for (")));
    Ok(())
}

fn long_work_is_submitted_in_pieces() -> Outcome {
    let submissions = |size: usize, layers: usize| -> Outcome<_> {
        let (spy, device) = Spy::on_nothing();
        let x = Tensor::zeros([size, size], DType::F32, &device)?;
        let stack = || (0..layers).try_fold(x.clone(), |y, _| y.matmul(&x));
        let (_, counts) = counted(&device, stack)?;
        assert_eq!(counts.plans_run, 1);
        Ok(spy.log().count(Call::Launch))
    };
    assert_eq!(submissions(512, 100)?, 1);
    // Each of these has 2³⁸ multiply-adds, which is eight times the most for one submission.
    for (size, layers) in [(1024, 256), (4096, 4)] {
        let count = submissions(size, layers)?;
        assert!((8..=16).contains(&count), "{size}: {count}");
    }
    Ok(())
}

fn work_in_pieces_has_the_same_bits() -> Outcome {
    let run = |most: Option<u64>| -> Outcome<_> {
        let (spy, device) = Spy::claiming(Backend::WebGpu, |it| {
            it.max_launch_work = most;
            it.max_workgroups = 2;
        })?;
        device.fill_with_junk(true);
        let x = numbers([150, 70], 0, &device)?;
        let (result, counts) = counted(&device, || {
            let y = x.matmul(&numbers([70, 70], 1, &device)?)?.softmax(-1)?;
            let y = scaled_dot_product_attention(&y, &x, &x, &Attention::default(), None)?;
            y.flatten(0, -1)?.sort(0, false)?.0.cumsum(0)? + 1
        })?;
        let submissions = spy.log().count(Call::Launch);
        let bits = result.to_data_blocking()?.bytes().to_vec();
        Ok((bits, counts.kernel_launches, submissions))
    };
    let (whole, pieces) = (run(None)?, run(Some(100_000))?);
    assert!(whole.0 == pieces.0);
    assert!(pieces.1 > 3 * whole.1 && whole.2 == 1 && pieces.2 > 10);
    Ok(())
}
