//! Brings a file's bytes into its draft, going on from wherever an earlier try stopped.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use sha2::{Digest, Sha256};
use ureq::http::StatusCode;

use super::client::{Client, FileMetadata, header};
use super::progress::Progress;
use super::retry::Retries;
use crate::cli::process::interrupt;

/// Succeeds only if `draft` then has exactly the promised bytes. After a failure it has those that
/// another run can go on from.
pub fn complete(client: &Client, file: &FileMetadata, title: &str, draft: &File) -> io::Result<()> {
    // What another run left may be spoilt, so it is used only where the ETag is a hash to check.
    let is_checkable = file.etag.len() == 64 && file.etag.bytes().all(|it| it.is_ascii_hexdigit());
    let inherited = draft.metadata()?.len();
    let mut transfer = Transfer {
        client,
        file,
        title,
        draft,
        held: 0,
        progress: Progress::start(title, file.bytes),
    };
    let mut outcome = Ok(());
    if is_checkable && (1..=file.bytes).contains(&inherited) {
        outcome = transfer.run(inherited);
        if outcome.is_ok() && sha256(draft)? == file.etag {
            return Ok(());
        }
    }
    outcome.and_then(|()| transfer.run(0)).inspect_err(|_| {
        if !is_checkable {
            let _the_first_error_says_more = draft.set_len(0);
        }
    })
}

fn sha256(mut file: &File) -> io::Result<String> {
    let (mut hasher, mut part) = (Sha256::new(), vec![0; 1 << 20]);
    file.rewind()?;
    while let count @ 1.. = file.read(&mut part)? {
        hasher.update(&part[..count]);
    }
    let digest: [u8; 32] = hasher.finalize().into();
    Ok(digest.map(|byte| format!("{byte:02x}")).concat())
}

struct Transfer<'a> {
    client: &'a Client<'a>,
    file: &'a FileMetadata,
    title: &'a str,
    draft: &'a File,
    /// The bytes in the draft.
    held: u64,
    progress: Progress,
}

impl Transfer<'_> {
    fn run(&mut self, start: u64) -> io::Result<()> {
        self.keep(start)?;
        let mut retries = Retries::new(self.title);
        while self.held == 0 || self.held < self.file.bytes {
            let before = self.held;
            let (broken, is_resumed) = match self.client.get(self.file, before) {
                Err(error) => (error, true),
                Ok(response) => {
                    let (status, headers) = (response.status(), response.headers());
                    if (self.progress).aside(|| retries.after_answer(status, headers))? {
                        continue;
                    }
                    let is_resumed = self.admit(&response)?;
                    match self.receive(response.into_body().into_reader())? {
                        Some(error) => (error, is_resumed || before == 0),
                        None => break,
                    }
                }
            };
            let trouble = broken.to_string();
            if self.held > before {
                retries = Retries::new(self.title);
            } else if !is_resumed || !self.progress.aside(|| retries.wait(&trouble, None))? {
                return Err(broken);
            }
        }
        Ok(())
    }

    /// Cuts the draft to this length, from which it is written next.
    fn keep(&mut self, bytes: u64) -> io::Result<()> {
        self.draft.set_len(bytes)?;
        self.held = self.draft.seek(SeekFrom::Start(bytes))?;
        self.progress.set(bytes);
        Ok(())
    }

    /// Whether the body goes on from the draft's end. If it starts again, so does the draft.
    fn admit(&mut self, response: &ureq::http::Response<ureq::Body>) -> io::Result<bool> {
        let (status, file) = (response.status(), self.file);
        let rest = format!(
            "bytes {}-{}/{}",
            self.held,
            file.bytes.max(1) - 1,
            file.bytes
        );
        let problem = match header(response, "x-repo-commit") {
            _ if !status.is_success() => format!("the server answered {status}"),
            Some(commit) if commit != file.commit => {
                "it changed on the hub just now: try again".into()
            }
            _ if status != StatusCode::PARTIAL_CONTENT => return self.keep(0).map(|()| false),
            _ if header(response, "content-range") == Some(rest) => return Ok(true),
            _ => "the server sent another part than was asked for".into(),
        };
        Err(io::Error::other(problem))
    }

    /// Gives the network's error, if the body broke off.
    fn receive(&mut self, mut body: impl Read) -> io::Result<Option<io::Error>> {
        let (promised, mut part) = (self.file.bytes, vec![0; 1 << 16]);
        loop {
            interrupt::check_io()?;
            match body.read(&mut part) {
                Ok(count) if self.held + count as u64 > promised => {
                    self.keep(0)?;
                    let problem = format!("the server sent more than its {promised} bytes");
                    return Err(io::Error::other(problem));
                }
                Ok(count @ 1..) => {
                    self.draft.write_all(&part[..count])?;
                    self.held += count as u64;
                    self.progress.set(self.held);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ if self.held == promised => return Ok(None),
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Ok(Some(error)),
                _ => {
                    let problem = format!("the connection ended before its {promised} bytes");
                    return Ok(Some(io::Error::other(problem)));
                }
            }
        }
    }
}
