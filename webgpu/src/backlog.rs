//! The driver in a browser, where pipelines are compiled side by side only if nothing waits for them.
//!
//! `createComputePipeline` compiles one at a time, on the thread that also draws every page, and
//! wgpu lacks its asynchronous twin. So the browser is first asked for each pipeline behind wgpu's
//! back, and the calls that follow are held until it has them all. wgpu's own request then finds
//! the pipeline in the browser's cache.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use js_sys::{Array, JSON, Object, Promise, Reflect};
use lockstep_core::backend::{
    Backend, BufferId, Capabilities, Command, Failure, KernelId, Pending, StreamId, Usage,
};
use lockstep_core::ir::Kernel;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::backend::WebGpu;
use crate::pipeline::{Binding, bindings};
use crate::wgsl;

/// `GPUShaderStage.COMPUTE`.
const COMPUTE_STAGE: u32 = 4;

#[wasm_bindgen]
extern "C" {
    type GpuDevice;

    #[wasm_bindgen(method, js_name = createShaderModule)]
    fn shader_module(this: &GpuDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createBindGroupLayout)]
    fn bind_group_layout(this: &GpuDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createPipelineLayout)]
    fn pipeline_layout(this: &GpuDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn pipeline(this: &GpuDevice, descriptor: &JsValue) -> Promise;
}

pub(crate) struct Backlogged {
    capabilities: Capabilities,
    shared: Rc<RefCell<Shared>>,
}

struct Shared {
    gpu: WebGpu,
    /// Unless it is empty, a task is working through it, and the first is what that waits for.
    backlog: VecDeque<Call>,
    /// The first held call to fail, for the next wait to report.
    failure: Option<Failure>,
}

enum Call {
    Wait(Promise),
    Run(Box<dyn FnOnce(&mut Shared)>),
}

/// A launch of a kernel, which owns its buffers' names.
type Launch = (KernelId, [u32; 2], Vec<BufferId>, Option<(BufferId, u64)>);

impl Backlogged {
    pub fn new(gpu: WebGpu) -> Self {
        let capabilities = gpu.capabilities().clone();
        let shared = Rc::new(RefCell::new(Shared {
            gpu,
            backlog: VecDeque::new(),
            failure: None,
        }));
        Self {
            capabilities,
            shared,
        }
    }

    fn is_waiting(&self) -> bool {
        !self.shared.borrow().backlog.is_empty()
    }

    fn in_turn(&self, call: Box<dyn FnOnce(&mut Shared)>) {
        let shared = &mut *self.shared.borrow_mut();
        match shared.backlog.is_empty() {
            true => call(shared),
            false => shared.backlog.push_back(Call::Run(call)),
        }
    }

    fn hold(&self, call: impl FnOnce(&mut WebGpu) -> Result<(), Failure> + 'static) {
        self.in_turn(Box::new(|shared| {
            if let Err(failure) = call(&mut shared.gpu) {
                shared.failure.get_or_insert(failure);
            }
        }));
    }

    fn pending<T: 'static>(
        &self,
        begin: impl FnOnce(&mut WebGpu) -> Pending<T> + 'static,
    ) -> Pending<T> {
        let (sender, begun) = oneshot::channel();
        self.in_turn(Box::new(|shared| {
            let _ = sender.send(begin(&mut shared.gpu));
        }));
        let shared = self.shared.clone();
        Box::pin(async move {
            let Ok(pending) = begun.await else {
                unreachable!("every held call is made");
            };
            let outcome = pending.await;
            shared.borrow_mut().failure.take().map_or(outcome, Err)
        })
    }
}

async fn work_through(shared: Rc<RefCell<Shared>>) {
    loop {
        let compiling = match shared.borrow().backlog.front() {
            Some(Call::Wait(compiling)) => compiling.clone(),
            _ => return,
        };
        // The browser's cache has a pipeline only while something else does.
        let _pipelines = JsFuture::from(compiling).await;
        let shared = &mut *shared.borrow_mut();
        shared.backlog.pop_front();
        let is_ready = |call: &mut Call| matches!(call, Call::Run(_));
        while let Some(Call::Run(call)) = shared.backlog.pop_front_if(is_ready) {
            call(shared);
        }
    }
}

/// Asks for the very pipeline that [`crate::pipeline`] will. If it fails, so will that, and say why.
fn request(device: &GpuDevice, kernel: &Kernel, source: &str) -> Promise {
    let object = |fields: &[(&str, &JsValue)]| {
        let object = Object::new();
        for (name, value) in fields {
            let _a_new_object_takes_any = Reflect::set(&object, &(*name).into(), value);
        }
        JsValue::from(object)
    };
    let entries = bindings(kernel).into_iter().enumerate();
    let entries = entries.filter_map(|(binding, Binding { ty, bytes })| {
        let ty = match ty {
            wgpu::BufferBindingType::Uniform => "uniform",
            wgpu::BufferBindingType::Storage { read_only: true } => "read-only-storage",
            wgpu::BufferBindingType::Storage { read_only: false } => "storage",
        };
        let bytes = bytes.map_or(0, u64::from);
        JSON::parse(&format!(
            r#"{{"binding":{binding},"visibility":{COMPUTE_STAGE},"buffer":{{"type":"{ty}","minBindingSize":{bytes}}}}}"#
        ))
        .ok()
    });
    let group = device.bind_group_layout(&object(&[("entries", &Array::from_iter(entries))]));
    let layout = device.pipeline_layout(&object(&[("bindGroupLayouts", &Array::of1(&group))]));
    let module = device.shader_module(&object(&[("code", &source.into())]));
    let stage = object(&[("module", &module)]);
    device.pipeline(&object(&[("layout", &layout), ("compute", &stage)]))
}

fn owned(commands: &[Command]) -> Vec<Launch> {
    Vec::from_iter(commands.iter().map(|command| match *command {
        Command::Kernel {
            kernel,
            grid,
            buffers,
            parameters,
        } => (kernel, grid, buffers.to_vec(), parameters),
        Command::Gemm { .. } => unreachable!("WebGPU offers no matmul library"),
    }))
}

fn borrowed(launches: &[Launch]) -> Vec<Command<'_>> {
    Vec::from_iter(
        (launches.iter()).map(|&(kernel, grid, ref buffers, parameters)| Command::Kernel {
            kernel,
            grid,
            buffers,
            parameters,
        }),
    )
}

impl Backend for Backlogged {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn allocate(&mut self, id: BufferId, usage: Usage, bytes: u64) -> Result<(), Failure> {
        self.shared.borrow_mut().gpu.allocate(id, usage, bytes)
    }

    fn failed_allocations(&mut self) -> Vec<BufferId> {
        self.shared.borrow_mut().gpu.failed_allocations()
    }

    fn free(&mut self, id: BufferId) {
        self.in_turn(Box::new(move |shared| shared.gpu.free(id)));
    }

    fn upload(&mut self, stream: StreamId, to: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        if !self.is_waiting() {
            return self.shared.borrow_mut().gpu.upload(stream, to, bytes);
        }
        // Outside the module's memory, which never shrinks.
        let kept = js_sys::Uint8Array::from(bytes);
        self.hold(move |gpu| gpu.upload(stream, to, &kept.to_vec()));
        Ok(())
    }

    fn read(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Pending<Vec<u8>> {
        let from = from.to_vec();
        self.pending(move |gpu| gpu.read(stream, &from, staging))
    }

    fn compile(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure> {
        let Some(device) = self.shared.borrow().gpu.in_browser() else {
            unreachable!("a browser's device is WebGPU's");
        };
        let (requests, mut printed) = (Array::new(), Vec::new());
        for &(id, kernel) in kernels {
            let source = wgsl::print(kernel);
            requests.push(&request(device.unchecked_ref(), kernel, &source));
            printed.push((id, kernel.clone(), source));
        }
        if !self.is_waiting() {
            spawn_local(work_through(self.shared.clone()));
        }
        let compiling = Call::Wait(Promise::all_settled(&requests));
        self.shared.borrow_mut().backlog.push_back(compiling);
        self.hold(|gpu| gpu.compile_printed(printed));
        Ok(())
    }

    fn discard(&mut self, kernel: KernelId) {
        self.in_turn(Box::new(move |shared| shared.gpu.discard(kernel)));
    }

    fn launch(&mut self, stream: StreamId, commands: &[Command<'_>]) -> Result<(), Failure> {
        if !self.is_waiting() {
            return self.shared.borrow_mut().gpu.launch(stream, commands);
        }
        let launches = owned(commands);
        self.hold(move |gpu| gpu.launch(stream, &borrowed(&launches)));
        Ok(())
    }

    fn launch_timed(
        &mut self,
        stream: StreamId,
        commands: &[Command<'_>],
    ) -> Result<Pending<Vec<f64>>, Failure> {
        let launches = owned(commands);
        Ok(self.pending(move |gpu| {
            let launched = gpu.launch_timed(stream, &borrowed(&launches));
            launched.unwrap_or_else(|failure| Box::pin(async { Err(failure) }))
        }))
    }

    fn order(&mut self, _: StreamId, _: StreamId) -> Result<(), Failure> {
        Ok(())
    }

    fn fence(&mut self, stream: StreamId) -> Pending<()> {
        self.pending(move |gpu| gpu.fence(stream))
    }
}
