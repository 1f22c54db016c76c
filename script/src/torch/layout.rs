//! Which strides a function's result has, and so what a later `reshape` or `view` of it shares.

use lockstep_core::{Tensor, binding};
use lockstep_python::{Result, Value};
use smallvec::SmallVec;

use super::argument::{Argument, invalid};
use super::call::Call;
use super::tensor::TensorObject;

/// A table of bindings names one for all its functions, and `memory_format` overrides it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// As `core` makes it, which for a new tensor is contiguous.
    Plain,
    /// With its axes in the order that the operands agree on.
    Elementwise,
    /// With its axes in the order of the first operand's.
    Preserved,
    /// With its channels innermost, if an operand's are.
    Image,
    /// Likewise, but only if those of all the tensors in the first argument are.
    Joined,
    /// With its channels innermost. It must have this rank.
    ChannelsLast(usize),
}

impl Layout {
    /// Whether `tensor` is contiguous in this format.
    pub fn is_of(self, tensor: &Tensor) -> bool {
        match self {
            Self::ChannelsLast(rank) => binding::is_channels_last(tensor, rank),
            _ => tensor.is_contiguous(),
        }
    }

    /// Whether `to` leaves `tensor` as it is in this format.
    pub fn suits(self, tensor: &Tensor) -> bool {
        match self {
            Self::ChannelsLast(rank) => {
                self.is_of(tensor)
                    || (tensor.rank() == rank && binding::suggests_channels_last(tensor))
            }
            Self::Plain => !binding::suggests_channels_last(tensor),
            _ => true,
        }
    }

    /// Gives a `result` of `call` its strides, unless it is a view of an operand.
    #[inline]
    pub fn apply(self, result: Tensor, call: &Call) -> Result<Tensor> {
        if self == Self::Plain {
            return Ok(result);
        }
        let tensors = || call.given().filter_map(Value::payload::<TensorObject>);
        match self {
            Self::Joined | Self::ChannelsLast(_) => {}
            _ if tensors().any(TensorObject::is_permuted) => {}
            _ => return Ok(result),
        }
        let mut operands: SmallVec<[_; 3]> = tensors().map(TensorObject::tensor).collect();
        if operands.iter().any(|it| it.shares_storage(&result)) {
            return Ok(result);
        }
        let channels_last = match self {
            Self::ChannelsLast(rank) => return Ok(binding::with_channels_last(result, rank)?),
            Self::Joined => call.first().and_then(all_channels_last) == Some(true),
            Self::Image => operands.iter().any(binding::suggests_channels_last),
            _ => {
                if self == Self::Preserved {
                    operands.truncate(1);
                }
                return Ok(binding::strided_like(result, &operands));
            }
        };
        Ok(match result.rank() {
            rank @ (4 | 5) if channels_last => binding::with_channels_last(result, rank)?,
            _ => result,
        })
    }
}

/// A new `result`, with its channels innermost if those of `input` are.
pub(super) fn image_like(result: Tensor, input: &Tensor) -> Tensor {
    match binding::suggests_channels_last(input) {
        true => binding::strided_like(result, std::slice::from_ref(input)),
        false => result,
    }
}

/// [`image_like`] for volumes, whose channels can be innermost only in a batch.
pub(super) fn volume_like(result: Tensor, input: &Tensor) -> Tensor {
    match input.rank() {
        5 => image_like(result, input),
        _ => result,
    }
}

fn all_channels_last(tensors: &Value) -> Option<bool> {
    let suggests = |it: &TensorObject| binding::suggests_channels_last(&it.tensor());
    tensors.with_items(|items| items.iter().all(|it| it.payload().is_some_and(suggests)))
}

/// The keyword `memory_format`, which becomes the layout of the call's result.
pub(super) struct Format(pub Layout);

impl Argument for Format {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        call.layout = match value.as_str() {
            Some("torch.contiguous_format") => Layout::Plain,
            Some("torch.preserve_format") => Layout::Preserved,
            Some("torch.channels_last") => Layout::ChannelsLast(4),
            Some("torch.channels_last_3d") => Layout::ChannelsLast(5),
            Some(other) => return Err(invalid("memory_format", other, "one of torch's")),
            None => return Err(value.expected("torch.memory_format")),
        };
        Ok(Self(call.layout))
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        Ok(Some(
            call.keyword_argument(name)?.unwrap_or(Self(call.layout)),
        ))
    }
}
