//! Which part of a delivery, or which header of a send, is the wrong one.

use super::calls::delivery_mode;
use super::java::{self, long, nullable, string};
use super::millis;
use super::oracle::Oracle;
use super::script::{Script, name_of};
use jms_model::message_object::differences;
use jms_model::vocabulary::*;
use jms_model::{JmsHeader, Symptom};
use jms_specs::Rule::*;

/// Stands for every count that is high.
const MANY: i32 = 1000;

impl Script<'_> {
    /// The conditions on `message` that make its delivery wrong. With none, it is wrong that it
    /// came at all. `event` is the variable that says when it came, if that was on another thread.
    pub fn wrong_details(
        &mut self,
        oracle: &Oracle,
        consumer: ConsumerId,
        delivery: &Delivery,
        event: Option<&str>,
    ) -> Option<Vec<String>> {
        let blames = |other: Delivery| oracle.blames(Outcome::Received(other));
        let mut details = Vec::new();
        if !blames(Delivery { unreadable: None, ..delivery.clone() }) {
            return Some(vec!["isUnreadable(message)".to_owned()]);
        }
        if !blames(Delivery { redelivered: !delivery.redelivered, ..delivery.clone() }) {
            let not = if delivery.redelivered { "" } else { "!" };
            details.push(format!("{not}observed(\"JMSRedelivered\", message.getJMSRedelivered())"));
        }
        details.extend(self.wrong_count(oracle, delivery));
        if !blames(Delivery { headers: None, ..delivery.clone() }) {
            details.push(self.wrong_header(oracle, delivery.message?, "message")?);
        } else if !blames(Delivery { text: None, content: None, ..delivery.clone() }) {
            details.push(self.wrong_content(oracle, consumer, delivery)?);
        }
        details.extend(delivery.message.and_then(|id| self.wrong_time(oracle, id, event)));
        Some(details)
    }

    pub fn decide_delivery(
        &mut self,
        oracle: &Oracle,
        expression: &str,
        delivery: &Delivery,
        details: Vec<String>,
    ) -> Option<()> {
        let name = name_of(delivery);
        let mut expression = expression.to_owned();
        if !details.is_empty() {
            // Anything else that is right passes, and anything else that is wrong shows nothing.
            let is_right = |&id: &MessageId| {
                [(false, 1), (true, 2), (true, MANY)].into_iter().any(|(redelivered, count)| {
                    let (message, count) = (Some(id), Some(count));
                    oracle.accepts(Outcome::Received(Delivery {
                        message,
                        redelivered,
                        count,
                        ..Delivery::default()
                    }))
                })
            };
            let others = self.sent.keys().copied().filter(|&it| Some(it) != delivery.message);
            let mut names = vec![name.clone()];
            names.extend(others.filter(is_right).map(|it| it.to_string()));
            names.extend(oracle.accepts_silence().then(|| "nothing".to_owned()));
            expression = format!("expect({expression}, {})", java::strings(names));
        }
        // A listener's parameter has that name too, but its scope has ended.
        self.declare("Message", "message", &expression);
        let came = format!("observed(\"received\", nameOf(message)).equals({})", string(&name));
        self.fault_if([vec![came], details].concat().join("\n        && "))
    }

    fn wrong_count(&self, oracle: &Oracle, delivery: &Delivery) -> Option<String> {
        let blames =
            |count| oracle.blames(Outcome::Received(Delivery { count, ..delivery.clone() }));
        let count = "observed(\"JMSXDeliveryCount\", deliveryCount(message))";
        let counted =
            |comparison| format!("{count} != null && deliveryCount(message) {comparison}");
        let earlier = self
            .receipts
            .iter()
            .rfind(|it| it.delivery.message == delivery.message && it.delivery.count.is_some());
        Some(match (blames(None), blames(Some(1)), blames(Some(MANY))) {
            (true, true, true) => return None,
            (true, ..) if delivery.count.is_none() => format!("{count} == null"),
            (_, false, true) => counted("!= 1".to_owned()),
            _ => match earlier.filter(|_| oracle.finding.basis == ACK_013) {
                Some(earlier) => counted(format!("<= {}Count", earlier.variable)),
                None => counted(format!("<= {}", delivery.count?)),
            },
        })
    }

    fn wrong_content(
        &self,
        oracle: &Oracle,
        consumer: ConsumerId,
        delivery: &Delivery,
    ) -> Option<String> {
        let name = Body::Text(Value::string(name_of(delivery)));
        let changed = |body| {
            format!("!same(observed(\"body\", bodyOf(message)), {})", java::kind_and_payload(body))
        };
        let Some(received) = &delivery.content else { return Some(changed(&name)) };
        let sent = oracle.state_after().last_received(consumer)?.1?;

        // The part to look at is the one whose difference alone is the finding.
        let is_to_blame = |part: &dyn Fn(&Content) -> Content| {
            differences(&part(&sent), &part(received))
                .is_err_and(|it| it.symptom == oracle.breach.symptom)
        };
        let none = Content::default;
        let body = |it: &Content| it.body.clone().unwrap_or(name.clone());
        let header = |header: &str| format!("observed(\"{header}\", message.get{header}())");
        if is_to_blame(&|it| Content { body: Some(body(it)), ..none() }) {
            return Some(changed(&body(&sent)));
        } else if is_to_blame(&|it| Content { correlation_id: it.correlation_id.clone(), ..none() })
        {
            return Some(format!(
                "!same({}, {})",
                header("JMSCorrelationID"),
                nullable(sent.correlation_id.as_deref())
            ));
        } else if is_to_blame(&|it| Content { jms_type: it.jms_type.clone(), ..none() }) {
            return Some(format!(
                "!same({}, {})",
                header("JMSType"),
                nullable(sent.jms_type.as_deref())
            ));
        } else if is_to_blame(&|it| Content { reply_to: it.reply_to, ..none() }) {
            let wanted = sent.reply_to.map_or("null".to_owned(), |it| self.variable(it));
            return Some(format!("!isNamed({}, {wanted})", header("JMSReplyTo")));
        }
        let property = sent.properties.keys().chain(received.properties.keys()).find(|&name| {
            is_to_blame(&|it| {
                let own = it.properties.get(name).map(|value| (name.clone(), value.clone()));
                Content { properties: own.into_iter().collect(), ..none() }
            })
        })?;
        let name = string(property);
        Some(match sent.properties.get(property) {
            Some(value) => {
                format!(
                    "!same(observed(\"property\", message.getObjectProperty({name})), {})",
                    java::value(value)
                )
            }
            None => format!(
                "observed(\"properties\", sorted(message.getPropertyNames())).contains({name})"
            ),
        })
    }

    /// The condition that the message came too early or too late, if that is the finding.
    pub fn wrong_time(
        &mut self,
        oracle: &Oracle,
        id: MessageId,
        event: Option<&str>,
    ) -> Option<String> {
        let Settings { time_to_live, delivery_delay, .. } = self.sent.get(&id)?.settings;
        let tolerance = millis(self.assumptions().clock_tolerance);
        let lifetime = long(time_to_live.saturating_add(tolerance));
        let came = event.map_or("now()".to_owned(), |it| format!("{it}.at"));
        match (oracle.finding.basis, event) {
            (DELAY_002 | BROWSE_005, _) => Some(format!(
                "{came} < {id}Began + {}",
                long(delivery_delay.saturating_sub(tolerance))
            )),
            (EXP_003 | EXP_004, Some(_)) => Some(format!("{came} > {id}Ended + {lifetime}")),
            (EXP_003 | EXP_004, None) => {
                self.say(format!("Thread.sleep(Math.max(0, {id}Ended + {lifetime} + 1 - now()));"));
                None
            }
            _ => None,
        }
    }

    /// The condition that the header which the finding names is wrong in the message object.
    pub fn wrong_header(&self, oracle: &Oracle, id: MessageId, object: &str) -> Option<String> {
        let (header, changed) = match oracle.breach.symptom {
            Symptom::HeaderWrong(header) => (header, false),
            Symptom::HeaderChanged(header) => (header, true),
            Symptom::DeliveryTimeZero => (JmsHeader::DeliveryTime, false),
            _ => return None,
        };
        let sent = self.sent.get(&id)?;
        let settings = sent.settings;
        let got = format!("{object}.get{header}()");
        let observed = format!("observed(\"{header}\", {got})");
        let tolerance = millis(self.assumptions().clock_tolerance) as i64;
        // The send gave its headers earlier, and the receiver saw others.
        let changed = changed && sent.headers.is_some();
        let untimely = |after: u64| {
            let is_last = matches!(oracle.last.call.innermost(), Call::Send(_));
            let ended = if sent.synchronous && !is_last {
                format!("{id}Ended")
            } else {
                "now()".to_owned()
            };
            let plus =
                |it: i64| format!("{} {}", if it < 0 { '-' } else { '+' }, long(it.unsigned_abs()));
            let after = i64::try_from(after).unwrap_or(i64::MAX);
            let (early, late) = (plus(after - tolerance), plus(after.saturating_add(tolerance)));
            format!("!between({id}Began {early}, {observed}, {ended} {late})")
        };
        Some(match header {
            JmsHeader::Destination if changed && sent.object.is_some() => {
                format!("!isNamed({observed}, {id}Destination)")
            }
            JmsHeader::DeliveryMode | JmsHeader::Priority if changed && sent.object.is_some() => {
                format!("{observed} != {id}{}", header.field())
            }
            JmsHeader::Destination => format!("!isNamed({observed}, {})", sent.destination),
            JmsHeader::DeliveryMode => {
                format!("{observed} != {}", delivery_mode(settings.non_persistent))
            }
            JmsHeader::Priority => format!("{observed} != {}", settings.priority),
            JmsHeader::MessageID if changed => format!("!same({observed}, {id}MessageID)"),
            JmsHeader::MessageID => {
                let others = self.sent.iter().filter(|(other, it)| {
                    **other != id && it.headers.is_some() && it.object.is_some()
                });
                let mut wrong = vec![format!("!{got}.startsWith(\"ID:\")")];
                wrong.extend(others.map(|(other, _)| format!("{got}.equals({other}MessageID)")));
                match settings.disable_id {
                    true => format!("{observed} != null && ({})", wrong.join(" || ")),
                    false => format!("({observed} == null || {})", wrong.join(" || ")),
                }
            }
            _ if changed => {
                let own = format!("{id}{}", header.field());
                format!("Math.abs({observed} - {own}) > {}", long(tolerance))
            }
            JmsHeader::Timestamp if settings.disable_timestamp => {
                format!("{got} != 0 && {}", untimely(0))
            }
            JmsHeader::Timestamp => untimely(0),
            JmsHeader::Expiration if settings.time_to_live == 0 => format!("{observed} != 0"),
            JmsHeader::Expiration => untimely(settings.time_to_live),
            JmsHeader::DeliveryTime => untimely(settings.delivery_delay),
            _ => return None,
        })
    }
}
