//! What a delivered message holds, and the application's copy of it (sections 3.9 to 3.12).

use super::provenance::when;
use super::state::Consumer;
use super::store::MessageCopy;
use super::{Allowed, Breach, Severity, State, Symptom, Turn};
use crate::message_object::{Mismatch, differences};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};

/// The content with its body spelt out.
pub(super) fn with_body(mut content: Content, id: MessageId) -> Content {
    content.body.get_or_insert_with(|| Body::Text(Value::string(id.to_string())));
    content
}

impl From<Mismatch> for Breach {
    fn from(mismatch: Mismatch) -> Self {
        let breach =
            Self::new(mismatch.rule, mismatch.symptom, *mismatch.allowed).also(mismatch.also);
        if mismatch.contested { breach.at_most(Severity::Note) } else { breach }
    }
}

impl State {
    /// What the message holds, unless that is not known.
    pub(super) fn content_of(&self, id: MessageId) -> Option<Content> {
        match &self[id].detail {
            Some(detail) => detail.content.clone(),
            None => Some(with_body(Content::default(), id)),
        }
    }
}

impl Turn<'_> {
    /// Judges what a delivery holds, and says whether its content is as sent.
    pub(super) fn check_content(&mut self, copy: &MessageCopy, delivery: &Delivery) -> bool {
        let (id, sent) = (copy.message, *self.state[copy.message].sent);
        let detail = self.state[id].detail.clone();
        let supplied = detail.as_ref().map(|it| it.content_rules).unwrap_or_default();
        let shared = copy.story.promise.circumstances & TOPIC_002;
        let circumstances = if copy.seen { ACK_015.into() } else { supplied | shared };
        if let Some(headers) = &delivery.headers {
            self.check_received_headers(id, headers, circumstances & (ACK_015 | MSG_012 | MSG_014));
        }
        if delivery.unreadable.is_some() {
            let breach = Breach::new(BODY_001, Symptom::Unreadable, Allowed::AsSent(id));
            self.report_and_end(breach.because(sent, id));
            return false;
        }
        let expected = detail.as_ref().and_then(|it| it.content.as_ref());
        let breach = match (&delivery.content, expected, &delivery.text) {
            (Some(received), Some(expected), _) => {
                let mut received = with_body((**received).clone(), id);
                // A foreign message's JMSReplyTo may be dropped.
                if supplied.contains(MSG_014) {
                    received.reply_to = received.reply_to.or(expected.reply_to);
                }
                match differences(expected, &received) {
                    Ok(rules) => {
                        self.exercise(rules | supplied);
                        return true;
                    }
                    Err(mismatch) => Breach::from(mismatch),
                }
            }
            (None, _, Some(text)) if *text != id.to_string() => {
                Breach::new(BODY_001, Symptom::BodyChanged(BodyKind::Text), Allowed::AsSent(id))
            }
            (content, ..) => {
                self.exercise(when(delivery.text.is_some(), BODY_001));
                return content.is_none();
            }
        };
        self.report(breach.amid(circumstances).because(sent, id));
        false
    }

    pub(super) fn read(&mut self, id: ConsumerId) {
        let received = (*self.state[id].last_received).clone();
        let Some(received) = received.filter(|it| it.intact) else { return };
        let rule = self.usable_under(id, BODY_001);
        let Outcome::Received(read) = self.outcome else {
            self.returned(self.usable_under(id, API_003));
            return;
        };
        let text =
            if received.overwritten { "overwritten".into() } else { received.message.to_string() };
        let same_content = match (&received.content, &read.content) {
            (Some(before), Some(now)) => before.body == now.body,
            _ => true,
        };
        let same_text = read.text.as_ref().is_none_or(|it| *it == text);
        if read.message == Some(received.message) && same_text && same_content {
            self.exercise(when(rule == CONN_014, rule));
        } else {
            let allowed = Allowed::AsLeft(received.message);
            let breach = Breach::new(rule, Symptom::ChangedInHand, allowed);
            self.report(breach.because(received.event, received.message));
        }
    }

    pub(super) fn overwrite(&mut self, id: ConsumerId) {
        let rule = self.usable_under(id, BODY_003);
        if !self.returned(rule) {
            return;
        }
        self.exercise(when(rule == CONN_014, rule));
        let Consumer { last_received, .. } = &mut self.state[id];
        let Some(received) = last_received.as_mut() else { return };
        received.overwritten = true;
        // A bytes or stream body cannot be read once it is cleared.
        received.out_of_reach |= received.content.is_some();
        let message = received.message;
        self.note_tampering(id, message);
    }

    /// The application changed its copy, which a redelivery must not show.
    pub(super) fn note_tampering(&mut self, id: ConsumerId, message: MessageId) {
        let session = self.state[id].session;
        let mut unsettled = self.state[session].unsettled.iter_mut().rev();
        if let Some(receipt) = unsettled.find(|it| it.consumer == id && it.copy.message == message)
        {
            receipt.copy.story.on_trial |= ACK_015;
        }
    }

    fn usable_under(&self, id: ConsumerId, while_open: Rule) -> Rule {
        if self.state[self.state[id].session].closed.is_some() { CONN_014 } else { while_open }
    }
}
