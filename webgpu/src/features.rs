//! WebGPU's optional features, and what an adapter must promise for each to be used.

use wgpu::{CooperativeMatrixProperties, CooperativeScalarType, Features};

/// Cooperative matrices, and the barrier with which a warp exchanges them.
const COOPERATIVE: Features =
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SUBGROUP_BARRIER);

/// What a device is opened with. The default is what every adapter has.
#[derive(Default)]
pub(crate) struct Offer {
    pub limits: wgpu::Limits,
    pub features: Features,
    pub subgroup_size: Option<u32>,
}

impl Offer {
    /// All of `adapter` that kernels can use.
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        let mut wanted = Features::TIMESTAMP_QUERY | Features::SHADER_F16;
        // A kernel is written for one size, and a driver that has several chooses for itself.
        if info.subgroup_min_size == info.subgroup_max_size && has_subgroup_id() {
            wanted |= Features::SUBGROUP;
        }
        let mut features = adapter.features() & wanted;
        if features.contains(Features::SHADER_F16 | Features::SUBGROUP)
            && adapter.features().contains(COOPERATIVE)
            && info.subgroup_min_size == lockstep_core::ir::WARP
            && adapter
                .cooperative_matrix_properties()
                .iter()
                .any(is_usable)
        {
            features |= COOPERATIVE;
        }
        Self {
            limits: adapter.limits(),
            features,
            subgroup_size: (features.contains(Features::SUBGROUP))
                .then_some(info.subgroup_min_size),
        }
    }

    pub fn has_cooperative_matrices(&self) -> bool {
        self.features.contains(COOPERATIVE)
    }

    /// The consent that wgpu asks for before it gives an experimental feature.
    #[allow(unsafe_code, reason = "wgpu has no other way to give it")]
    pub fn experiments(&self) -> wgpu::ExperimentalFeatures {
        match self.has_cooperative_matrices() {
            // SAFETY: the one such feature is used only by the compiler's own shaders, in uniform
            // control flow and within their workgroup arrays.
            true => unsafe { wgpu::ExperimentalFeatures::enabled() },
            false => wgpu::ExperimentalFeatures::disabled(),
        }
    }
}

/// Whether it is the product that kernels are written in: 16 × 16 × 16 of float16, into float32.
fn is_usable(product: &CooperativeMatrixProperties) -> bool {
    [product.m_size, product.n_size, product.k_size] == [16; 3]
        && product.ab_type == CooperativeScalarType::F16
        && product.cr_type == CooperativeScalarType::F32
}

#[cfg(not(target_arch = "wasm32"))]
fn has_subgroup_id() -> bool {
    true
}

/// WGSL got `subgroup_id` later than subgroups, and wgpu does not pass on whether a browser has it.
#[cfg(target_arch = "wasm32")]
fn has_subgroup_id() -> bool {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = ["navigator", "gpu", "wgslLanguageFeatures"], catch)]
        fn has(feature: &str) -> Result<bool, JsValue>;
    }
    has("subgroup_id").unwrap_or(false)
}
