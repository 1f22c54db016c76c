//! Starts the driver and describes its cards.

use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};

use super::Error;
use super::context::describe;
use super::nvrtc::Nvrtc;

/// The oldest major version of CUDA whose driver has every function that we call.
const OLDEST_DRIVER: u32 = 12;

/// An NVIDIA GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Card {
    /// Its product name.
    pub name: String,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// Its architecture, such as `(9, 0)`.
    pub compute_capability: (u32, u32),
    /// How many streaming multiprocessors it has.
    pub multiprocessors: u32,
    /// The newest CUDA that its driver supports, such as `CUDA 13.0`.
    pub driver: String,
}

impl Card {
    /// Its compute capability as compilers write it, such as 90.
    pub(super) fn architecture(&self) -> u32 {
        self.compute_capability.0 * 10 + self.compute_capability.1
    }
}

/// The cards, in the order of their ordinals. Fails unless there is one, and an NVRTC for it.
pub fn cards() -> Result<Vec<Card>, Error> {
    let driver = Driver::start()?;
    let cards: Vec<_> = (0..driver.cards)
        .map(|ordinal| driver.card(ordinal).map(|(_, card)| card))
        .collect::<Result<_, _>>()?;
    let compilers = cards.iter().map(|card| Nvrtc::for_card(&driver, card));
    compilers.reduce(Result::or).transpose()?;
    Ok(cards)
}

/// Whether there is a driver with a card, usable or not.
pub fn has_card() -> bool {
    Driver::start().is_ok()
}

/// A started driver that has at least one card.
pub(super) struct Driver {
    /// The newest CUDA that it supports.
    pub version: (u32, u32),
    cards: usize,
}

impl Driver {
    pub fn start() -> Result<Self, Error> {
        // SAFETY: this only loads NVIDIA's driver library, whose initialisers need nothing of us.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::unavailable(
                "no NVIDIA driver was found",
                "install it if this machine has an NVIDIA card (in a container, pass the GPU in)",
            ));
        }
        let mut number = 0;
        // SAFETY: the library is present, and `number` outlives the call.
        let status = unsafe { sys::cuDriverGetVersion(&mut number) };
        status.result().map_err(unusable)?;
        let (major, minor) = (number as u32 / 1000, number as u32 % 1000 / 10);
        if major < OLDEST_DRIVER {
            return Err(Error::unavailable(
                format!("the NVIDIA driver supports only CUDA {major}.{minor}"),
                format!("update it to one for CUDA {OLDEST_DRIVER} or later"),
            ));
        }
        result::init().map_err(unusable)?;
        match result::device::get_count().map_err(unusable)? {
            ..1 => Err(unusable(DriverError(CUresult::CUDA_ERROR_NO_DEVICE))),
            count => Ok(Self {
                version: (major, minor),
                cards: count as usize,
            }),
        }
    }

    pub fn card(&self, ordinal: usize) -> Result<(CUdevice, Card), Error> {
        if ordinal >= self.cards {
            return Err(Error::unavailable(
                format!("there is no NVIDIA card number {ordinal}"),
                format!("choose a number below {}", self.cards),
            ));
        }
        let device = result::device::get(ordinal as i32).map_err(unusable)?;
        let attribute = |attribute| {
            // SAFETY: the driver gave us `device`.
            let value = unsafe { result::device::get_attribute(device, attribute) };
            value.map(|value| value as u32).map_err(unusable)
        };
        // SAFETY: as above.
        let memory = unsafe { result::device::total_mem(device) };
        let card = Card {
            name: result::device::get_name(device).map_err(unusable)?,
            memory_bytes: memory.map_err(unusable)? as u64,
            compute_capability: (
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            driver: format!("CUDA {}.{}", self.version.0, self.version.1),
        };
        Ok((device, card))
    }
}

/// Explains an error from starting the driver or a card.
pub(super) fn unusable(error: DriverError) -> Error {
    match error.0 {
        CUresult::CUDA_ERROR_NO_DEVICE => Error::unavailable(
            "the NVIDIA driver found no card",
            "check that `nvidia-smi` lists one and that CUDA_VISIBLE_DEVICES does not hide it",
        ),
        _ => Error::unavailable(
            format!("the NVIDIA driver could not start: {}", describe(error)),
            "check that `nvidia-smi` works and that the card has memory free",
        ),
    }
}
