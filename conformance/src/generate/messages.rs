//! What messages hold, how producers are set, and calls on message objects.

use super::accesses::accesses;
use super::contents::content;
use super::{Generator, Theme};
use jms_model::vocabulary::*;
use strum::VariantArray;

/// Long enough that nothing expires during a trace.
pub(super) const AN_HOUR: u64 = 3_600_000;

impl Generator<'_, '_> {
    /// A send of the kind that the trace is about.
    pub(super) fn sending(
        &mut self,
        producer: ProducerId,
        destination: Option<Destination>,
    ) -> Sending {
        let mut sending =
            Sending { destination, ..Sending::new(producer, self.state().next_message()) };
        sending.non_persistent = self.dice.below(4) < self.mix.non_persistent;
        if self.has(Theme::Callbacks) && self.has_jms2() && self.dice.one_in(3) {
            sending.callback = Some(Callback::Returns);
        }
        if let Some(selection) = &self.selection {
            sending.content = self.dice.pick(&selection.contents).map(Box::new);
        } else if self.has(Theme::Content) {
            self.describe(&mut sending);
        }
        let varies =
            self.has(Theme::Content) || self.has(Theme::Selectors) || self.has(Theme::Timing);
        if varies && self.dice.one_in(4) {
            sending.priority = Some(self.dice.below(10) as u8);
            sending.time_to_live = self.dice.one_in(3).then_some(AN_HOUR);
        }
        sending
    }

    pub(super) fn describe(&mut self, sending: &mut Sending) {
        let mut content = self.dice.draw(content());
        content.reply_to = self.dice.one_in(3).then(|| self.destination());
        sending.content = Some(Box::new(content));
        sending.foreign = self.dice.one_in(8);
    }

    pub(super) fn configure(&mut self) -> Option<()> {
        let producer =
            if self.dice.one_in(3) { self.new_producer() } else { self.some_producer() }?;
        for _ in 0..self.dice.below(3) {
            let (on, priority) = (!self.dice.one_in(4), self.dice.below(10) as i32);
            let set = self.dice.pick(&[
                Setting::NonPersistent(on),
                Setting::Priority(priority),
                Setting::TimeToLive(if on { AN_HOUR } else { 0 }),
                Setting::DisableId(on),
                Setting::DisableTimestamp(on),
            ])?;
            self.call(Call::Configure { producer, set })?;
        }
        let destination = self.destination_for(producer);
        self.send_with(producer, destination);
        self.call(Call::GetSettings { producer })
    }

    fn handle_draft(
        &mut self,
        draft: DraftId,
        kind: BodyKind,
        received: Option<&Content>,
        most: usize,
    ) {
        for access in self.dice.draw(accesses(kind, received)).into_iter().take(most) {
            self.call(Call::Access { draft, access: Box::new(access) });
        }
    }

    fn send_draft(&mut self, draft: DraftId, stamp: Option<Content>) -> Option<()> {
        let producer = self.some_producer()?;
        let destination = self.destination_for(producer);
        let sending = Sending::new(producer, self.state().next_message());
        self.call(Call::Send(Sending {
            destination,
            draft: Some(draft),
            stamp: stamp.map(Box::new),
            ..sending
        }))
    }

    /// Now and then reads the message's mark on both sides of the send.
    fn send_draft_and_look(&mut self, draft: DraftId) -> Option<()> {
        let access = Box::new(Access::GetHeader { header: Header::Redelivered });
        let look = self.dice.one_in(4).then_some(Call::Access { draft, access });
        look.clone().map(|it| self.call(it));
        self.send_draft(draft, None)?;
        look.map_or(Some(()), |it| self.call(it))
    }

    pub(super) fn compose(&mut self) -> Option<()> {
        let (session, draft) = (self.some_session(None)?, self.state().next_draft());
        let kind = self.dice.pick(BodyKind::VARIANTS)?;
        self.call(Call::CreateMessage { session, draft, kind })?;
        self.handle_draft(draft, kind, None, usize::MAX);
        for _ in 0..self.dice.pick(&[0, 0, 1, 2])? {
            self.send_draft_and_look(draft)?;
            self.handle_draft(draft, kind, None, 4);
        }
        Some(())
    }

    /// Sends the content, and receives until it comes.
    fn obtain(&mut self, content: Content) -> Option<ConsumerId> {
        let consumer = self.some_consumer()?;
        let described = Box::new(content);
        self.feed(self.state().read_by(consumer)?, 1, |_, sending| {
            sending.content = Some(described.clone())
        })?;
        self.receive_on(consumer, 8);
        Some(consumer)
    }

    fn keep_last(&mut self, consumer: ConsumerId) -> Option<(DraftId, Content)> {
        let (draft, content) =
            (self.state().next_draft(), self.state().last_received(consumer)?.1?);
        self.call(Call::Keep { consumer, draft })?;
        Some((draft, content))
    }

    pub(super) fn dissect(&mut self) -> Option<()> {
        let content = self.dice.draw(content());
        let consumer = self.obtain(content)?;
        self.dissect_last(consumer)
    }

    pub(super) fn dissect_last(&mut self, consumer: ConsumerId) -> Option<()> {
        let (draft, content) = self.keep_last(consumer)?;
        self.handle_draft(draft, content.body.as_ref()?.kind(), Some(&content), usize::MAX);
        self.dice.one_in(4).then(|| self.send_draft_and_look(draft))?
    }

    /// Uses what only `JMSContext`, `JMSProducer` and `JMSConsumer` have.
    pub(super) fn use_context(&mut self, session: SessionId) -> Option<()> {
        let mut content = self.dice.draw(content());
        let mut stamp = Content { body: None, ..self.dice.draw(super::contents::content()) };
        stamp.properties.retain(|name, _| !name.starts_with("JMSX"));
        let choice = self.dice.below(11);
        match choice {
            8 | 9 => return self.handle_stamp(session),
            10 => {
                return self.producer_on(session, Some(QueueId(4).into())).and_then(|_| self.get());
            }
            0 => {
                return self
                    .dice
                    .pick(&[true, false])
                    .and_then(|on| self.call(Call::SetAutoStart { session, on }));
            }
            1 => {
                let (draft, _) = self.obtain(content).and_then(|it| self.keep_last(it))?;
                return self.send_draft(draft, Some(stamp));
            }
            2 => return self.call(Call::GetMode { session }),
            // The stamp must win where both have a property.
            3 => content
                .properties
                .extend(stamp.properties.keys().map(|name| (name.clone(), Value::string("own")))),
            _ => {}
        }
        // A fresh subscription or a queue of its own, so that only this message is due.
        let destination = self.dice.pick(&[QueueId(4).into(), TopicId(4).into()])?;
        let (consumer, producer) = (
            self.consume(session, destination, None)?,
            self.producer_on(session, Some(destination))?,
        );
        let mut sending = Sending::new(producer, self.state().next_message());
        (sending.content, sending.stamp) =
            (Some(Box::new(content)), (choice == 3).then(|| Box::new(stamp)));
        let body_only =
            Call::Send(Sending { body_only: matches!(choice, 4 | 5), ..sending.clone() });
        self.call(if self.run.admits(&body_only).is_ok() {
            body_only
        } else {
            Call::Send(sending)
        })?;
        self.commit_if_transacted(session)?;
        if choice > 4 {
            let class = self.dice.pick(BodyClass::VARIANTS)?;
            let untimed =
                self.dice.pick(&[None, None, Some(Untimed::NoWait), Some(Untimed::ForEver)])?;
            self.call(Call::ReceiveBody { consumer, class, wait: 0, untimed });
            self.call(Call::Receive { consumer, wait: 0 });
        }
        self.receive_on(consumer, 1);
        self.call(Call::close(consumer))
    }
}
