//! The messages of `onnx.proto`, by their fields' numbers. Fields that change no result are passed
//! over.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::functions::{Function, Functions};
use super::graph::Elements;
use super::wire::{Field, Wire};
use super::{Attribute, Dimension, ElementType, Graph, Metadata, Node, Port, StoredTensor};
use crate::error::{LoadError, Result};

#[derive(Default)]
pub(super) struct ModelProto {
    pub graph: Option<Graph>,
    pub opsets: BTreeMap<String, i64>,
    pub functions: Functions,
    pub metadata: Metadata,
}

pub(super) fn model(wire: &mut Wire, message: Field) -> Result<ModelProto> {
    let mut model = ModelProto::default();
    wire.fields(message, &mut |wire, number, field| {
        match number {
            2 => model.metadata.producer = wire.text(field)?,
            4 => model.metadata.domain = wire.text(field)?,
            5 => model.metadata.version = field.int()?,
            6 => model.metadata.description = wire.text(field)?,
            7 => model.graph = Some(graph(wire, field)?),
            8 => model.opsets.extend([opset(wire, field)?]),
            14 => model.metadata.properties.extend([pair(wire, field)?]),
            25 => function(wire, field, &mut model)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(model)
}

/// The standard's own has two spellings.
fn domain(wire: &mut Wire, field: Field) -> Result<String> {
    let name = wire.text(field)?;
    Ok(if name == "ai.onnx" {
        String::new()
    } else {
        name
    })
}

fn opset(wire: &mut Wire, message: Field) -> Result<(String, i64)> {
    let mut opset = (String::new(), 0);
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => opset.0 = domain(wire, field)?,
            2 => opset.1 = field.int()?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(opset)
}

fn pair(wire: &mut Wire, message: Field) -> Result<(String, String)> {
    let mut pair = (String::new(), String::new());
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => pair.0 = wire.text(field)?,
            2 => pair.1 = wire.text(field)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(pair)
}

fn function(wire: &mut Wire, message: Field, model: &mut ModelProto) -> Result<()> {
    let (mut function, mut key) = (Function::default(), <[String; 3]>::default());
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => key[1] = wire.text(field)?,
            4 => function.inputs.push(wire.text(field)?),
            5 => function.outputs.push(wire.text(field)?),
            7 => function
                .nodes
                .push(node(wire, field, function.nodes.len())?),
            9 => {
                let (domain, version) = opset(wire, field)?;
                model.opsets.entry(domain).or_insert(version);
            }
            10 => key[0] = domain(wire, field)?,
            11 => function.defaults.extend([attribute(wire, field)?]),
            13 => key[2] = wire.text(field)?,
            _ => {}
        }
        Ok(())
    })?;
    model.functions.insert(key, function);
    Ok(())
}

fn graph(wire: &mut Wire, message: Field) -> Result<Graph> {
    let mut graph = Graph::default();
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => graph.nodes.push(node(wire, field, graph.nodes.len())?),
            2 => graph.name = wire.text(field)?,
            5 => graph.initializers.push(tensor(wire, field)?),
            10 => graph.description = wire.text(field)?,
            11 => graph.inputs.push(port(wire, field)?),
            12 => graph.outputs.push(port(wire, field)?),
            15 => return Err(LoadError::Unsupported(vec!["sparse weights".into()])),
            _ => {}
        }
        Ok(())
    })?;
    Ok(graph)
}

fn node(wire: &mut Wire, message: Field, index: usize) -> Result<Node> {
    let mut node = Node {
        number: index as u32 + 1,
        ..Node::default()
    };
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => node.inputs.push(wire.text(field)?),
            2 => node.outputs.push(wire.text(field)?),
            3 => node.name = wire.text(field)?,
            4 => node.op_type = wire.text(field)?,
            5 => node.attributes.push(attribute(wire, field)?),
            7 => node.domain = domain(wire, field)?,
            8 => node.overload = wire.text(field)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(node)
}

fn attribute(wire: &mut Wire, message: Field) -> Result<(String, Attribute)> {
    let (mut name, mut kind, mut single) = (String::new(), 0, None);
    let (mut floats, mut ints, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => name = wire.text(field)?,
            2 => single = Some(Attribute::Float(field.float()?)),
            3 => single = Some(Attribute::Int(field.int()?)),
            4 => {
                single = Some(Attribute::Text(
                    String::from_utf8_lossy(&wire.bytes(field)?).into(),
                ))
            }
            5 => single = Some(Attribute::Tensor(tensor(wire, field)?.into())),
            6 => single = Some(Attribute::Graph(graph(wire, field)?.into())),
            7 => {
                let bytes = wire.bytes(field)?;
                floats.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
            }
            8 => wire.ints(field, &mut ints)?,
            9 => texts.push(wire.text(field)?),
            20 => kind = field.int()?,
            21 => single = Some(Attribute::Reference(wire.text(field)?.into())),
            _ => {}
        }
        Ok(())
    })?;
    // A writer may leave out a value that is zero or empty, and the oldest leave out the kind.
    let attribute = single.unwrap_or_else(|| match kind {
        1 => Attribute::Float(0.0),
        2 => Attribute::Int(0),
        3 => Attribute::Text("".into()),
        _ if kind == 6 || !floats.is_empty() => Attribute::Floats(floats.into()),
        _ if kind == 7 || !ints.is_empty() => Attribute::Ints(ints.into()),
        _ if kind == 8 || !texts.is_empty() => Attribute::Texts(texts.into()),
        _ => Attribute::Other,
    });
    Ok((name, attribute))
}

pub(super) fn tensor(wire: &mut Wire, message: Field) -> Result<StoredTensor> {
    let position = message.span()?.start;
    let (mut name, mut element) = (String::new(), ElementType::default());
    let (mut dims, mut listed, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    let (mut external, mut is_external) = (BTreeMap::new(), false);
    wire.fields(message, &mut |wire, number, field| {
        match (number, field) {
            (1, field) => wire.ints(field, &mut dims)?,
            (2, field) => element = ElementType(field.int()?),
            // Packed floats are laid out as raw data is.
            (4 | 9 | 10, Field::Delimited(span)) if spans.len() < 2 => spans.push(span),
            (4, Field::Fixed32(bytes)) => listed.push(u32::from_le_bytes(bytes).into()),
            (10, Field::Fixed64(bytes)) => listed.push(i64::from_le_bytes(bytes)),
            (5 | 7 | 11, field) => wire.ints(field, &mut listed)?,
            (8, field) => name = wire.text(field)?,
            (13, field) => external.extend([pair(wire, field)?]),
            (14, field) => is_external = field.int()? == 1,
            _ => {}
        }
        Ok(())
    })?;
    let elements = match &spans[..] {
        _ if is_external => external_elements(&external)?,
        [] => Elements::Listed(Arc::new(listed)),
        [span] => Elements::Bytes {
            file: None,
            offset: span.start,
            len: Some(span.end - span.start),
        },
        _ => {
            return Err(LoadError::Invalid(format!(
                "{name:?} has its elements twice"
            )));
        }
    };
    Ok(StoredTensor {
        name,
        position,
        element,
        dims: dims.into(),
        elements,
    })
}

fn external_elements(entries: &BTreeMap<String, String>) -> Result<Elements> {
    let file = entries.get("location").map_or("", String::as_str);
    // By the rules of every system, so that a model is not safe on one and unsafe on another.
    let leaves = |part: &str| part.len() > 1 && part.chars().all(|it| ". ".contains(it));
    if file.is_empty()
        || file.starts_with(['/', '\\'])
        || file.contains([':', '\0'])
        || file.split(['/', '\\']).any(leaves)
    {
        return Err(LoadError::external(file, "it is not in the model's folder"));
    }
    let number = |key: &str| {
        let parsed = entries.get(key).map(|text| text.parse()).transpose();
        parsed.map_err(|_| LoadError::external(file, format!("the {key} is not a number")))
    };
    Ok(Elements::Bytes {
        file: Some(file.into()),
        offset: number("offset")?.unwrap_or(0),
        len: number("length")?,
    })
}

fn port(wire: &mut Wire, message: Field) -> Result<Port> {
    let mut port = Port::default();
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => port.name = wire.text(field)?,
            2 => port_type(wire, field, &mut port)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(port)
}

fn port_type(wire: &mut Wire, message: Field, port: &mut Port) -> Result<()> {
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => tensor_type(wire, field, port)?,
            4 => port.container = Some("a sequence"),
            5 => port.container = Some("a map"),
            8 => port.container = Some("a sparse tensor"),
            9 => port.container = Some("an optional value"),
            _ => {}
        }
        Ok(())
    })
}

fn tensor_type(wire: &mut Wire, message: Field, port: &mut Port) -> Result<()> {
    wire.fields(message, &mut |wire, number, field| {
        match number {
            1 => port.element = ElementType(field.int()?),
            2 => port.shape = Some(shape(wire, field)?),
            _ => {}
        }
        Ok(())
    })
}

fn shape(wire: &mut Wire, message: Field) -> Result<Vec<Dimension>> {
    let mut shape = Vec::new();
    wire.fields(message, &mut |wire, _, axis| {
        let mut size = Dimension::Unknown;
        wire.fields(axis, &mut |wire, number, field| {
            match number {
                1 => {
                    size = u64::try_from(field.int()?).map_or(Dimension::Unknown, Dimension::Fixed)
                }
                2 => size = Dimension::Named(wire.text(field)?),
                _ => {}
            }
            Ok(())
        })?;
        shape.push(size);
        Ok(())
    })?;
    Ok(shape)
}
