//! Takes vectors of 64-bit numbers apart, since four pairs of words fit in no vector.
//!
//! Each such expression becomes an `ExprKind::Vector` of its lanes, which whatever uses it opens.

use rustc_hash::FxHashMap;

use super::is_wide;
use crate::ir::passes::rewrite::{Pass, rewrite};
use crate::ir::{Builder, Expr, ExprKind, Kernel, Stmt, Type, VariableId};

pub(super) fn separate(kernel: Kernel) -> Kernel {
    let mut kernel = rewrite(kernel, Lanes::default());
    for array in &mut kernel.shared {
        if is_wide_vector(array.ty) {
            array.length *= u32::from(array.ty.lanes);
            array.ty.lanes = 1;
        }
    }
    kernel
}

fn is_wide_vector(ty: Type) -> bool {
    is_wide(ty.number) && ty.lanes > 1
}

fn each_lane(like: &Expr, lane: impl FnMut(u8) -> Expr) -> Expr {
    Expr::vector(&Vec::from_iter((0..like.ty().lanes).map(lane)))
}

/// Evaluates every lane, so that writing one cannot change the others.
fn settle(b: &mut Builder, vector: &Expr) -> Expr {
    each_lane(vector, |lane| b.define("lane", vector.lane(lane)))
}

/// For each vector variable, the vector of variables that stands for it.
#[derive(Default)]
struct Lanes(FxHashMap<VariableId, Expr>);

impl Pass for Lanes {
    fn expression(&mut self, b: &mut Builder, _: &Expr, new: Expr) -> Expr {
        match new.kind() {
            ExprKind::Lane(vector, lane) => vector.lane(*lane),
            _ if !is_wide_vector(new.ty()) => new,
            ExprKind::Variable(id) => self.0[id].clone(),
            ExprKind::Load(memory, index) => {
                let first = b.define("first", index * u32::from(new.ty().lanes));
                each_lane(&new, |lane| {
                    let load = ExprKind::Load(*memory, &first + u32::from(lane));
                    Expr::new(new.number(), load)
                })
            }
            ExprKind::Select(condition, then, otherwise) => {
                let condition = b.define("chosen", condition.clone());
                each_lane(&new, |lane| {
                    condition.select(&then.lane(lane), otherwise.lane(lane))
                })
            }
            _ => new,
        }
    }

    fn statement(&mut self, b: &mut Builder, statement: Stmt) {
        match statement {
            Stmt::Let(id, value) if is_wide_vector(value.ty()) => {
                let variable = b.kernel.variables[id.0].clone();
                let lanes = each_lane(&value, |lane| match variable.mutable {
                    true => b.mutable(&variable.name, value.lane(lane)),
                    false => b.define(&variable.name, value.lane(lane)),
                });
                self.0.insert(id, lanes);
            }
            Stmt::Assign(id, value) if is_wide_vector(value.ty()) => {
                let value = settle(b, &value);
                for lane in 0..value.ty().lanes {
                    b.assign(&self.0[&id].lane(lane), value.lane(lane));
                }
            }
            Stmt::Store {
                memory,
                index,
                value,
            } if is_wide_vector(value.ty()) => {
                let value = settle(b, &value);
                let first = b.define("first", index * u32::from(value.ty().lanes));
                for lane in 0..value.ty().lanes {
                    b.store(memory, &first + u32::from(lane), value.lane(lane));
                }
            }
            other => b.push(other),
        }
    }
}
