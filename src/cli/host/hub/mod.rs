//! Downloads for a script's `hf_hub_download`, into the cache that the real library keeps.
//!
//! As there, the hub is asked what a revision stands for, and the cache serves if it cannot say.
//! The first answer then holds for the whole run, so that a model's files belong together.
//!
//! The crate `hf-hub` (1.0) cannot do this. It puts the server's ETag and commit into paths
//! unchecked, caches a file of the wrong length, and asks about a file with a client whose proxy
//! and timeout a script cannot set.

mod cache;
mod client;
mod progress;
mod proxy;
mod retry;
mod transfer;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::cli::process::output;
use cache::CacheEntry;
use client::{Client, FileMetadata, HttpError};
use proxy::Proxies;
use retry::Retries;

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
    proxies: Proxies,
    /// The seconds for which the hub may be silent in a download, and when it is asked about a file.
    timeout: f64,
    etag_timeout: f64,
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
    Refused(HttpError),
    /// It is not in the cache, and for this reason the hub could not be asked.
    Unreachable(String),
}

/// Does what `request` asks. It and the reply are JSON.
pub fn answer(request: &str) -> io::Result<String> {
    let request: Request = serde_json::from_str(request)?;
    let failed = |error| io::Error::other(format!("cannot download {}: {error}", request.url));
    Ok(serde_json::to_string(&request.obtain().map_err(failed)?)?)
}

/// The commit that each revision stands for in this run, by the revision's address.
fn pins() -> MutexGuard<'static, BTreeMap<String, String>> {
    static PINS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    PINS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Request {
    fn obtain(&self) -> io::Result<Reply> {
        let entry = CacheEntry::new(&self.cache, &self.folder, &self.revision, &self.name)?;
        let pinned = self.pinned();
        let cached = match self.source {
            Source::Hub => None,
            _ => (pinned.clone().or_else(|| entry.last_commit()))
                .and_then(|commit| Some((entry.find(&commit)?, commit))),
        };
        let from_cache = |(path, commit)| {
            self.pin(commit);
            Reply::Path(path)
        };
        if self.source == Source::Cache || (pinned.is_some() && cached.is_some()) {
            return Ok(cached.map_or(Reply::Absent, from_cache));
        }

        let client = Client::new(self)?;
        // Nobody should wait for a busy hub to confirm what is cached.
        let mut retries = match cached {
            Some(_) => Retries::none(),
            None => Retries::new(&self.title),
        };
        let (failure, cause) = match self.locate(&client, pinned.as_deref(), &mut retries) {
            Ok(Ok(file)) => return self.download(&client, &file, &entry).map(Reply::Path),
            Ok(Err(refusal)) if refusal.is_final() => return Ok(Reply::Refused(refusal)),
            Ok(Err(refusal)) => {
                let cause = format!("it answered with status {}", refusal.status);
                (Reply::Refused(refusal), cause)
            }
            Err(error) => (Reply::Unreachable(error.to_string()), error.to_string()),
        };
        if cached.is_some() {
            let title = &self.title;
            output::note(&format!(
                "using the cached {title} without the hub: {cause}"
            ));
        }
        Ok(cached.map_or(failure, from_cache))
    }

    /// The revision is asked for first even if it is pinned, since some mirrors have only branches.
    fn locate(
        &self,
        client: &Client,
        pinned: Option<&str>,
        retries: &mut Retries,
    ) -> io::Result<Result<FileMetadata, HttpError>> {
        let answer = client.locate(&self.url, retries)?;
        let commit = match &answer {
            Ok(file) => Some(&file.commit),
            Err(refusal) => refusal.commit.as_ref(),
        };
        let Some(pinned) = pinned.filter(|&it| commit.is_none_or(|commit| commit != it)) else {
            return Ok(answer);
        };
        let (start, _, name) = self.url_parts();
        match client.locate(&format!("{start}/{pinned}/{name}"), retries)? {
            Ok(file) if file.commit != pinned => Err(io::Error::other(format!(
                "the server gave the commit {} for {pinned}",
                file.commit
            ))),
            // A mirror's refusal may name no commit.
            Err(_) if commit.is_none() => Ok(answer),
            at_pin => Ok(at_pin),
        }
    }

    fn download(
        &self,
        client: &Client,
        file: &FileMetadata,
        entry: &CacheEntry,
    ) -> io::Result<PathBuf> {
        let is_forced = self.source == Source::Hub;
        let path = match entry.find(&file.commit) {
            Some(path) if !is_forced => {
                let _the_cache_may_be_read_only = entry.set_commit(&file.commit);
                path
            }
            _ => {
                let blob = entry.lock_blob(&file.etag)?;
                // Another commit may have the same contents, or another process have just fetched them.
                if is_forced || !blob.exists() {
                    blob.fill(|draft| transfer::complete(client, file, &self.title, draft))?;
                }
                let path = entry.link(&blob, &file.commit)?;
                entry.set_commit(&file.commit)?;
                path
            }
        };
        self.pin(file.commit.clone());
        Ok(path)
    }

    /// The address up to its revision, the revision, and the file's name, all as they are quoted.
    fn url_parts(&self) -> (&str, &str, &str) {
        let mut slashes = self.url.rmatch_indices('/').map(|(at, _)| at);
        let before_name = slashes.nth(self.name.matches('/').count()).unwrap_or(0);
        let (address, name) = self.url.split_at(before_name);
        let (start, revision) = address.rsplit_once('/').unwrap_or_default();
        (start, revision, name.trim_start_matches('/'))
    }

    fn revision_url(&self) -> String {
        let (start, revision, _) = self.url_parts();
        format!("{start}/{revision}")
    }

    fn pinned(&self) -> Option<String> {
        let revision = &self.revision;
        match revision.len() == 40 && revision.bytes().all(|it| it.is_ascii_hexdigit()) {
            true => Some(revision.to_ascii_lowercase()),
            false => pins().get(&self.revision_url()).cloned(),
        }
    }

    fn pin(&self, commit: String) {
        pins().entry(self.revision_url()).or_insert(commit);
    }

    fn token(&self) -> Option<String> {
        let text = match self.token.as_ref()? {
            Token::Text(text) => text.clone(),
            Token::File(path) => fs::read_to_string(path).ok()?,
        };
        Some(text.trim().to_owned()).filter(|token| !token.is_empty())
    }
}
