//! A client that reconnects. Its scope has one transacted session, one AUTO session and one cut.

use super::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ReconnectFacts {
    /// A call has failed since the cut.
    reported: bool,
    /// The AUTO session's receipts, of which one may come again, and whether one has.
    repeatable: Copies,
    has_repeated: bool,
    /// The open transaction's receipts that went to a rival.
    forfeited: Copies,
    /// What was sent before the cut, and was neither committed then nor rolled back since.
    uncommitted_at_cut: Copies,
    committed_across_cut: Copies,
}

impl ReconnectFacts {
    pub fn sets(&mut self) -> [&mut Copies; 4] {
        let Self { repeatable, forfeited, uncommitted_at_cut, committed_across_cut, .. } = self;
        [repeatable, forfeited, uncommitted_at_cut, committed_across_cut]
    }
}

impl History {
    pub(super) fn has_reconnected(&self, object: Object) -> bool {
        self.reconnect.is_some() && self.connections[self.connection_behind(object)].broken
    }

    pub(super) fn has_reported(&self, consumer: ConsumerId) -> bool {
        self.has_reconnected(consumer.into()) && self.reconnect.is_some_and(|it| it.reported)
    }

    /// The connection has just been cut.
    pub(super) fn reconnect(&mut self) {
        let sends = (1..NAMES).flat_map(|it| self.uncommitted(it)).map(|it| self.copies_of(it));
        let uncommitted = sends.sum();
        if let Some(facts) = &mut self.reconnect {
            (facts.uncommitted_at_cut, self.closed_or_recovered) = (uncommitted, true);
        }
        self.note_repeatable();
    }

    pub(super) fn note_repeatable(&mut self) {
        let Some(facts) = self.reconnect.as_mut().filter(|_| self.connections[1].broken) else {
            return;
        };
        for bit in self.failure.last_consumed.iter_mut().filter_map(Option::take) {
            facts.repeatable |= Copies::from(!facts.has_repeated) << bit;
        }
    }

    /// What the failure may have given back comes again.
    pub(super) fn arrive_after_reconnect(&mut self, id: ConsumerId, it: Copies) {
        let Some(mut facts) = self.reconnect else { return };
        if facts.repeatable & it != 0 {
            (facts.repeatable, facts.has_repeated) = (0, true);
            self.acknowledged &= !it;
        }
        let holder = (0..NAMES).find(|&holder| self.consumers[holder].in_hand & it != 0);
        if let Some(holder) =
            holder.filter(|&it| self.has_reconnected(ConsumerId(it as u32).into()))
        {
            let is_own = holder == id.0 as usize;
            self.consumers[holder].in_hand &= !it;
            facts.forfeited |= if is_own { 0 } else { it };
            self.witness(ResumesDelivery, is_own);
        }
        self.witness(WholeCommitAfterReconnect, facts.committed_across_cut & it != 0);
        facts.committed_across_cut &= !it;
        self.reconnect = Some(facts);
    }

    pub(super) fn commit_after_reconnect(&mut self) {
        let Some(facts) = &mut self.reconnect else { return };
        let forfeited = std::mem::take(&mut facts.forfeited);
        facts.committed_across_cut |= std::mem::take(&mut facts.uncommitted_at_cut);
        let with_rival = self.acknowledged | self.consumers[3].in_hand;
        self.check(WholeCommitAfterReconnect, forfeited & with_rival == 0);
        self.acknowledged |= forfeited;
        self.due &= !forfeited;
    }

    pub(super) fn undo_after_reconnect(&mut self) {
        self.reconnect.iter_mut().for_each(|it| (it.forfeited, it.uncommitted_at_cut) = (0, 0));
    }

    pub(super) fn fail_after_reconnect(&mut self, call: &Call) {
        let Some(facts) = &mut self.reconnect else { return };
        facts.reported = true;
        // An AUTO session may have acknowledged a message that it never gave.
        if let Call::Receive { consumer, .. } = *call
            && self.mode(self.session_of(consumer)) == SessionMode::Auto
        {
            let here = all_in(self.consumers[consumer.0 as usize].source.into());
            self.due &= !here;
            self.failure.sends &= !here;
        }
    }
}
