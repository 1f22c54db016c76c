//! The compiler by itself, from graphs that are written out by hand.

use crate::graph::{
    Binary, DType, Graph, Label, Node, Phase, Precision, Primitive, Reduction, Scalar, Unary,
};
use crate::library::Library;
use crate::plan::{Slot, TooLarge};
use crate::{Capabilities, Plan, Sizes, Trace};

fn device() -> Capabilities {
    Capabilities {
        max_buffer_bytes: 1 << 30,
        ..Capabilities::minimal("test")
    }
}

impl Graph {
    fn add(&mut self, primitive: Primitive, inputs: &[usize], dtype: DType, shape: &[usize]) {
        self.nodes.iter_mut().for_each(|node| node.live_out = false);
        let (name, phase) = ("test", Phase::Forward);
        self.nodes.push(Node {
            primitive,
            inputs: inputs.into(),
            dtype,
            shape: shape.into(),
            live_out: true,
            isolated: false,
            label: Label { name, phase },
        });
    }

    fn plan(&self, device: &Capabilities) -> Result<Plan, TooLarge> {
        let trace = Trace::capture(self, device);
        let sizes = Sizes::infer(&trace.sizes, &[]);
        Ok(Plan::build(self, &trace, &sizes, device, &[])?.0)
    }
}

/// `exp(x * scale)`, over so many rows.
fn exponential(rows: usize, scale: f64) -> Graph {
    let (mut graph, shape) = (Graph::default(), [rows, 64]);
    graph.add(Primitive::Input, &[], DType::F32, &shape);
    graph.add(
        Primitive::Parameter(Scalar::Float(scale)),
        &[],
        DType::F32,
        &shape,
    );
    graph.add(Primitive::Binary(Binary::Mul), &[0, 1], DType::F32, &shape);
    graph.add(Primitive::Unary(Unary::Exp), &[2], DType::F32, &shape);
    graph
}

#[test]
fn elementwise_work_is_one_launch_in_the_buffer_of_its_dead_input() {
    let plan = exponential(8, 2.0).plan(&device()).unwrap();
    assert_eq!(plan.actions.len(), 1);
    assert!(matches!(plan.slots[..], [Slot::Input(0)]));
}

#[test]
fn a_reduction_takes_in_its_producers_unless_one_is_isolated() {
    let mut graph = exponential(8, 2.0);
    let (op, axes) = (Reduction::Sum, 0b10);
    graph.add(Primitive::Reduce { op, axes }, &[3], DType::F32, &[8, 1]);
    assert_eq!(graph.plan(&device()).unwrap().actions.len(), 1);
    graph.nodes[3].isolated = true;
    assert_eq!(graph.plan(&device()).unwrap().actions.len(), 2);
}

#[test]
fn other_sizes_and_scalars_leave_the_steps_as_they_are() {
    let [first, second] = [(8, 2.0), (9, 3.0)]
        .map(|(rows, scale)| Trace::capture(&exponential(rows, scale), &device()));
    assert_eq!(first.steps, second.steps);
    assert_ne!(first.sizes, second.sizes);
    assert_ne!(first.scalars, second.scalars);
}

#[test]
fn a_tensor_past_one_buffer_is_named() {
    let refusal = exponential(1 << 23, 2.0).plan(&device()).err();
    let (step, bytes) = (0, 1 << 31);
    assert_eq!(refusal, Some(TooLarge { step, bytes }));
}

#[test]
fn a_product_is_padded_only_for_a_library() {
    let mut graph = Graph::default();
    graph.add(Primitive::Input, &[], DType::F16, &[1024, 1001]);
    graph.add(Primitive::Input, &[], DType::F16, &[1001, 1024]);
    graph.add(
        Primitive::Matmul(Precision::Full),
        &[0, 1],
        DType::F16,
        &[1024, 1024],
    );
    let mut device = device();
    let stored = |device: &Capabilities| graph.plan(device).unwrap().stores.len();
    assert_eq!(stored(&device), 1);
    device.library = Some(Library {
        workspace_bytes: 256,
        half_alignment: 8,
        activations: Vec::new(),
    });
    assert_eq!(stored(&device), 3);
}
