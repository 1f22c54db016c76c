//! `match`. Each pattern pops a value, and jumps with nothing left over if it does not fit.

use ruff_python_ast::{self as ast, CmpOp, Identifier, Pattern, Singleton};

use super::{Compiler, Forward, Op};
use crate::object::{Result, Value};

/// The label of a slot that holds what a pattern looks at.
const SUBJECT: &str = "<subject>";

impl<'a> Compiler<'a> {
    pub(super) fn match_statement(&mut self, statement: &'a ast::StmtMatch) -> Result<()> {
        self.expression(&statement.subject)?;
        let subject = self.keep();
        let mut ends = Vec::new();
        for case in &statement.cases {
            self.locate(case);
            let first = self.scope.code.slots.len();
            self.emit(Op::LoadFast(subject));
            let mut misses = self.pattern(&case.pattern)?;
            let kept = self.subjects_from(first);
            if let Some(guard) = &case.guard {
                misses.extend(self.branch(guard, false)?);
            }
            self.forget(&kept);
            self.forget(&[subject]);
            self.block(&case.body)?;
            ends.push(self.jump(Op::Jump(0)));
            self.land(misses);
            self.forget(&kept);
        }
        self.forget(&[subject]);
        self.land(ends);
        Ok(())
    }

    /// Pops a value into a new slot.
    fn keep(&mut self) -> u32 {
        let slot = self.new_slot(SUBJECT);
        self.emit(Op::StoreFast(slot));
        slot
    }

    /// The slots from `first` on, but for those of an enclosing function's variables.
    fn subjects_from(&self, first: usize) -> Vec<u32> {
        let slots = self.scope.code.slots.iter().enumerate().skip(first);
        let subjects = slots.filter(|(_, label)| label.key().matches(SUBJECT));
        subjects.map(|(slot, _)| slot as u32).collect()
    }

    fn forget(&mut self, slots: &[u32]) {
        for &slot in slots {
            self.emit(Op::DeleteFast(slot));
        }
    }

    fn capture(&mut self, name: Option<&'a Identifier>) {
        match name {
            Some(name) => self.store(name.as_str()),
            None => self.emit(Op::PopTop),
        }
    }

    fn test(&mut self, operator: CmpOp) -> Vec<Forward> {
        self.emit(Op::Compare(operator));
        vec![self.jump(Op::PopJumpIf(false, 0))]
    }

    fn pattern(&mut self, pattern: &'a Pattern) -> Result<Vec<Forward>> {
        let mut misses = Vec::new();
        match pattern {
            Pattern::MatchValue(it) => {
                self.expression(&it.value)?;
                misses = self.test(CmpOp::Eq);
            }
            Pattern::MatchSingleton(it) => {
                self.constant(match it.value {
                    Singleton::None => Value::None,
                    truth => Value::Bool(truth == Singleton::True),
                });
                misses = self.test(CmpOp::Is);
            }
            Pattern::MatchStar(it) => self.capture(it.name.as_ref()),
            Pattern::MatchAs(it) => {
                if let Some(inner) = &it.pattern {
                    let subject = self.keep();
                    self.emit(Op::LoadFast(subject));
                    misses = self.pattern(inner)?;
                    self.emit(Op::LoadFast(subject));
                }
                self.capture(it.name.as_ref());
            }
            Pattern::MatchOr(it) => {
                let (subject, mut hits) = (self.keep(), Vec::new());
                for alternative in &it.patterns {
                    self.land(misses);
                    self.emit(Op::LoadFast(subject));
                    misses = self.pattern(alternative)?;
                    hits.push(self.jump(Op::Jump(0)));
                }
                self.land(hits);
            }
            Pattern::MatchSequence(it) => {
                self.constant(it.patterns.len().into());
                self.constant(it.patterns.iter().position(Pattern::is_match_star).into());
                misses = self.parts("sequence_parts", &it.patterns, None)?;
            }
            Pattern::MatchMapping(it) => {
                self.expressions(&it.keys)?;
                self.emit(Op::BuildTuple(it.keys.len() as u32));
                self.constant(it.rest.is_some().into());
                misses = self.parts("mapping_parts", &it.patterns, it.rest.as_ref())?;
            }
            Pattern::MatchClass(it) => {
                let ast::PatternArguments {
                    patterns, keywords, ..
                } = &it.arguments;
                self.expression(&it.cls)?;
                let names = keywords.iter().map(|it| it.attr.as_str().into());
                self.constant(Value::tuple(
                    (0..patterns.len()).map(Value::from).chain(names),
                ));
                let all = patterns.iter().chain(keywords.iter().map(|it| &it.pattern));
                misses = self.parts("instance_parts", all, None)?;
            }
        }
        Ok(misses)
    }

    /// Gives the top three values to a function of `runtime.py`, which returns `None` or a part
    /// for each pattern, and then one for `rest`.
    fn parts(
        &mut self,
        function: &str,
        patterns: impl IntoIterator<Item = &'a Pattern>,
        rest: Option<&'a Identifier>,
    ) -> Result<Vec<Forward>> {
        self.runtime_function(function);
        self.emit(Op::Rotate(4));
        self.emit(Op::Rotate(4));
        self.emit(Op::Call(3));
        let parts = self.keep();
        self.emit(Op::LoadFast(parts));
        self.constant(Value::None);
        let mut misses = self.test(CmpOp::IsNot);
        let load = |compiler: &mut Self, index: i64| {
            compiler.emit(Op::LoadFast(parts));
            compiler.constant(index.into());
            compiler.emit(Op::BinarySubscr);
        };
        for (index, pattern) in (0..).zip(patterns) {
            load(self, index);
            misses.extend(self.pattern(pattern)?);
        }
        if rest.is_some() {
            load(self, -1);
            self.capture(rest);
        }
        Ok(misses)
    }
}
