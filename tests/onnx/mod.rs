//! ONNX models, through the library and the command. `tests/cases` holds scripts to ONNX Runtime.

mod command;
#[cfg(target_os = "linux")]
mod hostile;
mod nodes;
mod work;

use std::fs;

use crate::support::{Folder, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let topics = [
        command::tests(),
        #[cfg(target_os = "linux")]
        hostile::tests(),
        nodes::tests(),
        work::tests(),
    ];
    topics.into_iter().flatten().collect()
}

/// A folder with the models that `script` writes. It has the cases' builder, and `save(name, bytes)`.
fn folder_of(script: &str) -> Outcome<Folder> {
    let prelude = "from _onnx import *\ndef save(name, data): open(name, 'wb').write(data)\n";
    let folder = Folder::with_script(&format!("{prelude}{script}"))?;
    fs::copy("tests/cases/packages/_onnx.py", folder.path("_onnx.py"))?;
    folder.run("run script.py --backend cpu")?.success();
    Ok(folder)
}

/// Self-attention as PyTorch exports it, with its shapes worked out in the graph.
const ATTENTION: &str = r#"
steps = """shape = Shape x; outer = Slice shape zero two; split = Concat outer heads; p = MatMul x w
r = Reshape p split; q = Transpose r; k = Transpose r; s = MatMul q k; scaled = Div s root
masked = Add scaled mask; weights = Softmax masked; mixed = MatMul weights q; y = Tanh mixed"""
settings = dict(split=dict(axis=0), q=dict(perm=[0, 2, 1, 3]), k=dict(perm=[0, 2, 3, 1]))
steps = [it.strip() for it in steps.replace("\n", ";").split(";")]
nodes = [node(it, **settings.get(it.split()[0], {})) for it in steps]
weights = dict(zero=np.array([0]), two=np.array([2]), heads=np.array([2, 8]), w=normal(16, 16) / 4)
weights = [tensor(*it) for it in {**weights, "root": np.array(3, np.float32)}.items()]
inputs = [port("x", "float32", ["batch", "tokens", 16]), port("mask", "float32", ["tokens"])]
save("model.onnx", model(graph(nodes, inputs, [port("y", "float32")], weights)))
"#;
