//! `--profile` accounts for every launch, and for what each one moves and computes.

use lockstep::{Device, Tensor};
use lockstep_core::inspect::Profiler;

use crate::support::{Backend, Folder, Outcome, Test};

const SCRIPT: &str = "import torch
x = torch.randn(64, 48)
def step():
    y = x.exp()
    y = y + 1
    return y, x.T @ x
for _ in range(3):
    held = step()
    torch.cuda.synchronize()
print(held[1].shape)
";

pub fn tests() -> Vec<Test> {
    let mut tests = tests![a_device_with_no_timer_says_so];
    tests.extend(on_backends!(Backend::COMPILING => a_run_has_a_row_for_each_kernel));
    tests.extend(on_backends!(Backend::GPUS => a_bench_gives_one_steps_calls));
    tests.extend(on_devices!(Backend::GPUS => only_what_is_touched_counts));
    tests
}

/// The calls in the row that ends with `ending`, or else starts with it.
fn calls<'a>(table: &'a str, ending: &str) -> Option<&'a str> {
    let mut rows = table.lines();
    let row = rows.find(|row| row.ends_with(ending) || row.starts_with(ending))?;
    let mut cells = row.split("  ").filter(|cell| !cell.is_empty());
    cells.nth(1).map(str::trim)
}

fn a_run_has_a_row_for_each_kernel(backend: Backend) -> Outcome {
    let words = format!("run script.py --profile --stats --backend {backend}");
    let run = Folder::with_script(SCRIPT)?.run(&words)?.success();
    let run = run.says("m=48 n=48 k=64").says("[64, 48]");
    assert_eq!(run.stdout, "torch.Size([48, 48])\n");
    assert_eq!(calls(&run.stderr, "script.py:4-5"), Some("3"));
    assert_eq!(calls(&run.stderr, "script.py:6"), Some("3"));
    let launches = run.stat("kernel_launches").to_string();
    assert_eq!(calls(&run.stderr, "total"), Some(&*launches));
    Ok(())
}

fn a_bench_gives_one_steps_calls(backend: Backend) -> Outcome {
    let words = format!("bench script.py --profile --backend {backend}");
    let run = Folder::with_script(SCRIPT)?.run(&words)?.success();
    assert_eq!(calls(&run.stderr, "script.py:4-5"), Some("1"));
    assert_eq!(calls(&run.stderr, "script.py:6"), Some("1"));
    Ok(())
}

fn a_device_with_no_timer_says_so() -> Outcome {
    let run = Folder::with_script(SCRIPT)?.run("run script.py --profile --backend cpu")?;
    let run = run.success().says("no profile: the CPU interpreter");
    assert_eq!(run.stdout, "torch.Size([48, 48])\n");

    let refusal = Profiler::start(&Backend::WebGpu.open_at_default_limits()?).map(drop);
    assert!(refusal.is_err_and(|error| error.to_string().contains("no timestamp queries")));
    Ok(())
}

fn only_what_is_touched_counts(device: &Device) -> Outcome {
    let table = Tensor::from_vec(vec![1f32; 1000 * 8], [1000, 8], device)?;
    let rows = Tensor::from_vec(vec![7i64, 0, 999], [3], device)?;
    let some = table.narrow(0, 10, 5)?;
    // The elements of four bytes that it moves, and its operations.
    let cost = |_held: Tensor| -> Outcome<[f64; 2]> {
        let profiler = Profiler::start(device)?;
        device.submit_blocking()?;
        let kernels = pollster::block_on(profiler.finish())?;
        let bytes: f64 = kernels.iter().map(|kernel| kernel.bytes).sum();
        let flops: f64 = kernels.iter().map(|kernel| kernel.flops).sum();
        Ok([bytes / 4.0, flops].map(f64::round))
    };
    assert_eq!(cost(table.exp()?)?, [16_000.0, 0.0]);
    assert_eq!(cost(some.exp()?)?, [80.0, 0.0]);
    assert_eq!(cost(table.index_select(0, &rows)?)?, [54.0, 0.0]);
    let other = table.narrow(0, 20, 8)?;
    assert_eq!(cost(some.matmul(&other)?)?, [144.0, 640.0]);
    Ok(())
}
