//! Moves entries from backlogs to consumers, and back.

use super::store::Bookmark;
use super::*;
use std::mem;

impl Broker {
    /// Fills prefetch buffers, whether or not their connections are started.
    pub(super) fn dispatch(&mut self) {
        let Policy { prefetch, favours_newest_consumer, .. } = self.policy;
        if prefetch == 0 {
            return;
        }
        let open = self.consumers.iter().filter(|(_, consumer)| consumer.open);
        let mut hungry: Vec<_> = open.map(|(&name, _)| name).collect();
        loop {
            hungry.retain(|&consumer| self[consumer].prefetched.len() < prefetch);
            let chosen = if favours_newest_consumer {
                hungry.last()
            } else {
                hungry.iter().min_by_key(|&&consumer| self[consumer].prefetched.len())
            };
            let Some(&consumer) = chosen else { break };
            match self.take_waiting(consumer) {
                Some(entry) => self[consumer].prefetched.push_back(entry),
                None => hungry.retain(|&other| other != consumer),
            }
        }
    }

    /// Takes the entry that the consumer gets next, if one is ready.
    pub(super) fn take_next(&mut self, consumer: ConsumerId) -> Option<Entry> {
        loop {
            let entry = match self[consumer].prefetched.pop_front() {
                Some(entry) => entry,
                None => self.take_waiting(consumer)?,
            };
            if !self.has_expired(&entry.message) {
                return Some(entry);
            }
        }
    }

    fn take_waiting(&mut self, consumer: ConsumerId) -> Option<Entry> {
        let (source, now) = (self[consumer].source, self.clock.now());
        let owed = self[consumer].owed.take().and_then(|place| self.store.take(source, place));
        let entry = owed.or_else(|| {
            let (rest, mut until) = self.store.unpassed(source, consumer, now);
            let (mut passed, mut found, mut unbroken) = (None, None, true);
            for entry in rest {
                if self.wants(consumer, entry) {
                    if entry.due > now {
                        until = until.min(entry.due);
                    } else if self.is_reserved(consumer, entry) {
                        unbroken = false;
                    } else {
                        found = Some(entry.place());
                        break;
                    }
                }
                passed = if unbroken { Some(entry.place()) } else { passed };
            }
            if let Some(place) = passed {
                self.store.pass(source, consumer, Bookmark { place, until });
            }
            self.store.take(source, found?)
        })?;
        if let Some(group) = self.group(source, &entry) {
            self.groups.insert(group, consumer);
        }
        Some(Entry { recovered_by: None, ..entry })
    }

    /// A subscription applied its selector when the entry arrived.
    fn wants(&self, consumer: ConsumerId, entry: &Entry) -> bool {
        let Consumer { source, filter, .. } = &self[consumer];
        matches!(source, Source::Subscription(_)) || filter.admits(&entry.message)
    }

    /// Whether the entry is kept for a rival whose session recovered it, or that has its group.
    fn is_reserved(&self, consumer: ConsumerId, entry: &Entry) -> bool {
        let Consumer { session, source, .. } = self[consumer];
        let recovered = entry.recovered_by.filter(|&by| by != session && self.policy.prefetch == 0);
        let pinned = self.group(source, entry).and_then(|group| self.groups.get(&group));
        recovered.is_some_and(|by| {
            self.readers(source).any(|rival| self[rival].session == by && self.wants(rival, entry))
        }) || pinned.is_some_and(|&rival| rival != consumer && self.wants(rival, entry))
    }

    fn group(&self, source: Source, entry: &Entry) -> Option<(Source, String)> {
        let properties = self.policy.pins_groups.then_some(&entry.message.content.properties)?;
        Some((source, properties.get("JMSXGroupID")?.to_string()))
    }

    pub fn has_expired(&self, message: &Message) -> bool {
        let expiration = message.headers.expiration as u64;
        expiration != 0 && expiration.saturating_add(self.policy.expiry_lag) <= self.clock.now()
    }

    /// Returns an entry that the consumer has just taken, so that it comes next again.
    pub(super) fn give_back(&mut self, consumer: ConsumerId, entry: Entry) {
        if self.policy.prefetch > 0 && self[consumer].open {
            self[consumer].prefetched.push_front(entry);
        } else {
            self[consumer].owed = Some(entry.place());
            self.store.put(self[consumer].source, entry);
        }
    }

    pub(super) fn release_prefetched(&mut self, consumer: ConsumerId) {
        let source = self[consumer].source;
        self[consumer].owed = None;
        for mut entry in mem::take(&mut self[consumer].prefetched).into_iter().rev() {
            if self.policy.marks_prefetched {
                entry.count_undone_delivery();
            }
            self.store.put(source, entry);
        }
    }

    /// Undoes a delivery, so that the message can be delivered again.
    pub fn redeliver(&mut self, Receipt { source, mut entry }: Receipt) {
        entry.count_undone_delivery();
        let forgotten =
            self.policy.forgets_non_durable_receipts && self.topics.is_non_durable(source);
        if !self.is_dead(&entry) && !forgotten {
            // Few distinct times, since each sends consumers back to the head of the backlog.
            entry.due = self.clock.alarm_after(self.policy.back_off * self.dice.up_to(4) / 4);
            self.store.put(source, entry);
        }
    }

    pub(super) fn is_dead(&self, entry: &Entry) -> bool {
        self.policy.redelivery_limit.is_some_and(|limit| entry.undone >= limit)
    }
}
