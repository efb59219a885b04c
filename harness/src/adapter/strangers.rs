//! Tells what became of a foreign message that a lane met in a pool.

use super::pool::Lease;
use crate::secrets::Secrets;
use jms_model::vocabulary::*;
use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

/// What a lane's consumers and browsers read from.
#[derive(Default)]
pub struct Readers {
    sources: HashMap<Object, (SessionId, Destination)>,
    modes: HashMap<SessionId, SessionMode>,
    tasks: HashMap<TaskId, Object>,
}

/// A message that the lane did not send.
pub struct Stranger {
    source: Option<(SessionId, Destination)>,
    /// Absent if it was only browsed.
    delivery: Option<Delivery>,
    /// Closing its session hands it back.
    is_unacknowledged: bool,
}

impl Readers {
    /// Notes what the call sets up, and gives the foreign message in its outcome.
    pub fn note(&mut self, call: &Call, outcome: &Outcome) -> Option<Stranger> {
        if let (Call::Begin { task, .. }, Some(subject)) = (call, call.subject()) {
            self.tasks.insert(*task, subject);
        }
        let call = call.innermost();
        match (call, call.subject()) {
            (&Call::CreateSession { session, mode: Some(mode), .. }, _) => {
                self.modes.insert(session, mode);
            }
            // Its message was met when it was received.
            (Call::Read { .. }, _) => return None,
            (_, Some(Object::Session(session))) => {
                let created = call.creates().zip(call.destinations().next());
                self.sources.extend(created.map(|(object, from)| (object, (session, from))));
            }
            _ => {}
        }
        self.stranger(call.subject(), outcome)
    }

    fn stranger(&self, reader: Option<Object>, outcome: &Outcome) -> Option<Stranger> {
        let (reader, delivery, at_once) = match outcome {
            Outcome::Received(delivery) => (reader, Some(delivery), true),
            Outcome::Browsed(messages) if messages.contains(&MessageId(0)) => (reader, None, true),
            Outcome::Event(event) => match &**event {
                Event::Entered { consumer, delivery, .. } => {
                    (Some((*consumer).into()), Some(delivery), false)
                }
                Event::Returned { task, outcome, .. } => {
                    let stranger = self.stranger(self.tasks.get(task).copied(), outcome)?;
                    return Some(Stranger { is_unacknowledged: false, ..stranger });
                }
                _ => return None,
            },
            _ => return None,
        };
        if delivery.is_some_and(|it| it.message.is_some()) {
            return None;
        }
        let source = reader.and_then(|it| self.sources.get(&it)).copied();
        let mode = source.and_then(|(session, _)| self.modes.get(&session));
        // An event comes late, so the trace may have acknowledged its message meanwhile.
        let is_unacknowledged =
            at_once && matches!(mode, Some(SessionMode::Client | SessionMode::Transacted));
        Some(Stranger { source, delivery: delivery.cloned(), is_unacknowledged })
    }
}

impl Stranger {
    /// Where it was, and where it is now. `problem` is what the adapter said as the lane closed.
    pub fn account(&self, lease: &mut Lease, secrets: &Secrets, problem: Option<&str>) -> String {
        let from = self.source.map(|it| it.1);
        let name = from.filter(|it| !it.is_temporary()).and_then(|it| lease.name(it).ok());
        let name = name.map(|it| secrets.hide_in_data(&it));
        let is_topic = from.is_some_and(|it| !it.is_queue());
        let place = match &name {
            Some(name) => format!("the pool's {} {name}", if is_topic { "topic" } else { "queue" }),
            None => from.map_or("a destination".to_owned(), |it| format!("the temporary {it}")),
        };
        let met = format!("a message that its trace did not send, on {place}");
        let fate = match (&self.delivery, problem) {
            // The adapter has looked, and has the whole message.
            (_, Some(problem)) if name.is_some_and(|it| problem.contains(&it)) => {
                return format!("{met}; {problem}");
            }
            (None, _) => "it was not taken, and is still there".to_owned(),
            _ if is_topic => "that was this trace's own copy, so nothing was taken".to_owned(),
            _ if self.is_unacknowledged => {
                "it was received but not acknowledged, so the broker puts it back there".to_owned()
            }
            (Some(Delivery { text: None, content: None, .. }), _) => {
                "it was taken, and the adapter told nothing of it that could be saved".to_owned()
            }
            (Some(delivery), _) => match save(delivery) {
                Ok(path) => format!(
                    "it was taken, and what the adapter told of it is in {}",
                    path.display()
                ),
                Err(error) => format!("it was taken, and could not be saved: {error}"),
            },
        };
        format!("{met}; {fate}{}", problem.map(|it| format!("; {it}")).unwrap_or_default())
    }
}

/// In a file that only its owner can read, and that no report takes along.
fn save(delivery: &Delivery) -> io::Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("jmscheck-foreign-").suffix(".json").tempfile()?;
    serde_json::to_writer_pretty(&file, delivery)?;
    Ok(file.keep()?.1)
}
