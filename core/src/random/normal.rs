//! Normal numbers, by the Box–Muller transform in PyTorch's two arrangements.
//!
//! The functions are `libm`'s, so that every platform draws the same bits.

use super::Generator;
use super::generator::{convert, digits};
use crate::{DType, HostData, Result};

/// Long runs are transformed in groups of this many, each half of which pairs with the other.
const GROUP: usize = 16;

impl Generator {
    /// `len` normal floats, as PyTorch draws them for a contiguous tensor.
    pub(crate) fn normal(
        &mut self,
        dtype: DType,
        len: usize,
        mean: f64,
        std: f64,
    ) -> Result<HostData> {
        if len < GROUP {
            return self.normal_strided(dtype, len, mean, std);
        }
        if dtype == DType::F64 {
            let transform = |a: f64, b: f64| {
                let radius = (-2.0 * libm::log(1.0 - a)).sqrt();
                let (sin, cos) = libm::sincos(std::f64::consts::TAU * b);
                (radius * cos * std + mean, radius * sin * std + mean)
            };
            return convert(self.in_groups(len, Self::unit_f64, transform)?, dtype);
        }
        let (mean, std, digits) = (mean as f32, std as f32, digits(dtype));
        let transform = |a: f32, b: f32| {
            let radius = (-2.0 * libm::logf(1.0 - a)).sqrt();
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU * b);
            (radius * cos * std + mean, radius * sin * std + mean)
        };
        let unit = |stream: &mut Self| stream.unit_f32(digits);
        convert(self.in_groups(len, unit, transform)?, dtype)
    }

    /// `len` normal floats, as PyTorch draws them for a short or strided tensor.
    pub(crate) fn normal_strided(
        &mut self,
        dtype: DType,
        len: usize,
        mean: f64,
        std: f64,
    ) -> Result<HostData> {
        let numbers = self.draw(len, |stream| stream.one_normal() * std + mean)?;
        convert(numbers, dtype)
    }

    fn one_normal(&mut self) -> f64 {
        self.spare_normal.take().unwrap_or_else(|| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * self.unit_f64());
            let radius = (-2.0 * libm::log1p(-self.unit_f64())).sqrt();
            self.spare_normal = Some(radius * sin);
            radius * cos
        })
    }

    /// A last group that is short is completed by drawing the final [`GROUP`] numbers afresh.
    fn in_groups<T: Copy>(
        &mut self,
        len: usize,
        unit: impl Fn(&mut Self) -> T,
        transform: impl Fn(T, T) -> (T, T),
    ) -> Result<Vec<T>> {
        let transform_group = |group: &mut [T]| {
            let (first, second) = group.split_at_mut(GROUP / 2);
            for (a, b) in first.iter_mut().zip(second) {
                (*a, *b) = transform(*a, *b);
            }
        };
        let mut numbers = self.draw(len, &unit)?;
        numbers.chunks_exact_mut(GROUP).for_each(transform_group);
        if !len.is_multiple_of(GROUP) {
            let last = &mut numbers[len - GROUP..];
            last.fill_with(|| unit(self));
            transform_group(last);
        }
        Ok(numbers)
    }
}
