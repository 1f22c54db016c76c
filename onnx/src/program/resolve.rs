//! Turns a graph's names into slots, loads the weights that it uses, and folds what is constant.

use std::borrow::Cow;
use std::collections::btree_map::{BTreeMap, Entry};

use lockstep_core::{DType, Device, HostData, Operation, Shape, Site, Tensor};

use super::evaluate::{MAX_TINY, MAX_WANTED};
use super::pack::{Inputs, Layout, Stored};
use super::survey::survey;
use super::{Action, Block, Operand, Program, Slot, Step, plan, rewrite};
use crate::error::{LoadError, Result};
use crate::file::{Array, Attribute, ElementType, Graph, Identity, Node, StoredTensor, Weights};
use crate::ops::{self, Attributes, Devices, Run};
use crate::value::{Nibbles, Value};

/// `name` is the model's, in the names of its nodes. The graph's inputs must not include weights.
pub(crate) fn resolve<'a>(
    name: &'a str,
    graph: &'a Graph,
    opsets: &'a BTreeMap<String, i64>,
    weights: Weights<'a>,
    devices: &'a Devices,
) -> Result<Program> {
    survey(graph, opsets)?;
    let mut resolver = Resolver {
        name,
        opset: opsets.get("").copied().unwrap_or(0),
        devices,
        weights,
        loaded: BTreeMap::new(),
        packed: BTreeMap::new(),
        scopes: Vec::new(),
        slots: 0,
    };
    let main = resolver.block(graph)?;
    let wanted = plan::wanted_on_host(&main, resolver.slots);
    Ok(Program { main, wanted })
}

/// What a name stands for.
enum Binding<'a> {
    Weight(Cow<'a, StoredTensor>),
    Operand(Operand),
}

struct Resolver<'a> {
    name: &'a str,
    opset: i64,
    devices: &'a Devices,
    weights: Weights<'a>,
    loaded: BTreeMap<Identity, Value>,
    packed: BTreeMap<([Option<Identity>; 3], Layout), Tensor>,
    /// The names of each graph that is open, the innermost last.
    scopes: Vec<BTreeMap<&'a str, Binding<'a>>>,
    slots: usize,
}

impl<'a> Resolver<'a> {
    fn block(&mut self, graph: &'a Graph) -> Result<Block> {
        let weights = graph
            .initializers
            .iter()
            .map(|it| (&*it.name, Binding::Weight(Cow::Borrowed(it))));
        self.scopes.push(weights.collect());
        let mut block = Block {
            inputs: graph
                .inputs
                .iter()
                .map(|it| self.define(&it.name))
                .collect(),
            ..Block::default()
        };
        for node in &graph.nodes {
            block.steps.extend(self.step(node)?);
        }
        for output in &graph.outputs {
            block.outputs.push(self.look_up(&output.name)?);
        }
        self.scopes.pop();
        rewrite::rewrite(&mut block);
        plan::drop_early(&mut block);
        Ok(block)
    }

    fn bind(&mut self, name: &'a str, binding: Binding<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, binding);
        }
    }

    fn define(&mut self, name: &'a str) -> Slot {
        self.bind(name, Binding::Operand(Operand::Slot(self.slots)));
        self.slots += 1;
        self.slots - 1
    }

    fn binding(&self, name: &str) -> Option<&Binding<'a>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    /// Input `at` of `node`, if it is a weight that is still in its file.
    fn stored(&self, node: &Node, at: usize) -> Option<Cow<'a, StoredTensor>> {
        match self.binding(node.inputs.get(at)?)? {
            Binding::Weight(tensor) => Some(tensor.clone()),
            Binding::Operand(_) => None,
        }
    }

    /// The result of a `Reshape` of packed codes, left in the file. That is how a table of
    /// embeddings serves as the last layer's weight too.
    fn reshaped_codes(&mut self, node: &Node) -> Option<StoredTensor> {
        let codes = self
            .stored(node, 0)
            .filter(|it| it.element.dtype() == Ok(DType::U8))?;
        let Ok(Operand::Constant(sizes)) = self.look_up(node.inputs.get(1)?) else {
            return None;
        };
        let mut reshaped = codes.clone().into_owned();
        reshaped.dims = sizes.as_known()?.ints().into();
        let len = codes
            .shape()
            .ok()
            .map(|it| it.numel())
            .filter(|&len| len > 0)?;
        (reshaped.shape().ok()?.numel() == len).then_some(reshaped)
    }

    /// The node's quantised weight as one tensor, with the inputs that it stands for.
    fn packed(&mut self, node: &Node, attributes: &Attributes) -> Result<Option<(Inputs, Tensor)>> {
        let Some(inputs) = Inputs::of(&node.op_type) else {
            return Ok(None);
        };
        let is_given = |at: &usize| node.inputs.get(*at).is_some_and(|name| !name.is_empty());
        let places = [
            Some(inputs.codes),
            inputs.scales,
            Some(inputs.zero_points).filter(is_given),
        ];
        let tensors = places.map(|at| self.stored(node, at?));
        let is_whole = places.iter().flatten().count() == tensors.iter().flatten().count();
        let ([Some(codes), scales, zero_points], true) =
            (tensors.each_ref().map(Option::as_deref), is_whole)
        else {
            return Ok(None);
        };
        let stored = Stored {
            codes,
            scales,
            zero_points,
        };
        let Some(layout) = stored.layout(&node.op_type, attributes) else {
            return Ok(None);
        };
        let key = (
            tensors.each_ref().map(|it| Some(it.as_ref()?.identity())),
            layout,
        );
        let tensor = match self.packed.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let _op = Operation::enter("load");
                entry.insert(stored.pack(layout, &mut self.weights, &self.devices.device)?)
            }
        };
        Ok(Some((inputs, tensor.clone())))
    }

    /// An operand for each of the node's first `count` inputs.
    fn inputs(
        &mut self,
        node: &Node,
        count: usize,
        packed: Option<(Inputs, Tensor)>,
    ) -> Result<Vec<Operand>> {
        let operand = |(at, name): (usize, &String)| match &packed {
            Some((own, weight)) if at == own.codes => Ok(Operand::Constant(weight.clone().into())),
            Some((own, _)) if at == own.zero_points || Some(at) == own.scales => self.look_up(""),
            _ => self.look_up(name),
        };
        node.inputs
            .iter()
            .take(count)
            .enumerate()
            .map(operand)
            .collect()
    }

    fn look_up(&mut self, name: &str) -> Result<Operand> {
        match self.binding(name) {
            _ if name.is_empty() => Ok(Operand::Constant(Value::Absent)),
            Some(Binding::Operand(operand)) => Ok(operand.clone()),
            Some(Binding::Weight(tensor)) => self.load(&tensor.clone()).map(Operand::Constant),
            None => Err(LoadError::Invalid(format!(
                "nothing gives the value {name:?}"
            ))),
        }
    }

    fn load(&mut self, tensor: &StoredTensor) -> Result<Value> {
        if let Some(value) = self.loaded.get(&tensor.identity()) {
            return Ok(value.clone());
        }
        let _op = Operation::enter("load");
        let Array { data, shape } = self.weights.read(tensor)?;
        let (device, len) = (&self.devices.device, data.len());
        let may_be_sizes = matches!(data.dtype(), DType::I32 | DType::I64) && len <= MAX_WANTED;
        let value = if tensor.element.is_nibble() {
            Value::Nibbles(From::from(Nibbles {
                bytes: uploaded(data, [len].into(), device)?,
                shape,
                is_signed: tensor.element == ElementType::INT4,
            }))
        } else if may_be_sizes || len <= MAX_TINY {
            Value::known(data, shape)
        } else {
            uploaded(data, shape, device)?.into()
        };
        self.loaded.insert(tensor.identity(), value.clone());
        Ok(value)
    }

    /// `None` for a node that needs no work in a run.
    fn step(&mut self, node: &'a Node) -> Result<Option<Step>> {
        let operator = ops::find(&node.domain, &node.op_type);
        let operator = operator.ok_or_else(|| invalid(node, "is unknown"))?;
        if operator.name == "Reshape"
            && let (Some(codes), Some(name)) = (self.reshaped_codes(node), node.outputs.first())
        {
            self.bind(name, Binding::Weight(Cow::Owned(codes)));
            return Ok(None);
        }
        let attributes = Attributes::of(node, self.opset);
        let packed = self.packed(node, &attributes)?;
        if let ("DequantizeLinear", Some((_, weight))) = (operator.name, &packed) {
            return Ok(self.alias(node, [Operand::Constant(weight.clone().into())]));
        }
        let mut inputs = self.inputs(node, operator.inputs, packed)?;
        let action = match (operator.name, &operator.run, &inputs[..]) {
            ("Constant", ..) => {
                let constant = Operand::Constant(self.constant(node)?);
                return Ok(self.alias(node, [constant]));
            }
            ("Identity", _, [input]) => return Ok(self.alias(node, [input.clone()])),
            ("If", ..) => Action::If([
                self.subgraph(node, "then_branch")?,
                self.subgraph(node, "else_branch")?,
            ]),
            ("Loop", ..) => Action::Loop([self.subgraph(node, "body")?]),
            ("Scan", ..) if self.opset < 9 => {
                return Err(LoadError::Unsupported(vec!["the Scan of opset 8".into()]));
            }
            ("Scan", ..) => Action::Scan([self.subgraph(node, "body")?]),
            (_, Run::Resolved, _) => return Err(invalid(node, "has no input")),
            _ => Action::Operator(operator),
        };
        // The one other operator with a tensor for an attribute gets it as a further input.
        if let Some(Attribute::Tensor(tensor)) = node.attribute("value") {
            inputs.push(Operand::Constant(self.load(tensor)?));
        }
        let mut step = Step {
            action,
            site: Site::script(
                format!("{}#{}", self.name, node.label()).into(),
                node.number,
            ),
            attributes,
            inputs,
            outputs: Vec::new(),
            dropped: Vec::new(),
            memo: Default::default(),
        };
        if let Some(results) = step.fold(self.devices) {
            return Ok(self.alias(node, results.into_iter().map(Operand::Constant)));
        }
        let outputs = node.outputs.iter();
        step.outputs = outputs
            .map(|it| (!it.is_empty()).then(|| self.define(it)))
            .collect();
        Ok(Some(step))
    }

    /// Makes a node's outputs other names for `operands`, so that it needs no step.
    fn alias(
        &mut self,
        node: &'a Node,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Option<Step> {
        for (name, operand) in node.outputs.iter().zip(operands) {
            self.bind(name, Binding::Operand(operand));
        }
        None
    }

    fn constant(&mut self, node: &Node) -> Result<Value> {
        Ok(match &node.attributes[..] {
            [(_, Attribute::Tensor(tensor))] => self.load(tensor)?,
            [(_, Attribute::Int(number))] => Value::scalar(*number, DType::I64)?,
            [(_, Attribute::Float(number))] => Value::scalar(f64::from(*number), DType::F32)?,
            [(_, Attribute::Ints(all))] => Value::ints(all.to_vec()),
            [(_, Attribute::Floats(all))] => {
                Value::known(HostData::from_vec(all.to_vec()), [all.len()])
            }
            _ => return Err(invalid(node, "must have one value")),
        })
    }

    fn subgraph(&mut self, node: &'a Node, name: &str) -> Result<Block> {
        match node.attribute(name) {
            Some(Attribute::Graph(graph)) => self.block(graph),
            _ => Err(invalid(node, &format!("has no {name}"))),
        }
    }
}

/// It leaves the host now, so that a model is never whole there.
fn uploaded(data: HostData, shape: Shape, device: &Device) -> Result<Tensor> {
    let tensor = Tensor::from_data(data, shape, device)?;
    tensor.upload()?;
    Ok(tensor)
}

fn invalid(node: &Node, problem: &str) -> LoadError {
    LoadError::Invalid(format!(
        "the {} node {:?} {problem}",
        node.op_type,
        node.label()
    ))
}
