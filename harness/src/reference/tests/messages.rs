//! Selectors, time, temporary destinations, shared subscriptions and message objects.

use super::*;

const DRAFT: DraftId = DraftId(1);

impl Client<'_> {
    fn send_with(&mut self, message: u32, change: impl FnOnce(&mut Sending)) {
        let mut sending = Sending::new(PRODUCER, MessageId(message));
        sending.destination = Some(QUEUE);
        change(&mut sending);
        self.ok(Call::Send(sending));
    }

    /// The value that the method gives, or else the class that it throws.
    fn access(&mut self, access: Access) -> String {
        match self.call(Call::Access { draft: DRAFT, access: access.into() }) {
            Outcome::Value(value) => value.to_string(),
            Outcome::Threw(thrown) => thrown.class.to_string(),
            _ => String::new(),
        }
    }

    fn draft(&mut self, kind: BodyKind, values: &[&str]) {
        self.ok(Call::CreateMessage { session: SESSION, draft: DRAFT, kind });
        for value in values {
            self.access(Access::Write { value: value.parse().unwrap(), as_object: false });
        }
    }
}

#[test]
fn priority_expiry_and_delay_decide_what_comes_when() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.send_with(1, |it| it.time_to_live = Some(100));
    client.send_with(2, |_| {});
    client.send_with(3, |it| it.priority = Some(9));
    client.ok(Call::Configure { producer: PRODUCER, set: Setting::DeliveryDelay(700) });
    client.send_with(4, |it| it.priority = Some(9));
    let sent = client.0.now();
    client.ok(Call::Pause { wait: 200 });
    assert_eq!(client.drain(C1), "m3 m2 m4");
    assert_eq!(client.0.now(), sent + 700 + WAIT);
}

#[test]
fn a_selector_sees_a_message_that_returns_among_those_that_it_passed_over() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Client);
    let selecting = |text: &str| Call::CreateConsumer {
        session: SessionId(0),
        consumer: C2,
        destination: QUEUE,
        selector: Some(text.to_owned()),
        no_local: false,
    };
    client.throws(selecting("a ="), InvalidSelectorException);
    client.ok(selecting("JMSDeliveryMode = 'NON_PERSISTENT'"));
    client.consumer(C1, QUEUE);
    (1..=4).for_each(|number| client.send_with(number, |it| it.non_persistent = number % 2 == 1));
    client.receive(C1);
    assert_eq!(client.drain(C2), "m3");
    client.close(SESSION);
    assert_eq!(client.drain(C2), "m1*");
}

#[test]
fn a_temporary_queue_is_deleted_only_without_consumers() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    let destination = TemporaryQueueId(1).into();
    client.call(Call::CreateTemporary { session: SESSION, destination });
    client.send(destination, [1]);
    client.consumer(C1, destination);
    client.throws(Call::Delete { destination }, JMSException);
    assert_eq!(client.drain(C1), "m1");
    client.close(C1);
    client.ok(Call::Delete { destination });
    client
        .throws(Call::send(PRODUCER, MessageId(2), Some(destination)), InvalidDestinationException);
}

#[test]
fn a_shared_subscription_splits_its_messages_and_ends_with_its_last_consumer() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    let shared = |consumer, topic| Call::CreateShared {
        session: SESSION,
        consumer,
        topic: TopicId(topic),
        name: SUB,
        selector: None,
        durable: false,
    };
    client.ok(shared(C1, 1));
    client.throws(shared(C2, 2), JMSException);
    client.ok(shared(C2, 1));
    client.send(TOPIC, 1..=3);
    assert_eq!(client.receive(C1).unwrap(), "m1");
    client.close(C1);
    assert_eq!(client.receive(C2).unwrap(), "m2");
    client.close(C2);
    client.ok(shared(ConsumerId(3), 1));
    assert_eq!(client.drain(ConsumerId(3)), "");
}

#[test]
fn a_bytes_body_is_laid_out_as_by_data_output() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.draft(BodyKind::Bytes, &["short:258", "string:\0é😀"]);
    assert_eq!(client.access(Access::BodyLength {}), "MessageNotReadableException");
    client.access(Access::Reset {});
    let all = Access::ReadBytes { buffer: 99, length: None };
    assert_eq!(client.access(all.clone()), "bytes:0102000ac080c3a9eda0bdedb880");
    assert_eq!(client.access(all), "int:-1");
    client.access(Access::Reset {});
    let reads = [ValueType::Short, ValueType::String, ValueType::Byte];
    let values = reads.map(|read_as| client.access(Access::ReadNext { read_as }));
    assert_eq!(values, ["short:258", "string:\0é😀", "MessageEOFException"]);
}

#[test]
fn a_stream_stays_at_a_field_until_it_is_read_whole() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.draft(BodyKind::Stream, &["bytes:0102", "string:x"]);
    client.access(Access::Reset {});
    let bytes = || Access::ReadBytes { buffer: 2, length: None };
    let next = |read_as| Access::ReadNext { read_as };
    let reads =
        [bytes(), next(ValueType::String), bytes(), next(ValueType::Int), next(ValueType::String)];
    assert_eq!(
        reads.map(|read| client.access(read)),
        ["bytes:0102", "MessageFormatException", "int:-1", "NumberFormatException", "string:x"]
    );
}

#[test]
fn durable_no_local_covers_its_client_while_inactive_and_after_a_reconnect() {
    let plain = Reference::default();
    for (provider, leaked) in [
        (plain, ""),
        (plain.with_fault(Fault::InactiveDurableForgetsNoLocal), "m1"),
        (plain.with_fault(Fault::ReconnectForgetsNoLocal), "m2"),
    ] {
        let mut client = Client::new(&provider, SessionMode::Auto);
        let open = Call::CreateDurable {
            session: SESSION,
            consumer: C1,
            topic: TopicId(1),
            name: SUB,
            selector: None,
            no_local: true,
            as_consumer: false,
        };
        client.ok(open.clone());
        client.close(C1);
        client.send(TOPIC, [1]);
        client.close(CONN);
        let connection = ConnectionId(2);
        client.ok(Call::connect(connection));
        client.ok(Call::SetClientId { connection, client_id: ClientId(1) });
        client.ok(Call::Start { connection });
        client.ok(Call::session(connection, SESSION, SessionMode::Auto));
        client.producer(SESSION);
        client.ok(open);
        client.send(TOPIC, [2]);
        assert_eq!(client.drain(C1), leaked);
    }
}
