//! Finds out where a stage reads its inputs, by lowering it into a kernel that is thrown away.

use super::{Elements, Index, Program};
use crate::ir::{Builder, Number};
use crate::size::Size;

pub(crate) struct Probe<'a> {
    builder: Builder,
    elements: Elements<'a>,
}

impl<'a> Probe<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self {
            builder: Builder::new("probe", "", Number::I64),
            elements: Elements::new(program, &[]),
        }
    }

    /// Any position below `bound`.
    pub fn position(&mut self, bound: &Size) -> Index {
        self.elements.position(self.builder.thread(), bound)
    }

    /// The inputs and stages that `stage` loads for its element `at`, each with the position.
    /// For a reduction, `at` is a position in what it reduces, and for a mere store, in its source.
    pub fn reads(
        &mut self,
        stage: usize,
        reduced: Option<usize>,
        at: &Index,
    ) -> Vec<(usize, Index)> {
        let at = std::slice::from_ref(at);
        let computed = Some(self.elements.program.computed(stage)).filter(|&it| it != stage);
        self.elements.scoped(|elements| {
            match reduced.or(computed) {
                Some(input) => elements.values(&mut self.builder, input, at),
                None => elements.compute(&mut self.builder, stage, at),
            };
        });
        std::mem::take(&mut self.elements.reads)
    }
}
