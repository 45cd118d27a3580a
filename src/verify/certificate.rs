//! Checking a certificate folder.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::Replay;
use crate::{
    formats::Source,
    model::{Control, Error, Result},
    problem::{
        Input, Job, Report,
        evidence::{CLAIM_FILE, EVIDENCE_FILE, INPUT_STEMS, VERSION},
    },
};

/// What a certificate proves.
#[derive(Clone, Debug)]
pub struct Verified {
    /// The question.
    pub job: Job,
    /// The input file.
    pub source: Source,
    /// The input, as it was read.
    pub input: Input,
    /// The answer, worked out afresh from the checked evidence.
    pub report: Report,
}

/// Checks the certificate in `folder`, using no solver. With `input`, that file takes the place of the
/// stored one, so the claim is accepted only if it is proved for that file.
///
/// A false or damaged certificate gives [`Error::Rejected`].
pub fn verify(folder: &Path, input: Option<Source>, control: &Control) -> Result<Verified> {
    let claim_path = folder.join(CLAIM_FILE);
    claim_path.metadata().map_err(Error::io(&claim_path))?;
    check(folder, input, control).map_err(|error| match error {
        Error::Interrupted | Error::Rejected(_) => error,
        Error::Internal(reason) => Error::Rejected(reason),
        other => Error::Rejected(other.to_string()),
    })
}

fn read_json<T: DeserializeOwned>(path: &Path, control: &Control) -> Result<T> {
    let source = Source::read(path, control)?;
    serde_json::from_slice(&source.bytes).map_err(|error| source.fault(None, error.to_string()))
}

fn check(folder: &Path, input: Option<Source>, control: &Control) -> Result<Verified> {
    let mut claim: serde_json::Map<String, Json> = read_json(&folder.join(CLAIM_FILE), control)?;
    if claim.remove("version") != Some(VERSION.into()) {
        return Err(Error::rejected(format!(
            "{CLAIM_FILE} is not of format version {VERSION}, which this release reads"
        )));
    }
    let job = serde_json::from_value(claim.remove("problem").unwrap_or_default());
    let job: Job =
        job.map_err(|error| Error::rejected(format!("{CLAIM_FILE} does not state a problem: {error}")))?;

    let files: Vec<_> = folder
        .read_dir()
        .and_then(|files| files.map(|file| Ok(file?.path())).collect())
        .map_err(Error::io(folder))?;
    let mut sources = Vec::from_iter(input);
    for stem in &INPUT_STEMS[sources.len()..] {
        match files.iter().filter(|path| path.file_stem().is_some_and(|own| own == *stem)).collect::<Vec<_>>()
            [..]
        {
            [] => break,
            [path] => sources.push(Source::read(path, control)?),
            _ => return Err(Error::rejected(format!("there is more than one {stem} file"))),
        }
    }
    let input = job.read(&sources, control)?;
    let steps = read_json(&folder.join(EVIDENCE_FILE), control)?;
    let report = Replay::run(steps, folder, control, |prover| job.answer(&input, prover))?;
    match difference(&claim.into(), &report.json(&input), "") {
        Some(difference) => Err(Error::Rejected(difference)),
        None => Ok(Verified { job, source: sources.swap_remove(0), input, report }),
    }
}

/// The first field in which the claim is not what is proved, in words.
fn difference(claimed: &Json, proved: &Json, field: &str) -> Option<String> {
    if let (Json::Object(ours), Json::Object(theirs)) = (proved, claimed) {
        let inner = |key: &String| difference(&claimed[key], &proved[key], &format!("{field}.{key}"));
        return ours.keys().chain(theirs.keys()).find_map(inner);
    }
    let brief = |value: &Json| value.to_string().chars().take(60).collect::<String>();
    (claimed != proved).then(|| {
        format!(
            "{CLAIM_FILE} has {} = {}, but the evidence shows {}",
            &field[1..],
            brief(claimed),
            brief(proved)
        )
    })
}
