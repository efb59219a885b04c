//! Every message of a trace, in order of their numbers.

use super::Message;
use crate::vocabulary::MessageId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ledger(Vec<(MessageId, Message)>);

impl Ledger {
    /// Messages are mostly numbered from 1 with no gaps, so a step costs the same in any trace.
    fn place(&self, id: MessageId) -> Result<usize, usize> {
        let guess = (id.0 as usize).wrapping_sub(1);
        match (self.0.get(guess), self.last()) {
            (Some((there, _)), _) if *there == id => Ok(guess),
            (_, Some(last)) if last < id => Err(self.0.len()),
            _ => self.0.binary_search_by_key(&id, |(it, _)| *it),
        }
    }

    pub fn get(&self, id: &MessageId) -> Option<&Message> {
        Some(&self.0[self.place(*id).ok()?].1)
    }

    pub fn get_mut(&mut self, id: &MessageId) -> Option<&mut Message> {
        let place = self.place(*id).ok()?;
        Some(&mut self.0[place].1)
    }

    pub fn record(&mut self, id: MessageId, message: Message) {
        let place = self.place(id).expect_err("an admitted send names a new message");
        self.0.insert(place, (id, message));
    }

    pub fn last(&self) -> Option<MessageId> {
        self.0.last().map(|(id, _)| *id)
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (MessageId, &Message)> {
        self.0.iter().map(|(id, message)| (*id, message))
    }

    pub fn values(&self) -> impl Iterator<Item = &Message> {
        self.0.iter().map(|(_, message)| message)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Message> {
        self.0.iter_mut().map(|(_, message)| message)
    }
}

impl std::ops::Index<MessageId> for Ledger {
    type Output = Message;

    fn index(&self, id: MessageId) -> &Message {
        self.get(&id).expect("an admitted call names only what exists")
    }
}
