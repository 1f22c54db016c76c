//! `lockstep::parity::compare`, and the recordings beneath it.

use lockstep::parity::{Blame, Report, compare};
use lockstep::{Adam, AdamOptions, DType, Device, Optimizer, Phase, Result, Tensor, hinge};
use lockstep_core::parity::{Budget, Checker, Keys, Progress, Recorder, Recording, RecordingError};

use crate::support::{Backend, Outcome, Test, numbers};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        a_run_that_computes_nothing_is_incomplete,
        runs_that_part_ways_differ_there,
        a_damaged_recording_is_refused_with_the_reason,
    ];
    tests.extend(on_devices!(Backend::GPUS =>
        two_hundred_honest_steps_raise_no_alarm,
        drift_from_a_summarised_reference_is_no_alarm,
        a_difference_inside_a_fused_kernel_is_traced_to_its_operation,
        a_wrong_gradient_is_named_as_one,
        a_late_difference_is_found_through_a_file,
        a_spent_budget_is_reported,
        the_candidate_reads_the_references_values,
        cancellation_and_near_ties_are_no_alarm,
        a_partial_result_beside_a_compared_one_is_no_alarm,
    ));
    tests
}

/// Its first bias feeds a batch norm, so that bias's gradient is rounding noise, which Adam then
/// scales up to full-sized steps.
fn train(device: &Device, steps: usize, flaw: impl Fn(usize) -> f64) -> Result<Tensor> {
    let weights = |shape: &[usize], seed| (numbers(shape, seed, device)? * 0.2)?.with_grad();
    let (embedding, mix, bias) = (
        weights(&[30, 8], 1)?,
        weights(&[40, 24], 2)?,
        weights(&[40], 3)?,
    );
    let score = weights(&[5, 40], 4)?;
    let words = (numbers([96, 3], 5, device)?.abs()? * 14.9)?.to_dtype(DType::I64)?;
    let tags = words.select(1, 1)?.remainder(5)?;
    let mut adam = Adam::new([&embedding, &mix, &bias, &score], AdamOptions::default());
    for step in 0..steps {
        let mixed = embedding
            .embedding(&words, None)?
            .flatten(1, -1)?
            .linear(&mix, Some(&bias))?;
        let hidden = mixed
            .batch_norm(None, None, None, true, 0.1, 1e-5)?
            .relu()?;
        let scores = hidden.linear(&score, None)?.tanh()?;
        adam.zero_grad()?;
        hinge(&scores, &tags, 1.0 + flaw(step), 1)?
            .mean(..)?
            .backward()?;
        adam.step()?;
    }
    Ok(score)
}

fn record(budget: Budget, program: impl Fn(&Device) -> Result<Tensor>) -> Outcome<Recording> {
    let recorder = Recorder::start(
        &Device::cpu(),
        Keys::Operations,
        budget,
        Progress::default(),
    )?;
    let _result = program(&Device::cpu())?;
    Ok(pollster::block_on(recorder.finish())?)
}

fn through_a_file(
    bytes: u64,
    device: &Device,
    program: impl Fn(&Device) -> Result<Tensor>,
) -> Outcome<Report> {
    let file = record(Budget::file(bytes), &program)?.to_bytes();
    assert!(file.len() as u64 <= bytes + 64, "{} bytes", file.len());
    let checker = Checker::start(device, Recording::from_bytes(&file)?, Progress::default())?;
    let _result = program(device)?;
    Ok(pollster::block_on(checker.finish(true))?)
}

/// `flaw` on the candidate, and 0 on the reference.
fn only_on_gpus(device: &Device, flaw: f64) -> f64 {
    if device.backend() == "cpu" { 0.0 } else { flaw }
}

fn two_hundred_honest_steps_raise_no_alarm(device: &Device) -> Outcome {
    let report = compare(&Device::cpu(), device, |device| train(device, 200, |_| 0.0))?;
    assert!(report.agrees, "{report}");
    assert!(report.operations_compared >= 200 * 8, "{report}");
    assert_eq!(
        report.results_drifted, 0,
        "every kernel had the reference's inputs"
    );
    Ok(())
}

fn drift_from_a_summarised_reference_is_no_alarm(device: &Device) -> Outcome {
    let report = through_a_file(500_000, device, |device| train(device, 200, |_| 0.0))?;
    assert!(report.agrees && report.results_drifted > 0, "{report}");
    Ok(())
}

fn a_difference_inside_a_fused_kernel_is_traced_to_its_operation(device: &Device) -> Outcome {
    let line = line!();
    let report = compare(&Device::cpu(), device, |device| {
        let bent = numbers([7, 9], 0, device)?.tanh()?;
        let shifted = (bent + only_on_gpus(device, 1e-3))?;
        shifted.exp()?.sum(1)
    })?;
    let difference = report.first_difference.as_ref().ok_or("no difference")?;
    assert_eq!(
        (difference.place.op, difference.place.line),
        ("add", line + 3),
        "{report}"
    );
    assert_eq!(
        (difference.blame, difference.elements_differing),
        (Blame::Operation, 63)
    );
    assert_eq!(
        (&difference.shape[..], &difference.index[..]),
        (&[7, 9][..], &[0, 0][..])
    );
    assert!(
        difference.kernel.starts_with("001_tanh_add_exp"),
        "{report}"
    );
    Ok(())
}

fn a_wrong_gradient_is_named_as_one(device: &Device) -> Outcome {
    let line = line!();
    let report = compare(&Device::cpu(), device, |device| {
        let x = numbers([40], 0, device)?.with_grad()?;
        let y = x.sin()?;
        let upstream = numbers([40], only_on_gpus(device, 1.0) as u64, device)?;
        y.backward_with(Some(&upstream), false)?;
        Ok((x, y))
    })?;
    let place = report.first_difference.ok_or("no difference")?.place;
    assert_eq!(
        (place.op, place.phase, place.line),
        ("sin", Phase::Gradient, line + 3)
    );
    Ok(())
}

fn a_late_difference_is_found_through_a_file(device: &Device) -> Outcome {
    let report = through_a_file(8_000_000, device, |device| {
        train(device, 6, |step| {
            only_on_gpus(device, if step == 4 { 0.01 } else { 0.0 })
        })
    })?;
    assert_eq!(
        report.first_difference.ok_or("no difference")?.place.op,
        "hinge"
    );
    Ok(())
}

fn a_spent_budget_is_reported(device: &Device) -> Outcome {
    let report = through_a_file(8_000, device, |device| train(device, 40, |_| 0.0))?;
    assert!(
        !report.agrees && report.first_difference.is_none(),
        "{report}"
    );
    assert!(
        (8..40 * 8).contains(&report.operations_compared),
        "{report}"
    );
    let text = report.to_string();
    assert!(
        text.contains("budget") && !text.contains("they agree"),
        "{text}"
    );
    Ok(())
}

fn the_candidate_reads_the_references_values(device: &Device) -> Outcome {
    let seen = std::cell::RefCell::new(Vec::new());
    let report = compare(&Device::cpu(), device, |device| {
        let shifted = (numbers([5], 0, device)? + only_on_gpus(device, 1.0))?;
        seen.borrow_mut()
            .push(shifted.narrow(0, 1, 3)?.to_vec_blocking::<f32>()?);
        Ok(())
    })?;
    assert!(!report.agrees);
    assert_eq!(seen.borrow()[0], seen.borrow()[1]);
    Ok(())
}

fn cancellation_and_near_ties_are_no_alarm(device: &Device) -> Outcome {
    let report = compare(&Device::cpu(), device, |device| {
        let x = numbers([3000], 0, device)?;
        let noise = (x.exp()?.log()? - &x)?;
        let centred = (&x - x.mean(..)?)?.sum(..)?;
        Ok((
            noise.gt(0.0)?,
            (&noise * 1e7)?.floor()?,
            noise.argsort(0, false)?,
            centred,
        ))
    })?;
    assert!(report.agrees && report.near_ties > 0, "{report}");
    Ok(())
}

/// The first of the maximum's two kernels stores `y` as well, and uses its own `y`, where later
/// kernels get the reference's.
fn a_partial_result_beside_a_compared_one_is_no_alarm(device: &Device) -> Outcome {
    let noise = |device: &Device| {
        let x = numbers([1 << 16], 0, device)?;
        (x.exp()?.log()? - x)? * 1e7
    };
    let references = noise(&Device::cpu())?.to_data_blocking()?;
    let report = compare(&Device::cpu(), device, |device| {
        let y = noise(device)?;
        let errors = y.sub(Tensor::from_data(references.clone(), [1 << 16], device)?)?;
        Ok((errors.abs()?.max(..)?, y))
    })?;
    assert!(report.agrees, "{report}");
    Ok(())
}

fn a_run_that_computes_nothing_is_incomplete() -> Outcome {
    let report = compare(&Device::cpu(), &Device::cpu(), |device| {
        numbers([3], 0, device)
    })?;
    assert!(
        !report.complete && report.to_string().contains("nothing was compared"),
        "{report}"
    );
    Ok(())
}

fn runs_that_part_ways_differ_there() -> Outcome {
    let report = compare(&Device::cpu(), &Device::separate_cpu(), |device| {
        let x = numbers([3], 0, device)?.exp()?;
        if *device == Device::cpu() {
            x.sin()
        } else {
            x.sum(..)
        }
    })?;
    let difference = report.first_difference.ok_or("no difference")?;
    assert_eq!(
        (difference.place.op, difference.blame),
        ("sum", Blame::Calls)
    );
    Ok(())
}

fn a_damaged_recording_is_refused_with_the_reason() -> Outcome {
    let file = record(Budget::file(20_000), |device| train(device, 1, |_| 0.0))?.to_bytes();
    let refusal = |bytes: &[u8]| Recording::from_bytes(bytes).err();
    assert_eq!(refusal(&file), None);
    for length in [3, 10, 23, 24, file.len() - 1] {
        assert!(matches!(
            refusal(&file[..length]),
            Some(RecordingError::Truncated { .. })
        ));
    }
    let changed = |at: usize| refusal(&[&file[..at], &[file[at] + 1], &file[at + 1..]].concat());
    assert_eq!(changed(0), Some(RecordingError::NotARecording));
    assert_eq!(changed(8), Some(RecordingError::NewerFormat { version: 3 }));
    assert_eq!(changed(25), Some(RecordingError::Damaged));
    Ok(())
}
