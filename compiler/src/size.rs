//! Sizes as the compiler sees them: constants, or parameters with bounds.

use std::iter::Product;
use std::ops::Mul;

use smallvec::SmallVec;

/// A number in `1..=max` that is known only when a plan runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variable {
    pub id: usize,
    pub max: u64,
}

/// A length or a stride: a constant times any number of variables.
///
/// Equal sizes are equal in every run. Unequal ones may still coincide.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Size {
    factor: u64,
    /// Sorted, and empty if the factor is zero.
    variables: SmallVec<[Variable; 1]>,
}

impl Size {
    pub fn factor(&self) -> u64 {
        self.factor
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Its value, if that is the same in every run.
    pub fn constant(&self) -> Option<u64> {
        self.variables.is_empty().then_some(self.factor)
    }

    pub fn is(&self, value: u64) -> bool {
        self.constant() == Some(value)
    }

    /// Its greatest value. Grids and buffers are sized by this.
    pub fn upper(&self) -> u64 {
        self.evaluate(|variable| variable.max)
    }

    pub fn evaluate(&self, value_of: impl Fn(&Variable) -> u64) -> u64 {
        let values = self.variables.iter().map(value_of);
        values.fold(self.factor, u64::saturating_mul)
    }

    /// Whether `divisor` divides it in every run.
    pub fn is_multiple_of(&self, divisor: u64) -> bool {
        self.factor.is_multiple_of(divisor)
    }

    /// The quotient, if `divisor` divides it in every run.
    pub fn exact_div(&self, divisor: &Self) -> Option<Self> {
        if self.factor == 0 {
            return Some(self.clone());
        }
        if !self.is_multiple_of(divisor.factor) {
            return None;
        }
        let mut variables = self.variables.clone();
        for variable in &divisor.variables {
            variables.remove(variables.binary_search(variable).ok()?);
        }
        let factor = self.factor / divisor.factor;
        Some(Self { factor, variables })
    }

    /// The sum, if that is a size too.
    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        (self.variables == other.variables).then(|| Self {
            factor: self.factor.saturating_add(other.factor),
            variables: self.variables.clone(),
        })
    }

    /// Whether it is no greater than `other` in every run.
    pub fn never_exceeds(&self, other: &Self) -> bool {
        let mut unshared = other.variables.clone();
        let most = self.variables.iter().fold(self.factor, |most, variable| {
            match unshared.binary_search(variable) {
                Ok(shared) => {
                    unshared.remove(shared);
                    most
                }
                Err(_) => most.saturating_mul(variable.max),
            }
        });
        most <= other.factor
    }
}

impl From<u64> for Size {
    fn from(factor: u64) -> Self {
        let variables = SmallVec::new();
        Self { factor, variables }
    }
}

impl From<Variable> for Size {
    fn from(variable: Variable) -> Self {
        Self {
            factor: 1,
            variables: [variable].into(),
        }
    }
}

impl Mul for &Size {
    type Output = Size;

    fn mul(self, other: &Size) -> Size {
        let mut product = Size::from(self.factor.saturating_mul(other.factor));
        if product.factor != 0 {
            product.variables.extend_from_slice(&self.variables);
            product.variables.extend_from_slice(&other.variables);
            product.variables.sort_unstable();
        }
        product
    }
}

impl<'a> Product<&'a Size> for Size {
    fn product<I: Iterator<Item = &'a Size>>(sizes: I) -> Self {
        sizes.fold(Size::from(1), |product, size| &product * size)
    }
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
