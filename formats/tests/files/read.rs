//! Reading what other programs wrote.

use std::io::{Cursor, Write};

use lockstep_formats::{Format, Mapping, Node, Role};
use zip::write::SimpleFileOptions;

use super::{
    assert_counts, assert_has_types, assert_shares_views, error, fixture, read, tensors, written,
};

/// A checkpoint with this pickle, and one storage of 24 floats.
fn checkpoint(pickle: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in [("a/data.pkl", pickle), ("a/data/0", &[0; 96])] {
        zip.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn archives_keep_names_types_and_shapes() {
    for (name, format, types) in [
        ("stored.npz", Format::Npz, 9),
        ("compressed.npz", Format::Npz, 9),
        ("all.safetensors", Format::Safetensors, 10),
        ("all.pt", Format::Checkpoint, 10),
    ] {
        assert_eq!(read(&fixture(name)).unwrap().0, format);
        assert_has_types(&tensors(&fixture(name)), types);
    }
}

#[test]
fn every_layout_gives_row_major_elements() {
    for name in [
        "fortran.npy",
        "big_endian.npy",
        "version_2.npy",
        "foreign.pt",
    ] {
        assert_counts(&tensors(&fixture(name))[0].1, &[2, 3, 4]);
    }
    let (_, foreign) = read(&fixture("foreign.pt")).unwrap();
    assert!(matches!(&foreign[foreign.root()], Node::Tensor(saved) if saved.on_cuda));
}

#[test]
fn a_checkpoint_keeps_its_views_and_its_classes() {
    for name in ["mixed.pt", "protocol_5.pt"] {
        let (_, mut document) = read(&fixture(name)).unwrap();
        let named = document.named().unwrap();
        assert_shares_views(&named.tensors);
        assert_counts(&named.tensors[4].1, &[2, 3, 4]);
        assert_eq!(named.tensors[5].0, "numpy.1");
        assert_eq!(named.others, ["args.rate", "args.steps", "args.name"]);
        let roles = document.tensors_mut().map(|it| (it.role, it.requires_grad));
        let last = [
            (Role::Parameter, true),
            (Role::Array, false),
            (Role::Scalar, false),
        ];
        assert!(roles.skip(3).eq(last));
        let has = |wanted: fn(&Node) -> bool| document.nodes().iter().any(wanted);
        assert!(has(|node| matches!(
            node,
            Node::Mapping(Mapping::Namespace, _)
        )));
        assert!(has(|node| matches!(node, Node::Int(0x100_0000_0000))));
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (name, cause) in [
        ("complex.npy", "\"<c8\" is not supported"),
        ("structured.npy", "named fields"),
        (
            "make.py",
            "not a safetensors, npy, npz, PyTorch or Torch7 file",
        ),
        ("module.pt", "torch.nn.modules.activation.ReLU"),
        ("old.pt", "older, non-zip format"),
    ] {
        let error = error(&fixture(name));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_pickle_can_make_only_data_of_a_sane_size() {
    let tensor = |length: &[u8], size: &[u8]| {
        let start = b"ctorch._utils\n_rebuild_tensor_v2\n((Nctorch\nFloatStorage\nU\x010U\x03cpu";
        [start, length, b"tQK\0", size, b"\x85K\x01\x85tR."].concat()
    };
    assert_eq!(tensors(&checkpoint(&tensor(b"K\x18", b"K\x02"))).len(), 1);
    let huge = b"\x8a\x06\0\0\0\0\0\x01";
    let copies = [
        b"cbuiltins\nset\nq\0(",
        &[b'N'; 1000][..],
        b"t\x85q\x01",
        &b"h\0h\x01R".repeat(1000),
        b".",
    ];
    for (pickle, cause) in [
        (b"cbuiltins\nprint\n)R.".to_vec(), "\"builtins.print\""),
        (b"]q\0h\0a.".to_vec(), "holds itself"),
        (
            [b"N", &[0x85; 100_000][..], b"."].concat(),
            "nested more than",
        ),
        (copies.concat(), "copies of over 32 times its own size"),
        (b"X\xff\xff\xff\x7f".to_vec(), "truncated"),
        (
            b"\x8a\x09\0\0\0\0\0\0\0\0\x01.".to_vec(),
            "more than 64 bits",
        ),
        (tensor(huge, b"K\x02"), "but 96 are left"),
        (tensor(b"K\x18", huge), "outside its storage"),
    ] {
        let error = error(&checkpoint(&pickle));
        assert!(error.contains(cause), "{error}");
    }
    let doubling = [b"N", &b"q\0h\0\x86".repeat(60)[..], b"."].concat();
    let (_, document) = read(&checkpoint(&doubling)).unwrap();
    assert!(
        document
            .named()
            .unwrap_err()
            .to_string()
            .contains("too many")
    );
}

#[test]
fn one_string_in_many_places_cannot_fill_memory() {
    let key = [b"X\0\0\x10\0", &vec![b'a'; 1 << 20][..], b"q\0"].concat();
    let pickle = [b"}(", &key[..], &b"Nh\0".repeat(100_000), b"Nu."].concat();
    let (_, document) = read(&checkpoint(&pickle)).unwrap();
    for format in [Format::Checkpoint, Format::T7, Format::Npz] {
        let error = written(&document, format).unwrap_err().to_string();
        assert!(error.contains("the limit is"), "{error}");
    }
}

#[test]
fn no_change_to_a_pickle_is_a_panic() {
    let mut zip = zip::ZipArchive::new(Cursor::new(fixture("mixed.pt"))).unwrap();
    let mut pickle = Vec::new();
    std::io::copy(&mut zip.by_name("mixed/data.pkl").unwrap(), &mut pickle).unwrap();
    assert!(read(&checkpoint(&pickle)).is_ok());
    let refused = (0..pickle.len()).filter(|&position| {
        let mut changed = pickle.clone();
        changed[position] ^= 0x21;
        read(&checkpoint(&changed)).is_err()
    });
    assert!(refused.count() > pickle.len() / 2);
}

#[test]
fn every_truncation_is_reported_as_one() {
    for name in [
        "fortran.npy",
        "compressed.npz",
        "all.safetensors",
        "mixed.pt",
    ] {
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
fn an_archive_cannot_inflate_without_limit() {
    let error_is = |file: &[u8], cause| assert!(error(file).contains(cause), "{}", error(file));
    error_is(&checkpoint(&vec![b'N'; 17 << 20]), "the limit is 16777216");

    let mut file = fixture("compressed.npz");
    let entry = file.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    let size = entry + 24;
    file[size..size + 4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    error_is(&file, "decompressed, the archive takes 4000");
}

#[test]
fn a_changed_byte_in_an_archive_never_changes_a_number() {
    let elements = |bytes: &[u8]| {
        let tensors = read(bytes).map_or(vec![], |(_, document)| document.named().unwrap().tensors);
        let data = tensors.iter().map(|it| it.1.to_data_blocking().unwrap());
        Vec::from_iter(data.map(|data| data.bytes().to_vec()))
    };
    for name in ["stored.npz", "compressed.npz", "mixed.pt"] {
        let whole = fixture(name);
        let original = elements(&whole);
        for position in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[position] ^= 0x41;
            let is_intact = elements(&bytes).iter().all(|it| original.contains(it));
            assert!(is_intact, "{name} at {position}");
        }
    }
}
