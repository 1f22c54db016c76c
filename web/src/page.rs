//! The host of a script in the playground.

use std::io;

use lockstep::script::{Entry, Host, MemoryHost, Stream};
use wasm_bindgen::prelude::*;

use crate::{Surroundings, thrown};

#[wasm_bindgen(typescript_custom_section)]
const PAGE: &str = "
/** The playground, as a script sees it. Paths are as the script wrote them. */
export interface Page {
  /** The files that are there at the start. */
  paths(): string[];
  size(path: string): number;
  read(path: string): Uint8Array;
  /** `bytes` is valid only until this returns. */
  write(path: string, bytes: Uint8Array, isAppended: boolean): void;
  remove(path: string): void;
  /** Shows a figure, which is JSON, and saves it if there is a path. */
  plot(figure: string, path: string | undefined): void;
  sleep(seconds: number): void;
  /** Hears of what the device did, as JSON. It must not call the module. */
  inspect(sight: string): void;
}";

#[wasm_bindgen]
extern "C" {
    /// The playground, as a script sees it.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Page")]
    pub type Page;

    #[wasm_bindgen(method)]
    fn paths(this: &Page) -> Vec<String>;
    #[wasm_bindgen(method)]
    fn size(this: &Page, path: &str) -> f64;
    #[wasm_bindgen(method, catch)]
    fn read(this: &Page, path: &str) -> Result<Vec<u8>, js_sys::Error>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &Page, path: &str, bytes: &[u8], is_appended: bool)
    -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method)]
    fn remove(this: &Page, path: &str);
    #[wasm_bindgen(method)]
    fn plot(this: &Page, figure: &str, path: Option<&str>);
    #[wasm_bindgen(method)]
    fn sleep(this: &Page, seconds: f64);
    #[wasm_bindgen(method)]
    pub(crate) fn inspect(this: &Page, sight: &str);
}

/// The page has the contents of the files, so one is fetched only if the script reads it, and one
/// that the script writes outlives a Stop.
pub(crate) struct PageHost {
    /// The folders, with an empty file in the place of each of the page's.
    tree: MemoryHost,
    page: Page,
}

impl PageHost {
    pub fn new(outside: Surroundings, page: Page) -> Self {
        let clock = outside.clone();
        let print = move |stream, text: &str| outside.print(text, stream == Stream::Error);
        let tree = MemoryHost::new(print, move || clock.now());
        for path in page.paths() {
            tree.add_file(&path, []);
        }
        Self { tree, page }
    }

    fn store(&self, path: &str, bytes: &[u8], is_appended: bool) -> io::Result<()> {
        self.tree.write(path, &[])?;
        self.page.write(path, bytes, is_appended).map_err(thrown)
    }
}

impl Host for PageHost {
    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        self.tree.print(stream, text)
    }

    fn time(&self) -> f64 {
        self.tree.time()
    }

    fn sleep(&self, seconds: f64) {
        self.page.sleep(seconds);
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.tree.read(path)?;
        self.page.read(path).map_err(thrown)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.store(path, bytes, false)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.store(path, bytes, true)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        Some(match self.tree.entry(path)? {
            Entry::File(_) => Entry::File(self.page.size(path) as u64),
            Entry::Directory => Entry::Directory,
        })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.tree.list(path)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.tree.create_directory(path)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.tree.remove(path).map(|()| self.page.remove(path))
    }

    fn plot(&self, figure: &str, path: Option<&str>) -> io::Result<()> {
        self.page.plot(figure, path);
        Ok(())
    }
}
