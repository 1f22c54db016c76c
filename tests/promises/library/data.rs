//! Fields and variants.

use std::sync::Arc;

use lockstep::parity::{Blame, Difference, Place, Report, Worst};
use lockstep::script::{Entry, Stream};
use lockstep::*;

fields! {
    Difference {
        place: Place,
        blame: Blame,
        kernel: String,
        operand_shapes: Vec<Vec<usize>>,
        shape: Vec<usize>,
        dtype: DType,
        index: Vec<usize>,
        reference: Scalar,
        candidate: Scalar,
        tolerance: f64,
        elements_differing: usize,
        reference_is_interpreted: bool,
        inputs_had_drifted: bool,
    }
    Place { op: &'static str, phase: Phase, file: String, line: u32 }
    Report {
        reference: String,
        candidate: String,
        agrees: bool,
        complete: bool,
        incomplete_because: Option<String>,
        operations_compared: u64,
        results_compared: u64,
        worst_error: Option<Worst>,
        near_ties: u64,
        results_drifted: u64,
        worst_drift: Option<Worst>,
        first_difference: Option<Difference>,
    }
    Worst { size: f64, place: Place }
    Adam { options: AdamOptions }
    AdamOptions {
        learning_rate: f64,
        betas: (f64, f64),
        eps: f64,
        weight_decay: f64,
        decoupled: bool,
    }
    Attention { mask: Option<Tensor>, causal: bool, scale: Option<f64> }
    ClassLoss {
        reduce: Reduce,
        weight: Option<Tensor>,
        ignore_index: Option<i64>,
        label_smoothing: f64,
    }
    Conv {
        stride: [usize; 2],
        padding: [usize; 2],
        dilation: [usize; 2],
        groups: usize,
        output_padding: [usize; 2],
    }
    MarginLoss { reduce: Reduce, weight: Option<Tensor>, margin: f64, squared: bool }
    Pool {
        stride: Option<[usize; 2]>,
        padding: [usize; 2],
        dilation: [usize; 2],
        ceil_mode: bool,
        count_padding: bool,
    }
    PrintOptions {
        precision: u8,
        threshold: usize,
        edge_items: usize,
        line_width: usize,
        scientific: Option<bool>,
    }
    Resize { mode: Interpolation, align_corners: bool, factors: Option<Vec<f64>> }
    Sgd { options: SgdOptions }
    SgdOptions {
        learning_rate: f64,
        momentum: f64,
        dampening: f64,
        weight_decay: f64,
        nesterov: bool,
    }
    Stats {
        driver_allocations: u64,
        driver_frees: u64,
        pool_hits: u64,
        device_bytes: u64,
        peak_device_bytes: u64,
        kernels_compiled: u64,
        kernel_launches: u64,
        plans_built: u64,
        plans_run: u64,
        device_reads: u64,
    }
}

variants! {
    Backend::Auto {}
    Backend::Cuda {}
    Backend::CudaCard { 0: usize }
    Backend::WebGpu {}
    Backend::Cpu {}
    Border::Reflect {}
    Border::Replicate {}
    Border::Circular {}
    DType::Bool {}
    DType::U8 {}
    DType::I8 {}
    DType::I16 {}
    DType::I32 {}
    DType::I64 {}
    DType::F16 {}
    DType::BF16 {}
    DType::F32 {}
    DType::F64 {}
    Error::Shape { op: Arc<Operation>, problem: String, shapes: Vec<Shape> }
    Error::Subscript { op: Arc<Operation>, problem: String, shapes: Vec<Shape> }
    Error::Argument { op: Arc<Operation>, problem: String }
    Error::Axis { op: Arc<Operation>, axis: isize, rank: usize }
    Error::Index { op: Arc<Operation>, index: i64, bound: usize }
    Error::DivisionByZero { op: Arc<Operation> }
    Error::TooManyElements { op: Arc<Operation>, limit: usize }
    Error::TooLarge { op: Arc<Operation>, bytes: u64, limit: u64 }
    Error::OutOfMemory { requested: u64, in_use: u64, cached: u64 }
    Error::Kernel { op: Arc<Operation>, message: String }
    Error::Device { 0: String }
    Fan::In {}
    Fan::Out {}
    Fan::Mean {}
    Index::At { 0: i64 }
    Index::Slice { start: Option<i64>, end: Option<i64>, step: i64 }
    Index::NewAxis {}
    Index::Bool { 0: bool }
    Index::Ellipsis {}
    Index::Tensor { 0: Tensor }
    Interpolation::Floor {}
    Interpolation::Nearest {}
    Interpolation::Linear {}
    Interpolation::Cubic {}
    Phase::Forward {}
    Phase::Gradient {}
    Reduce::None {}
    Reduce::Mean {}
    Reduce::Sum {}
    Scalar::Bool { 0: bool }
    Scalar::Int { 0: i64 }
    Scalar::Float { 0: f64 }
    Blame::Operation {}
    Blame::Kernel {}
    Entry::File { 0: u64 }
    Entry::Directory {}
    Stream::Out {}
    Stream::Error {}
}

/// These enums are exhaustive, so they can gain no variant.
fn matched(phase: Phase, scalar: Scalar, entry: Entry, stream: Stream) {
    let (Phase::Forward | Phase::Gradient) = phase;
    let (Scalar::Bool(_) | Scalar::Int(_) | Scalar::Float(_)) = scalar;
    let (Entry::File(_) | Entry::Directory) = entry;
    let (Stream::Out | Stream::Error) = stream;
}

fn any<T>() -> T {
    unimplemented!()
}
