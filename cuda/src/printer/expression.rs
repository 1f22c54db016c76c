//! Prints expressions. Each has exactly its IR type in C, so overloads resolve as intended.

use lockstep_core::ir::{
    Binary, Builtin, Expr, ExprKind, Intrinsic, Memory, Number, Storage, Unary,
};

use super::prelude::LANES;
use super::{Printer, exact, qualifier};

/// How tightly an expression's text binds. Only sums and products go without brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Loose,
    Sum,
    Product,
    Prefix,
    Atom,
}

impl Printer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        self.bound(expr, Binding::Loose)
    }

    /// `expr` as an operand of any infix operator.
    pub(super) fn operand(&mut self, expr: &Expr) -> String {
        self.bound(expr, Binding::Prefix)
    }

    /// The `lanes` elements of `memory` at `index`, as something to load or assign to.
    pub(super) fn place(&mut self, memory: Memory, index: &Expr, lanes: u8) -> String {
        let index = self.expr(index);
        match memory {
            Memory::Shared(at) => format!("{}[{index}]", self.shared[at]),
            Memory::Buffer(at) if lanes == 1 => format!("{}[{index}]", self.buffers[at]),
            Memory::Buffer(at) => {
                let (buffer, name) = (&self.kernel.buffers[at], &self.buffers[at]);
                let ty = self.prelude.memory_type(buffer.storage, lanes);
                format!("(({}{ty}*){name})[{index}]", qualifier(buffer.access))
            }
        }
    }

    fn bound(&mut self, expr: &Expr, least: Binding) -> String {
        match self.term(expr) {
            (text, binding) if binding >= least => text,
            (text, _) => format!("({text})"),
        }
    }

    fn term(&mut self, expr: &Expr) -> (String, Binding) {
        let (number, lanes) = (expr.number(), expr.ty().lanes);
        let atom = match expr.kind() {
            ExprKind::Literal(bits) => literal(number, *bits),
            ExprKind::Variable(id) => self.variable(*id),
            ExprKind::Builtin(Builtin::Thread) => "threadIdx.x".into(),
            ExprKind::Builtin(Builtin::WorkgroupX) => "blockIdx.x".into(),
            ExprKind::Builtin(Builtin::WorkgroupY) => "blockIdx.y".into(),
            ExprKind::Parameter(word) => return (parameter(number, *word), Binding::Prefix),
            ExprKind::Load(memory, index) => {
                let place = self.place(*memory, index, lanes);
                match *memory {
                    Memory::Shared(_) => place,
                    Memory::Buffer(at) => {
                        let storage = self.kernel.buffers[at].storage;
                        self.prelude.widen(storage, lanes, place)
                    }
                }
            }
            ExprKind::Unary(op, a) => return self.unary(*op, a),
            ExprKind::Binary(op, a, b) => return self.binary(*op, a, b),
            ExprKind::Select(condition, a, b) => {
                let [condition, a, b] = [condition, a, b].map(|part| self.operand(part));
                return (format!("{condition} ? {a} : {b}"), Binding::Loose);
            }
            ExprKind::Cast(a) => return (self.cast(a, number), Binding::Prefix),
            ExprKind::Bitcast(a) => return (self.bitcast(a, number), Binding::Prefix),
            ExprKind::Vector(parts) => {
                let ty = self.prelude.value_type(expr.ty());
                format!("{ty}{{{}}}", self.list(parts).join(", "))
            }
            ExprKind::Lane(vector, lane) => {
                let vector = self.bound(vector, Binding::Atom);
                format!("{vector}.{}", LANES[usize::from(*lane)])
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                let text = self.intrinsic(*intrinsic, number, arguments);
                return (text, Binding::Prefix);
            }
            ExprKind::Call(function, arguments) => {
                let mut arguments = self.list(arguments);
                if self.kernel.parameter_words > 0 {
                    arguments.push("parameters".into());
                }
                format!("{}({})", self.functions[*function], arguments.join(", "))
            }
        };
        (atom, Binding::Atom)
    }

    fn list<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<String> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unary(&mut self, op: Unary, a: &Expr) -> (String, Binding) {
        let number = a.number();
        let mut prefix = |sign| {
            let operand = self.bound(a, Binding::Atom);
            (format!("{sign}{operand}"), Binding::Prefix)
        };
        let function = match op {
            Unary::Not if number == Number::Bool => return prefix("!"),
            Unary::Not => return prefix("~"),
            Unary::Neg if is_signed(number) => {
                return self.helper("wrapping_neg", "-(BITS)a", &[a]);
            }
            Unary::Abs if is_signed(number) => {
                return self.helper("wrapping_abs", "a < 0 ? -(BITS)a : a", &[a]);
            }
            Unary::Neg => return prefix("-"),
            Unary::Abs if !number.is_float() => return self.term(a),
            Unary::Abs => "fabs",
            Unary::Exp => "exp",
            Unary::Expm1 => "expm1",
            Unary::Log => "log",
            Unary::Log1p => "log1p",
            Unary::Log2 => return self.scaled_log(a, exact::BASE_2),
            Unary::Log10 => return self.scaled_log(a, exact::BASE_10),
            Unary::Sqrt => "sqrt",
            Unary::Sin => "sin",
            Unary::Cos => "cos",
            Unary::Tanh => "tanh",
            Unary::Erf => "erf",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
            Unary::Trunc => "trunc",
            Unary::Round => "rint",
        };
        self.library(function, &[a])
    }

    fn binary(&mut self, op: Binary, a: &Expr, b: &Expr) -> (String, Binding) {
        let number = a.number();
        if let Some((name, value)) = corrected(op, b) {
            return self.helper(name, value, &[a, b]);
        }
        let (sign, binding) = match op {
            Binary::Rem if number.is_float() => return self.library("fmod", &[a, b]),
            // Fused with a product, `x * y - max(x * y)` could be far enough from 0 to overflow `exp`.
            Binary::Sub if number.is_float() => {
                let function = if number == Number::F32 {
                    "__fsub_rn"
                } else {
                    "__dsub_rn"
                };
                return (
                    format!("{function}({})", self.list([a, b]).join(", ")),
                    Binding::Atom,
                );
            }
            Binary::Pow => {
                let arguments = self.list([a, b]).join(", ");
                return self.exact(exact::POW, format!("exact_pow({arguments})"));
            }
            Binary::Max => return self.library("max", &[a, b]),
            Binary::Min => return self.library("min", &[a, b]),
            Binary::Add => ("+", Binding::Sum),
            Binary::Sub => ("-", Binding::Sum),
            Binary::Mul => ("*", Binding::Product),
            Binary::Div => ("/", Binding::Product),
            Binary::Rem => ("%", Binding::Product),
            Binary::And if number == Number::Bool => ("&&", Binding::Loose),
            Binary::Or if number == Number::Bool => ("||", Binding::Loose),
            Binary::Xor if number == Number::Bool => ("!=", Binding::Loose),
            Binary::And => ("&", Binding::Loose),
            Binary::Or => ("|", Binding::Loose),
            Binary::Xor => ("^", Binding::Loose),
            Binary::Shl => ("<<", Binding::Loose),
            Binary::Shr => (">>", Binding::Loose),
            Binary::Eq => ("==", Binding::Loose),
            Binary::Ne => ("!=", Binding::Loose),
            Binary::Lt => ("<", Binding::Loose),
            Binary::Le => ("<=", Binding::Loose),
        };
        let (left, right) = match binding {
            Binding::Sum => (Binding::Sum, Binding::Product),
            Binding::Product => (Binding::Product, Binding::Prefix),
            _ if op.compares() => (Binding::Sum, Binding::Sum),
            _ => (Binding::Prefix, Binding::Prefix),
        };
        let (a, b) = (self.bound(a, left), self.bound(b, right));
        (format!("{a} {sign} {b}"), binding)
    }

    fn library(&mut self, function: &str, arguments: &[&Expr]) -> (String, Binding) {
        let suffix = float_suffix(arguments[0].number());
        let arguments = self.list(arguments.iter().copied()).join(", ");
        (format!("{function}{suffix}({arguments})"), Binding::Atom)
    }

    fn scaled_log(&mut self, a: &Expr, scale: &str) -> (String, Binding) {
        let call = format!("exact_scaled_log({}, {scale})", self.expr(a));
        self.exact(exact::SCALED_LOG, call)
    }

    /// A `call` to one of the functions in [`exact`], which has this `definition`.
    fn exact(&mut self, definition: &str, call: String) -> (String, Binding) {
        self.prelude.define(exact::LN.into());
        self.prelude.define(definition.into());
        (call, Binding::Atom)
    }

    /// Calls a function that returns `value`, in which `BITS` is the unsigned type of that width.
    fn helper(&mut self, name: &str, value: &str, arguments: &[&Expr]) -> (String, Binding) {
        let ty = self.prelude.value_type(arguments[0].ty());
        let bits = match arguments[0].number() {
            Number::I64 => "unsigned long long",
            _ => "unsigned",
        };
        let body = format!("return {};", value.replace("BITS", bits));
        let arguments = self.list(arguments.iter().copied());
        let call = self.prelude.call(name, (&ty, &ty), &body, &arguments);
        (call, Binding::Atom)
    }

    fn cast(&mut self, a: &Expr, to: Number) -> String {
        let ty = self.prelude.value_type(to.into());
        let (name, target) = match (a.number().is_float(), to) {
            (true, Number::I32) => ("saturating_i32", "int"),
            (true, Number::U32) => ("saturating_u32", "uint"),
            (true, Number::I64) => ("saturating_i64", "ll"),
            _ => return format!("({ty}){}", self.operand(a)),
        };
        // The hardware saturates, but gives the least integer for NaN where 64 bits are involved.
        let from = self.prelude.value_type(a.ty());
        let body = format!("return a != a ? 0 : __{from}2{target}_rz(a);");
        let arguments = [self.expr(a)];
        self.prelude.call(name, (&from, &ty), &body, &arguments)
    }

    fn bitcast(&mut self, a: &Expr, to: Number) -> String {
        let function = match (a.number(), to) {
            (Number::F32, Number::I32) => "__float_as_int",
            (Number::F32, Number::U32) => "__float_as_uint",
            (Number::I32, Number::F32) => "__int_as_float",
            (Number::U32, Number::F32) => "__uint_as_float",
            (Number::F64, Number::I64) => "__double_as_longlong",
            (Number::I64, Number::F64) => "__longlong_as_double",
            _ => return self.cast(a, to),
        };
        format!("{function}({})", self.expr(a))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, number: Number, arguments: &[Expr]) -> String {
        let each = self.list(arguments);
        let arguments = each.join(", ");
        match intrinsic {
            Intrinsic::PackF16 => self.prelude.pack("f16", &each),
            Intrinsic::PackBF16 => self.prelude.pack("bf16", &each),
            Intrinsic::UnpackF16 => {
                self.prelude
                    .widen(Storage::F16, 1, format!("(unsigned short)({arguments})"))
            }
            Intrinsic::Exp2 => {
                let body = "asm(\"ex2.approx.ftz.f32 %0, %0;\" : \"+f\"(a));\nreturn a;";
                self.prelude
                    .call("approximate_exp2", ("float", "float"), body, &each)
            }
            Intrinsic::Uniform => format!("__shfl_sync(0xffffffffu, {arguments}, 0)"),
            Intrinsic::Fma => format!("fma{}({arguments})", float_suffix(number)),
            Intrinsic::Greater => format!("fmaxf({arguments})"),
            Intrinsic::LeadingZeros => format!("(unsigned)__clz({arguments})"),
            Intrinsic::CountOnes => format!("(unsigned)__popc({arguments})"),
            Intrinsic::ShuffleXor => {
                let cast = if number == Number::Bool { "(bool)" } else { "" };
                format!("{cast}__shfl_xor_sync(0xffffffffu, {arguments})")
            }
            Intrinsic::Opaque => format!("({arguments})"),
            Intrinsic::RoundToF16 => {
                let narrowed = self.prelude.narrow(Storage::F16, 1, arguments);
                self.prelude.widen(Storage::F16, 1, narrowed)
            }
            Intrinsic::RoundToBF16 => self.prelude.round_bf16(&arguments),
        }
    }
}

/// The name and value of a function for `a op b`, where C's operator is undefined or drops NaN.
fn corrected(op: Binary, b: &Expr) -> Option<(&'static str, &'static str)> {
    let number = b.number();
    let plain_divisor = matches!(*b.kind(), ExprKind::Literal(bits) if bits <= i32::MAX as u64);
    Some(match op {
        Binary::Max if number.is_float() => ("nan_max", "a < b || b != b ? b : a"),
        Binary::Min if number.is_float() => ("nan_min", "b < a || b != b ? b : a"),
        _ if !is_signed(number) => return None,
        Binary::Add => ("wrapping_add", "(BITS)a + b"),
        Binary::Sub => ("wrapping_sub", "(BITS)a - b"),
        Binary::Mul => ("wrapping_mul", "(BITS)a * b"),
        Binary::Shl => ("wrapping_shl", "(BITS)a << b"),
        Binary::Div if !plain_divisor => ("wrapping_div", "b == -1 ? -(BITS)a : a / b"),
        Binary::Rem if !plain_divisor => ("wrapping_rem", "b == -1 ? 0 : a % b"),
        _ => return None,
    })
}

fn is_signed(number: Number) -> bool {
    matches!(number, Number::I32 | Number::I64)
}

fn float_suffix(number: Number) -> &'static str {
    if number == Number::F32 { "f" } else { "" }
}

fn parameter(number: Number, word: u32) -> String {
    match number {
        Number::Bool => format!("(bool)parameters[{word}]"),
        Number::I32 => format!("(int)parameters[{word}]"),
        Number::U32 => format!("parameters[{word}]"),
        Number::F32 => format!("__uint_as_float(parameters[{word}])"),
        Number::I64 => format!("((const long long*)parameters)[{}]", word / 2),
        Number::F64 => format!("((const double*)parameters)[{}]", word / 2),
    }
}

fn literal(number: Number, bits: u64) -> String {
    let word = bits as u32;
    let text = match number {
        Number::Bool => (bits != 0).to_string(),
        Number::U32 => format!("{word}u"),
        // C has no negative literals, and the least integer's magnitude is too large for its type.
        Number::I32 if word as i32 == i32::MIN => format!("{} - 1", i32::MIN + 1),
        Number::I64 if bits as i64 == i64::MIN => format!("{}ll - 1", i64::MIN + 1),
        Number::I32 => (word as i32).to_string(),
        Number::I64 => format!("{}ll", bits as i64),
        Number::F32 => match f32::from_bits(word) {
            value if value.is_normal() || value == 0.0 => format!("{value:?}f"),
            value => format!("__uint_as_float({word:#x}u /* {value:?} */)"),
        },
        Number::F64 => match f64::from_bits(bits) {
            value if value.is_normal() || value == 0.0 => format!("{value:?}"),
            value => format!("__longlong_as_double({bits:#x}ull /* {value:?} */)"),
        },
    };
    match text.starts_with('-') {
        true => format!("({text})"),
        false => text,
    }
}
