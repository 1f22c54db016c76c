//! Finding and compiling modules. `runtime.py` runs their bodies.

use std::rc::Rc;

use crate::builtins::exceptions::SYNTAX_ERROR;
use crate::compile::{Unit, compile};
use crate::host::{Entry, Spelling};
use crate::native::NativeModule;
use crate::object::{Dict, Exception, Function, Module, Result, Str, Value};
use crate::vm::Vm;

/// A new module, and the function that runs its body.
type Loaded = (Rc<Module>, Value);

impl Vm {
    /// Imports one of the modules that come with Lockstep.
    pub(crate) fn import(&self, name: &str) -> Result {
        self.call_runtime("import_module", &[name.into(), false.into()])
    }

    /// Compiles the main script, and lets it import the files beside it.
    pub(crate) fn load_script(&self, name: &str, file: &str, source: &str) -> Result<Loaded> {
        let (module, body) = self.load_source(name, file, source)?;
        let directory = match file.rfind(Spelling::of(&self.host.current_directory()).separators())
        {
            Some(end) => &file[..end.max(1)],
            None => "",
        };
        if let Value::List(path) = &self.search_path {
            path.borrow_mut().insert(0, directory.into());
        }
        self.modules.set_name(name, Value::Module(module.clone()));
        Ok((module, body))
    }

    pub(crate) fn load_native(
        &self,
        native: &'static NativeModule,
        globals: Rc<Dict>,
    ) -> Result<Loaded> {
        let source = native.source.text()?;
        let module = new_module(native.name, globals);
        // Under interned names, which an instruction finds again without comparing text.
        let define = |name, value| {
            module
                .globals
                .set_hinted(&self.intern(name), &0.into(), value)
        };
        for function in native.functions.iter().copied().flatten() {
            define(function.name, Value::Native(function));
        }
        for class in native.classes {
            define(class.name, Value::Class(self.class(class)));
        }
        native.setup.map_or(Ok(()), |setup| setup(self, &module))?;
        let file = format!("<{}>", native.name);
        let body = self.body(&file, &source, Unit::Embedded, &module.globals)?;
        Ok((module, body))
    }

    /// Loads a user's module or package from the first of `directories` that has it.
    pub(crate) fn load_file(&self, name: &str, directories: &[Value]) -> Result<Option<Loaded>> {
        let last = name.rsplit('.').next().unwrap_or(name);
        for directory in directories {
            let stem = match directory.str()? {
                "" => last.to_owned(),
                directory => format!("{}/{last}", directory.trim_end_matches('/')),
            };
            let initializer = format!("{stem}/__init__.py");
            let source = match self.module_file(&stem) {
                Some(file) if file == initializer => self.read_source(&file)?,
                Some(file) => {
                    return self
                        .load_source(name, &file, &self.read_source(&file)?)
                        .map(Some);
                }
                None if self.host.entry(&stem) == Some(Entry::Directory) => String::new(),
                None => continue,
            };
            let (module, body) = self.load_source(name, &initializer, &source)?;
            module.set("__path__", Value::list([stem.into()]));
            module.set("__package__", name);
            return Ok(Some((module, body)));
        }
        Ok(None)
    }

    /// The file of the package or the module whose path is `stem`.
    pub(crate) fn module_file(&self, stem: &str) -> Option<String> {
        let is_file = |path: &String| matches!(self.host.entry(path), Some(Entry::File(_)));
        [format!("{stem}/__init__.py"), format!("{stem}.py")]
            .into_iter()
            .find(is_file)
    }

    pub(crate) fn read_source(&self, file: &str) -> Result<String> {
        let bytes = (self.host.read(file)).map_err(|error| Exception::os_error(&error, file))?;
        let refuse = |error| Exception::new(&SYNTAX_ERROR, format!("{file} is not UTF-8: {error}"));
        String::from_utf8(bytes).map_err(refuse)
    }

    fn load_source(&self, name: &str, file: &str, source: &str) -> Result<Loaded> {
        let module = new_module(name, Rc::default());
        module.set("__file__", file);
        let body = self.body(file, source, Unit::Script, &module.globals)?;
        Ok((module, body))
    }

    /// A function that runs `source` with these globals.
    pub(crate) fn body(&self, file: &str, source: &str, unit: Unit, globals: &Rc<Dict>) -> Result {
        let function = Function::new(compile(self, file, source, unit)?, globals.clone());
        Ok(Value::Function(Rc::new(function)))
    }
}

fn new_module(name: &str, globals: Rc<Dict>) -> Rc<Module> {
    globals.set_name("__name__", name);
    globals.set_name("__doc__", ());
    globals.set_name("__package__", name.rsplit_once('.').map_or("", |it| it.0));
    let name = Str::new(name);
    Rc::new(Module { name, globals })
}
