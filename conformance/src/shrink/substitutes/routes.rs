//! Plainer destinations, subscriptions and producers.

use crate::shrink::edit::{Edit, around, uses};
use crate::shrink::names::name_of;
use jms_model::vocabulary::*;
use std::collections::BTreeMap;

fn redirect(call: &mut Call, instead: impl Fn(Destination) -> Destination) {
    let slots = match call {
        Call::CreateTemporary { destination, .. }
        | Call::Delete { destination }
        | Call::CreateConsumer { destination, .. }
        | Call::CreateBrowser { destination, .. } => vec![Some(destination)],
        Call::CreateProducer { destination, .. } => vec![destination.as_mut()],
        Call::Send(Sending { destination, content, stamp, .. }) => {
            let replies = [content, stamp].map(|it| it.as_mut()?.reply_to.as_mut());
            replies.into_iter().chain([destination.as_mut()]).collect()
        }
        _ => Vec::new(),
    };
    slots.into_iter().flatten().for_each(|slot| *slot = instead(*slot));
}

/// A number for the destination's stand-in, which the trace does not use.
fn spare(destination: Destination) -> u32 {
    let (Destination::Queue(QueueId(number))
    | Destination::Topic(TopicId(number))
    | Destination::TemporaryQueue(TemporaryQueueId(number))
    | Destination::TemporaryTopic(TemporaryTopicId(number))) = destination;
    u32::MAX - number
}

pub fn without_temporaries(calls: &[Call]) -> Edit {
    Edit::rewriting(calls, |call| {
        let mut call = call.clone();
        redirect(&mut call, |it| match it {
            Destination::TemporaryQueue(_) => QueueId(spare(it)).into(),
            Destination::TemporaryTopic(_) => TopicId(spare(it)).into(),
            lasting => lasting,
        });
        let is_moot = matches!(call, Call::CreateTemporary { .. } | Call::Delete { .. });
        Some(if is_moot { vec![] } else { vec![call] })
    })
}

/// A queue in place of a topic needs no subscription.
pub fn on_queues(calls: &[Call], chosen: impl Fn(Destination) -> bool) -> Edit {
    let queue = |it: Destination| match it {
        Destination::Topic(_) if chosen(it) => QueueId(spare(it)).into(),
        Destination::TemporaryTopic(_) if chosen(it) => TemporaryQueueId(spare(it)).into(),
        other => other,
    };
    Edit::changing(calls, |call| {
        if let Call::Connect { api: api @ Api::Topic, .. } = call {
            *api = Api::Queue;
        }
        let topic = call.destinations().next().filter(|&it| queue(it) != it);
        let selector = call.selector().map(str::to_owned);
        match (&*call, topic.map(queue)) {
            (
                &(Call::CreateConsumer { session, consumer, .. }
                | Call::CreateDurable { session, consumer, .. }
                | Call::CreateShared { session, consumer, .. }),
                Some(destination),
            ) => {
                *call = Call::CreateConsumer {
                    session,
                    consumer,
                    destination,
                    selector,
                    no_local: false,
                };
            }
            _ => redirect(call, queue),
        }
    })
}

/// Unshared durable subscriptions in place of shared ones. They need a client identifier.
pub fn unshared(calls: &[Call]) -> Edit {
    let mut edit = Edit::changing(calls, |call| {
        if let Call::CreateShared { session, consumer, topic, name, ref selector, durable: true } =
            *call
        {
            let (selector, no_local, as_consumer) = (selector.clone(), false, false);
            *call = Call::CreateDurable {
                session,
                consumer,
                topic,
                name,
                selector,
                no_local,
                as_consumer,
            };
        }
    });
    let is_anonymous = |it: &Call| {
        !matches!(it, Call::SetClientId { .. } | Call::Connect { administered: true, .. })
    };
    if !edit.is_empty() && calls.iter().all(is_anonymous) {
        edit.insert.extend(calls.iter().enumerate().filter_map(|(index, call)| {
            let &Call::Connect { connection, .. } = call else { return None };
            Some((index, Call::SetClientId { connection, client_id: ClientId(1) }))
        }));
    }
    edit
}

/// One receive in place of each enumeration.
pub fn without_browsers(calls: &[Call]) -> Edit {
    let consumer = |browser: BrowserId| ConsumerId(u32::MAX - browser.0);
    Edit::changing(calls, |call| match *call {
        Call::CreateBrowser { session, browser, destination, ref mut selector } => {
            let (consumer, selector, no_local) = (consumer(browser), selector.take(), false);
            *call = Call::CreateConsumer { session, consumer, destination, selector, no_local };
        }
        Call::Browse { browser } => *call = Call::Receive { consumer: consumer(browser), wait: 0 },
        Call::Close { object: Object::Browser(browser) } => *call = Call::close(consumer(browser)),
        _ => {}
    })
}

/// The arguments of its sends in place of a producer's setter.
pub fn by_arguments(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::Configure { producer, set } = call else { return None };
    let mut edit = Edit::removing([index]);
    for (place, later) in calls.iter().enumerate().skip(index) {
        let Call::Send(sending) = later else { continue };
        let mut sending = sending.clone();
        match set {
            _ if sending.producer != producer || sending.overrides_producer() => continue,
            Setting::NonPersistent(it) => sending.non_persistent = it,
            Setting::Priority(it) => sending.priority = it.try_into().ok(),
            Setting::TimeToLive(it) => sending.time_to_live = Some(it),
            _ => return None,
        }
        edit.replace.push((place, Call::Send(sending)));
    }
    (!edit.replace.is_empty()).then_some(edit)
}

/// A producer for each destination, created at its first send, in place of one that has none.
pub fn with_own_destinations(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateProducer { session, producer, destination: None } = call else { return None };
    let (mut edit, mut producers) = (Edit::removing([index]), BTreeMap::new());
    for place in uses(calls, name_of(producer.into())).filter(|&place| place > index) {
        let Call::Send(sending) = calls[place].innermost() else { return None };
        let destination = sending.destination?;
        let producer = *producers.entry(destination).or_insert_with(|| {
            let producer = ProducerId(u32::MAX - place as u32);
            let destination = Some(destination);
            edit.insert.push((place - 1, Call::CreateProducer { session, producer, destination }));
            producer
        });
        let send = Call::Send(Sending { producer, destination: None, ..sending.clone() });
        edit.replace.push((place, around(&calls[place], send)));
    }
    Some(edit)
}

/// Gives a producer that has no destination the one that it first sends to, and keeps its settings.
pub fn with_first_destination(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateProducer { session, producer, destination: None } = call else { return None };
    let mut first = None;
    let mut edit = Edit::rewriting(calls, |call| {
        let Call::Send(sending) = call else { return None };
        (sending.producer == producer).then(|| {
            first = first.or(sending.destination);
            vec![Call::Send(Sending { destination: None, ..sending.clone() })]
        })
    });
    edit.replace
        .push((index, Call::CreateProducer { session, producer, destination: Some(first?) }));
    Some(edit)
}
