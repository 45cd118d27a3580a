//! Facts by set and shape, shared by all threads.

use std::{hash::BuildHasher, sync::Mutex};

use rustc_hash::FxBuildHasher;

use super::{
    fact::{Cost, Fact, Root, Shape},
    lock,
};

const SHARDS: usize = 64;
/// Words of a record before its set: shape, cost (two), root and lemma.
const HEAD: usize = 5;

/// An open-addressed index into a list of records.
#[derive(Default)]
#[repr(align(64))]
struct Shard {
    /// The low half of a record's hash above its number from 1; 0 is an empty slot.
    slots: Vec<u64>,
    records: Vec<u64>,
    count: usize,
}

/// The cache. Keys are whole sets, so no answer rests on a hash.
pub struct Cache {
    shards: Vec<Mutex<Shard>>,
    records_per_shard: usize,
}

fn pack(shape: Shape) -> u64 {
    u64::from(shape.depth) << 32 | u64::from(shape.leaves)
}

fn hash(shape: u64, set: &[u64]) -> u64 {
    FxBuildHasher.hash_one((shape, set))
}

impl Cache {
    /// A cache of at most `bytes` for sets of `words` words.
    pub fn new(words: usize, bytes: usize) -> Self {
        // A list may have twice the room that it uses, and there are up to four slots a record.
        let record = 8 * (2 * (HEAD + words) + 4);
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        Self { shards, records_per_shard: (bytes / SHARDS / record).clamp(1, 1 << 28) }
    }

    fn shard(&self, hash: u64) -> &Mutex<Shard> {
        &self.shards[(hash >> 40) as usize % SHARDS]
    }

    pub fn get(&self, set: &[u64], shape: Shape) -> Option<Fact> {
        let hash = hash(pack(shape), set);
        let shard = lock(self.shard(hash));
        let record = &shard.records[shard.find(hash, pack(shape), set)?..][..HEAD];
        let root = match record[3] {
            0 => Root::Unknown,
            1 => Root::Leaf,
            split => Root::Split(split as u32, (split >> 32) as u32),
        };
        Some(Fact { cost: Cost::from(record[1]) << 64 | Cost::from(record[2]), root, lemma: record[4] })
    }

    pub fn put(&self, set: &[u64], shape: Shape, fact: &Fact) {
        let root = match fact.root {
            Root::Unknown => 0,
            Root::Leaf => 1,
            Root::Split(test, first) => u64::from(first) << 32 | u64::from(test),
        };
        let head = [pack(shape), (fact.cost >> 64) as u64, fact.cost as u64, root, fact.lemma];
        let hash = hash(head[0], set);
        let mut shard = lock(self.shard(hash));
        if let Some(at) = shard.find(hash, head[0], set) {
            // Another thread may have learnt more meanwhile.
            if (head[1], head[2], root)
                > (shard.records[at + 1], shard.records[at + 2], shard.records[at + 3])
            {
                shard.records[at..][..HEAD].copy_from_slice(&head);
            }
            return;
        }
        if shard.count >= self.records_per_shard {
            shard.forget(HEAD + set.len());
        }
        shard.records.extend(head);
        shard.records.extend(set);
        shard.index(hash);
    }
}

impl Shard {
    /// Where the record starts.
    fn find(&self, hash: u64, shape: u64, set: &[u64]) -> Option<usize> {
        let (mask, stride) = (self.slots.len().checked_sub(1)?, HEAD + set.len());
        let slots = (hash as u32 as usize..).map(|at| self.slots[at & mask]).take_while(|&slot| slot != 0);
        let mut starts = slots
            .filter(|slot| (slot >> 32) as u32 == hash as u32)
            .map(|slot| (slot as u32 as usize - 1) * stride);
        starts.find(|&at| self.records[at] == shape && self.records[at + HEAD..at + stride] == *set)
    }

    /// Indexes the next record.
    fn index(&mut self, hash: u64) {
        self.count += 1;
        if 2 * self.count > self.slots.len() {
            let larger = vec![0; (2 * self.slots.len()).max(16)];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
        }
        self.place(hash << 32 | self.count as u64);
    }

    fn place(&mut self, slot: u64) {
        let (mask, mut at) = (self.slots.len() - 1, (slot >> 32) as usize);
        while self.slots[at & mask] != 0 {
            at += 1;
        }
        self.slots[at & mask] = slot;
    }

    /// Keeps at most half of the records: the deepest, which took longest to learn.
    fn forget(&mut self, stride: usize) {
        let mut shapes: Vec<u64> = self.records.iter().step_by(stride).copied().collect();
        let median = *shapes.select_nth_unstable(self.count / 2).1;
        self.slots.fill(0);
        self.count = 0;
        for at in (0..self.records.len()).step_by(stride) {
            if self.records[at] > median {
                let hash = hash(self.records[at], &self.records[at + HEAD..at + stride]);
                self.records.copy_within(at..at + stride, self.count * stride);
                self.index(hash);
            }
        }
        self.records.truncate(self.count * stride);
    }
}
