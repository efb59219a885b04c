use super::*;
use jms_harness::{Names, Provider, Reference};
use jms_model::message_object::{MessageObject, differences};
use jms_model::vocabulary::ExceptionClass::*;
use jms_model::vocabulary::Outcome;
use jms_specs::Rule::{self, *};
use jms_specs::{Rules, Version};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

const SAMPLES: usize = 3000;

fn draw<T>(strategy: &impl Strategy<Value = T>, runner: &mut TestRunner) -> T {
    strategy.new_tree(runner).unwrap().current()
}

/// Gives the message an answer that it accepts, and returns the rules that this tested.
fn answer(message: &mut MessageObject, access: &Access) -> Option<Rules> {
    let allowed = message.clone().judge(access, &Outcome::Ok, Version::V3_1).err();
    let content = message.content()?;
    let body = content.body?;
    let keys = if let Body::Map(map) = &body { map.keys().cloned().collect() } else { Vec::new() };
    let refusals = [
        IllegalArgumentException,
        IndexOutOfBoundsException,
        MessageEOFException,
        MessageFormatException,
        MessageNotReadableException,
        MessageNotWriteableException,
        NullPointerException,
        NumberFormatException,
    ];
    let names =
        if *access == (MapNames {}) { keys } else { content.properties.into_keys().collect() };
    [Outcome::Ok, Outcome::Nothing, Outcome::Names(names), Outcome::Body(body)]
        .into_iter()
        .chain(allowed.and_then(|mismatch| match *mismatch.allowed {
            jms_model::Allowed::Value(value) => Some(Outcome::Value(value)),
            _ => None,
        }))
        .chain(refusals.into_iter().rev().map(|class| Outcome::threw(class, "")))
        .find_map(|outcome| {
            let mut answered = message.clone();
            let rules = answered.judge(access, &outcome, Version::V3_1).ok()?;
            *message = answered;
            Some(rules)
        })
}

#[test]
fn each_rule_and_each_kind_of_case_comes_up_in_one_sequence_of_fifty() {
    type Case = (&'static str, fn(BodyKind, &Access, Rules) -> bool);
    let cases: [Case; 8] = [
        ("a number from an absent map entry", |_, access, rules| {
            matches!(access, GetItem { read_as, .. } if COMMON_TYPES[1..7].contains(read_as))
                && rules.contains(BODY_008)
        }),
        ("a list as a property", |_, access, rules| {
            matches!(access, SetProperty { value: Value::List(_), .. }) && rules.contains(PROP_008)
        }),
        ("a list in a map", |kind, _, rules| kind == BodyKind::Map && rules.contains(BODY_011)),
        ("an array in a map", |kind, _, rules| kind == BodyKind::Map && rules.contains(BODY_010)),
        ("a copied object", |kind, _, rules| kind == BodyKind::Object && rules.contains(BODY_010)),
        ("a null field", |kind, _, rules| kind == BodyKind::Stream && rules.contains(BODY_008)),
        ("the end of a stream", |kind, _, rules| {
            kind == BodyKind::Stream && rules.contains(BODY_006)
        }),
        ("the end of bytes", |kind, _, rules| kind == BodyKind::Bytes && rules.contains(BODY_006)),
    ];
    let (mut runner, contents) = (TestRunner::deterministic(), content());
    let mut tested: Vec<(Rules, [bool; 8])> = Vec::new();
    for sample in 0..SAMPLES {
        let content = draw(&contents, &mut runner);
        let kind = content.body.as_ref().unwrap().kind();
        let received = (sample % 2 == 0).then_some(&content);
        let mut message =
            received.map_or(MessageObject::new(kind), |it| MessageObject::received(it, None));
        let calls = draw(&accesses(kind, received), &mut runner);
        assert!((FEWEST..=MOST).contains(&calls.len()));
        let (mut all, mut seen) = (Rules::empty(), [false; 8]);
        for access in &calls {
            assert_eq!(message.admits(access, Version::V3_1), Ok(()), "{access:?}");
            let Some(rules) = answer(&mut message, access) else { break };
            all |= rules;
            seen = std::array::from_fn(|case| seen[case] || cases[case].1(kind, access, rules));
        }
        tested.push((all, seen));
    }
    let rules = (Rule::select("PROP").unwrap() | Rule::select("BODY").unwrap() | MSG_013)
        - (PROP_001 | PROP_012 | PROP_013 | BODY_001);
    let by_rule = rules
        .iter()
        .map(|rule| (rule.id(), tested.iter().filter(|it| it.0.contains(rule)).count()));
    let by_case =
        (0..cases.len()).map(|case| (cases[case].0, tested.iter().filter(|it| it.1[case]).count()));
    let rare: Vec<_> = by_rule.chain(by_case).filter(|&(_, count)| count < SAMPLES / 50).collect();
    assert_eq!(rare, [], "of {SAMPLES}");
}

#[test]
fn contents_test_each_rule_about_arrival_and_a_few_are_large() {
    let (mut runner, strategy) = (TestRunner::deterministic(), content());
    let (mut tested, mut large) = (Vec::new(), 0);
    for _ in 0..SAMPLES {
        let content = draw(&strategy, &mut runner);
        tested.push(differences(&content, &content).unwrap());
        let size = match &content.body {
            Some(Body::Text(Value::String(text))) => text.len(),
            Some(Body::Bytes(Value::Bytes(bytes))) => bytes.len(),
            _ => 0,
        };
        large += usize::from(size >= 1 << 20);
        assert!(size <= 4 << 20 && serde_json::to_string(&content).unwrap().len() < 20_000);
    }
    assert!((SAMPLES / 300..SAMPLES / 75).contains(&large), "{large}");
    for rule in BODY_001 | BODY_012 | PROP_001 | PROP_010 | PROP_011 | MSG_009 {
        assert!(tested.iter().filter(|it| it.contains(rule)).count() > SAMPLES / 50, "{rule}");
    }
}

#[test]
fn the_reference_provider_answers_generated_calls_as_the_model_allows() {
    let (mut runner, contents) = (TestRunner::deterministic(), content());
    let mut mismatches = std::collections::BTreeMap::new();
    for sample in 0..SAMPLES {
        let provider = Reference::default();
        let mut lane = provider.open_lane(Names::new(0, 0)).unwrap();
        let mut call = |call| lane.call(&serde_json::from_value(call).unwrap()).unwrap();
        let content = draw(&contents, &mut runner);
        let kind = content.body.as_ref().unwrap().kind();
        call(json!({"call": "connect", "connection": "conn1"}));
        call(json!({"call": "start", "connection": "conn1"}));
        call(
            json!({"call": "create-session", "connection": "conn1", "session": "s1", "mode": "auto"}),
        );
        let draft = "d1";
        let received = (sample % 2 == 0).then_some(&content);
        let mut message = MessageObject::new(kind);
        if received.is_some() {
            call(
                json!({"call": "create-producer", "session": "s1", "producer": "p1", "destination": "q1"}),
            );
            call(
                json!({"call": "create-consumer", "session": "s1", "consumer": "c1", "destination": "q1"}),
            );
            call(json!({"call": "send", "producer": "p1", "message": "m1", "content": content}));
            let outcome = call(json!({"call": "receive", "consumer": "c1", "wait": 5000}));
            let Outcome::Received(delivery) = outcome else { panic!("{outcome}") };
            let arrived = delivery.content.unwrap();
            differences(&content, &arrived).unwrap();
            message = MessageObject::received(&arrived, delivery.headers.as_deref());
            call(json!({"call": "keep", "consumer": "c1", "draft": draft}));
        } else {
            call(json!({"call": "create-message", "session": "s1", "draft": draft, "kind": kind}));
        }
        let calls = draw(&accesses(kind, received), &mut runner);
        for (at, access) in calls.iter().enumerate() {
            let outcome = call(json!({"call": "access", "draft": draft, "do": access}));
            assert!(!matches!(outcome, Outcome::Unsupported(_)), "{outcome}");
            if let Err(it) = message.judge(access, &outcome, Version::V3_1) {
                let example = format!(
                    "{kind} {:?} gave {outcome}, not {}",
                    &calls[at.saturating_sub(3)..=at],
                    it.allowed
                );
                mismatches.insert((it.rule, it.symptom.key()), example);
                break;
            }
        }
    }
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}
