//! Checks WGSL with naga.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, StorageAccess};
use wgpu::BufferBindingType;

use crate::pipeline::Binding;

/// Has naga parse and validate a shader, with none of WebGPU's optional features. An error shows
/// the place in `source`. A browser's compiler is stricter in a few ways.
pub fn validate(source: &str) -> Result<(), String> {
    validate_file("wgsl", source)
}

/// As [`validate`], with `path` for the shader's name in the error.
pub fn validate_file(path: &str, source: &str) -> Result<(), String> {
    parse(path, source, Capabilities::empty()).map(drop)
}

/// As [`validate`], for an adapter that has every optional feature.
pub fn validate_with_features(source: &str) -> Result<(), String> {
    parse("wgsl", source, Capabilities::all()).map(drop)
}

fn parse(path: &str, source: &str, capabilities: Capabilities) -> Result<naga::Module, String> {
    let parsed = naga::front::wgsl::parse_str(source);
    let module = parsed.map_err(|error| error.emit_to_string_with_path(source, path))?;
    let verdict = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    verdict.map_err(|error| error.emit_to_string_with_path(source, path))?;
    Ok(module)
}

/// Finds the line of a declaration that is not among `bindings`, for which wgpu gives no place.
pub(crate) fn misfit(path: &str, source: &str, bindings: &[Binding]) -> Option<String> {
    let module = parse(path, source, Capabilities::all()).ok()?;
    module.global_variables.iter().find_map(|(handle, global)| {
        let naga::ResourceBinding { group, binding } = global.binding?;
        let declared = match global.space {
            AddressSpace::Storage { access } => Some(BufferBindingType::Storage {
                read_only: !access.contains(StorageAccess::STORE),
            }),
            AddressSpace::Uniform => Some(BufferBindingType::Uniform),
            _ => None,
        };
        let given = bindings.get(binding as usize).filter(|_| group == 0);
        let size = u64::from(module.types[global.ty].inner.size(module.to_ctx()));
        let fits = given.is_some_and(|given| given.bytes.is_none_or(|bytes| size <= bytes.get()));
        let problem = match given.map(|given| given.ty) {
            Some(ty) if Some(ty) == declared && fits => return None,
            Some(ty) if Some(ty) == declared => "is larger than its buffer",
            Some(BufferBindingType::Uniform) => "must be var<uniform>",
            Some(BufferBindingType::Storage { read_only: true }) => "must be var<storage, read>",
            Some(BufferBindingType::Storage { .. }) => "must be var<storage, read_write>",
            None => "is not one of this kernel's",
        };
        let span = module.global_variables.get_span(handle);
        let line = span.location(source).line_number;
        Some(format!(
            "{path}:{line}: @group({group}) @binding({binding}) {problem}"
        ))
    })
}
