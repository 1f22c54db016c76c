//! PNG files.

use std::io;

use png::{ColorType, Encoder};

/// The file for rows of pixels, which have a byte for each channel.
pub(crate) fn encode_png(pixels: &[u8], size: [usize; 2], channels: usize) -> io::Result<Vec<u8>> {
    let [width, height] = size.map(|side| u32::try_from(side).map_err(io::Error::other));
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width?, height?);
    encoder.set_color(match channels {
        2 => ColorType::GrayscaleAlpha,
        3 => ColorType::Rgb,
        4 => ColorType::Rgba,
        _ => {
            return Err(io::Error::other(format!(
                "no image has {channels} channels"
            )));
        }
    });
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}
