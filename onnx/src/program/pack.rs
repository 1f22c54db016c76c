//! Lays a quantised matrix out as core's blocks, which a product expands as it reads them.
//!
//! The node is then given a float tensor in the place of its codes. A weight that does not fit
//! those blocks is left as it is, and the operator expands it in each run.

use lockstep_core::{DType, Device, HostData, Quantization, Shape, Tensor};

use crate::error::{LoadError, Result};
use crate::file::{ElementType, StoredTensor, Weights};
use crate::ops::Attributes;

/// The blocks for a matrix whose scales allow any. Each takes six bytes besides its codes.
const BLOCKS: [usize; 3] = [128, 64, 32];

/// Which of a node's inputs make up its weight.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    pub codes: usize,
    /// The integer products apply their scales to their sums.
    pub scales: Option<usize>,
    pub zero_points: usize,
}

impl Inputs {
    pub fn of(operator: &str) -> Option<Self> {
        let (codes, scales, zero_points) = match operator {
            "DequantizeLinear" => (0, Some(1), 2),
            "MatMulNBits" => (1, Some(2), 3),
            "MatMulInteger" | "DynamicQuantizeMatMul" => (1, None, 3),
            "MatMulIntegerToFloat" => (1, None, 5),
            "QAttention" => (1, None, 7),
            "QLinearMatMul" => (3, None, 5),
            _ => return None,
        };
        Some(Self {
            codes,
            scales,
            zero_points,
        })
    }
}

/// A weight's tensors, which are still in their files.
pub(super) struct Stored<'a> {
    pub codes: &'a StoredTensor,
    pub scales: Option<&'a StoredTensor>,
    pub zero_points: Option<&'a StoredTensor>,
}

/// How a matrix is cut into lines, and those into blocks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Layout {
    lines: usize,
    blocks: usize,
    block: usize,
    bits: usize,
    /// Whether the lines are the matrix's columns.
    is_transposed: bool,
    /// How far apart the scales of two lines are, and those of two blocks. Then the zero points.
    scale_strides: [usize; 2],
    zero_strides: [usize; 2],
    /// Where none is given, as a number with no sign.
    zero_point: u8,
}

impl Stored<'_> {
    /// `None` if the weight does not fit core's blocks, or is not what its node says.
    pub fn layout(&self, operator: &str, node: &Attributes) -> Option<Layout> {
        let is_single = |it: &StoredTensor| {
            matches!(
                it.element.dtype(),
                Ok(DType::F32 | DType::F16 | DType::BF16)
            )
        };
        let is_typed = self.scales.is_none_or(is_single)
            && self
                .zero_points
                .is_none_or(|it| it.element == self.codes.element);
        let layout = match operator {
            _ if !is_typed => None,
            "MatMulNBits" => self.of_blocks(node),
            "DequantizeLinear" if node.has("output_dtype") => None,
            "DequantizeLinear" => {
                self.of_matrix(node.int("axis", 1).ok()?, node.int("block_size", 0).ok()?)
            }
            _ => self.of_matrix(1, 0),
        };
        layout.filter(|it| {
            it.format().is_some_and(Quantization::is_valid) && it.lines * it.blocks > 0
        })
    }

    fn of_blocks(&self, node: &Attributes) -> Option<Layout> {
        let (lines, block, bits) = (
            node.size("N").ok()?,
            node.size("block_size").ok()?,
            node.size_or("bits", 4).ok()?,
        );
        let blocks = node.size("K").ok()?.div_ceil(block);
        let per_byte = [4, 8].contains(&bits).then_some(8 / bits)?;
        let zeros = blocks.next_multiple_of(per_byte);
        let holds = |it: &StoredTensor, each: usize| {
            Some(it.shape().ok()?.numel()).filter(|&len| Some(len) == lines.checked_mul(each))
        };
        holds(self.codes, blocks * block / per_byte)?;
        holds(self.scales?, blocks)?;
        self.zero_points
            .map_or(Some(0), |it| holds(it, zeros / per_byte))?;
        (self.codes.element.dtype() == Ok(DType::U8)).then_some(Layout {
            lines,
            blocks,
            block,
            bits,
            is_transposed: false,
            scale_strides: [blocks, 1],
            zero_strides: [zeros, 1],
            zero_point: 1 << (bits - 1),
        })
    }

    /// For parameters along `axis`, one for each `block` if that is not zero.
    fn of_matrix(&self, axis: i64, block: i64) -> Option<Layout> {
        let (shape, element) = (self.codes.shape().ok()?, self.codes.element);
        let sizes: [usize; 2] = shape[..].try_into().ok()?;
        let bits = match element.dtype() {
            Ok(DType::U8 | DType::I8) => 8,
            _ => element.is_nibble().then_some(4)?,
        };
        let axis = (-2..2)
            .contains(&axis)
            .then_some(axis.rem_euclid(2) as usize)?;
        let along = if block == 0 { 1 - axis } else { axis };
        let (lines, length) = (sizes[1 - along], sizes[along]);
        let size = match block {
            0 => BLOCKS
                .into_iter()
                .find(|&size| length.is_multiple_of(size))?,
            _ => usize::try_from(block)
                .ok()
                .filter(|&size| length.is_multiple_of(size))?,
        };
        let blocks = length / size;
        let strides = |parameter: Option<&StoredTensor>| match parameter
            .map_or(Ok(Shape::default()), StoredTensor::shape)
            .ok()?
        {
            own if own.numel() == 1 => Some([0, 0]),
            own if block == 0 => (own == [lines]).then_some([1, 0]),
            own => (own == shape.with(along, blocks)).then_some([[1, lines], [blocks, 1]][along]),
        };
        Some(Layout {
            lines,
            blocks,
            block: size,
            bits,
            is_transposed: along == 0,
            scale_strides: strides(self.scales)?,
            zero_strides: strides(self.zero_points)?,
            zero_point: sign_bit(element),
        })
    }

    /// The matrix, in the type of its scales.
    pub fn pack(&self, layout: Layout, weights: &mut Weights, device: &Device) -> Result<Tensor> {
        let mut read = |it: &StoredTensor| weights.read(it).map(|array| array.data);
        let (codes, scales) = (read(self.codes)?, self.scales.map(&mut read).transpose()?);
        let zero_points = self.zero_points.map(&mut read).transpose()?;
        let (
            Layout {
                lines,
                blocks,
                block,
                bits,
                ..
            },
            sign,
        ) = (layout, sign_bit(self.codes.element));
        let code = |all: &[u8], at: usize| match bits {
            4 => (all[at / 2] >> (at % 2 * 4) & 15) ^ sign,
            _ => all[at] ^ sign,
        };
        let format = layout
            .format()
            .ok_or_else(|| LoadError::Invalid("a block is too long".into()))?;
        let mut places = (0..lines).flat_map(|line| (0..blocks).map(move |at| [line, at]));
        let mut fill = |buffer: &mut [u8]| {
            for (bytes, [line, at]) in buffer
                .chunks_exact_mut(format.block_bytes())
                .zip(&mut places)
            {
                let place = |strides: [usize; 2]| line * strides[0] + at * strides[1];
                let scale = scales
                    .as_ref()
                    .and_then(|all| all.get(place(layout.scale_strides)));
                let zero = zero_points
                    .as_ref()
                    .map(|all| code(all.bytes(), place(layout.zero_strides)));
                bytes[..4]
                    .copy_from_slice(&(scale.map_or(1.0, |it| it.to_f64()) as f32).to_le_bytes());
                bytes[4..6].copy_from_slice(&[zero.unwrap_or(layout.zero_point), 0]);
                let (first, step) = match layout.is_transposed {
                    true => (at * block * lines + line, lines),
                    false => ((line * blocks + at) * block, 1),
                };
                let (own, all) = (&mut bytes[6..], codes.bytes());
                if step == 1 && sign == 0 {
                    own.copy_from_slice(&all[first / (8 / bits)..][..own.len()]);
                    continue;
                }
                for at in 0..block {
                    own[at * bits / 8] |= code(all, first + at * step) << (at * bits % 8);
                }
            }
            Ok::<_, LoadError>(())
        };
        let matrix = Tensor::quantized(format, [lines, blocks * block], device, &mut fill)?;
        let matrix = matrix.to_dtype(scales.as_ref().map_or(DType::F32, HostData::dtype))?;
        Ok(if layout.is_transposed {
            matrix.t()?
        } else {
            matrix
        })
    }
}

impl Layout {
    fn format(&self) -> Option<Quantization> {
        let (bits, block) = (self.bits as u8, self.block.try_into().ok()?);
        Some(Quantization::Affine { bits, block })
    }
}

/// Flipping it in a signed code and in its zero point makes both unsigned, and keeps their
/// difference.
fn sign_bit(element: ElementType) -> u8 {
    match element {
        ElementType::INT4 => 0x08,
        _ if element.dtype() == Ok(DType::I8) => 0x80,
        _ => 0,
    }
}
