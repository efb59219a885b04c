//! Asynchronous send (section 7.3).

use super::blocking::Task;
use super::listener::Holding;
use super::provenance::{Aside, when};
use super::state::{Awaited, Fate};
use super::{Allowed, Breach, Certainty, State, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl State {
    pub(super) fn is_in_callback(&self, session: SessionId) -> bool {
        self[session].holding.is_some_and(|it| it.of.kind() == ObjectKind::Producer)
    }

    /// The sends made through the object whose callbacks have yet to be seen.
    pub fn outstanding(&self, object: Object) -> impl Iterator<Item = MessageId> {
        let sends = self.sessions.values().flat_map(|it| &it.outstanding).map(|(id, _)| *id);
        sends.filter(move |&id| self.encloses(object, self[id].producer))
    }

    pub(super) fn callback_due(&self) -> Option<MessageId> {
        let mut open = self.sessions.values().filter(|it| it.closed.is_none());
        let first = open.find_map(|session| session.outstanding.first());
        first.map(|(id, _)| *id).filter(|_| self.holders().next().is_none())
    }
}

impl Turn<'_> {
    pub(super) fn complete(
        &mut self,
        id: MessageId,
        failure: Option<&Exception>,
        on_sending_thread: bool,
        headers: Option<&Headers>,
        unreadable: bool,
    ) {
        let (session, sent) = (self.state[id].session, *self.state[id].sent);
        if let Some(breach) = self.misplaced_callback(id) {
            return self.report_and_end(breach.because(sent, id));
        }
        let outstanding = &mut self.state[session].outstanding;
        let (followed, holds) =
            (outstanding.len() > 1, outstanding.contains(&(id, Callback::Holds)));
        outstanding.retain(|(other, _)| *other != id);
        self.exercise(when(followed, ASYNC_006) | when(self.state.is_simplified(session), CTX_010));

        if on_sending_thread {
            let breach =
                Breach::new(ASYNC_007, Symptom::CallbackOnSendingThread, Allowed::AnotherThread);
            self.report(
                breach.amid(when(self.state.is_simplified(session), CTX_010)).because(sent, id),
            );
        } else {
            self.exercise(ASYNC_007);
            let entered =
                Aside(self.now().did("entered, and nothing returned from, the callback of"));
            let of = self.state[id].producer.into();
            self.state[session].holding = holds.then_some(Holding { of, retry: false, entered });
        }
        match failure {
            Some(failure) => self.fail_asynchronously(id, failure),
            None => self.succeed_asynchronously(id, headers, unreadable),
        }
    }

    fn misplaced_callback(&self, id: MessageId) -> Option<Breach> {
        let (message, session) = (&self.state[id], &self.state[self.state[id].session]);
        let in_line = |other: &MessageId| {
            self.state.is_simplified(message.session)
                || self.state[*other].producer == message.producer
        };
        let next = session.outstanding.iter().map(|(other, _)| *other).find(in_line);
        let (rule, symptom) = match session.holding {
            _ if !message.asynchronous => (CTX_010, Symptom::CallbackOfSynchronousSend),
            _ if !session.outstanding.iter().any(|(other, _)| *other == id) => match message.fate {
                Fate::Destroyed(ground) if ground.event.at.step == message.sent.at.step => {
                    (ASYNC_002, Symptom::CallbackOfRefusedSend)
                }
                _ if self.state.connection_of(message.session).broken.is_some() => {
                    (ASYNC_002, Symptom::CallbackOfRefusedSend)
                }
                _ => (ASYNC_001, Symptom::CallbackRepeated),
            },
            Some(_) => (ASYNC_006, Symptom::CallbacksOverlapped),
            None if next != Some(id) => (ASYNC_006, Symptom::CallbacksReordered),
            None => return None,
        };
        let next = next.filter(|_| session.holding.is_none());
        let allowed = next.map_or(Allowed::NoEvent, Allowed::CallbackOf);
        Some(Breach::new(rule, symptom, allowed))
    }

    /// The message may have been sent or not (ASYNC-004).
    fn fail_asynchronously(&mut self, id: MessageId, failure: &Exception) {
        let message = &self.state[id];
        let broken = self.state.connection_of(message.session).broken.is_some();
        if broken || message.destination.is_some_and(|it| self.state.is_deleted(it)) {
            return self.exercise(ASYNC_003);
        }
        let breach = Breach::new(API_003, Symptom::SendFailed(failure.class), Allowed::Completion);
        self.report_and_end(breach.because(*message.sent, id).certainty(Certainty::IfRepeated));
    }

    fn succeed_asynchronously(
        &mut self,
        id: MessageId,
        headers: Option<&Headers>,
        unreadable: bool,
    ) {
        let now = self.now().time;
        let span = self.state[id].detail_mut().map(|detail| {
            detail.span = detail.span.until(now);
            detail.span
        });
        if let (Some(headers), Some(span)) = (headers, span) {
            self.check_headers(id, headers, span, ASYNC_010.into());
        }
        let bytes =
            matches!(self.state.content_of(id).and_then(|it| it.body), Some(Body::Bytes(_)));
        if unreadable {
            let symptom = Symptom::CallbackBodyNotReset;
            self.report(
                Breach::new(ASYNC_013, symptom, Allowed::ReadableBody)
                    .because(*self.state[id].sent, id),
            );
        }
        self.exercise(when(bytes && !unreadable, ASYNC_013));
        // Nothing confirms a NON_PERSISTENT message (L-36).
        let broken = self.state.connection_of(self.state[id].session).broken.is_some();
        if self.state[id].persistent || !broken {
            *self.state[id].on_trial |= ASYNC_001;
            self.confirm(id, ASYNC_001.into());
        }
    }

    pub(super) fn miss_callback(&mut self, id: MessageId, wait: u64) {
        let session = self.state[id].session;
        let gone = self.state[id].destination.is_some_and(|it| self.state.is_deleted(it));
        let failed = gone || self.state.connection_of(session).broken.is_some();
        let rule = if failed { ASYNC_003 } else { ASYNC_001 };
        let breach =
            Breach::new(rule, Symptom::NoCallback, Allowed::CallbackWithin(self.deadline()))
                .about(id)
                .amid(when(self.state.is_simplified(session), CTX_010))
                .because(*self.state[id].sent, id)
                .assuming(Assumption::LossDeadline);
        self.late(Awaited::Callback(id), breach, wait);
    }

    /// A commit, rollback or close waits for the callbacks of what was sent before it.
    pub(super) fn left_callbacks_behind(&self, task: &Task) -> Option<Breach> {
        let scope = task
            .scope()
            .filter(|_| task.within.is_none() && !matches!(task.call, Call::Stop { .. }))?;
        let breach = Breach::new(
            ASYNC_008,
            Symptom::CallbackNotAwaited { call: task.call.label() },
            Allowed::CallbackFirst,
        );
        let mut running = self.state.sessions.values().filter_map(|session| session.holding);
        match running
            .find(|it| it.of.kind() == ObjectKind::Producer && self.state.encloses(scope, it.of))
        {
            Some(holding) => Some(breach.because(*holding.entered, holding.of)),
            None => self
                .state
                .outstanding(scope)
                .next()
                .map(|id| breach.about(id).because(*self.state[id].sent, id)),
        }
    }

    /// A callback's commit, rollback or close of its own objects would wait for itself.
    pub(super) fn call_from_callback(&mut self, producer: Object) {
        if *self.outcome == Outcome::Hung {
            return self.hang_under(ASYNC_009);
        }
        let holding =
            self.state.session_of(producer).and_then(|session| self.state[session].holding);
        let entered = holding.map(|it| *it.entered).unwrap_or_default();
        self.must_refuse(ASYNC_009, ExceptionClass::IllegalStateException, |it| {
            it.because(entered, producer)
        });
    }
}
