//! Prints expressions.

use lockstep_core::ir::{Binary, Builtin, Expr, ExprKind, Intrinsic, Memory, Number, Unary};

use super::{Scope, number_name, type_name};

const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

/// How an array is declared, where that changes how an entry is loaded and stored.
pub(super) enum Entries {
    Plain,
    Atomic,
    /// The tiles of cooperative matrices.
    Halves,
}

impl Scope<'_> {
    pub(super) fn entries_of(&self, memory: Memory) -> Entries {
        let kernel = self.module.kernel;
        match memory {
            Memory::Shared(0) if kernel.mma.is_some() => Entries::Halves,
            Memory::Shared(at) if kernel.shared[at].atomic => Entries::Atomic,
            _ => Entries::Plain,
        }
    }

    /// An expression where nothing around it binds tighter than it does.
    pub(super) fn value(&self, expr: &Expr) -> String {
        let number = expr.number();
        match expr.kind() {
            ExprKind::Literal(bits) => self.literal(number, *bits),
            ExprKind::Variable(id) => self.names[id.0].clone(),
            ExprKind::Builtin(Builtin::Thread) => "thread".into(),
            ExprKind::Builtin(Builtin::WorkgroupX) => "group.x".into(),
            ExprKind::Builtin(Builtin::WorkgroupY) => "group.y".into(),
            ExprKind::Parameter(at) => {
                let word = format!("parameters[{}].{}", at / 4, LANES[*at as usize % 4]);
                match number {
                    Number::U32 => word,
                    Number::Bool => format!("bool({word})"),
                    _ => format!("bitcast<{}>({word})", number_name(number)),
                }
            }
            ExprKind::Load(memory, index) => self.load(*memory, index, expr),
            ExprKind::Unary(Unary::Neg, x) if number == Number::U32 => {
                format!("0u - {}", self.operand(x))
            }
            ExprKind::Unary(Unary::Neg, x) => format!("-{}", self.operand(x)),
            ExprKind::Unary(Unary::Not, x) => match number {
                Number::Bool => format!("!{}", self.operand(x)),
                _ => format!("~{}", self.operand(x)),
            },
            // Each of the others that WGSL has goes by the same name there.
            ExprKind::Unary(op, x) => self.call(&format!("{op:?}").to_lowercase(), [x]),
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b),
            ExprKind::Select(condition, then, otherwise) => {
                self.call("select", [otherwise, then, condition])
            }
            ExprKind::Cast(x) => self.call(number_name(number), [x]),
            // Metal compiles with fast maths. It could see that a test of these bits is one for NaN
            // or infinity, and would then take the answer to be no.
            ExprKind::Bitcast(x) if x.number() == Number::F32 => {
                self.module.uses_zero.set(true);
                let bits = format!("{} ^ zero", self.call("bitcast<u32>", [x]));
                match number {
                    Number::U32 => format!("({bits})"),
                    _ => format!("bitcast<{}>({bits})", number_name(number)),
                }
            }
            ExprKind::Bitcast(x) => self.call(&format!("bitcast<{}>", number_name(number)), [x]),
            ExprKind::Vector(lanes) => self.call(&type_name(expr.ty()), lanes),
            ExprKind::Lane(vector, lane) => {
                format!("{}.{}", self.operand(vector), LANES[usize::from(*lane)])
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(*intrinsic, arguments),
            ExprKind::Call(at, arguments) => self.call(&self.module.functions[*at], arguments),
        }
    }

    /// An expression beside an operator. WGSL refuses most mixtures of operators without brackets.
    pub(super) fn operand(&self, expr: &Expr) -> String {
        let text = self.value(expr);
        let bracketed = match expr.kind() {
            ExprKind::Binary(op, ..) => !matches!(op, Binary::Max | Binary::Min | Binary::Pow),
            ExprKind::Unary(op, _) => matches!(op, Unary::Neg | Unary::Not),
            _ => text.starts_with('-'),
        };
        match bracketed {
            true => format!("({text})"),
            false => text,
        }
    }

    /// One entry of an array, as it is declared.
    pub(super) fn place(&self, memory: Memory, index: &Expr) -> String {
        let array = match memory {
            Memory::Buffer(at) => &self.module.buffers[at].name,
            Memory::Shared(at) => &self.module.shared[at],
        };
        format!("{array}[{}]", self.value(index))
    }

    fn load(&self, memory: Memory, index: &Expr, load: &Expr) -> String {
        let at = match memory {
            Memory::Buffer(at) if self.module.buffers[at].entry != load.ty() => at,
            Memory::Buffer(at) if self.module.buffers[at].halves => {
                return format!("{}({})", type_name(load.ty()), self.place(memory, index));
            }
            _ => {
                return match self.entries_of(memory) {
                    Entries::Plain => self.place(memory, index),
                    Entries::Atomic => format!("atomicLoad(&{})", self.place(memory, index)),
                    Entries::Halves => self.call("coop_chunk", [index]),
                };
            }
        };
        self.module.picked.borrow_mut().insert(at);
        let picker = &self.module.buffers[at].picker;
        let index = self.unsigned(index);
        match load.ty().lanes {
            1 => format!("{picker}({index})"),
            _ => format!(
                "{}({picker}({index} * 2u), {picker}({index} * 2u + 1u))",
                type_name(load.ty())
            ),
        }
    }

    fn unsigned(&self, expr: &Expr) -> String {
        match (expr.number(), expr.kind()) {
            (_, ExprKind::Literal(bits)) => self.literal(Number::U32, *bits),
            (Number::U32, _) => self.operand(expr),
            _ => self.call("u32", [expr]),
        }
    }

    fn call<'e>(&self, function: &str, arguments: impl IntoIterator<Item = &'e Expr>) -> String {
        // Between commas, `a < b` and a later `>` would be read as a template's brackets.
        let argument = |expr: &Expr| match expr.kind() {
            ExprKind::Binary(Binary::Lt, ..) => self.operand(expr),
            _ => self.value(expr),
        };
        let arguments = Vec::from_iter(arguments.into_iter().map(argument));
        format!("{function}({})", arguments.join(", "))
    }

    fn binary(&self, op: Binary, a: &Expr, b: &Expr) -> String {
        // The IR has no `>`, but a comparison reads better with its constant last.
        let flipped = op.compares() && matches!(a.kind(), ExprKind::Literal(_));
        let (a, b) = if flipped { (b, a) } else { (a, b) };
        let symbol = match op {
            Binary::Pow => return self.call("pow", [a, b]),
            Binary::Max => return self.call("max", [a, b]),
            Binary::Min => return self.call("min", [a, b]),
            Binary::Shl => return format!("{} << {}", self.operand(a), self.unsigned(b)),
            Binary::Shr => return format!("{} >> {}", self.operand(a), self.unsigned(b)),
            Binary::Add => "+",
            Binary::Sub => "-",
            Binary::Mul => "*",
            Binary::Div => "/",
            Binary::Rem => "%",
            Binary::And => "&",
            Binary::Or => "|",
            Binary::Xor if a.number() == Number::Bool => "!=",
            Binary::Xor => "^",
            Binary::Eq => "==",
            Binary::Ne => "!=",
            Binary::Lt if flipped => ">",
            Binary::Le if flipped => ">=",
            Binary::Lt => "<",
            Binary::Le => "<=",
        };
        format!("{} {symbol} {}", self.operand(a), self.operand(b))
    }

    fn intrinsic(&self, intrinsic: Intrinsic, arguments: &[Expr]) -> String {
        let function = match intrinsic {
            Intrinsic::Fma => "fma",
            Intrinsic::Greater => "max",
            Intrinsic::Exp2 => "exp2",
            Intrinsic::Uniform => return format!("({})", self.value(&arguments[0])),
            Intrinsic::PackF16 => {
                return format!("pack2x16float({})", self.call("vec2<f32>", arguments));
            }
            Intrinsic::UnpackF16 => {
                return format!("{}.x", self.call("unpack2x16float", arguments));
            }
            Intrinsic::LeadingZeros => "countLeadingZeros",
            Intrinsic::CountOnes => "countOneBits",
            Intrinsic::Opaque if arguments[0].number() == Number::F32 => {
                self.module.uses_opaque.set(true);
                "opaque"
            }
            Intrinsic::Opaque => {
                self.module.uses_zero.set(true);
                let (x, number) = (self.operand(&arguments[0]), arguments[0].number());
                return format!("({x} ^ {}(zero))", number_name(number));
            }
            Intrinsic::ShuffleXor => return self.shuffle(&arguments[0], &arguments[1]),
            // The capabilities rule these out. If one remains, the shader's compiler names it.
            Intrinsic::RoundToF16 | Intrinsic::RoundToBF16 | Intrinsic::PackBF16 => {
                return self.call(&format!("{intrinsic:?}"), arguments);
            }
        };
        self.call(function, arguments)
    }

    fn shuffle(&self, x: &Expr, mask: &Expr) -> String {
        self.module.uses_subgroups.set(true);
        if x.number() != Number::Bool {
            return self.call("subgroupShuffleXor", [x, mask]);
        }
        let (word, mask) = (self.call("u32", [x]), self.value(mask));
        format!("bool(subgroupShuffleXor({word}, {mask}))")
    }

    fn literal(&self, number: Number, bits: u64) -> String {
        let word = bits as u32;
        match number {
            Number::Bool => (bits != 0).to_string(),
            Number::I32 if word as i32 == i32::MIN => "i32(-2147483648)".into(),
            Number::I32 => format!("{}i", word as i32),
            Number::U32 if word >= 1 << 22 => format!("{word:#x}u"),
            Number::U32 => format!("{word}u"),
            Number::F32 => {
                let value = f32::from_bits(word);
                if word == 0 || (value.is_normal() && value.abs() < f32::MAX) {
                    return format!("{value:?}f");
                }
                // A constant may not be infinite or NaN, and compilers mangle the other extremes.
                self.module.uses_zero.set(true);
                format!("bitcast<f32>({word:#x}u ^ zero)")
            }
            Number::I64 | Number::F64 => format!("bitcast<{}>({bits}lu)", number_name(number)),
        }
    }
}
