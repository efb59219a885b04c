//! Ends a trace by reading everything, which exposes lost and resurrected messages.

use super::Run;
use jms_model::relation::{Expectation, Source};
use jms_model::vocabulary::*;
use std::collections::BTreeSet;

impl Run<'_> {
    pub fn drain(&mut self) {
        self.read_what_closing_would_destroy();
        self.close_connections();

        let mut consumers = self.read_queues();
        let subscribers = self.resume_subscriptions();
        consumers.extend(subscribers.iter().map(|(consumer, _)| consumer));
        self.read_dry(&consumers);

        for (consumer, name) in subscribers {
            let session = self.state().session_behind(consumer);
            self.perform(Call::Close { object: consumer.into() });
            self.perform(Call::Unsubscribe { session, name });
        }
        self.close_connections();
    }

    fn read_what_closing_would_destroy(&mut self) {
        let state = self.state();
        let fleeting =
            |&id: &ConsumerId| state.is_open(id) && state.source(id) == Source::NonDurable;
        let consumers: Vec<_> = state.consumers().filter(fleeting).collect();
        for &consumer in &consumers {
            let connection = self.state().connection_behind(self.state().session_behind(consumer));
            if !self.state().is_started(connection) {
                self.perform(Call::Start { connection });
            }
        }
        self.read_dry(&consumers);
    }

    fn close_connections(&mut self) {
        let state = self.state();
        let open: Vec<_> = state.connections().filter(|&id| !state.is_closed(id)).collect();
        for connection in open {
            self.perform(Call::Close { object: connection.into() });
        }
    }

    fn fresh_session(&mut self, client_id: Option<ClientId>) -> Option<SessionId> {
        let (connection, session) = (self.state().next_connection(), self.state().next_session());
        let mode = Some(SessionMode::Auto);
        let opened = self.perform(Call::connect(connection))
            && client_id
                .is_none_or(|client_id| self.perform(Call::SetClientId { connection, client_id }))
            && self.perform(Call::Start { connection })
            && self.perform(Call::CreateSession { connection, session, mode, ignored_mode: None });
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
        let durables: Vec<_> = self.state().durables().collect();
        let mut subscribers = Vec::new();
        for client_id in durables.iter().map(|it| it.client_id).collect::<BTreeSet<_>>() {
            let Some(session) = self.fresh_session(Some(client_id)) else { continue };
            for durable in durables.iter().filter(|it| it.client_id == client_id) {
                let (consumer, topic, name) =
                    (self.state().next_consumer(), durable.topic, durable.name);
                if self.perform(Call::durable(session, consumer, topic, name)) {
                    subscribers.push((consumer, name));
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
                let wait = self.wait_for_silence(consumer).unwrap_or(0);
                if !self.perform(Call::Receive { consumer, wait }) {
                    break;
                }
            }
        }
    }
}
