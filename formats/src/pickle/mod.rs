//! Python's pickles, as checkpoints and numpy's arrays of objects have them.
//!
//! A pickle is a program, and nothing in it is ever called here. [`parse`] follows its instructions,
//! and only notes each call as an [`Object`](crate::Object). [`rebuild`] then knows which of those
//! would make tensors and arrays. The rest stay as they are, so [`write()`] can give them back.

mod opcode;
mod parse;
mod rebuild;
mod write;

use std::cell::Cell;

use lockstep_core::Shape;
pub(crate) use write::{Dialect, write};

use crate::{Document, Error, Id, Node, Result, Source};

/// How many items and bytes a pickle's calls may be given, for each byte of it. A real one passes
/// each value once or twice, but five bytes can ask for one more copy of the largest.
const MAX_REUSE: usize = 32;

/// A tuple of nothing, which every pickle's nodes start with.
const NO_ARGUMENTS: Id = 0;

/// All that a pickle makes.
pub(crate) struct Pickle {
    nodes: Vec<Node>,
    pub root: Id,
    /// The place of each value that is kept outside the pickle, and of what describes it.
    pub persistent: Vec<(Id, Id)>,
    /// What is left of that which [`MAX_REUSE`] allows.
    allowance: Cell<usize>,
}

impl Pickle {
    /// Reads as far as the pickle's end.
    pub fn read(source: &mut Source) -> Result<Self> {
        let before = source.left();
        let (nodes, root, persistent) = parse::parse(source)?;
        let len = usize::try_from(before - source.left()).unwrap_or(usize::MAX);
        Ok(Self {
            nodes,
            root,
            persistent,
            allowance: len.saturating_mul(MAX_REUSE).into(),
        })
    }

    /// Puts in its place each value that is kept outside, given what describes it.
    pub fn resolve(&mut self, mut find: impl FnMut(&Self, Id, Id) -> Result<Node>) -> Result<()> {
        for (id, description) in std::mem::take(&mut self.persistent) {
            self.nodes[id] = find(self, id, description)?;
        }
        Ok(())
    }

    pub fn into_document(self) -> Result<Document> {
        if !self.persistent.is_empty() {
            return Err(Error::malformed("the pickle refers to a file around it"));
        }
        Document::collect(self.root, |id| {
            let rebuilt = match &self.nodes[id] {
                Node::Object(object) => self.rebuild(object)?,
                _ => None,
            };
            Ok(rebuilt.unwrap_or_else(|| self.nodes[id].clone()))
        })
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// A node whose contents are about to be copied.
    pub fn node(&self, id: Id) -> Result<&Node> {
        let node = &self.nodes[id];
        let left = self.allowance.get().checked_sub(match node {
            Node::Str(text) => text.len(),
            Node::Bytes(bytes) => bytes.len(),
            Node::List(items) | Node::Tuple(items) | Node::Dict(items) => items.len(),
            _ => 0,
        });
        self.allowance.set(left.ok_or_else(|| {
            let problem = format!("the pickle makes copies of over {MAX_REUSE} times its own size");
            Error::Unrepresentable(problem)
        })?);
        Ok(node)
    }

    pub fn items(&self, id: Id) -> Result<&[Id]> {
        match self.node(id)? {
            Node::List(items) | Node::Tuple(items) => Ok(items),
            _ => Err(unexpected("a sequence")),
        }
    }

    pub fn text(&self, id: Id) -> Result<&str> {
        match self.node(id)? {
            Node::Str(text) => Ok(text),
            _ => Err(unexpected("a string")),
        }
    }

    /// The module and the name, which are empty for any other kind of node.
    pub fn global(&self, id: Id) -> (&str, &str) {
        match &self.nodes[id] {
            Node::Global(module, name) => (module, name),
            _ => ("", ""),
        }
    }

    fn flag(&self, id: Id) -> Result<bool> {
        match self.nodes[id] {
            Node::Bool(truth) => Ok(truth),
            Node::Int(integer) => Ok(integer != 0),
            _ => Err(unexpected("True or False")),
        }
    }

    pub fn size(&self, id: Id) -> Result<usize> {
        match self.nodes[id] {
            Node::Int(integer) if let Ok(size) = usize::try_from(integer) => Ok(size),
            _ => Err(unexpected("a size")),
        }
    }

    fn sizes(&self, id: Id) -> Result<Shape> {
        self.items(id)?.iter().map(|&id| self.size(id)).collect()
    }
}

pub(crate) fn unexpected(wanted: &str) -> Error {
    Error::Malformed(format!("expected {wanted} in the pickle"))
}
