//! Plainer messages and plainer calls on them. Every candidate is strictly plainer, so that
//! shrinking ends, and the boldest comes first.

use jms_model::vocabulary::{Access, Body, BodyClass, Content, Header, Value, ValueType};
use std::collections::BTreeMap;

pub fn plainer_contents(content: &Content) -> Vec<Content> {
    let with_body = |body| Content { body: Some(body), ..content.clone() };
    let with_properties = |properties| Content { properties, ..content.clone() };
    let bare = Content { body: content.body.clone(), ..Content::default() };
    let mut candidates = vec![
        Content::default(),
        bare,
        Content { body: None, ..content.clone() },
        Content { correlation_id: None, ..content.clone() },
        Content { jms_type: None, ..content.clone() },
        Content { reply_to: None, ..content.clone() },
    ];
    candidates.extend(fewer_entries(&content.properties).into_iter().map(with_properties));
    candidates.extend(content.body.iter().flat_map(plainer_bodies).map(with_body));
    // JMSX properties have few valid values, and those are plain already.
    let properties = plainer_entries(&content.properties, |name| !name.starts_with("JMSX"));
    candidates.extend(properties.into_iter().map(with_properties));
    let ids = content.correlation_id.iter().flat_map(|it| plainer_texts(it, "c"));
    candidates.extend(ids.map(|it| Content { correlation_id: Some(it), ..content.clone() }));
    let types = content.jms_type.iter().flat_map(|it| plainer_texts(it, "t"));
    candidates.extend(types.map(|it| Content { jms_type: Some(it), ..content.clone() }));
    distinct(content, candidates)
}

fn plainer_texts(text: &str, plainest: &str) -> Vec<String> {
    let letters = Vec::from_iter(text.chars());
    let parts = shorter(&letters).into_iter().map(String::from_iter);
    let narrower = letters.iter().any(|it| it.len_utf16() > 1).then(|| "€".to_owned());
    [plainest.to_owned()].into_iter().chain(narrower).chain(parts).collect()
}

pub fn plainer_accesses(access: &Access) -> Vec<Access> {
    let mut typed = access.usual_form().unwrap_or_else(|| access.clone());
    if let Access::SetProperty { value, as_object, .. }
    | Access::SetItem { value, as_object, .. }
    | Access::Write { value, as_object } = &mut typed
    {
        let is_property = matches!(access, Access::SetProperty { .. });
        *as_object &= matches!(value, Value::List(_))
            || (is_property && matches!(value, Value::Char(_) | Value::Bytes(_)));
    }
    match &mut typed {
        Access::ReadBytes { length, .. } => *length = None,
        Access::GetProperty { read_as, .. }
        | Access::GetItem { read_as, .. }
        | Access::ReadNext { read_as } => *read_as = ValueType::Int,
        Access::GetBody { class } | Access::IsBodyAssignableTo { class } => {
            *class = BodyClass::String
        }
        Access::SetHeader { header, value } if *header != Header::CorrelationId => {
            (*header, *value) = (Header::CorrelationId, Value::string("a"));
        }
        _ => {}
    }
    // A header has one type, and so has a text.
    let has_one_type = matches!(access, Access::SetHeader { .. } | Access::SetPayload { .. });
    let plainer = if has_one_type { plainer_values } else { plainer_of_any_type };
    let values = value_in(&mut access.clone()).map_or_else(Vec::new, |it| plainer(it));
    let with_value = |plainer| {
        let mut access = access.clone();
        *value_in(&mut access)? = plainer;
        Some(access)
    };
    let not_null =
        matches!(access, Access::SetPayload { value: Value::Null }).then(|| Value::string("a"));
    distinct(
        access,
        values.into_iter().chain(not_null).filter_map(with_value).chain([typed]).collect(),
    )
}

fn value_in(access: &mut Access) -> Option<&mut Value> {
    match access {
        Access::SetProperty { value, .. }
        | Access::SetHeader { value, .. }
        | Access::SetPayload { value }
        | Access::SetItem { value, .. }
        | Access::Write { value, .. } => Some(value),
        _ => None,
    }
}

/// The first few that differ from the original and from each other. A candidate that is left off
/// comes within reach once a bolder one has been adopted.
fn distinct<T: PartialEq>(original: &T, candidates: Vec<T>) -> Vec<T> {
    const MOST: usize = 16;
    let mut kept = Vec::new();
    for candidate in candidates {
        if kept.len() < MOST && candidate != *original && !kept.contains(&candidate) {
            kept.push(candidate);
        }
    }
    kept
}

fn plainer_bodies(body: &Body) -> Vec<Body> {
    let each =
        |value, body: fn(Value) -> Body| plainer_values(value).into_iter().map(body).collect();
    match body {
        Body::None => Vec::new(),
        Body::Text(value) => each(value, Body::Text),
        Body::Bytes(value) => each(value, Body::Bytes),
        Body::Object(value) => plainer_of_any_type(value).into_iter().map(Body::Object).collect(),
        // An empty body is a corner of its own, and less plain than one with a single value.
        Body::Map(entries) => {
            let single = Entries::from([("a".to_owned(), Value::Int(1))]);
            let candidates =
                [vec![single], fewer_entries(entries), plainer_entries(entries, |_| true)];
            candidates.into_iter().flatten().filter(|it| !it.is_empty()).map(Body::Map).collect()
        }
        Body::Stream(fields) => {
            let replace =
                |at: usize, with: &[Value]| [&fields[..at], with, &fields[at + 1..]].concat();
            let fewer = (0..fields.len()).map(|at| replace(at, &[]));
            let plainer = fields.iter().enumerate().flat_map(|(at, field)| {
                plainer_of_any_type(field).into_iter().map(move |value| replace(at, &[value]))
            });
            let candidates = [vec![Value::Int(1)]].into_iter().chain(fewer).chain(plainer);
            candidates.filter(|it| !it.is_empty()).map(Body::Stream).collect()
        }
    }
}

type Entries = BTreeMap<String, Value>;

fn fewer_entries(entries: &Entries) -> Vec<Entries> {
    let without = |name: &String| {
        let mut entries = entries.clone();
        entries.remove(name);
        entries
    };
    [Entries::new()].into_iter().chain(entries.keys().map(without)).collect()
}

fn plainer_entries(entries: &Entries, may_change: fn(&str) -> bool) -> Vec<Entries> {
    let mut candidates = Vec::new();
    for (name, value) in entries.iter().filter(|(name, _)| may_change(name)) {
        for plainer in plainer_of_any_type(value) {
            let mut entries = entries.clone();
            entries.insert(name.clone(), plainer);
            candidates.push(entries);
        }
    }
    candidates
}

/// An int is the plainest type, and a string the next.
fn plainer_of_any_type(value: &Value) -> Vec<Value> {
    let types = match value {
        Value::Int(_) => vec![],
        Value::String(_) => vec![Value::Int(1)],
        _ => vec![Value::Int(1), Value::string("a")],
    };
    [types, plainer_values(value)].concat()
}

/// Values of the same type. The plainest is one, since zero and empty look like defaults.
fn plainer_values(value: &Value) -> Vec<Value> {
    let candidates = match value {
        Value::Null | Value::Other(_) => Vec::new(),
        Value::Boolean(_) => vec![Value::Boolean(true)],
        Value::Byte(_) => vec![Value::Byte(1)],
        Value::Short(_) => vec![Value::Short(1)],
        Value::Char(_) => vec![Value::Char(b'a'.into())],
        Value::Int(_) => vec![Value::Int(1)],
        Value::Long(_) => vec![Value::Long(1)],
        Value::Float(_) => vec![Value::float(1.0)],
        Value::Double(_) => vec![Value::double(1.0)],
        Value::List(_) => vec![Value::List(vec![1])],
        Value::String(text) => plainer_texts(text, "a").into_iter().map(Value::string).collect(),
        Value::Bytes(bytes) => {
            let parts = [&[1][..]].into_iter().chain(shorter(bytes));
            parts.map(|part| Value::Bytes(part.into())).collect()
        }
    };
    distinct(value, candidates)
}

/// Parts of a sequence, none empty. Those of a long one still repeat its unit a whole number of
/// times, so that a trace can spell them briefly.
fn shorter<T: PartialEq>(items: &[T]) -> Vec<&[T]> {
    const LONGEST_UNIT: usize = 256;
    let length = items.len();
    let repeats = |&unit: &usize| {
        unit < length && length.is_multiple_of(unit) && items[unit..] == items[..length - unit]
    };
    let mut parts = match (1..=LONGEST_UNIT).find(repeats) {
        Some(unit) => {
            let times = length / unit;
            [1, times / 16, times / 2, times * 7 / 8].map(|times| &items[..times * unit]).to_vec()
        }
        None if length > 1 => {
            let (front, back) = items.split_at(length / 2);
            vec![front, back, &items[1..], &items[..length - 1]]
        }
        None => Vec::new(),
    };
    parts.retain(|part| !part.is_empty());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adopts the first candidate that still fails, until there is none.
    fn shrink<T>(mut best: T, plainer: fn(&T) -> Vec<T>, fails: impl Fn(&T) -> bool) -> T {
        for _ in 0..100 {
            match plainer(&best).into_iter().find(&fails) {
                Some(candidate) => best = candidate,
                None => return best,
            }
        }
        panic!("shrinking does not end");
    }

    fn busy(body: Body) -> Content {
        let properties = [("a", Value::Long(i64::MIN)), ("b", Value::string("x\0yz"))];
        Content {
            body: Some(body),
            properties: properties.map(|(name, value)| (name.to_owned(), value)).into(),
            correlation_id: Some("c1".into()),
            jms_type: Some("order".into()),
            reply_to: None,
        }
    }

    #[test]
    fn a_content_keeps_only_what_the_failure_needs() {
        let content = busy(Body::Stream(vec![Value::Int(9), Value::Null, Value::Byte(3)]));
        let has_nul = |it: &Content| it.properties.values().any(|it| it.to_string().contains('\0'));
        let properties = [("b".to_owned(), Value::string("\0"))].into();
        assert_eq!(
            shrink(content.clone(), plainer_contents, has_nul),
            Content { properties, ..Content::default() }
        );
        let has_null =
            |it: &Content| matches!(&it.body, Some(Body::Stream(it)) if it.contains(&Value::Null));
        assert_eq!(
            shrink(content, plainer_contents, has_null),
            Content { body: Some(Body::Stream(vec![Value::Null])), ..Content::default() }
        );
    }

    #[test]
    fn a_large_body_nears_the_size_that_fails_and_stays_brief_to_spell() {
        let size = |it: &Content| match &it.body {
            Some(Body::Text(Value::String(text))) => text.len(),
            _ => 0,
        };
        let content = busy(Body::Text(Value::string("aé😀".repeat(150_001))));
        let shrunk = shrink(content, plainer_contents, |it| size(it) > 65_535);
        assert!(size(&shrunk) < 75_000);
        assert!(serde_json::to_string(&shrunk).unwrap().len() < 60);
    }

    #[test]
    fn a_call_keeps_the_only_setter_that_takes_its_value() {
        let set =
            |value, as_object| Access::SetProperty { name: Some("a".into()), value, as_object };
        let plainest = |access: Access| {
            let kind =
                |it: &Access| value_in(&mut it.clone()).map(|it| std::mem::discriminant(&*it));
            shrink(access.clone(), plainer_accesses, |it| kind(it) == kind(&access))
        };
        assert_eq!(plainest(set(Value::Long(-8), true)), set(Value::Long(1), false));
        assert_eq!(plainest(set(Value::List(vec![4, 5]), true)), set(Value::List(vec![1]), true));
    }
}
