use super::*;
use jms_specs::Rule::*;
use jms_specs::Rules;
use rstest::rstest;

pub(super) fn machine(name: &str) -> Machine {
    Machine::all().into_iter().find(|machine| machine.name() == name).unwrap()
}

#[rstest]
#[case("connection", 206_337)]
#[case("acknowledgement", 83_036)]
#[case("transaction", 27_626)]
#[case("durable", 354_405)]
#[case("combined", 78_698)]
#[case("shared", 8_290)]
#[case("listener", 35_861)]
#[case("failure", 81_859)]
#[case("failover", 115_127)]
#[case("xa", 24_226)]
fn every_property_holds_over_the_whole_scope(#[case] name: &str, #[case] states: usize) {
    let checked = machine(name).check(2, usize::MAX);
    for result in &checked.properties {
        if let Some(trace) = &result.counterexample {
            panic!("not so: {}\n{trace}", result.invariant);
        }
        assert!(result.witnessed, "never seen: {}", result.witness);
    }
    if let Some(trace) = &checked.stuck {
        panic!("not so: {}\n{trace}", Checked::LIVENESS);
    }
    assert!(checked.passed());
    assert_eq!(checked.states, states);
}

#[test]
fn a_truncated_search_is_no_pass() {
    let checked = machine("transaction").check(1, 1000);
    assert!(!checked.exhausted);
    assert!(!checked.passed());
}

/// The steps after the set-up of a shortest counterexample.
fn counterexample_length(machine: &Machine, property: Property) -> Option<usize> {
    let trace = machine.shortest(property.invariant().name)?;
    Some(trace.steps.len() - machine.setup().count())
}

#[rstest]
#[case("connection", Property::SilenceWhileStopped, CONN_001 | CONN_004, 5)]
#[case("connection", Property::FinalClose, CONN_012.into(), 2)]
#[case("connection", Property::ExclusiveClientId, CONN_018.into(), 2)]
#[case("acknowledgement", Property::NoLoss, ACK_008.into(), 4)]
#[case("acknowledgement", Property::NoDuplicate, ACK_007.into(), 4)]
#[case("acknowledgement", Property::MarkedRedelivery, ACK_010.into(), 4)]
#[case("acknowledgement", Property::ExclusiveDelivery, QUEUE_001.into(), 4)]
#[case("acknowledgement", Property::SendOrder, ORDER_001.into(), 4)]
#[case("transaction", Property::AtomicTransactions, TX_005.into(), 3)]
#[case("durable", Property::OneActiveSubscriber, DUR_006.into(), 2)]
#[case("durable", Property::OwnMessagesOnly, DUR_007.into(), 5)]
#[case("shared", Property::OneSharedReceiver, SHARED_003.into(), 4)]
#[case("listener", Property::SerialListeners, LISTEN_002.into(), 3)]
#[case("listener", Property::HaltsWait, LISTEN_008.into(), 4)]
#[case("shared", Property::OneSharedDefinition, SHARED_005.into(), 1)]
#[case("failure", Property::SurvivesFailure, FAULT_001.into(), 9)]
#[case("failure", Property::WholeCommitInDoubt, TX_003.into(), 11)]
#[case("failover", Property::WholeCommitAfterReconnect, TX_003.into(), 6)]
#[case("failover", Property::ResumesDelivery, QUEUE_002.into(), 3)]
#[case("xa", Property::PreparedIsHidden, TX_002.into(), 5)]
#[case("xa", Property::PreparedSurvives, XA_004.into(), 3)]
fn a_relation_that_forgets_a_rule_breaks_its_property(
    #[case] name: &str,
    #[case] property: Property,
    #[case] forgotten: Rules,
    #[case] steps: usize,
) {
    let relation = move |state: &mut State, context: &Context, step: &Step, outcome: &Outcome| {
        let verdict = state.advance(context, step, outcome);
        let forgiven =
            verdict.deviations.iter().any(|it| !(it.also | it.rule).is_disjoint(forgotten));
        if forgiven { Verdict::default() } else { verdict }
    };
    let broken = Machine { relation: Arc::new(relation), ..machine(name) };
    assert_eq!(counterexample_length(&broken, property), Some(steps));
}

#[rstest]
#[case::stop_does_nothing("connection", Property::SilenceWhileStopped, "stop", None)]
#[case::acknowledge_does_nothing("acknowledgement", Property::NoDuplicate, "acknowledge", None)]
#[case::recover_does_nothing("acknowledgement", Property::NoLoss, "recover", None)]
#[case::unsubscribe_does_nothing("durable", Property::OwnMessagesOnly, "unsubscribe", None)]
#[case::rollback_commits(
    "transaction",
    Property::AtomicTransactions,
    "rollback",
    Some(Call::Commit { session: SessionId(1) })
)]
#[case::a_listener_never_returns("listener", Property::NoLoss, "return", None)]
#[case::prepare_commits(
    "xa",
    Property::PreparedIsHidden,
    "prepare",
    Some(Call::Xa { session: SessionId(1), action: XaAction::CommitOnePhase, branch: BranchId(1) })
)]
fn a_relation_with_a_wrong_transition_breaks_a_property(
    #[case] name: &str,
    #[case] property: Property,
    #[case] call: &'static str,
    #[case] instead: Option<Call>,
) {
    let instead = Step::from(instead.unwrap_or(Call::Pause { wait: 0 }));
    let relation = move |state: &mut State, context: &Context, step: &Step, outcome: &Outcome| {
        let wrong = step.call.label() == call && *outcome == Outcome::Ok;
        state.advance(context, if wrong { &instead } else { step }, outcome)
    };
    let broken = Machine { relation: Arc::new(relation), ..machine(name) };
    assert!(counterexample_length(&broken, property).is_some());
}

#[test]
fn a_relation_that_allows_no_redelivery_is_stuck() {
    let relation = |state: &mut State, context: &Context, step: &Step, outcome: &Outcome| {
        let mut verdict = state.advance(context, step, outcome);
        verdict.ends_trace |= matches!(outcome, Outcome::Received(it) if it.redelivered);
        verdict
    };
    let broken =
        Machine { relation: Arc::new(relation), ..machine("acknowledgement").with_messages(1) };
    let trace = broken.shortest(Checked::LIVENESS).unwrap();
    let calls: Vec<_> =
        trace.steps[broken.opening().len()..].iter().map(|it| it.call.name()).collect();
    assert_eq!(calls, ["send", "receive", "recover"]);
}

/// The abstraction erases what such calls would need.
#[test]
fn no_scope_uses_a_received_object() {
    for Machine { scope, .. } in Machine::all() {
        let mut calls = scope.calls.iter().chain(&scope.afterwards).map(Call::innermost);
        assert!(!calls.any(|it| matches!(
            it,
            Call::Read { .. } | Call::Overwrite { .. } | Call::Keep { .. }
        )));
    }
}

#[test]
fn the_explorer_shows_allowed_steps_and_states_in_words() {
    let (machine, mut path) = (machine("transaction"), Vec::new());
    let wanted = ["p1 send q1 m1", "s1 commit", "c1 receive -> m1 redelivered=false count=1"];
    for step in wanted {
        path.extend(machine.position(&path).unwrap().next.iter().position(|it| it == step));
    }
    let position = machine.position(&path).unwrap();
    assert_eq!(position.taken, wanted);
    assert!(!position.next.iter().any(|it| it.contains("-> m1")), "{:?}", position.next);
    insta::assert_snapshot!(position.state.join("\n"), @r"
    conn1: started
    s1: transacted on conn1, holds m1 from c1
    s2: auto on conn1
    q1: read by c1, m1 in hand
    q2: read by c2
    ");
    assert!(machine.position(&[999]).is_none());
}
