//! Lists the common characters, a line each: the character, and then its name.

use std::ops::RangeInclusive;
use std::path::Path;

const COMMON: [RangeInclusive<char>; 6] = [
    ' '..='ÿ',
    'Α'..='ω',
    // Punctuation, superscripts and currencies.
    '\u{2000}'..='\u{20bf}',
    // Letters as symbols, fractions, arrows and mathematical operators.
    '\u{2100}'..='\u{22ff}',
    // Blocks and geometric shapes.
    '\u{2580}'..='\u{2606}',
    // Ticks and crosses.
    '\u{2713}'..='\u{2718}',
];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let line = |character| Some(format!("{character}{}\n", all::name(character)?));
    let list: String = COMMON.into_iter().flatten().filter_map(line).collect();
    let folder = std::env::var_os("OUT_DIR").unwrap_or_default();
    std::fs::write(Path::new(&folder).join("common.txt"), list)
}
