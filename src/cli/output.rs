//! Standard output and result files.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use gapcert::{
    Error, Result,
    formats::{draw, source::Draft, tree_json, write_file},
    model::NamedTree,
};

/// Writes to `path`, whole or not at all, or to standard output. A closed pipe is no error.
pub fn write(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if let Some(path) = path.filter(|path| *path != Path::new("-")) {
        return write_file(path, write);
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(Error::Io { source, .. }) => Err(Error::Io { file: "standard output".into(), source }),
        written => written,
    }
}

/// Writes `text` as whole lines.
pub fn write_text(path: Option<&Path>, text: impl ToString) -> Result<()> {
    write(path, |out| Ok(writeln!(out, "{}", text.to_string().trim_end())?))
}

pub fn print(text: impl ToString) -> Result<()> {
    write_text(None, text)
}

/// For options that name a result file: finds out before the work, not after, that it cannot be written.
pub fn writable(name: &str) -> Result<PathBuf> {
    if name != "-" {
        Draft::new(Path::new(name))?;
    }
    Ok(name.into())
}

/// A file for a tree, whose extension says its format.
#[derive(Clone, Debug)]
pub struct TreeFile(PathBuf, String);

impl std::str::FromStr for TreeFile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !["json", "dot", "gv", "svg", "txt"].contains(&extension.as_str()) {
            return Err(Error::invalid("the name must end in .json, .dot, .svg or .txt"));
        }
        Ok(Self(writable(name)?, extension))
    }
}

/// Saves a tree, with the rows that reach each node, to each of `files`.
pub fn save_tree(
    files: &[TreeFile],
    tree: impl FnOnce() -> Option<(NamedTree, Option<Vec<u64>>)>,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let Some((tree, counts)) = tree() else {
        log::warn!("there is no tree to save, so {} is not written", files[0].0.display());
        return Ok(());
    };
    files.iter().try_for_each(|TreeFile(path, extension)| match extension.as_str() {
        "json" => write(Some(path), |out| tree_json::write(out, &tree)),
        "svg" => write_text(Some(path), draw::svg(&tree, counts.as_deref())),
        "txt" => write_text(Some(path), draw::text(&tree, counts.as_deref())),
        _ => write_text(Some(path), draw::dot(&tree, counts.as_deref())),
    })
}
