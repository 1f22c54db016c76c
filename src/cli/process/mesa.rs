//! Mesa's Vulkan layer asks Wayland which GPU drives the display. Where there is no desktop,
//! Wayland's library answers by printing "error: XDG_RUNTIME_DIR is invalid or not set", although
//! nothing is wrong. We rank the adapters ourselves, so the layer can be turned off.

/// Call this before the process has a second thread.
#[allow(unsafe_code, reason = "the driver is set up through the environment")]
pub fn silence_without_a_desktop() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: this is the first thing that `main` does, so no other thread reads the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
