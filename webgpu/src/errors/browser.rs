//! Errors and waiting, in a browser.
//!
//! Error scopes stay open from one fence to the next, which costs a launch nothing. Unlike the
//! `uncapturederror` event, a scope is sure to have reported by the time that a result is read.
//! Each allocation has a scope of its own, since nothing else tells which buffer got no memory.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use futures_channel::oneshot;
use lockstep_core::backend::{BufferId, Failure, Pending};

use super::{Loss, failure, nudge};

/// What a scope that has been closed will report.
type Verdict = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

pub(crate) struct Errors {
    device: wgpu::Device,
    loss: Loss,
    /// Innermost last.
    scopes: Vec<wgpu::ErrorScopeGuard>,
    /// The shaders created within those scopes, by name.
    shaders: RefCell<Vec<(String, wgpu::ShaderModule)>>,
    /// The allocations made within them.
    allocations: Vec<(BufferId, Verdict)>,
    /// How many times the scopes have been closed.
    rounds: u64,
    findings: Rc<RefCell<Findings>>,
    /// Signalled once the previous round's scopes have been looked at.
    previous: Option<oneshot::Receiver<()>>,
}

/// What closed scopes have reported. It outlives a fence that is dropped.
#[derive(Default)]
struct Findings {
    /// The first error that no fence has returned.
    first: Option<Failure>,
    /// The failed allocations that the pool has not heard of.
    failed: Vec<BufferId>,
    /// The last round in which the pool may have used such a buffer unawares.
    last_unaware: u64,
}

impl Errors {
    pub fn watch(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            loss: Loss::watch(device),
            scopes: open_scopes(device),
            shaders: RefCell::default(),
            allocations: Vec::new(),
            rounds: 0,
            findings: Rc::default(),
            previous: None,
        }
    }

    /// Makes some calls to wgpu. If one of them fails, the next fence will.
    pub fn catch<T>(&self, calls: impl FnOnce() -> T) -> Result<T, Failure> {
        self.loss.check().map(|()| calls())
    }

    /// Creates a buffer. If there is no memory for it, the next fence fails.
    pub fn allocate<T>(&mut self, id: BufferId, create: impl FnOnce() -> T) -> Result<T, Failure> {
        self.loss.check()?;
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = create();
        self.allocations.push((id, Box::pin(scope.pop())));
        Ok(buffer)
    }

    /// The buffers that fences have found to have no memory, each once.
    pub fn failed_allocations(&mut self) -> Vec<BufferId> {
        let failed = std::mem::take(&mut self.findings.borrow_mut().failed);
        if !failed.is_empty() {
            drop(self.judge());
            self.findings.borrow_mut().last_unaware = self.rounds;
        }
        failed
    }

    /// Keeps a shader until the next fence, which asks for its compiler's message if it fails.
    pub fn note_shader(&self, name: &str, module: &wgpu::ShaderModule) {
        let shader = (name.into(), module.clone());
        self.shaders.borrow_mut().push(shader);
    }

    /// A browser cannot block, and releases memory when it sees fit.
    pub fn drain(&self) -> Result<(), Failure> {
        self.loss.check()
    }

    /// Waits for everything submitted, and returns the first error not yet returned.
    pub fn finished(
        &mut self,
        queue: &wgpu::Queue,
        _: Option<wgpu::SubmissionIndex>,
    ) -> Pending<()> {
        let judged = self.judge();
        let (work_sender, work) = oneshot::channel();
        queue.on_submitted_work_done(|| {
            let _ = work_sender.send(());
        });
        let (device, loss) = (self.device.clone(), self.loss.clone());
        let findings = self.findings.clone();
        Box::pin(async move {
            nudge::wait(&device, work).await;
            let _ = judged.await;
            loss.check()?;
            findings.borrow_mut().first.take().map_or(Ok(()), Err)
        })
    }

    /// Closes the scopes and opens new ones. Signals once their reports are among the findings.
    fn judge(&mut self) -> oneshot::Receiver<()> {
        let verdicts = Vec::from_iter(self.scopes.drain(..).rev().map(|scope| scope.pop()));
        self.scopes = open_scopes(&self.device);
        self.rounds += 1;
        let (judged_sender, judged) = oneshot::channel();
        let (next_sender, next) = oneshot::channel();
        let previous = self.previous.replace(next);
        let (shaders, allocations) = (self.shaders.take(), std::mem::take(&mut self.allocations));
        let (round, findings) = (self.rounds, self.findings.clone());
        wasm_bindgen_futures::spawn_local(async move {
            if let Some(previous) = previous {
                let _ = previous.await;
            }
            for (id, verdict) in allocations {
                if verdict.await.is_some() {
                    let mut findings = findings.borrow_mut();
                    findings.failed.push(id);
                    findings.first.get_or_insert(Failure::OutOfMemory);
                }
            }
            for verdict in verdicts {
                if let Some(error) = verdict.await {
                    let found = compiler_error(&shaders).await.unwrap_or(failure(error));
                    // Each use of a buffer that has no memory is an error too, but no news.
                    let mut findings = findings.borrow_mut();
                    if findings.failed.is_empty() && round > findings.last_unaware {
                        findings.first.get_or_insert(found);
                    }
                }
            }
            let _ = (judged_sender.send(()), next_sender.send(()));
        });
        judged
    }
}

impl Drop for Errors {
    fn drop(&mut self) {
        // wgpu insists that scopes close innermost first.
        self.scopes.reverse();
    }
}

/// Memory is innermost and so heard first, as a failed allocation makes its later uses invalid.
fn open_scopes(device: &wgpu::Device) -> Vec<wgpu::ErrorScopeGuard> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    scopes.into()
}

async fn compiler_error(shaders: &[(String, wgpu::ShaderModule)]) -> Option<Failure> {
    for (name, module) in shaders {
        let mut messages = module.get_compilation_info().await.messages.into_iter();
        let error = messages.find(|said| said.message_type == wgpu::CompilationMessageType::Error);
        if let Some(error) = error {
            let line = error
                .location
                .map(|at| format!(", line {}", at.line_number));
            return Some(Failure::Other(format!(
                "the browser could not compile the shader {name}{}: {}",
                line.unwrap_or_default(),
                error.message
            )));
        }
    }
    None
}
