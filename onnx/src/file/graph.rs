//! A graph, as its file has it.

use std::fmt;
use std::sync::Arc;

use lockstep_core::DType;

use super::ElementType;

#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub name: String,
    pub description: String,
    pub nodes: Vec<Node>,
    pub initializers: Vec<StoredTensor>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Graph {
    /// Calls `action` on this graph and on all that are nested in it.
    pub fn visit<'a>(&'a self, action: &mut dyn FnMut(&'a Self)) {
        action(self);
        for graph in self.nodes.iter().flat_map(Node::subgraphs) {
            graph.visit(action);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub name: String,
    /// Its place among its graph's nodes in the file, from 1.
    pub number: u32,
    pub domain: String,
    pub op_type: String,
    pub overload: String,
    /// An empty name stands for one that is left out.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub attributes: Vec<(String, Attribute)>,
}

impl Node {
    /// Its name, or else its first output's.
    pub fn label(&self) -> &str {
        let mut names = [&self.name].into_iter().chain(&self.outputs);
        names.find(|name| !name.is_empty()).unwrap_or(&self.op_type)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let found = self.attributes.iter().find(|(own, _)| own == name);
        found.map(|(_, attribute)| attribute)
    }

    pub fn subgraphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().filter_map(|(_, it)| match it {
            Attribute::Graph(graph) => Some(&**graph),
            _ => None,
        })
    }

    pub fn subgraphs_mut(&mut self) -> impl Iterator<Item = &mut Graph> {
        self.attributes.iter_mut().filter_map(|(_, it)| match it {
            Attribute::Graph(graph) => Some(&mut **graph),
            _ => None,
        })
    }
}

#[derive(Clone)]
pub(crate) enum Attribute {
    Int(i64),
    Float(f32),
    Text(Arc<str>),
    Ints(Arc<[i64]>),
    Floats(Arc<[f32]>),
    Texts(Arc<[String]>),
    Tensor(Arc<StoredTensor>),
    Graph(Box<Graph>),
    /// In a function's body: the caller's attribute of this name.
    Reference(Arc<str>),
    /// Of a kind that no operator here takes.
    Other,
}

/// A `TensorProto`.
#[derive(Clone)]
pub(crate) struct StoredTensor {
    pub name: String,
    /// Where its message starts, which tells it from every other.
    pub position: u64,
    pub element: ElementType,
    pub dims: Arc<[i64]>,
    pub elements: Elements,
}

impl StoredTensor {
    pub fn external_file(&self) -> Option<&str> {
        match &self.elements {
            Elements::Bytes { file, .. } => file.as_deref(),
            Elements::Listed(_) => None,
        }
    }
}

/// Where a tensor's elements are.
#[derive(Clone)]
pub(crate) enum Elements {
    /// Little-endian, in an external file or else in the model's own.
    Bytes {
        file: Option<Arc<str>>,
        offset: u64,
        len: Option<u64>,
    },
    /// The bits of each, which the file listed one by one.
    Listed(Arc<Vec<i64>>),
}

/// One of a model's inputs or outputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Its axes, if the model says how many there are.
    pub shape: Option<Vec<Dimension>>,
    pub(crate) element: ElementType,
    /// What it is, if it is no plain tensor.
    pub(crate) container: Option<&'static str>,
}

impl Port {
    /// The type of its elements, if the model says.
    pub fn dtype(&self) -> Option<DType> {
        self.element.dtype().ok()
    }

    /// ONNX's name for the type of its elements, such as `float` or `int64`.
    pub fn type_name(&self) -> String {
        self.element.to_string()
    }
}

/// What a model says of the size of an axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// It is always this.
    Fixed(u64),
    /// It may be any, and has a name such as `batch_size`.
    Named(String),
    /// It may be any.
    Unknown,
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Named(name) => f.write_str(name),
            Self::Unknown => f.write_str("?"),
        }
    }
}
