//! `lockstep convert`.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lockstep::script::{Host, SystemHost};
use lockstep::{DType, Device};
use lockstep_formats::{Document, Encoded, Format, Result, Role, Saved};

use super::{Failure, interrupt, output};

/// How many of the values that are left out are named.
const MOST_NAMES: usize = 5;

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
        let encoded = self.encode(&mut document, format).map_err(failed)?;
        let written = interrupt::catching(|| host.replace(output, &|file| encoded.write(file)))?;
        written.map_err(|error| failed(error.into()))?;
        note_losses(&document, format).map_err(failed)?;
        Ok(0)
    }

    fn encode(&self, document: &mut Document, format: Format) -> Result<Encoded> {
        if let Some(dtype) = self.dtype {
            // numpy's values in a checkpoint are a run's notes, not its weights.
            let is_torch =
                |saved: &&mut Saved| matches!(saved.role, Role::Tensor | Role::Parameter);
            let tensors = Vec::from_iter(document.tensors_mut().filter(is_torch));
            let has_floats = tensors.iter().any(|saved| saved.tensor.dtype().is_float());
            for saved in tensors {
                if saved.tensor.dtype().is_float() || !has_floats {
                    saved.tensor = saved.tensor.to_dtype(dtype)?;
                    saved.requires_grad &= dtype.is_float();
                }
            }
        }
        pollster::block_on(lockstep_formats::encode(document, format))
    }
}

/// Says what the new file has no place for.
fn note_losses(document: &Document, format: Format) -> Result<()> {
    if document.metadata.is_some() && format != Format::Safetensors {
        output::note(&format!("{format} has no place for the metadata"));
    }
    if !format.is_flat() {
        return Ok(());
    }
    let others = document.named()?.others;
    let mut names = Vec::from_iter(others.iter().take(MOST_NAMES).map(|it| format!("{it:?}")));
    if others.len() > MOST_NAMES {
        names.push(format!("and {} more", others.len() - MOST_NAMES));
    }
    if !names.is_empty() {
        let names = names.join(", ");
        output::note(&format!(
            "{format} holds only tensors, so these are left out: {names}"
        ));
    }
    Ok(())
}
