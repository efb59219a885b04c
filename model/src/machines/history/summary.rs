//! The facts in words.

use super::*;
use std::fmt::{self, Display, Formatter};

impl History {
    /// Where the message's copy in a queue or subscription stands.
    fn standing(&self, source: u32, message: MessageId) -> Option<&'static str> {
        let it = copy(source, message);
        let has = |copies: Copies| copies & it != 0;
        Some(match () {
            () if self.sends[message.0 as usize].uncommitted && has(self.copies_of(message)) => {
                "uncommitted"
            }
            () if !has(self.routed) => return None,
            () if has(self.acknowledged) => "acknowledged",
            () if has(self.in_hand()) => "in hand",
            () if has(self.due) && has(self.seen) => "due again",
            () if has(self.due) => "due",
            () => "maybe there",
        })
    }

    fn describe_source(&self, source: u32) -> Option<String> {
        let topic = self.topics[source as usize];
        let name = match source {
            0 | 1 => QueueId(source + 1).to_string(),
            DURABLE => format!("durable subscription to {}", topic?),
            SHARED => format!("shared subscription to {}", topic.filter(|_| self.is_read(source))?),
            _ => format!("subscription to {}", topic.filter(|_| self.is_read(source))?),
        };
        let reads = |it: &ConsumerFacts| self.is_live(it) && u32::from(it.source) == source;
        let readers = (0..).zip(&self.consumers).filter(|(_, it)| reads(it));
        let readers = readers.map(|(number, _)| format!("read by {}", ConsumerId(number)));
        let messages = (1..MESSAGES as u32).map(MessageId);
        let copies = messages.filter_map(|it| Some(format!("{it} {}", self.standing(source, it)?)));
        let facts: Vec<_> = readers.chain(copies).collect();
        (topic.is_some() || !facts.is_empty()).then(|| format!("{name}: {}", facts.join(", ")))
    }

    fn describe_session(&self, number: usize) -> Option<String> {
        let session = self.sessions[number];
        let connection = ConnectionId(session.connection.into());
        let mut facts = vec![format!("{} on {connection}", session.mode?)];
        facts.extend(session.closed.then(|| "closed".to_owned()));
        facts.extend(session.running.map(|it| format!("in the listener of {}", it.consumer)));
        let stage = if self.branch.prepared { "prepared" } else { "unprepared" };
        facts.extend(self.is_enlisted(number).then(|| format!("branch {stage}")));
        for (id, consumer) in (0..).zip(self.consumers) {
            let held = (1..MESSAGES as u32).map(MessageId).filter(|&it| {
                usize::from(consumer.session) == number
                    && consumer.in_hand & copy(consumer.source.into(), it) != 0
            });
            facts.extend(held.map(|it| format!("holds {it} from {}", ConsumerId(id))));
        }
        Some(format!("{}: {}", SessionId(number as u32), facts.join(", ")))
    }

    pub fn describe_connection(&self, id: ConnectionId) -> &'static str {
        match self.connections[id.0 as usize] {
            ConnectionFacts { closed: true, .. } => "closed",
            ConnectionFacts { broken: true, .. } => "broken",
            ConnectionFacts { started: true, has_id: true, .. } => "started and identified",
            ConnectionFacts { started: true, .. } => "started",
            ConnectionFacts { has_id: true, .. } => "stopped and identified",
            _ => "stopped",
        }
    }
}

/// Sessions, queues, subscriptions and pending calls, one a line.
impl Display for History {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sessions = (1..NAMES).filter_map(|it| self.describe_session(it));
        let sources = (0..=SHARED).filter_map(|it| self.describe_source(it));
        let halts = self.halts.iter().flatten().map(|it| format!("under way: {}", it.call()));
        sessions.chain(sources).chain(halts).try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// What the diagrams of the manual follow.
#[cfg(test)]
impl History {
    pub fn first_message(&self) -> &'static str {
        let standing = (0..=SHARED).find_map(|source| self.standing(source, MessageId(1)));
        standing.unwrap_or(if self.sends[1].rolled_back { "discarded" } else { "unsent" })
    }

    pub fn durable_subscription(&self) -> &'static str {
        match (self.is_read(DURABLE), self.due & all_in(DURABLE) != 0) {
            _ if self.topics[DURABLE as usize].is_none() => "absent",
            (true, true) => "active with a backlog",
            (true, false) => "active",
            (false, true) => "inactive with a backlog",
            (false, false) => "inactive",
        }
    }
}
