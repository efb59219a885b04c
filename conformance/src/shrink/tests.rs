use super::*;
use jms_harness::{Fault, Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::Trace;
use jms_model::coverage::particular;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The reference provider, with a fault in the first few of each three traces.
pub struct Fickle {
    pub faulty: Reference,
    pub correct: Reference,
    pub in_three: u32,
    pub traces: AtomicU32,
    /// From the trace with this number on, none has the fault.
    pub mended_from: u32,
    /// Its waits take no time either way.
    pub passes_for_real: bool,
}

impl Fickle {
    pub fn new(fault: Fault) -> Self {
        let (faulty, correct) = (Reference::default().with_fault(fault), Reference::default());
        let (traces, mended_from) = (AtomicU32::new(0), u32::MAX);
        Self { faulty, correct, in_three: 3, traces, mended_from, passes_for_real: false }
    }
}

impl Provider for Fickle {
    fn identity(&self) -> Identity {
        self.correct.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        let number = self.traces.fetch_add(1, Relaxed);
        let is_faulty = number % 3 < self.in_three && number < self.mended_from;
        if is_faulty { &self.faulty } else { &self.correct }.open_lane(names)
    }

    fn can_load(&self) -> bool {
        true
    }

    fn has_virtual_clock(&self) -> bool {
        !self.passes_for_real
    }
}

const OPENING: &str = "
    { call = 'connect', connection = 'conn1' },
    { call = 'set-client-id', connection = 'conn1', client_id = 'id1' },
    { call = 'start', connection = 'conn1' },";

/// The send had returned and was still on its way, which no replay of these calls brings about.
pub fn lost_on_its_way() -> Evidence {
    let trace = r#"
        assumptions = { reconnects = true }
        steps = [
          { call = "connect", connection = "conn1", fragile = true, outcome = "ok" },
          { call = "start", connection = "conn1", outcome = "ok" },
          { call = "create-session", connection = "conn1", session = "s1", mode = "auto", outcome = "ok" },
          { call = "create-producer", session = "s1", producer = "p1", destination = "q1", outcome = "ok" },
          { call = "send", producer = "p1", message = "m1", outcome = "ok" },
          { call = "cut", connection = "conn1", outcome = "ok" },
          { call = "close", object = "conn1", outcome = "ok" },
          { call = "connect", connection = "conn2", outcome = "ok" },
          { call = "start", connection = "conn2", outcome = "ok" },
          { call = "create-session", connection = "conn2", session = "s2", mode = "auto", outcome = "ok" },
          { call = "create-consumer", session = "s2", consumer = "c1", destination = "q1", outcome = "ok" },
          { call = "receive", consumer = "c1", wait = 60000, outcome = "nothing" },
        ]"#;
    let recording = Recording::of(&trace.parse().unwrap()).unwrap();
    Evidence::new(&recording, &recording.judgement.breaches[0])
}

fn shrunk(faults: &[Fault], steps: &str, outlived: &[Features]) -> Shrunk {
    let trace: Trace = format!("steps = [{OPENING}{steps}]").parse().unwrap();
    let calls = Vec::from_iter(trace.steps.into_iter().map(|it| it.call));
    let provider = Reference::default().with_faults(faults.iter().copied());
    Testbed::with(&provider, &provider.assumptions(), |testbed| {
        let (failure, _) = Evidence::all_in(&testbed.replay(Patience::Normal, &calls, &|| None))
            .pop()
            .expect("a failure");
        shrink(testbed, &failure, outlived, &|| Duration::MAX, &|_| false)
    })
}

#[test]
fn a_trigger_has_no_corner_that_the_failure_came_without() {
    // With no subscription to delete, the trace is shorter and fails all the same.
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-producer', session = 's1', producer = 'p1', destination = 't1' },
        { call = 'create-durable', session = 's1', consumer = 'c1', topic = 't1', name = 'sub1' },
        { call = 'close', object = 'c1' },
        { call = 'unsubscribe', session = 's1', name = 'sub1' },
        { call = 'create-durable', session = 's1', consumer = 'c2', topic = 't1', name = 'sub1' },
        { call = 'close', object = 'c2' },
        { call = 'send', producer = 'p1', message = 'm1' },
        { call = 'create-durable', session = 's1', consumer = 'c3', topic = 't1', name = 'sub1' },
        { call = 'receive', consumer = 'c3', wait = 100 },";
    let shrunk = shrunk(&[Fault::RecreatedDurableLosesBacklog], steps, &[]);
    assert_eq!(shrunk.ending, Ending::Minimal);
    let has = |feature| shrunk.trigger.contains(feature);
    assert!(has(Feature::Unsubscribe) && !has(Feature::UnknownSubscription), "{}", shrunk.trigger);
}

#[test]
fn a_failure_is_not_led_back_into_a_trigger_that_it_has_outlived() {
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
        { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
        { call = 'send', producer = 'p1', message = 'm1' },
        { call = 'stop', connection = 'conn1' },
        { call = 'receive', consumer = 'c1', wait = 100 },";
    let faults = [Fault::ConnectionStartsItself, Fault::StopIsIgnored];
    let has_stop = |outlived| shrunk(&faults, steps, outlived).trigger.contains(Feature::Stop);
    let never_started = [Feature::NotStarted.into()];
    assert_eq!([has_stop(&[]), has_stop(&never_started)], [false, true]);
}

#[test]
fn a_corner_that_only_saves_a_call_is_no_part_of_a_particular_trigger() {
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-message', session = 's1', draft = 'd1', kind = 'bytes' },
        { call = 'access', draft = 'd1', do = { method = 'write', value = 'int:1' } },
        { call = 'access', draft = 'd1', do = { method = 'reset' } },
        { call = 'access', draft = 'd1', do = { method = 'read-bytes', buffer = 2, length = 3 } },";
    let shrunk = shrunk(&[Fault::ReadLengthIsUnchecked], steps, &[]);
    assert!(shrunk.evidence.in_whole().trigger.contains(Feature::EmptyBytesBody));
    assert_eq!(particular(shrunk.trigger), Feature::BadReadLength);
}

#[test]
fn a_wait_in_vain_stays_if_a_message_expires_in_it() {
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
        { call = 'send', producer = 'p1', message = 'm1', priority = 7, time_to_live = 100 },
        { call = 'await', wait = 400 },
        { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
        { call = 'receive', consumer = 'c1', wait = 100 },";
    let shrunk = shrunk(&[Fault::ExpiryIsSweptLate], steps, &[]);
    assert_eq!((shrunk.ending, shrunk.trigger), (Ending::Minimal, Feature::TimeToLive.into()));
    assert_eq!(shrunk.reproduced, Some(Reproduction { times: 3, of: 3 }));
}

#[test]
fn a_feature_that_only_the_order_of_the_calls_gives_is_no_part_of_a_trigger() {
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-session', connection = 'conn1', session = 's2', mode = 'auto' },
        { call = 'create-consumer', session = 's2', consumer = 'c1', destination = 'q1' },
        { call = 'create-producer', session = 's2', producer = 'p1', destination = 'q1' },
        { call = 'send', producer = 'p1', message = 'm1' },
        { call = 'receive', consumer = 'c1', wait = 100 },
        { call = 'create-consumer', session = 's1', consumer = 'c2', destination = 'q1' },
        { call = 'close', object = 's2' },
        { call = 'receive', consumer = 'c2', wait = 100 },";
    let shrunk = shrunk(&[Fault::AutoAcknowledgeLags], steps, &[]);
    assert_eq!((shrunk.ending, shrunk.trigger), (Ending::Minimal, Feature::SessionEnded.into()));
}

#[test]
fn a_character_goes_from_a_selector_and_a_property_at_once() {
    let steps = r#"
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
        { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = "s = 'l''é'" },
        { call = 'send', producer = 'p1', message = 'm1', content = { properties = { s = "string:l'é" } } },
        { call = 'receive', consumer = 'c1', wait = 100 },"#;
    let shrunk = shrunk(&[Fault::DoubledQuoteStaysDoubled], steps, &[]);
    assert_eq!(particular(shrunk.trigger), Feature::QuoteInLiteral);
}

const ONE_QUEUE: &str = "
    { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
    { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },";

/// In each, no single call or argument can go alone.
#[rstest::rstest]
#[case::a_delivery_mode(
    Fault::SendOvertakes,
    Feature::NonPersistent,
    "
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
    { call = 'send', producer = 'p1', message = 'm1', non_persistent = true },
    { call = 'send', producer = 'p1', message = 'm2', non_persistent = true },
    { call = 'receive', consumer = 'c1', wait = 100 },
    { call = 'receive', consumer = 'c1', wait = 100 },"
)]
#[case::a_priority(Fault::SelectorStallsAtHead, Feature::Priority, "
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = 'a = 1' },
    { call = 'send', producer = 'p1', message = 'm1', content = { properties = { a = 'int:1' } } },
    { call = 'send', producer = 'p1', message = 'm2', priority = 9, content = { properties = { a = 'int:2' } } },
    { call = 'receive', consumer = 'c1', wait = 100 },")]
#[case::an_expiry(
    Fault::CommitLosesLastSend,
    Feature::TimeToLive,
    "
    { call = 'create-session', connection = 'conn1', session = 's2', mode = 'transacted' },
    { call = 'create-producer', session = 's2', producer = 'p2', destination = 'q1' },
    { call = 'send', producer = 'p2', message = 'm1', time_to_live = 100 },
    { call = 'send', producer = 'p2', message = 'm2' },
    { call = 'commit', session = 's2' },
    { call = 'pause', wait = 200 },
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
    { call = 'receive', consumer = 'c1', wait = 100 },"
)]
#[case::a_header(Fault::LikeMatchesPrefix, Feature::CorrelationId, r#"
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = "JMSCorrelationID LIKE 'c'" },
    { call = 'send', producer = 'p1', message = 'm1', content = { correlation_id = 'cd' } },
    { call = 'receive', consumer = 'c1', wait = 100 },"#)]
#[case::an_operator_on_a_header(Fault::TypeHeaderIsNull, Feature::Like, r#"
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = "JMSType LIKE 'a_'" },
    { call = 'send', producer = 'p1', message = 'm1', content = { type = 'ab' } },
    { call = 'receive', consumer = 'c1', wait = 100 },"#)]
#[case::a_filter(Fault::CommitLosesLastSend, Feature::Selector, "
    { call = 'create-session', connection = 'conn1', session = 's2', mode = 'transacted' },
    { call = 'create-producer', session = 's2', producer = 'p2', destination = 'q1' },
    { call = 'send', producer = 'p2', message = 'm1', content = { properties = { a = 'int:2' } } },
    { call = 'send', producer = 'p2', message = 'm2', content = { properties = { a = 'int:1' } } },
    { call = 'commit', session = 's2' },
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = 'a = 1' },
    { call = 'receive', consumer = 'c1', wait = 100 },")]
#[case::a_character(
    Fault::CorrelationIdMustBeAscii,
    Feature::NulCharacter,
    r#"
    { call = 'send', producer = 'p1', message = 'm1', content = { correlation_id = "é\u0000" } },"#
)]
#[case::a_calculation(Fault::BetweenExcludesUpperBound, Feature::Subtraction, "
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = '9 - a BETWEEN 2 AND 2' },
    { call = 'send', producer = 'p1', message = 'm1', content = { properties = { a = 'int:7' } } },
    { call = 'receive', consumer = 'c1', wait = 100 },")]
#[case::what_surrounds_a_number(Fault::ExponentIsRefused, Feature::Between, "
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = 'a BETWEEN 1 AND 2.5E1' },")]
#[case::what_surrounds_a_gap(Fault::OnlySpacesSeparate, Feature::Addition, r#"
    { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', selector = "1 = a +\ra" },"#)]
#[case::a_late_commit(
    Fault::AcknowledgeCoversOneConsumer,
    Feature::Transacted,
    "
    { call = 'create-session', connection = 'conn1', session = 's2', mode = 'transacted' },
    { call = 'create-producer', session = 's2', producer = 'p2', destination = 't1' },
    { call = 'send', producer = 'p2', message = 'm1' },
    { call = 'create-session', connection = 'conn1', session = 's3', mode = 'client' },
    { call = 'create-consumer', session = 's3', consumer = 'c1', destination = 't1' },
    { call = 'commit', session = 's2' },
    { call = 'receive', consumer = 'c1', wait = 100 },
    { call = 'create-durable', session = 's3', consumer = 'c2', topic = 't1', name = 'sub1' },
    { call = 'create-producer', session = 's3', producer = 'p3', destination = 't1' },
    { call = 'send', producer = 'p3', message = 'm2' },
    { call = 'receive', consumer = 'c2', wait = 100 },
    { call = 'acknowledge', consumer = 'c1' },
    { call = 'close', object = 's3' },
    { call = 'create-durable', session = 's2', consumer = 'c3', topic = 't1', name = 'sub1' },
    { call = 'receive', consumer = 'c3', wait = 100 },"
)]
#[case::a_branch(
    Fault::ResumedBranchLosesReceipts,
    Feature::XaOnePhase,
    "
    { call = 'connect', connection = 'conn2', api = 'xa' },
    { call = 'start', connection = 'conn2' },
    { call = 'create-session', connection = 'conn2', session = 's2', mode = 'transacted' },
    { call = 'create-consumer', session = 's2', consumer = 'c1', destination = 'q1' },
    { call = 'create-producer', session = 's2', producer = 'p2', destination = 'q1' },
    { call = 'xa', session = 's2', action = 'start', branch = 'x1' },
    { call = 'send', producer = 'p2', message = 'm1' },
    { call = 'xa', session = 's2', action = 'end', branch = 'x1' },
    { call = 'xa', session = 's2', action = 'commit-one-phase', branch = 'x1' },
    { call = 'xa', session = 's2', action = 'start', branch = 'x2' },
    { call = 'receive', consumer = 'c1', wait = 100 },
    { call = 'xa', session = 's2', action = 'suspend', branch = 'x2' },
    { call = 'xa', session = 's2', action = 'resume', branch = 'x2' },
    { call = 'xa', session = 's2', action = 'end', branch = 'x2' },
    { call = 'xa', session = 's2', action = 'rollback', branch = 'x2' },
    { call = 'close', object = 'c1' },
    { call = 'connect', connection = 'conn3' },
    { call = 'start', connection = 'conn3' },
    { call = 'create-session', connection = 'conn3', session = 's3', mode = 'auto' },
    { call = 'create-consumer', session = 's3', consumer = 'c2', destination = 'q1' },
    { call = 'receive', consumer = 'c2', wait = 100 },"
)]
#[case::a_lost_reply(Fault::ReconnectForgetsSelectors, Feature::CutBeforeReply, "
    { call = 'connect', connection = 'conn2', fragile = true },
    { call = 'create-session', connection = 'conn2', session = 's2', mode = 'auto' },
    { call = 'cut', connection = 'conn2', before_reply = true },
    { call = 'create-consumer', session = 's2', consumer = 'c1', destination = 'q1', selector = '0 = 1' },
    { call = 'start', connection = 'conn2' },
    { call = 'send', producer = 'p1', message = 'm1' },
    { call = 'receive', consumer = 'c1', wait = 100 },")]
fn what_only_leads_up_to_a_failure_is_no_part_of_its_trigger(
    #[case] fault: Fault,
    #[case] means: Feature,
    #[case] steps: &str,
) {
    let shrunk = shrunk(&[fault], &format!("{ONE_QUEUE}{steps}"), &[]);
    assert_eq!(shrunk.ending, Ending::Minimal);
    assert!(!shrunk.trigger.contains(means), "{}", shrunk.trigger);
}

/// Shrinks a loss by rollback, whose proof takes more than a second. From the lane with this number
/// on, the fault is gone. Gives how many lanes were opened too.
fn shrunk_loss(time_left: Duration, mended_from: u32) -> (Shrunk, u32) {
    let steps = "
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'transacted' },
        { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
        { call = 'send', producer = 'p1', message = 'm1', priority = 7 },
        { call = 'commit', session = 's1' },
        { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
        { call = 'receive', consumer = 'c1' },
        { call = 'rollback', session = 's1' },
        { call = 'receive', consumer = 'c1' },";
    let trace: Trace = format!("steps = [{OPENING}{steps}]").parse().unwrap();
    let calls = Vec::from_iter(trace.steps.into_iter().map(|it| it.call));
    let provider =
        Fickle { passes_for_real: true, mended_from, ..Fickle::new(Fault::RollbackLosesReceipts) };
    let mut assumptions = provider.correct.assumptions();
    (assumptions.loss_deadline, assumptions.delivery_deadline, assumptions.redelivery_delay) =
        [600, 300, 0].map(Duration::from_millis).into();
    let shrunk = Testbed::with(&provider, &assumptions, |testbed| {
        let failures = Evidence::all_in(&testbed.replay(Patience::Normal, &calls, &|| None));
        shrink(testbed, &failures[0].0, &[], &|| time_left, &|_| false)
    });
    (shrunk, provider.traces.into_inner())
}

#[rstest::rstest]
#[case(Duration::MAX, Ending::Minimal)]
#[case(Duration::from_secs(1), Ending::Unproven)]
fn a_loss_gets_its_trigger_even_if_there_is_no_time_to_prove_it_again(
    #[case] time_left: Duration,
    #[case] ending: Ending,
) {
    let (shrunk, _) = shrunk_loss(time_left, u32::MAX);
    assert_eq!((shrunk.ending, shrunk.evidence.is_proven()), (ending, ending == Ending::Minimal));
    assert_eq!(shrunk.trigger & (Feature::Rollback | Feature::Priority), Feature::Rollback);
}

#[test]
fn an_unproven_trigger_needs_a_shortest_trace_that_fails_again() {
    let (_, lanes) = shrunk_loss(Duration::from_secs(1), u32::MAX);
    let (shrunk, _) = shrunk_loss(Duration::from_secs(1), lanes - REPLAYS as u32);
    assert_eq!(shrunk.ending, Ending::OutOfTime);
}

/// Shrinks a failure that pauses and retries confirm. The fault is gone from the lane with this number
/// on, and there is time for only one more proof. Gives how many lanes were opened too.
fn shrunk_refusal(mended_from: u32) -> (Shrunk, u32) {
    let steps = "
        { call = 'close', object = 'conn1' },
        { call = 'connect', connection = 'conn2' },
        { call = 'set-client-id', connection = 'conn2', client_id = 'id1' },";
    let trace: Trace = format!("steps = [{OPENING}{steps}]").parse().unwrap();
    let calls = Vec::from_iter(trace.steps.into_iter().map(|it| it.call));
    let provider = Fickle {
        passes_for_real: true,
        mended_from,
        ..Fickle::new(Fault::ClientIdIsNeverReleased)
    };
    let mut assumptions = provider.correct.assumptions();
    (assumptions.loss_deadline, assumptions.delivery_deadline) =
        [600, 300].map(Duration::from_millis).into();
    let shrunk = Testbed::with(&provider, &assumptions, |testbed| {
        let time_left = || match provider.traces.load(Relaxed) {
            lanes if lanes < mended_from.saturating_add(REPLAYS as u32) => Duration::MAX,
            _ => testbed.time_for_proof() - Duration::from_millis(1),
        };
        let failures = Evidence::all_in(&testbed.replay(Patience::Normal, &calls, &|| None));
        shrink(testbed, &failures[0].0, &[], &time_left, &|_| false)
    });
    (shrunk, provider.traces.into_inner())
}

#[test]
fn a_failure_is_no_race_if_there_was_time_to_try_it_only_after_a_pause() {
    let (whole, lanes) = shrunk_refusal(u32::MAX);
    let (hurried, _) = shrunk_refusal(lanes - REPLAYS as u32);
    assert_eq!([whole.ending, hurried.ending], [Ending::Minimal, Ending::OutOfTime]);
}
