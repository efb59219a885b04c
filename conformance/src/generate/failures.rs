//! Cuts, crashes, work after a reconnect, and the XA branches that outlive them.

use super::{Generator, Theme};
use jms_model::vocabulary::*;
use jms_model::{Expectation, Phase, millis};

impl Generator<'_, '_> {
    /// Leaves a session with receipts and sends that a failure can catch.
    fn leave_work(&mut self) -> Option<(ConsumerId, ProducerId)> {
        let consumer = self.some_consumer()?;
        let (count, read) = (self.burst(), self.state().read_by(consumer)?);
        self.feed(read, count + 1, |_, _| {})?;
        self.receive_on(consumer, count);
        let destination = self.destination();
        let producer =
            self.producer_on(self.state().session_behind(consumer), Some(destination))?;
        for _ in 0..self.dice.below(3) {
            self.send_with(producer, None);
        }
        Some((consumer, producer))
    }

    pub(super) fn reconnects(&self) -> bool {
        self.run.context().assumptions().reconnects
    }

    /// Now and then leaves the consumer's listener running, and says so.
    fn leave_listening(&mut self, consumer: ConsumerId) -> Option<()> {
        self.dice.one_in(5).then_some(())?;
        self.call(Call::SetListener { consumer, remove: false })?;
        self.feed(self.state().read_by(consumer)?, 2, |_, _| {})?;
        self.call(Call::Await { wait: 0 })?;
        self.state().holders().next().map(drop)
    }

    /// Now and then leaves a receive waiting on the connection, and gives its consumer.
    fn leave_waiting(&mut self, connection: ConnectionId) -> Option<ConsumerId> {
        (self.reconnects() && self.mix.api != Api::Topic && self.dice.one_in(5)).then_some(())?;
        let session = self.new_session(connection)?;
        let consumer = self.consume(session, QueueId(4).into(), None)?;
        let inner = Box::new(Call::ReceiveForEver { consumer });
        self.call(Call::Begin { task: self.state().next_task(), within: None, inner })?;
        Some(consumer)
    }

    /// Ends that receive with a message, or else a close.
    fn end_waiting(&mut self, consumer: ConsumerId) {
        self.feed(QueueId(4).into(), 1, |_, _| {});
        self.run.flush(Expectation::Possible);
        if self.state().pending().next().is_some() {
            self.run.perform(Call::close(self.connection_of(consumer)));
            self.run.flush(Expectation::Owed);
        }
    }

    /// Takes the session's branch to any of its phases, and gives the call that would come next.
    fn leave_branch(&mut self, session: SessionId) -> Option<Call> {
        use XaAction::*;
        let is_its = |&(_, of, phase): &(_, _, _)| of == session && phase == Phase::Active;
        let (branch, ..) = self.state().branches().find(is_its)?;
        let actions = self.dice.pick(&[
            &[End][..],
            &[End, Prepare],
            &[End, CommitOnePhase],
            &[End, Prepare, Commit],
            &[End, Prepare, Commit],
            &[End, Prepare, Rollback],
        ])?;
        let (&action, earlier) = actions.split_last()?;
        earlier.iter().try_for_each(|&it| self.xa(session, it, branch))?;
        Some(Call::Xa { session, action, branch })
    }

    /// A call that settles the session's work, or else adds to it.
    fn next_call(&mut self, consumer: ConsumerId, producer: ProducerId) -> Call {
        let session = self.state().session_behind(consumer);
        match self.state().mode(session) {
            SessionMode::Transacted if !self.dice.one_in(4) => Call::Commit { session },
            SessionMode::Client if self.dice.one_in(2) => {
                Call::Acknowledge { consumer, first: false }
            }
            _ => {
                let mut sending = self.sending(producer, None);
                let is_asynchronous = self.has_jms2() && self.dice.one_in(3);
                sending.callback = is_asynchronous.then_some(Callback::Returns);
                Call::Send(sending)
            }
        }
    }

    /// Makes the call, within the session's listener if that is running.
    fn call_on(&mut self, session: SessionId, call: Call) -> Option<()> {
        let holds = self.state().holders().any(|(it, _)| it == session);
        if holds { self.within(session, call) } else { self.call(call) }
    }

    pub(super) fn cut(&mut self) -> Option<()> {
        let (consumer, producer) = self.leave_work()?;
        self.attend_to_events();
        let (session, connection) =
            (self.state().session_behind(consumer), self.connection_of(consumer));
        self.state().is_fragile(connection).then_some(())?;
        if self.reconnects() {
            self.interrupt(consumer);
        }
        let in_branch = self.leave_branch(session);
        let waiting = self.leave_waiting(connection);
        self.leave_listening(consumer);
        if self.has_jms2() && self.dice.one_in(8) {
            let sending =
                Sending { callback: Some(Callback::Returns), ..self.sending(producer, None) };
            self.call(Call::Send(sending));
        }

        let before_reply = self.dice.one_in(2);
        let is_silent = !before_reply && self.dice.one_in(3);
        let failed = (is_silent.then(|| self.call(Call::Silence { connection })).flatten())
            .or_else(|| self.call(Call::Cut { connection, before_reply }));
        if failed.is_some() {
            let listens = !before_reply && !self.reconnects() && self.dice.one_in(2);
            if listens && !self.hurried {
                self.await_notice();
            }
            let call = match in_branch {
                _ if listens => Call::Send(self.sending(producer, None)),
                Some(call) => call,
                None => self.next_call(consumer, producer),
            };
            if before_reply || self.dice.below(4) < if self.reconnects() { 2 } else { 3 } {
                self.call_on(session, call);
            }
            self.go_on(consumer, producer);
        }
        waiting.into_iter().for_each(|it| self.end_waiting(it));
        Some(())
    }

    fn await_notice(&mut self) {
        let assumptions = self.run.context().assumptions();
        if !self.run.perform(Call::Await { wait: millis(assumptions.delivery_deadline) }) {
            self.run.perform(Call::Await { wait: millis(assumptions.loss_deadline) });
        }
    }

    /// Works on with the same objects if their client reconnects, and closes what is broken for good.
    fn go_on(&mut self, consumer: ConsumerId, producer: ProducerId) {
        let session = self.state().session_behind(consumer);
        for _ in 0..2 * self.burst() {
            if !self.state().is_reconnected(session) || self.state().broken().next().is_some() {
                break;
            }
            // The client has had to restore each of them.
            let mut readers = self.open(self.state().consumers());
            readers.retain(|&it| self.connection_of(it) == self.connection_of(session));
            let reader = self.dice.pick(&readers).unwrap_or(consumer);
            match self.dice.below(6) {
                0 => self.send_with(producer, None),
                1..4 => self.take_in(reader),
                _ if self.state().api(self.connection_of(session)) == Api::Xa => {
                    self.commit_branch_of(session)
                }
                _ => {
                    let call = self.next_call(consumer, producer);
                    self.call_on(session, call)
                }
            };
            self.attend_to_events();
        }
        self.run.flush(Expectation::Possible);
        self.run.close_broken();
    }

    pub(super) fn crash(&mut self, in_order: bool) {
        let work = self.leave_work();
        if self.has(Theme::Xa) {
            let session = work.map(|(consumer, _)| self.state().session_behind(consumer));
            session
                .and_then(|session| self.end_branch_of(session))
                .and_then(|(session, branch)| self.xa(session, XaAction::Prepare, branch));
        }
        self.run.flush(Expectation::Possible);
        self.run.close_broken();
        let waiting = work.and_then(|(consumer, _)| {
            let waiting = self.leave_waiting(self.connection_of(consumer));
            self.leave_listening(consumer);
            waiting
        });
        let restart = Call::RestartBroker {};
        let is_orderly =
            in_order && self.run.admits(&restart).is_ok() && !self.run.leaves_out(&restart);
        if !self.run.perform(if is_orderly { restart } else { Call::Crash {} }) {
            // Every other lane would wait for it to drain.
            return self.run.abandon();
        }
        match work {
            Some((consumer, producer)) => self.go_on(consumer, producer),
            None => self.run.close_broken(),
        }
        waiting.into_iter().for_each(|it| self.end_waiting(it));
    }

    fn xa(&mut self, session: SessionId, action: XaAction, branch: BranchId) -> Option<()> {
        self.call(Call::Xa { session, action, branch })
    }

    fn end_branch_of(&mut self, session: SessionId) -> Option<(SessionId, BranchId)> {
        let (branch, ..) = self
            .state()
            .branches()
            .find(|&(_, of, phase)| of == session && phase == Phase::Active)?;
        self.xa(session, XaAction::End, branch)?;
        Some((session, branch))
    }

    pub(super) fn commit_branch_of(&mut self, session: SessionId) -> Option<()> {
        let (_, branch) = self.end_branch_of(session)?;
        if self.dice.one_in(2) {
            return self.xa(session, XaAction::CommitOnePhase, branch);
        }
        self.xa(session, XaAction::Prepare, branch)?;
        self.xa(session, XaAction::Commit, branch)
    }

    /// Moves some branch on by a step or two, from its own session or another.
    pub(super) fn conclude_branch(&mut self) -> Option<()> {
        use XaAction::*;
        let open = |generator: &Self| -> Vec<_> {
            generator.state().branches().filter(|(.., phase)| *phase != Phase::Finished).collect()
        };
        if open(self).is_empty() {
            self.leave_work();
        }
        let (branch, own, _) = self.dice.pick(&open(self))?;
        for _ in 0..=self.burst() {
            let (.., phase) = open(self).into_iter().find(|(id, ..)| *id == branch)?;
            let action = self.dice.pick(match phase {
                Phase::Active => &[End, End, End, End, Suspend, Fail][..],
                Phase::Suspended => &[Resume],
                Phase::Ended => &[Prepare, Prepare, CommitOnePhase, Rollback, Join],
                _ => &[Commit, Commit, Rollback],
            })?;
            let loose = matches!(phase, Phase::Ended | Phase::Prepared);
            if loose && self.dice.one_in(5) {
                let object = self.dice.pick(&[own.into(), self.connection_of(own).into()])?;
                self.call_blocking(Call::Close { object });
            }
            let elsewhere = loose && (self.state().is_closed(own) || self.dice.one_in(4));
            let session = if elsewhere { self.some_session(None)? } else { own };
            if self.dice.one_in(4) {
                let aside = [
                    Call::XaRecover { session },
                    Call::GetMode { session },
                    Call::Commit { session },
                    Call::Rollback { session },
                ];
                self.dice.pick(&aside).and_then(|call| self.call(call));
            }
            let done = self.xa(session, action, branch);
            if action == Fail {
                self.run.perform(Call::Xa { session, action: Rollback, branch });
            }
            done?;
            if action == Join {
                self.work_on(session);
            } else if self.dice.one_in(6) {
                self.xa(session, Forget, branch);
            }
        }
        Some(())
    }

    /// Sends and receives once with what the session has.
    fn work_on(&mut self, session: SessionId) -> Option<()> {
        let destination = self.destination();
        self.producer_on(session, Some(destination)).and_then(|it| self.send_with(it, None));
        let mut consumers = self.open(self.state().consumers());
        consumers.retain(|&it| self.state().session_behind(it) == session);
        self.dice.pick(&consumers).and_then(|it| self.receive_on(it, 1))
    }
}
