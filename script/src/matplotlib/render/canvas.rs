//! The few things that are drawn, measured in points.

use std::io;

use ab_glyph::FontRef;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, DrawingBackend, DrawingErrorKind,
};

use super::clip::Place;
use super::figure::Color;
use super::font::{self, TextStyle};

const LINE_SPACING: f64 = 1.2;

pub struct Canvas<Backend> {
    backend: Backend,
    font: FontRef<'static>,
    /// Pixels in a point.
    scale: f64,
    is_bitmap: bool,
}

/// How text is set.
#[derive(Clone, Copy)]
pub struct Lettering {
    pub size: f64,
    pub color: Color,
    /// As a text shape's.
    pub anchor: [u8; 2],
    /// Whether it reads from the bottom up.
    pub is_turned: bool,
}

impl<Backend: DrawingBackend> Canvas<Backend> {
    pub fn new(backend: Backend, scale: f64, is_bitmap: bool) -> io::Result<Self> {
        Ok(Self {
            backend,
            font: font::load().map_err(io::Error::other)?,
            scale,
            is_bitmap,
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.backend.present().map_err(failure)
    }

    /// How many pixels a length covers.
    pub fn pixels(&self, points: f64) -> i32 {
        // Far enough off to be out of sight, and near enough for plotters' integers.
        (points * self.scale).round().clamp(-3e4, 3e4) as i32
    }

    fn at(&self, [x, y]: Place) -> BackendCoord {
        (self.pixels(x), self.pixels(y))
    }

    pub fn line(&mut self, places: &[Place], width: f64, color: Color) -> io::Result<()> {
        if width <= 0.0 {
            return Ok(());
        }
        let pen = Pen(paint(color), self.pixels(width).clamp(1, 1000) as u32);
        let mut path = Vec::from_iter(places.iter().map(|&place| self.at(place)));
        path.dedup();
        if !self.is_bitmap {
            return self.backend.draw_path(path, &pen).map_err(failure);
        }
        // On a bitmap, plotters' own joints grow spikes at sharp turns.
        for (turn, ends) in path.windows(2).enumerate() {
            (self.backend.draw_line(ends[0], ends[1], &pen)).map_err(failure)?;
            if turn > 0 && color[3] == 1.0 && pen.1 > 2 {
                (self.backend.draw_circle(ends[0], pen.1 / 2, &pen.0, true)).map_err(failure)?;
            }
        }
        Ok(())
    }

    pub fn polygon(&mut self, corners: &[Place], color: Color) -> io::Result<()> {
        let corners = Vec::from_iter(corners.iter().map(|&corner| self.at(corner)));
        (self.backend.fill_polygon(corners, &paint(color))).map_err(failure)
    }

    pub fn rectangle(&mut self, [a, b]: [Place; 2], color: Color) -> io::Result<()> {
        let corner = |pick: fn(f64, f64) -> f64| self.at([pick(a[0], b[0]), pick(a[1], b[1])]);
        let (first, last) = (corner(f64::min), corner(f64::max));
        (self.backend.draw_rect(first, last, &paint(color), true)).map_err(failure)
    }

    pub fn disc(&mut self, centre: Place, radius: f64, color: Color) -> io::Result<()> {
        let (centre, radius) = (self.at(centre), self.pixels(radius).clamp(1, 5000) as u32);
        (self.backend)
            .draw_circle(centre, radius, &paint(color), true)
            .map_err(failure)
    }

    pub fn text(&mut self, text: &str, mut place: Place, lettering: Lettering) -> io::Result<()> {
        let style = TextStyle {
            font: &self.font,
            em: (lettering.size * self.scale).clamp(1.0, 2000.0),
            color: paint(lettering.color),
            anchor: lettering.anchor,
            is_turned: lettering.is_turned,
        };
        let (axis, step) = (usize::from(!style.is_turned), lettering.size * LINE_SPACING);
        let later_lines = text.lines().skip(1).count() as f64;
        place[axis] -= step * later_lines * f64::from(style.anchor[1]) / 2.0;
        for line in text.lines() {
            // XML has no way to write most control characters.
            let (line, at) = (line.replace(char::is_control, " "), self.at(place));
            (self.backend.draw_text(&line, &style, at)).map_err(failure)?;
            place[axis] += step;
        }
        Ok(())
    }
}

/// A colour, and a width in pixels.
struct Pen(BackendColor, u32);

impl BackendStyle for Pen {
    fn color(&self) -> BackendColor {
        self.0
    }

    fn stroke_width(&self) -> u32 {
        self.1
    }
}

fn paint([red, green, blue, opacity]: Color) -> BackendColor {
    let channels = [red, green, blue].map(|share| (share * 255.0).round() as u8);
    BackendColor {
        alpha: opacity.clamp(0.0, 1.0),
        rgb: channels.into(),
    }
}

fn failure(error: DrawingErrorKind<impl std::error::Error + Send + Sync>) -> io::Error {
    io::Error::other(error.to_string())
}
