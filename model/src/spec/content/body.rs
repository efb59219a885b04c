//! What a delivered message holds, and the application's copy of it (sections 3.9 to 3.12).

use super::*;
use crate::spec::message_object::{Mismatch, differences};
use std::borrow::Cow;

impl From<Mismatch> for Deviation {
    fn from(Mismatch { rule, also, symptom, seen, allowed, contested, .. }: Mismatch) -> Self {
        Self { seen, ..Self::new(rule, symptom, *allowed) }.also(also).contested_if(contested)
    }
}

impl Turn<'_> {
    /// Judges what a delivery holds, and says whether its content is known to be as sent.
    pub fn check_content(&mut self, id: MessageId, delivery: &Delivery) -> bool {
        if let Some(headers) = &delivery.headers {
            self.check_received_headers(id, headers);
        }
        let changed = |symptom| Deviation::new(BODY_001, symptom, Allowed::AsSent(id));
        if delivery.unreadable.is_some() {
            self.report_and_end(changed(Symptom::Unreadable));
            return false;
        }
        let detail = self.state[id].detail.as_deref();
        let expected = detail.and_then(|it| it.content.as_ref());
        let is_whole = expected.is_none_or(|it| it.body.is_some());
        let compared = match (&delivery.content, expected, &delivery.text) {
            (Some(received), Some(expected), _) => {
                let mut received = match received.body {
                    Some(_) => Cow::Borrowed(&**received),
                    None => Cow::Owned(with_body((**received).clone(), id)),
                };
                // A foreign message's JMSReplyTo may be dropped.
                if detail.is_some_and(|it| it.foreign) {
                    received.to_mut().reply_to = received.reply_to.or(expected.reply_to);
                }
                differences(expected, &received).map_err(Deviation::from)
            }
            (None, _, Some(text)) if *text != id.to_string() => {
                Err(changed(Symptom::BodyChanged(BodyKind::Text)))
            }
            (content, _, text) => {
                self.kept(when(text.is_some(), BODY_001));
                return content.is_none();
            }
        };
        let intact = compared.is_ok() && is_whole;
        match compared {
            Ok(rules) => {
                self.kept(rules);
                self.tell(Effect::ArrivedIntact(id));
            }
            Err(deviation) => self.report(deviation),
        }
        intact
    }

    pub fn read(&mut self, id: ConsumerId) {
        let Some(received) = self.state[id].last_received.clone().filter(|it| it.intact) else {
            return;
        };
        let Outcome::Received(read) = self.outcome else {
            self.must_return(self.usable_under(id, API_003));
            return;
        };
        let (rule, message) = (self.usable_under(id, BODY_001), received.message);
        let text = if received.overwritten { "overwritten".into() } else { message.to_string() };
        let contents = received.content.as_ref().zip(read.content.as_ref());
        if read.message == Some(message)
            && read.text.as_ref().is_none_or(|it| *it == text)
            && contents.is_none_or(|(before, now)| before.body == now.body)
        {
            self.kept(when(rule == CONN_014, rule));
        } else {
            self.report(Deviation::new(rule, Symptom::ChangedInHand, Allowed::AsLeft(message)));
        }
    }

    pub fn overwrite(&mut self, id: ConsumerId) {
        if !self.must_return(self.usable_under(id, BODY_003)) {
            return;
        }
        let Some(received) = &mut self.state[id].last_received else { return };
        received.overwritten = true;
        // A bytes or stream body cannot be read once it is cleared.
        received.out_of_reach |= received.content.is_some();
        let message = received.message;
        self.tell(Effect::Altered(id, message));
    }

    /// A message stays usable after its session closes.
    fn usable_under(&self, id: ConsumerId, while_open: Rule) -> Rule {
        if self.state.is_closed(self.state[id].session) { CONN_014 } else { while_open }
    }
}
