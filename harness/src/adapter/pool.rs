//! Lends existing destinations to lanes.
//!
//! Each lane gets an equal share as it opens. So no lane waits for another's destination, and a
//! trace meets the same limit whenever it is replayed.

use crate::Trouble;
use jms_model::vocabulary::Destination;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock};

/// Most traces use no more queues than this, and no more topics.
const USUAL_NEED: usize = 2;

/// The pool of a provider file. It has at least two queues.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    pub queues: Vec<String>,
    pub topics: Vec<String>,
    /// The assumption of that name, in milliseconds.
    pub redelivery_delay: u64,
}

#[derive(Default)]
struct Share {
    queues: Vec<String>,
    topics: Vec<String>,
}

/// Shares of one size.
struct Shelf {
    free: Vec<Share>,
    /// With those that are lent, and without those that were set aside.
    in_use: NonZeroUsize,
}

pub struct Shares {
    for_traces: Mutex<Shelf>,
    for_watchdog: Mutex<Shelf>,
    /// Why the pool can no longer be taken to be empty and ours alone.
    spoilt: OnceLock<Trouble>,
    /// Each reason for that, since each may say where a foreign message went.
    warnings: Mutex<Vec<String>>,
    /// The queues that are lent no more, and why the first of them is not.
    set_aside: Mutex<Option<(String, Vec<String>)>>,
}

impl Shares {
    pub fn new(pool: &Pool, one_lane: bool) -> Self {
        let (watchdogs, queues) = pool.queues.split_at(1);
        let scarcest = [queues.len(), pool.topics.len()].into_iter().filter(|&it| it > 0).min();
        let lanes =
            scarcest.filter(|_| !one_lane).and_then(|it| NonZeroUsize::new(it / USUAL_NEED));
        let lanes = lanes.unwrap_or(NonZeroUsize::MIN);
        let part = |names: &[String], lane| {
            let size = names.len() / lanes;
            names[lane * size..][..size].to_vec()
        };
        let share = |lane| Share { queues: part(queues, lane), topics: part(&pool.topics, lane) };
        let watchdogs = Share { queues: watchdogs.into(), topics: Vec::new() };
        Self {
            for_traces: Shelf { free: (0..lanes.get()).map(share).collect(), in_use: lanes }.into(),
            for_watchdog: Shelf { free: vec![watchdogs], in_use: NonZeroUsize::MIN }.into(),
            spoilt: OnceLock::new(),
            warnings: Mutex::default(),
            set_aside: Mutex::default(),
        }
    }

    pub fn lanes(&self) -> NonZeroUsize {
        self.for_traces.lock().unwrap().in_use
    }

    pub fn for_trace(&self) -> Result<Lease<'_>, Trouble> {
        self.lease(&self.for_traces)
    }

    pub fn for_watchdog(&self) -> Result<Lease<'_>, Trouble> {
        self.lease(&self.for_watchdog)
    }

    fn lease<'a>(&'a self, shelf: &'a Mutex<Shelf>) -> Result<Lease<'a>, Trouble> {
        let free = &mut shelf.lock().unwrap().free;
        self.spoilt.get().cloned().map_or(Ok(()), Err)?;
        let share = free.pop().ok_or(Trouble::LaneLost("the whole pool is in use".into()))?;
        Ok(Lease { shelf, shares: self, share, named: Vec::new(), is_set_aside: false })
    }

    pub fn setback(&self) -> Option<String> {
        let (reason, queues) = self.set_aside.lock().unwrap().clone()?;
        Some(format!("{reason}, so the run went on without {}; purge those", queues.join(", ")))
    }
}

impl Drop for Shares {
    /// A run reports only the trouble that stopped it, and none that comes after its last trace.
    fn drop(&mut self) {
        for warning in self.warnings.get_mut().unwrap() {
            let _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
    }
}

/// A lane's share, which returns to the pool when this is dropped.
pub struct Lease<'a> {
    shelf: &'a Mutex<Shelf>,
    shares: &'a Shares,
    share: Share,
    /// The trace's destinations, in the order of their first use.
    named: Vec<Destination>,
    is_set_aside: bool,
}

impl Lease<'_> {
    /// The real name, or why there is none.
    pub fn name(&mut self, destination: Destination) -> Result<String, String> {
        if !self.named.contains(&destination) {
            self.named.push(destination);
        }
        let (kind, names) = match destination.is_queue() {
            true => ("queues", &self.share.queues),
            false => ("topics", &self.share.topics),
        };
        let earlier = self.named.iter().take_while(|&&it| it != destination);
        let place = earlier.filter(|it| it.is_queue() == destination.is_queue()).count();
        let shortage = || format!("the pool has {} {kind} for each trace", names.len());
        names.get(place).cloned().ok_or_else(shortage)
    }

    /// Ends all lending, since a stray message would be blamed on the provider.
    pub fn spoil(&self, reason: &str) -> Trouble {
        let mut warnings = self.shares.warnings.lock().unwrap();
        if !warnings.iter().any(|it| it == reason) {
            warnings.push(reason.to_owned());
        }
        let trouble = Trouble::Unavailable(format!("the pool cannot be used further: {reason}"));
        self.shares.spoilt.get_or_init(|| trouble.clone());
        trouble
    }

    /// Lends this share no more, since its trace's consumers may still be open and its messages
    /// still there. The others are not touched by that, so lending goes on while there is one.
    pub fn set_aside(&mut self, reason: &str) {
        let mut shelf = self.shelf.lock().unwrap();
        let Some(others) = NonZeroUsize::new(shelf.in_use.get() - 1) else {
            return drop(self.spoil(reason));
        };
        (shelf.in_use, self.is_set_aside) = (others, true);
        let mut set_aside = self.shares.set_aside.lock().unwrap();
        let (_, queues) = set_aside.get_or_insert_with(|| (reason.to_owned(), Vec::new()));
        queues.append(&mut self.share.queues);
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if !self.is_set_aside {
            self.shelf.lock().unwrap().free.push(std::mem::take(&mut self.share));
        }
    }
}
