//! Asynchronous send (section 7.3).

use super::*;

impl State {
    pub(super) fn callback_due(&self) -> Option<MessageId> {
        let mut open = self.sessions.values().filter(|it| it.closed.is_none());
        let first = open.find_map(|session| session.outstanding.first());
        first.map(|(id, _)| *id).filter(|_| self.holders().next().is_none())
    }

    /// The session, among those that the object is or encloses, whose callback is running.
    pub(crate) fn calling_back(&self, object: Object) -> Option<SessionId> {
        let is_callback =
            |of: Object| of.kind() == ObjectKind::Producer && self.encloses(object, of);
        self.holders().find(|&(_, of)| is_callback(of)).map(|(session, _)| session)
    }

    fn may_fail(&self, id: MessageId) -> bool {
        self.is_broken(self[id].session) || self.goes_to_deleted(id)
    }
}

impl Turn<'_> {
    /// Whether it was time for the message's callback, which has begun.
    pub(super) fn call_back(&mut self, id: MessageId, on_sending_thread: bool) -> bool {
        if let Some(deviation) = self.misplaced_callback(id) {
            self.report_and_end(deviation);
            return false;
        }
        let Message { session, producer, .. } = self.state[id];
        let outstanding = &mut self.state[session].outstanding;
        let (followed, holds) =
            (outstanding.len() > 1, outstanding.contains(&(id, Callback::Holds)));
        outstanding.retain(|(other, _)| *other != id);
        self.kept(when(followed, ASYNC_006) | when(self.state.is_simplified(session), CTX_010));
        if on_sending_thread {
            self.report(Deviation::new(
                ASYNC_007,
                Symptom::CallbackOnSendingThread,
                Allowed::AnotherThread,
            ));
        } else {
            self.kept(ASYNC_007);
            self.state[session].holding =
                holds.then_some(Holding { of: producer.into(), retry: false });
            self.tell(Effect::Held(session));
        }
        true
    }

    fn misplaced_callback(&self, id: MessageId) -> Option<Deviation> {
        let (message, session) = (&self.state[id], &self.state[self.state[id].session]);
        let in_line = |&other: &MessageId| {
            self.state.is_simplified(message.session)
                || self.state[other].producer == message.producer
        };
        let outstanding = || session.outstanding.iter().map(|(other, _)| *other);
        let (is_outstanding, next) =
            (outstanding().any(|it| it == id), outstanding().find(in_line));
        let threw =
            matches!(message.fate, Fate::Refused(_)) || self.state.is_broken(message.session);
        let (rule, symptom) = match session.holding {
            _ if !message.asynchronous => (CTX_010, Symptom::CallbackOfSynchronousSend),
            _ if !is_outstanding && threw => (ASYNC_002, Symptom::CallbackOfRefusedSend),
            _ if !is_outstanding => (ASYNC_001, Symptom::CallbackRepeated),
            Some(_) => (ASYNC_006, Symptom::CallbacksOverlapped),
            None if next != Some(id) => (ASYNC_006, Symptom::CallbacksReordered),
            None => return None,
        };
        let next = next.filter(|_| session.holding.is_none());
        Some(Deviation::new(rule, symptom, next.map_or(Allowed::NoEvent, Allowed::CallbackOf)))
    }

    /// The message may have been sent or not (ASYNC-004).
    pub(super) fn fail_asynchronously(&mut self, id: MessageId, failure: &Exception) {
        if self.state.may_fail(id) {
            return self.kept(ASYNC_003);
        }
        let failed =
            Deviation::new(API_003, Symptom::SendFailed(failure.class), Allowed::Completion);
        let is_refusable = self.state[id].has_refusable_header();
        self.report_and_end(failed.contested_if(is_refusable).if_repeated());
    }

    pub(super) fn succeed_asynchronously(
        &mut self,
        id: MessageId,
        headers: Option<&Headers>,
        unreadable: bool,
    ) {
        let now = self.state.now;
        let span = self.state[id].detail_mut().map(|detail| {
            detail.span.to = now;
            detail.span
        });
        if let (Some(headers), Some(span)) = (headers, span) {
            let kept = self.check_headers(id, headers, span);
            let all_right = !self
                .verdict
                .deviations
                .iter()
                .any(|it| matches!(it.symptom, Symptom::HeaderWrong(_)));
            self.kept(kept | when(all_right, ASYNC_010));
        }
        if unreadable {
            self.report(Deviation::new(
                ASYNC_013,
                Symptom::CallbackBodyNotReset,
                Allowed::ReadableBody,
            ));
        } else if let Some(Body::Bytes(_)) = self.state.content_of(id).and_then(|it| it.body) {
            self.kept(ASYNC_013);
        }
        // Nothing confirms a NON_PERSISTENT message (L-36).
        if self.state[id].persistent || !self.state.is_broken(self.state[id].session) {
            self.confirm(id);
        }
    }

    pub(super) fn miss_callback(&mut self, id: MessageId, wait: u64) {
        let rule = if self.state.may_fail(id) { ASYNC_003 } else { ASYNC_001 };
        let deviation =
            Deviation::new(rule, Symptom::NoCallback, Allowed::CallbackWithin(self.deadline()));
        self.late(Awaited::Callback(id), deviation.about(id), wait);
    }

    /// A commit, rollback or close waits for the callbacks of what was sent before it.
    pub(super) fn left_callbacks_behind(&self, task: &Task) -> Option<Deviation> {
        let scope = task
            .scope()
            .filter(|_| task.within.is_none() && !matches!(task.call, Call::Stop { .. }))?;
        let symptom = Symptom::CallbackNotAwaited { call: task.call.label() };
        let deviation = Deviation::new(ASYNC_008, symptom, Allowed::CallbackFirst);
        match self.state.calling_back(scope) {
            Some(_) => Some(deviation),
            None => self.state.outstanding(scope).next().map(|id| deviation.about(id)),
        }
    }

    /// A callback's commit, rollback or close of its own objects would wait for itself.
    pub(super) fn call_from_callback(&mut self) {
        if *self.outcome == Outcome::Hung {
            self.hang_under(ASYNC_009);
        } else {
            self.must_throw(ASYNC_009, IllegalStateException);
            self.end_if_closed_in_part();
        }
    }
}
