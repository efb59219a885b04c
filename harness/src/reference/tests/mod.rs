mod messages;
mod production;
mod threads;
mod walker;
mod walks;

use super::*;
use ExceptionClass::*;
use jms_model::vocabulary::*;
use jms_specs::{Level, Rule, Rules};
use strum::VariantArray;

const CONN: ConnectionId = ConnectionId(1);
const SESSION: SessionId = SessionId(1);
const PRODUCER: ProducerId = ProducerId(1);
const C1: ConsumerId = ConsumerId(1);
const C2: ConsumerId = ConsumerId(2);
const QUEUE: Destination = Destination::Queue(QueueId(1));
const TOPIC: Destination = Destination::Topic(TopicId(1));
const SUB: SubscriptionName = SubscriptionName(1);
const WAIT: u64 = 5000;

/// A started connection with an identifier, the session under test and a separate sending session.
struct Client<'a>(Box<dyn Lane + 'a>);

impl<'a> Client<'a> {
    fn new(provider: &'a Reference, mode: SessionMode) -> Self {
        let mut client = Self(provider.open_lane(Names::new(0, 0)).unwrap());
        client.ok(Call::connect(CONN));
        client.ok(Call::SetClientId { connection: CONN, client_id: ClientId(1) });
        client.ok(Call::Start { connection: CONN });
        client.session(SESSION, mode);
        client.session(SessionId(0), SessionMode::Auto);
        client.producer(SessionId(0));
        client
    }

    fn call(&mut self, call: Call) -> Outcome {
        self.0.call(&call).unwrap()
    }

    #[track_caller]
    fn ok(&mut self, call: Call) {
        assert_eq!(self.call(call), Outcome::Ok);
    }

    #[track_caller]
    fn throws(&mut self, call: Call, class: ExceptionClass) {
        let outcome = self.call(call);
        assert!(matches!(&outcome, Outcome::Threw(e) if e.class == class), "{outcome}");
    }

    fn session(&mut self, session: SessionId, mode: SessionMode) {
        let mode = Some(mode);
        self.ok(Call::CreateSession {
            connection: CONN,
            session,
            mode,
            ignored_mode: None,
            mode_only: false,
        });
    }

    fn producer(&mut self, session: SessionId) {
        self.ok(Call::CreateProducer { session, producer: PRODUCER, destination: None });
    }

    fn consumer(&mut self, consumer: ConsumerId, destination: Destination) {
        self.ok(Call::consumer(SESSION, consumer, destination));
    }

    fn close(&mut self, object: impl Into<Object>) {
        self.ok(Call::Close { object: object.into() });
    }

    fn send(&mut self, destination: Destination, messages: impl IntoIterator<Item = u32>) {
        for message in messages.into_iter().map(MessageId) {
            let destination = Some(destination);
            self.ok(Call::send(PRODUCER, message, destination));
        }
    }

    /// The message's text, with a star if it is marked as redelivered.
    fn receive(&mut self, consumer: ConsumerId) -> Option<String> {
        match self.call(Call::Receive { consumer, wait: WAIT }) {
            Outcome::Received(got) => Some(got.text? + if got.redelivered { "*" } else { "" }),
            Outcome::Nothing => None,
            other => panic!("{other}"),
        }
    }

    fn drain(&mut self, consumer: ConsumerId) -> String {
        std::iter::from_fn(|| self.receive(consumer)).collect::<Vec<_>>().join(" ")
    }
}

fn durable(consumer: ConsumerId, topic: u32) -> Call {
    Call::durable(SESSION, consumer, TopicId(topic), SUB)
}

#[test]
fn a_stopped_connection_waits_out_its_receives() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.ok(Call::Stop { connection: CONN });
    client.send(QUEUE, 1..=2);
    let before = client.0.now();
    assert_eq!(client.receive(C1), None);
    assert_eq!(client.0.now(), before + WAIT);
    client.ok(Call::Start { connection: CONN });
    assert_eq!(client.drain(C1), "m1 m2");
}

#[test]
fn recovery_restarts_at_the_oldest_unacknowledged_message_as_it_was_sent() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Client);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, 1..=3);
    client.receive(C1);
    client.ok(Call::Acknowledge { consumer: C1, first: false });
    client.receive(C1);
    client.ok(Call::Overwrite { consumer: C1 });
    client.ok(Call::Recover { session: SESSION });
    assert_eq!(client.drain(C1), "m2* m3");
}

#[test]
fn only_a_commit_releases_sends_and_settles_receipts() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Transacted);
    client.producer(SESSION);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, [1]);
    assert_eq!(client.drain(C1), "");
    client.ok(Call::Commit { session: SESSION });
    assert_eq!(client.drain(C1), "m1");
    client.send(QUEUE, [2]);
    client.ok(Call::Rollback { session: SESSION });
    assert_eq!(client.drain(C1), "m1*");
    client.ok(Call::Commit { session: SESSION });
    client.ok(Call::Rollback { session: SESSION });
    assert_eq!(client.drain(C1), "");
}

#[test]
fn receipts_outlive_their_consumer_but_not_their_session() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Client);
    client.consumer(C1, QUEUE);
    client.ok(Call::consumer(SessionId(0), C2, QUEUE));
    client.send(QUEUE, 1..=2);
    client.receive(C1);
    client.close(C1);
    assert_eq!(client.drain(C2), "m2");
    client.close(SESSION);
    assert_eq!(client.drain(C2), "m1*");
    client.throws(Call::Acknowledge { consumer: C1, first: false }, IllegalStateException);
}

#[test]
fn each_subscription_gets_what_is_published_while_it_exists() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, TOPIC);
    client.send(TOPIC, [1]);
    client.consumer(C2, TOPIC);
    client.send(TOPIC, [2]);
    assert_eq!([client.drain(C1), client.drain(C2)], ["m1 m2", "m2"]);
}

#[test]
fn a_durable_subscription_collects_until_it_is_replaced_or_removed() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.ok(durable(C1, 1));
    client.throws(durable(C2, 1), JMSException);
    client.close(C1);
    client.send(TOPIC, 1..=2);
    client.ok(durable(C2, 1));
    assert_eq!(client.receive(C2).unwrap(), "m1");
    client.close(C2);
    client.ok(durable(ConsumerId(3), 2));
    assert_eq!(client.drain(ConsumerId(3)), "");
    client.close(ConsumerId(3));
    client.ok(Call::Unsubscribe { session: SESSION, name: SUB });
    client.throws(Call::Unsubscribe { session: SESSION, name: SUB }, InvalidDestinationException);
}

#[test]
fn an_identifier_is_free_once_its_holder_closes() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    let connection = ConnectionId(2);
    let claim = Call::SetClientId { connection, client_id: ClientId(1) };
    client.ok(Call::connect(connection));
    client.throws(claim.clone(), InvalidClientIDException);
    client.close(connection);
    client.close(CONN);
    client.ok(Call::connect(connection));
    client.ok(claim);
}

#[test]
fn version_1_1_lacks_later_methods_and_the_delivery_count() {
    let provider = Reference::default().with_version(Version::V1_1);
    let mut client = Client::new(&provider, SessionMode::Auto);
    let later = Call::Invoke { object: PRODUCER.into(), method: Method::GetDeliveryDelay };
    assert!(matches!(client.call(later), Outcome::Unsupported(_)));
    client.consumer(C1, QUEUE);
    client.send(QUEUE, [1]);
    let outcome = client.call(Call::ReceiveNoWait { consumer: C1 });
    assert!(matches!(outcome, Outcome::Received(Delivery { count: None, .. })));
}

#[test]
fn an_unknown_name_is_bad_input() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    let trouble = client.0.call(&Call::ReceiveNoWait { consumer: C1 }).unwrap_err();
    assert!(matches!(trouble, Trouble::BadInput(text) if text.contains("needs c1")));
}

#[test]
fn a_hoarder_keeps_messages_from_its_rival_until_it_closes() {
    let provider = Reference::default().with_personality(Personality::Hoarding);
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, [1]);
    client.consumer(C2, QUEUE);
    client.send(QUEUE, [2]);
    assert_eq!(client.drain(C2), "m2");
    client.close(C1);
    assert_eq!(client.drain(C2), "m1");
}

#[test]
fn jitter_takes_time_but_keeps_order() {
    let provider = Reference::default().with_personality(Personality::Slow);
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, 1..=6);
    let before = client.0.now();
    assert_eq!(client.drain(C1), "m1 m2 m3 m4 m5 m6");
    assert!(client.0.now() > before + WAIT);
}

#[test]
fn lazy_acknowledgement_repeats_and_marks_messages() {
    let provider = Reference::default().with_personality(Personality::LazyAcknowledgement);
    let mut client = Client::new(&provider, SessionMode::DupsOk);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, 1..=4);
    client.receive(C1);
    client.ok(Call::Recover { session: SESSION });
    assert_eq!(client.drain(C1), "m1* m2* m3* m4");
}

#[test]
fn a_message_is_dead_lettered_at_the_declared_limit() {
    let provider = Reference::default().with_personality(Personality::Lossy);
    let mut client = Client::new(&provider, SessionMode::Transacted);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, [1]);
    for _ in 0..provider.assumptions().redelivery_limit {
        assert!(client.receive(C1).is_some());
        client.ok(Call::Rollback { session: SESSION });
    }
    assert_eq!(client.receive(C1), None);
}

#[test]
fn a_close_after_a_rollback_can_forget_the_marks_of_messages_not_received_again() {
    let provider = Reference::default().with_fault(Fault::CloseForgetsMarks);
    let mut client = Client::new(&provider, SessionMode::Transacted);
    client.consumer(C1, QUEUE);
    client.send(QUEUE, 1..=2);
    assert_eq!(client.drain(C1), "m1 m2");
    client.ok(Call::Rollback { session: SESSION });
    client.receive(C1);
    client.close(SESSION);
    client.ok(Call::consumer(SessionId(0), C2, QUEUE));
    assert_eq!(client.drain(C2), "m1* m2");
}

#[test]
fn the_faults_target_every_rule_that_a_client_can_see_broken() {
    let targets: Rules = Fault::VARIANTS.iter().map(|fault| fault.target()).collect();
    let binding: Rules = Rules::all().iter().filter(|rule| rule.level() != Level::May).collect();
    // No client can see whether a provider tried to repair a connection.
    assert_eq!(targets ^ binding, Rules::only(Rule::FAULT_012));
}
