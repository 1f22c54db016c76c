//! A file system in memory, with links, which may start out as a view of a host's files.
//!
//! The host is only ever read. Each of its files gets a node when a path first meets it, and every
//! change is made to nodes, so no spelling of a path and no link can lead a write to the host.

mod edit;
mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Entry, FileKind, FileTimes, Host, Spelling, Status};

type Id = u64;

/// Above every drive. With POSIX's spelling there is one, whose name is empty.
const DRIVES: Id = 0;

/// The device of the files that are made here.
const DEVICE: u64 = 0;

/// Files in memory. This is not part of the public API.
pub struct FileTree {
    below: Option<Rc<dyn Host>>,
    clock: Box<dyn Fn() -> f64>,
    spelling: Spelling,
    current_directory: String,
    nodes: FxHashMap<Id, Node>,
    last_id: Id,
    last_time: i64,
}

struct Node {
    status: Status,
    /// The host's path for it, while the host has its contents.
    origin: Option<String>,
    /// Those of a file with no origin.
    bytes: Vec<u8>,
    /// That of a link.
    target: String,
    /// The names in a directory that have been met, with `None` for one that hides the host's.
    names: BTreeMap<String, Option<Id>>,
}

impl Node {
    fn new(status: Status, origin: Option<String>) -> Self {
        Self {
            status,
            origin,
            bytes: Vec::new(),
            target: String::new(),
            names: BTreeMap::new(),
        }
    }
}

impl FileTree {
    /// An empty root, which is the current directory. `clock` gives seconds since the Unix epoch.
    pub(super) fn empty(clock: impl Fn() -> f64 + 'static) -> Self {
        let mut tree = Self::new(None, Box::new(clock), "/".to_owned());
        let root = tree.add(DRIVES, "", Node::new(Entry::Directory.into(), None));
        tree.touch(root, 0);
        tree
    }

    /// The files of `host`, which stay as they are whatever is done to the tree.
    pub fn over(host: Rc<dyn Host>) -> Self {
        let (clock, current_directory) = (host.clone(), host.current_directory());
        Self::new(
            Some(host),
            Box::new(move || clock.time()),
            current_directory,
        )
    }

    fn new(below: Option<Rc<dyn Host>>, clock: Box<dyn Fn() -> f64>, directory: String) -> Self {
        Self {
            below,
            clock,
            spelling: Spelling::of(&directory),
            current_directory: directory,
            nodes: FxHashMap::from_iter([(DRIVES, Node::new(Entry::Directory.into(), None))]),
            last_id: DRIVES,
            last_time: 0,
        }
    }

    /// The host's path, free of links, for a file that still has the host's contents.
    pub fn origin(&mut self, path: &str) -> Option<String> {
        let id = self.find(path, true).ok()?;
        self.nodes[&id].origin.clone()
    }

    /// As [`Host::read`].
    pub fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        let id = self.find_file(path)?;
        match self.host_of(id) {
            Some((host, origin)) => host.read(origin),
            None => Ok(self.nodes[&id].bytes.clone()),
        }
    }

    /// As [`Host::status`].
    pub fn status(&mut self, path: &str, follow_links: bool) -> io::Result<Status> {
        let id = self.find(path, follow_links)?;
        Ok(self.nodes[&id].status)
    }

    /// As [`Host::read_link`].
    pub fn read_link(&mut self, path: &str) -> io::Result<String> {
        let id = self.find(path, false)?;
        match self.kind(id) {
            FileKind::Link => Ok(self.nodes[&id].target.clone()),
            _ => Err(ErrorKind::InvalidInput.into()),
        }
    }

    /// As [`Host::list`].
    pub fn list(&mut self, path: &str) -> io::Result<Vec<String>> {
        let id = self.find(path, true)?;
        self.names(id)
    }

    fn names(&self, directory: Id) -> io::Result<Vec<String>> {
        if self.kind(directory) != FileKind::Directory {
            return Err(ErrorKind::NotADirectory.into());
        }
        let mut names = BTreeSet::new();
        if let Some((host, origin)) = self.host_of(directory) {
            names.extend(host.list(origin)?);
        }
        for (name, id) in &self.nodes[&directory].names {
            match id {
                Some(_) => names.insert(name.clone()),
                None => names.remove(name),
            };
        }
        Ok(names.into_iter().collect())
    }

    fn host_of(&self, id: Id) -> Option<(&dyn Host, &str)> {
        self.below.as_deref().zip(self.nodes[&id].origin.as_deref())
    }

    fn kind(&self, id: Id) -> FileKind {
        self.nodes[&id].status.kind
    }

    fn node(&mut self, id: Id) -> &mut Node {
        let Some(node) = self.nodes.get_mut(&id) else {
            unreachable!("a node is dropped only with its one name");
        };
        node
    }

    fn add(&mut self, directory: Id, name: &str, mut node: Node) -> Id {
        self.last_id += 1;
        let id = self.last_id;
        if node.origin.is_none() {
            node.status.identity = Some((DEVICE, id));
        }
        self.nodes.insert(id, node);
        self.node(directory).names.insert(name.to_owned(), Some(id));
        id
    }

    /// Later at each call, so that the newest of some files is the same one on every run.
    fn now(&mut self) -> i64 {
        const TICK: i64 = 1000;
        let after_the_last = self.last_time.saturating_add(TICK);
        self.last_time = (((self.clock)() * 1e9) as i64).max(after_the_last);
        self.last_time
    }

    fn touch(&mut self, id: Id, now: i64) {
        let times = &mut self.node(id).status.times;
        *times = Some(FileTimes {
            accessed: times.map_or(now, |it| it.accessed),
            modified: now,
            changed: now,
        });
    }
}
