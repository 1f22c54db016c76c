//! Each thread has its own stream, and a tensor that crosses between them is seen complete.

use std::thread;

use lockstep::{DType, Device, Result, Tensor};

use crate::support::{Backend, Outcome, Test, numbers};

pub fn tests() -> Vec<Test> {
    on_devices!(Backend::NATIVE =>
        work_left_pending_by_one_thread_is_read_by_another,
        threads_that_share_weights_get_what_each_gets_alone,
        a_fault_stays_on_its_own_thread,
    )
    .collect()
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
