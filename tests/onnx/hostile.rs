//! A model that lies, or that Lockstep cannot run, is refused quickly, in little memory and by name.

use std::fs;
use std::os::unix::fs::symlink;

use lockstep::Device;
use lockstep::onnx::Session;

use super::folder_of;
use crate::support::{Outcome, Test, finish_after};

pub fn tests() -> Vec<Test> {
    tests![a_lying_model_is_refused, external_data_stays_in_the_folder]
}

const MODELS: &str = r#"
from _onnx import header
def lying(name, nodes, weights=(), more=b""):
    save(name + ".onnx", model(graph(nodes, [], [port("y")], weights), more=more))
use, row = [node("y = Relu w")], normal(1000)
lying("empty", [])
save("text.onnx", b"version https://git-lfs.github.com/spec/v1\n")
save("long.onnx", bytes([58, 255, 255, 255, 255, 15, 0]))
lying("vast", use, [header("w", "float32", [10**6, 10**6]) + field(9, bytes(4))])
lying("negative", use, [header("w", "float32", [-1])])
lying("cycle", [node("y = Relu z"), node("z = Relu y")])
lying("lacking", [node("a = Det w"), node("b = ms:MoE a"), node("y = Relu b", slope=1)], [tensor("w", row)])
save("w.bin", row.tobytes())
vast = header("w", "float32", [10**10]) + field(13, field(1, "location") + field(2, "w.bin")) + field(14, 1)
lying("short", use, [vast])
parts = [external(f"w{at}", row[at:], location="w.bin", offset=4 * at) for at in range(9)]
lying("overlap", [node("y = Concat " + " ".join(f"w{at}" for at in range(9)), axis=0)], parts)
def function(at, calls):
    return field(25, field(1, f"F{at}") + field(4, "a") + field(5, "b") + field(7, *calls) + field(10, "local"))
twice = [function(at, [node(f"t = local:F{at + 1} a"), node(f"b = local:F{at + 1} t")]) for at in range(40)]
lying("bomb", [node("y = local:F0 w")], more=b"".join(twice))
lying("recursive", [node("y = local:F0 w")], more=function(0, [node("b = local:F0 a")]))
nested = graph([], [], [])
for _ in range(200):
    nested = graph([node("y = If c", then_branch=nested)], [], [])
save("deep.onnx", model(nested))
save("many.onnx", model(field(1, b"") * 3_000_000))
"#;

/// Each model, with a part of its error.
const REFUSALS: [(&str, &str); 13] = [
    ("empty", "nothing gives the value \"y\""),
    ("text", "not an ONNX file"),
    ("long", "takes 4294967295 bytes, and only 1 are left"),
    ("vast", "has 4 bytes"),
    ("negative", "negative size"),
    ("cycle", "depends on itself"),
    (
        "lacking",
        "the attribute slope of Relu; the operator Det; the operator com.microsoft.MoE",
    ),
    ("short", "it has 4000 bytes"),
    ("overlap", "overlap"),
    ("bomb", "too many nodes"),
    ("recursive", "call themselves"),
    ("deep", "nest too deeply"),
    ("many", "over 1048576 nodes"),
];

fn a_lying_model_is_refused() -> Outcome {
    let folder = folder_of(MODELS)?;
    for (name, error) in REFUSALS {
        let command = folder.command(&format!("run {name}.onnx --backend cpu"));
        let run = finish_after("ulimit -v 1048576 && ulimit -t 20", &command)?;
        run.exited(1).says(error);
    }
    Ok(())
}

const OUTSIDE: &str = r#"
import os
for name in ("model", "blobs", "snapshot"):
    os.mkdir(name)
row = normal(4)
save("secret.bin", row.tobytes())
save("blobs/data", row.tobytes())
places = dict(parent="../secret.bin", absolute=os.path.abspath("secret.bin"), windows="..\\secret.bin", link="link.bin")
for name, location in places.items():
    save(f"model/{name}.onnx", model(graph([], [], [port("w")], [external("w", row, location=location)])))
"#;

fn external_data_stays_in_the_folder() -> Outcome {
    let folder = folder_of(OUTSIDE)?;
    symlink("../secret.bin", folder.path("model/link.bin"))?;
    let open = |path: &str| Session::open(folder.path(path), &Device::cpu());
    for name in ["parent", "absolute", "windows", "link"] {
        let path = format!("model/{name}.onnx");
        let error = open(&path).err().ok_or("it was loaded")?;
        assert!(
            error.to_string().contains("in the model's folder"),
            "{error}"
        );
        let run = folder.run(&format!("run {path} --backend cpu"))?;
        run.exited(1).says("in the model's folder");
    }
    // In the hub's cache both files are links into one other folder.
    fs::rename(folder.path("model/link.onnx"), folder.path("blobs/graph"))?;
    symlink("../blobs/graph", folder.path("snapshot/model.onnx"))?;
    symlink("../blobs/data", folder.path("snapshot/link.bin"))?;
    open("snapshot/model.onnx")?;
    folder
        .run("run snapshot/model.onnx --backend cpu")?
        .success();
    Ok(())
}
