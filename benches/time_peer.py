#!/usr/bin/env python3
"""Times a workload under a browser library, and prints the line that time_pytorch.py does.

PyTorch loads the file, and its tensors are served to the page in peers/. For TensorFlow.js and
jax-js the page has a version of the step, which it chooses by the file's name. ONNX Runtime Web
(ort, or ort-capture with graph capture) gets the workload's `model`, whose arguments must be the
file's other tensors, in order. LOCKSTEP_BROWSER names the Chromium.
"""

import argparse
import json
import runpy
import signal
import sys
from pathlib import Path
from typing import Any

import torch

from export_onnx import export
from peer_page import PAGE, page_files, visit
from plan import ORT_MODES, PEERS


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


def measure(args: argparse.Namespace) -> Any:
    files = page_files(PAGE) | files_of(args.file, args.library)
    return visit(files, f"index.html#{args.library}/{args.file.stem}", args)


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
