//! Sending and routing (chapter 7).

use super::subscription::SubscriptionId;
use super::*;
use ExceptionClass::*;

#[derive(Clone, Hash)]
pub struct Producer {
    pub session: SessionId,
    pub destination: Option<Destination>,
    pub settings: Settings,
    pub open: bool,
}

/// A message that has yet to reach its destination.
#[derive(Clone, Hash)]
pub struct Outgoing {
    pub producer: ProducerId,
    pub destination: Destination,
    pub message: Rc<Message>,
    /// Subscriptions from this one on were created after the send, and do not get it.
    pub too_new: Option<SubscriptionId>,
}

/// Changes the provider's copy of a message, and the headers that its sender sees.
pub type Alteration = Rc<dyn Fn(&mut Message, &mut Headers)>;

impl Broker {
    pub(super) fn create_producer(
        &mut self,
        session: SessionId,
        name: ProducerId,
        destination: Option<Destination>,
    ) -> Reply {
        self.require_open(session)?;
        if let Some(destination) = destination.filter(|_| !self.is_simplified(session)) {
            self.require_valid(destination)?;
        }
        let settings = Settings::default();
        self.producers.insert(name, Producer { session, destination, settings, open: true });
        DONE
    }

    pub(super) fn configure(&mut self, producer: ProducerId, setting: Setting) -> Reply {
        self.require_open(producer)?;
        if let Setting::Priority(priority) = setting {
            require_priority(priority)?;
        }
        self[producer].settings.set(setting);
        DONE
    }

    /// A `JMSProducer` whose listener is null sends synchronously.
    pub fn is_asynchronous(&self, sending: &Sending) -> bool {
        sending
            .callback
            .is_some_and(|it| it != Callback::Null || !self.is_simplified(sending.producer))
    }

    pub(super) fn send(&mut self, sending: &Sending) -> Reply {
        let is_asynchronous = self.is_asynchronous(sending);
        if is_asynchronous && sending.callback == Some(Callback::Null) {
            self.require_open(sending.producer)?;
            return throw(IllegalArgumentException, "the completion listener is null");
        }
        if is_asynchronous
            && self.is_broken(sending.producer)
            && !self.policy.drops_interrupted_requests
        {
            self.promise(sending, Err(failure::connection_lost()));
            return DONE;
        }
        let mut outgoing = self.compose(sending)?;
        let mut seen = outgoing.message.headers.clone();
        for alter in &self.alterations {
            alter(Rc::make_mut(&mut outgoing.message), &mut seen);
            if let Some(draft) = sending.draft {
                self[draft].borrow_mut().edit().headers = seen.clone();
            }
        }
        self.submit(outgoing);
        if !is_asynchronous {
            return Ok(sent(sending, &seen));
        }
        self.promise(sending, Ok(&seen));
        DONE
    }

    /// Where the send goes, unless it names no destination or two.
    pub fn destination_of(&self, sending: &Sending) -> Option<Destination> {
        let named =
            sending.replying_to.and_then(|asker| self.reply_to(asker)).or(sending.destination);
        let own = self[sending.producer].destination;
        if self.is_simplified(sending.producer) { named.or(own) } else { named.xor(own) }
    }

    /// Checks a send, and makes the provider's copy of its message.
    pub fn compose(&mut self, sending: &Sending) -> Result<Outgoing, Exception> {
        let producer = sending.producer;
        self.require_open(producer)?;
        let Some(destination) = self.destination_of(sending) else {
            let class = if self.is_simplified(producer) {
                InvalidDestinationException
            } else {
                UnsupportedOperationException
            };
            return throw(
                class,
                "exactly one of the producer and the send must name a destination",
            );
        };
        let mut settings = self[producer].settings;
        if sending.overrides_producer() {
            settings.non_persistent = sending.non_persistent;
            settings.priority = sending.priority.map_or(Settings::default().priority, i32::from);
            settings.time_to_live = sending.time_to_live.unwrap_or(0);
        }
        require_priority(settings.priority)?;
        let is_unconfirmed =
            settings.non_persistent || self[self[producer].session].is_transacted();
        if !(is_unconfirmed && self.policy.forgives_mistakes) {
            self.require_valid(destination)?;
        }
        if self.policy.refuses_hopeless_sends
            && (1..settings.delivery_delay).contains(&settings.time_to_live)
        {
            return throw(JMSException, "the message would expire before its delivery time");
        }
        let headers = self.headers(destination, settings);
        let message = self.message(sending, headers)?;
        let routed_now = self.policy.routes_at_send || settings.delivery_delay > 0;
        let too_new = routed_now.then_some(self.topics.next_subscription());
        Ok(Outgoing { producer, destination, message, too_new })
    }

    fn headers(&mut self, destination: Destination, settings: Settings) -> Headers {
        self.sends += 1;
        let after = |wait| i64::try_from(self.clock.after(wait)).unwrap_or(i64::MAX);
        let omits = |hint: bool| hint && !self.policy.ignores_hints;
        Headers {
            destination: Some(destination),
            non_persistent: settings.non_persistent,
            priority: settings.priority,
            id: (!omits(settings.disable_id)).then(|| format!("ID:reference-{}", self.sends)),
            timestamp: if omits(settings.disable_timestamp) { 0 } else { after(0) },
            expiration: if settings.time_to_live == 0 { 0 } else { after(settings.time_to_live) },
            delivery_time: (self.version >= Version::V2_0).then(|| after(settings.delivery_delay)),
        }
    }

    /// The message as the send leaves it, which is also how it leaves the sender's own object.
    fn message(&self, sending: &Sending, headers: Headers) -> Result<Rc<Message>, Exception> {
        let stamp = sending.stamp.as_deref();
        let Some(draft) = sending.draft else {
            let mut content = sending.content.as_deref().cloned().unwrap_or_default();
            if content.body == Some(Body::Bytes(Value::Null)) {
                content.body = Some(message_object::empty_body(BodyKind::Bytes));
            }
            let mut message = Message {
                id: sending.message,
                described: sending.is_described(),
                content,
                headers,
            };
            stamp.inspect(|stamp| message.stamp(stamp));
            return Ok(Rc::new(message));
        };
        let mut object = self[draft].borrow_mut();
        if object.properties_writable {
            // A text that is the name of an earlier send must outlast the new tag.
            object.edit().body_mut();
            (object.edit().id, object.edit().described) = (sending.message, true);
        } else if sending.stamps_properties() {
            return throw(MessageNotWriteableException, "the properties are read-only");
        }
        stamp.inspect(|stamp| object.edit().stamp(stamp));
        object.edit().headers = headers;
        Ok(object.message.clone())
    }

    /// Publishes the message, or leaves that to its transaction.
    fn submit(&mut self, outgoing: Outgoing) {
        let session = self[outgoing.producer].session;
        if self[session].is_transacted() {
            self[session].outbox.push(outgoing);
        } else {
            self.publish(outgoing);
        }
    }

    /// Files a copy of the message in its queue, or in each subscription of its topic.
    pub fn publish(&mut self, outgoing: Outgoing) {
        let Outgoing { producer, destination, message, too_new } = outgoing;
        let is_shed =
            !message.is_persistent() && self.policy.sheds_non_persistent && self.dice.one_in(3);
        if is_shed || self.require_valid(destination).is_err() {
            return;
        }
        let arrival = self.clock.after(self.dice.up_to(self.policy.latency));
        let entry = self.store.admit(self.policy.rank(&message.headers), message, arrival);
        self.clock.set_alarm(entry.due);
        if destination.is_queue() {
            self.store.declare(Source::Queue(destination));
            self.store.put(Source::Queue(destination), entry);
        } else {
            self.fan_out(destination, self.connection_of(producer), entry, too_new);
        }
    }
}

/// The outcome of a synchronous send that set these headers.
pub fn sent(sending: &Sending, headers: &Headers) -> Outcome {
    if sending.is_described() && !sending.body_only {
        Outcome::Sent(Box::new(headers.clone()))
    } else {
        Outcome::Ok
    }
}

fn require_priority(priority: i32) -> Result<(), Exception> {
    if (0..=9).contains(&priority) {
        Ok(())
    } else {
        throw(JMSException, "a priority is from 0 to 9")
    }
}
