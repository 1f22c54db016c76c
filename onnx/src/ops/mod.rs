//! The operators, a file for each family. Each is a line of a table, and is made of core's
//! operators.
//!
//! ```text
//! op("Elu", 1, "alpha", |c| c.input(0)?.elu(c.float("alpha", 1.0)?)),
//! op("Expand", 2, "", expand).reading(&[1]),
//! ```
//!
//! After the name come the most inputs that it takes, and its attributes. A node with any others is
//! refused when the model loads.

mod attention;
mod attention_microsoft;
mod call;
mod convolution;
mod create;
mod detection;
mod elementwise;
mod indexing;
mod movement;
mod normalization;
mod pooling;
mod products;
mod quantization;
mod quantized_products;
mod recurrent;
mod reductions;
mod resize;
mod rotary;
mod sequences;
mod signal;
mod window;

use lockstep_core::{Result, Tensor};
use smallvec::SmallVec;

pub(crate) use attention::{Link, exported_attention};
pub(crate) use call::{Attributes, Call, Devices, axis_of};
pub(crate) use quantized_products::summed_in_floats;

use crate::value::Value;

/// The domain of ONNX Runtime's own operators.
pub(crate) const MICROSOFT: &str = "com.microsoft";

static TABLES: &[(&str, &[Operator])] = &[
    ("", STRUCTURAL),
    ("", attention::STANDARD),
    ("", convolution::STANDARD),
    ("", create::STANDARD),
    ("", detection::STANDARD),
    ("", elementwise::STANDARD),
    ("", indexing::STANDARD),
    ("", movement::STANDARD),
    ("", normalization::STANDARD),
    ("", pooling::STANDARD),
    ("", products::STANDARD),
    ("", quantization::STANDARD),
    ("", quantized_products::STANDARD),
    ("", recurrent::STANDARD),
    ("", reductions::STANDARD),
    ("", resize::STANDARD),
    ("", rotary::STANDARD),
    ("", sequences::STANDARD),
    ("", signal::STANDARD),
    (MICROSOFT, attention_microsoft::MICROSOFT),
    (MICROSOFT, convolution::MICROSOFT),
    (MICROSOFT, elementwise::MICROSOFT),
    (MICROSOFT, normalization::MICROSOFT),
    (MICROSOFT, products::MICROSOFT),
    (MICROSOFT, quantization::MICROSOFT),
    (MICROSOFT, quantized_products::MICROSOFT),
    (MICROSOFT, recurrent::MICROSOFT),
    (MICROSOFT, rotary::MICROSOFT),
];

/// For an operator that takes any number of inputs.
const ANY: usize = usize::MAX;

static STRUCTURAL: &[Operator] = &[
    Operator::new(
        "Constant",
        0,
        "value value_float value_floats value_int value_ints",
        Run::Resolved,
    ),
    Operator::new("Identity", 1, "", Run::Resolved),
    Operator::new("If", 1, "then_branch else_branch", Run::Resolved),
    Operator::new("Loop", ANY, "body", Run::Resolved),
    Operator::new(
        "Scan",
        ANY,
        "body num_scan_inputs scan_input_axes scan_input_directions \
         scan_output_axes scan_output_directions",
        Run::Resolved,
    ),
];

pub(crate) type Values = SmallVec<[Value; 1]>;

pub(crate) struct Operator {
    pub name: &'static str,
    pub inputs: usize,
    /// With spaces between them.
    attributes: &'static str,
    pub run: Run,
    /// The inputs whose elements the host must have, as it must a `Reshape`'s shape.
    pub reads: &'static [usize],
    pub is_random: bool,
}

pub(crate) enum Run {
    One(fn(&Call) -> Result<Tensor>),
    Many(fn(&Call) -> Result<Values>),
    /// It is part of the graph's structure, and has no function.
    Resolved,
}

/// An operator that gives one tensor.
const fn op(
    name: &'static str,
    inputs: usize,
    attributes: &'static str,
    run: fn(&Call) -> Result<Tensor>,
) -> Operator {
    Operator::new(name, inputs, attributes, Run::One(run))
}

/// An operator that gives several values, or one that is no tensor of the device's.
const fn multi(
    name: &'static str,
    inputs: usize,
    attributes: &'static str,
    run: fn(&Call) -> Result<Values>,
) -> Operator {
    Operator::new(name, inputs, attributes, Run::Many(run))
}

impl Operator {
    const fn new(name: &'static str, inputs: usize, attributes: &'static str, run: Run) -> Self {
        Self {
            name,
            inputs,
            attributes,
            run,
            reads: &[],
            is_random: false,
        }
    }

    const fn reading(mut self, inputs: &'static [usize]) -> Self {
        self.reads = inputs;
        self
    }

    const fn random(mut self) -> Self {
        self.is_random = true;
        self
    }

    pub fn takes(&self, attribute: &str) -> bool {
        self.attributes
            .split_whitespace()
            .any(|own| own == attribute)
    }
}

fn all() -> impl Iterator<Item = (&'static str, &'static Operator)> {
    (TABLES.iter())
        .flat_map(|&(domain, table)| table.iter().map(move |operator| (domain, operator)))
}

pub(crate) fn find(domain: &str, name: &str) -> Option<&'static Operator> {
    let found = all().find(|(own, operator)| operator.name == name && *own == domain);
    found.map(|(_, operator)| operator)
}

/// The domain and the name of each operator that a model may use. The standard's domain is empty.
pub fn operators() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().map(|(domain, operator)| (domain, operator.name))
}

/// An operator's results.
fn values(results: impl IntoIterator<Item = impl Into<Value>>) -> Result<Values> {
    Ok(results.into_iter().map(Into::into).collect())
}
