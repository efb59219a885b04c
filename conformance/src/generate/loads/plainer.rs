//! The ways to make a load plainer, for shrinking it and for steering clear of a feature.

use crate::run::features_of_load;
use jms_model::coverage::Feature;
use jms_model::load::{Failure, Load, Script};
use jms_model::vocabulary::*;

/// No sender is cut down further than this.
const FEWEST_SENDS: u32 = 12;

fn automatic(script: &mut Script, if_in: SessionMode) {
    if script.mode == if_in {
        (script.mode, script.batch, script.undo_every, script.undos) = (SessionMode::Auto, 0, 0, 0);
    }
}

/// Each takes one thing from a script, the least far-reaching first.
const OF_A_SCRIPT: [fn(&mut Script); 13] = [
    |it| (it.undo_every, it.undos) = (0, 0),
    |it| (it.reopen_every, it.reopens) = (0, 0),
    |it| it.listens = false,
    |it| it.late = false,
    |it| it.non_persistent = false,
    |it| it.size = 0,
    |it| it.batch = if it.batch > 20 { 20 } else { 0 },
    |it| automatic(it, SessionMode::DupsOk),
    |it| automatic(it, SessionMode::Client),
    |it| automatic(it, SessionMode::Transacted),
    |it| it.shared = false,
    |it| it.durable = false,
    |it| it.sends = (it.sends / 4).max(FEWEST_SENDS).min(it.sends),
];

const OF_ITS_FAILURE: [fn(&mut Load); 2] =
    [|it| it.failure = None, |it| it.failure = it.failure.and(Some(Failure::Cut))];

/// Each takes one more thing from a load as a whole.
const OF_A_LOAD: [fn(&mut Load); 4] = [
    |it| {
        for script in &mut it.scripts {
            if let Destination::Topic(TopicId(number)) = script.destination {
                (script.destination, script.durable, script.shared) =
                    (QueueId(number).into(), false, false);
            }
        }
    },
    |it| (1..).zip(&mut it.scripts).for_each(|(number, it)| it.connection = ConnectionId(number)),
    |it| keep_one(it, false),
    |it| keep_one(it, true),
];

/// Of each destination's senders, or else of its receivers.
fn keep_one(load: &mut Load, of_senders: bool) {
    let mut seen = Vec::new();
    load.scripts.retain(|it| {
        let is_spare = it.is_sender() == of_senders && seen.contains(&it.destination);
        seen.extend((it.is_sender() == of_senders).then_some(it.destination));
        !is_spare
    });
}

fn changed(load: &Load, change: impl FnOnce(&mut Load)) -> Load {
    let mut load = load.clone();
    change(&mut load);
    load
}

fn throughout(load: &Load) -> impl Iterator<Item = Load> {
    let in_all = OF_A_SCRIPT.map(|edit| changed(load, |it| it.scripts.iter_mut().for_each(edit)));
    in_all.into_iter().chain(OF_A_LOAD.map(|edit| changed(load, edit)))
}

fn failing_less(load: &Load) -> [Load; 2] {
    OF_ITS_FAILURE.map(|edit| changed(load, edit))
}

/// The loads that are one step plainer. A crash goes first, since each try with one takes a restart,
/// and then what takes most away. Some may not be valid, or be no change.
pub fn plainer(load: &Load) -> Vec<Load> {
    let places = || 0..load.scripts.len();
    let fewer = places().map(|place| changed(load, |it| _ = it.scripts.remove(place)));
    let modes = places().map(|place| {
        changed(load, |it| automatic(&mut it.scripts[place], load.scripts[place].mode))
    });
    failing_less(load).into_iter().chain(fewer).chain(throughout(load)).chain(modes).collect()
}

/// The load with its receivers settling the other way: by commit in place of `acknowledge`, and the
/// reverse. A sender has no such choice.
pub fn settling_otherwise(load: &Load) -> Option<Load> {
    let other = changed(load, |it| {
        for script in it.scripts.iter_mut().filter(|it| !it.is_sender()) {
            script.mode = match script.mode {
                SessionMode::Client => SessionMode::Transacted,
                SessionMode::Transacted => SessionMode::Client,
                automatic => automatic,
            };
        }
    });
    Some(other).filter(|it| it != load && it.check().is_ok())
}

/// The load without the feature, if it has that and one step can take it away.
pub fn without(load: &Load, feature: Feature) -> Option<Load> {
    let is_own = load.features().contains(feature);
    let has = |it: &Load| match is_own {
        true => it.features().contains(feature),
        false => features_of_load(it).contains(feature),
    };
    let fewest =
        changed(load, |it| it.scripts.iter_mut().for_each(|it| it.sends = it.sends.min(90)));
    let candidates = throughout(load).chain(failing_less(load)).chain([fewest]);
    let mut candidates = candidates.filter(|it| it != load && it.check().is_ok());
    has(load).then(|| candidates.find(|it| !has(it)))?
}
