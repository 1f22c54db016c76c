//! Replaces each call of one of a model's own functions by that function's nodes.

use std::collections::BTreeMap;

use super::{Attribute, Graph, Node};
use crate::error::{LoadError, Result};

/// How deep calls and subgraphs may nest, together.
const MAX_DEPTH: usize = 48;
/// Roughly how much memory inlining may take. A few functions that each call the next one twice
/// would otherwise fill any machine.
const MAX_BYTES: usize = 256 << 20;
/// What is counted for a name, besides its text: about what a node has for each.
const BYTES_PER_NAME: usize = 96;

/// By domain, name and overload.
pub(super) type Functions = BTreeMap<[String; 3], Function>;

#[derive(Default)]
pub(super) struct Function {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub defaults: BTreeMap<String, Attribute>,
    pub nodes: Vec<Node>,
}

pub(super) fn inline(graph: &mut Graph, functions: &Functions) -> Result<()> {
    let mut inliner = Inliner {
        functions,
        calls: 0,
        bytes: 0,
    };
    inliner.nodes(&mut graph.nodes, 0)
}

struct Inliner<'a> {
    functions: &'a Functions,
    calls: usize,
    bytes: usize,
}

/// One call, whose body is being copied.
struct Caller<'a> {
    node: &'a Node,
    /// The function's defaults, and then the call's own.
    attributes: BTreeMap<&'a str, &'a Attribute>,
    arguments: BTreeMap<&'a str, &'a str>,
    /// Sets the body's own names apart from all others.
    suffix: String,
}

impl Inliner<'_> {
    fn nodes(&mut self, nodes: &mut Vec<Node>, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            let problem = "its functions call themselves, or nest too deeply";
            return Err(LoadError::Invalid(problem.into()));
        }
        for mut node in std::mem::take(nodes) {
            let key = [&node.domain, &node.op_type, &node.overload].map(String::clone);
            let Some(function) = self.functions.get(&key) else {
                for graph in node.subgraphs_mut() {
                    self.nodes(&mut graph.nodes, depth + 1)?;
                }
                nodes.push(node);
                continue;
            };
            let mut body = self.body(function, &node)?;
            self.nodes(&mut body, depth + 1)?;
            nodes.append(&mut body);
        }
        Ok(())
    }

    fn body(&mut self, function: &Function, node: &Node) -> Result<Vec<Node>> {
        self.calls += 1;
        let names = function.inputs.len() + function.outputs.len() + function.defaults.len();
        self.spend(BYTES_PER_NAME * (names + 1))?;
        let given = node
            .inputs
            .iter()
            .map(String::as_str)
            .chain(std::iter::repeat(""));
        let results = function.outputs.iter().zip(&node.outputs);
        let results = results.filter(|(_, name)| !name.is_empty());
        let own = node.attributes.iter().map(|(name, it)| (name, it));
        let attributes = function.defaults.iter().chain(own);
        let caller = Caller {
            node,
            attributes: attributes.map(|(name, it)| (&**name, it)).collect(),
            arguments: (function.inputs.iter().map(String::as_str).zip(given))
                .chain(results.map(|(formal, name)| (&**formal, &**name)))
                .collect(),
            suffix: format!("\0{}", self.calls),
        };
        let mut body = function.nodes.clone();
        self.bind(&mut body, &caller)?;
        Ok(body)
    }

    /// Gives a copy of a body the names and attributes of its call.
    fn bind(&mut self, nodes: &mut [Node], caller: &Caller) -> Result<()> {
        for node in nodes {
            (node.name, node.number) = (
                format!("{}/{}", caller.node.label(), node.label()),
                caller.node.number,
            );
            self.spend(weight(node))?;
            for name in node.inputs.iter_mut().chain(&mut node.outputs) {
                self.rename(name, caller)?;
            }
            for graph in node.subgraphs_mut() {
                let ports = graph.inputs.iter_mut().chain(&mut graph.outputs);
                let weights = graph.initializers.iter_mut().map(|it| &mut it.name);
                for name in ports.map(|it| &mut it.name).chain(weights) {
                    self.rename(name, caller)?;
                }
                self.bind(&mut graph.nodes, caller)?;
            }
            for (name, attribute) in std::mem::take(&mut node.attributes) {
                let Attribute::Reference(referred) = &attribute else {
                    node.attributes.push((name, attribute));
                    continue;
                };
                match caller.attributes.get(&**referred) {
                    Some(Attribute::Graph(_)) => {
                        let lack = "a graph as the attribute of a function";
                        return Err(LoadError::Unsupported(vec![lack.into()]));
                    }
                    Some(&given) => node.attributes.push((name, given.clone())),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn rename(&mut self, name: &mut String, caller: &Caller) -> Result<()> {
        let before = name.len();
        match caller.arguments.get(&**name) {
            Some(&argument) => *name = argument.into(),
            None if name.is_empty() => {}
            None => *name += &caller.suffix,
        }
        self.spend(BYTES_PER_NAME + before + name.len())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        match self.bytes > MAX_BYTES {
            true => Err(LoadError::Invalid(
                "its functions expand to too many nodes".into(),
            )),
            false => Ok(()),
        }
    }
}

/// What a copy of a node takes, apart from its values' names and its subgraphs' nodes.
fn weight(node: &Node) -> usize {
    let own = [&node.name, &node.domain, &node.op_type, &node.overload].map(String::len);
    let attributes = node.attributes.iter().map(|(name, _)| name.len());
    let graphs = node.subgraphs().flat_map(|graph| {
        let ports = graph.inputs.iter().chain(&graph.outputs);
        let axes = ports.flat_map(|port| port.shape.iter().flatten());
        let axes = axes.map(|axis| axis.to_string().len());
        axes.chain([graph.name.len() + graph.description.len()])
    });
    let texts = own.into_iter().chain(attributes).chain(graphs);
    texts.map(|len| len + BYTES_PER_NAME).sum()
}
