//! Torch7's format, against bytes that are put together as its `File:writeObject` does.

use lockstep_formats::{Format, Node};

use super::{error, numbers, read, written};

fn ints(ints: &[i32]) -> Vec<u8> {
    ints.iter().flat_map(|int| int.to_le_bytes()).collect()
}

fn longs(longs: &[i64]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

fn number(double: f64) -> Vec<u8> {
    [&ints(&[1])[..], &double.to_le_bytes()].concat()
}

fn object(index: i32, class: &str) -> Vec<u8> {
    let start = [ints(&[4, index, 3]), b"V 1".into()].concat();
    [start, ints(&[class.len() as i32]), class.into()].concat()
}

/// The list of a transposed matrix, its last element as a vector, and 0.5.
fn list(kind: &str, storage_len: i64) -> Vec<u8> {
    let elements = [1_f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    let (tensor, storage) = (
        format!("torch.{kind}Tensor"),
        format!("torch.{kind}Storage"),
    );
    [
        [ints(&[3, 1, 3]), number(1.0), object(2, &tensor)].concat(),
        [ints(&[2]), longs(&[2, 2, 1, 2, 1]), object(3, &storage)].concat(),
        [longs(&[storage_len]), elements, number(2.0)].concat(),
        [object(4, &tensor), ints(&[1]), longs(&[1, 1, 4])].concat(),
        [ints(&[4, 3]), number(3.0), number(0.5)].concat(),
    ]
    .concat()
}

#[test]
fn tensors_are_views_of_storages_on_any_device() {
    for kind in ["Float", "Cuda"] {
        let (format, mut document) = read(&list(kind, 4)).unwrap();
        assert_eq!(format, Format::T7);
        assert!(matches!(document[document.root()], Node::List(_)));
        assert_eq!(written(&document, Format::T7).unwrap(), list("Float", 4));
        let saved = Vec::from_iter(document.tensors_mut().map(|(_, saved)| saved));
        assert_eq!(numbers(&saved[0].tensor), [1, 3, 2, 4]);
        assert_eq!(numbers(&saved[1].tensor), [4]);
        assert!(saved[0].tensor.shares_storage(&saved[1].tensor));
        assert_eq!(saved[0].on_cuda, kind == "Cuda");
    }
}

#[test]
fn what_is_not_data_or_not_all_there_is_named() {
    let whole = list("Float", 4);
    for len in 0..whole.len() {
        assert!(error(&whole[..len]).contains("truncated"), "at {len}");
    }
    for (bytes, cause) in [
        (list("Float", 1 << 50), "truncated"),
        (list("Float", 3), "outside its storage"),
        (list("Float", -1), "a storage's length is -1"),
        (object(1, "nn.Linear"), "\"nn.Linear\""),
        (ints(&[8, 1, 0]), "a Lua function"),
        (
            Vec::from_iter((1..100_000).flat_map(|it| ints(&[3, it, 1]))),
            "nested more than",
        ),
        (b"4\n1\n3\nV 1\n17\n".to_vec(), "text format"),
    ] {
        assert!(error(&bytes).contains(cause), "{}", error(&bytes));
    }
}

#[test]
fn a_table_may_hold_itself() {
    let table = [ints(&[3, 1, 1]), number(1.0), ints(&[3, 1])].concat();
    assert_eq!(
        written(&read(&table).unwrap().1, Format::T7).unwrap(),
        table
    );
}
