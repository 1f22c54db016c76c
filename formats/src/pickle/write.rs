//! Writes a document as a pickle of protocol 2, which PyTorch's `weights_only` loader takes.

use std::collections::HashMap;

use lockstep_core::HostData;

use super::opcode as op;
use crate::document::{MAX_DEPTH, too_deep};
use crate::layout::numpy_elements;
use crate::storage::Storages;
use crate::{Document, Element, Error, Id, Node, Object, Result, Role, Saved};

/// What will be around the pickle, which decides how it refers to storages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Zip,
    Legacy,
    /// Nothing, so it can have no tensors.
    Plain,
}

/// The pickle, and the storages that it refers to by their places.
pub(crate) async fn write(document: &Document, dialect: Dialect) -> Result<(Vec<u8>, Storages)> {
    let is_torch = |saved: &Saved| !matches!(saved.role, Role::Array | Role::Scalar);
    let storages = Storages::read(document, is_torch).await?;
    if dialect == Dialect::Plain && !storages.elements.is_empty() {
        let problem = "an array of objects cannot hold tensors here: use torch.save";
        return Err(Error::Unrepresentable(problem.into()));
    }
    let (mut arrays, mut uses) = (HashMap::new(), vec![0_u8; document.nodes().len()]);
    uses[document.root()] = 1;
    for (id, node) in document.nodes().iter().enumerate() {
        for &child in node.children() {
            uses[child] = uses[child].saturating_add(1);
        }
        if let Node::Tensor(saved) = node
            && !is_torch(saved)
        {
            arrays.insert(id, numpy_elements(saved).await?);
        }
    }
    let mut pickler = Pickler {
        document,
        dialect,
        storages: &storages,
        arrays: &arrays,
        is_in_memo: vec![false; uses.len()],
        uses,
        depth: 0,
        program: vec![op::PROTO, 2],
    };
    pickler.value(document.root())?;
    pickler.program.push(op::STOP);
    Ok((pickler.program, storages))
}

struct Pickler<'a> {
    document: &'a Document,
    dialect: Dialect,
    storages: &'a Storages,
    /// The elements of numpy's values, which go inside the pickle, and if they are column-major.
    arrays: &'a HashMap<Id, (HostData, bool)>,
    /// In how many places each node stands.
    uses: Vec<u8>,
    /// A node's key in the memo is its place in the document.
    is_in_memo: Vec<bool>,
    depth: usize,
    program: Vec<u8>,
}

impl Pickler<'_> {
    fn value(&mut self, id: Id) -> Result<()> {
        if self.is_in_memo[id] {
            return self.counted(op::LONG_BINGET, id);
        }
        // A tuple in a cycle is entered again, so the document's own depth is no bound.
        if self.depth > 2 * MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        self.create(id)?;
        if self.is_in_memo[id] {
            // It was reached again through what it is made from, and that copy is the one to use.
            self.emit(&[op::POP]);
            self.counted(op::LONG_BINGET, id)?;
        } else {
            // A way back round a cycle must end at a container, even if it stands in one place.
            let is_filled = !matches!(self.document[id], Node::Tuple(_));
            if self.uses[id] > 1 || (is_filled && !self.document[id].children().is_empty()) {
                self.is_in_memo[id] = true;
                self.counted(op::LONG_BINPUT, id)?;
            }
            self.fill(id)?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Makes a value, without what can be put into it later.
    fn create(&mut self, id: Id) -> Result<()> {
        match &self.document[id] {
            Node::None => self.emit(&[op::NONE]),
            Node::Bool(truth) => self.flag(*truth),
            Node::Int(integer) => self.int(*integer),
            Node::BigInt(bytes) => {
                match u8::try_from(bytes.len()) {
                    Ok(len) => self.emit(&[op::LONG1, len]),
                    Err(_) => self.counted(op::LONG4, bytes.len())?,
                }
                self.emit(bytes);
            }
            Node::Float(float) => {
                self.emit(&[op::BINFLOAT]);
                self.emit(&float.to_be_bytes());
            }
            Node::Str(text) => self.text(text)?,
            Node::Bytes(bytes) => self.bytes(bytes)?,
            Node::Global(module, name) => self.qualified(module, name)?,
            Node::List(_) => self.emit(&[op::EMPTY_LIST]),
            Node::Dict(_) => self.emit(&[op::EMPTY_DICT]),
            Node::Tuple(items) => self.marked(items, op::TUPLE)?,
            Node::ObjectArray(..) => self.blank_array()?,
            Node::Object(object) => {
                self.value(object.callable)?;
                self.value(object.arguments)?;
                self.emit(&[if object.is_new {
                    op::NEWOBJ
                } else {
                    op::REDUCE
                }]);
            }
            Node::Tensor(saved) => self.saved(id, saved)?,
        }
        Ok(())
    }

    fn fill(&mut self, id: Id) -> Result<()> {
        match &self.document[id] {
            Node::List(items) => self.marked_if_any(items, op::APPENDS),
            Node::Dict(entries) => self.marked_if_any(entries, op::SETITEMS),
            Node::ObjectArray(shape, items) => self.array_state(shape, None, false, |it| {
                it.emit(&[op::EMPTY_LIST]);
                it.marked_if_any(items, op::APPENDS)
            }),
            Node::Object(object) => self.fill_object(object),
            _ => Ok(()),
        }
    }

    fn fill_object(&mut self, object: &Object) -> Result<()> {
        self.marked_if_any(&object.items, op::APPENDS)?;
        self.marked_if_any(&object.entries, op::SETITEMS)?;
        if let Some(state) = object.state {
            self.value(state)?;
            self.emit(&[op::BUILD]);
        }
        Ok(())
    }

    fn saved(&mut self, id: Id, saved: &Saved) -> Result<()> {
        let element = saved.element();
        let state = |it: &mut Self| match saved.state {
            Some(state) => it.value(state),
            None => {
                it.emit(&[op::NONE]);
                Ok(())
            }
        };
        match saved.role {
            Role::Tensor if saved.class.or(saved.state).is_some() => {
                self.call("torch._tensor", "_rebuild_from_type_v2", |it| {
                    it.global("torch._utils", tensor_function(&element));
                    match saved.class {
                        Some(class) => it.value(class)?,
                        None => it.global("torch", "Tensor"),
                    }
                    it.tuple(|it| it.tensor_arguments(id, saved, saved.requires_grad))?;
                    state(it)
                })
            }
            Role::Tensor => self.tensor(id, saved, saved.requires_grad),
            Role::Parameter => {
                let function = match saved.state {
                    Some(_) => "_rebuild_parameter_with_state",
                    None => "_rebuild_parameter",
                };
                self.call("torch._utils", function, |it| {
                    it.tensor(id, saved, false)?;
                    it.flag(saved.requires_grad);
                    it.no_hooks()?;
                    saved.state.map_or(Ok(()), |_| state(it))
                })
            }
            Role::Storage => self.storage(id, &element),
            Role::Array => {
                self.blank_array()?;
                let elements = |it: &mut Self| it.bytes(it.arrays[&id].0.bytes());
                self.array_state(saved.shape(), Some(&element), self.arrays[&id].1, elements)
            }
            Role::Scalar => self.call("numpy._core.multiarray", "scalar", |it| {
                it.numpy_type(Some(&element))?;
                it.bytes(it.arrays[&id].0.bytes())
            }),
        }
    }

    fn tensor(&mut self, id: Id, saved: &Saved, requires_grad: bool) -> Result<()> {
        self.call("torch._utils", tensor_function(&saved.element()), |it| {
            it.tensor_arguments(id, saved, requires_grad)
        })
    }

    fn tensor_arguments(&mut self, id: Id, saved: &Saved, requires_grad: bool) -> Result<()> {
        let (placement, element) = (&self.storages.placements[&id], saved.element());
        let strides = element.own_axes(&placement.strides).iter();
        self.storage(id, &element)?;
        self.int((placement.offset / element.words()) as i64);
        self.sizes(saved.shape());
        self.sizes(&Vec::from_iter(
            strides.map(|stride| stride / element.words()),
        ));
        self.flag(requires_grad);
        self.no_hooks()?;
        if element.storage_class().is_none() {
            self.global("torch", &element.to_string());
        }
        Ok(())
    }

    /// A type with no class of storage is saved as bytes.
    fn storage(&mut self, id: Id, element: &Element) -> Result<()> {
        let placement = &self.storages.placements[&id];
        let bytes = self.storages.elements[placement.storage].bytes().len();
        let (module, class, len) = match element.storage_class() {
            Some(class) => ("torch", class, bytes / element.size()),
            None if self.dialect == Dialect::Zip => ("torch.storage", "UntypedStorage", bytes),
            None => return Err(element.lacking_in("the legacy format")),
        };
        self.tuple(|it| {
            it.text("storage")?;
            it.global(module, class);
            it.text(&placement.storage.to_string())?;
            it.text(if placement.on_cuda { "cuda:0" } else { "cpu" })?;
            it.int(len as i64);
            if it.dialect == Dialect::Legacy {
                // It is no view of another storage.
                it.emit(&[op::NONE]);
            }
            Ok(())
        })?;
        self.emit(&[op::BINPERSID]);
        Ok(())
    }

    fn no_hooks(&mut self) -> Result<()> {
        self.call("collections", "OrderedDict", |_| Ok(()))
    }

    fn blank_array(&mut self) -> Result<()> {
        self.call("numpy._core.multiarray", "_reconstruct", |it| {
            it.global("numpy", "ndarray");
            it.sizes(&[0]);
            it.bytes(b"b")
        })
    }

    fn array_state(
        &mut self,
        shape: &[usize],
        element: Option<&Element>,
        column_major: bool,
        elements: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.tuple(|it| {
            it.int(1);
            it.sizes(shape);
            it.numpy_type(element)?;
            it.flag(column_major);
            elements(it)
        })?;
        self.emit(&[op::BUILD]);
        Ok(())
    }

    /// The `numpy.dtype` of these elements, or of objects.
    fn numpy_type(&mut self, element: Option<&Element>) -> Result<()> {
        let (order, code) = element.map_or(Ok(("|", "O8")), Element::numpy)?;
        // Its size, its alignment and its flags.
        let traits = match element {
            None => [-1, -1, 63],
            Some(it) if code.starts_with('U') => [it.size() as i64, 4, 8],
            Some(it) if code.starts_with('S') => [it.size() as i64, 1, 0],
            Some(_) => [-1, -1, 0],
        };
        self.call("numpy", "dtype", |it| {
            it.text(code)?;
            it.emit(&[op::NEWFALSE, op::NEWTRUE]);
            Ok(())
        })?;
        // After the version and the order, the state says that there are no fields.
        self.emit(&[op::MARK]);
        self.int(3);
        self.text(order)?;
        self.emit(&[op::NONE; 3]);
        for number in traits {
            self.int(number);
        }
        self.emit(&[op::TUPLE, op::BUILD]);
        Ok(())
    }

    /// Writes a mark, the values, and the instruction that takes them.
    fn marked(&mut self, items: &[Id], taker: u8) -> Result<()> {
        self.emit(&[op::MARK]);
        items.iter().try_for_each(|&item| self.value(item))?;
        self.emit(&[taker]);
        Ok(())
    }

    fn marked_if_any(&mut self, items: &[Id], taker: u8) -> Result<()> {
        match items {
            [] => Ok(()),
            _ => self.marked(items, taker),
        }
    }

    fn tuple(&mut self, items: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.emit(&[op::MARK]);
        items(self)?;
        self.emit(&[op::TUPLE]);
        Ok(())
    }

    fn call(
        &mut self,
        module: &str,
        name: &str,
        arguments: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.global(module, name);
        self.tuple(arguments)?;
        self.emit(&[op::REDUCE]);
        Ok(())
    }

    /// This protocol names only what is at the top of a module, so `A.B` is `getattr(A, "B")`.
    fn qualified(&mut self, module: &str, name: &str) -> Result<()> {
        if module.contains('\n') || name.contains('\n') {
            let problem = format!("a pickle cannot name {name:?} in {module:?}");
            return Err(Error::Unrepresentable(problem));
        }
        let Some((outer, inner)) = name.rsplit_once('.') else {
            self.global(module, name);
            return Ok(());
        };
        self.call("builtins", "getattr", |it| {
            it.qualified(module, outer)?;
            it.text(inner)
        })
    }

    fn global(&mut self, module: &str, name: &str) {
        self.emit(&[op::GLOBAL]);
        self.emit(format!("{module}\n{name}\n").as_bytes());
    }

    /// This protocol has no bytes, so they go as text that is to be encoded.
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.call("_codecs", "encode", |it| {
            it.text(&String::from_iter(bytes.iter().copied().map(char::from)))?;
            it.text("latin1")
        })
    }

    fn text(&mut self, text: &str) -> Result<()> {
        self.counted(op::BINUNICODE, text.len())?;
        self.emit(text.as_bytes());
        Ok(())
    }

    fn sizes(&mut self, sizes: &[usize]) {
        self.emit(&[op::MARK]);
        for &size in sizes {
            self.int(size as i64);
        }
        self.emit(&[op::TUPLE]);
    }

    fn int(&mut self, integer: i64) {
        let bytes = integer.to_le_bytes();
        let (start, width): (&[u8], _) = match i32::try_from(integer) {
            Ok(0..=255) => (&[op::BININT1], 1),
            Ok(_) => (&[op::BININT], 4),
            Err(_) => (&[op::LONG1, 8], 8),
        };
        self.emit(start);
        self.emit(&bytes[..width]);
    }

    fn flag(&mut self, truth: bool) {
        self.emit(&[if truth { op::NEWTRUE } else { op::NEWFALSE }]);
    }

    /// An instruction with a 32-bit operand.
    fn counted(&mut self, opcode: u8, count: usize) -> Result<()> {
        let refuse = |_| Error::Unrepresentable(format!("a pickle cannot count to {count}"));
        self.emit(&[opcode]);
        self.emit(&u32::try_from(count).map_err(refuse)?.to_le_bytes());
        Ok(())
    }

    fn emit(&mut self, bytes: &[u8]) {
        self.program.extend_from_slice(bytes);
    }
}

/// The function of `torch._utils` that makes a tensor of this type.
fn tensor_function(element: &Element) -> &'static str {
    match element.storage_class() {
        Some(_) => "_rebuild_tensor_v2",
        None => "_rebuild_tensor_v3",
    }
}
