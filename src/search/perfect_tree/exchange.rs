//! What threads tell each other: the cores that they learn, and the roots that they are trying.
//!
//! All threads work on the same subproblem. Each prefers a root that no other has taken, and when
//! none is left it follows another down a level, so the work divides without being handed out.

use std::{
    cell::RefCell,
    hash::BuildHasher,
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use rustc_hash::FxBuildHasher;

use super::{bits::Rows, budget::Budget, cores::Core};

/// Subproblems this far down, or with fewer leaves than this, are too brief to be worth dividing.
const LEVELS: usize = 16;
const LEAVES: u32 = 7;

/// On a cache line of its own, since each has one writer.
#[derive(Default)]
#[repr(align(128))]
struct Claim(AtomicU64);

/// One thread's mailbox, and a hash of the root that it is trying at each level.
#[derive(Default)]
pub struct Post<R> {
    inbox: Mutex<Vec<Core<R>>>,
    claims: [Claim; LEVELS],
}

impl<R> Post<R> {
    pub fn inbox(&self) -> MutexGuard<'_, Vec<Core<R>>> {
        self.inbox.lock().expect("no thread panics while trading")
    }
}

/// One thread's view of all the posts.
pub struct Seat<'a, R> {
    posts: &'a [Post<R>],
    me: usize,
    outbox: RefCell<Vec<Core<R>>>,
}

/// The claims on the roots of one subproblem.
pub struct Claims<'a, R> {
    seat: &'a Seat<'a, R>,
    level: usize,
    subproblem: u64,
}

impl<'a, R: Rows> Seat<'a, R> {
    pub fn new(posts: &'a [Post<R>], me: usize) -> Self {
        Self { posts, me, outbox: RefCell::default() }
    }

    fn others(&self) -> impl Iterator<Item = &Post<R>> {
        self.posts[..self.me].iter().chain(&self.posts[self.me + 1..])
    }

    pub fn share(&self, core: &Core<R>) {
        self.outbox.borrow_mut().push(core.clone());
    }

    /// Sends the cores shared since the last call, and adds those from other threads to `received`.
    pub fn trade(&self, received: &mut Vec<Core<R>>) {
        let mut outbox = self.outbox.borrow_mut();
        if !outbox.is_empty() {
            self.others().for_each(|post| post.inbox().extend_from_slice(&outbox));
            outbox.clear();
        }
        received.append(&mut self.posts[self.me].inbox());
    }

    #[inline(always)]
    pub fn claims(&self, level: usize, rows: &R, budget: Budget) -> Option<Claims<'_, R>> {
        (level < LEVELS && budget.leaves >= LEAVES).then(|| Claims {
            seat: self,
            level,
            subproblem: FxBuildHasher.hash_one((rows, budget)),
        })
    }
}

impl<R: Rows> Claims<'_, R> {
    /// A collision only changes the order of work.
    fn key(&self, size: usize, lane: usize) -> u64 {
        self.subproblem ^ (size as u64) << 32 ^ lane as u64
    }

    pub fn taken(&self, size: usize, lane: usize) -> bool {
        self.seat.others().any(|post| post.claims[self.level].0.load(Relaxed) == self.key(size, lane))
    }

    pub fn take(&self, size: usize, lane: usize) {
        self.seat.posts[self.seat.me].claims[self.level].0.store(self.key(size, lane), Relaxed);
    }
}
