//! Folds a launch that is too long for one axis of the grid into rows.

use super::rewrite::{Pass, rewrite, word};
use crate::ir::{Builder, Builtin, Expr, ExprKind, Kernel, Stmt};

pub(super) fn fold_grid(kernel: Kernel, workgroups: u64, most: u32) -> (Kernel, [u32; 2]) {
    if workgroups <= most.into() {
        return (kernel, [workgroups as u32, 1]);
    }
    // Rows of nearly equal length leave fewer spare workgroups than there are rows.
    let rows = workgroups.div_ceil(most.into());
    let columns = workgroups.div_ceil(rows);
    let position =
        Expr::builtin(Builtin::WorkgroupY) * columns + Expr::builtin(Builtin::WorkgroupX);
    let mut kernel = rewrite(kernel, Split(position.clone()));
    if rows * columns > workgroups {
        // A whole workgroup ends or none of it does, so later barriers stay in uniform flow.
        let spare = Stmt::If {
            condition: position.at_least(word(workgroups as u32)),
            then: vec![Stmt::Return(None)],
            otherwise: Vec::new(),
        };
        kernel.body.insert(0, spare);
    }
    // The device refuses a launch that has too many rows as well.
    let rows = u32::try_from(rows).unwrap_or(u32::MAX);
    (kernel, [columns as u32, rows])
}

/// Holds the workgroup's position in the unfolded launch.
struct Split(Expr);

impl Pass for Split {
    fn expression(&mut self, _: &mut Builder, _: &Expr, new: Expr) -> Expr {
        match new.kind() {
            ExprKind::Builtin(Builtin::WorkgroupX) => self.0.clone(),
            _ => new,
        }
    }
}
