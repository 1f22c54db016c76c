//! The built page: where it is, and which of its files a URL names.

use std::path::{Path, PathBuf};

/// The page that takes its script from this command.
pub const DRIVEN_PAGE: &str = "driven.html";

/// A folder that `cargo xtask web` built.
#[derive(Clone)]
pub struct Site(PathBuf);

impl Site {
    /// The one that `LOCKSTEP_WEB` names, or else the one in the checkout that we were built in.
    pub fn find() -> Result<Self, String> {
        let checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("web/dist");
        let folder = std::env::var_os("LOCKSTEP_WEB").map_or_else(checkout, PathBuf::from);
        if folder.join(DRIVEN_PAGE).is_file() {
            return Ok(Self(folder));
        }
        Err(format!(
            "there is no built page in {}; run `cargo xtask web` in Lockstep's checkout, \
             or set LOCKSTEP_WEB to a copy of its web/dist",
            folder.display()
        ))
    }

    /// A file's media type and contents. Only a plain name can match, so nothing outside can.
    pub fn file(&self, name: &str) -> Option<(&'static str, Vec<u8>)> {
        let (stem, extension) = name.split_once('.')?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let media_type = match extension {
            _ if !stem.bytes().all(is_plain) => return None,
            "css" => "text/css",
            "html" => "text/html; charset=utf-8",
            "js" => "text/javascript",
            "wasm" => "application/wasm",
            _ => return None,
        };
        Some((media_type, std::fs::read(self.0.join(name)).ok()?))
    }
}
