//! Rotary position embeddings.

use lockstep_core::{Result, Tensor};

use super::attention::{merge_heads, split_heads};
use super::call::{dims, lacks, size_of};
use super::{Call, Operator, op};

pub(super) static STANDARD: &[Operator] = &[op(
    "RotaryEmbedding",
    4,
    "interleaved num_heads rotary_embedding_dim",
    |c| {
        let positions = c.optional(3)?;
        let angles = |at| {
            positions
                .as_ref()
                .map_or(c.input(at), |it| c.input(at)?.embedding(it, None))
        };
        embed(c, [angles(1)?, angles(2)?])
    },
)];

pub(super) static MICROSOFT: &[Operator] = &[op(
    "RotaryEmbedding",
    4,
    "interleaved is_packed_batching num_heads rotary_embedding_dim scale",
    |c| {
        c.only("is_packed_batching", 0)?;
        if c.float("scale", 1.0)? != 1.0 {
            return Err(lacks("a scale for rotary embeddings"));
        }
        let mut positions = c.input(1)?;
        // A lone position is that of the first token.
        if positions.rank() < 2 {
            positions = positions
                .add(c.count(c.input(0)?.size(-2)?)?)?
                .unsqueeze(0)?;
        }
        embed(c, angles_at(c, 2, &positions)?)
    },
)];

/// The rows for `positions` of the tables of cosines and sines, which are inputs `first` and the
/// next.
pub(super) fn angles_at(c: &Call, first: usize, positions: &Tensor) -> Result<[Tensor; 2]> {
    let rows = |at| c.input(at)?.embedding(positions, None);
    Ok([rows(first)?, rows(first + 1)?])
}

/// Rotates input 0, whose heads may be merged.
fn embed(c: &Call, mut angles: [Tensor; 2]) -> Result<Tensor> {
    let (x, is_interleaved) = (c.input(0)?, c.flag("interleaved")?);
    if let width @ 1.. = size_of(c.int("rotary_embedding_dim", 0)?)? {
        for table in &mut angles {
            *table = table.narrow(-1, 0, width / 2)?;
        }
    }
    if x.rank() == 4 {
        return rotate(&x, &angles, is_interleaved);
    }
    let heads = match size_of(c.int("num_heads", 0)?)? {
        0 => x.size(-1)? / (2 * angles[0].size(-1)?).max(1),
        heads => heads,
    };
    merge_heads(&rotate(&split_heads(&x, heads)?, &angles, is_interleaved)?)
}

/// Turns pairs of the features of `[batch, heads, tokens, features]` by the angles whose cosines
/// and sines are `[batch, tokens, pairs]`. Features past those pairs stay as they are.
pub(super) fn rotate(
    x: &Tensor,
    [cosines, sines]: &[Tensor; 2],
    is_interleaved: bool,
) -> Result<Tensor> {
    let ([_, _, _, features], [_, _, pairs]) = (dims(x)?, dims(cosines)?);
    // An axis of size 2 runs over the members of a pair. Flipping it swaps them, with no copy.
    let (sizes, member) = if is_interleaved {
        ([pairs, 2], -1)
    } else {
        ([2, pairs], -2)
    };
    let paired = x.narrow(3, 0, 2 * pairs)?.unflatten(3, sizes)?;
    let spread = |table: &Tensor| table.to_dtype(x.dtype())?.unsqueeze(1)?.unsqueeze(member);
    let signs = Tensor::arange(-1, 2, 2, x.dtype(), x.device())?.unsqueeze(-3 - member)?;
    let crossed = paired.flip(member)?.mul(spread(sines)?.mul(signs)?)?;
    let turned = paired.mul(spread(cosines)?)?.add(crossed)?.flatten(3, 4)?;
    match features - 2 * pairs {
        0 => Ok(turned),
        rest => Tensor::cat(&[turned, x.narrow(3, 2 * pairs as i64, rest)?], 3),
    }
}
