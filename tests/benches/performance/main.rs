//! Measures what docs/performance.md reports: `cargo bench -p jmscheck-tests -- [ROW...]`.

mod branches;
mod bridge;
mod brokers;
mod checker;
mod engine;
mod faults;
mod load;
mod lookalikes;

use clap::Parser;
use jmscheck::vocabulary::*;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Row {
    Broker,
    Known,
    Branches,
    Shrinking,
    Bridge,
    Caught,
    Faults,
    Lookalikes,
    Shortest,
    Deep,
    Budget,
    Personalities,
    Reference,
    Judge,
    Checker,
    Reconnects,
    History,
    LoadedBridge,
}

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything].
    rows: Vec<Row>,
    /// How many seeds to try, in place of each row's own number.
    #[arg(long)]
    seeds: Option<u64>,
    /// How many seeds to pass over, so as to try those that nothing was tuned on.
    #[arg(long, default_value_t = 0)]
    skip: u64,
    /// The provider of the rows that need a real one.
    #[arg(long, default_value = "activemq")]
    provider: String,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { rows, seeds, skip, provider, .. } = Arguments::parse();
    let all = <Row as clap::ValueEnum>::value_variants();
    let seeds = |usual| skip + 1..=skip + seeds.unwrap_or(usual);
    for row in all.iter().filter(|row| rows.is_empty() || rows.contains(row)) {
        match row {
            Row::Broker => seeds(1).for_each(|seed| brokers::default_run(&provider, seed)),
            Row::Known => seeds(5).for_each(|seed| brokers::known_defects(&provider, 800 + seed)),
            Row::Branches => seeds(1).for_each(branches::of_clients),
            Row::Shrinking => brokers::shrinking(&provider),
            Row::Bridge => bridge::against_plain_java(&provider),
            Row::Caught => faults::caught(seeds(20)),
            Row::Faults => faults::in_default_runs(seeds(3)),
            Row::Lookalikes => seeds(1).for_each(lookalikes::measure),
            Row::Shortest => faults::against_shortest(),
            Row::Deep => faults::deep(seeds(3)),
            Row::Budget => faults::within_budget(seeds(3)),
            Row::Personalities => seeds(1).for_each(engine::personalities),
            Row::Reference => engine::reference(),
            Row::Judge => engine::judge(),
            Row::Reconnects => seeds(1).for_each(engine::reconnects),
            Row::History => load::history(),
            Row::LoadedBridge => load::against_plain_java(&provider),
            Row::Checker => checker::every_machine(),
        }
    }
}

/// A producer and a consumer on one queue, and the calls that make them on connection 1.
fn one_queue() -> (ProducerId, ConsumerId, Vec<Call>) {
    let (connection, session, queue) = (ConnectionId(1), SessionId(1), QueueId(1).into());
    let (producer, consumer) = (ProducerId(1), ConsumerId(1));
    let calls = vec![
        Call::connect(connection),
        Call::Start { connection },
        Call::session(connection, session, SessionMode::Auto),
        Call::CreateProducer { session, producer, destination: Some(queue) },
        Call::consumer(session, consumer, queue),
    ];
    (producer, consumer, calls)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn on_all_cores<T: Copy + Sync, R: Send>(items: &[T], work: impl Fn(T) -> R + Sync) -> Vec<(T, R)> {
    use rayon::prelude::*;
    let results: Vec<R> = items.par_iter().with_max_len(1).map(|&item| work(item)).collect();
    items.iter().copied().zip(results).collect()
}
