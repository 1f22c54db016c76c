//! From kernels to code on the card.

use std::ffi::{CString, c_void};
use std::sync::Arc;

use cudarc::driver::{result, sys};
use lockstep_core::backend::Failure;
use lockstep_core::ir::{Access, Kernel};
use smallvec::SmallVec;

use super::Error;
use super::cache::Cache;
use super::context::{Context, Handle, Stream, failure};
use super::nvrtc::Nvrtc;
use crate::printer::{dynamic_shared_bytes, entry_point, print};

/// NVRTC behind the disk cache.
pub(super) struct Compiler {
    pub nvrtc: Nvrtc,
    pub cache: Option<Cache>,
}

impl Compiler {
    /// The kernel's CUBIN.
    pub fn compile(&self, kernel: &Kernel) -> Result<Vec<u8>, Error> {
        let source = print(kernel);
        let Some(cache) = &self.cache else {
            return self.nvrtc.compile(&source);
        };
        let key = format!("{}\n{source}", self.nvrtc.settings());
        if let Some(cubin) = cache.get(&key) {
            return Ok(cubin);
        }
        let cubin = self.nvrtc.compile(&source)?;
        // A full or read-only disk only means compiling again next time.
        cache.put(&key, &cubin).ok();
        Ok(cubin)
    }
}

/// One kernel, loaded.
pub(super) struct Module {
    raw: Handle<sys::CUmodule>,
    function: Handle<sys::CUfunction>,
    threads: u32,
    shared_bytes: u32,
    pointers: usize,
    /// Whether it only reads each of its buffers.
    pub only_reads: Vec<bool>,
    context: Arc<Context>,
}

impl Module {
    pub fn load(context: &Arc<Context>, kernel: &Kernel, cubin: &[u8]) -> Result<Self, Failure> {
        let name = CString::new(entry_point(kernel)).unwrap_or_default();
        // SAFETY: `cubin` is NVRTC's whole output, and the driver copies it.
        let raw = unsafe { result::module::load_data(cubin.as_ptr().cast()) }.map_err(failure)?;
        let mut module = Self {
            raw: Handle(raw),
            function: Handle(std::ptr::null_mut()),
            threads: kernel.threads,
            shared_bytes: dynamic_shared_bytes(kernel),
            pointers: kernel.buffers.len() + usize::from(kernel.parameter_words > 0),
            only_reads: Vec::from_iter(kernel.buffers.iter().map(|it| it.access == Access::Read)),
            context: context.clone(),
        };
        // SAFETY: the module is loaded.
        module.function.0 = unsafe { result::module::get_function(raw, name) }.map_err(failure)?;
        if module.shared_bytes > 0 {
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let bytes = module.shared_bytes as i32;
            // SAFETY: the function is the module's.
            let status = unsafe { sys::cuFuncSetAttribute(module.function.0, most, bytes) };
            status.result().map_err(failure)?;
        }
        Ok(module)
    }

    /// Queues the kernel with the addresses of its buffers, then that of its parameters.
    pub fn launch(
        &self,
        stream: &Stream,
        [x, y]: [u32; 2],
        addresses: &mut [sys::CUdeviceptr],
    ) -> Result<(), Failure> {
        if addresses.len() < self.pointers {
            return Err(Failure::Other("the launch lacks a buffer".into()));
        }
        let mut arguments: SmallVec<[*mut c_void; 16]> = (addresses.iter_mut())
            .map(|address| std::ptr::from_mut(address).cast())
            .collect();
        let (function, block) = (self.function.0, (self.threads, 1, 1));
        // SAFETY: every argument is a pointer and none is missing; the driver copies them now.
        // The compiler keeps the kernel's accesses inside those buffers.
        let status = unsafe {
            result::launch_kernel(
                function,
                (x, y, 1),
                block,
                self.shared_bytes,
                stream.raw.0,
                &mut arguments,
            )
        };
        status.map_err(failure)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: this is the module's only owner, and `retire` waits for its launches.
        let unload = || unsafe { result::module::unload(self.raw.0) };
        self.context.retire(unload);
    }
}
