//! Ends a trace by reading everything, which exposes lost and resurrected messages.

use super::Run;
use jms_model::vocabulary::*;
use jms_model::{Expectation, Phase, Source};
use std::collections::BTreeSet;

impl Run<'_> {
    pub fn drain(&mut self) {
        self.flush(Expectation::Owed);
        self.close_broken();
        self.wait_out_delays();
        self.read_what_closing_would_destroy();
        self.close_connections();
        self.commit_branches();

        let mut consumers = self.read_queues();
        let subscribers = self.resume_subscriptions();
        consumers.extend(subscribers.iter().map(|(consumer, _)| consumer));
        self.read_dry(&consumers);

        for (consumer, name) in subscribers {
            let session = self.state().session_behind(consumer);
            self.perform(Call::close(consumer));
            self.perform(Call::Unsubscribe { session, name });
        }
        self.close_connections();
    }

    fn wait_out_delays(&mut self) {
        let wait = self.state().all_due_at().saturating_sub(self.now());
        if wait > 0 {
            self.perform(Call::Pause { wait: wait + 1 });
        }
    }

    fn read_what_closing_would_destroy(&mut self) {
        self.read_temporary_queues();
        let state = self.state();
        let fleeting = |&id: &ConsumerId| {
            let temporary = state.read_by(id).is_some_and(Destination::is_temporary);
            state.is_open(id) && (temporary || state.source(id) == Source::NonDurable)
        };
        let consumers: Vec<_> = state.consumers().filter(fleeting).collect();
        for &consumer in &consumers {
            let session = self.state().session_behind(consumer);
            let connection = self.state().connection_behind(session);
            if !self.state().is_started(connection) {
                self.perform(Call::Start { connection });
            }
            self.enlist(session);
        }
        self.flush(Expectation::Possible);
        self.read_dry(&consumers);
    }

    fn read_temporary_queues(&mut self) {
        let state = self.state();
        let unread = |&(queue, exists): &(Destination, bool)| {
            exists
                && queue.is_queue()
                && !state
                    .consumers()
                    .any(|id| state.is_open(id) && state.read_by(id) == Some(queue))
        };
        for (queue, _) in state.temporaries().filter(unread).collect::<Vec<_>>() {
            let Some(connection) = self.state().owner_of(queue) else { continue };
            let (session, consumer) = (self.state().next_session(), self.state().next_consumer());
            self.perform(Call::session(connection, session, SessionMode::Auto));
            self.perform(Call::consumer(session, consumer, queue));
        }
    }

    pub(super) fn close_connections(&mut self) {
        for connection in self.state().connections().collect::<Vec<_>>() {
            self.close_broken();
            if !self.state().is_closed(connection) {
                self.close_fully(connection.into());
            }
        }
    }

    fn commit_branches(&mut self) {
        let open: Vec<_> =
            self.state().branches().filter(|(.., phase)| *phase != Phase::Finished).collect();
        let (connection, session) = (self.state().next_connection(), self.state().next_session());
        if open.is_empty() {
            return;
        }
        self.perform(Call::Connect {
            connection,
            administered: false,
            api: Api::Xa,
            fragile: false,
        });
        self.perform(Call::session(connection, session, SessionMode::Transacted));
        self.perform(Call::XaRecover { session });
        for (branch, ..) in open {
            // The scan has told which of those that a failure left in doubt are prepared.
            let actions = [XaAction::Commit, XaAction::CommitOnePhase, XaAction::Rollback];
            let calls = actions.map(|action| Call::Xa { session, action, branch });
            let call = calls.into_iter().find(|it| self.admits(it).is_ok());
            call.map(|it| self.perform(it));
        }
        self.wait_out_delays();
    }

    pub(super) fn fresh_session(&mut self, client_id: Option<ClientId>) -> Option<SessionId> {
        let (connection, session) = (self.state().next_connection(), self.state().next_session());
        let opened = self.perform(Call::connect(connection))
            && client_id
                .is_none_or(|client_id| self.perform(Call::SetClientId { connection, client_id }))
            && self.perform(Call::Start { connection })
            && self.perform(Call::session(connection, session, SessionMode::Auto));
        opened.then_some(session)
    }

    fn read_queues(&mut self) -> Vec<ConsumerId> {
        let queues: Vec<_> = self.state().queues().collect();
        let Some(session) = queues.first().and_then(|_| self.fresh_session(None)) else {
            return Vec::new();
        };
        let open = |queue: QueueId| {
            let consumer = self.state().next_consumer();
            let call = Call::consumer(session, consumer, queue.into());
            self.perform(call).then_some(consumer)
        };
        queues.into_iter().filter_map(open).collect()
    }

    fn resume_subscriptions(&mut self) -> Vec<(ConsumerId, SubscriptionName)> {
        let durables: Vec<_> = self.state().subscriptions().filter(|it| it.durable).collect();
        let mut subscribers = Vec::new();
        for client_id in durables.iter().map(|it| it.client_id).collect::<BTreeSet<_>>() {
            let Some(session) = self.fresh_session(client_id) else { continue };
            for durable in durables.iter().filter(|it| it.client_id == client_id) {
                let consumer = self.state().next_consumer();
                if self.perform(durable.open(session, consumer)) {
                    subscribers.push((consumer, durable.name));
                }
            }
        }
        subscribers
    }

    /// The silences come last, so that they run side by side.
    fn read_dry(&mut self, consumers: &[ConsumerId]) {
        // A DUPS_OK session may repeat its messages for ever.
        let most = 2 * self.state().messages_sent() + 1;
        for &consumer in consumers {
            for _ in 0..most {
                let expectation = self.state().expectation(self.context, consumer);
                let call = Call::Receive { consumer, wait: 0 };
                if expectation == Expectation::Forbidden || !self.perform(call) {
                    break;
                }
            }
        }
        for &consumer in consumers {
            for _ in 0..most {
                let wait = self.wait_for_silence(consumer).max(self.wait_for_missed(consumer));
                if !self.perform(Call::Receive { consumer, wait: wait.unwrap_or(0) }) {
                    break;
                }
            }
        }
        // What one consumer showed of a commit in doubt can make messages owed to another.
        for &consumer in [consumers, consumers].concat().iter() {
            while self.state().expectation(self.context, consumer) == Expectation::Owed
                && self.perform(Call::Receive { consumer, wait: 0 })
            {}
        }
    }
}
