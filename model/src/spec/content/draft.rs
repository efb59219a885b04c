//! Message objects in the application's hands. [`MessageObject`] judges their methods.

use super::*;
use crate::spec::message_object::MessageObject;

impl Turn<'_> {
    pub fn create_message(&mut self, session: SessionId, id: DraftId, kind: BodyKind) {
        if self.must_return(API_003) {
            let object = Some(MessageObject::new(kind));
            self.state
                .drafts
                .insert(id, Draft { object, session, received: None, last_sent: None });
        }
    }

    pub fn keep(&mut self, consumer: ConsumerId, id: DraftId) {
        let session = self.state[consumer].session;
        let Some(received) = &mut self.state[consumer].last_received else { return };
        received.out_of_reach = true;
        let Received { message, intact, content, headers, .. } = (**received).clone();
        let content =
            content.map(|it| with_body(*it, message)).or_else(|| self.state.content_of(message));
        let object =
            content.filter(|_| intact).map(|it| MessageObject::received(&it, headers.as_deref()));
        let received = Some((consumer, message));
        self.state.drafts.insert(id, Draft { object, session, received, last_sent: None });
    }

    pub fn access(&mut self, id: DraftId, access: &Access) {
        let Draft { session, received, last_sent, .. } = self.state[id];
        let Some(object) = &mut self.state[id].object else { return };
        let before = object.clone();
        let judged = object.judge(access, self.outcome, self.context.jms);
        let changed = *object != before;
        match judged {
            Ok(rules) => self.kept(rules | when(self.state.is_closed(session), CONN_014)),
            Err(mismatch) => {
                self.state[id].object.take_if(|_| !mismatch.state_known);
                self.report(Deviation::from(mismatch).about(received.map(|it| it.1).or(last_sent)));
            }
        }
        if let Some((consumer, message)) = received.filter(|_| changed) {
            self.tell(Effect::Altered(consumer, message));
        }
        if let Some(sent) = last_sent.filter(|_| changed) {
            self.tell(Effect::Reused(sent));
        }
    }
}
