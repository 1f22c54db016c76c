//! From a path to a node, name by name, as a kernel does it.

use std::io::{self, ErrorKind};

use super::{DRIVES, FileTree, Id, Node};
use crate::host::FileKind;

/// How many links one path may go through, as on Linux.
const MAX_LINKS: usize = 40;

/// Where a path leads.
pub(super) struct Place {
    /// The directories that it is in, outermost first.
    pub ancestors: Vec<Id>,
    /// Its name in the last of them, unless the path ends in a root, `.` or `..`.
    pub name: Option<String>,
    pub node: Option<Id>,
}

impl Place {
    /// The directory and the name, for a change to them.
    pub fn slot(&self) -> io::Result<(Id, &str)> {
        let slot = self.ancestors.last().copied().zip(self.name.as_deref());
        Ok(slot.ok_or(ErrorKind::InvalidInput)?)
    }
}

impl FileTree {
    pub(super) fn wants_directory(&self, path: &str) -> bool {
        path.ends_with(self.spelling.separators())
    }

    pub(super) fn find(&mut self, path: &str, follow_link: bool) -> io::Result<Id> {
        let wants_directory = self.wants_directory(path);
        match self.locate(path, follow_link || wants_directory)?.node {
            Some(id) if wants_directory && self.kind(id) != FileKind::Directory => {
                Err(ErrorKind::NotADirectory.into())
            }
            found => Ok(found.ok_or(ErrorKind::NotFound)?),
        }
    }

    pub(super) fn find_file(&mut self, path: &str) -> io::Result<Id> {
        let id = self.find(path, true)?;
        match self.kind(id) {
            FileKind::Directory => Err(ErrorKind::IsADirectory.into()),
            _ => Ok(id),
        }
    }

    /// All but the last name must exist. `follow_link` is about that one.
    pub(super) fn locate(&mut self, path: &str, follow_link: bool) -> io::Result<Place> {
        let (mut ancestors, mut pending, mut links) = (Vec::new(), Vec::new(), 0);
        let path = self.absolute(path);
        self.enter(&path, &mut ancestors, &mut pending)?;
        while let Some(name) = pending.pop() {
            if name == "." || name == ".." {
                ancestors.truncate((ancestors.len() - usize::from(name == "..")).max(1));
                continue;
            }
            let node = self.child(ancestors[ancestors.len() - 1], &name)?;
            match node.map(|id| (id, self.kind(id))) {
                Some((id, FileKind::Link)) if follow_link || !pending.is_empty() => {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(ErrorKind::TooManyLinks.into());
                    }
                    let target = self.nodes[&id].target.clone();
                    self.enter(&target, &mut ancestors, &mut pending)?;
                }
                _ if pending.is_empty() => {
                    return Ok(Place {
                        ancestors,
                        name: Some(name),
                        node,
                    });
                }
                Some((id, FileKind::Directory)) => ancestors.push(id),
                Some(_) => return Err(ErrorKind::NotADirectory.into()),
                None => return Err(ErrorKind::NotFound.into()),
            }
        }
        Ok(Place {
            node: ancestors.pop(),
            name: None,
            ancestors,
        })
    }

    /// With a drive, if the spelling has them, and a root.
    fn absolute(&self, path: &str) -> String {
        let spelling = self.spelling;
        let (current_drive, _) = spelling.split_drive(&self.current_directory);
        let (drive, rest) = spelling.split_drive(path);
        let drive = if drive.is_empty() {
            current_drive
        } else {
            drive
        };
        match drive.eq_ignore_ascii_case(current_drive) {
            true if !rest.starts_with(spelling.separators()) => {
                spelling.join(&self.current_directory, rest)
            }
            _ => spelling.join(drive, rest.trim_start_matches(spelling.separators())),
        }
    }

    /// Goes to the root that `path` starts at, if any, and puts its names first among `pending`.
    fn enter(
        &mut self,
        path: &str,
        ancestors: &mut Vec<Id>,
        pending: &mut Vec<String>,
    ) -> io::Result<()> {
        let separators = self.spelling.separators();
        let (drive, rest) = self.spelling.split_drive(path);
        if !drive.is_empty() || ancestors.is_empty() {
            let drive = drive.to_ascii_uppercase().replace('/', "\\");
            *ancestors = vec![self.child(DRIVES, &drive)?.ok_or(ErrorKind::NotFound)?];
        } else if rest.starts_with(separators) {
            ancestors.truncate(1);
        }
        let names = rest.rsplit(separators).filter(|name| !name.is_empty());
        pending.extend(names.map(str::to_owned));
        Ok(())
    }

    /// A name that the host lacks is asked for again, since a download may add it.
    fn child(&mut self, directory: Id, name: &str) -> io::Result<Option<Id>> {
        let parent = &self.nodes[&directory];
        if let Some(&known) = parent.names.get(name) {
            return Ok(known);
        }
        let (host, origin) = match (&self.below, &parent.origin) {
            (Some(host), Some(origin)) => (host, self.spelling.join(origin, name)),
            (Some(host), None) if directory == DRIVES => (host, self.spelling.join(name, "")),
            _ => return Ok(None),
        };
        let mut node = match host.status(&origin, false) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            status => Node::new(status?, Some(origin.clone())),
        };
        if node.status.kind == FileKind::Link {
            node.target = host.read_link(&origin)?;
            // On Linux, /dev/stdin can end in a link whose text is no path.
            if node.target.starts_with("pipe:[") {
                node.status = host.status(&origin, true)?;
            }
        }
        Ok(Some(self.add(directory, name, node)))
    }
}
