//! Reads an `.onnx` file. The graph comes into memory, and each weight only when it is asked for.

mod element;
mod functions;
mod graph;
mod order;
mod parse;
mod weights;
mod wire;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};

use lockstep_core::{Device, Tensor};

pub(crate) use element::ElementType;
pub(crate) use graph::{Attribute, Graph, Node, StoredTensor};
pub use graph::{Dimension, Port};
pub(crate) use weights::{Array, Identity, Weights};

use crate::error::{LoadError, Result};
use wire::Wire;

/// A file that is open for reading.
pub trait Reader: Read + Seek {}

impl<T: Read + Seek> Reader for T {}

/// What a model says about itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The program that wrote it.
    pub producer: String,
    /// Its namespace, such as `org.example`.
    pub domain: String,
    /// Its own version.
    pub version: i64,
    /// Its documentation.
    pub description: String,
    /// Its graph's name.
    pub graph_name: String,
    /// Its graph's documentation.
    pub graph_description: String,
    /// Whatever else its author noted.
    pub properties: BTreeMap<String, String>,
}

/// A model whose graph has been read, and whose weights are still in its files.
pub struct Model {
    pub(crate) file: Box<dyn Reader>,
    pub(crate) graph: Graph,
    /// The version of each domain's operators. The standard's own domain is empty.
    pub(crate) opsets: BTreeMap<String, i64>,
    pub(crate) metadata: Metadata,
}

impl Model {
    /// Reads the graph, and keeps the file for its weights.
    pub fn read(file: impl Reader + 'static) -> Result<Self> {
        let mut file: Box<dyn Reader> = Box::new(file);
        let (mut wire, whole) = Wire::open(&mut file)?;
        let mut parsed = parse::model(&mut wire, whole)?;
        let (Some(mut graph), false) = (parsed.graph, parsed.opsets.is_empty()) else {
            return Err(LoadError::damaged("it has no graph, or no opset"));
        };
        functions::inline(&mut graph, &parsed.functions)?;
        order::sort(&mut graph)?;
        parsed.metadata.graph_name = graph.name.clone();
        parsed.metadata.graph_description = graph.description.clone();
        Ok(Self {
            file,
            graph,
            opsets: parsed.opsets,
            metadata: parsed.metadata,
        })
    }

    /// The files that hold its weights, as paths from the model's folder. None is absolute or has
    /// `..` in it, but any may be a link.
    pub fn external_files(&self) -> BTreeSet<&str> {
        let mut files = BTreeSet::new();
        self.graph.visit(&mut |graph| {
            let attributes = graph.nodes.iter().flat_map(|node| &node.attributes);
            let constants = attributes.filter_map(|(_, attribute)| match attribute {
                Attribute::Tensor(tensor) => Some(&**tensor),
                _ => None,
            });
            let tensors = graph.initializers.iter().chain(constants);
            files.extend(tensors.filter_map(StoredTensor::external_file));
        });
        files
    }
}

/// Reads a file that holds one `TensorProto`, as the `.pb` files of ONNX's test data do.
pub fn read_tensor(mut file: impl Reader, device: &Device) -> Result<Tensor> {
    let (mut wire, whole) = Wire::open(&mut file)?;
    let stored = parse::tensor(&mut wire, whole)?;
    let no_folder = &mut |_: &str| Err(std::io::Error::other("a lone tensor has no folder"));
    let array = Weights::new(&mut file, no_folder).read(&stored)?;
    stored
        .element
        .dtype()
        .map_err(|lack| LoadError::Unsupported(vec![lack]))?;
    Ok(Tensor::from_data(array.data, array.shape, device)?)
}
