//! A decoded image, laid out as Pillow has it, and the limit on its size.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Result;

/// Pillow's modes, by its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::upper_case_acronyms, reason = "messages show these names")]
pub(crate) enum Mode {
    /// A byte for each pixel, which is 0 or 255.
    #[serde(rename = "1")]
    Bilevel,
    L,
    LA,
    /// Indices into a palette.
    P,
    RGB,
    RGBA,
    /// Grey, in two bytes of which the lower comes first.
    #[serde(rename = "I;16")]
    I16,
}

impl Mode {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Bilevel | Self::L | Self::P => 1,
            Self::LA | Self::I16 => 2,
            Self::RGB => 3,
            Self::RGBA => 4,
        }
    }
}

/// All of an image but its pixels.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub mode: Mode,
    pub width: u32,
    pub height: u32,
    /// Red, green and blue for each index.
    pub palette: Option<Vec<u8>>,
    /// The opacity of each index of a palette, or else the levels of the one transparent colour.
    pub transparency: Option<Vec<u16>>,
    /// A TIFF structure.
    pub exif: Option<Vec<u8>>,
}

impl Header {
    pub fn new(mode: Mode, width: u32, height: u32) -> Self {
        Self {
            mode,
            width,
            height,
            palette: None,
            transparency: None,
            exif: None,
        }
    }

    /// The size of its pixels.
    pub fn bytes(&self) -> u64 {
        let pixels = u64::from(self.width) * u64::from(self.height);
        pixels.saturating_mul(self.mode.bytes_per_pixel() as u64)
    }
}

pub(crate) struct Picture {
    pub header: Header,
    /// Row by row from the top, with a pixel's channels together.
    pub pixels: Vec<u8>,
}

/// The most pixels that a file may claim.
#[derive(Clone, Copy)]
pub(crate) struct Budget(u64);

impl Budget {
    /// At 16 bits for each of four channels, these are under 2 GiB.
    const MOST: u64 = (1 << 28) - 1;

    pub fn new(most_pixels: Option<u64>) -> Self {
        Self(most_pixels.unwrap_or(u64::MAX).min(Self::MOST))
    }

    /// Call it before allocating anything for an image of this size.
    pub fn admit(self, width: u32, height: u32) -> Result<()> {
        match u64::from(width) * u64::from(height) {
            0 => Err("it has no pixels".into()),
            pixels if pixels > self.0 => Err(TooLarge(pixels).into()),
            _ => Ok(()),
        }
    }
}

/// An image has this many pixels, which is over the budget.
#[derive(Debug)]
pub(crate) struct TooLarge(pub u64);

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} pixels are too many", self.0)
    }
}

impl std::error::Error for TooLarge {}

/// Refuses a file that could not hold its image even at its format's best rate, so that a few lying
/// bytes cannot claim much memory.
pub(crate) fn expect_room(file: &[u8], [width, height]: [u32; 2], per_byte: u64) -> Result<()> {
    match u64::from(width) * u64::from(height) > file.len() as u64 * per_byte {
        true => Err(format!("it is too short for {width} by {height} pixels").into()),
        false => Ok(()),
    }
}
