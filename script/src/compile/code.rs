//! The bytecode: every instruction of the stack machine, and the unit of code that holds them.

use std::cell::Cell;
use std::rc::Rc;

use ruff_python_ast::{CmpOp, ConversionFlag, Operator, UnaryOp};

use super::Source;
use crate::object::{Name, Value};

/// An instruction. Its number is a jump's target, a count, a slot, or an index into the table of
/// [`Code`] that its name suggests. Comments show the top of the stack before it runs.
#[derive(Clone, Copy)]
#[repr(u16)]
pub(crate) enum Op {
    Constant(u32),
    Pop,
    Duplicate,
    DuplicateTwo,
    /// Moves the top value down, under this many others.
    Sink(u32),

    LoadLocal(u32),
    StoreLocal(u32),
    /// Empties a slot, whether it is bound or not.
    ResetLocal(u32),
    /// These are for slots that hold a variable shared with closures.
    LoadShared(u32),
    StoreShared(u32),
    /// Empties the variable, which closures see.
    UnbindShared(u32),
    /// As `ResetLocal`, for a comprehension's variable: closures keep its last value.
    Release(u32),
    /// Pushes the shared variable itself.
    LoadVariable(u32),
    LoadGlobal(u32),
    StoreGlobal(u32),
    DeleteGlobal(u32),
    /// These three are for the namespace of a class's body, which is in slot 0.
    LoadMember(u32),
    StoreMember(u32),
    DeleteMember(u32),
    /// Pushes a function of `runtime.py`.
    LoadRuntime(u32),

    LoadAttribute(u32),
    /// Leaves a callable and its receiver, which is `Unbound` if it takes none.
    LoadMethod(u32),
    /// Leaves `__enter__` or `__exit__`, bound.
    LoadContextMethod(u32),
    /// `value, owner`
    StoreAttribute(u32),
    DeleteAttribute(u32),
    /// `container, index`
    LoadItem,
    /// `value, container, index`
    StoreItem,
    DeleteItem,

    Unary(UnaryOp),
    Binary(Operator),
    InPlace(Operator),
    Compare(CmpOp),

    Jump(u32),
    /// A loop's back-edge, where a backlog of device work is submitted.
    Loop(u32),
    /// Pops, and jumps if the truth is the one given.
    Branch(bool, u32),
    /// Jumps if the truth is the one given, and pops only if it is not.
    ShortCircuit(bool, u32),
    Iterate,
    /// Pushes the iterator's next item, or pops the iterator and jumps.
    Next(u32),
    /// `iterator, sent`: leaves the iterator and an item, or else its result and jumps.
    Send(u32),

    BuildTuple(u32),
    BuildList(u32),
    /// From this many pairs.
    BuildDict(u32),
    BuildSlice,
    BuildString(u32),
    ListToTuple,
    ListToSet,
    /// Pops an item into the list that is then under this many iterators.
    Append(u32),
    /// Pops a key and a value into the dictionary that is then under this many iterators.
    Insert(u32),
    /// `list, iterable`
    Extend,
    /// `dict, mapping`; a repeated key is an error if they are keyword arguments.
    Merge {
        keywords: bool,
    },
    /// Pushes the items, the first on top.
    Unpack(u32),
    /// The same, with a list in the middle, for this many targets before it and after.
    UnpackAround(u16, u16),
    /// `value, specification`
    Format(ConversionFlag),

    /// Pops the defaults that the child has.
    MakeFunction(u32),
    /// `callable, receiver, arguments...`
    Call(u32),
    /// The count includes the keyword arguments, whose names are in the table.
    CallWithKeywords(u16, u32),
    /// `callable, receiver, list, dict`
    CallPacked,
    Return,
    Yield,

    /// Starts a block that jumps on an exception, with the stack as it is now less this many.
    Try(u16, u32),
    /// Ends the innermost `Try`, or the handling of the exception that it caught.
    EndBlock,
    LoadException,
    /// Pops a class or a tuple of them, and jumps unless the exception is an instance.
    Except(u32),
    /// `exception, cause`; the cause is `Unbound` if there is none.
    Raise,
    Reraise,
}

/// One use of a name, which remembers where in a namespace it was last found.
pub(crate) struct NameUse {
    pub(crate) name: Name,
    pub(crate) hint: Cell<usize>,
    /// The same, for the lookups that a class remembers.
    pub(crate) class_hint: Cell<usize>,
}

impl From<Name> for NameUse {
    fn from(name: Name) -> Self {
        Self {
            name,
            hint: Cell::new(0),
            class_hint: Cell::new(0),
        }
    }
}

/// How a function's first slots are filled: positional, keyword-only, `*args`, `**kwargs`.
#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) positional_only: usize,
    /// Includes those that are positional only.
    pub(crate) positional: usize,
    /// Includes the positional ones.
    pub(crate) named: usize,
    pub(crate) has_rest: bool,
    pub(crate) has_keywords: bool,
    /// The parameters that have defaults.
    pub(crate) defaulted: Vec<usize>,
    /// In a user's code, the text of each annotation, after its parameter's name or `return`.
    pub(crate) annotations: Vec<(Name, Name)>,
}

impl Signature {
    /// Whether this many positional arguments fill every parameter, just as they lie.
    #[inline]
    pub(crate) fn takes_exactly(&self, count: usize) -> bool {
        self.positional == count && self.named == count && !self.has_rest && !self.has_keywords
    }
}

/// The compiled body of a module, a class or a function.
pub(crate) struct Code {
    pub(crate) name: Name,
    pub(crate) qualified_name: Name,
    pub(crate) documentation: Value,
    /// `None` for embedded Python, which tracebacks and operations' sites leave out.
    pub(crate) source: Option<Rc<Source>>,
    pub(crate) signature: Signature,
    pub(crate) is_generator: bool,
    pub(crate) ops: Vec<Op>,
    /// One for each instruction.
    pub(crate) lines: Vec<u32>,
    pub(crate) constants: Vec<Value>,
    pub(crate) names: Vec<NameUse>,
    pub(crate) keywords: Vec<Vec<Name>>,
    pub(crate) children: Vec<Rc<Code>>,
    pub(crate) slots: Vec<Name>,
    /// The slots that become shared variables when a call starts.
    pub(crate) shared: Vec<u32>,
    /// For each variable of the closure: its slot in the enclosing code, and its slot here.
    pub(crate) captures: Vec<(u32, u32)>,
}

impl Code {
    /// Whether it goes straight to a `raise`.
    pub(crate) fn always_raises(&self) -> bool {
        use Op::{Branch, Jump, Next, Raise, Return, Try};
        let turns = |op: &&Op| {
            matches!(
                op,
                Branch(..) | Jump(_) | Next(_) | Raise | Return | Try(..)
            )
        };
        matches!(self.ops.iter().find(turns), Some(Raise))
    }

    pub(crate) fn new(name: Name, qualified_name: Name, source: Option<Rc<Source>>) -> Self {
        Self {
            name,
            qualified_name,
            documentation: Value::None,
            source,
            signature: Signature::default(),
            is_generator: false,
            ops: Vec::new(),
            lines: Vec::new(),
            constants: Vec::new(),
            names: Vec::new(),
            keywords: Vec::new(),
            children: Vec::new(),
            slots: Vec::new(),
            shared: Vec::new(),
            captures: Vec::new(),
        }
    }
}
