//! One step of an LSTM or a GRU.
//!
//! Each starts from the input projection, which is the input through a linear layer. For a whole
//! sequence that is one matmul, made before the loop.

use crate::{Error, Operation, Result, Tensor};

impl Tensor {
    /// An LSTM's next hidden state and cell. This tensor is the input projection, for the input,
    /// forget, candidate and output gates. `weight` and `bias` project the `hidden` state.
    #[track_caller]
    pub fn lstm_step(
        &self,
        (hidden, cell): (&Self, &Self),
        weight: &Self,
        bias: Option<&Self>,
    ) -> Result<(Self, Self)> {
        let _op = Operation::enter("lstm_step");
        let recurrent = self.hidden_projection(hidden, weight, bias)?;
        let [input, forget, candidate, output] = self.add(recurrent)?.gates(cell)?;
        let kept = forget.sigmoid()?.mul(cell)?;
        let cell = kept.add(input.sigmoid()?.mul(candidate.tanh()?)?)?;
        Ok((output.sigmoid()?.mul(cell.tanh()?)?, cell))
    }

    /// A GRU's next state. This tensor is the input projection, for the reset, update and candidate
    /// gates. `weight` and `bias` project the `hidden` state.
    #[track_caller]
    pub fn gru_step(&self, hidden: &Self, weight: &Self, bias: Option<&Self>) -> Result<Self> {
        let _op = Operation::enter("gru_step");
        let own: [_; 3] = self.gates(hidden)?;
        let recurrent = self.hidden_projection(hidden, weight, bias)?;
        let [reset, update, candidate] = recurrent.gates(hidden)?;
        let (reset, update) = (reset.add(&own[0])?, update.add(&own[1])?);
        let candidate = candidate.mul(reset.sigmoid()?)?.add(&own[2])?.tanh()?;
        let kept = hidden.sub(&candidate)?.mul(update.sigmoid()?)?;
        kept.add(candidate)
    }

    fn hidden_projection(&self, hidden: &Self, weight: &Self, bias: Option<&Self>) -> Result<Self> {
        let projection = hidden.to_dtype(self.dtype())?.linear(weight, bias)?;
        if projection.shape() != self.shape() {
            let problem = "the state must have the input's batch size";
            return Err(Error::shape(problem, &[self.shape(), hidden.shape()]));
        }
        Ok(projection)
    }

    /// The last axis in equal parts, each of the shape of `state`.
    fn gates<const COUNT: usize>(&self, state: &Self) -> Result<[Self; COUNT]> {
        let gates = <[Self; COUNT]>::try_from(self.chunk(COUNT, -1)?).ok();
        let fits = |gates: &[Self; COUNT]| gates.iter().all(|gate| gate.shape() == state.shape());
        gates.filter(fits).ok_or_else(|| {
            let problem = format!("expected {COUNT} gates of the state's shape, side by side");
            Error::shape(problem, &[self.shape(), state.shape()])
        })
    }
}
