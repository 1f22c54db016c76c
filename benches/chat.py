#!/usr/bin/env python3
"""Times a 4-bit Llama with random weights under Lockstep, wllama and transformers.js.

Each makes the same greedy calls. A prompt's rate is that of a long one followed by one token, and
decoding's is from the time that more tokens add after a short one. The first call of each kind
is left out, and the median of the others counts.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import random_llama
from peer_page import PAGE, page_files, visit

BACKENDS = "browser", "webgpu", "cuda"
ONNX_TYPES = {"transformers.js-q4": np.float32, "transformers.js-q4f16": np.float16}
ENGINES = "browser", "wllama", *ONNX_TYPES
SHORT_PROMPT = 16


def letters(count: int) -> str:
    return "".join(chr(ord("a") + at * at % 23) for at in range(count))


def prepare(folder: Path, args: argparse.Namespace) -> None:
    config = random_llama.config_of(args.shape)
    weights = random_llama.weights_of(config)
    random_llama.save(folder / "model", config, weights)
    convert = [args.lockstep, "convert", "model", "model.gguf", "--quantize", "q4_0"]
    subprocess.run(convert, cwd=folder, check=True)
    (folder / "model/model.safetensors").unlink()
    (folder / "model/onnx").mkdir()
    for engine in ONNX_TYPES.keys() & args.engines:
        model = random_llama.as_onnx(config, weights, ONNX_TYPES[engine])
        name = f"model/onnx/model_{engine.split('-')[1]}.onnx"
        (folder / name).write_bytes(model.SerializeToString())
    short = letters(SHORT_PROMPT)
    calls = [(letters(args.prompt), 1), (short, 1), (short, 1 + args.tokens)]
    (folder / "plan.json").write_text(json.dumps({"calls": calls, "repeats": 1 + args.repeats}))
    (folder / "turns.py").write_text(Path(__file__).with_name("chat_turns.py").read_text())


def measure(engine: str, folder: Path, args: argparse.Namespace) -> Any:
    if engine not in BACKENDS:
        stored = (file for file in folder.rglob("*") if file.is_file())
        files = {str(file.relative_to(folder)): file.read_bytes() for file in stored}
        page = argparse.Namespace(library=engine, allow_software=args.allow_software, turn=False)
        return visit(page_files(PAGE / "chat") | files, f"chat.html#{engine}", page)
    command = [args.lockstep, "run", "turns.py", "--backend", engine, "--stats"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return json.loads(run.stdout) | json.loads(run.stderr.splitlines()[-1])


def row(engine: str, timing: dict[str, Any], size: int, args: argparse.Namespace) -> str:
    prompt, first, whole = (statistics.median(times[1:]) for times in timing["seconds"])
    cells = [
        engine,
        f"{args.prompt / prompt:,.0f}",
        f"{args.tokens / (whole - first):,.0f}",
        f"{timing['loading']:.1f}" if "loading" in timing else "",
        f"{timing['peak_device_bytes'] / size:.2f}" if "peak_device_bytes" in timing else "",
        " ".join(timing["text"].split()[:4]),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--shape", choices=random_llama.SHAPES, default="smollm2-135m")
    add("--engines", nargs="+", choices=[*ENGINES, *BACKENDS[1:]], default=ENGINES)
    add("--prompt", type=int, default=512, help="the tokens of the long prompt")
    add("--tokens", type=int, default=128, help="the tokens to decode")
    add("--repeats", type=int, default=5)
    add("--lockstep", default="lockstep", help="the command")
    add("--allow-software", action="store_true", help="accept a CPU in place of a GPU")
    args, status = parser.parse_args(), 0
    with tempfile.TemporaryDirectory(prefix="chat-") as name:
        folder = Path(name)
        prepare(folder, args)
        size = (folder / "model.gguf").stat().st_size
        print(f"The GGUF file has {size:,} bytes.\n")
        print("| Engine | Prompt, tokens/s | Decoding | Loading, s | Memory/file | Its words |")
        print("| --- | ---: | ---: | ---: | ---: | --- |", flush=True)
        for engine in args.engines:
            try:
                print(row(engine, measure(engine, folder, args), size, args), flush=True)
            except RuntimeError as error:
                print(f"{engine}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
