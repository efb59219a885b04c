//! One pool of workers, each of which asks the policy for its next job.

use super::cases::{Cases, Inquiry};
use super::plans::Plans;
use super::policy::{Budget, Next, Policy};
use super::scripts::Script;
use super::{Options, Progress};
use crate::Behaviour;
use crate::report::{Doubt, Report, Tally};
use crate::run::Testbed;
use jms_model::Trace;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// One idle worker looks this often whether time alone has changed anything. If all did, the policy
/// would hold the lock for much of the run.
const IDLE: Duration = Duration::from_millis(50);

/// What a run has to do.
pub struct Work<'a> {
    pub scripts: Vec<Script<'a>>,
    /// They take the first turns of plain plans.
    pub scenarios: Vec<&'a Trace>,
    /// Absent if nothing is generated.
    pub plans: Option<Plans<'a>>,
    pub inquiry: Inquiry,
}

pub struct Campaign<'a> {
    pub(super) testbed: &'a Testbed<'a>,
    pub(super) options: &'a Options,
    pub(super) progress: &'a (dyn Fn(Progress) + Sync),
    pub(super) work: Work<'a>,
    pub(super) budget: Budget,
    pub(super) began: Instant,
    shared: Mutex<Shared>,
    changed: Condvar,
}

pub struct Shared {
    pub policy: Policy,
    pub cases: Cases,
    pub tally: Tally,
    pub behaviours: Vec<Behaviour>,
    pub scenarios_begun: usize,
    /// Nothing that is still running can make the run pass.
    pub has_failed: bool,
    /// The provider is gone, so there is no point in going on.
    pub aborted: bool,
    /// A worker is waiting for `IDLE` to pass.
    has_lookout: bool,
}

impl<'a> Campaign<'a> {
    pub fn new(
        testbed: &'a Testbed<'a>,
        options: &'a Options,
        progress: &'a (dyn Fn(Progress) + Sync),
        work: Work<'a>,
        budget: Budget,
    ) -> Self {
        let shared = Mutex::new(Shared {
            policy: Policy::new(budget, work.scripts.iter().map(|it| it.crashes().count)),
            cases: Cases::new(options.expected.iter().map(|it| it.cause()), work.inquiry),
            tally: Tally::default(),
            behaviours: Vec::new(),
            scenarios_begun: 0,
            has_failed: false,
            aborted: false,
            has_lookout: false,
        });
        let (began, changed) = (Instant::now(), Condvar::new());
        Self { testbed, options, progress, work, budget, began, shared, changed }
    }

    pub(super) fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_stopped(&self, shared: &Shared) -> bool {
        self.options.is_interrupted() || shared.aborted
    }

    pub fn run(self) -> Report {
        std::thread::scope(|scope| {
            let workers = (0..self.budget.workers()).map(|_| scope.spawn(|| self.serve()));
            let ends = Vec::from_iter(workers).into_iter().map(|worker| worker.join());
            ends.collect::<Result<(), _>>().unwrap_or_else(|panic| resume_unwind(panic));
        });
        self.doubt_outage();
        self.conclude()
    }

    fn doubt_outage(&self) {
        let began = Instant::now();
        let has_time =
            || !self.options.is_interrupted() && began.elapsed() < self.options.shrink_time;
        if let Some(outage) = self.testbed.explain_outage(has_time) {
            let doubt = Doubt::about_outage(outage, |steps| self.testbed.trace(steps));
            self.shared().tally.doubt(doubt);
        }
    }

    fn serve(&self) {
        let mut shared = self.shared();
        loop {
            let is_stopped = self.is_stopped(&shared);
            let Shared { policy, cases, .. } = &mut *shared;
            match policy.next(cases.assignments(), self.began.elapsed(), is_stopped) {
                Next::Do(job) => {
                    // There may be more to do than this.
                    self.changed.notify_one();
                    let ended = catch_unwind(AssertUnwindSafe(|| self.carry_out(&job, shared)));
                    shared = self.shared();
                    shared.policy.finish(&job);
                    // A panic in the user's provider must not leave the other workers waiting.
                    shared.aborted |= ended.is_err();
                    ended.unwrap_or_else(|panic| resume_unwind(panic));
                }
                Next::Wait if shared.has_lookout => {
                    shared = self.changed.wait(shared).unwrap_or_else(PoisonError::into_inner);
                }
                Next::Wait => {
                    shared.has_lookout = true;
                    let woken = self.changed.wait_timeout(shared, IDLE);
                    shared = woken.unwrap_or_else(PoisonError::into_inner).0;
                    shared.has_lookout = false;
                }
                Next::Done => return self.changed.notify_all(),
            }
        }
    }
}
