//! Turns the IR's hints into identifiers.

use std::collections::{HashMap, HashSet};

/// The lower-case words that a variable must not be: C++'s, and those that printed code uses.
const RESERVED: &str = "\
    alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t \
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval \
    constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit \
    export extern false float for friend goto if inline int linux long mutable namespace new \
    noexcept not not_eq nullptr offsetof operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof union unix \
    unsigned using virtual void volatile wchar_t while xor xor_eq \
    bool2 bool4 char2 char4 double2 double_4 float2 float4 int2 int4 longlong2 longlong_4 short2 \
    short4 uchar2 uchar4 uint2 uint4 ushort2 ushort4 \
    ceil ceilf cos cosf erf erff exp expf expm1 expm1f fabs fabsf floor floorf fma fmaf fmod fmodf \
    log log1p log1pf logf max min parameters pow powf rint rintf sin sinf sqrt sqrtf tanh tanhf \
    trunc truncf";

/// The names of the prelude's functions start with these.
const RESERVED_PREFIXES: [&str; 6] = [
    "exact_",
    "wrapping_",
    "saturating_",
    "nan_",
    "widen_",
    "narrow_",
];

/// The identifiers in use.
#[derive(Clone)]
pub(super) struct Names {
    taken: HashSet<String>,
    /// The last number put after each stem.
    counts: HashMap<String, usize>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            taken: RESERVED.split(' ').map(String::from).collect(),
            counts: HashMap::new(),
        }
    }
}

impl Names {
    /// A new identifier that resembles `hint`.
    pub fn unique(&mut self, hint: &str) -> String {
        let mut stem = identifier(hint);
        if RESERVED_PREFIXES.iter().any(|p| stem.starts_with(p)) {
            stem.insert_str(0, "v_");
        }
        let mut name = stem.clone();
        let count = self.counts.entry(stem.clone()).or_default();
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }
}

/// The letters and digits of `hint`. In lower case they avoid macros and CUDA's `camelCase` names.
pub(super) fn identifier(hint: &str) -> String {
    let words = hint.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = words.join("_").to_ascii_lowercase();
    match name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        true => name,
        false => format!("v{name}"),
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_are_unique_valid_and_unreserved() {
        let mut names = Names::default();
        let hints = [
            "x", "x", "x_1", "int", "expf", "9 a;", "", "nan_max", "NULL",
        ];
        let expected = [
            "x",
            "x_1",
            "x_1_1",
            "int_1",
            "expf_1",
            "v9_a",
            "v",
            "v_nan_max",
            "null",
        ];
        assert_eq!(hints.map(|hint| names.unique(hint)), expected);
    }
}
