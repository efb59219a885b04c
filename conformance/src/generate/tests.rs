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
