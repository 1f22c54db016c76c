//! Generators: frames that are set aside with their stacks at a `yield`, and taken up later.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::fast::new_cell;
use super::stack::Stack;
use super::{Block, Evaluator, Event, Exit, Frame};
use crate::builtins::exceptions;
use crate::compile::Op;
use crate::object::{Exception, Function, Result, Trashcan, Value};
use crate::protocol::Resumption;
use crate::vm::Vm;

/// A call of a function that has `yield`.
pub struct Generator {
    /// `None` once it has finished.
    state: Trashcan<RefCell<Option<Saved>>>,
    finalizers: Weak<Finalizers>,
}

/// The dead objects whose finalizers are pending: instances with `__del__`, and generators that
/// were inside a `try` or a `with`.
pub(crate) type Finalizers = RefCell<Vec<Value>>;

/// A generator's frame. While it runs, the evaluator has the contents of the vectors.
struct Saved {
    function: Rc<Function>,
    position: usize,
    values: Vec<Value>,
    blocks: Vec<Block>,
    is_running: bool,
    /// See [`Generator::outlive_exceptions`].
    restarts: bool,
}

impl Generator {
    pub(super) fn new(vm: &Vm, function: Rc<Function>, slots: Vec<Value>) -> Self {
        let saved = Saved {
            function,
            position: 0,
            values: slots,
            blocks: Vec::new(),
            is_running: false,
            restarts: false,
        };
        Self {
            state: Trashcan(RefCell::new(Some(saved))),
            finalizers: Rc::downgrade(&vm.finalizers),
        }
    }

    /// Shows `visit` what it holds, unless it has ways out that would need that.
    pub(crate) fn visit(&self, mut visit: impl FnMut(&Value)) {
        if let Some(saved) = &*self.state.borrow()
            && saved.blocks.is_empty()
        {
            visit(&Value::Function(saved.function.clone()));
            saved.values.iter().for_each(visit);
        }
    }

    /// Makes it serve as one of CPython's native iterators, such as `map`. After an exception it
    /// starts again from the top with its variables as they are, and `StopIteration` just ends it.
    pub(crate) fn outlive_exceptions(&self) {
        if let Some(saved) = &mut *self.state.borrow_mut() {
            saved.restarts = true;
        }
    }

    pub(super) fn finish(&self) {
        self.state.take();
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        if matches!(self.state.get_mut(), Some(saved) if !saved.blocks.is_empty())
            && let Some(finalizers) = self.finalizers.upgrade()
        {
            finalizers.borrow_mut().push(Value::Generator(Rc::new(Self {
                state: std::mem::take(&mut self.state),
                finalizers: Weak::new(),
            })));
        }
    }
}

impl Evaluator {
    /// Runs the pending finalizers, and then goes on to the next instruction.
    #[cold]
    pub(super) fn finalize(&mut self) -> Event {
        let finalizers = Value::list(self.vm.finalizers.take());
        let finalize = self.vm.runtime.get_name("finalize").into();
        let exit = Exit::Jump(self.frame.position as u32);
        (self.start_call(finalize, [finalizers], Vec::new(), exit)).unwrap_or_else(Event::Raise)
    }

    /// Goes into the generator of a loop, and says whether it was one that can go on.
    #[inline]
    pub(super) fn resume_fast(&mut self, target: u32) -> bool {
        let Value::Generator(generator) = self.operand(0) else {
            return false;
        };
        let can_go_on = generator.state.borrow().is_some();
        let resumption = Resumption::Send(Value::None);
        can_go_on && (self.resume(generator.clone(), resumption, Exit::Loop(target))).is_ok()
    }

    /// Hands an item to the loop that waits for it, and says whether one does.
    #[inline]
    pub(super) fn yield_fast(&mut self) -> bool {
        let is_looped = matches!(self.frame.exit, Exit::Loop(_));
        if is_looped {
            let item = self.pop();
            self.store_frame();
            self.stack.put(item);
        }
        is_looped
    }

    #[inline(always)]
    pub(super) fn resume(
        &mut self,
        generator: Rc<Generator>,
        resumption: Resumption,
        exit: Exit,
    ) -> Result<Event> {
        self.check_depth()?;
        let mut state = generator.state.borrow_mut();
        let Some(saved) = &mut *state else {
            drop(state);
            return match resumption {
                Resumption::Throw(exception) => Err(Exception::from_object(exception)),
                Resumption::Send(_) => Ok(self.finish_generator(&generator, exit, Value::None)),
            };
        };
        if std::mem::replace(&mut saved.is_running, true) {
            return Err(Exception::value_error("generator already executing"));
        }
        let own = std::mem::take(&mut saved.values);
        self.outer_stacks
            .push(std::mem::replace(&mut self.stack, own));
        self.push_frame(Frame::new(saved.function.clone(), 0, 0, exit));
        self.frame.position = saved.position;
        move_blocks(&mut saved.blocks, &mut self.frame.blocks);
        drop(state);
        self.frame.generator = Some(generator);
        Ok(match resumption {
            Resumption::Send(value) => {
                if self.frame.position > 0 {
                    self.stack.put(value);
                }
                Event::Continue
            }
            Resumption::Throw(exception) if self.waits_in_yield_from() => {
                self.stack.put(new_cell(exception));
                Event::Continue
            }
            Resumption::Throw(exception) => Event::Raise(Exception::from_object(exception)),
        })
    }

    fn waits_in_yield_from(&self) -> bool {
        let done = &self.frame.function.code.ops[..self.frame.position];
        matches!(done, [.., Op::Send(_), Op::Yield])
    }

    /// Ends the running frame with an exception that it has no handler for.
    pub(super) fn fail_frame(&mut self, exception: Exception) -> Event {
        let is_stop = exception.is(&exceptions::STOP_ITERATION);
        let restarts =
            |it: &Rc<Generator>| it.state.borrow().as_ref().is_some_and(|it| it.restarts);
        if self.frame.generator.as_ref().is_some_and(restarts) {
            if is_stop {
                return self.finish_frame(Value::None);
            }
            let exit = self.frame.exit;
            self.stack.truncate(self.frame.function.code.slots.len());
            self.frame.position = 0;
            self.store_frame();
            return Event::Deliver(exit, Err(exception));
        }
        let frame = self.pop_frame();
        let exception = match frame.generator.inspect(|it| it.finish()) {
            Some(_) if is_stop => Exception::runtime_error("generator raised StopIteration"),
            _ => exception,
        };
        Event::Deliver(frame.exit, Err(exception))
    }

    pub(super) fn suspend_frame(&mut self, item: Value) -> Event {
        let exit = self.frame.exit;
        self.store_frame();
        self.deliver(exit, Ok(item))
    }

    /// Sets the running frame aside in its generator.
    #[inline(always)]
    fn store_frame(&mut self) {
        if let Some(generator) = self.frame.generator.take()
            && let Some(saved) = &mut *generator.state.borrow_mut()
            && let Some(outer) = self.outer_stacks.pop()
            && let Some(caller) = self.callers.pop()
        {
            saved.values = std::mem::replace(&mut self.stack, outer);
            move_blocks(&mut self.frame.blocks, &mut saved.blocks);
            saved.position = self.frame.position;
            saved.is_running = false;
            self.frame = caller;
        }
    }

    pub(super) fn finish_generator(
        &mut self,
        generator: &Generator,
        exit: Exit,
        result: Value,
    ) -> Event {
        generator.finish();
        if let Exit::Loop(target) = exit {
            self.pop();
            self.frame.position = target as usize;
            return Event::Continue;
        }
        let arguments = result.given().cloned().into_iter().collect();
        let stop = Exception::with_arguments(&exceptions::STOP_ITERATION, arguments);
        Event::Deliver(exit, Err(stop))
    }
}

/// Most generators are in no block when they yield.
#[inline(always)]
fn move_blocks(from: &mut Vec<Block>, to: &mut Vec<Block>) {
    if !from.is_empty() {
        *to = std::mem::take(from);
    }
}
