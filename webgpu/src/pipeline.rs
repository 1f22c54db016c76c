//! Compiles kernels to compute pipelines.

use std::num::NonZeroU64;

use lockstep_core::backend::{Failure, KernelId, on_every_core};
use lockstep_core::ir::{Access, Kernel};

use crate::edits::Edit;
use crate::errors::Errors;
use crate::wgsl;

pub(crate) struct Pipeline {
    pub compiled: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub parameter_bytes: u64,
}

/// Compiles a batch, or names the first kernel that fails.
pub(crate) fn compile_all(
    device: &wgpu::Device,
    errors: &Errors,
    kernels: &[(KernelId, &Kernel)],
) -> Result<Vec<Pipeline>, Failure> {
    let compiled = on_every_core(kernels, |(_, kernel)| {
        errors.catch(|| compile(device, errors, kernel, Source::Ours(&wgsl::print(kernel))))
    });
    let numbered = compiled.into_iter().enumerate();
    numbered
        .map(|(index, compiled)| compiled.map_err(|failure| failure.at_step(index)))
        .collect()
}

/// Compiles the user's shader, for the bindings of the kernel that it replaces.
pub(crate) fn compile_edit(
    device: &wgpu::Device,
    errors: &Errors,
    kernel: &Kernel,
    edit: &Edit,
) -> Result<Pipeline, Failure> {
    let compiled = errors.catch(|| compile(device, errors, kernel, Source::Edited(edit)));
    compiled.map_err(|failure| {
        let Failure::Other(message) = failure else {
            return failure;
        };
        let vaguely = || format!("{} does not fit its kernel", edit.path);
        let place = cfg_select! {
            target_arch = "wasm32" => vaguely(),
            _ => wgsl::misfit(&edit.path, &edit.source, &bindings(kernel)).unwrap_or_else(vaguely),
        };
        Failure::Other(format!("{place}\n{message}"))
    })
}

/// A kernel's WGSL.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// As [`wgsl::print`] gave it.
    Ours(&'a str),
    Edited(&'a Edit),
}

pub(crate) fn compile(
    device: &wgpu::Device,
    errors: &Errors,
    kernel: &Kernel,
    source: Source,
) -> Pipeline {
    let (name, module) = match source {
        Source::Ours(text) => (&kernel.name, module(device, &kernel.name, text)),
        // Nothing is known of the user's shader, so it keeps every check on indices and loops.
        Source::Edited(edit) => {
            let descriptor = wgpu::ShaderModuleDescriptor {
                label: Some(&edit.path),
                source: wgpu::ShaderSource::Wgsl(edit.source.as_str().into()),
            };
            (&edit.path, device.create_shader_module(descriptor))
        }
    };
    let label = Some(name.as_str());
    errors.note_shader(name, &module);
    let layout = layout(device, kernel);
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&pipeline_layout),
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: matches!(source, Source::Edited(_)),
        },
        cache: None,
    });
    Pipeline {
        compiled,
        layout,
        parameter_bytes: parameter_bytes(kernel),
    }
}

/// Natively, wgpu has naga parse and validate the source here.
#[allow(unsafe_code)]
fn module(device: &wgpu::Device, name: &str, text: &str) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(name),
        source: wgpu::ShaderSource::Wgsl(text.into()),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        bounds_checks: false,
        force_loop_bounding: false,
        // The checks on division stay, since they are what makes `i32::MIN / -1` wrap.
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the source is printed from the compiler's own IR, in which every loop is counted and
    // every index is either in bounds by construction or checked by the kernel before it is used.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// What a shader finds at one of its bindings.
pub(crate) struct Binding {
    pub ty: wgpu::BufferBindingType,
    /// Its size, if that is the same at every launch.
    pub bytes: Option<NonZeroU64>,
}

pub(crate) fn bindings(kernel: &Kernel) -> Vec<Binding> {
    let storage = kernel.buffers.iter().map(|buffer| {
        let read_only = buffer.access == Access::Read;
        let ty = wgpu::BufferBindingType::Storage { read_only };
        Binding { ty, bytes: None }
    });
    // The parameters, if there are any, and then the word that is always zero.
    let sizes = [parameter_bytes(kernel), 4].into_iter();
    let uniforms = sizes.filter_map(NonZeroU64::new).map(|bytes| Binding {
        ty: wgpu::BufferBindingType::Uniform,
        bytes: Some(bytes),
    });
    storage.chain(uniforms).collect()
}

fn parameter_bytes(kernel: &Kernel) -> u64 {
    16 * u64::from(wgsl::parameter_vectors(kernel))
}

/// The layout is spelt out, since one derived from the shader would lack its unused bindings.
fn layout(device: &wgpu::Device, kernel: &Kernel) -> wgpu::BindGroupLayout {
    let entry = |(binding, Binding { ty, bytes })| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: bytes,
        },
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&kernel.name),
        entries: &Vec::from_iter((0..).zip(bindings(kernel)).map(entry)),
    })
}
