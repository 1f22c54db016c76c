//! JPEG. All that is not grey is decoded to RGB.

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, SamplingFactor};
use serde::Deserialize;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::Result;
use crate::picture::{Budget, Header, Mode, Picture, expect_room};

/// A block of 64 pixels takes at least a bit.
const MOST_PIXELS_PER_BYTE: u64 = 64 * 8;

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

pub(crate) fn decode(file: &[u8], budget: Budget) -> Result<Picture> {
    // Without "unsafe" it uses no vector instructions, and so rounds alike on every machine. Its
    // strict mode would refuse the stray bytes that some cameras leave between segments.
    let options = (DecoderOptions::default().set_use_unsafe(false))
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers()?;
    let info = decoder.info().ok_or("it has no header")?;
    let (width, height) = (info.width.into(), info.height.into());
    budget.admit(width, height)?;
    expect_room(file, [width, height], MOST_PIXELS_PER_BYTE)?;
    if !scans(file).windows(2).any(|pair| pair == END_OF_IMAGE) {
        return Err("it ends before its last pixel".into());
    }
    let (mode, colours) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Mode::L, ColorSpace::Luma),
        _ => (Mode::RGB, ColorSpace::RGB),
    };
    let mut header = Header::new(mode, width, height);
    header.exif = decoder.exif().cloned();
    let options = options.jpeg_set_out_colorspace(colours);
    let pixels = JpegDecoder::new_with_options(ZCursor::new(file), options).decode()?;
    if pixels.len() as u64 != header.bytes() {
        return Err("its scans do not match its header".into());
    }
    Ok(Picture { header, pixels })
}

/// The file from its first scan on. The segments before that can hold a thumbnail, which is a whole
/// JPEG with an end of its own.
fn scans(file: &[u8]) -> &[u8] {
    let mut rest = file;
    loop {
        let skipped = match *rest {
            [] | [0xFF, START_OF_SCAN, ..] => return rest,
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            _ => 1,
        };
        rest = rest.get(skipped..).unwrap_or_default();
    }
}

/// Pillow's keywords for saving a JPEG.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    quality: u8,
    /// 0 for 4:4:4, 1 for 4:2:2 and 2 for 4:2:0.
    subsampling: u8,
    progressive: bool,
    optimize: bool,
}

/// Nothing if JPEG has no such mode.
pub(crate) fn encode(
    header: &Header,
    pixels: &[u8],
    settings: &Settings,
) -> Result<Option<Vec<u8>>> {
    let colours = match header.mode {
        Mode::Bilevel | Mode::L => ColorType::Luma,
        Mode::RGB => ColorType::Rgb,
        _ => return Ok(None),
    };
    let (Ok(width), Ok(height)) = (header.width.try_into(), header.height.try_into()) else {
        return Err("a side of a JPEG has at most 65,535 pixels".into());
    };
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, settings.quality.clamp(1, 100));
    encoder.set_sampling_factor(match settings.subsampling {
        0 => SamplingFactor::R_4_4_4,
        1 => SamplingFactor::R_4_2_2,
        _ => SamplingFactor::R_4_2_0,
    });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_progressive(settings.progressive);
    encoder.set_optimized_huffman_tables(settings.optimize);
    if let Some(exif) = &header.exif {
        encoder.add_exif_metadata(exif)?;
    }
    encoder.encode(pixels, width, height, colours)?;
    Ok(Some(file))
}
