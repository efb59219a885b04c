//! Edits that keep a call and make its arguments plainer.

use super::content::{plainer_accesses, plainer_contents};
use super::edit::{Edit, uses};
use super::names::{Family, Name, name_of};
use super::passes::Script;
use super::selector;
use jms_model::vocabulary::*;

pub fn arguments(script: &Script) -> Vec<Edit> {
    let calls = script.calls.iter().enumerate();
    let has_messages = script.calls.iter().any(|call| matches!(call.innermost(), Call::Send(_)));
    let mut edits: Vec<Edit> = (calls.clone())
        .flat_map(|(index, call)| {
            plainer(call, has_messages)
                .into_iter()
                .map(move |call| Edit::replacing([(index, call)]))
        })
        .collect();
    for (index, call) in calls {
        edits.extend(without_transaction(script, index, call));
        edits.extend(in_classic_api(script, index, call));
        edits.extend(without_begin(script, index, call));
        edits.extend(with_own_destination(script, index, call));
    }
    edits.extend(without_listeners(script));
    edits.extend(without_xa(script));
    let topics = script.names().into_iter().filter(|(family, _)| *family == Family::Topic);
    edits.extend(topics.map(|topic| on_a_queue(script, topic)));
    edits
}

/// The call with one thing changed, in each of the ways given.
fn variants<T: Clone + PartialEq>(original: &T, changes: &[&dyn Fn(&mut T)]) -> Vec<T> {
    let changed = changes.iter().map(|change| {
        let mut variant = original.clone();
        change(&mut variant);
        variant
    });
    changed.filter(|variant| variant != original).collect()
}

fn plainer(call: &Call, has_messages: bool) -> Vec<Call> {
    match call {
        Call::Send(sending) => return plainer_sends(sending).into_iter().map(Call::Send).collect(),
        &Call::Access { draft, ref access } => {
            return plainer_accesses(access)
                .into_iter()
                .map(|it| Call::Access { draft, access: Box::new(it) })
                .collect();
        }
        _ => {}
    }
    let mut calls = variants(
        call,
        &[&without_option, &plainer_kind, &|call| _ = call.selector_mut().map(Option::take)],
    );
    for selector in
        call.selector().map(|it| selector::plainer(it, has_messages)).unwrap_or_default()
    {
        calls.extend(variants(
            call,
            &[&|call| _ = call.selector_mut().map(|it| it.replace(selector.clone()))],
        ));
    }
    calls
}

fn without_option(call: &mut Call) {
    match call {
        Call::Connect { administered: flag @ true, .. }
        | Call::Connect { fragile: flag, .. }
        | Call::CreateConsumer { no_local: flag, .. }
        | Call::CreateDurable { as_consumer: flag @ true, .. }
        | Call::CreateDurable { no_local: flag, .. }
        | Call::CreateShared { durable: flag, .. }
        | Call::Return { throws: flag, .. }
        | Call::Cut { before_reply: flag, .. }
        | Call::Acknowledge { first: flag, .. } => *flag = false,
        Call::CreateSession { ignored_mode, .. } => *ignored_mode = None,
        _ => {}
    }
}

fn plainer_kind(call: &mut Call) {
    match call {
        Call::Connect { api, .. } => *api = Api::Classic,
        Call::CreateSession { mode, ignored_mode, .. } => {
            (*mode, *ignored_mode) = (Some(SessionMode::Auto), None)
        }
        &mut Call::ReceiveNoWait { consumer } => *call = Call::Receive { consumer, wait: 0 },
        Call::CreateDurable { session, consumer, topic, selector, no_local, .. } => {
            let (selector, no_local) = (selector.take(), *no_local);
            *call = Call::CreateConsumer {
                session: *session,
                consumer: *consumer,
                destination: (*topic).into(),
                selector,
                no_local,
            };
        }
        Call::CreateShared { session, consumer, topic, selector, .. } => {
            let selector = selector.take();
            *call = Call::CreateConsumer {
                session: *session,
                consumer: *consumer,
                destination: (*topic).into(),
                selector,
                no_local: false,
            };
        }
        _ => {}
    }
}

fn plainer_sends(sending: &Sending) -> Vec<Sending> {
    let mut sends = variants(
        sending,
        &[
            &|it| {
                *it =
                    Sending { destination: it.destination, ..Sending::new(it.producer, it.message) }
            },
            &|it| {
                *it = Sending {
                    destination: it.destination,
                    content: it.content.take(),
                    ..Sending::new(it.producer, it.message)
                }
            },
            &|it| it.non_persistent = false,
            &|it| it.priority = None,
            &|it| it.time_to_live = None,
            &|it| it.replying_to = None,
            &|it| it.foreign = false,
            &|it| it.body_only = false,
            &|it| it.stamp = None,
            &|it| {
                it.callback =
                    it.callback.filter(|&it| it == Callback::Holds).map(|_| Callback::Returns)
            },
            &|it| it.content = None,
            &|it| it.content = it.content.as_ref().map(|_| Box::default()),
        ],
    );
    let plainer = |content: &Option<Box<Content>>| {
        content.iter().flat_map(|it| plainer_contents(it)).map(Box::new).collect::<Vec<_>>()
    };
    sends.extend(
        plainer(&sending.content)
            .into_iter()
            .map(|it| Sending { content: Some(it), ..sending.clone() }),
    );
    sends.extend(
        plainer(&sending.stamp)
            .into_iter()
            .map(|it| Sending { stamp: Some(it), ..sending.clone() }),
    );
    sends
}

/// A context starts itself, and its classic twin has to be told to.
fn in_classic_api(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let &Call::Connect { connection, api: Api::Simplified, fragile, .. } = call else {
        return None;
    };
    let classic = Call::Connect { connection, api: Api::Classic, fragile, administered: false };
    let mut edit = Edit::replacing([(index, classic)]);
    let claim = script
        .calls
        .iter()
        .position(|it| matches!(*it, Call::SetClientId { connection: of, .. } if of == connection));
    edit.remove.extend(claim);
    edit.insert.extend(claim.map(|claim| (index, script.calls[claim].clone())));
    edit.insert.push((index, Call::Start { connection }));
    Some(edit)
}

/// AUTO sessions in place of XA ones need no branches.
fn without_xa(script: &Script) -> Option<Edit> {
    let mut edit = script
        .all_but(|index| !matches!(script.calls[index], Call::Xa { .. } | Call::XaRecover { .. }));
    let is_xa = |id| {
        script.calls.iter().any(
            |it| matches!(*it, Call::Connect { connection, api: Api::Xa, .. } if connection == id),
        )
    };
    for (index, call) in script.calls.iter().enumerate() {
        match *call {
            Call::Connect { connection, api: Api::Xa, .. } => {
                edit.replace.push((index, Call::connect(connection)))
            }
            Call::CreateSession { connection, session, .. } if is_xa(connection) => {
                edit.replace.push((index, Call::session(connection, session, SessionMode::Auto)));
            }
            _ => {}
        }
    }
    (!edit.remove.is_empty()).then_some(edit)
}

/// Receives in place of listeners need no events.
fn without_listeners(script: &Script) -> Option<Edit> {
    let listener = script.calls.iter().rev().find_map(|call| match *call {
        Call::SetListener { consumer, .. } => Some(consumer),
        _ => None,
    })?;
    let mut edit = Edit::default();
    for (index, (_, step)) in script.evidence.asked().enumerate() {
        let event =
            if let Some(Outcome::Event(event)) = &step.outcome { Some(&**event) } else { None };
        let instead = match (&script.calls[index], event) {
            (Call::Within { inner, .. } | Call::Begin { inner, .. }, _) => Some((**inner).clone()),
            (&Call::Await { wait }, Some(&Event::Entered { consumer, .. })) => {
                Some(Call::Receive { consumer, wait })
            }
            (&Call::Await { wait }, None) if index == script.leading().end => {
                Some(Call::Receive { consumer: listener, wait })
            }
            (Call::Await { .. } | Call::SetListener { .. } | Call::Return { .. }, _) => None,
            _ => continue,
        };
        match instead {
            Some(call) => edit.replace.push((index, call)),
            None => edit.remove.push(index),
        }
    }
    Some(edit)
}

/// A call that nothing holds up need not be begun and awaited.
fn without_begin(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let Call::Begin { within: None, inner, .. } = call else { return None };
    let awaits = (index..script.leading().end)
        .find(|&later| matches!(script.calls[later], Call::Await { .. }))?;
    Some(Edit { remove: vec![awaits], ..Edit::replacing([(index, (**inner).clone())]) })
}

/// An AUTO session in place of a transacted one needs no commits.
fn without_transaction(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateSession { connection, session, mode: Some(SessionMode::Transacted), .. } =
        call
    else {
        return None;
    };
    let auto = Call::CreateSession {
        connection,
        session,
        mode: Some(SessionMode::Auto),
        ignored_mode: None,
    };
    let commits = script.all_but(|index| script.calls[index] != Call::Commit { session });
    Some(Edit { replace: vec![(index, auto)], ..commits })
}

/// Gives a producer that has no destination the one that it first sends to.
fn with_own_destination(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateProducer { session, producer, destination: None } = call else { return None };
    let mut first = None;
    let mut edit = Edit::default();
    for place in uses(script.calls, name_of(producer.into())) {
        let mut send = script.calls[place].clone();
        if let Call::Send(Sending { destination, .. }) = &mut send {
            first = first.or(destination.take());
            edit.replace.push((place, send));
        }
    }
    edit.replace
        .push((index, Call::CreateProducer { session, producer, destination: Some(first?) }));
    Some(edit)
}

/// A queue in place of a topic needs no subscription.
fn on_a_queue(script: &Script, topic: Name) -> Edit {
    let queue = Destination::Queue(QueueId(u32::MAX - topic.1));
    Edit::replacing(uses(script.calls, topic).map(|index| {
        let mut call = script.calls[index].clone();
        let selector = call.selector().map(str::to_owned);
        match &mut call {
            Call::CreateProducer { destination, .. } => *destination = Some(queue),
            Call::Send(sending) => sending.destination = sending.destination.and(Some(queue)),
            &mut (Call::CreateConsumer { session, consumer, .. }
            | Call::CreateDurable { session, consumer, .. }
            | Call::CreateShared { session, consumer, .. }) => {
                call = Call::CreateConsumer {
                    session,
                    consumer,
                    destination: queue,
                    selector,
                    no_local: false,
                };
            }
            _ => {}
        }
        (index, call)
    }))
}
