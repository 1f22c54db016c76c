//! What a numpy array is made of.
//!
//! An array is a tensor on the CPU interpreter, until torch asks to share its memory. That memory
//! then moves to the script's device, and every array that views it follows.
//!
//! A tensor's strides cannot be negative, so an array also notes which of its axes run backwards.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use lockstep_core::{DType, Device, Shape, Tensor, binding};
use lockstep_python::{Exception, NativeClass, Result, Value, Vm, property};

use super::argument::arguments;
use super::call::bindings;
use super::embedder::OnDevice;
use super::tensor::{TensorObject, instance};

/// What an `ndarray` holds.
#[derive(Clone)]
pub(super) struct Array {
    memory: Rc<Memory>,
    /// Its elements, but with every axis running forwards in memory.
    forward: RefCell<Tensor>,
    reversed: Vec<isize>,
}

/// What an array and its views share.
struct Memory {
    /// Any view of the storage.
    tensor: RefCell<Tensor>,
    script_device: Device,
}

/// What an `ndarray` holds if its elements are read from a file only when they are first needed.
pub(super) struct Deferred {
    read: Box<dyn Fn() -> Result<Tensor>>,
    script_device: Device,
    array: OnceCell<Array>,
}

impl Deferred {
    pub fn new(vm: &Vm, read: impl Fn() -> Result<Tensor> + 'static) -> Self {
        Self {
            read: Box::new(read),
            script_device: vm.device().clone(),
            array: OnceCell::new(),
        }
    }

    fn array(&self) -> Result<&Array> {
        if let Some(array) = self.array.get() {
            return Ok(array);
        }
        let array = Array::new(&(self.read)()?, &self.script_device);
        Ok(self.array.get_or_init(|| array))
    }
}

impl Array {
    /// An array whose memory is `tensor`'s.
    fn new(tensor: &Tensor, script_device: &Device) -> Self {
        let memory = Memory {
            tensor: tensor.detach().into(),
            script_device: script_device.clone(),
        };
        Self {
            memory: memory.into(),
            forward: tensor.detach().into(),
            reversed: Vec::new(),
        }
    }

    /// The array in `value`, if it is one.
    pub fn find(value: &Value) -> Result<Option<&Self>> {
        match value.payload::<Deferred>() {
            Some(deferred) => deferred.array().map(Some),
            None => Ok(value.payload()),
        }
    }

    fn of(value: &Value) -> Result<&Self> {
        Self::find(value)?.ok_or_else(|| value.expected("np.ndarray"))
    }

    /// Another view of its memory, whose first element is at `offset`.
    fn restrided(&self, shape: &Shape, strides: &[isize], offset: isize) -> Result<Self> {
        let axes = || (0..).zip(shape.iter().zip(strides));
        let backwards = || axes().filter(|(_, (_, stride))| stride.is_negative());
        let reach = backwards().map(|(_, (&size, stride))| (size as isize - 1) * stride);
        let lowest = (offset + reach.sum::<isize>()).cast_unsigned();
        let steps = Vec::from_iter(strides.iter().map(|stride| stride.unsigned_abs()));
        let forward = binding::as_strided(&self.memory.tensor.borrow(), shape, &steps, lowest)?;
        Ok(Self {
            memory: self.memory.clone(),
            forward: forward.into(),
            reversed: backwards().map(|(axis, _)| axis).collect(),
        })
    }

    fn strides(&self) -> Vec<isize> {
        let forward = self.forward.borrow();
        let mut strides = Vec::from_iter(forward.strides().iter().map(|it| it.cast_signed()));
        for &axis in &self.reversed {
            strides[axis as usize] *= -1;
        }
        strides
    }

    /// Where in memory its first element is.
    fn offset(&self) -> usize {
        let forward = self.forward.borrow();
        let reach = |axis: usize| forward.shape()[axis].saturating_sub(1) * forward.strides()[axis];
        let reaches = self.reversed.iter().map(|&axis| reach(axis as usize));
        forward.storage_offset() + reaches.sum::<usize>()
    }

    /// The field of that name, wherever its memory is now.
    fn forward(&self) -> Result<Tensor> {
        let (memory, mut view) = (self.memory.tensor.borrow(), self.forward.borrow_mut());
        if view.device() != memory.device() {
            let offset = view.storage_offset();
            *view = binding::as_strided(&memory, view.shape(), view.strides(), offset)?;
        }
        Ok(view.clone())
    }

    /// A tensor on the script's device that shares its memory.
    pub fn share(&self) -> Result<Tensor> {
        if !self.reversed.is_empty() {
            return Err(Exception::value_error(
                "a stride of the numpy array is negative, and a tensor's cannot be: \
                 make a copy with array.copy()",
            ));
        }
        let (memory, device) = (&self.memory.tensor, &self.memory.script_device);
        if memory.borrow().device() != device {
            let moved = from_cpu(&binding::whole_storage(&memory.borrow()), device)?;
            memory.replace(moved);
        }
        Ok(self.forward()?.detach())
    }

    /// Its elements on the script's device, to be read. If there is no memory to move them, the
    /// operation that is given them refuses their device.
    pub fn tensor(&self) -> Tensor {
        let moved = || {
            let elements = match &self.reversed[..] {
                [] => self.forward()?,
                axes => self.forward()?.flip(axes)?,
            };
            from_cpu(&elements, &self.memory.script_device)
        };
        let tensor = moved().unwrap_or_else(|_| self.forward.borrow().clone());
        tensor.detach()
    }
}

/// The type of one of numpy's own numbers, which are otherwise like Python's.
#[inline]
pub(super) fn number_type(value: &Value) -> Option<DType> {
    match value {
        Value::Object(object) => object.class.lookup("_tensor_type")?.payload().copied(),
        _ => None,
    }
}

/// Moves a tensor from the CPU interpreter, which never has to wait. Its axes keep their order in
/// memory.
fn from_cpu(tensor: &Tensor, device: &Device) -> Result<Tensor> {
    if tensor.device() == device {
        return Ok(tensor.clone());
    }
    let mut order = Vec::from_iter(0..tensor.rank() as isize);
    let mut inverse = order.clone();
    if !tensor.is_contiguous() && !tensor.strides().contains(&0) {
        order.sort_by_key(|&axis| Reverse(tensor.strides()[axis as usize]));
        inverse.sort_by_key(|&axis| order[axis as usize]);
    }
    let moving = pin!(tensor.permute(&order)?.to_device(device));
    match moving.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(moved) => Ok(moved?.permute(&inverse)?),
        Poll::Pending => Err(Exception::runtime_error("the array is on a busy device")),
    }
}

arguments! {
    Array => |_, value| Array::of(value).cloned();
}

/// The base of `numpy.ndarray`.
pub(super) static ARRAY: NativeClass = NativeClass::new("torch._C", "Array")
    .methods(&[METHODS])
    .properties(&[
        property("_forward", |vm, this| {
            Ok(TensorObject::wrap(vm, Array::of(this)?.forward()?, false))
        }),
        property("_reversed", |_, this| Ok(tuple(&Array::of(this)?.reversed))),
        property("_strides", |_, this| Ok(tuple(&Array::of(this)?.strides()))),
        property("_offset", |_, this| Ok(Array::of(this)?.offset().into())),
    ]);

fn tuple(integers: &[isize]) -> Value {
    Value::tuple(integers.iter().map(|&it| Value::Int(it as i64)))
}

bindings! {
    static METHODS;
    __new__(vm: Vm, cls: Value, tensor: Tensor) => instance(&cls, Array::new(&tensor, vm.device()));
    _is_in_memory(this: Value) =>
        this.payload::<Deferred>().is_none_or(|it| it.array.get().is_some());
    _restrided(this: Value, cls: Value, shape: Shape, strides: Vec<isize>, offset: isize) =>
        instance(&cls, Array::of(&this)?.restrided(&shape, &strides, offset)?);
}

bindings! {
    static FUNCTIONS;
    from_numpy(ndarray: Array) => ndarray.share();
}
