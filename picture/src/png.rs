//! PNG, with palettes kept. An animation gives its first frame.

use std::borrow::Cow;
use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder, Info};

use crate::Result;
use crate::picture::{Budget, Header, Mode, Picture, expect_room};

/// Deflate shrinks by at most 1,032 times, and a pixel can be one bit.
const MOST_PIXELS_PER_BYTE: u64 = 1032 * 8;

pub(crate) fn decode(file: &[u8], budget: Budget) -> Result<Picture> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    budget.admit(width, height)?;
    expect_room(file, [width, height], MOST_PIXELS_PER_BYTE)?;
    let mut reader = decoder.read_info()?;
    let mut rows = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut rows)?;
    if (frame.width, frame.height) != (width, height) {
        return Err("its first frame is not the whole image".into());
    }
    // EXIF may follow the pixels. Damage there spoils nothing that has been read.
    let _ = reader.finish();

    let bits = frame.bit_depth as usize;
    let high_bytes = || Vec::from_iter(rows.iter().copied().step_by(2));
    let unpacked = || unpack(&rows, frame.line_size, width as usize, bits);
    let (mode, pixels) = match (frame.color_type, bits) {
        (ColorType::Indexed, 8) => (Mode::P, rows),
        (ColorType::Indexed, _) => (Mode::P, unpacked().collect()),
        (ColorType::Grayscale, 8) => (Mode::L, rows),
        (ColorType::Grayscale, 16) => (Mode::I16, swap_bytes(&rows)),
        (ColorType::Grayscale, _) => {
            let mode = if bits == 1 { Mode::Bilevel } else { Mode::L };
            let step = 255 / ((1 << bits) - 1);
            (mode, unpacked().map(|level| level * step).collect())
        }
        (ColorType::GrayscaleAlpha, 8) => (Mode::LA, rows),
        (ColorType::GrayscaleAlpha, _) => {
            let widened = |pixel: &[u8]| [pixel[0], pixel[0], pixel[0], pixel[2]];
            (Mode::RGBA, rows.chunks(4).flat_map(widened).collect())
        }
        (ColorType::Rgb, 8) => (Mode::RGB, rows),
        (ColorType::Rgb, _) => (Mode::RGB, high_bytes()),
        (ColorType::Rgba, 8) => (Mode::RGBA, rows),
        (ColorType::Rgba, _) => (Mode::RGBA, high_bytes()),
    };
    let info = reader.info();
    let mut header = Header::new(mode, width, height);
    header.exif = info.exif_metadata.as_deref().map(Vec::from);
    header.transparency = info.trns.as_deref().map(|levels| match bits {
        16 => Vec::from_iter(levels.as_chunks().0.iter().copied().map(u16::from_be_bytes)),
        _ => Vec::from_iter(levels.iter().copied().map(u16::from)),
    });
    if mode == Mode::P {
        header.palette = Some(info.palette.as_deref().ok_or("it has no palette")?.into());
    }
    Ok(Picture { header, pixels })
}

/// The samples of rows that have several in each byte, the first in its highest bits.
fn unpack(rows: &[u8], row_bytes: usize, width: usize, bits: usize) -> impl Iterator<Item = u8> {
    rows.chunks(row_bytes).flat_map(move |row| {
        (0..width).map(move |at| row[at * bits / 8] << (at * bits % 8) >> (8 - bits))
    })
}

fn swap_bytes(samples: &[u8]) -> Vec<u8> {
    let pairs = samples.as_chunks().0.iter();
    pairs.flat_map(|&[first, second]| [second, first]).collect()
}

pub(crate) fn encode(header: &Header, pixels: &[u8]) -> Result<Vec<u8>> {
    let mut info = Info::with_size(header.width, header.height);
    let mut rows = Cow::from(pixels);
    info.color_type = match header.mode {
        Mode::Bilevel => {
            let bit = |byte: u8, (at, level): (usize, &u8)| byte | (level & 0x80) >> at;
            let lines = pixels.chunks(header.width as usize);
            let eights = lines.flat_map(|row| row.chunks(8));
            rows = eights
                .map(|it| it.iter().enumerate().fold(0, bit))
                .collect();
            info.bit_depth = BitDepth::One;
            ColorType::Grayscale
        }
        Mode::I16 => {
            rows = swap_bytes(pixels).into();
            info.bit_depth = BitDepth::Sixteen;
            ColorType::Grayscale
        }
        Mode::L => ColorType::Grayscale,
        Mode::LA => ColorType::GrayscaleAlpha,
        Mode::P => ColorType::Indexed,
        Mode::RGB => ColorType::Rgb,
        Mode::RGBA => ColorType::Rgba,
    };
    info.palette = header.palette.as_deref().map(Cow::from);
    info.exif_metadata = header.exif.as_deref().map(Cow::from);
    info.trns = header.transparency.as_ref().map(|all| match header.mode {
        Mode::P => all.iter().map(|&opacity| opacity as u8).collect(),
        _ => all.iter().flat_map(|level| level.to_be_bytes()).collect(),
    });
    let mut file = Vec::new();
    let mut writer = Encoder::with_info(&mut file, info)?.write_header()?;
    writer.write_image_data(&rows)?;
    writer.finish()?;
    Ok(file)
}
