//! Faults of a client that reconnects.

use super::*;
use Call::*;
use Fault::*;

/// What a session held when its connection failed.
struct Held {
    session: SessionId,
    outbox: Vec<Outgoing>,
    receipts: Vec<Receipt>,
}

impl Saboteur {
    pub(super) fn on_reconnects(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        self.fault.needs_reconnect().then_some(())?;
        let open = broker.sessions.iter().filter(|(_, it)| it.open);
        let before = Vec::from_iter(open.map(|(&session, it)| {
            let held = Held { session, outbox: it.outbox.clone(), receipts: it.receipts.clone() };
            (broker[it.connection].reconnects, held)
        }));
        let reply = self.around_reconnect(broker, call).unwrap_or_else(|| broker.perform(call));
        for (earlier, held) in before {
            if broker[held.session].open && reconnects_of(broker, held.session) > earlier {
                self.misrestore(broker, call, held);
            }
        }
        Some(reply)
    }

    /// Tampers with a call that a failure interrupts, or that comes before or after one.
    fn around_reconnect(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        let link = call.subject().map(|it| broker[broker.connection_of(it)].link);
        let (is_doomed, is_silent) = (link == Some(Link::Doomed), link == Some(Link::Silent));
        Some(match (self.fault, call) {
            (ReconnectCommitsTheRest, &Commit { session }) => {
                broker[session].has_lost_work = false;
                broker.perform(call)
            }
            (ReconnectReplaysRolledBackSends, &(Commit { session } | Rollback { session })) => {
                let reply = broker.perform(call);
                let stale = self.outboxes.remove(&session).unwrap_or_default();
                broker[session].outbox.extend(stale);
                reply
            }
            (ReconnectBeginsNoTransaction, &(Commit { session } | Rollback { session })) => {
                self.modes.remove(&session);
                return None;
            }
            (ReconnectBeginsNoTransaction, Send(sending)) => {
                let session = broker[sending.producer].session;
                self.modes.get(&session)?;
                let reply = broker.perform(call);
                mem::take(&mut broker[session].outbox)
                    .into_iter()
                    .for_each(|it| broker.publish(it));
                reply
            }
            (ReconnectCallsCommitRolledBack, Commit { .. }) if is_doomed => {
                instead_of(ExceptionClass::JMSException, broker.perform(call), || {
                    throw(ExceptionClass::TransactionRolledBackException, "the client failed over")
                })
            }
            (ReconnectSwallowsAcknowledge, &Acknowledge { consumer, .. }) => {
                let session = broker[consumer].session;
                broker[session].has_lost_work &= broker[session].mode != SessionMode::Client;
                return None;
            }
            (
                ReconnectRewindsAutoSession,
                &(Receive { consumer, .. } | ReceiveNoWait { consumer }),
            ) => {
                let (session, source) = (broker[consumer].session, broker[consumer].source);
                runs_in(broker, session, SessionMode::Auto).then_some(())?;
                // That makes the session keep the receipt.
                let was_late = mem::replace(&mut broker.policy.acknowledges_late, true);
                let reply = broker.perform(call);
                broker.policy.acknowledges_late = was_late;
                let latest = self.receipts.entry(session).or_default();
                latest.extend(broker[session].settled_last.take().filter(|it| it.source == source));
                latest.drain(..latest.len().saturating_sub(3));
                reply
            }
            (ReconnectRepeatsSend, Send(sending))
                if is_doomed && !broker.is_asynchronous(sending) =>
            {
                direct_destination(broker, call)?;
                broker.perform(call).or_else(|_| broker.perform(call))
            }
            (SilenceSwallowsSend, Send(sending))
                if is_silent && !broker.is_asynchronous(sending) =>
            {
                direct_destination(broker, call)?;
                let outgoing = broker.compose(sending).ok()?;
                broker.perform(call).or(Ok(sent(sending, &outgoing.message.headers)))
            }
            (ReconnectConfirmsLostSend, Send(sending))
                if is_silent && broker.is_asynchronous(sending) =>
            {
                direct_destination(broker, call)?;
                let connection = broker.connection_of(sending.producer);
                broker.perform(&Cut { connection, before_reply: false }).ok()?;
                let reply = broker.perform(call);
                let sources = Vec::from_iter(broker.store.backlogs().map(|(source, _)| source));
                discard(broker, sending.message, sources);
                reply
            }
            (ReconnectRevivesClosedConsumer, _) => {
                self.consumers.retain(|&ghost| {
                    let (session, source) = (broker[ghost].session, broker[ghost].source);
                    broker[session].open
                        && broker.store.backlog(source).and_then(|it| it.pop_front()).is_none()
                });
                return None;
            }
            _ => return None,
        })
    }

    /// Spoils a session that the call's reconnect has just restored.
    fn misrestore(&mut self, broker: &mut Broker, call: &Call, held: Held) {
        let Held { session, outbox, receipts } = held;
        let (connection, consumers) = (broker[session].connection, broker.consumers_of(session));
        let sources = Vec::from_iter(consumers.iter().map(|&it| broker[it].source));
        let is_local = broker[session].is_transacted() && !broker[session].is_xa;
        match self.fault {
            ReconnectReplaysRolledBackSends if is_local && broker[session].has_lost_work => {
                self.outboxes.entry(session).or_default().extend(outbox);
            }
            ReconnectBeginsNoTransaction if is_local => {
                self.modes.insert(session, SessionMode::Transacted);
            }
            ReconnectFiltersRedeliveries if is_local => {
                receipts.iter().for_each(|it| discard(broker, it.entry.message.id, [it.source]));
            }
            ReconnectLeavesUnmarked => {
                alter_returned(broker, &receipts, |it| (it.redelivered, it.undone) = (false, 0));
            }
            ReconnectRewindsAutoSession => {
                self.receipts
                    .remove(&session)
                    .into_iter()
                    .flatten()
                    .for_each(|it| broker.redeliver(it));
            }
            ReconnectForgetsCallbacks => broker[session].completions.clear(),
            ReconnectRestoresOneConsumer => {
                consumers.iter().skip(1).for_each(|&it| deafen(broker, it))
            }
            ReconnectDropsListeners => {
                consumers.iter().for_each(|&it| broker[it].has_listener = false)
            }
            ReconnectStrandsReceive => {
                broker
                    .tasks
                    .retain(|task| task.receiver().is_none_or(|it| !consumers.contains(&it)));
            }
            ReconnectRevivesClosedConsumer => {
                let closed = broker.consumers.iter().filter(|(_, it)| {
                    it.session == session && !it.open && matches!(it.source, Source::Queue(_))
                });
                self.consumers.extend(closed.map(|(&name, _)| name));
            }
            SecondReconnectRestoresNothing if reconnects_of(broker, session) == 2 => {
                consumers.iter().for_each(|&it| deafen(broker, it));
            }
            OrderlyRestartEndsConsumers if *call == (RestartBroker {}) => {
                consumers.iter().for_each(|&it| deafen(broker, it));
            }
            // A `stop` that meets the failure still has its effect.
            ReconnectStartsConnection if !matches!(call, Stop { .. }) => {
                broker[connection].started = true;
            }
            ReconnectForgetsSelectors => {
                for (consumer, source) in consumers.into_iter().zip(sources) {
                    // The text stays, since `getMessageSelector` does not ask the broker.
                    let admit_all = |filter: &mut Filter| {
                        filter.0.iter_mut().for_each(|(_, test)| *test = Rc::new(|_| true));
                    };
                    admit_all(&mut broker[consumer].filter);
                    non_durable(broker, source)
                        .into_iter()
                        .for_each(|it| admit_all(&mut it.definition.filter));
                }
            }
            ReconnectHearsItself => {
                for source in sources {
                    non_durable(broker, source)
                        .into_iter()
                        .for_each(|it| it.definition.no_local = false);
                }
            }
            ReconnectRecreatesDurable => {
                let durables = broker.topics.select(|it| it.durable.is_some());
                sources
                    .into_iter()
                    .filter(|it| durables.contains(it))
                    .for_each(|it| empty(broker, it));
            }
            ReconnectUnsharesSubscription => {
                for (consumer, source) in consumers.into_iter().zip(sources) {
                    let definition = non_durable(broker, source).map(|it| it.definition.clone());
                    if let Some(definition) =
                        definition.filter(|_| broker.readers(source).count() > 1)
                    {
                        broker[consumer].source =
                            broker.subscribe(connection, definition, None, None);
                    }
                }
            }
            ReconnectPreparesTheRest => {
                if let Some(branch) =
                    broker[session].branch.and_then(|it| broker.branches.get_mut(&it))
                {
                    branch.rollback_only = false;
                }
            }
            ReconnectAbortsPreparedBranches => {
                for branch in broker.branches_in(|phase| phase == Phase::Prepared) {
                    if broker.branches[&branch].owner == session {
                        broker.roll_back_branch(branch);
                    }
                }
            }
            _ => {}
        }
    }
}

fn reconnects_of(broker: &Broker, session: SessionId) -> u32 {
    broker[broker[session].connection].reconnects
}

fn non_durable(broker: &mut Broker, source: Source) -> Option<&mut Subscription> {
    broker.topics.subscriptions.get_mut(&source).filter(|it| it.durable.is_none())
}

/// Leaves the consumer open, on a queue that nothing is sent to.
fn deafen(broker: &mut Broker, consumer: ConsumerId) {
    broker[consumer].source = Source::Queue(Destination::Queue(QueueId(u32::MAX)));
}
