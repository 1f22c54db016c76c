//! The hub's side of a download: a HEAD says what a file is and where, and a GET brings it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::Request;
use super::retry::Retries;

const MAX_REDIRECTS: u32 = 10;

/// For one file. It trusts the system's certificates.
pub struct Client<'a> {
    agent: Agent,
    request: &'a Request,
    token: Option<String>,
    /// For a question about a file, and for a download.
    timeouts: [Duration; 2],
}

/// A file, as the hub describes it.
pub struct FileMetadata {
    pub commit: String,
    pub etag: String,
    pub bytes: u64,
    url: String,
}

#[derive(Serialize)]
pub struct HttpError {
    pub status: u16,
    /// The hub's name for the cause.
    code: Option<String>,
    #[serde(skip)]
    pub commit: Option<String>,
}

impl HttpError {
    /// Whether the hub knows the repository, and says that the file is not in it. After any other
    /// refusal, such as that of a token that has expired, a cached file is still good.
    pub fn is_final(&self) -> bool {
        let code = self.code.as_deref();
        matches!(code, Some("EntryNotFound" | "RevisionNotFound"))
    }
}

impl<'a> Client<'a> {
    pub fn new(request: &'a Request) -> io::Result<Self> {
        let duration = |seconds| Duration::try_from_secs_f64(seconds).map_err(io::Error::other);
        let timeouts = [duration(request.etag_timeout)?, duration(request.timeout)?];
        // An error later on would be taken for the network's.
        request.proxies.for_url(&request.url)?;
        #[allow(
            deprecated,
            reason = "the other provider is a large C library to build"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(request.url.starts_with("https:"))
            .http_status_as_error(false)
            .user_agent(concat!("lockstep/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity");
        Ok(Self {
            agent: config.build().new_agent(),
            request,
            token: request.token(),
            timeouts,
        })
    }

    /// Follows redirects itself, since it is they that describe a large file.
    pub fn locate(
        &self,
        url: &str,
        retries: &mut Retries,
    ) -> io::Result<Result<FileMetadata, HttpError>> {
        let (mut url, mut commit) = (url.to_owned(), None);
        for _ in 0..MAX_REDIRECTS {
            let response = loop {
                let head = self.agent.head(&url).config().max_redirects(0).build();
                let response = self.send(head, &url, self.timeouts[0])?;
                if !retries.after_answer(response.status(), response.headers())? {
                    break response;
                }
            };
            let (status, header) = (response.status(), |name| header(&response, name));
            commit = commit.or(header("x-repo-commit"));

            let (etag, bytes) = match header("location") {
                Some(location) if status.is_redirection() => {
                    url = follow(&url, location)?;
                    match (header("x-linked-etag"), header("x-linked-size")) {
                        linked @ (Some(_), Some(_)) => linked,
                        _ => continue,
                    }
                }
                _ if status.is_success() => (
                    header("x-linked-etag").or(header("etag")),
                    header("x-linked-size").or(header("content-length")),
                ),
                _ => {
                    let (status, code) = (status.as_u16(), header("x-error-code"));
                    return Ok(Err(HttpError {
                        status,
                        code,
                        commit,
                    }));
                }
            };
            let lacks =
                |what| io::Error::other(format!("the server gave no {what}, as a hub would"));
            let etag = etag.ok_or_else(|| lacks("ETag"))?;
            return Ok(Ok(FileMetadata {
                commit: commit.ok_or_else(|| lacks("commit"))?,
                etag: etag.trim_start_matches("W/").trim_matches('"').to_owned(),
                bytes: (bytes.and_then(|text| text.parse().ok())).ok_or_else(|| lacks("size"))?,
                url,
            }));
        }
        Err(io::Error::other("the server redirected it too many times"))
    }

    /// Asks for a file's bytes from `start` on. A server may send all of them.
    pub fn get(&self, file: &FileMetadata, start: u64) -> io::Result<Response<Body>> {
        let request = match self.agent.get(&file.url) {
            whole if start == 0 => whole,
            part => part.header("range", format!("bytes={start}-")),
        };
        self.send(request, &file.url, self.timeouts[1])
    }

    /// The token goes to the hub itself, and never to where the hub sends us.
    fn send(
        &self,
        request: RequestBuilder<WithoutBody>,
        url: &str,
        timeout: Duration,
    ) -> io::Result<Response<Body>> {
        let request = (request.config())
            .proxy(self.request.proxies.for_url(url)?)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .build();
        let request = match &self.token {
            Some(token) if origin(url)? == origin(&self.request.url)? => {
                request.header("authorization", format!("Bearer {token}"))
            }
            _ => request,
        };
        request.call().map_err(ureq::Error::into_io)
    }
}

pub fn header(response: &Response<Body>, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.to_owned())
}

/// Where a redirect from `url` leads.
fn follow(url: &str, location: String) -> io::Result<String> {
    Ok(match location.starts_with('/') {
        true => origin(url)? + &location,
        false => location,
    })
}

fn origin(url: &str) -> io::Result<String> {
    let parts = url.parse::<Uri>().map(Uri::into_parts).unwrap_or_default();
    match (parts.scheme, parts.authority) {
        (Some(scheme), Some(authority)) => Ok(format!("{scheme}://{authority}")),
        _ => Err(io::Error::other(format!("{url:?} is not an address"))),
    }
}
