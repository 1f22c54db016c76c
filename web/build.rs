//! Links the module with a larger stack, and with the relocations that `xtask/src/split` reads.

/// The parser and the compiler recurse over a script's syntax, and the default is only 1 MiB.
const STACK_BYTES: usize = 32 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
        println!("cargo::rustc-link-arg=--emit-relocs");
    }
}
