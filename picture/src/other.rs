//! BMP, PPM and WebP, through the `image` crate.

use std::io::Cursor;

use image::codecs::bmp::{BmpDecoder, BmpEncoder};
use image::codecs::webp::WebPEncoder;
use image::{ColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use crate::Result;
use crate::picture::{Budget, Header, Mode, Picture};

const MODES: [(ColorType, Mode); 4] = [
    (ColorType::L8, Mode::L),
    (ColorType::La8, Mode::LA),
    (ColorType::Rgb8, Mode::RGB),
    (ColorType::Rgba8, Mode::RGBA),
];

pub(crate) fn decode(file: &[u8], format: ImageFormat, budget: Budget) -> Result<Picture> {
    let reader = ImageReader::with_format(Cursor::new(file), format);
    read(reader.into_decoder()?, budget)
}

pub(crate) fn decode_bmp(file: &[u8], budget: Budget) -> Result<Picture> {
    let mut decoder = BmpDecoder::new(Cursor::new(file))?;
    let palette = decoder.get_palette().map(<[_]>::to_vec);
    // The decoder gives indices only for rows of plain bytes.
    let is_plain = file.get(28..34) == Some(&[8, 0, 0, 0, 0, 0]);
    let Some(palette) = palette.filter(|_| is_plain) else {
        return read(decoder, budget);
    };
    decoder.set_indexed_color(true);
    let mut picture = read(decoder, budget)?;
    if !(palette.iter().zip(0..=255)).all(|(&colour, index)| colour == [index; 3]) {
        picture.header.mode = Mode::P;
        picture.header.palette = Some(palette.concat());
    }
    Ok(picture)
}

fn read(mut decoder: impl ImageDecoder, budget: Budget) -> Result<Picture> {
    let (width, height) = decoder.dimensions();
    budget.admit(width, height)?;
    let mode = MODES.iter().find(|it| it.0 == decoder.color_type());
    let (_, mode) = mode.ok_or("only a PNG may have more than 8 bits for a channel")?;
    let mut header = Header::new(*mode, width, height);
    header.exif = decoder.exif_metadata()?;
    let mut pixels = vec![0; header.bytes() as usize];
    decoder.read_image(&mut pixels)?;
    Ok(Picture { header, pixels })
}

/// Nothing if BMP has no such mode.
pub(crate) fn encode_bmp(header: &Header, pixels: &[u8]) -> Result<Option<Vec<u8>>> {
    let colours = match header.mode {
        Mode::L | Mode::P => ColorType::L8,
        Mode::RGB => ColorType::Rgb8,
        _ => return Ok(None),
    };
    let palette = header.palette.as_deref().map(|it| it.as_chunks().0);
    let (mut file, width, height) = (Vec::new(), header.width, header.height);
    let mut encoder = BmpEncoder::new(&mut file);
    encoder.encode_with_palette(pixels, width, height, colours.into(), palette)?;
    Ok(Some(file))
}

/// Losslessly. Nothing if WebP has no such mode.
pub(crate) fn encode_webp(header: &Header, pixels: &[u8]) -> Result<Option<Vec<u8>>> {
    let Some(&(colours, _)) = MODES.iter().find(|it| it.1 == header.mode) else {
        return Ok(None);
    };
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new_lossless(&mut file);
    if let Some(exif) = &header.exif {
        encoder.set_exif_metadata(exif.clone())?;
    }
    encoder.write_image(pixels, header.width, header.height, colours.into())?;
    Ok(Some(file))
}
