//! Scripts that were copied from a page, a prompt or a notebook.

use crate::{cause, failure, output, run_files};

#[test]
fn a_session_runs_and_shows_its_values() {
    let session = "  >>> x = 2\n  >>> x\n  2\n  >>> for i in 'ab':\n  ...     print(i)\n  ...\n  a\n  \
                   ... and so on\n  >>> _ + 1\n";
    assert_eq!(output(session), "2\na\nb\n3\n");
    assert_eq!(failure(&format!("{session}3\n>>> 1 / 0")).line(), Some(11));
}

#[test]
fn prompts_and_commands_in_a_string_are_text() {
    assert_eq!(
        output("print('''\n>>> 1\n%time\n''', 5\n% 3)"),
        "\n>>> 1\n%time\n 2\n"
    );
}

#[test]
fn a_uniform_indent_is_removed() {
    for indent in ["    ", "\t"] {
        let source = format!("# note\n{indent}if True:\n\n{indent}{indent}print(1)");
        assert_eq!(output(&source), "1\n");
    }
}

#[test]
fn only_notebook_commands_that_change_nothing_are_skipped() {
    let cell = "%%time\n%matplotlib inline\n!pip install torch\nprint(1)\n%timeit f()\nprint(2)";
    let (printed, result) = run_files(&[("main.py", cell)]);
    assert_eq!((&*printed, result.unwrap_err().line()), ("1\n", Some(5)));
    assert!(cause(cell).ends_with("notebook commands such as `%timeit`"));
}

#[test]
fn a_command_is_a_whole_statement_whatever_it_holds() {
    let cell = "try:\n    !pip install 'é( \\\n  more\nfinally:\n    %pip\nprint(7\n% 4\n, 8\n/ 2)";
    assert_eq!(output(cell), "3 4.0\n");
    for faulty in [
        "x = (1 +\n% 2\n)",
        "def %[\n,",
        "global[\n!\n?",
        "y(((,]))\n;",
    ] {
        let error = failure(&format!("!pip\n{faulty}"));
        assert!(error.to_string().contains("SyntaxError"), "{error}");
    }
}

#[test]
fn commands_are_limited_in_number() {
    assert_eq!(output(&("!pip\n".repeat(200) + "print(1)")), "1\n");
    let error = failure(&"!pip\n".repeat(1000));
    assert!(error.to_string().ends_with("at most 200 notebook commands"));
    assert_eq!(error.line(), Some(201));
}

#[test]
fn what_cannot_be_put_right_is_named() {
    for (source, expected) in [
        ("x = 1\n>>> x", "`>>>` prompt"),
        ("x = 1\nprint(“a”)", "curly quote"),
        ("if 1:\n\u{a0}\u{a0}pass", "non-breaking space"),
        ("x = 1\nx = −1", "invalid character '−' (U+2212)"),
        ("x = 1\n\x1b[0mx", "colour codes"),
        ("x = 1\n```", "Markdown"),
        ("x = 1\nIn [2]: x y", "notebook's prompt"),
        ("x = 1\nprint x", "Missing parentheses"),
        ("\n  x = 1\ny = 2", "IndentationError: unexpected indent"),
        ("if 1:\n  \u{fe0f}", "invalid character"),
    ] {
        assert!(cause(source).contains(expected), "{}", cause(source));
        assert_eq!(failure(source).line(), Some(2), "{source}");
    }
    assert!(cause("if 1:\n\tx = 1\n    y = 2").ends_with("both tabs and spaces"));
}

#[test]
fn names_and_paths_need_not_be_ascii() {
    let files = [
        (
            "my dir/größe 1.py",
            "from 模型 import λ\nﬁt = λ\nprint(fit)",
        ),
        ("my dir/模型.py", "\u{feff}λ = 3\r\n"),
    ];
    assert_eq!(run_files(&files).0, "3\n");
}
