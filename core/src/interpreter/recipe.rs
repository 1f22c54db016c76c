//! What [`Primitive::Attention`] means, in simpler primitives. The interpreter follows this recipe on
//! numbers, and parity on intervals.

use crate::{DType, Result, Scalar, Shape};
use lockstep_compiler::graph::{
    AttentionKind, AttentionPass, Binary, Causal, Geometry, Primitive, Reduction, Unary,
};

/// Lines that each apply a primitive. The last gives the result.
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
}

impl Recipe {
    pub fn attention<'a>(
        kind: AttentionKind,
        scale: Scalar,
        given: impl Iterator<Item = &'a Shape>,
    ) -> Self {
        Self::attention_from(0, kind, scale, given)
    }

    /// For a band of the rows, of which the first is number `first_row`.
    pub fn attention_from<'a>(
        first_row: usize,
        kind: AttentionKind,
        scale: Scalar,
        given: impl Iterator<Item = &'a Shape>,
    ) -> Self {
        let mut recipe = Self {
            given: given.cloned().collect(),
            lines: Vec::new(),
        };
        let scores = recipe.scores(first_row, kind, scale);
        match kind.pass {
            AttentionPass::Forward { statistics } => recipe.softmax(scores, statistics),
            AttentionPass::BackwardDv => {
                let weights = recipe.exponential(scores, 3);
                recipe.matmul(weights, 2)
            }
            AttentionPass::BackwardDqDk => {
                let (weights, dp) = (recipe.exponential(scores, 3), recipe.matmul(4, 5));
                let dp = recipe.binary(Binary::Sub, dp, 6);
                let weights = recipe.binary(Binary::Mul, weights, dp);
                let result = recipe.matmul(weights, 2);
                recipe.with_number(Binary::Mul, result, scale)
            }
        };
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
        let products = self.matmul(0, 1);
        let mut scores = self.with_number(Binary::Mul, products, scale);
        if kind.masked {
            scores = self.binary(Binary::Add, scores, self.given.len() - 1);
        }
        let Some(causal) = kind.causal else {
            return scores;
        };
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
        let ordered = match causal {
            Causal::Lower => [column, row],
            Causal::Upper => [row, column],
        };
        let inside = self.push(Primitive::Binary(Binary::Le), &ordered, DType::Bool, shape);
        let hidden = self.number(f32::NEG_INFINITY, scores);
        self.like(scores, Primitive::Select, &[inside, scores, hidden])
    }

    fn softmax(&mut self, scores: usize, statistics: bool) -> usize {
        let row_max = self.along_rows(Reduction::Max, scores);
        let row_max = self.with_number(Binary::Max, row_max, f32::MIN);
        let weights = self.exponential(scores, row_max);
        // The row max itself adds 1, so this changes only a sum of nothing.
        let row_sum = self.along_rows(Reduction::Sum, weights);
        let row_sum = self.with_number(Binary::Max, row_sum, 1.0);
        let mixed = self.matmul(weights, 2);
        let result = self.binary(Binary::Div, mixed, row_sum);
        if !statistics {
            return result;
        }
        let last = self.shape(result).len() - 1;
        let width = self.shape(result)[last];
        let whole = self.shape(result).with(last, width + 4);
        let zero = Primitive::Constant(Scalar::Int(0));
        let zeros = self.push(zero, &[], DType::F32, whole.clone());
        let parts = [(result, 0), (row_max, width), (row_sum, width + 1)];
        parts.into_iter().fold(zeros, |base, (part, start)| {
            let place = Geometry::row_major(&whole).slice(last, start, self.shape(part)[last], 1);
            self.like(base, Primitive::Write(place.layout()), &[base, part])
        })
    }

    fn exponential(&mut self, scores: usize, row_max: usize) -> usize {
        let shifted = self.binary(Binary::Sub, scores, row_max);
        self.like(shifted, Primitive::Unary(Unary::Exp), &[shifted])
    }

    fn matmul(&mut self, left: usize, right: usize) -> usize {
        let last = self.shape(left).len() - 1;
        let shape = self.shape(left).with(last, self.shape(right)[last]);
        self.push(Primitive::Matmul, &[left, right], DType::F32, shape)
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
        });
        self.given.len() + self.lines.len() - 1
    }
}
