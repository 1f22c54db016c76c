//! A figure as pyplot describes it. Lengths are in points, of which an inch has 72.

use serde::Deserialize;

/// Red, green, blue and opacity, each from 0 to 1.
pub type Color = [f64; 4];

/// In a plot's own coordinates. One that is not finite is absent, and breaks a line.
pub type Point = [Option<f64>; 2];

/// What [`Host::plot`](lockstep_python::host::Host::plot) is given as JSON.
#[derive(Deserialize)]
pub struct Figure {
    /// The same each time that one figure is shown.
    pub number: u64,
    pub(super) size: [f64; 2],
    pub(super) dpi: f64,
    pub(super) title: String,
    pub(super) plots: Vec<Plot>,
}

#[derive(Deserialize)]
pub struct Plot {
    /// Its left, top, right and bottom, from the figure's top left corner.
    #[serde(rename = "box")]
    pub bounds: [f64; 4],
    pub title: String,
    pub framed: bool,
    pub x: Axis,
    pub y: Axis,
    /// From back to front.
    pub shapes: Vec<Shape>,
}

/// Always linear: a logarithmic one's positions are exponents.
#[derive(Deserialize)]
pub struct Axis {
    /// At the left or bottom, and at the other end.
    pub limits: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    pub label: String,
    /// Whether it is drawn at the top or on the right.
    pub opposite: bool,
    pub grid: bool,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shape {
    Line {
        points: Vec<Point>,
        color: Color,
        width: f64,
        /// What is drawn and skipped by turns, in widths.
        dashes: Vec<f64>,
    },
    /// The colours and sizes repeat.
    Markers {
        points: Vec<Point>,
        shape: char,
        colors: Vec<Color>,
        sizes: Vec<Option<f64>>,
    },
    Area {
        points: Vec<Point>,
        color: Color,
    },
    Image {
        /// The outer corners of its first pixel and its last.
        points: [Point; 2],
        columns: usize,
        /// Row by row, with eight hexadecimal digits for each pixel.
        rgba: String,
    },
    Text {
        point: Point,
        text: String,
        size: f64,
        color: Color,
        /// Across and down: 0 if the text starts at the point, 1 if it is centred, 2 if it ends.
        anchor: [u8; 2],
        /// To the right and up.
        offset: [f64; 2],
    },
}
