//! Follows a pickle's instructions: a stack of objects, marks on it, and a memo.

use std::collections::HashMap;

use super::opcode as op;
use super::rebuild::{LoadStorage, Object, Objects};
use crate::{Document, Error, Id, Mapping, Node, Result, Sequence};

pub(super) fn run(program: &[u8], load_storage: LoadStorage) -> Result<Document> {
    let mut machine = Machine {
        program,
        objects: Objects::new(program.len(), load_storage),
        stack: Vec::new(),
        marks: Vec::new(),
        memo: HashMap::new(),
    };
    loop {
        match machine.array()? {
            [op::STOP] => {
                let root = machine.pop()?;
                return machine.objects.into_document(root);
            }
            [opcode] => {
                if let Some(object) = machine.step(opcode)? {
                    let id = machine.objects.add(object);
                    machine.stack.push(id);
                }
            }
        }
    }
}

struct Machine<'a> {
    /// What is yet to be read.
    program: &'a [u8],
    objects: Objects<'a>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u64, Id>,
}

impl<'a> Machine<'a> {
    /// Does one instruction, and gives any new object that it puts on the stack.
    fn step(&mut self, opcode: u8) -> Result<Option<Object>> {
        let sequence = |class, items| Node::Sequence(class, items).into();
        Ok(Some(match opcode {
            op::NONE => Node::None.into(),
            op::NEWTRUE | op::NEWFALSE => Node::Bool(opcode == op::NEWTRUE).into(),
            op::BININT => Node::Int(i32::from_le_bytes(self.array()?).into()).into(),
            op::BININT1 => Node::Int(self.unsigned(1)?.cast_signed()).into(),
            op::BININT2 => Node::Int(self.unsigned(2)?.cast_signed()).into(),
            op::LONG1 => Node::Int(long(self.counted(1)?)?).into(),
            op::BINFLOAT => Node::Float(f64::from_be_bytes(self.array()?)).into(),
            op::SHORT_BINUNICODE | op::SHORT_BINSTRING => Node::Str(self.text(1)?).into(),
            op::BINUNICODE | op::BINSTRING => Node::Str(self.text(4)?).into(),
            op::BINUNICODE8 => Node::Str(self.text(8)?).into(),
            op::SHORT_BINBYTES => Node::Bytes(self.counted(1)?.into()).into(),
            op::BINBYTES => Node::Bytes(self.counted(4)?.into()).into(),
            op::BINBYTES8 | op::BYTEARRAY8 => Node::Bytes(self.counted(8)?.into()).into(),

            op::EMPTY_DICT => Node::Mapping(Mapping::Dict, Vec::new()).into(),
            op::EMPTY_LIST => sequence(Sequence::List, Vec::new()),
            op::EMPTY_SET => sequence(Sequence::Set, Vec::new()),
            op::FROZENSET => sequence(Sequence::Set, self.pop_to_mark()?),
            op::EMPTY_TUPLE => sequence(Sequence::Tuple, Vec::new()),
            op::TUPLE => sequence(Sequence::Tuple, self.pop_to_mark()?),
            op::TUPLE1 | op::TUPLE2 | op::TUPLE3 => {
                let count = opcode - op::TUPLE1 + 1;
                sequence(Sequence::Tuple, self.pop_several(count.into())?)
            }

            op::GLOBAL => Object::global(&self.line()?, &self.line()?)?,
            op::STACK_GLOBAL => {
                let (name, module) = (self.pop()?, self.pop()?);
                Object::global(self.objects.text(module)?, self.objects.text(name)?)?
            }
            op::REDUCE | op::NEWOBJ => {
                let (arguments, callable) = (self.pop()?, self.pop()?);
                self.objects.call(callable, arguments)?
            }
            op::BINPERSID => {
                let description = self.pop()?;
                self.objects.storage(description)?
            }
            _ => return self.rearrange(opcode).map(|()| None),
        }))
    }

    /// Does an instruction that makes no object.
    fn rearrange(&mut self, opcode: u8) -> Result<()> {
        match opcode {
            op::PROTO => drop(self.take(1)?),
            op::FRAME => drop(self.take(8)?),
            op::MARK => self.marks.push(self.stack.len()),
            op::POP => drop(self.pop()?),
            op::POP_MARK => drop(self.pop_to_mark()?),
            op::BINPUT | op::LONG_BINPUT | op::MEMOIZE => {
                let key = match opcode {
                    op::MEMOIZE => self.memo.len() as u64,
                    _ => self.unsigned(if opcode == op::BINPUT { 1 } else { 4 })?,
                };
                self.memo.insert(key, self.top()?);
            }
            op::BINGET | op::LONG_BINGET => {
                let key = self.unsigned(if opcode == op::BINGET { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key).ok_or_else(missing)?);
            }
            op::APPEND | op::SETITEM | op::APPENDS | op::SETITEMS | op::ADDITEMS => {
                let items = match opcode {
                    op::APPEND => self.pop_several(1)?,
                    op::SETITEM => self.pop_several(2)?,
                    _ => self.pop_to_mark()?,
                };
                self.objects.extend(self.top()?, items)?;
            }
            op::BUILD => {
                let state = self.pop()?;
                self.objects.set_state(self.top()?, state)?;
            }
            _ => {
                let problem = format!("the pickle has the unknown instruction {opcode:#04x}");
                return Err(Error::Malformed(problem));
            }
        }
        Ok(())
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

    fn take(&mut self, len: u64) -> Result<&'a [u8]> {
        let left = self.program.len() as u64;
        let end = usize::try_from(len).unwrap_or(usize::MAX);
        let taken = self.program.split_off(..end);
        taken.ok_or_else(|| Error::truncated("the pickle", len, left))
    }

    fn array<const LEN: usize>(&mut self) -> Result<[u8; LEN]> {
        let bytes = self.take(LEN as u64)?;
        Ok(std::array::from_fn(|at| bytes[at]))
    }

    fn unsigned(&mut self, width: u64) -> Result<u64> {
        let bytes = self.take(width)?.iter().rev();
        Ok(bytes.fold(0, |high, &low| high << 8 | u64::from(low)))
    }

    /// Bytes that follow their count, which takes `width` bytes.
    fn counted(&mut self, width: u64) -> Result<&'a [u8]> {
        let len = self.unsigned(width)?;
        self.take(len)
    }

    fn text(&mut self, width: u64) -> Result<String> {
        let text = String::from_utf8(self.counted(width)?.into());
        text.map_err(|_| Error::malformed("a string in the pickle is not UTF-8"))
    }

    fn line(&mut self) -> Result<String> {
        let len = self.program.iter().take_while(|&&it| it != b'\n').count();
        let line = self.take(len as u64 + 1)?;
        Ok(String::from_utf8_lossy(&line[..len]).into())
    }
}

/// A little-endian integer in two's complement.
fn long(bytes: &[u8]) -> Result<i64> {
    let sign = bytes.last().map_or(0, |&last| last.cast_signed() >> 7);
    let mut bytes = bytes.iter().rev();
    let long = bytes.try_fold(i64::from(sign), |high, &low| {
        Some(high.checked_mul(256)? | i64::from(low))
    });
    long.ok_or_else(|| Error::Unrepresentable("an integer needs more than 64 bits".into()))
}

fn missing() -> Error {
    Error::malformed("the pickle uses an object that it has not made")
}
