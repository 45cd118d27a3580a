//! Writing proofs, in the format of `docs/cover-search.md`.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::model::{Error, Result};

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
    pub fn number(&mut self, mut number: usize) -> &mut Self {
        if self.wanted {
            while number >= 128 {
                self.bytes.push(number as u8 | 128);
                number >>= 7;
            }
            self.bytes.push(number as u8);
        }
        self
    }

    pub fn list(&mut self, vertices: &[u32]) {
        self.number(vertices.len());
        vertices.iter().for_each(|&v| _ = self.number(v as usize));
    }
}

/// The proof's main file.
pub struct ProofFile {
    path: PathBuf,
    out: BufWriter<File>,
}

impl ProofFile {
    pub fn create(folder: &Path) -> Result<Self> {
        let path = folder.join("cover.proof");
        let out = BufWriter::new(File::create(&path).map_err(Error::io(&path))?);
        let mut file = Self { path, out };
        file.write(b"gapcert cover proof 1\n")?;
        Ok(file)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.write_all(bytes).map_err(Error::io(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.out.flush().map_err(Error::io(&self.path))
    }
}

/// Bytes of a branch tree that stay in memory; the rest goes to a temporary file.
const HELD: usize = 1 << 20;

enum Piece {
    Held(Vec<u8>),
    Stored { start: u64, length: u64 },
    Thread(usize),
}

/// A branch tree whose subtrees are written in any order, each as a numbered thread. Thread 0 is the root.
pub struct Spool<'a> {
    folder: &'a Path,
    threads: Vec<Vec<Piece>>,
    held: usize,
    file: Option<File>,
    stored: u64,
}

impl<'a> Spool<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, threads: Vec::new(), held: 0, file: None, stored: 0 }
    }

    fn pieces(&mut self, thread: usize) -> &mut Vec<Piece> {
        self.threads.resize_with(self.threads.len().max(thread + 1), Vec::new);
        &mut self.threads[thread]
    }

    /// Continues `thread` with `bytes`.
    pub fn append(&mut self, thread: usize, bytes: &[u8]) -> Result<()> {
        if self.held + bytes.len() <= HELD {
            self.held += bytes.len();
            self.pieces(thread).push(Piece::Held(bytes.to_vec()));
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile_in(self.folder).map_err(Error::io(self.folder))?),
        };
        file.write_all(bytes).map_err(Error::io(self.folder))?;
        let (at, added) = (self.stored, bytes.len() as u64);
        self.stored += added;
        match self.pieces(thread).last_mut() {
            Some(Piece::Stored { start, length }) if *start + *length == at => *length += added,
            _ => self.pieces(thread).push(Piece::Stored { start: at, length: added }),
        }
        Ok(())
    }

    /// Continues `thread` with all of `other`.
    pub fn append_thread(&mut self, thread: usize, other: usize) {
        self.pieces(thread).push(Piece::Thread(other));
    }

    /// Writes the whole tree in order.
    pub fn unwind(mut self, proof: &mut ProofFile) -> Result<()> {
        let mut pending = vec![Piece::Thread(0)];
        while let Some(piece) = pending.pop() {
            match (piece, &mut self.file) {
                (Piece::Held(bytes), _) => proof.write(&bytes)?,
                (Piece::Thread(thread), _) => pending.extend(self.pieces(thread).drain(..).rev()),
                (Piece::Stored { start, length }, Some(file)) => {
                    file.seek(SeekFrom::Start(start))
                        .and_then(|_| io::copy(&mut file.take(length), &mut proof.out))
                        .map_err(Error::io(&proof.path))?;
                }
                (Piece::Stored { .. }, None) => unreachable!("storing a piece makes the file"),
            }
        }
        Ok(())
    }
}
