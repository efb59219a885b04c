//! Acknowledging, committing and undoing.

use super::*;

impl History {
    pub(super) fn in_hand(&self) -> Copies {
        self.consumers.iter().fold(0, |all, consumer| all | consumer.in_hand)
    }

    pub(super) fn empty_hands(&mut self, session: usize) -> Copies {
        let own = self.consumers.iter_mut().filter(|it| usize::from(it.session) == session);
        own.fold(0, |all, consumer| all | std::mem::take(&mut consumer.in_hand))
    }

    pub(super) fn acknowledge(&mut self, session: usize) {
        if self.mode(session) == SessionMode::Client {
            self.acknowledged |= self.empty_hands(session);
            self.due &= !self.sessions[session].recovered;
        }
    }

    pub(super) fn commit(&mut self, session: usize) {
        let received = self.empty_hands(session);
        self.acknowledged |= received;
        for message in self.uncommitted(session) {
            let sent = self.route(message);
            if received != 0 {
                self.committed_together |= sent | received;
            }
        }
    }

    pub(super) fn undo(&mut self, session: usize) {
        self.closed_or_recovered = true;
        if self.mode(session) == SessionMode::Transacted {
            self.undo_after_reconnect();
        }
        let reliable = all_in(0) | all_in(1) | all_in(DURABLE);
        let returned = self.empty_hands(session) & reliable;
        self.due |= self.persistent(returned);
        self.sessions[session].recovered |= returned;
        for message in self.uncommitted(session) {
            self.sends[message.0 as usize] =
                SendFacts { rolled_back: true, ..SendFacts::default() };
        }
    }
}
