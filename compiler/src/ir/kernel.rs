//! Kernels and their statements.

use super::{Expr, Fragment, Memory, Mma, MmaKind, Number, Type, VariableId};
use crate::graph::DType;

/// One compute kernel. Equal kernels are compiled once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// An identifier that says what it does, such as `index_select`.
    pub name: String,
    /// One line on the operations that it came from.
    pub comment: String,
    /// Threads in a workgroup.
    pub threads: u32,
    /// If present, how many workgroups should fit in a multiprocessor, which bounds its registers.
    pub occupancy: Option<u32>,
    /// The instructions for its [`Stmt::Mma`], if it has any. Its first shared array has the tiles.
    pub mma: Option<MmaKind>,
    /// The sums that its tensor cores hold.
    pub fragments: Vec<Fragment>,
    /// The storage buffers that it binds, in order.
    pub buffers: Vec<Buffer>,
    /// How many 32-bit words of parameters it reads.
    pub parameter_words: u32,
    /// Its workgroup memory, whose first contents are undefined.
    pub shared: Vec<Array>,
    /// The functions that the passes have added. Each calls only earlier ones.
    pub functions: Vec<Function>,
    /// Its variables.
    pub variables: Vec<Variable>,
    /// What each thread does.
    pub body: Vec<Stmt>,
}

/// A function that touches no memory, though it may read parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// An identifier, unique in its kernel.
    pub name: String,
    /// How many of the first `variables` are its arguments.
    pub arguments: usize,
    /// The type that it returns.
    pub result: Type,
    /// Its arguments, then its other variables.
    pub variables: Vec<Variable>,
    /// Its statements, which end in a return.
    pub body: Vec<Stmt>,
}

/// A local name for a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// A hint, which printers make unique and keep clear of reserved words.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Whether it is assigned after its definition.
    pub mutable: bool,
}

/// A storage buffer. Its size is a multiple of 256 bytes, so a vector that starts in it ends in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    /// A hint, as for [`Variable::name`].
    pub name: String,
    /// Its elements.
    pub storage: Storage,
    /// What the kernel does to it.
    pub access: Access,
}

/// What a kernel does to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Loads, at any mix of lanes.
    Read,
    /// Stores and perhaps loads, all with the same number of lanes.
    Write,
    /// Only [`Stmt::Atomic`], on `U32` elements.
    Atomic,
}

/// An array in workgroup memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// A hint, as for [`Variable::name`].
    pub name: String,
    /// The type of each entry.
    pub ty: Type,
    /// The number of entries.
    pub length: u32,
    /// Whether any [`Stmt::Atomic`] uses it.
    pub atomic: bool,
}

impl Array {
    /// Its size.
    pub fn bytes(&self) -> u32 {
        let number = match self.ty.number {
            Number::I64 | Number::F64 => 8,
            _ => 4,
        };
        self.length * u32::from(self.ty.lanes) * number
    }
}

/// The types that buffers hold. A load widens to [`Storage::number`]; a store narrows, wrapping
/// an integer and rounding a float to nearest, ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the element type of that name")]
pub enum Storage {
    Bool,
    U8,
    I8,
    I16,
    I32,
    U32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Storage {
    /// The type that its elements are computed in.
    pub fn number(self) -> Number {
        match self {
            Self::Bool => Number::Bool,
            Self::U8 | Self::I8 | Self::I16 | Self::I32 => Number::I32,
            Self::U32 => Number::U32,
            Self::I64 => Number::I64,
            Self::F16 | Self::BF16 | Self::F32 => Number::F32,
            Self::F64 => Number::F64,
        }
    }

    /// The bytes that one element takes.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

impl From<DType> for Storage {
    fn from(dtype: DType) -> Self {
        match dtype {
            DType::Bool => Self::Bool,
            DType::U8 => Self::U8,
            DType::I8 => Self::I8,
            DType::I16 => Self::I16,
            DType::I32 => Self::I32,
            DType::I64 => Self::I64,
            DType::F16 => Self::F16,
            DType::BF16 => Self::BF16,
            DType::F32 => Self::F32,
            DType::F64 => Self::F64,
        }
    }
}

impl From<DType> for Number {
    fn from(dtype: DType) -> Self {
        Storage::from(dtype).number()
    }
}

/// An atomic operation on a `U32`. Each gives the value that was there before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the operator of that name")]
pub enum Atomic {
    Add,
    Min,
    And,
    Or,
    Exchange,
}

/// One statement. A variable is in scope from its definition to the end of that block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment explains its fields")]
pub enum Stmt {
    /// Defines a variable.
    Let(VariableId, Expr),
    /// Changes a mutable variable.
    Assign(VariableId, Expr),
    /// Stores `value` at an `index` that counts in units of its lanes, as a load's does.
    Store {
        memory: Memory,
        index: Expr,
        value: Expr,
    },
    /// Applies `op` with `value` at `index`, and defines `previous` as what was there.
    Atomic {
        op: Atomic,
        memory: Memory,
        index: Expr,
        value: Expr,
        previous: Option<VariableId>,
    },
    /// Runs `then` if `condition` holds, else `otherwise`.
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// `for (counter = start; counter < end; counter += step) body`. The body changes nothing that
    /// `end` or `step` depends on.
    For {
        counter: VariableId,
        start: Expr,
        end: Expr,
        step: Expr,
        body: Vec<Stmt>,
    },
    /// See [`Mma`].
    Mma(Mma),
    /// Leaves the innermost loop.
    Break,
    /// Waits for the whole workgroup, and makes its stores to shared arrays visible. Control flow
    /// here may depend only on literals, parameters and the workgroup's position.
    Barrier,
    /// Ends a thread whose `index` is not below `limit`. `index` is its position in the whole
    /// launch, so a pass drops the check where the grid fits exactly, and otherwise makes it an `If`.
    Bound { index: Expr, limit: Expr },
    /// Ends the thread, or returns from a function.
    Return(Option<Expr>),
}
