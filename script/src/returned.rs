//! The tensors in what a script's function returned.

use lockstep_core::Tensor;
use lockstep_python::Value;
use rustc_hash::FxHashSet;

use crate::torch::tensor::TensorObject;

/// What a script's function returned. The tensors in it stay alive until this is dropped.
pub struct Returned(pub(crate) Value);

impl Returned {
    /// The tensor itself, or those in its tuples, lists and dictionaries at any depth, in order.
    pub fn tensors(&self) -> Vec<Tensor> {
        let (mut tensors, mut waiting) = (Vec::new(), vec![self.0.clone()]);
        let mut opened = FxHashSet::default();
        while let Some(value) = waiting.pop() {
            if let Some(object) = value.payload::<TensorObject>() {
                tensors.push(object.tensor());
            } else if !opened.insert(value.address()) {
                // A list may hold itself.
            } else if let Value::Dict(dict) = value.plain() {
                waiting.extend(dict.items().into_iter().rev().map(|(_, item)| item));
            } else {
                value.with_items(|items| waiting.extend(items.iter().rev().cloned()));
            }
        }
        tensors
    }
}
