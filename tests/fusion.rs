//! What fuses, what is stored and what is compiled again, by counts.

use lockstep::{Axes, Cell, DType, Device, Tensor, grad, highway, hinge};

use crate::support::{Backend, Outcome, Test, counted, numbers};

pub fn tests() -> Vec<Test> {
    on_devices!(Backend::GPUS =>
        highway_is_one_kernel_forward_and_one_backward,
        highway_with_its_gradients_is_one_kernel,
        several_reductions_over_the_same_rows_are_one_kernel,
        hinge_reads_nothing_back_and_is_right_along_each_axis,
        work_whose_result_is_dropped_never_runs,
        an_update_and_a_cache_write_reuse_their_buffers,
        new_scalars_and_offsets_compile_nothing,
        a_replayed_graph_has_its_own_scalars_and_constants,
        a_stencil_is_one_kernel_however_it_is_written,
        a_recurrent_step_is_two_launches,
        a_growing_size_is_planned_twice_and_then_replayed,
        a_kernel_stays_within_the_binding_limit,
        large_tensors_are_covered_to_their_last_element,
    )
    .chain(on_backends!(Backend::GPUS => a_sum_has_the_same_bits_whatever_was_planned_before))
    .collect()
}

fn leaves<const COUNT: usize>(shape: [usize; 2], device: &Device) -> Outcome<[Tensor; COUNT]> {
    let leaf = |seed| numbers(shape, seed as u64, device)?.with_grad();
    let leaves: Vec<_> = (0..COUNT).map(leaf).collect::<Result<_, _>>()?;
    leaves.try_into().map_err(|_| "a miscount".into())
}

/// Each round's graph differs from the last in no more than a number.
fn a_replayed_graph_has_its_own_scalars_and_constants(device: &Device) -> Outcome {
    let ones = Tensor::from_vec(vec![1.0_f32; 5], [5], device)?;
    for number in [2.5, 3.5, 0.0, -0.0, 0.0, 1.0, 2.5_f32] {
        let got = ones.mul(f64::from(number))?.to_vec_blocking::<f32>()?;
        assert!(
            got.iter().all(|it| it.to_bits() == number.to_bits()),
            "{got:?} for {number}"
        );
    }
    Ok(())
}

fn a_stencil_is_one_kernel_however_it_is_written(device: &Device) -> Outcome {
    let field = numbers([40, 36], 1, device)?;
    let (_, counts) = counted(device, || {
        let shifted = Tensor::cat(&[field.narrow(1, 1, 35)?, field.narrow(1, 35, 1)?], 1)?;
        field.roll(1, 0)?.add(field.roll(-1, 1)?)?.add(shifted)
    })?;
    assert_eq!(counts.kernel_launches, 1);
    Ok(())
}

/// A product, and the cell.
fn a_recurrent_step_is_two_launches(device: &Device) -> Outcome {
    let launches = |steps| -> Outcome<u64> {
        let (projection, first) = (
            numbers([steps, 4, 24], 1, device)?,
            numbers([4, 8], 2, device)?,
        );
        let weight = numbers([24, 8], 3, device)?;
        let (_, counts) = counted(device, || {
            projection.recurrent_sweep(Cell::Gru, &[first], &weight, None, false)
        })?;
        Ok(counts.kernel_launches)
    };
    assert_eq!(launches(15)? - launches(5)?, 2 * 10);
    Ok(())
}

fn highway_is_one_kernel_forward_and_one_backward(device: &Device) -> Outcome {
    let [a, b, gate] = leaves([33, 20], device)?;
    let (y, forward) = counted(device, || highway(&a, &b, &gate))?;
    assert_eq!(forward.kernel_launches, 1);
    let upstream = numbers([33, 20], 9, device)?;
    let (_, backward) = counted(device, || y.backward_with(Some(&upstream), false))?;
    assert_eq!(backward.kernel_launches, 1);
    Ok(())
}

fn highway_with_its_gradients_is_one_kernel(device: &Device) -> Outcome {
    let [a, b, t] = leaves([32, 20], device)?;
    let upstream = numbers([32, 20], 9, device)?;
    let (_, counts) = counted(device, || {
        let gate = t.sigmoid()?;
        let y = (&gate * a.tanh()? + ((1.0 - &gate) * b.clone())?)?;
        let gradients = grad(&[(&y, Some(&upstream))], &[&a, &b, &t], false)?;
        Ok((y, gradients))
    })?;
    assert_eq!(counts.kernel_launches, 1);
    Ok(())
}

fn several_reductions_over_the_same_rows_are_one_kernel(device: &Device) -> Outcome {
    let [x] = leaves([300, 200], device)?;
    let upstream = numbers([300, 200], 9, device)?;
    for axis in [0, 1] {
        let (_, counts) = counted(device, || {
            let y = x.log_softmax(axis)?;
            let gradients = grad(&[(&y, Some(&upstream))], &[&x], false)?;
            Ok((y, gradients, x.detach().var(Axes::keep(axis), 0.0)?))
        })?;
        assert_eq!(counts.kernel_launches, 1, "along axis {axis}");
    }
    Ok(())
}

fn hinge_reads_nothing_back_and_is_right_along_each_axis(device: &Device) -> Outcome {
    const SHAPE: [usize; 2] = [5, 7];
    let elements = numbers(SHAPE, 0, &Device::cpu())?.to_vec_blocking::<f32>()?;
    for axis in [0, 1] {
        let (classes, samples) = (SHAPE[axis], SHAPE[1 - axis]);
        let [scores] = leaves(SHAPE, device)?;
        let (losses, counts) = counted(device, || {
            // Computed on the device, so that nothing can look at them on the host.
            let targets = Tensor::arange(0, samples as i64, 1, DType::I64, device)?;
            let targets = ((targets * 3)? % classes as i64)?;
            let losses = hinge(&scores, &targets, 0.5, axis as isize)?;
            losses.sum(..)?.backward()?;
            Ok(losses)
        })?;
        assert_eq!(counts.device_reads, 0);

        let place = |sample, class| [class * SHAPE[1] + sample, sample * SHAPE[1] + class][axis];
        let (mut wanted, mut slopes) = (vec![0.0; samples], vec![0.0; elements.len()]);
        for (sample, loss) in wanted.iter_mut().enumerate() {
            let target = place(sample, sample * 3 % classes);
            for rival in (0..classes).map(|class| place(sample, class)) {
                let excess = 0.5 + elements[rival] - elements[target];
                if rival != target && excess > 0.0 {
                    *loss += excess;
                    slopes[rival] += 1.0;
                    slopes[target] -= 1.0;
                }
            }
        }
        let losses = losses.to_vec_blocking::<f32>()?;
        assert_eq!(losses.len(), samples);
        for (got, want) in losses.iter().zip(&wanted) {
            assert!((got - want).abs() < 1e-5, "{losses:?} is not {wanted:?}");
        }
        let gradient = scores.grad().ok_or("no gradient")?;
        assert_eq!(gradient.to_vec_blocking::<f32>()?, slopes);
    }
    Ok(())
}

fn work_whose_result_is_dropped_never_runs(device: &Device) -> Outcome {
    let x = numbers([8, 8], 0, device)?;
    let (_, counts) = counted(device, || x.matmul(&x)?.exp().map(drop))?;
    assert_eq!(counts.kernel_launches, 0);
    Ok(())
}

fn an_update_and_a_cache_write_reuse_their_buffers(device: &Device) -> Outcome {
    let (cache, _) = counted(device, || numbers([256, 256], 0, device)?.exp())?;
    let held = device.stats().device_bytes;
    let (_, counts) = counted(device, || cache.mul_(0.5).map(drop))?;
    assert_eq!(counts.kernel_launches, 1);
    let (_, counts) = counted(device, || cache.select(1, 7)?.fill_(2.0).map(drop))?;
    assert_eq!(counts.kernel_launches, 1);
    assert!(
        device.stats().peak_device_bytes < held + 4096,
        "a second buffer was used"
    );

    let before = cache.copy()?;
    cache.select(0, 0)?.zero_()?;
    assert_eq!(cache.select(1, 7)?.sum(..)?.item_blocking::<f32>()?, 510.0);
    assert_eq!(before.select(1, 7)?.sum(..)?.item_blocking::<f32>()?, 512.0);
    Ok(())
}

fn new_scalars_and_offsets_compile_nothing(device: &Device) -> Outcome {
    let (x, _) = counted(device, || {
        Tensor::arange(0, 400, 1, DType::F32, device)?.add(0.0)
    })?;
    for row in 0..10 {
        let (y, counts) = counted(device, || x.view([10, 40])?.select(0, row)? * row)?;
        assert_eq!(
            y.to_vec_blocking::<f32>()?[1],
            ((40 * row + 1) * row) as f32
        );
        assert_eq!(counts.plans_built, u64::from(row == 0), "row {row}");
    }
    Ok(())
}

fn a_growing_size_is_planned_twice_and_then_replayed(device: &Device) -> Outcome {
    let (cache, _) = counted(device, || {
        Tensor::ones([128, 12], DType::F32, device)?.add(0.0)
    })?;
    for rows in 9..=128 {
        let (products, counts) = counted(device, || {
            let seen = cache.narrow(0, 0, rows)?;
            seen.matmul(&seen.t()?)?.sum(1)
        })?;
        assert_eq!(
            products.to_vec_blocking::<f32>()?,
            vec![12.0 * rows as f32; rows]
        );
        // The last takes in the whole cache, which is another structure.
        assert_eq!(
            counts.plans_built,
            u64::from([9, 10, 128].contains(&rows)),
            "{rows} rows"
        );
    }
    Ok(())
}

fn a_sum_has_the_same_bits_whatever_was_planned_before(backend: Backend) -> Outcome {
    let last_sums = |lengths: &[usize]| -> Outcome<_> {
        let (device, mut sums) = (backend.open()?, Vec::new());
        for &length in lengths {
            sums = numbers([5, length], 0, &device)?
                .sum(1)?
                .to_vec_blocking::<f32>()?;
        }
        Ok((sums, device.stats().plans_built))
    };
    let (constant, parameter) = (last_sums(&[3000])?, last_sums(&[2988, 2992, 3000])?);
    assert_eq!(parameter.1, 2, "the last length reuses a plan");
    assert_eq!(constant.0, parameter.0);
    Ok(())
}

fn a_kernel_stays_within_the_binding_limit(device: &Device) -> Outcome {
    let terms = (0..70).map(|term| Tensor::from_vec(vec![term as f32; 3], [3], device));
    let (total, counts) = counted(device, || {
        let zero = Tensor::zeros([3], DType::F32, device)?;
        terms.into_iter().try_fold(zero, |total, term| total + term)
    })?;
    assert_eq!(total.to_vec_blocking::<f32>()?, [2415.0; 3]);
    assert!((3..=14).contains(&counts.kernel_launches), "{counts:?}");
    Ok(())
}

/// At these sizes a thread takes several turns, and the last workgroup is ragged.
fn large_tensors_are_covered_to_their_last_element(device: &Device) -> Outcome {
    for width in [12, 13] {
        let results = |device| -> Outcome<_> {
            let rows = (Tensor::arange(0, 180_001, 1, DType::I64, device)? * 7)?.remainder(50)?;
            let picked = numbers([50, width], 0, device)?.index_select(0, &rows)?;
            device.submit_blocking()?;
            let bytes = picked.mul_(32.0)?.to_dtype(DType::I8)?;
            Ok([picked.to_data_blocking()?, bytes.to_data_blocking()?])
        };
        let cpu = Device::cpu();
        for (got, want) in results(device)?.iter().zip(results(&cpu)?) {
            assert!(got.bytes() == want.bytes(), "{got:?} at width {width}");
        }
    }
    Ok(())
}
