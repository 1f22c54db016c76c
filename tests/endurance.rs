//! Memory stays flat however long a program runs.

use lockstep::{DType, Stream, Tensor};

use crate::support::{Backend, Call, Outcome, Spy, Test, finish, lockstep, numbers, thorough};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        the_caches_of_plans_and_kernels_are_bounded,
        streams_that_come_and_go_leave_nothing_behind,
        the_host_runs_only_a_little_ahead,
    ];
    if cfg!(target_os = "linux") {
        tests.extend(on_backends!(Backend::NATIVE =>
            a_hundred_thousand_training_steps,
            ten_thousand_steps_of_changing_shapes,
        ));
    }
    tests
}

/// Each step's chain of operations spells its number, so no two share a plan or a kernel.
fn the_caches_of_plans_and_kernels_are_bounded() -> Outcome {
    const STEPS: u64 = 6000;
    let (spy, device) = Spy::on_nothing();
    let x = numbers([4], 0, &device)?;
    let (mut kernels, mut buffers) = (0, 0);
    for step in 0..STEPS {
        let _result = (0..13).try_fold(x.clone(), |y, bit| match step >> bit & 1 {
            0 => y + 1.5,
            _ => y * 1.5,
        })?;
        device.submit_blocking()?;
        let log = spy.log();
        kernels = log.kernels.len().max(kernels);
        buffers = log.buffers.len().max(buffers);
    }
    assert_eq!(device.stats().kernels_compiled, STEPS);
    assert!(kernels < 600 && buffers < 600, "{kernels} and {buffers}");
    Ok(())
}

fn streams_that_come_and_go_leave_nothing_behind() -> Outcome {
    let (spy, device) = Spy::on_nothing();
    let table = numbers([4, 2], 0, &device)?;
    let work = || table.index_select(0, &(Tensor::arange(0, 4, 1, DType::I64, &device)? * 1)?);
    for _ in 0..2000 {
        Stream::new(&device).run(work)?;
    }
    assert_eq!(device.stats().plans_built, 1);
    assert!(spy.log().buffers.len() < 10);
    Ok(())
}

/// A driver holds memory for each launch in flight, so even a loop that never reads must wait.
fn the_host_runs_only_a_little_ahead() -> Outcome {
    let (spy, device) = Spy::on_nothing();
    let mut x = numbers([4], 0, &device)?;
    let mut most_in_flight = 0;
    for _ in 0..500 {
        x = (x + 1.5)?;
        device.submit_blocking()?;
        let log = spy.log();
        let unfenced = log.calls[log.fenced_calls..].iter();
        let launches = unfenced.filter(|(call, _)| *call == Call::Launch);
        most_in_flight = launches.count().max(most_in_flight);
    }
    assert!((16..=48).contains(&most_in_flight), "{most_in_flight}");
    Ok(())
}

fn a_hundred_thousand_training_steps(backend: Backend) -> Outcome {
    stays_flat(backend, "training", 100_000)
}

fn ten_thousand_steps_of_changing_shapes(backend: Backend) -> Outcome {
    stays_flat(backend, "shapes", 10_000)
}

/// The script prints the process's and the device's bytes halfway through, and at the end.
fn stays_flat(backend: Backend, work: &str, steps: u32) -> Outcome {
    thorough()?;
    let mut command = lockstep(&["run", "tests/endurance/flat.py", "--backend"]);
    command.args([backend.name(), "--", work, &steps.to_string()]);
    let printed = finish(&mut command)?.success().stdout;
    let bytes = printed.split_whitespace().map(str::parse);
    let bytes: Vec<u64> = bytes.collect::<Result<_, _>>()?;
    let [host_before, device_before, host, device] = bytes[..] else {
        return Err(printed.into());
    };
    println!(
        "{work} on {backend}: host {host_before} to {host}, device {device_before} to {device}"
    );
    assert!(host <= host_before + (2 << 20), "{printed}");
    assert!(device <= device_before + (64 << 10), "{printed}");
    Ok(())
}
