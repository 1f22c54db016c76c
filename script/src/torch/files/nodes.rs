//! A document, as it crosses to and from Python: a list of nodes, each a pair of its kind's name
//! and its contents. Nodes refer to each other by their places in the list.

use lockstep_core::Shape;
use lockstep_formats::{Document, Element, Id, Node, Object, Role, Saved};
use lockstep_python::{Result, Value, Vm, as_bytes};

use crate::torch::argument::{Argument, arguments};
use crate::torch::call::Call;
use crate::torch::tensor::TensorObject;

const ROLES: [(&str, Role); 5] = [
    ("Tensor", Role::Tensor),
    ("Parameter", Role::Parameter),
    ("Storage", Role::Storage),
    ("ndarray", Role::Array),
    ("generic", Role::Scalar),
];

/// The root is the last.
pub(super) fn to_python(vm: &Vm, document: &Document) -> lockstep_formats::Result<Value> {
    let nodes = document.nodes().iter().map(|node| pair(vm, node));
    Ok(Value::list(
        nodes.collect::<std::result::Result<Vec<_>, _>>()?,
    ))
}

fn pair(vm: &Vm, node: &Node) -> lockstep_formats::Result<Value> {
    let list = |items: &[usize]| Value::list(items.iter().copied().map(Value::from));
    let (kind, contents) = match node {
        Node::None => ("plain", Value::None),
        Node::Bool(truth) => ("plain", (*truth).into()),
        Node::Int(integer) => ("plain", (*integer).into()),
        Node::Float(float) => ("plain", (*float).into()),
        Node::Str(text) => ("plain", text.as_str().into()),
        Node::Bytes(bytes) => ("plain", Value::bytes(&bytes[..])),
        Node::BigInt(bytes) => ("long", Value::bytes(&bytes[..])),
        Node::Global(module, name) => {
            let parts = [module, name].map(|it| it.as_str().into());
            ("global", Value::tuple(parts))
        }
        Node::List(items) => ("list", list(items)),
        Node::Tuple(items) => ("tuple", list(items)),
        Node::Dict(entries) => ("dict", list(entries)),
        Node::ObjectArray(shape, items) => ("objects", Value::tuple([list(shape), list(items)])),
        Node::Object(object) => {
            let parts = [
                object.callable.into(),
                object.arguments.into(),
                object.is_new.into(),
                list(&object.items),
                list(&object.entries),
                object.state.into(),
            ];
            ("object", Value::tuple(parts))
        }
        Node::Tensor(saved) => {
            let role = ROLES.iter().find(|(_, role)| *role == saved.role);
            let foreign = saved.foreign.as_ref().map(Element::to_string);
            let parts = [
                role.map(|(name, _)| *name).into(),
                TensorObject::wrap(vm, saved.values()?.detach(), saved.on_cuda),
                foreign.into(),
                saved.requires_grad.into(),
                saved.class.into(),
                saved.state.into(),
            ];
            ("tensor", Value::tuple(parts))
        }
    };
    Ok(Value::tuple([kind.into(), contents]))
}

arguments! {
    Element => |_, value| {
        let name = value.str()?;
        let element = Element::named(name).or_else(|| Element::of_numpy(name));
        element.ok_or_else(|| value.expected("an element type"))
    };
    Node => |call, value| {
        let [kind, contents] = parts(call, value)?;
        node(call, kind.str()?, &contents)
    };
}

fn parts<const COUNT: usize>(call: &mut Call, tuple: &Value) -> Result<[Value; COUNT]> {
    let parts = Vec::<Value>::convert(call, tuple)?.try_into();
    parts.map_err(|_| tuple.expected("a node's parts"))
}

fn node(call: &mut Call, kind: &str, contents: &Value) -> Result<Node> {
    Ok(match (kind, contents.plain()) {
        ("plain", Value::None) => Node::None,
        ("plain", Value::Bool(truth)) => Node::Bool(*truth),
        ("plain", Value::Int(integer)) => Node::Int(*integer),
        ("plain", Value::Float(float)) => Node::Float(*float),
        ("plain", Value::Bytes(bytes)) => Node::Bytes(bytes.to_vec()),
        ("plain", _) => Node::Str(contents.str()?.into()),
        ("long", _) => Node::BigInt(as_bytes(contents)?.into()),
        ("global", _) => {
            let [module, name] = parts(call, contents)?;
            Node::Global(module.str()?.into(), name.str()?.into())
        }
        ("list", _) => Node::List(Vec::convert(call, contents)?),
        ("tuple", _) => Node::Tuple(Vec::convert(call, contents)?),
        ("dict", _) => Node::Dict(Vec::convert(call, contents)?),
        ("objects", _) => {
            let [shape, items] = parts(call, contents)?;
            Node::ObjectArray(Shape::convert(call, &shape)?, Vec::convert(call, &items)?)
        }
        ("object", _) => {
            let [callable, arguments, is_new, items, entries, state] = parts(call, contents)?;
            Node::from(Object {
                callable: Id::convert(call, &callable)?,
                arguments: Id::convert(call, &arguments)?,
                is_new: bool::convert(call, &is_new)?,
                items: Vec::convert(call, &items)?,
                entries: Vec::convert(call, &entries)?,
                state: Option::convert(call, &state)?,
            })
        }
        _ => saved(call, contents)?.into(),
    })
}

fn saved(call: &mut Call, contents: &Value) -> Result<Saved> {
    let [role, tensor, foreign, requires_grad, class, state] = parts(call, contents)?;
    let known = ROLES.iter().find(|(name, _)| Some(*name) == role.as_str());
    let object = TensorObject::of(&tensor)?;
    let foreign = Option::<Element>::convert(call, &foreign)?;
    let tensor = match &foreign {
        Some(element) => object.tensor().detach().to_dtype(element.word())?,
        None => object.tensor().detach(),
    };
    Ok(Saved {
        tensor,
        foreign,
        role: known.ok_or_else(|| role.expected("a role"))?.1,
        on_cuda: object.on_cuda(),
        requires_grad: bool::convert(call, &requires_grad)?,
        class: Option::convert(call, &class)?,
        state: Option::convert(call, &state)?,
    })
}
