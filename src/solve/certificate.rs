//! Writing a certificate folder, which appears under its name only once it is whole.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    formats::Source,
    model::{Error, Result},
    problem::{
        Job,
        evidence::{CLAIM_FILE, EVIDENCE_FILE, INPUT_STEMS, PROOF_EXTENSIONS, Step, VERSION},
    },
};

/// A folder of proofs that is removed unless it is kept.
pub(super) struct Draft(TempDir);

impl Draft {
    pub(super) fn temporary() -> Result<Self> {
        tempfile::tempdir().map(Self).map_err(Error::io(&std::env::temp_dir()))
    }

    /// A draft that can be renamed to `folder`. Refuses a folder that may not be replaced.
    pub(super) fn beside(folder: &Path) -> Result<Self> {
        require_replaceable(folder)?;
        let place = resolved(folder)?;
        let parent = place.parent().unwrap_or(&place);
        let draft = fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(".partial-").tempdir_in(parent));
        draft.map(Self).map_err(Error::io(folder))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path().join(name);
        fs::write(&path, bytes).map_err(Error::io(&path))
    }

    pub(super) fn write_evidence(&self, steps: &[Step]) -> Result<()> {
        self.write(EVIDENCE_FILE, &serde_json::to_vec(steps).map_err(std::io::Error::from)?)
    }

    /// Adds the inputs and the claim, and puts the draft in the place of `folder`.
    pub(super) fn keep(
        self,
        folder: &Path,
        job: &Job,
        sources: &[Source],
        mut claim: serde_json::Value,
    ) -> Result<()> {
        for (source, stem) in sources.iter().zip(INPUT_STEMS) {
            let plain = !source.extension.is_empty() && !Source::is_compression(&source.extension);
            self.write(&format!("{stem}.{}", if plain { &source.extension } else { "dat" }), &source.bytes)?;
        }
        claim["version"] = VERSION.into();
        claim["problem"] = serde_json::to_value(job).map_err(std::io::Error::from)?;
        self.write(CLAIM_FILE, format!("{claim:#}\n").as_bytes())?;

        // The earlier certificate moves aside whole, and comes back if the new one cannot take its place.
        let (aside, place) = (Self::beside(folder)?, resolved(folder)?);
        let earlier = aside.path().join("earlier");
        if place.exists() {
            fs::rename(&place, &earlier).map_err(Error::io(folder))?;
        }
        fs::rename(self.path(), &place)
            .inspect_err(|_| _ = fs::rename(&earlier, &place))
            .map_err(Error::io(folder))
    }
}

/// `folder` with links followed, so that a link to a folder stays a link.
fn resolved(folder: &Path) -> Result<PathBuf> {
    if folder.exists() { folder.canonicalize() } else { std::path::absolute(folder) }
        .map_err(Error::io(folder))
}

/// Whether `name` is one that a certificate's files have.
fn is_own_file(name: &str) -> bool {
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    let proof = PROOF_EXTENSIONS.contains(&extension)
        && stem
            .split('-')
            .next()
            .is_some_and(|kind| ["tree", "cover", "conjunction", "miter", "csp", "formula"].contains(&kind))
        && stem.split('-').skip(1).all(|number| number.parse::<u64>().is_ok());
    proof
        || [CLAIM_FILE, EVIDENCE_FILE].contains(&name)
        || INPUT_STEMS.contains(&stem) && !extension.contains('.')
}

/// Only nothing, an empty folder or an earlier certificate may be replaced.
fn require_replaceable(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let entries: Vec<fs::DirEntry> =
        folder.read_dir().and_then(Iterator::collect).map_err(Error::io(folder))?;
    let names: Vec<String> =
        entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let claim: serde_json::Value = fs::read(folder.join(CLAIM_FILE))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let inputs = names
        .iter()
        .filter(|name| name.split('.').next().is_some_and(|stem| INPUT_STEMS.contains(&stem)))
        .count();
    let is_certificate =
        claim["problem"].is_object() && inputs <= 1 + usize::from(claim["problem"]["on"].is_object());
    let foreign = entries
        .iter()
        .zip(&names)
        .find(|(entry, name)| !is_certificate || !is_own_file(name) || !entry.path().is_file());
    foreign.map_or(Ok(()), |(_, name)| {
        Err(Error::invalid(format!(
            "{} holds more than a certificate ({name}), so it is not overwritten; name a new folder",
            folder.display()
        )))
    })
}
