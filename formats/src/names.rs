//! A document as the formats without Python's objects see it: members of containers, and names.

use std::collections::HashSet;

use crate::{Document, Error, Format, Id, Node, Object, Result};

/// How much text [`Document::named`] may build. Shared containers can double it at each level.
const MAX_NAME_BYTES: usize = 1 << 26;

/// The attributes of an `nn.Module` whose entries its `state_dict()` names as the module's own.
const REGISTRIES: [&str; 3] = ["_parameters", "_buffers", "_modules"];

/// The attribute of a state dictionary that has the versions of PyTorch's own layers.
const VERSIONS: &str = "_metadata";

/// A document without its containers.
#[derive(Debug, Default)]
pub struct Named {
    /// Each array, with the keys and positions that lead to it, joined by dots.
    pub arrays: Vec<(String, Id)>,
    /// The names of the other values.
    pub others: Vec<String>,
}

/// What a container has a member under.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Position(usize),
    Node(Id),
}

impl Document {
    /// Names each value by its place. A value that is the whole document is called `tensor`.
    /// Only numpy's formats take strings and objects for arrays.
    pub fn named(&self, format: Format) -> Result<Named> {
        let is_numpy = matches!(format, Format::Npy | Format::Npz);
        let is_array = |node: &Node| match node {
            Node::Tensor(saved) => is_numpy || !saved.element().is_string(),
            Node::ObjectArray(..) => is_numpy,
            _ => false,
        };
        let mut has_array = Vec::new();
        for node in self.nodes() {
            let is_holder = |&&child: &&Id| has_array.get(child) == Some(&true);
            has_array.push(is_array(node) || node.children().iter().any(is_holder));
        }

        let (mut named, mut name_bytes) = (Named::default(), 0);
        let mut waiting = vec![(None::<String>, self.root())];
        while let Some((path, id)) = waiting.pop() {
            let name = || path.clone().unwrap_or_else(|| "tensor".into());
            if is_array(&self[id]) {
                named.arrays.push((name(), id));
                continue;
            }
            let is_opaque = matches!(self[id], Node::Object(_)) && !has_array[id];
            let Some(members) = (!is_opaque).then(|| self.members(id)).flatten() else {
                named.others.push(name());
                continue;
            };
            for (position, (key, child)) in members.into_iter().enumerate().rev() {
                let key = self.key_name(key, position);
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
                // Any other leads back round a cycle, to what has a name already.
                if child < id {
                    waiting.push((Some(path), child));
                }
            }
        }
        let mut names = HashSet::new();
        if let Some((name, _)) = named.arrays.iter().find(|(name, _)| !names.insert(name)) {
            let problem = format!("two tensors would both be named {name:?}");
            return Err(Error::Unrepresentable(problem));
        }
        Ok(named)
    }

    /// What a container or an object holds.
    pub(crate) fn members(&self, id: Id) -> Option<Vec<(Key, Id)>> {
        match &self[id] {
            Node::List(items) | Node::Tuple(items) | Node::ObjectArray(_, items) => {
                Some(by_position(items.iter().copied()))
            }
            Node::Dict(entries) => Some(by_key(entries).collect()),
            Node::Object(object) => Some(self.members_of_object(object)),
            _ => None,
        }
    }

    /// Its arguments and items by position, and its entries and attributes by key. A container
    /// that is the only argument, as in `set([1, 2])`, stands for its contents.
    fn members_of_object(&self, object: &Object) -> Vec<(Key, Id)> {
        let (mut items, mut keyed) = (Vec::new(), Vec::new());
        if let Node::Tuple(arguments) = &self[object.arguments] {
            match arguments[..] {
                [only] if let Node::List(all) | Node::Tuple(all) = &self[only] => items.extend(all),
                [only] if let Node::Dict(entries) = &self[only] => keyed.extend(by_key(entries)),
                _ => items.extend(arguments),
            }
        }
        items.extend(&object.items);
        keyed.extend(by_key(&object.entries));
        match object.state.map(|state| &self[state]) {
            Some(Node::Dict(attributes)) => keyed.extend(self.attributes(attributes)),
            _ => items.extend(object.state),
        }
        [by_position(items), keyed].concat()
    }

    fn attributes(&self, attributes: &[Id]) -> Vec<(Key, Id)> {
        let mut members = Vec::new();
        for (key, value) in by_key(attributes) {
            let name = match key {
                Key::Node(key) if let Node::Str(name) = &self[key] => name.as_str(),
                _ => "",
            };
            let is_registry = REGISTRIES.contains(&name);
            match &self[value] {
                Node::Dict(entries) if is_registry => members.extend(by_key(entries)),
                Node::Object(ordered) if is_registry => members.extend(by_key(&ordered.entries)),
                Node::Object(_) if name == VERSIONS => {}
                _ => members.push((key, value)),
            }
        }
        members
    }

    /// A key that has no plain spelling goes by its position.
    fn key_name(&self, key: Key, position: usize) -> String {
        match key {
            Key::Position(position) => position.to_string(),
            Key::Node(key) => match &self[key] {
                Node::Str(text) => text.clone(),
                Node::Int(integer) => integer.to_string(),
                Node::Float(float) => float.to_string(),
                Node::Bool(truth) => truth.to_string(),
                _ => position.to_string(),
            },
        }
    }
}

fn by_position(items: impl IntoIterator<Item = Id>) -> Vec<(Key, Id)> {
    (0..).map(Key::Position).zip(items).collect()
}

fn by_key(entries: &[Id]) -> impl Iterator<Item = (Key, Id)> {
    let pairs = entries.chunks_exact(2);
    pairs.map(|pair| (Key::Node(pair[0]), pair[1]))
}
