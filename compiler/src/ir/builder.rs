//! Writes a kernel statement by statement, and notes what each launch must be given.

use super::{
    Access, Array, Atomic, Buffer, Builtin, Expr, ExprKind, Fragment, Kernel, Memory, Mma, MmaKind,
    Number, Stmt, Storage, Type, Variable, VariableId,
};
use crate::size::Size;

/// The memory that a plan binds to one of a kernel's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// The elements of the scheduled node at this position.
    Node(usize),
    /// The scratch buffer at this position in the launch's routine.
    Scratch(usize),
    /// The stream's error buffer, in which checks record their failures.
    ErrorBuffer,
}

/// Where a parameter's value comes from on each run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    /// Always this, though the kernel does not depend on it.
    Fixed(u64),
    /// The size variable with this id.
    Variable(usize),
    /// The run's scalar at this position: a script's number or a view's offset.
    Scalar(usize),
    /// The number that the error buffer knows the run's check at this position by.
    CheckId(usize),
}

/// A kernel with all that a plan needs to launch it.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub kernel: Kernel,
    pub workgroups: u64,
    /// One for each of the kernel's buffers.
    pub operands: Vec<Operand>,
    /// Each parameter, as an `ExprKind::Parameter`, with its source.
    pub arguments: Vec<(Argument, Expr)>,
}

pub(crate) struct Builder {
    pub(super) kernel: Kernel,
    index: Number,
    operands: Vec<Operand>,
    arguments: Vec<(Argument, Expr)>,
}

impl Builder {
    /// Starts a kernel whose indices are of type `index`: `U32`, or `I64` if they could pass 2³¹.
    pub fn new(name: impl Into<String>, comment: impl Into<String>, index: Number) -> Self {
        let kernel = Kernel {
            name: name.into(),
            comment: comment.into(),
            ..Kernel::default()
        };
        Self {
            kernel,
            index,
            operands: Vec::new(),
            arguments: Vec::new(),
        }
    }

    /// The index type for a kernel whose indices and counts are all at most `largest`.
    pub fn index_for(largest: u64) -> Number {
        match largest < 1 << 31 {
            true => Number::U32,
            false => Number::I64,
        }
    }

    pub fn finish(mut self, threads: u32, workgroups: u64) -> Launch {
        self.kernel.threads = threads;
        Launch {
            kernel: self.kernel,
            workgroups,
            operands: self.operands,
            arguments: self.arguments,
        }
    }

    pub fn index_type(&self) -> Number {
        self.index
    }

    /// `value` as an index.
    pub fn index(&self, value: u64) -> Expr {
        Expr::int(self.index, value as i64)
    }

    /// The thread's position in its workgroup, as an index.
    pub fn thread(&self) -> Expr {
        Expr::builtin(Builtin::Thread).cast(self.index)
    }

    /// The workgroup's position in the launch, as an index.
    pub fn workgroup(&self) -> Expr {
        Expr::builtin(Builtin::WorkgroupX).cast(self.index)
    }

    /// The thread's position in a launch with workgroups of `threads`. Threads from `limit` on
    /// end here, so no barrier may follow.
    pub fn thread_below(&mut self, threads: u32, limit: Expr) -> Expr {
        let index = self.define("i", self.workgroup() * threads + self.thread());
        self.push(Stmt::Bound {
            index: index.clone(),
            limit,
        });
        index
    }

    /// This run's value of `size`, as an index.
    pub fn size(&mut self, size: &Size) -> Expr {
        let factor = self.index(size.factor());
        size.variables().iter().fold(factor, |product, variable| {
            product * self.parameter(Argument::Variable(variable.id), self.index)
        })
    }

    pub fn parameter(&mut self, argument: Argument, number: Number) -> Expr {
        let same =
            |(known, expr): &&(Argument, Expr)| *known == argument && expr.number() == number;
        if let Some((_, expr)) = self.arguments.iter().find(same) {
            return expr.clone();
        }
        let words = match number {
            Number::I64 | Number::F64 => 2,
            _ => 1,
        };
        let word = self.kernel.parameter_words.next_multiple_of(words);
        self.kernel.parameter_words = word + words;
        let expr = Expr::new(number, ExprKind::Parameter(word));
        self.arguments.push((argument, expr.clone()));
        expr
    }

    /// Binds `operand`, once for each `storage` that it is seen as. Writing it overrides only reading it.
    pub fn buffer(
        &mut self,
        name: &str,
        operand: Operand,
        storage: impl Into<Storage>,
        access: Access,
    ) -> Memory {
        let storage = storage.into();
        let mut bound = self.operands.iter().zip(&self.kernel.buffers);
        if let Some(bound) =
            bound.position(|(&known, it)| (known, it.storage) == (operand, storage))
        {
            if access != Access::Read {
                self.kernel.buffers[bound].access = access;
            }
            return Memory::Buffer(bound);
        }
        self.operands.push(operand);
        self.kernel.buffers.push(Buffer {
            name: name.into(),
            storage,
            access,
        });
        Memory::Buffer(self.operands.len() - 1)
    }

    pub fn shared(&mut self, name: &str, ty: impl Into<Type>, length: u32) -> Memory {
        self.kernel.shared.push(Array {
            name: name.into(),
            ty: ty.into(),
            length,
            atomic: false,
        });
        Memory::Shared(self.kernel.shared.len() - 1)
    }

    /// Starts using tensor cores. Returns the array for their tiles, of this many chunks.
    pub fn tiles(&mut self, kind: MmaKind, chunks: u32) -> Memory {
        debug_assert!(self.kernel.shared.is_empty(), "it is the first array");
        self.kernel.mma = Some(kind);
        self.shared("tiles", Number::U32.times(4), chunks)
    }

    /// Adds a fragment of so many columns. Returns its position and its elements, which are zeros.
    pub fn fragment(&mut self, name: &str, columns: u32) -> (usize, Vec<Expr>) {
        let (first, zero) = (self.kernel.variables.len(), Expr::int(Number::F32, 0));
        let values = Vec::from_iter((0..columns / 2).map(|_| self.mutable(name, zero.clone())));
        self.kernel.fragments.push(Fragment {
            name: name.into(),
            elements: (first..first + values.len()).map(VariableId).collect(),
        });
        (self.kernel.fragments.len() - 1, values)
    }

    pub fn mma(&mut self, mma: Mma) {
        self.push(Stmt::Mma(mma));
    }

    /// See [`Kernel::occupancy`].
    pub fn set_occupancy(&mut self, workgroups: u32) {
        self.kernel.occupancy = Some(workgroups);
    }

    /// The element of a buffer, or the entry of a shared array, at `index`.
    pub fn load(&self, memory: Memory, index: Expr) -> Expr {
        match memory {
            Memory::Buffer(_) => self.load_lanes(memory, index, 1),
            Memory::Shared(at) => {
                Expr::new(self.kernel.shared[at].ty, ExprKind::Load(memory, index))
            }
        }
    }

    /// The elements of a buffer from `index * lanes` on.
    pub fn load_lanes(&self, memory: Memory, index: Expr, lanes: u8) -> Expr {
        let number = match memory {
            Memory::Buffer(at) => self.kernel.buffers[at].storage.number(),
            Memory::Shared(at) => self.kernel.shared[at].ty.number,
        };
        Expr::new(number.times(lanes), ExprKind::Load(memory, index))
    }

    pub fn store(&mut self, memory: Memory, index: Expr, value: Expr) {
        self.push(Stmt::Store {
            memory,
            index,
            value,
        });
    }

    /// Applies an atomic operation and returns what was there before.
    pub fn atomic(&mut self, op: Atomic, memory: Memory, index: Expr, value: Expr) -> Expr {
        if let Memory::Shared(at) = memory {
            self.kernel.shared[at].atomic = true;
        }
        let (id, previous) = self.declare("previous", value.ty(), false);
        self.push(Stmt::Atomic {
            op,
            memory,
            index,
            value,
            previous: Some(id),
        });
        previous
    }

    /// Evaluates `value` here, once, and returns a name for the result.
    pub fn define(&mut self, name: &str, value: Expr) -> Expr {
        match value.kind() {
            ExprKind::Literal(_) => value,
            ExprKind::Variable(id) if !self.kernel.variables[id.0].mutable => value,
            _ => self.bind(name, value, false),
        }
    }

    /// Defines a variable that [`Self::assign`] can change.
    pub fn mutable(&mut self, name: &str, initial: Expr) -> Expr {
        self.bind(name, initial, true)
    }

    pub fn assign(&mut self, variable: &Expr, value: Expr) {
        let ExprKind::Variable(id) = *variable.kind() else {
            unreachable!("only the result of `mutable` is assigned to");
        };
        self.push(Stmt::Assign(id, value));
    }

    pub fn barrier(&mut self) {
        self.push(Stmt::Barrier);
    }

    pub fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.either(condition, then, |_| {});
    }

    /// Runs `then` where all of `conditions` hold, which is everywhere if there are none.
    pub fn when_all(
        &mut self,
        conditions: impl IntoIterator<Item = Expr>,
        then: impl FnOnce(&mut Self),
    ) {
        match conditions.into_iter().reduce(|all, next| all & next) {
            Some(condition) => self.when(condition, then),
            None => then(self),
        }
    }

    pub fn either(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (then, otherwise) = (self.block(then), self.block(otherwise));
        self.push(Stmt::If {
            condition,
            then,
            otherwise,
        });
    }

    /// Runs `body` with a counter that goes from `start` up to, but not including, `end`.
    pub fn repeat(
        &mut self,
        name: &str,
        (start, end, step): (Expr, Expr, u64),
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let step = Expr::int(start.number(), step as i64);
        let (counter, value) = self.declare(name, start.ty(), true);
        let body = self.block(|builder| body(builder, value));
        self.push(Stmt::For {
            counter,
            start,
            end,
            step,
            body,
        });
    }

    pub fn push(&mut self, statement: Stmt) {
        self.kernel.body.push(statement);
    }

    pub(super) fn block(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.kernel.body);
        build(self);
        std::mem::replace(&mut self.kernel.body, outer)
    }

    fn bind(&mut self, name: &str, value: Expr, mutable: bool) -> Expr {
        let (id, variable) = self.declare(name, value.ty(), mutable);
        self.push(Stmt::Let(id, value));
        variable
    }

    pub(super) fn declare(&mut self, name: &str, ty: Type, mutable: bool) -> (VariableId, Expr) {
        let id = VariableId(self.kernel.variables.len());
        self.kernel.variables.push(Variable {
            name: name.into(),
            ty,
            mutable,
        });
        (id, Expr::new(ty, ExprKind::Variable(id)))
    }
}
