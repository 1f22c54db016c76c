//! The recording that a site carries: a fresh one from CUDA, or else the one beside the script.

use std::path::Path;
use std::rc::Rc;

use lockstep::job::parity::{self, DEFAULT_BUDGET, Destination, Recorded, Recording};
use lockstep::{Backend, Device};

use super::project::Project;
use super::published::Published;
use crate::cli::engine::reference;
use crate::cli::process::{Failure, output};

/// `NAME.lockstep` for `NAME.py`.
pub fn name_beside(script: &str) -> String {
    let name = Path::new(script).with_extension("lockstep");
    name.to_string_lossy().into_owned()
}

/// The recording's bytes, if there is one to be had. Says which it is, or why there is none.
pub fn obtain(project: &Project) -> Result<Option<Vec<u8>>, Failure> {
    let recording = match lockstep::open_blocking(Backend::Cuda) {
        Ok(device) => Some(make(project, &device)?),
        Err(why) => {
            output::note(&format!("not recording on CUDA: {why}"));
            find(project)
        }
    };
    match &recording {
        Some(recording) => {
            let (backend, device) = (recording.backend(), recording.device());
            output::note(&format!(
                "the site has a recording from {backend} ({device})"
            ));
        }
        None => output::note("the site has no recording, so it checks against the CPU interpreter"),
    }
    Ok(recording.as_ref().map(Recording::to_bytes))
}

fn make(project: &Project, device: &Device) -> Result<Recording, Failure> {
    let Project { job, root, .. } = project;
    // The script is to find its files by the names that it will use in the page.
    std::env::set_current_dir(root)
        .map_err(|error| Failure::Start(format!("cannot enter {}: {error}", root.display())))?;
    output::note(&format!("recording {} on {device}", job.path));
    let (host, destination) = (
        Rc::new(Published::of(project)),
        Destination::File(DEFAULT_BUDGET),
    );
    let recorded = pollster::block_on(parity::record(job, device, host, destination));
    recorded.and_then(Recorded::whole).map_err(|error| {
        output::warn(format!("{error}\n"));
        Failure::Broke("the script failed, so there is no site".into())
    })
}

fn find(project: &Project) -> Option<Recording> {
    let name = name_beside(&project.job.path);
    let path = Some(project.root.join(&name)).filter(|path| path.exists())?;
    let admitted = reference::read(&path).and_then(|recording| {
        parity::admit_unedited(&recording, &project.job)?;
        let names = project
            .files
            .keys()
            .flat_map(|name| name.rsplit('/').next());
        parity::admit_in_public(&recording, &names.collect())?;
        let mut files = project.files.iter();
        let changed = files.find(|(name, file)| {
            parity::has_changed(&recording, name, || std::fs::read(&file.path).ok())
        });
        match changed {
            Some((name, _)) => Err(format!("{name} has changed since it was made")),
            None => Ok(recording),
        }
    });
    let refuse = |why| output::note(&format!("not using {name}: {why}"));
    admitted.map_err(refuse).ok()
}
