//! The other tests can fail: the comparison sees differences, and no test is silently left out.

use lockstep::Device;

use crate::support::{Backend, Outcome, Test, Tolerance, files_under, first_difference, stem};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        outputs_are_compared_by_token,
        a_script_sets_its_own_tolerance,
        no_test_relies_on_the_standard_harness,
        every_rust_example_in_the_manual_is_a_doctest,
    ];
    tests.extend(on_devices!(Backend::GPUS => a_device_is_fresh));
    tests
}

fn a_device_is_fresh(device: &Device) -> Outcome {
    assert_ne!(device.backend(), "cpu");
    assert_eq!(device.stats().kernel_launches, 0);
    Ok(())
}

fn outputs_are_compared_by_token() -> Outcome {
    let agree = |want, got| first_difference(want, got, Tolerance::of("")).is_none();
    assert!(agree("tensor([ 1.0000, -2.])", "tensor([1.00009,-2.0])"));
    assert!(agree("0.0", "9e-07"));
    for (want, got) in [
        ("1.0", "1.0002"),
        ("0.0", "2e-06"),
        ("1.0", "-1.0"),
        ("1.0", "1"),
        ("1.0", "nan"),
        ("1.0", "1e999"),
        ("1000000", "1000001"),
        ("float32", "float64"),
        ("[1]", "[1, 2]"),
        ("[1]", "[1]]"),
        ("a\nb", "a"),
        ("a", "a\nb"),
    ] {
        assert!(!agree(want, got), "{got:?} passed for {want:?}");
    }
    Ok(())
}

fn a_script_sets_its_own_tolerance() -> Outcome {
    let tolerance = Tolerance::of("import torch\n# tolerance: rel=1e-6 abs=0\n");
    assert!(tolerance.allows(1.0, 1.000_000_9));
    assert!(!tolerance.allows(1.0, 1.000_002));
    assert!(!tolerance.allows(0.0, 1e-30));
    Ok(())
}

/// In this binary the compiler drops a function with that attribute, without a word.
fn no_test_relies_on_the_standard_harness() -> Outcome {
    for path in files_under("tests", "rs") {
        let source = std::fs::read_to_string(&path)?;
        let marked = source.lines().any(|line| line.trim() == "#[test]");
        assert!(!marked, "{}: list tests in `tests()`", path.display());
    }
    Ok(())
}

fn every_rust_example_in_the_manual_is_a_doctest() -> Outcome {
    let library = std::fs::read_to_string("src/lib.rs")?;
    for page in files_under("docs", "md") {
        let name = format!("docs/{}.md", stem(&page));
        let has_rust = std::fs::read_to_string(&page)?.contains("```rust");
        assert!(
            !has_rust || library.contains(&name),
            "include {name} in the module `manual` of src/lib.rs"
        );
    }
    Ok(())
}
