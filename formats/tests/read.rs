//! Files written by numpy and safetensors, whole and damaged.

use lockstep_core::Scalar;
use lockstep_formats::{Entry, Format, from_bytes};

fn fixture(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read(path).unwrap()
}

fn assert_counts(entry: &Entry, shape: &[usize]) {
    assert_eq!(&entry.shape[..], shape, "{}", entry.name);
    let expected = (0..entry.shape.numel()).map(|i| Scalar::Int(i as i64).cast(entry.data.dtype()));
    assert!(entry.data.scalars().eq(expected), "{}", entry.name);
}

fn error(bytes: &[u8]) -> String {
    from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn archives_keep_names_types_and_shapes() {
    for (name, format, count) in [
        ("stored.npz", Format::Npz, 11),
        ("compressed.npz", Format::Npz, 11),
        ("all.safetensors", Format::Safetensors, 12),
    ] {
        let contents = from_bytes(&fixture(name)).unwrap();
        assert_eq!((contents.format, contents.entries.len()), (format, count));
        for entry in &contents.entries {
            match &entry.name[..] {
                "empty" => assert_counts(entry, &[0, 3]),
                "scalar" => assert_counts(entry, &[]),
                dtype => {
                    assert_eq!(entry.data.dtype().name(), dtype);
                    assert_counts(entry, &[2, 3, 4]);
                }
            }
        }
    }
}

#[test]
fn every_npy_layout_gives_row_major_elements() {
    for name in ["fortran.npy", "big_endian.npy", "version_2.npy"] {
        assert_counts(&from_bytes(&fixture(name)).unwrap().entries[0], &[2, 3, 4]);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    assert!(error(&fixture("complex.npy")).contains("\"<c8\" is not supported"));
    assert!(error(&fixture("structured.npy")).contains("named fields"));
    assert!(error(&fixture("make.py")).contains("not a safetensors, npy or npz file"));
}

#[test]
fn every_truncation_is_reported_as_one() {
    for name in ["fortran.npy", "compressed.npz", "all.safetensors"] {
        let bytes = fixture(name);
        for len in 0..bytes.len() {
            let error = error(&bytes[..len]);
            let named = error.contains("truncated") || error.contains("cut off");
            assert!(named, "{name} at {len}: {error}");
        }
    }
}

#[test]
fn a_header_cannot_claim_more_than_the_file_holds() {
    for shape in ["(1000000000000,)", "(4611686018427387904, 8)"] {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}");
        let file = [
            b"\x93NUMPY\x01\0",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
        ];
        assert!(error(&file.concat()).contains("but 0 are left"));
    }
    for (end, problem) in [(4_000_000_000_000u64, "but 0 are left"), (4, "malformed")] {
        let header = format!(
            r#"{{"x":{{"dtype":"F32","shape":[1000000000000],"data_offsets":[0,{end}]}}}}"#
        );
        let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes()];
        assert!(error(&file.concat()).contains(problem));
    }
}

#[test]
fn a_changed_byte_in_an_archive_never_changes_a_number() {
    for name in ["stored.npz", "compressed.npz"] {
        let whole = fixture(name);
        let original = from_bytes(&whole).unwrap().entries;
        for position in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[position] ^= 0x41;
            for entry in from_bytes(&bytes).map_or(vec![], |contents| contents.entries) {
                let same = |other: &Entry| other.data.bytes() == entry.data.bytes();
                assert!(original.iter().any(same), "{name} at {position}");
            }
        }
    }
}
