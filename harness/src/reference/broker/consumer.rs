//! Consumers and the messages that they hand to the application (chapter 8).

use super::*;
use std::collections::VecDeque;

pub struct Consumer {
    pub session: SessionId,
    pub source: Source,
    pub open: bool,
    pub prefetched: VecDeque<Entry>,
    /// The application's own copy of the message that it received last.
    pub last: Option<Delivery>,
}

impl Broker {
    pub(super) fn create_consumer(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        destination: Destination,
    ) -> Reply {
        self.require_open(session)?;
        let source = match destination {
            Destination::Queue(queue) => Source::Queue(queue),
            Destination::Topic(topic) => self.subscribe(topic, None),
_ => return Ok(Outcome::Unsupported("not built".into())),
        };
        self.attach(session, consumer, source)
    }

    pub fn attach(&mut self, session: SessionId, name: ConsumerId, source: Source) -> Reply {
        let prefetched = VecDeque::new();
        self.consumers
            .insert(name, Consumer { session, source, open: true, prefetched, last: None });
        DONE
    }

    pub(super) fn receive(&mut self, consumer: ConsumerId, wait: u64) -> Reply {
        let Consumer { session, source, open, .. } = self[consumer];
        if !open && self[session].open && self.policy.forgives_mistakes {
            return Ok(Outcome::Nothing);
        }
        self.require_open(consumer)?;
        let deadline = self.clock.after(wait);
        let next = if self.is_started(session) { self.take_next(consumer, deadline) } else { None };
        let Some(entry) = next else {
            self.clock.advance_to(deadline);
            return Ok(Outcome::Nothing);
        };
        self.clock.advance_to(entry.due);
        let delivery = self.present(&entry);
        self[consumer].last = Some(delivery.clone());
        self.consume(session, Receipt { source, entry });
        Ok(Outcome::Received(delivery))
    }

    pub(super) fn receive_no_wait(&mut self, consumer: ConsumerId) -> Reply {
        if self[consumer].open && self.policy.polls_unreliably && self.dice.one_in(2) {
            return Ok(Outcome::Nothing);
        }
        self.receive(consumer, 0)
    }

    fn present(&self, entry: &Entry) -> Delivery {
        let count = 1_i32.saturating_add_unsigned(entry.undone);
        Delivery {
            message: Some(entry.message.id),
            redelivered: entry.redelivered,
            count: (self.version >= Version::V2_0).then_some(count),
            text: Some(entry.message.text.clone()),
..Delivery::default()
        }
    }

    pub(super) fn read(&self, consumer: ConsumerId) -> Reply {
        Ok(self[consumer].last.clone().map_or(Outcome::Nothing, Outcome::Received))
    }

    pub(super) fn overwrite(&mut self, consumer: ConsumerId) -> Reply {
        if let Some(delivery) = &mut self[consumer].last {
            delivery.text = Some("overwritten".to_owned());
        }
        DONE
    }

    /// What the consumer consumed stays with its session.
    pub(super) fn close_consumer(&mut self, consumer: ConsumerId) {
        self.release_prefetched(consumer);
        self[consumer].open = false;
        let source = self[consumer].source;
        if self.topics.is_non_durable(source) && self.readers(source).next().is_none() {
            self.delete_subscription(source);
        }
    }

    /// The source's open consumers.
    pub fn readers(&self, source: Source) -> impl Iterator<Item = ConsumerId> {
        let open = self.consumers.iter().filter(move |(_, c)| c.open && c.source == source);
        open.map(|(&name, _)| name)
    }
}
