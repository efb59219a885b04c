//! Where each step goes in the sequence diagram. This follows names alone, so it also places the
//! steps that the model cannot judge.

use jms_model::vocabulary::*;
use jms_model::{Handover, Step};
use serde::Serialize;
use serde_with::skip_serializing_none;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Column {
    Session { id: SessionId, connection: ConnectionId, mode: Option<SessionMode> },
    Queue { id: Destination },
    Topic { id: Destination },
}

#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Drawing {
    /// A session, a destination, or a connection, which stands for its sessions.
    on: Option<String>,
    /// What to write there, unless an arrow says it all.
    mark: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arrows: Vec<Arrow>,
}

#[derive(Serialize)]
struct Arrow {
    kind: Movement,
    session: SessionId,
    destination: Destination,
    label: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Movement {
    /// A send, or the commit of one.
    Sent,
    /// A send that has yet to take effect, or never will.
    Offered,
    Delivered,
    /// A receive or browse that took nothing.
    Looked,
    Undone,
}

impl Drawing {
    pub fn hand_over(&mut self, handovers: &[Handover]) {
        let mut groups = BTreeMap::<_, Vec<&Handover>>::new();
        for it in handovers {
            groups.entry((it.session, it.destination, it.undone)).or_default().push(it);
        }
        for ((session, destination, undone), group) in groups {
            let names: Vec<_> = group.iter().take(3).map(|it| it.message.to_string()).collect();
            let more = if group.len() > 3 || group[0].among_others { ", …" } else { "" };
            let (kind, fate) =
                if undone { (Movement::Undone, "back") } else { (Movement::Sent, "committed") };
            let label = format!("{}{more} {fate}", names.join(", "));
            self.arrows.push(Arrow { kind, session, destination, label });
        }
    }
}

#[derive(Default)]
pub(super) struct Diagram {
    sessions: BTreeMap<SessionId, (ConnectionId, Option<SessionMode>)>,
    destinations: BTreeSet<Destination>,
    /// The session and destination of each producer, consumer and browser.
    children: BTreeMap<Object, (SessionId, Option<Destination>)>,
    drafts: BTreeMap<DraftId, SessionId>,
    senders: BTreeMap<MessageId, SessionId>,
    tasks: BTreeMap<TaskId, Call>,
    receivers: BTreeSet<SessionId>,
}

impl Diagram {
    /// Messages flow from left to right: senders, destinations, and then receivers.
    pub fn columns(self) -> Vec<Column> {
        let senders: BTreeSet<_> = self.senders.into_values().collect();
        let (mut left, mut right): (Vec<_>, Vec<_>) = (self.sessions.into_iter())
            .partition(|(id, _)| senders.contains(id) && !self.receivers.contains(id));
        if left.is_empty() && !right.is_empty() {
            let sender = right.iter().position(|(id, _)| senders.contains(id));
            left.push(right.remove(sender.unwrap_or(0)));
        }
        let session = |(id, (connection, mode))| Column::Session { id, connection, mode };
        let destination = |id: Destination| {
            if id.is_queue() { Column::Queue { id } } else { Column::Topic { id } }
        };
        (left.into_iter().map(session))
            .chain(self.destinations.into_iter().map(destination))
            .chain(right.into_iter().map(session))
            .collect()
    }

    pub fn draw(&mut self, step: &Step) -> Drawing {
        match (&step.call, step.outcome.as_ref()) {
            (Call::Begin { task, inner, .. }, _) => {
                self.tasks.insert(*task, (**inner).clone());
                Drawing {
                    on: self.place(inner),
                    mark: Some(format!("{} begins", inner.label())),
                    arrows: Vec::new(),
                }
            }
            (_, Some(Outcome::Event(event))) => self.event(event),
            (call, outcome) => self.call(call.innermost(), outcome),
        }
    }

    fn event(&mut self, event: &Event) -> Drawing {
        let marked = |on, mark: &str| Drawing { on, mark: Some(mark.into()), arrows: Vec::new() };
        match event {
            &Event::Entered { consumer, ref delivery, .. } => {
                let outcome = Outcome::Received(delivery.clone());
                let drawing = self.call(&Call::ReceiveForEver { consumer }, Some(&outcome));
                Drawing { mark: Some("onMessage".into()), ..drawing }
            }
            Event::Returned { task, outcome, .. } => match self.tasks.remove(task) {
                Some(call) => Drawing {
                    mark: Some(format!("{} ends", call.label())),
                    ..self.call(&call, Some(outcome))
                },
                None => marked(None, "call ends"),
            },
            Event::Completed { message, failure, .. } => {
                let mark = if failure.is_some() { "onException" } else { "onCompletion" };
                marked(self.senders.get(message).map(ToString::to_string), mark)
            }
            Event::Notified { connection, .. } => {
                marked(Some(connection.to_string()), "onException")
            }
            _ => marked(None, "event"),
        }
    }

    fn call(&mut self, call: &Call, outcome: Option<&Outcome>) -> Drawing {
        self.learn(call);
        let arrows = Vec::from_iter(self.arrow(call, outcome));
        let mark = match call {
            _ if !arrows.is_empty() => None,
            Call::Close { object } => Some(match object.kind() {
                ObjectKind::Connection => "close connection",
                ObjectKind::Session => "close session",
                ObjectKind::Producer => "close producer",
                ObjectKind::Consumer => "close consumer",
                ObjectKind::Browser => "close browser",
            }),
            Call::Return { throws: true, .. } => Some("throw"),
            Call::Await { .. } if outcome == Some(&Outcome::Nothing) => Some("no event"),
            _ => Some(call.label()),
        };
        let family = if matches!(call, Call::Xa { .. }) { "XA " } else { "" };
        let mark = mark.map(|mark| format!("{family}{}", mark.replace('-', " ")));
        Drawing { on: self.place(call), mark, arrows }
    }

    fn learn(&mut self, call: &Call) {
        self.destinations.extend(call.destinations());
        let session = call.subject().and_then(|subject| self.session_of(subject));
        match (call, session, call.creates()) {
            (&Call::CreateSession { connection, session, mode, .. }, ..) => {
                self.sessions.insert(session, (connection, mode));
            }
            (Call::CreateMessage { draft, .. } | Call::Keep { draft, .. }, Some(session), _) => {
                self.drafts.insert(*draft, session);
            }
            (Call::Send(sending), Some(session), _) => {
                self.senders.insert(sending.message, session);
            }
            (_, Some(session), Some(child)) => {
                self.children.insert(child, (session, call.destinations().next()));
                self.receivers.extend((child.kind() != ObjectKind::Producer).then_some(session));
            }
            _ => {}
        }
    }

    fn session_of(&self, object: Object) -> Option<SessionId> {
        match object {
            Object::Session(id) => Some(id),
            _ => self.children.get(&object).map(|&(session, _)| session),
        }
    }

    fn place(&self, call: &Call) -> Option<String> {
        match *call {
            Call::Connect { connection, .. } => Some(connection.to_string()),
            Call::CreateSession { session, .. } => Some(session.to_string()),
            Call::Delete { destination } => Some(destination.to_string()),
            Call::Access { draft, .. } => self.drafts.get(&draft).map(ToString::to_string),
            _ => call.subject().map(|it| self.session_of(it).map_or(it, Object::from).to_string()),
        }
    }

    fn arrow(&self, call: &Call, outcome: Option<&Outcome>) -> Option<Arrow> {
        let &(session, mut destination) = self.children.get(&call.subject()?)?;
        let receives = matches!(
            call,
            Call::Receive { .. }
                | Call::ReceiveNoWait { .. }
                | Call::ReceiveForEver { .. }
                | Call::ReceiveBody { .. }
        );
        let (kind, label) = match (call, outcome) {
            (Call::Send(sending), _) => {
                destination = sending.destination.or(destination);
                let message = sending.message;
                match (outcome, self.sessions.get(&session)?.1) {
                    (
                        Some(
                            Outcome::Threw(_)
                            | Outcome::Hung
                            | Outcome::Unsupported(_)
                            | Outcome::Lacking(_)
                            | Outcome::Refused(_),
                        ),
                        _,
                    ) => (Movement::Offered, format!("{message} failed")),
                    (_, Some(SessionMode::Transacted)) => {
                        (Movement::Offered, format!("{message} uncommitted"))
                    }
                    _ => (Movement::Sent, message.to_string()),
                }
            }
            (_, Some(Outcome::Received(delivery))) if receives => {
                let name = delivery.message.map_or("foreign".to_owned(), |id| id.to_string());
                (Movement::Delivered, name + if delivery.redelivered { " redelivered" } else { "" })
            }
            (_, Some(Outcome::Body(_))) if receives => (Movement::Delivered, "a body".to_owned()),
            (_, Some(Outcome::Nothing)) if receives => (Movement::Looked, "nothing".to_owned()),
            (_, Some(Outcome::Browsed(seen))) => {
                (Movement::Looked, format!("{} browsed", seen.len()))
            }
            _ => return None,
        };
        Some(Arrow { kind, session, destination: destination?, label })
    }
}
