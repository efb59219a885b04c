//! Whether a defect of one report is in the other too. Its trace decides, and not its id.

use super::link::Link;
use super::side::Side;
use crate::report::trial::{Failure, Trial, fingerprint};
use crate::report::{Attribution, Defect, Finding};
use jms_model::Harm;
use jms_model::Trace;
use jms_model::coverage::holds;
use std::cmp::Reverse;

#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    /// Its trace fails on its own provider, and was run to its end on the other and passed.
    Alone,
    Shared,
    /// Its trace fails on the other too, in this other way.
    Differs(Failure),
    Unsettled(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    NoTrace,
    NotRun,
    /// The other could not make every step, or left a suspicion open.
    NoVerdict,
    /// Its trace is not shrunk, and met some other defect there.
    Masked,
    /// It passed on the other, as it may by chance.
    Unreliable,
}

pub struct Script {
    pub fingerprint: String,
    pub trace: Trace,
}

pub struct Entry<'a> {
    /// 0 or 1: the report that has it.
    pub home: usize,
    pub defect: &'a Defect,
    pub lead: &'a Finding,
    pub script: Option<Script>,
    pub standing: Standing,
    /// Its own trace has. It can be shared without that, if each side has its own proof of it.
    pub has_failed_on_both: bool,
    /// The other report has the same cause and symptom, whatever became of this trace there.
    pub has_namesake: bool,
    /// A plainer defect of the other's, which the trace meets on its way there.
    pub aside: Option<&'a str>,
    /// The other report's defect that is the same.
    twin: Option<&'a Defect>,
    pub evidence: Vec<Link>,
}

/// What the script's trial on the other provider says, if it failed there.
fn failure_in(trial: &Trial, lead: &Finding) -> Option<Standing> {
    let proven = || trial.failures.iter().filter(|it| it.proven);
    if proven().any(|it| it.symptom == lead.symptom) {
        return Some(Standing::Shared);
    }
    let worst = proven().filter(|it| it.level >= lead.level).max_by_key(|it| (it.level, it.harm));
    worst.map(|it| match lead.has_measured_trigger() {
        true => Standing::Differs(it.clone()),
        false => Standing::Unsettled(Why::Masked),
    })
}

/// Takes out what the other does to plainer traces too, such as a header that is always wrong. If
/// the trace ran to its end, that hid nothing, unless a message was lost, repeated or late. Gives the id of such a defect.
fn set_aside<'a>(trial: &mut Trial, lead: &Finding, other: &'a Side) -> Option<&'a str> {
    let is_plainer = |it: &&Finding| {
        it.has_measured_trigger() && holds(lead.trigger, it.trigger) && it.trigger != lead.trigger
    };
    let (whole, mut aside) = (trial.whole, None);
    trial.failures.retain(|failure| {
        let may_go = whole
            && failure.proven
            && failure.level >= lead.level
            && failure.harm <= Harm::WrongData
            && failure.symptom != lead.symptom;
        let mut plainer = other.report.findings.iter().filter(is_plainer);
        let known = plainer.find(|it| may_go && it.symptom == failure.symptom);
        let defect = known.and_then(|it| it.defect.as_deref());
        aside = aside.or(defect);
        defect.is_none()
    });
    aside
}

fn passed(trial: &Trial, lead: &Finding) -> bool {
    trial.whole && trial.failures.iter().all(|it| it.level < lead.level)
}

fn is_reliable(lead: &Finding, replayed: Option<Trial>) -> bool {
    let always_failed = lead.reproduced.is_none_or(|it| it.times == it.of);
    let failed_again = match replayed {
        Some(trial) => trial
            .failures
            .iter()
            .any(|it| it.proven && (it.level, it.harm) == (lead.level, lead.harm)),
        None => lead.attribution <= Attribution::Probe,
    };
    lead.attribution != Attribution::Race && always_failed && failed_again
}

fn entry<'a>(home: usize, defect: &'a Defect, sides: [&'a Side; 2]) -> Option<Entry<'a>> {
    let (own, other) = (sides[home], sides[1 - home]);
    let lead = *own.report.findings_of(defect).first()?;
    let script = (!lead.evidence.steps.is_empty()).then(|| lead.script());
    let script = script.map(|trace| Script { fingerprint: fingerprint(&trace), trace });
    let key = script.as_ref().map(|it| it.fingerprint.as_str());
    let mut trial = key.and_then(|it| other.trial(it));
    let aside = trial.as_mut().and_then(|it| set_aside(it, lead, other));

    let with_id = |id: &String| other.report.defects.iter().find(|it| it.id == *id);
    let by_trace =
        key.and_then(|it| other.findings_with(it).find_map(|it| with_id(it.defect.as_ref()?)));
    // The id of an untraced failure stands for its symptom alone.
    let by_cause = with_id(&defect.id)
        .filter(|it| it.symptoms.contains(&lead.symptom) && lead.attribution != Attribution::Open);
    let failure = trial.as_ref().and_then(|it| failure_in(it, lead));
    let has_failed_on_both = failure.is_some();
    let standing = failure.unwrap_or_else(|| match &trial {
        Some(trial) if passed(trial, lead) => {
            match is_reliable(lead, key.and_then(|it| own.replayed(it))) {
                true => Standing::Alone,
                false => Standing::Unsettled(Why::Unreliable),
            }
        }
        _ if by_cause.is_some() => Standing::Shared,
        Some(_) => Standing::Unsettled(Why::NoVerdict),
        None if script.is_none() => Standing::Unsettled(Why::NoTrace),
        None => Standing::Unsettled(Why::NotRun),
    });

    let has_namesake = by_cause.is_some();
    let fails_there = matches!(standing, Standing::Shared | Standing::Differs(_));
    let twin = by_trace.or(by_cause).filter(|_| fails_there);
    let there = twin.and_then(|it| other.link_to(&it.id));
    let there = there.or_else(|| other.link_to_replay(key.filter(|_| fails_there)?));
    let evidence = own.link_to(&defect.id).into_iter().chain(there).collect();
    Some(Entry {
        home,
        defect,
        lead,
        script,
        standing,
        has_failed_on_both,
        has_namesake,
        aside,
        twin,
        evidence,
    })
}

/// Every defect of both reports, the worst first. One that both have comes once.
pub fn entries(sides: [&Side; 2]) -> Vec<Entry<'_>> {
    let of = |home: usize| {
        sides[home].report.defects.iter().filter_map(move |it| entry(home, it, sides))
    };
    let mut entries: Vec<_> = of(1).collect();
    for first in of(0) {
        let is = |twin: Option<&Defect>, defect: &Defect| twin.is_some_and(|it| it.id == defect.id);
        let repeats = |second: &Entry| {
            let is_alike = match (&first.standing, &second.standing) {
                (Standing::Shared, Standing::Shared) => first.lead.harm <= second.lead.harm,
                (Standing::Differs(there), Standing::Differs(_)) => {
                    there.symptom == second.lead.symptom
                }
                _ => false,
            };
            let is_namesake = (&first.defect.id, &first.lead.symptom)
                == (&second.defect.id, &second.lead.symptom);
            second.home == 1 && is_alike && (is_namesake || is(second.twin, first.defect))
        };
        if !entries.iter().any(repeats) {
            entries.push(first);
        }
    }
    entries.sort_by_key(|it| (Reverse((it.lead.level, it.lead.harm)), it.lead.rule));
    entries
}
