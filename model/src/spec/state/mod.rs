//! What the steps so far have established. Equality is derived: nothing here is hidden from it.
//!
//! Times are in milliseconds.

mod context;
mod copy;
mod filter;
mod ledger;
mod message;
mod objects;
mod queries;
mod store;
mod threads;

pub use context::{Context, millis};
pub(crate) use copy::*;
pub(crate) use filter::*;
pub(crate) use ledger::Ledger;
pub(crate) use message::*;
pub use objects::Phase;
pub(crate) use objects::*;
pub(crate) use store::*;
pub(crate) use threads::*;

use super::verdict::Deviation;
use crate::copy_on_write::CopyOnWrite;
use crate::vocabulary::*;
use litemap::LiteMap;
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub(crate) connections: CopyOnWrite<LiteMap<ConnectionId, Connection>>,
    pub(crate) sessions: CopyOnWrite<LiteMap<SessionId, Session>>,
    pub(crate) producers: CopyOnWrite<LiteMap<ProducerId, Producer>>,
    pub(crate) consumers: CopyOnWrite<LiteMap<ConsumerId, Consumer>>,
    pub(crate) browsers: LiteMap<BrowserId, Browser>,
    pub(crate) messages: CopyOnWrite<Ledger<Message>>,
    /// How many messages have entered their destinations.
    pub(crate) released: u32,
    pub(crate) drafts: LiteMap<DraftId, Draft>,
    pub(crate) stores: CopyOnWrite<LiteMap<StoreId, Store>>,
    /// The keys of the durable subscriptions that have been deleted.
    pub(crate) unsubscribed: LiteMap<Key, ()>,
    pub(crate) temporaries: LiteMap<Destination, Temporary>,
    pub(crate) branches: LiteMap<BranchId, Branch>,
    /// The calls that were begun and have yet to be seen to end.
    pub(crate) tasks: LiteMap<TaskId, Task>,
    pub(crate) commits_in_doubt: Vec<CommitInDoubt>,
    /// A provider let two live connections have one client identifier.
    pub(crate) contested: bool,
    /// It has been seen to refuse a user that does not exist.
    pub(crate) refuses_strangers: bool,
    /// What is overdue, and neither cleared nor proven yet.
    pub(crate) suspicions: Vec<(Awaited, Deviation)>,
    /// Those of them that the last step raised.
    pub(crate) just_suspected: Vec<Awaited>,
    /// For how long `await` has waited in vain for a call to end or a callback.
    pub(crate) idle: u64,
    /// When the last step ended.
    pub(crate) now: u64,
}

/// Something that is overdue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Awaited {
    Message(CopyId),
    Listing(BrowserId),
    ClientId(ClientId),
    Subscription(Key),
    Task(TaskId),
    Callback(MessageId),
}

/// The work of a commit that a failure interrupted, until a delivery shows which way it went.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CommitInDoubt {
    pub sends: Vec<MessageId>,
    /// Those of the sends that may have failed by themselves, so that no commit makes them due.
    pub unsure: Vec<MessageId>,
    pub receipts: Vec<CopyId>,
    /// A sole consumer has looked in vain for one of the sends.
    pub missed_send: bool,
    pub missed_receipt: bool,
}

/// Objects are mostly numbered from 1 with no gaps, so this mostly saves a search.
fn by_number<K: Ord, V>(table: &LiteMap<K, V>, id: K, number: u32) -> Option<&V> {
    let (there, value) = table.get_indexed((number as usize).wrapping_sub(1))?;
    (*there == id).then_some(value)
}

macro_rules! tables {
    ($($table:ident[$id:ty] -> $value:ty $(, $find:ident)?;)*) => {$(
        impl Index<$id> for State {
            type Output = $value;

            fn index(&self, id: $id) -> &$value {
                None $(.or($find(&self.$table, id, id.0)))?
                    .or_else(|| self.$table.get(&id))
                    .expect("an admitted call names only what exists")
            }
        }

        impl IndexMut<$id> for State {
            fn index_mut(&mut self, id: $id) -> &mut $value {
                self.$table.get_mut(&id).expect("an admitted call names only what exists")
            }
        }
    )*};
}

tables! {
    connections[ConnectionId] -> Connection, by_number;
    sessions[SessionId] -> Session, by_number;
    producers[ProducerId] -> Producer, by_number;
    consumers[ConsumerId] -> Consumer, by_number;
    messages[MessageId] -> Message;
    stores[StoreId] -> Store;
    browsers[BrowserId] -> Browser;
    drafts[DraftId] -> Draft, by_number;
    temporaries[Destination] -> Temporary;
    branches[BranchId] -> Branch;
    tasks[TaskId] -> Task;
}
