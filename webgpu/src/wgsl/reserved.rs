//! The names that mean something in WGSL already.

use lockstep_core::ir::Names;

/// The keywords and reserved words of the WGSL specification.
const RESERVED: &str = "\
    alias break case const const_assert continue continuing default diagnostic discard else enable \
    false fn for if let loop override requires return struct switch true var while \
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await \
    become binding_array cast catch class co_await co_return co_yield coherent column_major common \
    compile compile_fragment concept const_cast consteval constexpr constinit crate debugger \
    decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern \
    external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl \
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta \
    mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent \
    noncoherent noperspective null nullptr of operator package packoffset partition pass patch \
    pixelfragment precise precision premerge priv protected pub public readonly ref regardless \
    register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static \
    static_assert static_cast std subroutine super target template this thread_local throw trait \
    try type typedef typeid typename typeof union unless unorm unsafe unsized use using varying \
    virtual volatile wgsl where with writeonly yield";

/// The names that the printer uses itself, which a declaration would shadow.
const IN_USE: &str = "\
    abs array atomic bitcast bool ceil cos countLeadingZeros countOneBits exp exp2 f16 f32 floor fma i32 \
    log max min pow read read_write round select sin sqrt storage tanh trunc u32 uniform vec2 vec4 \
    vec3 workgroup group nth opaque parameters thread zero \
    subgroupShuffleXor subgroup_id subgroup_lane subgroup_size";

pub(super) fn names() -> Names {
    Names::new(&[RESERVED, IN_USE], &["coop"])
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn no_reserved_word_is_handed_out() {
        for word in naga::keywords::wgsl::RESERVED {
            assert_ne!(names().unique(word), *word);
        }
    }
}
