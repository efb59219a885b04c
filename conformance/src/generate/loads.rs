//! Generates loads. Each has two flows of messages, and each flow a theme and a mix of its own.

use super::FREE_ONE_IN;
use super::plainer_loads::without;
use super::plan::Dice;
use crate::run::features_of_load;
use jms_model::coverage::{Feature, Features};
use jms_model::load::{Failure, Load, Script};
use jms_model::vocabulary::SessionMode::{self, *};
use jms_model::vocabulary::*;
use std::ops::Range;

/// So many loads are drawn in search of one that is valid and in scope.
const TRIES: usize = 40;

/// A provider may give a message up once it has come back often (L-28). So in most flows the
/// receivers undo and reopen only so many times between them.
const RETURNS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Theme {
    /// Many sessions contend.
    Crowd,
    /// Consumers come and go, and receipts are undone.
    Churn,
    OldSessions,
    LargeTransactions,
    LargeBodies,
    Backlog,
}

impl Theme {
    /// Whether it takes long to reach the state that it is about, which is then worth an undo.
    fn is_slow(self) -> bool {
        matches!(self, Self::OldSessions | Self::LargeTransactions)
    }
}

/// They take turns, so that a few loads have them all. An odd number of them changes the pairs.
const THEMES: [Theme; 7] = {
    use Theme::*;
    [Crowd, OldSessions, Churn, LargeTransactions, Crowd, Backlog, LargeBodies]
};

/// What a load is to be like.
pub struct Wish<'a> {
    /// How many loads came before it.
    pub number: u64,
    pub crashes: bool,
    pub left_out: Features,
    /// The triggers of the known defects.
    pub known: &'a [Features],
}

impl Dice {
    fn within(&mut self, range: Range<u32>) -> u32 {
        range.start + self.below(range.len()) as u32
    }

    fn among<T: Copy + Default>(&mut self, items: &[T]) -> T {
        self.pick(items).unwrap_or_default()
    }

    fn mode(&mut self, modes: &[SessionMode]) -> SessionMode {
        self.pick(modes).unwrap_or(Auto)
    }
}

/// A run has about three flows of each theme, which is too few to leave their main choices to
/// chance. So they take those in turns.
struct Rota {
    /// The same for all flows of a theme, to say where each choice begins.
    dice: Dice,
    turn: usize,
}

impl Rota {
    fn among<T: Copy>(&mut self, choices: [T; 3]) -> T {
        choices[(self.dice.below(choices.len()) + self.turn) % choices.len()]
    }
}

fn sender(dice: &mut Dice, rota: &mut Rota, theme: Theme, destination: Destination) -> Script {
    let any = dice.mode(&[Auto, Client, Transacted]);
    let mode = match theme {
        Theme::LargeTransactions => Transacted,
        _ => rota.among([Auto, Transacted, any]),
    };
    let mut script = Script::new(ConnectionId(1), mode, destination);
    (script.sends, script.size) = match theme {
        Theme::Crowd | Theme::Churn => (dice.within(150..600), dice.among(&[0, 0, 200])),
        Theme::OldSessions | Theme::LargeTransactions => (dice.within(2500..5000), 0),
        Theme::LargeBodies => (dice.within(8..24), dice.within(110_000..600_000)),
        Theme::Backlog => (dice.within(2500..5000), dice.within(1000..6000)),
    };
    script.non_persistent = dice.one_in(4);
    if mode == Transacted {
        script.batch = match theme {
            Theme::LargeTransactions => dice.within(1100..2500),
            Theme::Backlog => dice.within(20..90),
            _ => dice.among(&[1, 2, 5, 10, 30]),
        };
        if theme.is_slow() || dice.one_in(2) {
            let batches = script.sends.div_ceil(script.batch);
            script.undo_every = dice.within(2..1 + batches.clamp(2, 8));
            script.undos = (batches / script.undo_every).max(1);
        }
    }
    script
}

fn receiver(
    dice: &mut Dice,
    rota: &mut Rota,
    theme: Theme,
    like: &Script,
    returns_left: &mut u32,
) -> Script {
    let mode = rota.among(match theme {
        Theme::LargeTransactions => [Transacted, Transacted, Client],
        _ => [dice.mode(&[Auto, Auto, DupsOk]), Client, Transacted],
    });
    let mut script = like.clone();
    (script.mode, script.late) = (mode, theme == Theme::Backlog);
    script.listens = theme != Theme::LargeTransactions && dice.one_in(3);
    script.batch = match theme {
        _ if !script.settles() => 0,
        Theme::LargeTransactions => dice.within(1100..2500),
        Theme::LargeBodies => dice.within(1..4),
        _ => dice.among(&[1, 1, 2, 5, 10, 40]),
    };
    // Each comes somewhere in the life of the session, however long that is.
    let batches = match theme {
        Theme::OldSessions | Theme::Backlog | Theme::LargeTransactions => 2000,
        Theme::Crowd | Theme::Churn => 100,
        Theme::LargeBodies => 6,
    } / script.batch.max(1);
    let mut give_back = |dice: &mut Dice| {
        let times = dice.within(1..4).min(*returns_left);
        *returns_left -= times;
        (u32::from(times > 0) * dice.within(1..2 + batches / times.max(1)), times)
    };
    let odds = if theme == Theme::Churn { 1 } else { 3 };
    if script.settles() && (theme.is_slow() || dice.one_in(odds.min(2))) {
        (script.undo_every, script.undos) = give_back(dice);
    }
    if !script.listens && dice.one_in(odds) {
        (script.reopen_every, script.reopens) = give_back(dice);
    }
    script
}

fn flow(dice: &mut Dice, rota: &mut Rota, theme: Theme, number: u32) -> Vec<Script> {
    let (is_queue, is_durable) =
        rota.among([(true, false), (false, true), (!dice.one_in(3), false)]);
    let destination = if is_queue { QueueId(number).into() } else { TopicId(number).into() };
    let mut like = Script::new(ConnectionId(1), Auto, destination);
    (like.durable, like.shared) = (is_durable, !is_queue && dice.one_in(2));
    let (senders, receivers) = match theme {
        Theme::Crowd => (dice.within(2..4), dice.within(2..4)),
        Theme::Churn | Theme::LargeBodies => (dice.within(1..3), dice.within(1..4)),
        _ => (1, dice.among(&[1, 1, 2])),
    };
    let mut returns_left = RETURNS;
    let mut scripts = Vec::from_iter((0..senders).map(|_| sender(dice, rota, theme, destination)));
    scripts.extend((0..receivers).map(|_| receiver(dice, rota, theme, &like, &mut returns_left)));
    scripts
}

fn draw(dice: &mut Dice, seed: u64, wish: &Wish) -> Load {
    let mut scripts = Vec::new();
    for number in 1..=2 {
        let earlier = 2 * wish.number as usize + number as usize - 1;
        let (turn, place) = (earlier / THEMES.len(), earlier % THEMES.len());
        // Each three turns have starts of their own, so that a long run has every combination.
        let rota = Dice::of(!seed, (turn / 3 * THEMES.len() + place) as u64);
        scripts.extend(flow(dice, &mut Rota { dice: rota, turn }, THEMES[place], number));
    }
    let connections = dice.among(&[1, 2, 2, 3, 12]);
    scripts.iter_mut().for_each(|it| it.connection = ConnectionId(dice.within(1..1 + connections)));
    // A cut hits the connection of the first.
    let first = dice.below(scripts.len());
    scripts.swap(0, first);
    let cuts = wish.number % 3 == 2 && !wish.left_out.contains(Feature::Cut);
    let failure = wish.crashes.then_some(Failure::Crash).or(cuts.then_some(Failure::Cut));
    // Nobody knows whether a shared subscription is active while one of its consumers reconnects.
    for script in scripts.iter_mut().filter(|it| it.shared && failure.is_some()) {
        (script.reopen_every, script.reopens) = (0, 0);
    }
    Load::new(scripts, failure)
}

/// The same seed, index and wish always give the same load. There is none if the scope has no room.
pub fn draw_load(seed: u64, index: u64, wish: &Wish) -> Option<Load> {
    let mut dice = Dice::of(seed, index);
    let is_steered = !dice.one_in(FREE_ONE_IN);
    let in_scope = |mut load: Load| {
        for feature in features_of_load(&load) & wish.left_out {
            load = without(&load, feature).unwrap_or(load);
        }
        load.features().is_disjoint(wish.left_out).then_some(load)
    };
    let drawn = (0..TRIES).map(|_| draw(&mut dice, seed, wish));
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
    use Feature::*;

    fn features(number: u64, left_out: Features, known: &[Features]) -> Features {
        let wish = Wish { number, crashes: false, left_out, known };
        draw_load(1, number, &wish).unwrap().features()
    }

    #[test]
    fn the_loads_of_one_run_have_overlap_age_and_size() {
        let all: Features = (0..9).map(|it| features(it, Features::empty(), &[])).collect();
        let wanted = ParallelSenders | ParallelSessions | RivalConsumers | OldSession | LargeBatch;
        assert_eq!((wanted | LargeBody | DeepBacklog | Listener | Cut) - all, Features::empty());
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
