//! Something for every message of a trace, in order of their numbers.

use crate::vocabulary::MessageId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ledger<T>(Vec<(MessageId, T)>);

impl<T> Default for Ledger<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Ledger<T> {
    /// Messages are mostly numbered from 1 with no gaps, so a step costs the same in any trace.
    fn place(&self, id: MessageId) -> Result<usize, usize> {
        let guess = (id.0 as usize).wrapping_sub(1);
        match self.0.get(guess) {
            Some((there, _)) if *there == id => Ok(guess),
            _ if self.last() < Some(id) => Err(self.0.len()),
            _ => self.0.binary_search_by_key(&id, |(it, _)| *it),
        }
    }

    pub fn get(&self, id: &MessageId) -> Option<&T> {
        Some(&self.0[self.place(*id).ok()?].1)
    }

    pub fn get_mut(&mut self, id: &MessageId) -> Option<&mut T> {
        let place = self.place(*id).ok()?;
        Some(&mut self.0[place].1)
    }

    pub fn record(&mut self, id: MessageId, value: T) {
        let place = self.place(id).expect_err("an admitted send names a new message");
        self.0.insert(place, (id, value));
    }

    pub fn last(&self) -> Option<MessageId> {
        self.0.last().map(|(id, _)| *id)
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (MessageId, &T)> {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}

impl<T> std::ops::Index<MessageId> for Ledger<T> {
    type Output = T;

    fn index(&self, id: MessageId) -> &T {
        self.get(&id).expect("an admitted call names only what exists")
    }
}

impl<T> std::ops::IndexMut<MessageId> for Ledger<T> {
    fn index_mut(&mut self, id: MessageId) -> &mut T {
        self.get_mut(&id).expect("an admitted call names only what exists")
    }
}
