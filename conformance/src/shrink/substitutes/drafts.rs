//! Edits that give a message object a plainer origin, or do without it.

use crate::shrink::edit::Edit;
use crate::shrink::passes::Script;
use jms_model::Step;
use jms_model::coverage::Observer;
use jms_model::vocabulary::*;

pub fn substitutes(script: &Script) -> Vec<Edit> {
    let (mut observer, mut edits) = (Observer::default(), Vec::new());
    for (index, (call, outcome)) in script.calls.iter().zip(script.outcomes()).enumerate() {
        let mut step = Step::from(call.clone());
        step.outcome = outcome.cloned();
        observer.observe(&step);
        let content = |draft| {
            let unsent = Sending::new(ProducerId(0), MessageId(0));
            observer.content(&Sending { draft: Some(draft), ..unsent })
        };
        match *call {
            Call::Send(ref sending @ Sending { draft: Some(draft), .. }) => {
                let content = Some(Box::new(content(draft)));
                let send = Call::Send(Sending { draft: None, content, ..sending.clone() });
                edits.push(Edit::replacing([(index, send)]));
            }
            Call::Keep { draft, .. } => edits.extend(built(script, index, draft, content(draft))),
            _ => {}
        }
    }
    edits
}

/// A new message with the same content, in place of one that was received.
fn built(script: &Script, index: usize, draft: DraftId, content: Content) -> Option<Edit> {
    let session = script.calls[..index].iter().rev().find_map(|call| match *call {
        Call::CreateSession { session, .. } => Some(session),
        _ => None,
    })?;
    let kind = content.body.as_ref().map_or(BodyKind::Text, Body::kind);
    let as_object = false;
    let write = |value| Access::Write { value, as_object };
    let body = match content.body {
        None | Some(Body::None) => Vec::new(),
        Some(Body::Text(value) | Body::Object(value)) => vec![Access::SetPayload { value }],
        Some(Body::Bytes(value)) => vec![write(value), Access::Reset {}],
        Some(Body::Stream(fields)) => {
            fields.into_iter().map(write).chain([Access::Reset {}]).collect()
        }
        Some(Body::Map(items)) => {
            let set = |(name, value)| Access::SetItem { name: Some(name), value, as_object };
            items.into_iter().map(set).collect()
        }
    };
    let set = |(name, value)| Access::SetProperty { name: Some(name), value, as_object };
    let accesses = content.properties.into_iter().map(set).chain(body);
    Some(Edit {
        insert: accesses.map(|it| (index, Call::Access { draft, access: Box::new(it) })).collect(),
        ..Edit::replacing([(index, Call::CreateMessage { session, draft, kind })])
    })
}
