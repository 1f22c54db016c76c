//! The proxy that a script's environment names. One that cannot be used is an error, since going
//! without it would show the hub who is asking.

use std::io;

use serde::Deserialize;
use ureq::{Proxy, ProxyProtocol};

/// The values of `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, which may be empty.
#[derive(Deserialize)]
pub struct Proxies {
    http: String,
    https: String,
    all: String,
    no: String,
}

impl Proxies {
    pub fn for_url(&self, url: &str) -> io::Result<Option<Proxy>> {
        let own = match url.starts_with("https:") {
            true => ("HTTPS_PROXY", &self.https),
            false => ("HTTP_PROXY", &self.http),
        };
        let mut variables = [own, ("ALL_PROXY", &self.all)].into_iter();
        let Some((variable, address)) = variables.find(|(_, address)| !address.is_empty()) else {
            return Ok(None);
        };
        // The address may have a password in it, so it is not shown.
        self.parse(address).map(Some).map_err(|_| {
            io::Error::other(format!(
                "{variable} is not the address of an http, https, socks4 or socks5 proxy"
            ))
        })
    }

    fn parse(&self, address: &str) -> Result<Proxy, ureq::Error> {
        let given = Proxy::new(address.trim())?;
        let mut proxy = Proxy::builder(given.protocol())
            .host(given.host())
            .port(given.port())
            // As with the real library, the proxy looks up names wherever its protocol lets it.
            .resolve_target(given.protocol() == ProxyProtocol::Socks4);
        if let Some(name) = given.username() {
            proxy = proxy.username(name);
        }
        if let Some(password) = given.password() {
            proxy = proxy.password(password);
        }
        for host in self
            .no
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
        }
        proxy.build()
    }
}
