//! The public Rust API, which the compiler holds to this listing. Nothing here runs.
#![allow(
    dead_code,
    clippy::too_many_arguments,
    reason = "this only has to compile"
)]

/// Calls each function of a type or a module from one with its signature. Generics are in square
/// brackets, and `this` stands for `self`.
macro_rules! functions {
    ($owner:ident: $(
        fn $name:ident $([$($generics:tt)*])? ($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {
        const _: () = {$(
            fn $name $(<$($generics)*>)? ($($argument: $type),*) $(-> $result)? {
                $owner::$name($($argument),*)
            }
        )*};
    };
}

/// Reads each field as exactly its type.
macro_rules! fields {
    ($($owner:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(const _: fn($owner) = |value| {
            $(let _: *const $type = &raw const value.$field;)*
        };)*
    };
}

/// Makes each variant from all of its fields.
macro_rules! variants {
    ($($owner:ident::$variant:ident { $($field:tt: $type:ty),* $(,)? })*) => {
        $(const _: fn() -> $owner = || $owner::$variant { $($field: any::<$type>()),* };)*
    };
}

mod data;
mod functions;
mod tensor;
mod traits;
