//! Prints the kernel IR as WGSL. The passes have already rewritten all that WGSL lacks.
//!
//! The bindings are the kernel's buffers, then its parameters if it has any, then `zero`: a word
//! that is always 0, which the shader's compiler cannot know.

mod cooperative;
mod expression;
mod reserved;
mod statement;
#[cfg(not(target_arch = "wasm32"))]
mod validate;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use lockstep_core::ir::{Access, Function, Kernel, Names, Number, Storage, Type, Variable};

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use validate::misfit;
#[cfg(not(target_arch = "wasm32"))]
pub use validate::{validate, validate_file, validate_with_features};

/// The WGSL source of a kernel that has been fitted to this back end's capabilities.
pub fn print(kernel: &Kernel) -> String {
    let mut names = reserved::names();
    let module = Module::new(kernel, &mut names);
    let mut functions = Vec::from_iter(
        (kernel.functions.iter().zip(&module.functions))
            .map(|(function, name)| module.function(function, name, &names)),
    );
    functions.push(module.entry_point(&names));

    // A line break would end the comment, and what followed would be code.
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let mut sections = vec![format!("// {}\n", kernel.comment.replace(breaks, " "))];
    sections.extend(module.directives());
    sections.push(module.declarations());
    sections.extend(module.accessors());
    sections.extend(functions);
    sections.join("\n")
}

/// The length of the `parameters` array. A uniform array's entries must be 16 bytes apart.
pub(crate) fn parameter_vectors(kernel: &Kernel) -> u32 {
    kernel.parameter_words.div_ceil(4)
}

/// What a kernel's functions share.
struct Module<'a> {
    kernel: &'a Kernel,
    entry_point: String,
    buffers: Vec<Binding>,
    shared: Vec<String>,
    functions: Vec<String>,
    /// The buffers of vectors that single elements have been loaded from so far.
    picked: RefCell<BTreeSet<usize>>,
    uses_zero: Cell<bool>,
    uses_opaque: Cell<bool>,
    uses_subgroups: Cell<bool>,
}

/// A buffer, which is declared as an array of the widest vector that it is accessed by.
struct Binding {
    name: String,
    /// What an entry is once it is loaded.
    entry: Type,
    /// Whether it holds `f16`, which each load widens.
    halves: bool,
    /// The function that loads one lane of one entry.
    picker: String,
}

/// One function's view of the module.
struct Scope<'a> {
    module: &'a Module<'a>,
    variables: &'a [Variable],
    names: Vec<String>,
}

impl<'a> Module<'a> {
    fn new(kernel: &'a Kernel, names: &mut Names) -> Self {
        let entry_point = names.unique(&kernel.name);
        let buffers = kernel.buffers.iter().zip(kernel.widest_accesses());
        let buffers = Vec::from_iter(buffers.map(|(buffer, lanes)| {
            let name = names.unique(&buffer.name);
            Binding {
                picker: names.unique(&format!("element_of_{name}")),
                entry: buffer.storage.number().times(lanes),
                halves: buffer.storage == Storage::F16,
                name,
            }
        }));
        Self {
            kernel,
            entry_point,
            buffers,
            shared: Vec::from_iter(kernel.shared.iter().map(|it| names.unique(&it.name))),
            functions: Vec::from_iter(kernel.functions.iter().map(|it| names.unique(&it.name))),
            picked: RefCell::default(),
            uses_zero: Cell::new(false),
            uses_opaque: Cell::new(false),
            uses_subgroups: Cell::new(kernel.mma.is_some()),
        }
    }

    fn scope(&'a self, variables: &'a [Variable], outer: &Names) -> Scope<'a> {
        let mut names = outer.clone();
        Scope {
            module: self,
            variables,
            names: Vec::from_iter(variables.iter().map(|it| names.unique(&it.name))),
        }
    }

    /// The extensions that the functions printed so far need.
    fn directives(&self) -> Option<String> {
        let mut text = String::new();
        if self.kernel.mma.is_some() {
            text += "enable f16;\nenable wgpu_cooperative_matrix;\n";
        } else if self.buffers.iter().any(|binding| binding.halves) {
            text += "enable f16;\n";
        }
        // naga refuses these. A kernel shuffles with whole subgroups, which a browser's analysis
        // cannot always prove.
        if self.uses_subgroups.get() && cfg!(target_arch = "wasm32") {
            text += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
        }
        (!text.is_empty()).then_some(text)
    }

    fn declarations(&self) -> String {
        let mut bindings = Vec::new();
        for (buffer, binding) in self.kernel.buffers.iter().zip(&self.buffers) {
            let Binding { name, entry, .. } = binding;
            let (mode, entry) = match buffer.access {
                Access::Read if binding.halves => ("read", type_name(*entry).replace("f32", "f16")),
                Access::Read => ("read", type_name(*entry)),
                Access::Write => ("read_write", type_name(*entry)),
                Access::Atomic => ("read_write", "atomic<u32>".into()),
            };
            bindings.push(format!("var<storage, {mode}> {name}: array<{entry}>"));
        }
        if let vectors @ 1.. = parameter_vectors(self.kernel) {
            bindings.push(format!(
                "var<uniform> parameters: array<vec4<u32>, {vectors}>"
            ));
        }
        if self.uses_zero.get() || self.uses_opaque.get() {
            bindings.push("var<uniform> zero: u32".into());
        }
        let mut text = String::new();
        for (at, binding) in bindings.iter().enumerate() {
            text += &format!("@group(0) @binding({at}) {binding};\n");
        }
        let arrays = self.kernel.shared.iter().zip(&self.shared);
        for (array, name) in arrays.skip(self.kernel.mma.iter().len()) {
            let entry = match array.atomic {
                true => "atomic<u32>".into(),
                false => type_name(array.ty),
            };
            let length = array.length.max(1);
            text += &format!("var<workgroup> {name}: array<{entry}, {length}>;\n");
        }
        if self.kernel.mma.is_some() {
            text += &self.cooperative_declarations();
        }
        text
    }

    /// The small functions that the expressions printed so far call.
    fn accessors(&self) -> Vec<String> {
        let picker = |&at: &usize| {
            let Binding {
                name,
                entry,
                picker,
                halves,
            } = &self.buffers[at];
            let (number, lanes) = (number_name(entry.number), entry.lanes);
            let mut element = format!("{name}[nth / {lanes}u][nth % {lanes}u]");
            if *halves {
                element = format!("f32({element})");
            }
            format!("fn {picker}(nth: u32) -> {number} {{\n    return {element};\n}}\n")
        };
        let mut functions = Vec::from_iter(self.picked.borrow().iter().map(picker));
        if self.uses_opaque.get() {
            functions.push(OPAQUE.into());
        }
        functions
    }

    fn function(&self, function: &Function, name: &str, outer: &Names) -> String {
        let scope = self.scope(&function.variables, outer);
        let arguments = scope.names.iter().zip(&function.variables);
        let arguments = arguments
            .take(function.arguments)
            .map(|(name, variable)| format!("{name}: {}", type_name(variable.ty)));
        format!(
            "fn {name}({}) -> {} {{\n{}}}\n",
            Vec::from_iter(arguments).join(", "),
            type_name(function.result),
            scope.block(&function.body, 1)
        )
    }

    fn entry_point(&self, outer: &Names) -> String {
        let scope = self.scope(&self.kernel.variables, outer);
        let mut body = scope.block(&self.kernel.body, 1);
        if self.kernel.mma.is_some() {
            body.insert_str(0, &cooperative::preamble(self.kernel));
        }
        let thread = match self.uses_subgroups.get() {
            true => THREAD_BY_SUBGROUP,
            false => THREAD,
        };
        format!(
            "@compute @workgroup_size({})\nfn {}(\n    \
             @builtin(workgroup_id) group: vec3<u32>,{thread}{body}}}\n",
            self.kernel.threads, self.entry_point,
        )
    }
}

const THREAD: &str = "
    @builtin(local_invocation_index) thread: u32,
) {
";

/// WebGPU does not say which invocations share a subgroup, so threads are numbered by subgroup.
const THREAD_BY_SUBGROUP: &str = "
    @builtin(subgroup_id) subgroup_id: u32,
    @builtin(subgroup_size) subgroup_size: u32,
    @builtin(subgroup_invocation_id) subgroup_lane: u32,
) {
    let thread = (subgroup_id * subgroup_size) + subgroup_lane;
";

const OPAQUE: &str = "\
// Gives x, in a way that the compiler cannot fold or reassociate across.
fn opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ zero);
}
";

/// The 64-bit names are not WebGPU's, so a kernel that still has such a type fails to compile.
fn number_name(number: Number) -> &'static str {
    match number {
        Number::Bool => "bool",
        Number::I32 => "i32",
        Number::U32 => "u32",
        Number::I64 => "i64",
        Number::F32 => "f32",
        Number::F64 => "f64",
    }
}

fn type_name(ty: Type) -> String {
    match ty.lanes {
        1 => number_name(ty.number).into(),
        lanes => format!("vec{lanes}<{}>", number_name(ty.number)),
    }
}
