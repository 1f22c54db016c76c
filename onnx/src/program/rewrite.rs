//! Finds the patterns that fusion cannot: attention that an exporter took apart, and products of
//! bytes that only go on as floats.
//!
//! Layer norm, GELU and their like need no pattern, since their steps fuse as they are.

use std::collections::BTreeMap;

use super::{Action, Block, Operand, Slot, Step};
use crate::file::ElementType;
use crate::ops::{self, Link};

/// No exporter puts more steps than this between the two products.
const MAX_LINKS: usize = 12;

pub(super) fn rewrite(block: &mut Block) {
    let flow = Flow::of(block);
    let all = || block.steps.iter().enumerate();
    let fused = Vec::from_iter(all().filter_map(|(at, step)| Some((at, flow.attention(step)?))));
    let in_floats = Vec::from_iter(all().filter_map(|(_, step)| flow.product_cast_to_float(step)));
    for (at, (links, operands)) in fused {
        block.steps[at].action = Action::Attention(links);
        block.steps[at].inputs.extend(operands);
    }
    for (at, operator) in in_floats {
        block.steps[at].action = Action::Operator(operator);
    }
}

/// Which step gives each slot of a block, and how many read its elements.
struct Flow<'a> {
    steps: &'a [Step],
    producers: BTreeMap<Slot, usize>,
    readers: BTreeMap<Slot, usize>,
}

impl<'a> Flow<'a> {
    fn of(block: &'a Block) -> Self {
        let (mut producers, mut readers) = (BTreeMap::new(), BTreeMap::new());
        let mut read = |slot| *readers.entry(slot).or_default() += 1;
        block
            .outputs
            .iter()
            .filter_map(Operand::slot)
            .for_each(&mut read);
        for (at, step) in block.steps.iter().enumerate() {
            producers.extend(
                step.outputs
                    .first()
                    .copied()
                    .flatten()
                    .map(|slot| (slot, at)),
            );
            if !step.only_measures() {
                step.reads(&mut read);
            }
        }
        Self {
            steps: &block.steps,
            producers,
            readers,
        }
    }

    /// The place of the step that gives `operand`, if just so many read it.
    fn source(&self, operand: &Operand, readers: usize) -> Option<usize> {
        let slot = operand
            .slot()
            .filter(|it| self.readers.get(it) == Some(&readers))?;
        self.producers.get(&slot).copied()
    }

    fn step(&self, operand: &Operand, readers: usize) -> Option<&'a Step> {
        self.source(operand, readers).map(|at| &self.steps[at])
    }

    /// The integer product that `cast` converts, and the operator that sums it in float32 at once.
    fn product_cast_to_float(&self, cast: &Step) -> Option<(usize, &'static ops::Operator)> {
        (cast.name() == "Cast" && cast.attributes.int("to", 0).ok()? == ElementType::FLOAT.0)
            .then_some(())?;
        let at = self.source(cast.inputs.first()?, 1)?;
        Some((at, ops::summed_in_floats(self.steps[at].name())?))
    }

    /// If `product` weighs values by a softmax of scores: the links from the queries' and keys'
    /// product to that softmax, and then the queries, the keys and the links' operands.
    fn attention(&self, product: &Step) -> Option<(Vec<Link>, Vec<Operand>)> {
        let ("MatMul", [weights, _]) = (product.name(), &product.inputs[..]) else {
            return None;
        };
        let softmax = self.softmax(weights)?;
        let (mut links, operands) = self.scores(softmax.inputs.first()?, MAX_LINKS, &mut 64)?;
        let default = if softmax.attributes.opset < 13 { 1 } else { -1 };
        links.push(Link::Softmax(softmax.attributes.int("axis", default).ok()?));
        Some((links, operands))
    }

    /// The softmax behind `weights`, past any casts and any step that makes its NaNs zeros.
    fn softmax(&self, weights: &Operand) -> Option<&'a Step> {
        let mut step = self.step(weights, 1)?;
        for _ in 0..MAX_LINKS {
            step = match (step.name(), &step.inputs[..]) {
                ("Softmax", _) => return Some(step),
                ("Cast", [input]) if casts_to_float(step) => self.step(input, 1)?,
                ("Where", [condition, Operand::Constant(zero), input]) => {
                    let test = self.step(condition, 1).filter(|it| it.name() == "IsNaN")?;
                    let is_guard = test.inputs.first()?.slot() == input.slot()
                        && zero.number()?.to_f64() == 0.0;
                    self.step(input, 2).filter(|_| is_guard)?
                }
                _ => return None,
            };
        }
        None
    }

    /// Either operand of a sum may be the scores, so `visits` bounds the search.
    fn scores(
        &self,
        scores: &Operand,
        depth: usize,
        visits: &mut usize,
    ) -> Option<(Vec<Link>, Vec<Operand>)> {
        *visits = visits.checked_sub(1)?;
        let (step, depth) = (self.step(scores, 1)?, depth.checked_sub(1)?);
        let mut through = |input: &Operand, link: Option<Link>, others: &[&Operand]| {
            let (mut links, mut operands) = self.scores(input, depth, visits)?;
            links.extend(link);
            operands.extend(others.iter().copied().cloned());
            Some((links, operands))
        };
        match (step.name(), &step.inputs[..]) {
            ("MatMul", [_, _]) => Some((Vec::new(), step.inputs.clone())),
            ("Cast", [input]) if casts_to_float(step) => through(input, None, &[]),
            ("Reshape", [input, _]) => through(input, Some(Link::Reshape), &[scores]),
            ("Div", [input, by]) => through(input, Some(Link::Divide), &[by]),
            (name @ ("Mul" | "Add"), [a, b]) => {
                let link = Some(if name == "Mul" {
                    Link::Multiply
                } else {
                    Link::Add
                });
                through(a, link, &[b]).or_else(|| through(b, link, &[a]))
            }
            ("Where", [condition, a, b]) => {
                through(a, Some(Link::KeepWhere(true)), &[condition, b])
                    .or_else(|| through(b, Some(Link::KeepWhere(false)), &[condition, a]))
            }
            _ => None,
        }
    }
}

fn casts_to_float(cast: &Step) -> bool {
    let to = cast.attributes.int("to", 0).map(ElementType);
    to.is_ok_and(|to| to.dtype().is_ok_and(|it| it.is_float()))
}
