//! Plain names for properties and map entries, and plain characters in what a selector looks for,
//! changed wherever they are used.

use super::delivery::priority_of;
use crate::shrink::edit::Edit;
use jms_model::selector::words;
use jms_model::vocabulary::*;
use std::collections::{BTreeMap, BTreeSet};

fn labels(calls: &[Call]) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for call in calls {
        relabel(&mut call.innermost().clone(), &mut |label| _ = all.insert(label.clone()));
    }
    all
}

fn unused_letter(calls: &[Call]) -> Option<String> {
    let (labels, selected) = (labels(calls), selected(calls));
    ('a'..='z').map(String::from).find(|it| !labels.contains(it) && !selected.contains(it.as_str()))
}

/// The words of the selectors.
fn selected(calls: &[Call]) -> BTreeSet<&str> {
    calls.iter().filter_map(|it| it.innermost().selector()).flat_map(words).collect()
}

pub fn plainer(calls: &[Call]) -> Vec<Edit> {
    let Some(plain) = unused_letter(calls) else { return Vec::new() };
    let rename = |old: &String| {
        Edit::changing(calls, |call| {
            relabel(call, &mut |label| {
                if label == old {
                    label.clone_from(&plain);
                }
            });
            if let Some(Some(text)) = call.selector_mut()
                && words(text).contains(&old.as_str())
            {
                *text = text.replace(old, &plain);
            }
        })
    };
    let is_odd = |it: &&String| !it.is_ascii() || it.contains('$') || it.starts_with("JMSX");
    labels(calls).iter().filter(is_odd).map(rename).collect()
}

/// A property with the same value, in place of a header that a selector names.
pub fn headers_as_properties(calls: &[Call]) -> Vec<Edit> {
    type Take = fn(&mut Sending) -> Option<Value>;
    const HEADERS: [(&str, Take); 3] = [
        ("JMSCorrelationID", |it| it.content.as_mut()?.correlation_id.take().map(Value::string)),
        ("JMSType", |it| it.content.as_mut()?.jms_type.take().map(Value::string)),
        ("JMSPriority", |it| {
            let priority = priority_of(it);
            it.priority = None;
            Some(Value::Int(priority))
        }),
    ];
    let (Some(plain), selected) = (unused_letter(calls), selected(calls)) else {
        return Vec::new();
    };
    let replace = |(header, take): (&str, Take)| {
        Edit::changing(calls, |call| {
            if let Some(Some(text)) = call.selector_mut() {
                *text = text.replace(header, &plain);
            } else if let Call::Send(sending @ Sending { draft: None, .. }) = call
                && let Some(value) = take(sending)
            {
                sending.content.get_or_insert_default().properties.insert(plain.clone(), value);
            }
        })
    };
    HEADERS.into_iter().filter(|it| selected.contains(it.0)).map(replace).collect()
}

/// Puts one letter for each character beyond ASCII in the selectors, and in what they can see.
pub fn in_ascii(calls: &[Call]) -> Edit {
    let respell = |text: &mut String| *text = text.replace(|it: char| !it.is_ascii(), "z");
    if calls.iter().filter_map(Call::selector).all(str::is_ascii) {
        return Edit::default();
    }
    Edit::changing(calls, |call| {
        relabel(call, &mut |label| respell(label));
        call.selector_mut().into_iter().flatten().for_each(respell);
        let Call::Send(Sending { content: Some(content), .. }) = call else { return };
        content.correlation_id.iter_mut().chain(&mut content.jms_type).for_each(respell);
        for value in content.properties.values_mut() {
            if let Value::String(text) = value {
                let mut text = text.to_string();
                respell(&mut text);
                *value = Value::string(text);
            }
        }
    })
}

fn relabel(call: &mut Call, change: &mut impl FnMut(&mut String)) {
    match call {
        Call::Send(Sending { content, stamp, .. }) => {
            for content in [content, stamp].into_iter().flatten() {
                relabel_entries(&mut content.properties, change);
                if let Some(Body::Map(items)) = &mut content.body {
                    relabel_entries(items, change);
                }
            }
        }
        Call::Access { access, .. } => match &mut **access {
            Access::SetProperty { name: Some(name), .. }
            | Access::SetItem { name: Some(name), .. }
            | Access::GetProperty { name, .. }
            | Access::PropertyExists { name }
            | Access::GetItem { name, .. }
            | Access::ItemExists { name } => change(name),
            _ => {}
        },
        _ => {}
    }
}

fn relabel_entries(entries: &mut BTreeMap<String, Value>, change: &mut impl FnMut(&mut String)) {
    for (mut name, value) in std::mem::take(entries) {
        change(&mut name);
        entries.insert(name, value);
    }
}
