//! Every other function and method.

use std::rc::Rc;

use lockstep::parity::{self, Report};
use lockstep::script::{Host, Interpreter, MemoryHost, Returned, ScriptError};
use lockstep::*;

functions! {
    lockstep:
    fn clip_grad_norm(parameters: &[impl AsRef<Tensor>], limit: f64, p: f64) -> Result<Tensor>;
    fn grad(
        outputs: &[(&Tensor, Option<&Tensor>)],
        inputs: &[&Tensor],
        retain_graph: bool,
    ) -> Result<Vec<Option<Tensor>>>;
    fn highway(a: &Tensor, b: &Tensor, gate: &Tensor) -> Result<Tensor>;
    fn hinge(scores: &Tensor, targets: &Tensor, margin: f64, axis: isize) -> Result<Tensor>;
    fn is_grad_enabled() -> bool;
    fn no_grad[T](body: impl FnOnce() -> T) -> T;
    fn open(backend: Backend) -> impl Future<Output = Result<Device>>;
    fn open_blocking(backend: Backend) -> Result<Device>;
    fn scaled_dot_product_attention(
        query: &Tensor,
        key: &Tensor,
        value: &Tensor,
        options: &Attention,
        dropout: Option<(f64, &mut Generator)>,
    ) -> Result<Tensor>;
}

functions! {
    parity:
    fn compare[T](
        reference: &Device,
        candidate: &Device,
        program: impl Fn(&Device) -> Result<T>,
    ) -> Result<Report>;
}

functions! {
    DType:
    fn size(this: DType) -> usize;
    fn is_float(this: DType) -> bool;
    fn promote(this: DType, other: DType) -> DType;
    fn name(this: DType) -> &'static str;
}

functions! {
    Reduce:
    fn apply(this: Reduce, losses: &Tensor) -> Result<Tensor>;
}

functions! {
    Scalar:
    fn dtype(this: Scalar) -> DType;
    fn to_f64(this: Scalar) -> f64;
    fn to_i64(this: Scalar) -> i64;
    fn cast(this: Scalar, dtype: DType) -> Scalar;
}

functions! {
    Interpreter:
    fn new(device: Device, host: Rc<dyn Host>, argv: Vec<String>) -> Interpreter;
    fn run(
        this: &mut Interpreter,
        file_name: &str,
        source: &str,
    ) -> impl Future<Output = Result<(), ScriptError>>;
    fn run_as(
        this: &mut Interpreter,
        name: &str,
        file_name: &str,
        source: &str,
    ) -> impl Future<Output = Result<(), ScriptError>>;
    fn call(
        this: &mut Interpreter,
        name: &str,
    ) -> impl Future<Output = Result<Returned, ScriptError>>;
}

functions! {
    MemoryHost:
    fn new(print: impl Fn(script::Stream, &str) + 'static, clock: impl Fn() -> f64 + 'static) -> MemoryHost;
    fn add_file(this: &MemoryHost, path: &str, bytes: impl Into<Vec<u8>>);
}

functions! {
    Returned:
    fn tensors(this: &Returned) -> Vec<Tensor>;
}

functions! {
    ScriptError:
    fn file(this: &ScriptError) -> Option<&str>;
    fn line(this: &ScriptError) -> Option<u32>;
    fn exit_status(this: &ScriptError) -> i32;
}

functions! {
    Stream:
    fn new(device: &Device) -> Stream;
    fn run[T](this: &Stream, work: impl FnOnce() -> Result<T>) -> Result<T>;
    fn synchronize(this: &Stream) -> impl Future<Output = Result<()>>;
    fn synchronize_blocking(this: &Stream) -> Result<()>;
}

functions! {
    Adam:
    fn new(parameters: impl IntoIterator<Item: AsRef<Tensor>>, options: AdamOptions) -> Adam;
}

functions! {
    AdamOptions:
    fn learning_rate(this: AdamOptions, learning_rate: f64) -> AdamOptions;
    fn betas(this: AdamOptions, betas: (f64, f64)) -> AdamOptions;
    fn eps(this: AdamOptions, eps: f64) -> AdamOptions;
    fn weight_decay(this: AdamOptions, weight_decay: f64) -> AdamOptions;
    fn decoupled(this: AdamOptions, decoupled: bool) -> AdamOptions;
    fn adamw() -> AdamOptions;
}

functions! {
    Attention:
    fn mask(this: Attention, mask: impl Into<Option<Tensor>>) -> Attention;
    fn causal(this: Attention, causal: bool) -> Attention;
    fn scale(this: Attention, scale: impl Into<Option<f64>>) -> Attention;
}

functions! {
    Axes:
    fn keep(axes: impl Into<Axes>) -> Axes;
}

functions! {
    ClassLoss:
    fn reduce(this: ClassLoss, reduce: Reduce) -> ClassLoss;
    fn weight(this: ClassLoss, weight: impl Into<Option<Tensor>>) -> ClassLoss;
    fn ignore_index(this: ClassLoss, ignore_index: impl Into<Option<i64>>) -> ClassLoss;
    fn label_smoothing(this: ClassLoss, label_smoothing: f64) -> ClassLoss;
}

functions! {
    Conv:
    fn stride(this: Conv, stride: [usize; 2]) -> Conv;
    fn padding(this: Conv, padding: [usize; 2]) -> Conv;
    fn dilation(this: Conv, dilation: [usize; 2]) -> Conv;
    fn groups(this: Conv, groups: usize) -> Conv;
    fn output_padding(this: Conv, output_padding: [usize; 2]) -> Conv;
}

functions! {
    Device:
    fn cpu() -> Device;
    fn backend(this: &Device) -> &'static str;
    fn name(this: &Device) -> &str;
    fn driver(this: &Device) -> &str;
    fn advice(this: &Device) -> Option<&str>;
    fn stats(this: &Device) -> Stats;
    fn limit_memory(this: &Device, bytes: Option<u64>);
    fn submit(this: &Device) -> impl Future<Output = Result<()>>;
    fn synchronize(this: &Device) -> impl Future<Output = Result<()>>;
    fn submit_blocking(this: &Device) -> Result<()>;
    fn synchronize_blocking(this: &Device) -> Result<()>;
}

functions! {
    Generator:
    fn new(seed: u64) -> Generator;
    fn seed(this: &Generator) -> u64;
    fn next_u64(this: &mut Generator) -> u64;
    fn to_bytes(this: &Generator) -> Vec<u8>;
    fn from_bytes(bytes: &[u8]) -> Option<Generator>;
}

functions! {
    HostData:
    fn from_vec[T: Element](elements: Vec<T>) -> HostData;
    fn from_bytes(dtype: DType, bytes: &[u8]) -> HostData;
    fn from_scalars(dtype: DType, numbers: &[Scalar]) -> Result<HostData>;
    fn fill_with[E: From<Error>](
        dtype: DType,
        len: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<HostData, E>;
    fn dtype(this: &HostData) -> DType;
    fn len(this: &HostData) -> usize;
    fn is_empty(this: &HostData) -> bool;
    fn bytes(this: &HostData) -> &[u8];
    fn as_slice[T: Element](this: &HostData) -> Option<&[T]>;
    fn get(this: &HostData, position: usize) -> Option<Scalar>;
    fn scalars(this: &HostData) -> impl ExactSizeIterator<Item = Scalar>;
}

functions! {
    MarginLoss:
    fn reduce(this: MarginLoss, reduce: Reduce) -> MarginLoss;
    fn weight(this: MarginLoss, weight: impl Into<Option<Tensor>>) -> MarginLoss;
    fn margin(this: MarginLoss, margin: f64) -> MarginLoss;
    fn squared(this: MarginLoss, squared: bool) -> MarginLoss;
}

functions! {
    Operation:
    fn name(this: &Operation) -> &'static str;
    fn site(this: &Operation) -> &Site;
    fn phase(this: &Operation) -> Phase;
}

functions! {
    Pool:
    fn stride(this: Pool, stride: impl Into<Option<[usize; 2]>>) -> Pool;
    fn padding(this: Pool, padding: [usize; 2]) -> Pool;
    fn dilation(this: Pool, dilation: [usize; 2]) -> Pool;
    fn ceil_mode(this: Pool, ceil_mode: bool) -> Pool;
    fn count_padding(this: Pool, count_padding: bool) -> Pool;
}

functions! {
    PrintOptions:
    fn format(this: &PrintOptions, data: &HostData, shape: &Shape, notes: &[&str]) -> String;
}

functions! {
    Resize:
    fn mode(this: Resize, mode: Interpolation) -> Resize;
    fn align_corners(this: Resize, align_corners: bool) -> Resize;
    fn factors(this: Resize, factors: impl Into<Option<Vec<f64>>>) -> Resize;
}

functions! {
    Sgd:
    fn new(parameters: impl IntoIterator<Item: AsRef<Tensor>>, options: SgdOptions) -> Sgd;
}

functions! {
    SgdOptions:
    fn learning_rate(this: SgdOptions, learning_rate: f64) -> SgdOptions;
    fn momentum(this: SgdOptions, momentum: f64) -> SgdOptions;
    fn dampening(this: SgdOptions, dampening: f64) -> SgdOptions;
    fn weight_decay(this: SgdOptions, weight_decay: f64) -> SgdOptions;
    fn nesterov(this: SgdOptions, nesterov: bool) -> SgdOptions;
}

functions! {
    Shape:
    fn numel(this: &Shape) -> usize;
}

functions! {
    Site:
    fn file(this: &Site) -> &str;
    fn line(this: &Site) -> u32;
}
