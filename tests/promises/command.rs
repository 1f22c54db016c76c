//! The command's flags and the keys of its JSON.

use serde_json::Value;

use crate::support::{Backend, Folder, Outcome, Test, finish, lockstep};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![every_flag_stays, the_keys_of_run_and_bench_stay];
    tests.extend(on_backends!([Backend::WebGpu] => the_keys_of_parity_stay));
    tests
}

const BACKENDS: &str = "auto cuda cuda:0 webgpu browser cpu";
const DTYPES: &str = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64";

/// Command lines, each with the values that its `?` stands for. Their files do not exist.
const LINES: [(&str, &str); 13] = [
    (
        "run absent --backend ? --stats --profile -- --word",
        BACKENDS,
    ),
    ("? absent", "run check parity bench"),
    (
        "parity absent --backend ? --kernels k --allow-incomplete --json -- --word",
        BACKENDS,
    ),
    (
        "parity absent --reference ?",
        "cuda cuda:0 cpu pytorch recording",
    ),
    (
        "record absent --backend ? -o r --budget 4096 -- --word",
        BACKENDS,
    ),
    ("record absent --output ?", "r"),
    ("kernels absent --target ? -- --word", "cuda wgsl"),
    ("kernels absent --target wgsl ? k", "-o --output"),
    (
        "bench absent more --backend ? --json --stats --profile -- word",
        BACKENDS,
    ),
    ("convert absent out.npz --dtype ?", DTYPES),
    ("convert absent out.gguf --quantize ?", "q8_0 q4_0"),
    ("serve absent --with a b --with c --port ?", "0"),
    ("site absent --with a b --with c ? out", "-o --output"),
];

fn every_flag_stays() -> Outcome {
    let folder = Folder::with_script("")?;
    // This will do for a page, since none is used.
    std::fs::write(folder.path("driven.html"), "")?;
    std::fs::write(folder.path("site.json"), "{}")?;
    for (line, values) in LINES {
        for value in values.split(' ') {
            let mut command = folder.command(&line.replace('?', value));
            let run = finish(command.env("LOCKSTEP_WEB", "."))?;
            // It looks for the file only once it has understood every word.
            run.exited(2).says("cannot read absent");
        }
    }
    for word in ["devices", "--help", "-h", "--version", "-V"] {
        assert_ne!(finish(&mut lockstep(&[word]))?.success().stdout, "");
    }
    Ok(())
}

/// Asserts that an object has these keys, each with a value of this kind.
#[track_caller]
fn has(object: &Value, is_kind: fn(&Value) -> bool, keys: &str) {
    for key in keys.split_whitespace() {
        assert!(object.get(key).is_some_and(is_kind), "{key} in {object}");
    }
}

fn last_line(text: &str) -> Outcome<Value> {
    Ok(serde_json::from_str(text.lines().last().unwrap_or(text))?)
}

fn the_keys_of_run_and_bench_stay() -> Outcome {
    const COUNTS: &str = "driver_allocations driver_frees pool_hits peak_device_bytes \
        kernels_compiled kernel_launches plans_built plans_run device_reads";
    let folder = Folder::with_script("import torch\ndef step(): return torch.ones(2)")?;
    let run = folder.run("run script.py --backend cpu --stats")?.success();
    has(&last_line(&run.stderr)?, Value::is_u64, COUNTS);

    let run = folder.run("bench script.py --backend cpu --json --stats")?;
    let (line, counts) = (last_line(&run.stdout)?, last_line(&run.stderr)?);
    has(&line, Value::is_string, "workload mode");
    has(&line, Value::is_number, "step_us first_step_ms");
    has(&line, Value::is_array, "digest");
    has(&counts, Value::is_u64, COUNTS);
    has(&counts, Value::is_u64, "timed_steps timed_launches");

    let run = Folder::with_script("")?.run("bench script.py --backend cpu --json")?;
    has(
        &last_line(&run.stdout)?,
        Value::is_string,
        "workload mode error",
    );
    Ok(())
}

fn the_keys_of_parity_stay(_: Backend) -> Outcome {
    let script = "import torch\nx = torch.linspace(1, 2, 33)\nx.exp().tolist()\n(x * 3).tolist()";
    let folder = Folder::with_script(script)?;
    let files = folder.run("kernels script.py --target wgsl -o k")?.stdout;
    let last = folder.path(files.lines().last().ok_or("no kernels")?);
    let kernel = std::fs::read_to_string(&last)?;
    std::fs::write(last, kernel.replace("[i] = ", "[i] = 1.0 + "))?;
    std::fs::write(folder.path("k/stray.wgsl"), kernel)?;
    let run = folder.run("parity script.py --reference cpu --kernels k --json")?;
    let report = last_line(&run.exited(1).stdout)?;

    has(&report, Value::is_string, "reference candidate");
    has(&report, Value::is_boolean, "agrees complete");
    let counts = "operations_compared results_compared near_ties results_drifted";
    has(&report, Value::is_u64, counts);
    has(&report, Value::is_array, "changed_files");
    has(&report, |_| true, "incomplete_because worst_drift error");
    has(&report["kernels"], Value::is_array, "edited unused");
    has(&report["kernels"], Value::is_u64, "unchanged");
    has(
        &report["kernels"]["unused"][0],
        Value::is_string,
        "file reason",
    );

    let (worst, difference) = (&report["worst_error"], &report["first_difference"]);
    for place in [worst, difference] {
        has(place, Value::is_string, "op phase file");
        has(place, Value::is_u64, "line");
    }
    has(worst, Value::is_number, "size");
    has(difference, Value::is_string, "blame kernel dtype");
    has(difference, Value::is_array, "operand_shapes shape index");
    let numbers = "reference candidate tolerance elements_differing";
    has(difference, Value::is_number, numbers);
    let flags = "reference_is_interpreted inputs_had_drifted";
    has(difference, Value::is_boolean, flags);
    Ok(())
}
