//! No green for a provider that is broken or was not tested, and no red for one that is neither.

use jms_harness::{Fault, Reference};
use jms_model::vocabulary::*;
use jmscheck::{Feature, Harm, Options, Report, Status, TraceFile, Verdict, judge, replay, verify};
use jmscheck_tests::{
    Folder, answering, example_trace, field_case, generated, jmscheck, rewriting, saved,
};
use rstest::rstest;

fn unsupported() -> Outcome {
    Outcome::Unsupported("not built yet".to_owned())
}

fn refused() -> Outcome {
    Outcome::Refused("JMSSecurityException: ann may not".to_owned())
}

fn is_send(call: &Call) -> bool {
    matches!(call, Call::Send(_))
}

fn is_commit(call: &Call) -> bool {
    matches!(call, Call::Commit { .. })
}

fn case(name: &str) -> [TraceFile; 1] {
    [TraceFile::read(field_case(name)).unwrap()]
}

/// What each file of the report says.
fn renderings(mut report: Report) -> [String; 5] {
    let folder = Folder::default();
    report.save(folder.path()).unwrap();
    let [json, html, xml, markdown] =
        ["report.json", "report.html", "junit.xml", "summary.md"].map(|it| folder.read(it));
    [json, html, xml, markdown, report.to_string()]
}

#[test]
fn each_missing_feature_is_one_violation_and_can_be_listed() {
    let lacks = |call: &Call| {
        matches!(
            call,
            Call::CreateShared { .. } | Call::Configure { set: Setting::DeliveryDelay(_), .. }
        )
    };
    let (provider, mut options) =
        (answering(Outcome::Lacking("no".to_owned()), lacks), generated(1500));
    let report = verify(&provider, &options);
    let mut defects = Vec::from_iter(report.defects.iter().map(|it| (it.harm, &*it.symptoms[0])));
    defects.sort();
    let missing = [(Harm::Missing, "missing:delivery-delay"), (Harm::Missing, "missing:shared")];
    assert_eq!((report.verdict, defects), (Verdict::DoesNotConform, missing.into()), "{report}");

    let list = Folder::default().path().join("known.toml");
    (options.expected, options.seed) =
        (jmscheck::ExpectedFailures::update(list, &report).unwrap(), 2);
    assert_eq!(verify(&provider, &options).verdict, Verdict::FailsAsExpected);
    let lacks_more =
        answering(Outcome::Lacking("no".to_owned()), |it| matches!(it, Call::ReceiveBody { .. }));
    assert_eq!(verify(&lacks_more, &options).verdict, Verdict::DoesNotConform);
}

#[rstest]
fn a_refusal_is_inconclusive_and_names_its_cause(
    #[values(is_send, is_commit)] call: fn(&Call) -> bool,
) {
    let report = verify(&answering(refused(), call), &generated(300));
    assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
    assert!(renderings(report).iter().all(|it| it.contains("ann may not")));
}

#[test]
fn a_declared_refusal_is_a_limit() {
    let provider = answering(refused(), |it| matches!(it, Call::CreateTemporary { .. }));
    let mut options = generated(500);
    options.assumptions.forbidden = vec![Feature::TemporaryQueue];
    assert_eq!(verify(&provider, &options).verdict, Verdict::Inconclusive);
    options.assumptions.forbidden.push(Feature::TemporaryTopic);
    let report = verify(&provider, &options);
    assert_eq!(report.verdict, Verdict::ConformsInPart, "{report}");
    assert!(
        report.summary().contains("not offered in full: temporary-queue, temporary-topic"),
        "{report}"
    );
}

#[rstest]
#[case::no_send(is_send)]
#[case::only_connections(|it: &Call| !matches!(it, Call::Connect { .. } | Call::Close { .. } | Call::Pause { .. }))]
fn a_run_with_no_round_trip_is_inconclusive(#[case] lacks: fn(&Call) -> bool) {
    let report = verify(&answering(unsupported(), lacks), &generated(300));
    assert_eq!((report.verdict, report.round_trips), (Verdict::Inconclusive, 0), "{report}");
}

#[rstest]
#[case::of_content(|it: &Call| matches!(it, Call::Send(it) if it.content.is_some() && !it.body_only), "send")]
#[case::of_a_callback(|it: &Call| matches!(it, Call::Send(it) if it.callback.is_some()), "async-send")]
#[case::of_a_body_alone(|it: &Call| matches!(it, Call::Send(it) if it.body_only), "body-only")]
fn a_limit_is_named_alone(#[case] lacks: fn(&Call) -> bool, #[case] name: &str) {
    let mut options = generated(300);
    options.scenarios = true;
    let report = verify(&answering(unsupported(), lacks), &options);
    assert_eq!(Vec::from_iter(report.limits.iter().map(|it| &it.name)), [name]);
}

/// As with a pool, or a preset client identifier.
#[rstest]
#[case::of_topics(|it: &Call| it.destinations().any(|it| it == TopicId(2).into()))]
#[case::of_queues(|it: &Call| it.destinations().any(|it| it == QueueId(2).into()))]
#[case::of_connections(|it: &Call| matches!(it, Call::Connect { connection, .. } if connection.0 > 2))]
fn a_shortage_is_no_lack_of_the_features_that_meet_it(#[case] lacks: fn(&Call) -> bool) {
    let mut options = generated(1000);
    options.scenarios = true;
    let report = verify(&answering(unsupported(), lacks), &options);
    assert_eq!(report.verdict, Verdict::ConformsInPart, "{report}");
    assert!(
        !report.limits.is_empty() && report.limits.iter().all(|it| it.feature.is_none()),
        "{report}"
    );
    assert!(report.rules.iter().all(|it| it.status != Status::Unsupported), "{report}");
}

#[test]
fn a_partial_provider_conforms_in_part_in_every_output() {
    let on_topic = |call: &Call| call.destinations().any(|it| !it.is_queue());
    let report = verify(&answering(unsupported(), on_topic), &generated(1000));
    assert_eq!(report.verdict, Verdict::ConformsInPart, "{report}");
    let (tested, all) = report.rules_tested();
    let [json, rest @ ..] = renderings(report);
    assert!(
        json.contains(r#""verdict": "conforms-in-part""#) && json.contains(r#""name": "topic""#)
    );
    for text in rest {
        for part in ["CONFORMS IN PART", &format!("{tested} of {all} rules tested"), "topic"] {
            assert!(text.contains(part), "{part}: {text}");
        }
    }
}

#[test]
fn one_trace_is_no_whole_pass() {
    let mut options = Options::default();
    options.traces = Some(1);
    assert_eq!(verify(&Reference::default(), &options).verdict, Verdict::ConformsInPart);
}

#[rstest]
fn a_replay_with_a_step_that_could_not_be_made_is_inconclusive(
    #[values(unsupported(), refused())] outcome: Outcome,
) {
    let cause = outcome.why_not_made().unwrap().to_owned();
    let report =
        replay(&answering(outcome, is_commit), &case("commit-then-rollback"), &Options::default());
    let report = report.unwrap();
    assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
    assert!(
        report.to_string().contains("step 6, `s1 commit`") && report.to_string().contains(&cause)
    );
}

#[test]
fn a_merge_with_an_inconclusive_shard_is_inconclusive() {
    let shard = |number: u16, lacks: fn(&Call) -> bool| {
        let mut options = generated(400);
        options.shard = Some(format!("{number}/2").parse().unwrap());
        verify(&answering(unsupported(), lacks), &options)
    };
    let shards = [shard(1, |_| false), shard(2, is_send)];
    assert!(shards[0].verdict.is_success());
    assert_eq!(Report::merge(&shards).unwrap().verdict, Verdict::Inconclusive);
}

#[test]
fn a_violation_outside_the_selection_is_mentioned_and_saved() {
    let folder = Folder::default();
    let output =
        folder.run("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only prop", 0);
    assert!(output.stdout.contains("OUTSIDE --only TX-005"), "{output:?}");
    assert!(output.stdout.contains("CONFORMS IN PART") && !output.stderr.contains("found"));
    folder.run("judge jmscheck-out/findings", 1);
}

#[rstest]
fn what_only_selected_fails_the_run_with_or_without_shrinking(#[values("0s", "12s")] time: &str) {
    let line = "verify --seed 1 --time 1s --fault commit-covers-one-destination --only TX-004";
    Folder::default().run(&format!("{line} --shrink-time {time}"), 1);
}

#[test]
fn short_silences_add_up() {
    let report = judge(&case("short-silences"), &Options::default()).unwrap();
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    assert_eq!((report.findings[0].harm, report.findings[0].waited), (Harm::Loss, Some(28_000)));
}

#[rstest]
#[case::a_retry_gets_it(Fault::ReceiveAfterCommitTimesOut, "ARTEMIS-3649", Harm::Stall, 5000)]
#[case::nothing_does(Fault::RollbackLosesReceipts, "commit-then-rollback", Harm::Loss, 30_000)]
fn a_stall_is_told_from_a_loss(
    #[case] fault: Fault,
    #[case] trace: &str,
    #[case] harm: Harm,
    #[case] waited: u64,
) {
    let report = replay(&Reference::default().with_fault(fault), &case(trace), &Options::default());
    let report = report.unwrap();
    assert_eq!(
        (report.findings[0].harm, report.findings[0].waited),
        (harm, Some(waited)),
        "{report}"
    );
    assert!(report.to_string().contains(&format!("waited {}.0 s", waited / 1000)), "{report}");
}

#[test]
fn a_message_that_comes_to_a_fresh_consumer_was_stalled_and_not_lost() {
    let stuck = |call: &Call| matches!(call, Call::Receive { consumer: ConsumerId(1), .. });
    let report = replay(
        &answering(Outcome::Nothing, stuck),
        &case("commit-then-rollback"),
        &Options::default(),
    );
    let mut report = report.unwrap();
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| it.harm)), [Harm::Stall], "{report}");
    let folder = Folder::default();
    report.save(folder.path()).unwrap();
    assert!(folder.run("judge findings", 1).stdout.contains("came late (waited 25.0 s)"));
}

#[rstest]
fn a_loss_is_in_doubt_if_the_provider_stalls_at_the_second_look(
    #[values(false, true)] stalled: bool,
) {
    let trace = format!(
        "steps = [
          {{ call = 'connect', connection = 'conn1', outcome = 'ok' }},
          {{ call = 'start', connection = 'conn1', outcome = 'ok' }},
          {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto', outcome = 'ok' }},
          {{ call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1', outcome = 'ok' }},
          {{ call = 'send', producer = 'p1', message = 'm1', outcome = 'ok' }},
          {{ call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', outcome = 'ok' }},
          {{ call = 'receive', consumer = 'c1', wait = 15000, outcome = 'nothing' }},
          {{ call = 'receive', consumer = 'c1', wait = 5000, outcome = 'nothing', stalled = {stalled} }},
        ]"
    );
    let report = judge(&[saved(&trace.parse().unwrap())], &Options::default()).unwrap();
    let verdict = if stalled { Verdict::Inconclusive } else { Verdict::DoesNotConform };
    assert_eq!(report.verdict, verdict, "{report}");
}

#[test]
fn a_message_that_another_start_brings_to_a_subscriber_was_stalled_and_not_lost() {
    let trace = "steps = [
      { call = 'connect', connection = 'conn1', api = 'simplified' },
      { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
      { call = 'set-auto-start', session = 's1', on = true },
      { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 't1' },
      { call = 'create-producer', session = 's1', producer = 'p1', destination = 't1' },
      { call = 'send', producer = 'p1', message = 'm1' },
      { call = 'receive', consumer = 'c1' },
    ]";
    let provider = rewriting(|call| match *call {
        Call::SetAutoStart { session, .. } => Call::SetAutoStart { session, on: false },
        _ => call.clone(),
    });
    let report = replay(&provider, &[saved(&trace.parse().unwrap())], &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| it.harm)), [Harm::Stall], "{report}");
}

#[rstest]
#[case::one_that_has_matched("JMSPriority = 4", "client")]
#[case::an_empty_one("", "auto")]
fn a_selector_does_not_make_a_stall_a_loss(#[case] selector: &str, #[case] mode: &str) {
    let durable =
        format!("call = 'create-durable', topic = 't1', name = 'sub1', selector = '{selector}'");
    let trace = format!(
        "steps = [
          {{ call = 'connect', connection = 'conn1' }},
          {{ call = 'set-client-id', connection = 'conn1', client_id = 'id1' }},
          {{ call = 'start', connection = 'conn1' }},
          {{ call = 'create-session', connection = 'conn1', session = 's1', mode = '{mode}' }},
          {{ {durable}, session = 's1', consumer = 'c1' }},
          {{ call = 'create-producer', session = 's1', producer = 'p1', destination = 't1' }},
          {{ call = 'send', producer = 'p1', message = 'm1' }},
          {{ call = 'send', producer = 'p1', message = 'm2' }},
          {{ call = 'receive', consumer = 'c1' }},
          {{ call = 'close', object = 's1' }},
          {{ call = 'create-session', connection = 'conn1', session = 's2', mode = 'auto' }},
          {{ {durable}, session = 's2', consumer = 'c2' }},
          {{ call = 'receive', consumer = 'c2' }},
        ]"
    );
    let stuck = |call: &Call| matches!(call, Call::Receive { consumer: ConsumerId(2), .. });
    let files = [saved(&trace.parse().unwrap())];
    let report = replay(&answering(Outcome::Nothing, stuck), &files, &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| it.harm)), [Harm::Stall], "{report}");
}

#[test]
fn a_finding_of_a_real_provider_passes_only_where_it_is_asked_to() {
    let (folder, trace) = (Folder::default(), field_case("selector-refused"));
    let unasked = jmscheck(folder.path(), &["replay", &trace]);
    assert!(unasked.status == 3 && unasked.stdout.contains("--provider"), "{unasked:?}");
    assert_eq!(jmscheck(folder.path(), &["replay", &trace, "--provider", "reference"]).status, 0);
}

#[test]
fn whatever_verify_saved_replays() {
    let report = replay(&Reference::default(), &case("saved-doubt"), &Options::default()).unwrap();
    assert!(report.steps > 40 && report.findings.is_empty(), "{report}");
}

#[test]
fn a_fault_that_repeats_is_one_finding() {
    let rounds = (1..=5000).map(|it| {
        format!(
            "{{ call = 'send', producer = 'p1', message = 'm{it}', outcome = 'ok' }},\n\
             {{ call = 'receive', consumer = 'c1', outcome.received.message = 'm{it}' }},\n"
        )
    });
    let folder = Folder::default();
    let opening = std::fs::read_to_string(field_case("short-silences")).unwrap();
    let opening =
        opening.lines().filter(|it| !it.contains("message") && !it.contains("wait") && *it != "]");
    folder.write(
        "many.toml",
        format!("{}\n{}]", Vec::from_iter(opening).join("\n"), String::from_iter(rounds)),
    );
    let files = [TraceFile::read(folder.path().join("many.toml")).unwrap()];
    let report = judge(&files, &Options::default()).unwrap();
    let found = Vec::from_iter(report.findings.iter().map(|it| (&*it.symptom, it.occurrences)));
    assert_eq!(found, [("count-absent", 5000)]);
}

#[test]
fn a_replay_groups_repeats_too() {
    let folder = Folder::default();
    let again = "{ call = 'receive', consumer = 'c1' },\n{ call = 'rollback', session = 's1' },\n"
        .repeat(3);
    folder.write("t.toml", example_trace().replace("\n]", &format!("\n{again}]")));
    let output = folder.run("replay t.toml --fault rollback-leaves-unmarked", 1);
    assert_eq!(output.stdout.matches("FAIL TX-006").count(), 1, "{output:?}");
}

#[rstest]
fn no_rule_passes_whose_failure_another_finding_stands_for(#[values(1, 2, 3)] seed: u64) {
    let faults =
        [Fault::RollbackLeavesUnmarked, Fault::RecoverLeavesUnmarked, Fault::CloseForgetsMarks];
    let (provider, mut options) = (Reference::default().with_faults(faults), generated(400));
    (options.seed, options.scenarios) = (seed, true);
    let report = verify(&provider, &options);
    let is_broken = |rule| faults.iter().any(|it| it.target() == rule);
    let passed = report.rules.iter().filter(|it| it.status == Status::Passed && is_broken(it.id));
    assert_eq!(passed.map(|it| it.id).next(), None, "{report}");
}

#[rstest]
fn an_earlier_call_is_not_blamed_for_what_goes_wrong_without_it(
    #[values(
        Fault::UnassignableBodyIsNull,
        Fault::ReceivedBodyIsWritable,
        Fault::ResetDoesNotRewind
    )]
    fault: Fault,
) {
    let mut options = generated(3000);
    options.seed = 5;
    let report = verify(&Reference::default().with_fault(fault), &options);
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    let blamed = report.findings.iter().find(|it| it.rule == jmscheck::Rule::PROP_004);
    assert!(blamed.is_none(), "{report}");
}

#[test]
fn two_seeded_faults_that_alter_one_message_both_show() {
    let trace = "steps = [
      { call = 'connect', connection = 'conn1' },
      { call = 'start', connection = 'conn1' },
      { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
      { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
      { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
      { call = 'send', producer = 'p1', message = 'm1', content = { type = 't' } },
      { call = 'receive', consumer = 'c1', wait = 100 },
    ]";
    let faults = [Fault::TypeIsDropped, Fault::IdLacksPrefix];
    let (provider, file) =
        (Reference::default().with_faults(faults), saved(&trace.parse().unwrap()));
    let report = jmscheck::replay(&provider, &[file], &Default::default()).unwrap();
    let shows = |fault: &Fault| report.findings.iter().any(|it| it.rule == fault.target());
    assert!(faults.iter().all(shows), "{report}");
}
