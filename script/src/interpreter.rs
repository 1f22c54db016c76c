//! Running scripts that use tensors.

use std::rc::Rc;

use lockstep_core::Device;
use lockstep_python::host::Host;
use lockstep_python::{Exception, Outcome};

use crate::datum::Datum;
use crate::packages;
use crate::returned::Returned;
use crate::torch::embedder::OnDevice;

/// Runs Python scripts whose tensors live on one device. Dropping it frees what they made.
pub struct Interpreter(lockstep_python::Interpreter);

impl Interpreter {
    /// An interpreter whose scripts see `argv`, the script's name first, as `sys.argv`.
    pub fn new(device: Device, host: Rc<dyn Host>, argv: Vec<String>) -> Self {
        let vm = packages::vm(device, host, argv);
        Self(lockstep_python::Interpreter::new(vm))
    }

    /// Runs a script as `__main__`, and then waits for the device. It may import the files beside
    /// `file_name`. `sys.exit(0)` is a success.
    pub async fn run(&mut self, file_name: &str, source: &str) -> Outcome<()> {
        self.run_as("__main__", file_name, source).await
    }

    /// As [`Self::run`], with `name` for the script's `__name__`.
    pub async fn run_as(&mut self, name: &str, file_name: &str, source: &str) -> Outcome<()> {
        self.0.run(name, file_name, source).await?;
        let finished = self.0.vm().device().synchronize().await;
        self.0.report(finished.map_err(Exception::from)).await
    }

    /// Ends the script as CPython does: what is still alive gets its `__del__`, and so temporary
    /// files are removed.
    #[doc(hidden)]
    pub async fn finish(&mut self) {
        self.0.finish().await;
    }

    /// Calls a global function of the last script, with no arguments. Submits nothing after it.
    pub async fn call(&mut self, name: &str) -> Outcome<Returned> {
        let result = self.0.call(name, Vec::new()).await;
        self.0.report(result).await.map(Returned)
    }

    /// Calls a global function of the last script, waits for the device, and copies the result.
    #[doc(hidden)]
    pub async fn exchange(&mut self, name: &str, arguments: Vec<Datum>) -> Outcome<Datum> {
        let result = async {
            let arguments = Datum::into_values(arguments, self.0.vm())?;
            let result = Datum::of(&self.0.call(name, arguments).await?, 0).await?;
            // A fault belongs to the call that caused it, and a read has raised any already.
            if !result.has_tensor() {
                self.0.vm().device().synchronize().await?;
            }
            Ok(result)
        };
        self.0.report(result.await).await
    }
}
