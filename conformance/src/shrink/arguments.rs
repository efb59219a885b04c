//! Edits that keep a call and make its arguments plainer.

use super::content::{plainer_accesses, plainer_contents};
use super::edit::{Edit, around};
use super::passes::Script;
use super::selector;
use jms_model::selector::words;
use jms_model::vocabulary::*;
use strum::VariantArray;

/// In milliseconds. It stands for no timeout, and so must outlast any wait for the receive.
const LONG_WAIT: u64 = 600_000;

pub fn arguments(script: &Script) -> Vec<Edit> {
    let sent = sent_contents(script.calls);
    let of_call = |(index, call)| {
        plainer(call, &sent).into_iter().map(move |call| Edit::replacing([(index, call)]))
    };
    let mut edits = Vec::from_iter(only_named_properties(script.calls));
    edits.extend(script.calls.iter().enumerate().flat_map(of_call));
    edits.extend(shared_selectors(script.calls, &sent));
    edits.extend(plainest_selections(script.calls, &sent));
    edits
}

/// Takes from each message, at one stroke, the properties that no selector names.
fn only_named_properties(calls: &[Call]) -> Option<Edit> {
    let named = Vec::from_iter(calls.iter().filter_map(Call::selector).flat_map(words));
    let change = |call: &mut Call| {
        if let Call::Send(Sending { content: Some(content), .. }) = call {
            content.properties.retain(|name, _| named.contains(&name.as_str()));
        }
    };
    (!named.is_empty()).then(|| Edit::changing(calls, change))
}

/// A plainest selector, and the content of a message that does or does not match it.
type Selection = (&'static str, fn(bool) -> Content);

const SELECTIONS: [Selection; 3] = [
    ("a = 1", |matches| {
        let value = Value::Int(if matches { 1 } else { 2 });
        Content { properties: [("a".to_owned(), value)].into(), ..Content::default() }
    }),
    ("JMSCorrelationID = 'c'", |matches| Content {
        correlation_id: matches.then(|| "c".to_owned()),
        ..Content::default()
    }),
    ("JMSType = 't'", |matches| Content {
        jms_type: matches.then(|| "t".to_owned()),
        ..Content::default()
    }),
];

/// A plainest selection in place of every selector and of all that the messages hold. That is enough
/// for a failure that needs only some of them to match, or to do so by a header that it names.
fn plainest_selections(calls: &[Call], sent: &[Content]) -> Vec<Edit> {
    const MOST_MESSAGES: usize = 4;
    let mut selectors =
        calls.iter().filter_map(Call::selector).filter(|it| !selector::is_constant(it));
    let Some(first) = selectors.next() else { return Vec::new() };
    if selectors.any(|it| it != first) || sent.len() > MOST_MESSAGES {
        return Vec::new();
    }
    let is_reached = |(selector, content): &Selection| {
        first == *selector && sent.iter().all(|it| [true, false].map(content).contains(it))
    };
    let is_plainer = |(selector, _): &Selection| {
        let name = words(selector)[0];
        !name.starts_with("JMS") || words(first).contains(&name)
    };
    let with = |(selector, content): Selection, mut matching: u32| {
        Edit::rewriting(calls, |call| {
            let mut call = call.clone();
            if let Call::Send(sending) = &mut call {
                sending.content =
                    sending.draft.is_none().then(|| content(matching % 2 == 1).into());
                matching /= 2;
            } else if call.selector() == Some(first) {
                call.selector_mut()?.replace(selector.to_owned());
            }
            Some(vec![call])
        })
    };
    let selections = SELECTIONS.into_iter().take_while(|it| !is_reached(it)).filter(is_plainer);
    selections.flat_map(|it| (0..1 << sent.len()).map(move |matching| with(it, matching))).collect()
}

/// One for each send.
pub fn sent_contents(calls: &[Call]) -> Vec<Content> {
    let content = |call: &Call| match call.innermost() {
        Call::Send(it) => Some(it.content.as_deref().cloned().unwrap_or_default()),
        _ => None,
    };
    calls.iter().filter_map(content).collect()
}

/// A subscription stays the same only if its selector changes wherever it is given.
fn shared_selectors(calls: &[Call], sent: &[Content]) -> Vec<Edit> {
    let mut texts: Vec<&str> = calls.iter().filter_map(Call::selector).collect();
    texts.sort_unstable();
    let shared = texts.chunk_by(|one, other| one == other).filter(|it| it.len() > 1);
    let changes = shared.flat_map(|it| plainer_selectors(it[0], sent).map(|new| (it[0], new)));
    let everywhere = |(old, new): (&str, Option<String>)| {
        Edit::changing(calls, |call| {
            if let Some(slot) = call.selector_mut().filter(|it| it.as_deref() == Some(old)) {
                slot.clone_from(&new);
            }
        })
    };
    changes.map(everywhere).collect()
}

fn plainer_selectors(text: &str, sent: &[Content]) -> impl Iterator<Item = Option<String>> + use<> {
    let results = sent.last().map(|it| selector::with_results(text, it)).unwrap_or_default();
    let texts =
        [selector::plainer(text, !sent.is_empty()), selector::equalities(text, sent), results];
    [None].into_iter().chain(texts.into_iter().flatten().map(Some))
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

/// `sent` is what the trace's messages hold.
pub fn plainer(call: &Call, sent: &[Content]) -> Vec<Call> {
    let inner = call.innermost();
    let mut calls = match *inner {
        Call::Send(ref sending) => plainer_sends(sending).into_iter().map(Call::Send).collect(),
        Call::Access { draft, ref access } => {
            let accesses = plainer_accesses(access).into_iter();
            accesses.map(|it| Call::Access { draft, access: Box::new(it) }).collect()
        }
        Call::CreateMessage { session, draft, kind } => {
            let kinds = KINDS.into_iter().take_while(|it| *it != kind);
            kinds.map(|kind| Call::CreateMessage { session, draft, kind }).collect()
        }
        _ => variants(inner, &[&without_option, &plainer_kind, &plainer_choice]),
    };
    for selector in inner.selector().into_iter().flat_map(|it| plainer_selectors(it, sent)) {
        let change = |call: &mut Call| _ = call.selector_mut().map(|it| it.clone_from(&selector));
        calls.extend(variants(inner, &[&change]));
    }
    calls.into_iter().map(|inner| around(call, inner)).collect()
}

/// Plainest first.
const KINDS: [BodyKind; 6] = {
    use BodyKind::*;
    [Text, Map, Stream, Bytes, Object, None]
};

/// The first of several choices, none of which is plainer in itself, so that one fault gives one trace.
fn plainer_choice(call: &mut Call) {
    match call {
        Call::Invoke { object, method } => {
            let first = Method::VARIANTS.iter().find(|it| it.belongs_to() == object.kind());
            *method = *first.unwrap_or(method);
        }
        Call::ReceiveBody { class, .. } => *class = BodyClass::String,
        Call::Configure { set, .. } if !matches!(set, Setting::Priority(_)) => {
            *set = Setting::Priority(5);
        }
        Call::Connect { api: api @ Api::Topic, .. } => *api = Api::Queue,
        Call::CreateDurable { name, .. }
        | Call::CreateShared { name, .. }
        | Call::Unsubscribe { name, .. }
            if *name == SubscriptionName::LONGEST =>
        {
            *name = SubscriptionName(name.0 - 1);
        }
        &mut Call::Rollback { session } => *call = Call::Commit { session },
        _ => {}
    }
}

pub fn without_option(call: &mut Call) {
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
        Call::CreateSession { ignored_mode, mode_only, .. } => {
            (*ignored_mode, *mode_only) = (None, false)
        }
        &mut Call::Silence { connection } => *call = Call::Cut { connection, before_reply: false },
        Call::ReceiveBody { untimed, .. } => *untimed = None,
        Call::ConnectOnlyAsStranger { with_mode, .. } => *with_mode = false,
        Call::Xa { action: action @ XaAction::Fail, .. } => *action = XaAction::End,
        Call::RestartBroker {} => *call = Call::Crash {},
        _ => {}
    }
}

fn plainer_kind(call: &mut Call) {
    match call {
        Call::Connect { api, .. } | Call::ConnectOnlyAsStranger { api, .. } => *api = Api::Classic,
        &mut Call::CreateStamp { session, draft } => {
            *call = Call::CreateMessage { session, draft, kind: BodyKind::Text }
        }
        Call::CreateSession { mode, ignored_mode, .. } => {
            (*mode, *ignored_mode) = (Some(SessionMode::Auto), None)
        }
        &mut Call::ReceiveNoWait { consumer } => *call = Call::Receive { consumer, wait: 0 },
        &mut Call::ReceiveForEver { consumer } => {
            *call = Call::Receive { consumer, wait: LONG_WAIT }
        }
        &mut Call::ReceiveBody { consumer, wait, .. } => *call = Call::Receive { consumer, wait },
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
            &|it| it.callback = None,
            &|it| it.draft = None,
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
