//! The driver. WebGPU has one queue, so every stream is that queue and all work is in one order.
//!
//! Commands are submitted by the call that records them. `write_buffer` runs ahead only of
//! commands that have not been submitted, so no upload can overtake a launch.

use lockstep_core::backend::{
    Backend, BufferId, Capabilities, Command, Failure, KernelId, Pending, StreamId, Usage,
};
use lockstep_core::ir::Kernel;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bind_groups::{BindGroups, Key};
use crate::edits::Edits;
use crate::errors::Errors;
use crate::lifetime::Closer;
use crate::pipeline::{self, Pipeline};
use crate::read_back::Mapping;
use crate::timer::Timer;

/// wgpu stages each upload until the next submission, so one is made after this many bytes.
const MAX_STAGED_BYTES: usize = 64 << 20;

/// What staging an upload costs besides its bytes, which bounds the number of small ones.
const STAGING_OVERHEAD: usize = 64 << 10;

pub(crate) struct WebGpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    capabilities: Capabilities,
    errors: Errors,
    buffers: Buffers,
    pipelines: FxHashMap<KernelId, Pipeline>,
    edits: Option<Edits>,
    /// The kernels whose pipelines are the user's, each with the path of the user's file.
    replaced: FxHashMap<KernelId, (Kernel, String)>,
    bind_groups: BindGroups,
    staged_bytes: usize,
    last_submission: Option<wgpu::SubmissionIndex>,
    /// Last, so that it is dropped last.
    _closer: Closer,
}

/// The buffers that the pool has allocated.
#[derive(Default)]
pub(crate) struct Buffers(FxHashMap<BufferId, wgpu::Buffer>);

impl Buffers {
    pub fn get(&self, id: BufferId) -> Result<&wgpu::Buffer, Failure> {
        let unknown = || Failure::Other(format!("buffer {} is not allocated", id.0));
        self.0.get(&id).ok_or_else(unknown)
    }
}

impl WebGpu {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        capabilities: Capabilities,
        edits: Option<Edits>,
    ) -> Self {
        Self {
            _closer: Closer::new(&device, &queue),
            errors: Errors::watch(&device),
            bind_groups: BindGroups::new(&device),
            device,
            queue,
            capabilities,
            buffers: Buffers::default(),
            pipelines: FxHashMap::default(),
            edits,
            replaced: FxHashMap::default(),
            staged_bytes: 0,
            last_submission: None,
        }
    }

    fn submit(&mut self, commands: Option<wgpu::CommandEncoder>) -> Result<(), Failure> {
        let submit = || self.queue.submit(commands.map(|encoder| encoder.finish()));
        if let Some(submission) = self.errors.catch(submit)? {
            self.last_submission = Some(submission);
        }
        self.staged_bytes = 0;
        Ok(())
    }

    /// Gives the user's shaders the places of the kernels that they are named for.
    fn apply_edits(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure> {
        for (index, &(id, kernel)) in kernels.iter().enumerate() {
            if let Some(edit) = self.edits.as_ref().and_then(|edits| edits.take(id, kernel)) {
                let compiled = pipeline::compile_edit(&self.device, &self.errors, kernel, &edit);
                let compiled = compiled.map_err(|failure| failure.at_step(index))?;
                self.pipelines.insert(id, compiled);
                self.replaced.insert(id, (kernel.clone(), edit.path));
            }
        }
        Ok(())
    }

    /// Puts our own kernels back, once the user's are retired.
    fn undo_retired_edits(&mut self) -> Result<(), Failure> {
        if self.edits.take_if(|edits| edits.is_retired()).is_some() {
            for (id, (kernel, _)) in std::mem::take(&mut self.replaced) {
                self.discard(id);
                self.compile(&[(id, &kernel)])?;
            }
        }
        Ok(())
    }

    /// Adds the user's files among `commands` to their failure, which names no shader.
    fn name_edits(&self, commands: &[Command], mut failure: Failure) -> Failure {
        for command in commands {
            if let (Command::Kernel { kernel, .. }, Failure::Other(message)) =
                (command, &mut failure)
                && let Some((_, path)) = self.replaced.get(kernel)
            {
                *message += &format!("\nThis launch ran {path}.");
            }
        }
        failure
    }

    /// `current` is the kernel whose pipeline `pass` has.
    fn dispatch(
        &mut self,
        pass: &mut wgpu::ComputePass,
        current: &mut Option<KernelId>,
        command: &Command,
    ) -> Result<(), Failure> {
        let &Command::Kernel {
            kernel,
            grid,
            buffers,
            parameters,
        } = command
        else {
            return Err(Failure::Other("WebGPU has no matmul library".into()));
        };
        let unknown = || Failure::Other(format!("kernel {} is not compiled", kernel.0));
        let pipeline = self.pipelines.get(&kernel).ok_or_else(unknown)?;
        let key = Key {
            kernel,
            buffers: SmallVec::from_slice(buffers),
            parameters,
        };
        if current.replace(kernel) != Some(kernel) {
            pass.set_pipeline(&pipeline.compiled);
        }
        if let Some(group) = self.bind_groups.get(&key) {
            pass.set_bind_group(0, group, &[]);
        } else {
            let create = || self.bind_groups.create(&key, pipeline, &self.buffers);
            let group = self.errors.catch(create)??;
            pass.set_bind_group(0, &group, &[]);
            self.bind_groups.insert(key, group);
        }
        pass.dispatch_workgroups(grid[0], grid[1], 1);
        Ok(())
    }

    /// Queues the copies into `staging`, and asks for it to be mapped after them.
    fn stage(&mut self, from: &[(BufferId, u64)], staging: BufferId) -> Result<Mapping, Failure> {
        let staging = self.buffers.get(staging)?.clone();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut end = 0;
        for &(source, bytes) in from {
            encoder.copy_buffer_to_buffer(self.buffers.get(source)?, 0, &staging, end, bytes);
            end += bytes;
        }
        self.submit(Some(encoder))?;
        self.errors.catch(|| Mapping::request(staging, end))
    }
}

#[cfg(target_arch = "wasm32")]
impl WebGpu {
    /// The `GPUDevice`.
    pub fn in_browser(&self) -> Option<wasm_bindgen::JsValue> {
        self.device.as_webgpu().map(|device| device.into())
    }

    /// [`Backend::compile`], for kernels that come with their sources.
    pub fn compile_printed(
        &mut self,
        kernels: Vec<(KernelId, Kernel, String)>,
    ) -> Result<(), Failure> {
        for (id, kernel, source) in kernels {
            let source = pipeline::Source::Ours(&source);
            let compile = || pipeline::compile(&self.device, &self.errors, &kernel, source);
            self.pipelines.insert(id, self.errors.catch(compile)?);
            self.apply_edits(&[(id, &kernel)])?;
        }
        Ok(())
    }
}

impl Backend for WebGpu {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn allocate(&mut self, id: BufferId, usage: Usage, bytes: u64) -> Result<(), Failure> {
        use wgpu::BufferUsages as Can;
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage: match usage {
                Usage::Storage => Can::STORAGE | Can::COPY_SRC | Can::COPY_DST,
                Usage::Parameters => Can::UNIFORM | Can::COPY_DST,
                Usage::ReadBack => Can::MAP_READ | Can::COPY_DST,
            },
            mapped_at_creation: false,
        };
        let create = || self.device.create_buffer(&descriptor);
        let buffer = match self.errors.allocate(id, create) {
            // Freed buffers keep their memory until the work that uses them has finished.
            Err(Failure::OutOfMemory) => {
                self.errors.catch(|| self.queue.submit(None))?;
                self.errors.drain()?;
                self.errors.allocate(id, create)?
            }
            other => other?,
        };
        self.buffers.0.insert(id, buffer);
        Ok(())
    }

    fn failed_allocations(&mut self) -> Vec<BufferId> {
        self.errors.failed_allocations()
    }

    fn free(&mut self, id: BufferId) {
        self.bind_groups.forget_buffer(id);
        if let Some(buffer) = self.buffers.0.remove(&id) {
            // A browser would otherwise keep the memory until its next garbage collection.
            buffer.destroy();
        }
    }

    fn upload(&mut self, _: StreamId, to: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        let buffer = self.buffers.get(to)?;
        // Copies move whole words.
        let (words, rest) = bytes.split_at(bytes.len() & !3);
        self.errors.catch(|| {
            if !words.is_empty() {
                self.queue.write_buffer(buffer, 0, words);
            }
            if !rest.is_empty() {
                let mut last = [0; 4];
                last[..rest.len()].copy_from_slice(rest);
                self.queue.write_buffer(buffer, words.len() as u64, &last);
            }
        })?;
        self.staged_bytes += bytes.len() + STAGING_OVERHEAD;
        match self.staged_bytes > MAX_STAGED_BYTES {
            true => self.submit(None),
            false => Ok(()),
        }
    }

    fn read(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Pending<Vec<u8>> {
        let mapping = self.stage(from, staging);
        let finished = self.fence(stream);
        Box::pin(async move {
            let mapping = mapping?;
            finished.await?;
            mapping.bytes().await
        })
    }

    fn compile(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure> {
        let pipelines = pipeline::compile_all(&self.device, &self.errors, kernels)?;
        let ids = kernels.iter().map(|&(id, _)| id);
        self.pipelines.extend(ids.zip(pipelines));
        self.apply_edits(kernels)
    }

    fn discard(&mut self, kernel: KernelId) {
        self.bind_groups.forget_kernel(kernel);
        self.pipelines.remove(&kernel);
        self.replaced.remove(&kernel);
    }

    fn launch(&mut self, _: StreamId, commands: &[Command<'_>]) -> Result<(), Failure> {
        self.undo_retired_edits()?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let mut current = None;
        for (index, command) in commands.iter().enumerate() {
            self.dispatch(&mut pass, &mut current, command)
                .map_err(|failure| failure.at_step(index))?;
        }
        drop(pass);
        (self.submit(Some(encoder))).map_err(|failure| self.name_edits(commands, failure))
    }

    fn launch_timed(
        &mut self,
        stream: StreamId,
        commands: &[Command<'_>],
    ) -> Result<Pending<Vec<f64>>, Failure> {
        let create = || Timer::new(&self.device, &self.queue, commands.len());
        let timer = self.errors.catch(create)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (index, command) in commands.iter().enumerate() {
            let mut pass = encoder.begin_compute_pass(&timer.pass(index));
            self.dispatch(&mut pass, &mut None, command)
                .map_err(|failure| failure.at_step(index))?;
        }
        timer.resolve(&mut encoder);
        self.submit(Some(encoder))?;
        let mapping = self.errors.catch(|| timer.request())?;
        let finished = self.fence(stream);
        Ok(Box::pin(async move {
            finished.await?;
            timer.seconds(mapping).await
        }))
    }

    fn order(&mut self, _: StreamId, _: StreamId) -> Result<(), Failure> {
        Ok(())
    }

    fn fence(&mut self, _: StreamId) -> Pending<()> {
        let submitted = match self.staged_bytes {
            0 => Ok(()),
            _ => self.submit(None),
        };
        let finished = self
            .errors
            .finished(&self.queue, self.last_submission.clone());
        Box::pin(async move {
            submitted?;
            finished.await
        })
    }
}

impl Drop for WebGpu {
    fn drop(&mut self) {
        // Natively, dropping frees everything. A browser waits for its garbage collector.
        if cfg!(target_arch = "wasm32") {
            self.device.destroy();
        }
    }
}
