//! Upsets, which strike between two calls of any operation. Left alone, an operation keeps to its
//! own part of JMS. This is where a selector meets a rollback, or a temporary queue a stop.

use super::Generator;
use jms_model::vocabulary::*;

/// A mix gives its odds of an upset out of this many.
const SEAMS: usize = 12;

/// A call after which an upset has something to catch.
#[derive(Clone, Copy)]
pub enum Seam {
    Opened(ConsumerId),
    Received(ConsumerId),
    Sent(ProducerId),
}

impl Seam {
    pub fn after(call: &Call) -> Option<Self> {
        match (call, call.creates()) {
            (_, Some(Object::Consumer(consumer))) => Some(Self::Opened(consumer)),
            (&Call::Receive { consumer, .. }, _) => Some(Self::Received(consumer)),
            (Call::Send(sending), _) => Some(Self::Sent(sending.producer)),
            _ => None,
        }
    }
}

impl Generator<'_, '_> {
    pub(super) fn now_and_then_upset(&mut self, seam: Seam) {
        let is_calm =
            || self.state().holders().next().is_none() && self.state().pending().next().is_none();
        if self.mix.upsets > 0 && is_calm() && self.dice.below(SEAMS) < self.mix.upsets {
            // An upset's own calls have none.
            let odds = std::mem::take(&mut self.mix.upsets);
            self.upset(seam);
            self.mix.upsets = odds;
        }
    }

    /// Afterwards the operation can go on as if nothing had happened.
    fn upset(&mut self, seam: Seam) -> Option<()> {
        let session = match seam {
            Seam::Opened(it) | Seam::Received(it) => self.state().session_behind(it),
            Seam::Sent(it) => self.state().session_of_producer(it),
        };
        let connection = self.connection_of(session);
        let comes_back = self.reconnects() && self.state().is_fragile(connection);
        let (cuts, has_work) = (comes_back && self.dice.one_in(2), self.state().has_work(session));
        let stops = self.state().is_started(connection)
            && !matches!(seam, Seam::Sent(_))
            && self.dice.one_in(4);
        if stops {
            self.call_blocking(Call::Stop { connection })?;
        }
        match seam {
            _ if cuts => self.call(Call::Cut { connection, before_reply: false }),
            Seam::Received(_) if has_work => self.call_blocking(self.undoing(session)),
            Seam::Sent(_) if has_work && self.dice.one_in(3) => {
                self.call_blocking(self.undoing(session))
            }
            Seam::Sent(_) => self.commit_if_transacted(session),
            _ => None,
        };
        match seam {
            Seam::Received(consumer) => self.receive_on(consumer, 1),
            _ => stops.then(|| self.call(Call::Start { connection }))?,
        }
    }
}
