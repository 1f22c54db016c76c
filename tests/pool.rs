//! The one allocator behaves alike on every back end.

use lockstep::{DType, Device, Error, Tensor};

use crate::support::{Backend, Folder, Outcome, Test, counted, numbers};

const MIB: usize = 1 << 20;

pub fn tests() -> Vec<Test> {
    let on_gpus = on_devices!(Backend::GPUS =>
        a_gather_with_fresh_host_indices_allocates_nothing,
        one_sequence_of_requests_has_one_outcome,
        a_tensor_over_the_limit_is_refused_with_both_sizes,
    );
    let warm = on_backends!(Backend::COMPILING =>
        a_warm_training_loop_allocates_and_compiles_nothing,
    );
    on_gpus.chain(warm).collect()
}

fn a_warm_training_loop_allocates_and_compiles_nothing(backend: Backend) -> Outcome {
    let source = std::fs::read_to_string("tests/cases/tensors/training.py")?;
    assert!(source.contains("range(60)"));
    // The script reads its loss every tenth step, which makes for a second plan.
    let stats = |steps: u32| -> Outcome<_> {
        let source = source.replace("range(60)", &format!("range({steps})"));
        let words = format!("run script.py --stats --backend {backend}");
        let run = Folder::with_script(&source)?.run(&words)?.success();
        Ok(["driver_allocations", "kernels_compiled", "kernel_launches"].map(|key| run.stat(key)))
    };
    let (warm, longer) = (stats(12)?, stats(52)?);
    assert_eq!(warm[..2], longer[..2]);
    assert!(longer[2] > 3 * warm[2]);
    Ok(())
}

fn a_gather_with_fresh_host_indices_allocates_nothing(device: &Device) -> Outcome {
    let table = Tensor::from_vec((0..4000).collect::<Vec<i32>>(), [500, 8], device)?;
    for step in 0..20 {
        let rows: Vec<i64> = (0..64).map(|row| (row * 79 + step) % 500).collect();
        let ((first, _), counts) = counted(device, || {
            let picked = table.index_select(0, &Tensor::from_vec(rows, [64], device)?)?;
            Ok((picked.to_vec_blocking::<i32>()?[0], picked))
        })?;
        assert_eq!(i64::from(first), 8 * step);
        assert_eq!(counts.kernel_launches, 1);
        if step > 0 {
            let churn = [
                counts.driver_allocations,
                counts.driver_frees,
                counts.kernels_compiled,
            ];
            assert_eq!(churn, [0; 3], "step {step}");
        }
    }
    Ok(())
}

/// Each back end is held to the same literal account, so they match one another too.
fn one_sequence_of_requests_has_one_outcome(device: &Device) -> Outcome {
    device.limit_memory(Some(10 * MIB as u64));
    let mut log = Vec::new();
    let mut request = |bytes: usize| -> Outcome<Option<Tensor>> {
        let before = device.stats();
        let positions = Tensor::arange(0, bytes as i64 / 4, 1, DType::I32, device)?;
        let tensor = positions.bitwise_not()?;
        let outcome = device.synchronize_blocking();
        let after = device.stats();
        let freed = after.driver_frees - before.driver_frees;
        log.push(match &outcome {
            Ok(()) if after.pool_hits > before.pool_hits => "hit".to_owned(),
            Ok(()) => format!("miss, {freed} freed"),
            // A plan's parameters take a few hundred bytes besides.
            Err(Error::OutOfMemory {
                requested,
                in_use,
                cached,
            }) => {
                let [requested, in_use, cached] =
                    [requested, in_use, cached].map(|bytes| bytes >> 20);
                format!("{requested} MiB refused, with {in_use} in use and {cached} cached")
            }
            Err(error) => error.to_string(),
        });
        Ok(outcome.ok().map(|()| tensor))
    };
    let first = request(4 * MIB)?;
    drop(request(2 * MIB)?);
    drop(request(2 * MIB - 4096)?);
    drop(request(2 * MIB + 4096)?);
    let second = request(5 * MIB)?;
    let refused = request(3 * MIB)?;
    drop((first, refused));
    let third = request(4 * MIB)?.ok_or("the device is not usable any more")?;
    let wanted = [
        "miss, 0 freed",
        "miss, 0 freed",
        "hit",
        "miss, 0 freed",
        "miss, 2 freed",
        "3 MiB refused, with 9 in use and 0 cached",
        "hit",
    ];
    assert_eq!(log, wanted);
    drop(second);
    assert_eq!(third.select(0, 5)?.item_blocking::<i32>()?, !5);
    Ok(())
}

fn a_tensor_over_the_limit_is_refused_with_both_sizes(device: &Device) -> Outcome {
    let huge = numbers([4], 0, device)?.expand([1_usize << 44, 4])?.exp()?;
    match device.synchronize_blocking() {
        Err(Error::TooLarge { op, bytes, limit }) => {
            assert_eq!((op.name(), bytes), ("exp", 1 << 48));
            assert!(limit < bytes);
        }
        Err(Error::OutOfMemory { requested, .. }) => assert_eq!(requested, 1 << 48),
        other => return Err(format!("{other:?}").into()),
    }
    let one = Tensor::ones([1], DType::F32, device)?;
    assert_eq!((&one + &one)?.item_blocking::<f32>()?, 2.0);
    drop(huge);
    Ok(())
}
