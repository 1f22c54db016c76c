//! WGSL that the user has edited, and which kernels it stands in for.
//!
//! A file is named `NNN_name.wgsl`, where `NNN` is the kernel's id on a fresh device.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use lockstep_core::backend::KernelId;
use lockstep_core::ir::Kernel;
use parking_lot::Mutex;

use crate::wgsl;

/// The user's files. Clones are the same set, so one can be kept while a device has another.
#[derive(Clone, Default)]
pub struct Edits(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// By their names.
    files: BTreeMap<String, (Edit, Option<Fate>)>,
    /// The name of each kernel that has been compiled, by its number.
    kernels: BTreeMap<u64, String>,
    is_retired: bool,
}

#[derive(Clone)]
pub(crate) struct Edit {
    pub path: String,
    pub source: String,
}

/// What became of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It took the place of our kernel.
    Edited,
    /// It is our kernel, word for word.
    Unchanged,
    /// It is of no kernel, for this reason.
    Unused(String),
}

impl Edits {
    /// From each file's path and text.
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let entry = |(path, source): (String, String)| {
            let name = Path::new(&path).file_name().unwrap_or_default();
            let name = name.to_string_lossy().into_owned();
            (name, (Edit { path, source }, None))
        };
        Self(Arc::new(Mutex::new(State {
            files: files.into_iter().map(entry).collect(),
            ..State::default()
        })))
    }

    /// Has the device run our own kernels from now on, and gives each file's path and fate.
    pub fn retire(&self) -> Vec<(String, Fate)> {
        let state = &mut *self.0.lock();
        state.is_retired = true;
        let why_unused = |name: &str| {
            let number = name.split_once('_').and_then(|it| it.0.parse().ok());
            match number.map(|number| (number, state.kernels.get(&number))) {
                Some((number, Some(kernel))) => format!("that kernel is {number:03}_{kernel}"),
                Some((number, None)) => format!("the run compiled no kernel {number:03}"),
                None => "its name does not start with a kernel's number".into(),
            }
        };
        let fates = state.files.iter().map(|(name, (edit, fate))| {
            let fate = (fate.clone()).unwrap_or_else(|| Fate::Unused(why_unused(name)));
            (edit.path.clone(), fate)
        });
        fates.collect()
    }

    pub(crate) fn is_retired(&self) -> bool {
        self.0.lock().is_retired
    }

    /// What to compile in place of `kernel`, if anything.
    pub(crate) fn take(&self, id: KernelId, kernel: &Kernel) -> Option<Edit> {
        let state = &mut *self.0.lock();
        if state.is_retired {
            return None;
        }
        state.kernels.insert(id.0, kernel.name.clone());
        let name = format!("{:03}_{}.wgsl", id.0, kernel.name);
        let (edit, fate) = state.files.get_mut(&name)?;
        let is_ours = edit.source.lines().eq(wgsl::print(kernel).lines());
        *fate = Some(if is_ours {
            Fate::Unchanged
        } else {
            Fate::Edited
        });
        (!is_ours).then(|| edit.clone())
    }
}
