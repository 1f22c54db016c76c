//! The garbage collector, which frees the cycles of objects that only keep each other alive.
//!
//! Every instance and closure is tracked when it is made. Any other cycle is closed by a store into
//! a container, which is tracked then. A collection walks what the tracked reach, and counts the
//! references that it meets. An object with more than that is held from outside: by a frame, a
//! module, a class or Rust. What no such object reaches is garbage.
//!
//! Most collections start only from what is newly tracked, and walk a bounded part of the heap, so
//! that a large data set does not put them off. Counts alone set them off, so every run has the same.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::{Dict, Function, Iter, List, Object, Payload, Value};
use crate::eval::Finalizers;

/// The new objects between two collections. It is low, since each may hold tensors.
const INTERVAL: usize = 64;

/// How many references a collection may walk for each object tracked since the one before.
const WORK_PER_OBJECT: usize = 16;

/// A stored tuple of up to this many items is searched for a way back, to save tracking.
const GLANCE: usize = 8;

/// One interpreter's list of the objects that may be in a cycle.
#[derive(Default)]
pub(crate) struct Collector {
    young: RefCell<Vec<Tracked>>,
    /// Those that have outlived a collection, oldest first.
    old: RefCell<Vec<Tracked>>,
    /// How many may be old before all are walked.
    limit: Cell<usize>,
    is_due: Cell<bool>,
    pub(crate) is_paused: Cell<bool>,
}

/// Nothing else has weak references to these, so having one is the mark of being tracked.
enum Tracked {
    Object(Weak<Object>),
    Function(Weak<Function>),
    List(Weak<List>),
    Table(Weak<Dict>),
}

impl Tracked {
    fn value(&self) -> Option<Value> {
        match self {
            Self::Object(it) => it.upgrade().map(Value::Object),
            Self::Function(it) => it.upgrade().map(Value::Function),
            Self::List(it) => it.upgrade().map(Value::List),
            Self::Table(it) => it.upgrade().map(Value::Dict),
        }
    }

    fn is_dead(&self) -> bool {
        0 == match self {
            Self::Object(it) => it.strong_count(),
            Self::Function(it) => it.strong_count(),
            Self::List(it) => it.strong_count(),
            Self::Table(it) => it.strong_count(),
        }
    }
}

impl Collector {
    /// Tracks a new instance or closure, and gives it back.
    pub(crate) fn track(&self, value: Value) -> Value {
        self.add(&value);
        value
    }

    /// Whether storing `item` in `container` may close a cycle that nothing tracked is in.
    #[inline(always)]
    pub(crate) fn needs_tracking(container: &Value, item: &Value) -> bool {
        !item.owns_nothing() && is_tracked(container) == Some(false) && may_lead_back(item)
    }

    /// Hears that `item` is about to be stored in `container`, as an element or an attribute.
    #[inline]
    pub(crate) fn write_barrier(&self, container: &Value, item: &Value) {
        if Self::needs_tracking(container, item) {
            self.add(container);
        }
    }

    /// The write barrier for several items.
    pub(crate) fn write_barrier_all<'a>(
        &self,
        container: &Value,
        items: impl IntoIterator<Item = &'a Value>,
    ) {
        if is_tracked(container) == Some(false) && items.into_iter().any(may_lead_back) {
            self.add(container);
        }
    }

    fn add(&self, value: &Value) {
        let mut young = self.young.borrow_mut();
        while young.pop_if(|it| it.is_dead()).is_some() {}
        young.push(match value {
            Value::Object(it) => Tracked::Object(Rc::downgrade(it)),
            Value::Function(it) => Tracked::Function(Rc::downgrade(it)),
            Value::List(it) => Tracked::List(Rc::downgrade(it)),
            Value::Dict(it) | Value::Set(it) => Tracked::Table(Rc::downgrade(it)),
            _ => return,
        });
        if young.len() == young.capacity() {
            young.retain(|it| !it.is_dead());
            let length = young.len();
            young.reserve(length);
        }
        self.is_due
            .set(young.len() > INTERVAL && !self.is_paused.get());
    }

    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.is_due.get()
    }

    /// The collection that has fallen due.
    pub(crate) fn collect_due(&self, finalizers: &Finalizers) {
        let young = Graph::of(self.young.borrow().iter());
        let budget = young.nodes.len().max(INTERVAL) * WORK_PER_OBJECT;
        self.free(young.garbage(budget).0, finalizers);
        if !self.is_due() && self.old.borrow().len() > self.limit.get() {
            self.collect(finalizers);
        }
    }

    /// Frees all the garbage, and returns how many objects that was.
    pub(crate) fn collect(&self, finalizers: &Finalizers) -> usize {
        let all = Graph::of(self.old.borrow().iter().chain(&*self.young.borrow()));
        let (garbage, work) = all.garbage(usize::MAX);
        let count = garbage.len();
        self.free(garbage, finalizers);
        if !self.is_due() {
            let mut old = self.old.borrow_mut();
            old.retain(|it| !it.is_dead());
            (self.limit).set(old.len() + old.len().max(work / WORK_PER_OBJECT));
        }
        count
    }

    /// Sends every instance that has a `__del__` to run to `finalizers`, dead or not.
    pub(crate) fn finalize_all(&self, finalizers: &Finalizers) {
        for tracked in self.old.borrow().iter().chain(&*self.young.borrow()) {
            (finalizers.borrow_mut()).extend(tracked.value().filter(claim_finalizer));
        }
    }

    /// If some of the garbage has a `__del__` to run, that goes to `finalizers` whole, and all is
    /// left for the next collection.
    fn free(&self, garbage: Vec<Value>, finalizers: &Finalizers) {
        let pending = Vec::from_iter(garbage.iter().filter(|it| claim_finalizer(it)).cloned());
        self.is_due.set(!pending.is_empty());
        if self.is_due() {
            return finalizers.borrow_mut().extend(pending);
        }
        // Every cycle passes through something that can be changed.
        for value in garbage {
            match value {
                Value::Dict(dict) => dict.clear(),
                Value::List(items) => drop(items.take()),
                Value::Cell(cell) => drop(cell.replace(Value::Unbound)),
                _ => {}
            }
        }
        let mut young = self.young.borrow_mut();
        (self.old.borrow_mut()).extend(young.drain(..).filter(|it| !it.is_dead()));
    }
}

/// Whether it has a `__del__` that has not had its one turn, which the caller must now give it.
fn claim_finalizer(value: &Value) -> bool {
    matches!(value, Value::Object(it)
        if it.class.finalizers.get().is_some() && !it.is_finalized.replace(true))
}

/// `None` for a kind that is never tracked.
#[inline(always)]
fn is_tracked(container: &Value) -> Option<bool> {
    Some(
        0 < match container {
            Value::Object(it) => Rc::weak_count(it),
            Value::Function(it) => Rc::weak_count(it),
            Value::List(it) => Rc::weak_count(it),
            Value::Dict(it) | Value::Set(it) => Rc::weak_count(it),
            _ => return None,
        },
    )
}

/// Whether a value may refer to a container, or be the one that it is being stored in.
fn may_lead_back(item: &Value) -> bool {
    let is_walked = |it: &Value| as_walked(it, |it| strong_count(it).is_some());
    match item {
        Value::Tuple(items) => items.len() > GLANCE || items.iter().any(is_walked),
        _ => is_walked(item),
    }
}

/// The containers that have been reached.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// Those that can be reached in more than one way.
    by_address: FxHashMap<usize, usize>,
    /// The node that each reference leads to.
    edges: Vec<usize>,
}

struct Node {
    value: Value,
    /// The references to it from the other nodes.
    internal_refs: usize,
    /// Empty if it was not walked, and then what it holds seems held from outside.
    edges: Range<usize>,
}

impl Graph {
    fn of<'a>(roots: impl Iterator<Item = &'a Tracked>) -> Self {
        let mut graph = Self::default();
        for value in roots.filter_map(Tracked::value) {
            graph.add(&value);
        }
        graph
    }

    fn add(&mut self, value: &Value) -> Option<usize> {
        let position = match strong_count(value)? {
            1 => self.nodes.len(),
            _ => *(self.by_address.entry(value.address()?)).or_insert(self.nodes.len()),
        };
        if position == self.nodes.len() {
            self.nodes.push(Node {
                value: value.clone(),
                internal_refs: 0,
                edges: 0..0,
            });
        }
        Some(position)
    }

    /// What nothing outside reaches, as far as a walk of `budget` references shows, and the number
    /// of references among the rest.
    fn garbage(mut self, mut budget: usize) -> (Vec<Value>, usize) {
        let (mut next, roots) = (0, self.nodes.len());
        while let Some(value) = self.nodes.get(next).map(|node| node.value.clone()) {
            // What is tracked and is no root is old, and waits for a collection of everything.
            if (next < roots || is_tracked(&value) != Some(true))
                && let Some(left) = budget.checked_sub(breadth(&value))
            {
                let start = self.edges.len();
                traverse(&value, &mut |part| {
                    if let Some(position) = self.add(part) {
                        self.nodes[position].internal_refs += 1;
                        self.edges.push(position);
                    }
                });
                (budget, self.nodes[next].edges) = (left, start..self.edges.len());
            }
            next += 1;
        }
        // The graph's own copy is one more reference.
        let is_held = |node: &Node| strong_count(&node.value) > Some(node.internal_refs + 1);
        let mut is_live: Vec<_> = self.nodes.iter().map(is_held).collect();
        let mut pending: Vec<_> = (0..is_live.len()).filter(|&it| is_live[it]).collect();
        let mut work = 0;
        while let Some(node) = pending.pop().map(|position| &self.nodes[position]) {
            work += breadth(&node.value);
            let reached = self.edges[node.edges.clone()].iter();
            pending.extend(reached.filter(|&&it| !std::mem::replace(&mut is_live[it], true)));
        }
        let nodes = self.nodes.into_iter().zip(is_live);
        let garbage = nodes.filter_map(|(node, is_live)| (!is_live).then_some(node.value));
        (garbage.collect(), work)
    }
}

/// About how many references a value owns.
fn breadth(value: &Value) -> usize {
    match value {
        Value::Tuple(items) => items.len(),
        Value::List(items) => items.borrow().len(),
        Value::Dict(dict) => dict.len(),
        _ => 1,
    }
}

/// Shows `read` a set or a view as its table, and anything else as it is.
fn as_walked<T>(value: &Value, read: impl FnOnce(&Value) -> T) -> T {
    match value {
        Value::Set(table)
        | Value::FrozenSet(table)
        | Value::Keys(table)
        | Value::Values(table)
        | Value::Items(table) => read(&Value::Dict(table.clone())),
        _ => read(value),
    }
}

/// The references to a value, if it is of a kind that is walked.
fn strong_count(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Tuple(it) => Rc::strong_count(it),
        Value::List(it) => Rc::strong_count(it),
        Value::Dict(it) => Rc::strong_count(it),
        Value::Function(it) => Rc::strong_count(it),
        Value::Method(it) => Rc::strong_count(it),
        Value::Object(it) => Rc::strong_count(it),
        Value::Iterator(it) => Rc::strong_count(it),
        Value::Generator(it) => Rc::strong_count(it),
        Value::Cell(it) => Rc::strong_count(it),
        _ => return None,
    })
}

/// Shows `visit` the references that a value owns, once each. To miss one only keeps garbage.
fn traverse(value: &Value, visit: &mut dyn FnMut(&Value)) {
    let mut part = |part: &Value| as_walked(part, &mut *visit);
    match value {
        Value::Tuple(items) => items.iter().for_each(part),
        Value::List(items) => items.borrow().iter().for_each(part),
        Value::Dict(dict) => dict.visit(part),
        Value::Method(parts) => parts.iter().for_each(part),
        Value::Cell(cell) => part(&cell.borrow()),
        Value::Generator(generator) => generator.visit(part),
        Value::Function(function) => {
            let attributes = function.attributes.get().cloned().map(Value::Dict);
            let parts = function.closure.iter().chain(&*function.defaults);
            parts.chain(&attributes).for_each(part);
        }
        Value::Object(object) => {
            if let Some(attributes) = object.attributes.get() {
                part(&Value::Dict(attributes.clone()));
            }
            if let Payload::Plain(plain) = &*object.payload {
                part(plain);
            }
        }
        Value::Iterator(iterator) => match &*iterator.borrow() {
            Iter::Sequence(sequence, _) | Iter::Reversed(sequence, _) => part(sequence),
            Iter::Entries { dict, .. } => part(&Value::Dict(dict.clone())),
            Iter::Zip(iterators) => iterators.iter().for_each(part),
            _ => {}
        },
        _ => {}
    }
}
