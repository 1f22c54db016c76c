//! A model on a device.

use std::collections::BTreeSet;
use std::io;

use lockstep_core::binding::{refusal, snapshot};
use lockstep_core::{Device, Operation, Result, Tensor};

use crate::file::{ElementType, Weights};
use crate::ops::Devices;
use crate::program::{self, Program};
use crate::{Dimension, LoadError, Metadata, Model, Port, Reader};

/// An ONNX model, with its weights on a device.
///
/// ```no_run
/// use lockstep_core::{DType, Device, Tensor};
/// use lockstep_onnx::Session;
///
/// let device = Device::cpu();
/// let session = Session::open("resnet.onnx", &device)?;
/// let image = Tensor::zeros([1, 3, 224, 224], DType::F32, &device)?;
/// let outputs = session.run_blocking(&[("pixel_values", &image)])?;
/// println!("class {}", outputs[0].argmax(..)?.item_blocking::<i64>()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session {
    program: Program,
    devices: Devices,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    metadata: Metadata,
}

impl Session {
    /// Loads a model that has no external data. `name` is what errors and reports call it.
    pub fn new(model: Model, name: &str, device: &Device) -> Result<Self, LoadError> {
        let no_folder = |_: &str| Err(io::Error::other("the model was not loaded from a folder"));
        Self::with_external_data(model, name, device, no_folder)
    }

    /// Loads a model, with a way to `open` each of its [external files](Model::external_files).
    pub fn with_external_data(
        mut model: Model,
        name: &str,
        device: &Device,
        mut open: impl FnMut(&str) -> io::Result<Box<dyn Reader>>,
    ) -> Result<Self, LoadError> {
        let graph = &mut model.graph;
        // Older files list their weights among the inputs too.
        let weights = BTreeSet::from_iter(graph.initializers.iter().map(|it| &it.name));
        graph.inputs.retain(|input| !weights.contains(&input.name));
        let (devices, weights) = (
            Devices::new(device),
            Weights::new(&mut model.file, &mut open),
        );
        Ok(Self {
            program: program::resolve(name, graph, &model.opsets, weights, &devices)?,
            devices,
            inputs: model.graph.inputs,
            outputs: model.graph.outputs,
            metadata: model.metadata,
        })
    }

    /// Loads the model at `path`. Its external data must be in its folder, or in that of the file
    /// that `path` is a link to, as it is in the hub's cache.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open(path: impl AsRef<std::path::Path>, device: &Device) -> Result<Self, LoadError> {
        use std::fs::File;

        let path = std::path::absolute(path)?;
        let model = Model::read(File::open(&path)?)?;
        let (real, folder) = (path.canonicalize()?, path.parent().unwrap_or(&path));
        let homes = [&folder.canonicalize()?, real.parent().unwrap_or(&real)];
        let open = |name: &str| {
            let file = folder.join(name).canonicalize()?;
            match homes.iter().any(|home| file.starts_with(home)) && file.is_file() {
                true => Ok(Box::new(File::open(file)?) as _),
                false => Err(io::Error::other("it is not a file in the model's folder")),
            }
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::with_external_data(model, &name, device, open)
    }

    /// What a run must be given.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// What a run gives, in order.
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// What the model says about itself.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Gives all [outputs](Self::outputs) for these named inputs, with no gradients.
    ///
    /// As with any operator, the work is done when a result is read, and not at all for one that is
    /// dropped. This waits for the device only where a size or a branch depends on its results.
    #[track_caller]
    pub fn run<'a>(
        &'a self,
        inputs: &[(&str, &Tensor)],
    ) -> impl Future<Output = Result<Vec<Tensor>>> + use<'a> {
        let _op = Operation::enter("run");
        let inputs = self.in_order(inputs);
        async move {
            let outputs = program::run(&self.program, inputs?, &self.devices).await?;
            let _op = Operation::enter("run");
            // An output may be an input or a weight, which a write to it must not change.
            let own =
                |output: &crate::value::Value| Ok(snapshot(&output.tensor(&self.devices.device)?));
            outputs.iter().map(own).collect()
        }
    }

    /// [`Session::run`], waiting on this thread.
    #[cfg(not(target_arch = "wasm32"))]
    #[track_caller]
    pub fn run_blocking(&self, inputs: &[(&str, &Tensor)]) -> Result<Vec<Tensor>> {
        pollster::block_on(self.run(inputs))
    }

    fn in_order(&self, given: &[(&str, &Tensor)]) -> Result<Vec<Tensor>> {
        let is_input = |name: &str| self.inputs.iter().any(|port| port.name == name);
        if let Some((name, _)) = given.iter().find(|(name, _)| !is_input(name)) {
            let names = Vec::from_iter(self.inputs.iter().map(|port| &port.name));
            return Err(refusal(format!(
                "the model has no input {name:?}, only {names:?}"
            )));
        }
        let input = |port: &Port| {
            let refuse = |problem: String| refusal(format!("the input {:?} {problem}", port.name));
            let found = given.iter().find(|(name, _)| *name == port.name);
            let (_, tensor) = found.ok_or_else(|| refuse("is missing".into()))?;
            match self.problem(port, tensor) {
                Some(problem) => Err(refuse(problem)),
                None => Ok(tensor.detach()),
            }
        };
        self.inputs.iter().map(input).collect()
    }

    fn problem(&self, port: &Port, tensor: &Tensor) -> Option<String> {
        if *tensor.device() != self.devices.device {
            return Some("is on another device than the model".into());
        }
        if port.dtype().is_some_and(|dtype| dtype != tensor.dtype()) {
            let (wanted, given) = (port.element, ElementType::of(tensor.dtype()));
            return Some(format!("must be tensor({wanted}), not tensor({given})"));
        }
        let (axes, shape) = (port.shape.as_ref()?, tensor.shape());
        let differs = |(axis, &size): (&Dimension, &usize)| match axis {
            Dimension::Fixed(fixed) => *fixed != size as u64,
            _ => false,
        };
        (axes.len() != shape.len() || axes.iter().zip(shape.iter()).any(differs)).then(|| {
            let axes = Vec::from_iter(axes.iter().map(Dimension::to_string)).join(", ");
            format!("must have the shape [{axes}], not {shape}")
        })
    }
}
