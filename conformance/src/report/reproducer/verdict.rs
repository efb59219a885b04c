//! The last step, whose check is true of the wrong behaviour and of no right one.
//!
//! The check looks only at what the model blames. Whatever else a provider gets wrong is another
//! finding, and what differs from run to run is compared with that run's own values.

use super::calls::{delivery_mode, mode_constant};
use super::java::{self, long, string};
use super::messages::header_name;
use super::millis;
use super::oracle::Oracle;
use super::script::{Invocation, Script, names_in, polls, title};
use crate::report::listed;
use jms_model::vocabulary::*;
use jms_model::{AT_ONCE, Allowed, Assumption, Breach, Harm, Symptom, TIMER_TICK};
use jms_specs::Rule::*;
use strum::VariantArray;

fn classes() -> impl Iterator<Item = ExceptionClass> {
    ExceptionClass::VARIANTS.iter().copied()
}

impl Script<'_> {
    /// Writes the last step, unless there is no sound check for it.
    pub fn decide(&mut self, oracle: &Oracle) -> Option<()> {
        let (last, outcome) = (oracle.last, oracle.last.outcome.as_ref()?);
        self.is_last = true;
        self.begin_step(None);
        self.remark(&match outcome {
            Outcome::Ok => "The fault: this returned normally".to_owned(),
            Outcome::Threw(_) => format!("The fault: this {outcome}"),
            _ => format!("The fault: this gave {outcome}"),
        });
        self.remark(&format!("Allowed: {}", oracle.finding.allowed));
        match (&last.call, outcome) {
            (&Call::Await { wait }, Outcome::Event(event)) => {
                self.decide_event(oracle, event, wait)
            }
            (&Call::Await { wait }, _) => {
                let wait = long(self.in_full(oracle, wait));
                let Some((task, call)) = hung_from_its_begin(oracle) else {
                    let next = format!("observed(\"event\", nextEvent({wait}).what)");
                    return self.fault_if(format!("{next}.equals(\"nothing\")"));
                };
                // The pause between the steps must not count in the call's favour.
                let limit = millis(self.assumptions().loss_deadline).saturating_add(call.wait());
                self.declare("Event", "event", &format!("nextEvent({wait})"));
                self.fault_if(format!(
                    "observed(\"event\", event.what).equals(\"nothing\")\n        \
                     || event.what.equals(\"{task} ended\") && event.at - event.began >= {}",
                    long(limit)
                ))
            }
            (&Call::Connect { connection, api: Api::Simplified, .. }, Outcome::Lacking(_)) => {
                // This declares the factory, and leaves its first use to `create-session`.
                self.invocation(&last.call);
                let expression = format!("{connection}.createContext().close()");
                self.decide_exception(oracle, &last.call, &expression, outcome)
            }
            (call, _) => {
                let came =
                    matches!(outcome, Outcome::Received(_) | Outcome::Body(_)) && !is_slow(oracle);
                let call = call.waiting(|wait| match came {
                    true => self.ample(oracle, wait),
                    false => self.in_full(oracle, wait).max(1),
                });
                let mut invocation = self.invocation(&call)?;
                if came && polls(&call) && !oracle.accepts_silence() {
                    invocation.expression = self.polling(&invocation.expression);
                }
                self.decide_call(oracle, call.innermost(), invocation, outcome, None)
            }
        }
    }

    pub fn fault_if(&mut self, condition: String) -> Option<()> {
        self.say(format!("return {condition};"));
        Some(())
    }

    /// Long enough for what came in the trace to come on a slower machine. Where nothing need come,
    /// a provider without the fault uses all of it.
    fn ample(&self, oracle: &Oracle, recorded: u64) -> u64 {
        let delay = millis(self.assumptions().redelivery_delay).max(oracle.last.took.unwrap_or(0));
        match oracle.accepts_silence() {
            true => recorded.max(delay.saturating_mul(2)).max(1000),
            false => self.patience(recorded),
        }
    }

    /// The silences that prove a loss or stall add up, and one wait stands for them all here.
    fn in_full(&self, oracle: &Oracle, recorded: u64) -> u64 {
        let Breach { waited, assumptions, .. } = oracle.breach;
        match waited.filter(|_| !is_slow(oracle) || matches!(oracle.last.call, Call::Await { .. }))
        {
            Some(_) if assumptions.contains(Assumption::LossDeadline) => {
                recorded.max(millis(self.assumptions().loss_deadline))
            }
            Some(_) => self.patience(recorded),
            None => recorded,
        }
    }

    /// The condition that a receive misses its message.
    fn missed(&mut self, oracle: &Oracle, call: &Call, silence: String) -> Option<String> {
        if oracle.breach.assumptions.contains(Assumption::LossDeadline)
            || oracle.breach.symptom != Symptom::DeliveredLate
        {
            return Some(silence);
        }
        // So short a silence is a fault only if the retry finds the message waiting.
        let at_once = (millis(self.assumptions().delivery_deadline) / AT_ONCE).max(1);
        let retry = self.invocation(&call.waiting(|_| at_once))?.expression;
        Some(format!("{silence}\n        && observed(\"retry\", {retry}) != null"))
    }

    fn decide_event(&mut self, oracle: &Oracle, event: &Event, wait: u64) -> Option<()> {
        let begun = match event {
            Event::Returned { task, .. } => self.tasks.get(task).map_or(0, |it| it.0.wait()),
            _ => 0,
        };
        let wait = self.ample(oracle, wait).saturating_add(begun);
        self.declare("Event", "event", &format!("nextEvent({})", long(wait)));
        let came = format!("observed(\"event\", event.what).equals({})", string(&title(event)));
        let blames = |event: Event| oracle.blames(Outcome::Event(Box::new(event)));
        // Where it is not the event itself that is wrong, one of its details is.
        let look_closer = |script: &mut Self| {
            if oracle.accepts_silence() {
                script.say("if (event.what.equals(\"nothing\")) {");
                script.say("    return false;");
                script.say("}");
            }
            script.say(format!("require({came}, {});", string(&title(event))));
        };
        match *event {
            Event::Entered { consumer, ref delivery, .. } => {
                let details = self.wrong_details(oracle, consumer, delivery, Some("event"))?;
                if details.is_empty() {
                    let message = "nameOf(event.result(Message.class))";
                    let name = string(&super::script::name_of(delivery));
                    return self.fault_if(format!("{came}\n        && {message}.equals({name})"));
                }
                look_closer(self);
                self.decide_delivery(oracle, "event.result(Message.class)", delivery, details)
            }
            Event::Returned { task, ref outcome, .. } => {
                let any_end = classes().all(|it| oracle.blames(Outcome::threw(it, "")));
                let is_the_end = *outcome == Outcome::Ok || (any_end && oracle.blames(Outcome::Ok));
                if is_the_end && demanded(oracle).is_empty() {
                    // To refuse the call may be right where to return is not.
                    return self.fault_if(match any_end {
                        true => came,
                        false => format!("{came} && event.failure == null"),
                    });
                }
                look_closer(self);
                let (call, invocation) = self.ended(task, "event")?;
                self.decide_call(oracle, &call, invocation, outcome, Some("event"))
            }
            Event::Completed {
                message,
                ref failure,
                on_sending_thread,
                ref headers,
                unreadable,
            } => {
                let like = |on_sending_thread, unreadable, headers: &Option<_>| {
                    let (failure, headers) = (failure.clone(), headers.clone());
                    blames(Event::Completed {
                        message,
                        failure,
                        on_sending_thread,
                        headers,
                        unreadable,
                    })
                };
                let detail = match () {
                    _ if !like(false, unreadable, headers) => "event.misplaced".to_owned(),
                    _ if !like(on_sending_thread, false, headers) => "event.unreadable".to_owned(),
                    _ if !like(on_sending_thread, unreadable, &None) => {
                        self.wrong_header(oracle, message, "event.result(Message.class)")?
                    }
                    _ => return self.fault_if(came),
                };
                look_closer(self);
                self.fault_if(detail)
            }
            Event::Notified { connection, overlapping, also_thrown } => {
                let like = |overlapping, also_thrown| {
                    blames(Event::Notified { connection, overlapping, also_thrown })
                };
                self.fault_if(match () {
                    _ if !like(false, also_thrown) => format!("{came} && event.misplaced"),
                    _ if !like(overlapping, false) => {
                        format!("{came} && refusals.contains(event.value)")
                    }
                    _ => came,
                })
            }
            _ => None,
        }
    }

    /// `event` is the variable that holds the end of the call, if it was begun.
    fn decide_call(
        &mut self,
        oracle: &Oracle,
        call: &Call,
        invocation: Invocation,
        outcome: &Outcome,
        event: Option<&str>,
    ) -> Option<()> {
        let Invocation { mut expression, result, .. } = invocation;
        let throwing = |class| Outcome::threw(class, "");
        let is_plain =
            matches!(outcome, Outcome::Ok) && !matches!(call, Call::Xa { .. } if result.is_some());
        if oracle.finding.basis == FAULT_009 {
            // The call only shows that the client knows of the failure. The listener is at fault.
            let wait = long(millis(self.assumptions().loss_deadline));
            self.say(format!("refused(() -> {expression});"));
            let next = format!("observed(\"event\", nextEvent({wait}).what)");
            return self.fault_if(format!("{next}.equals(\"nothing\")"));
        } else if *outcome == Outcome::Hung || is_slow(oracle) {
            let wait =
                millis(self.assumptions().loss_deadline).saturating_add(call.innermost().wait());
            return self.fault_if(format!("!endsWithin({}, () -> {expression})", long(wait)));
        } else if is_plain || has_failed(outcome) || !demanded(oracle).is_empty() {
            return self.decide_exception(oracle, call, &expression, outcome);
        } else if result.is_some() && classes().any(|it| oracle.accepts(throwing(it))) {
            expression = format!("orNull(() -> {expression})");
        }
        let observed = format!("observed(\"result\", {expression})");
        let condition = match (call, outcome) {
            (&Call::Read { consumer }, Outcome::Received(read)) => {
                let body = read.content.as_ref().and_then(|it| it.body.clone());
                let name = super::script::name_of(read);
                let body =
                    body.unwrap_or(Body::Text(Value::string(read.text.as_ref().unwrap_or(&name))));
                let named =
                    format!("nameOf({}).equals({})", self.held(consumer, false), string(&name));
                format!("same({observed}, {}) && {named}", java::kind_and_payload(&body))
            }
            (_, Outcome::Received(delivery)) => {
                let Some(Object::Consumer(consumer)) = call.subject() else { return None };
                let details = self.wrong_details(oracle, consumer, delivery, event)?;
                return self.decide_delivery(oracle, &expression, delivery, details);
            }
            (Call::Send(sending), Outcome::Sent(_)) => {
                self.say(expression + ";");
                let object = self.sent.get(&sending.message)?.object.clone()?;
                self.wrong_header(oracle, sending.message, &object)?
            }
            (Call::Receive { wait, .. } | Call::ReceiveBody { wait, .. }, Outcome::Nothing)
                if (SESS_010 | CONN_005).contains(oracle.finding.basis) =>
            {
                let took = match event {
                    Some(event) => format!("{event}.at - {event}.began"),
                    None => format!("now() - {}", self.declare("long", "began", "now()")),
                };
                let least = long(wait.saturating_sub(TIMER_TICK));
                format!("{observed} == null && observed(\"milliseconds\", {took}) < {least}")
            }
            (Call::Receive { .. }, Outcome::Nothing) if event.is_none() => {
                let silence = match owed(oracle) {
                    Some(owed) => format!("!arrives(\"{owed}\", () -> {expression})"),
                    None => format!("{observed} == null"),
                };
                self.missed(oracle, call, silence)?
            }
            (Call::ReceiveBody { .. }, Outcome::Nothing) if event.is_none() => {
                self.missed(oracle, call, format!("{observed} == null"))?
            }
            (_, Outcome::Nothing) => format!("{observed} == null"),
            (_, Outcome::Browsed(shown)) => self.wrong_listing(oracle, shown, &observed)?,
            (_, Outcome::Names(_) | Outcome::Branches(_)) => {
                format!("{}.equals({observed})", names_in(outcome))
            }
            (_, Outcome::ReadOnly) => format!("{observed} == XAResource.XA_RDONLY"),
            (Call::Xa { .. }, Outcome::Ok) => format!("{observed} == XAResource.XA_OK"),
            (_, &Outcome::Mode(mode)) if result == Some("Boolean") => {
                format!("{observed} == {}", mode == SessionMode::Transacted)
            }
            (_, Outcome::Mode(_)) => {
                let right =
                    SessionMode::VARIANTS.iter().filter(|&&it| oracle.accepts(Outcome::Mode(it)));
                format!(
                    "!List.of({}).contains({observed})",
                    listed(right.map(|&it| mode_constant(it)))
                )
            }
            (_, &Outcome::Settings(settings)) => {
                self.wrong_settings(oracle, settings, &observed)?
            }
            (Call::CreateTemporary { destination, .. }, Outcome::Value(_)) => {
                let name = |it: Destination, object: &str| {
                    format!("{object}.get{}Name()", if it.is_queue() { "Queue" } else { "Topic" })
                };
                let earlier = self.state.temporaries().map(|(it, _)| name(it, &self.variable(it)));
                format!("listOf({}).contains({})", listed(earlier), name(*destination, &observed))
            }
            (_, Outcome::MetaData(_)) if oracle.breach.symptom == Symptom::CountNotListed => {
                let names =
                    format!("observed(\"names\", sorted({expression}.getJMSXPropertyNames()))");
                format!("!{names}.contains(\"JMSXDeliveryCount\")")
            }
            (_, Outcome::MetaData(_)) => format!("!isSound({expression})"),
            (_, Outcome::Value(value)) => self.wrong_value(oracle, call, value, &observed),
            (_, Outcome::Body(body)) => format!("same({observed}, {})", java::payload(body)),
            _ => return None,
        };
        self.fault_if(condition)
    }

    /// For a call that threw what it must not, or did not throw what it must.
    fn decide_exception(
        &mut self,
        oracle: &Oracle,
        call: &Call,
        expression: &str,
        outcome: &Outcome,
    ) -> Option<()> {
        // A message throws checked exceptions in every API.
        let is_on_message = matches!(
            call,
            Call::Acknowledge { first: true, .. } | Call::Read { .. } | Call::Overwrite { .. }
        );
        let subject =
            call.subject().filter(|_| !is_on_message).or_else(|| self.context_of_stamp(call));
        let demanded = demanded(oracle);
        let is_any_of = |fits: &dyn Fn(ExceptionClass) -> bool| {
            let is_covered = |it: ExceptionClass| {
                it.is_jms()
                    && it != ExceptionClass::JMSException
                    && fits(ExceptionClass::JMSException)
            };
            let classes = classes().filter(|&it| fits(it) && !is_covered(it));
            let classes = listed(classes.map(|it| self.class(it, subject)));
            (!classes.is_empty()).then(|| format!("isAnyOf(thrown, {classes})"))
        };
        let throwing = |class| Outcome::threw(class, "");
        let is_right = |it| demanded.contains(&it) || oracle.tolerates(throwing(it));
        // Unless it is what the finding is about, this one says that the provider lacks the call.
        let is_missing = oracle.breach.symptom.harm() == Harm::Missing;
        let lacks = |it| {
            it == ExceptionClass::UnsupportedOperationException
                && !is_missing
                && !is_right(it)
                && !matches!(outcome, Outcome::Threw(thrown) if thrown.class == it)
        };
        let excused = is_any_of(&|it| lacks(it) || (oracle.excuses(throwing(it)) && !is_right(it)));
        // In XA, a rollback is an XAException with one of certain codes.
        let is_code = |it| {
            matches!(call, Call::Xa { .. }) && it == ExceptionClass::TransactionRolledBackException
        };
        let may_roll_back = classes().any(|it| is_code(it) && is_right(it));
        let right = match (is_any_of(&|it| is_right(it) && !is_code(it)), may_roll_back) {
            (Some(others), true) => Some(format!("({others} || isRollback(thrown))")),
            (None, true) => Some("isRollback(thrown)".to_owned()),
            (others, false) => others,
        };
        let catching = if is_missing { "thrownOrLacking" } else { "thrownBy" };
        self.declare(
            "Throwable",
            "thrown",
            &format!("observed(\"thrown\", {catching}(() -> {expression}))"),
        );
        if let Some(excused) = excused {
            // Even where any other exception shows nothing, this one shows what is missing.
            let telling =
                if is_missing { "thrown instanceof UnsupportedOperationException || " } else { "" };
            self.say(format!(
                "require({telling}!{excused}, \"a call that is supported and permitted\");"
            ));
        }
        // Some rules say only what must be thrown if anything is.
        let may_return = [Outcome::Ok, Outcome::Nothing]
            .into_iter()
            .any(|it| oracle.tolerates(it.clone()) || oracle.excuses(it));
        let must_throw = !has_failed(outcome) || !(demanded.is_empty() || may_return);
        self.fault_if(match (right, must_throw) {
            (Some(right), true) => format!("!{right}"),
            (Some(right), false) => format!("thrown != null && !{right}"),
            (None, true) => "thrown == null".to_owned(),
            (None, false) => "thrown != null".to_owned(),
        })
    }

    fn context_of_stamp(&self, call: &Call) -> Option<Object> {
        let &Call::Access { draft, .. } = call else { return None };
        let creates =
            |it: &&Call| matches!(it, Call::CreateStamp { draft: its, .. } if *its == draft);
        self.trace.steps.iter().map(|it| &it.call).find(creates)?.subject()
    }

    fn wrong_listing(
        &mut self,
        oracle: &Oracle,
        shown: &[MessageId],
        observed: &str,
    ) -> Option<String> {
        let name = |id| string(&super::script::message_name(id));
        let condition = match oracle.breach.allowed {
            Allowed::Listed(missing) => format!("!shown.contains({})", name(missing)),
            Allowed::Once(id) => format!("Collections.frequency(shown, {}) > 1", name(id)),
            Allowed::Without(extra) => {
                let mut conditions = vec![format!("shown.contains({})", name(extra))];
                conditions.extend(self.wrong_time(oracle, extra, None));
                conditions.join(" && ")
            }
            Allowed::Before(first, second) => {
                let (first, second) = (name(first), name(second));
                format!(
                    "shown.contains({second}) && shown.indexOf({second}) < shown.indexOf({first})"
                )
            }
            _ => format!("shown.equals({})", names_in(&Outcome::Browsed(shown.to_vec()))),
        };
        self.declare("List<?>", "shown", observed);
        Some(condition)
    }

    /// Compares the getters that gave other than was set, and leaves the rest alone.
    fn wrong_settings(
        &mut self,
        oracle: &Oracle,
        read: Settings,
        observed: &str,
    ) -> Option<String> {
        let Some(Object::Producer(producer)) = oracle.last.call.subject() else { return None };
        let spelt = |it: Settings| {
            [
                delivery_mode(it.non_persistent).to_owned(),
                it.priority.to_string(),
                format!("{}L", it.time_to_live as i64),
                // A provider may ignore a hint, but not make one up.
                it.disable_id.to_string(),
                it.disable_timestamp.to_string(),
                format!("{}L", it.delivery_delay as i64),
            ]
        };
        let set = spelt(self.settings.get(&producer).copied().unwrap_or_default());
        let pairs = set.iter().zip(spelt(read)).enumerate().take(self.setting_getters().len());
        let wrong = pairs.filter(|(_, (set, read))| *set != read && *set != "true");
        let wrong: Vec<_> =
            wrong.map(|(at, (set, _))| format!("!settings.get({at}).equals({set})")).collect();
        self.declare("List<?>", "settings", observed);
        (!wrong.is_empty()).then(|| wrong.join(" || "))
    }

    fn wrong_value(&self, oracle: &Oracle, call: &Call, value: &Value, observed: &str) -> String {
        let right = match &oracle.breach.allowed {
            Allowed::Value(right) => Some(right.clone()),
            _ => None,
        };
        let right = right.filter(|it| oracle.accepts(Outcome::Value(it.clone())));
        if let Call::Access { access, .. } = call
            && let Access::GetHeader { header } = **access
            && let Some(id) = right.as_ref().and_then(|it| self.send_that_set(header, it))
        {
            let own = format!("{id}{}", header_name(header));
            let tolerance = long(millis(self.assumptions().clock_tolerance));
            return match header {
                Header::MessageId => format!("!same({observed}, {own})"),
                _ => format!("Math.abs({observed} - {own}) > {tolerance}"),
            };
        }
        // Releases of Java spell some floating-point numbers differently.
        let is_decimal = |it: &Value| matches!(it, Value::String(text) if text.contains('.') && text.parse::<f64>().is_ok());
        let is_sole = |right: &Value| {
            !is_decimal(right)
                && (*right == Value::Null || !oracle.accepts(Outcome::Value(Value::Null)))
        };
        match (call, right.filter(is_sole), value) {
            (Call::Access { .. } | Call::Get { .. } | Call::Request { .. }, Some(right), _) => {
                format!("!same({observed}, {})", java::value(&right))
            }
            (Call::GetSelector { .. }, ..) => format!("{observed} != null"),
            (_, _, Value::Other(class)) => format!("isOfClass({observed}, {})", string(class)),
            _ => format!("same({observed}, {})", java::value(value)),
        }
    }

    /// The send that gave a header this value, if the value is one that differs in each run.
    fn send_that_set(&self, header: Header, value: &Value) -> Option<MessageId> {
        let of = |it: &Headers| match header {
            Header::MessageId => it.id.as_ref().map(Value::string),
            Header::Timestamp => Some(Value::Long(it.timestamp)),
            Header::Expiration => Some(Value::Long(it.expiration)),
            Header::DeliveryTime => it.delivery_time.map(Value::Long),
            _ => None,
        };
        let mut sends =
            self.sent.iter().filter(|(_, it)| it.object.is_some() && *value != Value::Long(0));
        sends
            .rfind(|(_, it)| it.headers.as_ref().and_then(of).as_ref() == Some(value))
            .map(|it| *it.0)
    }
}

fn has_failed(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Threw(_) | Outcome::Lacking(_))
}

/// Whether the finding is that a call did not end in time, whatever it gave in the end.
fn is_slow(oracle: &Oracle) -> bool {
    matches!(oracle.breach.symptom, Symptom::NotReturned { .. })
}

/// The call that did not end in time, if the trace did nothing but wait since it began.
fn hung_from_its_begin<'a>(oracle: &Oracle<'a>) -> Option<(TaskId, &'a Call)> {
    let is_silence = |it: &&jms_model::Step| {
        matches!(it.call, Call::Await { .. }) && it.outcome == Some(Outcome::Nothing)
    };
    match (&oracle.steps.iter().rfind(|it| !is_silence(it))?.call, &oracle.breach.symptom) {
        (Call::Begin { task, inner, .. }, &Symptom::NotReturned { call, .. })
            if inner.label() == call =>
        {
            Some((*task, inner))
        }
        _ => None,
    }
}

/// The exceptions of which one must be thrown, if that is what is allowed.
fn demanded<'a>(oracle: &'a Oracle) -> &'a [ExceptionClass] {
    match &oracle.breach.allowed {
        Allowed::Exceptions(classes) => classes,
        _ => &[],
    }
}

/// The message that had to come, if the finding is that it did not.
pub fn owed(oracle: &Oracle) -> Option<MessageId> {
    match oracle.breach.allowed {
        Allowed::MessageWithin(id, _) => Some(id),
        _ => None,
    }
}
