//! How quantised weights lie in memory: in blocks of small whole codes, each block with its scale.
//!
//! All but [`Quantization::Affine`] are ggml's, byte for byte, so a GGUF file needs no converting.

/// A layout of blocks. Numbers in a block are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(non_camel_case_types, reason = "these are ggml's names")]
#[non_exhaustive]
pub enum Quantization {
    /// 32 codes of 4 bits, with a scale.
    Q4_0,
    /// The same, with a minimum too.
    Q4_1,
    /// 32 codes of 5 bits, with a scale.
    Q5_0,
    /// The same, with a minimum too.
    Q5_1,
    /// 32 signed bytes, with a scale.
    Q8_0,
    /// 256 codes of 4 bits. Each 32 have a scale and a minimum, which are quantised too.
    Q4_K,
    /// The same, with codes of 5 bits.
    Q5_K,
    /// 256 codes of 6 bits. Each 16 have a scale, which is quantised too.
    Q6_K,
    /// ONNX's `scale · (code - zero_point)`. A block is a float32 scale, a uint16 zero point, and
    /// then the unsigned codes in order, from the low bits of each byte up.
    Affine {
        /// 4 or 8.
        bits: u8,
        /// The codes in a block: a multiple of 4.
        block: u16,
    },
}

/// Where a block keeps some of the bits of each code.
///
/// A `run` of bytes has the bits of so many codes at the bottom of each byte, those of as many
/// more above them, and so on up. Then comes the next run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub start: usize,
    pub bits: usize,
    pub run: usize,
}

/// What turns a block's codes into numbers.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// It starts with a float16 `d`, and a number is `d · (code - middle)`.
    Centred,
    /// The same, but a code is in two's complement.
    Signed,
    /// It starts with the float16 `d` and `m`, and a number is `d · code + m`.
    WithMinimum,
    /// It starts with the float16 `d` and `m`, and twelve bytes that give each 32 codes a 6-bit `s`
    /// and `t`. A number is `d · s · code - m · t`.
    NestedWithMinimum,
    /// It ends with a signed byte `s` for each 16 codes, and a float16 `d`. A number is
    /// `d · s · (code - middle)`.
    Nested,
    /// See [`Quantization::Affine`].
    ZeroPoint,
}

impl Quantization {
    /// The elements in a block.
    pub fn block_len(self) -> usize {
        match self {
            Self::Q4_K | Self::Q5_K | Self::Q6_K => 256,
            Self::Affine { block, .. } => block.into(),
            _ => 32,
        }
    }

    /// The bytes of a block, which are an even number.
    pub fn block_bytes(self) -> usize {
        let scales = match self.scaling() {
            Scaling::Centred | Scaling::Signed => 2,
            Scaling::WithMinimum => 4,
            Scaling::ZeroPoint => 6,
            Scaling::NestedWithMinimum => 16,
            Scaling::Nested => 18,
        };
        scales + self.block_len() * self.bits() / 8
    }

    /// Whether its fields are as they are said to be.
    pub fn is_valid(self) -> bool {
        !matches!(self, Self::Affine { bits, block }
            if !matches!(bits, 4 | 8) || block == 0 || !block.is_multiple_of(4))
    }
}

#[doc(hidden)]
impl Quantization {
    /// The bits of a code.
    pub fn bits(self) -> usize {
        self.planes().map(|plane| plane.bits).sum()
    }

    /// From a code's low bits up.
    pub fn planes(self) -> impl Iterator<Item = Plane> {
        let (low, high) = match self {
            Self::Q4_0 => ([2, 4, 16], None),
            Self::Q4_1 => ([4, 4, 16], None),
            Self::Q5_0 => ([6, 4, 16], Some([2, 1, 1])),
            Self::Q5_1 => ([8, 4, 16], Some([4, 1, 1])),
            Self::Q8_0 => ([2, 8, 1], None),
            Self::Q4_K => ([16, 4, 32], None),
            Self::Q5_K => ([48, 4, 32], Some([16, 1, 32])),
            Self::Q6_K => ([0, 4, 64], Some([128, 2, 32])),
            Self::Affine { bits, .. } => ([6, bits.into(), 1], None),
        };
        let planes = std::iter::once(low).chain(high);
        planes.map(|[start, bits, run]| Plane { start, bits, run })
    }

    pub fn scaling(self) -> Scaling {
        match self {
            Self::Q4_0 | Self::Q5_0 => Scaling::Centred,
            Self::Q8_0 => Scaling::Signed,
            Self::Q4_1 | Self::Q5_1 => Scaling::WithMinimum,
            Self::Q4_K | Self::Q5_K => Scaling::NestedWithMinimum,
            Self::Q6_K => Scaling::Nested,
            Self::Affine { .. } => Scaling::ZeroPoint,
        }
    }
}
