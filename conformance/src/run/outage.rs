//! What a run does when the provider stops answering anyone, as when its broker deadlocks.

use super::{Crashes, Patience, Run, Testbed, watchdog};
use jms_harness::Trouble;
use jms_model::Step;
use jms_model::vocabulary::{Call, Outcome};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// A broker that stops answering more often than this is not worth the wait for each.
const MOST_REVIVALS: usize = 3;

#[derive(Default)]
pub(super) struct Outages(Mutex<Record>);

#[derive(Default)]
struct Record {
    /// When the watchdog made the call that began each.
    began: Vec<Instant>,
    /// The traces that were in a call by then and never left it, with when they made that call.
    suspects: Vec<(Instant, Vec<Call>)>,
    may_revive: bool,
}

/// What is known of a run's outages.
pub struct Outage {
    pub times: usize,
    /// A trace after which the provider served no new client, when it was replayed alone.
    pub culprit: Option<Vec<Step>>,
}

impl Outages {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.record().began.len()
    }
}

impl Testbed<'_> {
    /// Lets the run crash the broker to end an outage.
    pub fn allow_revival(&self) {
        self.outages.record().may_revive = true;
    }

    pub(super) fn is_out(&self) -> bool {
        let since = self.watchdog.unanswered_since();
        since.is_some() && self.outages.record().began.last() == since.as_ref()
    }

    pub(super) fn outages_over(&self) -> usize {
        self.outages.count().saturating_sub(self.is_out().into())
    }

    /// Restarts a broker that is out. All who come meanwhile share the one restart.
    pub(super) fn revive(&self) -> Result<(), Trouble> {
        if !self.is_out() {
            return Ok(());
        }
        if !self.outages.record().may_revive || self.outages.count() > MOST_REVIVALS {
            let message = "the run ended early, since the provider did not answer again";
            return Err(Trouble::Unavailable(message.to_owned()));
        }
        let mut pass = self.rendezvous.enter(Crashes::kills(1));
        if self.is_out() { self.meet_for_crash(&mut pass, false).map(drop) } else { Ok(()) }
    }

    /// Replays the suspects one by one, for as long as there is time. Nothing else may be running.
    pub fn explain_outage(&self, has_time: impl Fn() -> bool) -> Option<Outage> {
        let mut suspects = std::mem::take(&mut self.outages.record().suspects);
        let times = Some(self.outages.count()).filter(|it| *it > 0)?;
        suspects.sort_by_key(|it| it.0);
        let may_replay = self.revive().is_ok() && self.outages.record().may_revive;
        let culprit = (may_replay && self.serves_a_new_client())
            .then(|| self.find_culprit(suspects.iter().map(|it| &it.1[..]), has_time));
        Some(Outage { times, culprit: culprit.flatten() })
    }

    fn find_culprit<'c>(
        &self,
        suspects: impl Iterator<Item = &'c [Call]>,
        has_time: impl Fn() -> bool,
    ) -> Option<Vec<Step>> {
        let culprit = (suspects.take_while(|_| has_time()))
            .map(|calls| self.replay(Patience::Curt, calls, &|| None).steps)
            .find(|_| self.is_out() || !self.serves_a_new_client())?;
        // The broker may be the user's own, and wanted afterwards.
        _ = self.meet_for_crash(&mut self.rendezvous.enter(Crashes::kills(1)), false);
        Some(culprit)
    }

    /// A deadlock spares the watchdog's old connection until others have piled up.
    fn serves_a_new_client(&self) -> bool {
        let steps = self.replay(Patience::Curt, &watchdog::setup(), &|| None).steps;
        steps.last().is_some_and(|it| it.outcome != Some(Outcome::Hung))
    }
}

impl Run<'_> {
    /// Whether a call that has just hung did so while the provider served no new client. Brief waits
    /// prove nothing anyway, and are too many to ask for each.
    pub(super) fn hung_with_newcomers(&self) -> bool {
        let deadline = self.context.assumptions().loss_deadline;
        matches!(self.patience, Patience::Normal | Patience::Full)
            && !self.testbed.watchdog.serves_anew(deadline, || self.was_overtaken())
    }

    /// Takes note of a call that has not returned. It shows an outage if the watchdog's call has
    /// long gone unanswered too, and every other trace is then given up.
    pub(super) fn note_unanswered(&self, call: &Call, began: Instant, has_hung: bool) {
        let Some(since) = self.testbed.watchdog.unanswered_since() else { return };
        let longest_pause = self.testbed.context().assumptions().loss_deadline;
        let mut record = self.testbed.outages.record();
        let is_noted = record.began.last() == Some(&since);
        let shows_outage = has_hung && since.elapsed() >= longest_pause;
        if !is_noted && !shows_outage {
            return;
        }
        record.began.extend((!is_noted).then_some(since));
        if began <= since || !is_noted {
            let calls = self.steps.iter().map(|it| &it.call).chain([call]);
            record.suspects.push((began, calls.cloned().collect()));
        }
    }
}
