//! `lockstep convert`.

mod cast;
mod gguf;

use std::cell::RefCell;
use std::io;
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
    /// A tensor file, whose content tells its format, or for GGUF a model's folder
    #[arg(value_name = "IN")]
    input: String,
    /// The file to write: .safetensors, .npy, .npz, .t7, .gguf, or .pt, .pth, .ckpt or .bin
    #[arg(value_name = "OUT")]
    output: String,
    /// The type for the floating-point tensors, or for all if there are none
    #[arg(long, value_name = "T", value_parser = dtype_parser())]
    dtype: Option<DType>,
    /// Quantises the matrices of a GGUF file
    #[arg(long, value_name = "Q")]
    quantize: Option<gguf::Quantize>,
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
        if extension.is_some_and(|it| it.eq_ignore_ascii_case("gguf")) {
            return self.write_gguf(&host);
        }
        if self.quantize.is_some() {
            return Err(Failure::Start("only a .gguf file can be quantised".into()));
        }
        let format = extension.and_then(Format::of_extension).ok_or_else(|| {
            let known = ".safetensors, .npy, .npz, .pt, .t7 or .gguf";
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

    fn write_gguf(&self, host: &SystemHost) -> Result<u8, Failure> {
        let (input, output) = (&self.input, &self.output);
        if !Path::new(input).is_dir() {
            let problem = format!("cannot read {input}: GGUF is made from a model's folder");
            return Err(Failure::Start(problem));
        }
        if (self.dtype).is_some_and(|dtype| !matches!(dtype, DType::F32 | DType::F16 | DType::BF16))
        {
            let problem =
                "GGUF's matrices are float32, float16 or bfloat16, unless they are quantised";
            return Err(Failure::Start(problem.into()));
        }
        let model = gguf::Model::open(Path::new(input), self.quantize, self.dtype);
        let refused = |problem| Failure::Start(format!("cannot convert {input}: {problem}"));
        let model = RefCell::new(model.map_err(refused)?);
        let write =
            |file: &mut dyn io::Write| model.borrow_mut().write(file).map_err(io::Error::other);
        let written = interrupt::catching(|| host.replace(output, &write))?;
        written.map_err(|error| Failure::Broke(format!("cannot write {output}: {error}")))?;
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
