//! ONNX Runtime's attention operators, which its optimiser and its model builder write.

use lockstep_core::{DType, Result, Shape, Tensor};

use super::attention::{Scoring, appended, merge_heads, split_heads};
use super::call::{column, dims, ensure, lacks, shape_of, size_of};
use super::movement::padded;
use super::quantized_products::{Operands, rescaled_product};
use super::rotary::{angles_at, rotate};
use super::{Call, Operator, Values, multi, values};

pub(super) static MICROSOFT: &[Operator] = &[
    multi(
        "Attention",
        6,
        "mask_filter_value num_heads qkv_hidden_sizes scale unidirectional",
        |c| projected(c, c.input(0)?.matmul(&c.input(1)?)?, [3, 4], c.optional(5)?),
    ),
    multi(
        "GroupQueryAttention",
        12,
        "do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale \
         smooth_softmax softcap",
        grouped,
    )
    .reading(&[5, 6]),
    multi(
        "MultiHeadAttention",
        8,
        "mask_filter_value num_heads scale unidirectional",
        multi_head,
    ),
    multi(
        "QAttention",
        9,
        "mask_filter_value num_heads scale unidirectional",
        |c| {
            let operands = Operands {
                a: [0, 3, 6],
                b: [1, 4, 7],
            };
            projected(c, rescaled_product(c, operands)?, [5, 8], None)
        },
    ),
];

/// Attention over the keys and values of the cache and of the new tokens. It gives those too.
fn cached(
    c: &Call,
    [query, key, value]: [Tensor; 3],
    [past_key, past_value]: [Option<Tensor>; 2],
    [mask, bias]: [Option<Tensor>; 2],
) -> Result<[Tensor; 3]> {
    let (key, value) = (appended(past_key, key)?, appended(past_value, value)?);
    let ([batch, _, queries, _], [_, _, keys, _]) = (dims(&query)?, dims(&key)?);
    let mut scoring = Scoring::of(c)?;
    if let Some(mask) = mask {
        let is_seen = match mask.shape()[..] {
            [lengths] if lengths == batch => c.count(keys)?.lt(column(&mask, 3)?)?,
            [_, _] => mask.gt(0)?.unsqueeze(1)?.unsqueeze(1)?,
            [_, _, _] => mask.gt(0)?.unsqueeze(1)?,
            _ => return Err(lacks(format!("a mask of the shape {}", mask.shape()))),
        };
        scoring.add(is_seen.if_else(0.0, c.float("mask_filter_value", -10_000.0)?)?)?;
    }
    bias.map(|bias| scoring.add(bias)).transpose()?;
    if c.flag("unidirectional")? {
        scoring.hide_future(c, [queries, keys], keys.saturating_sub(queries))?;
    }
    Ok([
        merge_heads(&scoring.attend(&query, &key, &value)?)?,
        key,
        value,
    ])
}

/// Attention over a `projection` that has the queries, keys and values side by side, and still
/// lacks its bias. The mask and the cache are the inputs at these places.
fn projected(
    c: &Call,
    projection: Tensor,
    [mask, past]: [usize; 2],
    bias: Option<Tensor>,
) -> Result<Values> {
    let (all, heads) = (c.plus(projection, 2)?, c.size("num_heads")?);
    let third = Shape::from([all.size(-1)? / 3; 3]);
    let widths = c.ints("qkv_hidden_sizes")?.map_or(Ok(third), shape_of)?;
    let tokens = three(&all, &widths, [heads; 3])?;
    let past = |part| {
        c.optional(past)?
            .map(|both| both.select(0, part))
            .transpose()
    };
    let [result, key, value] = cached(c, tokens, [past(0)?, past(1)?], [c.optional(mask)?, bias])?;
    match c.wants(1) {
        true => values([result, Tensor::stack(&[key, value], 0)?]),
        false => values([result]),
    }
}

/// The queries, keys and values that lie side by side in `all`.
fn three(all: &Tensor, widths: &[usize], heads: [usize; 3]) -> Result<[Tensor; 3]> {
    ensure(
        widths.len() == 3,
        "expected the widths of the queries, the keys and the values",
    )?;
    let parts = all.split_with_sizes(widths, -1)?;
    let part = |at: usize| split_heads(&parts[at], heads[at]);
    Ok([part(0)?, part(1)?, part(2)?])
}

fn multi_head(c: &Call) -> Result<Values> {
    if !c.is_given(2) {
        return Err(lacks("queries, keys and values that are packed together"));
    }
    let (heads, bias, mut start) = (c.size("num_heads")?, c.optional(3)?, 0);
    let mut tokens = |at| match c.input(at)? {
        // Those of an encoder, from an earlier run, which have had their bias.
        x if x.rank() == 4 && at > 0 => Ok(x),
        x => {
            let width = x.size(-1)?;
            let own = bias
                .as_ref()
                .map(|all| all.narrow(0, start, width))
                .transpose()?;
            start += width as i64;
            split_heads(&own.map_or(Ok(x.clone()), |own| x.add(own))?, heads)
        }
    };
    let tokens = [tokens(0)?, tokens(1)?, tokens(2)?];
    values(cached(
        c,
        tokens,
        [c.optional(6)?, c.optional(7)?],
        [c.optional(4)?, c.optional(5)?],
    )?)
}

/// Where each sequence of a batch is in a cache.
struct Places {
    /// How many tokens each has had before these, and how many it has with them.
    starts: Vec<i64>,
    ends: Vec<i64>,
    /// How many the cache has room for, after this step.
    capacity: usize,
}

impl Places {
    fn of(c: &Call, [batch, tokens]: [usize; 2]) -> Result<Self> {
        let total = size_of(c.integer(6)?)?;
        let capacity = c
            .optional(3)?
            .map_or(Ok(0), |past| past.size(2))?
            .max(total);
        let ends = Vec::from_iter(c.known(5)?.ints().iter().map(|last| last.saturating_add(1)));
        // A first prompt may be padded at its end.
        let start = |end: &i64| {
            if total == tokens {
                0
            } else {
                end - tokens as i64
            }
        };
        let fits = |end: &i64| (0..=capacity as i64).contains(end) && start(end) >= 0;
        ensure(
            ends.len() == batch && ends.iter().all(fits),
            "seqlens_k does not suit the tokens and the cache",
        )?;
        Ok(Self {
            starts: ends.iter().map(start).collect(),
            ends,
            capacity,
        })
    }

    /// Whether every sequence's new tokens are the cache's last.
    fn are_last(&self, tokens: usize) -> bool {
        let all = self.starts.iter().zip(&self.ends);
        all.into_iter()
            .all(|(&start, &end)| [start + tokens as i64, end] == [self.capacity as i64; 2])
    }

    /// `[batch, tokens]`, or one row for all.
    fn positions(&self, c: &Call, tokens: usize) -> Result<Tensor> {
        match self.starts[..] {
            [start] => c.count(tokens)?.add(start)?.unsqueeze(0),
            _ => c.count(tokens)?.add(Tensor::from_vec(
                self.starts.clone(),
                [self.starts.len(), 1],
                c.device,
            )?),
        }
    }

    /// The cache `past`, with the `new` keys or values at their places.
    fn stored(&self, c: &Call, past: Option<Tensor>, new: Tensor) -> Result<Tensor> {
        let ([_, _, tokens, _], had) = (dims(&new)?, past.as_ref().map_or(Ok(0), |it| it.size(2))?);
        if self.are_last(tokens) && had + tokens == self.capacity {
            return appended(past, new);
        }
        let past = past.map_or_else(|| new.narrow(2, 0, 0), Ok)?;
        let grown = padded(&past, &[(0, 0), (0, (self.capacity - had) as i64)], 0)?;
        let places = self.positions(c, tokens)?.unsqueeze(1)?.unsqueeze(3)?;
        grown.scatter(2, &places.expand(new.shape())?, new)
    }
}

/// Causal attention over a cache, in which several heads of queries share one of keys and values.
fn grouped(c: &Call) -> Result<Values> {
    let (heads, shared) = (c.size("num_heads")?, c.size("kv_num_heads")?);
    let (first, counts) = (c.input(0)?, [heads, shared, shared]);
    let [batch, tokens, width] = dims(&first)?;
    let [mut query, mut key, value] = match c.is_given(1) {
        true => [
            split_heads(&first, heads)?,
            split_heads(&c.input(1)?, shared)?,
            split_heads(&c.input(2)?, shared)?,
        ],
        false => three(
            &first,
            &counts.map(|count| count * (width / (heads + 2 * shared))),
            counts,
        )?,
    };
    let places = Places::of(c, [batch, tokens])?;
    if c.flag("do_rotary")? {
        let positions = c
            .optional(9)?
            .map_or_else(|| places.positions(c, tokens), Ok)?;
        let (angles, is_interleaved) =
            (angles_at(c, 7, &positions)?, c.flag("rotary_interleaved")?);
        (query, key) = (
            rotate(&query, &angles, is_interleaved)?,
            rotate(&key, &angles, is_interleaved)?,
        );
    }
    let (key, value) = (
        places.stored(c, c.optional(3)?, key)?,
        places.stored(c, c.optional(4)?, value)?,
    );

    // No query sees past the longest sequence.
    let keys = places.ends.iter().max().map_or(0, |&end| end as usize);
    let (window, mut scoring) = (c.int("local_window_size", -1)?, Scoring::of(c)?);
    let is_even = places
        .ends
        .iter()
        .zip(&places.starts)
        .all(|(&end, &start)| [end, start + tokens as i64] == [keys as i64; 2]);
    if is_even && !(1..keys as i64).contains(&window) {
        scoring.hide_future(c, [tokens, keys], keys.saturating_sub(tokens))?;
    } else {
        let own = places.positions(c, tokens)?.unsqueeze(1)?.unsqueeze(3)?;
        let (others, ends) = (
            c.count(keys)?,
            Tensor::from_vec(places.ends, [batch, 1, 1, 1], c.device)?,
        );
        let ages = own.sub(&others)?;
        let is_recent = ages.lt(if window > 0 { window } else { i64::MAX })?;
        scoring.add(
            ages.ge(0)?
                .logical_and(is_recent)?
                .logical_and(others.lt(ends)?)?,
        )?;
    }
    c.optional(10)?
        .map(|bias| scoring.add(bias.narrow(-1, 0, keys)?))
        .transpose()?;
    scoring.sink = match c.optional(11)? {
        None if c.int("smooth_softmax", 0)? == 1 => Some(Tensor::zeros([1], DType::F32, c.device)?),
        sink => sink,
    };
    let result = scoring.attend(&query, &key.narrow(2, 0, keys)?, &value.narrow(2, 0, keys)?)?;
    values([merge_heads(&result)?, key, value])
}
