//! GGUF, against a file that the `gguf` package wrote.

use std::collections::BTreeMap;
use std::io::Cursor;

use lockstep_core::{Device, Quantization, Tensor};
use lockstep_formats::{Encoding, Entry, Field, Gguf, GgufWriter};

use super::{error, fixture, read, tensors};

fn by_name(bytes: &[u8]) -> BTreeMap<String, Vec<u32>> {
    let bits = |tensor: Tensor| {
        let numbers = tensor.to_vec_blocking::<f32>().unwrap();
        numbers.into_iter().map(f32::to_bits).collect()
    };
    (tensors(bytes)
        .into_iter()
        .map(|(name, it)| (name, bits(it))))
    .collect()
}

#[test]
fn every_encoding_expands_to_the_same_bits() {
    let all = by_name(&fixture("blocks.gguf"));
    let pairs = all
        .iter()
        .filter_map(|(name, it)| Some((name, it, all.get(&format!("{name} expanded"))?)));
    let pairs = pairs.inspect(|(name, ours, theirs)| assert_eq!(ours, theirs, "{name}"));
    assert_eq!(pairs.count(), 10);
}

#[test]
fn metadata_of_each_kind_is_read() {
    let file = Gguf::open(Cursor::new(fixture("blocks.gguf"))).unwrap();
    let words = ["a", "▁b", ""].map(|word| Field::Text(word.into()));
    let expected = [
        Field::Text("none".into()),
        Field::Int(-3),
        Field::Int(1 << 40),
        Field::Float(0.5),
        Field::Bool(true),
        Field::List(words.into()),
    ];
    assert!(file.metadata.iter().map(|it| &it.1).eq(&expected));
}

#[test]
fn rows_are_read_in_the_order_given() {
    let mut file = Gguf::open(Cursor::new(fixture("blocks.gguf"))).unwrap();
    for number in 0..20 {
        let mut read = |order| file.read(number, order, &Device::cpu());
        let [plain, swapped] = [None, Some(&[1, 0][..])].map(|order| read(order).unwrap());
        let [plain, swapped] =
            [plain.flip(0).unwrap(), swapped].map(|it| it.to_data_blocking().unwrap());
        assert_eq!(plain.bytes(), swapped.bytes());
        assert!(read(Some(&[0, 2])).is_err() && read(Some(&[0])).is_err());
    }
}

#[test]
fn quantising_gives_ggmls_blocks() {
    let theirs = fixture("blocks.gguf");
    let weights = tensors(&theirs)
        .into_iter()
        .find(|it| it.0 == "weights")
        .unwrap()
        .1;
    let entries = [Quantization::Q8_0, Quantization::Q4_0].map(|format| Entry {
        name: format!("weights as {format:?}"),
        shape: weights.shape().clone(),
        encoding: Encoding::Blocks(format),
    });
    let metadata = [(
        "ids".into(),
        Field::List(vec![Field::Int(-1), Field::Int(7)]),
    )];
    let mut ours = Vec::new();
    let mut writer = GgufWriter::start(&mut ours, &metadata, &entries).unwrap();
    for _ in &entries {
        pollster::block_on(writer.tensor(&weights)).unwrap();
    }
    assert_eq!(Gguf::open(Cursor::new(&ours)).unwrap().metadata, metadata);
    let data = 288 + 160;
    assert_eq!(ours[ours.len() - data..], theirs[theirs.len() - data..]);

    let mut writer = GgufWriter::start(&mut ours, &[], &entries).unwrap();
    let refusal = pollster::block_on(writer.tensor(&(&weights * 1e9).unwrap())).unwrap_err();
    assert!(refusal.to_string().contains("too large to quantise"));
}

#[test]
fn a_file_that_is_cut_short_or_lies_is_refused() {
    let whole = fixture("blocks.gguf");
    for len in (0..whole.len() - 32).step_by(7) {
        assert!(error(&whole[..len]).contains("truncated"), "{len}");
    }
    // Each byte of the header in turn: nothing may panic, or take the memory that it claims.
    for (at, byte) in (0..1400).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
        let mut damaged = whole.clone();
        damaged[at] = byte;
        if let Ok((_, document)) = read(&damaged) {
            assert!(document.nodes().len() <= 64);
        }
    }
    let place =
        |name: &[u8]| whole.windows(name.len()).position(|it| it == name).unwrap() + name.len();
    let changed = |at: usize, bytes: &[u8]| {
        error(&[&whole[..at], bytes, &whole[at + bytes.len()..]].concat())
    };
    let entry = place(b"Q4_K");
    assert_eq!(
        changed(entry + 20, &[11]),
        "\"Q4_K\": the element type Q3_K is not supported"
    );
    assert!(changed(entry + 4, &[32, 0]).ends_with("its rows are not whole blocks"));
    assert!(changed(entry + 24, &[0; 8]).ends_with("it overlaps the one before"));
    assert!(changed(entry + 12, &[0xff; 7]).contains("truncated"));
    assert_eq!(
        changed(4, &[1]),
        "the file is GGUF version 1, and not 2 or 3"
    );
}
