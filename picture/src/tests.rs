//! Damaged files. The cases under `tests/cases/packages` hold whole ones to Pillow.

use std::fs;
use std::path::{Path, PathBuf};

use crate::picture::Budget;
use crate::{Reply, decode};

fn samples() -> Vec<(PathBuf, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/packages/photos");
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let samples = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())));
    assert!(samples.len() > 10);
    samples
}

fn pixels(file: &[u8]) -> Option<Vec<u8>> {
    match decode(file, Budget::new(Some(1 << 16))) {
        Ok((Reply::Decoded { picture, .. }, pixels)) => {
            assert_eq!(picture.bytes(), pixels.len() as u64);
            Some(pixels)
        }
        _ => None,
    }
}

#[test]
fn a_truncated_file_is_refused_or_has_all_its_pixels() {
    for (path, file) in samples() {
        let whole = pixels(&file).unwrap();
        for length in 0..file.len() {
            let is_misread = pixels(&file[..length]).is_some_and(|it| it != whole);
            assert!(!is_misread, "{} cut at {length}", path.display());
        }
    }
}

#[test]
fn a_changed_file_never_panics() {
    for (_, file) in samples() {
        let mut state = file.len() as u64;
        let mut random = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 33) as usize
        };
        for _ in 0..500 {
            let mut changed = file.clone();
            for _ in 0..=random() % 3 {
                changed[random() % file.len()] = [0, 1, 255, random() as u8][random() % 4];
            }
            pixels(&changed);
        }
    }
}

#[test]
fn a_short_file_cannot_claim_a_vast_image() {
    let (_, mut file) = (samples().into_iter())
        .find(|(path, _)| path.ends_with("full.jpg"))
        .unwrap();
    let frame = file.windows(2).position(|it| it == [0xFF, 0xC0]).unwrap();
    file[frame + 5..][..4].copy_from_slice(&[0x30, 0, 0x30, 0]);
    let refusal = decode(&file, Budget::new(None)).err().unwrap().to_string();
    assert!(refusal.ends_with("too short for 12288 by 12288 pixels"));
}
