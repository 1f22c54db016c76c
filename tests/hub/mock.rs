//! A hub on this machine, with a second origin that stands for its store of large files.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// What `main` can be moved on to, in which `config` and `weights` are new and `added` exists.
pub const LATER: &str = "89abcdef0123456789abcdef0123456789abcdef";
/// The elements of the one tensor in `deep/weights.safetensors`, which count from zero.
const COUNT: u32 = 300_000;

pub struct Mock {
    pub endpoint: String,
    /// The address of a SOCKS5 proxy, which answers as the hub itself whatever it is asked for.
    pub socks: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    heard: Vec<String>,
    /// After how many more requests `main` moves on.
    until_later: Option<usize>,
    outage: Option<Outage>,
    troubles: VecDeque<Trouble>,
}

#[derive(Clone, Copy)]
pub enum Outage {
    HangsUp,
    Answers(u16),
}

/// What becomes of one request.
#[derive(Clone, Copy)]
pub enum Trouble {
    None,
    /// With this status and header.
    Busy(u16, &'static str),
    /// After this many bytes of the body.
    BreaksOff(usize),
    IgnoresRange,
    MisreadsRange,
}

/// A status, headers, the length to promise if any, and the body.
struct Response(u16, Vec<String>, Option<usize>, Vec<u8>);

impl Mock {
    pub fn start() -> io::Result<Self> {
        let listen = || TcpListener::bind("127.0.0.1:0");
        let (hub, store, proxy) = (listen()?, listen()?, listen()?);
        let store_origin = format!("http://{}", store.local_addr()?);
        let mock = Self {
            endpoint: format!("http://{}", hub.local_addr()?),
            socks: format!("socks5://{}", proxy.local_addr()?),
            state: Arc::default(),
        };
        for (listener, is_proxy) in [(hub, false), (store, false), (proxy, true)] {
            let (state, store) = (Arc::clone(&mock.state), store_origin.clone());
            let serve = move |stream: TcpStream| {
                if is_proxy {
                    let host = greet_as_proxy(&stream)?;
                    state.lock().unwrap().heard.push(format!("SOCKS {host}"));
                }
                answer(&stream, &store, &state)
            };
            std::thread::spawn(move || {
                for stream in listener.incoming().flatten() {
                    let _the_client_sees_it = serve(stream);
                }
            });
        }
        Ok(mock)
    }

    /// The method, path and any token of each request since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().heard)
    }

    pub fn move_main_after(&self, requests: usize) {
        self.state.lock().unwrap().until_later = Some(requests);
    }

    /// Those of the next requests, in order.
    pub fn expect(&self, troubles: &[Trouble]) {
        self.state.lock().unwrap().troubles.extend(troubles);
    }

    pub fn go_down(&self, outage: Outage) {
        self.state.lock().unwrap().outage = Some(outage);
    }
}

/// Gives the host that the client wants, which it must send as a name.
fn greet_as_proxy(mut stream: &TcpStream) -> io::Result<String> {
    let read = |mut stream: &TcpStream, len: u8| {
        let mut bytes = vec![0; len.into()];
        stream.read_exact(&mut bytes).map(|()| bytes)
    };
    read(stream, read(stream, 2)?[1])?;
    stream.write_all(&[5, 0])?;
    let host = read(stream, read(stream, 5)?[4])?;
    let _port = read(stream, 2)?;
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(String::from_utf8_lossy(&host).into())
}

fn answer(mut stream: &TcpStream, store: &str, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let request = head.first().and_then(|line| line.strip_suffix(" HTTP/1.1"));
    let (method, path) = request
        .and_then(|it| it.split_once(' '))
        .unwrap_or_default();
    let token = (head.iter()).find_map(|line| line.strip_prefix("authorization: Bearer"));
    let range = (head.iter()).find_map(|line| line.strip_prefix("range: bytes="));
    let start = range.and_then(|it| it.strip_suffix('-')?.parse::<usize>().ok());
    let from = start.map_or(String::new(), |start| format!(" from {start}"));
    let request = format!("{method} {path}{}{from}", token.unwrap_or_default());
    let mut state = state.lock().unwrap();
    state.heard.push(request);
    let is_later = state.until_later == Some(0);
    state.until_later = state.until_later.map(|left| left.saturating_sub(1));

    let trouble = state.troubles.pop_front().unwrap_or(Trouble::None);
    let busy = |status, header: &str| Response(status, vec![header.into()], Some(0), Vec::new());
    let Response(mut status, mut headers, mut length, mut body) = match state.outage {
        _ if let Trouble::Busy(status, header) = trouble => busy(status, header),
        Some(Outage::HangsUp) => return Ok(()),
        Some(Outage::Answers(status)) => busy(status, "retry-after: 0"),
        None if let Some(path) = path.strip_prefix("/owner/moving/resolve/") => {
            respond_as_moving(path, is_later)
        }
        None => respond(path, store)?,
    };
    drop(state);
    let is_ranged = status == 200 && path == "/store/large";
    if let Some(start) = start.filter(|_| is_ranged && !matches!(trouble, Trouble::IgnoresRange)) {
        let start = start - usize::from(matches!(trouble, Trouble::MisreadsRange));
        let size = body.len();
        headers.push(format!("content-range: bytes {start}-{}/{size}", size - 1));
        (status, length, body) = (206, Some(size - start), body.split_off(start));
    }
    if let Trouble::BreaksOff(bytes) = trouble {
        body.truncate(bytes);
    }
    headers.extend(length.map(|length| format!("content-length: {length}")));
    headers.push("connection: close".into());
    write!(
        stream,
        "HTTP/1.1 {status} \r\n{}\r\n\r\n",
        headers.join("\r\n")
    )?;
    stream.write_all(if method == "GET" { &body } else { &[] })
}

/// Each file's contents are its name, and whether it is old or new.
fn respond_as_moving(path: &str, is_later: bool) -> Response {
    let (revision, name) = path.split_once('/').unwrap_or_default();
    let (commit, age) = match revision == LATER || (revision == "main" && is_later) {
        true => (LATER, "new"),
        false => (COMMIT, "old"),
    };
    let mut headers = vec![format!("x-repo-commit: {commit}")];
    if matches!((name, age), ("added", "old") | ("removed", "new")) {
        headers.push("x-error-code: EntryNotFound".into());
        return Response(404, headers, Some(0), Vec::new());
    }
    let body = format!("{age}-{name}");
    headers.push(format!("etag: \"{body}\""));
    Response(200, headers, Some(body.len()), body.into())
}

fn respond(path: &str, store: &str) -> io::Result<Response> {
    let described = |etag: &str, commit: &str| {
        vec![
            format!("etag: \"{etag}\""),
            format!("x-repo-commit: {commit}"),
        ]
    };
    let whole = |headers, body: Vec<u8>| Response(200, headers, Some(body.len()), body);
    let empty = |status, header: &str| Response(status, vec![header.into()], Some(0), Vec::new());
    let stored = |name: &str, bytes: usize| {
        let headers = vec![
            format!("location: {store}/store/{name}"),
            format!("x-repo-commit: {COMMIT}"),
            format!("x-linked-etag: \"{name}\""),
            format!("x-linked-size: {bytes}"),
        ];
        Response(302, headers, Some(0), Vec::new())
    };
    let name = path.strip_prefix("/owner/model/resolve/main/");
    Ok(match name.unwrap_or(path) {
        "two%20words.txt" => empty(307, "location: /moved"),
        "/moved" | "/datasets/owner/model/resolve/refs%2Fpr%2F1/same.txt" => {
            whole(described("words", COMMIT), b"hello".into())
        }
        "tokenizer.json" => {
            let text = std::fs::read("tests/cases/packages/wordpiece.json")?;
            whole(described("tokenizer", COMMIT), text)
        }
        "deep/weights.safetensors" => stored("weights", weights().len()),
        "/store/weights" | "/store/large" => whole(vec!["server: store".into()], weights()),
        "large" => {
            let Response(status, mut headers, length, body) = stored("large", weights().len());
            headers[2] = format!("x-linked-etag: \"{}\"", weights_hash());
            Response(status, headers, length, body)
        }
        "cut" => Response(200, described("cut", COMMIT), Some(1000), vec![0; 400]),
        "short" => stored("short", 1000),
        "long" => stored("long", 10),
        "/store/short" | "/store/long" => Response(200, Vec::new(), None, vec![0; 400]),
        "expired" => stored("expired", 0),
        "/store/expired" => empty(403, "server: store"),
        "circle" => empty(302, "location: /owner/model/resolve/main/circle"),
        "bad-etag" => whole(described("../../../out", COMMIT), b"x".into()),
        "bad-commit" => whole(described("fine", "../../../out"), b"x".into()),
        "not-a-hub" => whole(Vec::new(), b"<html>".into()),
        _ if name.is_some() => empty(404, "x-error-code: EntryNotFound"),
        _ if path.starts_with("/owner/model/") => empty(404, "x-error-code: RevisionNotFound"),
        _ => empty(401, "server: hub"),
    })
}

/// The ETag of `large`, which has the same contents, and whose parts can be asked for.
pub fn weights_hash() -> String {
    let digest: [u8; 32] = Sha256::digest(weights()).into();
    digest.map(|byte| format!("{byte:02x}")).concat()
}

pub fn weights() -> Vec<u8> {
    let (shape, end) = (format!("[{COUNT}]"), 4 * COUNT);
    let header = format!(r#"{{"w":{{"dtype":"F32","shape":{shape},"data_offsets":[0,{end}]}}}}"#);
    let mut file = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    file.extend((0..COUNT).flat_map(|number| (number as f32).to_le_bytes()));
    file
}
