//! The names that a checkpoint's pickle may use, and what calling each one makes.

use std::cell::Cell;

use lockstep_core::{DType, Device, Shape, Tensor};

use super::STORAGE_CLASSES;
use crate::npy::{self, Header};
use crate::{Document, Error, Id, Mapping, Node, Result, Role, Saved, Sequence, Source, strided};

/// How many items and bytes a pickle's calls may be given, for each byte of it. A real one passes
/// each value once or twice, but five bytes can ask for one more copy of the largest.
const MAX_REUSE: usize = 32;

/// Gives the storage with this key, type and length.
pub(super) type LoadStorage<'a> = &'a mut dyn FnMut(&str, DType, usize) -> Result<Tensor>;

/// What a pickle can make. Only nodes may be left in its result.
pub(super) enum Object {
    Node(Node),
    /// With its name.
    Global(Global, String),
    Storage(Saved),
    /// A `numpy.dtype`, as its description.
    NumpyType(String),
    /// An array that is waiting for its state.
    BlankArray,
}

#[derive(Clone, Copy)]
pub(super) enum Global {
    Sequence(Sequence),
    Mapping(Mapping),
    StorageClass(DType),
    Tensor,
    Parameter,
    Device,
    Version,
    Bytes,
    NumpyType,
    ArrayClass,
    BlankArray,
    ArrayFromBuffer,
    Scalar,
}

impl From<Node> for Object {
    fn from(node: Node) -> Self {
        Self::Node(node)
    }
}

impl Object {
    pub fn global(module: &str, name: &str) -> Result<Self> {
        let full_name = format!("{module}.{name}");
        let dtype = DType::ALL.iter().find(|dtype| dtype.name() == name);
        let storage = STORAGE_CLASSES.iter().find(|&&(_, class)| class == name);
        // Python 3 and numpy 2 each renamed a module.
        let module = module.replace("__builtin__", "builtins");
        let global = match (&module.replace("numpy.core", "numpy._core")[..], name) {
            ("torch", _) if let Some(&dtype) = dtype => return Ok(Node::DType(dtype).into()),
            ("torch", _) if let Some(&(dtype, _)) = storage => Global::StorageClass(dtype),
            ("torch", "Size") => Global::Sequence(Sequence::Size),
            ("torch", "device") => Global::Device,
            ("torch.torch_version", "TorchVersion") => Global::Version,
            ("torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2") => Global::Tensor,
            ("torch._utils", "_rebuild_parameter" | "_rebuild_parameter_with_state") => {
                Global::Parameter
            }
            ("torch._utils", "_rebuild_tensor_v3") => {
                return Err(Error::UnsupportedType("of a float8 or uint tensor".into()));
            }
            ("builtins", "set" | "frozenset") => Global::Sequence(Sequence::Set),
            ("builtins", "bytes") | ("_codecs", "encode") => Global::Bytes,
            ("collections", "OrderedDict") => Global::Mapping(Mapping::OrderedDict),
            ("collections", "Counter") => Global::Mapping(Mapping::Counter),
            ("argparse", "Namespace") => Global::Mapping(Mapping::Namespace),
            ("numpy", "dtype") => Global::NumpyType,
            ("numpy", "ndarray") => Global::ArrayClass,
            ("numpy._core.multiarray", "_reconstruct") => Global::BlankArray,
            ("numpy._core.multiarray", "scalar") => Global::Scalar,
            ("numpy._core.numeric", "_frombuffer") => Global::ArrayFromBuffer,
            _ => return Err(not_data(&full_name)),
        };
        Ok(Self::Global(global, full_name))
    }
}

/// Every object that the pickle has made so far.
pub(super) struct Objects<'a> {
    objects: Vec<Object>,
    /// What is left of that which [`MAX_REUSE`] allows.
    allowance: Cell<usize>,
    load_storage: LoadStorage<'a>,
}

impl<'a> Objects<'a> {
    pub fn new(pickle_bytes: usize, load_storage: LoadStorage<'a>) -> Self {
        Self {
            objects: Vec::new(),
            allowance: Cell::new(pickle_bytes.saturating_mul(MAX_REUSE)),
            load_storage,
        }
    }

    pub fn add(&mut self, object: Object) -> Id {
        self.objects.push(object);
        self.objects.len() - 1
    }

    pub fn into_document(mut self, root: Id) -> Result<Document> {
        Document::collect(root, |id| {
            match std::mem::replace(&mut self.objects[id], Object::BlankArray) {
                Object::Node(node) => Ok(node),
                Object::Storage(saved) => Ok(Node::Tensor(saved)),
                Object::Global(_, name) => Err(not_data(&name)),
                Object::NumpyType(_) => Err(not_data("numpy.dtype")),
                Object::BlankArray => Err(unexpected("an array's state")),
            }
        })
    }

    /// Adds items, or keys and values, to a container.
    pub fn extend(&mut self, container: Id, more: Vec<Id>) -> Result<()> {
        match &mut self.objects[container] {
            Object::Node(Node::Sequence(_, items) | Node::Mapping(_, items)) => items.extend(more),
            _ => return Err(unexpected("a container")),
        }
        Ok(())
    }

    /// The storage that `("storage", class, key, device, length)` describes.
    pub fn storage(&mut self, description: Id) -> Result<Object> {
        let &[_, class, key, location, len] = self.items(description)? else {
            return Err(unexpected("a storage's description"));
        };
        let Object::Global(Global::StorageClass(dtype), _) = self.objects[class] else {
            return Err(unexpected("a storage's class"));
        };
        let (key, len) = (self.text(key)?.to_owned(), self.size(len)?);
        Ok(Object::Storage(Saved {
            on_cuda: self.text(location)?.starts_with("cuda"),
            ..(self.load_storage)(&key, dtype, len)?.into()
        }))
    }

    pub fn call(&self, callable: Id, arguments: Id) -> Result<Object> {
        let Object::Global(global, name) = &self.objects[callable] else {
            return Err(unexpected("a function"));
        };
        let node = match (*global, self.items(arguments)?) {
            (Global::Sequence(class), []) => Node::Sequence(class, Vec::new()),
            (Global::Sequence(class), &[items]) => Node::Sequence(class, self.items(items)?.into()),
            (Global::Mapping(class), []) => Node::Mapping(class, Vec::new()),
            (Global::Mapping(class), &[items]) => Node::Mapping(class, self.pairs(items)?),
            (Global::Tensor, &[storage, offset, shape, strides, ref rest @ ..]) => {
                Node::Tensor(self.tensor(storage, offset, [shape, strides], rest)?)
            }
            (Global::Parameter, &[data, requires_grad, ..]) => match self.node(data)? {
                Node::Tensor(saved) if saved.role == Role::Tensor => Node::Tensor(Saved {
                    role: Role::Parameter,
                    requires_grad: self.flag(requires_grad)?,
                    ..saved.clone()
                }),
                _ => return Err(unexpected("a tensor")),
            },
            (Global::Device, &[kind]) => Node::Device(self.text(kind)?.into()),
            (Global::Device, &[kind, index]) => {
                Node::Device(format!("{}:{}", self.text(kind)?, self.size(index)?))
            }
            (Global::Version, &[text]) => Node::Str(self.text(text)?.into()),
            (Global::Bytes, []) => Node::Bytes(Vec::new()),
            (Global::Bytes, &[text, codec]) if self.text(codec)? == "latin1" => {
                let bytes = self.text(text)?.chars().map(|it| u8::try_from(it).ok());
                Node::Bytes(Option::from_iter(bytes).ok_or_else(|| unexpected("Latin-1"))?)
            }
            (Global::NumpyType, &[code, ..]) => {
                return Ok(Object::NumpyType(self.text(code)?.into()));
            }
            (Global::BlankArray, _) => return Ok(Object::BlankArray),
            (Global::ArrayFromBuffer, &[bytes, dtype, shape, order]) => {
                let column_major = self.text(order)? == "F";
                self.array(Some(shape), dtype, column_major, bytes)?
            }
            (Global::Scalar, &[dtype, bytes]) => self.array(None, dtype, false, bytes)?,
            _ => return Err(unexpected(&format!("other arguments for {name}"))),
        };
        Ok(node.into())
    }

    /// What Python's `__setstate__` would do.
    pub fn set_state(&mut self, target: Id, state: Id) -> Result<()> {
        self.objects[target] = match &self.objects[target] {
            Object::Node(Node::Mapping(Mapping::Namespace, _)) => {
                Node::Mapping(Mapping::Namespace, self.pairs(state)?).into()
            }
            // A state dictionary's attributes are the versions of PyTorch's own layers.
            Object::Node(Node::Mapping(Mapping::OrderedDict, _)) => return Ok(()),
            Object::NumpyType(code) if let &[_, order, ..] = self.items(state)? => {
                let description = format!("{}{code}", self.text(order)?);
                npy::element(&description)?;
                Object::NumpyType(description)
            }
            Object::BlankArray if let &[_, shape, dtype, order, bytes] = self.items(state)? => {
                let array = self.array(Some(shape), dtype, self.flag(order)?, bytes);
                array?.into()
            }
            _ => return Err(unexpected("an object that takes this state")),
        };
        Ok(())
    }

    /// `rest` may have whether it requires a gradient, its hooks, and its flags.
    fn tensor(&self, storage: Id, offset: Id, view: [Id; 2], rest: &[Id]) -> Result<Saved> {
        let Object::Storage(storage) = &self.objects[storage] else {
            return Err(unexpected("a storage"));
        };
        if let Some(&flags) = rest.get(2)
            && matches!(self.node(flags)?, Node::Mapping(_, flags) if !flags.is_empty())
        {
            let problem = "a tensor is a negated view: save it again after resolve_neg()";
            return Err(Error::Unrepresentable(problem.into()));
        }
        let (shape, strides) = (self.sizes(view[0])?, self.sizes(view[1])?);
        Ok(Saved {
            tensor: strided(&storage.tensor, &shape, &strides, self.size(offset)?)?,
            requires_grad: rest.first().map_or(Ok(false), |&flag| self.flag(flag))?,
            ..storage.clone()
        })
    }

    /// An array, or with no shape a scalar.
    fn array(&self, shape: Option<Id>, dtype: Id, column_major: bool, bytes: Id) -> Result<Node> {
        let (Object::NumpyType(description), Node::Bytes(bytes)) =
            (&self.objects[dtype], self.node(bytes)?)
        else {
            return Err(unexpected("an array's type and bytes"));
        };
        let header = Header {
            element: npy::element(description)?,
            column_major,
            shape: shape.map_or(Ok(Shape::from([])), |shape| self.sizes(shape))?,
        };
        let mut reader = &bytes[..];
        let source = &mut Source::new(&mut reader, bytes.len() as u64);
        let tensor = header.read_array(source, &Device::cpu())?;
        source.finish("an array")?;
        Ok(Node::Tensor(Saved {
            role: shape.map_or(Role::Scalar, |_| Role::Array),
            ..tensor.into()
        }))
    }

    fn node(&self, id: Id) -> Result<&Node> {
        let Object::Node(node) = &self.objects[id] else {
            return Err(unexpected("a plain value"));
        };
        let left = self.allowance.get().checked_sub(match node {
            Node::Str(text) => text.len(),
            Node::Bytes(bytes) => bytes.len(),
            Node::Sequence(_, items) | Node::Mapping(_, items) => items.len(),
            _ => 0,
        });
        self.allowance.set(left.ok_or_else(|| {
            let problem = format!("the pickle makes copies of over {MAX_REUSE} times its own size");
            Error::Unrepresentable(problem)
        })?);
        Ok(node)
    }

    fn items(&self, id: Id) -> Result<&[Id]> {
        match self.node(id)? {
            Node::Sequence(_, items) => Ok(items),
            _ => Err(unexpected("a sequence")),
        }
    }

    /// The keys and values of a mapping, or of a sequence of pairs.
    fn pairs(&self, id: Id) -> Result<Vec<Id>> {
        if let Node::Mapping(_, items) = self.node(id)? {
            return Ok(items.clone());
        }
        let pair = |&id| <[Id; 2]>::try_from(self.items(id)?).map_err(|_| unexpected("a pair"));
        let pairs: Result<Vec<_>> = self.items(id)?.iter().map(pair).collect();
        Ok(pairs?.concat())
    }

    pub fn text(&self, id: Id) -> Result<&str> {
        match self.node(id)? {
            Node::Str(text) => Ok(text),
            _ => Err(unexpected("a string")),
        }
    }

    fn flag(&self, id: Id) -> Result<bool> {
        match self.node(id)? {
            Node::Bool(truth) => Ok(*truth),
            _ => Err(unexpected("True or False")),
        }
    }

    fn size(&self, id: Id) -> Result<usize> {
        match self.node(id)? {
            Node::Int(integer) if let Ok(size) = usize::try_from(*integer) => Ok(size),
            _ => Err(unexpected("a size")),
        }
    }

    fn sizes(&self, id: Id) -> Result<Shape> {
        self.items(id)?.iter().map(|&id| self.size(id)).collect()
    }
}

fn not_data(name: &str) -> Error {
    Error::NotData(format!("the Python object {name:?}"))
}

fn unexpected(wanted: &str) -> Error {
    Error::Malformed(format!("expected {wanted} in the pickle"))
}
