#!/usr/bin/env python3
"""Times a workload under TensorFlow.js or jax-js, and prints the line that time_pytorch.py does.

PyTorch loads the file, and its tensors are served to the page in peers/, which has a version of the
step for each library and chooses one by the file's name. LOCKSTEP_BROWSER names the Chromium.
"""

import argparse
import contextlib
import json
import os
import queue
import runpy
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import torch

from plan import PEERS

PAGE = Path(__file__).resolve().with_name("peers") / "dist"
START_SECONDS = 60

# As src/cli/engine/browser/chromium.rs starts it for Lockstep.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FLAGS = (
    "--headless",
    "--enable-unsafe-webgpu",
    "--enable-webgpu-developer-features",
    "--no-first-run",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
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


def inputs_of(workload: Path) -> dict[str, bytes]:
    """A file for each of a workload's tensors, and their list. Neither library has int64."""
    files, listed = {}, {}
    for name, value in runpy.run_path(str(workload)).items():
        if isinstance(value, torch.Tensor):
            dtype = "float32" if value.is_floating_point() else "int32"
            files[f"{name}.bin"] = value.detach().cpu().numpy().astype(dtype).tobytes()
            listed[name] = {"shape": list(value.shape), "dtype": dtype}
    return files | {"inputs.json": json.dumps(listed).encode()}


class Server(ThreadingHTTPServer):
    """Gives the page its files, and hears its news, under a path that only Chromium is told."""

    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = files
        self.prefix = f"/{secrets.token_hex(16)}/"
        self.news: queue.Queue[dict[str, Any]] = queue.Queue()
        # The page waits for the answer to each piece of news.
        self.answers = threading.Semaphore(0)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}{self.prefix}index.html"


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        name = self.path.removeprefix(self.server.prefix)
        if name not in self.server.files:
            return self.send_error(404)
        kinds = {".html": "text/html", ".js": "text/javascript"}
        self.reply(self.server.files[name], kinds.get(Path(name).suffix))

    def do_POST(self) -> None:
        if self.path != f"{self.server.prefix}news":
            return self.send_error(404)
        self.server.news.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.answers.acquire()
        self.reply(b"", None)

    def reply(self, body: bytes, kind: str | None) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind or "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        # An isolated page gets a finer clock.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing."""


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


def follow(server: Server, browser: subprocess.Popen[bytes], args: argparse.Namespace) -> Any:
    """Answers the page until it has a timing."""
    deadline: float | None = time.monotonic() + START_SECONDS
    while True:
        try:
            news = server.news.get(timeout=1)
        except queue.Empty:
            if browser.poll() is not None:
                raise RuntimeError(f"the browser ended early ({browser.returncode})") from None
            if deadline and time.monotonic() > deadline:
                raise RuntimeError(f"the page found no adapter in {START_SECONDS} s") from None
            continue
        match news:
            case {"kind": "started", "device": device, "software": software}:
                deadline = None
                print(f"{args.library}: using {device}", file=sys.stderr, flush=True)
                if software and not args.allow_software:
                    raise RuntimeError("that is no GPU; --allow-software would accept it")
            case {"kind": "ready"} if args.turn:
                print("ready", flush=True)
                input()
            case {"kind": "failed", "message": message}:
                raise RuntimeError(message)
            case {"kind": "finished", "timing": timing}:
                return timing
        server.answers.release()


def measure(args: argparse.Namespace) -> Any:
    if not PAGE.is_dir():
        raise RuntimeError(f"there is no page in {PAGE}; `cargo xtask bundle` builds it")
    page = {file.name: file.read_bytes() for file in PAGE.iterdir()}
    server = Server(page | inputs_of(args.file))
    with chromium(f"{server.url}#{args.library}/{args.file.stem}") as browser:
        return follow(server, browser, args)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--allow-software", action="store_true", help="accept SwiftShader")
    parser.add_argument("--turn", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("library", choices=PEERS)
    parser.add_argument("file", type=Path)
    args = parser.parse_args()
    # So that the browser is cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        result = measure(args)
    except (OSError, RuntimeError) as error:
        result = {"error": str(error)}
    print(json.dumps({"workload": args.file.stem, "mode": args.library, **result}), flush=True)
    if args.turn and "error" not in result:
        print(json.dumps({"peak_device_bytes": None}), flush=True)
    return 1 if "error" in result else 0


if __name__ == "__main__":
    sys.exit(main())
