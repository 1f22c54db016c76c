//! Groups of settings that can gain members without breaking their users.

/// Defines a struct of settings, with defaults and a chainable setter for each field. The setter
/// of an optional one takes it with or without `Some`. `Name<N>` is generic over a number of
/// spatial axes, which is 2 by default.
macro_rules! options {
    ($(#[$doc:meta])* $name:ident $(<$axes:ident>)? {
        $($(#[$field_doc:meta])* $field:ident: $type:tt $(<$inner:ty>)? = $default:expr,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct $name $(<const $axes: usize = 2>)? {
            $($(#[$field_doc])* pub $field: $type $(<$inner>)?,)*
        }

        impl $(<const $axes: usize>)? Default for $name $(<$axes>)? {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $(<const $axes: usize>)? $name $(<$axes>)? {$(
            $(#[$field_doc])*
            #[must_use]
            pub fn $field(mut self, $field: options!(@argument $type $($inner)?)) -> Self {
                self.$field = $field.into();
                self
            }
        )*}
    };
    (@argument Option $inner:ty) => { impl Into<Option<$inner>> };
    (@argument $type:ty) => { $type };
}
