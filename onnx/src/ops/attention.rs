//! Attention: the standard's operator, and that which an exporter took apart.

use lockstep_core::{
    Attention, DType, Result, Scalar, Shape, Tensor, scaled_dot_product_attention,
};

use super::call::{column, dims, ensure, lacks};
use super::movement::{concat, padded};
use super::{Call, Operator, Values, axis_of, multi, values};

pub(super) static STANDARD: &[Operator] = &[multi(
    "Attention",
    7,
    "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision",
    standard,
)];

/// A score that is replaced by less than this might as well have had it added.
const SWAMPS_ANY_SCORE: f64 = -1e30;

/// `[batch, tokens, heads * features]` as `[batch, heads, tokens, features]`.
pub(super) fn split_heads(x: &Tensor, heads: usize) -> Result<Tensor> {
    let [_, _, width] = dims(x)?;
    x.unflatten(2, [heads, width / heads.max(1)])?
        .transpose(1, 2)
}

pub(super) fn merge_heads(x: &Tensor) -> Result<Tensor> {
    x.transpose(1, 2)?.flatten(2, 3)
}

/// `tokens` after those of the cache, if there is one.
pub(super) fn appended(cache: Option<Tensor>, tokens: Tensor) -> Result<Tensor> {
    concat(cache.into_iter().chain([tokens]).collect(), 2)
}

/// How the products of queries and keys become weights.
#[derive(Default)]
pub(super) struct Scoring {
    pub scale: Option<f64>,
    /// Scores are squashed to within this of zero, unless it is zero.
    pub cap: f64,
    /// What is then added to them.
    mask: Option<Tensor>,
    /// Whether query `i` sees only the keys up to `i`.
    is_triangular: bool,
    /// For each head, a score that takes part in the softmax and has no value.
    pub sink: Option<Tensor>,
}

impl Scoring {
    /// With the attributes `scale` and `softcap`, for which zero means none.
    pub fn of(c: &Call) -> Result<Self> {
        Ok(Self {
            scale: Some(c.float("scale", 0.0)?).filter(|&scale| scale != 0.0),
            cap: c.float("softcap", 0.0)?,
            ..Self::default()
        })
    }

    /// Takes numbers to add, or bools that say which keys are seen.
    pub fn add(&mut self, mask: Tensor) -> Result<()> {
        let mask = match mask.dtype() {
            DType::Bool => mask.if_else(0.0, f64::NEG_INFINITY)?.to_dtype(DType::F32)?,
            dtype => mask.to_dtype(dtype.promote(DType::F32))?,
        };
        self.mask = Some(
            self.mask
                .take()
                .map_or(Ok(mask.clone()), |other| other.add(mask))?,
        );
        Ok(())
    }

    /// Has each query see only the keys up to its own, which is `offset` past its position.
    pub fn hide_future(
        &mut self,
        c: &Call,
        [queries, keys]: [usize; 2],
        offset: usize,
    ) -> Result<()> {
        match offset {
            _ if keys <= offset + 1 => {}
            0 => self.is_triangular = true,
            _ => self.add(
                c.count(keys)?
                    .le(column(&c.count(queries)?, 1)?.add(offset as i64)?)?,
            )?,
        }
        Ok(())
    }

    /// The scores of `[batch, heads, tokens, features]`: scaled, capped, masked, and as weights.
    fn stages(&self, query: &Tensor, key: &Tensor) -> Result<[Tensor; 4]> {
        let wide = query.dtype().accumulator();
        let key = for_each_head(key, query)?.to_dtype(wide)?;
        let scale = self.scale.unwrap_or((query.size(3)? as f64).sqrt().recip());
        let scaled = query
            .to_dtype(wide)?
            .matmul(&key.transpose(2, 3)?)?
            .mul(scale)?;
        let capped = match self.cap {
            0.0 => scaled.clone(),
            cap => scaled.div(cap)?.tanh()?.mul(cap)?,
        };
        let mut masked = self
            .mask
            .as_ref()
            .map_or(Ok(capped.clone()), |it| capped.add(it))?;
        let [batch, heads, queries, keys] = dims(&masked)?;
        if self.is_triangular {
            let is_seen = Tensor::ones([queries, keys], DType::Bool, query.device())?.tril(0)?;
            masked = is_seen.if_else(masked, f64::NEG_INFINITY)?;
        }
        let weights = match &self.sink {
            Some(sink) => {
                let sink = column(sink, 2)?.expand([batch, heads, queries, 1])?;
                Tensor::cat(&[&masked, &sink], 3)?
                    .softmax(3)?
                    .narrow(3, 0, keys)?
            }
            None => masked.softmax(3)?,
        };
        Ok([scaled, capped, masked, weights])
    }

    /// All are `[batch, heads, tokens, features]`, and there may be fewer heads of keys and values.
    pub fn attend(&self, query: &Tensor, key: &Tensor, value: &Tensor) -> Result<Tensor> {
        [query, key, value]
            .iter()
            .try_for_each(|it| dims::<4>(it).map(drop))?;
        if self.cap != 0.0 || self.sink.is_some() {
            let [.., weights] = self.stages(query, key)?;
            let values = for_each_head(value, query)?.to_dtype(weights.dtype())?;
            return weights.matmul(&values)?.to_dtype(query.dtype());
        }
        let options = (Attention::default()
            .scale(self.scale)
            .mask(self.mask.clone()))
        .causal(self.is_triangular)
        .grouped_heads(key.size(1)? != query.size(1)?);
        scaled_dot_product_attention(query, key, value, &options, None)
    }
}

/// Keys or values, repeated to have as many heads as `query`.
fn for_each_head(x: &Tensor, query: &Tensor) -> Result<Tensor> {
    x.repeat_interleave(query.size(1)? / x.size(1)?.max(1), 1)
}

fn standard(c: &Call) -> Result<Values> {
    let is_merged = c.input(0)?.rank() == 3;
    let tokens = |at, heads| match is_merged {
        true => split_heads(&c.input(at)?, c.size(heads)?),
        false => c.input(at),
    };
    let (query, past) = (tokens(0, "q_num_heads")?, c.optional(4)?);
    let offset = past.as_ref().map_or(Ok(0), |it| it.size(2))?;
    let key = appended(past, tokens(1, "kv_num_heads")?)?;
    let value = appended(c.optional(5)?, tokens(2, "kv_num_heads")?)?;
    let (queries, keys) = (query.size(2)?, key.size(2)?);

    let mut scoring = Scoring::of(c)?;
    if let Some(mask) = c.optional(3)? {
        let hidden = if mask.dtype() == DType::Bool {
            Scalar::Bool(false)
        } else {
            f64::NEG_INFINITY.into()
        };
        ensure(mask.size(-1)? <= keys, "the mask is longer than the keys")?;
        let missing = if c.opset < 24 {
            0
        } else {
            keys - mask.size(-1)?
        };
        scoring.add(padded(&mask, &[(0, missing as i64)], hidden)?)?;
    }
    if c.flag("is_causal")? {
        scoring.hide_future(c, [queries, keys], offset)?;
    }
    if let Some(lengths) = c.optional(6)? {
        scoring.add(c.count(keys)?.lt(column(&lengths, 3)?)?)?;
    }
    let result = scoring.attend(&query, &key, &value)?;
    let mut results = vec![
        if is_merged {
            merge_heads(&result)?
        } else {
            result
        },
        key.clone(),
        value,
    ];
    if c.wants(3) {
        let (mode, stages) = (
            c.int("qk_matmul_output_mode", 0)?,
            scoring.stages(&query, &key)?,
        );
        let stage = usize::try_from(mode).ok().and_then(|mode| stages.get(mode));
        results.push(
            stage
                .ok_or_else(|| lacks(format!("the output mode {mode}")))?
                .to_dtype(query.dtype())?,
        );
    }
    values(results)
}

/// One of an exporter's steps from the product of queries and keys to the weights.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// These three have one operand.
    Multiply,
    Divide,
    Add,
    /// Its operand is its result, which tells the shape.
    Reshape,
    /// Its operands are a condition, and what replaces a score unless the condition is this.
    KeepWhere(bool),
    /// Along this axis.
    Softmax(i64),
}

/// The product of the weights and the values, which are the first two inputs. The queries, the
/// transposed keys and the operands of the `links` follow.
///
/// The weights have only been described. If the links are a scale and a mask, flash attention takes
/// their place, and they are never computed.
pub(crate) fn exported_attention(c: &Call, links: &[Link]) -> Result<Tensor> {
    let (weights, value, query, key) = (c.input(0)?, c.input(1)?, c.input(2)?, c.input(3)?);
    let is_alike =
        |x: &Tensor| x.rank() >= 2 && x.dtype().is_float() && x.dtype() == weights.dtype();
    if [&query, &key, &value].into_iter().all(is_alike)
        && let Some(options) = fused(c, links, &query, &key)?
    {
        return scaled_dot_product_attention(
            &query,
            &key.transpose(-2, -1)?,
            &value,
            &options,
            None,
        );
    }
    weights.matmul(&value)
}

/// The scale and the mask that `links` amount to, if they do.
fn fused(c: &Call, links: &[Link], query: &Tensor, key: &Tensor) -> Result<Option<Attention>> {
    let batch = |x: &Tensor| Shape::from(&x.shape()[..x.rank() - 2]);
    let batch = batch(query).broadcast(&batch(key))?;
    let scores = Shape::from_iter(
        batch
            .iter()
            .copied()
            .chain([query.size(-2)?, key.size(-1)?]),
    );
    let (mut shape, mut scale, mut scoring, mut at) = (scores.clone(), 1.0, Scoring::default(), 4);
    for &link in links {
        let operand = c.value(at);
        let fits = |at| c.value(at).shape().is_ok_and(|it| it.expands_to(&shape));
        match link {
            Link::Multiply | Link::Divide
                if fits(at)
                    && let Some(number) = operand.number() =>
            {
                let factor = if matches!(link, Link::Divide) {
                    number.to_f64().recip()
                } else {
                    number.to_f64()
                };
                scale *= factor;
                scoring.mask = scoring.mask.map(|mask| mask.mul(factor)).transpose()?;
            }
            Link::Add if fits(at) => scoring.add(c.input(at)?)?,
            Link::Reshape => {
                let reshaped = |mask: Tensor| mask.expand(&shape)?.reshape(operand.shape()?);
                scoring.mask = scoring.mask.map(reshaped).transpose()?;
                shape = operand.shape()?.clone();
            }
            Link::KeepWhere(is_kept)
                if fits(at)
                    && fits(at + 1)
                    && let Some(fill) = c.value(at + 1).number()
                    && fill.to_f64() < SWAMPS_ANY_SCORE =>
            {
                let kept = scoring
                    .mask
                    .map_or_else(|| Tensor::zeros([], DType::F32, c.device), Ok)?;
                scoring.mask = Some(match is_kept {
                    true => c.input(at)?.if_else(kept, fill)?,
                    false => c.input(at)?.if_else(fill, kept)?,
                });
                at += 1;
            }
            Link::Softmax(axis) if axis_of(axis, shape.len())? as usize + 1 == shape.len() => {}
            _ => return Ok(None),
        }
        at += 1;
    }
    Ok((shape == scores).then(|| Attention::default().scale(scale).mask(scoring.mask)))
}
