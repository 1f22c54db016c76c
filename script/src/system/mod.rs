//! The host of a native process.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use lockstep_python::host::{Change, Contents, Entry, Host, Reader, Status, Stream, disk};

use crate::matplotlib::render::Figure;

/// The real file system, clock, environment and standard streams.
#[derive(Debug)]
pub struct SystemHost {
    started: Instant,
    /// Where figures that are shown go.
    gallery: OnceLock<PathBuf>,
}

impl Default for SystemHost {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            gallery: OnceLock::new(),
        }
    }
}

impl SystemHost {
    /// There is no window, so a figure is shown as a file in a new temporary folder.
    fn show(&self, figure: &Figure) -> io::Result<()> {
        let gallery = match self.gallery.get() {
            Some(gallery) => gallery,
            None => {
                let folder = tempfile::TempDir::with_prefix("lockstep-figures-")?;
                self.gallery.get_or_init(|| folder.keep())
            }
        };
        let path = gallery.join(format!("figure_{}.png", figure.number));
        let (is_new, image) = (!path.exists(), figure.to_png()?);
        lockstep_formats::replace_file(&path, &|file| file.write_all(&image))?;
        match is_new {
            true => writeln!(io::stderr(), "pyplot: see {}", path.display()),
            false => Ok(()),
        }
    }
}

impl Host for SystemHost {
    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        match stream {
            Stream::Out => io::stdout().write_all(text.as_bytes()),
            Stream::Error => io::stderr().write_all(text.as_bytes()),
        }
    }

    fn time(&self) -> f64 {
        let elapsed = SystemTime::UNIX_EPOCH.elapsed();
        elapsed.unwrap_or_default().as_secs_f64()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(path).map_err(disk::name_loop)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(path, bytes).map_err(disk::name_loop)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let file = fs::File::options().append(true).create(true).open(path);
        file.map_err(disk::name_loop)?.write_all(bytes)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        let metadata = fs::metadata(path).ok()?;
        Some(match metadata.is_dir() {
            true => Entry::Directory,
            false => Entry::File(metadata.len()),
        })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        fs::read_dir(path)
            .map_err(disk::name_loop)?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        match fs::symlink_metadata(path)?.file_type() {
            kind if kind.is_dir() => fs::remove_dir(path),
            #[cfg(windows)]
            kind if std::os::windows::fs::FileTypeExt::is_symlink_dir(&kind) => {
                fs::remove_dir(path)
            }
            _ => fs::remove_file(path),
        }
    }

    fn status(&self, path: &str, follow_links: bool) -> io::Result<Status> {
        disk::status(path, follow_links)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        Ok(fs::read_link(path)
            .map_err(disk::name_loop)?
            .to_string_lossy()
            .into_owned())
    }

    fn change(&self, path: &str, change: &Change) -> io::Result<()> {
        disk::change(path, change).map_err(disk::name_loop)
    }

    fn temporary_name(&self) -> io::Result<Option<String>> {
        let bits = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Some(format!("{bits:016x}")))
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn Reader>> {
        let file = fs::File::open(path).map_err(disk::name_loop)?;
        Ok(match file.metadata()?.is_file() {
            true => Box::new(io::BufReader::new(file)),
            // A pipe cannot seek.
            false => Box::new(io::Cursor::new(fs::read(path)?)),
        })
    }

    fn replace(&self, path: &str, contents: Contents) -> io::Result<()> {
        lockstep_formats::replace_file(path.as_ref(), contents)
    }

    fn plot(&self, figure: &str, path: Option<&str>) -> io::Result<()> {
        let figure: Figure = serde_json::from_str(figure)?;
        let Some(path) = path else {
            return self.show(&figure);
        };
        let image = match path.to_ascii_lowercase().ends_with(".svg") {
            true => figure.to_svg()?.into(),
            false => figure.to_png()?,
        };
        self.replace(path, &|file| file.write_all(&image))
    }

    fn monotonic_time(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn sleep(&self, seconds: f64) {
        std::thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    }

    fn flush(&self) -> io::Result<()> {
        io::stdout().flush()
    }

    fn read_line(&self) -> io::Result<String> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        Ok(line)
    }

    fn current_directory(&self) -> String {
        let directory = env::current_dir().unwrap_or_else(|_| ".".into());
        directory.to_string_lossy().into_owned()
    }

    fn environment(&self) -> Vec<(String, String)> {
        env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }
}
