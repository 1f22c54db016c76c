//! Standard output and error. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, Write};
use std::sync::Once;

use super::Failure;

/// Writes to standard output at once, so that nothing is lost if a signal ends the process.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref());
    let written = written.and_then(|()| stdout.flush());
    written.map_err(|error| Failure::of_output(&error))
}

/// Writes to standard error.
pub fn print_error(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let written = io::stderr().write_all(bytes.as_ref());
    written.map_err(|error| Failure::of_output(&error))
}

/// Writes to standard error, if that can be done.
pub fn warn(bytes: impl AsRef<[u8]>) {
    let _nowhere_to_report_it = print_error(bytes);
}

/// Says which device is in use, once however many scripts are run.
pub fn name_device(name: &str) {
    static NAMED: Once = Once::new();
    NAMED.call_once(|| note(&format!("using {name}")));
}

/// Gives a piece of advice, once however many scripts are run.
pub fn advise(advice: &str) {
    static ADVISED: Once = Once::new();
    ADVISED.call_once(|| note(advice));
}

/// Writes a line of our own to standard error.
pub fn note(message: &str) {
    warn(format!("lockstep: {message}\n"));
}
