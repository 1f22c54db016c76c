//! How each of the candidate's results came about, kept after the graph itself is gone.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::calls::{Annotation, Outputs};
use super::drift::Uncertainty;
use crate::base::unlink;
use crate::graph::{Primitive, Reduction, Value};
use crate::{DType, HostData, Operation, Result, Shape};

/// What a node is, apart from its elements.
#[derive(Clone)]
pub(super) struct Label {
    pub dtype: DType,
    pub shape: Shape,
    pub operation: Arc<Operation>,
    pub outputs: Arc<Mutex<Outputs>>,
}

impl Label {
    /// The same elements' shape, as the user sees it.
    pub fn user_shape(&self) -> Shape {
        let outputs = self.outputs.lock();
        let views = outputs.whole.as_ref().map(|output| &output.views);
        let reshaped = views.filter(|views| views.only_reshapes());
        reshaped.map_or(&self.shape, |views| views.shape()).clone()
    }
}

/// Where a node came from. It holds no [`Value`], so it changes nothing about what fuses or is stored.
pub(super) struct Provenance {
    pub label: Label,
    pub origin: Mutex<Origin>,
}

pub(super) enum Origin {
    Computed {
        primitive: Primitive,
        inputs: Vec<Arc<Provenance>>,
        /// Those that have stored it, or a part of it.
        kernels: Vec<String>,
    },
    /// Host data, or a value that is judged. A fragment ends here.
    Stored {
        /// Whether it was known at its launch that nothing before it has drifted.
        in_step: bool,
        is_host_data: bool,
        /// Absent until they arrive, and for good if they were computed out of sight.
        elements: Option<Elements>,
        /// How it came about, for as long as the reference has nothing to say of it.
        history: Option<Arc<Fragment>>,
    },
}

/// What the candidate's later kernels see of a value.
#[derive(Clone)]
pub(super) struct Elements {
    pub data: HostData,
    /// Whether the reference had the same.
    pub exact: bool,
    pub uncertainty: Uncertainty,
}

impl Provenance {
    fn new(value: &Value, origin: Origin) -> Arc<Self> {
        let label = Label {
            dtype: value.dtype,
            shape: value.shape.clone(),
            operation: value.operation.clone(),
            outputs: Annotation::of(value).outputs().clone(),
        };
        let origin = Mutex::new(origin);
        Arc::new(Self { label, origin })
    }

    pub fn computed(value: &Value, primitive: Primitive, inputs: Vec<Arc<Self>>) -> Arc<Self> {
        let origin = Origin::Computed {
            primitive,
            inputs,
            kernels: Vec::new(),
        };
        Self::new(value, origin)
    }

    /// The program may have made it from numbers that had drifted by `drift`.
    pub fn of_host_data(value: &Value, data: Option<HostData>, drift: f64) -> Arc<Self> {
        let elements = data.map(|data| Elements {
            data,
            exact: drift == 0.0,
            uncertainty: Uncertainty::measured(drift),
        });
        let origin = Origin::Stored {
            in_step: true,
            is_host_data: true,
            elements,
            history: None,
        };
        Self::new(value, origin)
    }

    pub fn elements(&self) -> Option<Elements> {
        match &*self.origin.lock() {
            Origin::Stored { elements, .. } => elements.clone(),
            Origin::Computed { .. } => None,
        }
    }

    fn history(&self) -> Option<Arc<Fragment>> {
        match &*self.origin.lock() {
            Origin::Stored { history, .. } => history.clone(),
            Origin::Computed { .. } => None,
        }
    }

    /// Gives it a history of its own, which stays as it is when the results in it are compared.
    pub fn freeze(self: &Arc<Self>) {
        let mut copies: Vec<Arc<Self>> = Vec::new();
        let Fragment { parts, kernels, .. } = Fragment::behind(self);
        let last = parts.len() - 1;
        for (at, Part { label, source }) in parts.into_iter().enumerate() {
            let origin = match source {
                Source::Computed(primitive, inputs) => Origin::Computed {
                    primitive,
                    inputs: inputs.iter().map(|&input| copies[input].clone()).collect(),
                    kernels: if at == last {
                        kernels.clone()
                    } else {
                        Vec::new()
                    },
                },
                Source::Stored(provenance) => {
                    copies.push(provenance);
                    continue;
                }
                Source::Given(_) => unreachable!("only a diagnosis gives elements"),
            };
            if at == last {
                *self.origin.lock() = origin;
                return;
            }
            let origin = Mutex::new(origin);
            copies.push(Arc::new(Self { label, origin }));
        }
    }
}

impl Drop for Provenance {
    fn drop(&mut self) {
        unlink(self, |node, orphans| match node.origin.get_mut() {
            Origin::Computed { inputs, .. } => orphans.extend(inputs.drain(..)),
            Origin::Stored { history, .. } => {
                let history = history.take().and_then(Arc::into_inner);
                for part in history.into_iter().flat_map(|it| it.parts) {
                    if let Source::Stored(stored) = part.source {
                        orphans.push(stored);
                    }
                }
            }
        });
    }
}

/// The work between one result, which comes last, and the stored values that it was made from.
#[derive(Default)]
pub(super) struct Fragment {
    pub parts: Vec<Part>,
    /// The kernels that did that work, in order.
    pub kernels: Vec<String>,
    /// Whether all those values were known, at its launch, not to have drifted.
    pub in_step: bool,
    /// How many steps optimisers had taken by then.
    pub steps: usize,
}

#[derive(Clone)]
pub(super) struct Part {
    pub label: Label,
    pub source: Source,
}

#[derive(Clone)]
pub(super) enum Source {
    /// Of these earlier parts.
    Computed(Primitive, Vec<usize>),
    Stored(Arc<Provenance>),
    Given(Elements),
}

impl Part {
    /// Its elements, if the fragment starts from it and they are at hand.
    pub fn elements(&self) -> Option<Elements> {
        match &self.source {
            Source::Computed(..) => None,
            Source::Given(elements) => Some(elements.clone()),
            Source::Stored(provenance) => provenance.elements(),
        }
    }

    /// Its elements, once [`Fragment::has_exact_inputs`] has found them at hand.
    pub fn data(&self) -> HostData {
        self.elements().map_or_else(
            || unreachable!("they were at hand"),
            |elements| elements.data,
        )
    }

    pub fn inputs(&self) -> &[usize] {
        match &self.source {
            Source::Computed(_, inputs) => inputs,
            _ => &[],
        }
    }
}

impl Fragment {
    pub fn behind(result: &Arc<Provenance>) -> Self {
        let mut fragment = Self {
            in_step: true,
            ..Self::default()
        };
        let mut positions = FxHashMap::default();
        let mut stack = vec![result.clone()];
        while let Some(provenance) = stack.pop() {
            if positions.contains_key(&Arc::as_ptr(&provenance)) {
                continue;
            }
            let source = match &*provenance.origin.lock() {
                Origin::Stored { in_step, .. } => {
                    fragment.in_step &= in_step;
                    Source::Stored(provenance.clone())
                }
                Origin::Computed {
                    primitive,
                    inputs,
                    kernels,
                } => {
                    let found = inputs
                        .iter()
                        .map(|input| positions.get(&Arc::as_ptr(input)).copied());
                    let Some(found) = found.collect() else {
                        stack.push(provenance.clone());
                        stack.extend(inputs.iter().rev().cloned());
                        continue;
                    };
                    for kernel in kernels {
                        if !fragment.kernels.contains(kernel) {
                            fragment.kernels.push(kernel.clone());
                        }
                    }
                    Source::Computed(primitive.clone(), found)
                }
            };
            positions.insert(Arc::as_ptr(&provenance), fragment.parts.len());
            let label = provenance.label.clone();
            fragment.parts.push(Part { label, source });
        }
        fragment
    }

    /// All the work behind `root`, back through the stored values that keep their history, and
    /// through no more than this many `steps` of an optimiser.
    pub fn history(&self, root: usize, steps: usize) -> Self {
        let (mut whole, mut positions) = (Self::default(), FxHashMap::default());
        let own = Arc::new(Self {
            parts: self.parts[..=root].to_vec(),
            ..Self::default()
        });
        // Each fragment waits for those behind it, and then notes where its result has gone.
        let mut stack: Vec<(Arc<Self>, *const Provenance)> = vec![(own, std::ptr::null())];
        while let Some((fragment, result)) = stack.last().cloned() {
            let needed = fragment.needed_by(fragment.result());
            let height = stack.len();
            for &at in &needed {
                if let Source::Stored(provenance) = &fragment.parts[at].source
                    && !positions.contains_key(&Arc::as_ptr(provenance))
                {
                    let is_recent = |it: &Arc<Self>| self.steps.saturating_sub(it.steps) <= steps;
                    let history = provenance.history().filter(is_recent);
                    stack.extend(history.map(|it| (it, Arc::as_ptr(provenance))));
                }
            }
            if stack.len() > height {
                continue;
            }
            stack.pop();
            if positions.contains_key(&result) {
                continue;
            }
            let mut moved = vec![0; fragment.parts.len()];
            for at in needed {
                let (mut part, next) = (fragment.parts[at].clone(), whole.parts.len());
                moved[at] = match &mut part.source {
                    Source::Stored(provenance) => {
                        *positions.entry(Arc::as_ptr(provenance)).or_insert(next)
                    }
                    Source::Computed(_, inputs) => {
                        inputs.iter_mut().for_each(|input| *input = moved[*input]);
                        next
                    }
                    Source::Given(_) => next,
                };
                if moved[at] == next {
                    whole.parts.push(part);
                }
            }
            positions.insert(result, moved[fragment.result()]);
        }
        whole
    }

    /// Whether it is nothing but data that the program gave.
    pub fn is_host_data(&self) -> bool {
        let Source::Stored(provenance) = &self.parts[self.result()].source else {
            return false;
        };
        matches!(*provenance.origin.lock(), Origin::Stored { is_host_data, .. } if is_host_data)
    }

    /// Whether it takes the greatest or the least of some elements.
    pub fn has_extreme(&self) -> bool {
        self.parts.iter().any(|part| match part.source {
            Source::Computed(Primitive::Reduce { op, .. } | Primitive::Scan(op), _) => {
                matches!(op, Reduction::Max | Reduction::Min)
            }
            _ => false,
        })
    }

    /// The computed parts that leave their operations, or that a call has given, in order.
    pub fn ends_of_operations(&self) -> Vec<usize> {
        let operation = |at: usize| {
            let operation = &self.parts[at].label.operation;
            (operation.number(), operation.phase())
        };
        let mut leaves = vec![false; self.parts.len()];
        leaves[self.result()] = true;
        let mut ends = Vec::new();
        for (at, part) in self.parts.iter().enumerate().rev() {
            let Source::Computed(primitive, inputs) = &part.source else {
                continue;
            };
            let is_passed_on = primitive.stays_lazy() && at != self.result();
            for &input in inputs {
                leaves[input] |= operation(input) != operation(at) || (is_passed_on && leaves[at]);
            }
            if !is_passed_on && (leaves[at] || part.label.outputs.lock().latest.is_some()) {
                ends.push(at);
            }
        }
        ends.reverse();
        ends
    }

    /// The least range around `line` that holds all of its work from `file`.
    pub fn lines_in(&self, file: &str, line: u32) -> [u32; 2] {
        let computes =
            |part: &&Part| matches!(&part.source, Source::Computed(op, _) if !op.stays_lazy());
        let sites = self
            .parts
            .iter()
            .filter(computes)
            .map(|part| part.label.operation.site());
        let lines = sites
            .filter(|site| site.file() == file)
            .map(|site| site.line());
        lines.fold([line; 2], |[first, last], line| {
            [first.min(line), last.max(line)]
        })
    }

    pub fn result(&self) -> usize {
        self.parts.len() - 1
    }

    /// The parts that `root` is made from, in order, ending with itself.
    pub fn needed_by(&self, root: usize) -> Vec<usize> {
        let mut needed = vec![false; root + 1];
        needed[root] = true;
        for part in (0..=root).rev() {
            if needed[part] {
                self.parts[part]
                    .inputs()
                    .iter()
                    .for_each(|&input| needed[input] = true);
            }
        }
        (0..=root).filter(|&part| needed[part]).collect()
    }

    /// Works up to `root`, giving `step` each part's position and the results for its inputs.
    /// A result is dropped after its last reader.
    pub fn evaluate<T>(
        &self,
        root: usize,
        mut step: impl FnMut(usize, &[&T]) -> Result<T>,
    ) -> Result<T> {
        let needed = self.needed_by(root);
        let mut readers = vec![0; root];
        for &input in needed.iter().flat_map(|&part| self.parts[part].inputs()) {
            readers[input] += 1;
        }
        let mut results: Vec<Option<T>> = (0..=root).map(|_| None).collect();
        for at in needed {
            let inputs = self.parts[at].inputs();
            let given: Vec<_> = inputs.iter().flat_map(|&input| &results[input]).collect();
            results[at] = Some(step(at, &given)?);
            for &input in inputs {
                readers[input] -= 1;
                results[input].take_if(|_| readers[input] == 0);
            }
        }
        Ok(results
            .pop()
            .flatten()
            .unwrap_or_else(|| unreachable!("the root comes last")))
    }

    /// Whether the values that `root` starts from are the reference's, if they are all at hand.
    pub fn has_exact_inputs(&self, root: usize) -> Option<bool> {
        let parts = self
            .needed_by(root)
            .into_iter()
            .map(|part| &self.parts[part]);
        let mut stored = parts.filter(|part| !matches!(part.source, Source::Computed(..)));
        stored.try_fold(true, |exact, part| Some(exact & part.elements()?.exact))
    }

    /// The shapes of what `root`'s operation took from others.
    pub fn operand_shapes(&self, root: usize) -> Vec<Vec<usize>> {
        let operation = &self.parts[root].label.operation;
        let inside = |part: usize| {
            let Part { label, source } = &self.parts[part];
            matches!(source, Source::Computed(..))
                && (label.operation.number(), label.operation.phase())
                    == (operation.number(), operation.phase())
        };
        let steps = self
            .needed_by(root)
            .into_iter()
            .filter(|&part| inside(part));
        let mut operands: Vec<_> = steps
            .flat_map(|part| self.parts[part].inputs())
            .copied()
            .collect();
        operands.retain(|&part| !inside(part));
        operands.sort_unstable();
        operands.dedup();
        operands
            .iter()
            .map(|&part| self.parts[part].label.shape.to_vec())
            .collect()
    }
}
