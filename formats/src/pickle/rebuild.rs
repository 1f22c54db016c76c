//! The calls in a pickle that would make tensors, arrays and bytes, and what each would make.

use std::borrow::Cow;

use lockstep_core::{Device, Shape, Tensor};

use super::{NO_ARGUMENTS, Pickle, unexpected};
use crate::{Element, Id, Layout, Node, Object, Result, Role, Saved, Source, strided};

impl Pickle {
    /// What `object` stands for, if a document has a better form for that.
    pub(super) fn rebuild(&self, object: &Object) -> Result<Option<Node>> {
        let (module, name) = self.global(object.callable);
        let arguments = || self.items(object.arguments);
        // numpy 2 renamed a module.
        Ok(
            match (&module.replace("numpy.core", "numpy._core")[..], name) {
                ("torch._utils", "_rebuild_parameter" | "_rebuild_parameter_with_state")
                | ("torch.nn.parameter", "Parameter")
                | ("torch.autograd.variable", "Variable") => {
                    self.parameter(object)?.map(Node::from)
                }
                ("torch._utils", _) => self.tensor(name, object.arguments)?.map(Node::from),
                ("torch._tensor", "_rebuild_from_type" | "_rebuild_from_type_v2") => {
                    self.tensor_with_state(arguments()?)?.map(Node::from)
                }
                ("_codecs", "encode") | ("builtins", "bytes") => {
                    self.encoded(object)?.map(Node::Bytes)
                }
                ("collections", "OrderedDict") => self.ordered(object)?,
                ("numpy._core.multiarray", "_reconstruct") => self.reconstructed(object)?,
                ("numpy._core.multiarray", "scalar") if let &[dtype, data] = arguments()? => {
                    self.array(None, dtype, false, data)?
                }
                ("numpy._core.numeric", "_frombuffer")
                    if let &[data, dtype, shape, order] = arguments()? =>
                {
                    self.array(Some(shape), dtype, self.text(order)? == "F", data)?
                }
                _ => None,
            },
        )
    }

    /// What a function of `torch._utils` makes, unless that is sparse, quantised or of an unknown type.
    fn tensor(&self, function: &str, arguments: Id) -> Result<Option<Saved>> {
        let (storage, offset, shape, strides, rest) = match (function, self.items(arguments)?) {
            (
                "_rebuild_tensor" | "_rebuild_tensor_v2" | "_rebuild_tensor_v3",
                &[storage, offset, shape, strides, ref rest @ ..],
            ) => (storage, offset, shape, strides, rest),
            _ => return Ok(None),
        };
        let Node::Tensor(storage) = &self.nodes[storage] else {
            return Err(unexpected("a storage"));
        };
        let element = storage.element();
        // The rest says whether it requires a gradient, its hooks, perhaps its type, and its flags.
        let flags = match rest {
            [_, _, dtype, flags @ ..] if function.ends_with("v3") => match self.global(*dtype) {
                (_, name) if name == element.to_string() => flags.first(),
                _ => return Ok(None),
            },
            _ => rest.get(2),
        };
        let words = |count: usize| count.saturating_mul(element.words());
        let shape = element.held_shape(&self.sizes(shape)?);
        let mut strides = Vec::from_iter(self.sizes(strides)?.iter().copied().map(words));
        strides.extend((element.words() > 1).then_some(1));
        let flat = storage.tensor.flatten(0, -1)?;
        let view = strided(&flat, &shape, &strides, words(self.size(offset)?))?;
        Ok(Some(Saved {
            tensor: flags.map_or(Ok(view.clone()), |&flags| self.resolved(view, flags))?,
            role: Role::Tensor,
            requires_grad: rest.first().map_or(Ok(false), |&flag| self.flag(flag))?,
            ..*storage.clone()
        }))
    }

    /// PyTorch negates or conjugates a tensor by setting a flag, and saves the elements unchanged.
    fn resolved(&self, mut tensor: Tensor, flags: Id) -> Result<Tensor> {
        let Node::Dict(flags) = self.node(flags)? else {
            return Ok(tensor);
        };
        for flag in flags.chunks_exact(2) {
            tensor = match (self.text(flag[0])?, self.flag(flag[1])?) {
                (_, false) => tensor,
                ("neg", _) => tensor.neg()?,
                ("conj", _) => {
                    let signs = Tensor::from_vec(vec![1_i8, -1], [2], tensor.device())?;
                    tensor.mul(&signs)?
                }
                _ => return Err(unexpected("a tensor's flag that is known")),
            };
        }
        Ok(tensor)
    }

    fn tensor_with_state(&self, arguments: &[Id]) -> Result<Option<Saved>> {
        let &[function, class, arguments, state] = arguments else {
            return Err(unexpected("a tensor's class and state"));
        };
        let tensor = self.tensor(self.global(function).1, arguments)?;
        Ok(tensor.map(|tensor| Saved {
            class: (self.global(class) != ("torch", "Tensor")).then_some(class),
            state: self.given(state),
            ..tensor
        }))
    }

    fn parameter(&self, object: &Object) -> Result<Option<Saved>> {
        let parts = match object.state {
            Some(state) if matches!(self.nodes[state], Node::Tuple(_)) => self.items(state)?,
            _ => self.items(object.arguments)?,
        };
        let (data, requires_grad, state) = match *parts {
            // Before PyTorch 0.4, with its gradient, its hooks and `volatile`.
            [data, _, _, requires_grad, _] => (data, requires_grad, None),
            [data, requires_grad, _, state] => (data, requires_grad, self.given(state)),
            [data, requires_grad, ..] => (data, requires_grad, None),
            _ => return Ok(None),
        };
        let tensor = match &self.nodes[data] {
            Node::Object(data) => self.tensor(self.global(data.callable).1, data.arguments)?,
            Node::Tensor(saved) => Some(*saved.clone()),
            _ => None,
        };
        let role = match self.global(object.callable).1 {
            "Variable" => Role::Tensor,
            _ => Role::Parameter,
        };
        let requires_grad = self.flag(requires_grad)?;
        Ok(tensor.map(|tensor| Saved {
            role,
            requires_grad,
            state,
            ..tensor
        }))
    }

    /// Python 2 gave an `OrderedDict` its entries as a list of pairs.
    fn ordered(&self, object: &Object) -> Result<Option<Node>> {
        let &[pairs] = self.items(object.arguments)? else {
            return Ok(None);
        };
        let mut entries = Vec::new();
        for &pair in self.items(pairs)? {
            entries
                .extend(<[Id; 2]>::try_from(self.items(pair)?).map_err(|_| unexpected("a pair"))?);
        }
        entries.extend(&object.entries);
        Ok(Some(Node::from(Object {
            arguments: NO_ARGUMENTS,
            entries,
            ..object.clone()
        })))
    }

    /// Protocol 2 has no bytes, so they come as text that is to be encoded.
    fn encoded(&self, object: &Object) -> Result<Option<Vec<u8>>> {
        Ok(
            match (self.global(object.callable), self.items(object.arguments)?) {
                (("builtins", "bytes"), []) => Some(Vec::new()),
                (("_codecs", "encode"), &[text, codec]) if self.text(codec)? == "latin1" => {
                    (self.text(text)?.chars().map(|it| u8::try_from(it).ok())).collect()
                }
                _ => None,
            },
        )
    }

    /// An array's elements, as each protocol and each Python has them.
    fn bytes(&self, id: Id) -> Result<Option<Cow<'_, [u8]>>> {
        Ok(match self.node(id)? {
            Node::Bytes(bytes) => Some(bytes.into()),
            Node::Str(text) => Some(text.as_bytes().into()),
            Node::Object(object) if self.global(object.callable).1 == "bytearray" => {
                match self.items(object.arguments)? {
                    &[only] if let Node::Bytes(bytes) = self.node(only)? => Some(bytes.into()),
                    _ => None,
                }
            }
            Node::Object(object) => self.encoded(object)?.map(Cow::from),
            _ => None,
        })
    }

    /// An `ndarray`, which is made blank and then given its state.
    fn reconstructed(&self, object: &Object) -> Result<Option<Node>> {
        let class = self.items(object.arguments)?.first();
        let is_plain = class.is_some_and(|&it| matches!(self.global(it).1, "ndarray" | "memmap"));
        match object.state {
            Some(state)
                if is_plain && let &[_, shape, dtype, order, data] = self.items(state)? =>
            {
                self.array(Some(shape), dtype, self.flag(order)?, data)
            }
            _ => Ok(None),
        }
    }

    /// An array, or with no shape a scalar, unless it has dates or named fields.
    fn array(
        &self,
        shape: Option<Id>,
        dtype: Id,
        column_major: bool,
        data: Id,
    ) -> Result<Option<Node>> {
        let (order, code) = self.numpy_type(dtype)?;
        let sizes = shape.map_or(Ok(Shape::from([])), |shape| self.sizes(shape))?;
        if code.starts_with('O') && shape.is_some() {
            return match self.items(data)? {
                items if items.len() == sizes.numel() => {
                    Ok(Some(Node::ObjectArray(sizes, items.into())))
                }
                _ => Err(unexpected("an object for each element")),
            };
        }
        let Some(element) = Element::of_numpy(code) else {
            return Ok(None);
        };
        let layout = Layout {
            element,
            big_endian: order == ">",
            column_major,
            shape: sizes,
        };
        let bytes = self.bytes(data)?;
        let mut bytes = bytes
            .as_deref()
            .ok_or_else(|| unexpected("an array's bytes"))?;
        let len = bytes.len() as u64;
        let source = &mut Source::new(&mut bytes, len);
        let saved = layout.read(source, &Device::cpu())?;
        source.finish("an array")?;
        let role = shape.map_or(Role::Scalar, |_| Role::Array);
        Ok(Some(Saved { role, ..saved }.into()))
    }

    /// The byte order and the code of a `numpy.dtype`. They are empty for one of a newer kind.
    fn numpy_type(&self, id: Id) -> Result<(&str, &str)> {
        if let Node::Object(dtype) = &self.nodes[id]
            && self.global(dtype.callable) == ("numpy", "dtype")
            && let [code, ..] = self.items(dtype.arguments)?
            && let Some(state) = dtype.state
            && let [_, order, ..] = self.items(state)?
        {
            return Ok((self.text(*order)?, self.text(*code)?));
        }
        Ok(("", ""))
    }

    fn given(&self, id: Id) -> Option<Id> {
        (!matches!(self.nodes[id], Node::None)).then_some(id)
    }
}
