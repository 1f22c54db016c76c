//! The host of a reference or a candidate. The first notes the world's answers, and the second is
//! given them again. Neither changes a file.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, Cursor};
use std::rc::Rc;

use lockstep_script::{FileTree, Reply, Service, essence};

use super::clock::Clock;
use super::environment;
use super::files::{Hashes, hash, hash_in_parts, module_essence};
use super::notes::Notes;
use crate::job::Job;
use crate::script::{Change, Entry, Host, Reader, Status, Stream};

pub(super) struct Stage {
    host: Rc<dyn Host>,
    role: Role,
    state: RefCell<State>,
}

#[derive(Clone, Copy)]
enum Role {
    /// With the bytes that each growing note may take.
    Reference {
        part: usize,
        is_shown: bool,
    },
    Candidate,
}

struct State {
    notes: Notes,
    /// The host's files with the script's changes, so that each run starts from the same ones.
    overlay: FileTree,
    clocks: [Clock; 2],
    lines_given: usize,
    /// The host's files that have been read, by their origins, and in order with their hashes.
    seen: BTreeSet<String>,
    read: Vec<(String, [u8; 8])>,
    variable_names: BTreeSet<String>,
}

impl Stage {
    pub fn for_reference(job: &Job, host: Rc<dyn Host>, part: usize, is_shown: bool) -> Self {
        let script = essence(&job.source);
        let notes = Notes {
            script: hash(script.as_bytes()),
            arguments: job.arguments.clone(),
            ..Notes::default()
        };
        let clocks = [Clock::new(part), Clock::new(part)];
        let mut stage = Self::new(host, Role::Reference { part, is_shown }, notes, clocks);
        stage.state.get_mut().variable_names = environment::names_in(&script).collect();
        stage
    }

    pub fn for_candidate(host: Rc<dyn Host>, notes: Notes) -> Self {
        let clocks = notes.clocks.clone().map(Clock::repeating);
        Self::new(host, Role::Candidate, notes, clocks)
    }

    fn new(host: Rc<dyn Host>, role: Role, notes: Notes, clocks: [Clock; 2]) -> Self {
        let state = RefCell::new(State {
            notes,
            overlay: FileTree::over(host.clone()),
            clocks,
            lines_given: 0,
            seen: BTreeSet::new(),
            read: Vec::new(),
            variable_names: BTreeSet::new(),
        });
        Self { host, role, state }
    }

    /// The answers that this run was given.
    pub fn notes(&self) -> Notes {
        let state = self.state.borrow();
        let mut notes = state.notes.clone();
        if let Role::Reference { part, .. } = self.role {
            let names = &state.variable_names;
            notes.clocks = state.clocks.each_ref().map(|clock| clock.kept().to_vec());
            notes.environment = environment::answers(names, self.host.environment(), part);
            notes.files = Hashes::of(&state.read, part);
        }
        notes
    }

    /// The files that a candidate has read, and that are not as the reference found them.
    pub fn changed_files(&self) -> Vec<String> {
        let state = self.state.borrow();
        state.notes.files.changed(&state.read)
    }
}

impl Host for Stage {
    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        match self.role {
            Role::Reference {
                is_shown: false, ..
            } => Ok(()),
            _ => self.host.print(stream, text),
        }
    }

    fn flush(&self) -> io::Result<()> {
        self.host.flush()
    }

    fn time(&self) -> f64 {
        self.state.borrow_mut().clocks[0].read(|| self.host.time())
    }

    fn monotonic_time(&self) -> f64 {
        self.state.borrow_mut().clocks[1].read(|| self.host.monotonic_time())
    }

    fn sleep(&self, seconds: f64) {
        for clock in &mut self.state.borrow_mut().clocks {
            clock.pass(seconds);
        }
        if let Role::Reference { .. } = self.role {
            self.host.sleep(seconds);
        }
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let state = &mut *self.state.borrow_mut();
        let bytes = state.overlay.read(path)?;
        if let Some(origin) = state.overlay.origin(path)
            && state.seen.insert(origin)
        {
            let module = module_essence(path, &bytes);
            let names = module.iter().flat_map(|text| environment::names_in(text));
            state.variable_names.extend(names);
            let contents = module.as_ref().map_or(&bytes[..], String::as_bytes);
            state.read.push((path.to_owned(), hash(contents)));
        }
        Ok(bytes)
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn Reader>> {
        let origin = self.state.borrow_mut().overlay.origin(path);
        let Some(origin) = origin else {
            return Ok(Box::new(Cursor::new(self.read(path)?)));
        };
        let (state, mut file) = (&mut *self.state.borrow_mut(), self.host.open(&origin)?);
        if state.seen.insert(origin) {
            state
                .read
                .push((path.to_owned(), hash_in_parts(&mut file)?));
            file.rewind()?;
        }
        Ok(file)
    }

    /// A download is no change of the script's: it stays in the cache, and is hashed when read.
    fn serve(&self, service: Service, request: &str) -> Reply {
        self.host.serve(service, request)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.state.borrow_mut().overlay.store(path, bytes, false)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.state.borrow_mut().overlay.store(path, bytes, true)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.status(path, true).ok().map(Entry::from)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.state.borrow_mut().overlay.list(path)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.change(path, &Change::CreateDirectory(0o777))
    }

    fn status(&self, path: &str, follow_links: bool) -> io::Result<Status> {
        self.state.borrow_mut().overlay.status(path, follow_links)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.state.borrow_mut().overlay.read_link(path)
    }

    fn change(&self, path: &str, change: &Change) -> io::Result<()> {
        self.state.borrow_mut().overlay.change(path, change)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.state.borrow_mut().overlay.remove(path)
    }

    fn read_line(&self) -> io::Result<String> {
        let state = &mut *self.state.borrow_mut();
        if let Role::Reference { .. } = self.role {
            state.notes.input.push(self.host.read_line()?);
        }
        let line = state.notes.input.get(state.lines_given).cloned();
        state.lines_given = state.lines_given.saturating_add(1);
        Ok(line.unwrap_or_default())
    }

    fn current_directory(&self) -> String {
        self.host.current_directory()
    }

    fn environment(&self) -> Vec<(String, String)> {
        let answers = &self.state.borrow().notes.environment;
        environment::with_answers(self.host.environment(), answers)
    }
}
