//! Shows a download on standard error: its size, and then a bar.

use std::io::{self, Write};

use crate::cli::{interrupt, output};

const CELLS: u64 = 40;

/// A writer that counts what passes through it.
pub struct Progress<W> {
    file: W,
    received: u64,
    total: u64,
}

impl<W> Progress<W> {
    pub fn start(title: &str, total: u64, file: W) -> Self {
        output::note(&format!("downloading {title} ({})", size(total)));
        let progress = Self {
            file,
            received: 0,
            total,
        };
        progress.draw();
        progress
    }

    fn share_of(&self, whole: u64) -> usize {
        let share = (self.received * whole).checked_div(self.total);
        share.map_or(whole, |share| share.min(whole)) as usize
    }

    fn draw(&self) {
        let (bar, width) = ("#".repeat(self.share_of(CELLS)), CELLS as usize);
        output::warn(format!("\r[{bar:width$}] {:3}%", self.share_of(100)));
    }
}

impl<W: Write> Write for Progress<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        interrupt::check_io()?;
        let (shown, written) = (self.share_of(CELLS), self.file.write(bytes)?);
        self.received += written as u64;
        if self.share_of(CELLS) != shown {
            self.draw();
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl<W> Drop for Progress<W> {
    fn drop(&mut self) {
        output::warn("\n");
    }
}

fn size(bytes: u64) -> String {
    let units = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, unit)| bytes as f64 >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} bytes"),
    }
}
