//! Keeps one shallow fault from ending every trace, and so hiding the others.

use super::plan::Dice;
use jms_model::relation::{Context, State};
use jms_model::vocabulary::*;
use jms_model::{Judge, Step};

/// A kind of call, which a trace can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    call: &'static str,
    on: Option<ObjectKind>,
    closed: bool,
    /// It is made by a listener or callback.
    within: bool,
    /// It has an argument that most calls of its kind do not.
    unusual: bool,
}

impl Move {
    pub(super) fn of(call: &Call, state: &State) -> Self {
        let subject = call.subject();
        let unusual = match *call.innermost() {
            Call::Connect { administered, api, .. } => administered || api != Api::Classic,
            _ if call.selector().is_some() => true,
            Call::CreateConsumer { no_local, .. } => no_local,
            Call::Return { throws, .. } => throws,
            Call::CreateSession { mode, ignored_mode, .. } => {
                mode.is_none() || ignored_mode.is_some()
            }
            Call::CreateDurable { name, no_local, .. } => {
                no_local || name == SubscriptionName::LONGEST
            }
            Call::CreateProducer { destination, .. } => destination.is_none(),
            Call::Send(ref it) => {
                Sending { destination: it.destination, ..Sending::new(it.producer, it.message) }
                    != *it
            }
            _ => false,
        };
        let closed = subject.is_some_and(|subject| state.is_closed(subject));
        let within = matches!(call, Call::Within { .. } | Call::Begin { within: Some(_), .. });
        Self { call: call.label(), on: subject.map(Object::kind), closed, within, unusual }
    }

    fn is_essential(self) -> bool {
        const NEEDED_FOR_ANY_DELIVERY: [&str; 9] = [
            "connect",
            "start",
            "create-session",
            "create-producer",
            "create-consumer",
            "send",
            "receive",
            "await",
            "return",
        ];
        !self.closed
            && !self.within
            && !self.unusual
            && NEEDED_FOR_ANY_DELIVERY.contains(&self.call)
    }

    /// The moves to choose from in order to stay clear of the finding that these steps end in.
    /// Only a minimal trace needs every move in it.
    pub fn leading_to(steps: &[Step], minimal: bool, context: &Context) -> Vec<Self> {
        let mut judge = Judge::new(context);
        let mut moves: Vec<Self> = (steps.iter())
            .map_while(|step| {
                let made = Self::of(&step.call, judge.state());
                judge.step(step).ok().map(|()| made)
            })
            .collect();
        match moves.last() {
            Some(&last) if !last.is_essential() => vec![last],
            _ => {
                moves.retain(|made| minimal && !made.is_essential());
                moves
            }
        }
    }
}

/// One trace in four avoids nothing, so that what lies beside a known finding is still reached.
pub(super) fn avoid(known: &[Vec<Move>], dice: &mut Dice) -> Vec<Move> {
    if dice.one_in(4) {
        return Vec::new();
    }
    known.iter().filter_map(|moves| dice.pick(moves)).collect()
}
