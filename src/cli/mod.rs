//! The command line: a file for each command, and what they share.

mod allocator;
mod bench;
mod browser;
mod check;
mod convert;
mod devices;
mod engine;
mod failure;
mod hub;
mod interrupt;
mod kernels;
mod mesa;
mod output;
mod parity;
mod profile;
mod pytorch;
mod record;
mod reference;
mod run;
mod serve;
mod site;
mod source;
mod terminal;
mod ticker;

use std::process::ExitCode;

use clap::Parser;

use failure::Failure;

/// The parser and the compiler recurse over a script's syntax, as deep as their limits allow.
const STACK_BYTES: usize = 256 << 20;

/// Runs one PyTorch script on CUDA, on WebGPU or in a browser.
#[derive(Parser)]
#[command(name = "lockstep", version)]
#[command(
    after_help = "Exit status: 0 success, 1 the script failed or parity differs, 2 it could not start, 3 parity is incomplete."
)]
enum Command {
    /// Run a script
    Run(run::Run),
    /// List the imports and names in a script that Lockstep lacks, without running it
    Check(check::Check),
    /// Hold one back end's run of a script to another's, and name the first line that differs
    Parity(parity::Parity),
    /// Save a run, as the reference for `parity` on a machine without CUDA
    Record(record::Record),
    /// Show the kernels that a script compiles to, with no GPU
    Kernels(kernels::Kernels),
    /// Time the step() function of each script
    Bench(bench::Bench),
    /// Convert a tensor file: safetensors, npy, npz, pt or t7
    Convert(convert::Convert),
    /// List the back ends that this machine can use, and how to get the rest
    Devices,
    /// Serve the playground to this machine, opening on a script if one is given
    Serve(serve::Serve),
    /// Write a folder for any static server, with the playground opening on a script
    Site(site::Publish),
}

pub fn main() -> ExitCode {
    mesa::silence_without_a_desktop();
    let command = Command::parse();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let ended = thread.spawn(|| match command {
        Command::Run(run) => run.execute(),
        Command::Check(check) => check.execute(),
        Command::Parity(parity) => parity.execute(),
        Command::Record(record) => record.execute(),
        Command::Kernels(kernels) => kernels.execute(),
        Command::Bench(bench) => bench.execute(),
        Command::Convert(convert) => convert.execute(),
        Command::Devices => devices::execute(),
        Command::Serve(serve) => serve.execute(),
        Command::Site(site) => site.execute(),
    });
    let status = match ended.map(|thread| thread.join()) {
        Ok(Ok(status)) => status,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => Err(Failure::Start(format!("cannot start a thread: {error}"))),
    };
    ExitCode::from(status.unwrap_or_else(Failure::report))
}
