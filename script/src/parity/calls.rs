//! Marks the places in a user's file that may give tensors, so that parity is told of each call.
//!
//! One pass rewrites the syntax tree, for our own interpreter, and spells the same changes as text, for
//! a real Python. No line moves.

use std::cell::RefCell;

use lockstep_python::Source;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{self as ast, Expr, ExprContext, InterpolatedStringElement, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange, TextSize};
use xxhash_rust::xxh3::xxh3_64;

use super::essence::spell;

/// `WITNESS(mark, value)` gives `value`. The mark is a site's, or what [`ASIDE`] gave.
pub(crate) const WITNESS: &str = "__lockstep__";
/// `ASIDE(id)` gives an object, for whose lifetime calls belong to a statement that only prints.
pub(crate) const ASIDE: &str = "__lockstep_aside__";

/// Attributes whose assignment changes a tensor.
const TENSOR_STATE: [&str; 2] = ["data", "requires_grad"];
/// How much of a statement names a `print` that follows it.
const CONTEXT_BYTES: usize = 200;

/// A place that may give tensors.
#[derive(Clone, Debug)]
pub struct CallSite {
    /// A hash of what is called, with which keywords and which literals. Variables' names are left
    /// out. Recordings hold these, so a change to them outdates all.
    pub id: u32,
    /// What is called, or the operator.
    pub name: String,
    /// The line of that name, or else the first.
    pub line: u32,
}

/// What parity needs to know of a file.
pub struct Outline {
    /// The file with its sites marked, or as it is if it does not parse.
    pub marked: String,
    /// In the order of their marks.
    pub sites: Vec<CallSite>,
    /// Its essence, without the statements that only print.
    pub essence: String,
}

/// Marks the sites of `text`, numbering them from `first`.
pub fn outline(text: &str, first: usize) -> Outline {
    let source = Source::detached(text);
    let text = &source.text;
    let Some(parsed) = source.parse() else {
        return Outline {
            marked: text.clone(),
            sites: Vec::new(),
            essence: text.clone(),
        };
    };
    let tokens = parsed.tokens().clone();
    let mut found = Marker::run(&source, &mut parsed.into_syntax().body, first);
    found.insertions.sort_by_key(|(offset, _)| *offset);
    let (mut marked, mut copied) = (String::new(), 0);
    for (offset, insertion) in &found.insertions {
        marked.extend([&text[copied..offset.to_usize()], insertion]);
        copied = offset.to_usize();
    }
    found.prints.sort_by_key(Ranged::start);
    let is_printed = |offset: TextSize| {
        let before = found
            .prints
            .partition_point(|print| print.start() <= offset);
        let print = found.prints[..before].last().map(Ranged::end);
        // Up to and with the end of its line, which a comment may precede.
        print.is_some_and(|end| {
            offset < end
                || is_line_end(&text[end.to_usize()..=offset.to_usize().min(text.len() - 1)])
        })
    };
    let kept = tokens.iter().filter(|token| {
        token.range().is_empty() && token.kind() != ast::token::TokenKind::Newline
            || !is_printed(token.start())
    });
    Outline {
        marked: marked + &text[copied..],
        essence: spell(text, kept),
        sites: found.sites,
    }
}

/// Whether `gap` goes no further than the end of a line on which nothing else is run.
fn is_line_end(gap: &str) -> bool {
    let gap = gap.trim_start_matches([' ', '\t']);
    let line = gap.strip_suffix('\n').unwrap_or(gap);
    !line.contains('\n') && (line.is_empty() || line.starts_with('#'))
}

/// Marks the sites in `body`, which is that of `source`, and gives them.
pub(crate) fn mark(source: &Source, body: &mut [Stmt], first: usize) -> Vec<CallSite> {
    Marker::run(source, body, first).sites
}

/// A site's number, and whether a container or a module that it gives is looked into.
pub fn unmark(mark: usize) -> (usize, bool) {
    (mark >> 1, mark & 1 == 1)
}

/// What names the `turn`th run of the printing statement with this `id`.
pub fn aside_key(id: u32, turn: u32) -> u32 {
    xxh3_64(&(u64::from(id) << 32 | u64::from(turn)).to_le_bytes()) as u32
}

struct Marker<'a> {
    source: &'a Source,
    first: usize,
    found: RefCell<Found>,
}

#[derive(Default)]
struct Found {
    sites: Vec<CallSite>,
    /// Those at one offset are in order.
    insertions: Vec<(TextSize, String)>,
    prints: Vec<TextRange>,
}

impl Marker<'_> {
    fn run(source: &Source, body: &mut [Stmt], first: usize) -> Found {
        let marker = Marker {
            source,
            first,
            found: RefCell::default(),
        };
        marker.visit_body(body);
        marker.found.into_inner()
    }

    fn insert(&self, offset: TextSize, text: String) {
        self.found.borrow_mut().insertions.push((offset, text));
    }

    /// Adds a site, and gives its mark. The lowest bit says whether it is a call.
    fn add<'e>(
        &self,
        name: &str,
        at: TextSize,
        operands: impl IntoIterator<Item = (&'e str, &'e Expr)>,
        is_call: bool,
    ) -> u64 {
        let mut spelling = name.to_owned();
        for (keyword, operand) in operands {
            let literal = match operand {
                Expr::StringLiteral(it) => it.value.to_str(),
                _ if is_literal(operand) => &self.source.text[operand.range()],
                _ => "",
            };
            spelling.extend([",", keyword, "=", literal]);
        }
        let sites = &mut self.found.borrow_mut().sites;
        sites.push(CallSite {
            id: xxh3_64(spelling.as_bytes()) as u32,
            name: name.into(),
            line: self.source.line_at(at.to_usize()),
        });
        ((self.first + sites.len() - 1) as u64) << 1 | u64::from(is_call)
    }

    fn site_of(&self, expression: &Expr) -> Option<u64> {
        let at = expression.start();
        let operator = |name: &str, operands: &[&Expr]| {
            let is_constant = operands.iter().all(|operand| is_literal(operand));
            let operands = operands.iter().map(|&operand| ("", operand));
            (!is_constant).then(|| self.add(name, at, operands, false))
        };
        match expression {
            Expr::Call(call) => {
                let (name, at) = match &*call.func {
                    Expr::Name(it) => (it.id.as_str(), at),
                    Expr::Attribute(it) => (it.attr.as_str(), it.attr.start()),
                    _ => ("call", at),
                };
                let keywords = call.arguments.keywords.iter();
                let keywords =
                    keywords.map(|it| (it.arg.as_ref().map_or("", |it| it.as_str()), &it.value));
                let operands = call
                    .arguments
                    .args
                    .iter()
                    .map(|it| ("", it))
                    .chain(keywords);
                Some(self.add(name, at, operands, true))
            }
            Expr::BinOp(it) => operator(it.op.dunder().trim_matches('_'), &[&it.left, &it.right]),
            Expr::UnaryOp(it) => match it.op {
                UnaryOp::USub => operator("neg", &[&it.operand]),
                UnaryOp::Invert => operator("invert", &[&it.operand]),
                UnaryOp::Not | UnaryOp::UAdd => None,
            },
            Expr::Compare(it) => {
                let name = match it.ops[..] {
                    [ast::CmpOp::Eq] => "eq",
                    [ast::CmpOp::NotEq] => "ne",
                    [ast::CmpOp::Lt] => "lt",
                    [ast::CmpOp::LtE] => "le",
                    [ast::CmpOp::Gt] => "gt",
                    [ast::CmpOp::GtE] => "ge",
                    _ => return None,
                };
                operator(name, &[&it.left, it.comparators.first()?])
            }
            Expr::Subscript(it) if it.ctx == ExprContext::Load => {
                operator("index", &[&it.value, &it.slice])
            }
            _ => None,
        }
    }

    /// Follows a statement that changes a tensor in place with a look at that tensor.
    fn follow_change(&self, statement: &mut Stmt) {
        let (name, target, value) = match &*statement {
            Stmt::AugAssign(it) => (it.op.dunder(), &*it.target, &it.value),
            Stmt::Assign(it) if it.targets.len() == 1 => ("assign", &it.targets[0], &it.value),
            _ => return,
        };
        let mut changed = match target {
            Expr::Subscript(it) => &*it.value,
            Expr::Attribute(it) if TENSOR_STATE.contains(&it.attr.as_str()) => &*it.value,
            _ if statement.is_aug_assign_stmt() => target,
            _ => return,
        };
        while let Expr::Subscript(it) = changed {
            changed = &it.value;
        }
        let range = statement.range();
        let Some((spelling, changed)) = dotted(changed, range) else {
            return;
        };
        let mark = self.add(
            name.trim_matches('_'),
            range.start(),
            [("", &**value)],
            false,
        );
        transformer::walk_stmt(self, statement);
        self.insert(range.end(), format!("; {WITNESS}({mark}, {spelling})"));
        let look = Stmt::Expr(ast::StmtExpr {
            node_index: Default::default(),
            range,
            value: call(WITNESS, [number(mark, range), changed], range).into(),
        });
        let both = Stmt::If(ast::StmtIf {
            node_index: Default::default(),
            range,
            test: number(1, range).into(),
            body: Default::default(),
            elif_else_clauses: Vec::new(),
        });
        let change = std::mem::replace(statement, both);
        if let Stmt::If(both) = statement {
            both.body.extend([change, look]);
        }
    }

    /// Passes `expression` through the witness, with a mark that is spelt so.
    fn wrap(&self, expression: &mut Expr, mark: Expr, spelling: &str) {
        let range = expression.range();
        // The outer parenthesis parts it from a keyword that touches it.
        self.insert(range.start(), format!("({WITNESS}({spelling}, "));
        transformer::walk_expr(self, expression);
        self.insert(range.end(), "))".into());
        let inner = std::mem::replace(expression, number(0, range));
        *expression = call(WITNESS, [mark, inner], range);
    }
}

impl Transformer for Marker<'_> {
    /// A `print` is known by its text and that of the other statement before it, so that adding
    /// one leaves the rest as they were.
    fn visit_body(&self, body: &mut [Stmt]) {
        let mut context = &[][..];
        for statement in body {
            let text = self.source.text[statement.range()].as_bytes();
            if let Stmt::Expr(it) = statement
                && let Expr::Call(print) = &*it.value
                && matches!(&*print.func, Expr::Name(name) if name.id == "print")
            {
                let (id, range) = (xxh3_64(&[context, text].concat()) as u32, it.range);
                self.found.borrow_mut().prints.push(range);
                let aside = call(ASIDE, [number(id.into(), range)], range);
                self.wrap(&mut it.value, aside, &format!("{ASIDE}({id})"));
                continue;
            }
            let head = text.split(|&byte| byte == b'\n').next().unwrap_or(text);
            context = &head[..head.len().min(CONTEXT_BYTES)];
            let sites = self.found.borrow().sites.len();
            self.follow_change(statement);
            if self.found.borrow().sites.len() == sites {
                transformer::walk_stmt(self, statement);
            }
        }
    }

    fn visit_expr(&self, expression: &mut Expr) {
        match self.site_of(expression) {
            Some(mark) => self.wrap(
                expression,
                number(mark, expression.range()),
                &mark.to_string(),
            ),
            None => transformer::walk_expr(self, expression),
        }
    }

    fn visit_annotation(&self, _: &mut Expr) {}

    fn visit_decorator(&self, _: &mut ast::Decorator) {}

    fn visit_pattern(&self, _: &mut ast::Pattern) {}

    /// `f"{x=}"` prints its own text.
    fn visit_interpolated_string_element(&self, element: &mut InterpolatedStringElement) {
        if element
            .as_interpolation()
            .is_some_and(|it| it.debug_text.is_none())
        {
            transformer::walk_interpolated_string_element(self, element);
        }
    }
}

fn is_literal(expression: &Expr) -> bool {
    match expression {
        Expr::UnaryOp(it) => it.operand.is_literal_expr(),
        _ => expression.is_literal_expr(),
    }
}

/// A name or an attribute of one, which can be read again: its spelling, and an expression for it.
fn dotted(expression: &Expr, range: TextRange) -> Option<(String, Expr)> {
    match expression {
        Expr::Name(it) => Some((it.id.to_string(), name(it.id.as_str(), range))),
        Expr::Attribute(it) => {
            let (spelling, value) = dotted(&it.value, range)?;
            let attribute = Expr::Attribute(ast::ExprAttribute {
                node_index: Default::default(),
                range,
                value: value.into(),
                attr: it.attr.clone(),
                ctx: ExprContext::Load,
            });
            Some((format!("{spelling}.{}", it.attr), attribute))
        }
        _ => None,
    }
}

fn name(id: &str, range: TextRange) -> Expr {
    Expr::Name(ast::ExprName {
        node_index: Default::default(),
        range,
        id: id.into(),
        ctx: ExprContext::Load,
    })
}

fn number(value: u64, range: TextRange) -> Expr {
    Expr::NumberLiteral(ast::ExprNumberLiteral {
        node_index: Default::default(),
        range,
        value: ast::Number::Int(value.into()),
    })
}

fn call<const N: usize>(function: &str, arguments: [Expr; N], range: TextRange) -> Expr {
    Expr::Call(ast::ExprCall {
        node_index: Default::default(),
        range_start: range.start(),
        func: name(function, range).into(),
        arguments: ast::Arguments {
            range,
            node_index: Default::default(),
            args: arguments.into(),
            keywords: Default::default(),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_keep_the_text_valid_and_its_lines_in_place() {
        let text =
            "def f(x: a[b] = -1):\n    x[0][1] += g(y for y in x)\n    return-(x\n  * 2).h()\n";
        let Outline { marked, sites, .. } = outline(text, 0);
        assert!(Source::detached(&marked).parse().is_some(), "{marked}");
        assert_eq!(marked.lines().count(), text.lines().count());
        let found = Vec::from_iter(sites.iter().map(|site| (&*site.name, site.line)));
        let wanted = [
            ("add", 2),
            ("g", 2),
            ("index", 2),
            ("neg", 3),
            ("h", 4),
            ("mul", 3),
        ];
        assert_eq!(found, wanted);
    }

    #[test]
    fn an_id_goes_by_literals_and_not_by_variables() {
        let id = |text| outline(text, 0).sites[0].id;
        assert_eq!(
            id("F.gelu(x, approximate='tanh')"),
            id("G.gelu(y, approximate=\"tanh\")")
        );
        assert_ne!(
            id("F.gelu(x, approximate='tanh')"),
            id("F.gelu(x, approximate='none')")
        );
        assert_ne!(id("x * 2"), id("x * 3"));
    }

    #[test]
    fn prints_are_no_part_of_the_essence() {
        let essence = |text| outline(text, 0).essence;
        let plain = essence("for i in x:\n    y = i\nz = y\n");
        let printing =
            "print(1)\nfor i in x:\n    y = i\n    print(y,\n  2)  # Why.\nz = y\nprint(z)";
        assert_eq!(essence(printing), plain);
        assert_ne!(essence("for i in x:\n    y = i\nprint(y); z = 1\n"), plain);
    }
}
