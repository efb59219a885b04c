//! A report or a trace as one offline page. The page's scripts draw it from JSON, and set all text
//! as text.

mod contents;
mod diagram;
mod timeline;

use super::Report;
use crate::files::{BadFile, write};
use base64::prelude::{BASE64_STANDARD, Engine};
use contents::Contents;
use jms_model::{Malformed, Trace};
use jms_specs::{Coverage, Latitude, Rule, Rules};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::path::Path;
use timeline::Timeline;

/// What marks a file as jmscheck's own.
pub(super) const MARK: &str = "<!doctype html>\n<!-- Written by jmscheck. -->\n";

const STYLES: [&str; 5] = [
    include_str!("page/base.css"),
    include_str!("page/overview.css"),
    include_str!("page/trace.css"),
    include_str!("page/lanes.css"),
    include_str!("page/narrow.css"),
];

/// Each comes after those that it imports.
const MODULES: [&str; 13] = [
    include_str!("page/dom.js"),
    include_str!("page/address.js"),
    include_str!("page/history.js"),
    include_str!("page/state.js"),
    include_str!("page/diagram.js"),
    include_str!("page/stepper.js"),
    include_str!("page/attachments.js"),
    include_str!("page/cases.js"),
    include_str!("page/answers.js"),
    include_str!("page/filters.js"),
    include_str!("page/rules.js"),
    include_str!("page/overview.js"),
    include_str!("page/main.js"),
];

/// The sources as one, with the line ends that a browser will hash. An import takes one line.
fn joined(sources: &[&str]) -> String {
    let lines = sources.iter().flat_map(|source| source.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

/// `page/data.d.ts` describes the data.
fn page(data: &impl Serialize) -> serde_json::Result<String> {
    let (style, script) = (joined(&STYLES), joined(&MODULES));
    let [style_hash, script_hash] =
        [&style, &script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    // Nothing but a `<` can end a script element, or change how it is parsed.
    let data = serde_json::to_string(data)?.replace('<', "\\u003c");
    Ok(format!(
        r#"{MARK}<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>jmscheck</title>
<style>{style}</style>
<body>
<p>This page needs its script, which was not allowed to run. Download the file and open it from disk.</p>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</html>
"#
    ))
}

type Catalogue = BTreeMap<&'static str, serde_json::Value>;

fn catalogue(rules: Rules) -> Catalogue {
    let entry = |rule: Rule| {
        let unjudged = match rule.coverage() {
            Coverage::Modelled => None,
            Coverage::Pending(why) | Coverage::Unobservable(why) => Some(why),
        };
        let is_numbered = rule.section().starts_with(|it: char| it.is_ascii_digit());
        let freedom = |it: Latitude| json!({ "id": it.id, "meaning": it.basis.meaning(), "statement": it.statement });
        json!({
            "area": rule.area().id(),
            "level": rule.level().to_string(),
            "section": format!("{}{}", if is_numbered { "section " } else { "" }, rule.section()),
            "address": super::sections::links(rule).next().map(|(_, address)| address),
            "statement": rule.statement(),
            "freedoms": Vec::from_iter(Latitude::cited_in(rule.statement()).into_iter().map(freedom)),
            "unjudged": unjudged,
        })
    };
    rules.iter().map(|rule| (rule.id(), entry(rule))).collect()
}

impl Report {
    /// The report's traces and reproducers are in the folder already.
    pub(super) fn html(&self, folder: &Path) -> serde_json::Result<String> {
        page(&Contents::new(self, folder))
    }
}

/// A trace with the name of its file, ready to be drawn.
#[derive(Serialize)]
pub(crate) struct TracePage {
    name: String,
    provider: Option<String>,
    rules: Catalogue,
    timeline: Timeline,
    /// The place of the failure that the page opens on.
    opens_on: Option<usize>,
}

impl TracePage {
    /// Fails with the index of a malformed step. One that has no outcome yet is merely not judged.
    pub fn new(name: String, trace: &Trace) -> Result<Self, (usize, Malformed)> {
        let mut timeline = Timeline::new(trace);
        if let Some(malformed) = timeline.malformed.take_if(|it| it.1 != Malformed::NoOutcome) {
            return Err(malformed);
        }
        // A finding's file is named after its rule, as in `TX-006-1.toml`.
        let named = name.rsplit_once('-').and_then(|(rule, _)| rule.parse().ok());
        let opens_on = timeline.open_on(named);
        let rules = catalogue(timeline.broken_rules());
        Ok(Self { name, provider: trace.provider.clone(), rules, timeline, opens_on })
    }

    pub fn save(&self, path: &Path) -> Result<(), BadFile> {
        super::files::claim_page(path)?;
        write(path, &page(self).map_err(|it| BadFile::new(path, it))?)
    }
}
