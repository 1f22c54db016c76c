//! A small HTTP server for one browser on this machine.

use std::convert::Infallible;
use std::future::Future;
use std::io;
use std::net::Ipv4Addr;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{StatusCode, http::uri::Authority};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

pub type Request = hyper::Request<Incoming>;
pub type Response = hyper::Response<Full<Bytes>>;

/// On every response. The last two isolate the page, which gives it a finer clock.
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "require-corp"),
];

/// Starts serving on a free loopback port, which it returns, for as long as the runtime lasts.
pub async fn start<F>(answer: impl Fn(Request) -> F + Clone + Send + 'static) -> io::Result<u16>
where
    F: Future<Output = Response> + Send + 'static,
{
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let port = listener.local_addr()?.port();
    let service = service_fn(move |request: Request| {
        let answer = names_loopback(&request).then(|| answer(request));
        async {
            let mut response = match answer {
                Some(answer) => answer.await,
                None => text(StatusCode::FORBIDDEN, "Host must be a loopback name"),
            };
            response.headers_mut().extend(HEADERS.map(|(name, value)| {
                let name = HeaderName::from_static(name);
                (name, HeaderValue::from_static(value))
            }));
            Ok::<_, Infallible>(response)
        }
    });
    tokio::spawn(async move {
        loop {
            // A failure concerns that one connection, whose maker sees it.
            let Ok((stream, _)) = listener.accept().await else {
                tokio::task::yield_now().await;
                continue;
            };
            let _only_slower_without = stream.set_nodelay(true);
            let stream = TokioIo::new(stream);
            tokio::spawn(http1::Builder::new().serve_connection(stream, service.clone()));
        }
    });
    Ok(port)
}

/// Another site can point its own name at this machine, but its pages' requests carry that name.
fn names_loopback(request: &Request) -> bool {
    let host = request.headers().get(header::HOST);
    let host = host.and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| matches!(host.host(), "127.0.0.1" | "localhost" | "[::1]"))
}

pub fn content(media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    let media_type = HeaderValue::from_static(media_type);
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, media_type);
    response
}

pub fn text(status: StatusCode, message: impl Into<String>) -> Response {
    let mut response = content("text/plain; charset=utf-8", message.into());
    *response.status_mut() = status;
    response
}
