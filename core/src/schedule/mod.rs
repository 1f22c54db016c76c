//! Turns a batch of the graph into a plan.
//!
//! ```text
//! trace     the batch's structure, apart from its sizes and scalars: the key of the plan cache
//! sizes     which sizes are constants and which are parameters
//! program   which steps are stages, computed once; the rest are inlined where they are read
//! fuse      which stages share a kernel
//! assemble  the kernels in order, and the slot that holds each result
//! work      how long each kernel takes, and where a long plan is cut into submissions
//! plan      what a run needs, and how it becomes commands
//! cost      the bytes and operations of each group, for the profiler
//! ```
//!
//! Only the trace is made on every run.

mod assemble;
mod cost;
mod domain;
mod factors;
mod fuse;
mod library;
mod plan;
mod program;
mod sizes;
mod step;
mod trace;
mod work;

pub(crate) use cost::Origin;
pub(crate) use domain::{Domain, WORKGROUP};
pub(crate) use fuse::{Form, Group};
pub(crate) use plan::{Plan, Run, Slot};
pub(crate) use program::Program;
pub(crate) use sizes::Sizes;
pub(crate) use step::{Op, SizeId, Slices, Step, Window};
pub(crate) use trace::Trace;
