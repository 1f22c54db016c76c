//! Divides a long grid: into rows, where one axis cannot take it, or among several launches.

use super::bounds;
use super::rewrite::{Pass, rewrite, word};
use crate::ir::{Builder, Builtin, Expr, ExprKind, Kernel, Number, Stmt};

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
        end_spare_workgroups(&mut kernel, &position, workgroups);
    }
    // The device refuses a launch that has too many rows as well.
    let rows = u32::try_from(rows).unwrap_or(u32::MAX);
    (kernel, [columns as u32, rows])
}

/// Lets a launch run any consecutive few of a kernel's `workgroups`. Returns the kernel with its new
/// parameter, which is the number of the first of them.
pub(crate) fn offset_grid(kernel: Kernel, workgroups: u64) -> (Kernel, Expr) {
    let first = Expr::new(Number::U32, ExprKind::Parameter(kernel.parameter_words));
    let position = &first + Expr::builtin(Builtin::WorkgroupX);
    let mut kernel = rewrite(bounds::check(kernel, workgroups), Split(position.clone()));
    kernel.parameter_words += 1;
    end_spare_workgroups(&mut kernel, &position, workgroups);
    (kernel, first)
}

/// A whole workgroup ends or none of it does, so later barriers stay in uniform flow.
fn end_spare_workgroups(kernel: &mut Kernel, position: &Expr, workgroups: u64) {
    let spare = Stmt::If {
        condition: position.ge(word(workgroups as u32)),
        then: vec![Stmt::Return(None)],
        otherwise: Vec::new(),
    };
    kernel.body.insert(0, spare);
}

/// Holds the workgroup's position in the undivided grid.
struct Split(Expr);

impl Pass for Split {
    fn expression(&mut self, _: &mut Builder, _: &Expr, new: Expr) -> Expr {
        match new.kind() {
            ExprKind::Builtin(Builtin::WorkgroupX) => self.0.clone(),
            _ => new,
        }
    }
}
