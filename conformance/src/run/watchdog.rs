//! Tells a lost message from a provider that has stopped answering anyone.

use super::rendezvous::Rendezvous;
use jms_harness::{IsUnwanted, Lane, Trouble};
use jms_model::vocabulary::*;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const PAUSE_BETWEEN_PROBES: Duration = Duration::from_millis(100);

/// A probe that takes longer than this shows a stall. Shorter silences are not questioned.
const SLOWEST_PROBE: Duration = Duration::from_secs(1);

const PRODUCER: ProducerId = ProducerId(1);
const CONSUMER: ConsumerId = ConsumerId(1);

/// Counts the time during which the provider answered a lane that does nothing but probe it.
pub struct Watchdog {
    needed: bool,
    responsive_millis: AtomicU64,
    unanswered_since: Mutex<Option<Instant>>,
    /// How often it was asked to begin afresh, and the last of those that the provider has served.
    renewals: AtomicU64,
    served: AtomicU64,
}

impl Watchdog {
    pub fn new(needed: bool) -> Self {
        let (responsive_millis, unanswered_since, renewals, served) = Default::default();
        Self { needed, responsive_millis, unanswered_since, renewals, served }
    }

    fn unanswered(&self) -> MutexGuard<'_, Option<Instant>> {
        self.unanswered_since.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// When it made its first call since the broker last answered, or was restarted.
    pub fn unanswered_since(&self) -> Option<Instant> {
        *self.unanswered()
    }

    pub fn note_answer(&self) {
        *self.unanswered() = None;
    }

    pub fn responsive_millis(&self) -> u64 {
        self.responsive_millis.load(Ordering::Relaxed)
    }

    /// Whether the provider was unresponsive for most of a wait that began at the count `before`.
    pub fn stalled(&self, before: u64, took: u64) -> bool {
        let questioned = self.needed && u128::from(took) > SLOWEST_PROBE.as_millis();
        questioned && self.responsive_millis() - before < took / 2
    }

    /// Whether the provider serves a new connection within the deadline. A deadlock in a broker can
    /// spare the old ones, and a call that it holds up says nothing of its own trace.
    pub fn serves_anew(&self, deadline: Duration, is_unwanted: impl Fn() -> bool) -> bool {
        // A short deadline would be spent on the watchdog's own pauses.
        let (asked, deadline) = (Instant::now(), deadline.max(SLOWEST_PROBE));
        let is_given_up = || {
            self.unanswered_since().is_some_and(|it| it.elapsed() >= deadline)
                || asked.elapsed() >= 2 * deadline
                || is_unwanted()
        };
        let renewal = self.renewals.fetch_add(1, Ordering::Relaxed) + 1;
        let is_served = || !self.needed || self.served.load(Ordering::Relaxed) >= renewal;
        while !is_served() && !is_given_up() {
            std::thread::sleep(PAUSE_BETWEEN_PROBES);
        }
        is_served()
    }

    pub fn watching<'a, T>(
        &self,
        rendezvous: &Rendezvous,
        open_lane: impl Fn() -> Result<Box<dyn Lane + 'a>, Trouble> + Send,
        is_out: impl Fn() -> bool + Send,
        work: impl FnOnce() -> T,
    ) -> T {
        if !self.needed {
            return work();
        }
        std::thread::scope(|scope| {
            let (_working, finished) = channel();
            scope.spawn(move || {
                while goes_on(&finished) {
                    let Some(_pass) = rendezvous.slip_in() else { continue };
                    // A call that hangs must hold up neither the restart nor the end of the run.
                    let is_unwanted = || {
                        let is_over = finished.try_recv() == Err(TryRecvError::Disconnected);
                        is_out() && (is_over || rendezvous.is_wanted())
                    };
                    // Trouble earns no credit, and the lanes that do the work will report it.
                    let _ = open_lane().and_then(|mut lane| {
                        self.probe(&mut *lane, rendezvous, &finished, &is_unwanted)
                    });
                }
            });
            work()
        })
    }

    /// A PERSISTENT send is the one call that no client can answer without its broker.
    fn probe(
        &self,
        lane: &mut dyn Lane,
        rendezvous: &Rendezvous,
        finished: &Receiver<()>,
        is_unwanted: IsUnwanted,
    ) -> Result<(), Trouble> {
        let mut ask = |call: &Call| {
            let began = Instant::now();
            self.unanswered().get_or_insert(began);
            let answer = lane.call_unless(call, is_unwanted);
            let is_answered = match answer {
                Ok(Outcome::Ok) => matches!(call, Call::Send(_)),
                Ok(Outcome::Hung) => false,
                // A slow failure may be the client's own timeout.
                _ => began.elapsed() < SLOWEST_PROBE && !is_unwanted(),
            };
            is_answered.then(|| self.note_answer());
            answer
        };
        let renewal = self.renewals.load(Ordering::Relaxed);
        for call in setup() {
            if ask(&call)? != Outcome::Ok {
                return Ok(());
            }
        }
        for message in (1..).map(MessageId) {
            let began = Instant::now();
            if !goes_on(finished) || rendezvous.is_wanted() {
                break;
            }
            if ask(&Call::send(PRODUCER, message, None))? != Outcome::Ok {
                break;
            }
            self.served.store(renewal, Ordering::Relaxed);
            if self.renewals.load(Ordering::Relaxed) > renewal {
                // The close of this lane may be the first call that gets no answer.
                *self.unanswered() = Some(Instant::now());
                break;
            }
            ask(&Call::Receive { consumer: CONSUMER, wait: 200 })?;
            let took = began.elapsed();
            if took < SLOWEST_PROBE {
                self.responsive_millis.fetch_add(super::millis(took), Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

/// The calls that open a queue for sending and receiving.
pub(super) fn setup() -> [Call; 5] {
    let (connection, session, queue) = (ConnectionId(1), SessionId(1), QueueId(1).into());
    let mode = Some(SessionMode::Auto);
    [
        Call::connect(connection),
        Call::Start { connection },
        Call::CreateSession { connection, session, mode, ignored_mode: None, mode_only: false },
        Call::CreateProducer { session, producer: PRODUCER, destination: Some(queue) },
        Call::consumer(session, CONSUMER, queue),
    ]
}

fn goes_on(finished: &Receiver<()>) -> bool {
    finished.recv_timeout(PAUSE_BETWEEN_PROBES) == Err(RecvTimeoutError::Timeout)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Answers the first send as given, and is lost at the second.
    struct OneSend(Option<Outcome>);

    impl Lane for OneSend {
        fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
            match call {
                Call::Send(_) => self.0.take().ok_or(Trouble::LaneLost("enough".into())),
                Call::Receive { .. } => Ok(Outcome::Nothing),
                _ => Ok(Outcome::Ok),
            }
        }
    }

    fn credit_for(send: Outcome) -> u64 {
        let (watchdog, (_working, finished)) = (Watchdog::new(true), channel());
        let _ =
            watchdog.probe(&mut OneSend(Some(send)), &Rendezvous::default(), &finished, &|| false);
        watchdog.responsive_millis()
    }

    #[test]
    fn only_a_send_that_succeeds_shows_that_the_provider_answers() {
        // A busy machine can make one probe too slow to count.
        assert!((0..10).any(|_| credit_for(Outcome::Ok) > 0));
        assert_eq!(credit_for(Outcome::threw(ExceptionClass::JMSException, "no broker")), 0);
    }
}
