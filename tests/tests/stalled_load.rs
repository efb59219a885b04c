//! A call of a load that does not return is held against a provider only if it answered others.

use jms_harness::{Identity, IsUnwanted, Lane, Names, Provider, Reference, Trouble};
use jms_model::load::{Act, Order, Progress};
use jms_model::vocabulary::{Call, Outcome};
use jmscheck::{Options, Verdict, replay};
use jmscheck_tests::saved;
use rstest::rstest;
use std::sync::RwLock;
use std::time::Duration;

const MINUTE_IN_MICROS: u64 = 60_000_000;

/// The reference provider in real time, with a last commit that hangs in every load.
struct Hanging {
    reference: Reference,
    holds_up_all: bool,
    turnstile: RwLock<()>,
}

struct HangingLane<'a>(&'a Hanging, Box<dyn Lane + 'a>);

impl Provider for Hanging {
    fn identity(&self) -> Identity {
        self.reference.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(HangingLane(self, self.reference.open_lane(names)?)))
    }

    fn can_load(&self) -> bool {
        true
    }
}

impl Lane for HangingLane<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        drop(self.0.turnstile.read());
        self.1.call(call)
    }

    fn now(&self) -> u64 {
        self.1.now()
    }

    fn load(&mut self, order: &Order, is_unwanted: IsUnwanted) -> Result<Progress, Trouble> {
        let mut progress = self.1.load(order, is_unwanted)?;
        if let Order::Wait { .. } = order {
            let _held = self.0.holds_up_all.then(|| self.0.turnstile.write());
            std::thread::sleep(Duration::from_secs(2));
            progress.ended += MINUTE_IN_MICROS;
            let commit = progress.records[0].last_mut().unwrap();
            assert_eq!(commit.act, Act::Settle);
            (commit.ended, commit.outcome) = (progress.ended, Outcome::Hung);
        }
        Ok(progress)
    }
}

#[rstest]
#[case::alone(false, Verdict::DoesNotConform)]
#[case::with_every_other_client(true, Verdict::Inconclusive)]
fn a_commit_hangs(#[case] holds_up_all: bool, #[case] verdict: Verdict) {
    let load = "load.scripts = [
      { connection = 'conn1', mode = 'transacted', destination = 'q1', sends = 20, batch = 5 },
      { connection = 'conn2', mode = 'auto', destination = 'q1' },
    ]";
    let provider =
        Hanging { reference: Reference::default(), holds_up_all, turnstile: RwLock::default() };
    let report = replay(&provider, &[saved(&load.parse().unwrap())], &Options::default()).unwrap();
    assert_eq!(report.verdict, verdict, "{report}");
}
