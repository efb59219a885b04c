//! Plain names for properties and map entries, and plain characters in what a selector looks for,
//! changed wherever they are used.

use crate::shrink::edit::Edit;
use jms_model::selector::words;
use jms_model::vocabulary::*;
use std::collections::{BTreeMap, BTreeSet};

pub fn plainer(calls: &[Call]) -> Vec<Edit> {
    let mut all = BTreeSet::new();
    for call in calls {
        relabel(&mut call.innermost().clone(), &mut |label| _ = all.insert(label.clone()));
    }
    let Some(plain) = ('a'..='z').map(String::from).find(|it| !all.contains(it)) else {
        return Vec::new();
    };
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
    all.iter().filter(is_odd).map(rename).collect()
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
