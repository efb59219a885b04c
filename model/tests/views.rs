//! What the generator and the drain ask of the state.

use jms_model::vocabulary::*;
use jms_model::{Assumptions, Context, Judge, State, Step};
use jms_specs::Version;

const FRAGILE: ConnectionId = ConnectionId(1);
const OTHER: ConnectionId = ConnectionId(2);
const TRANSACTED: SessionId = SessionId(1);
const AUTO: SessionId = SessionId(2);
const PRODUCER: ProducerId = ProducerId(1);

fn after(last: &[Step]) -> State {
    let (topic, client_id) = (TopicId(1).into(), ClientId(1));
    let calls = [
        Call::Connect {
            connection: FRAGILE,
            administered: false,
            api: Api::Classic,
            fragile: true,
        },
        Call::SetClientId { connection: FRAGILE, client_id },
        Call::Start { connection: FRAGILE },
        Call::session(FRAGILE, TRANSACTED, SessionMode::Transacted),
        Call::CreateProducer { session: TRANSACTED, producer: PRODUCER, destination: Some(topic) },
        Call::connect(OTHER),
        Call::session(OTHER, AUTO, SessionMode::Auto),
    ];
    let context = Context::new(Version::default(), Assumptions::default());
    let mut judge = Judge::new(&context);
    for step in calls.map(|call| Step::new(call, Outcome::Ok)).iter().chain(last) {
        judge.step(step).unwrap();
    }
    judge.state().clone()
}

#[test]
fn a_context_keeps_what_it_was_told() {
    let mut assumptions = Assumptions::default();
    assumptions.redelivery_limit = 1;
    let context = Context::new(Version::V1_1, assumptions.clone());
    assert_eq!((context.jms(), context.assumptions()), (Version::V1_1, &assumptions));
}

#[test]
fn each_connection_has_its_own_settings() {
    let state = after(&[]);
    let settings = [FRAGILE, OTHER].map(|it| (state.is_fragile(it), state.is_started(it)));
    assert_eq!(settings, [(true, true), (false, false)]);
    assert_eq!(Vec::from_iter(state.producers()), [PRODUCER]);
}

#[test]
fn uncommitted_sends_are_work_for_their_owners_alone() {
    let sends = [1, 2].map(|it| Step::new(Call::send(PRODUCER, MessageId(it), None), Outcome::Ok));
    let objects: [Object; 5] =
        [FRAGILE.into(), TRANSACTED.into(), PRODUCER.into(), OTHER.into(), AUTO.into()];
    let (idle, busy) = (after(&[]), after(&sends));
    assert_eq!(objects.map(|it| idle.has_work(it)), [false; 5]);
    assert_eq!(objects.map(|it| busy.has_work(it)), [true, true, true, false, false]);
    assert_eq!((idle.messages_sent(), busy.messages_sent()), (0, 2));
}

#[test]
fn a_shared_consumer_leads_to_its_subscription() {
    let (consumer, topic, name) = (ConsumerId(1), TopicId(1), SubscriptionName(1));
    let call =
        Call::CreateShared { session: AUTO, consumer, topic, name, selector: None, durable: true };
    let subscription = after(&[Step::new(call, Outcome::Ok)]).subscription_of(consumer).unwrap();
    assert_eq!((subscription.name, subscription.durable), (name, true));
}

#[test]
fn a_connection_whose_identifier_was_refused_is_neither_open_nor_closed() {
    let (connection, refusal) = (ConnectionId(3), ExceptionClass::InvalidClientIDException);
    let claim = Call::SetClientId { connection, client_id: ClientId(1) };
    let state = after(&[
        Step::new(Call::connect(connection), Outcome::Ok),
        Step::new(claim, Outcome::threw(refusal, "")),
    ]);
    assert!(!state.is_open(connection) && !state.is_closed(connection));
}
