//! What a reader asks first: can it lose my messages, repeat them, or stall?

use super::terminal::{count, figure};
use super::title::cause_in_words;
use super::{Attribution, Defect, Finding, Report, Status, listed};
use crate::Scope;
use jms_model::coverage::{Feature, Features};
use jms_model::{Harm, Severity};
use jms_specs::{AREAS, Area};
use std::fmt::{self, Display, Formatter};
use strum::VariantArray;

/// How many causes an answer names in its sentence.
const CAUSES_NAMED: usize = 3;

/// Whether a run saw one harm done, and when. It displays as a sentence that begins with its reply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    pub harm: Harm,
    pub reply: Reply,
    /// The violations that do this harm, even if they also do worse. Listed ones count too.
    pub defects: Vec<&'a Defect>,
    /// The warnings and notes that do it, which JMS does not clearly forbid.
    pub lesser: Vec<&'a Defect>,
    /// When it happens, in words that can follow "with", the simplest trigger first. These are
    /// the causes of the violations, or of `lesser` if there is none.
    pub when: Vec<String>,
    /// The violations with this harm that belong to no defect: there was no time to trace them, or
    /// they are outside the rules that were asked for.
    pub unattributed: Vec<&'a Finding>,
    /// How many suspicions of this harm were neither confirmed nor cleared.
    pub doubts: usize,
    pub testing: Testing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    /// A violation did it.
    Yes,
    /// It was suspected, and neither confirmed nor cleared.
    Perhaps,
    /// Only a warning or a note did it.
    Tolerated,
    /// That is no promise: see the answer's `testing`, and the report's caveats.
    NotSeen,
    /// Nothing was done that could have shown it.
    NotTested,
}

/// How much testing stands behind an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Testing {
    /// With the probes and the listed ones.
    pub traces: u64,
    pub deliveries: u64,
    /// Whether any trace went through a crash of the broker.
    pub crashed: bool,
}

/// What "not seen" does not cover. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat<'a> {
    /// The run was interrupted, or shards are missing.
    Incomplete,
    /// Saved traces were run, and none was generated.
    SavedTracesOnly,
    Scoped(&'a Scope),
    /// The run aimed at some rules only.
    SomeRulesOnly,
    NoCrash,
    NoLoad,
    /// Areas that were asked for and are in scope, of which no rule was put to the test.
    UntestedAreas(Vec<Area>),
    /// The names of what the provider or its set-up does not offer in full.
    Limits(Vec<&'a str>),
    /// So many doubts are about no harm in particular, such as a trace that broke off.
    Doubts(usize),
    /// So many times, the broker needed help to start again after a crash.
    Incidents(usize),
}

impl Report {
    /// An answer for each harm, the worst first. Show the [`caveats`](Self::caveats) with them.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        Harm::VARIANTS.iter().rev().map(|&harm| self.answer(harm)).collect()
    }

    fn answer(&self, harm: Harm) -> Answer<'_> {
        let does = |defect: &&Defect, violates: bool| {
            let is_one =
                |it: &&Finding| it.harm == harm && (it.level == Severity::Violation) == violates;
            self.findings_of(defect).iter().any(is_one)
        };
        let defects: Vec<_> = self.defects.iter().filter(|it| does(it, true)).collect();
        let lesser: Vec<_> =
            self.defects.iter().filter(|it| does(it, false) && !does(it, true)).collect();
        let loose = self.findings.iter().filter(|it| it.harm == harm && it.defect.is_none());
        let (unattributed, loose_lesser): (Vec<_>, Vec<_>) =
            loose.partition(|it| it.level == Severity::Violation);
        let doubts = self.doubts.iter().filter(|it| it.harm == Some(harm)).count();
        let reply = match () {
            () if !defects.is_empty() || !unattributed.is_empty() => Reply::Yes,
            () if doubts > 0 => Reply::Perhaps,
            () if !lesser.is_empty() || !loose_lesser.is_empty() => Reply::Tolerated,
            () if self.could_show(harm) => Reply::NotSeen,
            () => Reply::NotTested,
        };
        let when = self.causes(if reply == Reply::Yes { &defects } else { &lesser }, harm);
        Answer { harm, reply, defects, lesser, when, unattributed, doubts, testing: self.testing() }
    }

    fn causes(&self, defects: &[&Defect], harm: Harm) -> Vec<String> {
        let mut traced: Vec<_> =
            defects.iter().filter(|it| it.attribution != Attribution::Open).collect();
        traced.sort_by_key(|it| (it.harm != harm, it.trigger.len()));
        let mut causes = Vec::new();
        for cause in traced.into_iter().map(|it| cause_in_words(it.trigger)) {
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        causes
    }

    fn could_show(&self, harm: Harm) -> bool {
        let made = |feature| self.features.is_none_or(|it| it.contains(feature));
        match harm {
            Harm::Api | Harm::Missing => self.steps > 0,
            Harm::Order => self.round_trips > 1 && made(Feature::SeveralMessages),
            _ => self.round_trips > 0,
        }
    }

    fn testing(&self) -> Testing {
        let features: Features = self.features.unwrap_or_default();
        Testing {
            traces: self.traces + self.probes,
            deliveries: self.round_trips,
            crashed: self.crashes > 0 || features.contains(Feature::Crash),
        }
    }

    /// What the answers do not cover.
    pub fn caveats(&self) -> Vec<Caveat<'_>> {
        let is_generated = self.seed.is_some();
        let areas = if is_generated { self.untested_areas() } else { Vec::new() };
        let limits: Vec<_> = self.limits.iter().map(|it| it.name.as_str()).collect();
        let doubts = self.doubts.iter().filter(|it| it.harm.is_none()).count();
        let all = [
            (!self.complete).then_some(Caveat::Incomplete),
            (!is_generated && self.steps > 0).then_some(Caveat::SavedTracesOnly),
            (!self.scope.is_whole()).then_some(Caveat::Scoped(&self.scope)),
            (is_generated && self.is_selective()).then_some(Caveat::SomeRulesOnly),
            (is_generated && !self.testing().crashed).then_some(Caveat::NoCrash),
            (is_generated && self.loads == 0).then_some(Caveat::NoLoad),
            (!areas.is_empty()).then_some(Caveat::UntestedAreas(areas)),
            (!limits.is_empty()).then_some(Caveat::Limits(limits)),
            (doubts > 0).then_some(Caveat::Doubts(doubts)),
            (!self.incidents.is_empty()).then_some(Caveat::Incidents(self.incidents.len())),
        ];
        all.into_iter().flatten().collect()
    }

    fn untested_areas(&self) -> Vec<Area> {
        let is_untested = |&area: &Area| {
            let statuses =
                || self.rules.iter().filter(|it| it.id.area() == area).map(|it| it.status);
            statuses().any(|it| matches!(it, Status::NotExercised | Status::Unsupported))
                && !statuses().any(|it| it.is_tested() || it == Status::Inconclusive)
        };
        AREAS.iter().copied().filter(|&it| self.scope.reaches(it)).filter(is_untested).collect()
    }
}

/// What follows "Can it", such as "lose a message?".
pub(super) fn question(harm: Harm) -> &'static str {
    match harm {
        Harm::Loss => "lose a message?",
        Harm::Duplicate => "repeat a message?",
        Harm::Stall => "stall?",
        Harm::WrongData => "alter or misdeliver one?",
        Harm::Order => "reorder?",
        Harm::Missing => "lack a feature?",
        Harm::Api => "throw or answer wrongly?",
    }
}

impl Answer<'_> {
    /// What follows "Can it", such as "lose a message?".
    pub fn question(&self) -> &'static str {
        question(self.harm)
    }

    /// The sentence after its reply, naming no more than so many causes.
    pub fn details(&self, most: usize) -> String {
        let named = &self.when[..self.when.len().min(most)];
        let is_untraced = |it: &&Defect| it.attribution == Attribution::Open;
        let mut causes = named.join("; ");
        if (1..self.when.len()).contains(&named.len()) {
            causes += "; and more";
        } else if !named.is_empty() && self.defects.iter().any(is_untraced) {
            causes += "; and for a cause not yet traced";
        }
        let with = match self.harm {
            _ if causes.is_empty() => causes,
            Harm::Missing => format!(": {causes}"),
            _ => format!(", with {causes}"),
        };
        let some = |number: usize, noun| (number > 0).then(|| count(number as u64, noun));
        let doubts = some(self.doubts, "unconfirmed suspicion");
        match self.reply {
            Reply::Yes => {
                let loose = some(self.unattributed.len(), "other failure");
                let counts = some(self.defects.len(), "defect").into_iter().chain(loose);
                format!("{with} ({})", listed(counts))
            }
            Reply::Perhaps => format!(": {} in {}", listed(doubts), self.testing),
            Reply::Tolerated => format!("{with} (no violation in {})", self.testing),
            Reply::NotSeen => {
                let matters = matches!(self.harm, Harm::Loss | Harm::Duplicate);
                let crash = if matters && !self.testing.crashed { ", with no crash" } else { "" };
                format!(" in {}{crash}", self.testing)
            }
            Reply::NotTested => String::new(),
        }
    }
}

impl Display for Answer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.reply, self.details(CAUSES_NAMED))
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yes => "yes",
            Self::Perhaps => "perhaps",
            Self::Tolerated => "only where JMS tolerates it",
            Self::NotSeen => "not seen",
            Self::NotTested => "not tested",
        })
    }
}

impl Display for Testing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let noun = if self.deliveries == 1 { "delivery" } else { "deliveries" };
        write!(f, "{} and {} {noun}", count(self.traces, "trace"), figure(self.deliveries))
    }
}

impl Display for Caveat<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete => f.write_str("the run is incomplete"),
            Self::SavedTracesOnly => f.write_str("only the given traces were tried"),
            Self::Scoped(scope) => write!(f, "left out of scope: {}", listed(scope.omissions())),
            Self::SomeRulesOnly => f.write_str("the run aimed at some rules only"),
            Self::NoCrash => f.write_str("the broker was never crashed"),
            Self::NoLoad => f.write_str("no load was run"),
            Self::UntestedAreas(areas) => {
                write!(f, "no rule was tested in {}", listed(areas.iter().map(|it| it.id())))
            }
            Self::Limits(names) => write!(f, "not offered in full: {}", listed(names)),
            Self::Doubts(doubts) => {
                write!(f, "{} left some testing without a verdict", count(*doubts as u64, "doubt"))
            }
            Self::Incidents(times) => {
                write!(f, "the broker needed help to restart {}", count(*times as u64, "time"))
            }
        }
    }
}
