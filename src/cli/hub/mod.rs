//! Downloads for a script's `hf_hub_download`, into the cache that the real library keeps.

mod cache;
mod client;
mod progress;

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use cache::Place;
use client::{Client, Refusal};
use progress::Progress;

/// As `huggingface_hub` in the interpreter writes it.
#[derive(Deserialize)]
struct Request {
    url: String,
    /// What the user is told is being downloaded.
    title: String,
    cache: PathBuf,
    /// The repository's, in the cache.
    folder: String,
    revision: String,
    name: String,
    source: Source,
    token: Option<Token>,
    /// The seconds for which the hub may be silent.
    timeout: f64,
}

/// Where the file may come from.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Source {
    Cache,
    Hub,
    Either,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Token {
    Text(String),
    /// It need not exist.
    File(PathBuf),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Path(PathBuf),
    /// It is not in the cache, and may come from nowhere else.
    Absent,
    Refused(Refusal),
}

/// Does what `request` asks. It and the reply are JSON.
pub fn answer(request: &str) -> io::Result<String> {
    let request: Request = serde_json::from_str(request)?;
    let failed = |error| io::Error::other(format!("cannot download {}: {error}", request.url));
    Ok(serde_json::to_string(&request.obtain().map_err(failed)?)?)
}

impl Request {
    fn obtain(&self) -> io::Result<Reply> {
        let place = Place::new(&self.cache, &self.folder, &self.revision, &self.name)?;
        match (&self.source, place.find()) {
            (Source::Cache | Source::Either, Some(path)) => return Ok(Reply::Path(path)),
            (Source::Cache, None) => return Ok(Reply::Absent),
            _ => {}
        }

        let client = Client::new(&self.url, self.token(), self.timeout)?;
        let file = match client.locate()? {
            Ok(file) => file,
            Err(refusal) => return Ok(Reply::Refused(refusal)),
        };
        let blob = place.lock_blob(&file.etag)?;
        // Another revision may have the same contents, or another process have just fetched them.
        if self.source == Source::Hub || !blob.exists() {
            blob.fill(|draft| {
                let mut progress = Progress::start(&self.title, file.bytes, draft);
                client.copy(&file, &mut progress)
            })?;
        }
        place.publish(&blob, &file.commit).map(Reply::Path)
    }

    fn token(&self) -> Option<String> {
        let text = match self.token.as_ref()? {
            Token::Text(text) => text.clone(),
            Token::File(path) => fs::read_to_string(path).ok()?,
        };
        Some(text.trim().to_owned()).filter(|token| !token.is_empty())
    }
}
