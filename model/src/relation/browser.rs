//! Queue browsers (section 4.1.6, L-46).

use super::order::is_ordered;
use super::provenance::{Aside, Moment, when};
use super::selection::Filter;
use super::state::{Awaited, Closure, Fate};
use super::store::{Definition, MessageCopy, Presence, StoreId};
use super::{Allowed, Breach, Severity, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Browser {
    pub(super) session: SessionId,
    pub(super) store: StoreId,
    filter: Option<Filter>,
    pub(super) closed: Option<Closure>,
    created: Aside<Moment>,
}

impl Turn<'_> {
    pub(super) fn create_browser(&mut self, session: SessionId, id: BrowserId, asked: Definition) {
        if self.returned(API_003) {
            let (store, created) = (self.state.stores_of(asked.destination)[0], Aside(self.now()));
            self.state.browsers.insert(
                id,
                Browser { session, store, filter: asked.filter, closed: None, created },
            );
        }
    }

    pub(super) fn close_browser(&mut self, id: BrowserId) {
        if self.returned(API_003) {
            let event = Aside(self.now().did("closed"));
            self.state[id].closed = Some(Closure { of: id.into(), event });
        }
    }

    pub(super) fn browse(&mut self, id: BrowserId) {
        let Outcome::Browsed(shown) = self.outcome else {
            self.returned(BROWSE_002);
            return;
        };
        let breach = shown.iter().find_map(|&message| self.wrongly_shown(id, message));
        if let Some(breach) = breach.or_else(|| self.shown_out_of_order(id, shown)) {
            self.state.clear_suspicion(Awaited::Listing(id));
            return self.report(breach);
        }
        let shown: BTreeSet<MessageId> = shown.iter().copied().collect();
        self.check_coverage(id, &shown);

        let (store, now) = (self.state[id].store, self.now().time);
        let started = self.state.connection_of(self.state[id].session).started;
        for copy in &mut self.state.stores[&store].waiting {
            copy.story.promise.circumstances |= when(shown.contains(&copy.message), BROWSE_001);
            let hidden = started && self.state.messages[copy.message].is_early(now);
            copy.story.on_trial |= when(hidden, BROWSE_005);
        }
    }

    /// A browser may show what a session holds or has just acknowledged.
    fn wrongly_shown(&self, browser: BrowserId, id: MessageId) -> Option<Breach> {
        let Browser { store, filter, .. } = &self.state[browser];
        let without = Allowed::Without(id);
        let queue = Some(self.state[*store].destination());
        let Some(message) = self.state.messages.get(id).filter(|it| it.destination == queue) else {
            return Some(Breach::new(BROWSE_002, Symptom::BrowsedUnsent, without));
        };
        let selection = filter.as_ref().map(|filter| filter.select(message));
        Some(match (&message.fate, selection) {
            (Fate::Uncommitted, _) => Breach::new(TX_002, Symptom::BrowsedUncommitted, without)
                .because(message.sent.at.did("sent, and nothing committed,"), id),
            (Fate::Destroyed(ground), _) => {
                Breach::new(ground.rule, Symptom::BrowsedWithdrawn, without)
                    .because(ground.event, id)
            }
            (_, Some(selection)) if selection.matches == Some(false) => {
                self.mismatch(id, &selection, without).perhaps(BROWSE_002)
            }
            _ if message.is_early(self.now().time) => {
                Breach::new(BROWSE_005, Symptom::BrowsedEarly, without)
                    .because(*message.sent, id)
                    .assuming(Assumption::ClockTolerance)
            }
            _ if message.has_expired(self.began) => {
                Breach::new(EXP_003, Symptom::BrowsedExpired, without)
                    .because(*message.sent, id)
                    .assuming(Assumption::ClockTolerance)
            }
            _ => {
                let (_, ground) =
                    self.state[*store].past.settled.iter().find(|(it, _)| *it == id)?;
                let long_gone = self.is_final(self.began.saturating_sub(ground.event.at.time))
                    && self.state[*store].past.failure.is_none();
                let breach = Breach::new(BROWSE_002, Symptom::BrowsedAcknowledged, without);
                long_gone
                    .then(|| breach.because(ground.event, id).assuming(Assumption::LossDeadline))?
            }
        })
    }

    /// The copies that no consumer can have reserved or moved.
    fn untouched(&self, browser: BrowserId) -> impl Iterator<Item = &MessageCopy> {
        let store = self.state[browser].store;
        let unread = !self
            .state
            .consumers_on(store)
            .any(|(id, it)| it.closed.is_none() || self.state.has_unsettled(id));
        self.state[store].waiting.iter().filter(move |copy| unread && !copy.seen && !copy.released)
    }

    fn shown_out_of_order(&mut self, browser: BrowserId, shown: &[MessageId]) -> Option<Breach> {
        let untouched: BTreeSet<_> = self.untouched(browser).map(|copy| copy.message).collect();
        let (mut listed, mut last, mut followed) = (BTreeSet::new(), BTreeMap::new(), false);
        for &id in shown.iter().filter(|id| untouched.contains(id)) {
            // An enumeration need not be a snapshot, so a repeat is not plainly forbidden.
            if !listed.insert(id) {
                let symptom = Symptom::BrowsedTwice;
                let breach = Breach::new(BROWSE_003, symptom, Allowed::Once(id));
                return Some(breach.at_most(Severity::Note));
            }
            let message = &self.state[id];
            let Some(before) = last.insert((message.producer, message.persistent), id) else {
                continue;
            };
            let previous = &self.state[before];
            if is_ordered(message, previous) {
                let symptom = Symptom::BrowsedOutOfOrder;
                let breach = Breach::new(BROWSE_003, symptom, Allowed::Before(id, before));
                return Some(breach.because(*message.sent, id).because(*previous.sent, before));
            }
            followed |= is_ordered(previous, message);
        }
        self.exercise(when(followed, BROWSE_003));
        None
    }

    /// Omitting a message that sat unreserved throughout is a violation, unless it is only late.
    fn check_coverage(&mut self, id: BrowserId, shown: &BTreeSet<MessageId>) {
        let Browser { session, filter, created, .. } = &self.state[id];
        let started = self.state.connection_of(*session).started;
        let (mut kept, mut omitted) = (jms_specs::Rules::empty(), None);
        for copy in self.untouched(id).take(self.context.assumptions.selector_depth) {
            let message = &self.state[copy.message];
            let selection = filter.as_ref().map(|filter| filter.select(message));
            let rules = selection.as_ref().map(|it| it.rules).unwrap_or_default();
            // A browser may show a snapshot from its creation.
            let older = matches!(message.fate, Fate::Released(at) if at.step < created.step);
            let owed = started
                && older
                && copy.presence == Presence::Owed
                && message.is_ripe(self.context, created.time)
                && message.is_ripe(self.context, self.began)
                && selection.as_ref().is_none_or(|it| it.matches == Some(true));
            if shown.contains(&copy.message) {
                kept |= when(owed, rules | BROWSE_002);
            } else if owed && omitted.is_none() {
                let symptom = Symptom::NotBrowsed;
                let breach = Breach::new(BROWSE_002, symptom, Allowed::Listed(copy.message))
                    .amid(jms_specs::Rules::from_iter(selection.map(|it| it.rule)))
                    .perhaps(rules)
                    .because(copy.story.promise.event, copy.message);
                omitted = Some((breach, copy.story.promise.event));
            }
        }
        match omitted {
            Some((breach, since)) => self.still_wrong(Awaited::Listing(id), breach, since),
            None => {
                self.state.clear_suspicion(Awaited::Listing(id));
                self.exercise(kept);
            }
        }
    }
}
