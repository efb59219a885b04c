use super::*;
use jms_specs::Rule::*;
use jms_specs::Rules;
use rstest::rstest;

pub(super) fn machine(name: &str) -> Machine {
    Machine::all().into_iter().find(|machine| machine.name() == name).unwrap()
}

#[rstest]
#[case("connection", 151_788)]
#[case("acknowledgement", 77_632)]
#[case("transaction", 20_736)]
#[case("durable", 240_880)]
#[case("combined", 83_352)]
#[case("shared", 39_292)]
#[case("listener", 58_310)]
#[case("failure", 76_103)]
#[case("xa", 34_682)]
fn every_property_holds_over_the_whole_scope(#[case] name: &str, #[case] states: usize) {
    let checked = machine(name).check(2, usize::MAX);
    for result in &checked.properties {
        if let Some(trace) = &result.counterexample {
            panic!("not so: {}\n{trace}", result.invariant);
        }
        assert!(result.witnessed, "never seen: {}", result.witness);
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
    let trace = machine.shortest(property, true)?;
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
fn the_explorer_shows_allowed_steps_and_states_in_words() {
    use stateright::Model;
    let machine = machine("transaction").for_explorer();
    let mut state = machine.init_states().remove(0);
    let offered = |state: &MachineState| {
        let mut steps = Vec::new();
        machine.actions(state, &mut steps);
        steps.into_iter().map(|step| (machine.format_action(&step), step))
    };
    for wanted in ["p1 send q1 m1", "s1 commit", "c1 receive -> m1 redelivered=false count=1"] {
        assert!(offered(&state).all(|(_, step)| machine.next_state(&state, step).is_some()));
        let (_, step) = offered(&state).find(|(text, _)| text == wanted).unwrap();
        state = machine.next_state(&state, step).unwrap();
    }
    expect_test::expect![[r#"
        conn1: started
        s1: transacted on conn1, holds m1 from c1
        s2: auto on conn1
        q1: read by c1, m1 in hand
        q2: read by c2
    "#]]
    .assert_eq(&format!("{state:#?}"));
}
