//! What [`Primitive::Attention`] means, in simpler primitives. The interpreter follows this recipe on
//! numbers, and parity on intervals.

use crate::{DType, Result, Scalar, Shape};
use lockstep_compiler::graph::{
    AttentionKind, AttentionPass, Binary, Geometry, Precision, Primitive, Reduction, Unary,
};

/// Lines that each apply a primitive. The last gives the result, in float32.
pub(crate) struct Recipe {
    /// The inputs' shapes. Inputs are numbered first, and then the lines.
    given: Vec<Shape>,
    pub lines: Vec<Line>,
}

pub(crate) struct Line {
    pub primitive: Primitive,
    pub inputs: Vec<usize>,
    pub dtype: DType,
    pub shape: Shape,
    /// A half type that a kernel may round its result to, for tensor cores.
    pub may_round_to: Option<DType>,
}

impl Recipe {
    /// For the queries from number `first_row` on, with inputs of the `given` shapes and types.
    pub fn attention<'a>(
        first_row: usize,
        kind: AttentionKind,
        scale: Scalar,
        given: impl Iterator<Item = (&'a Shape, DType)>,
    ) -> Self {
        let (given, dtypes): (Vec<_>, Vec<_>) =
            given.map(|(shape, dtype)| (shape.clone(), dtype)).unzip();
        let mut recipe = Self {
            given,
            lines: Vec::new(),
        };
        let half = Some(dtypes[0]).filter(|dtype| dtype.is_half());
        let scores = recipe.scores(first_row, kind, scale);
        let keep = kind.dropout.then(|| recipe.given.len() - 1);
        let scale_left = (!kind.masked).then_some(scale);
        if let AttentionPass::Forward { statistics } = kind.pass {
            recipe.forward(scores, scale_left, (keep, half), statistics);
            return recipe;
        }
        let [query, key, value, upstream, row_max, share, delta] = [0, 1, 2, 3, 4, 5, 6];
        let weights = recipe.weights(scores, row_max, scale_left);
        let p = recipe.binary(Binary::Mul, weights, share);
        let dp = recipe.matmul([upstream, value], [false, true]);
        let dp = recipe.kept(dp, keep);
        let dp = recipe.binary(Binary::Sub, dp, delta);
        let ds = recipe.binary(Binary::Mul, p, dp);
        let ds = recipe.rounded(ds, half);
        let is_for_keys = kind.pass == AttentionPass::KeyValueGradient;
        let unscaled = recipe.matmul(
            [ds, if is_for_keys { query } else { key }],
            [is_for_keys, false],
        );
        let gradient = recipe.with_number(Binary::Mul, unscaled, scale);
        if is_for_keys {
            let p = recipe.kept(p, keep);
            let p = recipe.rounded(p, half);
            let dv = recipe.matmul([p, upstream], [true, false]);
            recipe.side_by_side(&[gradient, dv], 0);
        }
        recipe
    }

    pub fn shape(&self, of: usize) -> &Shape {
        match of.checked_sub(self.given.len()) {
            Some(line) => &self.lines[line].shape,
            None => &self.given[of],
        }
    }

    /// Gives `step` each line with the results for its inputs. A result goes after its last reader.
    pub fn follow<T>(&self, given: &[&T], step: impl Fn(&Line, &[&T]) -> Result<T>) -> Result<T> {
        let mut results: Vec<Option<T>> = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            let input = |&of: &usize| match of.checked_sub(given.len()) {
                Some(line) => results[line].as_ref(),
                None => Some(given[of]),
            };
            let result = step(line, &Vec::from_iter(line.inputs.iter().filter_map(input)))?;
            for (of, result) in (given.len()..).zip(&mut results) {
                let mut later = self.lines[at + 1..].iter();
                result.take_if(|_| !later.any(|line| line.inputs.contains(&of)));
            }
            results.push(Some(result));
        }
        let last = results.pop().flatten();
        Ok(last.unwrap_or_else(|| unreachable!("a recipe has lines")))
    }

    fn scores(&mut self, first_row: usize, kind: AttentionKind, scale: Scalar) -> usize {
        let mut scores = self.matmul([0, 1], [false, true]);
        if kind.masked {
            scores = self.with_number(Binary::Mul, scores, scale);
            scores = self.binary(Binary::Add, scores, kind.operands());
        }
        if !kind.causal {
            return scores;
        }
        let shape = self.shape(scores).clone();
        let [rows, columns] = [shape[shape.len() - 2], shape[shape.len() - 1]];
        let [row, column] = [(first_row, [rows, 1]), (0, [1, columns])].map(|(first, along)| {
            let count = first + along[0] * along[1];
            let counted = self.push(Primitive::Iota, &[], DType::I32, [count].into());
            let mut places = Geometry::row_major(&along.into()).expand(&shape);
            places.offset = first;
            let view = Primitive::View(places.layout());
            self.push(view, &[counted], DType::I32, shape.clone())
        });
        let inside = self.push(
            Primitive::Binary(Binary::Le),
            &[column, row],
            DType::Bool,
            shape,
        );
        let hidden = self.number(f32::NEG_INFINITY, scores);
        self.like(scores, Primitive::Select, &[inside, scores, hidden])
    }

    fn forward(
        &mut self,
        scores: usize,
        scale: Option<Scalar>,
        (keep, half): (Option<usize>, Option<DType>),
        statistics: bool,
    ) {
        let row_max = self.along_rows(Reduction::Max, scores);
        let row_max = self.with_number(Binary::Max, row_max, f32::MIN);
        let weights = self.weights(scores, row_max, scale);
        // The row max itself adds 1, so this changes only a sum of nothing.
        let row_sum = self.along_rows(Reduction::Sum, weights);
        let row_sum = self.with_number(Binary::Max, row_sum, 1.0);
        let weights = self.kept(weights, keep);
        let weights = self.rounded(weights, half);
        let mixed = self.matmul([weights, 2], [false, false]);
        let result = self.binary(Binary::Div, mixed, row_sum);
        if statistics {
            let one = self.number(1.0, row_sum);
            let share = self.binary(Binary::Div, one, row_sum);
            self.side_by_side(&[result, row_max, share], 2);
        }
    }

    /// The columns of `parts` in turn, and then so many `zeros`.
    fn side_by_side(&mut self, parts: &[usize], zeros: usize) {
        let last = self.shape(parts[0]).len() - 1;
        let width: usize = parts.iter().map(|&part| self.shape(part)[last]).sum();
        let whole = self.shape(parts[0]).with(last, width + zeros);
        let mut base = self.push(
            Primitive::Constant(Scalar::Int(0)),
            &[],
            DType::F32,
            whole.clone(),
        );
        let mut start = 0;
        for &part in parts {
            let place = Geometry::row_major(&whole).slice(last, start, self.shape(part)[last], 1);
            start += place.shape[last];
            base = self.like(base, Primitive::Write(place.layout()), &[base, part]);
        }
    }

    fn weights(&mut self, scores: usize, row_max: usize, scale: Option<Scalar>) -> usize {
        let mut shifted = self.binary(Binary::Sub, scores, row_max);
        if let Some(scale) = scale {
            shifted = self.with_number(Binary::Mul, shifted, scale);
        }
        self.like(shifted, Primitive::Unary(Unary::Exp), &[shifted])
    }

    /// `x`, with zeros where dropout does not `keep` it.
    fn kept(&mut self, x: usize, keep: Option<usize>) -> usize {
        keep.map_or(x, |keep| {
            let zeros = self.number(0.0, x);
            self.like(x, Primitive::Select, &[keep, x, zeros])
        })
    }

    /// `x`, which a kernel may round to the `half` type.
    fn rounded(&mut self, x: usize, half: Option<DType>) -> usize {
        let same = self.like(x, Primitive::Materialize, &[x]);
        self.lines[same - self.given.len()].may_round_to = half;
        same
    }

    /// The product of `operands`, of which those that are flagged are `transposed` first.
    fn matmul(&mut self, operands: [usize; 2], transposed: [bool; 2]) -> usize {
        let last = self.shape(operands[0]).len() - 1;
        let [left, right] = [0, 1].map(|side| {
            let shape = self.shape(operands[side]).clone();
            let wide = self.push(
                Primitive::Cast,
                &[operands[side]],
                DType::F32,
                shape.clone(),
            );
            let view =
                Geometry::row_major(&shape).transpose(last - usize::from(transposed[side]), last);
            self.push(
                Primitive::View(view.layout()),
                &[wide],
                DType::F32,
                view.shape,
            )
        });
        let shape = self.shape(left).with(last, self.shape(right)[last]);
        self.push(
            Primitive::Matmul(Precision::Full),
            &[left, right],
            DType::F32,
            shape,
        )
    }

    fn along_rows(&mut self, op: Reduction, x: usize) -> usize {
        let last = self.shape(x).len() - 1;
        let (axes, shape) = (1 << last, self.shape(x).with(last, 1));
        self.push(Primitive::Reduce { op, axes }, &[x], DType::F32, shape)
    }

    /// `y` is broadcast.
    fn binary(&mut self, op: Binary, x: usize, y: usize) -> usize {
        let y = self.expand(y, &self.shape(x).clone());
        self.like(x, Primitive::Binary(op), &[x, y])
    }

    fn with_number(&mut self, op: Binary, x: usize, number: impl Into<Scalar>) -> usize {
        let number = self.number(number, x);
        self.like(x, Primitive::Binary(op), &[x, number])
    }

    fn number(&mut self, number: impl Into<Scalar>, like: usize) -> usize {
        self.like(like, Primitive::Constant(number.into()), &[])
    }

    fn expand(&mut self, x: usize, shape: &Shape) -> usize {
        let layout = Geometry::row_major(self.shape(x)).expand(shape).layout();
        self.push(Primitive::View(layout), &[x], DType::F32, shape.clone())
    }

    /// A float32 line of the same shape as `model`.
    fn like(&mut self, model: usize, primitive: Primitive, inputs: &[usize]) -> usize {
        self.push(primitive, inputs, DType::F32, self.shape(model).clone())
    }

    fn push(&mut self, primitive: Primitive, from: &[usize], dtype: DType, shape: Shape) -> usize {
        self.lines.push(Line {
            primitive,
            inputs: from.to_vec(),
            dtype,
            shape,
            may_round_to: None,
        });
        self.given.len() + self.lines.len() - 1
    }
}
