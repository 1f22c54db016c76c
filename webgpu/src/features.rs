//! WebGPU's optional features, and what an adapter must promise for each to be used.

use wgpu::Features;

/// What a device is opened with. The default is what every adapter has.
#[derive(Default)]
pub(crate) struct Offer {
    pub limits: wgpu::Limits,
    pub features: Features,
    pub subgroup_size: Option<u32>,
    /// Whether it is known to be a card of its own, and so fairly fast. A browser does not tell.
    pub is_discrete: bool,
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
        let features = adapter.features() & wanted;
        Self {
            limits: adapter.limits(),
            features,
            is_discrete: info.device_type == wgpu::DeviceType::DiscreteGpu,
            subgroup_size: (features.contains(Features::SUBGROUP))
                .then_some(info.subgroup_min_size),
        }
    }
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
