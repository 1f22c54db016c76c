//! What we write is what the other programs would, and reads back the same.

use lockstep_core::DType;
use lockstep_formats::{Format, Node};

use super::{assert_has_types, assert_shares_views, fixture, read, tensors, written};

#[test]
fn every_type_survives_each_format_that_has_it() {
    let (_, all) = read(&fixture("all.pt")).unwrap();
    for format in [
        Format::Safetensors,
        Format::Checkpoint,
        Format::LegacyCheckpoint,
    ] {
        assert_has_types(&tensors(&written(&all, format).unwrap()), 10);
    }
    for format in [Format::Npz, Format::T7] {
        let error = written(&all, format).unwrap_err().to_string();
        assert!(error.contains("has no bfloat16"), "{error}");
    }
    let (_, arrays) = read(&fixture("stored.npz")).unwrap();
    assert_has_types(&tensors(&written(&arrays, Format::Npz).unwrap()), 9);

    // Torch7 has no bool, and no tensor without axes.
    let mut torch7 = tensors(&written(&arrays, Format::T7).unwrap());
    assert_eq!(torch7[0].1.dtype(), DType::U8);
    torch7[0].1 = torch7[0].1.to_dtype(DType::Bool).unwrap();
    torch7[10].1 = torch7[10].1.select(0, 0).unwrap();
    assert_has_types(&torch7, 9);
}

#[test]
fn views_go_on_sharing_their_storage() {
    let (_, mixed) = read(&fixture("mixed.pt")).unwrap();
    for format in [Format::Checkpoint, Format::LegacyCheckpoint, Format::T7] {
        let bytes = written(&mixed, format).unwrap();
        assert_eq!(read(&bytes).unwrap().0, format);
        assert_shares_views(&tensors(&bytes));
    }
}

#[test]
fn safetensors_has_the_librarys_own_layout() {
    let theirs = fixture("all.safetensors");
    let ours = written(&read(&theirs).unwrap().1, Format::Safetensors).unwrap();
    let parts = |file: &[u8]| {
        let end = 8 + u64::from_le_bytes(file[..8].try_into().unwrap()) as usize;
        let header: serde_json::Value = serde_json::from_slice(&file[8..end]).unwrap();
        (end, header, file[end..].to_vec())
    };
    assert_eq!(parts(&ours), parts(&theirs));
}

#[test]
fn what_is_not_understood_is_written_as_it_was() {
    for name in ["module.pt", "unusual.pt"] {
        let objects = |bytes: &[u8]| {
            let document = read(bytes).unwrap().1;
            let describe = |node: &Node| match node {
                Node::Tensor(it) => format!("{} {:?} {:?}", it.element(), it.role, it.shape()),
                other => format!("{other:?}"),
            };
            Vec::from_iter(document.nodes().iter().map(describe))
        };
        let theirs = fixture(name);
        let ours = written(&read(&theirs).unwrap().1, Format::Checkpoint).unwrap();
        assert_eq!(objects(&ours), objects(&theirs));
    }
}
