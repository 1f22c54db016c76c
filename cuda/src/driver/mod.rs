//! BOOTSTRAP: signatures only.
#![allow(missing_docs, unused_variables)]
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{reason}; {remedy}")]
    Unavailable { reason: String, remedy: String },
    #[error("NVRTC could not compile the kernel: {0}")]
    Compile(String),
}
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Card {
    pub name: String,
    pub memory_bytes: u64,
    pub compute_capability: (u32, u32),
    pub driver: String,
}
/// The bare `Backend`: `Cuda::open(ordinal)`, and `.without_library()` for our own matmul.
pub struct Cuda;
/// The cards, by ordinal. An error unless `open` can work.
pub fn cards() -> Result<Vec<Card>, Error> {
    Err(Error::Unavailable {
        reason: "no NVIDIA driver was found".into(),
        remedy: "install it".into(),
    })
}
pub fn open(ordinal: usize) -> Result<lockstep_core::Device, Error> {
    Err(cards().unwrap_err())
}
/// Compiles with NVRTC and no GPU, to a CUBIN. `Unavailable` if NVRTC is missing.
pub fn compile(source: &str) -> Result<Vec<u8>, Error> {
    Err(cards().unwrap_err())
}
