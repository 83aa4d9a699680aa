//! Scoped threads with room for deeply nested documents.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use rustix::process::{Resource, getrlimit};

use crate::once::lock;

/// Values may nest 500 deep, and are walked recursively. Untouched stack costs no memory.
const STACK_BYTES: usize = 16 << 20;

/// How many threads to use for work that mostly waits for a server.
pub const WAITING: usize = 16;

/// Stacks do count against a cap on address space (`ulimit -v`), of which helpers get an eighth.
static HELPERS: LazyLock<Slots> = LazyLock::new(|| {
    let cap = getrlimit(Resource::As).current;
    let cap = cap.and_then(|bytes| usize::try_from(bytes).ok());
    Slots::new(cap.unwrap_or(usize::MAX) / 8 / STACK_BYTES)
});

pub fn cpus() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Work that runs beside its caller.
pub struct Task<'scope, T>(ScopedJoinHandle<'scope, T>);

impl<T> Task<'_, T> {
    /// Waits for the result. A panic continues in the caller.
    pub fn join(self) -> T {
        self.0
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Task<'scope, T> {
    let thread = builder().spawn_scoped(scope, work);
    Task(thread.expect("the operating system should start a thread"))
}

/// Runs `work` on the caller's thread and on others, up to `threads` in all. There may be fewer,
/// so each must be able to finish the job alone.
pub fn together<R: Send>(threads: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let start_helper = |_| {
            let slot = HELPERS.try_acquire()?;
            let work = &work;
            let help = move || {
                let _slot = slot;
                work()
            };
            builder().spawn_scoped(scope, help).ok().map(Task)
        };
        let helpers: Vec<_> = (1..threads).map_while(start_helper).collect();
        let mut results = vec![work()];
        results.extend(helpers.into_iter().map(Task::join));
        results
    })
}

fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// Applies `work` to every item on up to `threads` threads, and keeps the items' order.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return done;
            };
            done.push((index, work(item)));
        }
    };
    let shares = together(threads.min(items.len()), take_items);
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Bounds how many threads do something at once.
pub struct Slots {
    free: Mutex<usize>,
    freed: Condvar,
}

/// Gives its slot back when it is dropped.
pub struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self {
            free: Mutex::new(count),
            freed: Condvar::new(),
        }
    }

    pub fn acquire(&self) -> Slot<'_> {
        let waited = self.freed.wait_while(lock(&self.free), |free| *free == 0);
        *waited.unwrap_or_else(PoisonError::into_inner) -= 1;
        Slot(self)
    }

    fn try_acquire(&self) -> Option<Slot<'_>> {
        let mut free = lock(&self.free);
        *free = free.checked_sub(1)?;
        Some(Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.freed.notify_one();
    }
}
