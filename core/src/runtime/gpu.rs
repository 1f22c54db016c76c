//! Runs plans on a back end, and reads their results.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use lockstep_compiler::Trace;
use lockstep_compiler::plan::{Run, Slot};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::asserts::{AssertLog, ErrorState};
use super::buffer::{Buffer, Memory};
use super::error_buffer::{DeviceAssert, ERROR_BUFFER_BYTES};
use super::observer::Observers;
use super::plan_cache::Found;
use super::pool::Pool;
use super::recent::Prepared;
use super::stream_state::StreamState;
use super::transfer::{CheckStatus, Transfer};
use super::value::{Resident, State, Value};
use super::{Batch, Compiled, PlanCache, PlannedRun, Stats};
use crate::backend::{Backend, BufferId, KernelId, Pending, StreamId, Usage};
use crate::ir::Kernel;
use crate::{Error, Result};

/// A fence follows every so many plans, and the host runs at most two fences ahead.
const PLANS_PER_FENCE: usize = 16;
const FENCES_IN_FLIGHT: usize = 2;

pub(super) struct Gpu {
    pub memory: Memory,
    plans: PlanCache,
    queues: FxHashMap<StreamId, Queue>,
    launches: u64,
    runs: u64,
    /// A launch that failed after it may have overwritten some of its inputs.
    poisoned_by: Option<Error>,
}

/// What belongs to one stream.
#[derive(Default)]
struct Queue {
    /// Each plan's parameter buffer, by the plan's number.
    parameters: FxHashMap<u64, Parameters>,
    unfenced_plans: usize,
    fences: VecDeque<Pending<()>>,
}

struct Parameters {
    plan: Weak<Compiled>,
    buffer: Buffer,
    /// What the buffer holds, so that a run with the same scalars uploads nothing.
    words: Vec<u32>,
}

impl Gpu {
    pub fn new(backend: Box<dyn Backend>) -> Self {
        let plans = PlanCache::new(backend.capabilities().clone());
        let target = plans.capabilities();
        let pool = Pool::new(target.max_buffer_bytes, target.cache_bytes);
        Self {
            memory: Memory::new(backend, pool),
            plans,
            queues: FxHashMap::default(),
            launches: 0,
            runs: 0,
            poisoned_by: None,
        }
    }

    pub fn stats(&self) -> Stats {
        Stats {
            kernels_compiled: self.plans.kernels_compiled(),
            plans_built: self.plans.plans_built(),
            kernel_launches: self.launches,
            plans_run: self.runs,
            ..self.memory.stats()
        }
    }

    /// Queues a batch. Every buffer is in hand before the first launch, so running out of memory
    /// leaves all values as they were. The result is worth keeping among the stream's recent graphs.
    pub fn run(
        &mut self,
        state: &StreamState,
        errors: &mut ErrorState,
        batch: &mut Batch,
        observers: &Observers,
    ) -> Result<Prepared> {
        if let Some(cause) = &self.poisoned_by {
            return Err(Error::Device(format!(
                "the device stopped halfway through updating some tensors, so nothing more can \
                 be computed on it; open it again. The cause: {cause}"
            )));
        }
        self.recover(errors)?;
        let stream = state.id;
        // Another stream may still be reading an input, which must then not be overwritten.
        for (node, value) in batch.graph.nodes.iter_mut().zip(&batch.values) {
            if node.is_input() && !node.live_out {
                node.live_out = value.buffer().is_some_and(|it| !it.belongs_to(stream));
            }
        }
        let recent = state.recent.lock().take(&batch.graph);
        let prepared = match recent.filter(|it| self.plans.is_current(&it.found)) {
            Some(prepared) => prepared,
            None => self.prepare(state, batch, observers)?,
        };
        let (
            trace,
            Found {
                compiled,
                variables,
                ..
            },
        ) = (&prepared.trace, &prepared.found);
        let plan = &compiled.plan;
        let value_of = |step: usize| &batch.values[trace.nodes[step]];

        let mut buffers = SmallVec::<[Arc<Buffer>; 8]>::with_capacity(plan.slots.len());
        for slot in &plan.slots {
            buffers.push(match slot {
                Slot::Input(step) => self.upload(stream, value_of(*step))?,
                Slot::Fresh(temporary) => {
                    let bytes = temporary.bytes(variables);
                    Arc::new(self.memory.acquire(stream, Usage::Storage, bytes)?)
                }
            });
        }
        let ids: SmallVec<[BufferId; 8]> = buffers.iter().map(|buffer| buffer.id()).collect();

        let mut run = Run {
            variables,
            scalars: &trace.scalars,
            first_check: errors.checks.next(),
            slots: &ids,
            errors: None,
            parameters: None,
        };
        if !trace.checks.is_empty() {
            run.errors = Some(errors.buffer(&mut self.memory, stream)?);
        }
        let words = plan.parameters(&run);
        if !words.is_empty() {
            let queue = self.queues.entry(stream).or_default();
            run.parameters = Some(queue.parameters(&mut self.memory, stream, compiled, words)?);
        }
        let checks = trace.checks.iter();
        (errors.checks).issue(checks.filter_map(|&node| DeviceAssert::of(batch, node)));

        let bindings = plan.bindings(&run);
        let commands = plan.commands(&run, &compiled.kernel_ids, &bindings);
        let planned = PlannedRun {
            batch,
            trace,
            compiled,
            plans: &self.plans,
            commands: &commands,
            memory: (
                self.memory.pool.stats.device_bytes,
                self.memory.pool.cached(),
            ),
        };
        let timers = observers.ask(|observer| observer.planned(&planned));
        let backend = &mut *self.memory.backend;
        let launched = if let Some(wanted) = &batch.wanted {
            planned.launch_watched((&mut self.memory, stream), &ids, (observers, wanted))
        } else if !timers.is_empty() && backend.capabilities().timestamps {
            let seconds = planned.launch_timed(backend, stream);
            seconds.map(|seconds| observers.expect_times(seconds, timers))
        } else {
            planned.launch(backend, stream, 0..commands.len())
        };
        // Trying again would apply an update twice.
        if let Err(error) = &launched
            && plan.overwrites_an_input()
        {
            self.poisoned_by = Some(error.clone());
        }
        launched?;
        self.launches += commands.len() as u64;
        self.runs += 1;
        for &(step, slot) in &plan.outputs {
            self.memory.note_result(&buffers[slot]);
            value_of(step).finish(State::on_device(Resident::Buffer(buffers[slot].clone())));
        }
        self.pace(stream);
        Ok(prepared)
    }

    /// Counts a plan, and follows it with a fence if one is due.
    fn pace(&mut self, stream: StreamId) {
        let queue = self.queues.entry(stream).or_default();
        queue.unfenced_plans += 1;
        if queue.unfenced_plans == PLANS_PER_FENCE {
            queue.unfenced_plans = 0;
            queue.fences.push_back(self.memory.backend.fence(stream));
        }
    }

    fn prepare(
        &mut self,
        stream: &StreamState,
        batch: &Batch,
        observers: &Observers,
    ) -> Result<Prepared> {
        let (trace, backend) = (
            Trace::capture(&batch.graph, self.plans.capabilities()),
            &mut self.memory.backend,
        );
        let found = loop {
            let compile = |kernels: &[(KernelId, &Kernel)]| {
                backend.compile(kernels)?;
                observers.compiled(kernels);
                Ok(())
            };
            let found = self.plans.plan(stream.number, &trace, batch, compile)?;
            let run = Run {
                variables: &found.variables,
                scalars: &trace.scalars,
                ..Run::default()
            };
            let declined = (found.compiled.plan).declined(&run, |product| backend.accepts(product));
            if declined.is_empty() {
                break found;
            }
            self.plans.withdraw(&trace, &found.compiled, declined);
        };
        if let Some(unused) = self.plans.evict() {
            unused
                .into_iter()
                .for_each(|kernel| backend.discard(kernel));
            for queue in self.queues.values_mut() {
                queue
                    .parameters
                    .retain(|_, held| held.plan.strong_count() > 0);
            }
        }
        Ok(Prepared { trace, found })
    }

    /// Lets go of its own buffers, if their allocations have turned out to have failed.
    fn recover(&mut self, errors: &mut ErrorState) -> Result<()> {
        if self.memory.learn_of_failures()? {
            for queue in self.queues.values_mut() {
                (queue.parameters).retain(|_, held| !self.memory.is_lost(&held.buffer));
            }
        }
        errors.buffer.take_if(|buffer| self.memory.is_lost(buffer));
        Ok(())
    }

    /// The buffer that has a ready value's elements, unless only the host has them.
    fn resident(&mut self, stream: StreamId, value: &Value) -> Result<Option<Arc<Buffer>>> {
        match value.buffer() {
            Some(buffer) if !self.memory.is_lost(&buffer) => {
                self.memory.visit(stream, &buffer)?;
                Ok(Some(buffer))
            }
            Some(_) if value.host().is_none() => Err(Error::Exhausted(format!(
                "{}: its result was lost when the device ran out of memory; make it again, and \
                 use smaller tensors, or keep fewer alive",
                value.operation
            ))),
            _ => Ok(None),
        }
    }

    /// A ready value's buffer, which is filled from the host on its first use.
    pub fn upload(&mut self, stream: StreamId, value: &Value) -> Result<Arc<Buffer>> {
        if let Some(buffer) = self.resident(stream, value)? {
            return Ok(buffer);
        }
        let Some(data) = value.host() else {
            unreachable!("a ready value is on the host or on the device");
        };
        let buffer = Arc::new(self.memory.acquire(stream, Usage::Storage, value.bytes())?);
        self.memory
            .backend
            .upload(stream, buffer.id(), data.bytes())?;
        // Integers may be indices, which are checked on the host while they are there.
        let keep = data.bytes().len() <= Value::HOST_COPY_BYTES || !value.dtype.is_float();
        value.finish(State::Ready {
            host: keep.then_some(data),
            device: Some(Resident::Buffer(buffer.clone())),
        });
        Ok(buffer)
    }

    pub fn is_saturated(&self, stream: StreamId) -> bool {
        let saturated = |queue: &Queue| queue.fences.len() > FENCES_IN_FLIGHT;
        self.queues.get(&stream).is_some_and(saturated)
    }

    pub fn overdue_fence(&mut self, stream: StreamId) -> Option<Pending<()>> {
        let overdue = self.is_saturated(stream);
        self.queues
            .get_mut(&stream)?
            .fences
            .pop_front_if(|_| overdue)
    }

    pub fn begin_read(
        &mut self,
        stream: StreamId,
        log: &AssertLog,
        value: Option<&Value>,
    ) -> Result<Transfer> {
        let queue = self.queues.entry(stream).or_default();
        queue.fences.clear();
        queue.unfenced_plans = 0;
        self.recover(&mut log.errors.lock())?;

        let mut parts = SmallVec::<[(BufferId, u64); 2]>::new();
        if let Some(value) = value.filter(|value| value.host().is_none())
            && let Some(buffer) = self.resident(stream, value)?
        {
            parts.push((buffer.id(), value.bytes().next_multiple_of(4)));
        }
        let limit = self.plans.capabilities().max_buffer_bytes;
        let errors = log.errors.lock();
        let status = match &errors.buffer {
            Some(_) if parts.first().is_some_and(|part| part.1 == limit) => CheckStatus::Suspect,
            Some(buffer) if errors.checks.outstanding() > 0 => {
                parts.push((buffer.id(), 4));
                CheckStatus::CleanBefore(errors.checks.issued())
            }
            _ => CheckStatus::NothingChecked,
        };
        Transfer::begin(&mut self.memory, stream, &parts, status)
    }

    /// Starts reading all of a log's error buffer, which may be another stream's.
    pub fn begin_reading_errors(
        &mut self,
        stream: StreamId,
        log: &AssertLog,
    ) -> Result<Option<Transfer>> {
        let Some(buffer) = &log.errors.lock().buffer else {
            return Ok(None);
        };
        self.memory.visit(stream, buffer)?;
        let whole = [(buffer.id(), ERROR_BUFFER_BYTES)];
        Transfer::begin(&mut self.memory, stream, &whole, CheckStatus::Suspect).map(Some)
    }
}

impl ErrorState {
    fn buffer(&mut self, memory: &mut Memory, stream: StreamId) -> Result<BufferId> {
        if let Some(buffer) = &self.buffer {
            return Ok(buffer.id());
        }
        let buffer = memory.acquire(stream, Usage::Storage, ERROR_BUFFER_BYTES)?;
        let clean = vec![u8::MAX; ERROR_BUFFER_BYTES as usize];
        memory.backend.upload(stream, buffer.id(), &clean)?;
        Ok(self.buffer.insert(buffer).id())
    }
}

impl Queue {
    fn parameters(
        &mut self,
        memory: &mut Memory,
        stream: StreamId,
        plan: &Arc<Compiled>,
        words: Vec<u32>,
    ) -> Result<BufferId> {
        use std::collections::hash_map::Entry;

        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let held = match self.parameters.entry(plan.number) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(vacancy) => vacancy.insert(Parameters {
                plan: Arc::downgrade(plan),
                buffer: memory.acquire(stream, Usage::Parameters, bytes.len() as u64)?,
                words: Vec::new(),
            }),
        };
        if held.words != words {
            memory.backend.upload(stream, held.buffer.id(), bytes)?;
            held.words = words;
        }
        Ok(held.buffer.id())
    }
}
