//! Files that numpy, safetensors and PyTorch wrote, whole and damaged, and files of our own.

mod gguf;
mod parts;
mod read;
mod t7;
mod write;

use std::io::Cursor;

use lockstep_core::{Device, Scalar, Tensor};
use lockstep_formats::{Document, Format, Node, Result};

fn fixture(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read(path).unwrap()
}

fn read(bytes: &[u8]) -> Result<(Format, Document)> {
    lockstep_formats::read(Cursor::new(bytes), &Device::cpu())
}

fn written(document: &Document, format: Format) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pollster::block_on(lockstep_formats::encode(document, format))?.write(&mut bytes)?;
    Ok(bytes)
}

fn tensors(bytes: &[u8]) -> Vec<(String, Tensor)> {
    named(&read(bytes).unwrap().1)
}

fn named(document: &Document) -> Vec<(String, Tensor)> {
    let tensor = |(name, id)| match &document[id] {
        Node::Tensor(saved) => (name, saved.values().unwrap()),
        other => panic!("{other:?} is no tensor"),
    };
    let arrays = document.named(Format::Safetensors).unwrap().arrays;
    arrays.into_iter().map(tensor).collect()
}

fn error(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}

fn numbers(tensor: &Tensor) -> Vec<i64> {
    tensor.to_vec_blocking().unwrap()
}

/// Asserts that the elements count 0, 1, 2 and so on.
#[track_caller]
fn assert_counts(tensor: &Tensor, shape: &[usize]) {
    assert_eq!(&tensor.shape()[..], shape);
    let expected = (0..tensor.numel()).map(|it| Scalar::Int(it as i64).cast(tensor.dtype()));
    assert!(tensor.to_data_blocking().unwrap().scalars().eq(expected));
}

/// Asserts that this is the fixture with a tensor of each type, named after it.
#[track_caller]
fn assert_has_types(tensors: &[(String, Tensor)], count: usize) {
    assert_eq!(tensors.len(), count + 2);
    for (name, tensor) in tensors {
        match &name[..] {
            "empty" => assert_counts(tensor, &[0, 3]),
            "scalar" => assert_counts(tensor, &[]),
            dtype => {
                assert_eq!(tensor.dtype().name(), dtype);
                assert_counts(tensor, &[2, 3, 4]);
            }
        }
    }
}

/// Asserts that these start with the views of the fixture `mixed.pt`.
#[track_caller]
fn assert_shares_views(tensors: &[(String, Tensor)]) {
    let [base, permuted, expanded, row] = [0, 1, 2, 3].map(|at| &tensors[at].1);
    assert_counts(base, &[2, 3, 4]);
    assert_counts(row, &[4]);
    assert_eq!(
        (permuted.strides(), permuted.storage_offset()),
        (&[2, 12, 4][..], 1)
    );
    assert_eq!(
        numbers(permuted),
        [1, 5, 9, 13, 17, 21, 3, 7, 11, 15, 19, 23]
    );
    assert_eq!(numbers(expanded), [20, 21, 22, 23, 20, 21, 22, 23]);
    assert!(
        [permuted, expanded, row]
            .iter()
            .all(|view| view.shares_storage(base))
    );
}
