//! Simulated threads. A blocked call is a task, which ends once nothing holds it back. Between
//! calls, every other thread runs until it blocks.

use super::*;
use std::mem;

/// How long a call may block before the harness gives it up.
pub const PATIENCE: u64 = 60_000;

#[derive(Clone, Hash)]
pub struct Task {
    /// Absent for the call that the lane itself is waiting in.
    pub name: Option<TaskId>,
    pub caller: Option<SessionId>,
    pub call: Call,
    /// When a receive times out.
    pub deadline: u64,
}

impl Task {
    /// The consumer on which the task receives.
    pub fn receiver(&self) -> Option<ConsumerId> {
        match self.call {
            Call::Receive { consumer, .. }
            | Call::ReceiveForEver { consumer }
            | Call::ReceiveBody { consumer, .. } => Some(consumer),
            _ => None,
        }
    }

    /// What the task stops or closes.
    pub fn halts(&self) -> Option<Object> {
        match self.call {
            Call::Stop { connection } => Some(connection.into()),
            Call::Close { object } => Some(object),
            _ => None,
        }
    }
}

impl Broker {
    /// Runs every other thread until it blocks.
    pub fn settle(&mut self) {
        loop {
            self.dispatch();
            if !(self.finish_a_task() || self.run_callbacks() || self.run_listeners()) {
                break;
            }
        }
    }

    /// Lets time pass until the attempt succeeds, or the wait is over.
    pub fn wait_for<T>(
        &mut self,
        wait: u64,
        mut attempt: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let deadline = self.clock.after(wait);
        loop {
            let result = attempt(self);
            if result.is_some() || !self.clock.advance_towards(deadline) {
                return result;
            }
            self.settle();
        }
    }

    pub(super) fn await_event(&mut self, wait: u64) -> Outcome {
        let event = self.wait_for(wait, |broker| broker.events.pop_front());
        event.map_or(Outcome::Nothing, |event| Outcome::Event(Box::new(event)))
    }

    pub fn as_caller<T>(
        &mut self,
        caller: Option<SessionId>,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = mem::replace(&mut self.caller, caller);
        let result = act(self);
        self.caller = outer;
        result
    }

    pub(super) fn begin(&mut self, name: TaskId, caller: Option<SessionId>, call: &Call) -> Reply {
        let wait = match *call {
            Call::Receive { wait, .. } | Call::ReceiveBody { wait, .. } if wait > 0 => wait,
            _ => u64::MAX,
        };
        let task = Task {
            name: Some(name),
            caller,
            call: call.clone(),
            deadline: self.clock.alarm_after(wait),
        };
        let admitted = match task.receiver() {
            Some(consumer) => self.require_open(consumer),
            None => self.as_caller(caller, |broker| broker.refuse_deadlock(call)),
        };
        match admitted {
            Ok(()) => self.tasks.push(task),
            Err(refusal) => self.report(name, Err(refusal)),
        }
        DONE
    }

    /// Tells of the end of a call that was begun.
    pub fn report(&mut self, task: TaskId, reply: Reply) {
        let outcome = reply.unwrap_or_else(Outcome::Threw);
        self.events.push_back(Event::Returned { task, outcome, at: Some(self.clock.now()) });
    }

    fn finish_a_task(&mut self) -> bool {
        for place in 0..self.tasks.len() {
            let Task { name: Some(name), caller, ref call, deadline } = self.tasks[place] else {
                continue;
            };
            let call = call.clone();
            let reply = match self.tasks[place].receiver() {
                Some(consumer) => self.resume_receive(consumer, &call, deadline),
                None if self.must_wait(&call, caller) => None,
                None => {
                    // The call may take time, during which this loop runs again.
                    self.tasks.remove(place);
                    Some(self.as_caller(caller, |broker| broker.complete(&call)))
                }
            };
            if let Some(reply) = reply {
                self.tasks.retain(|task| task.name != Some(name));
                self.report(name, reply);
                return true;
            }
        }
        false
    }

    fn resume_receive(
        &mut self,
        consumer: ConsumerId,
        call: &Call,
        deadline: u64,
    ) -> Option<Reply> {
        if self.is_broken(consumer) {
            return Some(Err(failure::connection_lost()));
        }
        let is_closing = |task: &Task| match task.call {
            Call::Close { object } => self.is_within(consumer, object),
            _ => false,
        };
        if !self[consumer].open || self.tasks.iter().any(is_closing) {
            return Some(Ok(Outcome::Nothing));
        }
        let class = if let Call::ReceiveBody { class, .. } = *call { Some(class) } else { None };
        self.poll(consumer, class)
            .or((deadline <= self.clock.now()).then_some(Ok(Outcome::Nothing)))
    }

    /// Blocks the lane's own thread in the call, and says whether it may go on in the end.
    pub(super) fn block(&mut self, call: &Call) -> bool {
        let caller = self.caller;
        self.tasks.push(Task { name: None, caller, call: call.clone(), deadline: u64::MAX });
        self.settle();
        let freed =
            self.wait_for(PATIENCE, |broker| (!broker.must_wait(call, caller)).then_some(()));
        self.tasks.retain(|task| task.name.is_some());
        freed.is_some()
    }

    /// Whether the call has to wait for a listener, a callback or a pending receive.
    pub fn must_wait(&self, call: &Call, caller: Option<SessionId>) -> bool {
        match *call {
            Call::Stop { connection } => {
                self[connection].open && self.runs_listener(connection.into(), caller)
            }
            Call::Commit { session } | Call::Rollback { session } => {
                self[session].open
                    && self[session].is_transacted()
                    && self.owes_callbacks(session.into())
            }
            Call::Close { object } => {
                let mut receivers = self.tasks.iter().filter_map(Task::receiver);
                let is_busy = self.owes_callbacks(object)
                    || receivers.any(|consumer| self.is_within(consumer, object));
                self.runs_listener(object, caller) || (is_busy && !self.is_broken(object))
            }
            _ => false,
        }
    }

    /// Refuses a call with which a callback or listener would wait for itself.
    pub(super) fn refuse_deadlock(&self, call: &Call) -> Result<(), Exception> {
        let Some(caller) = self.caller else { return Ok(()) };
        let (scope, waits_for_callbacks) = match *call {
            Call::Stop { connection } => (connection.into(), false),
            Call::Close { object } => (object, true),
            Call::Commit { session } | Call::Rollback { session } => (session.into(), true),
            _ => return Ok(()),
        };
        if let Some(producer) = self[caller].calling_back {
            let is_behind = self.session_of(scope) == Some(caller) && self.owes_callbacks(scope);
            if waits_for_callbacks && (self.is_within(producer, scope) || is_behind) {
                return illegal_state("a completion listener cannot wait for itself");
            }
        } else if matches!(call, Call::Stop { .. } | Call::Close { .. })
            && self.is_open(scope)
            && self.is_within(caller, scope)
        {
            let waits_for_caller = |task: &Task| {
                task.caller.is_some_and(|other| self.is_within(other, scope))
                    && task.halts().is_some_and(|halted| self.is_within(caller, halted))
            };
            if !self.policy.lets_listeners_halt || self.tasks.iter().any(waits_for_caller) {
                return illegal_state(
                    "a listener cannot stop or close its own session or connection",
                );
            }
        }
        Ok(())
    }

    /// Whether the consumer may be given a message now.
    pub fn is_delivering(&self, consumer: ConsumerId) -> bool {
        let connection = &self[self.connection_of(consumer)];
        let mut halted = self.tasks.iter().filter_map(Task::halts);
        self[consumer].open
            && connection.started
            && (connection.link == Link::Up || self.reconnects())
            && !halted.any(|scope| self.is_within(consumer, scope))
    }
}
