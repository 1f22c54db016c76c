//! Separates a graph into its structure, its sizes and its scalars.

mod convolution;
mod matmul;
mod sizes;
mod step;
mod tiling;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub use sizes::Sizes;
pub use step::Step;
pub(crate) use step::{Choice, Op, SizeId, Window, WindowStart};
pub(crate) use tiling::{ROW_LANES, Tiling, WORKGROUP};

use crate::Capabilities;
use crate::graph::{
    Check, DType, Geometry, Graph, Layout, Node, Primitive, Reduction, Scalar, Shape,
};
use crate::ir::Number;
use crate::kernels::Offset;
use crate::rewrite::rewrite;

/// A graph, taken apart so that another with other numbers can be seen to need the same plan.
pub struct Trace {
    /// Two graphs with equal steps can share a plan, if its sizes allow.
    pub steps: Vec<Step>,
    /// The sizes and strides that the steps refer to.
    pub sizes: Vec<u64>,
    /// The bits of the parameters, and the offsets of views.
    pub scalars: Vec<u64>,
    /// The graph's node for each step.
    pub nodes: Vec<usize>,
    /// The graph's node for each check, in order.
    pub checks: Vec<usize>,
    /// Each parameter's position among the scalars, and its node.
    parameters: Vec<(usize, usize)>,
    /// The steps that have their nodes' elements in another order, with each node's view of them.
    permuted: FxHashMap<usize, Geometry>,
}

impl Trace {
    /// Traces `graph` for a device.
    pub fn capture(graph: &Graph, target: &Capabilities) -> Self {
        let Some(rewritten) = rewrite(graph, target) else {
            return Self::of(graph, &FxHashMap::default(), target);
        };
        let mut trace = Self::of(&rewritten.graph, &rewritten.permuted, target);
        let parameters = trace.parameters.iter_mut().map(|(_, node)| node);
        for node in trace
            .nodes
            .iter_mut()
            .chain(&mut trace.checks)
            .chain(parameters)
        {
            *node = rewritten.origins[*node];
        }
        trace
    }

    fn of(graph: &Graph, permuted: &FxHashMap<usize, Geometry>, target: &Capabilities) -> Self {
        // Some nodes become several steps.
        let count = graph.nodes.len() * 3 / 2;
        let mut capture = Capture {
            nodes: &graph.nodes,
            permuted,
            target,
            step_of: Vec::with_capacity(count),
            trace: Self {
                steps: Vec::with_capacity(count),
                sizes: vec![0, 1],
                scalars: Vec::new(),
                nodes: Vec::with_capacity(count),
                checks: Vec::new(),
                parameters: Vec::new(),
                permuted: FxHashMap::default(),
            },
        };
        for (position, node) in graph.nodes.iter().enumerate() {
            let at = capture.node(position);
            let step = &mut capture.trace.steps[at];
            step.live_out |= node.live_out;
            step.isolated |= node.isolated && capture.trace.nodes[at] == position;
            capture.step_of.push(at);
        }
        let steps = permuted
            .iter()
            .map(|(&node, view)| (capture.step_of[node], view.clone()));
        capture.trace.permuted = steps.collect();
        capture.trace
    }

    /// Makes this trace of `traced` that of `graph`, and says so, if they differ only in the values
    /// of their parameters. That is far quicker than [`Self::capture`].
    pub fn reuse(&mut self, traced: &Graph, graph: &Graph) -> bool {
        let is_alike = |(old, new): (&Node, &Node)| {
            let is_same_primitive = match (&old.primitive, &new.primitive) {
                (Primitive::Parameter(_), Primitive::Parameter(_)) => true,
                (&Primitive::Constant(x), &Primitive::Constant(y)) => {
                    bits(x, old.dtype) == bits(y, old.dtype)
                }
                (x, y) => x == y,
            };
            is_same_primitive
                && (old.dtype, old.live_out, old.isolated)
                    == (new.dtype, new.live_out, new.isolated)
                && old.inputs.iter().eq(&new.inputs)
                && old.shape.iter().eq(new.shape.iter())
        };
        let is_alike = traced.nodes.len() == graph.nodes.len()
            && traced.nodes.iter().zip(&graph.nodes).all(is_alike);
        for &(scalar, node) in self.parameters.iter().filter(|_| is_alike) {
            if let Primitive::Parameter(value) = graph.nodes[node].primitive {
                self.scalars[scalar] = bits(value, graph.nodes[node].dtype);
            }
        }
        is_alike
    }

    /// If a step has its node's elements in another order, the view of them that the node is.
    pub fn permutation(&self, step: usize) -> Option<&Geometry> {
        self.permuted.get(&step)
    }

    /// Whether a step has its node's elements, and is not one on the way to them.
    pub fn is_whole(&self, step: usize) -> bool {
        self.nodes.get(step + 1) != Some(&self.nodes[step])
    }
}

/// Sizes and strides, outermost first.
type Runs = SmallVec<[(usize, usize); 4]>;
type Axes = SmallVec<[SizeId; 4]>;

struct Capture<'a> {
    nodes: &'a [Node],
    /// See [`Rewritten::permuted`](crate::rewrite::Rewritten::permuted).
    permuted: &'a FxHashMap<usize, Geometry>,
    target: &'a Capabilities,
    step_of: Vec<usize>,
    trace: Trace,
}

impl Capture<'_> {
    /// Adds the steps for a node, and returns the one that has its elements.
    fn node(&mut self, position: usize) -> usize {
        let nodes = self.nodes;
        let node = &nodes[position];
        let (dtype, shape) = (node.dtype, &node.shape);
        let input = |at: usize| &nodes[node.inputs[at]].shape;
        let mut inputs = SmallVec::<[usize; 3]>::from_slice(&node.inputs);
        inputs.iter_mut().for_each(|at| *at = self.step_of[*at]);
        let (mut axes, mut choice) = (Axes::new(), Choice::None);
        let op = match node.primitive {
            Primitive::Input => Op::Input,
            Primitive::Constant(scalar) => Op::Constant(bits(scalar, dtype)),
            Primitive::Parameter(scalar) => {
                self.trace
                    .parameters
                    .push((self.trace.scalars.len(), position));
                Op::Parameter(self.scalar(bits(scalar, dtype)))
            }
            Primitive::Iota => Op::Iota,
            Primitive::Unary(op) => Op::Unary(op),
            Primitive::Binary(op) => Op::Binary(op),
            Primitive::Select => Op::Select,
            Primitive::Cast => Op::Cast,
            Primitive::Bitcast => Op::Bitcast,
            Primitive::Materialize => Op::Materialize,
            Primitive::Dequantize(format) => Op::Dequantize(format),
            Primitive::Check(ref check) => Op::Check(self.check(position, check)),
            Primitive::View(ref layout) => {
                if !node.live_out && layout.only_reshapes(shape, input(0)) {
                    return inputs[0];
                }
                Op::View(self.layout(layout, shape, &nodes[node.inputs[0]], &mut axes))
            }
            Primitive::Write(ref layout) => {
                let window = self.layout(layout, input(1), node, &mut axes);
                choice = self.window(&window, &axes, shape.numel(), layout.offset);
                Op::Write(window)
            }
            Primitive::Gather { axis } => {
                axes = self.slices(input(0), axis, input(1));
                Op::Gather { axis: 1 }
            }
            Primitive::Scatter { axis, combine } => {
                axes = self.slices(shape, axis, input(1));
                Op::Scatter { axis: 1, combine }
            }
            Primitive::Reduce { op, axes } => {
                let sizes = input(0).iter().enumerate();
                let axes = sizes.map(|(axis, &size)| (size as u64, axes >> axis & 1 == 1));
                return self.reduce(position, op, inputs[0], axes.collect());
            }
            Primitive::Scan(op) => {
                axes = self.rows(shape);
                Op::Scan(op)
            }
            Primitive::ArgSort { descending } => {
                axes = self.rows(shape);
                Op::ArgSort { descending }
            }
            Primitive::Matmul(_) if shape[shape.len() - 2..].contains(&1) => {
                return self.matrix_vector(position);
            }
            Primitive::Matmul(precision) => {
                (axes, choice) = self.operands(position, &mut inputs);
                Op::Matmul(precision)
            }
            Primitive::Convolution(ref convolution) => {
                (axes, choice) = self.implicit_gemm(position, convolution, &mut inputs);
                Op::Matmul(convolution.precision)
            }
            Primitive::Attention { kind, scale } => {
                let scale = self.scalar(bits(scale, DType::F32));
                (axes, choice) = self.operands(position, &mut inputs);
                Op::Attention { kind, scale }
            }
        };
        let len = match op {
            Op::Input | Op::Constant(_) | Op::Parameter(_) | Op::Iota => self.size(shape.numel()),
            Op::View(_) | Op::Gather { .. } | Op::Dequantize(_) => self.size(shape.numel()),
            Op::Matmul(_) | Op::Attention { .. } => self.size(shape.numel()),
            _ => self.trace.steps[inputs[0]].len,
        };
        self.push(position, (op, axes, choice), inputs, dtype, len)
    }

    fn push(
        &mut self,
        position: usize,
        (op, axes, choice): (Op, Axes, Choice),
        inputs: SmallVec<[usize; 3]>,
        dtype: DType,
        len: SizeId,
    ) -> usize {
        self.trace.nodes.push(position);
        self.trace.steps.push(Step {
            op,
            inputs,
            dtype,
            len,
            axes,
            choice,
            live_out: false,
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

    fn scalar(&mut self, bits: u64) -> u64 {
        self.trace.scalars.push(bits);
        self.trace.scalars.len() as u64 - 1
    }

    fn check(&mut self, position: usize, check: &Check) -> Check<SizeId> {
        self.trace.checks.push(position);
        match *check {
            // Only the host's message tells these apart.
            Check::Divisor | Check::Holds(_) => Check::Divisor,
            Check::Index { bound, from_end } => Check::Index {
                bound: self.size(bound),
                from_end,
            },
        }
    }

    /// A view of this `shape`, whose merged axes are added to `axes`.
    fn layout(
        &mut self,
        layout: &Layout,
        shape: &Shape,
        base: &Node,
        axes: &mut Axes,
    ) -> Layout<SizeId, Option<Offset>> {
        let runs = merge_axes(shape, &layout.strides);
        let strides = runs.iter().map(|&(size, stride)| {
            axes.push(self.size(size));
            self.size(stride)
        });
        Layout {
            strides: strides.collect(),
            offset: self.offset(layout, shape, base),
        }
    }

    /// An offset is a parameter, so that slicing elsewhere compiles nothing. Where rows start at
    /// multiples of 4, or of 8 for the half types, that much is structure, so that vector loads stay possible.
    fn offset(&mut self, layout: &Layout, shape: &Shape, base: &Node) -> Option<Offset> {
        let axes = merge_axes(shape, &layout.strides);
        let moving = || axes.iter().filter(|(_, stride)| *stride != 0);
        let covered: usize = moving().map(|(size, _)| size).product();
        if layout.offset == 0 && covered == base.shape.numel() {
            return None;
        }
        let is_aligned = |&lanes: &usize| {
            moving().any(|(_, stride)| *stride == 1)
                && moving()
                    .all(|&(size, stride)| if stride == 1 { size } else { stride } % lanes == 0)
                && layout.offset.is_multiple_of(lanes)
                && base.shape.numel().is_multiple_of(lanes)
        };
        let widths = if base.dtype.is_half() {
            &[8, 4][..]
        } else {
            &[4]
        };
        let scale = widths.iter().copied().find(is_aligned).unwrap_or(1) as u64;
        let scalar = self.scalar(layout.offset as u64 / scale) as usize;
        Some(Offset { scalar, scale })
    }

    /// For a write's `window`, which has just been traced with these `axes`, in a base of `len`.
    fn window(
        &mut self,
        window: &Layout<SizeId, Option<Offset>>,
        axes: &Axes,
        len: usize,
        start: usize,
    ) -> Choice {
        let value = |id: SizeId| self.trace.sizes[id.0 as usize];
        let mut order: SmallVec<[u8; 8]> = (0..axes.len() as u8).collect();
        order.sort_by_key(|&axis| std::cmp::Reverse(value(window.strides[usize::from(axis)])));
        let runs = order.iter().map(|&axis| {
            (
                value(axes[usize::from(axis)]),
                value(window.strides[usize::from(axis)]),
            )
        });
        // Each digit's size in the window, its first value there, and how many values it has.
        let (mut digits, mut outer) = (SmallVec::<[_; 4]>::new(), len as u64);
        let is_box = runs.chain([(1, 1)]).all(|(size, stride)| {
            let (first, count) = (start as u64 % outer / stride, outer / stride);
            digits.push((size, first, count));
            std::mem::replace(&mut outer, stride).is_multiple_of(stride) && first + size <= count
        });
        let mut offset = |value: u64, scale: u64| Offset {
            scalar: self.scalar(value / scale) as usize,
            scale,
        };
        let start = match is_box {
            true => WindowStart::Digits(SmallVec::from_iter(digits.into_iter().map(
                |(size, first, count)| {
                    let is_aligned = [size, first, count].iter().all(|it| it.is_multiple_of(4));
                    (size < count).then(|| offset(first, if is_aligned { 4 } else { 1 }))
                },
            ))),
            false => WindowStart::Wrapped(
                window
                    .offset
                    .map(|it| offset(((len - start) % len) as u64, it.scale)),
            ),
        };
        Choice::Window(Box::new(Window { order, start }))
    }

    fn slices(&mut self, table: &Shape, axis: usize, index: &Shape) -> Axes {
        let [outer, inner] = [&table[..axis], &table[axis + 1..]].map(|it| it.iter().product());
        Axes::from([outer, table[axis], index.numel(), inner].map(|size| self.size(size)))
    }

    fn rows(&mut self, shape: &Shape) -> Axes {
        let length = shape.last().copied().unwrap_or(1);
        smallvec![self.size(shape.numel() / length), self.size(length)]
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
        let dtype = self.nodes[position].dtype;
        let inputs = SmallVec::from_elem(input, 1);
        if length == 1 {
            let (copy, len) = (plain(Op::Cast), self.trace.steps[input].len);
            return self.push(position, copy, inputs, dtype, len);
        }

        let mut tiling = Tiling::choose(
            rows,
            length,
            axes.last().is_some_and(|axis| axis.1),
            self.target,
        );
        if let Primitive::Matmul(_) = self.nodes[position].primitive {
            tiling = tiling.for_dot_products(rows, length, self.target);
        }
        let sizes = axes.iter().map(|axis| self.size(axis.0 as usize));
        let mask = (axes.iter().rev()).fold(0, |mask, axis| mask << 1 | u64::from(axis.1));
        let reduce = Op::Reduce { op, axes: mask };
        let reduce = (reduce, sizes.collect(), Choice::Tiling(tiling));
        let len = self.size((rows * tiling.parts) as usize);
        if tiling.parts == 1 {
            return self.push(position, reduce, inputs, dtype, len);
        }
        let partial = self.push(position, reduce, inputs, dtype.accumulator(), len);
        let axes = match tiling.along_rows {
            true => [(rows, false), (tiling.parts, true)],
            false => [(tiling.parts, true), (rows, false)],
        };
        self.reduce(position, op, partial, SmallVec::from_slice(&axes))
    }
}

/// A primitive that speaks of no axes.
fn plain(op: Op) -> (Op, Axes, Choice) {
    (op, Axes::new(), Choice::None)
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
