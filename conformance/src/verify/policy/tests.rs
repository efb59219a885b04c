use super::*;
use crate::Options;
use crate::generate::Flood;
use jms_model::Harm;
use jms_specs::Rule;

const fn seconds(number: u64) -> Duration {
    Duration::from_secs(number)
}

/// A real broker's, with two lanes and 50 s of generation.
fn budget() -> Budget {
    Budget {
        limits: Options::default().limits(true),
        lanes: 2,
        crashes: 0,
        loads: Loads::None,
        shares_crashes: true,
        shrink_time: seconds(12),
        urgent_shrink_time: seconds(300),
        time_for_proof: seconds(25),
        measures_behaviour: false,
        ends_at_plateau: false,
    }
}

fn assignment(case: usize, harm: Harm) -> Assignment {
    Assignment {
        case,
        task: Task::Shrink,
        is_urgent: true,
        is_selected: true,
        is_new: true,
        is_begun: false,
        can_wait: false,
        harm,
        kind: (case.to_string(), Rule::TX_006),
        steps: 30,
        may_be_minimal: false,
        is_slow: false,
        has_crash: false,
        runs_loads: false,
    }
}

/// Every job that can begin at this time.
fn jobs(policy: &mut Policy, assignments: &[Assignment], now: u64) -> Vec<Job> {
    let next = || {
        let busy: Vec<_> = policy.busy.iter().map(|it| it.assignment.case).collect();
        let open = assignments.iter().filter(|it| !busy.contains(&it.case));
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
fn a_later_round_of_crashes_begins_whole_beside_stragglers_and_much_shrinking() {
    let mut policy = Policy::new(Budget { crashes: 4, lanes: 8, ..budget() }, [].into_iter());
    jobs(&mut policy, &[], 0).iter().for_each(|job| policy.finish(job));
    let assignments = Vec::from_iter((0..16).map(|it| assignment(it, Harm::Api)));
    assert_eq!(jobs(&mut policy, &assignments, 1).len(), assignments.len() + 2);
    let round = jobs(&mut policy, &assignments, 25);
    let crashes = |it: &Job| matches!(it, Job::Generate { extra: Extra::Crashes(2), .. });
    assert!(round.len() == 6 && round.iter().all(crashes), "{round:?}");
    round.iter().for_each(|job| policy.finish(job));
    assert!(!jobs(&mut policy, &[], 26).iter().any(crashes));
}

#[test]
fn a_plateau_ends_generation_only_where_that_is_asked_and_after_the_scripts() {
    for ends_at_plateau in [true, false] {
        let mut policy = Policy::new(Budget { ends_at_plateau, ..budget() }, [0].into_iter());
        policy.note_plateau();
        let jobs = jobs(&mut policy, &[], 1);
        assert_eq!(jobs[0], Job::Script { place: 0, round: 0 });
        assert_eq!(jobs.len(), if ends_at_plateau { 1 } else { 2 });
    }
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
    let assignments = [
        Assignment { is_urgent: false, ..assignment(0, Harm::Loss) },
        Assignment { is_new: false, ..assignment(1, Harm::Loss) },
        assignment(2, Harm::Api),
        assignment(3, Harm::Loss),
    ];
    assert_eq!(
        cases(&jobs(&mut Policy::new(budget(), [].into_iter()), &assignments, 1)),
        [3, 2, 1, 0]
    );
}

fn alike(case: usize) -> Assignment {
    Assignment { kind: (String::new(), Rule::TX_006), ..assignment(case, Harm::Api) }
}

#[test]
fn only_a_few_cases_of_one_kind_are_shrunk_at_once() {
    let mut policy = Policy::new(budget(), [].into_iter());
    let assignments = Vec::from_iter((0..10).map(alike));
    assert_eq!(cases(&jobs(&mut policy, &assignments, 49)), [0]);
    assert_eq!(cases(&jobs(&mut policy, &assignments, 50)), [1, 2, 3, 4]);
}

#[test]
fn one_symptom_under_two_rules_is_two_kinds() {
    let other = Assignment { kind: (String::new(), Rule::ACK_008), ..alike(2) };
    let mut policy = Policy::new(budget(), [].into_iter());
    assert_eq!(cases(&jobs(&mut policy, &[alike(0), alike(1), other], 1)), [0, 2]);
}

#[test]
fn a_case_that_takes_long_holds_up_no_other_of_its_kind() {
    let mut policy = Policy::new(budget(), [].into_iter());
    let assignments = Vec::from_iter((0..10).map(alike));
    let begun = [1, 8, 9, 10].map(|now| cases(&jobs(&mut policy, &assignments, now)));
    assert_eq!(begun, [vec![0], vec![], vec![1], vec![]]);
}

#[test]
fn notes_give_way_to_many_violations_and_not_to_a_few() {
    for (violations, begun) in [(2, 3), (10, 10)] {
        let note = Assignment { is_urgent: false, ..assignment(violations, Harm::Loss) };
        let all = (0..violations).map(|it| assignment(it, Harm::Api)).chain([note]);
        let mut policy = Policy::new(budget(), [].into_iter());
        assert_eq!(cases(&jobs(&mut policy, &Vec::from_iter(all), 55)).len(), begun);
    }
}

#[test]
fn any_number_of_other_cases_leaves_those_with_a_crash_half_the_time() {
    let crashed = Assignment { has_crash: true, ..assignment(0, Harm::Api) };
    let with = |other| [crashed.clone(), assignment(other, Harm::Loss)];
    let mut policy = Policy::new(budget(), [].into_iter());
    assert_eq!(policy.next([].iter(), seconds(50), false), Next::Done);
    assert_eq!(cases(&jobs(&mut policy, &with(1), 199)), [1]);
    assert_eq!(cases(&jobs(&mut policy, &with(2), 200)), [0, 2]);
}

#[test]
fn only_a_few_of_a_kind_are_tried_without_their_crash_before_other_cases() {
    let mut policy = Policy::new(budget(), [].into_iter());
    assert_eq!(policy.next([].iter(), seconds(50), false), Next::Done);
    let crashed = |case| Assignment { task: Task::TakeOutCrash, ..alike(case) };
    let all = Vec::from_iter((0..8).map(crashed).chain([assignment(8, Harm::Loss)]));
    let first = jobs(&mut policy, &all, 51);
    assert_eq!(cases(&first), [8, 0, 1, 2, 3]);
    first.iter().for_each(|job| policy.finish(job));
    assert_eq!(cases(&jobs(&mut policy, &all[4..8], 52)), [4, 5, 6, 7]);
}

#[test]
fn each_kind_gets_a_turn_before_any_gets_another() {
    let mut policy = Policy::new(budget(), [].into_iter());
    let loss = |case| Assignment { harm: Harm::Loss, ..alike(case) };
    let first = jobs(&mut policy, &[loss(0)], 1);
    policy.finish(&first[0]);
    assert_eq!(cases(&jobs(&mut policy, &[loss(1), assignment(2, Harm::Api)], 2)), [2, 1]);
}

#[test]
fn a_note_gets_one_turn_beside_generation() {
    let mut policy = Policy::new(budget(), [].into_iter());
    let note = |case| [Assignment { is_urgent: false, ..alike(case) }];
    let first = jobs(&mut policy, &note(0), 1);
    policy.finish(&first[0]);
    assert_eq!(cases(&jobs(&mut policy, &note(1), 2)), [0; 0]);
    assert_eq!(cases(&jobs(&mut policy, &note(1), 50)), [1]);
}

#[test]
fn generation_gives_way_to_many_failures_and_not_to_a_few() {
    for (failures, traces) in [(2, 96), (10, 24)] {
        let mut policy = Policy::new(Budget { lanes: 96, ..budget() }, [].into_iter());
        let assignments = Vec::from_iter((0..failures).map(|it| assignment(it, Harm::Api)));
        assert_eq!(jobs(&mut policy, &assignments, 1).len(), failures + traces);
    }
}

#[test]
fn cases_with_a_crash_wait_for_the_traces_and_then_run_side_by_side() {
    let assignments = Vec::from_iter(
        (0..20).map(|it| Assignment { has_crash: true, ..assignment(it, Harm::Loss) }),
    );
    let mut policy = Policy::new(budget(), [].into_iter());
    let traces = jobs(&mut policy, &assignments, 1);
    assert_eq!(cases(&traces), [0; 0]);
    policy.finish(&traces[0]);
    assert_eq!(jobs(&mut policy, &assignments, 50), []);
    policy.finish(&traces[1]);
    assert_eq!(cases(&jobs(&mut policy, &assignments, 55)).len(), 20);
}

#[test]
fn a_restart_holds_up_no_other_case() {
    let assignments =
        [Assignment { has_crash: true, ..assignment(0, Harm::Loss) }, assignment(1, Harm::Api)];
    let mut policy = Policy::new(budget(), [].into_iter());
    let first = jobs(&mut policy, &assignments, 55);
    assert_eq!(cases(&first), [1]);
    policy.finish(&first[0]);
    assert_eq!(cases(&jobs(&mut policy, &assignments[..1], 56)), [0]);
}

#[test]
fn only_what_could_change_the_verdict_gets_the_long_time() {
    let mut policy = Policy::new(budget(), [].into_iter());
    assert_eq!(policy.next([].iter(), seconds(50), false), Next::Done);
    let note = |assignment| Assignment { is_urgent: false, ..assignment };
    let slow = Assignment { is_slow: true, ..note(assignment(2, Harm::Loss)) };
    let assignments = [assignment(0, Harm::Api), note(assignment(1, Harm::Api)), slow];
    assert_eq!(cases(&jobs(&mut policy, &assignments[1..], 55)), [1]);
    policy.finish(&Job::LookInto(assignments[1].clone()));
    assert_eq!(cases(&jobs(&mut policy, &assignments, 70)), [0]);
}

#[test]
fn a_stopped_run_begins_nothing_and_ends_with_its_last_job() {
    let (mut policy, assignments) =
        (Policy::new(budget(), [0].into_iter()), [assignment(0, Harm::Loss)]);
    let Next::Do(job) = policy.next([].iter(), seconds(0), false) else { panic!("no job") };
    assert_eq!(policy.next(assignments.iter(), seconds(1), true), Next::Wait);
    policy.finish(&job);
    assert_eq!(policy.next(assignments.iter(), seconds(2), true), Next::Done);
}

#[test]
fn what_can_wait_leaves_generation_its_time() {
    let (mut policy, assignments) = (
        Policy::new(budget(), [].into_iter()),
        [Assignment { can_wait: true, ..assignment(0, Harm::Api) }],
    );
    let traces = jobs(&mut policy, &assignments, 1);
    assert_eq!(cases(&traces), [0; 0]);
    policy.finish(&traces[0]);
    assert_eq!(cases(&jobs(&mut policy, &assignments, 50)), [0]);
}

fn loads(jobs: &[Job]) -> usize {
    jobs.iter().filter(|it| matches!(it, Job::Load { .. })).count()
}

#[test]
fn a_round_of_loads_has_the_broker_to_itself_and_one_that_waits_holds_nothing_up() {
    let budget = Budget { loads: Loads::Some, lanes: 96, ..budget() };
    let mut policy = Policy::new(budget, [].into_iter());
    let early = jobs(&mut policy, &[], 20);
    assert_eq!((early.len(), loads(&early)), (96, 0));
    early.iter().for_each(|job| policy.finish(job));
    let first = jobs(&mut policy, &[], 23);
    assert_eq!((first.len(), loads(&first)), (3, 3));
    first.iter().for_each(|job| policy.finish(job));
    assert_eq!(jobs(&mut policy, &[], 26).len(), 3);
    assert_eq!(jobs(&mut policy, &[], 27), []);
    let last = jobs(&mut policy, &[], 32);
    assert_eq!((last.len(), loads(&last)), (93, 3));
}

#[test]
fn one_load_takes_part_in_each_round_of_crashes() {
    let budget = Budget { loads: Loads::Some, lanes: 8, crashes: 2, ..budget() };
    let round = jobs(&mut Policy::new(budget, [].into_iter()), &[], 0);
    assert!(matches!(round[7], Job::Load { crashes: 2, .. }) && loads(&round) == 1, "{round:?}");
}

#[test]
fn each_kind_of_flood_comes_twice_soon_after_the_round_of_crashes() {
    let mut policy = Policy::new(Budget { lanes: 96, crashes: 2, ..budget() }, [].into_iter());
    jobs(&mut policy, &[], 0).iter().for_each(|job| policy.finish(job));
    let next = jobs(&mut policy, &[], 10);
    for kind in (0..Flood::KINDS).map(Flood::nth).map(Extra::Flood) {
        let has_it = |it: &&Job| matches!(it, Job::Generate { extra, .. } if *extra == kind);
        assert_eq!(next[..48].iter().filter(has_it).count(), 2, "{kind:?}");
    }
}

#[test]
fn a_load_or_a_round_of_crashes_only_puts_a_flood_off() {
    let budget = Budget { lanes: 160, crashes: 2, loads: Loads::Some, ..budget() };
    let mut policy = Policy::new(budget, [].into_iter());
    let mut made = Vec::new();
    for now in 0..30 {
        let begun = jobs(&mut policy, &[], now);
        begun.iter().for_each(|job| policy.finish(job));
        made.extend(begun.into_iter().filter_map(|job| match job {
            Job::Generate { extra: extra @ (Extra::Flood(_) | Extra::Backlog), .. } => Some(extra),
            _ => None,
        }));
    }
    let floods = (0..2 * Flood::KINDS).map(Flood::nth).map(Extra::Flood);
    assert!(made.starts_with(&Vec::from_iter(floods.chain([Extra::Backlog]))), "{made:?}");
}
