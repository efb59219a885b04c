//! Flow control. A provider grants credit for a window of bytes, and must give it back whatever
//! becomes of a message. Credit that it forgets shows only once a whole window has gone that way.

use super::Generator;
use super::mutation::{SHORT_LIFE, enlarge};
use jms_model::Expectation;
use jms_model::vocabulary::*;
use strum::VariantArray;

/// In bytes, as is common for a consumer's buffer and a producer's credit.
pub(super) const WINDOW: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
enum Fate {
    Expired,
    /// They are received, and then recovered or rolled back.
    Undone,
    /// Their sends are rolled back.
    Withdrawn,
    /// A rival closes while it may have them in its buffer.
    Abandoned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flood {
    fate: Fate,
    listens: bool,
}

impl Flood {
    pub const KINDS: usize = 2 * Fate::VARIANTS.len();

    /// The kinds take turns.
    pub fn nth(number: usize) -> Self {
        Self { fate: Fate::VARIANTS[number % Self::KINDS / 2], listens: number % 2 == 1 }
    }
}

impl Generator<'_, '_> {
    pub(super) fn any_flood(&mut self) -> Option<()> {
        let number = self.dice.below(Flood::KINDS);
        self.flood(Flood::nth(number))
    }

    /// More than a window of messages meets one fate, and then one more has to arrive.
    pub(super) fn flood(&mut self, Flood { fate, listens }: Flood) -> Option<()> {
        use Fate::*;
        let source = self.dice.pick(&self.mix.sources).filter(|_| !self.hurried)?;
        let consumer = self.consumer_of(source, None)?;
        let destination = self.state().read_by(consumer)?;
        if listens {
            self.keep_listener_busy(consumer)?;
        }
        let rival = if fate == Abandoned { Some(self.rival_of(consumer)?) } else { None };
        let sender = match fate {
            Withdrawn => self.session_that_is(true),
            _ => self.some_session(None),
        }?;
        let producer = self.producer_on(sender, Some(destination))?;

        let (parts, is_text) = (self.dice.among(&[2, 4]), self.dice.one_in(2));
        for _ in 0..=parts {
            let mut sending = self.sending(producer, None);
            enlarge(&mut sending, WINDOW / parts, is_text, &mut self.dice);
            sending.time_to_live = (fate == Expired).then_some(SHORT_LIFE);
            self.call(Call::Send(sending))?;
        }
        match fate {
            Withdrawn => self.call_beside_listener(Call::Rollback { session: sender }),
            _ => self.commit_by(Self::call_beside_listener, sender),
        }?;
        let session = self.state().session_behind(consumer);
        match fate {
            Expired => self.call(Call::Pause { wait: 2 * SHORT_LIFE })?,
            Undone if listens => {
                for _ in 0..=parts {
                    self.call(Call::Return { session, throws: false })?;
                    self.call(Call::Await { wait: 0 })?;
                }
                self.within(session, self.undoing(session))?;
            }
            Undone => {
                self.receive_on(consumer, parts + 1)?;
                self.call_blocking(self.undoing(session))?;
            }
            _ => rival.into_iter().try_for_each(|it| self.call_beside_listener(Call::close(it)))?,
        }

        self.send_with(producer, None)?;
        self.commit_by(Self::call_beside_listener, sender)?;
        // A listener that threw or closed anything would get fresh credit by that.
        self.run.flush(Expectation::Owed);
        if listens { Some(()) } else { self.receive_on(consumer, parts + 2) }
    }

    /// The listener stays busy, unless the call has to wait for it.
    fn call_beside_listener(&mut self, call: Call) -> Option<()> {
        if self.run.admits(&call).is_ok() { self.call(call) } else { self.call_blocking(call) }
    }

    /// Whatever comes next waits in the client's buffer.
    fn keep_listener_busy(&mut self, consumer: ConsumerId) -> Option<()> {
        let connection = self.connection_of(consumer);
        self.feed(self.state().read_by(consumer)?, 1, |_, _| {})?;
        self.call(Call::SetListener { consumer, remove: false })?;
        self.ensure_started(connection)?;
        self.call(Call::Await { wait: 0 })
    }
}
