//! Draws each plot of a figure: its grid, its shapes, its frame and its labels.

use std::io;

use plotters_backend::DrawingBackend;

use super::canvas::{Canvas, Lettering};
use super::clip::{self, Place};
use super::figure::{Axis, Color, Figure, Plot, Point, Shape};

const BLACK: Color = [0.0, 0.0, 0.0, 1.0];
const WHITE: Color = [1.0; 4];
const GRID: Color = [0.85, 0.85, 0.85, 1.0];

// In points.
const RULE: f64 = 0.8;
const TICK: f64 = 3.5;
const GAP: f64 = 3.0;
const LABEL: f64 = 10.0;
const TITLE: f64 = 12.0;
const DIGIT_WIDTH: f64 = 6.4;

pub fn figure(mut canvas: Canvas<impl DrawingBackend>, figure: &Figure) -> io::Result<()> {
    canvas.rectangle([[0.0; 2], figure.size.map(|side| side + 1.0)], WHITE)?;
    let top = [figure.size[0] / 2.0, 2.0 * GAP];
    canvas.text(&figure.title, top, black(TITLE, [1, 0]))?;
    for plot in &figure.plots {
        let canvas = &mut canvas;
        Painter { canvas, plot }.plot()?;
    }
    canvas.finish()
}

fn black(size: f64, anchor: [u8; 2]) -> Lettering {
    Lettering {
        size,
        color: BLACK,
        anchor,
        is_turned: false,
    }
}

struct Painter<'a, Backend> {
    canvas: &'a mut Canvas<Backend>,
    plot: &'a Plot,
}

impl<Backend: DrawingBackend> Painter<'_, Backend> {
    fn plot(&mut self) -> io::Result<()> {
        let (plot, [left, top, right, bottom]) = (self.plot, self.plot.bounds);
        for (axis, Axis { ticks, grid, .. }) in [&plot.x, &plot.y].into_iter().enumerate() {
            for (value, _) in ticks.iter().filter(|_| *grid) {
                let mut ends = [[left, top], [right, bottom]];
                (ends[0][axis], ends[1][axis]) = [self.along(axis, *value); 2].into();
                self.canvas.line(&ends, RULE, GRID)?;
            }
        }
        plot.shapes.iter().try_for_each(|shape| self.shape(shape))?;
        if plot.framed {
            let frame = [[left, top], [right, top], [right, bottom], [left, bottom]];
            let frame = [&frame[..], &frame[..1]].concat();
            self.canvas.line(&frame, RULE, BLACK)?;
        }
        let above = self.axis(0, &plot.x)?.min(top);
        self.axis(1, &plot.y)?;
        let place = [(left + right) / 2.0, above - GAP];
        self.canvas.text(&plot.title, place, black(TITLE, [1, 2]))
    }

    /// Draws an axis's ticks and labels, and says how far out they reach.
    fn axis(&mut self, along: usize, axis: &Axis) -> io::Result<f64> {
        let (across, bounds) = (1 - along, self.plot.bounds);
        let is_after = (along == 0) != axis.opposite;
        let (edge, outwards, anchor) = match is_after {
            true => (bounds[across + 2], 1.0, 0),
            false => (bounds[across], -1.0, 2),
        };
        let place = |position: f64, distance: f64| {
            let mut place = [position; 2];
            place[across] = edge + outwards * distance;
            place
        };
        let mut lettering = black(LABEL, [1; 2]);
        lettering.anchor[across] = anchor;
        let mut reach = 0.0;
        for (value, label) in &axis.ticks {
            let position = self.along(along, *value);
            let tick = [place(position, 0.0), place(position, TICK)];
            self.canvas.line(&tick, RULE, BLACK)?;
            (self.canvas).text(label, place(position, TICK + GAP), lettering)?;
            let size = [LABEL, DIGIT_WIDTH * label.chars().count() as f64][along];
            reach = f64::max(reach, TICK + GAP + size);
        }
        (lettering.anchor, lettering.is_turned) = ([1, anchor], along == 1);
        let middle = (bounds[along] + bounds[along + 2]) / 2.0;
        (self.canvas).text(&axis.label, place(middle, reach + GAP), lettering)?;
        reach += (GAP + LABEL) * axis.label.lines().count() as f64;
        Ok(edge + outwards * reach)
    }

    /// Where a value of one axis is in the figure.
    fn along(&self, axis: usize, value: f64) -> f64 {
        let [left, top, right, bottom] = self.plot.bounds;
        let (from, to) = [(left, right), (bottom, top)][axis];
        let [start, end] = [&self.plot.x, &self.plot.y][axis].limits;
        from + (to - from) * ((value - start) / (end - start))
    }

    fn place(&self, [x, y]: Point) -> Option<Place> {
        let place = [self.along(0, x?), self.along(1, y?)];
        place.iter().all(|it| it.is_finite()).then_some(place)
    }

    fn places(&self, points: &[Point]) -> Vec<Option<Place>> {
        points.iter().map(|&point| self.place(point)).collect()
    }

    fn shape(&mut self, shape: &Shape) -> io::Result<()> {
        let bounds = self.plot.bounds;
        match shape {
            Shape::Line {
                points,
                color,
                width,
                dashes,
            } => {
                let pattern = Vec::from_iter(dashes.iter().map(|length| length * width));
                let runs = clip::line(&self.places(points), bounds);
                let mut parts = runs.iter().flat_map(|run| clip::dashes(run, &pattern));
                parts.try_for_each(|part| self.canvas.line(&part, *width, *color))
            }
            Shape::Markers {
                points,
                shape,
                colors,
                sizes,
            } => {
                let styles = colors.iter().cycle().zip(sizes.iter().cycle());
                let mut markers = self.places(points).into_iter().zip(styles);
                markers.try_for_each(|(place, (&color, &size))| match place.zip(size) {
                    Some((place, size)) if clip::contains(bounds, place) => {
                        self.marker(*shape, place, size / 2.0, color)
                    }
                    _ => Ok(()),
                })
            }
            Shape::Area { points, color } => {
                let corners = self.places(points).into_iter().flatten().collect();
                self.canvas.polygon(&clip::polygon(corners, bounds), *color)
            }
            Shape::Image {
                points,
                columns,
                rgba,
            } => match self.places(points)[..] {
                [Some(first), Some(last)] => self.image([first, last], *columns, rgba),
                _ => Ok(()),
            },
            &Shape::Text {
                point,
                ref text,
                size,
                color,
                anchor,
                offset,
            } => self.place(point).map_or(Ok(()), |[x, y]| {
                let lettering = Lettering {
                    color,
                    ..black(size, anchor)
                };
                (self.canvas).text(text, [x + offset[0], y - offset[1]], lettering)
            }),
        }
    }

    fn marker(&mut self, shape: char, [x, y]: Place, radius: f64, color: Color) -> io::Result<()> {
        let corners: &[Place] = match shape {
            's' | 'x' => &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]],
            'D' | '+' => &[[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]],
            '^' => &[[0.0, -1.0], [1.0, 1.0], [-1.0, 1.0]],
            'v' => &[[0.0, 1.0], [1.0, -1.0], [-1.0, -1.0]],
            _ => return self.canvas.disc([x, y], radius, color),
        };
        let at = Vec::from_iter(
            corners
                .iter()
                .map(|it| [x + it[0] * radius, y + it[1] * radius]),
        );
        match shape {
            'x' | '+' => {
                (0..2).try_for_each(|it| self.canvas.line(&[at[it], at[it + 2]], 1.2, color))
            }
            _ => self.canvas.polygon(&at, color),
        }
    }

    /// Draws a rectangle for each pixel, or for every few if they are smaller than the canvas's.
    fn image(&mut self, [first, last]: [Place; 2], columns: usize, rgba: &str) -> io::Result<()> {
        let counts = [columns, rgba.len() / 8 / columns.max(1)];
        let [columns, rows] = [0, 1].map(|axis| {
            let (count, span) = (counts[axis], last[axis] - first[axis]);
            let step = (count / self.canvas.pixels(span.abs()).max(1) as usize).max(1);
            let edge = |at: usize| {
                let place = first[axis] + span * at.min(count) as f64 / count as f64;
                (place.max(self.plot.bounds[axis])).min(self.plot.bounds[axis + 2])
            };
            let cells = (0..count)
                .step_by(step)
                .map(|at| (at, edge(at), edge(at + step)));
            Vec::from_iter(cells.filter(|(_, start, end)| start != end))
        });
        for &(row, top, bottom) in &rows {
            for &(column, left, right) in &columns {
                let start = (row * counts[0] + column) * 8;
                let digits = rgba.get(start..start + 8).unwrap_or_default();
                let pixel = u32::from_str_radix(digits, 16).map_err(io::Error::other)?;
                let color = pixel.to_be_bytes().map(|byte| f64::from(byte) / 255.0);
                (self.canvas).rectangle([[left, top], [right, bottom]], color)?;
            }
        }
        Ok(())
    }
}
