//! Writes a trace's steps as Java statements, and keeps track of the variables.

use super::java::{self, long, string};
use super::millis;
use jms_model::vocabulary::*;
use jms_model::{Assumptions, State, Step, Trace};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

/// How long a statement and the comment beside it may be.
const WIDTH: usize = 100;

/// One call, ready to be made.
#[derive(Clone, Default)]
pub struct Invocation {
    pub expression: String,
    /// The type of what it returns, if that is of any use.
    pub result: Option<&'static str>,
    /// The trace's name for what it creates.
    pub creates: Option<String>,
    /// Statements that follow it, if it returned.
    pub then: Vec<String>,
    /// Statements that follow it in any case.
    pub finally: Vec<String>,
}

impl Invocation {
    pub fn of(expression: String) -> Self {
        Self { expression, ..Self::default() }
    }

    pub fn giving(result: &'static str, expression: String) -> Self {
        Self { result: Some(result), ..Self::of(expression) }
    }

    pub fn creating(result: &'static str, name: impl Display, expression: String) -> Self {
        Self { creates: Some(name.to_string()), ..Self::giving(result, expression) }
    }
}

/// What is known of a send.
#[derive(Clone)]
pub struct Sent {
    /// The variable that holds the message object, if there is one.
    pub object: Option<String>,
    pub kind: BodyKind,
    pub settings: Settings,
    /// An expression for where it went.
    pub destination: String,
    pub synchronous: bool,
    pub headers: Option<Headers>,
}

/// A message that was received.
#[derive(Clone)]
pub struct Receipt {
    pub variable: String,
    pub consumer: ConsumerId,
    pub delivery: Delivery,
}

/// A message that the last step shows to be lost or overtaken. A provider without the fault
/// delivers it at an earlier step, in place of a later message.
#[derive(Clone, Copy)]
pub struct PassedOver {
    pub message: MessageId,
    pub consumer: ConsumerId,
    /// The step after which it was due.
    pub since: usize,
}

/// The statements of one step.
struct Paragraph {
    number: usize,
    /// What the step gave when the fault was found, unless that goes without saying.
    gave: Option<String>,
    /// Each with the variable that it only serves, if it is to be left out when nothing uses that.
    lines: Vec<(Option<String>, String)>,
}

pub struct Script<'a> {
    pub trace: &'a Trace,
    /// The model's state before the step that is being written, and that step's number.
    pub state: State,
    pub number: usize,
    pub is_last: bool,
    paragraphs: Vec<Paragraph>,
    /// The variable and type behind each of the trace's names.
    variables: BTreeMap<String, (String, &'static str)>,
    declared: BTreeSet<String>,
    pub contexts: BTreeMap<ConnectionId, Vec<SessionId>>,
    pub settings: BTreeMap<ProducerId, Settings>,
    pub sent: BTreeMap<MessageId, Sent>,
    pub receipts: Vec<Receipt>,
    pub tasks: BTreeMap<TaskId, (Call, Invocation)>,
    /// The wires that are to be cut once their connection's next call has ended.
    pub armed: BTreeMap<ConnectionId, String>,
    /// Whether the verdict or the way to it depends on an exception listener.
    pub notices: bool,
    pub passed_over: Option<PassedOver>,
    /// Whether a wire lets its client back in.
    pub reconnects: bool,
}

impl<'a> Script<'a> {
    pub fn new(trace: &'a Trace, notices: bool) -> Self {
        Self {
            trace,
            state: State::default(),
            number: 0,
            is_last: false,
            paragraphs: Vec::new(),
            variables: BTreeMap::new(),
            declared: BTreeSet::new(),
            contexts: BTreeMap::new(),
            settings: BTreeMap::new(),
            sent: BTreeMap::new(),
            receipts: Vec::new(),
            tasks: BTreeMap::new(),
            armed: BTreeMap::new(),
            notices,
            passed_over: None,
            reconnects: trace.assumptions.reconnects,
        }
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.trace.assumptions
    }

    fn add(&mut self, serves: Option<String>, statement: String) {
        self.paragraphs.last_mut().expect("a step has begun").lines.push((serves, statement));
    }

    pub fn say(&mut self, statement: impl Into<String>) {
        self.add(None, statement.into());
    }

    pub fn remark(&mut self, text: &str) {
        java::comment(text).into_iter().for_each(|line| self.say(line));
    }

    /// Declares a variable that is left out unless something uses it.
    pub fn offer(&mut self, java_type: &str, variable: String, expression: &str) {
        if self.declared.insert(variable.clone()) {
            let statement = format!("{java_type} {variable} = {expression};");
            self.add(Some(variable), statement);
        }
    }

    /// A trace may use a name again, and a lambda needs each variable to be assigned once.
    pub fn declare(&mut self, java_type: &'static str, name: impl Display, value: &str) -> String {
        let name = name.to_string();
        let mut variable = name.clone();
        while !self.declared.insert(variable.clone()) {
            variable = format!("{variable}_{}", self.number);
        }
        self.say(format!("{java_type} {variable} = {value};"));
        self.variables.insert(name, (variable.clone(), java_type));
        variable
    }

    pub fn knows(&self, name: impl Display) -> bool {
        self.variables.contains_key(&name.to_string())
    }

    pub fn variable(&self, name: impl Display) -> String {
        let name = name.to_string();
        self.variables.get(&name).map_or(name, |(variable, _)| variable.clone())
    }

    pub fn type_of(&self, name: impl Display) -> &'static str {
        self.variables.get(&name.to_string()).map_or("", |&(_, java_type)| java_type)
    }

    /// What the consumer received last, or first.
    pub fn receipt(&self, consumer: ConsumerId, first: bool) -> Option<&Receipt> {
        let mut own = self.receipts.iter().filter(|it| it.consumer == consumer);
        if first { own.next() } else { own.next_back() }
    }

    pub fn held(&self, consumer: ConsumerId, first: bool) -> String {
        self.receipt(consumer, first).map(|it| it.variable.clone()).unwrap_or_default()
    }

    pub fn begin_step(&mut self, gave: Option<String>) {
        self.paragraphs.push(Paragraph { number: self.number, gave, lines: Vec::new() });
    }

    /// How long to wait for something that came when the trace was recorded.
    pub fn patience(&self, recorded: u64) -> u64 {
        recorded.max(millis(self.assumptions().delivery_deadline))
    }

    /// Writes a step that leads up to the last. `at_fault` says that its outcome was wrong too, so
    /// that another provider is free to differ.
    pub fn lead_up(&mut self, step: &Step, outcome: &Outcome, at_fault: bool) {
        self.begin_step(match outcome {
            Outcome::Ok | Outcome::Sent(_) => None,
            Outcome::Threw(_) => Some(outcome.to_string()),
            _ => Some(format!("gave {outcome}")),
        });
        match (&step.call, outcome) {
            _ if outcome.why_not_made().is_some() => {
                self.remark(&format!("This was not carried out: {}", step.call))
            }
            (&Call::Await { wait }, Outcome::Event(event)) => {
                self.take_event(event, self.patience(wait), at_fault);
            }
            (&Call::Await { wait }, _) => {
                self.say(format!("expectEvent(\"nothing\", {});", long(wait)));
            }
            (call, _) => {
                let came = matches!(outcome, Outcome::Received(_) | Outcome::Body(_));
                let call =
                    call.waiting(|wait| if came { self.patience(wait) } else { wait.max(1) });
                if let Some(mut invocation) = self.invocation(&call) {
                    if came && polls(&call) {
                        invocation.expression = self.polling(&invocation.expression);
                    }
                    self.conclude(call.innermost(), invocation, outcome, at_fault);
                }
            }
        }
        let Some(subject) = step.call.subject().filter(|_| !self.armed.is_empty()) else { return };
        let is_call = !matches!(step.call, Call::Cut { .. });
        if is_call && let Some(wire) = self.armed.remove(&self.state.root_of(subject)) {
            self.say(format!("{wire}.finishCut();"));
        }
    }

    pub fn polling(&self, receive: &str) -> String {
        format!("poll({}, () -> {receive})", long(self.patience(0)))
    }

    /// Takes the next event, which must be like this one, and gives its variable.
    pub fn expect_event(&mut self, event: &Event, wait: u64) -> String {
        let expression = format!("expectEvent({}, {})", string(&title(event)), long(wait));
        self.declare("Event", format!("event{}", self.number), &expression)
    }

    /// The call that was begun, as one that gives what the event holds.
    pub fn ended(&self, task: TaskId, event: &str) -> Option<(Call, Invocation)> {
        let (call, begun) = self.tasks.get(&task)?.clone();
        let class = begun.result.and_then(|it| it.split('<').next()).unwrap_or("Object");
        Some((call, Invocation { expression: format!("{event}.result({class}.class)"), ..begun }))
    }

    fn take_event(&mut self, event: &Event, wait: u64, at_fault: bool) {
        let variable = self.expect_event(event, wait);
        match event {
            Event::Entered { consumer, delivery, .. } => {
                self.receive(*consumer, &format!("{variable}.result(Message.class)"), delivery);
            }
            Event::Returned { task, outcome, .. } => {
                if let Some((call, invocation)) = self.ended(*task, &variable) {
                    self.conclude(&call, invocation, outcome, at_fault);
                }
            }
            Event::Completed { message, headers: Some(headers), .. } => {
                self.note_headers(*message, headers);
            }
            _ => {}
        }
    }

    fn receive(&mut self, consumer: ConsumerId, expression: &str, delivery: &Delivery) {
        let is_due = |it: &PassedOver| {
            it.consumer == consumer && it.since < self.number && Some(it.message) < delivery.message
        };
        let acquitting = self.passed_over.filter(is_due).map(|it| it.message.to_string());
        let names = java::strings([name_of(delivery)].iter().chain(&acquitting));
        let expected = format!("expect({expression}, {names})");
        let variable = self.declare("Message", format!("received{}", self.number), &expected);
        if let Some(name) = acquitting {
            self.say(format!("if (nameOf({variable}).equals(\"{name}\")) {{"));
            self.say("    // It was not passed over, so the fault is absent.");
            self.say("    return false;");
            self.say("}");
        }
        self.offer("Integer", format!("{variable}Count"), &format!("deliveryCount({variable})"));
        self.receipts.push(Receipt { variable, consumer, delivery: delivery.clone() });
    }

    /// Makes the call, and requires as much of its outcome as later steps can depend on.
    fn conclude(&mut self, call: &Call, invocation: Invocation, outcome: &Outcome, at_fault: bool) {
        let Invocation { expression, result, creates, then, finally } = invocation;
        let is_close = matches!(call, Call::Close { .. });
        let is_free = at_fault || (is_close && self.state.broken().next().is_some());
        let require = |condition: String, what: &dyn Display| {
            format!("require({condition}, {});", string(&what.to_string()))
        };
        match (call, outcome, creates.zip(result)) {
            (
                &(Call::Receive { consumer, .. }
                | Call::ReceiveNoWait { consumer }
                | Call::ReceiveForEver { consumer }),
                Outcome::Received(delivery),
                _,
            ) => self.receive(consumer, &expression, delivery),
            (_, Outcome::Threw(_), _) if at_fault || is_close => {
                self.say(format!("thrownBy(() -> {expression});"));
            }
            (_, Outcome::Threw(it), _)
                if it.class == ExceptionClass::UnsupportedOperationException =>
            {
                self.say(require(format!("thrownBy(() -> {expression}) != null"), &"an exception"));
            }
            // What a failed commit did depends on what it threw.
            (Call::Commit { session } | Call::Xa { session, .. }, Outcome::Threw(thrown), _) => {
                let refusal = format!("refused(() -> {expression})");
                let class = ExceptionClass::TransactionRolledBackException;
                let rolled_back = match call {
                    Call::Xa { .. } => format!("isRollback({refusal})"),
                    _ => format!(
                        "isAnyOf({refusal}, {})",
                        self.class(class, Some((*session).into()))
                    ),
                };
                let (not, what) = if thrown.class == class { ("", "a") } else { ("!", "no") };
                self.say(require(
                    format!("{not}{rolled_back}"),
                    &format!("{what} sign of a rollback"),
                ));
            }
            (_, Outcome::Threw(_), _) => self.say(format!("refused(() -> {expression});")),
            (_, _, Some((name, java_type))) => {
                let variable = self.declare(java_type, name, &expression);
                self.created(call, &variable);
            }
            _ if is_free => self.say(format!("thrownBy(() -> {expression});")),
            (Call::Access { .. }, Outcome::Value(Value::Bytes(_) | Value::List(_)), _)
            | (Call::Access { .. }, Outcome::Body(Body::Bytes(_) | Body::Object(_)), _) => {
                self.say(format!("scribbleOn({expression});"));
            }
            (Call::Access { .. }, ..) => self.say(format!("{expression};")),
            (_, Outcome::Nothing, _) => self.say(require(format!("{expression} == null"), &"null")),
            (_, Outcome::Body(_), _) => {
                self.say(require(format!("{expression} != null"), &"a body"))
            }
            (_, Outcome::Browsed(_) | Outcome::Branches(_), _) => {
                self.say(require(format!("{expression}.equals({})", names_in(outcome)), outcome));
            }
            (Call::Xa { action: XaAction::Prepare, .. }, ..) => {
                let vote = if *outcome == Outcome::ReadOnly { "XA_RDONLY" } else { "XA_OK" };
                self.say(require(format!("{expression} == XAResource.{vote}"), &vote));
            }
            _ => self.say(format!("{expression};")),
        }
        let returned = !matches!(outcome, Outcome::Threw(_));
        for statement in then.into_iter().filter(|_| returned) {
            self.say(statement + ";");
        }
        for statement in finally {
            let plain = returned && !is_free;
            self.say(if plain { statement + ";" } else { format!("thrownBy(() -> {statement});") });
        }
        match (call, outcome) {
            (&Call::Configure { producer, set }, Outcome::Ok) => {
                self.settings.entry(producer).or_default().set(set);
            }
            (Call::Send(sending), _) => {
                self.offer("long", format!("{}Ended", sending.message), "now()");
                if let Outcome::Sent(headers) = outcome {
                    self.note_headers(sending.message, headers);
                }
            }
            _ => {}
        }
    }

    /// Keeps the headers of a send, whose message object may be sent again.
    fn note_headers(&mut self, id: MessageId, headers: &Headers) {
        let Some(sent) = self.sent.get_mut(&id) else { return };
        sent.headers = Some(headers.clone());
        let Some(object) = sent.object.clone() else { return };
        let kinds = [
            ("String", "MessageID"),
            ("Destination", "Destination"),
            ("int", "DeliveryMode"),
            ("int", "Priority"),
            ("long", "Timestamp"),
            ("long", "Expiration"),
            ("long", "DeliveryTime"),
        ];
        for (kind, header) in kinds {
            self.offer(kind, format!("{id}{header}"), &format!("{object}.getJMS{header}()"));
        }

        // Two sends may share a millisecond in one run and not in the next.
        let mut selectors = self.trace.steps.iter().filter_map(|step| step.call.selector());
        let timed = |(other, sent): (&MessageId, &Sent)| {
            Some((*other, sent.headers.as_ref()?.timestamp))
                .filter(|_| *other != id && sent.object.is_some())
        };
        let previous = self.sent.iter().filter_map(timed).max_by_key(|&(_, time)| time);
        if let Some((other, time)) =
            previous.filter(|_| selectors.any(|it| it.contains("JMSTimestamp")))
        {
            let relation = match headers.timestamp.cmp(&time) {
                std::cmp::Ordering::Less => "<",
                std::cmp::Ordering::Equal => "==",
                std::cmp::Ordering::Greater => ">",
            };
            let condition = format!("{id}Timestamp {relation} {other}Timestamp");
            self.say(format!("require({condition}, \"{condition}\");"));
        }
    }

    /// The class literal of an exception, as the object's API throws it.
    pub fn class(&self, class: ExceptionClass, of: Option<Object>) -> String {
        let name = class.to_string();
        let logs_in = matches!(
            self.trace.steps[self.number - 1].call,
            Call::ConnectOnlyAsStranger { api: Api::Simplified, .. }
        );
        match (logs_in || of.is_some_and(|it| self.is_simplified(it))) && class.is_jms() {
            true => name.replace("Exception", "RuntimeException.class"),
            false => name + ".class",
        }
    }

    pub fn finish(self) -> String {
        let all = self.paragraphs.iter().flat_map(|it| &it.lines);
        let needed = all.filter(|(serves, _)| serves.is_none());
        let used = java::identifiers(&String::from_iter(needed.map(|(_, it)| format!("{it}\n"))));
        let margin = format!("step({}); ", self.number).len();
        let laid_out = |it: &Paragraph| {
            let gap = if it.number == self.number && it.number > 1 { "\n" } else { "" };
            gap.to_owned() + &it.laid_out(&used, margin)
        };
        self.paragraphs.iter().map(laid_out).collect()
    }
}

impl Paragraph {
    /// The step's number stands in the margin, so that the calls read as one column.
    fn laid_out(&self, used: &BTreeSet<String>, margin: usize) -> String {
        let kept =
            self.lines.iter().filter(|(serves, _)| serves.iter().all(|it| used.contains(it)));
        let mut lines = Vec::from_iter(kept.flat_map(|(_, it)| it.lines()).map(str::to_owned));
        let comments = lines.iter().take_while(|it| it.starts_with("//")).count();
        let mut text = String::from_iter(lines.drain(..comments).map(|it| it + "\n"));
        let gave = self.gave.iter().flat_map(|it| java::comment(it));
        match (&mut lines[..], &Vec::from_iter(gave)[..]) {
            ([only], [gave]) if only.len() + gave.len() < WIDTH => *only += &format!(" {gave}"),
            (_, gave) => lines.extend_from_slice(gave),
        }
        let mut label = format!("step({});", self.number);
        lines.resize(lines.len().max(1), String::new());
        for line in lines {
            text += format!("{:margin$}{line}", std::mem::take(&mut label)).trim_end();
            text.push('\n');
        }
        text
    }
}

/// Whether it is a receive that does not wait.
pub fn polls(call: &Call) -> bool {
    matches!(
        call.innermost(),
        Call::ReceiveNoWait { .. } | Call::ReceiveBody { untimed: Some(Untimed::NoWait), .. }
    )
}

/// What the reproducer calls the event.
#[warn(clippy::wildcard_enum_match_arm)]
pub fn title(event: &Event) -> String {
    match event {
        Event::Entered { consumer, .. } => format!("{consumer} onMessage"),
        Event::Returned { task, .. } => format!("{task} ended"),
        Event::Completed { message, failure: None, .. } => format!("{message} onCompletion"),
        Event::Completed { message, .. } => format!("{message} onException"),
        Event::Notified { connection, .. } => format!("{connection} onException"),
        _ => unreachable!("every event has an arm"),
    }
}

/// What the reproducer calls the message.
pub fn name_of(delivery: &Delivery) -> String {
    message_name(delivery.message.unwrap_or(MessageId(0)))
}

pub fn message_name(id: MessageId) -> String {
    if id.0 == 0 { "a foreign message".to_owned() } else { id.to_string() }
}

/// The list that the reproducer makes of such an outcome.
pub fn names_in(outcome: &Outcome) -> String {
    let mut names: Vec<String> = match outcome {
        Outcome::Browsed(messages) => messages.iter().copied().map(message_name).collect(),
        Outcome::Branches(branches) => branches.iter().map(ToString::to_string).collect(),
        Outcome::Names(names) => names.clone(),
        _ => Vec::new(),
    };
    if !matches!(outcome, Outcome::Browsed(_)) {
        names.sort_by(|one, other| one.encode_utf16().cmp(other.encode_utf16()));
    }
    format!("List.of({})", java::strings(names))
}
