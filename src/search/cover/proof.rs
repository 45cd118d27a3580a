//! Writing proofs, in the format of `docs/cover-search.md`.

use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::{
    formats::varint,
    model::{Error, Result},
};

/// The kinds of step.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Step {
    Clique = b'c',
    Unconfined = b'u',
    Funnel = b'f',
    Twins = b't',
    Desk = b'd',
    Part = b'p',
    Branch = b'b',
    Leaf = b'l',
    Sat = b's',
}

/// Steps on their way to a file. It stays empty when no proof is wanted.
pub struct Log {
    pub wanted: bool,
    pub bytes: Vec<u8>,
}

impl Log {
    pub fn new(wanted: bool) -> Self {
        Self { wanted, bytes: Vec::new() }
    }

    #[inline(always)]
    pub fn step(&mut self, step: Step) -> &mut Self {
        self.number(step as usize)
    }

    #[inline(always)]
    pub fn number(&mut self, number: usize) -> &mut Self {
        if self.wanted {
            varint::push(&mut self.bytes, number as u64);
        }
        self
    }

    pub fn list(&mut self, vertices: &[u32]) {
        self.number(vertices.len());
        vertices.iter().for_each(|&v| _ = self.number(v as usize));
    }
}

/// All files of a proof, if one is wanted.
pub struct Proof<'a> {
    /// The steps that have not reached the main file yet.
    pub log: Log,
    /// The folder and the main file.
    files: Option<(&'a Path, BufWriter<File>)>,
    rival_runs: usize,
}

const MAIN_FILE: &str = "cover.proof";

impl<'a> Proof<'a> {
    pub fn create(folder: Option<&'a Path>) -> Result<Self> {
        let mut proof = Self { log: Log::new(folder.is_some()), files: None, rival_runs: 0 };
        if let Some(folder) = folder {
            let path = folder.join(MAIN_FILE);
            proof.files = Some((folder, BufWriter::new(File::create(&path).map_err(Error::io(&path))?)));
            proof.log.bytes.extend(b"gapcert cover proof 1\n");
        }
        Ok(proof)
    }

    /// Writes the log, and then whatever `more` writes.
    fn write(&mut self, more: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let Some((folder, out)) = &mut self.files else { return Ok(()) };
        let written = out.write_all(&self.log.bytes).and_then(|()| more(out));
        self.log.bytes.clear();
        written.map_err(|error| Error::io(&folder.join(MAIN_FILE))(error))
    }

    /// Moves the log out of memory.
    pub fn drain(&mut self) -> Result<()> {
        self.write(|_| Ok(()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.write(Write::flush)
    }

    /// A place for a tree that may or may not become part of the proof.
    pub fn spool(&self) -> Option<Spool<'a>> {
        let &(folder, _) = self.files.as_ref()?;
        Some(Spool { folder, strands: Vec::new(), held: 0, file: None, stored: 0 })
    }

    pub fn append(&mut self, tree: Spool) -> Result<()> {
        self.write(|out| tree.unwind(out))
    }

    /// The number and the stem of files for a run of the rival.
    pub fn next_rival(&mut self) -> (usize, Option<PathBuf>) {
        self.rival_runs += 1;
        (self.rival_runs, self.rival_stem(self.rival_runs))
    }

    fn rival_stem(&self, run: usize) -> Option<PathBuf> {
        Some(self.files.as_ref()?.0.join(format!("cover-{run}")))
    }

    /// Deletes the files of a run whose bound is not used.
    pub fn forget_rival(&self, run: usize) -> Result<()> {
        let Some(stem) = self.rival_stem(run) else { return Ok(()) };
        for path in ["opb", "pbp"].map(|extension| stem.with_extension(extension)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io(&path)(error)),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Bytes of a branch tree that stay in memory; the rest goes to a temporary file.
pub const HELD: usize = 1 << 20;

enum Piece {
    Held(Vec<u8>),
    Stored { start: u64, length: u64 },
    Strand(usize),
}

/// A branch tree whose subtrees are written in any order, each as a numbered strand. Strand 0 is the root.
pub struct Spool<'a> {
    folder: &'a Path,
    strands: Vec<Vec<Piece>>,
    held: usize,
    file: Option<File>,
    stored: u64,
}

impl Spool<'_> {
    fn pieces(&mut self, strand: usize) -> &mut Vec<Piece> {
        self.strands.resize_with(self.strands.len().max(strand + 1), Vec::new);
        &mut self.strands[strand]
    }

    /// Continues `strand` with `bytes`.
    pub fn append(&mut self, strand: usize, bytes: &[u8]) -> Result<()> {
        if self.held + bytes.len() <= HELD {
            self.held += bytes.len();
            self.pieces(strand).push(Piece::Held(bytes.to_vec()));
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile_in(self.folder).map_err(Error::io(self.folder))?),
        };
        file.write_all(bytes).map_err(Error::io(self.folder))?;
        let (at, added) = (self.stored, bytes.len() as u64);
        self.stored += added;
        match self.pieces(strand).last_mut() {
            Some(Piece::Stored { start, length }) if *start + *length == at => *length += added,
            _ => self.pieces(strand).push(Piece::Stored { start: at, length: added }),
        }
        Ok(())
    }

    /// Continues `strand` with all of `other`.
    pub fn append_strand(&mut self, strand: usize, other: usize) {
        self.pieces(strand).push(Piece::Strand(other));
    }

    /// Writes the whole tree in order.
    fn unwind(mut self, out: &mut impl Write) -> io::Result<()> {
        let mut pending = vec![Piece::Strand(0)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Held(bytes) => out.write_all(&bytes)?,
                Piece::Strand(strand) => pending.extend(self.pieces(strand).drain(..).rev()),
                Piece::Stored { start, length } => {
                    let mut file = self.file.as_ref().expect("storing a piece makes the file");
                    file.seek(SeekFrom::Start(start))?;
                    io::copy(&mut file.take(length), out)?;
                }
            }
        }
        Ok(())
    }
}
