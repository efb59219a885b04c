use super::*;
use crate::{Assumptions, Context, Judge, Step};
use jms_specs::Version;
use rstest::rstest;

const Q1: Destination = Destination::Queue(QueueId(1));

/// A sender on conn1, and a receiver of each mode on conn2.
fn load(sender: SessionMode, receivers: &[SessionMode]) -> Load {
    let sender = Script { sends: 9, ..Script::new(ConnectionId(1), sender, Q1) };
    let receivers = receivers.iter().map(|&mode| Script::new(ConnectionId(2), mode, Q1));
    Load::new([sender].into_iter().chain(receivers).collect(), None)
}

/// Each record is spelt like `send 1 2`, or `m1* 3 4` for a marked delivery, with times in seconds.
/// A delivery count other than 2 follows the star.
fn records(text: &str) -> Vec<Record> {
    let record = |text: &str| {
        let words = Vec::from_iter(text.split_whitespace());
        let [began, ended] = [1, 2].map(|it| 1_000_000 * (10 + words[it].parse::<u64>().unwrap()));
        let (act, outcome) = match words[0] {
            "send" => (Act::Send, Outcome::Ok),
            "settle" => (Act::Settle, Outcome::Ok),
            "settle!" => (Act::Settle, Outcome::threw(ExceptionClass::JMSException, "")),
            "undo" => (Act::Undo, Outcome::Ok),
            "silence" => (Act::Receive, Outcome::Nothing),
            name => {
                let (name, mark) = name.split_once('*').unwrap_or((name, "1"));
                let (message, count) = (name.parse().ok(), mark.parse().ok().or(Some(2)));
                let redelivered = count > Some(1);
                (
                    Act::Receive,
                    Outcome::Received(Delivery {
                        message,
                        redelivered,
                        count,
                        ..Delivery::default()
                    }),
                )
            }
        };
        Record { act, began, ended, outcome }
    };
    text.split(',').filter(|it| !it.trim().is_empty()).map(record).collect()
}

/// If there is a cut, it is of conn2, from second 20 to 21.
fn review(load: &Load, cut: Option<u32>, threads: &[&str]) -> Review {
    let cut = cut.map(ConnectionId);
    let call = cut.map(|connection| Call::Cut { connection, before_reply: false });
    review_around(load, cut, call, threads)
}

/// The call is the harness's own, and lasts from second 20 to 21.
fn review_around(
    load: &Load,
    fragile: Option<ConnectionId>,
    call: Option<Call>,
    threads: &[&str],
) -> Review {
    let done =
        |calls: Vec<Call>| Vec::from_iter(calls.into_iter().map(|it| Step::new(it, Outcome::Ok)));
    let at = |began: u64, ended: u64, records| Progress {
        began: began * 1_000_000,
        ended: ended * 1_000_000,
        records,
    };
    let mut history = History::default();
    let start = Order::Start { threads: load.threads(), time: 0, goes_on: true, halfway: true };
    history
        .add(&done(Thread::setup(&load.threads(), fragile)), &start, at(1, 30, Vec::new()))
        .unwrap();
    let all = threads.iter().map(|it| records(it)).collect();
    history
        .add(&done(Vec::from_iter(call)), &Order::Stop { patience: 0 }, at(31, 99, all))
        .unwrap();
    history.review(&Context::new(Version::V3_1, Assumptions::default()))
}

fn symptoms(review: &Review) -> String {
    let breaches = review.failures.iter().flat_map(|it| Judge::trace(&it.0).unwrap().breaches);
    let keys = std::collections::BTreeSet::from_iter(breaches.map(|it| it.symptom.key()));
    Vec::from_iter(keys).join(" ")
}

use SessionMode::{Auto, Client, Transacted};

#[rstest]
#[case::plain(Auto, &[Auto], &["send 1 2, send 3 4", "m1 0 5, m2 5 6"], "")]
#[case::it_comes_before_its_send_returns(Auto, &[Auto], &["send 1 9", "m1 0 2"], "")]
#[case::it_comes_before_its_send_begins(Auto, &[Auto], &["send 5 9", "m1 0 2"], "unsent-delivered")]
#[case::it_comes_during_its_commit(Transacted, &[Auto], &["send 1 2, settle 3 9", "m1 0 4"], "")]
#[case::it_comes_before_its_commit(
    Transacted, &[Auto], &["send 1 2, settle 5 9", "m1 0 4"], "uncommitted-delivered"
)]
#[case::it_was_rolled_back(Transacted, &[Auto], &["send 1 2, undo 3 4", "m1 5 6"], "withdrawn-delivered")]
#[case::two_rivals_get_it(Auto, &[Auto, Auto], &["send 1 2", "m1 0 3", "m1 0 3"], "acknowledged-repeated")]
#[case::a_rival_gets_it_during_a_rollback(
    Auto, &[Transacted, Auto], &["send 1 2", "m1 0 3, undo 4 9", "m1* 0 5"], ""
)]
#[case::a_rival_gets_it_before_the_rollback(
    Auto, &[Transacted, Auto], &["send 1 2", "m1 0 3, undo 6 9", "m1* 4 5"], "held-repeated"
)]
#[case::it_comes_back_unmarked(
    Auto, &[Client], &["send 1 2", "m1 0 3, undo 4 5, m1 5 6"], "count-not-raised redelivered-unmarked"
)]
#[case::out_of_order(Auto, &[Auto], &["send 1 2, send 3 4", "m2 0 5, m1 5 6"], "reordered")]
#[case::lost(Auto, &[Auto], &["send 1 2, send 3 4", "m2 0 5, silence 5 25"], "not-delivered")]
#[case::a_rival_may_have_it(Auto, &[Auto, Auto], &["send 1 2", "silence 5 25", ""], "")]
#[case::sent_during_the_silence(Auto, &[Auto], &["send 1 6", "silence 5 25"], "")]
#[case::late(Auto, &[Auto], &["send 1 2", "silence 5 25, m1 25 27"], "delivered-late")]
#[case::a_stranger(Auto, &[Auto], &["send 1 2", "x 0 3, m1 3 4"], "unsent-delivered")]
fn overlapping_calls_take_the_order_that_is_best_for_the_provider(
    #[case] sender: SessionMode,
    #[case] receivers: &[SessionMode],
    #[case] threads: &[&str],
    #[case] expected: &str,
) {
    let review = review(&load(sender, receivers), None, threads);
    assert_eq!((symptoms(&review).as_str(), review.unjudged), (expected, 0));
}

#[rstest]
#[case::the_last_repeats(Auto, 2, &["send 1 2", "m1 0 3, m1* 25 26"], "")]
#[case::an_earlier_one_repeats(
    Auto, 2, &["send 1 2, send 3 4", "m1 0 5, m2 5 6, m1* 25 26"], "acknowledged-repeated"
)]
#[case::a_commit_in_doubt_is_whole(
    Transacted, 1, &["send 1 2, send 3 4, settle! 19 22", "m1 0 23, m2 23 24"], ""
)]
#[case::a_commit_in_doubt_is_half(
    Transacted, 1, &["send 1 2, send 3 4, settle! 19 22", "m1 0 23, silence 24 44"], "not-delivered"
)]
fn a_failure_excuses_only_so_much(
    #[case] sender: SessionMode,
    #[case] cut: u32,
    #[case] threads: &[&str],
    #[case] expected: &str,
) {
    assert_eq!(symptoms(&review(&load(sender, &[Auto]), Some(cut), threads)), expected);
}

#[test]
fn a_redelivery_may_overtake_the_original_in_a_cut_clients_buffer() {
    let review =
        |cut| review(&load(Auto, &[Auto, Auto]), cut, &["send 1 2", "m1* 0 25", "m1 26 27"]);
    assert_eq!((symptoms(&review(Some(2))).as_str(), review(Some(2)).unjudged), ("", 1));
    assert_ne!(symptoms(&review(None)), "");
}

#[test]
fn a_review_says_where_messages_are_still_due() {
    let load = load(Auto, &[Auto]);
    assert_eq!(review(&load, None, &["send 1 2, send 3 4", "m1 0 5"]).unread.len(), 1);
    assert!(review(&load, None, &["send 1 2", "m1 0 5"]).unread.is_empty());
}

#[rstest]
#[case::it_came_in_the_end(5, "m1* 40 41, settle 42 43", 0, "")]
#[case::below_the_limit(4, "silence 40 60", 0, "not-delivered")]
#[case::at_the_limit(5, "silence 40 60", 1, "")]
fn a_message_that_only_unseen_returns_excuse_is_counted_and_waited_for(
    #[case] undos: u64,
    #[case] then: &str,
    #[case] perhaps_given_up: u64,
    #[case] expected: &str,
) {
    let undos = String::from_iter((3..3 + undos).map(|it| format!("undo {it} {it},")));
    let review = review(&load(Auto, &[Transacted]), None, &["send 1 2", &(undos + then)]);
    assert_eq!((symptoms(&review).as_str(), review.perhaps_given_up), (expected, perhaps_given_up));
    assert_eq!(review.unread.is_empty(), then.starts_with("m1"));
}

#[test]
fn a_message_that_was_seen_to_come_back_too_often_may_be_given_up() {
    let receiver = "m1 3 4, undo 5 6, m1*2 7 8, undo 9 10, m1*3 11 12, undo 13 14, \
                    m1*4 15 16, undo 17 18, m1*5 19 20, undo 21 22, silence 23 43";
    let review = review(&load(Auto, &[Transacted]), None, &["send 1 2", receiver]);
    assert_eq!((symptoms(&review).as_str(), review.perhaps_given_up), ("", 0));
}

#[test]
fn a_history_past_the_limit_is_refused() {
    let records = vec![vec![records("send 1 2").remove(0); MOST_CALLS + 1]];
    let progress = Progress { records, ..Progress::default() };
    assert_eq!(History::default().add(&[], &Order::Stop { patience: 0 }, progress), Err(TooLong));
}

#[rstest]
#[case(
    "{ connection = 'conn1', mode = 'auto', destination = 'q1' }",
    "needs a script with `sends`"
)]
#[case(
    "{ connection = 'conn1', mode = 'auto', destination = 't1', sends = 1 }",
    "script 1: some script has to read"
)]
#[case(
    "{ connection = 'conn1', mode = 'auto', destination = 'q1', sends = 600000 }",
    "at most 250000 sends and receives"
)]
#[case(
    "{ connection = 'conn1', mode = 'auto', destination = 'q1', sends = 9, undos = 1 }",
    "nothing to undo"
)]
fn a_bad_load_is_refused_with_its_cause(#[case] script: &str, #[case] cause: &str) {
    let error = format!("[load]\nscripts = [{script}]").parse::<crate::Trace>().unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_load_survives_saving() {
    let mut trace = crate::Trace::new(Version::V3_1, Assumptions::default(), Vec::new());
    trace.load = Some(Load { failure: Some(Failure::Cut), ..load(Transacted, &[Client]) });
    assert_eq!(trace.to_string().parse::<crate::Trace>().unwrap(), trace);
}

#[rstest]
#[case::during_it("m1* 0 20", "", 1)]
#[case::before_it("m1* 0 19", "held-repeated", 0)]
#[case::after_it("m1* 22 23", "closed-delivered", 0)]
fn a_close_may_pass_a_message_from_one_session_to_a_listener_of_another(
    #[case] listener: &str,
    #[case] expected: &str,
    #[case] unjudged: u64,
) {
    let mut load = load(Auto, &[Transacted, Auto]);
    load.scripts[2].listens = true;
    let close = Call::close(ConnectionId(2));
    let review = review_around(&load, None, Some(close), &["send 1 2", "m1 0 3", listener]);
    assert_eq!((symptoms(&review).as_str(), review.unjudged), (expected, unjudged));
}
