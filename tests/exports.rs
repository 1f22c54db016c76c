//! Exported programs that are refused, damaged, profiled or at fault. The cases hold whole ones to PyTorch.

use std::fs;

use crate::support::{Backend, Folder, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        all_that_is_lacking_is_named_at_once,
        another_schema_or_format_is_refused,
        a_damaged_file_is_an_error,
        an_authors_class_has_a_stand_in,
    ];
    tests.extend(on_backends!([Backend::WebGpu] => profiles_and_parity_name_the_authors_line));
    tests
}

/// `edited` gives a file with other bytes of the same length, and with no checksums.
const OPENING: &str = r#"
import io, torch
def edited(*changes):
    file = bytearray(whole := open("tagger.pt2", "rb").read())
    at = 0
    while (at := whole.find(b"PK\1\2", at + 1)) > 0:
        file[at + 16 : at + 20] = bytes(4)
    for at, new in changes:
        at = at if isinstance(at, int) else whole.index(at)
        file[at : at + len(new)] = new
    return io.BytesIO(bytes(file))
def refusal(file):
    try:
        torch.export.load(file)
    except RuntimeError as error:
        return f"{type(error).__name__}: {error}"
"#;

fn folder(script: &str) -> Outcome<Folder> {
    let folder = Folder::with_script(script)?;
    for name in ["lacking.pt2", "record.pt2", "tagger.pt2"] {
        let exported = format!("tests/cases/packages/exported/{name}");
        fs::copy(exported, folder.path(name))?;
    }
    Ok(folder)
}

fn printed(script: &str) -> Outcome<String> {
    let folder = folder(&format!("{OPENING}{script}"))?;
    Ok(folder.run("run script.py --backend cpu")?.success().stdout)
}

/// `_exported_models.py:LINE`, for the line that has `text`.
fn authors_line(text: &str) -> Outcome<String> {
    let models = fs::read_to_string("tests/cases/packages/_exported_models.py")?;
    let line = models.lines().position(|line| line.contains(text));
    Ok(format!("_exported_models.py:{}", line.ok_or(text)? + 1))
}

fn all_that_is_lacking_is_named_at_once() -> Outcome {
    let (cast, calls) = (authors_line("float8")?, authors_line("rfft")?);
    assert_eq!(
        printed("print(refusal('lacking.pt2'))")?.replace("/private/project/", ""),
        format!(
            "NotImplementedError: lacking.pt2 needs what Lockstep lacks:\n\
             - the element type float8, at {cast}\n\
             - the operator aten.avg_pool2d.default with divisor_override=3, at {calls}\n\
             - the operator aten.fft_rfft.default on complex numbers, at {calls}\n\
             - the operator aten.special_bessel_j0.default, at {calls}\n"
        )
    );
    Ok(())
}

fn another_schema_or_format_is_refused() -> Outcome {
    let printed = printed(
        r#"
torch.save({}, "weights.pt")
print(refusal("weights.pt"), refusal("script.py"))
print(refusal(edited((b'"major": 8', b'"major": 9'))))
print(refusal(edited((b"aten.tanh.default", b"aten.save.default"), (b"Symbol(", b"  exec("))))
print(refusal(edited((b'"weight_0"', b'"../../xy"'))))
print(refusal(edited((b'"sizes": [{"as_int": 9}, {"as_int": 4}]', b'"sizes": [{"as_int":99}'))))
try:
    torch.load("tagger.pt2")
except Exception as error:
    print(error)
"#,
    )?;
    for cause in [
        "weights.pt: the file is an archive, but not one that torch.export.save wrote",
        "script.py: the file is not one that torch.export.save wrote",
        "- the schema 9.",
        "- the operator aten.save.default",
        "- the condition on sizes \"  exec(",
        "is damaged: \"archive/data/weights/../../xy\"",
        "reaches outside its storage",
        "an exported program, which torch.export.load reads",
    ] {
        assert!(printed.contains(cause), "{cause} is not in:\n{printed}");
    }
    Ok(())
}

fn a_damaged_file_is_an_error() -> Outcome {
    let printed = printed(
        r#"
import random
random.seed(0)
whole, outcomes = open("tagger.pt2", "rb").read(), set()
assert all(refusal(io.BytesIO(whole[:end])) for end in range(0, len(whole), 97))
numbers = [at for at in range(len(whole)) if 48 <= whole[at] < 58]
for _ in range(600):
    at = random.choice(numbers) if random.random() < 0.5 else random.randrange(len(whole) - 2)
    change = random.choice([b"0", b"7", b"-1", b"99", b"[]", b'""', b"x", b"\xff"])
    file = edited((at - len(change) + 1, change))
    if refusal(file):
        outcomes.add("refused")
        continue
    file.seek(0)
    try:
        torch.export.load(file).module()(torch.ones(2, 3, dtype=torch.long)).tolist()
        outcomes.add("ran")
    except Exception:
        pass
print(*sorted(outcomes))
"#,
    )?;
    assert_eq!(printed, "ran refused\n");
    Ok(())
}

fn an_authors_class_has_a_stand_in() -> Outcome {
    let script = "
import types
given = types.SimpleNamespace(power=torch.ones(2))
result = torch.export.load('record.pt2').module()(given)
print(result, result.power.tolist(), result.phase, result[0] is result['power'])";
    let wanted = "Spectrum(power=tensor([2., 2.])) [2.0, 2.0] None True\n";
    assert_eq!(printed(script)?, wanted);
    Ok(())
}

fn profiles_and_parity_name_the_authors_line(backend: Backend) -> Outcome {
    let folder = folder(
        "import torch
scores = torch.export.load('tagger.pt2').module()(torch.arange(8).view(2, 4))
print(scores.tolist())
print(scores.exp().tolist())",
    )?;
    let run = folder.run(&format!("run script.py --profile --backend {backend}"))?;
    let first = authors_line("self.words(tokens)")?;
    run.success().says(&first).says("script.py:4");

    let listed = folder.run("kernels script.py --target wgsl -o kernels")?;
    for file in listed.success().stdout.lines() {
        let kernel = fs::read_to_string(folder.path(file))?;
        if kernel.contains("tanh") {
            fs::write(folder.path(file), kernel.replace(" * scalar", " + scalar"))?;
        }
    }
    let words = format!("parity script.py --kernels kernels --reference cpu --backend {backend}");
    let verdict = folder.run(&words)?.exited(1).stdout;
    let wanted = format!("at /private/project/{}", authors_line("tanh(scores")?);
    assert!(verdict.contains(&wanted), "{verdict}");
    Ok(())
}
