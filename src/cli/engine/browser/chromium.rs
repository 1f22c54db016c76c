//! Starts and clears away a headless Chromium.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;

const FLAGS: [&str; 13] = [
    "--headless",
    "--enable-unsafe-webgpu",
    // Lets the page learn the adapter's name.
    "--enable-webgpu-developer-features",
    "--no-first-run",
    "--disable-breakpad",
    "--disable-extensions",
    // Uploads pass through shared memory, and a container's /dev/shm may hold only 64 MiB.
    "--disable-dev-shm-usage",
    // It has no business with any host but our server.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// The kind of WebGPU adapter to start Chromium with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    Hardware,
    SwiftShader,
}

impl Adapter {
    /// Those worth trying on this machine, best first. Where there is no GPU, a Chromium that was
    /// told to use one never answers a request for an adapter, so that is not even tried.
    pub fn candidates() -> &'static [Self] {
        let mut nodes = std::fs::read_dir("/dev/dri")
            .into_iter()
            .flatten()
            .flatten();
        let has_gpu = !cfg!(target_os = "linux")
            || Path::new("/dev/nvidiactl").exists()
            || nodes.any(|node| node.file_name().to_string_lossy().starts_with("renderD"));
        match has_gpu {
            true => &[Self::Hardware, Self::SwiftShader],
            false => &[Self::SwiftShader],
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Hardware if cfg!(target_os = "linux") => &[
                "--enable-gpu",
                "--ignore-gpu-blocklist",
                "--use-angle=vulkan",
                "--enable-features=Vulkan",
                "--disable-vulkan-surface",
            ],
            Self::Hardware => &["--enable-gpu"],
            Self::SwiftShader => &[
                "--use-webgpu-adapter=swiftshader",
                // SwiftShader's own way of zeroing workgroup memory makes a tiled matmul ten times
                // slower to compile and to run. Without it, the shader zeroes that memory itself.
                "--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension",
            ],
        }
    }
}

/// A running Chromium. Dropping it ends all its processes and removes all its files.
pub struct Chromium {
    child: Child,
    folder: TempDir,
}

impl Chromium {
    pub fn start(program: &Path, adapter: Adapter, url: &str) -> std::io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("lockstep-").tempdir()?;
        let mut profile = std::ffi::OsString::from("--user-data-dir=");
        profile.push(folder.path().join("profile"));
        let mut command = Command::new(program);
        command
            .args(FLAGS)
            .args(adapter.flags())
            .arg(profile)
            // What it keeps outside its profile must go when it is killed, too.
            .envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, folder.path())))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join("log"))?);
        #[cfg(unix)]
        {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            // Chromium's sandbox does not work for root, and it refuses to start with it.
            if rustix::process::geteuid().is_root() {
                command.arg("--no-sandbox");
            }
        }
        let child = command.arg(url).spawn()?;
        Ok(Self { child, folder })
    }

    /// Waits for it to end by itself.
    pub async fn exit(&mut self) -> std::io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// The last lines that it logged, each on a line of its own, to follow an error message.
    pub fn log_tail(&self) -> String {
        let log = std::fs::read(self.folder.path().join("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        // Without a desktop it complains of D-Bus all the time, to no effect.
        let lines: Vec<_> = log.lines().filter(|line| !line.contains("dbus")).collect();
        let last = &lines[lines.len().saturating_sub(5)..];
        last.iter().flat_map(|line| ["\n  ", line]).collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _already_ended = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _already_ended = self.child.kill().and_then(|()| self.child.wait());
        // Its other processes may take a moment to die, and still add a file.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.folder.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}
