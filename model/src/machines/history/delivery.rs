//! What a consumer gets, and what it waits for in vain.

use super::*;

impl History {
    pub(super) fn receive(&mut self, id: ConsumerId, delivery: &Delivery) {
        let (consumer, Some(message)) = (self.consumers[id.0 as usize], delivery.message) else {
            return;
        };
        let (it, send) = (copy(consumer.source.into(), message), self.sends[message.0 as usize]);
        self.anticipate_close(it);
        self.arrive_after_reconnect(id, it);
        let (again, acknowledged) = (self.seen & it != 0, self.acknowledged & it != 0);
        let together = self.committed_together & it != 0;
        let newest = self.sends[usize::from(consumer.newest_received)];
        let ordered = !self.closed_or_recovered
            && !self.is_rival_closing(id)
            && !again
            && !delivery.redelivered;
        let alike =
            (newest.producer, newest.non_persistent) == (send.producer, send.non_persistent);
        let follows = ordered && consumer.newest_received > 0 && alike;
        let in_order = message.0 > consumer.newest_received.into();

        let mut others = (0..).zip(self.consumers).filter(|(number, _)| *number != id.0);
        let fellow_holds = others.any(|(_, it)| it.source == consumer.source && it.in_hand != 0);
        let taken = acknowledged || self.in_hand() & it != 0;

        self.check(SilenceWhileStopped, self.is_started(id));
        self.check(FinalClose, consumer.open);
        self.check(NoDuplicate, !acknowledged);
        self.check(MarkedRedelivery, !again || delivery.redelivered);
        self.check(ExclusiveDelivery, self.in_hand() & it == 0);
        self.check(AtomicTransactions, !(send.uncommitted || send.rolled_back));
        self.check(AtomicTransactions, !(together && acknowledged));
        self.check(OwnMessagesOnly, self.routed & it != 0);
        self.check(SendOrder, !follows || in_order);
        self.check(OneSharedReceiver, !(consumer.shared && taken));
        self.witness(OneSharedReceiver, consumer.shared && fellow_holds);
        self.witness(MarkedRedelivery, again);
        self.witness(AtomicTransactions, together);
        self.witness(OwnMessagesOnly, self.routed_while_inactive & it != 0);
        self.witness(SendOrder, follows);
        self.arrive_after_failure(it);
        self.arrive_beside_branch(it, send);

        self.seen |= it;
        self.due &= !it;
        self.redelivered |= again;
        for session in &mut self.sessions {
            session.recovered &= !it;
        }
        let mode = self.mode(consumer.session.into());
        let consumer = &mut self.consumers[id.0 as usize];
        if ordered {
            consumer.newest_received = message.0 as u8;
        }
        match mode {
            _ if consumer.listening => consumer.in_hand |= it,
            SessionMode::Auto => {
                self.acknowledged |= it;
                self.note_last_consumed(id, it);
            }
            SessionMode::DupsOk => {}
            SessionMode::Client | SessionMode::Transacted => consumer.in_hand |= it,
        }
    }

    pub(super) fn time_out(&mut self, id: ConsumerId) {
        let consumer = self.consumers[id.0 as usize];
        let here = all_in(consumer.source.into());
        let due = self.due & here;
        if self.has_reported(id) {
            return;
        } else if !consumer.open || !self.is_started(id) {
            return self.witness(SilenceWhileStopped, consumer.open && due != 0);
        }
        let others = || {
            let others = (0..).zip(self.consumers).filter(|(number, _)| *number != id.0);
            others.map(|(_, it)| it).filter(|it| it.session != 0 && it.source == consumer.source)
        };
        let sole = !others().any(|it| self.is_live(&it) || it.in_hand != 0);
        let rival_holds = others().any(|it| it.in_hand != 0);
        let other_closed = others().any(|it| self.sessions[usize::from(it.session)].closed);

        self.check(NoLoss, !sole || due == 0);
        self.check(ResumesDelivery, !self.has_reconnected(id.into()) || !sole || due == 0);
        self.check(AtomicTransactions, !sole || due & self.committed_together == 0);
        self.witness(NoLoss, sole && self.redelivered);
        self.witness(NoDuplicate, other_closed && self.acknowledged & here & self.seen != 0);
        self.witness(ExclusiveDelivery, rival_holds);
        self.miss_beside_branch(here, sole);
        if sole {
            self.miss_after_failure(here);
        }
    }
}
