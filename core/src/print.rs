//! Writes a tensor's elements as PyTorch prints them.

use crate::{DType, HostData, Scalar, Shape};

const OPENING: &str = "tensor(";

/// How tensors are printed. The defaults are PyTorch's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Digits after the decimal point.
    pub precision: u8,
    /// A tensor with more elements than this shows only the ends of each axis.
    pub threshold: usize,
    /// How many items each of those ends has.
    pub edge_items: usize,
    /// The column at which rows wrap.
    pub line_width: usize,
    /// Forces scientific notation on or off, which otherwise the numbers decide.
    pub scientific: Option<bool>,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self {
            precision: 4,
            threshold: 1000,
            edge_items: 3,
            line_width: 80,
            scientific: None,
        }
    }
}

impl PrintOptions {
    /// The text for the row-major `data` of this `shape`. `notes`, such as `requires_grad=True`,
    /// follow the type, which is named unless the elements make it plain.
    pub fn format(&self, data: &HostData, shape: &Shape, notes: &[&str]) -> String {
        let dtype = data.dtype();
        let mut text = String::from(OPENING);
        let mut suffixes = Vec::new();
        if data.is_empty() {
            text.push_str("[]");
            if shape.len() != 1 {
                let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
                suffixes.push(format!("size=({})", sizes.join(", ")));
            }
        } else {
            Table::new(self, data, shape).write(&mut text, 0, 0);
        }
        let implied = matches!(dtype, DType::I64 | DType::Bool) && !data.is_empty();
        if dtype != DType::F32 && !implied {
            suffixes.push(format!("dtype=torch.{dtype}"));
        }

        let mut column = text.rsplit('\n').next().map_or(0, str::len) + 2;
        for suffix in suffixes
            .iter()
            .map(String::as_str)
            .chain(notes.iter().copied())
        {
            column += suffix.len() + 2;
            if column > self.line_width {
                text.push_str(&separator(1, OPENING.len()));
                column = OPENING.len() + suffix.len();
            } else {
                text.push_str(", ");
            }
            text.push_str(suffix);
        }
        text + ")"
    }
}

fn separator(newlines: usize, indent: usize) -> String {
    format!(",{}{}", "\n".repeat(newlines), " ".repeat(indent))
}

#[derive(Clone, Copy)]
enum Notation {
    Whole,
    Fixed,
    Scientific,
}

/// The elements that are shown, in the one notation and column width that suit them all.
struct Table<'a> {
    options: &'a PrintOptions,
    data: &'a HostData,
    shape: &'a Shape,
    notation: Notation,
    width: usize,
}

impl<'a> Table<'a> {
    fn new(options: &'a PrintOptions, data: &'a HostData, shape: &'a Shape) -> Self {
        let mut table = Self {
            options,
            data,
            shape,
            notation: Notation::Whole,
            width: 1,
        };
        let mut positions = vec![0];
        for (axis, size) in shape.iter().enumerate() {
            let within = |outer| table.shown(axis).flatten().map(move |i| outer * size + i);
            positions = positions.into_iter().flat_map(within).collect();
        }
        // Zeros, infinities and NaN fit any notation, so they have no say in it.
        let ordinary = |x: &Scalar| !matches!(x, Scalar::Float(x) if *x == 0.0 || !x.is_finite());
        let elements = positions.into_iter().filter_map(|at| data.get(at));
        let elements: Vec<_> = elements.filter(ordinary).collect();

        if data.dtype().is_float() && !elements.is_empty() {
            let magnitudes = || elements.iter().map(|x| x.to_f64().abs());
            let least = magnitudes().fold(f64::INFINITY, f64::min);
            let most = magnitudes().fold(0.0, f64::max);
            let extreme = most / least > 1e3 || most > 1e8 || least < 1e-4;
            if options.scientific.unwrap_or(extreme) {
                table.notation = Notation::Scientific;
            } else if magnitudes().any(|x| x.fract() != 0.0) {
                table.notation = Notation::Fixed;
            }
        }
        let widths = elements.iter().map(|&x| table.spell(x).len());
        table.width = widths.max().unwrap_or(1);
        table
    }

    /// The positions shown along `axis`, with `None` where some are left out.
    fn shown(&self, axis: usize) -> impl Iterator<Item = Option<usize>> + use<> {
        let (size, edge) = (self.shape[axis], self.options.edge_items);
        let cut = self.data.len() > self.options.threshold && size > edge.saturating_mul(2);
        let (head, tail) = if cut {
            (edge, size - edge)
        } else {
            (size, size)
        };
        let head = (0..head).map(Some);
        head.chain(cut.then_some(None))
            .chain((tail..size).map(Some))
    }

    fn spell(&self, element: Scalar) -> String {
        let precision = usize::from(self.options.precision);
        match (element, self.notation) {
            (Scalar::Bool(true), _) => "True".into(),
            (Scalar::Bool(false), _) => "False".into(),
            (Scalar::Int(x), _) => x.to_string(),
            (Scalar::Float(x), _) if !x.is_finite() => x.to_string().to_lowercase(),
            (Scalar::Float(x), Notation::Whole) => format!("{x:.0}."),
            (Scalar::Float(x), Notation::Fixed) => format!("{x:.precision$}"),
            (Scalar::Float(x), Notation::Scientific) => {
                let text = format!("{x:.precision$e}");
                let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
                format!("{digits}e{:+03}", exponent.parse().unwrap_or(0))
            }
        }
    }

    /// Writes the `index`th of the blocks that span `axis` and all later axes.
    fn write(&self, text: &mut String, axis: usize, index: usize) {
        let Some(size) = self.shape.get(axis) else {
            let element = self.data.get(index).map(|x| self.spell(x));
            let element = element.unwrap_or_default();
            text.push_str(&" ".repeat(self.width.saturating_sub(element.len())));
            return text.push_str(&element);
        };
        let (indent, inner_axes) = (OPENING.len() + axis, self.shape.len() - axis - 1);
        let per_line = match inner_axes {
            0 => (self.options.line_width.saturating_sub(indent) / (self.width + 2)).max(1),
            _ => 1,
        };
        text.push('[');
        for (count, position) in self.shown(axis).enumerate() {
            if !count.is_multiple_of(per_line) {
                text.push_str(", ");
            } else if count > 0 {
                text.push_str(&separator(inner_axes.max(1), indent + 1));
            }
            match position {
                Some(position) => self.write(text, axis + 1, index * size + position),
                None if inner_axes == 0 && count > 0 => text.push_str(" ..."),
                None => text.push_str("..."),
            }
        }
        text.push(']');
    }
}

/// The expected texts are PyTorch 2.10's.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::Element;

    fn print<T: Element>(elements: Vec<T>, shape: &[usize], notes: &[&str]) -> String {
        PrintOptions::default().format(&HostData::from_vec(elements), &shape.into(), notes)
    }

    #[test]
    fn the_numbers_choose_the_notation() {
        for (elements, expected) in [
            (
                [1e-6, f32::NAN, 0.0],
                "[1.0000e-06,        nan, 0.0000e+00]",
            ),
            ([1.0, f32::INFINITY, -0.0], "[1., inf, -0.]"),
            ([0.0, 1.5, 10.5], "[ 0.0000,  1.5000, 10.5000]"),
        ] {
            let expected = format!("tensor({expected})");
            assert_eq!(print(elements.to_vec(), &[3], &[]), expected);
        }
    }

    #[test]
    fn rows_wrap_and_suffixes_follow() {
        let text = print(vec![2.0f64; 19], &[19], &["grad_fn=<MulBackward0>"]);
        let last = "        2.], dtype=torch.float64, grad_fn=<MulBackward0>)";
        assert_eq!(text, format!("tensor([{}2.,\n{last}", "2., ".repeat(17)));
        assert_eq!(
            print::<f32>(vec![], &[0, 3], &[]),
            "tensor([], size=(0, 3))"
        );
        assert_eq!(
            print::<i64>(vec![], &[0], &[]),
            "tensor([], dtype=torch.int64)"
        );
    }

    #[test]
    fn a_large_tensor_shows_its_edges() {
        let text = print((0..2000i64).collect(), &[40, 50], &[]);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(
            lines[0],
            "tensor([[   0,    1,    2,  ...,   47,   48,   49],"
        );
        assert_eq!(lines[3], "        ...,");
        assert_eq!(
            lines[6],
            "        [1950, 1951, 1952,  ..., 1997, 1998, 1999]])"
        );
    }
}
