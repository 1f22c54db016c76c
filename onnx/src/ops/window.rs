//! The attributes that convolutions and pools share.

use lockstep_core::Result;

use super::Call;
use super::call::{ensure, lacks, size_of};

/// Calls the function, which is generic over the number of spatial axes, for this tensor's.
macro_rules! for_spatial_axes {
    ($x:expr, $function:ident $arguments:tt) => {
        match $x.rank() {
            3 => $function::<1> $arguments,
            4 => $function::<2> $arguments,
            5 => $function::<3> $arguments,
            rank => Err($crate::ops::call::lacks(format!("windows over a tensor of rank {rank}"))),
        }
    };
}
pub(super) use for_spatial_axes;

/// A window that slides over `N` axes.
pub(super) struct Window<const N: usize> {
    pub size: [usize; N],
    pub stride: [usize; N],
    pub dilation: [usize; N],
}

/// The attribute `name`, which has a size for each axis.
pub(super) fn per_axis<const N: usize>(c: &Call, name: &str, default: usize) -> Result<[usize; N]> {
    let mut sizes = [default; N];
    if let Some(given) = c.ints(name)? {
        ensure(
            given.len() == N,
            "its lists must have an entry for each spatial axis",
        )?;
        for (size, &given) in sizes.iter_mut().zip(given) {
            *size = size_of(given)?;
        }
    }
    Ok(sizes)
}

impl<const N: usize> Window<N> {
    pub fn of(c: &Call, size: [usize; N]) -> Result<Self> {
        let (stride, dilation) = (per_axis(c, "strides", 1)?, per_axis(c, "dilations", 1)?);
        let is_positive = ![size, stride, dilation].as_flattened().contains(&0);
        ensure(
            is_positive,
            "a window's sizes, strides and dilations must be positive",
        )?;
        let window = Self {
            size,
            stride,
            dilation,
        };
        (0..N).try_for_each(|axis| size_of(window.span(axis)).map(drop))?;
        Ok(window)
    }

    /// How many positions it covers.
    pub fn span(&self, axis: usize) -> i64 {
        (self.size[axis] as i64 - 1)
            .saturating_mul(self.dilation[axis] as i64)
            .saturating_add(1)
    }

    /// What goes before and after each of the axes of these `sizes`.
    pub fn padding(&self, c: &Call, sizes: &[usize]) -> Result<[(i64, i64); N]> {
        let needed = |axis: usize| {
            let (size, stride) = (sizes[axis], self.stride[axis]);
            let last = (size.div_ceil(stride) as i64 - 1) * stride as i64;
            (last + self.span(axis) - size as i64).max(0)
        };
        padding(c, std::array::from_fn(needed))
    }
}

/// The attribute `pads`, or with `auto_pad` each axis's `total` in two halves.
pub(super) fn padding<const N: usize>(c: &Call, total: [i64; N]) -> Result<[(i64, i64); N]> {
    match (c.text("auto_pad", "NOTSET")?, c.ints("pads")?) {
        ("SAME_UPPER", _) => Ok(total.map(|all| (all.div_euclid(2), all - all.div_euclid(2)))),
        ("SAME_LOWER", _) => Ok(total.map(|all| (all - all.div_euclid(2), all.div_euclid(2)))),
        ("VALID", _) | ("NOTSET" | "", None) => Ok([(0, 0); N]),
        ("NOTSET" | "", Some(pads)) => {
            ensure(
                pads.len() == 2 * N,
                "expected two widths for each spatial axis",
            )?;
            pads.iter()
                .try_for_each(|&width| size_of(width).map(drop))?;
            Ok(std::array::from_fn(|axis| (pads[axis], pads[axis + N])))
        }
        (other, _) => Err(lacks(format!("the padding {other:?}"))),
    }
}

/// As `Tensor::pad` takes them.
pub(super) fn last_first<T, const N: usize>(mut widths: [T; N]) -> [T; N] {
    widths.reverse();
    widths
}
