//! `hf_hub_download` and `Tokenizer` from the command line, against a hub of the test's own.

mod mock;
mod retries;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Backend, Folder, Outcome, Test, finish};
use mock::{COMMIT, LATER, Mock, Outage};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        options_choose_the_file_the_cache_and_the_token,
        a_cached_file_is_replaced_once_its_branch_has_moved,
        a_run_keeps_to_one_commit,
        the_cache_serves_when_the_hub_cannot,
        a_proxy_is_used_or_refused,
        a_name_that_would_leave_the_cache_is_refused_unasked,
        a_recording_holds_with_another_cache_and_names_a_changed_file,
        what_would_crash_a_tokenizer_is_an_error,
    ];
    tests.extend(retries::tests());
    #[cfg(target_os = "linux")]
    tests.extend(tests![a_terminal_is_shown_a_bar]);
    tests.extend(on_backends!([Backend::Cpu, Backend::Browser] =>
        a_file_is_downloaded_once_into_the_real_layout,
        a_failure_names_its_cause_and_caches_nothing,
    ));
    tests
}

const REPOSITORY: &str = "home/hub/models--owner--model";

/// A script, with a hub and an empty cache.
struct Fixture {
    folder: Folder,
    hub: Mock,
}

impl Fixture {
    fn new(script: &str) -> Outcome<Self> {
        let script = format!("from huggingface_hub import hf_hub_download as get\n{script}");
        let (folder, hub) = (Folder::with_script(&script)?, Mock::start()?);
        Ok(Self { folder, hub })
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.folder.command(words);
        let is_setting = |it: &str| it.starts_with("HF_") || it.to_uppercase().ends_with("_PROXY");
        for (name, _) in std::env::vars().filter(|(name, _)| is_setting(name)) {
            command.env_remove(name);
        }
        command.env("HF_HOME", self.folder.path("home"));
        command.env("HF_ENDPOINT", &self.hub.endpoint);
        command
    }

    fn printed(&self, backend: Backend) -> Outcome<String> {
        let mut command = self.command(&format!("run script.py --backend {backend}"));
        Ok(finish(&mut command)?.success().stdout)
    }
}

const LOADS: &str = "
from safetensors.torch import load_file
from tokenizers import Tokenizer
print(open(get('owner/model', 'two words.txt')).read())
print(load_file(get('owner/model', 'weights.safetensors', subfolder='deep'))['w'][-2:] + 1)
print(Tokenizer.from_pretrained('owner/model').encode('The cat').tokens)
";
const LOADED: &str = "hello\ntensor([299999., 300000.])\n['[CLS]', 'the', 'cat', '[SEP]']\n";

fn a_file_is_downloaded_once_into_the_real_layout(backend: Backend) -> Outcome {
    let fixture = Fixture::new(LOADS)?;
    let repository = fixture.folder.path(REPOSITORY);
    // What a run that was killed leaves.
    fs::create_dir_all(repository.join("blobs"))?;
    fs::write(repository.join("blobs/words.incomplete"), "too much of it")?;

    let mut command = fixture.command(&format!("run script.py --backend {backend}"));
    let first = finish(command.env("HF_TOKEN", "secret"))?.success();
    assert_eq!(first.stdout, LOADED);
    first.says("downloading owner/model/deep/weights.safetensors (1.2 MB)\n");
    assert_eq!(
        fixture.hub.requests()[..5],
        [
            "HEAD /owner/model/resolve/main/two%20words.txt secret",
            "HEAD /moved secret",
            "GET /moved secret",
            "HEAD /owner/model/resolve/main/deep/weights.safetensors secret",
            "GET /store/weights",
        ]
    );
    assert_eq!(fs::read_to_string(repository.join("refs/main"))?, COMMIT);
    let link = repository.join(format!("snapshots/{COMMIT}/deep/weights.safetensors"));
    assert_eq!(fs::read_link(link)?, Path::new("../../../blobs/weights"));
    assert_eq!(fs::read_dir(repository.join("blobs"))?.count(), 3);

    let second = finish(&mut command)?.success();
    assert_eq!(second.stdout, LOADED);
    assert!(!second.stderr.contains("downloading"));
    let asked = "HEAD /owner/model/resolve/main/two%20words.txt secret";
    assert_eq!(fixture.hub.requests(), [asked, "HEAD /moved secret"]);
    Ok(())
}

#[cfg(target_os = "linux")]
fn a_terminal_is_shown_a_bar() -> Outcome {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags)?;
    unlockpt(&screen)?;
    let terminal = ioctl_tiocgptpeer(&screen, flags)?;
    let fixture = Fixture::new(LOADS)?;
    let mut command = fixture.command("run script.py --backend cpu");
    finish(command.env("TERM", "xterm").stderr(terminal))?.success();
    drop(command);

    let mut shown = Vec::new();
    let _hung_up = std::io::copy(&mut fs::File::from(screen), &mut shown);
    let shown = String::from_utf8_lossy(&shown);
    let (_, bar) = shown.split_once("(1.2 MB)").ok_or(&shown)?;
    assert!(bar.contains("###] 100%"), "{shown:?}");
    Ok(())
}

/// Prints each file that its arguments name.
const MOVING: &str = "
import sys
for name in sys.argv[1:]:
    try:
        print(open(get('owner/moving', name)).read(), end=' ')
    except OSError as error:
        print(type(error).__name__, end=' ')
";

impl Fixture {
    fn files(&self, names: &str) -> Outcome<String> {
        let mut command = self.command(&format!("run script.py --backend cpu -- {names}"));
        Ok(finish(&mut command)?.success().stdout.trim().into())
    }
}

fn a_cached_file_is_replaced_once_its_branch_has_moved() -> Outcome {
    let fixture = Fixture::new(MOVING)?;
    assert_eq!(fixture.files("config removed")?, "old-config old-removed");
    fixture.hub.move_main_after(0);
    assert_eq!(fixture.files("removed")?, "RemoteEntryNotFoundError");
    assert_eq!(fixture.files("config weights")?, "new-config new-weights");
    let reference = "home/hub/models--owner--moving/refs/main";
    assert_eq!(fs::read_to_string(fixture.folder.path(reference))?, LATER);
    Ok(())
}

fn a_run_keeps_to_one_commit() -> Outcome {
    let fixture = Fixture::new(MOVING)?;
    fixture.hub.move_main_after(2);
    assert_eq!(
        fixture.files("config weights added removed")?,
        "old-config old-weights RemoteEntryNotFoundError old-removed"
    );
    Ok(())
}

fn the_cache_serves_when_the_hub_cannot() -> Outcome {
    let fixture = Fixture::new(MOVING)?;
    assert_eq!(fixture.files("config")?, "old-config");
    for (outage, error) in [
        (Outage::HangsUp, "LocalEntryNotFoundError"),
        (Outage::Answers(503), "HfHubHTTPError"),
        (Outage::Answers(401), "RepositoryNotFoundError"),
    ] {
        fixture.hub.go_down(outage);
        let mut command = fixture.command("run script.py --backend cpu -- config weights");
        let finished = finish(&mut command)?.says("using the cached owner/moving/config");
        assert_eq!(finished.stdout, format!("old-config {error} "));
    }
    Ok(())
}

fn a_proxy_is_used_or_refused() -> Outcome {
    let fixture = Fixture::new(
        "
import os, sys
os.environ.update(word.split('=') for word in sys.argv[1:])
get('owner/moving', 'config', force_download=True)
",
    )?;
    let endpoint = fixture.hub.endpoint.replace("127.0.0.1", "localhost");
    let socks = &fixture.hub.socks[..];
    let run = |variables: &[(&str, &str)], words: &str| {
        let mut command = fixture.command(&format!("run script.py --backend cpu -- {words}"));
        command.env("HF_ENDPOINT", &endpoint);
        let finished = finish(command.envs(variables.iter().copied()));
        let requests = fixture.hub.requests();
        let proxied = requests
            .iter()
            .filter(|it| *it == "SOCKS localhost")
            .count();
        finished.map(|it| (it, [proxied, requests.len() - proxied]))
    };
    let in_script = format!("all_proxy={socks}");
    let excepted = [("ALL_PROXY", socks), ("NO_PROXY", "other, localhost")];
    for (variables, words, counts) in [
        (&[("ALL_PROXY", socks)][..], "", [2, 2]),
        (&[], &in_script[..], [2, 2]),
        (&excepted, "", [0, 2]),
    ] {
        let (finished, proxied_and_served) = run(variables, words)?;
        finished.success();
        assert_eq!(proxied_and_served, counts);
    }
    let unknown = socks.replace("socks5", "socks9");
    let (finished, counts) = run(&[("ALL_PROXY", &unknown)], "")?;
    finished.exited(1).says("ALL_PROXY is not the address of");
    assert_eq!(counts, [0, 0]);
    Ok(())
}

fn a_failure_names_its_cause_and_caches_nothing(backend: Backend) -> Outcome {
    let fixture = Fixture::new(
        "
def attempt(*names, **options):
    try:
        get(*names, **options)
    except OSError as error:
        print(type(error).__name__, str(error).rpartition(': ')[2])
for name in 'cut short long expired circle bad-etag bad-commit not-a-hub absent'.split():
    attempt('owner/model', name)
attempt('owner/model', 'cut', revision='other')
attempt('owner/private', 'cut')
attempt('owner/model', 'cut', local_files_only=True)
",
    )?;
    assert_eq!(
        fixture.printed(backend)?,
        r#"OSError the connection ended before its 1000 bytes
OSError the connection ended before its 1000 bytes
OSError the server sent more than its 10 bytes
OSError the server answered 403 Forbidden
LocalEntryNotFoundError the server redirected it too many times
OSError the ETag "../../../out" could lead out of the cache
OSError the commit "../../../out" could lead out of the cache
LocalEntryNotFoundError the server gave no ETag, as a hub would
RemoteEntryNotFoundError there is no such file (status 404)
RevisionNotFoundError there is no such revision (status 404)
RepositoryNotFoundError the repository is missing or private (status 401)
LocalEntryNotFoundError owner/model/cut is not cached, and local_files_only is set
"#
    );
    let repository = fixture.folder.path(REPOSITORY);
    assert_eq!(fs::read_dir(&repository)?.count(), 1);
    // Only the contents that came whole, under a commit that was then refused.
    assert_eq!(fs::read(repository.join("blobs/fine"))?, b"x");
    assert_eq!(fs::read_dir(repository.join("blobs"))?.count(), 1);
    assert_eq!(fs::read_dir(fixture.folder.path("home"))?.count(), 1);
    Ok(())
}

fn options_choose_the_file_the_cache_and_the_token() -> Outcome {
    let fixture = Fixture::new(&format!(
        "
import os
def show(name='two words.txt', **options):
    print(os.path.relpath(get('owner/model', name, **options)).replace('{COMMIT}', 'COMMIT'))
os.makedirs('home')
open('home/token', 'w').write('saved\\n')
show('same.txt', repo_type='dataset', revision='refs/pr/1', cache_dir='mine')
os.environ['HF_HUB_CACHE'] = 'theirs'
show(token=False)
show(force_download=True, token='given')
os.environ['HF_HUB_OFFLINE'] = '1'
show(revision='{COMMIT}')
show(local_dir='here')
try:
    show('tokenizer.json')
except FileNotFoundError as error:
    print(error)
"
    ))?;
    let cached = "theirs/models--owner--model/snapshots/COMMIT/two words.txt\n".repeat(3);
    assert_eq!(
        fixture.printed(Backend::Cpu)?,
        format!(
            "mine/datasets--owner--model/snapshots/COMMIT/same.txt\n{cached}here/two words.txt\n\
             owner/model/tokenizer.json is not cached, and HF_HUB_OFFLINE is set\n"
        )
    );
    let mut requests = fixture.hub.requests();
    requests.retain(|request| request.starts_with("GET"));
    let dataset = "GET /datasets/owner/model/resolve/refs%2Fpr%2F1/same.txt saved";
    assert_eq!(requests, [dataset, "GET /moved", "GET /moved given"]);
    assert_eq!(
        fs::read(fixture.folder.path("here/two words.txt"))?,
        b"hello"
    );
    Ok(())
}

fn a_name_that_would_leave_the_cache_is_refused_unasked() -> Outcome {
    let fixture = Fixture::new(
        r"
from huggingface_hub.utils import HFValidationError
refused = 0
for field in ['repo_id', 'filename', 'subfolder', 'revision']:
    bad = ['..', '../x', 'a/../../x', '/x', 'a//b', 'a/', '.', '..\\x', 'a\0b', 7]
    for name in bad + ['', 'a/b/c', 'a--b', 'a?b'] * (field == 'repo_id'):
        try:
            get(**{'repo_id': 'owner/model', 'filename': 'two words.txt', field: name})
        except HFValidationError as error:
            refused += field in str(error)
print(refused)
",
    )?;
    assert_eq!(fixture.printed(Backend::Cpu)?, "44\n");
    assert_eq!(fixture.hub.requests(), [""; 0]);
    assert!(!fixture.folder.path("home").exists());
    Ok(())
}

fn a_recording_holds_with_another_cache_and_names_a_changed_file() -> Outcome {
    let fixture = Fixture::new(LOADS)?;
    let mut record = fixture.command("record script.py --backend cpu -o run");
    let recorded = finish(record.env("HF_HUB_CACHE", "elsewhere"))?.success();
    assert_eq!(recorded.stdout, LOADED);

    let changed_files = || -> Outcome<String> {
        let mut parity = fixture.command("parity script.py --backend cpu --reference run --json");
        let report: serde_json::Value = serde_json::from_str(&finish(&mut parity)?.stdout)?;
        let changed = report["changed_files"].to_string();
        assert_eq!(report["agrees"], changed == "[]");
        Ok(changed)
    };
    assert_eq!(changed_files()?, "[]");
    let blob = fixture.folder.path(REPOSITORY).join("blobs/weights");
    let mut weights = fs::read(&blob)?;
    weights[1_000_000] ^= 1;
    fs::write(blob, weights)?;
    assert!(changed_files()?.ends_with("weights.safetensors\"]"));
    Ok(())
}

fn what_would_crash_a_tokenizer_is_an_error() -> Outcome {
    let fixture = Fixture::new(
        "
from tokenizers import Tokenizer
words = Tokenizer.from_pretrained('owner/model')
def attempt(method, *arguments, **options):
    try:
        method(*arguments, **options)
    except ValueError as error:
        print(*str(error).split()[:7])
attempt(words.enable_padding, length=10**12)
attempt(words.enable_truncation, 1)
words.enable_truncation(9, stride=4)
attempt(words.encode, 'a ' * 20, 'a ' * 20)
print(words.encode('a').tokens)
",
    )?;
    assert_eq!(
        fixture.printed(Backend::Cpu)?,
        "cannot pad to 1000000000000 tokens; the most\n\
         a max_length of 1 leaves no room\n\
         `stride` must be strictly less than `max_len=3`\n\
         ['[CLS]', 'a', '[SEP]']\n"
    );
    Ok(())
}
