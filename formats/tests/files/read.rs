//! Reading what other programs wrote.

use std::io::{Cursor, Write};

use lockstep_formats::{Format, Node, Role};
use zip::write::SimpleFileOptions;

use super::{
    assert_counts, assert_has_types, assert_shares_views, error, fixture, named, numbers, read,
    tensors, written,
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

/// A checkpoint as PyTorch lays out one that is saved under this name: the name is the folder's,
/// and zip64's records stand before the last one, although that has no need of them.
fn saved_as(name: &str) -> Vec<u8> {
    let mut theirs = zip::ZipArchive::new(Cursor::new(fixture("all.pt"))).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..theirs.len() {
        let member = theirs.by_index_raw(number).unwrap();
        let path = member.name().unwrap().replacen("all", name, 1);
        zip.raw_copy_file_rename(member, path).unwrap();
    }
    let mut file = zip.finish().unwrap().into_inner();
    let last = file.split_off(file.len() - 22);
    let wide = |field: &[u8]| [field, &[0; 8][field.len()..]].concat();
    let (count, size, start) = (
        wide(&last[10..12]),
        wide(&last[12..16]),
        wide(&last[16..20]),
    );
    let record = [b"PK\x06\x06", &wide(&[44])[..], &[30, 3, 45, 0], &[0; 8]].concat();
    let place = (file.len() as u64).to_le_bytes();
    let locator = [b"PK\x06\x07\0\0\0\0", &place[..], &[1, 0, 0, 0]].concat();
    [
        file,
        record,
        count.clone(),
        count,
        size,
        start,
        locator,
        last,
    ]
    .concat()
}

#[test]
fn a_checkpoints_name_may_have_any_length() {
    for len in 1..=255 {
        assert_has_types(&tensors(&saved_as(&"n".repeat(len))), 10);
    }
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
fn every_layout_gives_the_same_elements() {
    for name in [
        "fortran.npy",
        "big_endian.npy",
        "version_2.npy",
        "foreign.pt",
        "tar.pt",
    ] {
        assert_counts(&tensors(&fixture(name))[0].1, &[2, 3, 4]);
    }
    let (_, foreign) = read(&fixture("foreign.pt")).unwrap();
    assert!(matches!(&foreign[foreign.root()], Node::Tensor(saved) if saved.on_cuda));
}

#[test]
fn a_checkpoint_keeps_its_views_and_its_classes() {
    for name in ["mixed.pt", "protocol_5.pt", "old.pt", "unchecked.pt"] {
        let (_, mut document) = read(&fixture(name)).unwrap();
        let tensors = named(&document);
        assert_shares_views(&tensors);
        assert_counts(&tensors[4].1, &[2, 3, 4]);
        assert_eq!(tensors[5].0, "numpy.1");
        assert_eq!(document.named(Format::Npz).unwrap().others, ["args"]);
        let roles = (document.tensors_mut()).map(|(_, it)| (it.role, it.requires_grad));
        let last = [
            (Role::Parameter, true),
            (Role::Array, false),
            (Role::Scalar, false),
        ];
        assert!(roles.skip(3).eq(last));
        let has = |wanted: fn(&Node) -> bool| document.nodes().iter().any(wanted);
        assert!(has(
            |node| matches!(node, Node::Global(_, name) if name == "Namespace")
        ));
        assert!(has(|node| matches!(node, Node::Int(0x100_0000_0000))));
    }
}

#[test]
fn a_whole_model_has_the_names_of_its_state_dict() {
    for (file, names) in [
        ("module.pt", &["model.steps", "model.layers.1.weight"][..]),
        ("old_module.pt", &["steps", "layers.1.weight"]),
        ("scripted.pt", &["1.weight"]),
    ] {
        let tensors = tensors(&fixture(file));
        assert_eq!(Vec::from_iter(tensors.iter().map(|it| &it.0)), names);
        assert_counts(&tensors[names.len() - 1].1, &[3, 2]);
    }
}

#[test]
fn types_that_tensors_lack_keep_their_values() {
    let tensors = std::collections::HashMap::<_, _>::from_iter(tensors(&fixture("unusual.pt")));
    assert_eq!(numbers(&tensors["uint16"]), [0, 65535]);
    assert_eq!(numbers(&tensors["complex"]), [1, -2]);
    for name in ["float8_e4m3fn", "float8_e5m2"] {
        let values = |name: &str| format!("{:?}", tensors[name].to_vec_blocking::<f32>().unwrap());
        assert_eq!(values(name), values(&format!("{name}_values")));
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (name, cause) in [
        ("unusual.npz", "of dates or durations"),
        ("structured.npy", "named fields"),
        (
            "make.py",
            "not a safetensors, npy, npz, PyTorch or Torch7 file",
        ),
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
        b"ccollections\nOrderedDict\nq\0(NN\x86q\x02",
        &b"h\x02".repeat(1000)[..],
        b"t\x85q\x01(",
        &b"h\0h\x01R".repeat(1000),
        b"t.",
    ];
    for (pickle, cause) in [
        (
            [b"N", &[0x85; 100_000][..], b"."].concat(),
            "nested more than",
        ),
        (copies.concat(), "copies of over 32 times its own size"),
        (b"X\xff\xff\xff\x7f".to_vec(), "truncated"),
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
            .named(Format::Npz)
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
    assert!(written(&document, Format::Checkpoint).unwrap().len() < 2 * pickle.len());
    for format in [Format::T7, Format::Npz] {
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
    assert!(refused.count() > pickle.len() / 4);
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
fn no_change_to_an_older_checkpoint_is_a_panic() {
    for (name, end) in [
        ("old.pt", usize::MAX),
        ("old_module.pt", usize::MAX),
        ("tar.pt", 8000),
    ] {
        let whole = fixture(name);
        for position in 0..whole.len().min(end) {
            let mut changed = whole.clone();
            changed[position] ^= 0x21;
            if let Ok((_, document)) = read(&changed) {
                let _either_will_do = written(&document, Format::Checkpoint);
            }
        }
        assert!(error(&whole[..whole.len().min(end) / 2]).contains("truncated"));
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
        let tensors = read(bytes).map_or(vec![], |(_, document)| named(&document));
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
