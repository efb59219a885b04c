//! Message listeners (sections 6.2.13 and 8.7).

use super::*;

/// An `onMessage` call that has yet to return.
#[derive(Clone, Hash)]
pub struct Running {
    pub consumer: ConsumerId,
    /// The message, if it is the return that acknowledges it.
    pub receipt: Option<Receipt>,
}

impl Broker {
    /// Enters one listener in each idle session that has a message for one.
    pub(super) fn run_listeners(&mut self) -> bool {
        let listening = self.consumers.iter().filter(|(_, c)| c.open && c.has_listener);
        let mut listening: Vec<_> = listening.map(|(&name, _)| name).collect();
        // A message that a listener threw on comes again at once.
        listening.sort_by_key(|&consumer| self[self[consumer].session].thrown_by != Some(consumer));
        let mut entered = false;
        for consumer in listening {
            let session = &self[self[consumer].session];
            if session.running.is_none() && session.resting_until <= self.clock.now() {
                entered |= self.enter_listener(consumer);
            }
        }
        entered
    }

    /// Calls the consumer's listener, if a message is ready for it.
    pub fn enter_listener(&mut self, consumer: ConsumerId) -> bool {
        let Consumer { session, source, .. } = self[consumer];
        let Some(entry) = self.is_delivering(consumer).then(|| self.take_next(consumer)).flatten()
        else {
            return false;
        };
        let delivery = self.hand_over(consumer, &entry);
        let mut receipt = Some(Receipt { source, entry });
        if !self[session].acknowledges_itself() {
            self[session].receipts.extend(receipt.take());
        }
        self[session].running = Some(Running { consumer, receipt });
        self[session].thrown_by = None;
        self.events.push_back(Event::Entered { consumer, delivery, at: Some(self.clock.now()) });
        true
    }

    /// Lets the session's callback return, or else its listener.
    pub(super) fn end_callout(&mut self, session: SessionId, throws: bool) -> Reply {
        if self[session].calling_back.take().is_none()
            && let Some(Running { consumer, receipt: Some(receipt) }) = self[session].running.take()
        {
            if throws {
                self.retry(consumer, receipt.entry);
            } else if self[session].open {
                self.consume(session, receipt);
            }
        }
        DONE
    }

    fn retry(&mut self, consumer: ConsumerId, mut entry: Entry) {
        let session = self[consumer].session;
        entry.count_undone_delivery();
        entry.recovered_by = Some(session);
        if !self.is_dead(&entry) {
            self.give_back(consumer, entry);
            self[session].thrown_by = Some(consumer);
            self[session].resting_until =
                self.clock.alarm_after(self.dice.up_to(self.policy.back_off));
        }
    }

    /// Whether a listener within this scope is running, other than the caller.
    pub fn runs_listener(&self, scope: Object, caller: Option<SessionId>) -> bool {
        (self.sessions.iter().filter(|&(&name, _)| Some(name) != caller))
            .filter_map(|(_, session)| session.running.as_ref())
            .any(|running| self.is_within(running.consumer, scope))
    }
}
