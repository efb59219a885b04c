//! Upsets, which strike between two calls of any operation. Left alone, an operation keeps to its
//! own part of JMS. This is where a selector meets a rollback, or a temporary queue a stop.

use super::Generator;
use jms_model::vocabulary::*;
use std::mem::take;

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

    pub fn object(self) -> Object {
        match self {
            Self::Opened(it) | Self::Received(it) => it.into(),
            Self::Sent(it) => it.into(),
        }
    }
}

impl Generator<'_, '_> {
    pub(super) fn now_and_then_digress(&mut self, seam: Seam) {
        if self.state().holders().next().is_some() || self.state().pending().next().is_some() {
            return;
        }
        // Their own calls have no digressions.
        let (upsets, asides) = (take(&mut self.mix.upsets), take(&mut self.mix.asides));
        if self.dice.by_twelfths(asides) {
            self.aside(seam);
        }
        if self.dice.by_twelfths(upsets) {
            self.upset(seam);
        }
        (self.mix.upsets, self.mix.asides) = (upsets, asides);
    }

    pub(super) fn session_at(&self, seam: Seam) -> SessionId {
        match seam {
            Seam::Opened(it) | Seam::Received(it) => self.state().session_behind(it),
            Seam::Sent(it) => self.state().session_of_producer(it),
        }
    }

    /// Afterwards the operation can go on as if nothing had happened.
    fn upset(&mut self, seam: Seam) -> Option<()> {
        let session = self.session_at(seam);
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
            Seam::Opened(consumer) => self.rival_of(consumer).and_then(|rival| {
                self.dice.one_in(2).then(|| self.call_blocking(Call::close(rival)))?
            }),
            Seam::Received(_) => None,
        };
        match seam {
            Seam::Received(consumer) => self.receive_on(consumer, 1),
            _ => stops.then(|| self.call(Call::Start { connection }))?,
        }
    }
}
