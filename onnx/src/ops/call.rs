//! What an operator is given: its node's inputs and attributes.

use std::ops::Deref;

use lockstep_core::binding::refusal;
use lockstep_core::{DType, Device, Error, Generator, Result, Scalar, Shape, Tensor};
use parking_lot::Mutex;

use crate::file::{Attribute, ElementType, Node};
use crate::value::{Known, Value};

/// The greatest size, stride or count that a model may state. Sums of a few cannot overflow.
const MAX_SIZE: i64 = (1 << 29) - 1;

/// What all of a session's operators share.
pub(crate) struct Devices {
    pub device: Device,
    /// The CPU interpreter, for shape arithmetic. Parity and profiles do not watch it.
    pub host: Device,
    pub generator: Mutex<Option<Generator>>,
}

impl Devices {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            host: Device::separate_cpu(),
            generator: Mutex::default(),
        }
    }
}

/// What a node says, apart from its inputs.
pub(crate) struct Attributes {
    all: Vec<(String, Attribute)>,
    /// The model's version of the standard.
    pub opset: i64,
    /// For each of its outputs, whether it has a name.
    pub outputs: Vec<bool>,
}

impl Attributes {
    pub fn of(node: &Node, opset: i64) -> Self {
        let is_plain =
            |it: &&(String, Attribute)| !matches!(it.1, Attribute::Graph(_) | Attribute::Tensor(_));
        Self {
            all: node.attributes.iter().filter(is_plain).cloned().collect(),
            opset,
            outputs: node.outputs.iter().map(|name| !name.is_empty()).collect(),
        }
    }

    pub fn wants(&self, output: usize) -> bool {
        self.outputs.get(output) == Some(&true)
    }

    fn get(&self, name: &str) -> Option<&Attribute> {
        self.all
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, it)| it)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn int(&self, name: &str, default: i64) -> Result<i64> {
        match self.get(name) {
            None => Ok(default),
            Some(Attribute::Int(number)) => Ok(*number),
            Some(_) => Err(mistyped(name, "an integer")),
        }
    }

    /// False unless it is given.
    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.int(name, 0)? != 0)
    }

    /// One that must be given, and be positive.
    pub fn size(&self, name: &str) -> Result<usize> {
        self.size_or(name, 0)
    }

    /// One that must be positive.
    pub fn size_or(&self, name: &str, default: usize) -> Result<usize> {
        match size_of(self.int(name, default as i64)?) {
            Ok(size @ 1..) => Ok(size),
            _ => Err(mistyped(name, "a positive size")),
        }
    }

    /// The attribute `axis`, counted from the start of `rank` axes.
    pub fn axis(&self, default: i64, rank: usize) -> Result<isize> {
        axis_of(self.int("axis", default)?, rank)
    }

    pub fn float(&self, name: &str, default: f64) -> Result<f64> {
        match self.get(name) {
            None => Ok(default),
            Some(Attribute::Float(number)) => Ok((*number).into()),
            Some(_) => Err(mistyped(name, "a float")),
        }
    }

    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> Result<&'a str> {
        match self.get(name) {
            None => Ok(default),
            Some(Attribute::Text(text)) => Ok(text),
            Some(_) => Err(mistyped(name, "a string")),
        }
    }

    pub fn ints(&self, name: &str) -> Result<Option<&[i64]>> {
        match self.get(name) {
            None => Ok(None),
            Some(Attribute::Ints(all)) => Ok(Some(all)),
            Some(_) => Err(mistyped(name, "a list of integers")),
        }
    }

    pub fn floats(&self, name: &str) -> Result<Vec<f64>> {
        match self.get(name) {
            None => Ok(Vec::new()),
            Some(Attribute::Floats(all)) => Ok(all.iter().map(|&it| it.into()).collect()),
            Some(_) => Err(mistyped(name, "a list of floats")),
        }
    }

    pub fn texts(&self, name: &str) -> Result<&[String]> {
        match self.get(name) {
            None => Ok(&[]),
            Some(Attribute::Texts(all)) => Ok(all),
            Some(_) => Err(mistyped(name, "a list of strings")),
        }
    }

    pub fn dtype(&self, name: &str, default: DType) -> Result<DType> {
        match self.int(name, 0)? {
            0 => Ok(default),
            number => ElementType(number).dtype().map_err(lacks),
        }
    }

    /// Refuses any value of an integer attribute but this one.
    pub fn only(&self, name: &str, supported: i64) -> Result<()> {
        match self.int(name, supported)? {
            given if given == supported => Ok(()),
            given => Err(lacks(format!("{name}={given}"))),
        }
    }
}

fn mistyped(name: &str, kind: &str) -> Error {
    refusal(format!("the attribute {name} must be {kind}"))
}

/// One use of an operator.
pub(crate) struct Call<'a> {
    pub attributes: &'a Attributes,
    pub inputs: &'a [Value],
    /// Where this is computed: one of `devices`.
    pub device: &'a Device,
    pub devices: &'a Devices,
}

impl Deref for Call<'_> {
    type Target = Attributes;

    fn deref(&self) -> &Attributes {
        self.attributes
    }
}

impl Call<'_> {
    pub fn value(&self, at: usize) -> &Value {
        self.inputs.get(at).unwrap_or(&Value::Absent)
    }

    pub fn is_given(&self, at: usize) -> bool {
        !self.value(at).is_absent()
    }

    pub fn tensor(&self, value: &Value) -> Result<Tensor> {
        match value {
            Value::Known(known) if *self.device == self.devices.host => known.on(self.device),
            _ => value.tensor(self.device),
        }
    }

    pub fn input(&self, at: usize) -> Result<Tensor> {
        self.tensor(self.value(at))
    }

    pub fn optional(&self, at: usize) -> Result<Option<Tensor>> {
        self.is_given(at).then(|| self.input(at)).transpose()
    }

    pub fn all_inputs(&self) -> Result<Vec<Tensor>> {
        (0..self.inputs.len().max(1))
            .map(|at| self.input(at))
            .collect()
    }

    /// One of the inputs that the operator reads.
    pub fn known(&self, at: usize) -> Result<&Known> {
        let value = self.value(at);
        value.as_known().ok_or_else(|| value.no_tensor())
    }

    /// The one element of an input that the operator reads, unless that is left out.
    pub fn number(&self, at: usize) -> Result<Option<Scalar>> {
        let refuse = || refusal(format!("input {at} must have one element"));
        (self
            .is_given(at)
            .then(|| self.value(at).number().ok_or_else(refuse)))
        .transpose()
    }

    /// The same, for an integer that must be given.
    pub fn integer(&self, at: usize) -> Result<i64> {
        let number = self.number(at)?.ok_or_else(|| Value::Absent.no_tensor())?;
        Ok(number.to_i64())
    }

    /// Integers that are input `at`, or in older opsets the attribute `name`.
    pub fn list(&self, at: usize, name: &str) -> Result<Option<Vec<i64>>> {
        match self.is_given(at) {
            true => Ok(Some(self.known(at)?.ints())),
            false => Ok(self.ints(name)?.map(<[i64]>::to_vec)),
        }
    }

    /// An input that lists sizes.
    pub fn shape(&self, at: usize) -> Result<Shape> {
        shape_of(&self.known(at)?.ints())
    }

    /// The int64 numbers in `0..count`.
    pub fn count(&self, count: usize) -> Result<Tensor> {
        Tensor::arange(0, count as i64, 1, DType::I64, self.device)
    }

    /// `x` plus input `at`, if that is given.
    pub fn plus(&self, x: Tensor, at: usize) -> Result<Tensor> {
        self.optional(at)?.map_or(Ok(x.clone()), |term| x.add(term))
    }
}

/// Counted from the start.
pub(crate) fn axis_of(axis: i64, rank: usize) -> Result<isize> {
    let rank = rank as i64;
    match (-rank..rank).contains(&axis) {
        true => Ok(axis.rem_euclid(rank) as isize),
        false => Err(refusal(format!(
            "axis {axis} is out of range for a tensor of rank {rank}"
        ))),
    }
}

pub(super) fn axes_of(axes: &[i64], rank: usize) -> Result<Vec<isize>> {
    axes.iter().map(|&axis| axis_of(axis, rank)).collect()
}

pub(super) fn size_of(size: i64) -> Result<usize> {
    match size {
        0..=MAX_SIZE => Ok(size as usize),
        _ => Err(refusal(format!(
            "a size must be from 0 to {MAX_SIZE}, not {size}"
        ))),
    }
}

pub(super) fn shape_of(sizes: &[i64]) -> Result<Shape> {
    let shape = sizes
        .iter()
        .map(|&size| size_of(size))
        .collect::<Result<Shape>>()?;
    Ok(shape.checked()?)
}

/// The sizes of a tensor that must have `RANK` axes.
pub(super) fn dims<const RANK: usize>(x: &Tensor) -> Result<[usize; RANK]> {
    let refuse = |_| {
        refusal(format!(
            "expected a tensor of {RANK} axes, not of the shape {}",
            x.shape()
        ))
    };
    x.shape()[..].try_into().map_err(refuse)
}

/// The vector `x` with `trailing` more axes of size 1.
pub(super) fn column(x: &Tensor, trailing: usize) -> Result<Tensor> {
    x.reshape(&Shape::from(vec![1; trailing + 1]).with(0, x.numel()))
}

pub(super) fn ensure(holds: bool, problem: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| refusal(problem))
}

/// The node asks for something that is valid, or may be, and that is not here.
pub(super) fn lacks(what: impl std::fmt::Display) -> Error {
    refusal(format!("Lockstep does not have {what}"))
}
