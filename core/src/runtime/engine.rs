//! The state behind a device's lock, and the steps that differ between the CPU and a GPU.

use std::sync::atomic::Ordering;

use super::batch::{Batch, Turn};
use super::buffer::Memory;
use super::compiler::Compiler;
use super::faults::Fault;
use super::gpu::Gpu;
use super::inspect::{Inspector, Planned};
use super::lane::Lane;
use super::launch::{Audience, Timing};
use super::ledger::{Doubt, Doubts, Ledger};
use super::profile::Profiler;
use super::transfer::Transfer;
use super::{Stats, interpreter};
use crate::backend::{Backend, Capabilities, MaybeSend, Pending, StreamId};
use crate::graph::{Primitive, Resident, State, Value};
use crate::ir::Kernel;
use crate::parity::hooks;
use crate::schedule::Trace;
use crate::{Error, Result};

pub(super) trait Listener: FnMut(&Kernel) + MaybeSend {}
impl<F: FnMut(&Kernel) + MaybeSend> Listener for F {}

pub(super) struct Engine {
    pub inspector: Option<Inspector>,
    executor: Executor,
    float64: bool,
    reads: u64,
}

enum Executor {
    Interpreter {
        dry_run: Option<(Box<Compiler>, Box<dyn Listener>)>,
    },
    Gpu(Box<Gpu>),
}

/// Float64 arithmetic that must run on the host before the device can go on.
pub(super) struct Detour {
    /// What has to be read back first.
    pub inputs: Vec<Value>,
    results: Vec<Value>,
}

impl Engine {
    pub fn interpreter(dry_run: Option<(Capabilities, Box<dyn Listener>)>) -> Self {
        let float64 = dry_run.as_ref().is_none_or(|(target, _)| target.float64);
        let executor = Executor::Interpreter {
            dry_run: dry_run.map(|(target, listener)| (Box::new(Compiler::new(target)), listener)),
        };
        Self {
            inspector: None,
            executor,
            float64,
            reads: 0,
        }
    }

    pub fn gpu(backend: Box<dyn Backend>) -> Self {
        Self {
            inspector: None,
            float64: backend.capabilities().float64,
            executor: Executor::Gpu(Box::new(Gpu::new(backend))),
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

    /// Has every launch from now on timed.
    pub fn start_profile(&mut self) -> Result<()> {
        let Some(gpu) = self.as_gpu() else {
            let why = "the CPU interpreter has no kernels to time";
            return Err(Error::Device(why.into()));
        };
        let about = gpu.memory.backend.capabilities();
        if !about.timestamps {
            return Err(Error::Device(format!(
                "{} cannot time its kernels, as it offers no timestamp queries",
                about.device
            )));
        }
        gpu.profiler = Some(Profiler::default());
        Ok(())
    }

    /// The oldest timed run in flight.
    pub fn take_timing(&mut self) -> Option<Timing> {
        self.as_gpu()?.timings.pop_front()
    }

    /// Gives a run's times to whoever wanted them.
    pub fn report(&mut self, audience: Audience, seconds: Vec<f64>) {
        match audience {
            Audience::Profiler(measurement) => {
                if let Some(profiler) = self.as_gpu().and_then(|gpu| gpu.profiler.as_mut()) {
                    profiler.add(measurement, &seconds);
                }
            }
            Audience::Inspector { passage } => {
                if let Some(inspector) = &self.inspector {
                    inspector.timed(passage, seconds);
                }
            }
        }
    }

    pub fn take_profiler(&mut self) -> Option<Profiler> {
        self.as_gpu()?.profiler.take()
    }

    /// Starts the lane's pending work and `target`, or as much as precedes a detour.
    ///
    /// After a failure the work is no longer pending, so one tensor that is too large does not
    /// spoil every later flush. It is tried again if something reads it.
    pub fn launch(&mut self, lane: &Lane, target: Option<&Value>) -> Result<Option<Detour>> {
        hooks::settle();
        let batch = Batch::collect(lane.take(target.is_some()), target);
        let turns = (!self.float64).then(|| batch.turns_without_float64());
        let turns = turns.flatten();
        lane.interrupted.store(turns.is_some(), Ordering::Relaxed);
        let Some(turns) = turns else {
            self.run(lane, &batch)?;
            batch.release();
            return Ok(None);
        };

        let (mut now, mut results) = (Vec::new(), Vec::new());
        for (entry, turn) in batch.entries.into_iter().zip(turns) {
            if entry.primitive.as_ref().is_none_or(Primitive::stays_lazy) {
                continue;
            }
            if turn != Turn::Device {
                lane.enqueue(&entry.value);
            }
            match turn {
                Turn::Device => now.push(entry.value),
                Turn::Host => results.push(entry.value),
                Turn::Later => {}
            }
        }
        self.run(lane, &Batch::collect(now, None))?;
        lane.saturated.store(true, Ordering::Relaxed);
        let needed = Batch::collect(results.clone(), None).entries.into_iter();
        let inputs =
            needed.filter(|entry| entry.primitive.is_none() && entry.value.host().is_none());
        let inputs = inputs.map(|entry| entry.value).collect();
        Ok(Some(Detour { inputs, results }))
    }

    /// Finishes a detour whose inputs have been read.
    pub fn interpret(&mut self, detour: Detour) -> Result<()> {
        drop(detour.inputs);
        let batch = Batch::collect(detour.results, None);
        let mut inputs = batch
            .entries
            .iter()
            .filter(|entry| entry.primitive.is_none());
        if inputs.any(|entry| entry.value.host().is_none()) {
            // Another thread's upload dropped a host copy. The next round reads it again.
            return Ok(());
        }
        interpreter::run(&batch, State::on_host, &mut None)
    }

    fn run(&mut self, lane: &Lane, batch: &Batch) -> Result<()> {
        if !batch.has_work() {
            return Ok(());
        }
        let ledger = lane.ledger();
        let mut book = ledger.book.lock();
        let earlier_checks = book.tickets.issued();
        let doubtful_checks = match &mut self.executor {
            Executor::Gpu(gpu) => {
                gpu.run(lane, &mut book, batch, self.inspector.as_mut())?;
                let must_wait = gpu.is_saturated(lane.id) || gpu.profiler.is_some();
                lane.saturated.store(must_wait, Ordering::Relaxed);
                Some(book.tickets.issued()).filter(|&checks| checks > earlier_checks)
            }
            Executor::Interpreter { dry_run } => {
                if let Some((compiler, listener)) = dry_run {
                    let trace = Trace::capture(batch, compiler.capabilities(), |_| true);
                    let (compiled, _) = compiler.plan(lane.number, &trace, batch, |kernels| {
                        kernels.iter().for_each(|(_, kernel)| listener(kernel));
                        Ok(())
                    })?;
                    if let Some(inspector) = &mut self.inspector {
                        let visit = inspector.visit(&Planned {
                            batch,
                            trace: &trace,
                            compiled: &compiled,
                            compiler,
                        });
                        inspector.ran(visit, 0, 0);
                    }
                    compiler.evict();
                }
                let ready = |data| State::on_device(Resident::Interpreted(data));
                let mut error = None;
                let ran = interpreter::run(batch, ready, &mut error);
                // The only check that it counts is the first to fail.
                let fault = error.map(|error| book.fault.get_or_insert(Fault { check: 0, error }));
                ran?;
                fault.map(|fault| fault.check + 1)
            }
        };
        drop(book);
        Doubts::pass_on(batch, doubtful_checks.map(|end| Doubt { ledger, end }));
        Ok(())
    }

    /// A fence to wait for, if too many plans are in flight.
    pub fn overdue_fence(&mut self, stream: StreamId) -> Option<Pending<()>> {
        self.as_gpu()?.overdue_fence(stream)
    }

    /// Starts reading `value` and the head of the ledger's record. The CPU has nothing to wait for.
    pub fn begin_read(
        &mut self,
        stream: StreamId,
        ledger: &Ledger,
        value: Option<&Value>,
    ) -> Result<Option<Transfer>> {
        self.reads += u64::from(value.is_some());
        let begin = |gpu: &mut Gpu| gpu.begin_read(stream, ledger, value);
        self.as_gpu().map(begin).transpose()
    }

    /// Starts reading all of a ledger's record, if it has one.
    pub fn begin_audit(&mut self, stream: StreamId, ledger: &Ledger) -> Result<Option<Transfer>> {
        self.as_gpu()
            .map_or(Ok(None), |gpu| gpu.begin_audit(stream, ledger))
    }

    fn as_gpu(&mut self) -> Option<&mut Gpu> {
        match &mut self.executor {
            Executor::Gpu(gpu) => Some(gpu),
            Executor::Interpreter { .. } => None,
        }
    }
}
