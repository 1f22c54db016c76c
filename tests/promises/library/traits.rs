//! Traits, and the types that have them. A bound that does not hold is an error.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, Read, Seek, Write};
use std::ops::{Add, Deref, Div, Mul, Range, RangeFrom, RangeFull, RangeTo, Rem, Sub};

use half::{bf16, f16};
use lockstep::parity::{Blame, Difference, Place, Report, Worst};
use lockstep::script::{
    Change, Contents, Entry, Host, MemoryHost, Reader, ScriptError, Status, Stream, SystemHost,
};
use lockstep::*;
use serde::Serialize;

fn implemented<'a>()
where
    Backend: Clone + Debug + Default + PartialEq + Copy + Eq + Send + Sync,
    Border: Clone + Debug + PartialEq + Copy + Eq + Send + Sync,
    DType: Clone + Debug + Display + Hash + Ord + PartialEq + PartialOrd + Copy + Eq + Send + Sync,
    Error: Clone + Debug + Display + std::error::Error + Send + Sync,
    Fan: Clone + Debug + PartialEq + Copy + Eq + Send + Sync,
    Index: Clone
        + Debug
        + From<&'a Tensor>
        + From<Range<i32>>
        + From<Range<i64>>
        + From<Range<usize>>
        + From<RangeFrom<i32>>
        + From<RangeFrom<i64>>
        + From<RangeFrom<usize>>
        + From<RangeFull>
        + From<RangeTo<i32>>
        + From<RangeTo<i64>>
        + From<RangeTo<usize>>
        + From<i32>
        + From<i64>
        + From<usize>
        + Send
        + Sync,
    Interpolation: Clone + Debug + PartialEq + Copy + Eq + Send + Sync,
    Phase:
        Clone + Debug + Hash + Ord + PartialEq + PartialOrd + Serialize + Copy + Eq + Send + Sync,
    Reduce: Clone + Debug + Default + PartialEq + Copy + Eq + Send + Sync,
    Scalar: Clone
        + Debug
        + From<bool>
        + From<f32>
        + From<f64>
        + From<i32>
        + From<i64>
        + PartialEq
        + Copy
        + Send
        + Sync,
    Blame: Clone + Debug + PartialEq + Serialize + Copy + Eq + Send + Sync,
    Difference: Clone + Debug + Display + PartialEq + Serialize + Send + Sync,
    Place: Clone + Debug + Display + PartialEq + Serialize + Eq + Send + Sync,
    Report: Clone + Debug + Display + PartialEq + Serialize + Send + Sync,
    Worst: Clone + Debug + PartialEq + Serialize + Send + Sync,
    Entry: Clone + Debug + PartialEq + Copy + Eq + Send + Sync,
    Stream: Clone + Debug + PartialEq + Copy + Eq + Send + Sync,
    MemoryHost: Host,
    ScriptError: Clone + Debug + Display + std::error::Error + Send + Sync,
    SystemHost: Debug + Default + Host + Send + Sync,
    Adam: Debug + Optimizer + Send + Sync,
    AdamOptions: Clone + Debug + Default + Send + Sync,
    Attention: Clone + Debug + Default + Send + Sync,
    Axes: Clone
        + Debug
        + Default
        + From<&'a [isize]>
        + From<[isize; 2]>
        + From<RangeFull>
        + From<isize>
        + Send
        + Sync,
    ClassLoss: Clone + Debug + Default + From<Reduce> + Send + Sync,
    Conv: Clone + Debug + Default + Send + Sync,
    lockstep::Stream: Clone + Debug + Send + Sync,
    Device: Clone + Debug + Display + PartialEq + Eq + Send + Sync,
    Generator: Clone + Debug + Default + Send + Sync,
    HostData: Clone + Debug + Send + Sync,
    Indices<'a>: Clone + Debug + From<&'a [Index]> + From<Vec<Index>> + Send + Sync,
    MarginLoss: Clone + Debug + Default + From<Reduce> + Send + Sync,
    Operand<'a>: Clone + Debug + From<&'a Tensor> + From<Tensor> + Send + Sync,
    Operation: Clone + Debug + Display + Send + Sync,
    Pool: Clone + Debug + Default + Send + Sync,
    PrintOptions: Clone + Debug + Default + PartialEq + Eq + Send + Sync,
    Resize: Clone + Debug + Default + Send + Sync,
    Sgd: Debug + Optimizer + Send + Sync,
    SgdOptions: Clone + Debug + Default + Send + Sync,
    Shape: Clone
        + Debug
        + Default
        + Deref<Target = [usize]>
        + Display
        + From<&'a [usize]>
        + From<&'a Shape>
        + From<[usize; 2]>
        + From<Vec<usize>>
        + FromIterator<usize>
        + Hash
        + PartialEq<[usize; 2]>
        + PartialEq
        + Eq
        + Send
        + Sync,
    Site: Clone + Debug + Display + Hash + PartialEq + Eq + Send + Sync,
    Sizes: Clone
        + Debug
        + From<&'a [i32]>
        + From<&'a [i64]>
        + From<&'a [isize]>
        + From<&'a [usize]>
        + From<&'a Shape>
        + From<[i32; 2]>
        + From<[i64; 2]>
        + From<[isize; 2]>
        + From<[usize; 2]>
        + Send
        + Sync,
    Stats: Clone + Debug + Default + PartialEq + Copy + Eq + Send + Sync,
    Tensor: AsRef<Tensor> + Clone + Debug + Send + Sync,
{
}

fn conversions<'a>()
where
    Operand<'a>: From<bool> + From<i32> + From<i64> + From<f32> + From<f64> + From<Scalar>,
    Indices<'a>: From<i32> + From<(i32, RangeFull)> + From<(i32, i32, i32, i32, i32, Index)>,
{
}

/// The five arithmetic operators.
trait Arithmetic<R, O = Result<Tensor>>:
    Add<R, Output = O>
    + Sub<R, Output = O>
    + Mul<R, Output = O>
    + Div<R, Output = O>
    + Rem<R, Output = O>
{
}

impl<L, R, O> Arithmetic<R, O> for L where
    L: Add<R, Output = O>
        + Sub<R, Output = O>
        + Mul<R, Output = O>
        + Div<R, Output = O>
        + Rem<R, Output = O>
{
}

fn operators(x: Tensor) {
    fn of_tensors<'a, L: Arithmetic<Tensor> + Arithmetic<&'a Tensor>>() {}
    fn of_the_rest<L: Arithmetic<Result<Tensor>> + Arithmetic<f64> + Arithmetic<i64>>() {}
    let _ = [
        of_tensors::<Tensor>,
        of_tensors::<&Tensor>,
        of_tensors::<Result<Tensor>>,
        of_tensors::<f64>,
        of_tensors::<i64>,
    ];
    let _ = [of_the_rest::<Tensor>, of_the_rest::<&Tensor>];
    let _: [Result<Tensor>; 2] = [-&x, -x];
}

const ELEMENTS: [DType; 9] = [
    u8::DTYPE,
    i8::DTYPE,
    i16::DTYPE,
    i32::DTYPE,
    i64::DTYPE,
    f16::DTYPE,
    bf16::DTYPE,
    f32::DTYPE,
    f64::DTYPE,
];

const CONSTANT: (&[DType], usize, bool, &str, DType) = (
    DType::ALL,
    DType::F32.size(),
    DType::F32.is_float(),
    DType::F32.name(),
    Scalar::Int(0).dtype(),
);

/// A user's own type, which defines no more than it must.
struct Minimal;

impl Optimizer for Minimal {
    fn parameters(&self) -> &[Tensor] {
        &[]
    }
    fn step(&mut self) -> Result<()> {
        self.zero_grad()
    }
}

impl Host for Minimal {
    fn print(&self, _: Stream, _: &str) -> io::Result<()> {
        unimplemented!()
    }
    fn time(&self) -> f64 {
        unimplemented!()
    }
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        unimplemented!()
    }
    fn write(&self, _: &str, _: &[u8]) -> io::Result<()> {
        unimplemented!()
    }
    fn append(&self, _: &str, _: &[u8]) -> io::Result<()> {
        unimplemented!()
    }
    fn entry(&self, _: &str) -> Option<Entry> {
        unimplemented!()
    }
    fn list(&self, _: &str) -> io::Result<Vec<String>> {
        unimplemented!()
    }
    fn create_directory(&self, _: &str) -> io::Result<()> {
        unimplemented!()
    }
    fn remove(&self, _: &str) -> io::Result<()> {
        unimplemented!()
    }
}

functions! {
    Host:
    fn open(this: &dyn Host, path: &str) -> io::Result<Box<dyn Reader>>;
    fn replace(this: &dyn Host, path: &str, contents: Contents) -> io::Result<()>;
    fn status(this: &dyn Host, path: &str, follow_links: bool) -> io::Result<Status>;
    fn read_link(this: &dyn Host, path: &str) -> io::Result<String>;
    fn change(this: &dyn Host, path: &str, change: &Change) -> io::Result<()>;
    fn temporary_name(this: &dyn Host) -> io::Result<Option<String>>;
    fn plot(this: &dyn Host, figure: &str, path: Option<&str>) -> io::Result<()>;
    fn monotonic_time(this: &dyn Host) -> f64;
    fn sleep(this: &dyn Host, seconds: f64);
    fn take_interrupt(this: &dyn Host) -> bool;
    fn flush(this: &dyn Host) -> io::Result<()>;
    fn read_line(this: &dyn Host) -> io::Result<String>;
    fn current_directory(this: &dyn Host) -> String;
    fn environment(this: &dyn Host) -> Vec<(String, String)>;
}

fn reader(file: impl Read + Seek) -> impl Reader {
    file
}

fn contents(write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Contents<'_> {
    write
}
