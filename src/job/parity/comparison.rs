//! The report on a script: the engine's, with what became of the script and its files.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Options;
use super::edited::{Kernels, Unused};
use crate::job::Stopped;
use crate::parity::Report;

/// What `lockstep parity` says.
#[derive(Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// Whether the script ran to its end on both sides, with no difference.
    pub passed: bool,
    /// How the script failed, if it did.
    pub error: Option<String>,
    /// For a person.
    pub text: String,
    /// The same as an object.
    pub json: Value,
}

impl Comparison {
    /// One that `error` left with no result at all.
    pub fn abandoned(error: &str) -> Self {
        let cause = error.lines().last().unwrap_or_default();
        Self {
            passed: false,
            error: Some(error.to_owned()),
            text: format!("verdict:   nothing was compared: {cause}"),
            json: json!({
                "agrees": false,
                "complete": false,
                "incomplete_because": cause,
                "first_difference": null,
                "error": error,
            }),
        }
    }

    pub(in crate::job) fn ending(&self) -> Result<(), Stopped> {
        let message = self.error.clone().unwrap_or_default();
        (self.passed.then_some(())).ok_or(Stopped { status: 1, message })
    }
}

/// What the engine does not know of a candidate's run.
pub(super) struct Run<'a> {
    pub options: &'a Options,
    pub error: Option<String>,
    pub changed_files: Vec<String>,
    pub kernels: Option<Kernels>,
}

impl Run<'_> {
    pub fn conclude(self, report: crate::Result<Report>) -> Comparison {
        let mut report = match report {
            Ok(report) => report,
            Err(fault) => return Comparison::abandoned(&self.error.unwrap_or(fault.to_string())),
        };
        self.amend(&mut report);
        let error = (self.error.as_ref()).or(self.options.reference_error.as_ref());

        let report_text = report.to_string();
        let (summary, details) =
            report_text.split_at(report_text.find("\n\n").unwrap_or(report_text.len()));
        let remarks: String = self
            .remarks()
            .iter()
            .flat_map(|line| ["\n", line])
            .collect();
        let mut json = json!(report);
        json["error"] = json!(error);
        json["changed_files"] = json!(self.changed_files);
        json["kernels"] = json!(self.kernels);
        Comparison {
            passed: report.agrees && error.is_none(),
            error: error.cloned(),
            text: [summary, &remarks, details].concat(),
            json,
        }
    }

    fn amend(&self, report: &mut Report) {
        let reference = format!("{} {}", self.options.origin, report.reference);
        report.reference = reference.trim_start().to_owned();
        if cfg!(target_arch = "wasm32") {
            report.candidate += " in a browser";
        }
        let failures = (self.options.reference_error.is_some(), self.error.is_some());
        // A script that fails on one side alone has not behaved the same.
        report.agrees &= failures.0 == failures.1;
        let has_unused = (self.kernels.as_ref()).is_some_and(|kernels| !kernels.unused.is_empty());
        let shortfall = match failures {
            _ if report.first_difference.is_some() => return,
            (true, true) => "the script failed on both sides",
            (true, false) => "the script failed on the reference",
            (false, true) => "the script failed on the candidate",
            _ if has_unused && report.complete => "some kernel files did not run",
            _ => return,
        };
        report.complete = false;
        report.incomplete_because = Some(shortfall.into());
    }

    fn remarks(&self) -> Vec<String> {
        let changed = |file| format!("changed:   {file} is not as the reference read it");
        let mut lines: Vec<_> = self.changed_files.iter().map(changed).collect();
        if let Some(kernels) = &self.kernels {
            lines.push(match &kernels.edited[..] {
                [] => "edited:    no kernel that ran differs from Lockstep's own".into(),
                files => format!("edited:    {}", files.join(", ")),
            });
            let unused = |it: &Unused| format!("unused:    {}: {}", it.file, it.reason);
            match kernels.unused.len() {
                count @ 2.. if self.error.is_some() => {
                    lines.push(format!(
                        "unused:    {count} files, as the script stopped early"
                    ));
                }
                _ => lines.extend(kernels.unused.iter().map(unused)),
            }
        }
        lines
    }
}
