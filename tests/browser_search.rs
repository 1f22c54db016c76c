//! Chromium is found where each system keeps it. These run on any system, with a pretended one.

#[expect(dead_code, reason = "the real machine is not searched")]
#[path = "../src/cli/engine/browser/search.rs"]
mod search;

use std::path::{Path, PathBuf};

use crate::support::{Outcome, Test};

pub fn tests() -> Vec<Test> {
    tests![
        each_system_has_its_own_places,
        a_named_browser_is_the_only_one
    ]
}

const VARIABLES: [(&str, &str); 5] = [
    ("PATH", "tools"),
    ("HOME", "/Users/ada"),
    ("LOCALAPPDATA", r"C:\Users\ada\AppData\Local"),
    ("ProgramFiles", r"C:\Program Files"),
    ("ProgramFiles(x86)", r"C:\Program Files (x86)"),
];

const CHROME: &str = r"C:\Program Files/Google/Chrome/Application/chrome.exe";
const OWN_CHROME: &str = r"C:\Users\ada\AppData\Local/Google/Chrome/Application/chrome.exe";
const EDGE: &str = r"C:\Program Files (x86)/Microsoft/Edge/Application/msedge.exe";
const MAC_CHROME: &str = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const MAC_CHROMIUM: &str = "/Users/ada/Applications/Chromium.app/Contents/MacOS/Chromium";

/// What is found on a machine that has only these `programs`.
fn find(system: &str, named: Option<&str>, programs: &[&str]) -> Result<PathBuf, String> {
    let variable = |name: &str| match name {
        "LOCKSTEP_BROWSER" => named.map(Into::into),
        _ => (VARIABLES.iter().find(|it| it.0 == name)).map(|(_, value)| value.into()),
    };
    let machine = search::Machine {
        system,
        variable: &variable,
    };
    machine.find(|place| programs.iter().any(|program| Path::new(program) == place))
}

fn each_system_has_its_own_places() -> Outcome {
    // The last of each is the one to take.
    for (system, programs) in [
        ("windows", &[EDGE][..]),
        ("windows", &[EDGE, CHROME]),
        ("windows", &[EDGE, OWN_CHROME]),
        ("windows", &[CHROME, "tools/chromium.exe"]),
        ("macos", &[MAC_CHROMIUM]),
        ("macos", &[MAC_CHROMIUM, MAC_CHROME]),
        ("linux", &["tools/google-chrome", "tools/chromium"]),
    ] {
        let wanted = programs.last().map(PathBuf::from);
        assert_eq!(find(system, None, programs).ok(), wanted);
    }
    let absent = find("linux", None, &[CHROME, MAC_CHROME]);
    assert!(absent.is_err_and(|why| why.contains("set LOCKSTEP_BROWSER")));
    Ok(())
}

fn a_named_browser_is_the_only_one() -> Outcome {
    let programs = [CHROME, "tools/brave.exe", "my/browser.exe"];
    for (named, wanted) in [("brave", 1), ("brave.exe", 1), ("my/browser", 2)] {
        let found = find("windows", Some(named), &programs)?;
        assert_eq!(found, Path::new(programs[wanted]));
    }
    let absent = find("windows", Some("opera"), &programs);
    assert!(absent.is_err_and(|why| why.contains("no program opera")));
    Ok(())
}
