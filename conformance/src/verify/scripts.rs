//! The traces whose calls are given, which a run makes before it generates any.

use super::Options;
use crate::evidence::{Evidence, crashes_in};
use crate::run::Crashes;
use crate::{ExpectedFailure, TraceFile};
use jms_model::coverage::Feature;
use jms_model::litmus::{History, Verdict};
use jms_model::vocabulary::Call;
use jms_model::{Step, Trace};
use jms_specs::{PROBES, Rule, SCENARIOS};
use std::collections::HashSet;
use std::sync::LazyLock;

/// A litmus history with a longer pause, in milliseconds, spells out a deadline and is left out.
const LONGEST_PAUSE: u64 = 3000;
/// The most that one waits where nothing need come. A run waits for what is owed in any case.
const LONGEST_WAIT: u64 = 100;

static PROBE_TRACES: LazyLock<Vec<Trace>> = LazyLock::new(|| parsed(PROBES));
pub static SCENARIO_TRACES: LazyLock<Vec<Trace>> = LazyLock::new(|| parsed(SCENARIOS));
static LITMUS_TRACES: LazyLock<Vec<(Rule, Trace)>> =
    LazyLock::new(|| History::all().iter().filter_map(as_test).collect());

#[derive(Clone, Copy)]
pub enum Script<'a> {
    /// That of the expected failure with this place.
    Listed(usize, &'a ExpectedFailure),
    Probe(&'a Trace),
    /// The calls of a litmus history. Unlike a probe, it may have more than its failure needs.
    Litmus(&'a Trace),
    /// Any of those in a later round, for what goes wrong only now and then.
    Again(&'a Trace),
    File(&'a TraceFile),
}

impl<'a> Script<'a> {
    pub fn trace(self) -> &'a Trace {
        match self {
            Self::Listed(_, entry) => &entry.evidence,
            Self::Probe(trace) | Self::Litmus(trace) | Self::Again(trace) => trace,
            Self::File(file) => file.trace(),
        }
    }

    pub fn crashes(self) -> Crashes {
        crashes_in(self.trace())
    }
}

fn parsed(files: &[jms_specs::File]) -> Vec<Trace> {
    files.iter().map(|file| file.text.parse().expect("a test parses every shipped trace")).collect()
}

/// A history that breaks a rule has just the calls that put that rule to the test.
fn as_test(history: &History) -> Option<(Rule, Trace)> {
    let is_broken = matches!(history.verdict, Verdict::Violation | Verdict::Warning);
    let rule = history.rule.filter(|_| is_broken)?;
    let mut trace = history.trace();
    for step in &mut trace.steps {
        if matches!(step.call, Call::Pause { wait } if wait > LONGEST_PAUSE) {
            return None;
        }
        *step = Step::from(step.call.waiting(|it| it.min(LONGEST_WAIT)));
    }
    Some((rule, trace))
}

/// The listed traces, the probes, and the litmus histories of the rules that are asked for, as far
/// as they are in scope. The last two kinds do not repeat an earlier script's calls.
pub fn scripts(options: &Options) -> Vec<Script<'_>> {
    let listed = options.expected.iter().enumerate().map(|(place, it)| Script::Listed(place, it));
    let shipped = || {
        let litmus = LITMUS_TRACES.iter().filter(|it| options.only.contains(it.0));
        PROBE_TRACES.iter().map(Script::Probe).chain(litmus.map(|it| Script::Litmus(&it.1)))
    };
    let mut seen = HashSet::new();
    let mut is_fresh = |script: &Script| {
        let Trace { steps, load, .. } = script.trace();
        seen.insert((Vec::from_iter(steps.iter().map(|it| it.call.clone())), load.clone()))
    };
    let all = listed.chain(options.scenarios.then(shipped).into_iter().flatten());
    all.filter(|it| suits(it.trace(), options))
        .filter(|it| is_fresh(it) || matches!(it, Script::Listed(..)))
        .collect()
}

/// The probes and litmus histories that open with the calls of the failure, whatever their waits.
pub fn beginning_with(failure: &Evidence) -> impl Iterator<Item = &'static Trace> {
    let bare = |step: &Step| step.call.waiting(|_| 0);
    let calls = Vec::from_iter(failure.asked().map(|(_, step)| bare(step)));
    let shipped = PROBE_TRACES.iter().chain(LITMUS_TRACES.iter().map(|it| &it.1));
    shipped.filter(move |it| it.steps.iter().take(calls.len()).map(bare).eq(calls.iter().cloned()))
}

/// The rounds after the first. They leave out what needs the whole broker: crashes and loads.
pub fn later_rounds<'a>(first: &[Script<'a>], rounds: u16) -> Vec<Script<'a>> {
    let quick = first.iter().filter(|it| it.crashes().count == 0 && it.trace().load.is_none());
    let round = Vec::from_iter(quick.map(|it| Script::Again(it.trace())));
    round.repeat(rounds.saturating_sub(1).into())
}

/// Whether the run has a place for the trace. The threads of a load go on with any client.
pub fn suits(trace: &Trace, options: &Options) -> bool {
    let needs_reconnect = trace.assumptions.reconnects
        && !options.assumptions.reconnects
        && !trace.features().is_disjoint(Feature::Cut | Feature::Crash);
    options.scope.covers(trace)
        && (trace.load.is_some() || !(options.only_loads || needs_reconnect))
}
