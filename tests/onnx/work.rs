//! What a run asks of its device.

use lockstep::onnx::Session;
use lockstep::{DType, Device, Tensor};

use super::{ATTENTION, folder_of};
use crate::support::{Backend, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![a_session_can_be_shared_by_threads];
    tests.extend(
        on_devices!(Backend::GPUS => exported_attention_is_fused_and_shapes_stay_on_the_host, quantized_weights_are_never_expanded),
    );
    tests
}

fn attend(session: &Session, tokens: usize, device: &Device) -> lockstep::Result<Tensor> {
    let x = Tensor::from_vec(vec![0.5_f32; tokens * 16], [1, tokens, 16], device)?;
    let mask = Tensor::zeros([tokens], DType::F32, device)?;
    Ok(session
        .run_blocking(&[("mask", &mask), ("x", &x)])?
        .remove(0))
}

fn exported_attention_is_fused_and_shapes_stay_on_the_host(device: &Device) -> Outcome {
    const TOKENS: usize = 512;
    let session = Session::open(folder_of(ATTENTION)?.path("model.onnx"), device)?;
    attend(&session, TOKENS, device)?.to_data_blocking()?;
    let cold = device.stats();
    assert!(
        cold.peak_device_bytes < (TOKENS * TOKENS * 4) as u64,
        "the scores were stored"
    );

    let result = attend(&session, TOKENS, device)?;
    assert_eq!(device.stats().device_reads, cold.device_reads);
    result.to_data_blocking()?;
    let warm = device.stats();
    assert_eq!((warm.plans_run, warm.plans_built), (2, 1));
    assert_eq!(warm.driver_allocations, cold.driver_allocations);
    Ok(())
}

fn a_session_can_be_shared_by_threads() -> Outcome {
    let device = Device::separate_cpu();
    let session = Session::open(folder_of(ATTENTION)?.path("model.onnx"), &device)?;
    std::thread::scope(|scope| {
        for tokens in [3, 4] {
            let (session, device) = (&session, &device);
            scope.spawn(move || {
                for _ in 0..50 {
                    let result = attend(session, tokens, device).expect("it runs");
                    assert_eq!(*result.shape(), [1, 2, tokens, 8]);
                }
            });
        }
    });
    Ok(())
}

/// Three ways to store a matrix of 512 × 512.
const QUANTIZED: &str = r#"
def product(name, nodes, **weights):
    weights = [tensor(*it) for it in weights.items()]
    save(name + ".onnx", model(graph(nodes, [port("x", "float32")], [port("y", "float32")], weights)))
blocks = [node("r = Reshape w shape"), node("y = ms:MatMulNBits x r s", K=512, N=512, block_size=32)]
product("blocks", blocks, w=codes(512, 256), shape=np.array([512, 16, 16]), s=normal(512, 16))
signed = codes(512, 512, dtype=np.int8)
product("columns", [node("f = DequantizeLinear w s"), node("y = MatMul x f")], w=signed, s=normal(512))
dynamic = [node("q s z = DynamicQuantizeLinear x"), node("i = MatMulInteger q w z"), node("y = Cast i", to=1)]
product("dynamic", dynamic, w=signed)
"#;

fn quantized_weights_are_never_expanded(device: &Device) -> Outcome {
    let folder = folder_of(QUANTIZED)?;
    for name in ["blocks.onnx", "columns.onnx", "dynamic.onnx"] {
        let session = Session::open(folder.path(name), device)?;
        for rows in [1, 8] {
            let x = Tensor::from_vec(vec![0.5_f32; rows * 512], [rows, 512], device)?;
            session.run_blocking(&[("x", &x)])?[0].to_data_blocking()?;
        }
        assert!(device.stats().peak_device_bytes < 512 * 512 * 4, "{name}");
    }
    Ok(())
}
