//! Durable and shared subscriptions. A scope has at most one durable one, and one shared
//! non-durable one.

use super::*;

fn shared_source(durable: bool) -> u32 {
    if durable { DURABLE } else { SHARED }
}

impl History {
    pub(super) fn open_durable(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
    ) {
        self.check(OneActiveSubscriber, !self.is_read(DURABLE));
        if self.topics[DURABLE as usize] != Some(topic) {
            self.resubscribe(DURABLE, Some(topic));
        }
        self.attach(session, consumer, DURABLE);
    }

    pub(super) fn open_shared(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        durable: bool,
    ) {
        let source = shared_source(durable);
        let (active, same) = (self.is_read(source), self.topics[source as usize] == Some(topic));
        self.check(OneSharedDefinition, !active || same);
        if !(same && (durable || active)) {
            self.resubscribe(source, Some(topic));
        }
        self.attach(session, consumer, source);
        self.consumers[consumer.0 as usize].shared = true;
    }

    pub(super) fn refuse_shared(&mut self, topic: TopicId, durable: bool) {
        let source = shared_source(durable);
        let differs = self.topics[source as usize] != Some(topic);
        self.witness(OneSharedDefinition, self.is_read(source) && differs);
    }

    pub(super) fn resubscribe(&mut self, source: u32, topic: Option<TopicId>) {
        self.topics[source as usize] = topic;
        let sends = self.sends.iter_mut().map(|send| &mut send.sure_of);
        let facts = [
            &mut self.routed,
            &mut self.routed_while_inactive,
            &mut self.due,
            &mut self.seen,
            &mut self.acknowledged,
            &mut self.committed_together,
        ];
        for copies in sends.chain(facts) {
            *copies &= !all_in(source);
        }
    }
}
