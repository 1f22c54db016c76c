//! Weights that are quantised, that pass one buffer, or that leave the host as they are read.

use lockstep::{
    Adam, AdamOptions, ClassLoss, DType, Device, Optimizer, Quantization, Result, Tensor,
};

use crate::kernels::random_weight;
use crate::support::{Backend, Outcome, Test, counted, numbers};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![a_table_past_one_binding_works_at_default_limits];
    tests.extend(on_devices!(Backend::GPUS =>
        a_quantized_weight_is_never_stored_expanded,
        an_uploaded_weight_leaves_the_host,
        a_tied_table_in_chunks_trains_as_a_whole_one_does,
        a_quantized_table_in_chunks_stays_quantized
    ));
    tests
}

fn assert_close(got: &Tensor, want: &Tensor) -> Outcome {
    let (got, want) = (
        got.to_vec_blocking::<f32>()?,
        want.to_vec_blocking::<f32>()?,
    );
    let largest = want.iter().fold(0.0, |most, it| it.abs().max(most));
    assert_eq!(got.len(), want.len());
    for (at, (got, want)) in got.iter().zip(&want).enumerate() {
        assert!(
            (got - want).abs() <= 1e-5 * largest,
            "{at}: {got} for {want}"
        );
    }
    Ok(())
}

/// Looks `ids` up in `table`, and scores the rows against all of it.
fn logits(table: &Tensor, ids: &[i64]) -> Result<Tensor> {
    let ids = Tensor::from_vec(ids.to_vec(), [ids.len()], table.device())?;
    table.index_select(0, &ids)?.linear(table, None)
}

fn a_quantized_weight_is_never_stored_expanded(device: &Device) -> Outcome {
    let table = random_weight(Quantization::Q4_0, [4096, 2048], device)?;
    let bytes = 4096 * 2048 / 32 * 18;
    assert_eq!(device.stats().device_bytes, bytes);
    for dtype in [DType::F32, DType::F16] {
        let table = table.to_dtype(dtype)?;
        let (_, counts) = counted(device, || logits(&table, &[5]))?;
        assert_eq!(counts.kernel_launches, 1);
        counted(device, || logits(&table, &[1, 2, 3]))?;
    }
    assert!(device.stats().peak_device_bytes < bytes * 5 / 4);
    table.to_data_blocking()?;
    assert!(device.stats().device_bytes < bytes * 5 / 4);
    Ok(())
}

fn an_uploaded_weight_leaves_the_host(device: &Device) -> Outcome {
    let weight = numbers([300, 300], 0, device)?;
    let (_, counts) = counted(device, || weight.to_data_blocking())?;
    assert_eq!((counts.device_reads, counts.device_bytes), (0, 0));
    weight.t()?.upload()?;
    let (_, counts) = counted(device, || weight.to_data_blocking())?;
    assert_eq!(counts.device_reads, 1);
    assert_close(&weight, &numbers([300, 300], 0, &Device::cpu())?)
}

fn a_tied_table_in_chunks_trains_as_a_whole_one_does(device: &Device) -> Outcome {
    let train = |device: &Device| {
        let table = (numbers([50, 12], 0, device)? * 0.2)?.with_grad()?;
        let mut adam = Adam::new(vec![table.clone()], AdamOptions::default());
        let targets = Tensor::from_vec(vec![3_i64, 49, 20, 0, 7, 31], [6], device)?;
        for _ in 0..3 {
            adam.zero_grad()?;
            let scores = logits(&table, &[49, 0, 21, 22, 0, 40])?;
            scores
                .cross_entropy(&targets, ClassLoss::default())?
                .backward()?;
            adam.step()?;
        }
        Ok::<_, lockstep::Error>(table)
    };
    device.limit_buffers(1024);
    assert_close(&train(device)?, &train(&Device::cpu())?)
}

fn a_quantized_table_in_chunks_stays_quantized(device: &Device) -> Outcome {
    device.limit_buffers(32 << 10);
    let tables =
        [device, &Device::cpu()].map(|it| random_weight(Quantization::Q6_K, [301, 512], it));
    let [table, whole] = [tables[0].clone()?, tables[1].clone()?];
    let bytes = device.stats().device_bytes;
    for ids in [&[300][..], &[0, 150, 299]] {
        assert_close(&logits(&table, ids)?, &logits(&whole, ids)?)?;
    }
    assert_close(&table, &whole)?;
    assert!(device.stats().device_bytes < bytes * 5 / 4);
    Ok(())
}

fn a_table_past_one_binding_works_at_default_limits() -> Outcome {
    let devices = [Backend::WebGpu.open_at_default_limits()?, Device::cpu()];
    let [got, want] =
        devices.map(|device| logits(&numbers([50_257, 768], 0, &device)?, &[50_256, 3]));
    assert_close(&got?, &want?)
}
