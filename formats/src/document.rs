//! What any tensor file holds: tensors and plain values, in containers and objects.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;

use lockstep_core::{Shape, Tensor};

use crate::{Element, Error, Result};

/// How deep containers may nest, so that walking a document cannot exhaust the stack.
pub(crate) const MAX_DEPTH: usize = 100;

/// A node's place in its document.
pub type Id = usize;

/// One value.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "these are Python's types")]
pub enum Node {
    None,
    Bool(bool),
    Int(i64),
    /// An integer of more than 64 bits, little-endian and in two's complement.
    BigInt(Vec<u8>),
    Float(f64),
    Str(String),
    Bytes(Vec<u8>),
    /// A class, a function or a constant, by its module and its name.
    Global(String, String),
    List(Vec<Id>),
    Tuple(Vec<Id>),
    /// Keys and values, by turns.
    Dict(Vec<Id>),
    /// A numpy array of Python objects, in row-major order.
    ObjectArray(Shape, Vec<Id>),
    Object(Box<Object>),
    Tensor(Box<Saved>),
}

/// Any other Python object, as the steps by which `pickle` would make it. None is taken here.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Its class, or a function that gives it.
    pub callable: Id,
    /// A tuple.
    pub arguments: Id,
    /// Whether the arguments go to the class's `__new__` alone.
    pub is_new: bool,
    /// What is then appended to it.
    pub items: Vec<Id>,
    /// The keys and values, by turns, that are then stored in it.
    pub entries: Vec<Id>,
    /// Its attributes, or whatever its `__setstate__` takes.
    pub state: Option<Id>,
}

/// A tensor, with what a file says about it.
#[derive(Clone, Debug)]
pub struct Saved {
    /// Its elements. It may share them with others of its document.
    pub tensor: Tensor,
    /// The elements' type, if tensors lack it.
    pub foreign: Option<Element>,
    /// What it is in Python.
    pub role: Role,
    /// Whether it was saved from a CUDA device.
    pub on_cuda: bool,
    /// Whether it is to require a gradient once it is loaded.
    pub requires_grad: bool,
    /// Its class, if that is a subclass of `torch.Tensor`.
    pub class: Option<Id>,
    /// Its attributes, if it has any.
    pub state: Option<Id>,
}

/// What a tensor is in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `torch.Tensor`.
    Tensor,
    /// `nn.Parameter`.
    Parameter,
    /// One of PyTorch's storages, as a tensor with one axis.
    Storage,
    /// `numpy.ndarray`.
    Array,
    /// One of numpy's scalars, as a tensor with no axes.
    Scalar,
}

impl Saved {
    /// A plain tensor that holds elements of this type.
    pub(crate) fn holding(tensor: Tensor, element: &Element) -> Self {
        Self {
            foreign: (!element.is_native()).then(|| element.clone()),
            role: match element.is_string() {
                true => Role::Array,
                false => Role::Tensor,
            },
            ..tensor.into()
        }
    }

    /// The elements' type in the file.
    pub fn element(&self) -> Element {
        (self.foreign.clone()).unwrap_or_else(|| self.tensor.dtype().into())
    }

    /// The elements in a type that tensors have, if they [widen](Element::widen) to one, and
    /// otherwise their bits. A storage is only ever bits.
    pub fn values(&self) -> Result<Tensor> {
        let widened = match &self.foreign {
            Some(element) if self.role != Role::Storage => element.widen(&self.tensor)?,
            _ => None,
        };
        Ok(widened.unwrap_or_else(|| self.tensor.clone()))
    }

    /// The shape in the file.
    pub fn shape(&self) -> &[usize] {
        self.element().own_axes(self.tensor.shape())
    }
}

impl From<Tensor> for Saved {
    fn from(tensor: Tensor) -> Self {
        Self {
            tensor,
            foreign: None,
            role: Role::Tensor,
            on_cuda: false,
            requires_grad: false,
            class: None,
            state: None,
        }
    }
}

impl From<Saved> for Node {
    fn from(saved: Saved) -> Self {
        Self::Tensor(saved.into())
    }
}

impl From<Object> for Node {
    fn from(object: Object) -> Self {
        Self::Object(object.into())
    }
}

/// Applies to a node, by either kind of reference, and gives the places of those that it holds.
macro_rules! children {
    ($node:expr, $iter:ident, $($borrow:tt)+) => {
        match $node {
            Node::List(items)
            | Node::Tuple(items)
            | Node::Dict(items)
            | Node::ObjectArray(_, items) => Vec::from_iter(items),
            Node::Object(object) => [$($borrow)+ object.callable, $($borrow)+ object.arguments]
                .into_iter()
                .chain($($borrow)+ object.items)
                .chain($($borrow)+ object.entries)
                .chain($($borrow)+ object.state)
                .collect(),
            Node::Tensor(saved) => saved.class.$iter().chain($($borrow)+ saved.state).collect(),
            _ => Vec::new(),
        }
    };
}

impl Node {
    /// The nodes that it holds, in the order in which a pickle has them.
    pub(crate) fn children(&self) -> Vec<&Id> {
        children!(self, iter, &)
    }

    fn children_mut(&mut self) -> Vec<&mut Id> {
        children!(self, iter_mut, &mut)
    }
}

/// A graph of values, in which one node may stand in several places, and even inside itself.
#[derive(Clone, Debug)]
pub struct Document {
    /// Each comes after those that it holds, but for any that hold it in turn. The root is last.
    nodes: Vec<Node>,
    /// Notes that only safetensors has a place for.
    pub metadata: Option<BTreeMap<String, String>>,
}

impl Document {
    /// All that can be reached from `root`. `take` is asked once for each such node.
    pub fn collect(root: Id, take: impl FnMut(Id) -> Result<Node>) -> Result<Self> {
        let mut walk = Walk {
            take,
            nodes: Vec::new(),
            seen: HashMap::new(),
        };
        walk.visit(root, 0)?;
        for child in walk.nodes.iter_mut().flat_map(Node::children_mut) {
            *child = walk.seen[child].map_or(0, |(id, _)| id);
        }
        Ok(Self::of_nodes(walk.nodes))
    }

    fn of_nodes(nodes: Vec<Node>) -> Self {
        let metadata = None;
        Self { nodes, metadata }
    }

    pub(crate) fn of_node(node: impl Into<Node>) -> Self {
        Self::of_nodes(vec![node.into()])
    }

    /// A dictionary of several documents.
    pub(crate) fn of_named(parts: Vec<(String, Self)>) -> Self {
        let (mut nodes, mut entries) = (Vec::new(), Vec::new());
        for (name, mut part) in parts {
            nodes.push(Node::Str(name));
            let start = nodes.len();
            entries.extend([start - 1, start + part.root()]);
            for child in part.nodes.iter_mut().flat_map(Node::children_mut) {
                *child += start;
            }
            nodes.extend(part.nodes);
        }
        nodes.push(Node::Dict(entries));
        Self::of_nodes(nodes)
    }

    /// Every node.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The outermost value, which is the last node.
    pub fn root(&self) -> Id {
        self.nodes.len() - 1
    }

    /// Every tensor once, with its place.
    pub fn tensors_mut(&mut self) -> impl Iterator<Item = (Id, &mut Saved)> {
        let nodes = self.nodes.iter_mut().enumerate();
        nodes.filter_map(|(id, node)| match node {
            Node::Tensor(saved) => Some((id, &mut **saved)),
            _ => None,
        })
    }
}

impl Index<Id> for Document {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

pub(crate) fn too_deep() -> Error {
    Error::Unrepresentable(format!("containers are nested more than {MAX_DEPTH} deep"))
}

struct Walk<Take> {
    take: Take,
    /// These still have the old places of their children.
    nodes: Vec<Node>,
    /// By its old place: each node's new place and height, or `None` while it is being visited.
    seen: HashMap<Id, Option<(Id, usize)>>,
}

impl<Take: FnMut(Id) -> Result<Node>> Walk<Take> {
    /// Gives the node's height, to which the way back round a cycle adds nothing.
    fn visit(&mut self, old: Id, depth: usize) -> Result<usize> {
        match self.seen.get(&old) {
            Some(None) => return Ok(0),
            Some(&Some((_, height))) if depth + height <= MAX_DEPTH => return Ok(height),
            None if depth <= MAX_DEPTH => self.seen.insert(old, None),
            _ => return Err(too_deep()),
        };
        let (node, mut height) = ((self.take)(old)?, 0);
        let entries = match &node {
            Node::Dict(entries) => entries.len(),
            Node::Object(object) => object.entries.len(),
            _ => 0,
        };
        if entries % 2 == 1 {
            return Err(Error::malformed("a key has no value"));
        }
        for &child in node.children() {
            height = height.max(self.visit(child, depth + 1)? + 1);
        }
        self.seen.insert(old, Some((self.nodes.len(), height)));
        self.nodes.push(node);
        Ok(height)
    }
}
