//! Tensors as strided views of flat storages, which is how PyTorch and Torch7 save them.

use std::cmp::Reverse;
use std::collections::HashMap;

use lockstep_core::binding::storage_id;
use lockstep_core::{HostData, Shape, Tensor};

use crate::{Document, Error, Id, Node, Result, Role, Saved};

/// The view of `storage`, a tensor with one axis, that has these sizes and strides.
pub fn strided(
    storage: &Tensor,
    shape: &[usize],
    strides: &[usize],
    offset: usize,
) -> Result<Tensor> {
    if shape.len() != strides.len() {
        return Err(Error::malformed("a tensor needs one stride for each axis"));
    }
    if shape.contains(&0) {
        return Ok(Tensor::zeros(shape, storage.dtype(), storage.device())?);
    }
    let mut span = span(shape, strides);
    if offset.saturating_add(span) > storage.numel() {
        return Err(Error::Malformed(format!(
            "a tensor of shape {} with strides {strides:?} and offset {offset} \
             reaches outside its storage of {} elements",
            Shape::from(shape),
            storage.numel()
        )));
    }
    // Each axis that moves cuts the last one into windows that span all the axes after it.
    let moves = |&axis: &usize| shape[axis] > 1 && strides[axis] > 0;
    let mut moving = Vec::from_iter((0..shape.len()).filter(moves));
    moving.sort_by_key(|&axis| Reverse(strides[axis]));
    let mut view = storage.narrow(0, offset as i64, span)?;
    for &axis in &moving {
        span -= (shape[axis] - 1) * strides[axis];
        view = view.unfold(-1, span, strides[axis])?;
    }
    let mut order = Vec::from_iter(0..moving.len() as isize);
    order.sort_by_key(|&at| moving[at as usize]);
    let sizes = (0..shape.len()).map(|axis| if moves(&axis) { shape[axis] } else { 1 });
    let view = view.select(-1, 0)?.permute(&order)?;
    Ok((view.view(&Shape::from_iter(sizes))?).expand(&Shape::from(shape))?)
}

/// How many elements lie from a view's first to its last, saturating.
fn span(shape: &[usize], strides: &[usize]) -> usize {
    let reach = |(size, &stride): (&usize, _)| (size - 1).saturating_mul(stride);
    let reaches = shape.iter().zip(strides).map(reach);
    reaches.fold(1, usize::saturating_add)
}

fn row_major_strides(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis] * shape[axis].max(1);
    }
    strides
}

/// Where a tensor's words are in a file.
pub(crate) struct Placement {
    /// Its storage's place in [`Storages::elements`].
    pub storage: usize,
    pub offset: usize,
    pub strides: Vec<usize>,
    /// The storage's device, which every tensor on it must agree about.
    pub on_cuda: bool,
}

/// The storages to save. Tensors that share one still do, but none brings along more than the
/// stretch of it that they cover.
#[derive(Default)]
pub(crate) struct Storages {
    pub elements: Vec<HostData>,
    pub placements: HashMap<Id, Placement>,
}

impl Storages {
    /// Reads those of the document's tensors that are `wanted`. One that is a storage itself
    /// shares nothing, since it has no offset.
    pub async fn read(document: &Document, wanted: impl Fn(&Saved) -> bool) -> Result<Self> {
        let mut groups: Vec<(bool, Vec<(Id, &Tensor)>)> = Vec::new();
        let mut places = HashMap::new();
        for (id, node) in document.nodes().iter().enumerate() {
            if let Node::Tensor(saved) = node
                && wanted(saved)
            {
                let (tensor, new) = (&saved.tensor, groups.len());
                let key = (storage_id(tensor), saved.on_cuda, saved.foreign.as_ref());
                let place = match tensor.numel() > 0 && saved.role != Role::Storage {
                    true => *places.entry(key).or_insert(new),
                    false => new,
                };
                match groups.get_mut(place) {
                    Some((_, group)) => group.push((id, tensor)),
                    None => groups.push((saved.on_cuda, vec![(id, tensor)])),
                }
            }
        }
        let mut storages = Self::default();
        for (on_cuda, group) in groups {
            storages.add(&group, on_cuda).await?;
        }
        Ok(storages)
    }

    async fn add(&mut self, group: &[(Id, &Tensor)], on_cuda: bool) -> Result<()> {
        fn geometry(tensor: &Tensor) -> (&[usize], &[usize], usize) {
            (tensor.shape(), tensor.strides(), tensor.storage_offset())
        }
        let (views, first) = (group.iter().map(|&(_, view)| view), group[0].1);
        let is_one_view = views.clone().all(|view| geometry(view) == geometry(first));
        let start = views.clone().map(Tensor::storage_offset).min().unwrap_or(0);
        let packed = is_one_view.then(|| pack(first)).transpose()?;
        for &(id, view) in group {
            let strides = packed.as_ref().map_or(view.strides(), |it| &it.1);
            let placement = Placement {
                storage: self.elements.len(),
                offset: view.storage_offset() - start,
                strides: strides.to_vec(),
                on_cuda,
            };
            self.placements.insert(id, placement);
        }
        if let Some((in_order, _)) = packed {
            self.elements.push(in_order.to_data().await?);
            return Ok(());
        }
        let mut parts = Vec::new();
        for view in views.clone() {
            parts.push(view.to_data().await?);
        }
        let end = |view: &Tensor| view.storage_offset() + span(view.shape(), view.strides());
        let len = views.clone().map(end).max().unwrap_or(start) - start;
        let whole = HostData::fill_with(first.dtype(), len, |bytes| {
            for (view, part) in views.zip(&parts) {
                let offset = view.storage_offset() - start;
                scatter(part, view.shape(), view.strides(), offset, bytes);
            }
            Ok::<_, Error>(())
        });
        self.elements.push(whole?);
        Ok(())
    }
}

/// A view whose row-major order is that of `tensor` in memory, without its gaps and repeats, and
/// the strides that lead from there back to `tensor`.
fn pack(tensor: &Tensor) -> Result<(Tensor, Vec<usize>)> {
    if tensor.is_contiguous() || tensor.numel() == 0 {
        return Ok((tensor.clone(), row_major_strides(tensor.shape())));
    }
    let (mut view, own) = (tensor.clone(), tensor.strides());
    for axis in (0..own.len()).filter(|&axis| own[axis] == 0) {
        view = view.narrow(axis as isize, 0, 1)?;
    }
    let mut order = Vec::from_iter(0..own.len() as isize);
    order.sort_by_key(|&axis| Reverse(own[axis as usize]));
    let (view, mut strides) = (view.permute(&order)?, own.to_vec());
    for (axis, stride) in order.into_iter().zip(row_major_strides(view.shape())) {
        strides[axis as usize] = stride * own[axis as usize].min(1);
    }
    Ok((view, strides))
}

/// Copies `elements`, which are in row-major order, to where a view of `storage` has them.
fn scatter(
    elements: &HostData,
    shape: &[usize],
    strides: &[usize],
    offset: usize,
    storage: &mut [u8],
) {
    let width = elements.dtype().size();
    for (mut position, element) in elements.bytes().chunks_exact(width).enumerate() {
        let mut place = offset;
        for (size, stride) in shape.iter().zip(strides).rev() {
            place += position % size * stride;
            position /= size;
        }
        storage[place * width..][..width].copy_from_slice(element);
    }
}
