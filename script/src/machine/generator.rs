//! Generators: frames that are lifted off the stack at a `yield`, and put back later.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::{Block, Event, Exit, Frame, Machine};
use crate::builtins::exceptions;
use crate::object::{Exception, Function, Result, Shallow, Value};
use crate::vm::{Resumption, Vm};

/// A call of a function that has `yield`.
pub(crate) struct Generator {
    state: Shallow<RefCell<State>>,
    abandoned: Weak<Abandoned>,
}

/// Generators that were dropped inside a `try` or a `with`, whose ways out still have to run.
pub(crate) type Abandoned = RefCell<Vec<Generator>>;

#[derive(Default)]
enum State {
    Suspended {
        function: Rc<Function>,
        position: usize,
        values: Vec<Value>,
        blocks: Vec<Block>,
    },
    /// Keeps the emptied vector for the next `yield`.
    Running(Vec<Value>),
    #[default]
    Finished,
}

impl Generator {
    pub(super) fn new(vm: &Vm, function: Rc<Function>, slots: Vec<Value>) -> Self {
        let state = State::Suspended {
            function,
            position: 0,
            values: slots,
            blocks: Vec::new(),
        };
        Self {
            state: Shallow(RefCell::new(state)),
            abandoned: Rc::downgrade(&vm.abandoned),
        }
    }

    pub(super) fn finish(&self) {
        self.state.take();
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        if matches!(self.state.get_mut(), State::Suspended { blocks, .. } if !blocks.is_empty())
            && let Some(abandoned) = self.abandoned.upgrade()
        {
            abandoned.borrow_mut().push(Self {
                state: std::mem::take(&mut self.state),
                abandoned: Weak::new(),
            });
        }
    }
}

impl Machine {
    /// Closes the abandoned generators, and then comes back to the current instruction.
    #[cold]
    pub(super) fn close_abandoned(&mut self) -> Event {
        let generators = self.vm.abandoned.take().into_iter().map(Rc::new);
        let generators = Value::list(generators.map(Value::Generator));
        let close = self.vm.runtime.get_name("close_abandoned").into();
        let exit = Exit::Jump(self.frame.position as u32 - 1);
        (self.start_call(close, [generators], Vec::new(), exit)).unwrap_or_else(Event::Raise)
    }

    pub(super) fn resume(
        &mut self,
        generator: Rc<Generator>,
        resumption: Resumption,
        exit: Exit,
    ) -> Result<Event> {
        self.check_depth()?;
        let bottom = self.stack.len();
        match (generator.state.take(), resumption) {
            (running @ State::Running(_), _) => {
                generator.state.replace(running);
                Err(Exception::value_error("generator already executing"))
            }
            (State::Finished, Resumption::Throw(exception)) => {
                Err(Exception::from_object(exception))
            }
            (State::Finished, _) => Ok(self.finish_generator(&generator, exit, Value::None)),
            (
                State::Suspended {
                    function,
                    position,
                    mut values,
                    blocks,
                },
                resumption,
            ) => {
                self.stack.append(&mut values);
                generator.state.replace(State::Running(values));
                self.push_frame(Frame {
                    position,
                    blocks,
                    generator: Some(generator),
                    ..Frame::new(function, bottom, bottom, exit)
                });
                Ok(match resumption {
                    Resumption::Send(value) => {
                        self.stack.extend((position > 0).then_some(value));
                        Event::Continue
                    }
                    Resumption::Throw(exception) => Event::Raise(Exception::from_object(exception)),
                })
            }
        }
    }

    pub(super) fn suspend_frame(&mut self, item: Value) -> Event {
        let state = self.frame.generator.as_ref().map(|it| it.state.take());
        let mut values = match state {
            Some(State::Running(values)) => values,
            _ => Vec::new(),
        };
        values.extend(self.stack.drain(self.frame.base..));
        let frame = self.pop_frame();
        if let Some(generator) = frame.generator {
            generator.state.replace(State::Suspended {
                function: frame.function,
                position: frame.position,
                values,
                blocks: frame.blocks,
            });
        }
        self.deliver(frame.exit, Ok(item))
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
