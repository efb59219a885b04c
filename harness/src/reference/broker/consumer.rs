//! Consumers and the messages that they hand to the application (chapter 8).

use super::store::Place;
use super::*;

#[derive(Clone)]
pub struct Consumer {
    pub session: SessionId,
    pub source: Source,
    pub filter: Filter,
    pub open: bool,
    pub has_listener: bool,
    pub prefetched: VecDeque<Entry>,
    /// The entry that it gave back, and gets next unless a rival has taken it.
    pub owed: Option<Place>,
    /// The application's own copy of the message that it received last.
    pub last: Option<Handle>,
}

impl Broker {
    pub(super) fn create_consumer(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        definition: Definition,
    ) -> Reply {
        let (destination, filter) = (definition.destination, definition.filter.clone());
        let connection = self[session].connection;
        if self.temporaries.get(&destination).is_some_and(|&owner| owner != connection) {
            let text = "the temporary destination belongs to another connection";
            return throw(ExceptionClass::InvalidDestinationException, text);
        }
        let source = if destination.is_queue() {
            Source::Queue(destination)
        } else {
            self.subscribe(connection, definition, None, None)
        };
        self.attach(session, consumer, source, filter)
    }

    pub fn attach(
        &mut self,
        session: SessionId,
        name: ConsumerId,
        source: Source,
        filter: Filter,
    ) -> Reply {
        let consumer = Consumer {
            session,
            source,
            filter,
            open: true,
            has_listener: false,
            prefetched: VecDeque::new(),
            owed: None,
            last: None,
        };
        self.consumers.insert(name, consumer);
        let connection = self[session].connection;
        self[connection].started |= self[session].auto_start;
        DONE
    }

    pub(super) fn get_selector(&self, consumer: ConsumerId) -> Reply {
        self.require_open(consumer)?;
        Ok(Outcome::Value(self[consumer].filter.text().map_or(Value::Null, Value::string)))
    }

    /// With a class, this is `receiveBody`.
    pub(super) fn receive(
        &mut self,
        consumer: ConsumerId,
        class: Option<BodyClass>,
        wait: u64,
    ) -> Reply {
        let Consumer { session, open, .. } = self[consumer];
        if !open && self[session].open && self.policy.forgives_mistakes {
            return Ok(Outcome::Nothing);
        }
        self.require_open(consumer)?;
        self.wait_for(wait, |broker| broker.poll(consumer, class)).unwrap_or(Ok(Outcome::Nothing))
    }

    pub(super) fn receive_no_wait(&mut self, consumer: ConsumerId) -> Reply {
        if self[consumer].open && self.policy.polls_unreliably && self.dice.one_in(2) {
            return Ok(Outcome::Nothing);
        }
        self.receive(consumer, None, 0)
    }

    pub(super) fn receive_for_ever(
        &mut self,
        consumer: ConsumerId,
        class: Option<BodyClass>,
    ) -> Reply {
        self.require_open(consumer)?;
        self.wait_for(PATIENCE, |broker| broker.poll(consumer, class)).unwrap_or(Ok(Outcome::Hung))
    }

    /// What a receive gives if a message is ready for it now.
    pub(super) fn poll(&mut self, consumer: ConsumerId, class: Option<BodyClass>) -> Option<Reply> {
        let Consumer { session, source, .. } = self[consumer];
        let entry = self.is_delivering(consumer).then(|| self.take_next(consumer))??;
        let reply = match class.map(|class| self.open_message(&entry).get_body(class)) {
            None => Ok(Outcome::Received(self.hand_over(consumer, &entry))),
            Some(Ok(None)) => throw(ExceptionClass::MessageFormatException, "there is no body"),
            Some(body) => body.map(|body| body.map_or(Outcome::Nothing, Outcome::Body)),
        };
        if reply.is_err() && self[session].acknowledges_itself() {
            self.give_back(consumer, entry);
        } else {
            self.consume(session, Receipt { source, entry });
        }
        Some(reply)
    }

    /// Gives the application a copy of its own.
    pub(super) fn hand_over(&mut self, consumer: ConsumerId, entry: &Entry) -> Delivery {
        let object = self.open_message(entry);
        let delivery = object.show();
        self[consumer].last = Some(object.into_handle());
        delivery
    }

    fn open_message(&self, entry: &Entry) -> MessageObject {
        let count = 1_i32.saturating_add_unsigned(entry.undone);
        let mut object =
            MessageObject::received(entry, (self.version >= Version::V2_0).then_some(count));
        if self.policy.adds_properties {
            let properties = &mut object.edit().content.properties;
            properties.insert("JMSXUserID".to_owned(), Value::string("guest"));
            properties
                .insert("JMS_reference_sequence".to_owned(), Value::Long(entry.sequence as i64));
        }
        object
    }

    pub(super) fn last(&self, consumer: ConsumerId) -> &Handle {
        self[consumer].last.as_ref().expect("the lane admits the call only after a delivery")
    }

    /// The `JMSReplyTo` of the message that the consumer received last.
    pub fn reply_to(&self, consumer: ConsumerId) -> Option<Destination> {
        self.consumers.get(&consumer)?.last.as_ref()?.borrow().message.content.reply_to
    }

    /// What the consumer consumed stays with its session.
    pub(super) fn close_consumer(&mut self, consumer: ConsumerId) {
        self.release_prefetched(consumer);
        self[consumer].open = false;
        self.groups.retain(|_, owner| *owner != consumer);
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
