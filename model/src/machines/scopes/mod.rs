//! The machines' scopes. State spaces grow fast, so each looks at one concern.

mod calls;
mod concurrency;
mod settlement;

use super::Property::{self, *};
use crate::vocabulary::SessionMode::{Auto, Client, DupsOk, Transacted};
use crate::vocabulary::*;
use calls::*;
use enumset::EnumSet;

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub name: &'static str,
    pub about: &'static str,
    /// Calls that have returned before the search begins.
    pub setup: Vec<Call>,
    /// Calls that may come in any order, as often as the model admits them.
    pub calls: Vec<Call>,
    /// If there are any, they replace those once every connection of the set-up is closed.
    pub afterwards: Vec<Call>,
    pub messages: u32,
    pub properties: EnumSet<Property>,
}

impl Scope {
    pub fn reconnects(&self) -> bool {
        self.properties.contains(ResumesDelivery)
    }
}

const Q1: Destination = Destination::Queue(QueueId(1));
const Q2: Destination = Destination::Queue(QueueId(2));
const T1: Destination = Destination::Topic(TopicId(1));

pub(super) fn all() -> Vec<Scope> {
    use {concurrency::*, settlement::*};
    let first =
        [connection(), acknowledgement(), transaction(), durable_subscription(), combined()];
    first.into_iter().chain([shared(), listener(), failure(), failover(), xa()]).collect()
}
