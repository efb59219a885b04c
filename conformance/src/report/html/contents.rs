//! What the page of a report is drawn from.

use super::timeline::Timeline;
use super::{Catalogue, catalogue};
use crate::files::read;
use crate::report::launch::quoted;
use crate::report::terminal::{inert, plain};
use crate::report::{Answer, Attribution, Doubt, Finding, Reply, Report};
use crate::scope::features_of;
use jms_model::Harm;
use jms_model::coverage::{Feature, Features};
use jms_specs::{AREAS, Area, Rules};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// As much as a trace may have.
const MOST_MIB: u64 = 16;

#[derive(Serialize)]
pub(super) struct Contents<'a> {
    report: &'a Report,
    conclusion: String,
    /// A script's numbers cannot hold every seed.
    seed: Option<String>,
    scope: Option<String>,
    answers: Vec<Sentence>,
    caveats: Vec<String>,
    areas: Vec<(&'static str, &'static str)>,
    features: BTreeMap<&'static str, &'static str>,
    rules: Catalogue,
    /// For each defect, the places of its findings. The first stands for it.
    members: Vec<Vec<usize>>,
    findings: Vec<Exhibit<'a>>,
    doubts: Vec<Exhibit<'a>>,
}

#[derive(Serialize)]
struct Sentence {
    harm: Harm,
    question: &'static str,
    reply: Reply,
    says: String,
    details: String,
    /// For a phone.
    brief: String,
}

impl From<Answer<'_>> for Sentence {
    fn from(answer: Answer) -> Self {
        Self {
            harm: answer.harm,
            question: answer.question(),
            reply: answer.reply,
            says: answer.reply.to_string(),
            details: answer.details(3),
            brief: answer.details(if answer.harm >= Harm::Duplicate { 2 } else { 0 }),
        }
    }
}

/// What the page has of a finding or a doubt, beyond `report.json`.
#[derive(Serialize)]
struct Exhibit<'a> {
    timeline: Timeline,
    areas: Vec<&'static str>,
    replay: Vec<String>,
    files: Vec<Attachment<'a>>,
}

/// A copy of a file beside the page, so that the page can be sent alone.
#[derive(Serialize)]
struct Attachment<'a> {
    label: &'static str,
    path: &'a Path,
    /// Absent if it is too large to copy.
    text: Option<String>,
}

/// The areas of the rules, and those that the features belong to. A message that an XA branch
/// loses breaks no rule of XA, and its reader still looks for it there.
fn areas(rules: Rules, mut features: Features) -> Vec<&'static str> {
    // Every XA session is transacted, and nearly every selector needs a property.
    for (feature, incidental) in
        [(Feature::Xa, Feature::Transacted), (Feature::Selector, Feature::Property)]
    {
        if features.contains(feature) {
            features.remove(incidental);
        }
    }
    let has = |&it: &Area| !rules.is_disjoint(it.rules()) || !features.is_disjoint(features_of(it));
    AREAS.iter().copied().filter(has).map(Area::id).collect()
}

/// The command that replays the trace, or those to choose from.
fn replay(report: &Report, trace: &Path) -> Vec<String> {
    let trace = inert(&quoted(&trace.to_string_lossy()));
    match &report.launch {
        Some(launch) => vec![format!("jmscheck replay {trace}{}", inert(&launch.flags()))],
        None => vec![
            format!("jmscheck replay {trace} --provider PROVIDER"),
            format!("JMSCHECK_REPLAY={trace} cargo test"),
        ],
    }
}

impl<'a> Contents<'a> {
    /// The report's other files are in the folder already.
    pub fn new(report: &'a Report, folder: &Path) -> Self {
        let attach = |(label, path): (_, Option<&'a PathBuf>)| {
            let text = read(&folder.join(path?), MOST_MIB);
            Some(Attachment { label, path: path?, text: text.ok() })
        };
        let of_finding = |it: &'a Finding| {
            // One that was not traced has whatever features its trace happened to have. These
            // few colour every step, so their areas must not look clean beside it.
            let trigger = match it.attribution {
                Attribution::Open => it.trigger & (Feature::Xa | Feature::Cut | Feature::Crash),
                _ => it.trigger,
            };
            let files = [
                ("Java reproducer", it.reproducer.as_ref()),
                ("JUnit test", it.junit_test.as_ref()),
                ("Bug report", it.bug_report.as_ref()),
                ("Trace file", Some(&it.trace)),
            ];
            Exhibit {
                timeline: Timeline::of_finding(it),
                areas: areas(it.rules(), trigger),
                replay: replay(report, &folder.join(&it.trace)),
                files: files.into_iter().filter_map(attach).collect(),
            }
        };
        let of_doubt = |it: &'a Doubt| Exhibit {
            timeline: Timeline::new(&it.evidence),
            areas: areas(it.rule.into_iter().collect(), Features::empty()),
            replay: it.trace.iter().flat_map(|trace| replay(report, &folder.join(trace))).collect(),
            files: Vec::from_iter(attach(("Trace file", it.trace.as_ref()))),
        };
        let place =
            |finding: &Finding| report.findings.iter().position(|it| std::ptr::eq(it, finding));
        let members = |defect| report.findings_of(defect).into_iter().filter_map(place).collect();
        Self {
            report,
            conclusion: plain(report.conclusion()),
            seed: report.seed.map(|seed| seed.to_string()),
            scope: (!report.scope.is_whole()).then(|| report.scope.to_string()),
            answers: report.answers().into_iter().map(Sentence::from).collect(),
            caveats: report.caveats().iter().map(ToString::to_string).collect(),
            areas: AREAS.iter().map(|it| (it.id(), it.title())).collect(),
            features: Features::all().iter().map(|it| (it.name(), it.sentence())).collect(),
            rules: catalogue(Rules::all()),
            members: report.defects.iter().map(members).collect(),
            findings: report.findings.iter().map(of_finding).collect(),
            doubts: report.doubts.iter().map(of_doubt).collect(),
        }
    }
}
