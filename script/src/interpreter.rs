//! Running scripts.

use std::rc::Rc;

use lockstep_core::Device;

use crate::builtins::{self, exceptions};
use crate::host::Host;
use crate::machine;
use crate::object::{Exception, Module, Result, Value};
use crate::torch::datum::Datum;
use crate::traceback::ScriptError;
use crate::vm::Vm;

/// Runs Python scripts whose tensors live on one device. Dropping it frees what they made.
pub struct Interpreter {
    vm: Vm,
    script: Option<Rc<Module>>,
}

/// What a script's function returned. The tensors in it stay alive until this is dropped.
pub struct Returned(pub(crate) Value);

impl Interpreter {
    /// An interpreter whose scripts see `argv`, the script's name first, as `sys.argv`.
    pub fn new(device: Device, host: Rc<dyn Host>, argv: Vec<String>) -> Self {
        let vm = Vm::new(device, host, argv);
        Self { vm, script: None }
    }

    /// Runs a script as `__main__`, and then waits for the device. It may import the files beside
    /// `file_name`. `sys.exit(0)` is a success.
    pub async fn run(&mut self, file_name: &str, source: &str) -> Outcome<()> {
        self.run_as("__main__", file_name, source).await
    }

    /// As [`Self::run`], with `name` for the script's `__name__`.
    pub async fn run_as(&mut self, name: &str, file_name: &str, source: &str) -> Outcome<()> {
        let result = self.execute(name, file_name, source).await;
        match self.report(result).await {
            Err(error) if error.exit_status() != 0 => Err(error),
            _ => {
                let finished = self.vm.device.synchronize().await;
                self.report(finished.map_err(Exception::from)).await
            }
        }
    }

    /// Ends the script as CPython does: what is still alive gets its `__del__`, and so temporary
    /// files are removed.
    #[doc(hidden)]
    pub async fn finish(&mut self) {
        let vm = &self.vm;
        if let Some(script) = &self.script {
            let globals = script.globals.items().into_iter().map(|(_, value)| value);
            let generators = globals.filter(|it| matches!(it, Value::Generator(_)));
            vm.abandoned.borrow_mut().extend(generators);
        }
        vm.collector.abandon_all(&vm.abandoned);
        if let Some(finalize) = vm.runtime.get_name("finalize") {
            let abandoned = Value::list(vm.abandoned.take());
            let _too_late_to_raise = machine::call(vm, finalize, vec![abandoned]).await;
            let _already_reported = vm.host.flush();
        }
    }

    /// Calls a global function of the last script, with no arguments. Submits nothing after it.
    pub async fn call(&mut self, name: &str) -> Outcome<Returned> {
        let result = self.call_global(name, Vec::new()).await;
        self.report(result).await.map(Returned)
    }

    /// Calls a global function of the last script, waits for the device, and copies the result.
    #[doc(hidden)]
    pub async fn exchange(&mut self, name: &str, arguments: Vec<Datum>) -> Outcome<Datum> {
        let result = async {
            let arguments = Datum::into_values(arguments, &self.vm)?;
            let result = Datum::of(&self.call_global(name, arguments).await?, 0).await?;
            // A fault belongs to the call that caused it, and a read has raised any already.
            if !result.has_tensor() {
                self.vm.device.synchronize().await?;
            }
            Ok(result)
        };
        self.report(result.await).await
    }

    async fn call_global(&self, name: &str, arguments: Vec<Value>) -> Result {
        let script = self.script.as_ref();
        match script.and_then(|script| script.globals.get_name(name)) {
            Some(function) => machine::call(&self.vm, function, arguments).await,
            None => {
                let message = format!("the script does not define '{name}'");
                Err(Exception::new(&exceptions::NAME_ERROR, message))
            }
        }
    }

    async fn execute(&mut self, name: &str, file_name: &str, source: &str) -> Result<()> {
        let vm = &self.vm;
        builtins::start(vm).await?;
        let (module, body) = vm.load_script(name, file_name, source)?;
        self.script = Some(module);
        machine::call(vm, body, Vec::new()).await.map(drop)
    }

    async fn report<T>(&self, result: Result<T>) -> Outcome<T> {
        // A stream that has closed was already reported to the script, when it printed.
        let _ = self.vm.host.flush();
        match result {
            Ok(value) => Ok(value),
            Err(exception) => Err(ScriptError::describe(&self.vm, exception).await),
        }
    }
}

type Outcome<T> = std::result::Result<T, ScriptError>;

impl Drop for Interpreter {
    fn drop(&mut self) {
        self.vm.dismantle();
    }
}
