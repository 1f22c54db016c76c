//! Decides which of a trace's sizes are parameters.
//!
//! A structure is first compiled for its exact sizes. If it then comes back with others, the ones
//! that changed become variables. Sizes that have moved in proportion share one, so that the
//! compiler still knows, say, that a tensor has 64 elements for each of its rows.

use super::SizeId;
use crate::size::{Size, Variable, gcd};

/// After this many misses, sizes vary however far apart they were.
const MISSES_OF_ANY_SIZE: usize = 3;
/// Idle threads cost less than a compilation, so while no size passes this,
const SMALL_SIZE: u64 = 1 << 20;
/// a lone variable's first bucket reaches up to this.
const WIDEST_FIRST_BUCKET: u64 = 1024;

/// The sizes that one plan serves: each of a trace's as a constant, or in terms of variables.
#[derive(Clone, PartialEq, Eq)]
pub struct Sizes {
    all: Vec<Size>,
    /// For each variable, a size that is a constant multiple of it alone, and its least value.
    sources: Vec<(usize, u64)>,
}

impl Sizes {
    /// Sizes that fit `now`, where `history` are those that this structure missed on before.
    ///
    /// Two unrelated uses of one structure, such as a small and a large product, stay constants:
    /// they would not share a bucket anyway.
    pub fn infer(now: &[u64], history: &[Vec<u64>]) -> Self {
        let mut sizes = Self::with_buckets_from(1, now, history);
        // Wide buckets of several variables would multiply, in grids that no one size stands for.
        if sizes.variable_count() != 1 {
            return sizes;
        }
        for floor in (1..=WIDEST_FIRST_BUCKET.ilog2()).map(|power| 1 << power) {
            let wider = Self::with_buckets_from(floor, now, history);
            let mut pairs = wider.all.iter().zip(&sizes.all);
            if pairs.any(|(new, old)| new.upper() > old.upper().max(SMALL_SIZE)) {
                break;
            }
            sizes = wider;
        }
        sizes
    }

    /// A bucket is the half below a power of two, or `1..=floor` for a value too small for that.
    fn with_buckets_from(floor: u64, now: &[u64], mut history: &[Vec<u64>]) -> Self {
        let close = |(&old, &new): (&u64, &u64)| old.max(new) / 2 <= old.min(new);
        let related = history.iter().any(|old| old.iter().zip(now).all(close));
        if !related && history.len() < MISSES_OF_ANY_SIZE {
            history = &[];
        }
        let values = |slot: usize| -> Vec<u64> {
            let past = history.iter().map(|old| old[slot]);
            [now[slot]].into_iter().chain(past).collect()
        };
        let mut varying: Vec<_> = (0..now.len())
            .filter(|&slot| history.iter().any(|old| old[slot] != now[slot]))
            .map(|slot| {
                let unit = values(slot).into_iter().fold(0, gcd);
                (now[slot] / unit, slot, unit)
            })
            .collect();
        varying.sort_unstable();

        let mut sizes = Self {
            all: now.iter().map(|&size| size.into()).collect(),
            sources: Vec::new(),
        };
        // Each variable, and each product of two, with its value in every run.
        let mut known: Vec<(Size, Vec<u64>)> = Vec::new();
        for (current, slot, unit) in varying {
            let values = values(slot);
            let multiple = |(size, of): &(Size, Vec<u64>)| {
                let factor = values[0] / of[0];
                let scaled = of.iter().map(|value| value.saturating_mul(factor));
                scaled
                    .eq(values.iter().copied())
                    .then(|| size * &factor.into())
            };
            sizes.all[slot] = known.iter().find_map(multiple).unwrap_or_else(|| {
                let (id, max) = (sizes.sources.len(), current.next_power_of_two().max(floor));
                let variable = Size::from(Variable { id, max });
                let least = if current > max / 2 { max / 2 + 1 } else { 1 };
                sizes.sources.push((slot, least));
                let own: Vec<_> = values.iter().map(|value| value / unit).collect();
                known.push((variable.clone(), own.clone()));
                let singles = known.iter().filter(|(size, _)| size.variables().len() == 1);
                let products = singles.map(|(size, of)| {
                    let product = of.iter().zip(&own).map(|(a, b)| a.saturating_mul(*b));
                    (size * &variable, product.collect())
                });
                known.extend(products.collect::<Vec<_>>());
                &variable * &unit.into()
            });
        }
        sizes
    }

    /// The variables' values that give `actual`, if there are any within their buckets.
    pub fn bind(&self, actual: &[u64]) -> Option<Vec<u64>> {
        let variables = self.sources.iter().map(|&(slot, least)| {
            let size = &self.all[slot];
            let value = actual[slot] / size.factor();
            (least..=size.variables()[0].max)
                .contains(&value)
                .then_some(value)
        });
        let variables: Vec<_> = variables.collect::<Option<_>>()?;
        let expected = self
            .all
            .iter()
            .map(|size| size.evaluate(|variable| variables[variable.id]));
        expected.eq(actual.iter().copied()).then_some(variables)
    }

    /// How many variables there are.
    pub fn variable_count(&self) -> usize {
        self.sources.len()
    }

    pub(crate) fn get(&self, id: SizeId) -> &Size {
        &self.all[id.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attention(length: u64) -> Vec<u64> {
        vec![0, 1, 64, length, 64 * length, 12 * length * length]
    }

    #[test]
    fn sizes_that_move_together_share_a_variable() {
        let sizes = Sizes::infer(&attention(10), &[attention(9)]);
        assert_eq!(sizes.get(SizeId(2)).constant(), Some(64));
        assert_eq!(sizes.bind(&attention(256)), Some(vec![256]));
        assert_eq!(sizes.bind(&attention(257)), None, "the next bucket");
        assert_eq!(sizes.bind(&[0, 1, 64, 11, 64 * 12, 12 * 121]), None);
    }

    #[test]
    fn large_sizes_have_a_bucket_for_each_power_of_two() {
        let sizes = Sizes::infer(&attention(601), &[attention(600)]);
        let fits = |length| sizes.bind(&attention(length)).is_some();
        assert_eq!([512, 513, 1024, 1025].map(fits), [false, true, true, false]);
    }

    #[test]
    fn several_variables_keep_narrow_buckets() {
        let sizes = Sizes::infer(&[0, 1, 6, 11], &[vec![0, 1, 5, 10]]);
        assert_eq!([2, 3].map(|id| sizes.get(SizeId(id)).upper()), [8, 16]);
    }

    #[test]
    fn a_distant_size_stays_a_constant_until_misses_pile_up() {
        assert_eq!(
            Sizes::infer(&attention(999), &[attention(9)]).variable_count(),
            0
        );
        let history = [9, 101, 9001].map(attention);
        assert_eq!(Sizes::infer(&attention(999), &history).variable_count(), 1);
    }
}
