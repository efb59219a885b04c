//! Queue browsers (section 4.1.6).

use super::*;

#[derive(Clone, Hash)]
pub struct Browser {
    pub session: SessionId,
    pub queue: Destination,
    pub filter: Filter,
    pub open: bool,
}

impl Broker {
    pub(super) fn create_browser(
        &mut self,
        session: SessionId,
        name: BrowserId,
        Definition { destination: queue, filter, .. }: Definition,
    ) -> Reply {
        self.browsers.insert(name, Browser { session, queue, filter, open: true });
        DONE
    }

    pub(super) fn browse(&mut self, browser: BrowserId) -> Reply {
        self.require_open(browser)?;
        let Browser { session, queue, ref filter, .. } = self[browser];
        self.require_valid(queue)?;
        if self.policy.browses_only_when_started && !self.is_started(session) {
            return Ok(Outcome::Browsed(vec![]));
        }
        let (source, now) = (Source::Queue(queue), self.clock.now());
        let mut entries: Vec<_> = self.store.waiting(source).collect();
        if self.policy.browses_held_messages {
            entries.extend(self.readers(source).flat_map(|reader| &self[reader].prefetched));
            let receipts = self.sessions.values().flat_map(|session| &session.receipts);
            entries.extend(receipts.filter(|it| it.source == source).map(|it| &it.entry));
            entries.sort_by_key(|entry| entry.place());
        }
        let shown = entries.iter().map(|entry| &entry.message).filter(|message| {
            message.delivery_time() <= now && !self.has_expired(message) && filter.admits(message)
        });
        Ok(Outcome::Browsed(shown.map(|message| message.id).collect()))
    }
}
