//! `lockstep convert`.

mod cast;

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lockstep::script::{Host, SystemHost};
use lockstep::{DType, Device};
use lockstep_formats::{Document, Format, Node, Result};

use crate::cli::process::{Failure, interrupt, output};

/// How many of the values that are left out are named.
const MAX_NAMES: usize = 5;

#[derive(clap::Args)]
pub struct Convert {
    /// A tensor file, whose content tells its format
    #[arg(value_name = "IN")]
    input: String,
    /// The file to write: .safetensors, .npy, .npz, .t7, or .pt, .pth, .ckpt or .bin
    #[arg(value_name = "OUT")]
    output: String,
    /// The type for the floating-point tensors, or for all if there are none
    #[arg(long, value_name = "T", value_parser = dtype_parser())]
    dtype: Option<DType>,
}

fn dtype_parser() -> impl TypedValueParser<Value = DType> {
    let types = || DType::ALL.iter().copied();
    PossibleValuesParser::new(types().map(DType::name))
        .try_map(move |name| types().find(|it| it.name() == name).ok_or("no such type"))
}

impl Convert {
    pub fn execute(self) -> Result<u8, Failure> {
        let (host, input, output) = (SystemHost::default(), &self.input, &self.output);
        let extension = Path::new(output).extension().and_then(|it| it.to_str());
        let format = extension.and_then(Format::of_extension).ok_or_else(|| {
            let known = ".safetensors, .npy, .npz, .pt or .t7";
            Failure::Start(format!(
                "cannot tell which format {output} is: end it in {known}"
            ))
        })?;
        let read = || lockstep_formats::read(host.open(input)?, &Device::cpu());
        let (_, mut document) =
            read().map_err(|error| Failure::Start(format!("cannot read {input}: {error}")))?;

        let failed = |error| Failure::Broke(format!("cannot write {output}: {error}"));
        let cast = |dtype| cast::cast(&mut document, dtype);
        let vanished = self.dtype.map_or(Ok(0), cast).map_err(failed)?;
        let encoded = pollster::block_on(lockstep_formats::encode(&document, format));
        let encoded = encoded.map_err(failed)?;
        let written = interrupt::catching(|| host.replace(output, &|file| encoded.write(file)))?;
        written.map_err(|error| failed(error.into()))?;
        if vanished > 0 {
            output::note(&format!(
                "values too small for the type, and now zero: {vanished}"
            ));
        }
        note_losses(&document, format).map_err(failed)?;
        Ok(0)
    }
}

/// Says what the new file has no place for.
fn note_losses(document: &Document, format: Format) -> Result<()> {
    if document.metadata.is_some() && format != Format::Safetensors {
        output::note(&format!("{format} has no place for the metadata"));
    }
    if format == Format::T7 && (document.nodes().iter()).any(|it| matches!(it, Node::Object(_))) {
        output::note("t7 has no Python classes, so each object is a table of what it holds");
    }
    if !format.is_flat() {
        return Ok(());
    }
    let others = document.named(format)?.others;
    let mut names = Vec::from_iter(others.iter().take(MAX_NAMES).map(|it| format!("{it:?}")));
    if others.len() > MAX_NAMES {
        names.push(format!("and {} more", others.len() - MAX_NAMES));
    }
    if !names.is_empty() {
        let names = names.join(", ");
        output::note(&format!(
            "{format} holds only tensors, so these are left out: {names}"
        ));
    }
    Ok(())
}
