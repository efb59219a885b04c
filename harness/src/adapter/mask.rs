//! Hides secrets in every string of a reply, and changes no verdict by it.
//!
//! A string stays as it is if it is a word of the protocol, or if its lane sent it. Any other is
//! masked alike wherever it stands, so what was equal stays equal.

use super::protocol::{Reply, Request};
use crate::secrets::Secrets;
use jms_model::vocabulary::Value;
use serde_json::{Value as Json, json};
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// The model looks for these at the start of ids and property names.
const PREFIXES: [&str; 3] = ["ID:", "JMSX", "JMS_"];
/// What the model expects of a provider that was never sent it.
const UNPROMPTED: [&str; 6] =
    ["overwritten", "null", "true", "false", "Infinity", "JMSXDeliveryCount"];

/// Taken from the schema, so that a new field or outcome needs no mention here.
static WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut words = HashSet::from(UNPROMPTED.map(String::from));
    add_words(schemars::schema_for!(Reply).as_value(), &mut words);
    words
});

fn add_words(schema: &Json, words: &mut HashSet<String>) {
    let fields = schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
    let choices = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    words.extend(fields.cloned().chain(choices.filter_map(|it| Some(it.as_str()?.to_owned()))));
    match schema {
        Json::Object(parts) => parts.values().for_each(|it| add_words(it, words)),
        Json::Array(parts) => parts.iter().for_each(|it| add_words(it, words)),
        _ => {}
    }
}

/// What one lane's replies are masked by.
#[derive(Default)]
pub struct Mask {
    /// What the lane has sent that happens to have a secret in it.
    sent: HashSet<String>,
    /// The provider's own text for each that was masked, both as a selector's literals.
    originals: HashMap<String, String>,
}

impl Mask {
    /// Notes what the request sends. A selector that names a masked id gets the real one.
    pub fn send(&mut self, secrets: &Secrets, request: &mut Request) {
        let Request::Call { call, .. } = request else { return };
        edit_strings(&mut json!(call), &mut |text| {
            let held = match text.parse() {
                Ok(Value::String(held)) => held.to_string(),
                Ok(Value::Bytes(held)) => String::from_utf8_lossy(&held).into_owned(),
                // A number may come back as a string.
                Ok(_) => text.split_once(':').unwrap_or_default().1.to_owned(),
                Err(_) => text.to_owned(),
            };
            self.sent.extend(secrets.occur_in(&held).then_some(held));
            None
        });
        if let Some(Some(selector)) = call.selector_mut() {
            for (masked, original) in &self.originals {
                *selector = selector.replace(masked, original);
            }
        }
    }

    pub fn receive(&mut self, secrets: &Secrets, reply: Reply) -> serde_json::Result<Reply> {
        let mut json = json!(reply);
        edit_strings(&mut json, &mut |text| match text.parse() {
            // A long value is spelt as a repetition and bytes in hex, so the spelling will not do.
            Ok(Value::String(held)) => Some(Value::string(self.hide(secrets, &held)?).to_string()),
            Ok(Value::Other(class)) => Some(Value::Other(self.hide(secrets, &class)?).to_string()),
            // Bytes may be any part of what was written to a body, in any type.
            Ok(Value::Bytes(held)) if self.sent.is_empty() => {
                let hide = |chunk: std::str::Utf8Chunk| {
                    [secrets.hide_long(chunk.valid()).as_bytes(), chunk.invalid()].concat()
                };
                let hidden = held.utf8_chunks().flat_map(hide).collect();
                (hidden != held).then(|| Value::Bytes(hidden).to_string())
            }
            Ok(_) => None,
            Err(_) => self.hide(secrets, text),
        });
        serde_json::from_value(json)
    }

    /// `None` if the text stays as it is.
    fn hide(&mut self, secrets: &Secrets, text: &str) -> Option<String> {
        // Java spells a fraction otherwise than it was sent.
        let is_fraction = || text.contains('.') && text.parse::<f64>().is_ok();
        if !secrets.occur_in(text)
            || WORDS.contains(text)
            || self.sent.contains(text)
            || is_fraction()
        {
            return None;
        }
        let mut hidden = secrets.hide_in_data(text);
        let is_lost = |prefix: &&str| text.starts_with(prefix) && !hidden.starts_with(prefix);
        let lost = PREFIXES.into_iter().find(is_lost);
        hidden.insert_str(0, lost.unwrap_or_default());
        if hidden == text {
            return None;
        }
        let literal = |text: &str| format!("'{}'", text.replace('\'', "''"));
        self.originals.insert(literal(&hidden), literal(text));
        Some(hidden)
    }
}

/// Replaces each string and key for which `edit` gives another.
fn edit_strings(json: &mut Json, edit: &mut dyn FnMut(&str) -> Option<String>) {
    match json {
        Json::String(text) => *text = edit(text).unwrap_or_else(|| std::mem::take(text)),
        Json::Array(items) => items.iter_mut().for_each(|it| edit_strings(it, edit)),
        Json::Object(entries) => {
            for (key, mut value) in std::mem::take(entries) {
                edit_strings(&mut value, edit);
                entries.insert(edit(&key).unwrap_or(key), value);
            }
        }
        _ => {}
    }
}
