//! Calls that block while others run (sections 6.1.5, 6.1.8 and 6.2.15).

use super::*;

impl State {
    /// The sessions whose listeners or callbacks the task has to wait for.
    pub(crate) fn held_up_by(&self, task: &Task) -> impl Iterator<Item = SessionId> {
        let halts = matches!(task.call, Call::Stop { .. });
        let waits_for = move |&(session, of): &(SessionId, Object)| {
            task.within != Some(session)
                && task.scope().is_some_and(|scope| self.encloses(scope, of))
                && !(halts && of.kind() == ObjectKind::Producer)
        };
        self.holders().filter(waits_for).map(|(session, _)| session)
    }

    /// The task that must end next. Sessions may share a thread, so any holder can delay it.
    pub(crate) fn task_due(&self) -> Option<TaskId> {
        let free = |task: &Task| self.holders().all(|(session, _)| task.within == Some(session));
        let ends = |task: &Task| task.receiver().is_none() || task.ended_by.is_some();
        self.tasks.iter().find(|(_, task)| ends(task) && free(task)).map(|(&id, _)| id)
    }
}

impl Task {
    /// The rule by which this call, from another thread, waits for a listener.
    pub(crate) fn waits_for_listeners(&self) -> Rule {
        match (&self.call, self.within) {
            (Call::Stop { .. }, None) => LISTEN_008,
            (Call::Stop { .. }, Some(_)) => LISTEN_010,
            (_, Some(_)) => LISTEN_011,
            (Call::Close { object: Object::Connection(_) }, _) => CONN_009,
            (Call::Close { object: Object::Session(_) }, _) => SESS_003,
            _ => SESS_018,
        }
    }
}

impl Turn<'_> {
    pub(super) fn begin(&mut self, id: TaskId, within: Option<SessionId>, call: &Call) {
        self.state
            .tasks
            .insert(id, Task { call: call.clone(), within, ended_by: None, began: self.began });
        self.tell(Effect::Began(id));
    }

    pub(super) fn miss_return(&mut self, id: TaskId, wait: u64) {
        let task = &self.state[id];
        if task.call.subject().is_some_and(|it| self.state.may_be_down(it)) {
            // Nothing says how long a call on a dead connection may take.
            if self.is_overdue(wait) {
                self.leave_undecided();
            }
            return;
        }
        let rule = match (task.ended_by, task.within, &task.call) {
            (Some(closed), ..) => ends_receives(closed),
            (_, Some(session), _) if self.state.is_in_callback(session) => ASYNC_009,
            (_, Some(_), Call::Close { object: Object::Consumer(_) }) => LISTEN_013,
            (_, Some(_), _) => task.waits_for_listeners(),
            (_, None, call) => self.state.rule_for_returning(call).unwrap_or(LISTEN_009),
        };
        self.late(Awaited::Task(id), self.not_returned(rule, &task.call), wait);
    }

    pub(super) fn end_task(&mut self, id: TaskId, outcome: &Outcome, at: Option<u64>) {
        let task = self.state[id].clone();
        let returned = !matches!(outcome, Outcome::Threw(_)) && outcome.why_not_made().is_none();
        if let Some(deviation) = self.ended_too_soon(&task).filter(|_| returned) {
            if !self.need_not_wait(id) {
                self.report(deviation);
            }
            self.state.tasks.remove(&id);
            return self.end_trace();
        }
        self.state.tasks.remove(&id);
        let overtaken = task.scope().and_then(|it| self.state.closure(it));
        self.nested(&task.call, outcome, task.began, |turn| match (&task.call, overtaken) {
            _ if outcome.why_not_made().is_some() => turn.judge(),
            (Call::Close { object: Object::Consumer(_) }, Some(Closure { of, .. }))
                if of.kind() != ObjectKind::Consumer && turn.threw(IllegalStateException) =>
            {
                // Only a close that is called after its session's or connection's must be ignored (L-56).
                let rule = if of.kind() == ObjectKind::Session { SESS_008 } else { CONN_013 };
                turn.must_return_or(rule, Deviation::contested);
            }
            // It may have done its work before the close that overtook it.
            (Call::Stop { .. }, Some(_)) if *outcome == Outcome::Ok => {}
            (Call::Commit { .. } | Call::Rollback { .. }, Some(_)) if *outcome == Outcome::Ok => {
                turn.end_trace()
            }
            (call, _) => {
                match (task.receiver(), task.within) {
                    (Some(consumer), _) => turn.end_receive(consumer, task.ended_by, at),
                    (_, Some(session)) => turn.within(session, call),
                    _ => turn.judge(),
                }
                turn.tell(Effect::TaskEnded(id));
            }
        });
        let ended_by = task.ended_by.filter(|_| outcome.why_not_made().is_none());
        if let Some(object) =
            ended_by.filter(|&it| self.state.receives_ended_by(it).next().is_none())
        {
            self.nested(&Call::close(object), &Outcome::Ok, self.began, |turn| turn.judge());
        }
    }

    fn ended_too_soon(&self, task: &Task) -> Option<Deviation> {
        self.left_callbacks_behind(task).or_else(|| {
            self.state.held_up_by(task).next()?;
            let symptom =
                Symptom::ListenerNotAwaited { call: task.call.label(), on: task.scope()?.kind() };
            Some(Deviation::new(task.waits_for_listeners(), symptom, Allowed::NoEvent))
        })
    }

    /// Two stops or closes of one thing may end in either order, and the second need not wait.
    fn need_not_wait(&self, id: TaskId) -> bool {
        let halts = |it: &Task| {
            it.within.is_some() && matches!(it.call, Call::Close { .. } | Call::Stop { .. })
        };
        self.state.tasks.iter().any(|(&other, it)| other != id && halts(it))
            || self.state[id].scope().is_some_and(|it| {
                let broken = self.state.connection_of(it).broken;
                self.state.is_closed(it) || broken.is_some_and(|it| !it.is_hidden())
            })
            || matches!(self.state[id].call, Call::Stop { connection } if !self.state[connection].is_started())
    }

    fn end_receive(&mut self, consumer: ConsumerId, ended_by: Option<Object>, at: Option<u64>) {
        let (wait, ended) = (self.call.wait(), at.unwrap_or(self.state.now));
        match (self.outcome, ended_by) {
            (Outcome::Received(delivery), _) => {
                // The close may have given it what another session had in hand.
                if let Some(closed @ Object::Connection(id)) = ended_by {
                    let own = self.state[consumer].session;
                    let others =
                        self.state.open_sessions_of(id).into_iter().filter(|it| *it != own);
                    others.for_each(|session| self.abandon_work(session, closed));
                }
                self.deliver(consumer, delivery, ended)
            }
            (Outcome::Nothing, Some(closed)) => self.kept(ends_receives(closed)),
            (Outcome::Nothing, None) if self.state.is_broken(consumer) => {}
            _ if self.state.is_broken(consumer) => self.judge(),
            // It may have begun only after the close (L-08).
            (_, Some(_)) if self.threw(IllegalStateException) => {}
            (_, Some(closed)) => _ = self.must_return(ends_receives(closed)),
            (Outcome::Nothing, None) if wait == 0 => {
                self.report(Deviation::new(
                    SESS_009,
                    Symptom::NullWithoutTimeout,
                    Allowed::MessageOrNoEvent,
                ));
            }
            (Outcome::Nothing, None) => _ = self.timed_out_in_full(consumer, wait, ended),
            _ => _ = self.must_return(SESS_009),
        }
    }
}
