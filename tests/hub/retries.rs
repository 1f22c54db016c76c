//! A hub that is busy, and downloads that break off.

use std::fs;

use super::mock::{self, Trouble};
use super::{Fixture, REPOSITORY};
use crate::support::{Outcome, Test, finish};

pub fn tests() -> Vec<Test> {
    tests![
        a_busy_hub_is_asked_again_when_it_says,
        a_hub_that_stays_busy_has_refused,
        a_download_goes_on_from_where_it_broke_off,
        the_next_run_goes_on_too_and_checks_the_hash,
    ]
}

const HEAD: &str = "HEAD /owner/model/resolve/main/large";
const GET: &str = "GET /store/large";
const AT_ONCE: Trouble = Trouble::Busy(503, "retry-after: 0");

/// What one run printed on standard error, and its requests. Its file must be whole or absent.
fn download(fixture: &Fixture, troubles: &[Trouble]) -> Outcome<(String, Vec<String>)> {
    fixture.hub.expect(troubles);
    let finished = finish(&mut fixture.command("run script.py --backend cpu"))?;
    if !finished.stdout.is_empty() {
        assert!(fs::read(finished.stdout.trim())? == mock::weights());
    }
    assert_eq!(
        finished.stdout.is_empty(),
        finished.stderr.contains("Traceback")
    );
    Ok((finished.stderr, fixture.hub.requests()))
}

fn fixture() -> Outcome<Fixture> {
    Fixture::new("print(get('owner/model', 'large'))")
}

fn a_busy_hub_is_asked_again_when_it_says() -> Outcome {
    let troubles = [
        Trouble::Busy(500, "server: hub"),
        Trouble::Busy(429, "retry-after: Sun, 06 Nov 1994 08:49:37 GMT"),
        Trouble::Busy(429, r#"ratelimit: "resolvers";r=0;t=0"#),
        Trouble::None,
        Trouble::Busy(503, "retry-after: 2"),
    ];
    let (said, requests) = download(&fixture()?, &troubles)?;
    assert_eq!(requests, [HEAD, HEAD, HEAD, HEAD, GET, GET]);
    let waits = said.lines().filter_map(|it| it.split_once("again in "));
    assert_eq!(
        Vec::from_iter(waits.map(|(_, wait)| wait)),
        ["1 s", "0 s", "0 s", "2 s"]
    );
    assert!(!said.contains("Traceback"), "{said}");
    Ok(())
}

fn a_hub_that_stays_busy_has_refused() -> Outcome {
    let fixture = fixture()?;
    let (said, requests) = download(&fixture, &[AT_ONCE; 6])?;
    assert!(
        requests == [HEAD; 6] && said.contains("status 503"),
        "{said}"
    );
    let (said, requests) = download(&fixture, &[Trouble::Busy(429, "retry-after: 3600")])?;
    assert!(requests == [HEAD] && said.contains("status 429"), "{said}");

    download(&fixture, &[])?;
    let (said, requests) = download(&fixture, &[AT_ONCE])?;
    assert!(requests == [HEAD] && said.contains("using the cached"));
    Ok(())
}

fn a_download_goes_on_from_where_it_broke_off() -> Outcome {
    let mut troubles = vec![Trouble::None];
    troubles.extend([Trouble::BreaksOff(1000); 7]);
    troubles.extend([AT_ONCE, Trouble::IgnoresRange]);
    let (said, requests) = download(&fixture()?, &troubles)?;
    let resumed = [1, 2, 3, 4, 5, 6, 7, 7].map(|it| format!("{GET} from {it}000"));
    assert_eq!(requests[2..], resumed);
    assert_eq!(said.matches("downloading").count(), 1);
    assert!(!said.contains("Traceback"), "{said}");
    Ok(())
}

fn the_next_run_goes_on_too_and_checks_the_hash() -> Outcome {
    let resumed = &*format!("{GET} from 5000");
    for (is_spoilt, wanted) in [(false, &[HEAD, resumed][..]), (true, &[HEAD, resumed, GET])] {
        let fixture = fixture()?;
        let troubles = [
            Trouble::None,
            Trouble::BreaksOff(5000),
            Trouble::MisreadsRange,
        ];
        assert!(download(&fixture, &troubles)?.0.contains("another part"));
        let draft = format!("{REPOSITORY}/blobs/{}.incomplete", mock::weights_hash());
        let draft = fixture.folder.path(&draft);
        if is_spoilt {
            fs::write(&draft, [0; 5000])?;
        }
        let (said, requests) = download(&fixture, &[])?;
        assert_eq!(requests, wanted, "{said}");
        assert!(!draft.exists());
    }
    Ok(())
}
