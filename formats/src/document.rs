//! What any tensor file holds: tensors and plain values, in containers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;

use lockstep_core::{DType, Tensor};

use crate::{Error, Result};

/// How deep containers may nest, so that walking a document cannot exhaust the stack.
pub(crate) const MAX_DEPTH: usize = 100;

/// How much text [`Document::named`] may build. Shared containers can double it at each level.
const MAX_NAME_BYTES: usize = 1 << 26;

/// How much text a file may spell out again, where one string stands in many places.
const MAX_REPEATED_BYTES: u64 = 2 << 30;

/// A node's place in its document.
pub type Id = usize;

/// One value.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "these are Python's types")]
pub enum Node {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Bytes(Vec<u8>),
    DType(DType),
    /// A `torch.device`, by its name.
    Device(String),
    Sequence(Sequence, Vec<Id>),
    /// Keys and values, by turns.
    Mapping(Mapping, Vec<Id>),
    Tensor(Saved),
}

/// The Python class of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is its class's name")]
pub enum Sequence {
    List,
    Tuple,
    Set,
    Size,
}

/// The Python class of a mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is its class's name")]
pub enum Mapping {
    Dict,
    OrderedDict,
    Counter,
    Namespace,
}

/// A tensor, with what a checkpoint says about it.
#[derive(Clone, Debug)]
pub struct Saved {
    /// Its elements. It may share them with others of its document.
    pub tensor: Tensor,
    /// Its Python class.
    pub role: Role,
    /// Whether it was saved from a CUDA device.
    pub on_cuda: bool,
    /// Whether it is to require a gradient once it is loaded.
    pub requires_grad: bool,
}

/// The Python class of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `torch.Tensor`.
    Tensor,
    /// `nn.Parameter`.
    Parameter,
    /// `numpy.ndarray`.
    Array,
    /// One of numpy's numbers, as a tensor with no axes.
    Scalar,
}

impl From<Tensor> for Saved {
    fn from(tensor: Tensor) -> Self {
        Self {
            tensor,
            role: Role::Tensor,
            on_cuda: false,
            requires_grad: false,
        }
    }
}

/// A tree of values, in which one node may stand in several places, but never inside itself.
#[derive(Clone, Debug)]
pub struct Document {
    /// Each comes after those that it holds, so the root is the last.
    nodes: Vec<Node>,
    /// Notes that only safetensors has a place for.
    pub metadata: Option<BTreeMap<String, String>>,
}

/// A document without its containers.
#[derive(Debug, Default)]
pub struct Named {
    /// Each tensor, with the keys and positions that lead to it, joined by dots.
    pub tensors: Vec<(String, Tensor)>,
    /// The names of the values that are not tensors.
    pub others: Vec<String>,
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
        Ok(Self::of_nodes(walk.nodes))
    }

    fn of_nodes(nodes: Vec<Node>) -> Self {
        let metadata = None;
        Self { nodes, metadata }
    }

    pub(crate) fn of_tensor(tensor: Tensor) -> Self {
        Self::of_nodes(vec![Node::Tensor(tensor.into())])
    }

    pub(crate) fn of_named(tensors: Vec<(String, Tensor)>) -> Self {
        let pair = |(name, tensor): (_, Tensor)| [Node::Str(name), Node::Tensor(tensor.into())];
        let mut nodes = Vec::from_iter(tensors.into_iter().flat_map(pair));
        nodes.push(Node::Mapping(Mapping::Dict, (0..nodes.len()).collect()));
        Self::of_nodes(nodes)
    }

    /// Every node, each after those that it holds.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The outermost value, which is the last node.
    pub fn root(&self) -> Id {
        self.nodes.len() - 1
    }

    /// Every tensor, once.
    pub fn tensors_mut(&mut self) -> impl Iterator<Item = &mut Saved> {
        self.nodes.iter_mut().filter_map(|node| match node {
            Node::Tensor(saved) => Some(saved),
            _ => None,
        })
    }

    /// Names each value by its place. A value that is the whole document is called `tensor`.
    pub fn named(&self) -> Result<Named> {
        let (mut named, mut name_bytes) = (Named::default(), 0);
        let mut waiting = vec![(None::<String>, self.root())];
        while let Some((path, id)) = waiting.pop() {
            let name = || path.clone().unwrap_or_else(|| "tensor".into());
            let entries = match &self[id] {
                Node::Sequence(_, items) => items.chunks_exact(1),
                Node::Mapping(_, items) => items.chunks_exact(2),
                Node::Tensor(saved) => {
                    named.tensors.push((name(), saved.tensor.clone()));
                    continue;
                }
                _ => {
                    named.others.push(name());
                    continue;
                }
            };
            for (position, entry) in entries.enumerate().rev() {
                let (key, child) = match *entry {
                    [key, value] => (self.key_name(key, position), value),
                    _ => (position.to_string(), entry[0]),
                };
                let path = match &path {
                    Some(path) => format!("{path}.{key}"),
                    None => key,
                };
                name_bytes += path.len() + 1;
                if name_bytes > MAX_NAME_BYTES {
                    return Err(Error::Unrepresentable(format!(
                        "there are too many values to name: the limit is {MAX_NAME_BYTES} bytes"
                    )));
                }
                waiting.push((Some(path), child));
            }
        }
        let mut names = HashSet::new();
        if let Some((name, _)) = named.tensors.iter().find(|(name, _)| !names.insert(name)) {
            let problem = format!("two tensors would both be named {name:?}");
            return Err(Error::Unrepresentable(problem));
        }
        Ok(named)
    }

    /// Refuses a document that would be huge with each string written wherever it stands.
    pub(crate) fn check_repeats(&self) -> Result<()> {
        let (mut is_written, mut repeated) = (vec![false; self.nodes.len()], 0_u64);
        for node in &self.nodes {
            let (Node::Sequence(_, items) | Node::Mapping(_, items)) = node else {
                continue;
            };
            for &item in items {
                let len = match &self[item] {
                    Node::Str(text) | Node::Device(text) => text.len(),
                    Node::Bytes(bytes) => bytes.len(),
                    _ => continue,
                };
                if std::mem::replace(&mut is_written[item], true) {
                    repeated = repeated.saturating_add(len as u64);
                }
            }
        }
        Error::check_size("repeated text", repeated, MAX_REPEATED_BYTES)
    }

    /// A key that has no plain spelling goes by its position.
    fn key_name(&self, key: Id, position: usize) -> String {
        match &self[key] {
            Node::Str(text) => text.clone(),
            Node::Int(integer) => integer.to_string(),
            Node::Float(float) => float.to_string(),
            Node::Bool(truth) => truth.to_string(),
            _ => position.to_string(),
        }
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
    nodes: Vec<Node>,
    /// By its old place: each node's new place and height, or `None` while it is being visited.
    seen: HashMap<Id, Option<(Id, usize)>>,
}

impl<Take: FnMut(Id) -> Result<Node>> Walk<Take> {
    fn visit(&mut self, old: Id, depth: usize) -> Result<(Id, usize)> {
        match self.seen.get(&old) {
            Some(None) => return Err(Error::Unrepresentable("a container holds itself".into())),
            Some(&Some((id, height))) if depth + height <= MAX_DEPTH => return Ok((id, height)),
            None if depth <= MAX_DEPTH => self.seen.insert(old, None),
            _ => return Err(too_deep()),
        };
        let (mut node, mut height) = ((self.take)(old)?, 0);
        if matches!(&node, Node::Mapping(_, items) if items.len() % 2 == 1) {
            return Err(Error::malformed("a key has no value"));
        }
        if let Node::Sequence(_, items) | Node::Mapping(_, items) = &mut node {
            for item in items {
                let (id, below) = self.visit(*item, depth + 1)?;
                (*item, height) = (id, height.max(below + 1));
            }
        }
        let placed = (self.nodes.len(), height);
        self.nodes.push(node);
        self.seen.insert(old, Some(placed));
        Ok(placed)
    }
}
