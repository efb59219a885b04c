//! Message objects in the application's hands. [`MessageObject`] judges their methods.

use super::content::with_body;
use super::provenance::{Aside, Deed, when};
use super::{Breach, Turn};
use crate::message_object::MessageObject;
use crate::vocabulary::*;
use jms_specs::Rule::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Draft {
    /// Absent once nobody can say what it holds.
    pub(super) object: Option<MessageObject>,
    pub(super) session: SessionId,
    pub(super) received: Option<(ConsumerId, MessageId)>,
    pub(super) last_sent: Option<MessageId>,
    made: Aside<Deed>,
}

impl Turn<'_> {
    pub(super) fn create_message(&mut self, session: SessionId, id: DraftId, kind: BodyKind) {
        if self.returned(API_003) {
            let (object, made) = (Some(MessageObject::new(kind)), Aside(self.now().did("created")));
            self.state
                .drafts
                .insert(id, Draft { object, session, received: None, last_sent: None, made });
        }
    }

    pub(super) fn keep(&mut self, consumer: ConsumerId, id: DraftId) {
        let session = self.state[consumer].session;
        let Some(received) = self.state[consumer].last_received.as_mut() else { return };
        received.out_of_reach = true;
        let received = received.clone();
        let content = received.content.map(|content| with_body(*content, received.message));
        let object = (content.or_else(|| self.state.content_of(received.message)))
            .filter(|_| received.intact)
            .map(|content| MessageObject::received(&content, received.headers.as_deref()));
        let (made, received) = (Aside(received.event), Some((consumer, received.message)));
        self.state.drafts.insert(id, Draft { object, session, received, last_sent: None, made });
    }

    pub(super) fn access(&mut self, id: DraftId, access: &Access) {
        let Draft { session, received, last_sent, made, .. } = self.state[id];
        let closed = when(self.state[session].closed.is_some(), CONN_014);
        let Some(object) = &mut self.state[id].object else { return };
        let before = object.clone();
        let verdict = object.judge(access, self.outcome, self.context.jms);
        let changed = *object != before;
        match verdict {
            Ok(rules) => self.exercise(rules | closed),
            Err(mismatch) => {
                self.state[id].object.take_if(|_| !mismatch.state_known);
                let breach = Breach::from(mismatch).about(received.map(|(_, it)| it).or(last_sent));
                self.report(breach.amid(closed).because(*made, id));
            }
        }
        if let Some((consumer, message)) = received.filter(|_| changed) {
            self.note_tampering(consumer, message);
        }
        if let Some(sent) = last_sent.filter(|_| changed) {
            self.note_reuse(sent);
        }
    }

    /// The object was changed or sent again, which must not touch the copy that was sent.
    pub(super) fn note_reuse(&mut self, sent: MessageId) {
        if let Some(detail) = self.state[sent].detail_mut() {
            detail.content_rules |= MSG_012;
        }
    }
}
