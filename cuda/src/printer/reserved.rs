//! The names that mean something in CUDA C already.

use lockstep_core::ir::Names;

/// C++'s lower-case words, and those that printed code uses.
const WORDS: &str = "\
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
const PREFIXES: &[&str] = &[
    "approximate_",
    "exact_",
    "mma_",
    "wrapping_",
    "saturating_",
    "nan_",
    "widen_",
    "narrow_",
    "round_bf16",
];

pub(super) fn names() -> Names {
    Names::new(&[WORDS], PREFIXES)
}
