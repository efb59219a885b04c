//! A flow: the scripts that send to one destination, and those that receive from it.

use crate::generate::plan::{Dice, Source};
use jms_model::load::Script;
use jms_model::vocabulary::SessionMode::*;
use jms_model::vocabulary::*;
use std::ops::Range;

/// The receivers of a flow undo and reopen at most so many times between them.
const MOST_RETURNS: u32 = 4;

/// The sizes of a large transaction, or of a large run of receipts before `acknowledge`.
pub const LARGE_BATCH: Range<u32> = 1100..2500;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumCount)]
pub enum Theme {
    /// Many sessions contend.
    Crowd,
    /// Consumers come and go, and receipts are undone.
    Churn,
    /// Thousands of messages make sessions old, batches large and backlogs deep.
    Long,
    LargeBodies,
}

/// `like` is what the flow's receivers have in common.
fn sender(dice: &mut Dice, theme: Theme, like: &Script) -> Script {
    let is_large = theme == Theme::Long && dice.one_in(3);
    let mode = if is_large {
        Transacted
    } else {
        dice.among(&[Auto, Auto, Client, Transacted, Transacted])
    };
    let mut script = Script::new(ConnectionId(1), mode, like.destination);
    (script.sends, script.size) = match theme {
        Theme::Crowd | Theme::Churn => (dice.within(150..500), dice.among(&[0, 0, 200])),
        // A transaction that fills the broker could wait for room that only its own commit gives.
        Theme::Long if like.late && !is_large => (dice.within(2500..5000), dice.within(1000..6000)),
        Theme::Long => (dice.within(2500..5000), 0),
        Theme::LargeBodies => (dice.within(8..24), dice.within(110_000..600_000)),
    };
    // A run has one long flow to a durable subscription, which may lose what is not persistent.
    script.non_persistent = dice.one_in(4) && !(theme == Theme::Long && like.durable);
    if is_large {
        // The second batch is withdrawn, and the flow is no shorter for that.
        (script.batch, script.undo_every, script.undos) = (dice.within(LARGE_BATCH), 2, 1);
        script.sends += script.batch;
    } else if mode == Transacted {
        script.batch = dice.among(&[1, 2, 5, 10]);
        if theme == Theme::Long || dice.one_in(2) {
            let batches = script.sends.div_ceil(script.batch);
            let every = if theme == Theme::Long { 10..40 } else { 2..1 + batches.clamp(2, 8) };
            script.undo_every = dice.within(every);
            script.undos = (batches / script.undo_every).max(1);
        }
    }
    script
}

fn receiver(dice: &mut Dice, theme: Theme, like: &Script, returns_left: &mut u32) -> Script {
    let mut script = like.clone();
    script.mode = dice.among(&[Auto, DupsOk, Client, Client, Transacted, Transacted]);
    // A batch ends when no message is waiting, so only a backlog makes one large.
    let is_large = script.late && script.settles() && dice.one_in(2);
    // A listener's consumer is never reopened.
    script.listens = !is_large && theme != Theme::Churn && dice.one_in(3);
    script.batch = match theme {
        _ if !script.settles() => 0,
        _ if is_large => dice.within(LARGE_BATCH),
        Theme::LargeBodies => dice.within(1..4),
        _ => dice.among(&[1, 1, 2, 5, 10, 40]),
    };
    // Each comes somewhere in the life of the session, however long that is.
    let batches = match theme {
        Theme::Long => 2000,
        Theme::Crowd | Theme::Churn => 100,
        Theme::LargeBodies => 6,
    } / script.batch.max(1);
    let mut give_back = |dice: &mut Dice| {
        let times = dice.within(if theme == Theme::Churn { 2..5 } else { 1..4 }).min(*returns_left);
        *returns_left -= times;
        (u32::from(times > 0) * dice.within(1..2 + batches / times.max(1)), times)
    };
    let reopens = match theme {
        _ if script.listens => false,
        Theme::Churn => true,
        // A subscription that ends with its consumer would be owed nothing of what had built up.
        _ => (script.durable || script.destination.is_queue()) && dice.one_in(3),
    };
    // A state that took long to reach is always worth an undo.
    let undoes = matches!(theme, Theme::Long | Theme::LargeBodies) || dice.one_in(2);
    let mut wanted = [
        (undoes && script.settles(), &mut script.undo_every, &mut script.undos),
        (reopens, &mut script.reopen_every, &mut script.reopens),
    ];
    // What the theme is about has the first claim on the returns.
    wanted.rotate_left(usize::from(theme == Theme::Churn));
    for (_, every, times) in wanted.into_iter().filter(|it| it.0) {
        (*every, *times) = give_back(dice);
    }
    script
}

/// What is settled about a flow before it is drawn.
#[derive(Clone, Copy)]
pub struct Outline {
    pub theme: Theme,
    /// A subscription may be shared as well.
    pub source: Source,
    /// That of its destination.
    pub number: u32,
    /// How often a message can come back before the provider may give it up (L-28).
    pub room: u32,
}

/// How many undos and reopenings fit in the `room`. The close of each rival at the end counts too.
fn returns(theme: Theme, room: u32, rivals: u32) -> u32 {
    // In a crowd, most messages are sent after the last return. What the first close of a churn
    // loses is awaited through all the others.
    let waits_throughout = theme != Theme::Crowd;
    let closes = if waits_throughout && rivals > 1 { rivals } else { 0 };
    room.saturating_sub(closes).min(MOST_RETURNS)
}

/// The senders come first.
pub fn draw(dice: &mut Dice, outline: Outline) -> Vec<Script> {
    let Outline { theme, source, number, room } = outline;
    let is_queue = source == Source::Queue;
    let destination = if is_queue { QueueId(number).into() } else { TopicId(number).into() };
    let mut like = Script::new(ConnectionId(1), Auto, destination);
    (like.durable, like.shared) = (source == Source::Durable, !is_queue && dice.one_in(2));
    like.late = theme == Theme::Long && (like.durable || !dice.one_in(3));
    let (senders, receivers) = match theme {
        Theme::Crowd => (dice.within(3..5), dice.within(2..4)),
        Theme::Churn | Theme::LargeBodies => (dice.within(1..3), dice.within(1..3)),
        Theme::Long => (1, dice.within(1..3)),
    };
    let rivals = if is_queue || like.shared { receivers } else { 1 };
    let mut returns_left = returns(theme, room, rivals);
    let mut scripts = Vec::from_iter((0..senders).map(|_| sender(dice, theme, &like)));
    scripts.extend((0..receivers).map(|_| receiver(dice, theme, &like, &mut returns_left)));
    scripts
}
