use super::*;
use crate::Options;

const fn seconds(number: u64) -> Duration {
    Duration::from_secs(number)
}

/// A real broker's, with two lanes and 50 s of generation.
fn budget() -> Budget {
    Budget {
        limits: Options::default().limits(true),
        lanes: 2,
        crashes: 0,
        shares_crashes: true,
        shrink_time: seconds(12),
        urgent_shrink_time: seconds(300),
        time_for_proof: seconds(25),
        measures_behaviour: false,
    }
}

fn lead(case: usize, harm: Harm) -> Lead {
    Lead {
        case,
        task: Task::Shrink,
        is_urgent: true,
        is_selected: true,
        is_new: true,
        can_wait: false,
        harm,
        symptom: case.to_string(),
        steps: 30,
        may_be_minimal: false,
        is_slow: false,
        has_crash: false,
    }
}

/// Every job that can begin at this time.
fn jobs(policy: &mut Policy, leads: &[Lead], now: u64) -> Vec<Job> {
    let next = || {
        let busy: Vec<_> = policy.busy.iter().map(|it| it.case).collect();
        let open = leads.iter().filter(|it| !busy.contains(&it.case));
        if let Next::Do(job) = policy.next(open, seconds(now), false) { Some(job) } else { None }
    };
    std::iter::from_fn(next).collect()
}

fn cases(jobs: &[Job]) -> Vec<usize> {
    jobs.iter()
        .filter_map(|it| if let Job::LookInto(it) = it { Some(it.case) } else { None })
        .collect()
}

#[test]
fn the_round_of_crashes_opens_the_run_and_the_other_scripts_precede_generation() {
    let mut policy = Policy::new(Budget { crashes: 2, ..budget() }, [0, 1].into_iter());
    let round = jobs(&mut policy, &[], 0);
    let plan = Job::Generate { index: 0, fraction: 0.0, extra: Extra::Crashes(2) };
    assert_eq!(round, [Job::Script { place: 1, round: 2 }, plan]);
    round.iter().for_each(|job| policy.finish(job));
    let plan = Job::Generate { index: 1, fraction: 0.1, extra: Extra::Nothing };
    assert_eq!(jobs(&mut policy, &[], 5), [Job::Script { place: 0, round: 0 }, plan]);
}

#[test]
fn every_script_is_made_however_late_and_generation_still_gets_a_turn() {
    let mut policy = Policy::new(budget(), [0].into_iter());
    let late = jobs(&mut policy, &[], 100);
    assert!(matches!(late[..], [Job::Script { .. }, Job::Generate { .. }]), "{late:?}");
    late.iter().for_each(|job| policy.finish(job));
    assert_eq!(policy.next([].iter(), seconds(125), false), Next::Done);
}

#[test]
fn what_is_new_and_worst_is_looked_into_first() {
    let leads = [
        Lead { is_urgent: false, ..lead(0, Harm::Loss) },
        Lead { is_new: false, ..lead(1, Harm::Loss) },
        lead(2, Harm::Api),
        lead(3, Harm::Loss),
    ];
    assert_eq!(cases(&jobs(&mut Policy::new(budget(), [].into_iter()), &leads, 1)), [3, 2, 1, 0]);
}

#[test]
fn only_a_few_cases_with_one_symptom_are_shrunk_at_once() {
    let alike = |case| Lead { symptom: String::new(), ..lead(case, Harm::Api) };
    let leads = Vec::from_iter((0..10).map(alike));
    assert_eq!(cases(&jobs(&mut Policy::new(budget(), [].into_iter()), &leads, 1)).len(), ALIKE);
}

#[test]
fn cases_with_a_crash_wait_for_the_traces_and_then_run_side_by_side() {
    let leads = Vec::from_iter((0..20).map(|it| Lead { has_crash: true, ..lead(it, Harm::Loss) }));
    let mut policy = Policy::new(budget(), [].into_iter());
    let traces = jobs(&mut policy, &leads, 1);
    assert_eq!(cases(&traces), [0; 0]);
    policy.finish(&traces[0]);
    assert_eq!(jobs(&mut policy, &leads, 50), []);
    policy.finish(&traces[1]);
    assert_eq!(cases(&jobs(&mut policy, &leads, 55)).len(), 20);
}

#[test]
fn a_restart_holds_up_no_other_case() {
    let leads = [Lead { has_crash: true, ..lead(0, Harm::Loss) }, lead(1, Harm::Api)];
    let mut policy = Policy::new(budget(), [].into_iter());
    let first = jobs(&mut policy, &leads, 55);
    assert_eq!(cases(&first), [1]);
    policy.finish(&first[0]);
    assert_eq!(cases(&jobs(&mut policy, &leads[..1], 56)), [0]);
}

#[test]
fn only_what_could_change_the_verdict_gets_the_long_time() {
    let mut policy = Policy::new(budget(), [].into_iter());
    assert_eq!(policy.next([].iter(), seconds(50), false), Next::Done);
    let note = |lead| Lead { is_urgent: false, ..lead };
    let slow = Lead { is_slow: true, ..note(lead(2, Harm::Loss)) };
    let leads = [lead(0, Harm::Api), note(lead(1, Harm::Api)), slow];
    assert_eq!(cases(&jobs(&mut policy, &leads[1..], 55)), [1]);
    policy.finish(&Job::LookInto(leads[1].clone()));
    assert_eq!(cases(&jobs(&mut policy, &leads, 70)), [0]);
}

#[test]
fn a_stopped_run_begins_nothing_and_ends_with_its_last_job() {
    let (mut policy, leads) = (Policy::new(budget(), [0].into_iter()), [lead(0, Harm::Loss)]);
    let Next::Do(job) = policy.next([].iter(), seconds(0), false) else { panic!("no job") };
    assert_eq!(policy.next(leads.iter(), seconds(1), true), Next::Wait);
    policy.finish(&job);
    assert_eq!(policy.next(leads.iter(), seconds(2), true), Next::Done);
}

#[test]
fn what_can_wait_leaves_generation_its_time() {
    let (mut policy, leads) =
        (Policy::new(budget(), [].into_iter()), [Lead { can_wait: true, ..lead(0, Harm::Api) }]);
    let traces = jobs(&mut policy, &leads, 1);
    assert_eq!(cases(&traces), [0; 0]);
    policy.finish(&traces[0]);
    assert_eq!(cases(&jobs(&mut policy, &leads, 50)), [0]);
}
