//! Variations of traces that are known to be of interest. Calls that a change leaves undefined are
//! skipped when their turn comes.

use super::plan::{Dice, Plan};
use crate::Corpus;
use crate::shrink::{renumber, shift};
use jms_model::vocabulary::*;

/// Sizes in bytes at which clients and brokers commonly change their ways: a frame or a modified
/// UTF-8 string, a large message, and a part of a consumer's window.
pub(super) const THRESHOLDS: [usize; 3] = [64 << 10, 100 << 10, 512 << 10];

/// All the large bodies of a trace add up to no more.
const MOST_BYTES: usize = 3 << 20;

/// Long enough for a message to reach a consumer's buffer, in milliseconds.
pub(super) const SHORT_LIFE: u64 = 400;

impl Plan {
    /// The plan, opened by a variation of one trace that may be spliced with the other.
    pub fn after_variation_of(mut self, one: &[Call], other: &[Call]) -> Self {
        let (dice, mut calls) = (&mut self.dice, one.to_vec());
        for _ in 0..=dice.below(2) {
            let place = dice.below(calls.len());
            match dice.below(8) {
                0 | 1 => calls.truncate(calls.len() - place / 2),
                2 => calls = spliced(calls, other, dice),
                3 => change_modes(&mut calls, dice),
                4 => enlarge_all(&mut calls, dice),
                5 => let_expire(&mut calls, dice),
                6 => repeat_send(&mut calls, dice),
                _ => _ = (place < calls.len()).then(|| calls.remove(place)),
            }
        }
        calls.truncate(Corpus::LONGEST);
        renumber(&mut calls);
        self.intents.truncate(2 + self.dice.below(5));
        self.fit_mix_to(&calls);
        Self { opening: calls, ..self }
    }

    /// So that the intents that follow meet what the calls have made.
    fn fit_mix_to(&mut self, calls: &[Call]) {
        use super::Source::*;
        let source = |call: &Call| match *call {
            Call::CreateConsumer { destination, .. } => {
                Some(if destination.is_queue() { Queue } else { NonDurable })
            }
            Call::CreateDurable { .. } => Some(Durable),
            Call::CreateShared { durable, .. } => {
                Some(if durable { SharedDurable } else { Shared })
            }
            _ => None,
        };
        let sources = Vec::from_iter(calls.iter().filter_map(source));
        if !sources.is_empty() {
            (self.mix.sources, self.mix.destinations, self.mix.keys) = (sources, 1, 1);
        }
    }
}

/// Runs of each trace's calls in turn. They have their own objects, and meet on destinations.
fn spliced(one: Vec<Call>, other: &[Call], dice: &mut Dice) -> Vec<Call> {
    // A selector may refer to a message by its name.
    let is_movable = |it: &&Call| it.selector().is_none_or(|it| !it.contains("${"));
    let mut other = Vec::from_iter(other.iter().filter(is_movable).cloned());
    other.iter_mut().for_each(|it| shift(it, 10_000));
    let (mut sides, mut calls) = ([one.into_iter(), other.into_iter()], Vec::new());
    while sides.iter().any(|it| it.len() > 0) {
        sides.iter_mut().for_each(|side| calls.extend(side.take(1 + dice.below(10))));
    }
    renumber(&mut calls);
    calls
}

fn change_modes(calls: &mut [Call], dice: &mut Dice) {
    use SessionMode::*;
    let new = dice.pick(&[Auto, Client, DupsOk]);
    for call in calls {
        if let Call::CreateSession { mode: mode @ Some(Auto | Client | DupsOk), .. } = call {
            *mode = new;
        }
    }
}

fn sends(calls: &mut [Call]) -> impl Iterator<Item = &mut Sending> {
    calls.iter_mut().filter_map(|it| if let Call::Send(it) = it { Some(it) } else { None })
}

fn enlarge_all(calls: &mut [Call], dice: &mut Dice) {
    let (threshold, is_text) = (THRESHOLDS[dice.below(THRESHOLDS.len())], dice.one_in(2));
    for sending in sends(calls).filter(|it| it.draft.is_none()).take(MOST_BYTES / threshold) {
        enlarge(sending, threshold, is_text, dice);
    }
}

pub(super) fn enlarge(sending: &mut Sending, threshold: usize, is_text: bool, dice: &mut Dice) {
    let size = dice.pick(&[threshold - 1, threshold, threshold + 1]).unwrap_or(threshold);
    sending.content.get_or_insert_default().body = Some(match is_text {
        true => Body::Text(Value::string("x".repeat(size))),
        false => Body::Bytes(Value::Bytes(vec![7; size].into())),
    });
}

/// Some sends in a row get a short life, and a pause outlasts it.
fn let_expire(calls: &mut Vec<Call>, dice: &mut Dice) {
    let places = Vec::from_iter((0..calls.len()).filter(|&it| matches!(calls[it], Call::Send(_))));
    let Some(first) = dice.pick(&places) else { return };
    let last = places.into_iter().filter(|&it| it >= first).take(1 + dice.below(6)).last();
    let end = last.unwrap_or(first) + 1;
    sends(&mut calls[first..end]).for_each(|it| it.time_to_live = Some(SHORT_LIFE));
    let place = (end + dice.below(3)).min(calls.len());
    calls.insert(place, Call::Pause { wait: SHORT_LIFE + SHORT_LIFE / 2 });
}

/// Goes past a prefetch or batch of one or two, or of ten.
fn repeat_send(calls: &mut Vec<Call>, dice: &mut Dice) {
    let is_small = |it: &Sending| it.content.as_ref().is_none_or(|it| it.body.is_none());
    let places =
        (0..calls.len()).filter(|&it| matches!(&calls[it], Call::Send(it) if it.draft.is_none()));
    let Some(place) = dice.pick(&Vec::from_iter(places)) else { return };
    let Call::Send(sending) = calls[place].clone() else { return };
    let times = dice.pick(if is_small(&sending) { &[2, 3, 11] } else { &[1, 2, 3] }).unwrap_or(1);
    let again = |number: u32| {
        Call::Send(Sending { message: MessageId(20_000 + number), ..sending.clone() })
    };
    calls.splice(place..place, (0..times).map(again));
    renumber(calls);
}

/// The calls of a trace as an opening, if they are quick and need nothing of other lanes.
pub fn opening_of<'a>(calls: impl Iterator<Item = &'a Call>) -> Option<Vec<Call>> {
    let is_quick = |call: &&Call| {
        !matches!(call, Call::Crash {} | Call::RestartBroker {} | Call::Pause { wait: 1000.. })
    };
    let quick = calls.take(Corpus::LONGEST).take_while(is_quick);
    let opening = Vec::from_iter(quick.map(|it| it.waiting(|_| 0)));
    (!opening.is_empty()).then_some(opening)
}
