//! Reading a t7 file.

use std::collections::HashMap;

use lockstep_core::{DType, Device, Tensor};

use super::{BOOLEAN, FUNCTIONS, LARGEST_INTEGER, NIL, NUMBER, OBJECT, STRING, TABLE, TYPES};
use crate::document::{MAX_DEPTH, too_deep};
use crate::{Document, Error, Id, Node, Result, Saved, Source, strided};

pub(crate) fn read(source: &mut Source, device: &Device) -> Result<Document> {
    let mut reader = Reader {
        source,
        device,
        nodes: Vec::new(),
        by_index: HashMap::new(),
    };
    let root = reader.value(0)?;
    reader.source.finish("the first value")?;
    Document::collect(root, |id| {
        Ok(std::mem::replace(&mut reader.nodes[id], Node::None))
    })
}

struct Reader<'a, 'file> {
    source: &'a mut Source<'file>,
    device: &'a Device,
    nodes: Vec<Node>,
    by_index: HashMap<i32, Id>,
}

impl Reader<'_, '_> {
    fn value(&mut self, depth: usize) -> Result<Id> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let (tag, id) = (self.int("a value's tag")?, self.nodes.len());
        if tag == TABLE || tag == OBJECT {
            let index = self.int("a value's index")?;
            let known = *self.by_index.entry(index).or_insert(id);
            if known != id {
                return Ok(known);
            }
        }
        self.nodes.push(Node::None);
        self.nodes[id] = match tag {
            NIL => Node::None,
            NUMBER => number(f64::from_le_bytes(self.source.array("a number")?)),
            BOOLEAN => Node::Bool(self.int("a boolean")? != 0),
            STRING => String::from_utf8(self.string()?)
                .map_or_else(|error| Node::Bytes(error.into_bytes()), Node::Str),
            TABLE => self.table(depth)?,
            OBJECT => self.object(depth)?.into(),
            _ if FUNCTIONS.contains(&tag) => return Err(Error::NotData("a Lua function".into())),
            _ => return Err(Error::Malformed(format!("Torch7 has no tag {tag}"))),
        };
        Ok(id)
    }

    /// A table whose keys are 1, 2, 3 and so on is a list.
    fn table(&mut self, depth: usize) -> Result<Node> {
        let mut pairs = Vec::new();
        for _ in 0..self.count("a table's length")? {
            pairs.push([self.value(depth + 1)?, self.value(depth + 1)?]);
        }
        let mut items = vec![None; pairs.len()];
        for &[key, value] in &pairs {
            if let Node::Int(position @ 1..) = self.nodes[key]
                && position <= items.len() as i64
            {
                items[position as usize - 1] = Some(value);
            }
        }
        Ok(match items.into_iter().collect::<Option<Vec<_>>>() {
            Some(items) if !items.is_empty() => Node::List(items),
            _ => Node::Dict(pairs.concat()),
        })
    }

    /// A tensor, or a storage as a tensor with one axis.
    fn object(&mut self, depth: usize) -> Result<Saved> {
        let mut name = self.string()?;
        // The oldest files have no version before the name.
        if name.starts_with(b"V ") {
            name = self.string()?;
        }
        let name = String::from_utf8_lossy(&name);
        let refuse = || Error::NotData(format!("an object of the class {name:?}"));
        let class = Class::parse(&name).ok_or_else(refuse)?;
        let tensor = if class.is_storage {
            let len = self.long("a storage's length")?;
            let data = self.source.words("a storage", class.dtype, len, false)?;
            Tensor::from_data(data, [len], self.device)?
        } else {
            self.tensor(class.dtype, depth)?
        };
        Ok(Saved {
            on_cuda: class.on_cuda,
            ..tensor.into()
        })
    }

    fn tensor(&mut self, dtype: DType, depth: usize) -> Result<Tensor> {
        let rank = self.count("a tensor's rank")?;
        let mut longs = |part| -> Result<Vec<_>> { (0..rank).map(|_| self.long(part)).collect() };
        let (shape, strides) = (longs("a tensor's size")?, longs("a tensor's stride")?);
        let offset = self.long("a tensor's offset")?.checked_sub(1);
        let storage = self.value(depth + 1)?;
        match (&self.nodes[storage], offset) {
            // In Torch7 a tensor with no axes has no elements.
            _ if rank == 0 => Ok(Tensor::zeros([0], dtype, self.device)?),
            (Node::Tensor(saved), Some(offset))
                if saved.tensor.dtype() == dtype && saved.tensor.rank() == 1 =>
            {
                strided(&saved.tensor, &shape, &strides, offset)
            }
            _ => Err(Error::Malformed(format!(
                "a {dtype} tensor has no place in a storage of its type"
            ))),
        }
    }

    fn string(&mut self) -> Result<Vec<u8>> {
        let len = self.count("a string's length")?;
        self.source.bytes("a string", len as u64)
    }

    fn int(&mut self, part: &str) -> Result<i32> {
        self.source.array(part).map(i32::from_le_bytes)
    }

    fn count(&mut self, part: &str) -> Result<usize> {
        size(part, self.int(part)?.into())
    }

    fn long(&mut self, part: &str) -> Result<usize> {
        size(part, i64::from_le_bytes(self.source.array(part)?))
    }
}

fn size(part: &str, integer: i64) -> Result<usize> {
    usize::try_from(integer).map_err(|_| Error::Malformed(format!("{part} is {integer}")))
}

fn number(double: f64) -> Node {
    match double.fract() == 0.0 && double.abs() <= LARGEST_INTEGER as f64 {
        true => Node::Int(double as i64),
        false => Node::Float(double),
    }
}

struct Class {
    dtype: DType,
    on_cuda: bool,
    is_storage: bool,
}

impl Class {
    fn parse(name: &str) -> Option<Self> {
        let name = name.strip_prefix("torch.")?;
        let storage = name.strip_suffix("Storage");
        let kind = storage.or_else(|| name.strip_suffix("Tensor"))?;
        let (on_cuda, kind) = match kind.strip_prefix("Cuda") {
            Some("") => (true, "Float"),
            Some(kind) => (true, kind),
            None => (false, kind),
        };
        Some(Self {
            dtype: TYPES.iter().find(|&&(_, known)| known == kind)?.0,
            on_cuda,
            is_storage: storage.is_some(),
        })
    }
}
