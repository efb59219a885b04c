//! Fits plans and messages to a scope. A call that is out of scope is never made anyway, but a
//! trace that is about such calls would test nothing.

use super::plan::{Dice, Operation, Plan, Source, Theme};
use super::selectors::{Selection, selection};
use enumset::EnumSet;
use jms_model::coverage::Feature::{self, *};
use jms_model::coverage::{Features, of_selector};
use jms_model::vocabulary::{Api, Body, Content, Sending, SessionMode, Value};

/// How many selections are drawn in search of one whose syntax is in scope.
const TRIES: usize = 24;

/// A theme has nothing to do once all of these are left out.
fn subjects(theme: Theme) -> Features {
    match theme {
        Theme::Selectors => Selector.into(),
        Theme::NoLocal => NoLocal.into(),
        Theme::Content | Theme::Objects => Features::all(),
        Theme::Timing => Priority | TimeToLive | DeliveryDelay,
        Theme::Temporaries => TemporaryQueue | TemporaryTopic,
        Theme::Browsers => Browser.into(),
        Theme::Listeners => Listener.into(),
        Theme::Blocking => BlockingReceive.into(),
        Theme::Callbacks => AsyncSend.into(),
        Theme::Cuts => Cut.into(),
        Theme::Xa => Xa.into(),
    }
}

fn of_source(source: Source) -> Features {
    match source {
        Source::Queue => Features::empty(),
        Source::NonDurable => Topic.into(),
        Source::Durable => Topic | Durable,
        Source::Shared => Topic | Shared,
        Source::SharedDurable => Topic | Shared | Durable,
    }
}

fn of_mode(mode: SessionMode) -> Features {
    match mode {
        SessionMode::Auto => Features::empty(),
        SessionMode::Client => ClientAck.into(),
        SessionMode::DupsOk => DupsOk.into(),
        SessionMode::Transacted => Transacted.into(),
    }
}

/// Replaces each item that is out of scope by one of `all` that is in.
fn replace<T: Copy>(items: &mut [T], all: &[T], is_in: impl Fn(T) -> bool, dice: &mut Dice) {
    let allowed: Vec<_> = all.iter().copied().filter(|&it| is_in(it)).collect();
    for item in items.iter_mut().filter(|it| !is_in(**it)) {
        *item = dice.pick(&allowed).unwrap_or(*item);
    }
}

impl Plan {
    /// Whether any of its themes would have nothing to do.
    pub fn strays_into(&self, left_out: Features) -> bool {
        self.mix.themes.iter().any(|it| subjects(it).is_subset(left_out))
    }

    pub fn without(mut self, left_out: Features) -> Self {
        use {SessionMode as M, Source as S};
        if left_out.is_empty() {
            return self;
        }
        let Self { mix, dice, intents, .. } = &mut self;
        let idle: EnumSet<_> =
            EnumSet::all().iter().filter(|&it| subjects(it).is_subset(left_out)).collect();
        mix.themes -= idle;
        intents.retain(|(it, _)| Operation::theme(*it).is_none_or(|it| !idle.contains(it)));
        let modes = [M::Auto, M::Client, M::DupsOk, M::Transacted];
        replace(&mut mix.modes, &modes, |it| of_mode(it).is_disjoint(left_out), dice);
        let sources = [S::Queue, S::NonDurable, S::Durable, S::Shared, S::SharedDurable];
        replace(&mut mix.sources, &sources, |it| of_source(it).is_disjoint(left_out), dice);
        if left_out.contains(NonPersistent) {
            mix.non_persistent = 0;
        }
        if mix.api == Api::Topic && left_out.contains(Topic) {
            mix.api = Api::Classic;
        }
        Self { left_out, ..self }
    }
}

pub(super) fn draw_selection(dice: &mut Dice, left_out: Features) -> Selection {
    let mut best = dice.draw(selection());
    if best.selectors.iter().all(|it| is_in_scope(it, left_out)) {
        return best;
    }
    // The first that is in scope is nearly always a lone comparison, so often the richest is taken.
    let enough = if dice.one_in(2) { 1 } else { usize::MAX };
    let mut most = richness(&best, left_out);
    for _ in 0..TRIES {
        if most >= enough {
            break;
        }
        let other = dice.draw(selection());
        let its = richness(&other, left_out);
        if its > most {
            (best, most) = (other, its);
        }
    }
    if most > 0 {
        best.selectors.retain(|it| is_in_scope(it, left_out));
    }
    best
}

/// A selector that has yet to be filled in is left to the check of its call.
fn is_in_scope(selector: &str, left_out: Features) -> bool {
    left_out.is_empty() || selector.contains("${") || of_selector(selector).is_disjoint(left_out)
}

/// The most features that one of its selectors in scope has.
fn richness(selection: &Selection, left_out: Features) -> usize {
    let complete = selection.selectors.iter().filter(|it| !it.contains("${"));
    let features = complete.map(|it| of_selector(it)).filter(|it| it.is_disjoint(left_out));
    features.map(|it| it.len()).max().unwrap_or(0)
}

fn trim_content(content: &mut Content, left_out: Features) {
    let is_out = |feature: Feature| left_out.contains(feature);
    let kind = match &content.body {
        Some(Body::None) => Some(NoBody),
        Some(Body::Bytes(_)) => Some(BytesBody),
        Some(Body::Map(_)) => Some(MapBody),
        Some(Body::Stream(_)) => Some(StreamBody),
        Some(Body::Object(_)) => Some(ObjectBody),
        _ => None,
    };
    if kind.is_some_and(is_out) {
        content.body = Some(Body::Text(Value::string("text")));
    }
    let is_group = |name: &String| name.starts_with("JMSXGroup");
    content
        .properties
        .retain(|name, _| !(is_out(Property) || is_out(GroupProperty) && is_group(name)));
    content.correlation_id.take_if(|_| is_out(CorrelationId));
    content.jms_type.take_if(|_| is_out(TypeHeader));
    content.reply_to.take_if(|_| is_out(ReplyTo));
}

/// Takes from a send the parts that are out of scope, so that the rest is still sent.
pub(super) fn trim(sending: &mut Sending, left_out: Features) {
    for content in [&mut sending.content, &mut sending.stamp].into_iter().flatten() {
        trim_content(content, left_out);
    }
    sending.priority.take_if(|_| left_out.contains(Priority));
    sending.time_to_live.take_if(|_| left_out.contains(TimeToLive));
    sending.callback.take_if(|_| left_out.contains(AsyncSend));
    sending.foreign &= !left_out.contains(ForeignMessage);
    sending.non_persistent &= !left_out.contains(NonPersistent);
}
