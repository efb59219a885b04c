//! Sends, and the copies that they give.

use super::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct SendFacts {
    pub producer: u8,
    pub destination: Option<Destination>,
    pub uncommitted: bool,
    pub rolled_back: bool,
    pub non_persistent: bool,
    /// The subscriptions that existed all the time from the send to its commit.
    pub sure_of: Copies,
}

impl History {
    /// The copies that a message would give if it were routed now.
    pub(super) fn copies_of(&self, message: MessageId) -> Copies {
        match self.sends[message.0 as usize].destination {
            Some(Destination::Queue(queue)) => copy(queue.0 - 1, message),
            Some(Destination::Topic(topic)) => (0..)
                .zip(self.topics)
                .filter(|(_, subscribed)| *subscribed == Some(topic))
                .map(|(source, _)| copy(source, message))
                .sum(),
            _ => 0,
        }
    }

    /// Those of the copies that no provider may drop.
    pub(super) fn persistent(&self, copies: Copies) -> Copies {
        let in_every_source = |message: u32| 0x0101_0101_0101_0101 << message;
        let others = (0..).zip(&self.sends).filter(|(_, send)| send.non_persistent);
        copies & !others.map(|(message, _)| in_every_source(message)).sum::<Copies>()
    }

    pub(super) fn send(&mut self, sending: &Sending) {
        let Sending { producer, message, non_persistent, .. } = *sending;
        let (session, destination) = self.producers[producer.0 as usize];
        self.sends[message.0 as usize] = SendFacts {
            producer: producer.0 as u8,
            destination: destination.or(sending.destination),
            uncommitted: true,
            non_persistent,
            ..SendFacts::default()
        };
        self.sends[message.0 as usize].sure_of = self.persistent(self.copies_of(message));
        if self.mode(session.into()) != SessionMode::Transacted {
            self.route(message);
        }
    }

    pub(super) fn route(&mut self, message: MessageId) -> Copies {
        let copies = self.copies_of(message);
        let send = &mut self.sends[message.0 as usize];
        send.uncommitted = false;
        self.due |= std::mem::take(&mut send.sure_of);
        self.routed |= copies;
        if !self.is_read(DURABLE) {
            self.routed_while_inactive |= copies & all_in(DURABLE);
        }
        copies
    }

    pub(super) fn uncommitted(&self, session: usize) -> Vec<MessageId> {
        let of_session =
            |send: &SendFacts| usize::from(self.producers[usize::from(send.producer)].0) == session;
        let sends = (0..).zip(&self.sends).filter(|(_, send)| send.uncommitted && of_session(send));
        sends.map(|(number, _)| MessageId(number)).collect()
    }
}
