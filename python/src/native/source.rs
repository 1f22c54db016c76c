//! Where a module's Python is kept.
//!
//! A program has all of it inside, unless it is for wasm32 and has the feature `fetch-sources`.
//! Then [`module!`](crate::module) puts each file in a custom section, `python:CRATE:MODULE`, for
//! the build to move out of the program, and the first import asks for it by name.

use std::borrow::Cow;
use std::cell::RefCell;

use crate::builtins::exceptions::OS_ERROR;
use crate::object::{Exception, Result};

/// A [`NativeModule`](crate::NativeModule) whose Python is a file, which is found as
/// [`include_str`] finds it. A page fetches the file when a script first imports the module.
#[macro_export]
macro_rules! module {
    ($name:literal, $file:expr) => {
        $crate::detachable_module!($name, $file)
    };
}

/// As [`module!`](crate::module), for one that nearly every script needs. It is in a page's first load.
#[macro_export]
macro_rules! resident {
    ($name:literal, $file:expr) => {
        $crate::NativeModule::new($name).source(include_str!($file))
    };
}

#[cfg(not(all(target_arch = "wasm32", feature = "fetch-sources")))]
#[doc(hidden)]
#[macro_export]
macro_rules! detachable_module {
    ($name:literal, $file:expr) => {
        $crate::resident!($name, $file)
    };
}

#[cfg(all(target_arch = "wasm32", feature = "fetch-sources"))]
#[doc(hidden)]
#[macro_export]
macro_rules! detachable_module {
    ($name:literal, $file:expr) => {{
        #[allow(unsafe_code, reason = "a custom section is never loaded or run")]
        #[unsafe(link_section = concat!("python:", env!("CARGO_PKG_NAME"), ":", $name))]
        static _SOURCE: [u8; include_bytes!($file).len()] = *include_bytes!($file);
        // The linker takes a section only from an object file that it needs a symbol of.
        static NAME: &str = $name;
        $crate::NativeModule::new($name).fetched_source(&NAME)
    }};
}

/// Gives the Python of the module with this name, or says why it cannot.
type Fetch = Box<dyn Fn(&str) -> std::result::Result<String, String>>;

thread_local! {
    static FETCH: RefCell<Option<Fetch>> = const { RefCell::new(None) };
}

/// Says how this thread gets the Python that the feature `fetch-sources` leaves out of a program.
pub fn fetch_sources_with(fetch: Fetch) {
    FETCH.set(Some(fetch));
}

#[derive(Clone, Copy)]
pub(crate) enum ModuleSource {
    Embedded(&'static str),
    /// By this name.
    Fetched(&'static &'static str),
}

impl ModuleSource {
    /// A failure is no `ImportError`, which a script might take to mean that it must do without.
    pub fn text(self) -> Result<Cow<'static, str>> {
        let module = match self {
            Self::Embedded(text) => return Ok(text.into()),
            Self::Fetched(module) => module,
        };
        let fetched = FETCH.with_borrow(|fetch| match fetch {
            Some(fetch) => fetch(module),
            None => Err("this program has not called `fetch_sources_with`".into()),
        });
        let refuse = |why| Exception::new(&OS_ERROR, format!("cannot load {module}: {why}"));
        fetched.map(Cow::from).map_err(refuse)
    }
}
