//! Asking the command's servers.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::Outcome;

/// The status and body of the reply to `METHOD PATH`.
pub fn request(address: &str, host: &str, line: &str, body: &str) -> Outcome<(u16, String)> {
    let mut stream = TcpStream::connect(address)?;
    let length = body.len();
    let head = format!("Host: {host}\r\nConnection: close\r\nContent-Length: {length}");
    stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply)?;
    let (head, body) = reply.split_once("\r\n\r\n").ok_or("no reply")?;
    let status = head.split(' ').nth(1).ok_or("no status")?;
    Ok((status.parse()?, body.to_owned()))
}
