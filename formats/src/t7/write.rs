//! Writing a t7 file. Every tensor gets a CPU class, which loads with or without cutorch.

use std::collections::HashMap;

use lockstep_core::HostData;

use super::{BOOLEAN, LARGEST_INTEGER, NIL, NUMBER, OBJECT, STRING, TABLE, TYPES};
use crate::document::{MAX_DEPTH, too_deep};
use crate::encoded::Pieces;
use crate::names::Key;
use crate::storage::Storages;
use crate::{Document, Encoded, Error, Id, Node, Object, Result, Saved};

/// How much a file may spell out again, where one string or one object's state stands in many places.
const MAX_REPEATED_BYTES: u64 = 2 << 30;

/// The most that a key and a value take in a table, without their contents.
const MEMBER_BYTES: u64 = 24;

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    check_repeats(document)?;
    let mut writer = Writer {
        document,
        storages: &Storages::read(document, |_| true).await?,
        indices: HashMap::new(),
        pieces: Vec::new(),
        bytes: Vec::new(),
    };
    writer.value(document.root(), 0)?;
    writer.end_piece();
    Ok(Encoded::plain(writer.pieces))
}

fn check_repeats(document: &Document) -> Result<()> {
    let (mut is_written, mut repeated) = (vec![false; document.nodes().len()], 0);
    let members = (0..=document.root()).filter_map(|id| document.members(id));
    for (key, value) in members.flatten() {
        let key = match key {
            Key::Node(key) => Some(key),
            Key::Position(_) => None,
        };
        for id in key.into_iter().chain([value]) {
            let len = match &document[id] {
                Node::Str(text) | Node::Global(_, text) => text.len(),
                Node::Bytes(bytes) => bytes.len(),
                _ => 0,
            };
            if std::mem::replace(&mut is_written[id], true) {
                repeated += MEMBER_BYTES + len as u64;
            }
        }
        Error::check_size("what is repeated", repeated, MAX_REPEATED_BYTES)?;
    }
    Ok(())
}

/// What is written only once.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Node(Id),
    Storage(usize),
}

struct Writer<'a> {
    document: &'a Document,
    storages: &'a Storages,
    indices: HashMap<Shared, usize>,
    pieces: Pieces,
    /// What follows the last piece.
    bytes: Vec<u8>,
}

impl Writer<'_> {
    fn value(&mut self, id: Id, depth: usize) -> Result<()> {
        match &self.document[id] {
            Node::None => self.int(NIL),
            Node::Bool(truth) => {
                self.int(BOOLEAN);
                self.int((*truth).into());
            }
            Node::Int(integer) if integer.unsigned_abs() > LARGEST_INTEGER => {
                let problem = format!("a Lua number cannot hold {integer} exactly");
                return Err(Error::Unrepresentable(problem));
            }
            Node::Int(integer) => self.number(*integer as f64),
            Node::Float(float) => self.number(*float),
            Node::BigInt(_) => {
                let problem = "a Lua number cannot hold an integer of more than 64 bits";
                return Err(Error::Unrepresentable(problem.into()));
            }
            Node::Str(text) | Node::Global(_, text) => self.string(text.as_bytes())?,
            Node::Bytes(bytes) => self.string(bytes)?,
            Node::Object(object) if let Some(name) = self.device_name(object) => {
                self.string(name.as_bytes())?;
            }
            Node::Tensor(saved) => {
                if self.begin(OBJECT, Shared::Node(id))? {
                    self.tensor(id, saved)?;
                }
            }
            _ => {
                if self.begin(TABLE, Shared::Node(id))? {
                    self.table(id, depth)?;
                }
            }
        }
        Ok(())
    }

    /// Such as `cuda:0`, if the object is a `torch.device`.
    fn device_name(&self, object: &Object) -> Option<String> {
        let node = |id| &self.document[id];
        let (Node::Global(module, name), Node::Tuple(parts)) =
            (node(object.callable), node(object.arguments))
        else {
            return None;
        };
        match (&module[..], &name[..], node(*parts.first()?)) {
            ("torch", "device", Node::Str(kind)) if kind.len() < 32 => {
                Some(match parts.get(1).copied().map(node) {
                    Some(Node::Int(index)) => format!("{kind}:{index}"),
                    _ => kind.clone(),
                })
            }
            _ => None,
        }
    }

    fn table(&mut self, id: Id, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let members = self.document.members(id).unwrap_or_default();
        self.count(members.len())?;
        for (key, value) in members {
            match key {
                Key::Position(position) => self.number((position + 1) as f64),
                Key::Node(key) => self.value(key, depth + 1)?,
            }
            self.value(value, depth + 1)?;
        }
        Ok(())
    }

    fn tensor(&mut self, id: Id, saved: &Saved) -> Result<()> {
        let (tensor, element) = (&saved.tensor, saved.element());
        let Some((_, kind)) = TYPES.iter().find(|it| element == it.0.into()) else {
            return Err(element.lacking_in("Torch7"));
        };
        let placement = &self.storages.placements[&id];
        // With no axes it would have no elements.
        let (shape, strides) = match tensor.rank() {
            0 => (&[1][..], &[1][..]),
            _ => (&tensor.shape()[..], &placement.strides[..]),
        };
        self.class(kind, "Tensor")?;
        self.count(shape.len())?;
        for &long in [shape, strides, &[placement.offset + 1]].concat().iter() {
            self.long(long);
        }
        if self.begin(OBJECT, Shared::Storage(placement.storage))? {
            let elements = &self.storages.elements[placement.storage];
            self.class(kind, "Storage")?;
            self.long(elements.len());
            self.end_piece();
            self.pieces.push(elements.clone());
        }
        Ok(())
    }

    /// Writes a tag and an index, and says whether the contents have to follow.
    fn begin(&mut self, tag: i32, shared: Shared) -> Result<bool> {
        let next = self.indices.len() + 1;
        let index = *self.indices.entry(shared).or_insert(next);
        self.int(tag);
        self.count(index)?;
        Ok(index == next)
    }

    fn class(&mut self, kind: &str, family: &str) -> Result<()> {
        self.counted(b"V 1")?;
        self.counted(format!("torch.{kind}{family}").as_bytes())
    }

    fn string(&mut self, bytes: &[u8]) -> Result<()> {
        self.int(STRING);
        self.counted(bytes)
    }

    fn counted(&mut self, bytes: &[u8]) -> Result<()> {
        self.count(bytes.len())?;
        self.bytes.extend(bytes);
        Ok(())
    }

    fn number(&mut self, double: f64) {
        self.int(NUMBER);
        self.bytes.extend(double.to_le_bytes());
    }

    fn count(&mut self, count: usize) -> Result<()> {
        let refuse = |_| Error::Unrepresentable(format!("Torch7 cannot count to {count}"));
        self.int(count.try_into().map_err(refuse)?);
        Ok(())
    }

    fn int(&mut self, int: i32) {
        self.bytes.extend(int.to_le_bytes());
    }

    fn long(&mut self, long: usize) {
        self.bytes.extend((long as u64).to_le_bytes());
    }

    fn end_piece(&mut self) {
        let bytes = std::mem::take(&mut self.bytes);
        self.pieces.push(HostData::from_vec(bytes));
    }
}
