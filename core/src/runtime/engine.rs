//! The state behind a device's lock, and the steps that differ between the CPU and a GPU.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use lockstep_compiler::Trace;

use super::asserts::{AssertLog, CheckRange, PendingChecks};
use super::batch::{Batch, Placement};
use super::buffer::Memory;
use super::error_buffer::Fault;
use super::gpu::Gpu;
use super::observer::Observers;
use super::recent::Prepared;
use super::stream_state::StreamState;
use super::transfer::Transfer;
use super::value::{Resident, State, Value};
use super::{PlanCache, PlannedRun, Stats, chunks, interpret};
use crate::backend::{Backend, Capabilities, Pending, StreamId};
use crate::{Error, Result};

pub(super) struct Engine {
    pub observers: Arc<Observers>,
    executor: Executor,
    float64: bool,
    /// A larger value is held in chunks.
    pub chunk_bytes: usize,
    reads: u64,
}

enum Executor {
    /// In a dry run it also plans its work for some other device.
    Interpreter {
        dry_run: Option<Box<PlanCache>>,
    },
    Gpu(Box<Gpu>),
}

/// Float64 arithmetic that must run on the host before the device can go on.
pub(super) struct CpuFallback {
    /// What has to be read back first.
    pub inputs: Vec<Value>,
    results: Vec<Value>,
}

impl Engine {
    pub fn interpreter(dry_run: Option<Capabilities>) -> Self {
        let target = dry_run.clone();
        let dry_run = dry_run.map(|target| Box::new(PlanCache::new(target)));
        Self::new(Executor::Interpreter { dry_run }, target)
    }

    pub fn gpu(backend: Box<dyn Backend>) -> Self {
        let target = backend.capabilities().clone();
        Self::new(Executor::Gpu(Box::new(Gpu::new(backend))), Some(target))
    }

    fn new(executor: Executor, target: Option<Capabilities>) -> Self {
        let limit = target
            .as_ref()
            .and_then(|it| it.max_buffer_bytes.try_into().ok());
        Self {
            observers: Arc::default(),
            executor,
            float64: target.is_none_or(|target| target.float64),
            chunk_bytes: limit.unwrap_or(usize::MAX),
            reads: 0,
        }
    }

    pub fn stats(&self) -> Stats {
        let stats = match &self.executor {
            Executor::Gpu(gpu) => gpu.stats(),
            Executor::Interpreter { .. } => Stats::default(),
        };
        Stats {
            device_reads: self.reads,
            ..stats
        }
    }

    pub fn memory(&mut self) -> Option<&mut Memory> {
        self.as_gpu().map(|gpu| &mut gpu.memory)
    }

    /// Starts the stream's pending work and `target`, or as much as precedes a CPU fallback.
    ///
    /// After a failure the work is no longer pending, so one tensor that is too large does not
    /// spoil every later flush. It is tried again if something reads it.
    pub fn launch(
        &mut self,
        stream: &StreamState,
        target: Option<&Value>,
    ) -> Result<Option<CpuFallback>> {
        self.observers.notify(|observer| observer.flushing());
        let mut batch = Batch::collect(stream.take(target.is_some()), target);
        if chunks::are_needed(&batch, self.chunk_bytes) {
            batch = chunks::split(batch, target, self.chunk_bytes)?;
        }
        let placements = (!self.float64).then(|| batch.placements_without_float64());
        let placements = placements.flatten();
        (stream.interrupted).store(placements.is_some(), Ordering::Relaxed);
        let Some(placements) = placements else {
            return self.run_or_split(stream, batch, target).map(|()| None);
        };

        let (mut now, mut results) = (Vec::new(), Vec::new());
        let entries = batch.graph.nodes.iter().zip(batch.values);
        for ((node, value), placement) in entries.zip(placements) {
            if node.is_input() || node.primitive.stays_lazy() {
                continue;
            }
            if placement != Placement::Device {
                stream.enqueue(&value);
            }
            match placement {
                Placement::Device => now.push(value),
                Placement::Host => results.push(value),
                Placement::Later => {}
            }
        }
        self.run_or_split(stream, Batch::collect(now, None), None)?;
        stream.saturated.store(true, Ordering::Relaxed);
        let needed = Batch::collect(results.clone(), None);
        let inputs = needed.inputs().filter(|input| input.host().is_none());
        let inputs = inputs.cloned().collect();
        Ok(Some(CpuFallback { inputs, results }))
    }

    /// Finishes a CPU fallback whose inputs have been read.
    pub fn interpret(&mut self, fallback: CpuFallback) -> Result<()> {
        drop(fallback.inputs);
        let mut batch = Batch::collect(fallback.results, None);
        if batch.inputs().any(|input| input.host().is_none()) {
            // Another thread's upload dropped a host copy. The next round reads it again.
            return Ok(());
        }
        self.observers.notify(|observer| observer.batch(&mut batch));
        interpret::run(&batch, &self.observers, State::on_host, &mut None)
    }

    /// Sends host data to a GPU. Its host copy stays only if that has at most `kept` bytes, or an
    /// observer needs it.
    pub fn upload(&mut self, stream: StreamId, value: &Value, kept: usize) -> Result<()> {
        let is_needed = self.observers.ask(|it| it.needs_host_data().then_some(()));
        let (Executor::Gpu(gpu), true) = (&mut self.executor, is_needed.is_empty()) else {
            return Ok(());
        };
        chunks::split_host_data(value, self.chunk_bytes)?;
        for chunk in value.chunks().unwrap_or_else(|| vec![value.clone()]) {
            if chunk.host().is_some_and(|data| data.bytes().len() > kept) {
                let buffer = gpu.upload(stream, &chunk)?;
                chunk.finish(State::on_device(Resident::Buffer(buffer)));
            }
        }
        Ok(())
    }

    /// Only the compiler knows which elementwise results it stores, and so whether all of them fit.
    fn run_or_split(
        &mut self,
        stream: &StreamState,
        mut batch: Batch,
        target: Option<&Value>,
    ) -> Result<()> {
        let prepared = match self.run(stream, &mut batch) {
            Err(Error::TooLarge { .. }) => {
                batch = chunks::split(batch, target, self.chunk_bytes)?;
                self.run(stream, &mut batch)?
            }
            ran => ran?,
        };
        let graph = batch.release();
        if let Some(prepared) = prepared {
            stream.recent.lock().keep(graph, prepared);
        }
        Ok(())
    }

    fn run(&mut self, stream: &StreamState, batch: &mut Batch) -> Result<Option<Prepared>> {
        if !batch.has_work() {
            return Ok(None);
        }
        let observers = &self.observers;
        observers.notify(|observer| observer.batch(batch));
        let log = stream.log();
        let mut errors = log.errors.lock();
        let earlier_checks = errors.checks.issued();
        let mut prepared = None;
        let pending_end = match &mut self.executor {
            Executor::Gpu(gpu) => {
                prepared = Some(gpu.run(stream, &mut errors, batch, observers)?);
                (stream.saturated).store(gpu.is_saturated(stream.id), Ordering::Relaxed);
                Some(errors.checks.issued()).filter(|&checks| checks > earlier_checks)
            }
            Executor::Interpreter { dry_run } => {
                if let Some(plans) = dry_run {
                    plan_only(plans, stream, batch, observers)?;
                }
                let ready = |data| State::on_device(Resident::Interpreted(data));
                let mut error = None;
                let ran = interpret::run(batch, observers, ready, &mut error);
                // The only check that it counts is the first to fail.
                let fault =
                    error.map(|error| errors.fault.get_or_insert(Fault { check: 0, error }));
                ran?;
                fault.map(|fault| fault.check + 1)
            }
        };
        drop(errors);
        PendingChecks::pass_on(batch, pending_end.map(|end| CheckRange { log, end }));
        Ok(prepared)
    }

    /// A fence to wait for, if too many plans are in flight.
    pub fn overdue_fence(&mut self, stream: StreamId) -> Option<Pending<()>> {
        self.as_gpu()?.overdue_fence(stream)
    }

    /// Starts reading `value` and the head of the log's error buffer. The CPU has nothing to wait for.
    pub fn begin_read(
        &mut self,
        stream: StreamId,
        log: &AssertLog,
        value: Option<&Value>,
    ) -> Result<Option<Transfer>> {
        self.reads += u64::from(value.is_some());
        let begin = |gpu: &mut Gpu| gpu.begin_read(stream, log, value);
        self.as_gpu().map(begin).transpose()
    }

    /// Starts reading all of a log's error buffer, if it has one.
    pub fn begin_reading_errors(
        &mut self,
        stream: StreamId,
        log: &AssertLog,
    ) -> Result<Option<Transfer>> {
        self.as_gpu()
            .map_or(Ok(None), |gpu| gpu.begin_reading_errors(stream, log))
    }

    fn as_gpu(&mut self) -> Option<&mut Gpu> {
        match &mut self.executor {
            Executor::Gpu(gpu) => Some(gpu),
            Executor::Interpreter { .. } => None,
        }
    }
}

/// Shows the observers the plan that another device would run.
fn plan_only(
    plans: &mut PlanCache,
    stream: &StreamState,
    batch: &Batch,
    observers: &Observers,
) -> Result<()> {
    let trace = Trace::capture(&batch.graph, plans.capabilities());
    let found = plans.plan(stream.number, &trace, batch, |kernels| {
        observers.compiled(kernels);
        Ok(())
    })?;
    let planned = PlannedRun {
        batch,
        trace: &trace,
        compiled: &found.compiled,
        plans,
        commands: &[],
        memory: (0, 0),
    };
    observers.ask(|observer| observer.planned(&planned));
    plans.evict();
    Ok(())
}
