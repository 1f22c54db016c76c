//! What a comparison found, as data and as text.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{DType, Operation, Phase, Scalar};

/// The outcome of a comparison. It displays as a few lines for a person, and serialises with
/// these fields' names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The reference's back end and hardware.
    pub reference: String,
    /// The candidate's back end and hardware.
    pub candidate: String,
    /// Whether the whole run was compared, and no difference was found.
    pub agrees: bool,
    /// Whether the comparison covered the whole run, and the run computed something.
    pub complete: bool,
    /// Why it did not.
    pub incomplete_because: Option<String>,
    /// The user's operations that went into a compared result.
    pub operations_compared: u64,
    /// The results that both sides stored.
    pub results_compared: u64,
    /// The largest error that was within tolerance, as a fraction of that tolerance.
    pub worst_error: Option<Worst>,
    /// Results that differed only where a comparison or an index could go either way.
    pub near_ties: u64,
    /// Results that are right for their own inputs, which rounding had moved from the reference's.
    pub results_drifted: u64,
    /// The largest such drift, as the root mean square of its elements' relative errors.
    pub worst_drift: Option<Worst>,
    /// The first result that rounding does not explain.
    pub first_difference: Option<Difference>,
}

/// One of the user's operations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Its name.
    pub op: &'static str,
    /// Whether its result or its gradient is meant.
    pub phase: Phase,
    /// The script or Rust file that called it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

/// The largest of some measure, and where it was.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Worst {
    /// The measure.
    pub size: f64,
    /// The operation.
    #[serde(flatten)]
    pub place: Place,
}

/// A result that differs by more than rounding explains.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The operation.
    #[serde(flatten)]
    pub place: Place,
    /// The first and the last line of that file that may be at fault. They differ for a kernel
    /// that fuses several lines' work.
    pub lines: [u32; 2],
    /// What is at fault.
    pub blame: Blame,
    /// The kernel that computed it, as `lockstep kernels` names it, or several with commas.
    pub kernel: String,
    /// The shapes of the tensors that the operation used.
    pub operand_shapes: Vec<Vec<usize>>,
    /// The result's shape.
    pub shape: Vec<usize>,
    /// The result's type.
    #[serde(serialize_with = "as_text")]
    pub dtype: DType,
    /// The first element that differs, or with a `distance` the worst. If no element is known,
    /// `elements_differing` is 0 and both values are NaN.
    pub index: Vec<usize>,
    /// What it should be. An infinity or a NaN serialises as a string.
    #[serde(serialize_with = "as_number")]
    pub reference: Scalar,
    /// What it is.
    #[serde(serialize_with = "as_number")]
    pub candidate: Scalar,
    /// How far the whole result is from the reference's, if that is what was found: the root mean
    /// square of its elements' relative errors.
    pub distance: Option<f64>,
    /// How far apart the two elements, or with a `distance` the two results, were allowed to be.
    pub tolerance: f64,
    /// How many elements differ.
    pub elements_differing: usize,
    /// Whether `reference` came from the CPU interpreter, because the recording has only a summary
    /// of this result, or the inputs had drifted.
    pub reference_is_interpreted: bool,
    /// Whether the inputs were not the reference's, so that this is a jump on top of drift.
    pub inputs_had_drifted: bool,
    /// What the reference did, if the two runs made different calls.
    pub reference_instead: Option<String>,
}

/// What a difference comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Blame {
    /// The operation, which differs when it runs by itself too.
    Operation,
    /// The kernel, whose operations all agree singly. The place is that of its first wrong output.
    Kernel,
    /// The program: the two runs made different calls, or were given results of different shapes.
    Calls,
    /// The program's data, which was other than the reference's before any kernel touched it.
    Data,
    /// No one operation: rounding has piled up until the runs are far apart.
    Drift,
}

impl Difference {
    /// One of which no element is known.
    pub(super) fn new(place: Place, blame: Blame, dtype: DType, shape: Vec<usize>) -> Self {
        Self {
            lines: [place.line; 2],
            place,
            blame,
            kernel: String::new(),
            operand_shapes: Vec::new(),
            shape,
            dtype,
            index: Vec::new(),
            reference: Scalar::Float(f64::NAN),
            candidate: Scalar::Float(f64::NAN),
            distance: None,
            tolerance: 0.0,
            elements_differing: 0,
            reference_is_interpreted: false,
            inputs_had_drifted: false,
            reference_instead: None,
        }
    }
}

impl Report {
    pub(super) fn new(reference: String, candidate: String) -> Self {
        Self {
            reference,
            candidate,
            agrees: true,
            complete: true,
            incomplete_because: None,
            operations_compared: 0,
            results_compared: 0,
            worst_error: None,
            near_ties: 0,
            results_drifted: 0,
            worst_drift: None,
            first_difference: None,
        }
    }
}

impl Place {
    pub(super) fn of(operation: &Operation) -> Self {
        Self {
            op: operation.name(),
            phase: operation.phase(),
            file: operation.site().file().into(),
            line: operation.site().line(),
        }
    }
}

impl Worst {
    pub(super) fn raise(worst: &mut Option<Self>, size: f64, place: impl FnOnce() -> Place) {
        if size > worst.as_ref().map_or(0.0, |worst| worst.size) {
            let place = place();
            *worst = Some(Self { size, place });
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "reference: {}", self.reference)?;
        writeln!(f, "candidate: {}", self.candidate)?;
        match (&self.first_difference, &self.incomplete_because) {
            (
                Some(Difference {
                    lines: [first, last],
                    place,
                    ..
                }),
                _,
            ) if first != last => {
                let file = &place.file;
                writeln!(
                    f,
                    "verdict:   they DIFFER, first in the kernel of {file}:{first}-{last}"
                )?
            }
            (Some(difference), _) => {
                writeln!(f, "verdict:   they DIFFER, first in {}", difference.place)?
            }
            (_, Some(why)) if self.results_compared == 0 => {
                writeln!(f, "verdict:   nothing was compared: {why}")?
            }
            (_, Some(why)) => {
                writeln!(f, "verdict:   incomplete, with no difference so far: {why}")?
            }
            (None, None) if self.results_drifted > 0 => writeln!(
                f,
                "verdict:   they agree, up to drift that rounding explains"
            )?,
            (None, None) => writeln!(f, "verdict:   they agree")?,
        }
        let operations = counted(self.operations_compared, "operation");
        let results = counted(self.results_compared, "stored result");
        write!(f, "compared:  {operations}, at {results}")?;
        let is_exact =
            self.first_difference.is_none() && self.near_ties + self.results_drifted == 0;
        match &self.worst_error {
            Some(Worst { size, place }) => write!(
                f,
                "\nrounding:  at worst {:.1}% of its tolerance, in {place}",
                100.0 * size
            )?,
            None if is_exact && self.results_compared > 0 => {
                write!(f, "\nrounding:  no error at all")?;
            }
            None => {}
        }
        if self.near_ties > 0 {
            write!(
                f,
                "\nnear-ties: {}, where a comparison could go either way",
                counted(self.near_ties, "result")
            )?;
        }
        if let Some(Worst { size, place }) = &self.worst_drift {
            let results = counted(self.results_drifted, "result");
            write!(
                f,
                "\ndrift:     gradual, in {results}, each right for its own inputs"
            )?;
            write!(
                f,
                "\n           at worst a relative error of {size:.1e}, in {place}"
            )?;
        }
        self.first_difference
            .iter()
            .try_for_each(|difference| write!(f, "\n\n{difference}"))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |number: Scalar| match number {
            Scalar::Bool(number) => number.to_string(),
            Scalar::Int(number) => number.to_string(),
            Scalar::Float(number) if self.dtype == DType::F64 => format!("{number:?}"),
            Scalar::Float(number) => format!("{:?}", number as f32),
        };
        let total: usize = self.shape.iter().product();
        let whose = match self.reference_is_interpreted {
            true => " (by the CPU interpreter, from the same inputs)",
            false => "",
        };
        writeln!(f, "{}", self.place)?;
        if let Some(instead) = &self.reference_instead {
            return write!(
                f,
                "The two runs make different calls here: the reference {instead}."
            );
        }
        if !self.operand_shapes.is_empty() {
            writeln!(f, "  operands:  {:?}", self.operand_shapes)?;
        }
        write!(f, "  result:    {} {:?}", self.dtype, self.shape)?;
        match self.elements_differing {
            0 => writeln!(f)?,
            count => writeln!(f, "; {count} of {total} elements differ")?,
        }
        let (index, tolerance) = (&self.index, self.tolerance);
        if let Some(distance) = self.distance {
            writeln!(
                f,
                "  distance:  a relative error of {distance:.1e}, where {tolerance:.1e} is allowed"
            )?;
        }
        if self.elements_differing > 0 {
            match self.distance {
                Some(_) => writeln!(f, "  worst at:  {index:?}")?,
                None => writeln!(
                    f,
                    "  first at:  {index:?}, where the tolerance is {tolerance:.1e}"
                )?,
            }
            writeln!(f, "  reference: {}{whose}", text(self.reference))?;
            writeln!(f, "  candidate: {}", text(self.candidate))?;
        }
        if !self.kernel.is_empty() {
            writeln!(f, "  kernel:    {}", self.kernel)?;
        }
        if self.inputs_had_drifted && matches!(self.blame, Blame::Operation | Blame::Kernel) {
            writeln!(
                f,
                "Its inputs had drifted from the reference's, but this is a jump that they do not explain."
            )?;
        }
        f.write_str(match self.blame {
            Blame::Operation if self.distance.is_some() => {
                "The CPU interpreter sides with the candidate, so the reference computed something else here."
            }
            Blame::Operation if self.elements_differing == 0 => {
                "The recording has no result like this one, nor like most that follow."
            }
            Blame::Operation => "The operation differs when it runs by itself too.",
            Blame::Kernel => {
                "Its operations agree when they run singly, so the kernel is at fault."
            }
            Blame::Data => "No kernel has touched it, so the two runs were given different data.",
            Blame::Drift => {
                "Each kernel is right for its own inputs, but from here on most results are this far apart."
            }
            Blame::Calls => "The two runs make different calls here.",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phase = match self.phase {
            Phase::Forward => "forward",
            Phase::Gradient => "gradient",
        };
        write!(f, "{} ({phase}) at {}:{}", self.op, self.file, self.line)
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn as_number<S: Serializer>(number: &Scalar, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        Scalar::Bool(number) => serializer.serialize_bool(number),
        Scalar::Int(number) => serializer.serialize_i64(number),
        Scalar::Float(number) if number.is_finite() => serializer.serialize_f64(number),
        Scalar::Float(number) => as_text(&number, serializer),
    }
}
