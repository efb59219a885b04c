//! Listeners, and the stops and closes that wait for them.

use super::*;

/// An `onMessage` call that has yet to return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Running {
    pub consumer: ConsumerId,
    /// After a throw on a marked message the provider may give up.
    marked: bool,
}

/// A stop or close that was begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Halt {
    object: Object,
    closes: bool,
    within: Option<SessionId>,
}

impl Halt {
    pub fn call(self) -> Call {
        match self.object {
            Object::Connection(connection) if !self.closes => Call::Stop { connection },
            object => Call::Close { object },
        }
    }
}

impl History {
    pub(super) fn begin(&mut self, task: TaskId, within: Option<SessionId>, call: &Call) {
        let closes = matches!(call, Call::Close { .. });
        self.halts[task.0 as usize] = call.subject().map(|object| Halt { object, closes, within });
    }

    fn covers(&self, halt: Halt, consumer: ConsumerId) -> bool {
        match halt.object {
            Object::Connection(id) => self.connection_behind(consumer.into()) == id.0 as usize,
            Object::Session(id) => self.session_of(consumer) == id.0 as usize,
            object => object == consumer.into(),
        }
    }

    /// Whether a listener that the call affects is running, other than the one that made it.
    fn must_wait(&self, halt: Halt) -> bool {
        let others =
            (0..).zip(&self.sessions).filter(|(it, _)| halt.within != Some(SessionId(*it)));
        others.filter_map(|(_, it)| it.running).any(|it| self.covers(halt, it.consumer))
    }

    pub(super) fn await_event(&mut self, outcome: &Outcome) {
        let Outcome::Event(event) = outcome else { return self.hear_nothing() };
        match **event {
            Event::Entered { consumer, ref delivery, .. } => {
                let session = self.session_of(consumer);
                self.check(SerialListeners, self.sessions[session].running.is_none());
                self.check(FinalClose, !self.sessions[session].closed);
                self.receive(consumer, delivery);
                self.sessions[session].running =
                    Some(Running { consumer, marked: delivery.redelivered });
            }
            Event::Returned { task, ref outcome, .. } => {
                let Some(halt) = self.halts[task.0 as usize].take() else { return };
                self.check(HaltsWait, *outcome != Outcome::Ok || !self.must_wait(halt));
                self.observe(&halt.call(), outcome);
            }
            _ => {}
        }
    }

    fn hear_nothing(&mut self) {
        let halts = self.halts.into_iter().flatten();
        self.witness(HaltsWait, halts.clone().any(|it| self.must_wait(it)));
        let idle = halts.count() == 0 && self.sessions.iter().all(|it| it.running.is_none());
        for (number, consumer) in (0..).zip(self.consumers) {
            if !consumer.listening || !self.is_live(&consumer) {
                continue;
            }
            let running = self.sessions[usize::from(consumer.session)].running;
            let behind_another = running.is_some_and(|it| it.consumer.0 != number);
            let due = self.due & all_in(consumer.source.into());
            self.witness(SerialListeners, behind_another && due != 0);
            if idle {
                self.time_out(ConsumerId(number));
            }
        }
    }

    pub(super) fn leave(&mut self, session: usize, throws: bool) {
        if !throws {
            self.settle_listener(session);
        }
        let Some(running) = self.sessions[session].running.take() else { return };
        if throws && self.mode(session) == SessionMode::Auto {
            let due = self.due;
            self.undo(session);
            if running.marked {
                self.due = due;
            }
        }
    }

    /// An AUTO listener's message is acknowledged when it returns, or closes its own session.
    pub(super) fn settle_listener(&mut self, session: usize) {
        if self.sessions[session].running.is_some() && self.mode(session) == SessionMode::Auto {
            self.acknowledged |= self.empty_hands(session);
        }
    }

    /// Such a consumer may already have given back what it had prefetched (L-21).
    pub(super) fn is_rival_closing(&self, id: ConsumerId) -> bool {
        let source = self.consumers[id.0 as usize].source;
        let is_closing = |rival| self.closes().any(|halt| self.covers(halt, ConsumerId(rival)));
        let mut others = (0..).zip(self.consumers).filter(|(number, _)| *number != id.0);
        others.any(|(number, it)| it.session != 0 && it.source == source && is_closing(number))
    }

    fn closes(&self) -> impl Iterator<Item = Halt> {
        self.halts.into_iter().flatten().filter(|it| it.closes)
    }

    /// A close may hand messages back before it is seen to end.
    pub(super) fn anticipate_close(&mut self, it: Copies) {
        let holder = (0..).zip(self.consumers).find(|(_, holder)| holder.in_hand & it != 0);
        let Some((number, holder)) = holder else { return };
        let idle = self.sessions[usize::from(holder.session)].running.is_none();
        if idle && self.closes().any(|halt| self.covers(halt, ConsumerId(number))) {
            self.undo(holder.session.into());
        }
    }
}
