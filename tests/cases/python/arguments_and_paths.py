"""argparse, json and the handling of paths."""

import argparse
import json
import os.path
from pathlib import Path

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--batch-size", "-b", type=int, default=64, metavar="N", help="size")
parser.add_argument("--lr", type=float, default="1e-3")
parser.add_argument("--dry-run", action="store_true")
parser.add_argument("--sizes", type=int, nargs="+", default=[1])
parser.add_argument("--mode", choices=["a", "b"], action="append")
parser.add_argument("-v", action="count", default=0)
parser.add_argument("file", nargs="?", default="in.txt")
print(parser.parse_args())
print(vars(parser.parse_args("x -b8 --lr=-0.5 --dry --sizes 1 -2 --mode a --mode b -vv".split())))
print(parser.parse_known_args(["--other", "--lr", "2"])[1])
for words in ["--lr x", "--mode c", "--lr", "a b"]:
    try:
        parser.parse_args(words.split())
    except SystemExit as stop:
        print(words, stop.code)

document = {"b": [1, 2.5, None, True], "a": {"é😀\n": (), "inf": float("inf")}}
print(json.dumps(document), json.loads(json.dumps(document)), json.dumps({1: "é"}, ensure_ascii=False))
print(json.dumps(document, indent=2, sort_keys=True), json.loads(' [ -1e2 , "\\u0041\\/" ] '))
for text in ["", "[1,]", '{"a" 1}', "1 2", "[1 2]"]:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        print(error)

print(os.path.join("a", "b/", "c.txt"), os.path.join("a", "/b"), os.path.split("/a"), os.path.dirname("a"))
print(os.path.splitext("a.b/c.tar.gz"), os.path.splitext(".rc"), os.path.normpath("a/../../b/./c/"))
path = Path("data") / "train" / "x.npy"
print(path, [path.parent], path.stem, path.suffix, path.parts, path.with_suffix(".pt"), path.exists())
print(Path(__file__).read_text().splitlines()[0], os.path.isfile(__file__), os.environ.get("NO_SUCH", 1))
try:
    open("no/such/file")
except FileNotFoundError as error:
    print(error)

import json

for text in ['{"a": [1, -0, 2.50, 1E3, "\\u00e9\\n\\ud83d\\ude00é"], "a": {}, "b": [[], null]}', "-3.4028234663852886e+38", " NaN ", "[1,]", "01", "1.", "1e", '"\\u+123"', '"a\tb"', '{"a" 1}', "[1] 2", "-", "+1", "inf"]:
    try:
        print(json.loads(text))
    except ValueError:
        print("refused", end=" ")
