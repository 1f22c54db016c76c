//! Dropout. Its mask is a hash of each element's position and a key, in 32-bit arithmetic that is
//! exact on every device. So it fuses, is never stored, and changes with a parameter alone.

use crate::autodiff::Record;
use crate::graph::Value;
use crate::{DType, Device, Error, Generator, Operation, Result, Shape, Tensor};

/// How many of the hash's bits are compared with the probability.
const BITS: u32 = 24;

/// `x ^ (x >> count)`, shifting zeros in.
fn fold(x: Value, count: u32) -> Value {
    x.xor(x.shr(f64::from(count)).and(f64::from(u32::MAX >> count)))
}

/// Rounds of MurmurHash3's finaliser, with half of the key entering before each pair of them.
fn hash(positions: Value, key: u64) -> Value {
    [key as i32, (key >> 32) as i32]
        .into_iter()
        .fold(positions, |x, half| {
            let x = fold(&x + x.number(half), 16) * f64::from(0x85eb_ca6b_u32 as i32);
            fold(x, 13) * f64::from(0xc2b2_ae35_u32 as i32)
        })
}

impl Tensor {
    /// Zeroes each element with this `probability`, and scales the others to keep the mean.
    /// Masks follow `generator`'s seed and are the same on every device.
    #[track_caller]
    pub fn dropout(&self, probability: f64, generator: &mut Generator) -> Result<Self> {
        let _op = Operation::enter("dropout");
        self.dropped(self.shape().clone(), probability, generator)
    }

    /// [`Tensor::dropout`] of whole channels: one draw for each position of axes 0 and 1.
    #[doc(alias = "dropout2d")]
    #[track_caller]
    pub fn channel_dropout(&self, probability: f64, generator: &mut Generator) -> Result<Self> {
        let _op = Operation::enter("feature_dropout");
        let sizes = self.shape().iter().enumerate();
        let draws = sizes.map(|(axis, &size)| if axis < 2 { size } else { 1 });
        self.dropped(draws.collect(), probability, generator)
    }

    fn dropped(&self, draws: Shape, probability: f64, generator: &mut Generator) -> Result<Self> {
        let Some(dropout) = Dropout::draw(probability, generator, self)? else {
            return Ok(self.clone());
        };
        let mask = move |x: &Value| {
            x * x.number(dropout.scale) * dropout.kept(&x.device, &draws).cast(x.dtype)
        };
        let result = mask(&self.value());
        Ok(Record::new("MulBackward0").plain(self, mask).finish(result))
    }
}

/// One draw of a mask.
#[derive(Clone, Copy)]
pub(super) struct Dropout {
    key: u64,
    threshold: i32,
    /// What the elements that are kept are multiplied by.
    pub scale: f64,
}

impl Dropout {
    /// For elements like those of `input`. `None` if all are kept.
    pub fn draw(
        probability: f64,
        generator: &mut Generator,
        input: &Tensor,
    ) -> Result<Option<Self>> {
        if !(0.0..=1.0).contains(&probability) {
            let problem = format!("a probability must be from 0 to 1, not {probability}");
            return Err(Error::argument(problem));
        }
        if probability == 0.0 {
            return Ok(None);
        }
        input.expect_float()?;
        Ok(Some(Self {
            key: generator.next_key(),
            threshold: (probability * f64::from(1 << BITS)).round() as i32,
            scale: if probability < 1.0 {
                1.0 / (1.0 - probability)
            } else {
                0.0
            },
        }))
    }

    /// Whether each element of `shape` is kept. Each call makes nodes of its own, so that no two
    /// readers share them, and none is stored.
    pub fn kept(&self, device: &Device, shape: &Shape) -> Value {
        let positions = Value::iota(device, Value::index_type(shape.numel()), shape);
        let bits = hash(positions.cast(DType::I32), self.key).shr(f64::from(32 - BITS));
        bits.ge(bits.number(self.threshold - (1 << (BITS - 1))))
    }
}
