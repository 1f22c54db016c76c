//! Elements on their way between Python and tensors: nested lists, single numbers and text.

use std::mem::discriminant;

use lockstep_core::{
    DType, HostData, Operation, PrintOptions, Scalar, Shape, Tensor, binding, no_grad,
};
use lockstep_python::{Exception, Result, Value, Vm, float_to_int, reserve};

use super::State;
use super::argument::number;
use super::arrays::{Array, number_type};
use super::call::bindings;
use super::embedder::OnDevice;
use super::output::{Later, from_number};
use super::tensor::TensorObject;

/// As deep as a tensor's axes go, which also stops at a list that holds itself.
const MAX_DEPTH: usize = 64;

bindings! {
    static METHODS;
    item(input: Tensor) => only(&input, |x| Ok(from_number(x)))?;
    __float__(input: Tensor) => only(&input, |x| Ok(x.to_f64().into()))?;
    __bool__(input: Tensor) => only(&input, |x| Ok((x.to_f64() != 0.0).into()))?;
    __int__(input: Tensor) => only(&input, |x| match x {
        Scalar::Float(float) => float_to_int(float.trunc()).map(Value::from),
        whole => Ok(whole.to_i64().into()),
    })?;
    __index__(input: Tensor) => {
        if input.dtype().is_float() || input.numel() != 1 {
            let problem = "only integer tensors of a single element can be converted to an index";
            return Err(Exception::type_error(problem));
        }
        only(&input, |x| Ok(x.to_i64().into()))?
    };
    tolist(input: Tensor) => read(&input, |data, shape| to_lists(&mut data.scalars(), shape));
    __repr__(vm: Vm, input: Tensor) => {
        let options = vm.state::<State>().print_options.borrow().clone();
        let note = match input.grad_fn() {
            Some(step) => Some(format!("grad_fn=<{}>", step.name())),
            None => input.requires_grad().then(|| "requires_grad=True".to_owned()),
        };
        read(&input, move |data, shape| {
            Ok(options.format(data, shape, note.as_deref().as_slice()).into())
        })
    };
}

bindings! {
    static FUNCTIONS;
    set_printoptions(
        vm: Vm,
        precision: Option<usize>,
        threshold: Option<f64>,
        edgeitems: Option<usize>,
        linewidth: Option<usize>,
        profile: Option<String>,
        sci_mode: Option<bool>,
    ) => {
        let state = vm.state::<State>();
        let mut options = state.print_options.borrow_mut();
        if let Some(profile) = profile {
            *options = print_profile(&profile)?;
        }
        let digits = |digits| u8::try_from(digits).unwrap_or(u8::MAX);
        options.precision = precision.map_or(options.precision, digits);
        options.threshold = threshold.map_or(options.threshold, |most| most as usize);
        options.edge_items = edgeitems.unwrap_or(options.edge_items);
        options.line_width = linewidth.unwrap_or(options.line_width);
        options.scientific = sci_mode;
    };
}

fn print_profile(name: &str) -> Result<PrintOptions> {
    let mut options = PrintOptions::default();
    match name {
        "default" => {}
        "short" => (options.precision, options.edge_items) = (2, 2),
        "full" => options.threshold = usize::MAX,
        _ => {
            return Err(Exception::value_error(format!(
                "no profile is called '{name}'"
            )));
        }
    }
    Ok(options)
}

/// Waits for `tensor`'s elements, and returns what `finish` makes of them.
pub(crate) fn read<F: FnOnce(&HostData, &Shape) -> Result>(
    tensor: &Tensor,
    finish: F,
) -> Later<impl Future<Output = Result> + use<F>> {
    let (data, shape) = (tensor.to_data(), tensor.shape().clone());
    Later(async move { finish(&data.await?, &shape) })
}

/// [`read`] for a tensor of one element.
pub(super) fn only(
    tensor: &Tensor,
    finish: fn(Scalar) -> Result,
) -> Result<Later<impl Future<Output = Result> + use<>>> {
    if tensor.numel() != 1 {
        let count = tensor.numel();
        let problem = format!("a tensor with {count} elements cannot be converted to one number");
        return Err(Exception::runtime_error(problem));
    }
    let finish = move |data: &HostData, _: &Shape| data.get(0).map_or(Ok(Value::None), finish);
    Ok(read(tensor, finish))
}

fn to_lists(elements: &mut dyn Iterator<Item = Scalar>, shape: &[usize]) -> Result {
    let Some((&size, inner)) = shape.split_first() else {
        return Ok(elements.next().map_or(Value::None, from_number));
    };
    let mut items = Vec::new();
    reserve(&mut items, size)?;
    for _ in 0..size {
        items.push(to_lists(elements, inner)?);
    }
    Ok(Value::list(items))
}

/// A new tensor, outside any gradient computation, with the elements of a number, a tensor, an
/// array or nested sequences of those.
pub(super) fn from_python(vm: &Vm, data: &Value, dtype: Option<DType>) -> Result<Tensor> {
    let _op = Operation::enter("tensor");
    if let Some(source) = TensorObject::or_array(data) {
        let source = source.detach();
        let copy = source.to_dtype(dtype.unwrap_or(source.dtype()))?.copy()?;
        // The layout of a call follows only tensors.
        let array = Array::find(data)?.map(|_| source);
        return Ok(binding::strided_like(copy, array.as_slice()));
    }
    let mut nest = Nest::default();
    nest.visit(vm, data, 0)?;
    let dtype = dtype.unwrap_or_else(|| match nest.dtype {
        Some(found) if found != DType::F32 || !nest.tensors.is_empty() => found,
        _ => super::create::default_float(vm),
    });
    let shape = Shape::from(&nest.shape[..]);
    if nest.tensors.is_empty() {
        let data = HostData::from_scalars(dtype, &nest.numbers)?;
        return Ok(Tensor::from_data(data, shape, vm.device())?);
    }
    // Tensors among the numbers are stacked where they are, so that none has to be read.
    let mut tensors = nest.tensors.into_iter().peekable();
    let parts = nest.numbers.iter().enumerate().map(|(position, &number)| {
        match tensors.next_if(|&(at, _)| at == position) {
            Some((_, tensor)) => tensor.to_dtype(dtype),
            None => Tensor::full([], number, dtype, vm.device()),
        }
    });
    Ok(no_grad(|| {
        let stacked = Tensor::stack(&parts.collect::<lockstep_core::Result<Vec<_>>>()?, 0)?;
        stacked.unflatten(0, &shape).map(|tensor| tensor.detach())
    })?)
}

/// What a walk over nested sequences has found so far.
#[derive(Default)]
struct Nest {
    shape: Vec<usize>,
    /// The depth of the leaves, once one is met.
    rank: Option<usize>,
    dtype: Option<DType>,
    /// One for each leaf, with zero standing in for a tensor.
    numbers: Vec<Scalar>,
    /// The leaves that are tensors, by their position.
    tensors: Vec<(usize, Tensor)>,
}

impl Nest {
    fn visit(&mut self, vm: &Vm, value: &Value, depth: usize) -> Result<()> {
        if let Some(number) = number(value) {
            return self.leaf(number, number_type(value).unwrap_or(number.dtype()), depth);
        }
        if let Some(mut tensor) = TensorObject::or_array(value) {
            if value.payload::<TensorObject>().is_some() {
                let problem = "only one element tensors can be converted to Python scalars";
                let single = tensor.detach().reshape([0usize; 0]);
                tensor = single.map_err(|_| Exception::value_error(problem))?;
            }
            let dtype = tensor.dtype();
            self.tensors.push((self.numbers.len(), tensor));
            return self.leaf(Scalar::Int(0), dtype, depth);
        }
        if let Value::Range(range) = value {
            self.axis(range.len().try_into().unwrap_or(usize::MAX), depth)?;
            reserve(&mut self.numbers, self.shape[depth])?;
            let mut items = (0..range.len()).map(|position| Scalar::Int(range.at(position)));
            return items.try_for_each(|item| self.leaf(item, DType::I64, depth + 1));
        }
        let visited = value.with_items(|items| {
            self.axis(items.len(), depth)?;
            let taken = self.run_of_numbers(items, depth + 1)?;
            items[taken..]
                .iter()
                .try_for_each(|item| self.visit(vm, item, depth + 1))
        });
        visited.unwrap_or_else(|| {
            let has = |method| vm.special(value, method).is_some();
            let is_sequence = has("__len__") && has("__getitem__") && !has("keys");
            if !(matches!(value.plain(), Value::Object(_)) && is_sequence) {
                return Err(value.expected("a number or a sequence of numbers"));
            }
            let items = Value::list(vm.collect(value)?);
            self.visit(vm, &items, depth)
        })
    }

    /// Takes the leading items that are numbers of one kind, as most rows are throughout, with
    /// one check for them all. Says how many there were.
    fn run_of_numbers(&mut self, items: &[Value], depth: usize) -> Result<usize> {
        let plain = |item| number(item).filter(|_| number_type(item).is_none());
        let Some(first) = items.first().and_then(plain) else {
            return Ok(0);
        };
        reserve(&mut self.numbers, items.len())?;
        let before = self.numbers.len();
        self.leaf(first, first.dtype(), depth)?;
        let alike = |item| plain(item).filter(|next| discriminant(next) == discriminant(&first));
        self.numbers.extend(items[1..].iter().map_while(alike));
        Ok(self.numbers.len() - before)
    }

    fn axis(&mut self, size: usize, depth: usize) -> Result<()> {
        let problem = match self.shape.get(depth) {
            Some(&known) if known == size => return Ok(()),
            Some(known) => {
                format!("expected sequence of length {known} at dim {depth} (got {size})")
            }
            None if self.rank.is_some() => format!("expected a number at dim {depth}"),
            None if depth == MAX_DEPTH => format!("too many dimensions: the limit is {MAX_DEPTH}"),
            None => {
                self.shape.push(size);
                return Ok(());
            }
        };
        Err(Exception::value_error(problem))
    }

    fn leaf(&mut self, number: Scalar, dtype: DType, depth: usize) -> Result<()> {
        if *self.rank.get_or_insert(self.shape.len()) != depth {
            let problem = format!("expected a sequence at dim {depth}");
            return Err(Exception::value_error(problem));
        }
        self.dtype = Some(self.dtype.map_or(dtype, |known| known.promote(dtype)));
        reserve(&mut self.numbers, 1)?;
        self.numbers.push(number);
        Ok(())
    }
}
