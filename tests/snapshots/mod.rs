//! The kernels of a few small scripts, as users read them. If a change is meant,
//! `lockstep kernels NAME.py --target cuda > NAME.cuda`, or `wgsl`, writes a snapshot anew.

use std::fs;

use crate::support::{Folder, Outcome, Test, test};

const TARGETS: [&str; 2] = ["cuda", "wgsl"];

pub fn tests() -> Vec<Test> {
    let listings = ["gather", "highway", "row_sum"]
        .into_iter()
        .flat_map(|name| {
            TARGETS.map(|target| {
                test(&format!("snapshots::{name}::{target}"), move || {
                    is_unchanged(name, target)
                })
            })
        });
    listings
        .chain(tests![the_manual_quotes_the_gather])
        .collect()
}

fn snapshot(name: &str, extension: &str) -> Outcome<String> {
    Ok(fs::read_to_string(format!(
        "tests/snapshots/{name}.{extension}"
    ))?)
}

fn is_unchanged(name: &str, target: &str) -> Outcome {
    let folder = Folder::with_script(&snapshot(name, "py")?)?;
    let listing = folder
        .run(&format!("kernels script.py --target {target}"))?
        .success()
        .stdout;
    assert_eq!(listing, snapshot(name, target)?, "it is now:\n{listing}");
    Ok(())
}

/// It may leave out whole paragraphs.
fn the_manual_quotes_the_gather() -> Outcome {
    let manual = fs::read_to_string("docs/architecture.md")?;
    for (language, extension) in [("python", "py"), ("cuda", "cuda"), ("wgsl", "wgsl")] {
        let (_, rest) = manual
            .split_once(&format!("```{language}\n"))
            .ok_or("a listing is missing")?;
        let (listing, _) = rest.split_once("```").ok_or("a listing has no end")?;
        let whole = snapshot("gather", extension)?;
        for paragraph in listing.split("\n\n") {
            assert!(
                whole.contains(paragraph),
                "gather.{extension} lacks:\n{paragraph}"
            );
        }
    }
    Ok(())
}
