//! Faults that show when a connection is lost or the broker crashes.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_failures(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (FailedCommitReturnsNormally, Commit { .. }) => instead_of(
                ExceptionClass::TransactionRolledBackException,
                broker.perform(call),
                || DONE,
            ),
            (InterruptedCommitIsPartial, &Commit { session })
                if broker[broker[session].connection].link == Link::Doomed
                    && !broker[session].is_xa
                    && !broker.must_wait(call, None) =>
            {
                broker[session].outbox.truncate(1);
                for receipt in mem::take(&mut broker[session].receipts) {
                    broker.redeliver(receipt);
                }
                broker.perform(call)
            }
            (CrashLosesNewest, Crash {}) => broker.perform(call).inspect(|_| {
                for (_, backlog) in broker.store.backlogs() {
                    let newest = backlog.iter().map(|entry| entry.sequence).max();
                    backlog.retain(|entry| Some(entry.sequence) != newest);
                }
            }),
            (CrashDoublesNonPersistent, Crash {}) => {
                broker.policy.stores_non_persistent = true;
                broker.perform(call).inspect(|_| {
                    let waiting = broker.store.backlogs().flat_map(|(source, backlog)| {
                        backlog.iter().map(move |entry| (source, entry.clone()))
                    });
                    for (source, entry) in
                        waiting.filter(|it| !it.1.message.is_persistent()).collect::<Vec<_>>()
                    {
                        let copy = broker.store.admit(entry.rank, entry.message, 0);
                        broker.store.put(source, copy);
                    }
                })
            }
            (CrashForgetsDurables, Crash {}) => broker.perform(call).inspect(|_| {
                for source in broker.topics.select(|_| true) {
                    broker.delete_subscription(source);
                }
            }),
            (CrashForgetsMarks, Crash {}) => broker.perform(call).inspect(|_| {
                all_waiting(broker)
                    .for_each(|entry| (entry.redelivered, entry.undone) = (false, 0));
            }),
            (FailureIsNotReported, Await { .. }) => {
                broker.events.retain(|event| !matches!(event, Event::Notified { .. }));
                broker.perform(call)
            }
            (ThrownFailureIsAlsoReported, Send(_) | Commit { .. } | Acknowledge { .. }) => {
                let connection = broker.connection_of(call.subject()?);
                broker.perform(call).inspect_err(|_| {
                    if broker.is_broken(connection) {
                        broker.events.push_front(Event::Notified {
                            connection,
                            overlapping: false,
                            also_thrown: true,
                        });
                    }
                })
            }
            (NoticesOverlap, Await { .. }) => {
                let mut reply = broker.perform(call);
                if let Some(&mut Event::Notified { connection, overlapping: false, .. }) =
                    event_in(&mut reply)
                {
                    broker.events.push_front(Event::Notified {
                        connection,
                        overlapping: true,
                        also_thrown: false,
                    });
                }
                reply
            }
            _ => return None,
        })
    }
}
