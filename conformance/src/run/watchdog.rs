//! Tells a lost message from a provider that has stopped answering anyone.

use super::gate::Gate;
use jms_harness::{Lane, Trouble};
use jms_model::vocabulary::*;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const PAUSE_BETWEEN_PROBES: Duration = Duration::from_millis(100);

/// A probe that takes longer than this shows a stall. Shorter silences are not questioned.
const SLOWEST_PROBE: Duration = Duration::from_secs(1);

/// A probe that waits no longer than this for its turn shows a provider with room to spare.
const ROOMY_MICROS: u64 = 20_000;

/// Counts the time during which the provider answered a lane that does nothing but probe it.
pub struct Watchdog {
    needed: bool,
    responsive_millis: AtomicU64,
    /// The round trip of the quickest probe, and an average that favours the latest, in microseconds.
    quickest: AtomicU64,
    lately: AtomicU64,
}

impl Watchdog {
    pub fn new(needed: bool) -> Self {
        let (quickest, lately) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
        Self { needed, responsive_millis: AtomicU64::new(0), quickest, lately }
    }

    pub fn responsive_millis(&self) -> u64 {
        self.responsive_millis.load(Ordering::Relaxed)
    }

    /// Whether the provider answers nearly as fast as it can, so that more work would slow nothing.
    pub fn has_room(&self) -> bool {
        let quickest = self.quickest.load(Ordering::Relaxed);
        self.lately.load(Ordering::Relaxed)
            < quickest.saturating_mul(2).saturating_add(ROOMY_MICROS)
    }

    fn note_round_trip(&self, took: Duration) {
        let micros = took.as_micros() as u64;
        self.quickest.fetch_min(micros, Ordering::Relaxed);
        self.lately
            .store((2 * self.lately.load(Ordering::Relaxed) + micros) / 3, Ordering::Relaxed);
    }

    /// Whether the provider was unresponsive for most of a wait that began at the count `before`.
    pub fn stalled(&self, before: u64, took: u64) -> bool {
        let questioned = self.needed && u128::from(took) > SLOWEST_PROBE.as_millis();
        questioned && self.responsive_millis() - before < took / 2
    }

    pub fn watching<'a, T>(
        &self,
        gate: &Gate,
        open_lane: impl Fn() -> Result<Box<dyn Lane + 'a>, Trouble> + Send,
        work: impl FnOnce() -> T,
    ) -> T {
        if !self.needed {
            return work();
        }
        std::thread::scope(|scope| {
            let (_working, finished) = channel();
            scope.spawn(move || {
                while goes_on(&finished) {
                    let Some(_pass) = gate.slip_in() else { continue };
                    // Trouble earns no credit, and the lanes that do the work will report it.
                    let _ =
                        open_lane().and_then(|mut lane| self.probe(&mut *lane, gate, &finished));
                }
            });
            work()
        })
    }

    /// A PERSISTENT send is the one call that no client can answer without its broker.
    fn probe(
        &self,
        lane: &mut dyn Lane,
        gate: &Gate,
        finished: &Receiver<()>,
    ) -> Result<(), Trouble> {
        let (connection, session) = (ConnectionId(1), SessionId(1));
        let (producer, consumer, queue) = (ProducerId(1), ConsumerId(1), QueueId(1).into());
        let mode = Some(SessionMode::Auto);
        for call in [
            Call::connect(connection),
            Call::Start { connection },
            Call::CreateSession { connection, session, mode, ignored_mode: None },
            Call::CreateProducer { session, producer, destination: Some(queue) },
            Call::consumer(session, consumer, queue),
        ] {
            if lane.call(&call)? != Outcome::Ok {
                return Ok(());
            }
        }
        for message in (1..).map(MessageId) {
            let began = Instant::now();
            if !goes_on(finished) || gate.is_wanted() {
                break;
            }
            let sent = Instant::now();
            lane.call(&Call::send(producer, message, None))?;
            self.note_round_trip(sent.elapsed());
            lane.call(&Call::Receive { consumer, wait: 200 })?;
            let took = began.elapsed();
            if took < SLOWEST_PROBE {
                self.responsive_millis.fetch_add(took.as_millis() as u64, Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

fn goes_on(finished: &Receiver<()>) -> bool {
    finished.recv_timeout(PAUSE_BETWEEN_PROBES) == Err(RecvTimeoutError::Timeout)
}
