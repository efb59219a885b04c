//! The numbers in a call's names, for merging and renumbering them.

use jms_model::vocabulary::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Connection,
    Session,
    Producer,
    Consumer,
    Browser,
    Message,
    Draft,
    Task,
    Branch,
    Queue,
    Topic,
    TemporaryQueue,
    TemporaryTopic,
    ClientId,
    Subscription,
}

pub type Name = (Family, u32);

type Number<'a> = (Family, &'a mut u32);

/// Whatever has names in it.
trait Named {
    fn numbers(&mut self) -> Vec<Number<'_>>;
}

macro_rules! named {
    ($($id:ty: $family:ident),*) => {$(
        impl Named for $id {
            fn numbers(&mut self) -> Vec<Number<'_>> {
                vec![(Family::$family, &mut self.0)]
            }
        }
    )*};
}

named!(
    ConnectionId: Connection, SessionId: Session, ProducerId: Producer, ConsumerId: Consumer,
    BrowserId: Browser, MessageId: Message, DraftId: Draft, TaskId: Task, BranchId: Branch,
    QueueId: Queue, TopicId: Topic, TemporaryQueueId: TemporaryQueue,
    TemporaryTopicId: TemporaryTopic, ClientId: ClientId, SubscriptionName: Subscription
);

macro_rules! all {
    ($($part:expr),*) => { [$($part.numbers()),*].into_iter().flatten().collect() };
}

impl<T: Named> Named for Option<T> {
    fn numbers(&mut self) -> Vec<Number<'_>> {
        self.as_mut().map(T::numbers).unwrap_or_default()
    }
}

impl Named for Box<Content> {
    fn numbers(&mut self) -> Vec<Number<'_>> {
        self.reply_to.numbers()
    }
}

impl Named for Object {
    fn numbers(&mut self) -> Vec<Number<'_>> {
        match self {
            Self::Connection(id) => id.numbers(),
            Self::Session(id) => id.numbers(),
            Self::Producer(id) => id.numbers(),
            Self::Consumer(id) => id.numbers(),
            Self::Browser(id) => id.numbers(),
        }
    }
}

impl Named for Destination {
    fn numbers(&mut self) -> Vec<Number<'_>> {
        match self {
            Self::Queue(id) => id.numbers(),
            Self::Topic(id) => id.numbers(),
            Self::TemporaryQueue(id) => id.numbers(),
            Self::TemporaryTopic(id) => id.numbers(),
        }
    }
}

pub fn name_of(mut object: Object) -> Name {
    let (family, number) = object.numbers().remove(0);
    (family, *number)
}

#[warn(clippy::wildcard_enum_match_arm)]
fn numbers(call: &mut Call) -> Vec<Number<'_>> {
    use Call::*;
    match call {
        ConnectAsStranger {}
        | ConnectOnlyAsStranger { .. }
        | Await { .. }
        | Crash {}
        | RestartBroker {}
        | Pause { .. } => Vec::new(),
        Connect { connection, .. }
        | Start { connection }
        | Stop { connection }
        | Silence { connection }
        | Request { connection }
        | Cut { connection, .. } => all!(connection),
        SetClientId { connection, client_id } => all!(connection, client_id),
        Close { object } | Invoke { object, .. } | Get { object, .. } => all!(object),
        CreateSession { connection, session, .. } => all!(connection, session),
        GetMode { session }
        | SetAutoStart { session, .. }
        | PassInvalid { session, .. }
        | Recover { session }
        | Commit { session }
        | Rollback { session }
        | Return { session, .. }
        | XaRecover { session } => all!(session),
        CreateTemporary { session, destination } => all!(session, destination),
        Delete { destination } => all!(destination),
        CreateProducer { session, producer, destination } => all!(session, producer, destination),
        Configure { producer, .. } | GetSettings { producer } => all!(producer),
        CreateConsumer { session, consumer, destination, .. } => {
            all!(session, consumer, destination)
        }
        CreateDurable { session, consumer, topic, name, .. }
        | CreateShared { session, consumer, topic, name, .. } => {
            all!(session, consumer, topic, name)
        }
        Unsubscribe { session, name } => all!(session, name),
        CreateBrowser { session, browser, destination, .. } => all!(session, browser, destination),
        Browse { browser } => all!(browser),
        Send(it) => all!(
            it.producer,
            it.message,
            it.destination,
            it.replying_to,
            it.content,
            it.stamp,
            it.draft
        ),
        Receive { consumer, .. }
        | ReceiveNoWait { consumer }
        | ReceiveForEver { consumer }
        | ReceiveBody { consumer, .. }
        | GetSelector { consumer }
        | SetListener { consumer, .. }
        | Acknowledge { consumer, .. }
        | Read { consumer }
        | Overwrite { consumer } => all!(consumer),
        CreateMessage { session, draft, .. } | CreateStamp { session, draft } => {
            all!(session, draft)
        }
        Keep { consumer, draft } => all!(consumer, draft),
        Access { draft, .. } => all!(draft),
        Within { session, inner } => session.numbers().into_iter().chain(numbers(inner)).collect(),
        Begin { task, within, inner } => {
            task.numbers().into_iter().chain(within.numbers()).chain(numbers(inner)).collect()
        }
        Xa { session, branch, .. } => all!(session, branch),
        _ => unreachable!("every call has an arm"),
    }
}

pub fn names(call: &Call) -> Vec<Name> {
    numbers(&mut call.clone()).into_iter().map(|(family, number)| (family, *number)).collect()
}

pub fn rename(call: &mut Call, (family, from): Name, to: u32) {
    for (_, number) in numbers(call).into_iter().filter(|it| it.0 == family && *it.1 == from) {
        *number = to;
    }
}

/// Gives the call's objects and messages names that are so much higher. Its queues, topics, client
/// identifiers and subscriptions stay as they are.
pub fn shift(call: &mut Call, by: u32) {
    use Family::*;
    let is_own = |it: &Number| !matches!(it.0, Queue | Topic | ClientId | Subscription);
    numbers(call).into_iter().filter(is_own).for_each(|it| *it.1 = it.1.wrapping_add(by));
}

/// Numbers the names in order of appearance, so that one fault gives one trace.
pub fn renumber(calls: &mut [Call]) {
    let mut seen: BTreeMap<Family, BTreeMap<u32, u32>> = BTreeMap::new();
    for (family, number) in calls.iter_mut().flat_map(numbers) {
        if (family, *number) != (Family::Subscription, SubscriptionName::LONGEST.0) {
            let known = seen.entry(family).or_default();
            let next = known.len() as u32 + 1;
            *number = *known.entry(*number).or_insert(next);
        }
    }
    // A selector may refer to a message. The detour keeps a new number from being taken for an old.
    for selector in calls.iter_mut().filter_map(|call| call.selector_mut()?.as_mut()) {
        for (old, new) in seen.get(&Family::Message).into_iter().flatten() {
            *selector = selector.replace(&format!("${{m{old}."), &format!("${{M{new}."));
        }
        *selector = selector.replace("${M", "${m");
    }
}
