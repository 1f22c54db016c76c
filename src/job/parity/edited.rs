//! A WebGPU device that runs the user's WGSL in place of ours.

use serde::Serialize;

use crate::Device;
use crate::job::KernelFile;

/// What became of the user's files.
#[derive(Default, Serialize)]
pub(super) struct Kernels {
    /// Those that differ from our kernels, and ran in their place.
    pub edited: Vec<String>,
    /// How many are just as we would have written them.
    pub unchanged: usize,
    pub unused: Vec<Unused>,
}

#[derive(Serialize)]
pub(super) struct Unused {
    pub file: String,
    pub reason: String,
}

pub(super) struct Edited {
    pub device: Device,
    #[cfg(feature = "webgpu")]
    edits: lockstep_webgpu::Edits,
}

/// Opens at the limits that the files were written for.
#[cfg_attr(not(feature = "webgpu"), allow(unused_variables))]
pub(super) async fn open(files: &[KernelFile], adapter_limits: bool) -> Result<Edited, String> {
    cfg_select! {
        feature = "webgpu" => {
            let files = files.iter().map(|file| (file.path.clone(), file.source.clone()));
            let edits = lockstep_webgpu::Edits::new(files);
            let options = lockstep_webgpu::Options::default().allow_software(true);
            let options = options.default_limits(!adapter_limits);
            let opened = lockstep_webgpu::open_edited(options, &edits).await;
            let device = opened.map_err(|error| error.to_string())?;
            Ok(Edited { device, edits })
        }
        _ => Err(format!("{} edited kernels need the `webgpu` feature", files.len())),
    }
}

impl Edited {
    /// Puts our own kernels back.
    pub fn retire(&self) -> Kernels {
        #[cfg_attr(not(feature = "webgpu"), allow(unused_mut))]
        let mut kernels = Kernels::default();
        #[cfg(feature = "webgpu")]
        for (file, fate) in self.edits.retire() {
            match fate {
                lockstep_webgpu::Fate::Edited => kernels.edited.push(file),
                lockstep_webgpu::Fate::Unchanged => kernels.unchanged += 1,
                lockstep_webgpu::Fate::Unused(reason) => {
                    kernels.unused.push(Unused { file, reason });
                }
            }
        }
        kernels
    }
}
