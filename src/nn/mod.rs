//! The common layers, whose tensors have PyTorch's names, shapes and first values.
//!
//! A layer takes its tensors from [`Weights`], which either holds a file's or draws new ones. So one
//! constructor serves for a pretrained model and for training.
//!
//! ```
//! use lockstep::nn::{self, LayerNorm, Linear, Weights};
//! use lockstep::{DType, Device, Generator, Tensor};
//!
//! struct Head {
//!     norm: LayerNorm,
//!     output: Linear,
//! }
//!
//! impl Head {
//!     fn new(weights: &Weights) -> nn::Result<Self> {
//!         Ok(Self {
//!             norm: LayerNorm::new(&weights.at("norm"), 8, 1e-5)?,
//!             output: Linear::new(&weights.at("output"), 8, 2)?,
//!         })
//!     }
//!
//!     fn forward(&self, x: &Tensor) -> lockstep::Result<Tensor> {
//!         self.output.forward(&self.norm.forward(x)?)
//!     }
//! }
//!
//! let device = Device::cpu();
//! let drawn = Weights::random(Generator::new(0), &device);
//! let head = Head::new(&drawn)?;
//! assert!(drawn.tensors().keys().eq(["norm.bias", "norm.weight", "output.bias", "output.weight"]));
//!
//! let loaded = Weights::new(drawn.tensors());
//! let twin = Head::new(&loaded)?;
//! loaded.expect_all_used()?;
//! let x = Tensor::randn([3, 8], DType::F32, &device, &mut Generator::new(1))?;
//! assert_eq!(head.forward(&x)?.to_vec_blocking::<f32>()?, twin.forward(&x)?.to_vec_blocking::<f32>()?);
//! # Ok::<(), nn::Error>(())
//! ```

mod attention;
mod linear;
mod norm;
mod weights;

pub use attention::MultiheadAttention;
pub use linear::{Conv1d, Conv2d, Conv3d, Convolution, Embedding, Linear};
pub use norm::{BatchNorm, GroupNorm, LayerNorm, RmsNorm};
pub use weights::{Init, Weights};

use crate::Shape;

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a layer could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// No tensor has the name.
    #[error("there is no tensor {name:?}; the nearest names are {nearest:?}")]
    Missing { name: String, nearest: Vec<String> },
    /// A tensor does not suit its layer.
    #[error("{name:?} has the shape {found}, and the layer needs {wanted}")]
    Shape {
        name: String,
        found: Shape,
        wanted: Shape,
    },
    /// No layer has taken these tensors.
    #[error("no layer uses the tensors {0:?}")]
    Unused(Vec<String>),
    /// A layer's channels do not divide among its groups or heads.
    #[error("{channels} channels cannot be divided into {parts} equal parts")]
    Indivisible { channels: usize, parts: usize },
    /// A tensor could not be made.
    #[error(transparent)]
    Tensor(#[from] crate::Error),
}

/// The channels in each of `parts`.
fn share(channels: usize, parts: usize) -> Result<usize> {
    match channels.checked_rem(parts) {
        Some(0) => Ok(channels / parts),
        _ => Err(Error::Indivisible { channels, parts }),
    }
}
