//! Why a model cannot be loaded. What goes wrong in a run is `lockstep_core`'s error.

use std::io;

pub(crate) type Result<T, E = LoadError> = std::result::Result<T, E>;

/// Why a model cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes are not those of an ONNX file.
    #[error("it is not an ONNX file, or is truncated or damaged: {0}")]
    Damaged(String),
    /// The graph breaks one of ONNX's rules, or one of the reader's limits.
    #[error("the model is not valid: {0}")]
    Invalid(String),
    /// Operators, attributes and types that Lockstep lacks, all of them at once.
    #[error("the model needs what Lockstep does not have: {}", .0.join("; "))]
    Unsupported(Vec<String>),
    /// A file of weights beside the model is missing, too short, or outside the model's folder.
    #[error("cannot use the external data in {file:?}: {problem}")]
    ExternalData {
        /// As the model names it.
        file: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The device could not take a weight.
    #[error(transparent)]
    Tensor(#[from] lockstep_core::Error),
}

impl LoadError {
    pub(crate) fn damaged(problem: impl Into<String>) -> Self {
        Self::Damaged(problem.into())
    }

    pub(crate) fn external(file: &str, problem: impl ToString) -> Self {
        let (file, problem) = (file.into(), problem.to_string());
        Self::ExternalData { file, problem }
    }
}
