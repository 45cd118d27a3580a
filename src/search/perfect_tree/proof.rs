//! Records how each core was made, and writes out those that a bound rests on.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{Mutex, MutexGuard},
};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use tempfile::SpooledTempFile;

use super::budget::{ANY, Budget};
use crate::{
    formats::varint,
    model::{Control, Result},
};

pub const HEADER: &[u8] = b"gapcert tree cores 1\n";
/// Bytes of records that are stored and read back together.
const PAGE: usize = if cfg!(test) { 200 } else { 1 << 18 };

/// Every core learned, as its record in the proof. Names count up from 0.
pub struct Log(Mutex<Records>);

struct Records {
    count: u64,
    pairs: FxHashMap<[usize; 2], u64>,
    parts: Vec<u64>,
    /// Records, each followed by its length so that they can be read backwards.
    page: Vec<u8>,
    /// Full pages. They move to disk when they outgrow their share of memory.
    shelf: SpooledTempFile,
    shelved: Vec<Range<u64>>,
    written: FixedBitSet,
    fault: Option<io::Error>,
}

fn numbers(record: &[u8]) -> impl Iterator<Item = u64> {
    let numbers = record.split_inclusive(|&byte| byte < 0x80);
    numbers.map(|bytes| bytes.iter().rev().fold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f)))
}

/// The records of a page, last first.
fn backwards(mut page: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (rest, length) = page.split_last_chunk()?;
        let record;
        (page, record) = rest.split_at(rest.len() - u32::from_le_bytes(*length) as usize);
        Some(record)
    })
}

impl Records {
    fn add(&mut self, fields: impl IntoIterator<Item = u64>) -> u64 {
        if self.page.len() >= PAGE {
            self.shelve();
        }
        let start = self.page.len();
        varint::push(&mut self.page, self.count);
        fields.into_iter().for_each(|field| varint::push(&mut self.page, field));
        let length = (self.page.len() - start) as u32;
        self.page.extend(length.to_le_bytes());
        self.count += 1;
        self.count - 1
    }

    fn shelve(&mut self) {
        let start = self.shelved.last().map_or(0, |page| page.end);
        let stored = self.shelf.seek(SeekFrom::Start(start)).and_then(|_| self.shelf.write_all(&self.page));
        self.fault = self.fault.take().or(stored.err());
        self.shelved.push(start..start + self.page.len() as u64);
        self.page.clear();
    }

    fn load(&mut self, page: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        let Some(range) = self.shelved.get(page) else {
            bytes.clone_from(&self.page);
            return Ok(());
        };
        bytes.resize((range.end - range.start) as usize, 0);
        self.shelf.seek(SeekFrom::Start(range.start))?;
        self.shelf.read_exact(bytes)
    }

    fn pair(&mut self, mut rows: [usize; 2]) -> u64 {
        rows.sort_unstable();
        if let Some(&name) = self.pairs.get(&rows) {
            return name;
        }
        let name = self.add([0, rows[0] as u64, rows[1] as u64]);
        self.pairs.insert(rows, name);
        name
    }
}

impl Log {
    /// A log that holds about `memory` bytes before it turns to a temporary file.
    pub fn new(memory: usize) -> Self {
        Self(Mutex::new(Records {
            count: 0,
            pairs: FxHashMap::default(),
            parts: Vec::new(),
            page: Vec::new(),
            shelf: SpooledTempFile::new(memory),
            shelved: Vec::new(),
            written: FixedBitSet::new(),
            fault: None,
        }))
    }

    fn lock(&self) -> MutexGuard<'_, Records> {
        crate::model::lock(&self.0)
    }

    /// Names the core made of two of the table's rows with different labels.
    pub fn pair(&self, rows: [usize; 2]) -> u64 {
        self.lock().pair(rows)
    }

    /// Names the core made of earlier `cores` and of `pairs`.
    pub fn union(
        &self,
        budget: Budget,
        cores: impl Iterator<Item = u64>,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> u64 {
        let mut records = self.lock();
        let mut parts = std::mem::take(&mut records.parts);
        parts.clear();
        parts.extend(cores.chain(pairs.map(|pair| records.pair(pair))));
        parts.sort_unstable();
        parts.dedup();
        let limits = [budget.leaves, budget.depth].map(|limit| if limit == ANY { 0 } else { limit.into() });
        let steps =
            parts.iter().rev().scan(records.count, |last, &part| Some(std::mem::replace(last, part) - part));
        let name = records.add([parts.len() as u64].into_iter().chain(limits).chain(steps));
        records.parts = parts;
        name
    }

    /// Writes the core `name` and all that it rests on, apart from what is written already.
    /// If the run is stopped first, what it has written is still a valid proof.
    pub fn conclude(&self, name: u64, out: &mut dyn Write, control: &Control) -> Result<()> {
        let records = &mut *self.lock();
        records.fault.take().map_or(Ok(()), Err)?;
        records.written.grow(records.count as usize);
        let (mut needed, mut page) = (FixedBitSet::with_capacity(records.count as usize), Vec::new());
        needed.insert(name as usize);
        // A short log is written even after a stop.
        let brief = records.shelved.len() < 8;
        let proceed = || if brief { Ok(()) } else { control.proceed() };
        let name_of = |record: &[u8]| numbers(record).next().expect("a record starts with its name") as usize;

        for at in (0..=records.shelved.len()).rev() {
            proceed()?;
            records.load(at, &mut page)?;
            for record in backwards(&page) {
                let mut part = name_of(record);
                if needed.contains(part) && !records.written.contains(part) {
                    for step in numbers(record).skip(4) {
                        part -= step as usize;
                        needed.insert(part);
                    }
                }
            }
        }
        for at in 0..=records.shelved.len() {
            proceed()?;
            records.load(at, &mut page)?;
            let is_due =
                |record: &&[u8]| needed.contains(name_of(record)) && !records.written.put(name_of(record));
            let mut due: Vec<_> = backwards(&page).filter(is_due).collect();
            due.reverse();
            out.write_all(&due.concat())?;
        }
        Ok(())
    }
}
