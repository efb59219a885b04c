//! What loads cost: the judging of a long history, and the bridge's records.

use crate::{median, timed};
use jms_model::Context;
use jms_model::load::{History, Load, Order, Script, Thread};
use jmscheck::vocabulary::*;
use jmscheck::*;
use std::sync::Mutex;

// PlainLoad.java has these numbers too.
const PAIRS: u32 = 4;
const SENDS: u32 = 25_000;
const ROUNDS: u64 = 6;

/// The silence that ends a load, in milliseconds.
const QUIET: u64 = 200;

/// The history, and the seconds from the first order until the last answer has been read, and until
/// the last message came.
fn run(provider: &dyn Provider, lane: u64, load: &Load) -> (History, f64, f64) {
    let mut lane = provider.open_lane(Names::new(0, lane)).expect("a lane");
    let (threads, mut history, patience) = (load.threads(), History::default(), 60_000);
    let make = |call: Call| Step::new(call.clone(), lane.call(&call).expect("an answer"));
    let mut steps = Vec::from_iter(Thread::setup(&threads, None).into_iter().map(make));
    let start = Order::Start { threads, time: 600_000, goes_on: false, halfway: false };
    let (mut first, mut last) = (u64::MAX, 0);
    let ((), seconds) = timed(|| {
        for order in [start, Order::Wait { quiet: QUIET, patience }] {
            let progress = lane.load(&order, &|| false).expect("progress");
            let calls =
                progress.records.iter().flatten().filter(|it| it.outcome != Outcome::Nothing);
            (first, last) =
                (first.min(progress.began), calls.map(|it| it.ended).fold(last, u64::max));
            history.add(&std::mem::take(&mut steps), &order, progress).expect("within the limit");
        }
    });
    lane.load(&Order::Stop { patience }, &|| false).expect("progress");
    (history, seconds - QUIET as f64 / 1000.0, (last - first) as f64 / 1e6)
}

/// Two transacted senders and two rival receivers, which come to about so many calls.
fn contended(calls: u32) -> Load {
    let script = |(connection, mode, sends)| {
        let mut script = Script::new(ConnectionId(connection), mode, QueueId(1).into());
        (script.sends, script.batch) = (sends, 4);
        script
    };
    let (transacted, sends) = (SessionMode::Transacted, calls / 5);
    let scripts = [
        (1, transacted, sends),
        (2, transacted, sends),
        (1, transacted, 0),
        (3, SessionMode::Client, 0),
    ];
    Load::new(scripts.map(script).into(), None)
}

pub fn history() {
    let context = Context::new(Version::default(), Assumptions::default());
    let [small, large] = [100_000, 1_000_000].map(|calls| {
        let (history, ..) = run(&Reference::default(), 0, &contended(calls));
        let review = |history: &History| {
            let review = history.review(&context);
            assert!(review.failures.is_empty() && review.unread.is_empty() && review.unjudged == 0);
        };
        let seconds = median((0..9).map(|_| timed(|| review(&history)).1));
        let megabytes =
            allocation_counter::measure(|| review(&history.clone())).bytes_max as f64 / 1e6;
        println!(
            "history: {} calls are judged in {seconds:.2} s and {megabytes:.0} MB",
            history.calls()
        );
        (seconds, megabytes)
    });
    println!(
        "history: ten times the calls cost {:.1} times the time and {:.1} times the memory",
        large.0 / small.0,
        large.1 / small.1
    );
}

/// The first round of each side warms it up, and the median of the others counts.
pub fn against_plain_java(name: &str) {
    let (file, rates) = (ProviderFile::find(name).expect("a provider"), Mutex::new(Vec::new()));
    let read = |_, line: &str| rates.lock().expect("no panic").extend(line.parse::<f64>());
    file.reproduce(&[include_str!("PlainLoad.java").to_owned()], &|_| {}, &read).expect("it runs");
    let plain = median(rates.into_inner().expect("no panic").into_iter().skip(1));

    let pair = |number| {
        let receiver = Script::new(ConnectionId(number), SessionMode::Auto, QueueId(number).into());
        let mut sender = receiver.clone();
        (sender.sends, sender.non_persistent) = (SENDS, true);
        [sender, receiver]
    };
    let load = Load::new((1..=PAIRS).flat_map(pair).collect(), None);
    let provider = file.start(&|_| {}).expect("the provider starts");
    let round = |lane| {
        let (history, seconds, seconds_of_calls) = run(&*provider, lane, &load);
        assert!(history.calls() >= (2 * PAIRS * SENDS) as usize);
        [seconds_of_calls, seconds].map(|it| f64::from(2 * PAIRS * SENDS) / it)
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(round));
    let [calls, handed_over] = [0, 1].map(|which| median(rounds[1..].iter().map(|it| it[which])));
    println!(
        "bridge to {name} under load: {calls:.0} calls a second, which is {:.0}% of plain Java's \
         {plain:.0}, or {:.0}% with the time to hand the records over",
        100.0 * calls / plain,
        100.0 * handed_over / plain
    );
}
