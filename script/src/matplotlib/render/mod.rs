//! Draws a figure that pyplot has laid out. Every host shows or saves the one SVG that this makes.

mod clip;
mod figure;
#[cfg(not(target_arch = "wasm32"))]
mod raster;
mod svg;

pub use figure::Figure;
