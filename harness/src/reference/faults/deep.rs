//! Faults that show only when several conditions coincide, some of them in the past.

use super::*;
use Call::*;
use Fault::*;
use SessionMode::{Client, Transacted};

impl Saboteur {
    pub(super) fn on_coincidences(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        if !self.fault.is_deep() {
            return None;
        }
        let reply = (self.on_reactivation(broker, call))
            .or_else(|| self.on_undoing(broker, call))
            .or_else(|| self.on_settling(broker, call))
            .unwrap_or_else(|| broker.perform(call));
        let call = call.innermost();
        if reply.is_ok() && !matches!(call, Send(_) | Receive { .. } | Await { .. }) {
            self.past.push(call.clone());
        }
        Some(reply)
    }

    fn has_seen(&self, wanted: impl Fn(&Call) -> bool) -> bool {
        self.past.iter().any(wanted)
    }

    fn on_reactivation(&self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        let &CreateDurable { session, name, .. } = call else { return None };
        let opens = |it: &Call| matches!(*it, CreateDurable { name: its, .. } if its == name);
        let deletes = |it: &Call| matches!(*it, Unsubscribe { name: its, .. } if its == name);
        let strikes = match self.fault {
            SecondReactivationLosesBacklog => {
                self.past.iter().filter(|it| opens(it)).count() >= 2
                    && self.has_seen(|it| matches!(it, Rollback { .. }))
                    && self.has_seen(|it| matches!(it, Stop { .. }))
            }
            RecreatedDurableLosesBacklog => {
                let mut past = self.past.iter();
                past.any(opens) && past.any(deletes) && past.any(opens)
            }
            _ => false,
        };
        let source = broker.durable(session, name).filter(|_| strikes)?;
        Some(broker.perform(call).inspect(|_| empty(broker, source)))
    }

    fn on_undoing(&self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        match (self.fault, call) {
            (SecondMixedRollbackLeavesUnmarked, &Rollback { session })
                if !broker[session].outbox.is_empty() && self.has_seen(|it| it == call) =>
            {
                return Some(perform_unmarked(broker, session, call));
            }
            (RecoverAcrossPrioritiesLeavesUnmarked, &Recover { session }) => {
                let receipts = &broker[session].receipts;
                let first = receipts.first()?;
                receipts.iter().find(|it| it.entry.rank != first.entry.rank)?;
                broker.store.waiting(first.source).next()?;
                return Some(perform_unmarked(broker, session, call));
            }
            (SpanningRollbackKeepsSends, &Rollback { session }) => {
                let kinds = broker[session].outbox.iter().map(|it| it.destination.is_queue());
                broker[session]
                    .receipts
                    .first()
                    .filter(|_| BTreeSet::from_iter(kinds).len() > 1)?;
                return Some(perform_keeping_sends(broker, session, call));
            }
            (StoppedRecoverLosesSecondSource, &Recover { session })
                if runs_in(broker, session, Client) && !broker.is_started(session) =>
            {
                let first = broker[session].receipts.first()?.source;
                lose_receipts(broker, session, |_, it| it.source != first);
            }
            (SelectiveRollbackLosesReceipts, &Rollback { session })
                if is_local(broker, session) =>
            {
                lose_receipts(broker, session, |broker, it| {
                    let selective = |reader: ConsumerId| broker[reader].filter.text().is_some();
                    matches!(it.source, Source::Queue(_))
                        && broker.readers(it.source).any(selective)
                        && broker.store.waiting(it.source).next().is_some()
                });
            }
            (TemporaryRedeliveryIsLost, &Rollback { session }) if is_local(broker, session) => {
                lose_receipts(broker, session, |broker, it| {
                    let temporary = |queue| broker.temporaries.contains_key(&queue);
                    it.entry.redelivered && matches!(it.source, Source::Queue(it) if temporary(it))
                });
            }
            (SharerTakesReceiptsAlong, &Close { object: Object::Session(session) })
                if runs_in(broker, session, Client) =>
            {
                lose_receipts(broker, session, |broker, it| {
                    matches!(it.source, Source::Subscription(_))
                        && broker.readers(it.source).any(|it| broker[it].session != session)
                });
            }
            (ResumedBranchLosesReceipts, &Xa { action: XaAction::Rollback, branch, .. }) => {
                let resumes = |it: &Call| matches!(*it, Xa { action: XaAction::Resume, branch: its, .. } if its == branch);
                broker
                    .branches
                    .get_mut(&branch)
                    .filter(|_| self.has_seen(resumes))?
                    .receipts
                    .clear();
            }
            (CrashLosesRedeliveredPublications, Crash {}) => {
                for source in broker.topics.select(|_| true) {
                    broker.store.backlog(source)?.retain(|entry| !entry.redelivered);
                }
            }
            _ => {}
        }
        None
    }

    fn on_settling(&self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        let (session, left_out) = match (self.fault, call) {
            (CommitSkipsOrphanedRedeliveries, &Commit { session }) if is_local(broker, session) => {
                let orphaned = |it: &Receipt| {
                    it.entry.redelivered && broker.readers(it.source).next().is_none()
                };
                (session, broker[session].receipts.iter().position(orphaned)?)
            }
            (AcknowledgeSkipsFreshAfterRedelivered, &Acknowledge { consumer, .. }) => {
                let session = broker[consumer].session;
                let [first, _, .., last] = &broker[session].receipts[..] else { return None };
                let strikes = first.entry.redelivered && !last.entry.redelivered;
                let last = broker[session].receipts.len() - 1;
                (strikes && runs_in(broker, session, Client)).then_some((session, last))?
            }
            (ThrowAfterStopAcknowledgesPublication, &Return { session, throws: true }) => {
                let receipt = broker[session].running.as_ref()?.receipt.as_ref()?;
                let strikes = matches!(receipt.source, Source::Subscription(_))
                    && self.has_seen(|it| matches!(it, Stop { .. }));
                return strikes.then(|| broker.perform(&Return { session, throws: false }));
            }
            (AsynchronousSendEscapesLaterTransaction, Send(sending)) => {
                let session = broker[sending.producer].session;
                let strikes = broker.is_asynchronous(sending)
                    && !broker[session].receipts.is_empty()
                    && self.has_seen(|it| *it == Rollback { session });
                let reply = strikes.then(|| broker.perform(call))?;
                if let Some(sent) =
                    broker[session].outbox.pop_if(|it| it.message.id == sending.message)
                {
                    broker.publish(sent);
                }
                return Some(reply);
            }
            _ => return None,
        };
        let receipt = broker[session].receipts.remove(left_out);
        let reply = broker.perform(call);
        broker.redeliver(receipt);
        Some(reply)
    }
}

/// Whether the session is open, and ends its transactions itself.
fn is_local(broker: &Broker, session: SessionId) -> bool {
    runs_in(broker, session, Transacted) && !broker[session].is_xa
}

fn lose_receipts(
    broker: &mut Broker,
    session: SessionId,
    lost: impl Fn(&Broker, &Receipt) -> bool,
) {
    let mut receipts = mem::take(&mut broker[session].receipts);
    receipts.retain(|it| !lost(broker, it));
    broker[session].receipts = receipts;
}
