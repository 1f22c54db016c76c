//! Requests to stop. They would end us at once, and leave Chromium or a draft behind.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

pub const SIGINT: u8 = 2;

#[cfg(unix)]
pub struct Signals([Signal; 3]);

#[cfg(unix)]
impl Signals {
    const SIGHUP: u8 = 1;
    const SIGTERM: u8 = 15;

    pub fn listen() -> io::Result<Self> {
        let listen = |number: u8| signal(SignalKind::from_raw(number.into()));
        Ok(Self([
            listen(Self::SIGHUP)?,
            listen(SIGINT)?,
            listen(Self::SIGTERM)?,
        ]))
    }

    /// Waits for one, and gives its number.
    pub async fn next(&mut self) -> u8 {
        let [hang_up, interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = hang_up.recv() => Self::SIGHUP,
            _ = interrupt.recv() => SIGINT,
            _ = terminate.recv() => Self::SIGTERM,
        }
    }
}

#[cfg(windows)]
pub struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    /// Waits for Ctrl+C, and gives its number on Unix.
    pub async fn next(&mut self) -> u8 {
        self.0.recv().await;
        SIGINT
    }
}
