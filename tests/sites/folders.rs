//! Writing a site loses nothing of the user's.

use std::fs::{self, File};

use super::Project;
use crate::support::{Outcome, Test, finish, finish_after};

pub fn tests() -> Vec<Test> {
    tests![
        only_an_earlier_site_is_replaced,
        a_failed_write_changes_nothing,
        a_killed_command_leaves_nothing_to_publish,
        only_abandoned_drafts_are_removed,
        a_command_with_no_page_says_how_to_get_one,
    ]
}

fn only_an_earlier_site_is_replaced() -> Outcome {
    let project = Project::with(&[("old.txt", ""), ("mine/site.json", "{}")])?;
    for (folder, message) in [
        ("mine", "such as site.json"),
        (".", "something other than a site"),
        ("script.py", "cannot write script.py"),
    ] {
        let run = project.run(&format!("site script.py -o {folder}"))?;
        run.exited(2).says(message);
    }
    let untouched = ["mine/site.json", "old.txt", "script.py"];
    assert_eq!(project.files_in(".")?, untouched);

    // The second finds the first inside the folder that it carries.
    for _ in 0..2 {
        project.run("site script.py --with . -o www/out")?.success();
        assert_eq!(project.carried_in("www/out")?, untouched);
    }
    project.write("www/out/CNAME", "kept")?;
    project.write("www/out/.git/HEAD", "kept")?;
    project.run("site script.py -o www/out")?.success();
    assert_eq!(project.carried_in("www/out")?, ["script.py"]);
    assert_eq!(project.read("www/out/CNAME")?, "kept");
    assert_eq!(project.read("www/out/.git/HEAD")?, "kept");

    project.write("www/out/files/notes.txt", "kept")?;
    let run = project.run("site script.py -o www/out")?;
    run.exited(2).says("files/notes.txt would be lost");
    assert_eq!(project.read("www/out/files/notes.txt")?, "kept");
    Ok(())
}

fn a_failed_write_changes_nothing() -> Outcome {
    let project = Project::with(&[("large", &"x".repeat(100_000))])?;
    project.run("site script.py -o out")?.success();
    let before = (project.files_in(".")?, project.manifest()?);
    for folder in ["out", "new/out"] {
        // A limit on the size of files stands in for a full disk.
        let site = project.command(&format!("site script.py --with large -o {folder}"));
        let run = finish_after("trap '' XFSZ && ulimit -f 8", &site)?;
        run.exited(1).says("files/large");
        assert_eq!((project.files_in(".")?, project.manifest()?), before);
    }
    assert!(!project.folder.path("new").exists());
    Ok(())
}

fn a_killed_command_leaves_nothing_to_publish() -> Outcome {
    let project = Project::with(&[("large", &"x".repeat(100_000))])?;
    project.run("site script.py -o earlier")?.success();
    fs::create_dir(project.folder.path("empty"))?;
    for folder in ["earlier", "empty", "absent"] {
        let before = project.files_in(folder).ok();
        // Passing this limit kills it, halfway through a file.
        let words = format!("site script.py --with large -o {folder}");
        let run = finish_after("ulimit -c 0 && ulimit -f 8", &project.command(&words))?;
        assert_eq!(run.status.code(), None, "{run:?}");
        assert_eq!(project.files_in(folder).ok(), before);
        let [draft] = &drafts_in(&project, ".")?[..] else {
            return Err("want one draft, beside the folder".into());
        };
        assert_eq!(project.read(&format!("{draft}/.gitignore"))?, "*\n");

        project.run(&words)?.success();
        assert_eq!(drafts_in(&project, ".")?, [""; 0]);
    }
    Ok(())
}

fn only_abandoned_drafts_are_removed() -> Outcome {
    let project = Project::with(&[])?;
    project.run("site script.py -o out")?.success();
    for name in [
        "out/.lockstep-killed/new/files/weights",
        "out/.lockstep-in_use/.gitignore",
        "out/.lockstep-theirs/notes.txt",
        "out/.lockstep-notes/new/notes.txt",
    ] {
        project.write(name, "")?;
    }
    let lock = File::open(project.folder.path("out/.lockstep-in_use/.gitignore"))?;
    lock.lock()?;
    project.run("site script.py -o out")?.success();
    let kept = [".lockstep-in_use", ".lockstep-notes", ".lockstep-theirs"];
    assert_eq!(drafts_in(&project, "out")?, kept);
    Ok(())
}

fn drafts_in(project: &Project, folder: &str) -> Outcome<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(project.folder.path(folder))? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.starts_with(".lockstep-"));
    names.sort();
    Ok(names)
}

fn a_command_with_no_page_says_how_to_get_one() -> Outcome {
    let project = Project::with(&[])?;
    for words in ["site script.py -o out", "serve --port 0"] {
        let run = finish(project.command(words).env("LOCKSTEP_WEB", "absent"))?;
        run.exited(2).says("cargo xtask web");
    }
    Ok(())
}
