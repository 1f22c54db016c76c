//! Each script in `tests/cases/python` prints, to the letter, what CPython printed.

use std::fs;
use std::path::Path;

#[test]
fn cases_print_what_cpython_prints() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/python");
    let mut paths: Vec<_> = fs::read_dir(directory)
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "py"));
    // The packages' own tests run those that need one.
    paths.retain(|path| !fs::read_to_string(path).unwrap().contains("numpy"));
    assert!(!paths.is_empty());
    for path in paths {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let printed = crate::output(&fs::read_to_string(&path).unwrap());
        for (printed, expected) in printed.lines().zip(expected.lines()) {
            assert_eq!(printed, expected, "in {}", path.display());
        }
        assert_eq!(
            printed.lines().count(),
            expected.lines().count(),
            "in {}",
            path.display()
        );
    }
}
