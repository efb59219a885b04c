use super::*;
use jms_specs::Rule::*;
use jms_specs::Rules;
use rstest::rstest;

fn machine(name: &str) -> Machine {
    Machine::all().into_iter().find(|machine| machine.name() == name).unwrap()
}

#[rstest]
#[case("connection", 150_298)]
#[case("acknowledgement", 76_768)]
#[case("transaction", 20_005)]
#[case("durable", 222_636)]
#[case("combined", 83_352)]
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
fn a_relation_that_forgets_a_rule_breaks_its_property(
    #[case] name: &str,
    #[case] property: Property,
    #[case] forgotten: Rules,
    #[case] steps: usize,
) {
    let relation = move |state: &mut State, context: &Context, step: &Step, outcome: &Outcome| {
        let ruling = state.advance(context, step, outcome);
        let forgiven = ruling.breaches.iter().any(|it| !it.rules().is_disjoint(forgotten));
        if forgiven { Ruling::default() } else { ruling }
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
fn a_relation_with_a_wrong_transition_breaks_a_property(
    #[case] name: &str,
    #[case] property: Property,
    #[case] call: &'static str,
    #[case] instead: Option<Call>,
) {
    let instead = Step::from(instead.unwrap_or(Call::Pause { wait: 0 }));
    let relation = move |state: &mut State, context: &Context, step: &Step, outcome: &Outcome| {
        let wrong = step.call.name() == call && *outcome == Outcome::Ok;
        state.advance(context, if wrong { &instead } else { step }, outcome)
    };
    let broken = Machine { relation: Arc::new(relation), ..machine(name) };
    assert!(counterexample_length(&broken, property).is_some());
}
