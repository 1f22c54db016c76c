//! Each thread has its own stream, and a tensor that crosses between them is seen complete.

use std::thread;

use lockstep::{Adam, AdamOptions, DType, Device, Error, Optimizer, Result, Tensor, hinge};

use crate::streams::row;
use crate::support::{Backend, Outcome, Test, numbers, thorough};

pub fn tests() -> Vec<Test> {
    let on_devices = on_devices!(Backend::NATIVE =>
        work_left_pending_by_one_thread_is_read_by_another,
        threads_that_share_weights_get_what_each_gets_alone,
        a_fault_stays_on_its_own_thread,
        a_fault_outlives_its_thread_in_the_result,
    );
    let on_backends = on_backends!(Backend::GPUS => eight_models_train_to_the_bits_of_each_alone);
    on_devices.chain(on_backends).collect()
}

fn elsewhere<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Outcome<T> {
    Ok(thread::scope(|scope| scope.spawn(work).join()).map_err(|_| "the thread panicked")??)
}

fn work_left_pending_by_one_thread_is_read_by_another(device: &Device) -> Outcome {
    let (launched, pending) = elsewhere(|| {
        let launched = (Tensor::arange(0, 1000, 1, DType::I32, device)? * 2)?;
        device.submit_blocking()?;
        let pending = (&launched + 1)?;
        Ok((launched, pending))
    })?;
    launched.add_(5)?;
    assert_eq!((pending - launched)?.to_vec_blocking::<i32>()?, [-4; 1000]);
    Ok(())
}

fn threads_that_share_weights_get_what_each_gets_alone(device: &Device) -> Outcome {
    let weights = (numbers([64, 64], 0, device)? / 16.0)?;
    let iterate = |seed: u64| {
        let state = numbers([8, 64], seed, device)?;
        for _ in 0..40 {
            state.add_(state.matmul(&weights)?.tanh()?)?;
            device.submit_blocking()?;
        }
        state.to_vec_blocking::<f32>()
    };
    let together: Vec<_> = thread::scope(|scope| {
        let threads = [1, 2, 3, 4].map(|seed| scope.spawn(move || iterate(seed)));
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    for (seed, result) in (1..).zip(together) {
        assert_eq!(result.map_err(|_| "a thread panicked")??, iterate(seed)?);
    }
    Ok(())
}

fn a_fault_stays_on_its_own_thread(device: &Device) -> Outcome {
    let table = numbers([4, 2], 0, device)?;
    let rows = table.index_select(0, &(Tensor::from_vec(vec![4_i64], [1], device)? + 0)?)?;
    device.submit_blocking()?;
    elsewhere(|| table.exp()?.to_data_blocking())?;
    assert!(rows.to_data_blocking().is_err());
    Ok(())
}

fn a_fault_outlives_its_thread_in_the_result(device: &Device) -> Outcome {
    let rows =
        elsewhere(|| row(9, device).and_then(|rows| device.submit_blocking().map(|()| rows)))?;
    // This one takes over the stream, but not its fault.
    elsewhere(|| row(1, device)?.to_data_blocking())?;
    let raised = rows.to_data_blocking();
    assert!(matches!(raised, Err(Error::Index { index: 9, .. })));
    Ok(())
}

/// The models have one structure at two sizes, which must not make either's sizes parameters.
fn eight_models_train_to_the_bits_of_each_alone(backend: Backend) -> Outcome {
    let steps = thorough().map_or(10, |()| 1000);
    // Filling cuBLASLt's workspace with junk would take a hundred times as long as a step.
    let open = || {
        backend
            .open()
            .inspect(|device| device.fill_with_junk(false))
    };
    let shared = &open()?;
    let together: Vec<_> = thread::scope(|scope| {
        let threads =
            [0, 1, 2, 3, 4, 5, 6, 7].map(|seed| scope.spawn(move || train(seed, steps, shared)));
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    let apart = [open()?, open()?];
    for (seed, bits) in (0..).zip(together) {
        let alone = train(seed, steps, &apart[seed as usize % 2])?;
        assert!(
            bits.map_err(|_| "a thread panicked")?? == alone,
            "model {seed}"
        );
    }
    let plans = |device: &Device| device.stats().plans_built;
    assert_eq!(plans(shared), apart.iter().map(plans).sum::<u64>());
    Ok(())
}

/// The bits of a batch-norm model's weights and running statistics, after some steps.
fn train(seed: u64, steps: u32, device: &Device) -> Result<Vec<u32>> {
    let (batch, width) = [(64, 96), (80, 128)][seed as usize % 2];
    let x = numbers([batch, 32], seed, device)?;
    let labels = x.narrow(1, 0, 4)?.argmax(1)?;
    let hidden = numbers([width, 32], seed + 8, device)?.with_grad()?;
    let output = numbers([4, width], seed + 16, device)?.with_grad()?;
    let scale = Tensor::ones([width], DType::F32, device)?.with_grad()?;
    let (mean, variance) = (scale.zeros_like()?, scale.zeros_like()?);
    let mut adam = Adam::new([&hidden, &output, &scale], AdamOptions::default());
    for _ in 0..steps {
        let running = Some((&mean, &variance));
        let features = x.linear(&hidden, None)?;
        let features = features.batch_norm(running, Some(&scale), None, true, 0.1, 1e-5)?;
        let scores = features.relu()?.linear(&output, None)?;
        adam.zero_grad()?;
        hinge(&scores, &labels, 1.0, 1)?.mean(..)?.backward()?;
        adam.step()?;
    }
    let mut bits = Vec::new();
    for tensor in [hidden, output, scale, mean, variance] {
        let numbers = tensor.to_vec_blocking::<f32>()?;
        assert!(numbers.iter().all(|number| number.is_finite()));
        bits.extend(numbers.into_iter().map(f32::to_bits));
    }
    Ok(bits)
}
