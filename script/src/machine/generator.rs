//! Generators: frames that are lifted off the stack at a `yield`, and put back later.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Block, Event, Exit, Frame, Machine};
use crate::builtins::exceptions;
use crate::object::{Exception, Function, Result, Shallow, Value};
use crate::vm::Resumption;

/// A call of a function that has `yield`.
pub(crate) struct Generator(Shallow<RefCell<State>>);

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
    pub(super) fn new(function: Rc<Function>, slots: Vec<Value>) -> Self {
        Self(Shallow(RefCell::new(State::Suspended {
            function,
            position: 0,
            values: slots,
            blocks: Vec::new(),
        })))
    }

    pub(super) fn finish(&self) {
        self.0.take();
    }
}

impl Machine {
    pub(super) fn resume(
        &mut self,
        generator: Rc<Generator>,
        resumption: Resumption,
        exit: Exit,
    ) -> Result<Event> {
        self.check_depth()?;
        let bottom = self.stack.len();
        match (generator.0.take(), resumption) {
            (running @ State::Running(_), _) => {
                generator.0.replace(running);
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
                generator.0.replace(State::Running(values));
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
        let state = self.frame.generator.as_ref().map(|it| it.0.take());
        let mut values = match state {
            Some(State::Running(values)) => values,
            _ => Vec::new(),
        };
        values.extend(self.stack.drain(self.frame.base..));
        let frame = self.pop_frame();
        if let Some(generator) = frame.generator {
            generator.0.replace(State::Suspended {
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
