//! The callbacks of asynchronous sends (section 7.3).

use super::*;

/// A callback that has yet to begin.
#[derive(Clone, Hash)]
pub struct Completion {
    pub producer: ProducerId,
    pub message: MessageId,
    pub holds: bool,
    pub failure: Option<Exception>,
    pub headers: Option<Box<Headers>>,
    pub draft: Option<DraftId>,
    pub due: u64,
}

impl Broker {
    /// Queues the callback of a send that set these headers, or failed.
    pub(super) fn promise(&mut self, sending: &Sending, result: Result<&Headers, Exception>) {
        let delay = if result.is_ok() { self.dice.up_to(self.policy.latency) } else { 0 };
        let headers = result.as_ref().ok().filter(|_| sending.is_described());
        let completion = Completion {
            producer: sending.producer,
            message: sending.message,
            holds: sending.callback == Some(Callback::Holds),
            headers: headers.map(|&headers| Box::new(headers.clone())),
            failure: result.err(),
            draft: sending.draft,
            due: self.clock.alarm_after(delay),
        };
        let session = self[sending.producer].session;
        self[session].completions.push_back(completion);
    }

    /// Begins the callbacks that are due, one at a time in each session.
    pub(super) fn run_callbacks(&mut self) -> bool {
        let (now, before) = (self.clock.now(), self.events.len());
        for session in self.sessions.values_mut() {
            while session.calling_back.is_none()
                && session.completions.front().is_some_and(|next| next.due <= now)
                && let Some(completion) = session.completions.pop_front()
            {
                let Completion { producer, message, holds, failure, headers, draft, .. } =
                    completion;
                session.calling_back = holds.then_some(producer);
                if let Some(mut object) = draft.map(|draft| self.drafts[&draft].borrow_mut())
                    && object.kind() == BodyKind::Bytes
                {
                    object.reset();
                }
                let (on_sending_thread, unreadable) = (false, false);
                let event =
                    Event::Completed { message, failure, on_sending_thread, headers, unreadable };
                self.events.push_back(event);
            }
        }
        self.events.len() > before
    }

    /// Whether the callback of a send within this scope is running or has yet to begin.
    pub fn owes_callbacks(&self, scope: Object) -> bool {
        self.sessions.values().any(|session| {
            let queued = session.completions.iter().map(|completion| completion.producer);
            queued.chain(session.calling_back).any(|producer| self.is_within(producer, scope))
        })
    }
}
