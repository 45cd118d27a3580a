//! What a regression run found, as data, JSON and JUnit XML.

use std::io::{self, Write};

use quick_xml::{Writer, events::BytesText};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Manifest;
use crate::model::{Error, Result};

/// How a case went. Only `Pass`, `Updated` and `Skipped` are not failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every recorded field is as recorded.
    Pass,
    /// The manifest now holds the new, certified answer.
    Updated,
    /// Another program cannot be held to this case.
    Skipped,
    /// A value is below the recorded one.
    Smaller,
    /// A value is above the recorded one.
    Larger,
    /// Another verdict or status.
    Changed,
    /// No answer in time.
    Timeout,
    /// The case records nothing to compare.
    Unrecorded,
    /// The command failed, or its answer or certificate was rejected.
    Error,
    /// No shard ran it.
    Missing,
}

impl Verdict {
    /// Whether the run fails because of it.
    pub fn fails(self) -> bool {
        !matches!(self, Self::Pass | Self::Updated | Self::Skipped)
    }

    /// Its name in reports.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A field that is not as recorded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// Its path.
    pub field: Vec<String>,
    /// What the manifest says.
    pub expected: Json,
    /// What the command said.
    pub found: Json,
}

/// One case's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    /// Its place in the manifest, from 1.
    pub case: usize,
    /// Its name.
    pub name: String,
    /// How it went.
    pub verdict: Verdict,
    /// What differs.
    pub changes: Vec<Change>,
    /// What went wrong, for an error.
    pub message: String,
    /// The time that it took.
    pub seconds: f64,
}

impl CaseResult {
    pub(super) fn new(at: usize, manifest: &Manifest, verdict: Verdict) -> Self {
        Self {
            case: at + 1,
            name: manifest.cases[at].name.clone(),
            verdict,
            changes: Vec::new(),
            message: String::new(),
            seconds: 0.0,
        }
    }

    /// The changes or the error, in a line.
    pub fn detail(&self) -> String {
        let changes =
            self.changes.iter().map(|c| format!("{} was {}, now {}", c.field.join("."), c.expected, c.found));
        changes.chain((!self.message.is_empty()).then(|| self.message.clone())).collect::<Vec<_>>().join("; ")
    }
}

/// The results of a run, or of one shard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// The cases that do not fail.
    pub passed: usize,
    /// The cases that do.
    pub failed: usize,
    /// Each case, in the manifest's order.
    pub cases: Vec<CaseResult>,
}

impl Results {
    pub(super) fn new(mut cases: Vec<CaseResult>) -> Self {
        cases.sort_by_key(|result| result.case);
        let failed = cases.iter().filter(|result| result.verdict.fails()).count();
        Self { passed: cases.len() - failed, failed, cases }
    }

    /// Joins the shards of one run of `manifest`. A case that none of them ran fails as missing.
    pub fn merge(manifest: &Manifest, shards: Vec<Self>) -> Result<Self> {
        let mut cases: Vec<_> =
            (0..manifest.cases.len()).map(|at| CaseResult::new(at, manifest, Verdict::Missing)).collect();
        for result in shards.into_iter().flat_map(|shard| shard.cases) {
            let slot = cases
                .get_mut(result.case.wrapping_sub(1))
                .filter(|slot| slot.name == result.name && slot.verdict == Verdict::Missing);
            let slot = slot.ok_or_else(|| {
                Error::invalid(format!(
                    "case {} ({}) is in two results, or not in this manifest",
                    result.case, result.name
                ))
            })?;
            *slot = result;
        }
        Ok(Self::new(cases))
    }

    /// Writes JUnit XML.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        // XML 1.0 has no way to write control characters.
        let clean = |text: &str| text.replace(char::is_control, " ");
        let count = |wanted: Verdict| self.cases.iter().filter(|result| result.verdict == wanted).count();
        let counts = [
            self.cases.len(),
            self.failed - count(Verdict::Error),
            count(Verdict::Error),
            count(Verdict::Skipped),
        ]
        .map(|n| n.to_string());
        let counts =
            ["tests", "failures", "errors", "skipped"].into_iter().zip(counts.iter().map(String::as_str));
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
        xml.create_element("testsuite")
            .with_attribute(("name", "gapcert"))
            .with_attributes(counts)
            .write_inner_content(|xml| {
                for result in &self.cases {
                    let (name, time) = (clean(&result.name), format!("{:.3}", result.seconds));
                    let case = xml.create_element("testcase").with_attributes([
                        ("classname", "gapcert"),
                        ("name", &name),
                        ("time", &time),
                    ]);
                    let tag = match result.verdict {
                        Verdict::Pass | Verdict::Updated => {
                            case.write_empty()?;
                            continue;
                        }
                        Verdict::Skipped => "skipped",
                        Verdict::Error => "error",
                        _ => "failure",
                    };
                    case.write_inner_content(|xml| {
                        let element = xml
                            .create_element(tag)
                            .with_attribute(("message", result.verdict.word().as_str()));
                        element.write_text_content(BytesText::new(&clean(&result.detail()))).map(drop)
                    })?;
                }
                Ok(())
            })?;
        writeln!(out)
    }
}
