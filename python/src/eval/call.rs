//! Calls: finding what to run, and turning arguments into a frame's slots where they lie.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fast::new_cell;
use super::stack::Stack;
use super::{Evaluator, Event, Exit, Frame, Generator};
use crate::builtins::TYPE;
use crate::native::Args;
use crate::object::{Class, Dict, Exception, Function, Name, Result, Trashcan, Value};

impl Evaluator {
    /// Calls `callable, receiver, arguments...` on top of the stack.
    #[inline]
    pub(super) fn call_operands(&mut self, count: usize, names: &[Name]) -> Result<()> {
        let callable = self.stack.len() - count - 2;
        self.call_at(callable, names, callable)
    }

    /// Spreads `callable, receiver, iterable, mapping` above themselves, and calls that.
    pub(super) fn call_function_ex(&mut self) -> Result<()> {
        let positional = self.vm.collect(self.operand(1))?;
        let keywords = self.vm.mapping_items(self.operand(0))?;
        let name = |(key, _): &(Value, Value)| match key.plain() {
            Value::Str(name) => Ok(name.clone()),
            _ => Err(Exception::type_error("keywords must be strings")),
        };
        let names = keywords.iter().map(name).collect::<Result<Vec<_>>>()?;
        let top = self.stack.len();
        self.stack.extend_from_within(top - 4..top - 2);
        self.stack.extend(positional);
        self.stack
            .extend(keywords.into_iter().map(|(_, value)| value));
        let called = self.call_at(top, &names, top - 4);
        called.inspect_err(|_| self.stack.truncate(top))
    }

    /// Starts a call of a Python function that needs nothing but its arguments in place, or does
    /// `type(value)`, and says whether it was either.
    #[inline(always)]
    pub(super) fn call_fast(&mut self, count: usize) -> bool {
        let bottom = self.stack.len() - count - 2;
        let base = bottom + 1 + usize::from(self.stack[bottom + 1].is_unbound());
        let function = match &self.stack[bottom..] {
            [Value::Function(function), ..] => function,
            [Value::Class(class), Value::Unbound, value] if class.is(&TYPE) => {
                self.stack.combine(3, Value::Class(self.vm.class_of(value)));
                return true;
            }
            _ => return false,
        };
        let code = &*function.code;
        if !code.signature.takes_exactly(self.stack.len() - base)
            || code.is_generator
            || self.callers.len() >= self.vm.recursion_limit.get()
            || self.interrupts.count(&self.vm)
        {
            return false;
        }
        let frame = Frame::new(function.clone(), base, bottom, Exit::Push);
        self.fill_slots(&frame.function, base);
        self.push_frame(frame);
        true
    }

    /// Returns to a caller that only wants the result on its stack, and says whether it does.
    #[inline(always)]
    pub(super) fn return_fast(&mut self) -> bool {
        if !matches!(self.frame.exit, Exit::Push) {
            return false;
        }
        let Some(caller) = self.callers.pop() else {
            return false;
        };
        let (bottom, top) = (self.frame.bottom, self.stack.len() - 1);
        if bottom < top {
            self.stack.pop_into(bottom);
        }
        while self.stack.len() > bottom + 1 {
            self.stack.shed();
        }
        self.frame = caller;
        true
    }

    /// Starts a call that no instruction made.
    pub(super) fn start_call(
        &mut self,
        callable: Value,
        values: impl IntoIterator<Item = Value>,
        names: Vec<Name>,
        exit: Exit,
    ) -> Result<Event> {
        let bottom = self.stack.len();
        self.stack.extend(values);
        let function = match callable {
            Value::Function(function) if !function.code.is_generator => function,
            callable => {
                let keywords = Dict::default();
                let values = self.stack.drain(self.stack.len() - names.len()..);
                (names.iter().zip(values)).for_each(|(name, it)| keywords.set_name(name, it));
                let positional = Value::tuple(self.stack.drain(bottom..));
                self.check_depth()?;
                (self.stack).extend([callable, Value::Unbound, positional, keywords.into()]);
                self.push_frame(Frame::new(self.trampoline.clone(), bottom, bottom, exit));
                return Ok(Event::Continue);
            }
        };
        let entered = self.enter(Frame::new(function, bottom, bottom, exit), &names);
        entered.inspect_err(|_| self.stack.truncate(bottom))?;
        Ok(Event::Continue)
    }

    /// Calls the value at `at` with all above it. The result takes the place of all from `bottom`.
    fn call_at(&mut self, at: usize, names: &[Name], bottom: usize) -> Result<()> {
        if self.stack[at + 1].is_unbound() {
            self.expose_receiver(at);
        }
        let first = at + 1 + usize::from(self.stack[at + 1].is_unbound());
        let args = Args::new(&self.stack[first..], names);
        let result = match &self.stack[at] {
            Value::Function(function) => {
                let frame = Frame::new(function.clone(), first, bottom, Exit::Push);
                return self.enter(frame, names);
            }
            Value::Native(native) | Value::NativeMethod(native) => {
                self.vm.call_native(native, args)?
            }
            Value::Class(class)
                if let Some(init) = plain_initializer(class)
                    && first > at + 1 =>
            {
                let instance = self.vm.blank_instance(class);
                self.stack[at + 1] = instance.clone();
                self.stack[bottom] = instance;
                return self.enter(
                    Frame::new(init, at + 1, bottom + 1, Exit::Initialized),
                    names,
                );
            }
            other => self.vm.call_object(other, args)?,
        };
        self.stack.truncate(bottom);
        self.stack.push(result);
        Ok(())
    }

    /// Turns a bound method, a built-in type or an instance with `__call__` into a function and
    /// its receiver.
    #[inline]
    fn expose_receiver(&mut self, at: usize) {
        let parts = match &self.stack[at] {
            Value::Method(parts) => parts.0.clone(),
            callable @ Value::Object(object) => match object.class.special("__call__") {
                Some(method @ (Value::Function(_) | Value::NativeMethod(_))) => {
                    [method, callable.clone()]
                }
                _ => return,
            },
            // Its `__new__` does it all.
            callable @ Value::Class(class) if class.is_sealed() && !class.bases.is_empty() => {
                match class.attributes.get_name("__new__") {
                    Some(new) => [new, callable.clone()],
                    None => return,
                }
            }
            _ => return,
        };
        [self.stack[at], self.stack[at + 1]] = parts;
    }

    pub(super) fn check_depth(&self) -> Result<()> {
        let limit = self.vm.recursion_limit.get();
        match self.callers.len() < limit {
            true => Ok(()),
            false => Err(Exception::recursion("calls", limit)),
        }
    }

    /// Starts a frame whose arguments are on the stack from its base. Makes no request.
    pub(super) fn enter(&mut self, frame: Frame, names: &[Name]) -> Result<()> {
        self.check_depth()?;
        if self.interrupts.count(&self.vm) {
            self.interrupts.raise()?;
        }
        let (function, base) = (&*frame.function, frame.base);
        if !names.is_empty()
            || !function
                .code
                .signature
                .takes_exactly(self.stack.len() - base)
        {
            self.bind(function, base, names)?;
        }
        self.fill_slots(function, base);
        if function.code.is_generator {
            let generator = Generator::new(&self.vm, frame.function, self.stack.split_off(base));
            self.stack.truncate(frame.bottom);
            self.stack.push(Value::Generator(Rc::new(generator)));
        } else {
            self.push_frame(frame);
        }
        Ok(())
    }

    /// Adds the slots that follow the parameters, and makes or copies in their cells.
    #[inline(always)]
    fn fill_slots(&mut self, function: &Function, base: usize) {
        let code = &*function.code;
        while self.stack.len() < base + code.slots.len() {
            self.stack.put(Value::Unbound);
        }
        for &slot in &code.cellvars {
            let slot = &mut self.stack[base + slot as usize];
            *slot = new_cell(std::mem::take(slot));
        }
        for (&(_, slot), cell) in code.freevars.iter().zip(&function.closure) {
            self.stack[base + slot as usize].assign(cell.clone());
        }
    }

    /// Rearranges the arguments from `base` up into one value for each parameter.
    fn bind(&mut self, function: &Function, base: usize, names: &[Name]) -> Result<()> {
        let (code, signature) = (&function.code, &function.code.signature);
        let refuse = |problem: String| {
            Err(Exception::type_error(format!(
                "{}() {problem}",
                code.qualified_name
            )))
        };
        let given = self.stack.len() - base - names.len();
        if given > signature.positional && !signature.has_varargs {
            return refuse(too_many(function, given));
        }
        let values: SmallVec<[Value; 8]> = self.stack.drain(base + given..).collect();
        let extra = base + given.min(signature.positional);
        let rest = (signature.has_varargs).then(|| Value::tuple(self.stack.drain(extra..)));
        let keywords = signature.has_varkw.then(Dict::default);
        self.stack
            .resize_with(base + signature.named, || Value::Unbound);
        let slots = &mut self.stack[base..];
        for (name, value) in names.iter().zip(values) {
            let mut parameters = signature.positional_only..signature.named;
            let found = parameters.find(|&index| name.key().matches(&code.slots[index]));
            match (found, &keywords) {
                (Some(index), _) if slots[index].is_unbound() => slots[index] = value,
                (Some(_), _) => {
                    return refuse(format!("got multiple values for argument '{name}'"));
                }
                (None, Some(keywords)) => keywords.set_hinted(name, &0.into(), value),
                (None, None) => {
                    return refuse(format!("got an unexpected keyword argument '{name}'"));
                }
            }
        }
        for (slot, default) in slots.iter_mut().zip(function.defaults.iter()) {
            if slot.is_unbound() {
                *slot = default.clone();
            }
        }
        if slots.iter().any(Value::is_unbound) {
            return refuse(too_few(function, slots));
        }
        self.stack.extend(rest);
        self.stack.extend(keywords.map(Value::from));
        Ok(())
    }

    pub(super) fn make_function(&mut self, index: u32) {
        let outer = &self.frame.function;
        let code = outer.code.children[index as usize].clone();
        let mut function = Function::new(code.clone(), outer.globals.clone());
        let cell = |&(slot, _): &(u32, u32)| self.stack[self.frame.base + slot as usize].clone();
        function.closure = code.freevars.iter().map(cell).collect();
        if !code.signature.defaulted.is_empty() {
            function.defaults = Trashcan(vec![Value::Unbound; code.signature.named]);
            for &parameter in code.signature.defaulted.iter().rev() {
                function.defaults[parameter] = self.pop();
            }
        }
        let function = Value::Function(Rc::new(function));
        self.stack.push(match code.freevars.is_empty() {
            true => function,
            false => self.vm.collector.track(function),
        });
    }
}

/// The `__init__` of a class that has no other say in how its instances are made.
fn plain_initializer(class: &Class) -> Option<Rc<Function>> {
    match (!class.hooks().new).then(|| class.special("__init__"))? {
        Some(Value::Function(init)) if !init.code.is_generator => Some(init),
        _ => None,
    }
}

fn too_many(function: &Function, given: usize) -> String {
    let signature = &function.code.signature;
    let most = signature.positional;
    let least = (signature.defaulted.first()).map_or(most, |&first| first.min(most));
    let takes = match (least, most) {
        (1, 1) => "1 positional argument".to_owned(),
        _ if least == most => format!("{most} positional arguments"),
        _ => format!("from {least} to {most} positional arguments"),
    };
    let verb = if given == 1 { "was" } else { "were" };
    format!("takes {takes} but {given} {verb} given")
}

fn too_few(function: &Function, slots: &[Value]) -> String {
    let positional = &slots[..function.code.signature.positional];
    let (kind, slots) = match positional.iter().any(Value::is_unbound) {
        true => ("positional", positional),
        false => ("keyword-only", slots),
    };
    let parameters = slots.iter().zip(&function.code.slots);
    let missing = parameters.filter(|(slot, _)| slot.is_unbound());
    let names: Vec<_> = missing.map(|(_, name)| format!("'{name}'")).collect();
    let (plural, list) = match &names[..] {
        [first, second] => ("s", format!("{first} and {second}")),
        [most @ .., last] if !most.is_empty() => ("s", format!("{}, and {last}", most.join(", "))),
        _ => ("", names.concat()),
    };
    let count = names.len();
    format!("missing {count} required {kind} argument{plural}: {list}")
}
