//! Calls that a provider must refuse or ignore.

use super::Generator;
use super::getters::getters;
use jms_model::vocabulary::*;
use strum::VariantArray;

impl Generator<'_, '_> {
    pub(super) fn misidentify(&mut self) -> Option<()> {
        let (client_id, connection) = (self.client_id(), self.state().next_connection());
        match self.dice.below(4) {
            3 => self.connect_as_stranger(),
            0 => {
                self.holder_of(client_id).or_else(|| self.new_connection(Some(client_id)))?;
                let connection = self.state().next_connection();
                self.call(Call::connect(connection))?;
                self.claim_in_vain(connection, client_id)
            }
            1 => {
                self.call(Call::Connect {
                    connection,
                    administered: true,
                    api: Api::Classic,
                    fragile: false,
                })?;
                self.claim_in_vain(connection, client_id)
            }
            _ => {
                let own = Some(client_id)
                    .filter(|&id| self.holder_of(id).is_none() && self.dice.one_in(2));
                let connection = self.new_connection(own)?;
                if self.dice.one_in(2) {
                    self.new_session(connection)?;
                }
                let other = ClientId(client_id.0 + 2);
                if self.state().api(connection) == Api::Simplified && self.was_claimed(other) {
                    self.holder_of(other)?;
                }
                self.claim_in_vain(connection, other)
            }
        }
    }

    fn claim_in_vain(&mut self, connection: ConnectionId, client_id: ClientId) -> Option<()> {
        let granted = self.call(Call::SetClientId { connection, client_id });
        granted.or_else(|| self.call(Call::Close { object: connection.into() }))
    }

    pub(super) fn misuse(&mut self) -> Option<()> {
        let call = match self.dice.below(7) {
            6 => return self.pass_invalid(),
            0 => Call::Commit { session: self.session_that_is(false)? },
            1 => Call::Rollback { session: self.session_that_is(false)? },
            2 => Call::Recover { session: self.session_that_is(true)? },
            3 => {
                let producer = self.some_producer()?;
                let wrong = self.destination_for(producer).is_none().then(|| self.destination());
                return self.send_with(producer, wrong);
            }
            4 => {
                let client_id = Some(self.client_id()).filter(|_| !self.dice.one_in(4));
                Call::Unsubscribe {
                    session: self.some_session(client_id)?,
                    name: SubscriptionName(3),
                }
            }
            // Refused if the subscription is active, or the connection has no client identifier.
            _ => Call::durable(
                self.some_session(None)?,
                self.state().next_consumer(),
                self.topic(),
                self.subscription_name(),
            ),
        };
        self.call(call)
    }

    pub(super) fn use_api(&mut self) -> Option<()> {
        let session = (self.mix.api != Api::Classic).then(|| self.some_session(None))??;
        match self.state().api(self.connection_of(session)) {
            Api::Simplified => self.use_context(session),
            _ => self.use_domain(session),
        }
    }

    fn closed_objects(&self) -> Vec<Object> {
        self.state().objects().filter(|&object| self.state().is_closed(object)).collect()
    }

    pub(super) fn use_closed(&mut self) -> Option<()> {
        if self.closed_objects().is_empty() || self.dice.one_in(4) {
            use ObjectKind::*;
            let kind = self.dice.pick(&[Connection, Session, Producer, Consumer])?;
            self.close(kind);
        }
        for _ in 0..3 {
            let closed = self.closed_objects();
            let object = self.dice.pick(&closed)?;
            self.use_once_closed(object);
        }
        Some(())
    }

    /// Such calls never leave the client, so each visit makes a few.
    pub(super) fn use_once_closed(&mut self, object: Object) -> Option<()> {
        let invoke = |&method| Call::Invoke { object, method };
        let mut others = [getters(object), Method::VARIANTS.iter().map(invoke).collect()].concat();
        others.retain(|it| self.run.admits(it).is_ok());
        let mut calls = self.calls_on(object);
        calls.extend(self.dice.pick(&others).into_iter().chain(self.dice.pick(&others)));
        let count = self.burst();
        self.call_some(calls, count)
    }

    fn calls_on(&mut self, object: Object) -> Vec<Call> {
        let mut calls = match object {
            Object::Connection(connection) => vec![
                Call::Start { connection },
                Call::Stop { connection },
                Call::SetClientId { connection, client_id: self.client_id() },
                Call::session(connection, self.state().next_session(), SessionMode::Auto),
            ],
            Object::Session(session) => {
                let (producer, consumer) =
                    (self.state().next_producer(), self.state().next_consumer());
                let (destination, name) = (self.destination(), self.subscription_name());
                vec![
                    Call::CreateProducer { session, producer, destination: Some(destination) },
                    Call::consumer(session, consumer, destination),
                    Call::durable(session, consumer, self.topic(), name),
                    Call::Unsubscribe { session, name },
                    Call::Recover { session },
                    Call::Commit { session },
                    Call::Rollback { session },
                ]
            }
            Object::Browser(browser) => vec![Call::Browse { browser }],
            Object::Producer(producer) => {
                let (message, destination) =
                    (self.state().next_message(), self.destination_for(producer));
                vec![Call::send(producer, message, destination)]
            }
            Object::Consumer(consumer) => vec![
                Call::Receive { consumer, wait: 0 },
                Call::ReceiveNoWait { consumer },
                Call::Acknowledge { consumer, first: false },
                Call::Read { consumer },
                Call::Overwrite { consumer },
            ],
        };
        calls.push(Call::Close { object });
        calls
    }
}
