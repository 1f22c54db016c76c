//! Streams that a program or a script makes: each has its own queue, and no tensor is read stale.

use std::fs;

use lockstep::{DType, Device, Error, Stream, Tensor};

use crate::support::{
    Backend, Call, Folder, Outcome, Spy, Test, Tolerance, counted, first_difference, numbers,
};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![streams_wait_only_for_what_they_read];
    tests.extend(on_devices!(Backend::NATIVE =>
        a_fault_follows_its_result_to_another_stream,
        synchronizing_covers_every_stream_that_the_thread_used,
    ));
    tests.extend(on_devices!(Backend::GPUS => each_stream_reuses_scratch_of_its_own));
    tests.extend(on_backends!(Backend::ALL => ten_layers_cross_streams_with_no_call));
    tests
}

fn streams_wait_only_for_what_they_read() -> Outcome {
    let (spy, device) = Spy::on_nothing();
    let x = numbers([8], 0, &device)?.exp()?;
    let (left, right) = (Stream::new(&device), Stream::new(&device));
    let sine = left.run(|| x.sin())?;
    let cosine = right.run(|| x.cos())?;
    let _sum = (&sine + &cosine)?;
    device.submit_blocking()?;

    let mut calls = spy.log().calls.clone();
    calls.retain(|(call, _)| matches!(call, Call::Launch | Call::Order));
    let launch = |stream| (Call::Launch, vec![stream]);
    let order = |earlier, later| (Call::Order, vec![earlier, later]);
    let apart = [launch(0), order(0, 1), launch(1), order(0, 2), launch(2)];
    assert_eq!(calls[..5], apart);
    assert_eq!(calls[5..], [order(1, 0), order(2, 0), launch(0)]);
    Ok(())
}

/// Row `index` of a table of four, with the index computed on the device.
pub fn row(index: i64, device: &Device) -> lockstep::Result<Tensor> {
    let index = (Tensor::from_vec(vec![index], [1], device)? + 0)?;
    numbers([4, 2], 0, device)?.index_select(0, &index)
}

fn a_fault_follows_its_result_to_another_stream(device: &Device) -> Outcome {
    let (first, second) = (Stream::new(device), Stream::new(device));
    let good = first.run(|| row(3, device))?;
    let bad = first.run(|| row(4, device))?;
    let derived = second.run(|| bad.exp())?;
    good.to_data_blocking()?;
    let raised = derived.to_data_blocking();
    assert!(matches!(raised, Err(Error::Index { index: 4, .. })));
    // Its own stream is told too, and each is told once.
    assert!(first.synchronize_blocking().is_err());
    derived.to_data_blocking()?;
    Ok(device.synchronize_blocking()?)
}

fn synchronizing_covers_every_stream_that_the_thread_used(device: &Device) -> Outcome {
    let side = Stream::new(device);
    let _unread = side.run(|| row(-5, device))?;
    let raised = device.synchronize_blocking();
    assert!(matches!(raised, Err(Error::Index { index: -5, .. })));
    Ok(())
}

/// A sort needs scratch. If the streams shared it, the second would allocate less than the first.
fn each_stream_reuses_scratch_of_its_own(device: &Device) -> Outcome {
    let keys = (Tensor::arange(0, 5000, 1, DType::I32, device)? * -1)?;
    let streams = [Stream::new(device), Stream::new(device)];
    let mut allocations = Vec::new();
    for stream in streams.iter().cycle().take(4) {
        let (order, rise) = counted(device, || stream.run(|| keys.argsort(0, false)))?;
        allocations.push(rise.driver_allocations);
        assert!(
            order
                .to_vec_blocking::<i32>()?
                .into_iter()
                .eq((0..5000).rev())
        );
    }
    let fresh = allocations[0];
    assert!(fresh > 1);
    assert_eq!(allocations, [fresh, fresh, 0, 0]);
    Ok(())
}

/// Each stream is kept busy first, so a reader that did not wait for it would find junk.
fn ten_layers_cross_streams_with_no_call(backend: Backend) -> Outcome {
    const CASE: &str = "tests/cases/operators/layers";
    let side = if backend == Backend::Cuda { 4096 } else { 16 };
    let prelude = format!(
        "import torch
producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
ballast = torch.ones({side}, {side})
def on(stream, work):
    global ballast
    with torch.cuda.stream(stream):
        ballast = ballast @ ballast * 0
    with torch.cuda.stream(stream):
        return work()
"
    );
    let source = fs::read_to_string(format!("{CASE}.py"))?;
    let mut crossed = source.clone();
    for (plain, streamed) in [
        ("y = layer()", "y = on(producer, layer)"),
        ("= torch.autograd", "= on(consumer, lambda: torch.autograd"),
        ("allow_unused=True)", "allow_unused=True))"),
    ] {
        assert!(crossed.contains(plain), "the case has changed");
        crossed = crossed.replace(plain, streamed);
    }
    let folder = Folder::with_script(&(prelude + &crossed))?;
    let run = folder.run(&format!(
        "run script.py --fill-with-junk --backend {backend}"
    ))?;
    let wanted = fs::read_to_string(format!("{CASE}.out"))?;
    let difference = first_difference(&wanted, &run.success().stdout, Tolerance::of(&source));
    difference.map_or(Ok(()), |difference| Err(difference.into()))
}
