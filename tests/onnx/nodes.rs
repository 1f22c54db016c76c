//! The standard's own tests of single nodes, which are read from its Python package.

use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use lockstep::onnx::{Model, Session, read_tensor};
use lockstep::{DType, Device, Generator, Tensor};

use crate::support::{Backend, Outcome, Test, absent, thorough};

/// How many there are, and how many must pass. The others must be refused.
const TESTS: usize = 1765;
const PASSING: usize = 1387;
/// The standard's tolerances, unless a test has its own.
const RELATIVE: f64 = 1e-3;
const ABSOLUTE: f64 = 1e-7;
/// Where the exact result is 0, these expect the 1.9e-7 that numpy's rounding left. They count as
/// not passing, and a case holds the inverse transform to ONNX Runtime.
const UNMATCHABLE: [&str; 2] = ["test_dft_inverse", "test_dft_inverse_opset19"];

pub fn tests() -> Vec<Test> {
    let mut tests = tests![no_damage_to_a_model_causes_a_panic];
    tests.extend(on_backends!(Backend::NATIVE => most_pass_and_none_is_wrong));
    tests
}

fn folders() -> Outcome<Vec<PathBuf>> {
    let problem = "LOCKSTEP_ONNX_TESTS is not set; `cargo xtask test` sets it";
    let root = std::env::var_os("LOCKSTEP_ONNX_TESTS").ok_or_else(|| absent("onnx", problem))?;
    let folders = fs::read_dir(root)?.map(|entry| Ok(entry?.path()));
    let mut folders = folders.collect::<Outcome<Vec<_>>>()?;
    folders.sort();
    assert_eq!(folders.len(), TESTS);
    Ok(folders)
}

/// The test's inputs or its outputs.
fn tensors(
    folder: &Path,
    kind: &str,
    count: usize,
    device: &Device,
) -> Result<Vec<Tensor>, String> {
    let read = |at| {
        let file = File::open(folder.join(format!("test_data_set_0/{kind}_{at}.pb")));
        read_tensor(file.map_err(|it| it.to_string())?, device).map_err(|it| it.to_string())
    };
    (0..count).map(read).collect()
}

/// The model's outputs for the test's inputs, or why it was refused.
fn run(model: Vec<u8>, folder: &Path, device: &Device) -> Result<Vec<Tensor>, String> {
    let session = Model::read(Cursor::new(model)).and_then(|it| Session::new(it, "model", device));
    let session = session.map_err(|it| it.to_string())?;
    let inputs = tensors(folder, "input", session.inputs().len(), device)?;
    let names = session.inputs().iter().map(|port| port.name.as_str());
    let outputs = session.run_blocking(&Vec::from_iter(names.zip(&inputs)));
    outputs.map_err(|it| it.to_string())
}

fn difference(
    given: &Tensor,
    wanted: &Tensor,
    [relative, absolute]: [f64; 2],
) -> Outcome<Option<String>> {
    if (given.dtype(), given.shape()) != (wanted.dtype(), wanted.shape()) {
        return Ok(Some(format!("{given:?}, not {wanted:?}")));
    }
    let relative = match wanted.dtype() {
        // The standard's runner allows this type two of its own last places.
        DType::BF16 => relative.max(2.0_f64.powi(-6)),
        _ => relative,
    };
    let (given, wanted) = (given.to_data_blocking()?, wanted.to_data_blocking()?);
    let mut pairs = given.scalars().zip(wanted.scalars()).enumerate();
    Ok(pairs.find_map(|(at, (ours, theirs))| {
        let (a, b) = (ours.to_f64(), theirs.to_f64());
        let is_close = b.is_finite() && (a - b).abs() <= absolute + relative * b.abs();
        let agrees = match wanted.dtype().is_float() {
            true => a == b || is_close || (a.is_nan() && b.is_nan()),
            false => ours.to_i64() == theirs.to_i64(),
        };
        (!agrees).then(|| format!("element {at} is {a}, not {b}"))
    }))
}

fn tolerances(folder: &Path) -> Outcome<[f64; 2]> {
    let text = fs::read_to_string(folder.join("data.json")).unwrap_or("{}".into());
    let own: serde_json::Value = serde_json::from_str(&text)?;
    Ok([("rtol", RELATIVE), ("atol", ABSOLUTE)]
        .map(|(key, usual)| own[key].as_f64().unwrap_or(usual)))
}

fn most_pass_and_none_is_wrong(backend: Backend) -> Outcome {
    if backend == Backend::WebGpu {
        thorough()?;
    }
    let (device, mut passed, mut wrong) = (backend.open()?, 0, Vec::new());
    for folder in folders()? {
        let (name, model) = (
            folder.file_name().unwrap_or_default().display(),
            fs::read(folder.join("model.onnx"))?,
        );
        // What these expect is one draw of numpy's, which no runtime can give.
        if model.windows(6).any(|it| it == b"Random") {
            eprintln!("{name} is random");
            continue;
        }
        if UNMATCHABLE.iter().any(|it| folder.ends_with(it)) {
            continue;
        }
        let outputs = match run(model, &folder, &device) {
            Ok(outputs) => outputs,
            Err(why) => {
                eprintln!("{name} is refused: {why}");
                continue;
            }
        };
        let (wanted, before) = (
            tensors(&folder, "output", outputs.len(), &Device::cpu())?,
            wrong.len(),
        );
        for (given, wanted) in outputs.iter().zip(&wanted) {
            wrong.extend(
                difference(given, wanted, tolerances(&folder)?)?.map(|it| format!("{name}: {it}")),
            );
        }
        passed += usize::from(wrong.len() == before);
    }
    eprintln!("{passed} of {TESTS} pass");
    assert!(wrong.is_empty(), "wrong results:\n{}", wrong.join("\n"));
    assert!(passed >= PASSING, "only {passed} pass");
    Ok(())
}

/// Each model has a byte changed, or is cut short. It may still be a model, and then it is run.
fn no_damage_to_a_model_causes_a_panic() -> Outcome {
    let rounds = if thorough().is_ok() { 400 } else { 8 };
    let (device, mut generator, mut ran) = (Device::separate_cpu(), Generator::new(17), 0);
    for folder in folders()? {
        let model = fs::read(folder.join("model.onnx"))?;
        // A loop that is damaged may rightly never end.
        if model.windows(4).any(|it| it == b"Loop") {
            continue;
        }
        for round in 0..rounds {
            let (mut damaged, draw) = (model.clone(), generator.next_u64());
            let at = draw as u32 as usize % model.len();
            match round % 8 {
                0 => damaged.truncate(at),
                1 | 2 => damaged[at] = (draw >> 32) as u8,
                _ => damaged[at] = (draw >> 32) as u8 % 8,
            }
            let outputs = run(damaged, &folder, &device);
            for output in outputs.iter().flatten().filter(|it| it.numel() < 1 << 20) {
                ran += usize::from(output.to_data_blocking().is_ok());
            }
        }
    }
    assert!(ran > 0);
    Ok(())
}
