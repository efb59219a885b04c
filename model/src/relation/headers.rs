//! The headers that a send sets (sections 3.4 and 7.4).

use super::provenance::when;
use super::state::Detail;
use super::timing::Span;
use super::{Allowed, Breach, HeaderValue, JmsHeader, Symptom, Turn, millis};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

/// The headers that an administrator may override.
const OVERRIDABLE: [JmsHeader; 4] =
    [JmsHeader::DeliveryMode, JmsHeader::Priority, JmsHeader::Expiration, JmsHeader::DeliveryTime];

impl Turn<'_> {
    pub(super) fn configure(&mut self, producer: ProducerId, setting: Setting) {
        if self.returned(API_003) {
            self.state[producer].settings.set(setting);
        }
    }

    pub(super) fn get_settings(&mut self, producer: ProducerId) {
        let expected = self.state[producer].settings;
        let rule = if expected == Settings::default() { MSG_003 } else { MSG_001 };
        let &Outcome::Settings(read) = self.outcome else {
            self.returned(API_003);
            return;
        };
        // A provider that ignores a hint may say so (L-47).
        let hinted = Settings {
            disable_id: read.disable_id && expected.disable_id,
            disable_timestamp: read.disable_timestamp && expected.disable_timestamp,
            ..expected
        };
        if read == hinted || !self.context.assumptions.keeps_headers {
            return self.exercise(when(read == hinted && rule == MSG_003, rule));
        }
        let symptom = Symptom::WrongSettings;
        // An argument of one send must not stick.
        let overridden = self
            .state
            .messages
            .values()
            .any(|it| it.producer == producer && it.settings() != expected);
        let breach =
            Breach::new(rule, symptom, Allowed::Settings(expected)).amid(when(overridden, MSG_004));
        self.report_and_end(breach.assuming(Assumption::KeepsHeaders));
    }

    /// Judges the first sight of a message's headers, of a send that took place within the span.
    pub(super) fn check_headers(
        &mut self,
        id: MessageId,
        headers: &Headers,
        span: Span,
        amid: Rules,
    ) {
        let message = &self.state[id];
        let Some(Detail { settings, header_rules, .. }) = message.detail.as_deref() else { return };
        let (settings, header_rules) = (*settings, *header_rules);
        let (destination, sent) = (message.destination, *message.sent);
        let firm = self.context.assumptions.keeps_headers;
        let from_call =
            header_rules.iter().find(|rule| [MSG_003, MSG_004].contains(rule)).unwrap_or(MSG_001);
        let mode = HeaderValue::Mode { non_persistent: settings.non_persistent };
        let unique = |own: &String| {
            let mut others = self.state.messages.iter().filter(|(other, _)| *other != id);
            own.starts_with("ID:")
                && others.all(|(_, it)| it.headers().and_then(|it| it.id.as_ref()) != Some(own))
        };
        let (lives, due) = (span.after(settings.time_to_live), span.after(settings.delivery_delay));

        // Each is a rule, the header, whether it is right, and what is allowed.
        let mut checks: Vec<(Rule, JmsHeader, bool, HeaderValue)> = vec![(
            MSG_001,
            JmsHeader::Destination,
            headers.destination == destination,
            destination.map_or(HeaderValue::Null, HeaderValue::Destination),
        )];
        let id_is_normal = headers.id.as_ref().is_some_and(unique);
        checks.push(match settings.disable_id {
            true => (
                MSG_006,
                JmsHeader::MessageID,
                id_is_normal || headers.id.is_none(),
                HeaderValue::NewId { or_null: true },
            ),
            false => {
                (MSG_005, JmsHeader::MessageID, id_is_normal, HeaderValue::NewId { or_null: false })
            }
        });
        let timely = span.contains(headers.timestamp);
        checks.push(match settings.disable_timestamp {
            true => (
                MSG_008,
                JmsHeader::Timestamp,
                timely || headers.timestamp == 0,
                span.allowed(true),
            ),
            false => (MSG_007, JmsHeader::Timestamp, timely, span.allowed(false)),
        });
        if firm {
            checks.push((
                from_call,
                JmsHeader::DeliveryMode,
                headers.non_persistent == settings.non_persistent,
                mode,
            ));
            checks.push((
                from_call,
                JmsHeader::Priority,
                headers.priority == settings.priority,
                HeaderValue::Number(settings.priority.into()),
            ));
            checks.push(match settings.time_to_live {
                0 => (
                    EXP_002,
                    JmsHeader::Expiration,
                    headers.expiration == 0,
                    HeaderValue::Number(0),
                ),
                _ => (
                    EXP_001,
                    JmsHeader::Expiration,
                    lives.contains(headers.expiration),
                    lives.allowed(false),
                ),
            });
        }
        if firm && self.context.applies(DELAY_001) {
            let right = headers.delivery_time.is_some_and(|time| due.contains(time));
            if settings.delivery_delay == 0 && headers.delivery_time == Some(0) {
                self.report(zero_delivery_time(due.allowed(false)));
            } else {
                checks.push((DELAY_001, JmsHeader::DeliveryTime, right, due.allowed(false)));
            }
        }

        let mut all_right = true;
        for (rule, header, right, allowed) in checks {
            all_right &= right;
            if right {
                self.exercise(rule);
                continue;
            }
            let mut breach =
                Breach::new(rule, Symptom::HeaderWrong(header), Allowed::Header(header, allowed));
            if sent.at.step < self.now().step {
                breach = breach.because(sent, id);
            }
            let overridden =
                when(header == JmsHeader::Expiration, header_rules & (MSG_003 | MSG_004));
            let breach = breach.amid(amid).perhaps(overridden | when(amid.is_empty(), MSG_001));
            let breach = unless_overridden(breach, header);
            let timed = [JmsHeader::Timestamp, JmsHeader::Expiration, JmsHeader::DeliveryTime]
                .contains(&header);
            self.report(if timed { breach.assuming(Assumption::ClockTolerance) } else { breach });
            // With another mode, priority or lifetime, the promises for this message are unknown.
            self.ruling.ends_trace |= rule == from_call || header == JmsHeader::Expiration;
        }
        self.exercise(when(all_right, amid));
        if let Some(detail) = self.state[id].detail_mut() {
            detail.headers = Some(headers.clone());
        }
    }

    /// Judges the headers that a receiver sees.
    pub(super) fn check_received_headers(
        &mut self,
        id: MessageId,
        received: &Headers,
        amid: Rules,
    ) {
        let Some(detail) = self.state[id].detail.clone() else { return };
        let Some(sent) = &detail.headers else {
            // An asynchronous send may take its times as late as its delivery.
            let span = if self.state[id].in_doubt {
                detail.span.until(self.now().time)
            } else {
                detail.span
            };
            self.check_headers(id, received, span, Rules::empty());
            // That rule is about the sender's object, which nobody saw.
            return self.ruling.exercised -= MSG_001;
        };
        let tolerance = millis(self.context.assumptions.clock_tolerance);
        let near = |one: i64, other: i64| one.abs_diff(other) <= tolerance;
        let delivery_times = (sent.delivery_time.unwrap_or(0), received.delivery_time.unwrap_or(0));
        let zeroed = detail.settings.delivery_delay == 0
            && (delivery_times.0 == 0) != (delivery_times.1 == 0);
        if zeroed && delivery_times.1 == 0 {
            self.report(zero_delivery_time(HeaderValue::Number(delivery_times.0)));
        }
        let checks = [
            (JmsHeader::Destination, sent.destination == received.destination, None),
            (JmsHeader::DeliveryMode, sent.non_persistent == received.non_persistent, None),
            (JmsHeader::Priority, sent.priority == received.priority, None),
            (JmsHeader::MessageID, sent.id == received.id || detail.settings.disable_id, None),
            (
                JmsHeader::Timestamp,
                near(sent.timestamp, received.timestamp) || detail.settings.disable_timestamp,
                None,
            ),
            (JmsHeader::Expiration, near(sent.expiration, received.expiration), Some(EXP_001)),
            (
                JmsHeader::DeliveryTime,
                zeroed || near(delivery_times.0, delivery_times.1),
                Some(DELAY_001),
            ),
        ];
        let mut changed = checks.iter().filter(|(_, same, _)| !same).peekable();
        self.exercise(when(changed.peek().is_none(), MSG_002));
        let firm = self.context.assumptions.keeps_headers;
        let Some(&(header, _, rule)) = changed.find(|it| firm || !OVERRIDABLE.contains(&it.0))
        else {
            return;
        };
        let allowed = Allowed::Headers(Box::new(sent.clone()));
        let breach = Breach::new(MSG_002, Symptom::HeaderChanged(header), allowed);
        let breach = unless_overridden(breach, header).also(Rules::from_iter(rule));
        self.report(breach.amid(amid).because(*self.state[id].sent, id));
    }
}

fn unless_overridden(breach: Breach, header: JmsHeader) -> Breach {
    if OVERRIDABLE.contains(&header) { breach.assuming(Assumption::KeepsHeaders) } else { breach }
}

/// Section 3.4.13 asks for the send time. It gives 0 no meaning, as 3.4.9 does for "no expiry".
fn zero_delivery_time(allowed: HeaderValue) -> Breach {
    let symptom = Symptom::DeliveryTimeZero;
    Breach::new(DELAY_001, symptom, Allowed::Header(JmsHeader::DeliveryTime, allowed))
}
