//! The methods of a tensor.

use std::ops::{Range, RangeInclusive};

use lockstep::*;

functions! {
    Tensor:
    fn backward(this: &Tensor) -> Result<()>;
    fn backward_with(this: &Tensor, upstream: Option<&Tensor>, retain_graph: bool) -> Result<()>;
    fn with_grad(this: Tensor) -> Result<Tensor>;
    fn requires_grad_(this: &Tensor, required: bool) -> Result<&Tensor>;
    fn requires_grad(this: &Tensor) -> bool;
    fn is_leaf(this: &Tensor) -> bool;
    fn grad(this: &Tensor) -> Option<Tensor>;
    fn set_grad(this: &Tensor, grad: Option<&Tensor>) -> Result<()>;
    fn retain_grad(this: &Tensor) -> Result<()>;
    fn detach(this: &Tensor) -> Tensor;
    fn gelu(this: &Tensor) -> Result<Tensor>;
    fn gelu_tanh(this: &Tensor) -> Result<Tensor>;
    fn silu(this: &Tensor) -> Result<Tensor>;
    fn log_sigmoid(this: &Tensor) -> Result<Tensor>;
    fn relu(this: &Tensor) -> Result<Tensor>;
    fn leaky_relu(this: &Tensor, slope: f64) -> Result<Tensor>;
    fn elu(this: &Tensor, alpha: f64) -> Result<Tensor>;
    fn softplus(this: &Tensor, beta: f64, threshold: f64) -> Result<Tensor>;
    fn add['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn sub['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn mul['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn div['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn floor_divide['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn trunc_divide['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn remainder['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn fmod['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn pow['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn maximum['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn minimum['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn if_else['a, 'b](
        this: &Tensor,
        then: impl Into<Operand<'a>>,
        otherwise: impl Into<Operand<'b>>,
    ) -> Result<Tensor>;
    fn masked_fill['a](
        this: &Tensor,
        mask: &Tensor,
        number: impl Into<Operand<'a>>,
    ) -> Result<Tensor>;
    fn clamp['a, 'b](
        this: &Tensor,
        low: impl Into<Operand<'a>>,
        high: impl Into<Operand<'b>>,
    ) -> Result<Tensor>;
    fn clamp_min['a](this: &Tensor, low: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn clamp_max['a](this: &Tensor, high: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn lerp['a](this: &Tensor, end: &Tensor, weight: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn tril(this: &Tensor, diagonal: i64) -> Result<Tensor>;
    fn triu(this: &Tensor, diagonal: i64) -> Result<Tensor>;
    fn cross_entropy(
        this: &Tensor,
        targets: &Tensor,
        options: impl Into<ClassLoss>,
    ) -> Result<Tensor>;
    fn nll_loss(this: &Tensor, targets: &Tensor, options: impl Into<ClassLoss>) -> Result<Tensor>;
    fn multi_margin_loss(
        this: &Tensor,
        targets: &Tensor,
        options: impl Into<MarginLoss>,
    ) -> Result<Tensor>;
    fn conv1d(
        this: &Tensor,
        weight: &Tensor,
        bias: Option<&Tensor>,
        options: &Conv,
    ) -> Result<Tensor>;
    fn conv2d(
        this: &Tensor,
        weight: &Tensor,
        bias: Option<&Tensor>,
        options: &Conv,
    ) -> Result<Tensor>;
    fn conv_transpose2d(
        this: &Tensor,
        weight: &Tensor,
        bias: Option<&Tensor>,
        options: &Conv,
    ) -> Result<Tensor>;
    fn normalize(this: &Tensor, p: f64, axes: impl Into<Axes>, least: f64) -> Result<Tensor>;
    fn cosine_similarity(this: &Tensor, other: &Tensor, axis: isize, least: f64) -> Result<Tensor>;
    fn dropout(this: &Tensor, probability: f64, generator: &mut Generator) -> Result<Tensor>;
    fn channel_dropout(
        this: &Tensor,
        probability: f64,
        generator: &mut Generator,
    ) -> Result<Tensor>;
    fn einsum(equation: &str, operands: &[impl AsRef<Tensor>]) -> Result<Tensor>;
    fn index_select(this: &Tensor, axis: isize, index: &Tensor) -> Result<Tensor>;
    fn embedding(this: &Tensor, index: &Tensor, padding: Option<i64>) -> Result<Tensor>;
    fn index_add(this: &Tensor, axis: isize, index: &Tensor, source: &Tensor) -> Result<Tensor>;
    fn index_copy['a](
        this: &Tensor,
        axis: isize,
        index: &Tensor,
        source: impl Into<Operand<'a>>,
    ) -> Result<Tensor>;
    fn gather(this: &Tensor, axis: isize, index: &Tensor) -> Result<Tensor>;
    fn scatter['a](
        this: &Tensor,
        axis: isize,
        index: &Tensor,
        source: impl Into<Operand<'a>>,
    ) -> Result<Tensor>;
    fn scatter_add(this: &Tensor, axis: isize, index: &Tensor, source: &Tensor) -> Result<Tensor>;
    fn one_hot(this: &Tensor, classes: usize) -> Result<Tensor>;
    fn get['a](this: &Tensor, indices: impl Into<Indices<'a>>) -> Result<Tensor>;
    fn set['a, 'b](
        this: &Tensor,
        indices: impl Into<Indices<'a>>,
        source: impl Into<Operand<'b>>,
    ) -> Result<&Tensor>;
    fn add_at['a, 'b](
        this: &Tensor,
        indices: impl Into<Indices<'a>>,
        source: impl Into<Operand<'b>>,
    ) -> Result<&Tensor>;
    fn unmask['a, I: Into<Indices<'a>>](
        this: &Tensor,
        indices: I,
    ) -> impl Future<Output = Result<Vec<Index>>> + use<I>;
    fn nonzero(this: &Tensor) -> impl Future<Output = Result<Tensor>> + use<>;
    fn unmask_blocking['a](this: &Tensor, indices: impl Into<Indices<'a>>) -> Result<Vec<Index>>;
    fn nonzero_blocking(this: &Tensor) -> Result<Tensor>;
    fn atan(this: &Tensor) -> Result<Tensor>;
    fn asin(this: &Tensor) -> Result<Tensor>;
    fn acos(this: &Tensor) -> Result<Tensor>;
    fn asinh(this: &Tensor) -> Result<Tensor>;
    fn acosh(this: &Tensor) -> Result<Tensor>;
    fn atanh(this: &Tensor) -> Result<Tensor>;
    fn erfc(this: &Tensor) -> Result<Tensor>;
    fn erfinv(this: &Tensor) -> Result<Tensor>;
    fn atan2(this: &Tensor, x: &Tensor) -> Result<Tensor>;
    fn cat(parts: &[impl AsRef<Tensor>], axis: isize) -> Result<Tensor>;
    fn stack(parts: &[impl AsRef<Tensor>], axis: isize) -> Result<Tensor>;
    fn split(this: &Tensor, size: usize, axis: isize) -> Result<Vec<Tensor>>;
    fn split_with_sizes(this: &Tensor, sizes: &[usize], axis: isize) -> Result<Vec<Tensor>>;
    fn chunk(this: &Tensor, count: usize, axis: isize) -> Result<Vec<Tensor>>;
    fn tensor_split(this: &Tensor, positions: &[i64], axis: isize) -> Result<Vec<Tensor>>;
    fn tensor_split_evenly(this: &Tensor, count: usize, axis: isize) -> Result<Vec<Tensor>>;
    fn unbind(this: &Tensor, axis: isize) -> Result<Vec<Tensor>>;
    fn repeat(this: &Tensor, counts: &[usize]) -> Result<Tensor>;
    fn repeat_interleave(this: &Tensor, count: usize, axis: isize) -> Result<Tensor>;
    fn flip(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn roll(this: &Tensor, shift: i64, axis: isize) -> Result<Tensor>;
    fn pad(this: &Tensor, widths: &[(i64, i64)], number: impl Into<Scalar>) -> Result<Tensor>;
    fn eq['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn ne['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn lt['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn le['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn gt['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn ge['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn logical_and['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn logical_or['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn logical_xor['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn bitwise_and['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn bitwise_or['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn bitwise_xor['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn bitwise_left_shift['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn bitwise_right_shift['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<Tensor>;
    fn logical_not(this: &Tensor) -> Result<Tensor>;
    fn bitwise_not(this: &Tensor) -> Result<Tensor>;
    fn isnan(this: &Tensor) -> Result<Tensor>;
    fn isinf(this: &Tensor) -> Result<Tensor>;
    fn isfinite(this: &Tensor) -> Result<Tensor>;
    fn isclose(this: &Tensor, other: &Tensor, relative: f64, absolute: f64) -> Result<Tensor>;
    fn mse_loss(this: &Tensor, target: &Tensor, reduce: Reduce) -> Result<Tensor>;
    fn l1_loss(this: &Tensor, target: &Tensor, reduce: Reduce) -> Result<Tensor>;
    fn smooth_l1_loss(this: &Tensor, target: &Tensor, beta: f64, reduce: Reduce) -> Result<Tensor>;
    fn binary_cross_entropy(this: &Tensor, target: &Tensor, reduce: Reduce) -> Result<Tensor>;
    fn binary_cross_entropy_with_logits(
        this: &Tensor,
        target: &Tensor,
        positive_weight: Option<&Tensor>,
        reduce: Reduce,
    ) -> Result<Tensor>;
    fn kl_div(this: &Tensor, target: &Tensor, reduce: Reduce) -> Result<Tensor>;
    fn matmul(this: &Tensor, other: &Tensor) -> Result<Tensor>;
    fn linear(this: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Result<Tensor>;
    fn layer_norm(
        this: &Tensor,
        features: &[usize],
        weight: Option<&Tensor>,
        bias: Option<&Tensor>,
        eps: f64,
    ) -> Result<Tensor>;
    fn rms_norm(
        this: &Tensor,
        features: &[usize],
        weight: Option<&Tensor>,
        eps: f64,
    ) -> Result<Tensor>;
    fn batch_norm(
        this: &Tensor,
        running: Option<(&Tensor, &Tensor)>,
        weight: Option<&Tensor>,
        bias: Option<&Tensor>,
        training: bool,
        momentum: f64,
        eps: f64,
    ) -> Result<Tensor>;
    fn group_norm(
        this: &Tensor,
        groups: usize,
        weight: Option<&Tensor>,
        bias: Option<&Tensor>,
        eps: f64,
    ) -> Result<Tensor>;
    fn nan_to_num(
        this: &Tensor,
        nan: f64,
        above: Option<f64>,
        below: Option<f64>,
    ) -> Result<Tensor>;
    fn argmax(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn argmin(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn max_with_index(this: &Tensor, axes: impl Into<Axes>) -> Result<(Tensor, Tensor)>;
    fn min_with_index(this: &Tensor, axes: impl Into<Axes>) -> Result<(Tensor, Tensor)>;
    fn argsort(this: &Tensor, axis: isize, descending: bool) -> Result<Tensor>;
    fn sort(this: &Tensor, axis: isize, descending: bool) -> Result<(Tensor, Tensor)>;
    fn topk(this: &Tensor, count: usize, axis: isize, largest: bool) -> Result<(Tensor, Tensor)>;
    fn cumsum(this: &Tensor, axis: isize) -> Result<Tensor>;
    fn cumprod(this: &Tensor, axis: isize) -> Result<Tensor>;
    fn max_pool2d(this: &Tensor, size: [usize; 2], options: &Pool) -> Result<Tensor>;
    fn avg_pool2d(this: &Tensor, size: [usize; 2], options: &Pool) -> Result<Tensor>;
    fn adaptive_avg_pool2d(this: &Tensor, size: [usize; 2]) -> Result<Tensor>;
    fn mish(this: &Tensor) -> Result<Tensor>;
    fn hard_sigmoid(this: &Tensor) -> Result<Tensor>;
    fn hard_swish(this: &Tensor) -> Result<Tensor>;
    fn lstm_step(
        this: &Tensor,
        state: (&Tensor, &Tensor),
        weight: &Tensor,
        bias: Option<&Tensor>,
    ) -> Result<(Tensor, Tensor)>;
    fn gru_step(
        this: &Tensor,
        hidden: &Tensor,
        weight: &Tensor,
        bias: Option<&Tensor>,
    ) -> Result<Tensor>;
    fn sum(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn mean(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn prod(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn max(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn min(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn any(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn all(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn var(this: &Tensor, axes: impl Into<Axes>, correction: f64) -> Result<Tensor>;
    fn std(this: &Tensor, axes: impl Into<Axes>, correction: f64) -> Result<Tensor>;
    fn logsumexp(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn norm(this: &Tensor, p: f64, axes: impl Into<Axes>) -> Result<Tensor>;
    fn extend(this: &Tensor, widths: &[(i64, i64)], border: Border) -> Result<Tensor>;
    fn interpolate(this: &Tensor, sizes: &[usize], options: &Resize) -> Result<Tensor>;
    fn rand(
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Tensor>;
    fn randn(
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Tensor>;
    fn randint(
        range: Range<i64>,
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Tensor>;
    fn randperm(count: usize, device: &Device, generator: &mut Generator) -> Result<Tensor>;
    fn uniform_['t](
        this: &'t Tensor,
        low: f64,
        high: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn normal_['t](
        this: &'t Tensor,
        mean: f64,
        std: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn exponential_['t](
        this: &'t Tensor,
        rate: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn init_uniform_['t](
        this: &'t Tensor,
        fan: Fan,
        gain: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn init_normal_['t](
        this: &'t Tensor,
        fan: Fan,
        gain: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn init_orthogonal_['t](
        this: &'t Tensor,
        gain: f64,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn init_truncated_normal_['t](
        this: &'t Tensor,
        normal: (f64, f64),
        range: RangeInclusive<f64>,
        generator: &mut Generator,
    ) -> Result<&'t Tensor>;
    fn bernoulli(this: &Tensor, generator: &mut Generator) -> Result<Tensor>;
    fn multinomial(
        this: &Tensor,
        count: usize,
        replacement: bool,
        generator: &mut Generator,
    ) -> Result<Tensor>;
    fn softmax(this: &Tensor, axis: isize) -> Result<Tensor>;
    fn log_softmax(this: &Tensor, axis: isize) -> Result<Tensor>;
    fn exp(this: &Tensor) -> Result<Tensor>;
    fn expm1(this: &Tensor) -> Result<Tensor>;
    fn exp2(this: &Tensor) -> Result<Tensor>;
    fn log(this: &Tensor) -> Result<Tensor>;
    fn log1p(this: &Tensor) -> Result<Tensor>;
    fn log2(this: &Tensor) -> Result<Tensor>;
    fn log10(this: &Tensor) -> Result<Tensor>;
    fn sqrt(this: &Tensor) -> Result<Tensor>;
    fn rsqrt(this: &Tensor) -> Result<Tensor>;
    fn reciprocal(this: &Tensor) -> Result<Tensor>;
    fn sin(this: &Tensor) -> Result<Tensor>;
    fn cos(this: &Tensor) -> Result<Tensor>;
    fn tan(this: &Tensor) -> Result<Tensor>;
    fn sinh(this: &Tensor) -> Result<Tensor>;
    fn cosh(this: &Tensor) -> Result<Tensor>;
    fn tanh(this: &Tensor) -> Result<Tensor>;
    fn sigmoid(this: &Tensor) -> Result<Tensor>;
    fn erf(this: &Tensor) -> Result<Tensor>;
    fn floor(this: &Tensor) -> Result<Tensor>;
    fn ceil(this: &Tensor) -> Result<Tensor>;
    fn trunc(this: &Tensor) -> Result<Tensor>;
    fn round(this: &Tensor) -> Result<Tensor>;
    fn neg(this: &Tensor) -> Result<Tensor>;
    fn abs(this: &Tensor) -> Result<Tensor>;
    fn sign(this: &Tensor) -> Result<Tensor>;
    fn square(this: &Tensor) -> Result<Tensor>;
    fn view(this: &Tensor, sizes: impl Into<Sizes>) -> Result<Tensor>;
    fn reshape(this: &Tensor, sizes: impl Into<Sizes>) -> Result<Tensor>;
    fn flatten(this: &Tensor, first: isize, last: isize) -> Result<Tensor>;
    fn unflatten(this: &Tensor, axis: isize, sizes: impl Into<Sizes>) -> Result<Tensor>;
    fn squeeze(this: &Tensor, axes: impl Into<Axes>) -> Result<Tensor>;
    fn unsqueeze(this: &Tensor, axis: isize) -> Result<Tensor>;
    fn transpose(this: &Tensor, first: isize, second: isize) -> Result<Tensor>;
    fn t(this: &Tensor) -> Result<Tensor>;
    fn permute(this: &Tensor, order: &[isize]) -> Result<Tensor>;
    fn movedim(this: &Tensor, from: isize, to: isize) -> Result<Tensor>;
    fn expand(this: &Tensor, sizes: impl Into<Sizes>) -> Result<Tensor>;
    fn narrow(this: &Tensor, axis: isize, start: i64, length: usize) -> Result<Tensor>;
    fn select(this: &Tensor, axis: isize, index: i64) -> Result<Tensor>;
    fn unfold(this: &Tensor, axis: isize, size: usize, step: usize) -> Result<Tensor>;
    fn diagonal(this: &Tensor, offset: i64, first: isize, second: isize) -> Result<Tensor>;
    fn from_vec[T: Element](
        elements: Vec<T>,
        shape: impl Into<Shape>,
        device: &Device,
    ) -> Result<Tensor>;
    fn from_data(data: HostData, shape: impl Into<Shape>, device: &Device) -> Result<Tensor>;
    fn zeros(shape: impl Into<Shape>, dtype: DType, device: &Device) -> Result<Tensor>;
    fn ones(shape: impl Into<Shape>, dtype: DType, device: &Device) -> Result<Tensor>;
    fn full(
        shape: impl Into<Shape>,
        number: impl Into<Scalar>,
        dtype: DType,
        device: &Device,
    ) -> Result<Tensor>;
    fn zeros_like(this: &Tensor) -> Result<Tensor>;
    fn ones_like(this: &Tensor) -> Result<Tensor>;
    fn arange(
        start: impl Into<Scalar>,
        end: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: DType,
        device: &Device,
    ) -> Result<Tensor>;
    fn linspace(
        start: f64,
        end: f64,
        count: usize,
        dtype: DType,
        device: &Device,
    ) -> Result<Tensor>;
    fn eye(rows: usize, columns: usize, dtype: DType, device: &Device) -> Result<Tensor>;
    fn copy(this: &Tensor) -> Result<Tensor>;
    fn contiguous(this: &Tensor) -> Result<Tensor>;
    fn to_dtype(this: &Tensor, dtype: DType) -> Result<Tensor>;
    fn to_data(this: &Tensor) -> impl Future<Output = Result<HostData>> + use<>;
    fn to_vec[T: Element](this: &Tensor) -> impl Future<Output = Result<Vec<T>>> + use<T>;
    fn item[T: Element](this: &Tensor) -> impl Future<Output = Result<T>> + use<T>;
    fn to_device(this: &Tensor, device: &Device) -> impl Future<Output = Result<Tensor>> + use<>;
    fn to_data_blocking(this: &Tensor) -> Result<HostData>;
    fn to_vec_blocking[T: Element](this: &Tensor) -> Result<Vec<T>>;
    fn item_blocking[T: Element](this: &Tensor) -> Result<T>;
    fn to_device_blocking(this: &Tensor, device: &Device) -> Result<Tensor>;
    fn add_['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<&Tensor>;
    fn sub_['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<&Tensor>;
    fn mul_['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<&Tensor>;
    fn div_['a](this: &Tensor, other: impl Into<Operand<'a>>) -> Result<&Tensor>;
    fn copy_['t](this: &'t Tensor, source: &Tensor) -> Result<&'t Tensor>;
    fn fill_['a](this: &Tensor, number: impl Into<Operand<'a>>) -> Result<&Tensor>;
    fn zero_(this: &Tensor) -> Result<&Tensor>;
    fn shape(this: &Tensor) -> &Shape;
    fn rank(this: &Tensor) -> usize;
    fn numel(this: &Tensor) -> usize;
    fn size(this: &Tensor, axis: isize) -> Result<usize>;
    fn dtype(this: &Tensor) -> DType;
    fn device(this: &Tensor) -> &Device;
    fn strides(this: &Tensor) -> &[usize];
    fn storage_offset(this: &Tensor) -> usize;
    fn is_contiguous(this: &Tensor) -> bool;
    fn is(this: &Tensor, other: &Tensor) -> bool;
    fn shares_storage(this: &Tensor, other: &Tensor) -> bool;
}
