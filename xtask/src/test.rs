//! Runs the tests, with the software that stands in for a GPU.

use anyhow::Result;

use crate::process::{Run, command};
use crate::tools::{self, Python};
use crate::web::{self, Profile};

pub fn run(arguments: &[&str]) -> Result<()> {
    tools::browsers_and_vulkan();
    let python = Python::get()?;
    let nvrtc = python.nvrtc()?;
    web::build(Profile::Dev)?;

    let mut cargo = command("cargo", "test --workspace --exclude xtask");
    if let Some(library) = nvrtc.filter(|_| std::env::var_os("LOCKSTEP_NVRTC").is_none()) {
        cargo.env("LOCKSTEP_NVRTC", library);
    }
    if !arguments.is_empty() {
        let only = ["--test", "integration", "--"];
        return cargo.args(only).args(arguments).run();
    }
    let rust = cargo.arg("--no-fail-fast").run();
    // By itself, or its dependencies' features would have the others' built again.
    let tasks = command("cargo", "test --package xtask").run();
    let page = tools::npm_run("test")?.run();
    let benchmark = python.tool("python", "benches/test_harness.py").run();
    rust.and(tasks).and(page).and(benchmark)
}
