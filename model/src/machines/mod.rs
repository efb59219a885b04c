//! stateright machines: small scopes of the one relation, searched exhaustively.
//!
//! A machine offers every call of its scope with every conceivable outcome, and keeps the steps
//! that the relation allows. Its properties read a history that is kept apart from the relation.

mod abstraction;
mod check;
#[cfg(test)]
mod diagrams;
mod explorer;
mod history;
mod liveness;
mod outcomes;
mod property;
mod scopes;
mod symmetry;
#[cfg(test)]
mod tests;

pub use check::{Checked, PropertyResult};
pub use explorer::Position;
pub use property::Property;

use crate::spec::{Context, Severity, State, Verdict, millis};
use crate::vocabulary::*;
use crate::{Assumptions, Step};
use enumset::EnumSet;
use history::History;
use jms_specs::Version;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

type Relation = dyn Fn(&mut State, &Context, &Step, &Outcome) -> Verdict + Send + Sync;

/// A bounded set of calls, and the properties that must hold however they are answered.
#[derive(Clone)]
pub struct Machine {
    scope: scopes::Scope,
    context: Context,
    /// Only tests replace it, to show that the properties can fail.
    relation: Arc<Relation>,
    /// Narrows the search to the property of this name.
    focus: Option<&'static str>,
    /// Such a search keeps no frontier of whole states, and so needs far less memory.
    depth_first: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineState {
    model: State,
    history: History,
}

/// Both are many small fields, which this hasher takes several at a time.
impl Hash for MachineState {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { model, history } = self;
        state.write_u64(foldhash::quality::FixedState::default().hash_one((model, history)));
    }
}

impl Machine {
    pub const MOST_MESSAGES: u32 = history::MESSAGES as u32 - 1;

    pub fn all() -> Vec<Self> {
        // With no redelivery limit, the count of undone deliveries stays out of the state.
        let plain = Assumptions { redelivery_limit: u32::MAX, ..Assumptions::default() };
        let machine = |scope: scopes::Scope| Self {
            context: Context::new(
                Version::default(),
                Assumptions { reconnects: scope.reconnects(), ..plain.clone() },
            ),
            scope,
            relation: Arc::new(State::advance),
            focus: None,
            depth_first: false,
        };
        scopes::all().into_iter().map(machine).collect()
    }

    /// The same scope with room for so many messages, up to [`Self::MOST_MESSAGES`]. Each one
    /// multiplies its states, so it is searched depth first, with symmetry between messages.
    #[must_use]
    pub fn with_messages(mut self, messages: u32) -> Self {
        assert!(messages <= Self::MOST_MESSAGES, "a scope cannot have {messages} messages");
        (self.scope.messages, self.depth_first) = (messages, true);
        self
    }

    pub fn name(&self) -> &'static str {
        self.scope.name
    }

    /// The scope, in words.
    pub fn about(&self) -> &'static str {
        self.scope.about
    }

    pub fn properties(&self) -> EnumSet<Property> {
        self.scope.properties
    }

    /// What the relation is told of the provider in this machine.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The calls that every path begins with.
    pub fn opening(&self) -> &[Call] {
        &self.scope.setup
    }

    /// The calls that may come next, once the opening ones are made.
    pub fn calls(&self, state: &State) -> impl Iterator<Item = Call> {
        let scopes::Scope { setup, calls, afterwards, .. } = &self.scope;
        let mut first = setup.iter().filter_map(Call::creates);
        let over = !afterwards.is_empty() && first.all(|it| state.is_closed(it));
        let mut calls = if over { afterwards.as_slice() } else { calls };
        // The order in which the new objects are made is of no interest.
        let is_to_be_made =
            |call: &Call| call.creates().is_some() && self.instantiate(call, state).is_some();
        if over && let Some(call) = calls.iter().find(|call| is_to_be_made(call)) {
            calls = std::slice::from_ref(call);
        }
        calls.iter().filter_map(|call| self.instantiate(call, state))
    }

    /// Takes a step as a search of a provider must, for its states to be finite.
    pub fn advance(&self, state: &mut State, step: &Step, outcome: &Outcome) -> Verdict {
        let verdict = state.advance(&self.context, step, outcome);
        abstraction::forget_time_and_objects(state);
        verdict
    }

    fn setup(&self) -> impl Iterator<Item = Step> {
        self.opening().iter().map(|call| Step::new(call.clone(), Outcome::Ok))
    }

    /// The scope's call as it would be made now, if the scope has room for it.
    fn instantiate(&self, call: &Call, state: &State) -> Option<Call> {
        let mut call = call.clone();
        match &mut call {
            Call::Send(Sending { message, .. }) => {
                *message = state.next_message();
                if message.0 > self.scope.messages {
                    return None;
                }
            }
            // A wait lasts to the deadline, so that its silence is a claim that nothing is owed.
            Call::Receive { wait, .. } | Call::Await { wait } => {
                *wait = millis(self.context.assumptions().loss_deadline);
            }
            _ => {}
        }
        // One failure, and one call that it leaves in doubt, keep the states finite and few.
        let is_known =
            |it: &Object| self.scope.reconnects() && state.objects().any(|known| known == *it);
        let breakage =
            call.subject().filter(is_known).and_then(|it| state.connection_of(it).broken);
        let is_too_much = |it: crate::spec::state::Breakage| match call {
            Call::Receive { .. } | Call::Close { .. } => false,
            Call::Cut { .. } => true,
            _ => it.threw,
        };
        if breakage.is_some_and(is_too_much) {
            return None;
        }
        state.admits(&self.context, &call).is_ok().then_some(call)
    }
}

impl stateright::Model for Machine {
    type State = MachineState;
    type Action = Step;

    fn init_states(&self) -> Vec<MachineState> {
        let may_fail = self.scope.calls.contains(&Call::Crash {});
        let history = History::new(may_fail, self.scope.reconnects());
        let empty = MachineState { model: State::default(), history };
        Vec::from_iter(self.setup().try_fold(empty, |state, step| self.next_state(&state, step)))
    }

    fn actions(&self, state: &MachineState, actions: &mut Vec<Step>) {
        // A broken state leads nowhere of interest, and a broken relation may have no bound.
        if !state.history.broken.is_empty() {
            return;
        }
        for call in self.calls(&state.model) {
            let outcomes = outcomes::conceivable(&call, &state.model).into_iter();
            actions.extend(outcomes.map(|outcome| Step::new(call.clone(), outcome)));
        }
    }

    fn next_state(&self, state: &MachineState, mut step: Step) -> Option<MachineState> {
        step.at = Some(0);
        let outcome = step.outcome.as_ref()?;
        let mut model = state.model.clone();
        let verdict = (self.relation)(&mut model, &self.context, &step, outcome);
        is_allowed(&verdict).then(|| {
            abstraction::forget_time_and_objects(&mut model);
            abstraction::forget_counts(&mut model);
            MachineState { model, history: state.history.after(&step.call, outcome) }
        })
    }

    fn properties(&self) -> Vec<stateright::Property<Self>> {
        // Every invariant must hold in every scope, if only vacuously.
        (EnumSet::all().iter().map(Property::invariant))
            .chain(self.properties().iter().map(Property::witness))
            .chain([liveness::property()])
            .filter(|it| self.focus.is_none_or(|name| name == it.name))
            .collect()
    }
}

/// A note is a contested reading, so a provider may do that too.
fn is_allowed(verdict: &Verdict) -> bool {
    !verdict.ends_trace && verdict.deviations.iter().all(|it| it.severity == Severity::Note)
}
