use super::*;
use crate::run::Recording;
use jms_model::Trace;

const ORIGIN: Origin = Origin {
    file: None,
    counts: true,
    selected: true,
    ends_trace: true,
    is_probe: false,
    is_head_start: false,
};

fn send_that_threw(queue: &str) -> Evidence {
    let trace = format!(
        "steps = [
          {{ call = 'connect', connection = 'conn1', outcome = 'ok' }},
          {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto', outcome = 'ok' }},
          {{ call = 'create-producer', session = 's1', producer = 'p1', destination = '{queue}', outcome = 'ok' }},
          {{ call = 'send', producer = 'p1', message = 'm1', outcome = {{ threw = {{ class = 'JMSException', text = '' }} }} }},
        ]"
    );
    let trace: Trace = trace.parse().unwrap();
    let recording = Recording::of(&trace).unwrap();
    Evidence::new(&recording, &recording.judgement.breaches[0])
}

#[test]
fn a_suspicion_is_confirmed_when_the_same_calls_fail_again() {
    let mut cases = Cases::new(std::iter::empty(), Inquiry::Attribute);
    let proven = ["q1", "q2", "q1"].map(send_that_threw).map(|it| {
        let (place, _) = cases.note(it.clone(), it.in_reach(), ORIGIN, 1);
        cases.all()[place].proof.is_proven()
    });
    assert_eq!(proven, [false, false, true]);
}

#[rstest::rstest]
#[case::it_holds_that(Feature::Topic, true)]
#[case::it_does_not(Feature::Selector, false)]
fn what_was_put_down_to_a_probe_passes_to_its_measured_trigger(
    #[case] measured: Feature,
    #[case] stays_explained: bool,
) {
    let mut cases = Cases::new(std::iter::empty(), Inquiry::Attribute);
    let [mut probe, mut later] = ["t1", "t2"].map(send_that_threw);
    probe.confirm();
    later.confirm();
    cases.note_probe(probe.clone(), Origin { is_probe: true, ..ORIGIN });
    let (place, _) = cases.note(later.clone(), later.in_reach(), ORIGIN, 1);
    assert!(matches!(cases.all()[place].state, State::Attributed(0)));

    cases.begin(0);
    cases.shrunk(
        0,
        Shrunk { trigger: measured.into(), ..Shrunk::new(probe, None, Ending::Minimal) },
    );
    assert_eq!(cases.triggers_to_avoid(Harm::Api), [Features::from(measured)]);
    assert_eq!(matches!(cases.all()[place].state, State::Attributed(1)), stays_explained);
    assert_eq!(cases.assignments().any(|it| it.case == place), !stays_explained);
}

#[rstest::rstest]
#[case::its_own("threw:send:JMSException", Task::TakeOut(0))]
#[case::the_same_fact("wrong-exception:send:JMSException", Task::Shrink)]
#[case::another("not-delivered", Task::Shrink)]
fn only_a_symptom_that_the_defect_has_shown_is_settled_by_experiment(
    #[case] shown: &str,
    #[case] task: Task,
) {
    let mut failure = send_that_threw("t1");
    failure.confirm();
    let (symptoms, trigger) = ([shown.to_owned()].into(), Feature::WrongBodyType.into());
    let listed = Cause { symptoms, trigger, ..failure.in_reach() };
    let cause = Cause { trigger: trigger | Feature::Topic, ..failure.in_reach() };
    let mut cases = Cases::new([listed].into_iter(), Inquiry::Attribute);
    let (place, _) = cases.note(failure, cause.clone(), ORIGIN, 1);
    assert_eq!(cases.assignments().map(|it| it.task).next(), Some(task));
    assert_eq!(cases.is_explained(place, &cause), task != Task::Shrink);
}

#[rstest::rstest]
#[case::a_corner_that_it_never_was_in(Feature::SelectorOnMissingProperty, true)]
#[case::any_other_feature(Feature::Selector, false)]
fn a_failure_is_not_shrunk_into_a_trigger_that_a_removal_would_complete(
    #[case] feature: Feature,
    #[case] is_kept_clear_of: bool,
) {
    let failure = send_that_threw("t1");
    let listed = Cause { trigger: feature | Feature::Topic, ..failure.in_reach() };
    let mut cases = Cases::new([listed.clone()].into_iter(), Inquiry::Attribute);
    let (place, _) = cases.note(failure.clone(), failure.in_reach(), ORIGIN, 1);
    assert_eq!(cases.outlived(place).contains(&listed.trigger), is_kept_clear_of);
}

#[test]
fn a_cause_that_is_not_proven_traces_its_own_case_and_spares_no_suspicion_its_proof() {
    let mut cases = Cases::new(std::iter::empty(), Inquiry::Attribute);
    let mut failure = send_that_threw("t1");
    failure.confirm();
    let (place, _) = cases.note(failure.clone(), failure.in_reach(), ORIGIN, 1);
    cases.begin(place);
    let unproven = Shrunk::new(send_that_threw("t2"), None, Ending::Unproven);
    cases.shrunk(place, Shrunk { trigger: Feature::Topic.into(), ..unproven });
    let case = &cases.all()[place];
    assert!(matches!(case.state, State::Attributed(0)) && case.proof.steps == failure.steps);
    assert!(!cases.has_suspect(&failure.in_reach()));
    assert!(cases.triggers_to_avoid(Harm::Api).is_empty());
}

#[rstest::rstest]
fn a_cause_that_is_not_proven_falls_with_its_suspicion(
    #[values(false, true)] trace_ends_first: bool,
) {
    let mut cases = Cases::new(std::iter::empty(), Inquiry::Attribute);
    let (suspicion, mut failure) = (send_that_threw("t1"), send_that_threw("t2"));
    failure.confirm();
    let early = Origin { is_head_start: true, ..ORIGIN };
    let (place, _) = cases.note(suspicion.clone(), suspicion.in_reach(), early, 1);
    cases.begin(place);
    if trace_ends_first {
        cases.end_head_start(place, std::iter::empty());
    }
    cases.shrunk(place, Shrunk::new(suspicion, None, Ending::Unproven));
    let (other, _) = cases.note(failure.clone(), failure.in_reach(), ORIGIN, 1);
    if !trace_ends_first {
        assert!(matches!(cases.all()[other].state, State::Attributed(0)));
        cases.end_head_start(place, std::iter::empty());
    }
    let tasks = Vec::from_iter(cases.assignments().map(|it| (it.case, it.task)));
    assert_eq!(tasks, [(other, Task::Shrink)]);
}

#[rstest::rstest]
#[case::a_note(false, 1)]
#[case::a_violation(true, 2)]
fn a_proof_is_kept_for_each_set_of_distinguishing_features_only_if_it_gets_a_look(
    #[case] counts: bool,
    #[case] kept: usize,
) {
    let mut proof = send_that_threw("t1");
    proof.confirm();
    let known = Cause::of(&proof.breach, Feature::Topic.into());
    let mut cases = Cases::new(std::iter::once(known.clone()), Inquiry::Attribute);
    for beside in [Feature::NulCharacter, Feature::WrongBodyType] {
        let cause = Cause { trigger: known.trigger | beside, ..known.clone() };
        cases.note(proof.clone(), cause, Origin { counts, ..ORIGIN }, 1);
    }
    let occurrences: u64 = cases.all().iter().map(|it| it.occurrences).sum();
    assert_eq!((cases.all().len(), occurrences), (kept, 2));
}
