//! Makes the calls of a trace that was written or saved before.

use super::Run;
use super::load::FULL_SENDING;
use jms_model::vocabulary::Call;
use jms_model::{Expectation, Misuse, Trace};

impl Run<'_> {
    /// Gives the place of each step that had no defined result after what the provider answered.
    pub fn follow(&mut self, trace: &Trace) -> Vec<(usize, Misuse)> {
        let mut skipped = Vec::new();
        if let Some(load) = &trace.load {
            return Vec::from_iter(self.bear(load, FULL_SENDING).err().map(|misuse| (0, misuse)));
        }
        for (index, step) in trace.steps.iter().enumerate() {
            if self.is_over() {
                break;
            }
            self.catch_up_for(&step.call);
            skipped.extend(self.admits(&step.call).err().map(|misuse| (index, misuse)));
            self.foresee(&step.call, trace.steps.get(index + 1).map(|next| &next.call));
            self.perform(step.call.clone());
        }
        if trace.drain {
            self.drain();
        } else {
            self.look_again();
        }
        skipped
    }

    /// Events may come in another order than when the trace was saved, and a call need one that
    /// is still on its way.
    fn catch_up_for(&mut self, call: &Call) {
        while self.admits(call).is_err()
            && self.awaited() == Expectation::Owed
            && self.perform(Call::Await { wait: 0 })
        {}
        if self.admits(call).is_err() && self.state().pending().next().is_some() {
            self.flush(Expectation::Owed);
        }
    }
}
