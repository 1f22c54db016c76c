//! The report on a script: the engine's, with what became of the script and its files.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edited::{Kernels, Unused};
use crate::job::ParityOptions;
use crate::parity::{Blame, Report};

/// What `lockstep parity` says.
#[derive(Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// What it comes to.
    pub verdict: Verdict,
    /// How the script failed, if it did.
    pub error: Option<String>,
    /// For a person.
    pub text: String,
    /// For `--json`.
    pub json: Value,
}

/// What a comparison comes to, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The whole run was compared, with no difference.
    Agrees,
    /// No difference was found, in a part of it.
    Incomplete,
    /// The script did not reach its end.
    Failed,
    /// A difference was found.
    Differs,
}

impl Comparison {
    /// One that `error` left with no result at all.
    pub fn abandoned(error: &str) -> Self {
        let cause = error.lines().last().unwrap_or_default();
        Self {
            verdict: Verdict::Failed,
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

    /// The verdict, in words.
    pub fn headline(&self) -> &str {
        let verdict = self
            .text
            .lines()
            .find_map(|line| line.strip_prefix("verdict:"));
        verdict.unwrap_or_default().trim_start()
    }
}

/// What the engine does not know of a candidate's run.
pub(super) struct Run<'a> {
    pub options: &'a ParityOptions,
    pub error: Option<String>,
    pub changed_files: Vec<String>,
    pub changed_inputs: Vec<String>,
    pub kernels: Option<Kernels>,
    pub has_only_landmarks: bool,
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
        json["changed_inputs"] = json!(self.changed_inputs);
        json["kernels"] = json!(self.kernels);
        Comparison {
            verdict: match () {
                () if report.first_difference.is_some() => Verdict::Differs,
                () if error.is_some() => Verdict::Failed,
                () if report.agrees => Verdict::Agrees,
                () => Verdict::Incomplete,
            },
            error: error.cloned(),
            text: [summary, &remarks, details, &self.likely_cause(&report)].concat(),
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
        // The candidate went on from where the reference had failed.
        let outran = |it: &mut crate::parity::Difference| it.blame == Blame::Calls && failures.0;
        report.first_difference.take_if(outran);
        let has_unused = (self.kernels.as_ref()).is_some_and(|kernels| !kernels.unused.is_empty());
        let shortfall = match failures {
            _ if report.first_difference.is_some() => return,
            (true, true) => "the script failed on both sides",
            (true, false) => "the script failed on the reference",
            (false, true) => "the script failed on the candidate",
            _ if has_unused && report.complete => "some kernel files did not run",
            _ if self.has_only_landmarks && !self.changed_files.is_empty() => {
                "files have changed, and a recording of version 1 cannot tell what that changes"
            }
            _ => return,
        };
        (report.agrees, report.complete) = (false, false);
        report.incomplete_because = Some(shortfall.into());
    }

    /// A kernel that is wrong for its own inputs is so whatever else has changed.
    fn likely_cause(&self, report: &Report) -> String {
        let changes = [&self.changed_files[..], &self.changed_inputs]
            .concat()
            .join(", ");
        match &report.first_difference {
            Some(difference) if !changes.is_empty() && !difference.reference_is_interpreted => {
                format!("\nThe likely cause is what has changed since the recording: {changes}.")
            }
            _ => String::new(),
        }
    }

    fn remarks(&self) -> Vec<String> {
        let changed = |file| format!("changed:   {file} is not as the reference read it");
        let mut lines: Vec<_> = self.changed_files.iter().map(changed).collect();
        let told = |thing| format!("changed:   {thing}, from what the reference was given");
        lines.extend(self.changed_inputs.iter().map(told));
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
