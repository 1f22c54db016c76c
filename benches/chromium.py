"""Starts a headless Chromium for a peer, as `lockstep bench --backend browser` does for itself."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# These must be the flags of src/cli/engine/browser/chromium.rs.
FLAGS = (
    "--headless",
    "--enable-unsafe-webgpu",
    "--enable-webgpu-developer-features",
    "--no-first-run",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
HARDWARE = (
    "--enable-gpu",
    "--ignore-gpu-blocklist",
    "--use-angle=vulkan",
    "--enable-features=Vulkan",
    "--disable-vulkan-surface",
)
SWIFTSHADER = (
    "--use-webgpu-adapter=swiftshader",
    "--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension",
)


@contextlib.contextmanager
def chromium(url: str) -> Iterator[subprocess.Popen[bytes]]:
    """A browser at `url`. If the block fails, the end of its log is shown."""
    named = os.environ.get("LOCKSTEP_BROWSER")
    program = next(filter(None, map(shutil.which, [named] if named else NAMES)), None)
    if program is None:
        raise RuntimeError("no Chromium was found; set LOCKSTEP_BROWSER to its path")
    # With no GPU, a Chromium that was told to use one never answers a request for an adapter.
    has_gpu = Path("/dev/nvidiactl").exists() or any(Path("/dev/dri").glob("renderD*"))
    flags = [*FLAGS, *(HARDWARE if has_gpu else SWIFTSHADER)]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    with (
        tempfile.TemporaryDirectory(prefix="peer-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [program, *flags, f"--user-data-dir={folder}/profile", url],
            env={**os.environ, "TMPDIR": folder},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
        ) as browser,
    ):
        try:
            yield browser
        except RuntimeError:
            log.seek(0)
            sys.stderr.writelines([line for line in log if "dbus" not in line][-4:])
            raise
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(browser.pid, signal.SIGKILL)
