//! Whichever call to a device fails, the user gets one clear error and never a wrong number.

use std::cell::RefCell;
use std::rc::Rc;

use lockstep::script::{Interpreter, MemoryHost};
use lockstep::{DType, Device, Error, Result, Stream, Tensor};
use lockstep_core::backend::Failure;

use crate::support::{Backend, Call, Outcome, Spy, Test};

const CALLS: [Call; 7] = [
    Call::Allocate,
    Call::Upload,
    Call::Compile,
    Call::Launch,
    Call::Read,
    Call::Order,
    Call::Fence,
];

pub fn tests() -> Vec<Test> {
    on_backends!(Backend::GPUS =>
        memory_can_run_out_in_any_call_and_the_device_goes_on,
        an_allocation_can_fail_unseen_and_no_junk_is_read,
        a_product_that_the_library_declines_gets_a_kernel,
        a_device_can_be_lost_in_any_call_and_stays_lost,
        a_kernel_that_fails_is_named_with_its_line,
        an_update_that_failed_halfway_is_never_applied_twice,
        a_script_can_catch_a_fault_and_fails_on_its_line_otherwise,
    )
    .collect()
}

/// Makes every kind of call, on a device that has done nothing yet.
fn errand(device: &Device) -> Result<Vec<i32>> {
    let numbers = Tensor::from_vec(vec![1, 2, 3], [3], device)?;
    let side = Stream::new(device);
    let squares = side.run(|| &numbers * &numbers)?;
    side.synchronize_blocking()?;
    (squares + 1)?.to_vec_blocking()
}

fn message_of<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.expect_err("the device failed").to_string()
}

fn memory_can_run_out_in_any_call_and_the_device_goes_on(backend: Backend) -> Outcome {
    for call in CALLS {
        let (spy, device) = Spy::on(backend)?;
        spy.log().sabotage = Some((call, Failure::OutOfMemory));
        let message = message_of(errand(&device));
        assert!(message.contains("out of memory"), "{call:?}: {message}");
        assert!(message.contains("use smaller"), "{call:?}: {message}");
        assert_eq!(errand(&device)?, [2, 5, 10], "{call:?}");
    }
    Ok(())
}

/// Each allocation in turn: of uploads, results, parameters, the error record and staging. The
/// driver beneath has no such buffer, so any later use of it is an error of another kind.
fn an_allocation_can_fail_unseen_and_no_junk_is_read(backend: Backend) -> Outcome {
    let work = |earlier: &Tensor| -> Result<_> {
        let rows = Tensor::from_vec(vec![1, 0, 0], [3], earlier.device())?;
        let picked = earlier.index_select(0, &(&rows + 1)?)?;
        earlier.device().submit_blocking()?;
        Ok([(&picked + &rows)?, picked])
    };
    for spared in 0.. {
        let (spy, device) = Spy::on(backend)?;
        let earlier = Tensor::arange(0, 3, 1, DType::I32, &device)?.bitwise_not()?;
        device.synchronize_blocking()?;
        spy.log().fails_late_after = Some(spared);
        let results = work(&earlier)?;
        let Err(error) = results[0].to_vec_blocking::<i32>() else {
            assert!(spared >= 5 && spy.log().fails_late_after.is_some());
            break;
        };
        assert!(matches!(error, Error::Exhausted(_)), "{spared}: {error}");
        for (result, wanted) in results.iter().zip([[-2; 3], [-3, -2, -2]]) {
            match result.add(0)?.to_vec_blocking::<i32>() {
                Ok(got) => assert_eq!(got, wanted, "{spared}"),
                Err(error) => assert!(matches!(error, Error::Exhausted(_)), "{spared}: {error}"),
            }
        }
        drop(results);
        for _ in 0..2 {
            assert_eq!(work(&earlier)?[0].to_vec_blocking::<i32>()?, [-2; 3]);
        }
    }
    Ok(())
}

fn a_product_that_the_library_declines_gets_a_kernel(backend: Backend) -> Outcome {
    let (spy, device) = Spy::claiming(backend, |it| it.library = Some(lockstep_cuda::cublaslt()))?;
    for step in 0..3 {
        let x = Tensor::arange(step, step + 4, 1, DType::F16, &device)?.reshape([2, 2])?;
        let bias = x.select(0, 0)?.copy()?;
        let wanted = [[1, 4, 3, 14], [6, 13, 12, 27], [15, 26, 25, 44]][step as usize];
        assert_eq!(x.linear(&x, Some(&bias))?.to_vec_blocking::<i32>()?, wanted);
    }
    assert_eq!(spy.log().declined, 1);
    Ok(())
}

fn a_device_can_be_lost_in_any_call_and_stays_lost(backend: Backend) -> Outcome {
    for call in CALLS {
        let (spy, device) = Spy::on(backend)?;
        spy.log().sabotage = Some((call, Failure::Lost("it fell off the bus".into())));
        for _ in 0..2 {
            assert_eq!(
                message_of(errand(&device)),
                "the device was lost, with all its tensors: it fell off the bus; \
                 start the program again",
                "{call:?}"
            );
        }
    }
    Ok(())
}

fn a_kernel_that_fails_is_named_with_its_line(backend: Backend) -> Outcome {
    for call in [Call::Compile, Call::Launch] {
        let (spy, device) = Spy::on(backend)?;
        spy.log().sabotage = Some((call, Failure::Other("no registers".into()).at_step(0)));
        let positions = Tensor::arange(0, 3, 1, DType::I32, &device)?;
        let (flipped, line) = (positions.bitwise_not()?, line!());
        let Err(error @ Error::Kernel { .. }) = flipped.to_data_blocking() else {
            return Err(format!("{call:?} did not fail as a kernel").into());
        };
        let wanted = format!(
            "bitwise_not at {}:{line} failed on this device, so try another back end: no registers",
            file!()
        );
        assert_eq!(error.to_string(), wanted);
        assert_eq!(flipped.to_vec_blocking::<i32>()?, [-1, -2, -3]);
    }
    Ok(())
}

fn an_update_that_failed_halfway_is_never_applied_twice(backend: Backend) -> Outcome {
    let (spy, device) = Spy::on(backend)?;
    let count = (Tensor::arange(0, 3, 1, DType::I32, &device)? + 1)?;
    let finished = (&count * 2)?;
    device.synchronize_blocking()?;
    count.add_(1)?;
    spy.log().sabotage = Some((Call::Launch, Failure::Other("no registers".into())));
    assert_eq!(message_of(device.submit_blocking()), "no registers");
    let message = message_of(count.to_data_blocking());
    assert!(message.contains("halfway") && message.ends_with("no registers"));
    assert_eq!(finished.to_vec_blocking::<i32>()?, [2, 4, 6]);
    Ok(())
}

fn a_script_can_catch_a_fault_and_fails_on_its_line_otherwise(backend: Backend) -> Outcome {
    const SCRIPT: &str = "import torch
x = torch.arange(4) * 2
try:
    print(x)
except torch.cuda.OutOfMemoryError:
    print('again', x)
";
    let run = |sabotage| -> Outcome<_> {
        let (spy, device) = Spy::on(backend)?;
        spy.log().sabotage = Some(sabotage);
        let printed = Rc::new(RefCell::new(String::new()));
        let sink = printed.clone();
        let host = MemoryHost::new(move |_, text| sink.borrow_mut().push_str(text), || 0.0);
        let mut interpreter = Interpreter::new(device, Rc::new(host), Vec::new());
        let ended = pollster::block_on(interpreter.run("script.py", SCRIPT));
        Ok(ended.map(|()| printed.take()))
    };
    let printed = run((Call::Allocate, Failure::OutOfMemory))??;
    assert_eq!(printed, "again tensor([0, 2, 4, 6])\n");
    let error = run((Call::Read, Failure::Lost("reset".into())))?;
    let error = error.expect_err("the device was lost").to_string();
    assert!(
        error.contains("line 4") && error.contains("was lost"),
        "{error}"
    );
    Ok(())
}
