//! The headers that a send sets (sections 3.4 and 7.4).

use super::*;
use JmsHeader::{
    DeliveryMode, DeliveryTime, Destination, Expiration, MessageID, Priority, Timestamp,
};

/// The headers that an administrator may override.
pub const OVERRIDABLE: [JmsHeader; 4] = [DeliveryMode, Priority, Expiration, DeliveryTime];

impl Turn<'_> {
    /// Judges the first sight of a message's headers, of a send that took place within the span.
    /// Gives the rules that they keep.
    pub fn check_headers(
        &mut self,
        id: MessageId,
        headers: &Headers,
        span: Span,
    ) -> jms_specs::Rules {
        let message = &self.state[id];
        let Some(&Detail { settings, settings_rule, .. }) = message.detail.as_deref() else {
            return Default::default();
        };
        let is_new_id = headers.id.as_ref().is_some_and(|own| {
            let mut others = self.state.messages.iter().filter(|(other, _)| *other != id);
            own.starts_with("ID:")
                && others.all(|(_, it)| it.headers().and_then(|it| it.id.as_ref()) != Some(own))
        });
        let (no_id, no_time) = (settings.disable_id, settings.disable_timestamp);
        let (lives, due) = (span.after(settings.time_to_live), span.after(settings.delivery_delay));

        // Each is a rule, the header, whether it is right, and what is allowed.
        let mut checks = vec![
            (
                MSG_001,
                Destination,
                headers.destination == message.destination,
                message.destination.map_or(HeaderValue::Null, HeaderValue::Destination),
            ),
            (
                if no_id { MSG_006 } else { MSG_005 },
                MessageID,
                is_new_id || (no_id && headers.id.is_none()),
                HeaderValue::NewId { or_null: no_id },
            ),
            (
                if no_time { MSG_008 } else { MSG_007 },
                Timestamp,
                span.contains(headers.timestamp) || (no_time && headers.timestamp == 0),
                span.allowed(no_time),
            ),
        ];
        if self.context.assumptions.keeps_headers {
            let Settings { non_persistent, priority, .. } = settings;
            let (mode, number) =
                (HeaderValue::Mode { non_persistent }, HeaderValue::Number(priority.into()));
            checks.push((
                settings_rule,
                DeliveryMode,
                headers.non_persistent == non_persistent,
                mode,
            ));
            checks.push((settings_rule, Priority, headers.priority == priority, number));
            checks.push(match settings.time_to_live {
                0 => (EXP_002, Expiration, headers.expiration == 0, HeaderValue::Number(0)),
                _ => {
                    (EXP_001, Expiration, lives.contains(headers.expiration), lives.allowed(false))
                }
            });
            match headers.delivery_time {
                _ if !self.context.applies(DELAY_001) => {}
                Some(0) if settings.delivery_delay == 0 => {
                    self.report(zero_delivery_time(due.allowed(false)))
                }
                time => {
                    let right = time.is_some_and(|time| due.contains(time));
                    checks.push((DELAY_001, DeliveryTime, right, due.allowed(false)));
                }
            }
        }

        let kept = checks.iter().filter(|it| it.2).map(|it| it.0).collect();
        for (rule, header, _, allowed) in checks.into_iter().filter(|it| !it.2) {
            let deviation = Deviation::new(
                rule,
                Symptom::HeaderWrong(header),
                Allowed::Header(header, allowed),
            );
            self.report(deviation.also(when(header == Expiration, settings_rule)));
            // With another mode or lifetime, it is unknown whether the message is still owed.
            self.end_trace_if(matches!(header, DeliveryMode | Expiration));
        }
        if let Some(detail) = self.state[id].detail_mut() {
            detail.headers = Some(headers.clone());
        }
        kept
    }

    /// Judges the headers that a receiver sees.
    pub(super) fn check_received_headers(&mut self, id: MessageId, got: &Headers) {
        let Some(detail) = self.state[id].detail.clone() else { return };
        let Detail { settings, span, .. } = *detail;
        let Some(sent) = &detail.headers else {
            // An asynchronous send may take its times as late as its delivery.
            let span =
                if self.state[id].in_doubt { Span { to: self.state.now, ..span } } else { span };
            // MSG-001 is about the sender's object, which nobody saw.
            let kept = self.check_headers(id, got, span) - MSG_001;
            return self.kept(kept);
        };
        let near = |one: i64, other: i64| one.abs_diff(other) <= span.tolerance;
        let (sent_due, got_due) = (sent.delivery_time.unwrap_or(0), got.delivery_time.unwrap_or(0));
        let zeroed = settings.delivery_delay == 0 && (sent_due == 0) != (got_due == 0);
        if zeroed && got_due == 0 {
            self.report(zero_delivery_time(HeaderValue::Number(sent_due)));
        }
        let checks = [
            (Destination, sent.destination == got.destination),
            (DeliveryMode, sent.non_persistent == got.non_persistent),
            (Priority, sent.priority == got.priority),
            (MessageID, sent.id == got.id || settings.disable_id),
            (Timestamp, near(sent.timestamp, got.timestamp) || settings.disable_timestamp),
            (Expiration, near(sent.expiration, got.expiration)),
            (DeliveryTime, zeroed || near(sent_due, got_due)),
        ];
        let mut changed = checks.into_iter().filter(|(_, same)| !same).map(|it| it.0).peekable();
        self.kept(when(changed.peek().is_none(), MSG_002));
        let firm = self.context.assumptions.keeps_headers;
        if let Some(header) = changed.find(|it| firm || !OVERRIDABLE.contains(it)) {
            let allowed = Allowed::Headers(Box::new(sent.clone()));
            let also =
                when(header == Expiration, EXP_001) | when(header == DeliveryTime, DELAY_001);
            self.report(
                Deviation::new(MSG_002, Symptom::HeaderChanged(header), allowed).also(also),
            );
        }
    }
}

/// Section 3.4.13 asks for the send time, and gives 0 no meaning. Yet it defines the header as the
/// earliest time of delivery, which 0 tells as truly, and the compatibility kit accepts 0.
fn zero_delivery_time(allowed: HeaderValue) -> Deviation {
    Deviation::new(DELAY_001, Symptom::DeliveryTimeZero, Allowed::Header(DeliveryTime, allowed))
        .at_most(Severity::Warning)
}
