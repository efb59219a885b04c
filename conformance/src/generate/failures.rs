//! Cuts, crashes, and the XA branches that outlive them.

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

    pub(super) fn cut(&mut self) -> Option<()> {
        let (consumer, producer) = self.leave_work()?;
        self.attend_to_events();
        let (session, connection) =
            (self.state().session_behind(consumer), self.connection_of(consumer));
        let before_reply = self.dice.one_in(2);
        self.call(Call::Cut { connection, before_reply })?;

        let assumptions = self.run.context().assumptions();
        let listens = !before_reply && self.dice.one_in(2);
        if listens
            && !self.hurried
            && !self.run.perform(Call::Await { wait: millis(assumptions.delivery_deadline) })
        {
            self.run.perform(Call::Await { wait: millis(assumptions.loss_deadline) });
        }
        let mut sending = self.sending(producer, None);
        sending.callback = (self.has_jms2() && self.dice.one_in(3)).then_some(Callback::Returns);
        let call = match self.state().mode(session) {
            _ if listens => Call::Send(sending),
            SessionMode::Transacted if !self.dice.one_in(5) => Call::Commit { session },
            SessionMode::Client if self.dice.one_in(2) => {
                Call::Acknowledge { consumer, first: false }
            }
            _ => Call::Send(sending),
        };
        if before_reply || !self.dice.one_in(4) {
            self.call(call);
        }
        self.close_broken();
        Some(())
    }

    pub(super) fn crash(&mut self) {
        let work = self.leave_work();
        if self.has(Theme::Xa) {
            let session = work.map(|(consumer, _)| self.state().session_behind(consumer));
            session
                .and_then(|session| self.end_branch_of(session))
                .and_then(|(session, branch)| self.xa(session, XaAction::Prepare, branch));
        }
        self.run.flush(Expectation::Possible);
        // A listener that could still be entered would hold through the crash.
        for consumer in self.state().listeners().collect::<Vec<_>>() {
            if self.run.admits(&Call::Crash {}).is_err() {
                self.run.perform(
                    self.run.unblocking(Call::Stop { connection: self.connection_of(consumer) }),
                );
                self.run.flush(Expectation::Owed);
            }
        }
        if self.run.perform(Call::Crash {}) {
            self.close_broken();
        } else {
            // Every other lane would wait for it to drain.
            self.run.abandon();
        }
    }

    fn close_broken(&mut self) {
        self.run.flush(Expectation::Possible);
        for connection in self.state().broken().collect::<Vec<_>>() {
            self.run.perform(Call::close(connection));
        }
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
                Phase::Active => &[End, End, End, Suspend][..],
                Phase::Suspended => &[Resume],
                Phase::Ended => &[Prepare, Prepare, CommitOnePhase, Rollback],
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
            self.xa(session, action, branch)?;
        }
        Some(())
    }
}
