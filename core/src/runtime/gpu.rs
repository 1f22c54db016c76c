//! Runs plans on a back end, and reads their results.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::buffer::{Buffer, Memory};
use super::compiler::{Compiled, Compiler};
use super::faults::{RECORD_BYTES, Watch};
use super::inspect::{Inspector, Planned, Visit};
use super::lane::Lane;
use super::launch::{Audience, Timing, Work};
use super::ledger::{Book, Ledger};
use super::pool::Pool;
use super::profile::{Measurement, Profiler};
use super::transfer::{Transfer, Verdict};
use super::{Batch, Stats};
use crate::backend::{Backend, BufferId, KernelId, Pending, StreamId, Usage};
use crate::graph::{Resident, State, Value};
use crate::ir::Kernel;
use crate::parity::hooks;
use crate::schedule::{Run, Slot, Trace};
use crate::{Error, Result};

/// A fence follows every so many plans, and the host runs at most two fences ahead.
const PLANS_PER_FENCE: usize = 16;
const FENCES_IN_FLIGHT: usize = 2;

pub(super) struct Gpu {
    pub memory: Memory,
    pub profiler: Option<Profiler>,
    /// The timed runs in flight, oldest first.
    pub timings: VecDeque<Timing>,
    compiler: Compiler,
    queues: FxHashMap<StreamId, Queue>,
    launches: u64,
    runs: u64,
    /// A launch that failed after it may have overwritten some of its inputs.
    spoilt_by: Option<Error>,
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
        let compiler = Compiler::new(backend.capabilities().clone());
        let target = compiler.capabilities();
        let pool = Pool::new(target.max_buffer_bytes, target.cache_bytes);
        Self {
            memory: Memory::new(backend, pool),
            profiler: None,
            timings: VecDeque::new(),
            compiler,
            queues: FxHashMap::default(),
            launches: 0,
            runs: 0,
            spoilt_by: None,
        }
    }

    pub fn stats(&self) -> Stats {
        Stats {
            kernels_compiled: self.compiler.kernels_compiled(),
            plans_built: self.compiler.plans_built(),
            kernel_launches: self.launches,
            plans_run: self.runs,
            ..self.memory.stats()
        }
    }

    /// Queues a batch. Every buffer is in hand before the first launch, so running out of memory
    /// leaves all values as they were.
    pub fn run(
        &mut self,
        lane: &Lane,
        book: &mut Book,
        batch: &Batch,
        mut inspector: Option<&mut Inspector>,
    ) -> Result<()> {
        if let Some(cause) = &self.spoilt_by {
            return Err(Error::Device(format!(
                "the device stopped halfway through updating some tensors, so nothing more can \
                 be computed on it; open it again. The cause: {cause}"
            )));
        }
        self.recover(book)?;
        let stream = lane.id;
        let ours = |value: &Value| {
            value
                .buffer()
                .is_none_or(|buffer| buffer.belongs_to(stream))
        };
        let mut trace = Trace::capture(batch, self.compiler.capabilities(), ours);
        let watch = hooks::watch(batch);
        if watch.is_some_and(|watch| watch.isolates) {
            trace.isolate_operations(batch);
        }
        let (compiled, variables) = self.plan(lane, &trace, batch)?;
        let visit = inspector.as_mut().and_then(|inspector| {
            inspector.visit(&Planned {
                batch,
                trace: &trace,
                compiled: &compiled,
                compiler: &self.compiler,
            })
        });
        let plan = &compiled.plan;
        let value_of = |step: usize| &batch.entries[trace.entries[step]].value;

        let mut buffers = SmallVec::<[Arc<Buffer>; 8]>::with_capacity(plan.slots.len());
        for slot in &plan.slots {
            buffers.push(match slot {
                Slot::Input(step) => self.upload(stream, value_of(*step))?,
                Slot::Fresh(room) => {
                    let bytes = room.bytes(&variables);
                    Arc::new(self.memory.acquire(stream, Usage::Storage, bytes)?)
                }
            });
        }
        let ids: SmallVec<[BufferId; 8]> = buffers.iter().map(|buffer| buffer.id()).collect();

        let mut run = Run {
            variables: &variables,
            scalars: &trace.scalars,
            first_ticket: book.tickets.next(),
            slots: &ids,
            record: None,
            parameters: None,
        };
        if !trace.checks.is_empty() {
            run.record = Some(book.record(&mut self.memory, stream)?);
        }
        let words = plan.parameters(&run);
        if !words.is_empty() {
            let queue = self.queues.entry(stream).or_default();
            run.parameters = Some(queue.parameters(&mut self.memory, stream, &compiled, words)?);
        }
        let checks = trace.checks.iter().map(|&entry| &batch.entries[entry]);
        book.tickets.issue(checks.filter_map(Watch::of));

        let bindings = plan.bindings(&run);
        let commands = plan.commands(&run, &compiled.kernel_ids, &bindings);
        let work = Work {
            stream,
            batch,
            trace: &trace,
            compiled: &compiled,
            commands: &commands,
            slots: &ids,
        };
        match watch {
            Some(watch) => work.launch_watched(&mut self.memory, watch)?,
            None => self.launch(&work, visit)?,
        }
        if let Some(inspector) = inspector {
            let pool = &self.memory.pool;
            inspector.ran(visit, pool.stats.device_bytes, pool.cached());
        }
        self.launches += commands.len() as u64;
        self.runs += 1;
        for &(step, slot) in &plan.outputs {
            self.memory.note_result(&buffers[slot]);
            value_of(step).finish(State::on_device(Resident::Buffer(buffers[slot].clone())));
        }
        self.pace(stream);
        Ok(())
    }

    fn launch(&mut self, work: &Work, visit: Option<Visit>) -> Result<()> {
        let backend = &mut *self.memory.backend;
        let sample = visit.filter(|visit| visit.is_sampled && backend.capabilities().timestamps);
        let audience = match self.profiler {
            Some(_) => Some(Audience::Profiler(Measurement::new(work))),
            None => sample.map(|Visit { passage, .. }| Audience::Inspector { passage }),
        };
        let timing = work.launch(backend, audience).inspect_err(|error| {
            // Trying again would apply an update twice.
            if work.compiled.plan.overwrites_an_input() {
                self.spoilt_by = Some(error.clone());
            }
        })?;
        self.timings.extend(timing);
        Ok(())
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

    fn plan(
        &mut self,
        lane: &Lane,
        trace: &Trace,
        batch: &Batch,
    ) -> Result<(Arc<Compiled>, Vec<u64>)> {
        let backend = &mut self.memory.backend;
        let found = loop {
            let compile = |kernels: &[(KernelId, &Kernel)]| backend.compile(kernels);
            let (compiled, variables) = self.compiler.plan(lane.number, trace, batch, compile)?;
            let run = Run {
                variables: &variables,
                scalars: &trace.scalars,
                ..Run::default()
            };
            let declined = compiled
                .plan
                .declined(&run, |product| backend.accepts(product));
            if declined.is_empty() {
                break (compiled, variables);
            }
            self.compiler.withdraw(trace, &compiled, declined);
        };
        if let Some(unused) = self.compiler.evict() {
            unused
                .into_iter()
                .for_each(|kernel| backend.discard(kernel));
            for queue in self.queues.values_mut() {
                queue
                    .parameters
                    .retain(|_, held| held.plan.strong_count() > 0);
            }
        }
        Ok(found)
    }

    /// Lets go of its own buffers, if their allocations have turned out to have failed.
    fn recover(&mut self, book: &mut Book) -> Result<()> {
        if self.memory.learn_of_failures()? {
            for queue in self.queues.values_mut() {
                (queue.parameters).retain(|_, held| !self.memory.is_lost(&held.buffer));
            }
        }
        book.record.take_if(|record| self.memory.is_lost(record));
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
    fn upload(&mut self, stream: StreamId, value: &Value) -> Result<Arc<Buffer>> {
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
        ledger: &Ledger,
        value: Option<&Value>,
    ) -> Result<Transfer> {
        let queue = self.queues.entry(stream).or_default();
        queue.fences.clear();
        queue.unfenced_plans = 0;
        self.recover(&mut ledger.book.lock())?;

        let mut parts = SmallVec::<[(BufferId, u64); 2]>::new();
        if let Some(value) = value.filter(|value| value.host().is_none())
            && let Some(buffer) = self.resident(stream, value)?
        {
            parts.push((buffer.id(), value.bytes().next_multiple_of(4)));
        }
        let limit = self.compiler.capabilities().max_buffer_bytes;
        let book = ledger.book.lock();
        let verdict = match &book.record {
            Some(_) if parts.first().is_some_and(|part| part.1 == limit) => Verdict::Suspect,
            Some(record) if book.tickets.outstanding() > 0 => {
                parts.push((record.id(), 4));
                Verdict::CleanBefore(book.tickets.issued())
            }
            _ => Verdict::NothingChecked,
        };
        Transfer::begin(&mut self.memory, stream, &parts, verdict)
    }

    /// Starts reading a ledger's whole record, which may be another stream's.
    pub fn begin_audit(&mut self, stream: StreamId, ledger: &Ledger) -> Result<Option<Transfer>> {
        let Some(record) = &ledger.book.lock().record else {
            return Ok(None);
        };
        self.memory.visit(stream, record)?;
        let whole = [(record.id(), RECORD_BYTES)];
        Transfer::begin(&mut self.memory, stream, &whole, Verdict::Suspect).map(Some)
    }
}

impl Book {
    fn record(&mut self, memory: &mut Memory, stream: StreamId) -> Result<BufferId> {
        if let Some(record) = &self.record {
            return Ok(record.id());
        }
        let record = memory.acquire(stream, Usage::Storage, RECORD_BYTES)?;
        let clean = vec![u8::MAX; RECORD_BYTES as usize];
        memory.backend.upload(stream, record.id(), &clean)?;
        Ok(self.record.insert(record).id())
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
