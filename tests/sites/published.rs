//! Weights that are trained on any back end, and published, predict the same in Chromium.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Backend, Folder, Outcome, Test, Tolerance, absent, finish, first_difference};

pub fn tests() -> Vec<Test> {
    on_backends!(Backend::ALL => trained_weights_predict_the_same).collect()
}

/// In a package, whose `__init__.py` the site must carry too.
const MODEL: &str = "\
import numpy as np
import torch
from torch import nn

data = np.load('data/digits.npz')
images = torch.from_numpy(data['images']).flatten(1) / 16
labels = torch.from_numpy(data['labels']).long()
model = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
";

const TRAIN: &str = "\
import torch
from safetensors.torch import save_file
torch.manual_seed(0)
from net import images, labels, model

optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
for step in range(30):
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(images[40:440]), labels[40:440]).backward()
    optimizer.step()
save_file(model.state_dict(), 'my weights.safetensors')
";

const PREDICT: &str = "\
from safetensors.torch import load_file
from net import images, labels, model

model.load_state_dict(load_file('my weights.safetensors'))
odds, digits = model(images[:40]).softmax(1).max(1)
print(digits.tolist(), odds.tolist())
print((digits == labels[:40]).sum().item())
";

fn trained_weights_predict_the_same(backend: Backend) -> Outcome {
    Backend::Browser.require()?;
    let has_cuda = Backend::Cuda.require().is_ok();
    let mut node = node(has_cuda)?;
    let folder = Folder::with_script(PREDICT)?;
    for name in ["data", "net"] {
        fs::create_dir(folder.path(name))?;
    }
    fs::copy("examples/digits.npz", folder.path("data/digits.npz"))?;
    fs::write(folder.path("net/__init__.py"), MODEL)?;
    fs::write(folder.path("train.py"), TRAIN)?;

    let run = |words: &str| folder.run(&format!("{words} --backend {backend}"));
    run("run train.py")?.success();
    let wanted = run("run script.py")?.success().stdout;
    let right: u32 = wanted.lines().last().ok_or("no output")?.parse()?;
    assert!(right >= 30, "the model has not learnt:\n{wanted}");

    // A site makes its own recording only on CUDA.
    if !has_cuda {
        let record = "record script.py --backend cpu -o script.lockstep";
        folder.run(record)?.success();
    }
    let mut site = folder.command("site script.py -o public --with data");
    let site = finish(site.arg("my weights.safetensors"))?.success();
    assert!(!site.stderr.contains("warning"), "{}", site.stderr);

    let seen = finish(node.arg(folder.path("public")))?.success().stdout;
    let seen: Value = serde_json::from_str(&seen)?;
    let text = |key: &str| seen[key].as_str().unwrap_or_default();
    assert!(text("device").starts_with("WebGPU"), "{seen}");
    let tolerance = Tolerance::of(PREDICT);
    assert_eq!(first_difference(&wanted, text("output"), tolerance), None);
    let reference = if has_cuda {
        "CUDA"
    } else {
        "the CPU interpreter"
    };
    assert_eq!(text("verdict"), format!("Agrees with {reference}"));
    assert!(text("remarks").contains("is script.lockstep"), "{seen}");
    Ok(())
}

/// The command that visits a site, once it is given the folder.
fn node(has_gpu: bool) -> Outcome<Command> {
    let has_node = Command::new("node").arg("--version").output().is_ok();
    if !has_node || !Path::new("web/node_modules/playwright-core").is_dir() {
        let problem = "there is no node, or no web/node_modules/playwright-core";
        return Err(absent("node", problem));
    }
    let mut node = Command::new("node");
    node.arg("web/tests/published.js");
    node.stdout(Stdio::piped()).stderr(Stdio::piped());
    if has_gpu && std::env::var_os("LOCKSTEP_ADAPTER").is_none() {
        node.env("LOCKSTEP_ADAPTER", "hardware");
    }
    Ok(node)
}
