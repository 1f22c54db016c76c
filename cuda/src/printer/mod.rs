//! Prints the kernel IR as CUDA C that needs no header.

mod exact;
mod expression;
mod mma;
mod prelude;
mod reserved;

use lockstep_core::ir::{
    Access, Array, Atomic, Function, Kernel, Memory, Names, Stmt, Variable, VariableId,
};

use prelude::{Prelude, element_type};

/// How a kernel, and each function that it calls, receives the launch's scalars.
const PARAMETERS: &str = "const unsigned* __restrict__ parameters";

/// The kernel as a CUDA C source file.
///
/// Its entry point takes one pointer for each buffer, then one to its parameters if it has any.
pub fn print(kernel: &Kernel) -> String {
    let mut printer = Printer::new(kernel);
    for (position, function) in kernel.functions.iter().enumerate() {
        printer.function(position, function);
    }
    printer.entry();
    // A line break or a trailing backslash would move the end of the comment.
    let comment = kernel
        .comment
        .replace(|c: char| c.is_control() || c == '\\', " ");
    format!("// {comment}\n\n{}{}", printer.prelude.text(), printer.text)
}

/// The name of the kernel's `__global__` function. Its suffix keeps it clear of CUDA's own.
pub(crate) fn entry_point(kernel: &Kernel) -> String {
    format!("{}_kernel", Names::identifier(&kernel.name))
}

/// The shared memory that a launch must ask for. Tiles may pass the limit on static arrays.
#[cfg(all(feature = "driver", not(target_arch = "wasm32")))]
pub(crate) fn dynamic_shared_bytes(kernel: &Kernel) -> u32 {
    let arrays = kernel.shared.iter().filter(|_| kernel.mma.is_some());
    arrays.map(chunks_of).sum::<u32>() * 16
}

fn chunks_of(array: &Array) -> u32 {
    array.bytes().div_ceil(16)
}

struct Printer<'a> {
    kernel: &'a Kernel,
    prelude: Prelude,
    /// The names that every function can see.
    outer: Names,
    functions: Vec<String>,
    buffers: Vec<String>,
    shared: Vec<String>,
    fragments: Vec<String>,
    /// The variables of the function being printed, each with its name.
    variables: Vec<(&'a Variable, String)>,
    depth: usize,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let mut outer = reserved::names();
        let functions = (kernel.functions.iter())
            .map(|function| outer.unique(&format!("{}_function", function.name)))
            .collect();
        let buffers = (kernel.buffers.iter())
            .map(|buffer| outer.unique(&buffer.name))
            .collect();
        let shared = (kernel.shared.iter())
            .map(|array| outer.unique(&array.name))
            .collect();
        let fragments = (kernel.fragments.iter())
            .map(|fragment| outer.unique(&fragment.name))
            .collect();
        Self {
            kernel,
            fragments,
            prelude: Prelude::default(),
            outer,
            functions,
            buffers,
            shared,
            variables: Vec::new(),
            depth: 0,
            text: String::new(),
        }
    }

    fn function(&mut self, position: usize, function: &'a Function) {
        self.name_variables(&function.variables);
        let mut arguments: Vec<_> = (0..function.arguments)
            .map(|argument| self.declaration(VariableId(argument)))
            .collect();
        if self.kernel.parameter_words > 0 {
            arguments.push(PARAMETERS.into());
        }
        let result = self.prelude.value_type(function.result);
        let (name, arguments) = (&self.functions[position], arguments.join(", "));
        self.line(&format!(
            "static __device__ {result} {name}({arguments}) {{"
        ));
        self.block(&function.body);
        self.line("}\n");
    }

    fn entry(&mut self) {
        let kernel = self.kernel;
        self.name_variables(&kernel.variables);
        let mut arguments: Vec<_> = (kernel.buffers.iter().zip(&self.buffers))
            .map(|(buffer, name)| {
                let (constant, ty) = (qualifier(buffer.access), element_type(buffer.storage));
                format!("\n    {constant}{ty}* __restrict__ {name}")
            })
            .collect();
        if kernel.parameter_words > 0 {
            arguments.push(format!("\n    {PARAMETERS}"));
        }
        self.line(&format!(
            "extern \"C\" __global__ void __launch_bounds__({}) {}({}\n) {{",
            launch_bounds(kernel),
            entry_point(kernel),
            arguments.join(","),
        ));
        self.declare_shared();
        for (position, fragment) in kernel.fragments.iter().enumerate() {
            let name = self.fragments[position].clone();
            self.line(&format!("    float {name}[{}];", fragment.elements.len()));
            for (nth, id) in fragment.elements.iter().enumerate() {
                self.variables[id.0].1 = format!("{name}[{nth}]");
            }
        }
        self.block(&kernel.body);
        self.line("}");
    }

    fn declare_shared(&mut self) {
        let mut chunks_before = 0;
        for (position, array) in self.kernel.shared.iter().enumerate() {
            let (ty, name) = (self.prelude.value_type(array.ty), &self.shared[position]);
            let declaration = match (self.kernel.mma, position) {
                (None, _) => format!("__shared__ {ty} {name}[{}]", array.length),
                // A swizzle goes by the address, and repeats after this many bytes.
                (_, 0) => format!("extern __shared__ __align__(1024) {ty} {name}[]"),
                _ => format!(
                    "{ty}* const {name} = ({ty}*)&{}[{chunks_before}]",
                    self.shared[0]
                ),
            };
            self.line(&format!("    {declaration};"));
            chunks_before += chunks_of(array);
        }
    }

    fn name_variables(&mut self, variables: &'a [Variable]) {
        let mut names = self.outer.clone();
        self.variables = (variables.iter())
            .map(|variable| (variable, names.unique(&variable.name)))
            .collect();
    }

    fn block(&mut self, statements: &[Stmt]) {
        self.depth += 1;
        for statement in statements {
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Stmt) {
        let last_line = match statement {
            Stmt::Let(id, value) => format!("{} = {};", self.declaration(*id), self.expr(value)),
            Stmt::Assign(id, value) => format!("{} = {};", self.variable(*id), self.expr(value)),
            Stmt::Store {
                memory,
                index,
                value,
            } => {
                let lanes = value.ty().lanes;
                let (place, mut value) = (self.place(*memory, index, lanes), self.expr(value));
                if let Memory::Buffer(at) = *memory {
                    let storage = self.kernel.buffers[at].storage;
                    value = self.prelude.narrow(storage, lanes, value);
                }
                format!("{place} = {value};")
            }
            Stmt::Atomic {
                op,
                memory,
                index,
                value,
                previous,
            } => {
                let function = match op {
                    Atomic::Add => "atomicAdd",
                    Atomic::Min => "atomicMin",
                    Atomic::And => "atomicAnd",
                    Atomic::Or => "atomicOr",
                    Atomic::Exchange => "atomicExch",
                };
                let place = self.place(*memory, index, 1);
                let call = format!("{function}(&{place}, {});", self.expr(value));
                match previous {
                    Some(id) => format!("{} = {call}", self.declaration(*id)),
                    None => call,
                }
            }
            Stmt::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.expr(condition);
                self.line(&format!("if ({condition}) {{"));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                "}".into()
            }
            Stmt::For {
                counter,
                start,
                end,
                step,
                body,
            } => {
                let (ty, i) = (self.prelude.value_type(start.ty()), self.variable(*counter));
                let (start, end, step) = (self.expr(start), self.operand(end), self.expr(step));
                self.line(&format!(
                    "for ({ty} {i} = {start}; {i} < {end}; {i} += {step}) {{"
                ));
                self.block(body);
                "}".into()
            }
            Stmt::Break => "break;".into(),
            Stmt::Mma(mma) => return self.mma(mma),
            Stmt::Barrier => "__syncthreads();".into(),
            Stmt::Bound { index, limit } => {
                let (index, limit) = (self.operand(index), self.operand(limit));
                format!("if ({index} >= {limit}) return;")
            }
            Stmt::Return(Some(value)) => format!("return {};", self.expr(value)),
            Stmt::Return(None) => "return;".into(),
        };
        self.line(&last_line);
    }

    fn variable(&self, id: VariableId) -> String {
        self.variables[id.0].1.clone()
    }

    fn declaration(&mut self, id: VariableId) -> String {
        let (variable, name) = &self.variables[id.0];
        let mut fragments = self.kernel.fragments.iter();
        if fragments.any(|fragment| fragment.elements.contains(&id)) {
            return name.clone();
        }
        let constant = if variable.mutable { "" } else { "const " };
        format!("{constant}{} {name}", self.prelude.value_type(variable.ty))
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        self.text.push_str(line);
        self.text.push('\n');
    }
}

fn launch_bounds(kernel: &Kernel) -> String {
    match kernel.occupancy {
        Some(workgroups) => format!("{}, {workgroups}", kernel.threads),
        None => kernel.threads.to_string(),
    }
}

fn qualifier(access: Access) -> &'static str {
    match access {
        Access::Read => "const ",
        Access::Write | Access::Atomic => "",
    }
}
