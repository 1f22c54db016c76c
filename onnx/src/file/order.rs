//! Puts each node after those that it reads. The standard asks for that, but optimisers that add
//! fused nodes often leave them at the end.

use std::collections::{BTreeMap, BTreeSet};

use super::Graph;
use crate::error::{LoadError, Result};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    Open,
    Placed,
}

/// Sorts `graph` and its subgraphs, and gives the names that it takes from the graphs around it.
/// Nodes that are in order already stay so.
pub(super) fn sort(graph: &mut Graph) -> Result<BTreeSet<String>> {
    let mut captured = Vec::new();
    for node in &mut graph.nodes {
        let mut names = BTreeSet::new();
        for subgraph in node.subgraphs_mut() {
            names.extend(sort(subgraph)?);
        }
        captured.push(names);
    }
    let reads = |at: usize| graph.nodes[at].inputs.iter().chain(&captured[at]);
    let mut producers = BTreeMap::new();
    for (at, node) in graph.nodes.iter().enumerate() {
        for name in node.outputs.iter().filter(|name| !name.is_empty()) {
            if producers.insert(name, at).is_some() {
                return Err(LoadError::Invalid(format!("two nodes give {name:?}")));
            }
        }
    }

    let count = graph.nodes.len();
    let (mut marks, mut order) = (vec![Mark::Unseen; count], Vec::with_capacity(count));
    let mut stack = Vec::from_iter((0..count).rev().map(|at| (at, false)));
    while let Some((at, is_ready)) = stack.pop() {
        match marks[at] {
            Mark::Placed => {}
            Mark::Open if is_ready => {
                marks[at] = Mark::Placed;
                order.push(at);
            }
            Mark::Open => {
                let name = graph.nodes[at].label();
                return Err(LoadError::Invalid(format!(
                    "the node {name:?} depends on itself"
                )));
            }
            Mark::Unseen => {
                marks[at] = Mark::Open;
                stack.push((at, true));
                stack.extend(reads(at).filter_map(|name| Some((*producers.get(name)?, false))));
            }
        }
    }

    let given = graph.inputs.iter().map(|it| &it.name);
    let given = BTreeSet::from_iter(given.chain(graph.initializers.iter().map(|it| &it.name)));
    let used = (0..count)
        .flat_map(reads)
        .chain(graph.outputs.iter().map(|it| &it.name));
    let free = used.filter(|name| !producers.contains_key(name) && !given.contains(name));
    let free = free.cloned().collect();
    let mut nodes = std::mem::take(&mut graph.nodes);
    graph.nodes = order
        .into_iter()
        .map(|at| std::mem::take(&mut nodes[at]))
        .collect();
    Ok(free)
}
