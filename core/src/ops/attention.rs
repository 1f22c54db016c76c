//! Scaled dot-product attention: flash attention where it applies, and otherwise two matmuls.

use super::conditional::diagonal_offsets;
use crate::autodiff::Record;
use crate::graph::{AttentionKind, AttentionPass, Causal, Primitive, Value};
use crate::{DType, Error, Generator, Operation, Result, Shape, Tensor, is_grad_enabled};

/// With fewer queries or keys than this, the scores are small and a tile would be mostly empty.
const FLASH_MIN_LENGTH: usize = 16;
/// With longer keys or values than this, the scores are small beside them, and a kernel's loop over
/// even one tile would be too long for some devices.
const FLASH_MAX_HEAD_DIM: usize = 1 << 16;

options! {
    /// The settings of [`scaled_dot_product_attention`].
    Attention {
        /// Bools that say which keys each query may see, or floats to add to the scores.
        mask: Option<Tensor> = None,
        /// Whether query `i` sees only keys `0..=i`.
        causal: bool = false,
        /// What scores are multiplied by, in place of one over the root of a key's size.
        scale: Option<f64> = None,
    }
}

/// `softmax(query @ keyᵀ * scale) @ value`, over the last two axes. A query that may see no key
/// gives zeros. `dropout` is applied to the weights with the given probability.
///
/// The scores are never stored, for the gradients either, unless there is dropout, the mask needs a
/// gradient, the type is float64, there are fewer than 16 queries or keys, or one of those or a
/// value has more than 65,536 elements.
#[track_caller]
pub fn scaled_dot_product_attention(
    query: &Tensor,
    key: &Tensor,
    value: &Tensor,
    options: &Attention,
    dropout: Option<(f64, &mut Generator)>,
) -> Result<Tensor> {
    let _op = Operation::enter("scaled_dot_product_attention");
    query.expect_float()?;
    key.expect_like(query)?;
    value.expect_like(query)?;
    let shapes = [query.shape(), key.shape(), value.shape()];
    let width = match shapes.map(|shape| shape.last_chunk()) {
        [Some([_, width]), Some([keys, depth]), Some([values, _])]
            if width == depth && keys == values =>
        {
            *width
        }
        _ => {
            let problem = "expected queries [.., l, e], keys [.., s, e] and values [.., s, v]";
            return Err(Error::shape(problem, &shapes));
        }
    };
    let scale = options.scale.unwrap_or(1.0 / (width as f64).sqrt());
    let [queries, keys] = [query, key].map(|input| input.shape()[input.rank() - 2]);
    let batch = batch_of(&shapes[..2])?;
    let scores = with_matrix(&batch, [queries, keys]);
    if let Some(mask) = &options.mask {
        mask.expect_on(query.device())?;
        if !mask.shape().expands_to(&scores) {
            let problem = "the mask does not broadcast to the scores";
            return Err(Error::shape(problem, &[mask.shape(), &scores]));
        }
        if mask.dtype() != DType::Bool {
            mask.expect_float()?;
        }
    }
    let needs_grad = |mask: &Tensor| mask.requires_grad() && is_grad_enabled();
    let is_flash = dropout.is_none()
        && !options.mask.as_ref().is_some_and(needs_grad)
        && query.dtype() != DType::F64
        && queries.min(keys) >= FLASH_MIN_LENGTH
        && width.max(value.shape()[value.rank() - 1]) <= FLASH_MAX_HEAD_DIM
        && [query, key, value].iter().all(|input| input.numel() > 0);
    match is_flash {
        true => flash_attention([query, key, value], &batch_of(&shapes)?, scale, options),
        false => unfused([query, key, value], scale, options, dropout),
    }
}

fn unfused(
    [query, key, value]: [&Tensor; 3],
    scale: f64,
    options: &Attention,
    dropout: Option<(f64, &mut Generator)>,
) -> Result<Tensor> {
    let wide = query.dtype().accumulator();
    let (queries, keys) = (query.to_dtype(wide)?, key.to_dtype(wide)?);
    let mut scores = queries.matmul(&keys.transpose(-2, -1)?)?.mul(scale)?;
    if options.causal {
        let matrix = scores.shape()[scores.rank() - 2..].into();
        let visible = diagonal_offsets(&scores.value(), &matrix).le(0.0);
        scores = Tensor::from_value(visible).if_else(&scores, f64::NEG_INFINITY)?;
    }
    scores = match &options.mask {
        None => scores,
        Some(mask) if mask.dtype() == DType::Bool => mask.if_else(&scores, f64::NEG_INFINITY)?,
        Some(mask) => (scores + mask.to_dtype(wide))?,
    };
    let mut weights = scores.softmax_over(1 << (scores.rank() - 1), true);
    if let Some((probability, generator)) = dropout {
        weights = weights.dropout(probability, generator)?;
    }
    weights
        .matmul(&value.to_dtype(wide)?)?
        .to_dtype(query.dtype())
}

fn flash_attention(
    inputs: [&Tensor; 3],
    batch: &Shape,
    scale: f64,
    options: &Attention,
) -> Result<Tensor> {
    let last = batch.len() + 1;
    let [query, key, value] = inputs.map(|input| -> Result<_> {
        let matrix = [2, 1].map(|back| input.shape()[input.rank() - back]);
        Ok(input.value_as(DType::F32, &with_matrix(batch, matrix).checked()?))
    });
    let (query, key, value) = (query?, key?, value?);
    let width = value.shape[last];
    query.shape.with(last, width).checked()?;
    let scores = Scores {
        left: query.clone(),
        right: key.mt(),
        scale,
        causal: options.causal.then_some(Causal::Lower),
        mask: options
            .mask
            .as_ref()
            .map(|mask| additive_mask(mask, last + 1)),
    };
    let statistics = is_grad_enabled() && inputs.iter().any(|input| input.requires_grad());
    let whole = scores.attention(AttentionPass::Forward { statistics }, &[&value]);
    if !statistics {
        return Ok(Tensor::from_value(whole.cast(inputs[0].dtype())));
    }
    let columns = |start, count| whole.viewed(|all| all.slice(last, start, count, 1));
    let (output, row_max, row_sum) = (columns(0, width), columns(width, 1), columns(width + 1, 1));
    let result = output.map(Primitive::Cast, inputs[0].dtype());

    let rule = move |grads: &[Option<Value>], needed: &[bool]| {
        // With the row sums divided out here, the kernels need only the row maxima.
        let Some(grad) = grads[0].as_ref().map(|grad| grad.upcast() / &row_sum) else {
            return Default::default();
        };
        let (delta, transposed) = ((&grad * &output).sum(1 << last), scores.transposed());
        let gradient = |input: usize| match input {
            0 => scores.attention(
                AttentionPass::BackwardDqDk,
                &[&key, &row_max, &grad, &value.mt(), &delta],
            ),
            1 => transposed.attention(
                AttentionPass::BackwardDqDk,
                &[&query, &row_max.mt(), &value, &grad.mt(), &delta.mt()],
            ),
            _ => transposed.attention(AttentionPass::BackwardDv, &[&grad, &row_max.mt()]),
        };
        (0..3).map(|at| needed[at].then(|| gradient(at))).collect()
    };
    Ok(Record::new("ScaledDotProductFlashAttentionBackward0")
        .joint(&inputs.map(Some), rule)
        .finish(result))
}

/// `scale · left · right + mask`, which is never stored.
struct Scores {
    left: Value,
    right: Value,
    scale: f64,
    causal: Option<Causal>,
    mask: Option<Value>,
}

impl Scores {
    fn transposed(&self) -> Self {
        Self {
            left: self.right.mt(),
            right: self.left.mt(),
            scale: self.scale,
            causal: self.causal.map(|_| Causal::Upper),
            mask: self.mask.as_ref().map(Value::mt),
        }
    }

    /// `others` are the inputs of [`Primitive::Attention`] between the scores' operands and the mask.
    fn attention(&self, pass: AttentionPass, others: &[&Value]) -> Value {
        let kind = AttentionKind {
            pass,
            causal: self.causal,
            masked: self.mask.is_some(),
        };
        let inputs = [
            &[&self.left, &self.right],
            others,
            self.mask.as_ref().as_slice(),
        ]
        .concat();
        let last = self.left.shape.len() - 1;
        let shape = (self.left.shape).with(last, others[0].shape[last] + kind.extra_columns());
        let scale = self.scale.into();
        let primitive = Primitive::Attention { kind, scale };
        Value::apply(&self.left.device, primitive, &inputs, DType::F32, shape)
    }
}

/// A mask as numbers to add, with `rank` axes and size 1 along those where it only repeats.
fn additive_mask(mask: &Tensor, rank: usize) -> Value {
    let places = mask.geometry().clone().without_repeats();
    let places = (mask.rank()..rank).fold(places, |places, _| places.unsqueeze(0));
    let mask = mask.stored_value().view(&places);
    match mask.dtype {
        DType::Bool => {
            let zeros = Value::constant(&mask.device, 0, DType::F32, &mask.shape);
            mask.select(&zeros, f64::NEG_INFINITY)
        }
        _ => mask.cast(DType::F32),
    }
}

/// What the axes before the last two of these shapes broadcast to.
fn batch_of(shapes: &[&Shape]) -> Result<Shape> {
    let mut batches = shapes.iter().map(|shape| &shape[..shape.len() - 2]);
    (batches.try_fold(Shape::default(), |all, next| all.broadcast(&next.into())))
        .map_err(|_| Error::shape("the batch axes do not broadcast", shapes))
}

fn with_matrix(batch: &Shape, matrix: [usize; 2]) -> Shape {
    batch.iter().copied().chain(matrix).collect()
}
