//! Queue browsers (section 4.1.6, L-46).

use super::*;
use std::collections::{BTreeMap, BTreeSet};

impl Turn<'_> {
    pub(super) fn create_browser(&mut self, session: SessionId, id: BrowserId, asked: Definition) {
        if self.must_return(API_003) {
            let (store, filter) = (self.state.stores_of(asked.destination)[0], asked.filter);
            let (created, released_before) = (self.state.now, self.state.released);
            let browser =
                Browser { session, store, filter, closed: None, created, released_before };
            self.state.browsers.insert(id, browser);
        }
    }

    pub fn close_browser(&mut self, id: BrowserId) {
        if self.must_return(API_003) {
            self.state[id].closed = Some(self.closing(id));
        }
    }

    pub fn browse(&mut self, id: BrowserId) {
        let Outcome::Browsed(shown) = self.outcome else {
            self.must_return(BROWSE_002);
            return;
        };
        shown.iter().for_each(|&message| self.anticipate_commit(message));
        let deviation = shown.iter().find_map(|&message| self.wrongly_shown(id, message));
        if let Some(deviation) = deviation.or_else(|| self.shown_out_of_order(id, shown)) {
            self.state.clear_suspicion(Awaited::Listing(id));
            return self.report(deviation);
        }
        self.check_omissions(id, &shown.iter().copied().collect());
    }

    /// A browser may show what a session holds or has just acknowledged.
    fn wrongly_shown(&self, browser: BrowserId, id: MessageId) -> Option<Deviation> {
        let (filter, queue) = (&self.state[browser].filter, &self.state[self.state[browser].store]);
        let forbidden = |rule, symptom| Some(Deviation::new(rule, symptom, Allowed::Without(id)));
        let sent =
            self.state.messages.get(&id).filter(|it| it.destination == Some(queue.destination()));
        let Some(message) = sent else { return forbidden(BROWSE_002, Symptom::BrowsedUnsent) };
        let long_gone = |it: &MessageCopy| {
            queue.failure.is_none() && self.is_final(self.began.saturating_sub(it.since))
        };
        match (message.hidden_by(), message.fate) {
            (Some(rule), Fate::Uncommitted) => forbidden(rule, Symptom::BrowsedUncommitted),
            (Some(rule), _) => forbidden(rule, Symptom::BrowsedWithdrawn),
            _ if selects(filter, message) == Some(false) => {
                forbidden(SEL_001, Symptom::SelectorLetThrough).map(|it| it.also(BROWSE_002))
            }
            _ if message.is_early(self.state.now) => forbidden(BROWSE_005, Symptom::BrowsedEarly),
            _ if message.has_expired(self.began) => forbidden(EXP_003, Symptom::BrowsedExpired),
            _ if queue.acknowledged.get(&id).is_some_and(long_gone) => {
                forbidden(BROWSE_002, Symptom::BrowsedAcknowledged)
            }
            _ => None,
        }
    }

    /// The copies that no consumer can have reserved or moved.
    fn untouched(&self, browser: BrowserId) -> impl Iterator<Item = &MessageCopy> {
        let store = self.state[browser].store;
        let unread = self.state.claimants(store).next().is_none();
        self.state[store].waiting.iter().filter(move |copy| unread && !copy.seen && !copy.released)
    }

    fn shown_out_of_order(&mut self, browser: BrowserId, shown: &[MessageId]) -> Option<Deviation> {
        let untouched: BTreeSet<_> = self.untouched(browser).map(|copy| copy.message).collect();
        let (mut listed, mut last, mut followed) = (BTreeSet::new(), BTreeMap::new(), false);
        for &id in shown.iter().filter(|id| untouched.contains(id)) {
            // An enumeration need not be a snapshot, so a repeat is not plainly forbidden.
            if !listed.insert(id) {
                return Some(
                    Deviation::new(BROWSE_003, Symptom::BrowsedTwice, Allowed::Once(id))
                        .contested(),
                );
            }
            let message = &self.state[id];
            let Some(before) = last.insert((message.producer, message.persistent), id) else {
                continue;
            };
            if message.precedes(&self.state[before]) {
                return Some(Deviation::new(
                    BROWSE_003,
                    Symptom::BrowsedOutOfOrder,
                    Allowed::Before(id, before),
                ));
            }
            followed |= self.state[before].precedes(message);
        }
        self.kept(when(followed, BROWSE_003));
        None
    }

    /// Omitting a message that sat unreserved throughout is a violation, unless it is only late.
    fn check_omissions(&mut self, id: BrowserId, shown: &BTreeSet<MessageId>) {
        let Browser { filter, created, released_before, .. } = &self.state[id];
        let is_owed = |copy: &&MessageCopy| {
            let message = &self.state[copy.message];
            self.state.connection_of(id).is_started()
                && !self.state.is_broken(id)
                && copy.must_arrive()
                // A browser may show a snapshot from its creation.
                && message.place_in_line().is_some_and(|place| place < *released_before)
                && message.is_ripe(self.context, *created)
                && message.is_ripe(self.context, self.began)
                && selects(filter, message) == Some(true)
        };
        let owed: Vec<_> = self
            .untouched(id)
            .take(self.context.assumptions.selector_depth)
            .filter(is_owed)
            .collect();
        if let Some(copy) = owed.iter().find(|copy| !shown.contains(&copy.message)) {
            let omitted =
                Deviation::new(BROWSE_002, Symptom::NotBrowsed, Allowed::Listed(copy.message));
            return self.still_wrong(Awaited::Listing(id), omitted, copy.since);
        }
        let selections = owed
            .iter()
            .filter_map(|it| Some(filter.as_ref()?.select(&self.state[it.message]).rules));
        let kept = selections.collect::<jms_specs::Rules>() | when(!owed.is_empty(), BROWSE_002);
        self.state.clear_suspicion(Awaited::Listing(id));
        self.kept(kept);
    }
}
