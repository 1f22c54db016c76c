//! The one rule for index tensors, which every indexed access obeys.
//!
//! Each index is compared with its own axis in all its bits. One in host data is refused at once,
//! and a valid one then costs the device nothing. Any other is checked on the device, where a bad
//! one becomes -1, touches no memory, and is raised by the next read. Other demands on elements
//! are checked in that way too.

use crate::autodiff::Record;
use crate::graph::{Check, Primitive, State, Value};
use crate::{DType, Device, Error, HostData, Operation, Result, Tensor};

/// Which indices are valid besides those in `0..bound`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Also {
    Nothing,
    /// Those in `-bound..0`, which count from the end.
    FromEnd,
    /// This one, whose results the caller discards.
    Ignored(i64),
}

impl Value {
    /// These elements, whose use raises `problem` unless the bool `condition` holds throughout.
    /// It must broadcast to this value's shape.
    pub fn require(&self, condition: &Self, problem: &str) -> Self {
        let check = Primitive::Check(Check::Holds(problem.into()));
        // A check gives no zeros. The choice only makes whatever uses the result run it.
        let passed = condition.cast(DType::I32).map(check, DType::I32);
        passed.ne(0.0).select(self, 0.0)
    }
}

impl Tensor {
    /// These elements, whose use makes the next read fail with `problem` unless `condition` is
    /// true throughout. It may have any shape. Nothing waits for the device.
    #[doc(hidden)]
    #[track_caller]
    pub fn require(&self, condition: &Self, problem: &str) -> Result<Self> {
        let _op = Operation::enter("require");
        condition.expect_on(self.device())?;
        let condition = match condition.shape().expands_to(self.shape()) {
            true => condition.value().cast(DType::Bool),
            false => condition.all(..)?.value(),
        };
        let record = Record::new("AliasBackward0").plain(self, Value::clone);
        Ok(record.finish(self.value().require(&condition, problem)))
    }

    /// This tensor as an index into an axis of size `bound` on `device`.
    pub(super) fn checked_index(&self, device: &Device, bound: usize, also: Also) -> Result<Value> {
        self.expect_on(device)?;
        if !matches!(self.dtype(), DType::I32 | DType::I64) {
            let problem = format!("an index must be int32 or int64, not {}", self.dtype());
            return Err(Error::argument(problem));
        }
        let index = self.value();
        if self.numel() == 0 || is_known_valid(&index, bound, also)? {
            return Ok(index);
        }
        if bound == 0 {
            return Err(Error::subscript(
                "cannot index an empty axis",
                &[self.shape()],
            ));
        }
        let mut index = index.cast(index.dtype.max(Value::index_type(bound)));
        if let Also::Ignored(ignored) = also {
            index = index.masked(&is_ignored(&index, ignored));
        }
        let from_end = also == Also::FromEnd;
        Ok(index.map(
            Primitive::Check(Check::Index { bound, from_end }),
            index.dtype,
        ))
    }
}

/// Where `index` is `ignored`.
pub(super) fn is_ignored(index: &Value, ignored: i64) -> Value {
    let index = match i32::try_from(ignored) {
        Ok(_) => index.clone(),
        Err(_) => index.cast(DType::I64),
    };
    index.eq(index.number(ignored))
}

/// Whether the host can tell that `index` may be used as it is. Fails on one that it sees is bad.
fn is_known_valid(index: &Value, bound: usize, also: Also) -> Result<bool> {
    let (base, view) = match index.as_view() {
        Some((base, view)) => (base, Some(view)),
        None => (index.clone(), None),
    };
    let Some(data) = base.host() else {
        let counts = matches!(*base.state.lock(), State::Pending(Primitive::Iota, _));
        return Ok(counts && base.shape.numel() <= bound);
    };
    let size = bound as i64;
    let (least, greatest) = *base.range.get_or_init(|| range(&data));
    if least >= 0 && greatest < size {
        return Ok(true);
    }
    let mut usable = true;
    let mut visit = |place: usize| match (element(&data, place), also) {
        (index, _) if (0..size).contains(&index) => Ok(()),
        (index, Also::Ignored(ignored)) if index == ignored => Ok(()),
        (index, Also::FromEnd) if (-size..0).contains(&index) => {
            usable = false;
            Ok(())
        }
        (index, _) => Err(Error::index(index, bound)),
    };
    match view {
        // A broadcast index can be far larger than its data, and repeats nothing new.
        Some(view) => view.without_repeats().places().try_for_each(&mut visit)?,
        None => (0..data.len()).try_for_each(&mut visit)?,
    }
    Ok(usable)
}

fn element(data: &HostData, place: usize) -> i64 {
    match data.dtype() {
        DType::I32 => data.words::<i32>()[place].into(),
        _ => data.words::<i64>()[place],
    }
}

fn range(data: &HostData) -> (i64, i64) {
    fn of<T: bytemuck::Pod + Into<i64>>(bytes: &[u8]) -> (i64, i64) {
        let elements = bytemuck::cast_slice::<u8, T>(bytes).iter();
        elements.fold((i64::MAX, i64::MIN), |(least, greatest), &element| {
            (least.min(element.into()), greatest.max(element.into()))
        })
    }
    match data.dtype() {
        DType::I32 => of::<i32>(data.bytes()),
        _ => of::<i64>(data.bytes()),
    }
}
