//! Recordings, which are read and then held against a run. An input is a recording's body, and
//! gets the header that fits it.

#![no_main]

use libfuzzer_sys::fuzz_target;
use lockstep::job::{Job, parity};
use lockstep_core::parity::{Budget, Checker, Keys, Progress, Recorder, Recording};
use lockstep_core::{DType, Device, Result, Tensor};
use lockstep_fuzz::{samples, seed};
use pollster::block_on;
use xxhash_rust::xxh3::xxh3_64;

const HEADER_BYTES: usize = 24;

fuzz_target!(init: seed("recording", seeds), |body: &[u8]| {
    let (length, hash) = (body.len() as u64, xxh3_64(body) as u32);
    let file = [&b"LOCKSTEP\x01\0\0\0"[..], &length.to_le_bytes(), &hash.to_le_bytes(), body];
    if let Ok(recording) = Recording::from_bytes(&file.concat()) {
        let _ = parity::admit(recording.clone(), &Job::default());
        parity::has_changed(&recording, "_suite.py", || Some(Vec::new()));
        let _ = block_on(check(recording));
    }
});

fn seeds() -> Vec<Vec<u8>> {
    // The smaller budgets give summaries in place of whole results, or cut the run short.
    let ours = [400, 1_000, 2_000, 100_000].map(|bytes| block_on(record(bytes)).unwrap());
    let files = [ours.into(), samples("tests/recordings", &["lockstep"])].concat();
    let small = files.iter().filter(|file| file.len() < 16_000);
    small.map(|file| file[HEADER_BYTES..].to_vec()).collect()
}

async fn record(bytes: u64) -> Result<Vec<u8>> {
    let device = Device::separate_cpu();
    let recorder = Recorder::start(
        &device,
        Keys::Operations,
        Budget::file(bytes),
        Progress::default(),
    )?;
    program(&device).await?;
    Ok(recorder.finish().await?.to_bytes())
}

async fn check(recording: Recording) -> Result<String> {
    let device = Device::separate_cpu();
    let checker = Checker::start(&device, recording, Progress::default())?;
    let _ = program(&device).await;
    Ok(checker.finish(true).await?.to_string())
}

async fn program(device: &Device) -> Result<()> {
    let numbers = Vec::from_iter((0..144_u8).map(|number| f32::from(number) / 50.0));
    let square = Tensor::from_vec(numbers, [12, 12], device)?.tanh()?;
    let product = square.matmul(&square)?;
    let rows = product.sum(1)?.to_dtype(DType::I64)?;
    rows.to_data().await?;
    let picked = product.index_select(0, &Tensor::zeros([3], DType::I64, device)?)?;
    picked.to_dtype(DType::F16)?.sum(..)?.to_data().await?;
    Ok(())
}
