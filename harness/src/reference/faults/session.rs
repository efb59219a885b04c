//! Faults of sessions, producers and consumers.

use super::*;
use Call::*;
use Fault::*;
use SessionMode::{Auto, Client, DupsOk, Transacted};

impl Saboteur {
    pub(super) fn on_sessions(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (
                TransactedSessionReportsIgnoredMode,
                &CreateSession { session, ignored_mode: Some(ignored), .. },
            ) => {
                let mode = match ignored {
                    AcknowledgeMode::Auto => Auto,
                    AcknowledgeMode::Client => Client,
                    AcknowledgeMode::DupsOk => DupsOk,
                };
                self.modes.insert(session, mode);
                broker.perform(call)
            }
            (TransactedSessionReportsIgnoredMode, &GetMode { session })
                if runs_in(broker, session, Transacted) =>
            {
                Ok(Outcome::Mode(*self.modes.get(&session)?))
            }
            (DefaultModeIsDupsOk, &CreateSession { session, mode: None, .. }) => {
                broker.perform(call).inspect(|_| broker[session].mode = DupsOk)
            }
            (SessionCloseCommits, &Close { object: Object::Session(session) })
                if runs_in(broker, session, Transacted) =>
            {
                broker.commit_work(session);
                broker.perform(call)
            }
            (SessionCloseAcknowledges, &Close { object: Object::Session(session) })
                if runs_in(broker, session, Client) =>
            {
                broker[session].receipts.clear();
                broker.perform(call)
            }
            (SessionCloseLosesOldest, &Close { object: Object::Session(session) })
                if !broker[session].receipts.is_empty() =>
            {
                broker[session].receipts.remove(0);
                broker.perform(call)
            }
            (ClosedSessionSwallowsSends, &Send(Sending { producer, .. }))
                if is_closed_on_its_own(broker, broker[producer].session) =>
            {
                DONE
            }
            (SecondSessionCloseThrows, &Close { object: Object::Session(session) })
                if is_closed_on_its_own(broker, session) =>
            {
                illegal_state("the session is already closed")
            }
            (ReceiveTimesOutEarly, &Receive { consumer, wait })
                if is_listening(broker, consumer) =>
            {
                broker.perform(&Receive { consumer, wait: wait / 2 })
            }
            (EmptyPollThrows, &ReceiveNoWait { consumer }) if is_listening(broker, consumer) => {
                match broker.perform(call) {
                    Ok(Outcome::Nothing) => throw(ExceptionClass::NullPointerException, ""),
                    reply => reply,
                }
            }
            (ClosedConsumerDelivers, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if !broker[consumer].open && has_unsettled(broker, consumer) =>
            {
                broker[consumer].open = true;
                let reply = broker.perform(call);
                broker[consumer].open = false;
                reply
            }
            (ConsumerCloseReleasesMessages, &Close { object: Object::Consumer(consumer) })
                if broker[consumer].open =>
            {
                let (session, source) = (broker[consumer].session, broker[consumer].source);
                for receipt in mem::take(&mut broker[session].receipts) {
                    if receipt.source == source {
                        broker.redeliver(receipt);
                    } else {
                        broker[session].receipts.push(receipt);
                    }
                }
                broker.perform(call)
            }
            (SendOverridesDestination, &Send(Sending { producer, destination: Some(_), .. })) => {
                let own = broker[producer].destination.take();
                let reply = broker.perform(call);
                broker[producer].destination = own;
                reply
            }
            (QueueSessionServesTopics, _) => outside_domain(broker, call, Api::Queue)?,
            (TopicSessionServesQueues, _) => outside_domain(broker, call, Api::Topic)?,
            _ => return None,
        })
    }
}

/// Performs a call on a session of this API as if the session were of both domains.
fn outside_domain(broker: &mut Broker, call: &Call, api: Api) -> Option<Reply> {
    let connection = broker.connection_of(call.subject().filter(|&it| broker.api(it) == api)?);
    broker[connection].api = Api::Classic;
    let reply = broker.perform(call);
    broker[connection].api = api;
    Some(reply)
}

fn is_closed_on_its_own(broker: &Broker, session: SessionId) -> bool {
    !broker[session].open && broker.is_open(broker[session].connection)
}

fn has_unsettled(broker: &Broker, consumer: ConsumerId) -> bool {
    let consumer = &broker[consumer];
    broker[consumer.session].receipts.iter().any(|receipt| receipt.source == consumer.source)
}
