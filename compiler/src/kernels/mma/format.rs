//! How operands become the half types that tensor cores multiply.
//!
//! A float32 is *split* into three bfloat16 parts, which hold its 24 bits exactly and have its whole
//! range, so nothing needs scaling. Of the nine products of parts, the three least are below
//! float32's rounding and are left out. Two float16 parts would need only three products, but lose
//! an element that is far smaller than others in its row.

use crate::graph::{DType, Precision};
use crate::ir::{
    Builder, COOPERATIVE_OPERAND_BYTES, COOPERATIVE_SUMS_BYTES, Expr, Intrinsic, MmaKind, Number,
    Storage, Unary, WARP,
};
use crate::{Capabilities, TensorCores};

/// The products of parts, by falling size. The first `1 + 2 + .. + n` are those of `n` parts.
const TERMS: [[usize; 2]; 6] = [[0, 0], [0, 1], [1, 0], [1, 1], [0, 2], [2, 0]];

/// The operands of one kernel, as a device's tensor cores take them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub cores: TensorCores,
    pub element: Storage,
    /// The elements that add up to one number.
    pub parts: u32,
}

impl Format {
    /// `None` if the device's tensor cores cannot multiply `dtype`, or would gain nothing.
    pub fn of(dtype: DType, precision: Precision, capabilities: &Capabilities) -> Option<Self> {
        let cores = capabilities.tensor_cores?;
        let (element, parts) = match (dtype, precision) {
            (DType::F16 | DType::BF16, _) => (dtype.into(), 1),
            (DType::F32, Precision::Reduced) => (Storage::BF16, 2),
            (DType::F32, Precision::Full) => (Storage::BF16, 3),
            _ => return None,
        };
        let format = Self {
            cores,
            element,
            parts,
        };
        let has_element = element == Storage::F16 || cores.kind != MmaKind::Cooperative;
        (has_element && 2 * format.terms().len() as u32 <= cores.speedup).then_some(format)
    }

    /// The parts of the left and the right that are multiplied, least first, so that the small
    /// products are not cut off beside the large one.
    pub(in crate::kernels) fn terms(self) -> impl ExactSizeIterator<Item = [usize; 2]> {
        TERMS
            .into_iter()
            .take((self.parts * (self.parts + 1) / 2) as usize)
            .rev()
    }

    /// Whether each tile's product is added up outside the tensor cores. They truncate as they add,
    /// which over a long sum is far more than float32's rounding.
    pub(in crate::kernels) fn promotes(self) -> bool {
        self.parts == 3
    }

    /// The chunks of workgroup memory for a kernel of so many threads, if `occupancy` of them are
    /// to share a multiprocessor. `from_registers` is whether a product's left side is ever there.
    pub(in crate::kernels) fn room(
        self,
        threads: u32,
        occupancy: u32,
        from_registers: bool,
    ) -> u32 {
        let operand = COOPERATIVE_OPERAND_BYTES * u32::from(from_registers);
        let bytes = match self.cores.kind {
            _ if self.cores.emulated => self.cores.shared_bytes - 16 * threads,
            MmaKind::Cooperative => (self.cores.shared_bytes)
                .saturating_sub(threads / WARP * (COOPERATIVE_SUMS_BYTES + operand)),
            // The driver keeps a KiB for each workgroup.
            _ => (self.cores.shared_bytes + 1024) / occupancy - 1024,
        };
        bytes / 16
    }

    /// For each part, the float32 `values` as words of two. They may be known to be `finite`.
    pub(in crate::kernels) fn pack(
        self,
        b: &mut Builder,
        values: &[Expr],
        finite: bool,
    ) -> Vec<Vec<Expr>> {
        let pack = match self.element {
            Storage::F16 => Intrinsic::PackF16,
            _ => Intrinsic::PackBF16,
        };
        let mut words = vec![Vec::new(); self.parts as usize];
        for pair in values.chunks(2) {
            let [low, high] = [0, 1].map(|half| self.split(b, &pair[half], finite));
            for ((words, low), high) in words.iter_mut().zip(low).zip(high) {
                words.push(b.define("pair", Expr::intrinsic(pack, &[low, high])));
            }
        }
        words
    }

    /// The parts of `x`, which all have its sign.
    ///
    /// An infinity or a NaN is in the last part alone. That meets only the other operand's first
    /// part, which is zero only if the whole is, so no product makes a NaN that float32 would not.
    fn split(self, b: &mut Builder, x: &Expr, finite: bool) -> Vec<Expr> {
        let (mut parts, mut rest, mut clamped) = (Vec::new(), x.clone(), x.clone());
        if self.parts > 1 && !finite {
            let negated_max = |x: &Expr| x.greater(f64::from(f32::MIN)).unary(Unary::Neg);
            clamped = b.define("clamped", negated_max(&negated_max(x)));
        }
        for _ in 1..self.parts {
            let top = (clamped.bitcast(Number::U32) & 0xffff_0000_u32).bitcast(Number::F32);
            let part = parts.push_mut(b.define("part", top));
            (rest, clamped) = (b.define("rest", rest - &*part), clamped - &*part);
        }
        parts.push(rest);
        parts
    }
}
