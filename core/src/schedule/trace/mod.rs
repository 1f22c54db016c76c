//! Separates a batch into its structure, its sizes and its scalars.

mod products;

use smallvec::SmallVec;

use super::domain::Tiling;
use super::step::{Op, SizeId, Slices, Step, Window};
use crate::backend::{Capabilities, Failure};
use crate::graph::{Check, Layout, Primitive, Reduction, Value};
use crate::ir::{Argument, Number};
use crate::kernels::Offset;
use crate::runtime::Batch;
use crate::{DType, Error, Scalar, Shape};

pub(crate) struct Trace {
    /// Two batches with equal steps can share a plan, if its sizes allow.
    pub steps: Vec<Step>,
    pub sizes: Vec<u64>,
    /// The bits of script scalars, and view offsets.
    pub scalars: Vec<u64>,
    /// The batch's entry for each step.
    pub entries: Vec<usize>,
    /// The batch's entry for each ticket.
    pub checks: Vec<usize>,
}

impl Trace {
    /// `may_overwrite` says whether this stream is free to reuse an input that nothing keeps.
    pub fn capture(
        batch: &Batch,
        target: &Capabilities,
        may_overwrite: impl Fn(&Value) -> bool,
    ) -> Self {
        // Room for the entries that become several steps.
        let count = batch.entries.len() * 3 / 2;
        let mut capture = Capture {
            batch,
            max_threads: target.max_threads,
            step_of: Vec::with_capacity(count),
            trace: Self {
                steps: Vec::with_capacity(count),
                sizes: vec![0, 1],
                scalars: Vec::new(),
                entries: Vec::with_capacity(count),
                checks: Vec::new(),
            },
        };
        for (position, entry) in batch.entries.iter().enumerate() {
            let step = capture.entry(position);
            let shared = entry.primitive.is_none() && !may_overwrite(&entry.value);
            capture.trace.steps[step].kept |= entry.kept || shared;
            capture.step_of.push(step);
        }
        capture.trace
    }

    /// Turns fusion between the user's operations off.
    pub fn isolate_operations(&mut self, batch: &Batch) {
        for step in 0..self.steps.len() {
            let entry = &batch.entries[self.entries[step]];
            self.steps[step].isolated =
                entry.primitive.is_some() && entry.value.marks.is_shown() && self.is_whole(step);
        }
    }

    /// Whether a step has its entry's elements, and is not one on the way to them.
    pub fn is_whole(&self, step: usize) -> bool {
        self.entries.get(step + 1) != Some(&self.entries[step])
    }

    /// Names the operation behind a failure. `step_of` takes the failed item's position to a step.
    pub fn blame(
        &self,
        batch: &Batch,
        failure: Failure,
        step_of: impl Fn(usize) -> usize,
    ) -> Error {
        let Failure::Step { index, message } = failure else {
            return failure.into();
        };
        let op = batch.entries[self.entries[step_of(index)]]
            .value
            .operation
            .clone();
        Error::Kernel { op, message }
    }
}

/// Sizes and strides, outermost first.
type Runs = SmallVec<[(usize, usize); 4]>;

struct Capture<'a> {
    batch: &'a Batch,
    max_threads: u32,
    step_of: Vec<usize>,
    trace: Trace,
}

impl Capture<'_> {
    /// Adds the steps for an entry, and returns the one that has its elements.
    fn entry(&mut self, position: usize) -> usize {
        let batch = self.batch;
        let entry = &batch.entries[position];
        let (dtype, shape) = (entry.value.dtype, &entry.value.shape);
        let input = |at: usize| &batch.entries[entry.inputs[at]].value.shape;
        let mut inputs = SmallVec::<[usize; 3]>::from_slice(&entry.inputs);
        inputs.iter_mut().for_each(|at| *at = self.step_of[*at]);
        let op = match &entry.primitive {
            None => Op::Input,
            Some(Primitive::Constant(scalar)) => Op::Constant(bits(*scalar, dtype)),
            Some(Primitive::Parameter(scalar)) => Op::Parameter(self.scalar(bits(*scalar, dtype))),
            Some(Primitive::Iota) => Op::Iota,
            Some(Primitive::Unary(op)) => Op::Unary(*op),
            Some(Primitive::Binary(op)) => Op::Binary(*op),
            Some(Primitive::Select) => Op::Select,
            Some(Primitive::Cast) => Op::Cast,
            Some(Primitive::Bitcast) => Op::Bitcast,
            Some(Primitive::Settle) => Op::Settle,
            Some(Primitive::Check(check)) => self.check(position, check),
            Some(Primitive::View(layout)) => {
                if !entry.kept && layout.only_reshapes(shape, input(0)) {
                    return inputs[0];
                }
                Op::View(self.window(layout, shape, input(0)))
            }
            Some(Primitive::Write(layout)) => self.write(layout, input(1), shape),
            Some(Primitive::Gather { axis }) => Op::Gather(self.slices(input(0), *axis, input(1))),
            Some(Primitive::Scatter { axis, combine }) => {
                Op::Scatter(self.slices(shape, *axis, input(1)), *combine)
            }
            Some(Primitive::Reduce { op, axes }) => {
                let sizes = input(0).iter().enumerate();
                let axes = sizes.map(|(axis, &size)| (size as u64, axes >> axis & 1 == 1));
                return self.reduce(position, *op, inputs[0], axes.collect());
            }
            Some(Primitive::Scan(op)) => Op::Scan(*op, self.rows(shape)),
            Some(Primitive::ArgSort { descending }) => Op::ArgSort(*descending, self.rows(shape)),
            Some(Primitive::Matmul) if shape[shape.len() - 2..].contains(&1) => {
                return self.matrix_vector(position);
            }
            Some(Primitive::Matmul) => Op::Matmul(self.factors(position, &mut inputs)),
            Some(Primitive::Attend { form, scale }) => {
                let scale = self.scalar(scale.to_bits().into());
                Op::Attend(self.factors(position, &mut inputs), *form, scale)
            }
        };
        let len = match op {
            Op::Input | Op::Constant(_) | Op::Parameter(_) | Op::Iota => self.size(shape.numel()),
            Op::View(_) | Op::Gather(_) => self.size(shape.numel()),
            Op::Matmul(_) | Op::Attend(..) => self.size(shape.numel()),
            _ => self.trace.steps[inputs[0]].len,
        };
        self.push(position, op, inputs, dtype, len)
    }

    fn push(
        &mut self,
        position: usize,
        op: Op,
        inputs: SmallVec<[usize; 3]>,
        dtype: DType,
        len: SizeId,
    ) -> usize {
        self.trace.entries.push(position);
        self.trace.steps.push(Step {
            op,
            inputs,
            dtype,
            len,
            kept: false,
            isolated: false,
        });
        self.trace.steps.len() - 1
    }

    fn size(&mut self, value: usize) -> SizeId {
        match value {
            0 => SizeId::ZERO,
            1 => SizeId::ONE,
            _ => {
                self.trace.sizes.push(value as u64);
                SizeId(self.trace.sizes.len() as u32 - 1)
            }
        }
    }

    fn scalar(&mut self, bits: u64) -> usize {
        self.trace.scalars.push(bits);
        self.trace.scalars.len() - 1
    }

    fn check(&mut self, position: usize, check: &Check) -> Op {
        let ticket = self.trace.checks.len();
        self.trace.checks.push(position);
        match *check {
            Check::Divisor | Check::Holds(_) => Op::CheckDivisor { ticket },
            Check::Index { bound, from_end } => Op::CheckIndex {
                ticket,
                bound: self.size(bound),
                from_end,
            },
        }
    }

    fn window(&mut self, layout: &Layout, shape: &Shape, base: &Shape) -> Window {
        let axes = merge_axes(shape, &layout.strides);
        let sized = |&(size, stride): &(usize, usize)| (self.size(size), self.size(stride));
        Window {
            axes: axes.iter().map(sized).collect(),
            offset: self.offset(layout, shape, base),
        }
    }

    /// An offset is a parameter, so that slicing elsewhere compiles nothing. Where rows start at
    /// multiples of 4, that much is structure, so that vector loads stay possible.
    fn offset(&mut self, layout: &Layout, shape: &Shape, base: &Shape) -> Option<Offset> {
        let axes = merge_axes(shape, &layout.strides);
        let moving = || axes.iter().filter(|(_, stride)| *stride != 0);
        let covered: usize = moving().map(|(size, _)| size).product();
        if layout.offset == 0 && covered == base.numel() {
            return None;
        }
        let aligned = moving().any(|(_, stride)| *stride == 1)
            && moving().all(|&(size, stride)| if stride == 1 { size } else { stride } % 4 == 0)
            && layout.offset.is_multiple_of(4)
            && base.numel().is_multiple_of(4);
        Some(self.scaled(layout.offset, if aligned { 4 } else { 1 }))
    }

    fn scaled(&mut self, offset: usize, scale: u64) -> Offset {
        let argument = Argument::Scalar(self.scalar(offset as u64 / scale));
        Offset { argument, scale }
    }

    fn write(&mut self, layout: &Layout, source: &Shape, base: &Shape) -> Op {
        let window = self.window(layout, source, base);
        let mut order: SmallVec<_> = (0..window.axes.len() as u8).collect();
        let stride = |axis: u8| self.trace.sizes[window.axes[usize::from(axis)].1.0 as usize];
        order.sort_by_key(|&axis| std::cmp::Reverse(stride(axis)));
        let back = (base.numel() - layout.offset) % base.numel();
        Op::Write {
            rewind: window.offset.map(|offset| self.scaled(back, offset.scale)),
            window,
            order,
        }
    }

    fn slices(&mut self, table: &Shape, axis: usize, index: &Shape) -> Slices {
        Slices {
            outer: self.size(table[..axis].iter().product()),
            size: self.size(table[axis]),
            count: self.size(index.numel()),
            inner: self.size(table[axis + 1..].iter().product()),
        }
    }

    fn rows(&mut self, shape: &Shape) -> [SizeId; 2] {
        let length = shape.last().copied().unwrap_or(1);
        [self.size(shape.numel() / length), self.size(length)]
    }

    /// A long reduction becomes partial ones, and then a reduction of those.
    fn reduce(
        &mut self,
        position: usize,
        op: Reduction,
        input: usize,
        mut axes: SmallVec<[(u64, bool); 4]>,
    ) -> usize {
        axes.retain(|(size, _)| *size > 1);
        axes.dedup_by(|(size, reduced), (outer, also)| {
            if reduced == also {
                *outer *= *size;
            }
            reduced == also
        });
        let extent = |reduced| {
            axes.iter()
                .filter(|axis| axis.1 == reduced)
                .map(|axis| axis.0)
                .product()
        };
        let (rows, length): (u64, u64) = (extent(false), extent(true));
        let dtype = self.batch.entries[position].value.dtype;
        let inputs = SmallVec::from_elem(input, 1);
        if length == 1 {
            return self.push(
                position,
                Op::Cast,
                inputs,
                dtype,
                self.trace.steps[input].len,
            );
        }

        let tiling = Tiling::choose(
            rows,
            length,
            axes.last().is_some_and(|axis| axis.1),
            self.max_threads,
        );
        let sized = axes
            .iter()
            .map(|&(size, reduced)| (self.size(size as usize), reduced));
        let reduce = Op::Reduce {
            op,
            axes: sized.collect(),
            tiling,
        };
        let len = self.size((rows * tiling.parts) as usize);
        if tiling.parts == 1 {
            return self.push(position, reduce, inputs, dtype, len);
        }
        let partial = self.push(position, reduce, inputs, dtype.wide(), len);
        let axes = match tiling.along_rows {
            true => [(rows, false), (tiling.parts, true)],
            false => [(tiling.parts, true), (rows, false)],
        };
        self.reduce(position, op, partial, SmallVec::from_slice(&axes))
    }
}

/// Each axis's size and stride. Those of size 1 are dropped, and neighbours that run on are merged.
fn merge_axes(sizes: &[usize], strides: &[usize]) -> Runs {
    let axes = sizes.iter().copied().zip(strides.iter().copied());
    let mut runs = Runs::new();
    for (size, stride) in axes.filter(|&(size, _)| size > 1) {
        match runs.last_mut() {
            Some(outer) if outer.1 == stride * size => *outer = (outer.0 * size, stride),
            _ => runs.push((size, stride)),
        }
    }
    runs
}

/// `scalar` as an element of `dtype`, in the type that kernels compute it in.
fn bits(scalar: Scalar, dtype: DType) -> u64 {
    match Number::from(dtype) {
        Number::F64 => scalar.to_f64().to_bits(),
        Number::F32 => (scalar.cast(DType::F32).to_f64() as f32).to_bits().into(),
        Number::I64 => scalar.to_i64() as u64,
        _ => (scalar.cast(dtype).to_i64() as u32).into(),
    }
}
