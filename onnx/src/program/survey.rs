//! Finds all that a model needs and Lockstep lacks, before any weight is read.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{LoadError, Result};
use crate::file::{Attribute, ElementType, Graph, Node};
use crate::ops::{self, MICROSOFT};

/// The standard's versions in which the operators here mean what they are taken to.
const OPSETS: std::ops::RangeInclusive<i64> = 6..=27;
/// A message names this many things at most.
const MAX_NAMED: usize = 50;

pub(super) fn survey(graph: &Graph, opsets: &BTreeMap<String, i64>) -> Result<()> {
    let mut lacking = BTreeSet::new();
    for port in graph.inputs.iter().chain(&graph.outputs) {
        match port.container {
            Some(container) => lacking.extend([format!("{container} as an input or an output")]),
            None if port.element == ElementType::default() => {}
            None => lacking.extend(port.element.dtype().err()),
        }
    }
    graph.visit(&mut |graph| {
        let types = graph.initializers.iter().map(|it| it.element);
        lacking.extend(
            types
                .filter(|it| !it.is_nibble())
                .filter_map(|it| it.dtype().err()),
        );
        for node in &graph.nodes {
            survey_node(node, opsets, &mut lacking);
        }
    });
    match lacking.is_empty() {
        true => Ok(()),
        false => Err(LoadError::Unsupported(
            lacking.into_iter().take(MAX_NAMED).collect(),
        )),
    }
}

fn survey_node(node: &Node, opsets: &BTreeMap<String, i64>, lacking: &mut BTreeSet<String>) {
    let name = || match &*node.domain {
        "" => node.op_type.clone(),
        domain => format!("{domain}.{}", node.op_type),
    };
    match (
        &*node.domain,
        opsets.get(&node.domain).copied().unwrap_or(0),
    ) {
        ("", version) if !OPSETS.contains(&version) => lacking.extend([format!("opset {version}")]),
        (MICROSOFT, version @ 2..) => lacking.extend([format!("opset {version} of {MICROSOFT}")]),
        _ => {}
    }
    let Some(operator) = ops::find(&node.domain, &node.op_type) else {
        return lacking.extend([format!("the operator {}", name())]);
    };
    for (attribute, value) in &node.attributes {
        match (&**attribute, value) {
            _ if !operator.takes(attribute) => {
                lacking.extend([format!("the attribute {attribute} of {}", name())]);
            }
            ("to" | "dtype" | "output_dtype", &Attribute::Int(number @ 1..)) => {
                lacking.extend(ElementType(number).dtype().err());
            }
            _ => {}
        }
    }
    let mut extra = node.inputs.iter().enumerate().skip(operator.inputs);
    if let Some((at, _)) = extra.find(|(_, name)| !name.is_empty()) {
        lacking.insert(format!("input {at} of {}", name()));
    }
}
