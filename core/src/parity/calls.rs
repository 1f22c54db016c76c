//! The calls that the user's own code makes, by which two runs are aligned.
//!
//! Only what a call gives counts, and as the user sees it: not the steps inside it, nor what it
//! saves for its gradient, nor whether a result is a view. So neither tuning the compiler nor
//! rewriting a composition outdates a recording.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Place;
use super::fragment::Provenance;
use crate::graph::{Layout, Primitive, State, Value};
use crate::interpreter::{self, Array};
use crate::{HostData, Operation, Phase, Result, Shape, Site};

/// Who says what the calls are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keys {
    /// Each operation that computes something is one, and so is each of its gradients. That is what
    /// a Rust program calls, and it is the finest grain for two runs of one build.
    #[default]
    Operations,
    /// A language binding does, through [`super::witness`].
    Calls,
}

/// One call of the user's.
#[derive(Clone, Debug)]
pub struct Call {
    /// Equal in two runs if they make the same call.
    pub id: u32,
    /// What the user called.
    pub name: &'static str,
    /// Where.
    pub site: Site,
    /// What its tensors are.
    pub gives: Gives,
    /// Names the statement that it is a part of, if that only prints. Either run may lack those.
    pub aside: Option<u32>,
}

/// What a call's tensors are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// What it returned.
    Results,
    /// What a backward pass left.
    Gradients,
    /// What an optimiser's step left.
    Parameters,
}

impl Call {
    /// One that the line which is running has made.
    #[track_caller]
    pub fn here(id: u32, name: &'static str, gives: Gives) -> Self {
        Self {
            id,
            name,
            site: Operation::current().site().clone(),
            gives,
            aside: None,
        }
    }

    /// A backward pass, however it was started.
    pub fn backward() -> Self {
        Self::here(0, "backward", Gives::Gradients)
    }

    /// The step of one of PyTorch's optimisers.
    pub fn step() -> Self {
        Self::here(1, "step", Gives::Parameters)
    }

    /// An operation as a call.
    pub(super) fn of(operation: &Operation) -> Self {
        let is_gradient = operation.phase() == Phase::Gradient;
        Self {
            id: super::digest::hash(operation.name().as_bytes()) ^ u32::from(is_gradient),
            name: operation.name(),
            site: operation.site().clone(),
            gives: match is_gradient {
                true => Gives::Gradients,
                false => Gives::Results,
            },
            aside: None,
        }
    }

    /// `name`, for as long as reports may mention it. Each distinct one is kept once.
    pub fn name(name: &str) -> &'static str {
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock();
        names.get(name).copied().unwrap_or_else(|| {
            let name = &*String::leak(name.into());
            names.insert(name);
            name
        })
    }

    pub(super) fn place(&self) -> Place {
        Place {
            op: self.name,
            phase: match self.gives {
                Gives::Gradients => Phase::Gradient,
                Gives::Results | Gives::Parameters => Phase::Forward,
            },
            file: self.site.file().into(),
            line: self.site.line(),
        }
    }
}

/// What parity notes on a node.
#[derive(Default)]
pub(super) struct Annotation {
    outputs: OnceLock<Arc<Mutex<Outputs>>>,
    pub(super) provenance: OnceLock<Arc<Provenance>>,
}

impl Annotation {
    pub fn of(value: &Value) -> &Self {
        let annotation = value.annotation.get_or_init(|| Box::new(Self::default()));
        (annotation.downcast_ref()).unwrap_or_else(|| unreachable!("only parity annotates values"))
    }

    /// Whether a call has given its elements.
    pub fn is_output(&self) -> bool {
        (self.outputs.get()).is_some_and(|outputs| outputs.lock().latest.is_some())
    }

    pub(super) fn outputs(&self) -> &Arc<Mutex<Outputs>> {
        self.outputs.get_or_init(Arc::default)
    }
}

/// The results that are one node's elements, or some of them.
#[derive(Default)]
pub(super) struct Outputs {
    /// Those that await the elements.
    pub waiting: Vec<Output>,
    /// The first that has all of them.
    pub whole: Option<Output>,
    pub latest: Option<Output>,
    /// A recorder's copy of them, for results that are yet to come.
    pub elements: Option<HostData>,
}

impl Outputs {
    pub fn add(&mut self, output: &Output) {
        if self.whole.is_none() && output.views.covers() {
            self.whole = Some(output.clone());
        }
        self.latest = Some(output.clone());
    }

    /// A result from which the elements that `views` sees can be had.
    pub fn source_for(&self, views: &ViewChain) -> impl Iterator<Item = &Output> {
        let same = self.latest.iter().filter(|latest| latest.views == *views);
        same.chain(&self.whole)
    }
}

/// One result of a call.
#[derive(Clone)]
pub(super) struct Output {
    pub call: Arc<Call>,
    /// Counts the run's calls.
    pub call_number: usize,
    /// Its position among the recording's results.
    pub entry: usize,
    pub views: ViewChain,
}

/// The views that lead from a node to what the user sees of it.
#[derive(Clone, PartialEq)]
pub(super) struct ViewChain {
    base: Shape,
    /// From the node outwards.
    views: Vec<(Layout, Shape)>,
}

impl ViewChain {
    /// The node beneath `value`'s views, and those views.
    pub fn onto(value: &Value) -> (Value, Self) {
        let (mut node, mut views) = (value.clone(), Vec::new());
        loop {
            let base = match &*node.state.lock() {
                State::Pending(Primitive::View(layout), inputs) => {
                    views.push((layout.clone(), node.shape.clone()));
                    inputs[0].clone()
                }
                _ => break,
            };
            node = base;
        }
        views.reverse();
        let base = node.shape.clone();
        (node, Self { base, views })
    }

    pub fn shape(&self) -> &Shape {
        self.views.last().map_or(&self.base, |(_, shape)| shape)
    }

    /// How many of the node's elements there are for each that it sees, and at least 1.
    pub fn narrowing(&self) -> f64 {
        (self.base.numel() as f64 / self.shape().numel() as f64).max(1.0)
    }

    /// Whether it repeats a few elements so often that spelling them out would cost more than the
    /// program ever pays.
    pub fn is_vast(&self) -> bool {
        self.shape().numel() > self.base.numel().max(1 << 24)
    }

    /// Whether it sees each of the node's elements once.
    pub fn covers(&self) -> bool {
        self.views.iter().all(|(layout, shape)| {
            let mut axes = Vec::from_iter(layout.strides.iter().zip(shape.iter()));
            axes.retain(|&(_, &size)| size > 1);
            axes.sort_unstable();
            let dense =
                |step, (&stride, &size): (&usize, &usize)| (stride == step).then(|| step * size);
            axes.into_iter().try_fold(1, dense) == Some(self.base.numel())
        })
    }

    pub fn only_reshapes(&self) -> bool {
        (self.views.iter()).all(|(layout, shape)| layout.only_reshapes(shape, &self.base))
    }

    /// What it sees of the node's `elements`.
    pub fn apply(&self, elements: &HostData) -> Result<HostData> {
        let mut array = Array::new(elements.clone(), &self.base);
        for (layout, shape) in &self.views {
            let view = Primitive::View(layout.clone());
            array = interpreter::evaluate(&view, vec![array], elements.dtype(), shape)?.array;
        }
        array.into_data()
    }

    /// The node's elements, if it [covers](Self::covers) them and sees `seen`.
    pub fn invert(&self, mut seen: HostData) -> Result<HostData> {
        let flat = Shape::from([self.base.numel()]);
        for (layout, shape) in self.views.iter().rev() {
            if !layout.only_reshapes(shape, &flat) {
                let inputs = vec![
                    Array::new(seen.clone(), &flat),
                    Array::new(seen.clone(), shape),
                ];
                let write = Primitive::Write(layout.clone());
                seen = (interpreter::evaluate(&write, inputs, seen.dtype(), &flat)?.array)
                    .into_data()?;
            }
        }
        Ok(seen)
    }
}
