//! What makes the large layers fast, by counts of launches and of bytes.

use std::sync::mpsc;

use lockstep::{
    Attention, ClassLoss, Conv, DType, Device, Result, Tensor, grad, no_grad,
    scaled_dot_product_attention,
};
use lockstep_core::backend::Capabilities;

use crate::support::{Backend, Outcome, Test, counted, numbers};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![the_library_takes_a_half_precision_bias_and_gelu];
    tests.extend(on_devices!(Backend::GPUS =>
        attention_never_stores_its_scores,
        convolution_never_stores_its_patches,
        cross_entropy_with_its_gradient_is_one_pass,
        a_growing_cache_compiles_nothing_and_runs_one_plan_a_step,
        only_inference_that_is_read_starts_early,
    ));
    tests
}

fn attention_never_stores_its_scores(device: &Device) -> Outcome {
    const LENGTH: usize = 1024;
    let x = numbers([LENGTH, 4], 0, device)?.with_grad()?;
    let causal = Attention::default().causal(true);
    let attend = |x: &Tensor| scaled_dot_product_attention(x, x, x, &causal, None);
    let (_, forward) = counted(device, || attend(&x.detach()))?;
    assert_eq!(forward.kernel_launches, 1);
    let (_, both) = counted(device, || attend(&x)?.sum(..)?.backward())?;
    assert!(both.kernel_launches <= 7, "{both:?}");
    let scores = 4 * (LENGTH * LENGTH) as u64;
    assert!(both.peak_device_bytes < scores / 16, "{both:?}");
    Ok(())
}

fn convolution_never_stores_its_patches(device: &Device) -> Outcome {
    let image = numbers([4, 4, 32, 32], 0, device)?.with_grad()?;
    let weight = numbers([4, 4, 7, 7], 1, device)?.with_grad()?;
    let bias = numbers([4], 2, device)?;
    let layer = |options| image.conv2d(&weight, Some(&bias), &options)?.relu();
    let (_, forward) = counted(device, || Ok(layer(Conv::default())?.detach()))?;
    assert_eq!(forward.kernel_launches, 1, "with its bias and its ReLU");
    let (_, both) = counted(device, || {
        layer(Conv::default().padding([3, 3]))?.sum(..)?.backward()
    })?;
    let patches = 4 * 49 * image.numel() as u64;
    assert!(both.peak_device_bytes < patches / 4, "{both:?}");
    Ok(())
}

/// The mean's divisor could share a kernel with the sum of the losses, which would part the two.
fn cross_entropy_with_its_gradient_is_one_pass(device: &Device) -> Outcome {
    let logits = numbers([128, 601], 0, device)?.with_grad()?;
    let targets = Tensor::from_vec(vec![7_i64; 128], [128], device)?;
    let step = || {
        let loss = logits.cross_entropy(&targets, ClassLoss::default().ignore_index(-100))?;
        Ok((grad(&[(&loss, None)], &[&logits], false)?, loss))
    };
    let (_, counts) = counted(device, step)?;
    assert_eq!(counts.kernel_launches, 3, "the divisor, the rows, the mean");
    Ok(())
}

fn a_growing_cache_compiles_nothing_and_runs_one_plan_a_step(device: &Device) -> Outcome {
    let (cache, _) = counted(device, || numbers([32, 64, 64], 0, device)?.exp())?;
    let query = numbers([32, 1, 64], 1, device)?;
    for length in 2..36 {
        let (_, counts) = counted(device, || {
            cache.narrow(1, length as i64 - 1, 1)?.copy_(&query)?;
            let seen = cache.narrow(1, 0, length)?;
            scaled_dot_product_attention(&query, &seen, &seen, &Attention::default(), None)
        })?;
        assert_eq!(counts.plans_run, 1);
        if length > 12 {
            let new = [counts.plans_built, counts.driver_allocations];
            assert_eq!(new, [0, 0], "at length {length}");
        }
    }
    Ok(())
}

fn only_inference_that_is_read_starts_early(device: &Device) -> Outcome {
    let weight = numbers([4, 4], 0, device)?;
    let layers = || (0..16).try_fold(weight.clone(), |x, _| x.matmul(&weight));
    weight.sum(..)?.item_blocking::<f32>()?;
    let _inferred = no_grad(layers)?;
    assert!(device.is_backlogged());
    device.submit_blocking()?;
    let _trained = (layers()?, no_grad(layers)?);
    assert!(!device.is_backlogged());
    device.submit_blocking()?;
    let _unread = no_grad(layers)?;
    assert!(!device.is_backlogged());
    Ok(())
}

fn the_library_takes_a_half_precision_bias_and_gelu() -> Outcome {
    let own_kernels = |dtype: DType, activation: fn(&Tensor) -> Result<Tensor>| -> Outcome<usize> {
        let capabilities = Capabilities {
            library: Some(lockstep_cuda::cublaslt()),
            ..lockstep_cuda::capabilities()
        };
        let (sender, kernels) = mpsc::channel();
        let device = Device::dry_run(capabilities, move |_| {
            sender.send(()).expect("the test is listening");
        });
        let make = |shape: &[usize]| {
            let data = numbers(shape, 0, &Device::cpu())?.to_dtype(dtype)?;
            Tensor::from_data(data.to_data_blocking()?, shape, &device)
        };
        let (x, weight, bias) = (make(&[2, 8, 16])?, make(&[24, 16])?, make(&[24])?);
        let result = activation(&x.linear(&weight, Some(&bias))?)?;
        result.to_data_blocking()?;
        Ok(kernels.try_iter().count())
    };
    assert_eq!(own_kernels(DType::F16, |x| Ok(x.clone()))?, 0);
    assert_eq!(own_kernels(DType::BF16, Tensor::gelu_tanh)?, 0);
    assert_eq!(own_kernels(DType::F16, Tensor::gelu)?, 1);
    assert_eq!(own_kernels(DType::F32, Tensor::gelu_tanh)?, 1);
    Ok(())
}
