//! Where layers get their tensors.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Error, Result};
use crate::files::Tensors;
use crate::{DType, Device, Generator, Shape, Tensor};

/// The first values of a tensor that is not loaded.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Init {
    /// This number everywhere.
    Constant(f64),
    /// Drawn evenly from minus this bound to the bound.
    Uniform(f64),
    /// Drawn from a normal distribution around zero, with this standard deviation.
    Normal(f64),
}

/// A model's tensors by name, seen from one place in the model. Clones share the tensors.
#[derive(Clone)]
pub struct Weights {
    store: Arc<Mutex<Store>>,
    /// Empty, or ending in a dot.
    prefix: String,
}

#[derive(Default)]
struct Store {
    tensors: Tensors,
    /// Where a missing tensor is drawn from, and where it goes.
    source: Option<(Generator, Device)>,
    used: BTreeSet<String>,
    /// In the order in which layers took them.
    parameters: Vec<Tensor>,
    is_trainable: bool,
}

impl Weights {
    /// Those of a [file](crate::files). They get no gradients, unless made [`trainable`](Self::trainable).
    pub fn new(tensors: Tensors) -> Self {
        let detached = tensors.into_iter().map(|(name, it)| (name, it.detach()));
        Self::of(Store {
            tensors: detached.collect(),
            ..Store::default()
        })
    }

    /// Trainable float32 tensors that are drawn as layers ask for them. Layers that are made in the
    /// same order get the values that PyTorch gives after `manual_seed` with the generator's seed.
    pub fn random(generator: Generator, device: &Device) -> Self {
        Self::of(Store {
            source: Some((generator, device.clone())),
            is_trainable: true,
            ..Store::default()
        })
    }

    fn of(store: Store) -> Self {
        Self {
            store: Arc::new(store.into()),
            prefix: String::new(),
        }
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_random(&self) -> bool {
        self.store().source.is_some()
    }

    /// Has the parameters that layers take from now on get gradients.
    #[must_use]
    pub fn trainable(self) -> Self {
        self.store().is_trainable = true;
        self
    }

    /// The same tensors, seen from the part of the model with this name or number.
    #[must_use]
    pub fn at(&self, name: impl Display) -> Self {
        Self {
            store: self.store.clone(),
            prefix: format!("{}{name}.", self.prefix),
        }
    }

    /// A tensor that training changes. Asking for one name twice gives one tensor, which ties it.
    pub fn parameter(&self, name: &str, shape: impl Into<Shape>, init: Init) -> Result<Tensor> {
        let store = &mut *self.store();
        let (tensor, is_first) = store.take(self.prefix.clone() + name, shape.into(), init)?;
        if is_first {
            tensor.requires_grad_(store.is_trainable)?;
            store.parameters.push(tensor.clone());
        }
        Ok(tensor)
    }

    /// A tensor that is saved with the model, but gets no gradient.
    pub fn buffer(&self, name: &str, shape: impl Into<Shape>, init: Init) -> Result<Tensor> {
        let taken = (self.store()).take(self.prefix.clone() + name, shape.into(), init);
        Ok(taken?.0)
    }

    /// A count that files may lack, and that then starts at zero.
    pub(super) fn counter(&self, name: &str, device: &Device) -> Result<Tensor> {
        let zero = Tensor::zeros([], DType::I64, device)?;
        (self.store().tensors.entry(self.prefix.clone() + name)).or_insert(zero);
        self.buffer(name, [], Init::Constant(0.0))
    }

    /// Every parameter that a layer has taken, for an [`Optimizer`](crate::Optimizer).
    pub fn parameters(&self) -> Vec<Tensor> {
        self.store().parameters.clone()
    }

    /// Every tensor under its full name, to be [saved](crate::files).
    pub fn tensors(&self) -> Tensors {
        self.store().tensors.clone()
    }

    /// Fails if there are tensors here that no layer has taken, as PyTorch's strict loading does.
    pub fn expect_all_used(&self) -> Result<()> {
        let store = self.store();
        let is_left =
            |name: &&String| name.starts_with(&self.prefix) && !store.used.contains(*name);
        match Vec::from_iter(store.tensors.keys().filter(is_left).cloned()) {
            unused if unused.is_empty() => Ok(()),
            unused => Err(Error::Unused(unused)),
        }
    }
}

impl Store {
    /// Also says whether this is the tensor's first use.
    fn take(&mut self, name: String, wanted: Shape, init: Init) -> Result<(Tensor, bool)> {
        let tensor = match (self.tensors.get(&name), &mut self.source) {
            (Some(tensor), _) => tensor.clone(),
            (None, Some((generator, device))) => {
                let tensor = Tensor::zeros(&wanted, DType::F32, device)?;
                match init {
                    Init::Constant(number) => tensor.fill_(number)?,
                    Init::Uniform(bound) => tensor.uniform_(-bound, bound, generator)?,
                    Init::Normal(deviation) => tensor.normal_(0.0, deviation, generator)?,
                };
                self.tensors.insert(name.clone(), tensor.clone());
                tensor
            }
            (None, None) => {
                let nearest = self.nearest(&name);
                return Err(Error::Missing { name, nearest });
            }
        };
        if *tensor.shape() != wanted {
            let found = tensor.shape().clone();
            return Err(Error::Shape {
                name,
                found,
                wanted,
            });
        }
        Ok((tensor, self.used.insert(name)))
    }

    /// The few names that have the most parts in common with `name`.
    fn nearest(&self, name: &str) -> Vec<String> {
        let parts = BTreeSet::from_iter(name.split('.'));
        let mut names = Vec::from_iter(self.tensors.keys().cloned());
        names.sort_by_cached_key(|other| {
            let others = BTreeSet::from_iter(other.split('.'));
            parts.symmetric_difference(&others).count()
        });
        names.truncate(3);
        names
    }
}
