//! Follows a pickle's instructions: a stack of values, marks on it, and a memo.

use std::collections::HashMap;

use super::{NO_ARGUMENTS, opcode as op, unexpected};
use crate::{Error, Id, Node, Object, Result, Source};

const PART: &str = "the pickle";

/// The longest name of a module or of something in one. A few bytes can ask for a copy of each.
const MAX_NAME_BYTES: usize = 256;

/// Every node, the root, and each persistent value's place beside that of its description.
type Parsed = (Vec<Node>, Id, Vec<(Id, Id)>);

pub(super) fn parse(source: &mut Source) -> Result<Parsed> {
    let mut machine = Machine {
        source,
        nodes: vec![Node::Tuple(Vec::new())],
        persistent: Vec::new(),
        stack: Vec::new(),
        marks: Vec::new(),
        memo: HashMap::new(),
    };
    loop {
        match machine.source.array(PART)? {
            [op::STOP] => {
                let root = machine.pop()?;
                return Ok((machine.nodes, root, machine.persistent));
            }
            [opcode] => {
                if let Some(node) = machine.step(opcode)? {
                    let id = machine.add(node);
                    machine.stack.push(id);
                }
            }
        }
    }
}

struct Machine<'a, 'file> {
    source: &'a mut Source<'file>,
    nodes: Vec<Node>,
    persistent: Vec<(Id, Id)>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u64, Id>,
}

impl Machine<'_, '_> {
    /// Does one instruction, and gives any new value that it puts on the stack.
    fn step(&mut self, opcode: u8) -> Result<Option<Node>> {
        Ok(Some(match opcode {
            op::NONE => Node::None,
            op::NEWTRUE | op::NEWFALSE => Node::Bool(opcode == op::NEWTRUE),
            op::BININT => Node::Int(i32::from_le_bytes(self.source.array(PART)?).into()),
            op::BININT1 => Node::Int(self.unsigned::<1>()?.cast_signed()),
            op::BININT2 => Node::Int(self.unsigned::<2>()?.cast_signed()),
            op::LONG1 => long(self.counted::<1>()?),
            op::LONG4 => long(self.counted::<4>()?),
            op::INT | op::LONG => decimal(&self.line()?)?,
            op::BINFLOAT => Node::Float(f64::from_be_bytes(self.source.array(PART)?)),
            op::SHORT_BINUNICODE | op::SHORT_BINSTRING => text(self.counted::<1>()?),
            op::BINUNICODE | op::BINSTRING => text(self.counted::<4>()?),
            op::BINUNICODE8 => text(self.counted::<8>()?),
            op::SHORT_BINBYTES => Node::Bytes(self.counted::<1>()?),
            op::BINBYTES => Node::Bytes(self.counted::<4>()?),
            op::BINBYTES8 => Node::Bytes(self.counted::<8>()?),
            op::BYTEARRAY8 => {
                let bytes = Node::Bytes(self.counted::<8>()?);
                self.builtin("bytearray", bytes)
            }

            op::EMPTY_DICT => Node::Dict(Vec::new()),
            op::EMPTY_LIST => Node::List(Vec::new()),
            op::EMPTY_SET => self.builtin("set", Node::List(Vec::new())),
            op::FROZENSET => {
                let items = Node::List(self.pop_to_mark()?);
                self.builtin("frozenset", items)
            }
            op::EMPTY_TUPLE => Node::Tuple(Vec::new()),
            op::TUPLE => Node::Tuple(self.pop_to_mark()?),
            op::TUPLE1 | op::TUPLE2 | op::TUPLE3 => {
                Node::Tuple(self.pop_several((opcode - op::TUPLE1 + 1).into())?)
            }

            op::GLOBAL => global(&self.line()?, &self.line()?)?,
            op::STACK_GLOBAL => {
                let (name, module) = (self.pop()?, self.pop()?);
                match (&self.nodes[module], &self.nodes[name]) {
                    (Node::Str(module), Node::Str(name)) => global(module, name)?,
                    _ => return Err(unexpected("a name")),
                }
            }
            op::REDUCE | op::NEWOBJ => {
                let (arguments, callable) = (self.pop()?, self.pop()?);
                if !matches!(self.nodes[arguments], Node::Tuple(_)) {
                    return Err(unexpected("a tuple of arguments"));
                }
                call(callable, arguments, opcode == op::NEWOBJ)
            }
            op::NEWOBJ_EX => {
                let parts = Node::Tuple(self.pop_several(3)?);
                let function = self.add(global("copyreg", "__newobj_ex__")?);
                call(function, self.add(parts), false)
            }
            // An instance of one of Python 2's old classes.
            op::OBJ => match self.pop_to_mark()?[..] {
                [class] => call(class, NO_ARGUMENTS, true),
                [class, ref rest @ ..] => call(class, self.add(Node::Tuple(rest.into())), false),
                [] => return Err(missing()),
            },
            op::BINPERSID => {
                let description = self.pop()?;
                self.persistent.push((self.nodes.len(), description));
                Node::None
            }
            _ => return self.rearrange(opcode).map(|()| None),
        }))
    }

    /// Does an instruction that makes no value.
    fn rearrange(&mut self, opcode: u8) -> Result<()> {
        match opcode {
            op::PROTO => drop(self.unsigned::<1>()?),
            op::FRAME => drop(self.unsigned::<8>()?),
            op::MARK => self.marks.push(self.stack.len()),
            op::POP => drop(self.pop()?),
            op::POP_MARK => drop(self.pop_to_mark()?),
            op::BINPUT | op::LONG_BINPUT | op::MEMOIZE => {
                let key = match opcode {
                    op::BINPUT => self.unsigned::<1>()?,
                    op::LONG_BINPUT => self.unsigned::<4>()?,
                    _ => self.memo.len() as u64,
                };
                self.memo.insert(key, self.top()?);
            }
            op::BINGET | op::LONG_BINGET => {
                let key = match opcode {
                    op::BINGET => self.unsigned::<1>()?,
                    _ => self.unsigned::<4>()?,
                };
                self.stack.push(*self.memo.get(&key).ok_or_else(missing)?);
            }
            op::APPEND | op::SETITEM | op::APPENDS | op::SETITEMS | op::ADDITEMS => {
                let more = match opcode {
                    op::APPEND => self.pop_several(1)?,
                    op::SETITEM => self.pop_several(2)?,
                    _ => self.pop_to_mark()?,
                };
                self.contents(opcode)?.extend(more);
            }
            op::BUILD => {
                let (state, target) = (self.pop()?, self.top()?);
                let Node::Object(object) = &mut self.nodes[target] else {
                    return Err(unexpected("an object that takes a state"));
                };
                object.state = Some(state);
            }
            _ => {
                let problem = format!("the pickle has the unknown instruction {opcode:#04x}");
                return Err(Error::Malformed(problem));
            }
        }
        Ok(())
    }

    /// What this instruction adds to, in the value at the top of the stack.
    fn contents(&mut self, opcode: u8) -> Result<&mut Vec<Id>> {
        let mut id = self.top()?;
        if opcode == op::ADDITEMS
            && let Node::Object(set) = &self.nodes[id]
            && let Node::Tuple(arguments) = &self.nodes[set.arguments]
            && let [list] = arguments[..]
        {
            id = list;
        }
        match (&mut self.nodes[id], opcode) {
            (Node::Dict(entries), op::SETITEM | op::SETITEMS) => Ok(entries),
            (Node::Object(object), op::SETITEM | op::SETITEMS) => Ok(&mut object.entries),
            (Node::Object(object), op::APPEND | op::APPENDS) => Ok(&mut object.items),
            (Node::List(items), op::APPEND | op::APPENDS | op::ADDITEMS) => Ok(items),
            _ => Err(unexpected("a container")),
        }
    }

    /// What protocol 2 has for a type that later ones have an instruction for.
    fn builtin(&mut self, class: &str, contents: Node) -> Node {
        let class = self.add(Node::Global("builtins".into(), class.into()));
        let arguments = Node::Tuple(vec![self.add(contents)]);
        call(class, self.add(arguments), false)
    }

    fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn top(&self) -> Result<Id> {
        self.stack.last().copied().ok_or_else(missing)
    }

    fn pop(&mut self) -> Result<Id> {
        self.stack.pop().ok_or_else(missing)
    }

    fn pop_several(&mut self, count: usize) -> Result<Vec<Id>> {
        let start = self.stack.len().checked_sub(count).ok_or_else(missing)?;
        Ok(self.stack.split_off(start))
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Id>> {
        let mark = self.marks.pop().filter(|&mark| mark <= self.stack.len());
        Ok(self.stack.split_off(mark.ok_or_else(missing)?))
    }

    fn unsigned<const WIDTH: usize>(&mut self) -> Result<u64> {
        let bytes = self.source.array::<WIDTH>(PART)?.into_iter().rev();
        Ok(bytes.fold(0, |high, low| high << 8 | u64::from(low)))
    }

    /// Bytes that follow their count, which takes `WIDTH` bytes.
    fn counted<const WIDTH: usize>(&mut self) -> Result<Vec<u8>> {
        let len = self.unsigned::<WIDTH>()?;
        self.source.bytes(PART, len)
    }

    fn line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        loop {
            match self.source.array(PART)? {
                [b'\n'] => return Ok(String::from_utf8_lossy(&line).into()),
                [byte] => line.push(byte),
            }
        }
    }
}

fn call(callable: Id, arguments: Id, is_new: bool) -> Node {
    Node::from(Object {
        callable,
        arguments,
        is_new,
        ..Object::default()
    })
}

/// Protocol 2 has Python 2's names, whichever Python wrote it.
fn global(module: &str, name: &str) -> Result<Node> {
    if module.len().max(name.len()) > MAX_NAME_BYTES {
        return Err(unexpected("a shorter name"));
    }
    let (module, name) = match (module, name) {
        ("__builtin__", "xrange") => ("builtins", "range"),
        ("__builtin__", "long") => ("builtins", "int"),
        ("__builtin__", "unicode") => ("builtins", "str"),
        ("__builtin__", "reduce" | "intern" | "basestring" | "unichr") => (module, name),
        ("__builtin__", _) => ("builtins", name),
        ("copy_reg", _) => ("copyreg", name),
        _ => (module, name),
    };
    Ok(Node::Global(module.into(), name.into()))
}

/// Python 2 had one type for text and bytes.
fn text(bytes: Vec<u8>) -> Node {
    String::from_utf8(bytes).map_or_else(|error| Node::Bytes(error.into_bytes()), Node::Str)
}

/// A little-endian integer in two's complement.
fn long(bytes: Vec<u8>) -> Node {
    let sign = bytes.last().map_or(0, |&last| last.cast_signed() >> 7);
    let long = bytes.iter().rev().try_fold(i64::from(sign), |high, &low| {
        Some(high.checked_mul(256)? | i64::from(low))
    });
    long.map_or(Node::BigInt(bytes), Node::Int)
}

fn decimal(line: &str) -> Result<Node> {
    Ok(match line {
        "00" | "01" => Node::Bool(line == "01"),
        _ => {
            let integer = line.trim_end_matches('L').parse::<i128>();
            long(
                integer
                    .map_err(|_| unexpected("an integer"))?
                    .to_le_bytes()
                    .into(),
            )
        }
    })
}

fn missing() -> Error {
    Error::malformed("the pickle uses an object that it has not made")
}
