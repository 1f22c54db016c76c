//! The subcommands, a file or a folder for each.

mod bench;
mod check;
mod convert;
mod devices;
mod kernels;
mod parity;
mod profile;
mod record;
mod run;
mod serve;
mod site;

use clap::Parser;

use crate::cli::process::Failure;

/// Runs one PyTorch script on CUDA, on WebGPU or in a browser.
#[derive(Parser)]
#[command(name = "lockstep", version)]
#[command(
    after_help = "Exit status: 0 success, 1 the script failed or parity differs, 2 it could not start, 3 parity is incomplete."
)]
pub enum Command {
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

impl Command {
    /// Gives the exit status.
    pub fn execute(self) -> Result<u8, Failure> {
        match self {
            Self::Run(run) => run.execute(),
            Self::Check(check) => check.execute(),
            Self::Parity(parity) => parity.execute(),
            Self::Record(record) => record.execute(),
            Self::Kernels(kernels) => kernels.execute(),
            Self::Bench(bench) => bench.execute(),
            Self::Convert(convert) => convert.execute(),
            Self::Devices => devices::execute(),
            Self::Serve(serve) => serve.execute(),
            Self::Site(site) => site.execute(),
        }
    }
}
