//! The proptest strategy: a mix of operations, and intents drawn from that mix.

use jms_model::relation::Source;
use jms_model::vocabulary::SessionMode;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use strum::VariantArray;

/// Something to do, on whatever objects exist when its turn comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Operation {
    Send,
    Receive,
    ReceiveNoWait,
    /// Receive where nothing may come.
    Listen,
    Acknowledge,
    Recover,
    Commit,
    Rollback,
    Start,
    Stop,
    OpenProducer,
    OpenConsumer,
    /// Close a consumer, its session or its connection, and read the same source again.
    Reopen,
    CloseProducer,
    CloseConsumer,
    CloseSession,
    CloseConnection,
    Unsubscribe,
    /// Read or overwrite a message that was received.
    Handle,
    GetMode,
    /// Claim a client identifier that is held, administered or too late.
    Misidentify,
    /// Make a call that does not suit its session or producer.
    Misuse,
    UseClosed,
}

impl Operation {
    fn weight(self) -> u32 {
        use Operation::*;
        match self {
            Receive => 20,
            Send => 12,
            Acknowledge | Commit | Rollback | Recover | OpenConsumer | Reopen => 4,
            Listen | UseClosed | ReceiveNoWait | Start | CloseConsumer | Unsubscribe | Handle => 3,
            Stop | OpenProducer | CloseSession | CloseConnection | Misuse => 2,
            CloseProducer | GetMode | Misidentify => 1,
        }
    }
}

/// The choices that an intent leaves open, as the digits of one random number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dice(u128);

impl Dice {
    pub fn below(&mut self, sides: usize) -> usize {
        let sides = sides.max(1) as u128;
        let roll = self.0 % sides;
        self.0 /= sides;
        roll as usize
    }

    pub fn one_in(&mut self, sides: usize) -> bool {
        self.below(sides) + 1 == sides
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }
}

/// What one trace is about. Few names and few kinds make steps meet.
#[derive(Clone, Debug)]
pub struct Mix {
    pub modes: Vec<SessionMode>,
    pub sources: Vec<Source>,
    /// How many queues and topics there are, and how many client identifiers and subscription names.
    pub destinations: usize,
    pub keys: usize,
    /// Out of four sends.
    pub non_persistent: usize,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub mix: Mix,
    pub intents: Vec<(Operation, Dice)>,
    /// For choosing which known findings to steer around.
    pub steering: Dice,
}

fn mix() -> impl Strategy<Value = Mix> {
    use SessionMode::*;
    let modes = subsequence(vec![Auto, Client, Client, DupsOk, Transacted, Transacted], 1..=3);
    let sources = subsequence(
        vec![Source::Queue, Source::Queue, Source::NonDurable, Source::Durable, Source::Durable],
        1..=2,
    );
    (modes, sources, 1..=2usize, 1..=2usize, select(&[0, 0, 0, 0, 0, 1, 2, 4][..])).prop_map(
        |(modes, sources, destinations, keys, non_persistent)| Mix {
            modes,
            sources,
            destinations,
            keys,
            non_persistent,
        },
    )
}

/// Each operation as often as its weight says, with some left out and some stressed. A fault that
/// needs one operation to recur, or another to be absent, would seldom show under even odds.
fn operations() -> impl Strategy<Value = Vec<Operation>> {
    let factors = prop::collection::vec(select(&[0, 0, 1, 1, 1, 3][..]), Operation::VARIANTS.len());
    factors.prop_map(|factors| {
        let copies = |(&operation, factor): (&Operation, u32)| {
            let essential = matches!(operation, Operation::Send | Operation::Receive);
            let factor = if essential { 1 } else { factor };
            std::iter::repeat_n(operation, (operation.weight() * factor) as usize)
        };
        Operation::VARIANTS.iter().zip(factors).flat_map(copies).collect()
    })
}

fn plan() -> impl Strategy<Value = Plan> {
    let dice = || any::<u128>().prop_map(Dice);
    let intents = operations().prop_flat_map(move |operations| {
        prop::collection::vec((select(operations), dice()), 6..32)
    });
    (mix(), intents, dice()).prop_map(|(mix, intents, steering)| Plan { mix, intents, steering })
}

impl Plan {
    /// The same seed and index always give the same plan, whichever lane asks.
    pub fn draw(seed: u64, index: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&index.to_le_bytes());
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &key);
        let config = Config { failure_persistence: None, ..Config::default() };
        let tree = plan().new_tree(&mut TestRunner::new_with_rng(config, rng));
        tree.expect("the strategy rejects nothing").current()
    }
}
