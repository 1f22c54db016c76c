//! Text, in the one font that is built in: DejaVu Sans.

use std::convert::Infallible;

use ab_glyph::{Font, FontRef, Glyph, InvalidFont, PxScaleFont, ScaleFont, point};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendTextStyle, FontFamily, FontTransform};

/// plotters takes a font's size to be this many times that of its letters.
const SIZE_IN_EMS: f64 = 1.24;

pub fn load() -> Result<FontRef<'static>, InvalidFont> {
    FontRef::try_from_slice(dejavu::sans::regular())
}

/// One line's style, in pixels.
pub struct TextStyle<'a> {
    pub font: &'a FontRef<'static>,
    pub em: f64,
    pub color: BackendColor,
    pub anchor: [u8; 2],
    pub is_turned: bool,
}

impl TextStyle<'_> {
    fn scaled(&self) -> PxScaleFont<&FontRef<'static>> {
        let ems = self.font.height_unscaled() / self.font.units_per_em().unwrap_or(1.0);
        self.font.as_scaled(self.em as f32 * ems)
    }

    /// Each glyph in its place, and the width of them all.
    fn set(&self, text: &str) -> (Vec<Glyph>, f32) {
        let (font, mut width) = (self.scaled(), 0.0);
        let glyphs = Vec::from_iter(text.chars().map(|character| {
            let mut glyph = font.scaled_glyph(character);
            glyph.position = point(width, 0.85 * self.em as f32);
            width += font.h_advance(glyph.id);
            glyph
        }));
        (glyphs, width)
    }
}

impl BackendTextStyle for TextStyle<'_> {
    type FontError = Infallible;

    fn color(&self) -> BackendColor {
        self.color
    }

    fn size(&self) -> f64 {
        (self.em * SIZE_IN_EMS).round()
    }

    fn transform(&self) -> FontTransform {
        match self.is_turned {
            true => FontTransform::Rotate270,
            false => FontTransform::None,
        }
    }

    fn anchor(&self) -> Pos {
        let [across, down] = self.anchor.map(|it| usize::from(it.min(2)));
        Pos::new(
            [HPos::Left, HPos::Center, HPos::Right][across],
            [VPos::Top, VPos::Center, VPos::Bottom][down],
        )
    }

    fn family(&self) -> FontFamily<'_> {
        FontFamily::Name("DejaVu Sans, sans-serif")
    }

    fn layout_box(&self, text: &str) -> Result<(BackendCoord, BackendCoord), Infallible> {
        let width = self.set(text).1.min(1e8);
        Ok(((0, 0), (width as i32, self.em as i32)))
    }

    fn draw<E, Draw: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        text: &str,
        (left, top): BackendCoord,
        mut draw: Draw,
    ) -> Result<Result<(), E>, Infallible> {
        let glyphs = self.set(text).0.into_iter();
        let mut drawn = Ok(());
        for outline in glyphs.filter_map(|glyph| self.font.outline_glyph(glyph)) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let (x, y) = (corner.x + x as f32, corner.y + y as f32);
                if drawn.is_ok() && x < 1e8 {
                    let color = self.color.mix(coverage.min(1.0).into());
                    drawn = draw(left + x as i32, top + y as i32, color);
                }
            });
        }
        Ok(drawn)
    }
}
