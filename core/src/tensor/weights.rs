//! Tensors for a model's weights: quantised ones, and ones that leave the host as they are read.

use crate::graph::{Primitive, Quantization, State, Value};
use crate::{DType, Device, Error, HostData, Operation, Result, Shape, Tensor};

impl Tensor {
    /// A float32 tensor that is kept on the device as the blocks that its row-major elements are
    /// quantised in. Products and gathers expand what they read, and a change to a half type keeps it so.
    ///
    /// `read` is given one buffer after another to fill with the next blocks. Each is
    /// [uploaded](Self::upload) before the next is made.
    #[track_caller]
    pub fn quantized<E: From<Error>>(
        format: Quantization,
        shape: impl Into<Shape>,
        device: &Device,
        read: &mut dyn FnMut(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let _op = Operation::enter("tensor");
        let shape = shape.into().checked().map_err(Error::from)?;
        let (len, block) = (shape.numel(), format.block_len());
        if !format.is_valid() || len == 0 || !len.is_multiple_of(block) {
            let problem = format!("the elements are not whole blocks of {format:?}");
            return Err(Error::shape(problem, &[&shape]).into());
        }
        let most = (device.chunk_bytes() / format.block_bytes()).saturating_mul(block);
        let rows = shape
            .last()
            .map(|row| row * 8)
            .filter(|rows| rows % block == 0 && *rows <= most);
        let step = rows.map_or(most.max(block), |rows| most - most % rows);
        let mut chunks = Vec::new();
        for start in (0..len).step_by(step) {
            let own = step.min(len - start);
            let bytes = own / block * format.block_bytes();
            let blocks = HostData::fill_with(DType::U8, bytes, &mut *read)?;
            let blocks = Value::from_host(device, blocks, [bytes].into());
            device.upload(&blocks, 0)?;
            let shape = if own == len {
                shape.clone()
            } else {
                [own].into()
            };
            let primitive = Primitive::Dequantize(format);
            chunks.push(Value::apply(
                device,
                primitive,
                &[&blocks],
                DType::F32,
                shape,
            ));
        }
        Ok(Self::from_value(Value::of_chunks(chunks, shape)))
    }

    /// Starts computing it, or sends it to the device if it is host data, which otherwise waits for
    /// its first use. Calling this on each weight as it is read keeps a model out of the host's memory.
    #[track_caller]
    pub fn upload(&self) -> Result<()> {
        let _op = Operation::enter("to");
        self.device().flush()?;
        let mut value = self.value();
        while let Some((base, _)) = value.as_view() {
            value = base;
        }
        self.device().upload(&value, Value::HOST_COPY_BYTES / 16)
    }
}

impl Value {
    /// If this is quantised float32, the same blocks as the half type `dtype`.
    pub(super) fn requantized(&self, dtype: DType) -> Option<Self> {
        if self.dtype != DType::F32 || !dtype.is_half() {
            return None;
        }
        let shape = self.shape.clone();
        match &*self.state.lock() {
            State::Pending(primitive @ Primitive::Dequantize(_), inputs) => Some(Self::apply(
                &self.device,
                primitive.clone(),
                &[&inputs[0]],
                dtype,
                shape,
            )),
            State::Chunked(chunks) => {
                let chunks = chunks.iter().map(|chunk| chunk.requantized(dtype));
                Some(Self::of_chunks(chunks.collect::<Option<_>>()?, shape))
            }
            _ => None,
        }
    }
}
