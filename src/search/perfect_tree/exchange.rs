//! What threads tell each other: the cores that they learn, and the roots that they are trying.
//!
//! All threads work on the same subproblem. Each prefers a root that no other has taken, and when
//! none is left it follows another down a level, so the work divides without being handed out.

use std::{
    cell::RefCell,
    hash::BuildHasher,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use rustc_hash::FxBuildHasher;

use super::{bits::Rows, budget::Budget, cores::Core, knob};

/// Subproblems this far down are too brief to be worth dividing.
const LEVELS: usize = 16;

/// On a cache line of its own, since each has one writer.
#[derive(Default)]
#[repr(align(128))]
struct Claim(AtomicU64);

/// One thread's mailbox, and a hash of the root that it is trying at each level.
pub struct Post<R> {
    inbox: Mutex<Vec<Core<R>>>,
    claims: [Claim; LEVELS],
}

impl<R> Default for Post<R> {
    fn default() -> Self {
        Self { inbox: Mutex::default(), claims: Default::default() }
    }
}

impl<R> Post<R> {
    /// The cores that were never collected.
    pub fn into_mail(self) -> Vec<Core<R>> {
        self.inbox.into_inner().expect("no thread panics while trading")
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
        if core.budget.leaves as usize >= knob(21, 2) {
            self.outbox.borrow_mut().push(core.clone());
        }
    }

    /// Sends the cores shared since the last call, and adds those from other threads to `received`.
    pub fn trade(&self, received: &mut Vec<Core<R>>) {
        let mut outbox = self.outbox.borrow_mut();
        let open = |post: &'a Post<R>| post.inbox.lock().expect("no thread panics while trading");
        for (_, post) in self.posts.iter().enumerate().filter(|&(at, _)| at != self.me && !outbox.is_empty())
        {
            open(post).extend_from_slice(&outbox);
        }
        outbox.clear();
        received.append(&mut open(&self.posts[self.me]));
    }

    #[inline(always)]
    pub fn claims(&self, level: usize, rows: &R, budget: Budget) -> Option<Claims<'_, R>> {
        (level < LEVELS && budget.leaves as usize >= knob(22, 6)).then(|| Claims {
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
