//! What happens on other threads: listeners, callbacks, and calls that block.

mod asynchronous;
mod blocking;
mod listener;

use super::calls::ends_receives;
use super::receiving::Expectation;
use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub fn judge_step(&mut self) {
        match *self.call {
            _ if self.outcome.why_not_made().is_some() => self.judge(),
            Call::Within { session, ref inner } => self.within(session, inner),
            Call::Begin { task, within, ref inner } => self.begin(task, within, inner),
            Call::Return { session, throws } => self.leave(session, throws),
            Call::Await { wait } => self.await_event(wait),
            _ => self.judge(),
        }
    }

    fn await_event(&mut self, wait: u64) {
        let Outcome::Event(event) = self.outcome else { return self.nothing_happened(wait) };
        // Whatever was stuck may have been waiting for this.
        self.state.idle = 0;
        self.state
            .suspicions
            .retain(|(it, _)| !matches!(it, Awaited::Task(_) | Awaited::Callback(_)));
        match **event {
            Event::Entered { consumer, ref delivery, at } => self.enter(consumer, delivery, at),
            Event::Returned { task, ref outcome, at } => self.end_task(task, outcome, at),
            Event::Completed {
                message,
                ref failure,
                on_sending_thread,
                ref headers,
                unreadable,
            } => {
                if self.call_back(message, on_sending_thread) {
                    match failure {
                        Some(failure) => self.fail_asynchronously(message, failure),
                        None => {
                            self.succeed_asynchronously(message, headers.as_deref(), unreadable)
                        }
                    }
                }
            }
            Event::Notified { connection, overlapping, also_thrown } => {
                self.notify(connection, overlapping, also_thrown)
            }
        }
    }

    fn nothing_happened(&mut self, wait: u64) {
        self.tell(Effect::NothingHappening);
        self.miss_notices(wait);
        for consumer in self.state.awaiting_consumers().collect::<Vec<_>>() {
            if self.state.is_flowing() {
                self.stay_silent(consumer, wait);
            }
            if self.verdict.ends_trace {
                return;
            }
        }
        let (task, callback) = (self.state.task_due(), self.state.callback_due());
        let is_due = task.is_some() || callback.is_some();
        self.state.idle = if is_due { self.added_to(self.state.idle, wait) } else { 0 };
        match (task, callback, wait.max(self.state.idle)) {
            (Some(task), _, wait) => self.miss_return(task, wait),
            (_, Some(message), wait) => self.miss_callback(message, wait),
            _ => {}
        }
    }
}

impl State {
    /// The consumers whose deliveries come as events.
    pub(crate) fn awaiting_consumers(&self) -> impl Iterator<Item = ConsumerId> {
        let receivers = self.tasks.values().filter_map(Task::receiver);
        self.listeners()
            .chain(receivers)
            .filter(|&id| !self.is_broken(id) || self.is_reconnected(id))
    }

    /// Whether delivery is sure to go on: nothing holds, and nothing is being stopped or closed.
    fn is_flowing(&self) -> bool {
        self.holders().next().is_none() && self.task_due().is_none()
    }

    /// What an `await` may get next.
    pub fn awaited(&self, context: &Context) -> Expectation {
        let expectations: Vec<_> =
            self.awaiting_consumers().map(|id| self.expectation(context, id)).collect();
        let delivery_due = self.is_flowing() && expectations.contains(&Expectation::Owed);
        if delivery_due || self.task_due().is_some() || self.callback_due().is_some() {
            Expectation::Owed
        } else if expectations.iter().all(|&it| it == Expectation::Forbidden)
            && self.broken().next().is_none()
        {
            Expectation::Forbidden
        } else {
            Expectation::Possible
        }
    }
}
