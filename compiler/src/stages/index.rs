//! Index expressions with known bounds, kept in one canonical form.
//!
//! A chain of views divides and multiplies a position again and again. Knowing bounds cancels
//! most of that: `(row * 64 + column) / 64` is `row` when `column < 64`. What is left tells
//! fusion whether two accesses meet, and lowering whether four of them make a vector.

use std::rc::Rc;

use crate::size::{Size, gcd};

/// A sum of terms, none negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Index {
    /// Sorted, with like terms merged.
    terms: Vec<(Atom, Size)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Atom {
    /// A number that the kernel has, by its position in a list of them, and a bound above it.
    Given(usize, Size),
    Quotient(Rc<Index>, Size),
    Remainder(Rc<Index>, Size),
    One,
}

impl Atom {
    /// A size that it is always below.
    fn bound(&self) -> Size {
        match self {
            Self::Given(_, bound) | Self::Remainder(_, bound) => bound.clone(),
            Self::Quotient(index, divisor) => {
                let bound = index.bound();
                let loose = || bound.upper().div_ceil(divisor.factor()).into();
                bound.exact_div(divisor).unwrap_or_else(loose)
            }
            Self::One => 2.into(),
        }
    }
}

impl Index {
    pub fn constant(value: u64) -> Self {
        Self::sum([(Atom::One, value.into())])
    }

    pub(super) fn given(id: usize, bound: &Size) -> Self {
        Self::atom(Atom::Given(id, bound.clone()))
    }

    pub(super) fn terms(&self) -> &[(Atom, Size)] {
        &self.terms
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::sum(self.terms.iter().chain(&other.terms).cloned())
    }

    pub fn times(&self, factor: &Size) -> Self {
        Self::sum(
            self.terms
                .iter()
                .map(|(atom, scale)| (atom.clone(), scale * factor)),
        )
    }

    /// The `count` consecutive positions that make up the vector at this one.
    pub fn lanes(&self, count: u64) -> Vec<Self> {
        let first = self.times(&count.into());
        let lane = |lane: u64| first.plus(&Self::constant(lane));
        (0..count).map(lane).collect()
    }

    /// The reverse of [`Index::lanes`].
    pub fn vector(lanes: &[Self]) -> Option<Self> {
        let count = lanes.len() as u64;
        let (vector, _) = lanes[0].separate(&count.into());
        (vector.lanes(count) == lanes).then_some(vector)
    }

    /// The coordinates of this row-major position, which lies inside a tensor of these sizes.
    pub fn split<'a>(&self, sizes: impl DoubleEndedIterator<Item = &'a Size>) -> Vec<Self> {
        let mut sizes = sizes.rev().peekable();
        let (mut rest, mut coordinates) = (self.clone(), Vec::new());
        while let Some(size) = sizes.next() {
            if sizes.peek().is_none() {
                coordinates.push(rest);
                break;
            }
            let (outer, inner) = rest.div_rem(size);
            coordinates.push(inner);
            rest = outer;
        }
        coordinates.reverse();
        coordinates
    }

    pub fn div_rem(&self, divisor: &Size) -> (Self, Self) {
        let (whole, rest) = self.separate(divisor);
        if rest.is_below(divisor) {
            return (whole, rest);
        }
        // Low digits that cannot carry stay out of the division, so lanes stay consecutive.
        let units = rest
            .terms
            .iter()
            .map(|(_, scale)| gcd(scale.factor(), divisor.factor()));
        for unit in units.filter(|&unit| unit > 1).map(Size::from) {
            let (high, low) = rest.separate(&unit);
            if let Some(smaller) = divisor.exact_div(&unit).filter(|_| low.is_below(&unit)) {
                let (quotient, remainder) = high.div_rem(&smaller);
                return (whole.plus(&quotient), remainder.times(&unit).plus(&low));
            }
        }
        let remainder = Self::atom(Atom::Remainder(Rc::new(rest.clone()), divisor.clone()));
        (whole.plus(&Self::atom(rest.quotient(divisor))), remainder)
    }

    pub fn is_below(&self, limit: &Size) -> bool {
        self.bound().never_exceeds(limit)
    }

    /// A size that it is always below. Terms are taken as digits, least significant first.
    fn bound(&self) -> Size {
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_by_key(|(_, scale)| scale.upper());
        terms
            .into_iter()
            .fold(1.into(), |bound: Size, (atom, scale)| {
                let digit = scale * &atom.bound();
                if digit.constant().is_none() && bound.never_exceeds(scale) {
                    return digit;
                }
                let most = scale.upper().saturating_mul(atom.bound().upper() - 1);
                bound.upper().saturating_add(most).into()
            })
    }

    /// `(high, low)` such that this is `high * unit + low`.
    fn separate(&self, unit: &Size) -> (Self, Self) {
        let (mut high, mut low) = (Vec::new(), Vec::new());
        for (atom, scale) in self.terms.iter().cloned() {
            match (
                scale.exact_div(unit),
                &atom,
                scale.constant().zip(unit.constant()),
            ) {
                (Some(scale), ..) => high.push((atom, scale)),
                (None, Atom::One, Some((value, unit))) => {
                    high.push((Atom::One, (value / unit).into()));
                    low.push((Atom::One, (value % unit).into()));
                }
                _ => low.push((atom, scale)),
            }
        }
        (Self::sum(high), Self::sum(low))
    }

    fn quotient(&self, divisor: &Size) -> Atom {
        match &self.terms[..] {
            [(Atom::Quotient(inner, first), scale)] if scale.is(1) => {
                Atom::Quotient(inner.clone(), first * divisor)
            }
            _ => Atom::Quotient(Rc::new(self.clone()), divisor.clone()),
        }
    }

    fn atom(atom: Atom) -> Self {
        let vanishes = atom.bound().is(1);
        Self::sum([(atom, u64::from(!vanishes).into())])
    }

    fn sum(terms: impl IntoIterator<Item = (Atom, Size)>) -> Self {
        let mut terms: Vec<_> = terms
            .into_iter()
            .filter(|(_, scale)| !scale.is(0))
            .collect();
        terms.sort();
        terms.dedup_by(|(atom, scale), (like, total)| {
            let sum = (atom == like).then(|| total.checked_add(scale)).flatten();
            sum.map(|sum| *total = sum).is_some()
        });
        // `x / d * d + x % d` is `x`.
        for (position, (atom, scale)) in terms.iter().enumerate() {
            if let Atom::Remainder(inner, divisor) = atom
                && let partner = (inner.quotient(divisor), scale * divisor)
                && let Some(other) = terms.iter().position(|term| *term == partner)
            {
                let joined = inner.times(scale).terms;
                let rest = terms
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| ![position, other].contains(at));
                return Self::sum(
                    rest.map(|(_, term)| term.clone())
                        .chain(joined)
                        .collect::<Vec<_>>(),
                );
            }
        }
        Self { terms }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::size::Variable;

    fn value(index: &Index, given: &[u64], variable: u64) -> u64 {
        let size = |size: &Size| size.evaluate(|_| variable);
        let term = |(atom, scale): &(Atom, Size)| {
            size(scale)
                * match atom {
                    Atom::Given(id, _) => given[*id],
                    Atom::Quotient(inner, by) => value(inner, given, variable) / size(by),
                    Atom::Remainder(inner, by) => value(inner, given, variable) % size(by),
                    Atom::One => 1,
                }
        };
        index.terms.iter().map(term).sum()
    }

    #[test]
    fn splitting_a_position_and_joining_it_again_cancels() {
        let sizes = [5.into(), Variable { id: 0, max: 8 }.into(), 6.into()];
        let flat = Index::given(0, &sizes.iter().product());
        let coordinates = flat.split(sizes.iter()).into_iter().zip(&sizes);
        let joined = coordinates.fold(Index::default(), |sum, (at, size)| {
            sum.times(size).plus(&at)
        });
        assert_eq!(joined, flat);
    }

    #[test]
    fn lanes_stay_a_vector_in_rows_of_a_multiple_of_four() {
        let columns = |width: u64| -> Vec<Index> {
            let lanes = Index::given(0, &1000.into()).lanes(4);
            lanes
                .iter()
                .map(|lane| lane.div_rem(&width.into()).1)
                .collect()
        };
        assert!(Index::vector(&columns(12)).is_some());
        assert!(Index::vector(&columns(10)).is_none());
    }

    #[test]
    fn simplified_division_agrees_with_arithmetic() {
        let n = Size::from(Variable { id: 0, max: 4 });
        let sizes = [
            1.into(),
            2.into(),
            3.into(),
            4.into(),
            12.into(),
            n.clone(),
            &n * &6.into(),
        ];
        for (bound, scale) in sizes.iter().flat_map(|a| sizes.iter().map(move |b| (a, b))) {
            let sum = Index::given(0, &5.into())
                .times(scale)
                .plus(&Index::given(1, bound));
            for (index, divisor) in sum
                .lanes(2)
                .iter()
                .flat_map(|a| sizes.iter().map(move |b| (a, b)))
            {
                let (quotient, remainder) = index.div_rem(divisor);
                for (n, row) in (1..=4).flat_map(|n| (0..5).map(move |row| (n, row))) {
                    for column in 0..bound.evaluate(|_| n) {
                        let at = |index| value(index, &[row, column], n);
                        let by = divisor.evaluate(|_| n);
                        assert_eq!(
                            (at(&quotient), at(&remainder)),
                            (at(index) / by, at(index) % by)
                        );
                        assert!(at(&quotient) < quotient.bound().evaluate(|_| n));
                    }
                }
            }
        }
    }
}
