//! The strings in a file that may be paths, and what it evidently does with each.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall, ExprStringLiteral, Operator, Stmt};

/// Functions whose first argument is a path to read.
const READERS: [&str; 11] = [
    "InferenceSession",
    "decode_image",
    "fromfile",
    "genfromtxt",
    "imread",
    "load",
    "load_file",
    "loadtxt",
    "read_file",
    "read_image",
    "safe_open",
];

/// Functions whose arguments are paths or parts of one, and may well be a folder's bare name.
const PATH_TAKERS: [&str; 6] = ["ImageFolder", "Path", "join", "listdir", "scandir", "walk"];

/// What a script does with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathUse {
    /// It is given whole to a function that reads.
    Read,
    /// It is, or is part of, what a function writes to.
    Written,
    /// It only looks like a path, or like part of one.
    Unknown,
}

/// Each string that may be a path, in order.
pub(super) fn paths(body: &[Stmt]) -> Vec<(&ExprStringLiteral, PathUse)> {
    let mut finder = Finder::default();
    finder.visit_body(body);
    finder.found
}

#[derive(Default)]
struct Finder<'a> {
    /// What the surroundings say of any string within them.
    context: Option<PathUse>,
    found: Vec<(&'a ExprStringLiteral, PathUse)>,
}

impl<'a> Finder<'a> {
    fn within(&mut self, usage: PathUse, expression: &'a Expr) {
        let outer = self.context;
        self.context = Some(outer.filter(|&it| it == PathUse::Written).unwrap_or(usage));
        visitor::walk_expr(self, expression);
        self.context = outer;
    }

    fn call(&mut self, whole: &'a Expr, call: &'a ExprCall) {
        let name = last_name(&call.func);
        let mode = call.arguments.find_argument_value("mode", 1);
        let mode = mode.and_then(Expr::as_string_literal_expr);
        let opens_to_write = mode.is_some_and(|mode| mode.value.to_str().contains(['w', 'a', 'x']));
        // The method `Path.open` starts with a mode.
        let owner = call.func.as_attribute_expr().map(|it| &*it.value);
        let opens = name == "open" && owner.is_none_or(|it| last_name(it) == "Image");
        if name.starts_with("save") || name.starts_with("write_") || (opens && opens_to_write) {
            return self.within(PathUse::Written, whole);
        }
        if let Some(Expr::StringLiteral(path)) = call.arguments.args.first()
            && (opens || READERS.contains(&name))
        {
            self.found.push((path, PathUse::Read));
        }
        match PATH_TAKERS.contains(&name) {
            true => self.within(PathUse::Unknown, whole),
            false => visitor::walk_expr(self, whole),
        }
    }
}

/// The `c` of `a.b.c`.
fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(it) => it.id.as_str(),
        Expr::Attribute(it) => it.attr.as_str(),
        _ => "",
    }
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => self.call(expression, call),
            Expr::BinOp(it) if it.op == Operator::Div => self.within(PathUse::Unknown, expression),
            Expr::StringLiteral(string) => {
                let text = string.value.to_str();
                let usage = text.contains(['.', '/']).then_some(PathUse::Unknown);
                if let Some(usage) = self.context.or(usage)
                    && text.contains(char::is_alphanumeric)
                {
                    self.found.push((string, usage));
                }
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}
