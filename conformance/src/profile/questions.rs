//! One short experiment for each freedom. Answers are coarse, so that two runs can be compared.

use super::client::Client;
use jms_model::vocabulary::SessionMode::{Auto, Client as ClientAcknowledge, Transacted};
use jms_model::vocabulary::*;

pub struct Question {
    pub id: &'static str,
    pub question: &'static str,
    pub measure: fn(&mut Client) -> Option<String>,
}

const QUEUE: Destination = Destination::Queue(QueueId(1));
const TOPIC: Destination = Destination::Topic(TopicId(1));

/// Past this many deliveries of one message, no limit is looked for.
const MOST_DELIVERIES: u32 = 12;

/// Makes a question of each function, with its doc comment as the question.
macro_rules! questions {
    ($(#[doc = $question:literal] fn $id:ident($client:ident) $body:block)*) => {
        $(fn $id($client: &mut Client) -> Option<String> $body)*

        pub const QUESTIONS: &[Question] =
            &[$(Question { id: stringify!($id), question: $question.trim_ascii(), measure: $id }),*];
    };
}

fn either(condition: bool, yes: &str, no: &str) -> Option<String> {
    Some(if condition { yes } else { no }.to_owned())
}

fn refused_or(outcome: Outcome, otherwise: &str) -> Option<String> {
    either(matches!(outcome, Outcome::Threw(_)), "throws", otherwise)
}

questions! {
    /// Priority, in a backlog
    fn priority(client) {
        client.send_each(QUEUE, [1, 4, 5, 9], |it, priority| it.priority = Some(priority))?;
        let consumer = client.reader(QUEUE)?;
        client.settle()?;
        let answer = match client.order(consumer, 4)?[..] {
            [4, 3, 2, 1] => "highest first",
            [3, 4, 1, 2] => "two bands",
            [1, 2, 3, 4] => "ignored",
            _ => "partly honoured",
        };
        Some(answer.to_owned())
    }

    /// Persistent and non-persistent messages, mixed in a backlog
    fn delivery_modes(client) {
        client.send_each(QUEUE, [false, true, false, true], |it, mode| it.non_persistent = mode)?;
        let consumer = client.reader(QUEUE)?;
        either(client.order(consumer, 4)?.is_sorted(), "in send order", "reordered")
    }

    /// Messages that an idle consumer keeps from a later rival, of 10
    fn prefetch(client) {
        client.send(QUEUE, 10)?;
        client.reader(QUEUE)?;
        client.settle()?;
        let (rival, mut held) = (client.reader(QUEUE)?, 10);
        while held > 0 && client.poll(rival)?.is_some() {
            held -= 1;
        }
        Some(held.to_string())
    }

    /// Messages that nobody saw, after their consumer's connection closes
    fn prefetch_marks(client) {
        client.send(QUEUE, 3)?;
        let session = client.session(ClientAcknowledge)?;
        let consumer = client.consumer(session, QUEUE)?;
        let seen = client.receive(consumer)?.message;
        client.settle()?;
        client.call(Call::close(session.connection))?;
        let heir = client.reader(QUEUE)?;
        let deliveries = (0..3).map(|_| client.receive(heir)).collect::<Option<Vec<_>>>()?;
        let marked = deliveries.iter().any(|it| it.message != seen && it.redelivered);
        either(marked, "marked redelivered", "not marked")
    }

    /// receiveNoWait on a new consumer of a backlog, in 10 tries
    fn receive_no_wait(client) {
        client.send(QUEUE, 10)?;
        let session = client.session(Auto)?;
        client.settle()?;
        let mut missed = false;
        for _ in 0..10 {
            let consumer = client.consumer(session, QUEUE)?;
            missed |= client.call(Call::ReceiveNoWait { consumer })? == Outcome::Nothing;
            client.call(Call::close(consumer))?;
        }
        either(missed, "gave null", "always found one")
    }

    /// The pause before a redelivery, to the half second
    fn redelivery_delay(client) {
        client.send(QUEUE, 2)?;
        let session = client.session(Transacted)?;
        let consumer = client.consumer(session, QUEUE)?;
        let mut shortest = u64::MAX;
        client.order(consumer, 2)?;
        for _ in 0..2 {
            client.call(Call::Rollback { session: session.id })?;
            let since = client.now();
            client.order(consumer, 2)?;
            shortest = shortest.min(client.now().saturating_sub(since));
        }
        let halves = (shortest + 250) / 500;
        either(halves == 0, "none", &format!("{} s", halves as f64 / 2.0))
    }

    /// What comes first after a rollback
    fn redelivery_order(client) {
        client.send(QUEUE, 3)?;
        let session = client.session(Transacted)?;
        let consumer = client.consumer(session, QUEUE)?;
        let first = client.receive(consumer)?.message;
        client.call(Call::Rollback { session: session.id })?;
        either(client.receive(consumer)?.message == first, "the redelivery", "a fresh message")
    }

    /// Deliveries of a message that is always rolled back
    fn redelivery_limit(client) {
        client.send(QUEUE, 1)?;
        let session = client.session(Transacted)?;
        let consumer = client.consumer(session, QUEUE)?;
        client.receive(consumer)?;
        for deliveries in 1..=MOST_DELIVERIES {
            client.call(Call::Rollback { session: session.id })?;
            if client.poll(consumer)?.is_none() {
                return Some(deliveries.to_string());
            }
        }
        Some(format!("more than {MOST_DELIVERIES}"))
    }

    /// A non-durable subscriber's message, after recover
    fn non_durable_recovery(client) {
        let session = client.session(ClientAcknowledge)?;
        let consumer = client.consumer(session, TOPIC)?;
        client.settle()?;
        client.send(TOPIC, 1)?;
        client.receive(consumer)?;
        client.call(Call::Recover { session: session.id })?;
        either(client.poll(consumer)?.is_some(), "redelivered", "gone")
    }

    /// A subscriber created between a transacted send and its commit
    fn late_subscriber(client) {
        let session = client.session(Transacted)?;
        let producer = client.producer(session, TOPIC)?;
        let sending = client.sending(producer);
        client.call(Call::Send(sending))?;
        client.settle()?;
        let subscriber = client.reader(TOPIC)?;
        client.settle()?;
        client.call(Call::Commit { session: session.id })?;
        either(client.poll(subscriber)?.is_some(), "gets the message", "misses it")
    }

    /// A message that expires while its consumer is idle
    fn expiry(client) {
        let consumer = client.reader(QUEUE)?;
        client.send_each(QUEUE, [Some(1000), None], |it, life| it.time_to_live = life)?;
        client.call(Call::Pause { wait: 2500 })?;
        either(client.order(consumer, 1)? == [1], "delivered", "dropped")
    }

    /// A browser and an unacknowledged message
    fn browsing_unacknowledged(client) {
        client.send(QUEUE, 1)?;
        let session = client.session(ClientAcknowledge)?;
        let consumer = client.consumer(session, QUEUE)?;
        client.receive(consumer)?;
        let other = client.session(Auto)?;
        either(client.browses_any(other, QUEUE)?, "shows it", "hides it")
    }

    /// A browser on a stopped connection
    fn browsing_stopped(client) {
        client.send(QUEUE, 1)?;
        client.settle()?;
        let session = client.stopped_session(Auto)?;
        either(client.browses_any(session, QUEUE)?, "shows messages", "shows nothing")
    }

    /// The hint to disable message identifiers
    fn identifier_hint(client) {
        let session = client.session(Auto)?;
        let producer = client.producer(session, QUEUE)?;
        client.call(Call::Configure { producer, set: Setting::DisableId(true) })?;
        let sending = Sending { content: Some(Box::default()), ..client.sending(producer) };
        client.call(Call::Send(sending))?;
        let consumer = client.consumer(session, QUEUE)?;
        either(client.receive(consumer)?.headers?.id.is_none(), "honoured", "ignored")
    }

    /// A listener that stops its own connection
    fn stop_from_listener(client) {
        client.send(QUEUE, 1)?;
        let session = client.stopped_session(Auto)?;
        let (connection, consumer) = (session.connection, client.consumer(session, QUEUE)?);
        client.call(Call::SetListener { consumer, remove: false })?;
        client.call(Call::Start { connection })?;
        client.call(Call::Await { wait: client.deadline() }).filter(|it| *it != Outcome::Nothing)?;
        let inner = Box::new(Call::Stop { connection });
        let outcome = client.attempt(Call::Within { session: session.id, inner })?;
        client.call(Call::Return { session: session.id, throws: false })?;
        refused_or(outcome, "succeeds")
    }

    /// acknowledge after an AUTO_ACKNOWLEDGE session closes
    fn late_acknowledge(client) {
        client.send(QUEUE, 1)?;
        let session = client.session(Auto)?;
        let consumer = client.consumer(session, QUEUE)?;
        client.receive(consumer)?;
        client.call(Call::close(session.id))?;
        refused_or(client.attempt(Call::Acknowledge { consumer, first: false })?, "does nothing")
    }

    /// unsubscribe of an unknown name
    fn unknown_subscription(client) {
        let (connection, session) = (ConnectionId(1), SessionId(1));
        client.call(Call::connect(connection))?;
        client.call(Call::SetClientId { connection, client_id: ClientId(1) })?;
        client.call(Call::session(connection, session, Auto))?;
        let name = SubscriptionName(1);
        refused_or(client.attempt(Call::Unsubscribe { session, name })?, "does nothing")
    }
}
