//! Types, and the small functions that give C the IR's semantics. A kernel gets only those it uses.

use lockstep_core::ir::{Number, Storage, Type};

pub(super) const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// The conversion of a pair is several times quicker than that of one number.
const ROUND_BF16: &str = r#"static __device__ float round_bf16(float a) {
    unsigned bits = __float_as_uint(a);
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(a), "f"(0.0f));
#else
    bits = a != a ? 0x7fff0000u : (bits + 0x7fffu + (bits >> 16 & 1u)) & 0xffff0000u;
#endif
    return __uint_as_float(bits);
}"#;

/// Numbers that need no rounding keep their bits, so that a copy keeps a NaN's.
const NARROW_BF16_VECTOR: &str = r#"static __device__ unsigned narrow_bf16(float a, float b) {
#if __CUDA_ARCH__ >= 800
    unsigned rounded, low = __float_as_uint(a), high = __float_as_uint(b);
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(rounded) : "f"(b), "f"(a));
    return (low | high) & 0xffffu ? rounded : __byte_perm(low, high, 0x7632);
#else
    return narrow_bf16(a) | (unsigned)narrow_bf16(b) << 16;
#endif
}

static __device__ ushort4 narrow_bf16(float4 a) {
    const unsigned low = narrow_bf16(a.x, a.y), high = narrow_bf16(a.z, a.w);
    return {(unsigned short)low, (unsigned short)(low >> 16), (unsigned short)high, (unsigned short)(high >> 16)};
}"#;

/// The definitions that go above a kernel, each after those that it needs.
#[derive(Default)]
pub(super) struct Prelude {
    definitions: Vec<String>,
}

impl Prelude {
    pub fn text(&self) -> String {
        (self.definitions.iter())
            .flat_map(|definition| [definition, "\n\n"])
            .collect()
    }

    /// Defines a function whose arguments are `a` and, if it has two, `b`. Returns a call to it.
    pub fn call(
        &mut self,
        name: &str,
        (from, to): (&str, &str),
        body: &str,
        arguments: &[String],
    ) -> String {
        let declared = match arguments.len() {
            1 => format!("{from} a"),
            _ => format!("{from} a, {from} b"),
        };
        let body = body.replace('\n', "\n    ");
        self.define(format!(
            "static __device__ {to} {name}({declared}) {{\n    {body}\n}}"
        ));
        format!("{name}({})", arguments.join(", "))
    }

    /// The C type of a value.
    pub fn value_type(&mut self, ty: Type) -> String {
        let storage = match ty.number {
            Number::Bool if ty.lanes == 1 => return "bool".into(),
            Number::Bool => return self.structure(format!("bool{}", ty.lanes), "bool", ty.lanes),
            Number::I32 => Storage::I32,
            Number::U32 => Storage::U32,
            Number::I64 => Storage::I64,
            Number::F32 => Storage::F32,
            Number::F64 => Storage::F64,
        };
        self.memory_type(storage, ty.lanes)
    }

    /// The C type of `lanes` elements of a buffer, aligned so that they move together.
    pub fn memory_type(&mut self, storage: Storage, lanes: u8) -> String {
        let stem = match storage {
            Storage::Bool | Storage::U8 => "uchar",
            Storage::I8 => "char",
            Storage::F16 | Storage::BF16 => "ushort",
            Storage::U32 => "uint",
            Storage::I64 => "longlong",
            _ => element_type(storage),
        };
        match (lanes, storage.size()) {
            (1, _) => element_type(storage).into(),
            // CUDA 13 deprecates its own 32-byte vectors, and CUDA 12 lacks their successors.
            (4, 8) => self.structure(format!("{stem}_4"), element_type(storage), 4),
            _ => format!("{stem}{lanes}"),
        }
    }

    /// `elements`, as loaded from a buffer, in the type that they are computed in.
    pub fn widen(&mut self, storage: Storage, lanes: u8, elements: String) -> String {
        let body = match storage {
            Storage::Bool => "return a != 0;",
            Storage::U8 | Storage::I8 | Storage::I16 => "return a;",
            Storage::F16 => {
                "float wide;\n\
                 asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(wide) : \"h\"(a));\n\
                 return wide;"
            }
            Storage::BF16 => "return __uint_as_float((unsigned)a << 16);",
            _ => return elements,
        };
        let types = |prelude: &mut Self, lanes| prelude.both_types(storage, lanes);
        self.convert(&format!("widen_{storage:?}"), types, body, lanes, elements)
    }

    /// `value` as a buffer holds it.
    pub fn narrow(&mut self, storage: Storage, lanes: u8, value: String) -> String {
        let body = match storage {
            Storage::Bool | Storage::U8 | Storage::I8 | Storage::I16 => "return a;",
            Storage::F16 => {
                "unsigned short bits;\n\
                 asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(bits) : \"f\"(a));\n\
                 return bits;"
            }
            Storage::BF16 => {
                self.define(ROUND_BF16.into());
                "const unsigned bits = __float_as_uint(a);\n\
                 return (bits & 0xffffu ? __float_as_uint(round_bf16(a)) : bits) >> 16;"
            }
            _ => return value,
        };
        if (storage, lanes) == (Storage::BF16, 4) {
            self.narrow(storage, 1, String::new());
            self.define(NARROW_BF16_VECTOR.into());
            return format!("narrow_bf16({value})");
        }
        let types = |prelude: &mut Self, lanes| {
            let (narrow, wide) = prelude.both_types(storage, lanes);
            (wide, narrow)
        };
        self.convert(&format!("narrow_{storage:?}"), types, body, lanes, value)
    }

    /// The bfloat16 that is nearest to the float `value`, as a float.
    pub fn round_bf16(&mut self, value: &str) -> String {
        self.define(ROUND_BF16.into());
        format!("round_bf16({value})")
    }

    /// Two floats as a word of the half type that PTX calls `ty`.
    pub fn pack(&mut self, ty: &str, pair: &[String]) -> String {
        let body = format!(
            "unsigned word;\n\
             asm(\"cvt.rn.{ty}x2.f32 %0, %1, %2;\" : \"=r\"(word) : \"f\"(b), \"f\"(a));\n\
             return word;"
        );
        self.call(
            &format!("narrow_two_{ty}"),
            ("float", "unsigned"),
            &body,
            pair,
        )
    }

    fn both_types(&mut self, storage: Storage, lanes: u8) -> (String, String) {
        let wide = self.value_type(storage.number().times(lanes));
        (self.memory_type(storage, lanes), wide)
    }

    /// Applies the function with this `body` to each lane of `value`.
    fn convert(
        &mut self,
        name: &str,
        types: impl Fn(&mut Self, u8) -> (String, String),
        body: &str,
        lanes: u8,
        value: String,
    ) -> String {
        let (name, value) = (name.to_ascii_lowercase(), [value]);
        let (from, to) = types(self, 1);
        let single = self.call(&name, (&from, &to), body, &value);
        if lanes == 1 {
            return single;
        }
        let each: Vec<_> = (LANES[..lanes.into()].iter())
            .map(|lane| format!("{name}(a.{lane})"))
            .collect();
        let (from, to) = types(self, lanes);
        let body = format!("return {{{}}};", each.join(", "));
        self.call(&name, (&from, &to), &body, &value)
    }

    fn structure(&mut self, name: String, element: &str, lanes: u8) -> String {
        let alignment = if element == "bool" { lanes } else { 16 };
        let fields = LANES[..lanes.into()].join(", ");
        self.define(format!(
            "struct alignas({alignment}) {name} {{\n    {element} {fields};\n}};"
        ));
        name
    }

    pub fn define(&mut self, definition: String) {
        if !self.definitions.contains(&definition) {
            self.definitions.push(definition);
        }
    }
}

/// The C type of a buffer's elements. The half types are kept as their bits.
pub(super) fn element_type(storage: Storage) -> &'static str {
    match storage {
        Storage::Bool | Storage::U8 => "unsigned char",
        Storage::I8 => "signed char",
        Storage::I16 => "short",
        Storage::I32 => "int",
        Storage::U32 => "unsigned",
        Storage::I64 => "long long",
        Storage::F16 | Storage::BF16 => "unsigned short",
        Storage::F32 => "float",
        Storage::F64 => "double",
    }
}
