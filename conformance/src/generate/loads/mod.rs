//! Generates loads, each with the flows of messages of two themes.

mod flow;
pub mod plainer;
mod variety;

use super::FREE_ONE_IN;
use super::plan::Dice;
use crate::run::features_of_load;
use jms_model::coverage::{Feature, Features};
use jms_model::load::{Failure, Load, Script};
use jms_model::vocabulary::ConnectionId;
use plainer::without;

/// In search of a load that is valid and in scope, so many pairs of flows are drawn, and each is
/// spread over connections in so many ways.
const FLOWS_TRIED: u64 = 5;
const SPREADS_TRIED: usize = 8;

/// Of the loads with no crash, one in this many has a cut.
const CUT_EVERY: u64 = 3;

/// What a load is to be like.
pub struct Wish<'a> {
    /// How many loads came before it, of those with a crash or else of those without.
    pub number: u64,
    pub crashes: bool,
    pub left_out: Features,
    pub redelivery_limit: u32,
    /// The triggers of the known defects.
    pub known: &'a [Features],
}

impl Wish<'_> {
    /// Its failure, and how many loads before it had the same.
    fn turn(&self) -> (Option<Failure>, u64) {
        let cuts = self.number / CUT_EVERY;
        match () {
            () if self.crashes => (Some(Failure::Crash), self.number),
            () if self.left_out.contains(Feature::Cut) => (None, self.number),
            () if (self.number + 1).is_multiple_of(CUT_EVERY) => (Some(Failure::Cut), cuts),
            () => (None, self.number - cuts),
        }
    }
}

/// The load in which the scripts share some connections.
fn spread(dice: &mut Dice, mut scripts: Vec<Script>, failure: Option<Failure>) -> Load {
    let connections = dice.among(&[1, 2, 2, 3, 12]);
    scripts.iter_mut().for_each(|it| it.connection = ConnectionId(dice.within(1..1 + connections)));
    // A cut hits the connection of the first.
    let first = dice.below(scripts.len());
    scripts.swap(0, first);
    // Nobody knows whether a shared subscription is active while one of its consumers reconnects.
    for script in scripts.iter_mut().filter(|it| it.shared && failure.is_some()) {
        (script.reopen_every, script.reopens) = (0, 0);
    }
    Load::new(scripts, failure)
}

/// The same seed, index and wish always give the same load. There is none if the scope or the
/// redelivery limit has no room for it.
pub fn draw_load(seed: u64, index: u64, wish: &Wish) -> Option<Load> {
    let mut dice = Dice::of(seed, index);
    let is_steered = !dice.one_in(FREE_ONE_IN);
    let in_scope = |mut load: Load| {
        for feature in features_of_load(&load) & wish.left_out {
            load = without(&load, feature).unwrap_or(load);
        }
        load.features().is_disjoint(wish.left_out).then_some(load)
    };
    let (failure, turn) = wish.turn();
    // A failure gives messages back too, and the provider must have no cause to give one up.
    let room = wish.redelivery_limit.saturating_sub(1).checked_sub(failure.is_some().into())?;
    // A failure comes halfway and leaves much in doubt, so those loads do not stand in for the others.
    let series = failure.map_or(0, |it| 1 + it as u64) << 32;
    let seeds = (0..FLOWS_TRIED).map(|it| (!seed ^ it.reverse_bits()).wrapping_add(series));
    let flows = seeds.map(|it| variety::flows(it, turn, room).concat());
    let tries = flows.flat_map(|it| std::iter::repeat_n(it, SPREADS_TRIED));
    let drawn = tries.map(|it| spread(&mut dice, it, failure));
    let mut load = drawn.filter(|it| it.check().is_ok()).find_map(in_scope)?;
    let mut features = features_of_load(&load);
    for &trigger in wish.known.iter().filter(|_| is_steered) {
        if !trigger.is_subset(features) {
            continue;
        }
        // Any feature will do, and each leaves other ground to test. A crash is shared with other
        // lanes, and so has to stay.
        let others = (trigger - Feature::Crash).iter().filter_map(|it| without(&load, it));
        let others = Vec::from_iter(others.filter(|it| !wish.crashes || it.failure.is_some()));
        if let Some(other) = dice.pick(&others) {
            (features, load) = (features_of_load(&other), other);
        }
    }
    Some(load)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Patience, Testbed};
    use Feature::*;
    use jms_harness::{Fault, Personality, Reference};
    use jms_model::load::Load;

    fn features(number: u64, left_out: Features, known: &[Features]) -> Features {
        let wish = Wish { number, crashes: false, left_out, redelivery_limit: 5, known };
        draw_load(1, number, &wish).unwrap().features()
    }

    #[test]
    fn the_loads_of_one_run_have_overlap_age_and_size() {
        let all: Features = (0..9).map(|it| features(it, Features::empty(), &[])).collect();
        let wanted = ParallelSenders | ParallelSessions | RivalConsumers | OldSession | LargeBatch;
        assert_eq!((wanted | LargeBody | DeepBacklog | Listener | Cut) - all, Features::empty());
    }

    #[test]
    fn no_backlog_on_a_queue_comes_back_so_often_that_its_loss_would_pass() {
        let provider = Reference::default().with_fault(Fault::OldProducerLooksRepeated);
        let flows = (0..12).flat_map(|seed| variety::flows(seed, seed, 4));
        let has_rivals = |it: &Vec<Script>| it.iter().filter(|it| it.late).count() > 1;
        let mut backlogs = Vec::from_iter(flows.filter(has_rivals));
        // The send that is dropped must not be one that is withdrawn anyway.
        backlogs.retain(|it| it[0].destination.is_queue() && it[0].undo_every < 3);
        assert!(backlogs.len() >= 2);
        Testbed::with(&provider, &provider.assumptions(), |testbed| {
            for load in backlogs.into_iter().map(|it| Load::new(it, None)) {
                let review = testbed.bear(Patience::Normal, &load, &|| None).loaded.unwrap().review;
                assert!(!review.failures.is_empty(), "{load:?}");
            }
        });
    }

    #[test]
    fn no_load_makes_a_provider_with_a_low_limit_give_a_message_up() {
        let provider = Reference::default().with_personality(Personality::Lossy);
        let (assumptions, left_out) = (provider.assumptions(), Features::empty());
        let redelivery_limit = assumptions.redelivery_limit;
        Testbed::with(&provider, &assumptions, |testbed| {
            for (number, crashes) in (0..9).map(|it| (it, false)).chain([(0, true), (1, true)]) {
                let wish = Wish { number, crashes, left_out, redelivery_limit, known: &[] };
                let load = draw_load(1, number, &wish).unwrap();
                let loaded = testbed.bear(Patience::Normal, &load, &|| None).loaded.unwrap();
                assert_eq!(loaded.review.perhaps_given_up, 0, "{load:?}");
            }
        });
    }

    #[test]
    fn a_load_keeps_to_the_scope() {
        let left_out = Topic | Durable | Shared | Feature::Transacted | Listener | Cut | OldSession;
        assert!((0..30).all(|it| features(it, left_out, &[]).is_disjoint(left_out)));
    }

    #[test]
    fn most_loads_keep_clear_of_a_known_trigger() {
        let trigger = ClientAck | Recover;
        let count = |known| {
            (0..60).filter(|&it| trigger.is_subset(features(it, Features::empty(), known))).count()
        };
        assert!(2 * count(&[trigger]) < count(&[]));
    }
}
