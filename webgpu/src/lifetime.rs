//! NVIDIA's Vulkan driver on Linux is unsafe to start and stop freely. Destroying the last
//! instance unloads it, and a thread that had used it then crashes as it ends; and threads that
//! create and destroy devices at the same time can deadlock.
//!
//! So a process has one instance, for ever, and opens or closes one device at a time.

use parking_lot::Mutex;

/// The process's instance.
pub(crate) fn instance() -> wgpu::Instance {
    let create = || {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Debug builds would otherwise load the driver's validation layers, which are slow.
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    };
    #[cfg(target_arch = "wasm32")]
    return create();
    #[cfg(not(target_arch = "wasm32"))]
    {
        static INSTANCE: std::sync::OnceLock<wgpu::Instance> = std::sync::OnceLock::new();
        INSTANCE.get_or_init(create).clone()
    }
}

/// Runs `change` while no other thread opens or closes a device. Natively, wgpu's asynchronous
/// calls do their work before they return their future.
pub(crate) fn alone<T>(change: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    change()
}

/// Closes a device [`alone`], if it is dropped after all else that refers to the device.
pub(crate) struct Closer(Option<(wgpu::Queue, wgpu::Device)>);

impl Closer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self(Some((queue.clone(), device.clone())))
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        alone(|| self.0 = None);
    }
}
