//! The calls that questions are made of. Each gives `None` if the provider does not go along.

use crate::run::telling_wait;
use jms_harness::Lane;
use jms_model::vocabulary::*;
use jms_model::{Assumptions, millis};

pub struct Client<'a> {
    lane: &'a mut dyn Lane,
    assumptions: &'a Assumptions,
    objects: u32,
    messages: u32,
}

/// A session, on a connection of its own.
#[derive(Clone, Copy)]
pub struct Session {
    pub connection: ConnectionId,
    pub id: SessionId,
}

impl<'a> Client<'a> {
    pub fn new(lane: &'a mut dyn Lane, assumptions: &'a Assumptions) -> Self {
        Self { lane, assumptions, objects: 0, messages: 0 }
    }

    pub fn now(&self) -> u64 {
        self.lane.now()
    }

    pub fn number(&mut self) -> u32 {
        self.objects += 1;
        self.objects
    }

    pub fn attempt(&mut self, call: Call) -> Option<Outcome> {
        let outcome = self.lane.call(&call).ok();
        outcome.filter(|it| *it != Outcome::Hung && it.why_not_made().is_none())
    }

    pub fn call(&mut self, call: Call) -> Option<Outcome> {
        self.attempt(call).filter(|it| !matches!(it, Outcome::Threw(_)))
    }

    pub fn stopped_session(&mut self, mode: SessionMode) -> Option<Session> {
        let number = self.number();
        let (connection, id) = (ConnectionId(number), SessionId(number));
        self.call(Call::connect(connection))?;
        self.call(Call::session(connection, id, mode))?;
        Some(Session { connection, id })
    }

    pub fn session(&mut self, mode: SessionMode) -> Option<Session> {
        let session = self.stopped_session(mode)?;
        self.call(Call::Start { connection: session.connection })?;
        Some(session)
    }

    pub fn producer(&mut self, session: Session, to: Destination) -> Option<ProducerId> {
        let producer = ProducerId(self.number());
        self.call(Call::CreateProducer { session: session.id, producer, destination: Some(to) })?;
        Some(producer)
    }

    pub fn consumer(&mut self, session: Session, from: Destination) -> Option<ConsumerId> {
        let consumer = ConsumerId(self.number());
        self.call(Call::consumer(session.id, consumer, from))?;
        Some(consumer)
    }

    /// A consumer in a started AUTO_ACKNOWLEDGE session of its own.
    pub fn reader(&mut self, from: Destination) -> Option<ConsumerId> {
        let session = self.session(SessionMode::Auto)?;
        self.consumer(session, from)
    }

    /// A send of the next message. They are numbered from 1.
    pub fn sending(&mut self, producer: ProducerId) -> Sending {
        self.messages += 1;
        Sending::new(producer, MessageId(self.messages))
    }

    /// Sends a message for each item, from a connection that then closes.
    pub fn send_each<T>(
        &mut self,
        to: Destination,
        items: impl IntoIterator<Item = T>,
        adjust: impl Fn(&mut Sending, T),
    ) -> Option<()> {
        let session = self.stopped_session(SessionMode::Auto)?;
        let producer = self.producer(session, to)?;
        for item in items {
            let mut sending = self.sending(producer);
            adjust(&mut sending, item);
            self.call(Call::Send(sending))?;
        }
        self.call(Call::close(session.connection)).map(drop)
    }

    pub fn send(&mut self, to: Destination, count: u32) -> Option<()> {
        self.send_each(to, 0..count, |_, _| {})
    }

    /// Lets whatever is on its way arrive.
    pub fn settle(&mut self) -> Option<()> {
        self.call(Call::Pause { wait: telling_wait(self.assumptions) }).map(drop)
    }

    pub fn deadline(&self) -> u64 {
        millis(self.assumptions.delivery_deadline).max(1)
    }

    /// The next message, if one comes by the delivery deadline.
    pub fn poll(&mut self, consumer: ConsumerId) -> Option<Option<Delivery>> {
        match self.call(Call::Receive { consumer, wait: self.deadline() })? {
            Outcome::Received(delivery) => Some(Some(delivery)),
            _ => Some(None),
        }
    }

    pub fn receive(&mut self, consumer: ConsumerId) -> Option<Delivery> {
        self.poll(consumer)?
    }

    /// The numbers of the next messages.
    pub fn order(&mut self, consumer: ConsumerId, count: usize) -> Option<Vec<u32>> {
        (0..count).map(|_| Some(self.receive(consumer)?.message?.0)).collect()
    }

    pub fn browses_any(&mut self, session: Session, destination: Destination) -> Option<bool> {
        let (session, browser) = (session.id, BrowserId(self.number()));
        self.call(Call::CreateBrowser { session, browser, destination, selector: None })?;
        match self.call(Call::Browse { browser })? {
            Outcome::Browsed(messages) => Some(!messages.is_empty()),
            _ => None,
        }
    }
}
