//! The proptest strategy: a mix of operations, and intents drawn from that mix.

use super::Flood;
use enumset::{EnumSet, EnumSetType};
use jms_model::coverage::Features;
use jms_model::vocabulary::{Api, Call, SessionMode};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::ops::Range;
use strum::VariantArray;

/// A part of JMS beyond plain sends and receives. A trace has up to two, so that they cross.
#[derive(Debug, EnumSetType)]
pub enum Theme {
    Selectors,
    NoLocal,
    Content,
    Objects,
    Timing,
    Temporaries,
    Browsers,
    Listeners,
    Blocking,
    Callbacks,
    Cuts,
    Xa,
}

/// What a consumer reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Queue,
    NonDurable,
    Durable,
    Shared,
    SharedDurable,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $weight:literal $($theme:ident)?,)*) => {
        /// Something to do, on whatever objects exist when its turn comes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
        pub enum Operation { $($(#[$doc])* $name,)* }

        impl Operation {
            fn weight(self) -> usize {
                match self { $(Self::$name => $weight,)* }
            }

            pub(super) fn theme(self) -> Option<Theme> {
                match self { $(Self::$name => None $(.or(Some(Theme::$theme)))?,)* }
            }
        }
    };
}

operations! {
    Send 12,
    Receive 20,
    ReceiveNoWait 3,
    /// Receive where nothing may come.
    ReceiveInVain 3,
    Acknowledge 4,
    Recover 4,
    Commit 4,
    Rollback 4,
    /// Gather receipts and sends in one session, and settle or undo them.
    Work 4,
    Flood 1,
    Start 3,
    Stop 2,
    OpenProducer 2,
    OpenConsumer 4,
    /// Close a consumer, its session or its connection, and read the same source again.
    Reopen 4,
    /// Let two consumers take turns at one source.
    Compete 2,
    CloseProducer 1,
    CloseConsumer 3,
    CloseSession 2,
    CloseConnection 2,
    Unsubscribe 3,
    /// Open a subscription again with another topic, selector or noLocal.
    Resubscribe 4,
    /// Read or overwrite a message that was received.
    Handle 3,
    GetMode 1,
    Get 1,
    /// Claim a client identifier that is held, administered or too late, or log in as nobody.
    Misidentify 1,
    /// Make a call that does not suit its session or producer.
    Misuse 2,
    UseClosed 3,
    /// Do what only the connection's API offers.
    UseApi 8,
    /// Open a consumer for each selector, and send each message.
    Select 12 Selectors,
    Misselect 5 Selectors,
    SendLocally 14 NoLocal,
    Configure 14 Content,
    Compose 30 Objects,
    Dissect 24 Objects,
    Prioritise 6 Timing,
    Expire 8 Timing,
    Delay 8 Timing,
    Request 14 Temporaries,
    UseTemporary 20 Temporaries,
    Browse 20 Browsers,
    Listen 24 Listeners,
    Unlisten 4 Listeners,
    Block 16 Blocking,
    SendAsynchronously 24 Callbacks,
    Cut 14 Cuts,
    Conclude 20 Xa,
}

/// The choices that an intent leaves open.
#[derive(Clone, Debug)]
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn of(seed: u64, index: u64) -> Self {
        Self(fastrand::Rng::with_seed(sample(any::<u64>(), seed, index)))
    }

    pub fn below(&mut self, sides: usize) -> usize {
        self.0.usize(..sides.max(1))
    }

    pub fn one_in(&mut self, sides: usize) -> bool {
        self.below(sides) == 0
    }

    pub fn by_twelfths(&mut self, odds: usize) -> bool {
        odds > 0 && self.below(12) < odds
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    /// Likewise, of items that are never none.
    pub fn among<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn within(&mut self, range: Range<u32>) -> u32 {
        range.start + self.below(range.len()) as u32
    }

    pub fn draw<S: Strategy>(&mut self, strategy: S) -> S::Value {
        sample(strategy, self.0.u64(..), 0)
    }
}

/// What one trace is about. Few names and few kinds make steps meet.
#[derive(Clone, Debug)]
pub struct Mix {
    pub themes: EnumSet<Theme>,
    pub api: Api,
    pub modes: Vec<SessionMode>,
    pub sources: Vec<Source>,
    /// How many queues and topics there are, and how many client identifiers and subscription names.
    pub destinations: usize,
    pub keys: usize,
    /// How many sessions may be open before one is always reused.
    pub sessions: usize,
    /// Out of four sends.
    pub non_persistent: usize,
    /// Out of four calls of a listener.
    pub throws: usize,
    /// Out of twelve calls that an upset or an aside could follow.
    pub upsets: usize,
    pub asides: usize,
    /// Out of twelve calls that could have one.
    pub flourishes: usize,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub mix: Mix,
    /// The calls that come before the intents.
    pub opening: Vec<Call>,
    pub intents: Vec<(Operation, Dice)>,
    /// For the choices of the trace as a whole.
    pub dice: Dice,
    /// How many times the broker crashes, and how many messages pile up at the start.
    pub crashes: usize,
    pub backlog: usize,
    /// It opens the trace.
    pub flood: Option<Flood>,
    /// The run is nearly over, so long pauses are left out.
    pub hurried: bool,
    /// The features that are out of scope.
    pub left_out: Features,
}

fn themes() -> impl Strategy<Value = EnumSet<Theme>> {
    use Theme::*;
    let often = [Selectors, Selectors, Objects, Objects, Listeners, Listeners];
    let one = || select(EnumSet::all().iter().chain(often).collect::<Vec<Theme>>());
    prop_oneof![
        4 => Just(EnumSet::empty()),
        8 => one().prop_map(EnumSet::only),
        3 => (one(), one()).prop_map(|(first, second)| first | second),
    ]
}

/// A theme that has no operations in the trace, and only colours those of the others: their
/// consumers get selectors, say, or their sends callbacks.
fn undertone() -> impl Strategy<Value = EnumSet<Theme>> {
    use Theme::*;
    let one = select(&[Selectors, Selectors, NoLocal, Callbacks, Timing][..]);
    prop_oneof![2 => Just(EnumSet::empty()), 1 => one.prop_map(EnumSet::only)]
}

fn mix() -> impl Strategy<Value = Mix> {
    use {SessionMode::*, Source::*};
    let modes = subsequence(vec![Auto, Client, Client, DupsOk, Transacted, Transacted], 1..=3);
    let sources = subsequence(
        vec![Queue, Queue, Queue, NonDurable, Durable, Durable, Shared, SharedDurable],
        1..=2,
    );
    let api = prop_oneof![20 => Just(Api::Classic), 8 => Just(Api::Simplified), 1 => Just(Api::Queue), 1 => Just(Api::Topic)];
    let non_persistent = select(&[0, 0, 0, 0, 0, 1, 2, 4][..]);
    let sizes = (1..=2usize, 1..=2usize, select(&[1, 2, 4, 4][..]));
    let (throws, odds) = (select(&[0, 1, 1, 3][..]), || select(&[0, 0, 0, 1, 2, 3][..]));
    (themes(), api, modes, sources, sizes, (non_persistent, throws), [odds(), odds(), odds()])
        .prop_map(|(themes, api, modes, sources, sizes, shares, [upsets, asides, flourishes])| {
            let ((destinations, keys, sessions), (non_persistent, throws)) = (sizes, shares);
            Mix {
                themes,
                api,
                modes,
                sources,
                destinations,
                keys,
                sessions,
                non_persistent,
                throws,
                upsets,
                asides,
                flourishes,
            }
        })
}

/// Each operation as often as its weight says, with some left out and some stressed. A fault that
/// needs one operation to recur, or another to be absent, would seldom show under even odds.
fn operations(themes: EnumSet<Theme>) -> impl Strategy<Value = Vec<Operation>> {
    let factors = prop::collection::vec(select(&[0, 0, 1, 1, 1, 3][..]), Operation::VARIANTS.len());
    factors.prop_map(move |factors| {
        let copies = |(&operation, factor): (&Operation, usize)| {
            let factor = match operation.theme() {
                Some(theme) => usize::from(themes.contains(theme)) * factor.max(2),
                None if matches!(operation, Operation::Send | Operation::Receive) => 1,
                None => factor,
            };
            std::iter::repeat_n(operation, operation.weight() * factor)
        };
        Operation::VARIANTS.iter().zip(factors).flat_map(copies).collect()
    })
}

fn plan() -> impl Strategy<Value = Plan> {
    let dice = || any::<u64>().prop_map(|seed| Dice(fastrand::Rng::with_seed(seed)));
    mix().prop_flat_map(move |mix| {
        // A theme's operations make several calls each.
        let length = if mix.themes.is_empty() { 6..32 } else { 4..16 };
        let intents = operations(mix.themes).prop_flat_map(move |operations| {
            prop::collection::vec((select(operations), dice()), length.clone())
        });
        (Just(mix), undertone(), intents, dice()).prop_map(|(mix, undertone, intents, dice)| Plan {
            mix: Mix { themes: mix.themes | undertone, ..mix },
            opening: Vec::new(),
            intents,
            dice,
            crashes: 0,
            backlog: 0,
            flood: None,
            hurried: false,
            left_out: Features::empty(),
        })
    })
}

fn sample<S: Strategy>(strategy: S, seed: u64, index: u64) -> S::Value {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&index.to_le_bytes());
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &key);
    let config = Config { failure_persistence: None, ..Config::default() };
    let tree = strategy.new_tree(&mut TestRunner::new_with_rng(config, rng));
    tree.expect("the strategies reject nothing").current()
}

impl Plan {
    /// The same seed and index always give the same plan, whichever lane asks.
    pub fn draw(seed: u64, index: u64) -> Self {
        sample(plan(), seed, index)
    }

    /// The plan with crashes. Every lane waits for this one, so it leaves out what is slow.
    pub fn with_crashes(mut self, crashes: usize) -> Self {
        use Theme::*;
        self.keep_to(Content | Callbacks | Xa | Listeners | NoLocal);
        let refusals = [Operation::Misidentify, Operation::Misuse, Operation::UseClosed];
        self.intents.retain(|(it, _)| !refusals.contains(it) && *it != Operation::Flood);
        self.intents.truncate(10);
        (self.mix.upsets, self.mix.asides) = (0, 0);
        Self { crashes, ..self }
    }

    /// The plan with a cut or two in its first half, so that the rest goes on after them.
    pub fn with_cuts(mut self) -> Self {
        use Theme::*;
        self.keep_to(Callbacks | Xa | Listeners | Blocking | NoLocal | Browsers | Selectors);
        self.mix.themes |= Cuts;
        self.intents.truncate(12);
        for _ in 0..=self.dice.below(2) {
            let place = self.dice.below(self.intents.len() / 2);
            self.intents.insert(place, (Operation::Cut, Dice(self.dice.0.fork())));
        }
        self
    }

    /// A run has few traces with a failure, so most of them get one more of the themes that suit
    /// it, and an operation of that theme.
    fn keep_to(&mut self, suitable: EnumSet<Theme>) {
        self.mix.themes &= suitable;
        let themes = self.mix.themes;
        self.intents.retain(|(it, _)| it.theme().is_none_or(|it| themes.contains(it)));
        // XA has phases, at each of which a failure is another matter.
        let extra = Vec::from_iter(suitable.iter().chain([Theme::Xa]));
        let Some(extra) = self.dice.pick(&extra).filter(|_| !self.dice.one_in(3)) else { return };
        self.mix.themes |= extra;
        let first = Operation::VARIANTS.iter().find(|it| it.theme() == Some(extra));
        self.intents.splice(..0, first.map(|&it| (it, Dice(self.dice.0.fork()))));
    }

    /// The plan with no mix of its own, as a yardstick: any operation is as likely as any other.
    #[cfg(feature = "benchmark")]
    pub fn made_uniform(mut self) -> Self {
        use {SessionMode::*, Source::*};
        (self.mix.themes, self.mix.sessions, self.mix.throws) = (EnumSet::all(), 4, 1);
        self.mix.modes = vec![Auto, Client, DupsOk, Transacted];
        (self.mix.upsets, self.mix.asides, self.mix.flourishes) = (0, 0, 0);
        self.mix.sources = vec![Queue, NonDurable, Durable, Shared, SharedDurable];
        let intent = |dice: &mut Dice| {
            let operation = Operation::VARIANTS[dice.below(Operation::VARIANTS.len())];
            (operation, Dice(dice.0.fork()))
        };
        self.intents = (0..6 + self.dice.below(26)).map(|_| intent(&mut self.dice)).collect();
        self
    }

    /// The plan with a few of its intents dropped, doubled or rolled again, by the other's dice.
    pub fn varied_by(&self, other: &Self) -> Self {
        let (mut dice, mut intents) = (other.dice.clone(), Vec::new());
        for (operation, own) in &self.intents {
            let (kept, fresh) = ((*operation, own.clone()), (*operation, Dice(dice.0.fork())));
            match dice.below(12) {
                0 if self.intents.len() > 1 => {}
                1 => intents.extend([kept, fresh]),
                2 => intents.push(fresh),
                _ => intents.push(kept),
            }
        }
        Self { intents, hurried: other.hurried, ..self.clone() }
    }

    /// Whether it is about what becomes of messages, and not about what each one holds.
    pub fn builds_up_state(&self) -> bool {
        use Theme::*;
        self.mix.themes.is_disjoint(Selectors | Content | Objects)
    }

    /// The plan with twice as many intents again, for what goes wrong only in a used state. Its
    /// operations are then all as likely, so that the rare ones meet.
    pub fn prolonged(mut self) -> Self {
        let is_used = |it: &&Operation| self.intents.iter().any(|(used, _)| used == *it);
        let used: Vec<_> = Operation::VARIANTS.iter().filter(is_used).copied().collect();
        for _ in 0..2 * self.intents.len() {
            self.intents.push((used[self.dice.below(used.len())], Dice(self.dice.0.fork())));
        }
        self
    }

    pub fn halved(mut self) -> Self {
        self.intents.truncate(self.intents.len().div_ceil(2));
        self
    }

    /// The plan with a backlog that is past the usual prefetch and paging limits.
    pub fn with_backlog(mut self) -> Self {
        Self { backlog: 1100 + self.dice.below(1400), ..self.made_plain() }
    }

    /// A later call could set a starved consumer going again, so the drain comes next.
    pub fn with_flood(self, flood: Flood) -> Self {
        Self { flood: Some(flood), intents: Vec::new(), ..self.made_plain() }
    }

    fn made_plain(mut self) -> Self {
        (self.mix.themes, self.mix.destinations) = (EnumSet::empty(), 1);
        (self.mix.upsets, self.mix.asides, self.mix.flourishes) = (0, 0, 0);
        self.intents.retain(|(operation, _)| operation.theme().is_none());
        self
    }
}
