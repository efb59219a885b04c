//! Moves entries from backlogs to consumers, and back.

use super::*;
use std::mem;

impl Broker {
    /// Fills prefetch buffers, whether or not their connections are started.
    pub fn dispatch(&mut self) {
        let Policy { prefetch, favours_newest_consumer, .. } = self.policy;
        if prefetch == 0 {
            return;
        }
        for (source, backlog) in self.store.backlogs() {
            while !backlog.is_empty() {
                let mut hungry = (self.consumers.values_mut())
                    .filter(|c| c.open && c.source == source && c.prefetched.len() < prefetch);
                let chosen = if favours_newest_consumer {
                    hungry.next_back()
                } else {
                    hungry.min_by_key(|consumer| consumer.prefetched.len())
                };
                let Some(consumer) = chosen else { break };
                consumer.prefetched.extend(backlog.pop_front());
            }
        }
    }

    /// Takes the entry that the consumer gets first, if one is due by the deadline.
    pub(super) fn take_next(&mut self, consumer: ConsumerId, deadline: u64) -> Option<Entry> {
        let (now, expedite) = (self.clock.now(), self.policy.expedites_non_persistent);
        let Consumer { session, source, .. } = self[consumer];
        let rivals: Vec<_> = (self.readers(source).map(|reader| self[reader].session))
            .filter(|&rival| rival != session && self.policy.prefetch == 0)
            .collect();
        let entries = if self[consumer].prefetched.is_empty() {
            self.store.backlog(source)?
        } else {
            &mut self[consumer].prefetched
        };
        let (place, _) = (entries.iter().enumerate())
            .filter(|(_, entry)| entry.due <= deadline)
            .filter(|(_, entry)| entry.recovered_by.is_none_or(|owner| !rivals.contains(&owner)))
            .min_by_key(|(_, entry)| (entry.due.max(now), expedite && entry.message.persistent))?;
        entries.remove(place).map(|entry| Entry { recovered_by: None, ..entry })
    }

    pub(super) fn release_prefetched(&mut self, consumer: ConsumerId) {
        let source = self[consumer].source;
        for mut entry in mem::take(&mut self[consumer].prefetched) {
            if self.policy.marks_prefetched {
                entry.count_undone_delivery();
            }
            self.store.put(source, entry);
        }
    }

    /// Undoes a delivery, so that the message can be delivered again.
    pub fn redeliver(&mut self, Receipt { source, mut entry }: Receipt) {
        entry.count_undone_delivery();
        let dead = self.policy.redelivery_limit.is_some_and(|limit| entry.undone >= limit);
        let forgotten =
            self.policy.forgets_non_durable_receipts && self.topics.is_non_durable(source);
        if !dead && !forgotten {
            entry.due = self.clock.after(self.dice.up_to(self.policy.back_off));
            self.store.put(source, entry);
        }
    }
}
