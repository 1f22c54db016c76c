//! Finds the buffers whose elements a kernel may store again with no arithmetic in between.

use rustc_hash::FxHashSet;

use crate::ir::{Expr, ExprKind, Intrinsic, Kernel, Memory, Stmt, VariableId};

/// Somewhere that holds values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(VariableId),
    Memory(Memory),
}

/// For each buffer, whether it is written, or some of it may end up as it is in one that is.
pub(super) fn moved(kernel: &Kernel) -> Vec<bool> {
    let mut writes = Vec::new();
    let mut statements = Vec::from_iter(&kernel.body);
    while let Some(statement) = statements.pop() {
        match statement {
            Stmt::Let(id, value) | Stmt::Assign(id, value) => {
                writes.push((Place::Variable(*id), value));
            }
            Stmt::Store { memory, value, .. } | Stmt::Atomic { memory, value, .. } => {
                writes.push((Place::Memory(*memory), value));
            }
            Stmt::If {
                then, otherwise, ..
            } => statements.extend(then.iter().chain(otherwise)),
            Stmt::For { body, .. } => statements.extend(body),
            _ => {}
        }
    }
    let is_buffer = |place: &Place| matches!(place, Place::Memory(Memory::Buffer(_)));
    let places = writes.iter().map(|&(place, _)| place);
    let mut stored: FxHashSet<_> = places.filter(is_buffer).collect();
    loop {
        let before = stored.len();
        for (place, value) in &writes {
            if stored.contains(place) {
                add_sources(value, &mut stored);
            }
        }
        if stored.len() == before {
            let buffers = (0..kernel.buffers.len()).map(Memory::Buffer);
            return Vec::from_iter(buffers.map(|buffer| stored.contains(&Place::Memory(buffer))));
        }
    }
}

/// Adds the places whose values `value` may be, in this type or another.
fn add_sources(value: &Expr, places: &mut FxHashSet<Place>) {
    match value.kind() {
        ExprKind::Variable(id) => places.extend([Place::Variable(*id)]),
        ExprKind::Load(memory, _) => places.extend([Place::Memory(*memory)]),
        ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Call(..)
        | ExprKind::Intrinsic(Intrinsic::Fma, _) => {}
        _ => (value.operands().into_iter()).for_each(|operand| add_sources(operand, places)),
    }
}
