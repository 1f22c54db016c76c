//! `lockstep serve` gives a site's files, and nothing else.

use std::io::{BufRead, BufReader};

use super::Project;
use crate::support::{Outcome, Running, Test, request};

pub fn tests() -> Vec<Test> {
    tests![it_serves_the_whole_playground, it_serves_what_site_writes]
}

/// The server, and its host and port.
fn serve(project: &Project, words: &str) -> Outcome<(Running, String)> {
    let mut running = Running(project.command(words).spawn()?);
    let stdout = BufReader::new(running.0.stdout.as_mut().ok_or("no pipe")?);
    let url = stdout.lines().next().ok_or("no address")??;
    let port = url
        .strip_prefix("http://127.0.0.1:")
        .ok_or("not loopback")?;
    let address = format!("127.0.0.1:{}", port.trim_end_matches('/'));
    Ok((running, address))
}

fn it_serves_the_whole_playground() -> Outcome {
    let project = Project::with(&[])?;
    let (_server, address) = serve(&project, "serve --port 0")?;
    for (path, file) in [
        ("/?query", "index.html"),
        ("/demo/", "demo/index.html"),
        ("/examples/tour.py", "examples/tour.py"),
    ] {
        let reply = request(&address, "localhost", &format!("GET {path}"), "")?;
        assert_eq!(reply, (200, file.to_owned()));
    }
    let again = format!("serve --port {}", &address["127.0.0.1:".len()..]);
    project.run(&again)?.exited(2).says("cannot serve on port");
    Ok(())
}

fn it_serves_what_site_writes() -> Outcome {
    let project = Project::with(&[("data/a b%é", "carried"), ("private.txt", "private")])?;
    let (_server, address) = serve(&project, "serve script.py --with data --port 0")?;
    project.run("site script.py --with data -o out")?.success();
    let ask = |host, line: &str| request(&address, host, line, "");
    // Its files can be edited while it runs, so the page must not hold them to hashes.
    let mut manifest = project.manifest()?;
    assert!(manifest["scripts"][0]["hashes"].take().is_object());
    project.write("out/site.json", &manifest.to_string())?;
    for name in project.files_in("out")? {
        let path = name.replace("a b%é", "a%20b%25%C3%A9");
        let reply = ask("localhost", &format!("GET /{path}"))?;
        assert_eq!(reply, (200, project.read(&format!("out/{name}"))?));
    }
    for (host, line, status) in [
        ("other.test", "GET /files/script.py", 403),
        ("localhost", "POST /files/script.py", 405),
        ("localhost", "GET /files/private.txt", 404),
        ("localhost", "GET /files/data/../private.txt", 404),
        ("localhost", "GET /files/data/..%2fprivate.txt", 404),
        ("localhost", "GET /examples/tour.py", 404),
    ] {
        assert_eq!(ask(host, line)?.0, status, "{line}");
    }
    Ok(())
}
