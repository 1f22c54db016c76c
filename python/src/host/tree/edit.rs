//! The changes to a tree.

use std::io::{self, ErrorKind};

use super::resolve::Place;
use super::{FileTree, Id, Node};
use crate::host::{Change, Entry, FileKind, FileTimes, Status};

/// The permissions that a new file does not get, though it asks.
const UMASK: u32 = 0o022;

impl FileTree {
    /// As [`Host::append`](crate::host::Host::append), or else as
    /// [`Host::write`](crate::host::Host::write).
    pub fn store(&mut self, path: &str, bytes: &[u8], is_appended: bool) -> io::Result<()> {
        let place = self.locate(path, true)?;
        let id = match place.node {
            _ if self.wants_directory(path) => None,
            Some(id) => Some(id).filter(|&id| self.kind(id) != FileKind::Directory),
            None => Some(self.create(&place, FileKind::File, 0o666 & !UMASK)?),
        };
        self.edit(id.ok_or(ErrorKind::IsADirectory)?, is_appended, |all| {
            all.try_reserve(bytes.len())?;
            all.truncate(if is_appended { all.len() } else { 0 });
            all.extend_from_slice(bytes);
            Ok(())
        })
    }

    /// As [`Host::remove`](crate::host::Host::remove).
    pub fn remove(&mut self, path: &str) -> io::Result<()> {
        let place = self.locate_itself(path)?;
        self.discard(&place)
    }

    /// As [`Host::change`](crate::host::Host::change).
    pub fn change(&mut self, path: &str, change: &Change) -> io::Result<()> {
        match *change {
            Change::CreateFile(_) | Change::CreateLink(_) if self.wants_directory(path) => {
                return Err(match self.locate(path, false)?.node {
                    Some(_) => ErrorKind::AlreadyExists.into(),
                    None => ErrorKind::NotFound.into(),
                });
            }
            Change::CreateFile(mode) => {
                let place = self.locate(path, false)?;
                self.create(&place, FileKind::File, mode & !UMASK)?;
            }
            Change::CreateDirectory(mode) => {
                let place = self.locate(path, false)?;
                self.create(&place, FileKind::Directory, mode & !UMASK)?;
            }
            Change::CreateLink(ref target) => {
                let place = self.locate(path, false)?;
                let id = self.create(&place, FileKind::Link, 0o777)?;
                let link = self.node(id);
                (link.status.len, link.target) = (target.len() as u64, target.clone());
            }
            Change::Rename(ref target) => self.rename(path, target)?,
            Change::WriteAt(..) | Change::SetLen(_) => {
                let id = self.find_file(path)?;
                self.edit(id, true, |bytes| change.edit(bytes))?;
            }
            Change::SetMode(mode) => {
                let id = self.find(path, true)?;
                self.node(id).status.mode = mode & 0o7777;
            }
            Change::SetTimes(accessed, modified) => {
                let (id, changed) = (self.find(path, true)?, self.now());
                self.node(id).status.times = Some(FileTimes {
                    accessed,
                    modified,
                    changed,
                });
            }
        }
        Ok(())
    }

    /// Puts a file there, with the directories that lead to it, in place of whatever is in the way.
    pub(in crate::host) fn put(&mut self, path: &str, bytes: Vec<u8>) -> io::Result<()> {
        for (end, _) in path.match_indices('/') {
            self.ensure(&path[..end], FileKind::Directory, 0o777 & !UMASK)?;
        }
        let id = self.ensure(path, FileKind::File, 0o666 & !UMASK)?;
        let file = self.node(id);
        (file.status.len, file.bytes) = (bytes.len() as u64, bytes);
        Ok(())
    }

    fn ensure(&mut self, path: &str, kind: FileKind, mode: u32) -> io::Result<Id> {
        let place = self.locate(path, true)?;
        match place.node {
            Some(id) if self.kind(id) == kind => Ok(id),
            _ => self.create(
                &Place {
                    node: None,
                    ..place
                },
                kind,
                mode,
            ),
        }
    }

    /// A link is not followed, and so is no directory for a path that ends in a separator.
    fn locate_itself(&mut self, path: &str) -> io::Result<Place> {
        let place = self.locate(path, false)?;
        let kind = self.kind(place.node.ok_or(ErrorKind::NotFound)?);
        match self.wants_directory(path) && kind != FileKind::Directory {
            true => Err(ErrorKind::NotADirectory.into()),
            false => Ok(place),
        }
    }

    fn create(&mut self, place: &Place, kind: FileKind, mode: u32) -> io::Result<Id> {
        if place.node.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let (directory, name) = place.slot()?;
        let mut status = Status::from(Entry::File(0));
        (status.kind, status.mode) = (kind, mode);
        let (id, now) = (
            self.add(directory, name, Node::new(status, None)),
            self.now(),
        );
        self.touch(id, now);
        self.touch(directory, now);
        Ok(id)
    }

    /// Changes a file's bytes, which are first taken from the host if they are to be kept.
    fn edit(
        &mut self,
        id: Id,
        is_kept: bool,
        edit: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        // A device keeps nothing, and reading one may never end.
        if self.kind(id) == FileKind::Other {
            return Ok(());
        }
        if is_kept && let Some((host, origin)) = self.host_of(id) {
            let bytes = host.read(origin)?;
            self.node(id).bytes = bytes;
        }
        let now = self.now();
        let file = self.node(id);
        edit(&mut file.bytes)?;
        (file.status.len, file.origin) = (file.bytes.len() as u64, None);
        self.touch(id, now);
        Ok(())
    }

    fn discard(&mut self, place: &Place) -> io::Result<()> {
        let id = place.node.ok_or(ErrorKind::NotFound)?;
        if self.kind(id) == FileKind::Directory && !self.names(id)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.bind(place, None)?;
        self.nodes.remove(&id);
        Ok(())
    }

    fn bind(&mut self, place: &Place, id: Option<Id>) -> io::Result<()> {
        let ((directory, name), now) = (place.slot()?, self.now());
        self.touch(directory, now);
        let directory = self.node(directory);
        match (id, &directory.origin) {
            (None, None) => directory.names.remove(name),
            _ => directory.names.insert(name.to_owned(), id),
        };
        Ok(())
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let wants_directory = self.wants_directory(to);
        let (from, to) = (self.locate_itself(from)?, self.locate(to, false)?);
        from.slot().and(to.slot())?;
        if from.node.is_some_and(|id| to.ancestors.contains(&id)) {
            return Err(ErrorKind::InvalidInput.into());
        }
        let is_directory = |id| self.kind(id) == FileKind::Directory;
        match (from.node.map(is_directory), to.node.map(is_directory)) {
            (Some(false), _) if wants_directory => return Err(ErrorKind::NotADirectory.into()),
            _ if from.node == to.node => return Ok(()),
            (Some(true), Some(false)) => return Err(ErrorKind::NotADirectory.into()),
            (Some(false), Some(true)) => return Err(ErrorKind::IsADirectory.into()),
            (_, Some(_)) => self.discard(&to)?,
            (_, None) => {}
        }
        self.bind(&from, None)?;
        self.bind(&to, from.node)
    }
}
