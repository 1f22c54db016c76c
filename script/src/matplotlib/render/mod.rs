//! Draws a figure as a PNG or SVG file, with plotters' back ends. All its layout was done by pyplot.

mod canvas;
mod clip;
mod draw;
mod figure;
mod font;

use std::io;

use canvas::Canvas;
pub(crate) use figure::Figure;
use plotters_bitmap::BitMapBackend;
use plotters_svg::SVGBackend;

use crate::png::encode_png;

/// plotters does not smooth edges, so a PNG is drawn this many times as wide and then shrunk.
const OVERSAMPLING: usize = 2;
const MOST_PIXELS: f64 = 5e7;
const POINTS_PER_INCH: f64 = 72.0;

impl Figure {
    pub fn to_svg(&self) -> io::Result<Vec<u8>> {
        let (scale, size) = self.pixels()?;
        let mut text = String::new();
        let backend = SVGBackend::with_string(&mut text, size.map(|it| it as u32).into());
        draw::figure(Canvas::new(backend, scale, false)?, self)?;
        Ok(text.into())
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let (scale, size) = self.pixels()?;
        let large = size.map(|side| side * OVERSAMPLING);
        let mut pixels = vec![0; large[0] * large[1] * 3];
        let backend = BitMapBackend::with_buffer(&mut pixels, large.map(|it| it as u32).into());
        let scale = scale * OVERSAMPLING as f64;
        draw::figure(Canvas::new(backend, scale, true)?, self)?;
        encode_png(&shrunk(&pixels, size[0]), size, 3)
    }

    /// The pixels in a point and in each side.
    fn pixels(&self) -> io::Result<(f64, [usize; 2])> {
        let scale = self.dpi / POINTS_PER_INCH;
        let [width, height] = self.size.map(|side| (side * scale).round());
        if !(width >= 1.0 && height >= 1.0 && width * height <= MOST_PIXELS) {
            let problem = format!("a figure cannot be {width} by {height} pixels");
            return Err(io::Error::other(problem));
        }
        Ok((scale, [width as usize, height as usize]))
    }
}

/// Averages each square of pixels, to give rows of `width`.
fn shrunk(pixels: &[u8], width: usize) -> Vec<u8> {
    let row = width * OVERSAMPLING * 3;
    let squares = pixels.chunks_exact(row * OVERSAMPLING).flat_map(|band| {
        (0..width * 3).map(move |at| {
            let first = at / 3 * 3 * OVERSAMPLING + at % 3;
            let square = 0..OVERSAMPLING * OVERSAMPLING;
            let places = square.map(|it| first + it / OVERSAMPLING * row + it % OVERSAMPLING * 3);
            let sum: usize = places.map(|place| usize::from(band[place])).sum();
            (sum / (OVERSAMPLING * OVERSAMPLING)) as u8
        })
    });
    squares.collect()
}
