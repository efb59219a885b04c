//! Priority, expiry and delivery delay.

use super::Generator;
use jms_model::millis;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    fn tolerance(&self) -> u64 {
        millis(self.run.context().assumptions().clock_tolerance)
    }

    /// Often one that some consumer reads, and otherwise a queue that nothing reads yet.
    fn timed_destination(&mut self) -> Option<Destination> {
        if self.dice.one_in(2) && self.mix.api != Api::Topic {
            return Some(QueueId(3).into());
        }
        let consumer = self.some_consumer()?;
        self.state().read_by(consumer)
    }

    pub(super) fn prioritise(&mut self) -> Option<()> {
        let destination = self.timed_destination()?;
        self.feed(destination, 4, |generator, sending| {
            sending.priority = Some(generator.dice.below(10) as u8)
        })
    }

    pub(super) fn expire(&mut self) -> Option<()> {
        let (destination, short) = (self.timed_destination()?, 2 * self.tolerance() + 1);
        self.feed(destination, 3, |generator, sending| {
            sending.time_to_live =
                generator.dice.pick(&[1, short, short, 0, super::messages::AN_HOUR]);
            sending.content = generator.dice.one_in(2).then(Box::default);
        })?;
        if self.dice.one_in(3) {
            self.receive();
        }
        let long = (!self.hurried && self.dice.one_in(4))
            .then(|| millis(self.run.context().assumptions().expiry_tolerance));
        self.call(Call::Pause { wait: 2 * short + long.unwrap_or(0) })
    }

    pub(super) fn feed_with_delay(&mut self, destination: Destination) -> Option<()> {
        let session = self.some_session(None)?;
        let producer = self.producer_on(session, Some(destination))?;
        let delay = 300 + 8 * self.tolerance();
        for _ in 0..self.burst() {
            let set = Setting::DeliveryDelay(self.dice.pick(&[delay, delay, delay / 2, 0])?);
            self.call(Call::Configure { producer, set })?;
            let mut sending = self.sending(producer, None);
            sending.content.get_or_insert_default();
            self.call(Call::Send(sending))?;
        }
        self.commit_if_transacted(session)?;
        // Its successor must begin with the defaults.
        self.call(Call::close(producer));
        let producer =
            self.dice.one_in(3).then(|| self.producer_on(session, Some(destination)))??;
        self.call(Call::GetSettings { producer })
    }

    pub(super) fn delay(&mut self) -> Option<()> {
        let consumer = self.has_jms2().then(|| self.some_consumer())??;
        let destination = self.state().read_by(consumer)?;
        self.feed_with_delay(destination);
        if self.dice.one_in(2) {
            let session = self.some_session(None)?;
            self.consume(session, destination, None);
        }
        self.receive_on(consumer, 3)
    }
}
