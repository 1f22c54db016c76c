//! What `--backend browser` asks of the module.

use std::rc::Rc;

use lockstep::job::Job;
use lockstep::job::remote::RemoteHost;
use wasm_bindgen::prelude::*;

use crate::surroundings::now;
use crate::{Engine, thrown};

#[wasm_bindgen]
extern "C" {
    /// Takes a request to the command line, and waits for the reply.
    #[wasm_bindgen(typescript_type = "{ send(request: Uint8Array<ArrayBuffer>): Uint8Array }")]
    pub type CommandLine;

    #[wasm_bindgen(method, catch)]
    fn send(this: &CommandLine, request: &[u8]) -> Result<Vec<u8>, js_sys::Error>;
}

#[wasm_bindgen]
impl Engine {
    /// Does a job with the command line's files and streams, and gives its report. Both are JSON.
    pub async fn execute(&self, job: &str, command_line: CommandLine) -> Result<String, JsError> {
        let job: Job = serde_json::from_str(job)?;
        let send = move |request: &[u8]| command_line.send(request).map_err(thrown);
        let host = Rc::new(RemoteHost::new(send, now));
        let report = job.execute(&self.device, host).await;
        Ok(serde_json::to_string(&report)?)
    }
}
