//! When to ask the hub again, after it was busy or a download broke off.

use std::io;
use std::time::SystemTime;

use ureq::http::{HeaderMap, StatusCode};

use crate::cli::process::{interrupt, output};

/// The seconds before each further try, where the server names none.
const WAITS: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 8.0];
/// The hub counts requests over five minutes. A server that wants more has refused.
const LONGEST_WAIT: f64 = 300.0;

/// The tries that are left for one request.
pub struct Retries<'a> {
    title: &'a str,
    waits: &'static [f64],
}

impl<'a> Retries<'a> {
    pub fn new(title: &'a str) -> Self {
        let waits = &WAITS;
        Self { title, waits }
    }

    pub fn none() -> Self {
        let (title, waits) = ("", &[]);
        Self { title, waits }
    }

    /// Waits and says so, if the answer is one that may change and a try is left.
    pub fn after_answer(&mut self, status: StatusCode, headers: &HeaderMap) -> io::Result<bool> {
        match status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
            true => self.wait(&format!("the server answered {status}"), asked(headers)),
            false => Ok(false),
        }
    }

    /// Likewise after any `trouble`, for as long as the server has `asked` if it has.
    pub fn wait(&mut self, trouble: &str, asked: Option<f64>) -> io::Result<bool> {
        let seconds = (self.waits.split_off_first()).map(|&usual| asked.unwrap_or(usual));
        let Some(seconds) = seconds.filter(|&it| it <= LONGEST_WAIT) else {
            return Ok(false);
        };
        let title = self.title;
        output::note(&format!(
            "{title}: {trouble}; trying again in {seconds:.0} s"
        ));
        interrupt::sleep(seconds);
        interrupt::check_io().map(|()| true)
    }
}

/// The seconds of `Retry-After`, or those until the hub's own `RateLimit` starts afresh.
fn asked(headers: &HeaderMap) -> Option<f64> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| text.trim().parse::<u32>().ok().map(f64::from);
    let Some(after) = header("retry-after") else {
        let mut fields = header("ratelimit")?.split(';').map(str::trim);
        let is_spent = fields.clone().any(|field| field == "r=0");
        return seconds(fields.find_map(|it| it.strip_prefix("t="))?).filter(|_| is_spent);
    };
    seconds(after).or_else(|| {
        let left = (httpdate::parse_http_date(after).ok()?).duration_since(SystemTime::now());
        Some(left.unwrap_or_default().as_secs_f64())
    })
}
