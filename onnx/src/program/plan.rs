//! Decides when each value is dropped, and which ones the host will need.

use std::collections::BTreeSet;

use super::{Action, Block, Operand};

/// Removes the steps whose results nothing reads, and has the others drop what they read last.
pub(super) fn drop_early(block: &mut Block) {
    let results = block
        .steps
        .iter()
        .flat_map(|step| step.outputs.iter().flatten());
    let own = BTreeSet::from_iter(results.chain(&block.inputs).copied());
    let mut live = BTreeSet::from_iter(block.outputs.iter().filter_map(Operand::slot));
    block.steps.reverse();
    block.steps.retain_mut(|step| {
        for output in &mut step.outputs {
            output.take_if(|slot| !live.contains(slot));
        }
        let is_needed = step.outputs.iter().any(Option::is_some);
        let mut dropped = Vec::new();
        step.reads(&mut |slot| {
            if is_needed && own.contains(&slot) && live.insert(slot) {
                dropped.push(slot);
            }
        });
        step.dropped = dropped;
        is_needed
    });
    block.steps.reverse();
}

/// For each slot, whether its elements go into a size, an axis or a condition.
pub(super) fn wanted_on_host(main: &Block, slots: usize) -> Vec<bool> {
    let mut wanted = vec![false; slots];
    mark(main, &mut wanted);
    wanted
}

fn mark(block: &Block, wanted: &mut [bool]) {
    let want = |operand: &Operand, wanted: &mut [bool]| {
        if let Some(slot) = operand.slot() {
            wanted[slot] = true;
        }
    };
    for step in block
        .steps
        .iter()
        .rev()
        .filter(|step| !step.only_measures())
    {
        let is_wanted = step.outputs.iter().flatten().any(|&slot| wanted[slot]);
        for (at, input) in step.inputs.iter().enumerate() {
            let is_read = match step.action {
                Action::Operator(operator) => operator.reads.contains(&at),
                Action::If(_) | Action::Loop(_) => at < 2,
                Action::Attention(_) | Action::Scan(_) => false,
            };
            if is_wanted || is_read {
                want(input, wanted);
            }
        }
        for inner in step.blocks() {
            let conditions = usize::from(matches!(step.action, Action::Loop(_)));
            let count = if is_wanted { usize::MAX } else { conditions };
            inner
                .outputs
                .iter()
                .take(count)
                .for_each(|it| want(it, wanted));
            mark(inner, wanted);
        }
    }
}
