//! Chooses flows that differ. A run has about a dozen, which is too few to leave to chance.

use super::flow::{self, LARGE_BATCH, Outline, Theme};
use crate::generate::plan::{Dice, Source};
use foldhash::HashSet;
use itertools::Itertools;
use jms_model::load::Script;
use jms_model::vocabulary::SessionMode;
use strum::EnumCount;

/// They take turns, so that a few loads have them all. An odd number of them changes the pairs.
const THEMES: [Theme; 7] = {
    use Theme::*;
    [Crowd, Long, Churn, Long, LargeBodies, Crowd, Long]
};

/// The flows of one theme take these in turn. Left to the choice below, topics would crowd out
/// queues, since they come in more kinds.
const SOURCES: [Source; 4] = [Source::Queue, Source::Durable, Source::Queue, Source::NonDurable];

/// A race with a close needs many closes, and the redelivery limit allows one destination only a
/// few. So churn goes on at this many side by side.
const CHURNED_DESTINATIONS: u32 = 3;

/// Each flow is the best of so many.
const CANDIDATES: usize = 24;

/// After so many loads, the earlier ones are forgotten.
const MEMORY: u64 = THEMES.len() as u64;

/// Three things that are true of one script, each by its place among the [`traits`], and whether
/// the script sends.
type Triple = (bool, [(usize, u8); 3]);

/// What the script does, and in what company.
fn traits(script: &Script, flow: &[Script], theme: Theme) -> [u8; 10] {
    let is_transacted = |it: &Script| it.mode == SessionMode::Transacted;
    let is_peer = |it: &&Script| {
        (it.is_sender(), is_transacted(it)) == (script.is_sender(), is_transacted(script))
    };
    let receiver = flow.last().unwrap_or(script);
    [
        theme as u8,
        u8::from(!script.destination.is_queue()) + u8::from(receiver.durable),
        receiver.shared.into(),
        receiver.late.into(),
        // How a session acknowledges is nothing to its sends.
        if script.is_sender() { is_transacted(script).into() } else { script.mode as u8 },
        LARGE_BATCH.contains(&script.batch).into(),
        (script.undos > 0).into(),
        u8::from(script.reopens > 0) + 2 * u8::from(script.listens),
        (flow.iter().filter(is_peer).count() > 1).into(),
        flow.iter().filter(|it| it.is_sender()).all(is_transacted).into(),
    ]
}

fn triples(flow: &[Script], theme: Theme) -> HashSet<Triple> {
    let of_script = |script: &Script| {
        let (sends, traits) = (script.is_sender(), traits(script, flow, theme));
        traits.into_iter().enumerate().array_combinations().map(move |it| (sends, it))
    };
    flow.iter().flat_map(of_script).collect()
}

/// Those of the load that comes after `turn` others. Each has the most triples that no flow before
/// it had. `room` is as in an [`Outline`].
pub fn flows(seed: u64, turn: u64, room: u32) -> Vec<Vec<Script>> {
    let (mut dice, mut seen) = (Dice::of(seed, turn / MEMORY), HashSet::default());
    let mut turns = [(); Theme::COUNT].map(|()| dice.below(SOURCES.len()));
    let mut choose = |theme: Theme, number| {
        turns[theme as usize] += 1;
        let source = SOURCES[turns[theme as usize] % SOURCES.len()];
        let outline = Outline { theme, source, number, room };
        let candidates = (0..CANDIDATES).map(|_| flow::draw(&mut dice, outline));
        let best = candidates.max_by_key(|it| triples(it, theme).difference(&seen).count());
        best.inspect(|it| seen.extend(triples(it, theme))).unwrap_or_default()
    };
    let chosen = THEMES.iter().cycle().zip((1..=2).cycle()).map(|(&theme, first)| {
        let destinations = if theme == Theme::Churn { CHURNED_DESTINATIONS } else { 1 };
        Vec::from_iter((0..destinations).flat_map(|it| choose(theme, first + 2 * it)))
    });
    // Each choice depends on all before it, so none may be skipped.
    let mut flows = Vec::from_iter(chosen.take(2 * (1 + turn % MEMORY) as usize));
    flows.split_off(flows.len() - 2)
}
