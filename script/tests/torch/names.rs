//! The manual lists every supported name, and a case recorded from the real package uses it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const HEADING: &str = "## Supported names\n";

/// Each page of the manual, with the modules and classes whose names it lists.
const PAGES: [(&str, &str); 2] = [
    (
        "docs/pytorch.md",
        "torch torch.Tensor torch.nn torch.nn.Module torch.nn.functional torch.nn.init
         torch.nn.utils torch.nn.utils.parametrizations torch.nn.utils.rnn torch.nn.attention
         torch.optim torch.optim.lr_scheduler torch.utils.data torch.utils.checkpoint torch.autograd
         torch.autograd.functional torch.amp torch.cuda torch.cuda.amp torch.accelerator
         torch.distributions torch.linalg torch.special torch.random torch.jit torch.compiler
         torch.testing",
    ),
    (
        "docs/libraries.md",
        "numpy numpy.ndarray numpy.linalg numpy.random numpy.testing PIL.Image PIL.Image.Image
         PIL.ImageOps torchvision.datasets torchvision.io
         torchvision.transforms torchvision.transforms.functional torchvision.transforms.v2
         torchvision.utils matplotlib.pyplot matplotlib.pyplot.Figure matplotlib.pyplot.Axes",
    ),
];

/// A case cannot show a refusal. `main.rs` has these instead.
const WITHOUT_CASES: &str = "sparse_coo_tensor sparse_csr_tensor spmm to_sparse";

/// What else cases call an owner. A function of `torch` and its method are one line of a table.
const ALIASES: [(&str, &str); 7] = [
    ("torch", "Tensor"),
    ("torch.Tensor", "torch"),
    ("matplotlib.pyplot", "plt"),
    ("numpy", "np"),
    ("torch.nn.functional", "F"),
    ("torch.optim.lr_scheduler", "schedules"),
    ("torchvision.transforms.functional", "TF"),
];

/// What `names.py` prints for `owners`.
fn section(owners: &str) -> String {
    let arguments = ["names.py"].into_iter().chain(owners.split_whitespace());
    crate::output(
        include_str!("names.py"),
        arguments.map(String::from).collect(),
    )
}

#[test]
fn the_manual_lists_the_supported_names() {
    for (page, owners) in PAGES {
        let path = Path::new(ROOT).join(page);
        let manual = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (prose, listed) = manual.split_once(HEADING).unwrap();
        let names = section(owners);
        if std::env::var_os("LOCKSTEP_UPDATE_DOCS").is_some() {
            fs::write(path, [prose, HEADING, &names].concat()).unwrap();
        } else {
            let advice = "run this test with LOCKSTEP_UPDATE_DOCS=1";
            assert!(listed == names, "{page} is out of date: {advice}");
        }
    }
}

#[test]
fn every_supported_name_is_in_a_case() {
    let mut cases = Vec::new();
    for folder in fs::read_dir(Path::new(ROOT).join("tests/cases")).unwrap() {
        for file in fs::read_dir(folder.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            if path.extension().is_some_and(|it| it == "py") {
                cases.push(fs::read_to_string(path).unwrap());
            }
        }
    }
    let is_exempt = |name| WITHOUT_CASES.split_whitespace().any(|it| it == name);
    let sections = PAGES.map(|(_, owners)| section(owners)).concat();
    let mut unused = Vec::new();
    for part in sections.split("### ").skip(1) {
        let (owner, rest) = part.split_once("\n\n```text").unwrap();
        let used: HashSet<_> = cases.iter().flat_map(|case| uses(case, owner)).collect();
        for listed in rest.split("```").next().unwrap().split_whitespace() {
            let mut forms = vec![listed.replace("[_]", ""), listed.replace("[_]", "_")];
            forms.dedup();
            forms.retain(|name| !(used.contains(&**name) || is_exempt(listed)));
            unused.extend(forms.iter().map(|name| format!("{owner}.{name}")));
        }
    }
    assert!(unused.is_empty(), "no case uses {}", unused.join(" "));
}

/// The names that `case` takes from `owner`: after a dot, in an import, or as `(owner, "a b")`.
fn uses<'a>(case: &'a str, owner: &str) -> Vec<&'a str> {
    let words = |text: &'a str| text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let path = Vec::from_iter(owner.split('.'));
    let (package, last) = (path[0], path[path.len() - 1]);
    if !case.contains(package) {
        return Vec::new();
    }
    let alias = ALIASES.iter().find(|(path, _)| *path == owner);
    let spellings = [last, alias.map_or(last, |(_, alias)| alias)];
    // A method can follow anything but a module.
    let has_methods = last.starts_with(char::is_uppercase) || ["torch", "ndarray"].contains(&last);
    let is_module = |word| ["math", "F", "np", "plt", "TF"].contains(&word);

    let mut names = Vec::new();
    for (before, after) in case.split('.').zip(case.split('.').skip(1)) {
        let qualifier = words(before).next_back().unwrap_or_default();
        if spellings.contains(&qualifier) || (has_methods && !is_module(qualifier)) {
            names.extend(words(after).next());
        }
    }
    let import = format!("from {owner} import ");
    let imported = case.lines().filter_map(|line| line.strip_prefix(&import));
    names.extend(imported.flat_map(words));
    for spelling in spellings {
        for listed in case.split(&format!("({spelling}, \"")).skip(1) {
            let listed = listed.trim_start_matches('"').split('"').next();
            names.extend(words(listed.unwrap_or_default()));
        }
    }
    names
}
