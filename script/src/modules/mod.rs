//! The standard modules, and the list of every module that comes with Lockstep.

mod math;

use crate::native::NativeModule;

/// Tables of modules. Each is compiled and run only when it is first imported.
static MODULES: &[&[&NativeModule]] = &[STANDARD];

static STANDARD: &[&NativeModule] = &[&math::MATH];

pub(crate) fn all() -> impl Iterator<Item = &'static NativeModule> {
    MODULES.iter().copied().flatten().copied()
}

pub(crate) fn find(name: &str) -> Option<&'static NativeModule> {
    all().find(|module| module.name == name)
}
