//! Each fault of reconnecting and of load is illegal: the judge names its target, and passes the
//! correct provider on the same calls.

use super::*;
use Fault::*;
use SessionMode::{Auto, Transacted};
use jms_model::load::{History, Load, Order, Script, Thread};
use jms_model::{Breach, Context, Judge, Severity, Step};

const CLIENT: SessionMode = SessionMode::Client;

/// It outlasts the deadlines for a delivery and for a loss.
const LONG: u64 = 30_000;

/// Each has the mode of the session that fails, or none for XA, and words that [`call`] reads.
const RECONNECTS: &[(Fault, Option<SessionMode>, &str)] = &[
    (ReconnectCommitsTheRest, Some(Transacted), "queue3 send1 cut commit get3"),
    (ReconnectReplaysRolledBackSends, Some(Transacted), "queue3 send1 cut rollback commit get3"),
    (ReconnectBeginsNoTransaction, Some(Transacted), "queue3 cut send1 get3"),
    (ReconnectCallsCommitRolledBack, Some(Transacted), "queue3 send1 doom commit get3"),
    (ReconnectFiltersRedeliveries, Some(Transacted), "queue1 put1 get1 cut rollback get1"),
    (ReconnectSwallowsAcknowledge, Some(CLIENT), "queue1 put1 get1 cut ack1 get1"),
    (ReconnectLeavesUnmarked, Some(CLIENT), "queue1 put1 get1 cut get1"),
    (ReconnectRewindsAutoSession, Some(Auto), "queue1 put1 put2 get1 get1 cut get1 get1"),
    (ReconnectRepeatsSend, Some(Auto), "queue3 doom send1 get3 get3"),
    (SilenceSwallowsSend, Some(Auto), "queue3 silence send1 get3"),
    (ReconnectForgetsCallbacks, Some(Auto), "doom async1 await await"),
    (ReconnectConfirmsLostSend, Some(Auto), "queue3 silence async1 await get3"),
    (ReconnectRestoresOneConsumer, Some(Auto), "topic1 queue2 cut put1 get2"),
    (ReconnectDropsListeners, Some(Auto), "queue1 listen1 cut put1 await"),
    (ReconnectStrandsReceive, Some(Auto), "queue1 begin1 cut put1 await"),
    (ReconnectRevivesClosedConsumer, Some(Auto), "queue1 close1 cut queue3 put1 get3"),
    (SecondReconnectRestoresNothing, Some(Auto), "queue1 cut put1 get1 cut put2 get1"),
    (OrderlyRestartEndsConsumers, Some(Auto), "queue1 restart put1 get1"),
    (ReconnectStartsConnection, Some(Auto), "queue1 stop cut put1 get1"),
    (ReconnectForgetsSelectors, Some(Auto), "selective1 cut put1 get1"),
    (ReconnectHearsItself, Some(Auto), "no-local1 cut echo1 get1"),
    (ReconnectRecreatesDurable, Some(Auto), "durable1 publish1 cut get1"),
    (ReconnectUnsharesSubscription, Some(Auto), "shared1 shared3 cut publish1 get3 get1"),
    (ReconnectPreparesTheRest, None, "queue3 enlist send1 cut end one-phase get3"),
    (ReconnectAbortsPreparedBranches, None, "enlist send1 end prepare cut scan"),
];

/// Consumers 1 and 2 are of the session that fails, which sends with `send`, `async` and `echo`.
/// Consumer 3, `put` and `publish` are of another connection.
fn call(word: &str) -> Call {
    let verb = word.trim_end_matches(char::is_numeric);
    let number = word[verb.len()..].parse().unwrap_or(0);
    let (consumer, message, connection) = (ConsumerId(number), MessageId(number), CONN);
    let session = if number == 3 { SessionId(2) } else { SESSION };
    let send = |by, to| Sending { destination: Some(to), ..Sending::new(ProducerId(by), message) };
    let xa = |action| Call::Xa { session, action, branch: BranchId(1) };
    let create = |destination, selector: Option<&str>, no_local| {
        let selector = selector.map(str::to_owned);
        Call::CreateConsumer { session, consumer, destination, selector, no_local }
    };
    match verb {
        "queue" => create(QUEUE, None, false),
        "topic" => create(TOPIC, None, false),
        "selective" => create(QUEUE, Some("JMSPriority > 4"), false),
        "no-local" => create(TOPIC, None, true),
        "durable" => durable(consumer, 1),
        "shared" => {
            let (topic, name) = (TopicId(1), SUB);
            Call::CreateShared { session, consumer, topic, name, selector: None, durable: false }
        }
        "send" => Call::Send(send(1, QUEUE)),
        "async" => Call::Send(Sending { callback: Some(Callback::Returns), ..send(1, QUEUE) }),
        "echo" => Call::Send(send(1, TOPIC)),
        "put" => Call::Send(send(2, QUEUE)),
        "publish" => Call::Send(send(2, TOPIC)),
        "get" => Call::Receive { consumer, wait: LONG },
        "begin" => {
            let inner = Call::ReceiveForEver { consumer }.into();
            Call::Begin { task: TaskId(1), within: None, inner }
        }
        "listen" => Call::SetListener { consumer, remove: false },
        "await" => Call::Await { wait: LONG },
        "ack" => Call::Acknowledge { consumer, first: false },
        "commit" => Call::Commit { session },
        "rollback" => Call::Rollback { session },
        "close" => Call::close(consumer),
        "stop" => Call::Stop { connection },
        "cut" | "doom" => Call::Cut { connection, before_reply: verb == "doom" },
        "silence" => Call::Silence { connection },
        "restart" => Call::RestartBroker {},
        "enlist" => xa(XaAction::Start),
        "end" => xa(XaAction::End),
        "prepare" => xa(XaAction::Prepare),
        "one-phase" => xa(XaAction::CommitOnePhase),
        "scan" => Call::XaRecover { session },
        _ => panic!("no such word: {word}"),
    }
}

fn step(lane: &mut dyn Lane, call: Call) -> Step {
    let (at, outcome) = (lane.now(), lane.call(&call).unwrap());
    let mut step = Step::new(call, outcome);
    (step.at, step.took) = (Some(at), Some(lane.now() - at));
    step
}

fn run_trace(provider: Reference, mode: Option<SessionMode>, words: &str) -> Vec<Breach> {
    let (other, api) = (ConnectionId(2), mode.map_or(Api::Xa, |_| Api::Classic));
    let producer = |n| Call::CreateProducer {
        session: SessionId(n),
        producer: ProducerId(n),
        destination: None,
    };
    let setup = [
        Call::Connect { connection: CONN, administered: false, api, fragile: true },
        Call::SetClientId { connection: CONN, client_id: ClientId(1) },
        Call::Start { connection: CONN },
        Call::session(CONN, SESSION, mode.unwrap_or(Transacted)),
        producer(1),
        Call::connect(other),
        Call::Start { connection: other },
        Call::session(other, SessionId(2), Auto),
        producer(2),
    ];
    let context = Context::new(provider.version, provider.assumptions());
    let (mut lane, mut judge) = (provider.lane(), Judge::new(&context));
    // Only without an identifier can both connections share a subscription.
    let is_needed =
        |it: &Call| !matches!(it, Call::SetClientId { .. }) || words.contains("durable");
    for call in setup.into_iter().filter(is_needed).chain(words.split(' ').map(call)) {
        judge.step(&step(&mut lane, call)).unwrap_or_else(|it| panic!("{words}: {it}"));
    }
    judge.finish().breaches
}

fn loads() -> Vec<(Fault, Vec<Script>)> {
    let script = |connection, mode, destination, alter: &dyn Fn(&mut Script)| {
        let mut script = Script::new(ConnectionId(connection), mode, destination);
        alter(&mut script);
        script
    };
    let sender =
        |mode, to, sends, batch| script(1, mode, to, &|it| (it.sends, it.batch) = (sends, batch));
    let (puts, publishes) =
        (|sends| sender(Auto, QUEUE, sends, 0), |sends| sender(Auto, TOPIC, sends, 0));
    let reader = |mode, from, batch| script(2, mode, from, &|it| it.batch = batch);
    let with = |mut script: Script, alter: &dyn Fn(&mut Script)| {
        alter(&mut script);
        script
    };
    let undoing =
        |script, every, undos| with(script, &|it| (it.undo_every, it.undos) = (every, undos));
    let late = |script| with(script, &|it| it.late = true);
    let gets = || reader(Auto, QUEUE, 0);
    vec![
        (OverlappingReceivesShare, vec![puts(500), late(gets()), late(gets())]),
        (OverlappingSendsShareBuffer, vec![puts(100), puts(100), gets()]),
        (
            OverlappingPublicationsSkipSubscription,
            vec![publishes(200), publishes(200), reader(Auto, TOPIC, 0)],
        ),
        (
            OverlappingCommitsLoseSend,
            vec![sender(Transacted, QUEUE, 99, 2), sender(Transacted, QUEUE, 99, 3), gets()],
        ),
        (
            OverlappingAcknowledgementsCollide,
            vec![puts(200), reader(CLIENT, QUEUE, 1), reader(CLIENT, QUEUE, 1)],
        ),
        (RivalOutrunsMark, vec![puts(200), undoing(reader(CLIENT, QUEUE, 1), 5, 10), gets()]),
        (
            CloseDuringSendLosesMessage,
            vec![puts(200), with(gets(), &|it| (it.reopen_every, it.reopens) = (5, 10))],
        ),
        (OldProducerLooksRepeated, vec![puts(1100), gets()]),
        (OldConsumerRunsOutOfCredit, vec![puts(1600), gets()]),
        (
            OldSessionCommitsRollback,
            vec![undoing(sender(Transacted, QUEUE, 200, 1), 150, 1), gets()],
        ),
        (OldSessionForgetsMarks, vec![puts(700), undoing(reader(CLIENT, QUEUE, 1), 600, 1)]),
        (LargeCommitIsCutOff, vec![sender(Transacted, QUEUE, 600, 600), gets()]),
        (LargeTransactionSpills, vec![undoing(sender(Transacted, QUEUE, 400, 400), 1, 1), gets()]),
        (LargeAcknowledgeIsCutOff, vec![puts(300), late(reader(CLIENT, QUEUE, 300))]),
        (
            LargeRollbackLosesOldest,
            vec![puts(250), late(undoing(reader(Transacted, QUEUE, 250), 1, 1))],
        ),
        (
            LargeRedeliveryIsCutOff,
            vec![with(puts(3), &|it| it.size = 40_000), undoing(reader(CLIENT, QUEUE, 1), 2, 1)],
        ),
        (DeepBacklogReorders, vec![puts(1100), late(gets())]),
        (
            DeepSubscriptionDropsOldest,
            vec![publishes(2010), late(with(reader(Auto, TOPIC, 0), &|it| it.durable = true))],
        ),
    ]
}

fn run_load(provider: Reference, load: &Load) -> Vec<Breach> {
    load.check().unwrap();
    let (mut lane, threads) = (provider.open_lane(Names::new(0, 0)).unwrap(), load.threads());
    let mut steps =
        Vec::from_iter(Thread::setup(&threads, None).into_iter().map(|it| step(&mut *lane, it)));
    let mut history = History::default();
    for order in [
        Order::Start { threads, time: LONG, goes_on: false, halfway: false },
        Order::Wait { quiet: LONG, patience: LONG },
        Order::Stop { patience: LONG },
    ] {
        history
            .add(&std::mem::take(&mut steps), &order, lane.load(&order, &|| false).unwrap())
            .unwrap();
    }
    let review = history.review(&Context::new(provider.version, provider.assumptions()));
    review.failures.iter().flat_map(|(trace, _)| Judge::trace(trace).unwrap().breaches).collect()
}

/// What is wrong with the fault or its entry in the catalogue, if anything is.
fn flaw(
    fault: Fault,
    correct: Reference,
    run: impl Fn(Reference) -> Vec<Breach>,
) -> Option<String> {
    let (innocent, mut guilty) = (run(correct), run(Reference::default().with_fault(fault)));
    guilty.retain(|it| it.severity == Severity::Violation);
    let named = Rules::from_iter(guilty.iter().flat_map(Breach::rules));
    let is_right = !named.is_empty() && named.is_subset(fault.breaks());
    (!is_right || !innocent.is_empty())
        .then(|| format!("{fault}: {named:?}, and without it {innocent:?}"))
}

fn faults(chosen: fn(Fault) -> bool) -> Vec<Fault> {
    Fault::VARIANTS.iter().copied().filter(|&it| chosen(it)).collect()
}

#[test]
fn every_fault_of_reconnecting_breaks_only_its_rules() {
    assert_eq!(Vec::from_iter(RECONNECTS.iter().map(|it| it.0)), faults(Fault::needs_reconnect));
    let correct = Reference::default().with_personality(Personality::Reconnecting);
    let flaws = RECONNECTS
        .iter()
        .filter_map(|&(fault, mode, words)| flaw(fault, correct, |it| run_trace(it, mode, words)));
    assert_eq!(Vec::from_iter(flaws), [""; 0]);
}

#[test]
fn every_fault_of_load_breaks_only_its_rules() {
    assert_eq!(Vec::from_iter(loads().iter().map(|it| it.0)), faults(Fault::needs_load));
    let flaws = loads().into_iter().filter_map(|(fault, scripts)| {
        let load = Load::new(scripts, None);
        flaw(fault, Reference::default(), |it| run_load(it, &load))
    });
    assert_eq!(Vec::from_iter(flaws), [""; 0]);
}
