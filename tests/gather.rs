//! The gather rule: the same rows, sums and faults on every back end.

use lockstep::{DType, Device, Error, Result, Tensor};

use crate::support::{Backend, Outcome, Test, counted, numbers};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![webgpu_gathers_and_scatters_as_live_cuda_does];
    tests.extend(on_devices!(Backend::NATIVE =>
        a_bad_host_index_fails_at_once,
        the_earliest_fault_is_raised_once_with_its_line,
        a_fault_names_this_runs_line_when_the_plan_is_reused,
        a_bad_row_reads_as_zeros_and_a_bad_write_is_dropped,
        a_fault_is_raised_for_a_row_that_is_sliced_away,
        unused_work_raises_nothing,
        an_index_from_a_reduction_raises_no_false_fault,
        integer_division_by_zero_is_a_fault,
    ));
    tests.extend(on_devices!(Backend::GPUS => checking_adds_no_launch_and_no_read));
    tests
}

/// Indices that only the device has seen.
fn computed(indices: &[i64], device: &Device) -> Result<Tensor> {
    Tensor::from_vec(indices.to_vec(), [indices.len()], device)? + 0
}

fn fault<T>(outcome: Result<T>) -> Outcome<(u32, i64, usize)> {
    match outcome.err() {
        Some(Error::Index { op, index, bound }) => Ok((op.site().line(), index, bound)),
        other => Err(format!("wanted a bad index, got {other:?}").into()),
    }
}

fn webgpu_gathers_and_scatters_as_live_cuda_does() -> Outcome {
    let devices = [Backend::Cuda.open()?, Backend::WebGpu.open()?];
    let shapes = [
        (7, 3, 5),
        (1000, 768, 4099),
        (50, 1, 100_003),
        (300, 36, 20_000),
    ];
    for ((rows, width, count), axis) in shapes
        .into_iter()
        .flat_map(|shape| [(shape, 0), (shape, 1)])
    {
        for &dtype in &DType::ALL[1..] {
            let [cuda, webgpu] = devices.each_ref().map(|device| -> Result<_> {
                let oriented = |length, seed| {
                    let tensor =
                        (numbers([length, width], seed, device)? * 50.0)?.to_dtype(dtype)?;
                    tensor.transpose(0, axis)
                };
                // Skewed, so that a few rows collect most of the sums.
                let skewed: Vec<_> = (0..count as i64)
                    .map(|at| at * at % rows as i64 / (1 + at % 7))
                    .collect();
                let (table, index) = (oriented(rows, 0)?, computed(&skewed, device)?);
                let gathered = table.index_select(axis, &index)?;
                let summed = table.index_add(axis, &index, &oriented(count, 1)?)?;
                Ok((gathered.to_data_blocking()?, summed.to_data_blocking()?))
            });
            let (cuda, webgpu) = (cuda?, webgpu?);
            let case = format!("{count} of {rows} × {width} {dtype} along axis {axis}");
            assert!(cuda.0.bytes() == webgpu.0.bytes(), "gathering {case}");
            // Both add in one order, so even float sums have the same bits. WebGPU leaves float64
            // to the interpreter, whose order is its own.
            let slack = if dtype == DType::F64 { 1e-7 } else { 0.0 };
            let mut pairs = cuda.1.scalars().zip(webgpu.1.scalars());
            assert!(
                pairs.all(|(a, b)| a == b || (a.to_f64() - b.to_f64()).abs() < slack),
                "adding {case}"
            );
        }
    }
    Ok(())
}

fn a_bad_host_index_fails_at_once(device: &Device) -> Outcome {
    let index = Tensor::from_vec(vec![1, (1_i64 << 32) + 1], [2], device)?;
    let outcome = numbers([4, 3], 0, device)?.index_select(0, &index);
    assert_eq!(fault(outcome)?, (line!() - 1, (1 << 32) + 1, 4));
    Ok(())
}

fn the_earliest_fault_is_raised_once_with_its_line(device: &Device) -> Outcome {
    let table = numbers([4, 8], 0, device)?;
    let mut indices = vec![2; 70_000];
    indices[60_000..].fill(5);
    indices[1234] = -(1 << 40) - 7;
    let indices = computed(&indices, device)?;
    let (first, line) = (table.index_select(0, &indices)?, line!());
    let second = table.index_select(1, &computed(&[9], device)?)?;
    device.submit_blocking()?;
    let third = table.index_select(0, &computed(&[4], device)?)?;
    assert_eq!(fault(third.to_data_blocking())?, (line, -(1 << 40) - 7, 4));
    device.synchronize_blocking()?;
    drop((first, second));
    Ok(())
}

fn a_fault_names_this_runs_line_when_the_plan_is_reused(device: &Device) -> Outcome {
    let table = numbers([4, 8], 0, device)?;
    for _ in 0..2 {
        table
            .index_select(0, &computed(&[3, 1], device)?)?
            .to_data_blocking()?;
    }
    let indices = computed(&[3, 6], device)?;
    let (rows, line) = (table.index_select(0, &indices)?, line!());
    drop(indices);
    assert_eq!(fault(rows.to_data_blocking())?, (line, 6, 4));
    Ok(())
}

fn a_bad_row_reads_as_zeros_and_a_bad_write_is_dropped(device: &Device) -> Outcome {
    let table = Tensor::from_vec(vec![1_f32, 2.0, 3.0], [3], device)?;
    let index = computed(&[2, -1, 3], device)?;
    let (read, written) = (
        table.index_select(0, &index)?,
        table.index_add(0, &index, &table)?,
    );
    fault(device.synchronize_blocking())?;
    assert_eq!(read.to_vec_blocking::<f32>()?, [3.0, 0.0, 0.0]);
    assert_eq!(written.to_vec_blocking::<f32>()?, [1.0, 2.0, 4.0]);
    Ok(())
}

fn a_fault_is_raised_for_a_row_that_is_sliced_away(device: &Device) -> Outcome {
    let table = numbers([4, 8], 0, device)?;
    let total = table
        .index_select(0, &computed(&[1, 7], device)?)?
        .select(0, 0)?
        .sum(..)?;
    assert_eq!(fault(total.to_data_blocking())?.1, 7);
    Ok(())
}

fn unused_work_raises_nothing(device: &Device) -> Outcome {
    drop(numbers([4, 8], 0, device)?.index_select(0, &computed(&[7], device)?)?);
    assert!(device.synchronize_blocking().is_ok());
    Ok(())
}

/// Its 13 rows leave some of a workgroup's threads without one.
fn an_index_from_a_reduction_raises_no_false_fault(device: &Device) -> Outcome {
    let index = computed(&[2; 7 * 13], device)?.view([7, 13])?.max(0)?;
    let picked = computed(&[5, 6, 7], device)?.index_select(0, &index)?;
    drop(index);
    assert_eq!(picked.to_vec_blocking::<i64>()?, [7; 13]);
    Ok(())
}

fn integer_division_by_zero_is_a_fault(device: &Device) -> Outcome {
    let quotient = computed(&[6, 6], device)?.floor_divide(computed(&[3, 0], device)?)?;
    assert!(matches!(
        quotient.to_data_blocking(),
        Err(Error::DivisionByZero { .. })
    ));
    assert_eq!(quotient.to_vec_blocking::<i64>()?[0], 2);
    Ok(())
}

fn checking_adds_no_launch_and_no_read(device: &Device) -> Outcome {
    let table = numbers([4, 8], 0, device)?;
    let (_, counts) = counted(device, || {
        let rows = table.index_select(0, &computed(&[3, 1], device)?)?;
        rows.to_data_blocking()
    })?;
    assert_eq!((counts.kernel_launches, counts.device_reads), (1, 1));
    Ok(())
}
