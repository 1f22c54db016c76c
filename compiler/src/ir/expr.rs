//! Typed expressions. They have no side effects, though a load depends on when it is evaluated.

use std::ops;
use std::sync::Arc;

use super::{Binary, Unary};

/// The types that kernels compute in. Narrower ones exist only in memory: see [`super::Storage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum Number {
    Bool,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Number {
    /// Whether this is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// A vector of `lanes` of these.
    pub fn times(self, lanes: u8) -> Type {
        Type {
            number: self,
            lanes,
        }
    }
}

/// A number, or a vector of 2 or 4.
///
/// Vectors are for moving data: they are loaded, stored, held in variables, built and taken
/// apart. Arithmetic is on single numbers, as it is in the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// The type of each lane.
    pub number: Number,
    /// 1, 2 or 4.
    pub lanes: u8,
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        number.times(1)
    }
}

/// A position in the `variables` of the enclosing kernel or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub usize);

/// A position in one of a kernel's lists of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// In [`super::Kernel::buffers`].
    Buffer(usize),
    /// In [`super::Kernel::shared`].
    Shared(usize),
}

/// Where a thread is, as a `U32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Its position in its workgroup.
    Thread,
    /// Its workgroup's position along x, which is the only axis until a launch is split.
    WorkgroupX,
    /// Its workgroup's position along y.
    WorkgroupY,
}

/// Operations that the graph does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `(a, b, c)`: `a * b + c`, rounded once or twice.
    Fma,
    /// `(a, b)`: the greater of two `F32`s, and either of them if one is NaN.
    Greater,
    /// `(x)`: the `F32` nearest to `x` that float16 can hold, ties to even.
    RoundToF16,
    /// `(x)`: the `F32` nearest to `x` that bfloat16 can hold, ties to even.
    RoundToBF16,
    /// `(low, high)`: a `U32` of two `F32`s as float16, each rounded to within an ulp.
    PackF16,
    /// `(low, high)`: a `U32` of two `F32`s as bfloat16, each rounded to nearest.
    PackBF16,
    /// `(x)`: the `F32` that the low half of a `U32` is as a float16.
    UnpackF16,
    /// `(x)`: two to the power of an `F32`, to a few ulp in one instruction. Subnormals become zero.
    Exp2,
    /// `(x)`: a `U32` that is the same throughout a warp, which is worth telling a compiler.
    Uniform,
    /// `(x)`: the zero bits above a `U32`'s highest one.
    LeadingZeros,
    /// `(x)`: the one bits of a `U32`.
    CountOnes,
    /// `(x, mask)`: `x` in the subgroup's thread whose position is this one's XOR the `U32`
    /// `mask`. Every thread of the subgroup must evaluate it.
    ShuffleXor,
    /// `(x)`: the 32-bit number `x`, hidden from the device's compiler so that it cannot fold or
    /// reassociate across it. Only a device without IEEE maths is given this.
    Opaque,
}

/// A cheaply cloned expression tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    ty: Type,
    kind: Arc<ExprKind>,
}

/// The top of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// A single number, by its bits, zero-extended.
    Literal(u64),
    /// A variable's current value.
    Variable(VariableId),
    /// See [`Builtin`].
    Builtin(Builtin),
    /// The launch's parameter at this 32-bit word. 64-bit ones take two, low word first, and
    /// start at an even word; a bool is a word that is 0 or 1.
    Parameter(u32),
    /// Loads at an index that counts in units of this expression's lanes: with four lanes, index
    /// `i` is elements `4 * i..4 * i + 4`. Shared arrays are always accessed at their own type.
    Load(Memory, Expr),
    /// See [`Unary`].
    Unary(Unary, Expr),
    /// See [`Binary`]. Both operands have one type, in shifts too.
    Binary(Binary, Expr, Expr),
    /// `(condition, if true, if false)`. Both sides may be evaluated, so neither may load out of
    /// bounds.
    Select(Expr, Expr, Expr),
    /// Converts a value as Rust's `as` does; to bool, it compares with zero.
    Cast(Expr),
    /// Reinterprets a 32- or 64-bit number as another of its size.
    Bitcast(Expr),
    /// A vector of these numbers.
    Vector(Vec<Expr>),
    /// One lane of a vector.
    Lane(Expr, u8),
    /// See [`Intrinsic`].
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Calls the function at this position in [`super::Kernel::functions`].
    Call(usize, Vec<Expr>),
}

impl Expr {
    /// An expression of type `ty`.
    pub fn new(ty: impl Into<Type>, kind: ExprKind) -> Self {
        Self {
            ty: ty.into(),
            kind: Arc::new(kind),
        }
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The type of each of its lanes.
    pub fn number(&self) -> Number {
        self.ty.number
    }

    /// Its top.
    pub fn kind(&self) -> &ExprKind {
        &self.kind
    }
}

impl Expr {
    /// The whole number `value`, as a `number`.
    pub(crate) fn int(number: Number, value: i64) -> Self {
        let bits = match number {
            Number::Bool => u64::from(value != 0),
            Number::I32 | Number::U32 => u64::from(value as u32),
            Number::I64 => value as u64,
            Number::F32 | Number::F64 => return Self::float(number, value as f64),
        };
        Self::new(number, ExprKind::Literal(bits))
    }

    /// The nearest `F32` or `F64` to `value`.
    pub(crate) fn float(number: Number, value: f64) -> Self {
        let bits = match number {
            Number::F64 => value.to_bits(),
            _ => (value as f32).to_bits().into(),
        };
        Self::new(number, ExprKind::Literal(bits))
    }

    pub(crate) fn builtin(builtin: Builtin) -> Self {
        Self::new(Number::U32, ExprKind::Builtin(builtin))
    }

    /// A vector of these numbers, or the only one.
    pub fn vector(lanes: &[Self]) -> Self {
        match lanes {
            [single] => single.clone(),
            _ => {
                let ty = lanes[0].number().times(lanes.len() as u8);
                Self::new(ty, ExprKind::Vector(lanes.to_vec()))
            }
        }
    }

    pub(crate) fn intrinsic(intrinsic: Intrinsic, arguments: &[Self]) -> Self {
        let ty = match intrinsic {
            Intrinsic::PackF16 | Intrinsic::PackBF16 => Number::U32.into(),
            Intrinsic::UnpackF16 => Number::F32.into(),
            _ => arguments[0].ty,
        };
        Self::new(ty, ExprKind::Intrinsic(intrinsic, arguments.to_vec()))
    }

    pub(crate) fn zeros(ty: Type) -> Self {
        Self::vector(&vec![Self::int(ty.number, 0); ty.lanes.into()])
    }

    /// A `U32` literal.
    pub fn word(value: u32) -> Self {
        Self::int(Number::U32, value.into())
    }

    /// The thread's position in its workgroup, as a `U32`.
    pub fn thread() -> Self {
        Self::builtin(Builtin::Thread)
    }

    /// `self * factor + addend`, as [`Intrinsic::Fma`].
    pub(crate) fn fma(&self, factor: impl Like, addend: impl Like) -> Self {
        let arguments = [self.clone(), factor.like(self), addend.like(self)];
        Self::intrinsic(Intrinsic::Fma, &arguments)
    }

    /// See [`Intrinsic::Greater`].
    pub(crate) fn greater(&self, other: impl Like) -> Self {
        Self::intrinsic(Intrinsic::Greater, &[self.clone(), other.like(self)])
    }

    /// An intrinsic of this alone.
    pub(crate) fn apply(&self, intrinsic: Intrinsic) -> Self {
        Self::intrinsic(intrinsic, std::slice::from_ref(self))
    }

    /// See [`Intrinsic::ShuffleXor`].
    pub(crate) fn shuffle_xor(&self, mask: u32) -> Self {
        Self::intrinsic(Intrinsic::ShuffleXor, &[self.clone(), Self::word(mask)])
    }

    /// Its bits, if it is a literal.
    pub(crate) fn literal(&self) -> Option<u64> {
        match *self.kind {
            ExprKind::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// `op` of this.
    pub fn unary(&self, op: Unary) -> Self {
        Self::new(self.ty, ExprKind::Unary(op, self.clone()))
    }

    pub(crate) fn binary(&self, op: Binary, other: impl Like) -> Self {
        let other = other.like(self);
        debug_assert_eq!(self.ty, other.ty, "operands of {op:?}");
        if let Some(simpler) = self.integer_identity(op, &other) {
            return simpler;
        }
        let ty = match op.compares() {
            true => Number::Bool.into(),
            false => self.ty,
        };
        Self::new(ty, ExprKind::Binary(op, self.clone(), other))
    }

    /// Folds the constants, additions of zero and multiplications by one that indexing is full of.
    fn integer_identity(&self, op: Binary, other: &Self) -> Option<Self> {
        if self.number().is_float() {
            return None;
        }
        match (self.literal(), op, other.literal()) {
            (Some(a), _, Some(b)) if self.number() == Number::U32 => {
                fold_words(op, a as u32, b as u32).map(Self::word)
            }
            (_, Binary::Rem, Some(1)) => Some(Self::int(self.number(), 0)),
            (_, Binary::Add | Binary::Sub | Binary::Shl | Binary::Shr | Binary::Xor, Some(0))
            | (_, Binary::Mul | Binary::Div, Some(1))
            | (Some(0), Binary::Mul, _) => Some(self.clone()),
            (Some(0), Binary::Add, _) | (Some(1), Binary::Mul, _) | (_, Binary::Mul, Some(0)) => {
                Some(other.clone())
            }
            _ => None,
        }
    }

    pub(crate) fn equals(&self, other: impl Like) -> Self {
        self.binary(Binary::Eq, other)
    }

    pub(crate) fn differs(&self, other: impl Like) -> Self {
        self.binary(Binary::Ne, other)
    }

    pub(crate) fn lt(&self, other: impl Like) -> Self {
        self.binary(Binary::Lt, other)
    }

    pub(crate) fn le(&self, other: impl Like) -> Self {
        self.binary(Binary::Le, other)
    }

    pub(crate) fn gt(&self, other: impl Like) -> Self {
        other.like(self).lt(self)
    }

    pub(crate) fn ge(&self, other: impl Like) -> Self {
        other.like(self).le(self)
    }

    pub(crate) fn min(&self, other: impl Like) -> Self {
        self.binary(Binary::Min, other)
    }

    pub(crate) fn max(&self, other: impl Like) -> Self {
        self.binary(Binary::Max, other)
    }

    /// `then` where this holds, else `otherwise`.
    pub fn select(&self, then: &Self, otherwise: impl Like) -> Self {
        let kind = ExprKind::Select(self.clone(), then.clone(), otherwise.like(then));
        Self::new(then.ty, kind)
    }

    pub(crate) fn cast(&self, number: Number) -> Self {
        match self.number() == number {
            true => self.clone(),
            false => Self::new(number, ExprKind::Cast(self.clone())),
        }
    }

    pub(crate) fn bitcast(&self, number: Number) -> Self {
        match self.number() == number {
            true => self.clone(),
            false => Self::new(number, ExprKind::Bitcast(self.clone())),
        }
    }

    pub(crate) fn lane(&self, lane: u8) -> Self {
        match (self.ty.lanes, &*self.kind) {
            (1, _) => self.clone(),
            (_, ExprKind::Vector(lanes)) => lanes[usize::from(lane)].clone(),
            _ => Self::new(self.number(), ExprKind::Lane(self.clone(), lane)),
        }
    }
}

/// `a op b`, if that is a word too.
pub(super) fn fold_words(op: Binary, a: u32, b: u32) -> Option<u32> {
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => a.checked_div(b)?,
        Binary::Rem => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Shl => a.checked_shl(b)?,
        Binary::Shr => a.checked_shr(b)?,
        _ => return None,
    })
}

/// A second operand: an expression, or a Rust number that takes the first operand's type.
pub trait Like {
    fn like(self, first: &Expr) -> Expr;
}

impl Like for Expr {
    fn like(self, _: &Expr) -> Expr {
        self
    }
}

impl Like for &Expr {
    fn like(self, _: &Expr) -> Expr {
        self.clone()
    }
}

impl Like for f64 {
    fn like(self, first: &Expr) -> Expr {
        Expr::float(first.number(), self)
    }
}

macro_rules! integer_operands {
    ($($integer:ty),*) => {
        $(impl Like for $integer {
            fn like(self, first: &Expr) -> Expr {
                Expr::int(first.number(), self as i64)
            }
        })*
    };
}
integer_operands!(i32, u32, u64, usize);

macro_rules! operators {
    ($($trait:ident :: $method:ident => $op:ident),*) => {$(
        impl<T: Like> ops::$trait<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$op, other)
            }
        }

        impl<T: Like> ops::$trait<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}
operators!(
    Add::add => Add, Sub::sub => Sub, Mul::mul => Mul, Div::div => Div, Rem::rem => Rem,
    BitAnd::bitand => And, BitOr::bitor => Or, BitXor::bitxor => Xor,
    Shl::shl => Shl, Shr::shr => Shr
);
