//! Ends the spare threads of a launch's last workgroup, unless there are none.

use super::rewrite::{Pass, rewrite};
use crate::ir::{Builder, Kernel, Stmt};

pub(super) fn check(kernel: Kernel, workgroups: u64) -> Kernel {
    let threads = workgroups.saturating_mul(kernel.threads.into());
    rewrite(kernel, Bounds { threads })
}

struct Bounds {
    /// In the whole launch.
    threads: u64,
}

impl Pass for Bounds {
    fn statement(&mut self, b: &mut Builder, statement: Stmt) {
        let Stmt::Bound { index, limit } = statement else {
            return b.push(statement);
        };
        if limit.literal().is_none_or(|limit| limit < self.threads) {
            b.when(index.ge(limit), |b| b.push(Stmt::Return(None)));
        }
    }
}
