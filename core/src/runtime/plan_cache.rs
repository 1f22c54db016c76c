//! The caches of plans and kernels, which make a loop compile in its first steps and then replay.
//!
//! Which sizes are parameters can change a product's last bits, so a stream's choice of plan depends
//! on what that stream has run and on no other. Streams that make the same choice share the plan.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashlink::LruCache;
use lockstep_compiler::plan::TooLarge;
use lockstep_compiler::{Plan, Sizes, Step, Trace};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Batch;
use crate::backend::{Capabilities, Failure, KernelId, LibraryGemm};
use crate::ir::Kernel;
use crate::{Error, Result};

/// Past either of these, the half of the plans that were used longest ago is dropped.
const MAX_PLANS: usize = 512;
const MAX_KERNELS: usize = 4096;
/// How many missed sizes of one structure are remembered, to tell which of them vary.
const MAX_HISTORY: usize = 8;

/// A plan whose kernels the back end has.
pub(crate) struct Compiled {
    pub number: u64,
    pub plan: Plan,
    /// One for each of the plan's kernels.
    pub kernel_ids: Vec<KernelId>,
    kernel_names: Vec<String>,
}

impl Compiled {
    /// Kernels are numbered in the order that their device first met them.
    pub fn numbered_name(&self, kernel: KernelId) -> String {
        let mut kernels = self.kernel_ids.iter().zip(&self.kernel_names);
        let name = kernels.find_map(|(&id, name)| (id == kernel).then_some(name.as_str()));
        format!("{:03}_{}", kernel.0, name.unwrap_or_default())
    }
}

/// The plan for one trace.
pub(crate) struct Found {
    pub compiled: Arc<Compiled>,
    /// The values of its size variables.
    pub variables: Vec<u64>,
    /// See [`PlanCache::is_current`].
    pub variant: u64,
}

/// One stream's plan for one structure of graph, over a range of sizes.
struct Variant {
    stream: u64,
    sizes: Sizes,
    compiled: Arc<Compiled>,
    /// Counts the cache's misses.
    id: u64,
    /// The sizes that the stream had no plan for.
    missed: Vec<u64>,
}

pub(crate) struct PlanCache {
    capabilities: Capabilities,
    /// Within a family, variants with fewer variables come first.
    families: FxHashMap<Arc<[Step]>, Vec<Variant>>,
    /// Each variant's family, in the order of their last uses.
    recency: LruCache<u64, Arc<[Step]>, FxBuildHasher>,
    kernels: FxHashMap<Kernel, KernelId>,
    /// The products that the GEMM library would not compute, which get kernels instead.
    declined: Vec<LibraryGemm>,
    misses: u64,
    plans_built: u64,
    kernels_compiled: u64,
    kernels_named: u64,
}

impl PlanCache {
    pub fn new(mut capabilities: Capabilities) -> Self {
        capabilities.max_buffer_bytes -= capabilities.max_buffer_bytes % 256;
        Self {
            capabilities,
            families: FxHashMap::default(),
            kernels: FxHashMap::default(),
            declined: Vec::new(),
            recency: LruCache::with_hasher(usize::MAX, FxBuildHasher),
            misses: 0,
            plans_built: 0,
            kernels_compiled: 0,
            kernels_named: 0,
        }
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn plans_built(&self) -> u64 {
        self.plans_built
    }

    pub fn kernels_compiled(&self) -> u64 {
        self.kernels_compiled
    }

    /// Searches all the kernels, so it is not for every launch.
    pub fn kernel(&self, id: KernelId) -> Option<&Kernel> {
        let mut kernels = self.kernels.iter();
        kernels.find_map(|(kernel, &own)| (own == id).then_some(kernel))
    }

    /// The plan for `trace`. On a miss, the kernels that are new go to `compile`.
    pub fn plan(
        &mut self,
        stream: u64,
        trace: &Trace,
        batch: &Batch,
        compile: impl FnOnce(&[(KernelId, &Kernel)]) -> Result<(), Failure>,
    ) -> Result<Found> {
        let (steps, family) = self.families.get_key_value(&trace.steps[..]).unzip();
        let family = family.map(Vec::as_slice).unwrap_or_default();
        for variant in family.iter().filter(|variant| variant.stream == stream) {
            if let Some(variables) = variant.sizes.bind(&trace.sizes) {
                self.recency.get(&variant.id);
                return Ok(Found {
                    compiled: variant.compiled.clone(),
                    variables,
                    variant: variant.id,
                });
            }
        }

        let steps = steps.cloned().unwrap_or_else(|| trace.steps[..].into());
        let own = family.iter().filter(|variant| variant.stream == stream);
        let misses: BTreeMap<_, _> = own.map(|it| (it.id, it.missed.clone())).collect();
        let history: Vec<_> = misses.into_values().rev().take(MAX_HISTORY).collect();
        let sizes = Sizes::infer(&trace.sizes, &history);
        let (sizes, compiled) = match family.iter().find(|variant| variant.sizes == sizes) {
            Some(shared) => (sizes, shared.compiled.clone()),
            None => self.build(trace, batch, sizes, compile)?,
        };
        let Some(variables) = sizes.bind(&trace.sizes) else {
            unreachable!("sizes fit the run that they were inferred from");
        };
        self.misses += 1;
        self.recency.insert(self.misses, steps.clone());
        let family = self.families.entry(steps).or_default();
        let place = family.partition_point(|it| it.sizes.variable_count() <= variables.len());
        let variant = Variant {
            stream,
            sizes,
            compiled: compiled.clone(),
            id: self.misses,
            missed: trace.sizes.clone(),
        };
        family.insert(place, variant);
        Ok(Found {
            compiled,
            variables,
            variant: self.misses,
        })
    }

    /// Whether what was found earlier is still in the cache. Asking counts as a use.
    pub fn is_current(&mut self, found: &Found) -> bool {
        self.recency.get(&found.variant).is_some()
    }

    /// Forgets the plan `compiled` for `trace`, since the library has declined these products of it.
    pub fn withdraw(&mut self, trace: &Trace, compiled: &Compiled, products: Vec<LibraryGemm>) {
        self.declined.extend(products);
        if let Some(family) = self.families.get_mut(&trace.steps[..]) {
            for variant in family.extract_if(.., |it| it.compiled.number == compiled.number) {
                self.recency.remove(&variant.id);
            }
        }
    }

    /// A new plan, and the sizes that it serves.
    fn build(
        &mut self,
        trace: &Trace,
        batch: &Batch,
        sizes: Sizes,
        compile: impl FnOnce(&[(KernelId, &Kernel)]) -> Result<(), Failure>,
    ) -> Result<(Sizes, Arc<Compiled>)> {
        let build = |sizes: Sizes| {
            let built = Plan::build(
                &batch.graph,
                trace,
                &sizes,
                &self.capabilities,
                &self.declined,
            )?;
            Ok((sizes, built))
        };
        let (sizes, (plan, kernels)) = match build(sizes) {
            // A bucket's upper end may be too large where these sizes are not.
            Err(_) => build(Sizes::infer(&trace.sizes, &[])),
            built => built,
        }
        .map_err(|TooLarge { step, bytes }| Error::TooLarge {
            op: batch.values[trace.nodes[step]].operation.clone(),
            bytes,
            limit: self.capabilities.max_buffer_bytes,
        })?;
        let kernel_names = kernels.iter().map(|kernel| kernel.name.clone()).collect();
        let kernel_ids = self.compile(kernels, compile).map_err(|failure| {
            blame(batch, trace, failure, |kernel| plan.step_of_kernel(kernel))
        })?;
        let compiled = Arc::new(Compiled {
            number: self.plans_built,
            plan,
            kernel_ids,
            kernel_names,
        });
        self.plans_built += 1;
        Ok((sizes, compiled))
    }

    /// Each kernel's id. A [`Failure::Step`] counts among `kernels`.
    fn compile(
        &mut self,
        kernels: Vec<Kernel>,
        compile: impl FnOnce(&[(KernelId, &Kernel)]) -> Result<(), Failure>,
    ) -> Result<Vec<KernelId>, Failure> {
        let mut named = FxHashMap::default();
        let (mut new, mut positions, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for (position, kernel) in kernels.iter().enumerate() {
            let known = self.kernels.get(kernel).copied();
            ids.push(known.unwrap_or_else(|| {
                *named.entry(kernel).or_insert_with(|| {
                    self.kernels_named += 1;
                    positions.push(position);
                    new.push_mut((KernelId(self.kernels_named), kernel)).0
                })
            }));
        }
        if !new.is_empty() {
            compile(&new).map_err(|failure| match failure {
                Failure::Step { index, message } => {
                    let index = positions[index];
                    Failure::Step { index, message }
                }
                other => other,
            })?;
        }
        self.kernels_compiled += new.len() as u64;
        self.kernels
            .extend(kernels.into_iter().zip(ids.iter().copied()));
        Ok(ids)
    }

    /// If the caches are full, drops old plans and returns the kernels that no plan uses any more.
    pub fn evict(&mut self) -> Option<Vec<KernelId>> {
        let plans = self.recency.len();
        if plans <= MAX_PLANS && (self.kernels.len() <= MAX_KERNELS || plans == 1) {
            return None;
        }
        for (id, steps) in std::iter::from_fn(|| self.recency.remove_lru()).take(plans / 2) {
            if let Some(family) = self.families.get_mut(&steps) {
                family.retain(|variant| variant.id != id);
            }
        }
        self.families.retain(|_, family| !family.is_empty());

        let variants = self.families.values().flatten();
        let used: FxHashSet<_> = variants.flat_map(|it| &it.compiled.kernel_ids).collect();
        let unused = self.kernels.extract_if(|_, id| !used.contains(id));
        Some(unused.map(|(_, id)| id).collect())
    }
}

/// Names the operation behind a failure. `step_of` takes the failed item's position to a step.
pub(super) fn blame(
    batch: &Batch,
    trace: &Trace,
    failure: Failure,
    step_of: impl Fn(usize) -> usize,
) -> Error {
    let Failure::Step { index, message } = failure else {
        return failure.into();
    };
    let op = batch.values[trace.nodes[step_of(index)]].operation.clone();
    Error::Kernel { op, message }
}
