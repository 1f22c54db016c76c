//! Values that are too large for one buffer, which on WebGPU may be as little as 128 MiB.
//!
//! Such a value is held as chunks of rows. Before a batch runs, each node that makes or reads one is
//! rewritten, in place, as the same primitive on pieces that fit. So the compiler sees an ordinary
//! graph, and fuses the pieces as it would the whole. What cannot be cut, such as one row of a sort,
//! is left for the compiler to refuse.

mod axes;
mod piece;
mod window;

use std::ops::Range;
use std::sync::Arc;

use lockstep_compiler::graph::{Node, Primitive};

use super::Batch;
use super::value::{State, Value};
use crate::{Error, HostData, Result};
use piece::Piece;
use window::Window;

/// No GPU that has such a limit on its buffers would have room for a larger value.
const MAX_BYTES: u64 = 1 << 37;

/// Whether the batch is sure to need a buffer of more than `limit` bytes. Elementwise work may yet
/// be fused away, however large it is.
pub(super) fn are_needed(batch: &Batch, limit: usize) -> bool {
    let is_large = |at: usize| batch.values[at].bytes() > limit as u64;
    let nodes = &batch.graph.nodes;
    (0..nodes.len()).any(is_large)
        && nodes.iter().enumerate().any(|(at, node)| {
            let is_stored =
                |&input: &usize| is_large(input) && !nodes[input].primitive.stays_lazy();
            match node.primitive {
                Primitive::Attention { kind, .. } if kind.dropout => is_large(at),
                _ if has_own_kernel(&node.primitive) => {
                    is_large(at) || node.inputs.iter().any(is_stored)
                }
                _ => is_large(at) && (node.live_out || node.is_input()),
            }
        })
}

/// The same work, with no value of more than `limit` bytes if that can be helped.
pub(super) fn split(batch: Batch, target: Option<&Value>, limit: usize) -> Result<Batch> {
    let mut roots = Vec::new();
    for (node, value) in batch.entries() {
        if let Primitive::View(_) = node.primitive {
            copy_view_beneath(&batch, node, limit);
        }
        match node.primitive {
            Primitive::Input => split_host_data(value, limit)?,
            _ if node.primitive.stays_lazy() && !node.live_out => {}
            _ => {
                rewrite(value, limit);
                roots.push(Arc::downgrade(&value.0));
            }
        }
    }
    // What only the old nodes read dies here, and so is not stored.
    batch.release();
    let roots = roots.iter().filter_map(|root| root.upgrade().map(Value));
    let roots = roots.flat_map(|root| root.chunks().unwrap_or_else(|| vec![root]));
    let target = target.filter(|target| target.chunks().is_none());
    Ok(Batch::collect(roots.collect(), target))
}

/// Makes chunks of host data that has more than `limit` bytes.
pub(super) fn split_host_data(value: &Value, limit: usize) -> Result<()> {
    let data = match &*value.state.lock() {
        State::Ready {
            host: Some(data),
            device: None,
        } if is_large(value, limit) => data.clone(),
        _ => return Ok(()),
    };
    let (mut rest, mut chunks) = (data.bytes(), Vec::new());
    for ranges in boxes(value, limit) {
        let len = ranges.iter().map(Range::len).product();
        let data = HostData::fill_with(value.dtype, len, |bytes| {
            let (own, later) = rest.split_at(bytes.len());
            bytes.copy_from_slice(own);
            rest = later;
            Ok::<_, Error>(())
        })?;
        chunks.push(value.sibling(value.dtype, [len].into(), State::on_host(data)));
    }
    value.finish(State::Chunked(chunks));
    Ok(())
}

/// Readers look through one view to the chunks. If there are two, the lower becomes a copy.
fn copy_view_beneath(batch: &Batch, view: &Node, limit: usize) {
    let beneath = &batch.values[view.inputs[0]];
    if beneath.chunks().is_none() && Window::of(beneath).is_in_chunks() {
        rewrite(beneath, limit);
    }
}

/// Computes `value` by pieces, if it is large or reads chunks.
fn rewrite(value: &Value, limit: usize) {
    let Some(whole) = Piece::of(value, limit) else {
        return;
    };
    let boxes = is_large(value, limit).then(|| boxes(value, limit));
    let pieces = boxes.and_then(|all| all.iter().map(|it| whole.within(it)).collect());
    let state = match pieces {
        Some::<Vec<_>>(pieces) => State::Chunked(pieces.iter().map(Piece::compute).collect()),
        None if whole.needs_cutting() => {
            State::Pending(Primitive::Cast, [whole.compute()].into_iter().collect())
        }
        None => return,
    };
    value.finish(state);
}

fn is_large(value: &Value, limit: usize) -> bool {
    value.bytes() > limit as u64 && value.bytes() <= MAX_BYTES
}

/// Whether it reads its operands from memory, where other primitives inline them.
fn has_own_kernel(primitive: &Primitive) -> bool {
    use Primitive::{ArgSort, Attention, Convolution, Matmul, Scan, Scatter};
    matches!(
        primitive,
        Matmul(_) | Convolution(_) | Attention { .. } | Scatter { .. } | Scan(_) | ArgSort { .. }
    )
}

/// A range of each axis, for each of a large value's chunks. They are of about one size.
fn boxes(value: &Value, limit: usize) -> Vec<Vec<Range<usize>>> {
    let (shape, most) = (&value.shape, (limit / value.dtype.size()).max(1));
    let mut boxes = vec![Vec::new()];
    for (&size, stride) in shape.iter().zip(shape.strides()) {
        let room = (most / stride).max(1);
        let even = size.div_ceil(size.div_ceil(room));
        // Whole vectors and tiles, where there is room.
        let step = even.next_multiple_of(128).min(room);
        let ranges = (0..size).step_by(step).map(|at| at..size.min(at + step));
        let extend = |outer: Vec<_>| ranges.clone().map(move |own| [&outer[..], &[own]].concat());
        boxes = boxes.into_iter().flat_map(extend).collect();
    }
    boxes
}
