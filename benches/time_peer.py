#!/usr/bin/env python3
"""Times a workload under a browser library, and prints the line that time_pytorch.py does.

PyTorch loads the file, and its tensors are served to the page in peers/. For TensorFlow.js and
jax-js the page has a version of the step, which it chooses by the file's name. ONNX Runtime Web
(ort, or ort-capture with graph capture) gets the workload's `model`, whose arguments must be the
file's other tensors, in order. LOCKSTEP_BROWSER names the Chromium.
"""

import argparse
import json
import queue
import runpy
import secrets
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import torch

from chromium import chromium
from export_onnx import export
from plan import ORT_MODES, PEERS

PAGE = Path(__file__).resolve().with_name("peers") / "dist"
START_SECONDS = 60


def files_of(workload: Path, library: str) -> dict[str, bytes]:
    """A file for each of a workload's tensors, their list, and the model if the library takes one.

    Tensors travel as float32 or int32, which every library has.
    """
    variables = runpy.run_path(str(workload))
    tensors = {name: it for name, it in variables.items() if isinstance(it, torch.Tensor)}
    files, listed = {}, {}
    for name, tensor in tensors.items():
        dtype = "float32" if tensor.is_floating_point() else "int32"
        files[f"{name}.bin"] = tensor.detach().cpu().numpy().astype(dtype).tobytes()
        listed[name] = {"shape": list(tensor.shape), "dtype": dtype}
    if library in ORT_MODES:
        if not isinstance(variables.get("model"), torch.nn.Module):
            raise RuntimeError(f"{workload.name} has no `model` to export")
        files |= export(variables["model"], tensors)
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
        kinds = {".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm"}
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
    server = Server(page | files_of(args.file, args.library))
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
    except (ImportError, OSError, RuntimeError) as error:
        result = {"error": str(error)}
    print(json.dumps({"workload": args.file.stem, "mode": args.library, **result}), flush=True)
    if args.turn and "error" not in result:
        print(json.dumps({"peak_device_bytes": None}), flush=True)
    return 1 if "error" in result else 0


if __name__ == "__main__":
    sys.exit(main())
