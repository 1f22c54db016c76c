//! Scripts that go too far get an exception, and never take the process down.

use crate::{cause, failure, output};

#[track_caller]
fn assert_all_raise(class: &str, sources: &[&str]) {
    for source in sources {
        let cause = cause(source);
        assert!(cause.starts_with(class), "{source}: {cause}");
    }
}

#[test]
fn integers_never_wrap() {
    assert_all_raise(
        "OverflowError",
        &[
            "2 ** 63",
            "9223372036854775807 + 1",
            "9223372036854775808",
            "1 << 63",
            "-9223372036854775808 // -1",
            "abs(-9223372036854775808)",
            "int(1e19)",
            "int('9' * 20)",
            "sum([2 ** 62] * 2)",
        ],
    );
}

#[test]
fn a_search_for_a_divisor_ends() {
    assert_all_raise("TypeError", &["import math\nmath.gcd(1, math.nan)"]);
}

#[test]
fn huge_allocations_are_memory_errors() {
    assert_all_raise(
        "MemoryError",
        &[
            "[0] * 10 ** 15",
            "'ab' * 2 ** 62",
            "list(range(10 ** 15))",
            "f'{1:{10 ** 15}}'",
            "bytes(10 ** 15)",
        ],
    );
}

#[test]
fn runaway_recursion_is_a_recursion_error() {
    let nested = "a, b = (), ()\nfor _ in range(100000):\n    a, b = (a,), (b,)\n";
    assert_all_raise(
        "RecursionError",
        &[
            "def f(): f()\nf()",
            "class A:\n    def __repr__(self): return repr([self])\nprint(A())",
            "class A:\n    def __getattr__(self, name): return self.other\nA().x",
            &format!("{nested}repr(a)"),
            &format!("{nested}hash(a)"),
            &format!("{nested}a == b"),
            "a = b = ()\nfor _ in range(100000):\n    a, b = frozenset([a]), frozenset([b])\na == b",
        ],
    );
    assert!(failure("def f(): f()\nf()").to_string().lines().count() < 15);
}

#[test]
fn a_traceback_inside_its_own_message_ends() {
    let source = "
import traceback
class Again(Exception):
    def __str__(self): return traceback.format_exception(self)[0]
print(str(Again()).count('Again: '))";
    assert_eq!(output(source), "10\n");
}

#[test]
fn a_method_of_a_container_can_be_misused() {
    let popping = "class L(list): __index__ = list.pop\nx = L([0])\n";
    assert_all_raise(
        "IndexError",
        &[&format!("{popping}x[x]"), &format!("{popping}x[x] = 1")],
    );
    assert_all_raise(
        "TypeError",
        &["class D(dict): __hash__ = dict.clear\nx = D()\nx[x]"],
    );
    let liar = "class A:\n    def __len__(self): return 5\n    def __iter__(self): return iter([])";
    assert_all_raise("ValueError", &[&format!("{liar}\nlist.index(A(), 1)")]);
}

#[test]
fn calls_use_no_rust_stack() {
    let source = "
import sys
sys.setrecursionlimit(500000)
class Depth:
    def __add__(self, n):
        return n and max([n], key=lambda n: self + (n - 1))
print(Depth() + 50000)";
    assert_eq!(output(source), "50000\n");
}

#[test]
fn deep_structures_drop() {
    let links = [
        "[x]",
        "{1: x}",
        "Node(x)",
        "(lambda y: lambda: y)(x)",
        "(y for y in [x])",
        "iter((x,))",
        "staticmethod(x)",
        "type.__new__(x or type, 'Meta', (type,), {})",
    ];
    for link in links {
        let source = format!(
            "class Node:\n    def __init__(self, x): self.x = x\n\
             x = None\nfor _ in range(100000):\n    x = {link}\ndel x\nprint('dropped')"
        );
        assert_eq!(output(&source), "dropped\n");
    }
}

#[test]
fn a_long_cycle_is_collected_and_a_live_one_is_not() {
    let source = "
import gc
class Node:
    def __init__(self, after): self.after = after
def ring():
    first = last = Node(None)
    for _ in range(49999):
        last = Node(last)
    first.after = last
    return first
kept, _ = ring(), ring()
del _
print(gc.collect(), gc.collect())
node = kept
for _ in range(50000):
    node = node.after
print(node is kept)";
    // Each node has its `__dict__`.
    assert_eq!(output(source), "100000 0\nTrue\n");
}

#[track_caller]
fn assert_too_deep(source: &str) {
    assert!(cause(source).starts_with("SyntaxError: this is nested too deeply"));
    assert_eq!(failure(source).line(), Some(2));
}

#[test]
fn deep_syntax_is_refused_with_its_line() {
    for piece in [
        "(",
        "-",
        "1 + ",
        "a.",
        "lambda a, b: ",
        "not ",
        "1 if 1 else ",
    ] {
        assert_too_deep(&format!("x = 1\nx = {}x\n", piece.repeat(100_000)));
    }
    // A comma ends neither of these, and quotes in a notebook's command start no string.
    for inner in ["lambda a, b: ", "yield a, "] {
        let piece = "1 if 1 else ".repeat(60) + inner;
        assert_too_deep(&format!("x = 1\nx = {}x\n", piece.repeat(100)));
    }
    assert_too_deep(&format!("%pip '''\nx = {}1 # '''", "-".repeat(100_000)));
    assert_eq!(output(&format!("print({}1)", "1 + ".repeat(490))), "491\n");
    for item in ["-1, ", "lambda a, b: a + b, "] {
        let source = format!("print(len([{}]))", item.repeat(100_000));
        assert_eq!(output(&source), "100000\n");
    }
}
