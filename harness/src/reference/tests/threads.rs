//! Listeners, blocking calls, callbacks, failures and distributed transactions.

use super::*;

impl Client<'_> {
    fn begin(&mut self, call: Call) {
        self.ok(Call::Begin { task: TaskId(1), within: None, inner: call.into() });
    }

    fn end_callout(&mut self, throws: bool) {
        self.ok(Call::Return { session: SESSION, throws });
    }

    /// Every event that is to come, in a word each.
    fn events(&mut self) -> String {
        let next = || {
            let Outcome::Event(event) = self.call(Call::Await { wait: WAIT }) else { return None };
            Some(match *event {
                Event::Entered { delivery, .. } => {
                    delivery.text? + if delivery.redelivered { "*" } else { "" }
                }
                Event::Returned { outcome: Outcome::Nothing, .. } => "null".to_owned(),
                Event::Returned { outcome: Outcome::Ok, .. } => "returned".to_owned(),
                Event::Completed { message, failure: None, .. } => format!("sent-{message}"),
                Event::Notified { .. } => "notified".to_owned(),
                other => panic!("{other:?}"),
            })
        };
        std::iter::from_fn(next).collect::<Vec<_>>().join(" ")
    }

    /// Opens a new started connection, on which `SESSION` then has a producer and the consumer.
    fn reconnect(&mut self, api: Api, mode: SessionMode) {
        let connection = ConnectionId(2);
        self.ok(Call::Connect { connection, administered: false, api, fragile: true });
        self.ok(Call::Start { connection });
        self.ok(Call::session(connection, SESSION, mode));
        self.producer(SESSION);
        self.consumer(C1, QUEUE);
    }
}

#[test]
fn stop_waits_for_a_listener_whose_throw_redelivers() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.ok(Call::SetListener { consumer: C1, remove: false });
    client.send(QUEUE, 1..=2);
    assert_eq!(client.events(), "m1");
    client.end_callout(true);
    client.begin(Call::Stop { connection: CONN });
    assert_eq!(client.events(), "m1*");
    client.end_callout(false);
    assert_eq!(client.events(), "returned");
    client.ok(Call::Start { connection: CONN });
    assert_eq!(client.events(), "m2");
    let before = client.0.now();
    assert_eq!(client.call(Call::close(SESSION)), Outcome::Hung);
    assert_eq!(client.0.now(), before + 60_000);
}

#[test]
fn close_ends_a_pending_receive() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    client.consumer(C1, QUEUE);
    client.begin(Call::ReceiveForEver { consumer: C1 });
    assert_eq!(client.events(), "");
    client.close(CONN);
    assert_eq!(client.events(), "null");
}

#[test]
fn commit_waits_for_callbacks_which_cannot_commit() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Transacted);
    client.producer(SESSION);
    for (message, callback) in [(1, Callback::Holds), (2, Callback::Returns)] {
        let sending = Sending::new(PRODUCER, MessageId(message));
        client.ok(Call::Send(Sending {
            destination: Some(QUEUE),
            callback: Some(callback),
            ..sending
        }));
    }
    let commit = Call::Commit { session: SESSION };
    client.begin(commit.clone());
    assert_eq!(client.events(), "sent-m1");
    client.throws(Call::Within { session: SESSION, inner: commit.into() }, IllegalStateException);
    client.end_callout(false);
    assert_eq!(client.events(), "sent-m2 returned");
}

#[test]
fn a_commit_in_doubt_takes_full_effect_or_none_unless_a_fault_splits_it() {
    let plain = Reference::default();
    for (provider, left) in [
        (plain, "m2"),
        (plain.with_personality(Personality::Lossy), "m1*"),
        (plain.with_fault(Fault::InterruptedCommitIsPartial), "m1* m2"),
    ] {
        let mut client = Client::new(&provider, SessionMode::Transacted);
        client.send(QUEUE, [1]);
        client.producer(SESSION);
        client.consumer(C1, QUEUE);
        client.receive(C1);
        client.send(QUEUE, [2]);
        client.ok(Call::Cut { connection: CONN, before_reply: true });
        client.throws(Call::Commit { session: SESSION }, JMSException);
        assert_eq!(client.events(), "notified");
        client.close(CONN);
        client.reconnect(Api::Classic, SessionMode::Auto);
        assert_eq!(client.drain(C1), left);
    }
}

#[test]
fn a_crash_spares_persistent_messages_and_prepared_branches() {
    let provider = Reference::default();
    let mut client = Client::new(&provider, SessionMode::Auto);
    let xa = |action, branch| Call::Xa { session: SESSION, action, branch: BranchId(branch) };
    client.send(QUEUE, [1]);
    client.reconnect(Api::Xa, SessionMode::Transacted);
    client.ok(xa(XaAction::Start, 1));
    client.send(QUEUE, [2]);
    client.ok(xa(XaAction::End, 1));
    client.ok(xa(XaAction::Prepare, 1));
    client.ok(xa(XaAction::Start, 2));
    client.receive(C1);
    client.send(QUEUE, [3]);
    client.ok(xa(XaAction::End, 2));
    client.ok(Call::Crash {});
    assert_eq!(client.events(), "notified notified");
    client.reconnect(Api::Xa, SessionMode::Transacted);
    let prepared = client.call(Call::XaRecover { session: SESSION });
    assert_eq!(prepared, Outcome::Branches(vec![BranchId(1)]));
    client.ok(xa(XaAction::Commit, 1));
    client.ok(xa(XaAction::Start, 3));
    assert_eq!(client.drain(C1), "m1* m2");
}
