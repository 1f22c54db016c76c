//! The compiler's input: a graph of primitives, detached from whatever built it.

mod dtype;
mod geometry;
mod primitive;
mod quantization;
mod shape;

use smallvec::SmallVec;

pub use dtype::{DType, Scalar};
pub use geometry::Geometry;
pub use primitive::{
    AttentionKind, AttentionPass, Binary, Check, Combine, Convolution, ConvolutionPass, Layout,
    Precision, Primitive, Reduction, SpatialAxis, Unary,
};
pub use quantization::{Plane, Quantization, Scaling};
pub use shape::{Dims, Shape, ShapeError};

/// Work to compile. No node is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// Each comes after its inputs.
    pub nodes: Vec<Node>,
}

/// A primitive, applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it computes.
    pub primitive: Primitive,
    /// Positions in the graph.
    pub inputs: SmallVec<[usize; 3]>,
    /// The type of its elements.
    pub dtype: DType,
    /// Its shape.
    pub shape: Shape,
    /// Whether anything can read it after the graph has run. Such a result is stored, and such an
    /// input is never overwritten.
    pub live_out: bool,
    /// Whether it must be stored, by a kernel that stores no other such node. That turns fusion
    /// between the user's operations off.
    pub isolated: bool,
    /// What its kernels are named after.
    pub label: Label,
}

impl Node {
    /// Whether it has its elements already.
    pub fn is_input(&self) -> bool {
        matches!(self.primitive, Primitive::Input)
    }
}

/// The user's operation that a node is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// Such as `index_select`.
    pub name: &'static str,
    /// Whether the node is a part of its result or of its gradient.
    pub phase: Phase,
}

/// Whether work computes an operation's result or its gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// The result.
    Forward,
    /// The gradient.
    Gradient,
}
