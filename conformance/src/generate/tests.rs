use super::*;
use jms_model::Step;

/// Plain traffic, whose operations have no use for browsers, odd messages or `receiveBody`.
fn plain_traces(asides: usize, flourishes: usize) -> Vec<Vec<Step>> {
    let rehearse = |stage: &Testbed, index| {
        let mut plan = Plan::draw(1, index);
        plan.intents.retain(|(it, _)| matches!(it, Operation::Send | Operation::Receive));
        let (themes, api) = (Default::default(), Api::Simplified);
        plan.mix = Mix { themes, api, upsets: 0, asides, flourishes, ..plan.mix };
        let recording = plan.rehearse(stage, &[]);
        assert!(recording.judgement.breaches.is_empty());
        recording.steps
    };
    Testbed::stage(Version::V3_1, false, |it| (0..60).map(|index| rehearse(it, index)).collect())
}

fn makes(traces: &[Vec<Step>], is_it: fn(&Call) -> bool) -> bool {
    traces.iter().flatten().any(|it| is_it(&it.call))
}

#[test]
fn asides_come_between_the_calls_of_any_operation() {
    let (without, with) = (plain_traces(0, 0), plain_traces(3, 0));
    for is_aside in [
        (|it| matches!(it, Call::CreateBrowser { .. })) as fn(&Call) -> bool,
        |it| matches!(it, Call::Keep { .. }),
        |it| matches!(it, Call::GetSelector { .. }),
    ] {
        assert!(makes(&with, is_aside) && !makes(&without, is_aside));
    }
}

#[test]
fn flourishes_vary_the_calls_of_any_operation() {
    let (without, with) = (plain_traces(0, 0), plain_traces(0, 3));
    for is_flourish in [
        (|it| matches!(it, Call::Send(it) if it.foreign)) as fn(&Call) -> bool,
        |it| matches!(it, Call::ReceiveBody { .. }),
        |it| it.selector().is_some(),
    ] {
        assert!(makes(&with, is_flourish) && !makes(&without, is_flourish));
    }
}

#[test]
fn a_message_still_has_to_arrive_after_a_window_has_met_each_fate() {
    let rehearse = |stage: &Testbed, index| {
        let mut plan = Plan::draw(1, index);
        plan.intents.truncate(2);
        (plan.intents[0].0, plan.intents[1].0) = (Operation::Send, Operation::Flood);
        let (themes, [upsets, asides, flourishes]) = Default::default();
        plan.mix = Mix { themes, upsets, asides, flourishes, ..plan.mix };
        let recording = plan.rehearse(stage, &[]);
        assert!(recording.judgement.breaches.is_empty());
        recording.steps
    };
    let size = |step: &Step| guide::bytes_sent(&step.call).unwrap_or(0);
    let fate = |steps: Vec<Step>| {
        (steps.iter().map(size).sum::<usize>() > floods::WINDOW).then_some(())?;
        let after = &steps[steps.iter().rposition(|it| size(it) > 0)? + 1..];
        let last = after.iter().position(|it| matches!(it.call, Call::Send(_)))?;
        let listens = steps.iter().any(|it| matches!(it.call, Call::SetListener { .. }));
        Some(Vec::from_iter(after[..last].iter().map(|it| (it.call.name(), listens))))
    };
    let met: Vec<_> = Testbed::stage(Version::V3_1, false, |stage| {
        (0..100).filter_map(|index| fate(rehearse(stage, index))).flatten().collect()
    });
    for name in ["pause", "rollback", "close"] {
        assert!(met.contains(&(name, false)) && met.contains(&(name, true)), "{name}");
    }
    assert!(met.contains(&("recover", false)));
}

#[test]
fn a_flood_expires_behind_its_listener_which_then_only_returns() {
    let mut whole = 0;
    Testbed::stage(Version::V3_1, false, |stage| {
        for index in 0..50 {
            let steps = Plan::draw(1, index).with_flood(Flood::nth(1)).rehearse(stage, &[]).steps;
            let place = |is_it: fn(&Call) -> bool| steps.iter().position(|it| is_it(&it.call));
            let Some(pause) = place(|it| matches!(it, Call::Pause { .. })) else { continue };
            let release = place(|it| matches!(it, Call::Return { .. })).unwrap();
            assert!(pause < release, "{steps:#?}");
            assert!(matches!(steps[release].call, Call::Return { throws: false, .. }));
            assert!(matches!(steps[release + 1].outcome, Some(Outcome::Event(_))), "{steps:#?}");
            whole += 1;
        }
    });
    assert!(whole >= 45, "{whole}");
}
