//! Calls that block while others run, and waiting for events (sections 6.1.5, 6.1.8 and 6.2.15).

use super::provenance::{Aside, Deed, when};
use super::state::Awaited;
use super::{Allowed, Breach, Context, Expectation, Severity, State, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

/// A call that was begun. It takes effect when it is seen to end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub(super) call: Call,
    pub(super) within: Option<SessionId>,
    /// For a receive, the close that has returned meanwhile. It takes effect after the receive.
    pub(super) ended_by: Option<Object>,
    began: Aside<Deed>,
    /// Rules that it was seen to keep by staying blocked.
    on_trial: Aside<Rules>,
    /// The rules by which it has had to wait.
    waited_by: Aside<Rules>,
}

impl Task {
    pub(super) fn receiver(&self) -> Option<ConsumerId> {
        match self.call {
            Call::Receive { consumer, .. } | Call::ReceiveForEver { consumer } => Some(consumer),
            _ => None,
        }
    }

    /// What it stops, closes or completes. A receive has nothing of the kind.
    pub(super) fn scope(&self) -> Option<Object> {
        self.call.subject().filter(|_| self.receiver().is_none())
    }
}

impl State {
    /// The calls that were begun and have not been seen to end.
    pub fn pending(&self) -> impl Iterator<Item = &Call> {
        self.tasks.values().map(|task| &task.call)
    }

    pub(crate) fn begun_as(&self, task: TaskId) -> Option<&Call> {
        self.tasks.get(&task).map(|task| &task.call)
    }

    /// Whether a stop or close from another thread is waiting for the session's listener.
    pub(super) fn is_awaited(&self, session: SessionId) -> bool {
        self.tasks.values().any(|task| self.held_up_by(task).any(|holder| holder == session))
    }

    /// Whether a close or rollback that is under way may already have freed what the consumer held.
    pub(super) fn is_letting_go(&self, consumer: ConsumerId) -> bool {
        let frees = |call: &&Call| matches!(call, Call::Close { .. } | Call::Rollback { .. });
        self.pending().filter(frees).filter_map(Call::subject).any(|it| self.encloses(it, consumer))
    }

    /// The sessions whose listeners or callbacks the task has to wait for.
    fn held_up_by(&self, task: &Task) -> impl Iterator<Item = SessionId> {
        let halts = matches!(task.call, Call::Stop { .. });
        let waits_for = move |&(session, of): &(SessionId, Object)| {
            task.within != Some(session)
                && task.scope().is_some_and(|scope| self.encloses(scope, of))
                && !(halts && of.kind() == ObjectKind::Producer)
        };
        self.holders().filter(waits_for).map(|(session, _)| session)
    }

    pub(super) fn receives_ended_by(&self, object: Object) -> impl Iterator<Item = TaskId> {
        let ended = move |task: &Task| {
            task.receiver().is_some_and(|consumer| self.encloses(object, consumer))
        };
        self.tasks.iter().filter(move |(_, task)| ended(task)).map(|(&id, _)| id)
    }

    /// The rule that a call breaks by never returning.
    pub(super) fn rule_for_returning(&self, call: &Call) -> Option<Rule> {
        Some(match *call {
            Call::Close { object } if self.receives_ended_by(object).next().is_some() => {
                ends_receives(object)
            }
            Call::Close { object: Object::Connection(_) } => CONN_007,
            Call::Close { object: Object::Session(_) } => SESS_006,
            Call::Close { object: Object::Consumer(_) } => SESS_012,
            Call::Close { object: Object::Producer(_) } => ASYNC_008,
            Call::Start { .. } => CONN_006,
            Call::Stop { .. } => CONN_004,
            Call::Receive { .. } | Call::ReceiveBody { .. } => SESS_010,
            Call::ReceiveNoWait { .. } => SESS_011,
            // A browser may wait for its connection to start (L-46).
            Call::Browse { browser } if self.connection_of(self[browser].session).started => {
                BROWSE_002
            }
            Call::Acknowledge { .. } => ACK_002,
            Call::Recover { .. } => ACK_008,
            Call::Commit { .. } => TX_003,
            Call::Rollback { .. } => TX_006,
            Call::Xa { .. } | Call::XaRecover { .. } => XA_004,
            _ => return None,
        })
        .filter(|_| call.subject().is_none_or(|it| self[self.root_of(it)].broken.is_none()))
    }

    /// The task that must end next. Sessions may share a thread, so any holder can delay it.
    fn task_due(&self) -> Option<TaskId> {
        let free = |task: &Task| self.holders().all(|(session, _)| task.within == Some(session));
        let ends = |task: &Task| task.receiver().is_none() || task.ended_by.is_some();
        self.tasks.iter().find(|(_, task)| ends(task) && free(task)).map(|(&id, _)| id)
    }

    /// The consumers whose deliveries come as events.
    fn awaiting_consumers(&self) -> impl Iterator<Item = ConsumerId> {
        let healthy = |&id: &ConsumerId| self.connection_of(self[id].session).broken.is_none();
        self.listeners().chain(self.tasks.values().filter_map(Task::receiver)).filter(healthy)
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

fn ends_receives(closed: Object) -> Rule {
    if closed.kind() == ObjectKind::Consumer { SESS_018 } else { CONN_008 }
}

/// The rule by which this call, from another thread, waits for a listener.
fn waits_for_listeners(task: &Task) -> Rule {
    match (&task.call, task.within) {
        (Call::Stop { .. }, None) => LISTEN_008,
        (Call::Stop { .. }, Some(_)) => LISTEN_010,
        (_, Some(_)) => LISTEN_011,
        (Call::Close { object: Object::Connection(_) }, _) => CONN_009,
        (Call::Close { object: Object::Session(_) }, _) => SESS_003,
        _ => SESS_018,
    }
}

impl Turn<'_> {
    pub(super) fn begin(&mut self, id: TaskId, within: Option<SessionId>, call: &Call) {
        let began =
            Aside(Deed { at: super::Moment { time: self.began, ..self.now() }, did: "began" });
        let task = Task {
            call: call.clone(),
            within,
            ended_by: None,
            began,
            on_trial: Aside::default(),
            waited_by: Aside::default(),
        };
        self.state.tasks.insert(id, task);
    }

    pub(super) fn close_on_pending_receive(&mut self, object: Object) {
        if self.returned(ends_receives(object)) {
            for id in self.state.receives_ended_by(object).collect::<Vec<_>>() {
                self.state.tasks[&id].ended_by = Some(object);
            }
        }
    }

    pub(super) fn await_event(&mut self, wait: u64) {
        let Outcome::Event(event) = self.outcome else { return self.nothing_happened(wait) };
        // Whatever was stuck may have been waiting for this.
        *self.state.idle = 0;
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
                self.complete(
                    message,
                    failure.as_ref(),
                    on_sending_thread,
                    headers.as_deref(),
                    unreadable,
                );
            }
            Event::Notified { connection, overlapping, also_thrown } => {
                self.notify(connection, overlapping, also_thrown)
            }
        }
    }

    fn nothing_happened(&mut self, wait: u64) {
        let shown = std::mem::take(&mut *self.state.no_event_shows);
        self.exercise(shown);
        self.note_unannounced_failure(wait);
        self.note_blocked_tasks(true);
        for consumer in self.state.awaiting_consumers().collect::<Vec<_>>() {
            let (session, store) = (self.state[consumer].session, self.state[consumer].store);
            if self.state.is_flowing() {
                self.stay_silent(consumer, wait);
            } else if self.state[session].holding.is_some() && self.state.tasks.is_empty() {
                self.withheld(store, LISTEN_002.into());
            }
            if self.ruling.ends_trace {
                return;
            }
        }
        let is_due = self.state.task_due().is_some() || self.state.callback_due().is_some();
        *self.state.idle = if is_due { self.added_to(*self.state.idle, wait) } else { 0 };
        let wait = wait.max(*self.state.idle);
        if let Some(id) = self.state.task_due() {
            let task = &self.state.tasks[&id];
            let rule = match (task.ended_by, task.within) {
                (Some(closed), _) => Some(ends_receives(closed)),
                (_, Some(session)) if self.state.is_in_callback(session) => Some(ASYNC_009),
                (_, Some(_))
                    if matches!(task.call, Call::Close { object: Object::Consumer(_) }) =>
                {
                    Some(LISTEN_013)
                }
                (_, Some(_)) => Some(waits_for_listeners(task)),
                _ => self.state.rule_for_returning(&task.call),
            };
            let breach = self.not_returned(rule.unwrap_or(LISTEN_009), &task.call, wait);
            self.late(
                Awaited::Task(id),
                breach.perhaps(*task.waited_by).because(*task.began, id),
                wait,
            );
        } else if let Some(message) = self.state.callback_due() {
            self.miss_callback(message, wait);
        }
    }

    /// Notes what the tasks are waiting for, and whether they were seen to wait.
    pub(super) fn note_blocked_tasks(&mut self, seen: bool) {
        let blocked: Vec<_> =
            self.state.tasks.iter().map(|(&id, task)| (id, self.kept_by_blocking(task))).collect();
        for (id, rules) in blocked {
            *self.state.tasks[&id].on_trial |= when(seen, rules);
            *self.state.tasks[&id].waited_by |= rules;
        }
    }

    fn kept_by_blocking(&self, task: &Task) -> Rules {
        let rule = |session| {
            if self.state.is_in_callback(session) { ASYNC_008 } else { waits_for_listeners(task) }
        };
        let unlimited =
            matches!(task.call, Call::Receive { wait: 0, .. } | Call::ReceiveForEver { .. });
        self.state.held_up_by(task).map(rule).collect::<Rules>() | when(unlimited, SESS_009)
    }

    /// An event that must come has not.
    pub(super) fn late(&mut self, awaited: Awaited, breach: Breach, wait: u64) {
        let breach = breach.after_waiting(wait);
        if self.is_final(wait) {
            self.state.clear_suspicion(awaited);
            self.report_and_end(breach);
        } else if self.is_overdue(wait) {
            self.raise_suspicion(awaited, breach);
        }
    }

    fn end_task(&mut self, id: TaskId, outcome: &Outcome, at: Option<u64>) {
        let Some(task) = self.state.tasks.remove(&id) else { return };
        if outcome.why_not_made().is_some() {
            return self.nested(&task.call, outcome, self.began, |turn| turn.not_made());
        }
        if let Some(breach) =
            self.ended_too_soon(&task).filter(|_| !matches!(outcome, Outcome::Threw(_)))
        {
            // Two closes of one thing may end in either order, and the second need not wait.
            let rival = |other: &Task| {
                other.within.is_some()
                    && matches!(other.call, Call::Close { .. } | Call::Stop { .. })
            };
            let gone = |it| {
                self.state.is_closed(it)
                    || matches!((&task.call, it), (Call::Stop { .. }, Object::Connection(id)) if !self.state[id].started)
            };
            if self.state.tasks.values().any(rival) || task.scope().is_some_and(gone) {
                self.ruling.ends_trace = true;
                return;
            }
            return self.report_and_end(breach.because(*task.began, id));
        }
        // It may have done its work before the close that overtook it.
        let overtaken = task.scope().is_some_and(|it| self.state.is_closed(it));
        if overtaken && *outcome == Outcome::Ok && !matches!(task.call, Call::Close { .. }) {
            self.ruling.ends_trace |= !matches!(task.call, Call::Stop { .. });
            return;
        }
        self.nested(&task.call, outcome, task.began.at.time, |turn| {
            match (task.receiver(), task.within) {
                (Some(consumer), _) => turn.end_receive(consumer, task.ended_by, at),
                (_, Some(session)) => turn.within(session, &task.call),
                _ => turn.judge(),
            }
        });
        // Only a close that is called after its session's or connection's must be ignored (L-56).
        let refused = matches!(outcome, Outcome::Threw(it) if it.class == ExceptionClass::IllegalStateException);
        if overtaken && refused && matches!(task.call, Call::Close { object: Object::Consumer(_) })
        {
            self.ruling.breaches.iter_mut().for_each(|it| it.severity = Severity::Note);
        }
        self.exercise(when(!self.ruling.ends_trace, *task.on_trial));
        if let Some(object) =
            task.ended_by.filter(|&it| self.state.receives_ended_by(it).next().is_none())
        {
            self.nested(&Call::close(object), &Outcome::Ok, self.began, |turn| turn.judge());
        }
    }

    fn ended_too_soon(&self, task: &Task) -> Option<Breach> {
        if let Some(breach) = self.left_callbacks_behind(task) {
            return Some(breach);
        }
        let holding = self.state[self.state.held_up_by(task).next()?].holding?;
        let symptom =
            Symptom::ListenerNotAwaited { call: task.call.label(), on: task.scope()?.kind() };
        Some(
            Breach::new(waits_for_listeners(task), symptom, Allowed::NoEvent)
                .because(*holding.entered, holding.of),
        )
    }

    fn end_receive(&mut self, consumer: ConsumerId, ended_by: Option<Object>, at: Option<u64>) {
        let wait = if let Call::Receive { wait, .. } = *self.call { wait } else { 0 };
        match (self.outcome, ended_by) {
            (Outcome::Received(delivery), _) => {
                self.deliver(consumer, delivery, at.unwrap_or(self.now().time))
            }
            (Outcome::Nothing, Some(closed)) => self.exercise(ends_receives(closed)),
            // It may have begun only after the close (L-08).
            (_, Some(_)) if self.thrown() == Some(ExceptionClass::IllegalStateException) => {}
            (_, Some(closed)) => _ = self.returned(ends_receives(closed)),
            (Outcome::Nothing, None) if wait == 0 => {
                let symptom = Symptom::NullWithoutTimeout;
                self.report(Breach::new(SESS_009, symptom, Allowed::MessageOrNoEvent));
            }
            (Outcome::Nothing, None) => {
                _ = self.timed_out_in_full(consumer, wait, at.unwrap_or(self.now().time))
            }
            _ => _ = self.returned(SESS_009),
        }
    }

    /// A delivery elsewhere can show a pending call's effect before the call is seen to end.
    pub(super) fn anticipate_tasks(&mut self) {
        for task in
            self.state.tasks.values().filter(|it| it.scope().is_some()).cloned().collect::<Vec<_>>()
        {
            match task.call {
                Call::Commit { session } => self.apply_transaction(session, Rules::empty()),
                Call::Rollback { session } => self.undo_transaction(session, Rules::empty(), false),
                Call::Close { object } => {
                    let closing = self
                        .state
                        .sessions()
                        .filter(|&id| self.state.encloses(object, id) && !self.state.is_closed(id));
                    for session in closing.collect::<Vec<_>>() {
                        if self.state[session].holding.is_none()
                            || task.within == Some(session) && !self.state.is_automatic(session)
                        {
                            self.abandon_work(session, object.kind());
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
