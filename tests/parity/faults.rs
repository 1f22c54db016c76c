//! The check is shown to fail: each fault is planted by editing a kernel, and must be traced to
//! its line. The reference is live CUDA where there is one, and otherwise the CPU.

use serde_json::{Map, json};

use super::edits::Fixture;
use crate::support::{Backend, Outcome, Test, test};

/// Honest work comes before the faulty line, and work that inherits the fault comes after it.
const SCRIPT: &str = "\
import torch
import torch.nn.functional as F
torch.manual_seed(0)
a, b, table = torch.randn(7, 143), torch.randn(7, 143), torch.randn(50, 3)
w = torch.randn(143, requires_grad=True)
rows, counts = torch.randint(0, 49, (33,)), torch.randint(1, 99, (33,), dtype=torch.int32)
honest = a.cos()
torch.cuda.synchronize()
FAULTY
torch.cuda.synchronize()
print(result.sin().sum().item())
";
const FAULTY_LINE: u32 = 9;
const FAULTY_KERNEL: usize = 2;

/// An elementwise kernel's store: the place, and the value.
const STORE: &str = r"(\w+\[i\]) = (.+);";

#[derive(Clone, Copy)]
struct Fault {
    name: &'static str,
    code: &'static str,
    /// A pattern in the kernel, and what replaces it.
    edit: (&'static str, &'static str),
    op: &'static str,
    /// More of what the report must say of the difference, as JSON.
    finding: &'static str,
}

const FAULTS: [Fault; 17] = [
    Fault {
        name: "an_index_off_by_one",
        code: "result = table[rows]",
        edit: (r"table\[", "table[1u + "),
        op: "index",
        finding: r#"{"index": [0, 0], "elements_differing": 99}"#,
    },
    Fault {
        name: "a_dropped_tail",
        code: "result = a + b",
        edit: ("1001u", "1000u"),
        op: "add",
        finding: r#"{"index": [6, 142], "elements_differing": 1}"#,
    },
    Fault {
        name: "a_wrong_sign_in_a_gradient",
        code: "(w * w).sum().backward(); result = w.grad",
        edit: (STORE, "$1 = -($2);"),
        op: "mul",
        finding: r#"{"phase": "gradient", "elements_differing": 143}"#,
    },
    Fault {
        name: "a_half_precision_accumulator",
        code: "result = a.sum(1)",
        edit: (r"(sum\w*) = (sum\w* \+ \w+);", "$1 = quantizeToF16($2);"),
        op: "sum",
        finding: r#"{"operand_shapes": [[7, 143]], "shape": [7]}"#,
    },
    Fault {
        name: "one_wrong_element_in_a_million",
        code: "result = torch.rand(1000001) * 3",
        edit: (STORE, "$1 = $2 * select(1.0, 1.0001, i == 654321u);"),
        op: "mul",
        finding: r#"{"index": [654321], "elements_differing": 1}"#,
    },
    Fault {
        name: "swapped_operands",
        code: "result = a - b",
        edit: (r"= (\S+) - (\S+);", "= $2 - $1;"),
        op: "sub",
        finding: r#"{"elements_differing": 1001}"#,
    },
    Fault {
        name: "a_missing_term",
        code: "result = a.sum(1)",
        edit: ("< 143u", "< 142u"),
        op: "sum",
        finding: r#"{"elements_differing": 7}"#,
    },
    Fault {
        name: "a_wrong_constant",
        code: "result = a.exp()",
        edit: (r"0\.693", "0.692"),
        op: "exp",
        finding: r#"{"phase": "forward"}"#,
    },
    Fault {
        name: "a_nan",
        code: "result = a.abs().sqrt()",
        edit: (
            STORE,
            "$1 = select($2, bitcast<f32>(0x7fc00000u | i), i == 150u);",
        ),
        op: "sqrt",
        finding: r#"{"index": [1, 7], "candidate": "NaN", "elements_differing": 1}"#,
    },
    Fault {
        name: "a_wrong_integer",
        code: "result = counts * 16777217",
        edit: (STORE, "$1 = i32(f32($2));"),
        op: "mul",
        finding: r#"{"dtype": "int32", "tolerance": 0.0}"#,
    },
    Fault {
        name: "a_flipped_comparison",
        code: "result = torch.where(a > b, a, b)",
        edit: (r"select\((\w+), (\w+), ", "select($2, $1, "),
        op: "where",
        finding: r#"{"elements_differing": 1001}"#,
    },
    Fault {
        name: "a_wrong_stride_in_a_product",
        code: "result = a @ b.T",
        edit: (r"\* 143u", "* 142u"),
        op: "matmul",
        finding: r#"{"shape": [7, 7]}"#,
    },
    Fault {
        name: "a_scale_that_is_a_little_off_in_half_precision_attention",
        code: "result = F.scaled_dot_product_attention(*torch.randn(3, 2, 70, 32, dtype=torch.half))",
        edit: (r"let scale = (.+);", "let scale = $1 * 1.05;"),
        op: "scaled_dot_product_attention",
        finding: r#"{"dtype": "float16", "shape": [2, 70, 32]}"#,
    },
    Fault {
        name: "a_dropped_key_in_attention_for_one_query",
        code: "result = F.scaled_dot_product_attention(torch.randn(2, 1, 32), *torch.randn(2, 2, 70, 32))",
        edit: (r"\b70u", "69u"),
        op: "scaled_dot_product_attention",
        finding: r#"{"shape": [2, 1, 32]}"#,
    },
    Fault {
        name: "padding_that_is_read",
        code: "result = F.conv2d(torch.randn(2, 3, 11, 13), torch.randn(5, 3, 3, 3), padding=1)",
        edit: ("< 13u", "< 14u"),
        op: "conv2d",
        // One kernel writes the padding out, and the next multiplies.
        finding: r#"{"index": [0, 0, 0, 12], "kernel": "002_conv2d, 003_conv2d"}"#,
    },
    Fault {
        name: "wide_padding_that_is_read_in_place",
        code: "result = F.conv2d(torch.randn(2, 3, 11, 13), torch.randn(5, 3, 3, 3), padding=4, dilation=4)",
        edit: ("< 13u", "< 14u"),
        op: "conv2d",
        finding: r#"{"index": [0, 0, 0, 9]}"#,
    },
    Fault {
        name: "a_short_sum_in_a_half_precision_product",
        code: "result = torch.randn(200, 136, dtype=torch.half) @ torch.randn(136, 96, dtype=torch.half)",
        edit: (r"\b136u", "128u"),
        op: "matmul",
        finding: r#"{"dtype": "float16", "shape": [200, 96]}"#,
    },
];

pub fn tests() -> Vec<Test> {
    let native = FAULTS.map(|fault| (fault, Backend::WebGpu));
    let planted = native.into_iter().chain([(FAULTS[2], Backend::Browser)]);
    let planted = planted.map(|(fault, backend)| {
        let name = format!("{}::{}::{backend}", module_path!(), fault.name);
        test(&name, move || is_traced(fault, backend.require()?))
    });
    let others = on_backends!([Backend::WebGpu] => a_jump_is_told_from_drift);
    planted.chain(others).collect()
}

fn is_traced(fault: Fault, backend: Backend) -> Outcome {
    let bench = Fixture::new(&SCRIPT.replace("FAULTY", fault.code))?;
    let (file, _) = bench.edit(FAULTY_KERNEL, fault.edit.0, fault.edit.1)?;
    let report = bench.compare(backend, 1)?;
    assert_eq!(report["agrees"], false);
    assert_eq!(report["kernels"]["edited"], json!([file]));

    let difference = &report["first_difference"];
    let kernel = file.trim_end_matches(".wgsl").rsplit(['/', '\\']).next();
    // The kernel is blamed, and not the operation, since the reruns use our own kernels.
    let mut wanted =
        json!({"line": FAULTY_LINE, "op": fault.op, "kernel": kernel, "blame": "kernel"});
    let wanted = wanted.as_object_mut().ok_or("it is an object")?;
    wanted.extend(serde_json::from_str::<Map<_, _>>(fault.finding)?);
    for (key, value) in &*wanted {
        assert_eq!(&difference[key], value, "{key} in {report:#}");
    }
    Ok(())
}

/// A chaotic map magnifies rounding until the drift dwarfs the fault, and the recording is too small
/// to hold a result whole.
fn a_jump_is_told_from_drift(backend: Backend) -> Outcome {
    let bench = Fixture::new(
        "import torch\n\
         x = torch.rand(4097)\n\
         for _ in range(30):\n    \
             x = 3.9 * x * (1 - x) * torch.cos(x * 0.1)\n    \
             torch.cuda.synchronize()\n\
         y = x * x\n",
    )?;
    let words = "record script.py --backend cpu -o run --budget 100000";
    bench.folder.run(words)?.success();
    let compare = |status| {
        let words = "parity script.py --reference run --kernels kernels --json --backend";
        let run = bench.folder.run(&format!("{words} {backend}"))?;
        super::report(&run.exited(status).stdout)
    };
    let drift = compare(0)?["worst_drift"]["size"].as_f64();
    assert!(drift > Some(1e-4), "{drift:?}");

    bench.edit(2, STORE, "$1 = $2 * 1.00001;")?;
    let difference = &compare(1)?["first_difference"];
    assert_eq!(difference["line"], 6);
    assert_eq!(difference["inputs_had_drifted"], true);
    Ok(())
}
