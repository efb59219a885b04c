//! A violation names each assumption without which it would be none.

use jms_model::litmus::History;
use jms_model::{Assumption, Assumptions, Breach, Judge, Severity, Symptom, Trace};
use rstest::rstest;

#[rstest]
#[case(Assumption::PromptSubscriptions, |it: &mut Assumptions| it.prompt_subscriptions = false)]
#[case(Assumption::KeepsMessages, |it: &mut Assumptions| it.keeps_messages = false)]
#[case(Assumption::KeepsHeaders, |it: &mut Assumptions| it.keeps_headers = false)]
#[case(Assumption::RedeliveryLimit, |it: &mut Assumptions| it.redelivery_limit = 0)]
#[case(Assumption::UnacknowledgedLimit, |it: &mut Assumptions| it.unacknowledged_limit = 1)]
#[case(Assumption::SelectorDepth, |it: &mut Assumptions| it.selector_depth = 0)]
#[case(Assumption::ClockTolerance, |it: &mut Assumptions| it.clock_tolerance *= 1_000_000)]
#[case(Assumption::ExpiryTolerance, |it: &mut Assumptions| it.expiry_tolerance *= 1_000_000)]
fn a_violation_that_goes_with_an_assumption_names_it(
    #[case] assumption: Assumption,
    #[case] relax: fn(&mut Assumptions),
) {
    // A message that came late was not dropped, whatever the provider may drop.
    let is_claim =
        |it: &Breach| it.severity == Severity::Violation && it.symptom != Symptom::DeliveredLate;
    let violations = |trace: &Trace| {
        let breaches = Judge::trace(trace).ok()?.breaches.into_iter();
        Some(Vec::from_iter(breaches.filter(is_claim)))
    };
    let (mut named, mut unnamed) = (0, Vec::new());
    for history in History::all().iter().chain(&History::all_in(&crate::CORNERS)) {
        let mut trace = history.trace();
        let Some(before) = violations(&trace) else { continue };
        relax(&mut trace.assumptions);
        let Some(after) = violations(&trace) else { continue };
        for gone in before.iter().filter(|it| after.iter().all(|other| other.step != it.step)) {
            match gone.assumptions.contains(assumption) {
                true => named += 1,
                false => unnamed.push(format!("{}: {}", history.name, gone.symptom.key())),
            }
        }
    }
    assert!(named > 0 && unnamed.is_empty(), "{named} name it, and not {unnamed:#?}");
}

/// A body has no tag, so it may be that of a message from before the subscription.
#[rstest]
#[case::another_body("string", "{ body = { text = 'string:older' } }", true)]
#[case::refused("string", "{ threw = { class = 'MessageFormatException' } }", true)]
#[case::given("map", "{ body = { map = { a = 'int:1' } } }", true)]
#[case::another_exception("map", "{ threw = { class = 'InvalidSelectorException' } }", false)]
fn a_bare_body_from_a_topic_rests_on_a_prompt_subscription(
    #[case] class: &str,
    #[case] outcome: &str,
    #[case] may_be_another: bool,
    #[values("t1", "q1")] from: &str,
) {
    let trace = format!(
        "steps = [
          {{ call = 'connect', connection = 'conn1', api = 'simplified', outcome = 'ok' }},
          {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto', outcome = 'ok' }},
          {{ call = 'create-consumer', session = 's1', consumer = 'c1', destination = '{from}', outcome = 'ok' }},
          {{ call = 'create-producer', session = 's1', producer = 'p1', destination = '{from}', outcome = 'ok' }},
          {{ call = 'send', producer = 'p1', message = 'm1', outcome = 'ok' }},
          {{ call = 'receive-body', consumer = 'c1', class = '{class}', wait = 100, outcome = {outcome} }},
        ]"
    );
    let breaches = Judge::trace(&trace.parse().unwrap()).unwrap().breaches;
    let is_named = breaches[0].assumptions.contains(Assumption::PromptSubscriptions);
    assert_eq!(is_named, may_be_another && from == "t1");
}
