//! Converts a folder that transformers saved to a GGUF file that llama.cpp runs.

mod architecture;
mod vocabulary;

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use lockstep::{DType, Device, Quantization, Shape, Tensor};
use lockstep_formats::{Catalog, Encoding, Entry, Field, GgufWriter, Node, Pick};
use serde_json::Value as Json;

use architecture::Architecture;

type Metadata = Vec<(String, Field)>;

/// How the matrices are quantised.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Quantize {
    /// 8.5 bits a weight
    #[value(name = "q8_0")]
    Q8_0,
    /// 4.5 bits a weight, with the embedding and the output in q8_0
    #[value(name = "q4_0")]
    Q4_0,
}

/// A folder whose weights are still on disk.
pub struct Model {
    metadata: Metadata,
    entries: Vec<Entry>,
    sources: Vec<Source>,
    shards: Vec<Catalog<BufReader<File>>>,
}

/// Where an entry's elements come from.
enum Source {
    /// A shard, a place among its names, and the order of its rows.
    Shard(usize, usize, Vec<Pick>),
    Computed(Vec<f32>),
}

impl Model {
    /// Matrices that are not quantised get the type `dtype`, or keep their own.
    pub fn open(
        folder: &Path,
        quantize: Option<Quantize>,
        dtype: Option<DType>,
    ) -> Result<Self, String> {
        let config = json(folder, "config.json")?.ok_or("it has no config.json")?;
        let architecture = Architecture::of(&config)?;
        let shards = shards(folder)?;
        let (mut entries, mut sources, mut tokens) = (Vec::new(), Vec::new(), 0);
        for (shard, catalog) in shards.iter().enumerate() {
            for (number, name) in catalog.names.iter().enumerate() {
                let Some(name) = architecture.tensor_name(name)? else {
                    continue;
                };
                let layout = catalog.layout(number);
                let own = layout.and_then(|it| float_type(&it.element.to_string()));
                let (layout, own) = layout
                    .zip(own)
                    .ok_or(format!("{name} is not of a float type"))?;
                let (shape, dtype) = (layout.shape.clone(), dtype.unwrap_or(own));
                if name == "token_embd.weight" {
                    tokens = shape.first().copied().unwrap_or_default();
                }
                let order = architecture.row_order(&name, &shape)?;
                sources.push(Source::Shard(
                    shard,
                    number,
                    Vec::from_iter(order.map(Pick::List)),
                ));
                let encoding = encoding(&name, &shape, quantize, dtype);
                entries.push(Entry {
                    name,
                    shape,
                    encoding,
                });
            }
        }
        if let Some(factors) = architecture.rope_factors()? {
            entries.push(Entry {
                name: "rope_freqs.weight".into(),
                shape: [factors.len()].into(),
                encoding: Encoding::Plain(DType::F32),
            });
            sources.push(Source::Computed(factors));
        }
        architecture.check_complete(&entries)?;

        let mut metadata = architecture.metadata(tokens)?;
        let matrix = entries.iter().find(|it| it.name == "blk.0.attn_q.weight");
        let file_type = match matrix.map(|entry| entry.encoding) {
            Some(Encoding::Blocks(Quantization::Q4_0)) => 2,
            Some(Encoding::Blocks(_)) => 7,
            Some(Encoding::Plain(DType::F16)) => 1,
            Some(Encoding::Plain(DType::BF16)) => 32,
            _ => 0,
        };
        metadata.push(("general.file_type".into(), Field::Int(file_type)));
        metadata.push(("general.quantization_version".into(), Field::Int(2)));
        metadata.extend(vocabulary::metadata(folder, &config, tokens)?);
        Ok(Self {
            metadata,
            entries,
            sources,
            shards,
        })
    }

    /// Holds one tensor at a time.
    pub fn write(&mut self, file: &mut dyn Write) -> lockstep_formats::Result<()> {
        let mut writer = GgufWriter::start(file, &self.metadata, &self.entries)?;
        for source in &self.sources {
            let tensor = match source {
                Source::Computed(values) => {
                    Tensor::from_vec(values.clone(), [values.len()], &Device::cpu())?
                }
                Source::Shard(shard, number, picks) => {
                    let document = self.shards[*shard].read(*number, picks, &Device::cpu())?;
                    let [Node::Tensor(saved)] = document.nodes() else {
                        unreachable!("an array with a layout is one tensor");
                    };
                    saved.tensor.clone()
                }
            };
            pollster::block_on(writer.tensor(&tensor))?;
        }
        Ok(())
    }
}

fn float_type(name: &str) -> Option<DType> {
    [DType::F32, DType::F16, DType::BF16]
        .into_iter()
        .find(|it| it.name() == name)
}

/// Norms and biases stay float32, which llama.cpp requires. The tables of tokens lose the most by
/// quantising, and in a small model they are tied.
fn encoding(name: &str, shape: &Shape, quantize: Option<Quantize>, dtype: DType) -> Encoding {
    let format = match quantize {
        Some(Quantize::Q4_0) if name.starts_with("blk.") => Some(Quantization::Q4_0),
        other => other.map(|_| Quantization::Q8_0),
    };
    match (&shape[..], format) {
        ([_, row], Some(format)) if row.is_multiple_of(format.block_len()) => {
            Encoding::Blocks(format)
        }
        ([_, _], _) => Encoding::Plain(dtype),
        _ => Encoding::Plain(DType::F32),
    }
}

/// A file of the folder, if it is there.
fn text(folder: &Path, name: &str) -> Result<Option<String>, String> {
    match std::fs::read_to_string(folder.join(name)) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("{name}: {error}")),
    }
}

fn json(folder: &Path, name: &str) -> Result<Option<Json>, String> {
    let parse =
        |text: String| serde_json::from_str(&text).map_err(|error| format!("{name}: {error}"));
    text(folder, name)?.map(parse).transpose()
}

fn shards(folder: &Path) -> Result<Vec<Catalog<BufReader<File>>>, String> {
    let index = json(folder, "model.safetensors.index.json")?;
    let mut names = match index
        .as_ref()
        .and_then(|index| index["weight_map"].as_object())
    {
        Some(places) => Vec::from_iter(places.values().map(|it| it.as_str().unwrap_or_default())),
        None => vec!["model.safetensors"],
    };
    names.sort_unstable();
    names.dedup();
    let open = |name: &str| {
        if Path::new(name).file_name() != Some(name.as_ref()) {
            return Err(format!(
                "its index names {name:?}, which is not a file of the folder"
            ));
        }
        let file = File::open(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
        Catalog::open(BufReader::new(file)).map_err(|error| format!("{name}: {error}"))
    };
    names.into_iter().map(open).collect()
}
