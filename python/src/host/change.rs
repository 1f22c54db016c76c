//! The changes to a file beyond writing all of it, and how a simple host imitates them.

use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::{Entry, Host};

/// Something to do to a path. Those that alter a file follow a link to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Change {
    /// Creates an empty file with these permissions, less the umask. The name must be free.
    CreateFile(u32),
    /// The same, for a directory.
    CreateDirectory(u32),
    /// Creates a symbolic link with this text.
    CreateLink(String),
    /// Moves it to this path, in place of any file or empty directory. A link is moved itself.
    Rename(String),
    /// Overwrites the bytes from an offset on. A gap before them reads as zeros.
    WriteAt(u64, Vec<u8>),
    /// Cuts a file to this length, or pads it with zeros.
    SetLen(u64),
    /// Sets the permissions.
    SetMode(u32),
    /// Sets the times of access and of modification, in nanoseconds since the Unix epoch.
    SetTimes(i64, i64),
}

impl Change {
    /// Does it with the methods that every host has. Links, permissions and times are beyond those.
    pub fn imitate(&self, host: &(impl Host + ?Sized), path: &str) -> io::Result<()> {
        match self {
            Self::CreateFile(_) if host.entry(path).is_some() => {
                Err(ErrorKind::AlreadyExists.into())
            }
            Self::CreateFile(_) => host.write(path, &[]),
            Self::CreateDirectory(_) => host.create_directory(path),
            Self::Rename(target) => rename(host, path, target),
            Self::WriteAt(..) | Self::SetLen(_) => {
                let mut contents = host.read(path)?;
                self.edit(&mut contents)?;
                host.write(path, &contents)
            }
            Self::CreateLink(_) => Err(lacking("symbolic links")),
            Self::SetMode(_) => Err(lacking("permissions")),
            Self::SetTimes(..) => Err(lacking("times")),
        }
    }

    /// Applies a change of contents.
    pub(super) fn edit(&self, contents: &mut Vec<u8>) -> io::Result<()> {
        match *self {
            Self::SetLen(len) => resize(contents, len),
            Self::WriteAt(start, ref bytes) => {
                let end = start.saturating_add(bytes.len() as u64);
                resize(contents, end.max(contents.len() as u64))?;
                contents[start as usize..end as usize].copy_from_slice(bytes);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn resize(contents: &mut Vec<u8>, len: u64) -> io::Result<()> {
    let len = usize::try_from(len).map_err(|_| ErrorKind::OutOfMemory)?;
    contents.try_reserve(len.saturating_sub(contents.len()))?;
    contents.resize(len, 0);
    Ok(())
}

fn lacking(what: &str) -> io::Error {
    let message = format!("the files here have no {what}");
    io::Error::new(ErrorKind::Unsupported, message)
}

/// Copies and then removes, so that a failure loses nothing. The paths must not overlap.
fn rename(host: &(impl Host + ?Sized), from: &str, to: &str) -> io::Result<()> {
    match (host.entry(from).ok_or(ErrorKind::NotFound)?, host.entry(to)) {
        (Entry::Directory, Some(Entry::File(_))) => return Err(ErrorKind::NotADirectory.into()),
        (Entry::Directory, Some(Entry::Directory)) => host.remove(to)?,
        _ => {}
    }
    copy_all(host, from, to)?;
    remove_all(host, from)
}

fn copy_all(host: &(impl Host + ?Sized), from: &str, to: &str) -> io::Result<()> {
    let mut pending = vec![(from.to_owned(), to.to_owned())];
    while let Some((from, to)) = pending.pop() {
        if host.entry(&from) == Some(Entry::Directory) {
            let inside = |name| (format!("{from}/{name}"), format!("{to}/{name}"));
            pending.extend(host.list(&from)?.into_iter().map(inside));
            host.create_directory(&to)?;
        } else {
            host.write(&to, &host.read(&from)?)?;
        }
    }
    Ok(())
}

/// Enters only what the host refuses to remove as not empty, and so never a link.
fn remove_all(host: &(impl Host + ?Sized), path: &str) -> io::Result<()> {
    let mut pending = vec![(path.to_owned(), false)];
    while let Some((path, is_emptied)) = pending.pop() {
        match host.remove(&path) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty && !is_emptied => {
                let names = host.list(&path)?;
                pending.push((path.clone(), true));
                pending.extend(names.iter().map(|name| (format!("{path}/{name}"), false)));
            }
            removed => removed?,
        }
    }
    Ok(())
}
