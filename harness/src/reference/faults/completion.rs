//! Faults of asynchronous sends.

use super::queue::swap_undelivered;
use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_completions(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call.innermost()) {
            (CompletionNeverComes, Send(sending))
                if calls_back(sending) && broker.is_open(sending.producer) =>
            {
                let session = broker[sending.producer].session;
                broker
                    .perform(call)
                    .inspect(|_| broker[session].completions.retain(|it| it.failure.is_some()))
            }
            (CompletionOutrunsStore | SynchronousSendOvertakes, Send(sending))
                if calls_back(sending) =>
            {
                self.remember(broker, call, sending)
            }
            (CompletionOutrunsStore, Crash {}) => broker.perform(call).inspect(|_| {
                for (_, backlog) in broker.store.backlogs() {
                    backlog.retain(|entry| !self.messages.contains(&entry.message.id));
                }
            }),
            (SynchronousSendOvertakes, Send(sending)) => broker.perform(call).inspect(|_| {
                for (_, backlog) in broker.store.backlogs() {
                    if let [.., earlier, later] = backlog.make_contiguous()
                        && later.message.id == sending.message
                        && self.messages.remove(&earlier.message.id)
                    {
                        swap_undelivered(earlier, later);
                    }
                }
            }),
            (RefusedSendCallsBack, Send(sending)) if calls_back(sending) => {
                broker.perform(call).inspect_err(|thrown| {
                    broker.events.push_back(Event::Completed {
                        message: sending.message,
                        failure: Some(thrown.clone()),
                        on_sending_thread: false,
                        headers: None,
                        unreadable: false,
                    });
                })
            }
            (FailedSendIsSilent, Send(sending))
                if calls_back(sending) && broker.is_broken(sending.producer) =>
            {
                DONE
            }
            (CallbacksOverlap, Await { .. }) if broker.events.is_empty() => {
                let session = broker
                    .sessions
                    .values_mut()
                    .find(|it| it.calling_back.is_some() && !it.completions.is_empty())?;
                let (producer, running) =
                    (session.completions[0].producer, session.calling_back.take());
                broker.settle();
                let session = broker[producer].session;
                broker[session].calling_back = running;
                broker.perform(call)
            }
            (CallbacksRunNewestFirst, &Return { session, .. }) => {
                broker[session].completions.make_contiguous().reverse();
                broker.perform(call)
            }
            (CallbackRunsInline, Send(sending))
                if sending.callback == Some(Callback::Returns)
                    && !broker.owes_callbacks(broker[sending.producer].session.into()) =>
            {
                self.remember(broker, call, sending)
            }
            (CallbackGetsWriteOnlyBytes, Send(sending))
                if calls_back(sending) && has_bytes(broker, sending) =>
            {
                self.remember(broker, call, sending)
            }
            (
                CallbackRunsInline | CallbackGetsWriteOnlyBytes | CompletionLacksHeaders,
                Await { .. },
            ) => {
                let mut reply = broker.perform(call);
                if let Some(Event::Completed {
                    message,
                    on_sending_thread,
                    headers,
                    unreadable,
                    ..
                }) = event_in(&mut reply)
                {
                    match self.fault {
                        CallbackRunsInline => *on_sending_thread = self.messages.contains(message),
                        CallbackGetsWriteOnlyBytes => *unreadable = self.messages.contains(message),
                        _ => *headers = headers.as_ref().map(|_| Box::default()),
                    }
                }
                reply
            }
            (CommitSkipsCallbacks, Commit { .. } | Rollback { .. })
                if caller_of(broker, call).is_none() =>
            {
                hurry(broker, call)
            }
            (CloseSkipsCallbacks, &Close { object })
                if caller_of(broker, call).is_none()
                    && broker.owes_callbacks(object)
                    && !broker.runs_listener(object, None) =>
            {
                hurry(broker, call)
            }
            (CallbackMayCloseAndCommit, Close { .. } | Commit { .. } | Rollback { .. })
                if broker[caller_of(broker, call)?].calling_back.is_some() =>
            {
                hurry(broker, call)
            }
            (NullCallbackSendsSynchronously, Send(sending))
                if sending.callback == Some(Callback::Null) =>
            {
                let reply = broker.perform(&Send(Sending { callback: None, ..sending.clone() }));
                end_with(broker, call, reply)
            }
            _ => return None,
        })
    }

    fn remember(&mut self, broker: &mut Broker, call: &Call, sending: &Sending) -> Reply {
        self.messages.insert(sending.message);
        broker.perform(call)
    }
}

fn calls_back(sending: &Sending) -> bool {
    sending.callback.is_some_and(|callback| callback != Callback::Null)
}

fn has_bytes(broker: &Broker, sending: &Sending) -> bool {
    let body = sending.content.as_ref().and_then(|content| content.body.as_ref());
    let drafted = sending.draft.map(|draft| broker[draft].borrow().kind());
    drafted.or(body.map(Body::kind)) == Some(BodyKind::Bytes)
}
