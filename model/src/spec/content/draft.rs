//! Message objects in the application's hands. [`MessageObject`] judges their methods.

use super::*;
use crate::spec::message_object::{MessageObject, Mismatch};
use jms_specs::Rules;

impl Turn<'_> {
    pub fn create_message(&mut self, session: SessionId, id: DraftId, kind: BodyKind) {
        if self.must_return(API_003) {
            let object = Some(MessageObject::new(kind));
            let is_stamp = matches!(self.call, Call::CreateStamp { .. });
            let draft = Draft { object, session, received: None, last_sent: None, is_stamp };
            self.state.drafts.insert(id, draft);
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
        let draft = Draft { object, session, received, last_sent: None, is_stamp: false };
        self.state.drafts.insert(id, draft);
    }

    pub fn access(&mut self, id: DraftId, access: &Access) {
        let Draft { session, received, last_sent, is_stamp, .. } = self.state[id];
        let Some(object) = &mut self.state[id].object else { return };
        let before = (received.is_some() || last_sent.is_some()).then(|| object.clone());
        let judged = object.judge(access, self.outcome, self.context.jms);
        let judged = if is_stamp { of_a_stamp(access, judged) } else { judged };
        let changed = before.is_some_and(|it| it != *object);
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

/// A `JMSProducer` answers as a message does, but its Javadoc leaves out what a number or boolean
/// is read as where there is none.
fn of_a_stamp(access: &Access, judged: Result<Rules, Mismatch>) -> Result<Rules, Mismatch> {
    use ValueType::{Object, String};
    judged.map(|kept| when(!kept.is_empty(), CTX_015)).map_err(|it| {
        let is_primitive = !matches!(access, Access::GetProperty { read_as: String | Object, .. });
        let is_unparsable = it.rule == PROP_006 && matches!(*it.allowed, Allowed::Exceptions(_));
        let is_absent = it.rule == PROP_009 && !matches!(access, Access::PropertyExists { .. });
        let contested = it.contested || is_unparsable || (is_absent && is_primitive);
        Mismatch { rule: CTX_015, also: Rules::empty(), seen: None, contested, ..it }
    })
}
