//! Opening inputs, and writing outputs whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use crate::model::{Control, Error, Result, limits};

const COMPRESSED: [&str; 3] = ["gz", "xz", "bz2"];

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A stream of `path`, decompressed as its extension says. `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(Error::io(path))?;
    Ok(match extension(path).as_str() {
        "gz" => Box::new(flate2::read::MultiGzDecoder::new(file)),
        "xz" => Box::new(liblzma::read::XzDecoder::new_multi_decoder(file)),
        "bz2" => Box::new(bzip2::read::MultiBzDecoder::new(file)),
        _ => Box::new(file),
    })
}

/// An input held in memory, decompressed.
#[derive(Clone, Debug)]
pub struct Source {
    /// The name to use in messages.
    pub name: String,
    /// The extension in lower case, without that of any compression; it may be empty.
    pub extension: String,
    /// The contents.
    pub bytes: Vec<u8>,
}

impl Source {
    /// Contents that are already in memory; `name` gives the extension.
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let path = Path::new(name);
        let plain = if Self::is_compression(&extension(path)) { &path.with_extension("") } else { path };
        Self { name: name.into(), extension: extension(plain), bytes: bytes.into() }
    }

    /// Whether a file with this extension is read as compressed.
    pub fn is_compression(extension: &str) -> bool {
        COMPRESSED.contains(&extension)
    }

    /// Reads `path` as [`open`] does.
    pub fn read(path: impl AsRef<Path>, control: &Control) -> Result<Self> {
        let path = path.as_ref();
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        let (mut stream, mut source) = (open(path)?, Self::new(&name, []));
        let mut size = path.metadata().map_or(0, |file| file.len());
        while size <= limits::INPUT_BYTES {
            let read = stream.by_ref().take(PIECE).read_to_end(&mut source.bytes).map_err(Error::io(path))?;
            if (read as u64) < PIECE {
                return Ok(source);
            }
            control.proceed()?;
            size = source.bytes.len() as u64;
        }
        Err(Error::TooLarge(format!("{name} holds more than the limit of {} bytes", limits::INPUT_BYTES)))
    }

    /// A fault at `line` (from 1), or in the file as a whole.
    pub fn fault(&self, line: impl Into<Option<usize>>, message: impl Into<String>) -> Error {
        Error::Input { file: self.name.clone(), line: line.into(), message: message.into() }
    }
}

/// Bytes read between two looks at the clock.
const PIECE: u64 = 4 << 20;

/// A file that appears under its name only when it is kept, so that a failure leaves what was there before.
pub struct Draft {
    path: PathBuf,
    /// A device or a pipe cannot be replaced, so it has no temporary file and is written in place.
    temporary: Option<tempfile::NamedTempFile>,
}

impl Draft {
    /// Starts a file that is to become `path`. A link stays a link.
    pub fn new(path: &Path) -> Result<Self> {
        let start = || {
            let existing = path.metadata().ok();
            if existing.as_ref().is_some_and(|file| file.is_dir()) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if existing.as_ref().is_some_and(|file| !file.is_file()) {
                return Ok(Self { path: path.into(), temporary: None });
            }
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().unwrap_or(&path);
            let temporary = tempfile::Builder::new()
                .prefix(".partial-")
                .make_in(folder, |name| File::create_new(name))?;
            existing
                .into_iter()
                .try_for_each(|old| temporary.as_file().set_permissions(old.permissions()))?;
            Ok(Self { path, temporary: Some(temporary) })
        };
        start().map_err(Error::io(path))
    }

    /// A handle to write to.
    pub fn file(&self) -> Result<File> {
        let file = self.temporary.as_ref().map(|temporary| temporary.as_file().try_clone());
        file.unwrap_or_else(|| File::options().write(true).open(&self.path)).map_err(Error::io(&self.path))
    }

    /// Gives the file its name.
    pub fn keep(self) -> Result<()> {
        let kept = self.temporary.map(|temporary| temporary.persist(&self.path)).transpose();
        kept.map(drop).map_err(|error| Error::io(&self.path)(error.error))
    }
}

/// Writes `path` whole or not at all.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let draft = Draft::new(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.file()?);
    write(&mut out).and_then(|()| Ok(out.flush()?)).map_err(|error| match error {
        Error::Io { source, .. } => Error::io(path)(source),
        other => other,
    })?;
    draft.keep()
}
