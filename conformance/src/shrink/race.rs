//! Ways to get a failure back that seldom or never comes when its calls are replayed.

use super::edit::{Edit, apply};
use super::passes::{self, Script};
use super::{Attempt, SHORT, Shrinker, parallel};
use crate::run::Patience;
use jms_harness::SILENCE;
use jms_model::vocabulary::{Call, ConnectionId};
use jms_model::{Reproduction, millis};
use std::time::Duration;

/// How many times the core of a trace is run, since it may have lost a race.
const RACE_REPLAYS: usize = 64;

/// Before how many of the calls that lead to a cut a silence is tried.
const MOST_SILENCES: usize = 6;

impl Shrinker<'_> {
    /// Runs the few calls that the judge needs many times, if that is cheap.
    pub(super) fn rerun_race(&mut self) -> Option<Reproduction> {
        if self.best.has_crash() || self.best.rests_on_wait() || self.is_out_of_time() {
            return None;
        }
        let calls = self.calls();
        let script =
            Script { calls: &calls, evidence: &self.best, context: self.testbed.context() };
        let core = apply(&calls, &[passes::slices(&script).first()?])?;
        (core.len() <= SHORT).then(|| self.reproduce(Patience::Brief, core, RACE_REPLAYS))?
    }

    /// A cut loses whatever happens to be on its way. A silence that begins earlier loses it every
    /// time, so this says whether the trace fails with one. It may then show in a later message.
    pub(super) fn trade_cut_for_silence(&mut self) -> bool {
        if self.best.has_crash() || !self.testbed.provider.can_silence() {
            return false;
        }
        let calls = self.calls();
        let script =
            Script { calls: &calls, evidence: &self.best, context: self.testbed.context() };
        let cutoff = || self.deadline();
        let attempt = |calls: &Vec<Call>| {
            self.judge_alike(&self.testbed.record(Patience::Brief, |run| {
                let mut run = run.until(&cutoff);
                calls.iter().for_each(|call| _ = run.perform(call.clone()));
                run.drain();
                run
            }))
        };
        let attempts = parallel::each(self.testbed, &self.best, &silenced(&script), attempt);
        let failures = attempts.into_iter().filter_map(Attempt::failure);
        let Some(shortest) = failures.min_by_key(|it| it.steps.len()) else { return false };
        (self.best, self.has_improved) = (shortest, true);
        true
    }
}

/// The calls with a silence in place of a cut, for each of several places where it could begin.
fn silenced(script: &Script) -> Vec<Vec<Call>> {
    let (calls, mut edits) = (script.calls, Vec::new());
    for (cut, call) in calls.iter().enumerate() {
        let &Call::Cut { connection, .. } = call else { continue };
        let opened = calls.iter().position(|it| it.creates() == Some(connection.into()));
        let is_traffic = |&index: &usize| {
            Some(index) > opened && index < cut && calls[index].creates().is_none()
        };
        let traffic = script.needed_calls().into_iter().rev().filter(is_traffic);
        let starts = traffic.take(MOST_SILENCES);
        edits.extend(starts.flat_map(|start| with_silence(calls, connection, start, cut)));
    }
    edits.iter().filter_map(|edit| apply(calls, &[edit])).collect()
}

/// The calls after the cut come once the silence is over, or else during it. A close would then
/// only wait for its end, and so is left to the drain.
fn with_silence(calls: &[Call], connection: ConnectionId, start: usize, cut: usize) -> [Edit; 2] {
    let silence = (start - 1, Call::Silence { connection });
    let pause = Call::Pause { wait: millis(SILENCE + Duration::from_millis(200)) };
    let closes =
        (cut..calls.len()).filter(|&index| *calls[index].innermost() == Call::close(connection));
    let during = Edit::removing(closes.chain([cut]));
    [
        Edit { insert: vec![silence.clone()], ..Edit::replacing([(cut, pause.clone())]) },
        Edit { insert: vec![silence, (calls.len() - 1, pause)], ..during },
    ]
}

#[cfg(test)]
mod tests {
    use crate::run::Testbed;
    use crate::shrink::tests::lost_on_its_way;
    use crate::shrink::{Ending, shrink};
    use jms_harness::{Fault, Reference};
    use jms_model::coverage::Feature;
    use std::time::Duration;

    #[test]
    fn what_a_cut_lost_by_chance_is_lost_every_time_in_a_silence() {
        let race = lost_on_its_way();
        let provider = Reference::default().with_fault(Fault::SilenceSwallowsSend);
        let shrunk = Testbed::with(&provider, &provider.assumptions(), |testbed| {
            shrink(testbed, &race, &[], &|| Duration::MAX, &|_| false)
        });
        assert_eq!(shrunk.ending, Ending::Minimal);
        assert!(shrunk.evidence.in_whole().trigger.contains(Feature::SilentCut));
        assert_eq!(shrunk.trigger & (Feature::Cut | Feature::SilentCut), Feature::Cut);
    }
}
