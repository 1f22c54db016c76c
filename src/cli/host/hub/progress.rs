//! Shows a download on standard error: its size, and then at a terminal a bar.

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::process::output;

/// One bar serves all the tries for a file, and then makes way for the next file's.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(title: &str, total: u64) -> Self {
        output::note(&format!("downloading {title} ({})", size(total)));
        let style = ProgressStyle::with_template("[{bar:40}] {percent:>3}%, {eta} left");
        let style = style.expect("the template is valid").progress_chars("# ");
        Self(ProgressBar::new(total).with_style(style))
    }

    pub fn set(&self, bytes: u64) {
        self.0.set_position(bytes);
    }

    /// Takes the bar off the screen while `work` prints.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.force_draw();
        self.0.finish_and_clear();
    }
}

fn size(bytes: u64) -> String {
    let units = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, unit)| bytes as f64 >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} bytes"),
    }
}
