//! The operators, a file for each family: compositions of primitives, with their gradients.
//!
//! An operator checks its operands, builds its result from values with [`algebra`] and
//! [`movement`], and records how gradients flow back. A rule may leave a gradient broadcast or in
//! another type, since the backward pass sums and converts it to fit its input.

/// Makes this module's functions of two operands into methods.
macro_rules! binary_methods {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        impl Tensor {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self> {
                $name(&self.into(), &other.into())
            }
        )*}
    };
}

mod algebra;
pub(crate) mod arithmetic;
mod bounds;
mod choose;
mod gather;
mod join;
pub(crate) mod logic;
mod matmul;
mod movement;
mod reduce;
mod softmax;
mod unary;
mod view;

pub use choose::highway;
