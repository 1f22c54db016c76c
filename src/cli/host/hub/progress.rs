//! Shows a download on standard error: its size, and then at a terminal a bar.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::process::{interrupt, output};

/// A writer to `file` that shows how many of `total` bytes have come, and that Ctrl+C cuts short.
pub fn show(title: &str, total: u64, file: impl Write) -> impl Write {
    output::note(&format!("downloading {title} ({})", size(total)));
    let style = ProgressStyle::with_template("[{bar:40}] {percent:>3}%");
    ProgressBar::new(total)
        .with_style(style.expect("the template is valid").progress_chars("# "))
        .with_finish(ProgressFinish::Abandon)
        .wrap_write(Interruptible(file))
}

struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        interrupt::check_io()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn size(bytes: u64) -> String {
    let units = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, unit)| bytes as f64 >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} bytes"),
    }
}
