//! `lockstep devices`.

use lockstep::{Backend, open_blocking};

use crate::cli::engine::browser;
use crate::cli::process::{Failure, output};

pub fn execute() -> Result<u8, Failure> {
    let open = |backend| open_blocking(backend).map_err(|error| error.to_string());
    let name = |backend| open(backend).map(|device| device.name().to_owned());
    row("cuda", cards())?;
    row("webgpu", name(Backend::WebGpu))?;
    row("browser", browser::describe())?;
    row("cpu", name(Backend::Cpu))?;
    let chosen = open(Backend::Auto).map(|device| format!("takes {}", device.backend()));
    row("auto", chosen)?;
    Ok(0)
}

fn cards() -> Result<String, String> {
    let cards = lockstep_cuda::cards().map_err(|error| error.to_string())?;
    let describe = |(number, card): (usize, &lockstep_cuda::Card)| {
        let gibibytes = card.memory_bytes as f64 / f64::from(1 << 30);
        let (name, driver) = (&card.name, &card.driver);
        format!("{name} (cuda:{number}, {gibibytes:.0} GiB, {driver})")
    };
    Ok(cards
        .iter()
        .enumerate()
        .map(describe)
        .collect::<Vec<_>>()
        .join("; "))
}

fn row(backend: &str, found: Result<String, String>) -> Result<(), Failure> {
    let text = found.unwrap_or_else(|problem| format!("unavailable: {problem}"));
    output::print(format!("{backend:8} {text}\n"))
}
