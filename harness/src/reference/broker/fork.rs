//! Copying and comparing brokers, for an exhaustive search.

use super::*;
use std::hash::{Hash, Hasher};

impl Broker {
    /// A copy that, unlike a clone, shares no message object with this broker.
    pub fn fork(&self) -> Self {
        let mut fork = self.clone();
        let mut copies = BTreeMap::new();
        let received = fork.consumers.values_mut().filter_map(|it| it.last.as_mut());
        for handle in received.chain(fork.drafts.values_mut()) {
            let copy = copies.entry(Rc::as_ptr(handle));
            *handle = copy.or_insert_with(|| handle.borrow().clone().into_handle()).clone();
        }
        fork
    }
}

/// Covers all that changes, but for the dice, which decide nothing in a plain broker.
impl Hash for Broker {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            version: _,
            policy: _,
            dice: _,
            compiler: _,
            saboteurs: _,
            alterations: _,
            alongside: _,
            clock,
            store,
            topics,
            temporaries,
            branches,
            connections,
            sessions,
            producers,
            consumers,
            browsers,
            drafts,
            lingering,
            groups,
            caller,
            tasks,
            events,
            sends,
        } = self;
        (clock, store, topics, temporaries, branches, lingering, groups, sends).hash(hasher);
        (connections, sessions, producers, consumers, browsers, caller, tasks, events).hash(hasher);
        drafts.iter().for_each(|(name, draft)| (name, &*draft.borrow()).hash(hasher));
    }
}

impl Hash for Consumer {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { session, source, filter, open, has_listener, prefetched, owed, last } = self;
        (session, source, filter, open, has_listener, prefetched, owed).hash(hasher);
        last.as_ref().map(|it| it.borrow()).as_deref().hash(hasher);
    }
}

impl Hash for Filter {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text().hash(hasher);
    }
}
