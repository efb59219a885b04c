//! Makes two calls with nothing between them, so that the second races what the first set off.

use super::Run;
use jms_model::Step;
use jms_model::vocabulary::*;

#[derive(Clone, Copy, Default)]
pub enum Race {
    #[default]
    None,
    FirstIsNext,
    /// The first began at this time.
    SecondIsNext(u64),
}

impl Race {
    /// When a call began, and how long it took. The second of a race may have begun with the first.
    pub fn time(&mut self, asked: u64, answered: u64) -> (u64, u64) {
        let (at, until) = match std::mem::take(self) {
            Self::None => (asked, answered),
            Self::FirstIsNext => {
                *self = Self::SecondIsNext(asked);
                (asked, asked)
            }
            Self::SecondIsNext(began) => (began, answered),
        };
        (at, until.saturating_sub(at))
    }
}

impl Run<'_> {
    /// Takes note of the next two calls to be performed. Only a send to what the first creates
    /// goes early, because it cannot take effect if the first fails.
    pub fn foresee(&mut self, first: &Call, second: Option<&Call>) {
        let (&Call::CreateTemporary { destination, .. }, Some(second @ Call::Send(sending))) =
            (first, second)
        else {
            return;
        };
        if sending.destination != Some(destination) || self.is_over() || self.admits(first).is_err()
        {
            return;
        }
        let mut afterwards = self.judge.clone();
        let created = afterwards.step(&Step::new(first.clone(), Outcome::Ok)).is_ok();
        if created && afterwards.state().admits(self.context, second).is_ok() {
            self.lane.foresee(second);
            self.race = Race::FirstIsNext;
        }
    }
}
