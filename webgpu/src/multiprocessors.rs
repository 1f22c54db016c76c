//! WebGPU does not tell how large a GPU is, so this guesses from its maker and its kind.
//!
//! Too high a guess cuts a product into more pieces than it needs, and too low a one leaves some of
//! the GPU idle. The guess also says how much work one submission may have.

/// Enough for NVIDIA's largest, beside which its others lose little.
const NVIDIA: u32 = 128;
const OTHER_CARD: u32 = 48;
/// What most visitors have.
pub(crate) const INTEGRATED: u32 = 16;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn guess(adapter: &wgpu::Adapter, _: &wgpu::Device) -> u32 {
    const NVIDIA_PCI_VENDOR: u32 = 0x10de;
    let info = adapter.get_info();
    match (info.device_type, info.vendor) {
        (wgpu::DeviceType::DiscreteGpu, NVIDIA_PCI_VENDOR) => NVIDIA,
        (wgpu::DeviceType::DiscreteGpu, _) => OTHER_CARD,
        _ => INTEGRATED,
    }
}

/// A browser names the maker, which wgpu does not pass on, and never the kind.
#[cfg(target_arch = "wasm32")]
pub(crate) fn guess(_: &wgpu::Adapter, device: &wgpu::Device) -> u32 {
    let field =
        |owner: &wasm_bindgen::JsValue, name: &str| js_sys::Reflect::get(owner, &name.into()).ok();
    let vendor = || field(&field(device.as_webgpu()?, "adapterInfo")?, "vendor")?.as_string();
    match vendor().as_deref() {
        Some("nvidia") => NVIDIA,
        Some("amd") => OTHER_CARD,
        _ => INTEGRATED,
    }
}
