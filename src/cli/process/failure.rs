//! The ways in which a command ends early, and the exit status of each.

use std::io;

use super::output;

/// Why a command could not finish. A script's own error is in its report instead.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The script did not start.
    Start(String),
    /// Something around the script broke after it had started.
    Broke(String),
    /// Whoever read our output has gone.
    ClosedPipe,
    /// The signal with this number asked us to stop.
    Signal(u8),
}

impl Failure {
    /// What a failed write to standard output means.
    pub fn of_output(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Broke(format!("cannot write the output: {error}")),
        }
    }

    /// Tells the user, if there is anything to tell, and gives the exit status. That of a signal,
    /// `SIGPIPE` included, is what a shell shows for a program that the signal ended.
    pub fn report(self) -> u8 {
        const SIGPIPE: u8 = 13;
        let (message, status) = match self {
            Self::Start(message) => (message, 2),
            Self::Broke(message) => (message, 1),
            Self::ClosedPipe => return 128 + SIGPIPE,
            Self::Signal(number) => return 128 + number,
        };
        output::note(&message);
        status
    }
}
