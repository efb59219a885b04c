//! Calls that overlap a listener, a callback or a blocked receive.

use super::closing::closing;
use super::observer::Observer;
use super::{Feature as F, Features, when};
use crate::vocabulary::*;

impl Observer {
    /// `within` is the session whose listener or callback makes the call.
    pub(super) fn of_threads(&self, call: &Call, within: Option<SessionId>) -> Features {
        let caller = within.and_then(|it| self.sessions.get(&it)).map(|it| match it.listening {
            None if it.in_callback => F::AsyncSend | F::CallFromCallback,
            _ => F::Listener | F::CallFromListener,
        });
        // A stop or close may have begun before the listener was seen to run.
        let is_listeners =
            within.is_some() || matches!(call, Call::Return { .. } | Call::Await { .. });
        let pending = self.tasks.values().filter(|_| is_listeners);
        caller.unwrap_or_default()
            | pending.map(|it| self.of_halt(it, None)).collect::<Features>()
            | self.of_halt(call, within)
    }

    fn of_halt(&self, call: &Call, within: Option<SessionId>) -> Features {
        match *call {
            Call::Stop { connection } => self.of_listeners(connection.into(), within, |own| {
                if own { F::ListenerStopsOwnConnection } else { F::StopDuringListener }
            }),
            Call::Close { object } if !self.is_closed(object) => {
                let overlaps = self.of_overlapping_close(object, within);
                when(!overlaps.is_empty(), overlaps | closing(object))
            }
            _ => Features::empty(),
        }
    }

    fn of_overlapping_close(&self, object: Object, within: Option<SessionId>) -> Features {
        let listeners = self.of_listeners(object, within, |own| match (object.kind(), own) {
            (ObjectKind::Connection, true) => F::ListenerClosesOwnConnection,
            (ObjectKind::Connection, false) => F::ConnectionCloseDuringListener,
            (ObjectKind::Session, true) => F::ListenerClosesOwnSession,
            (ObjectKind::Session, false) => F::SessionCloseDuringListener,
            (_, true) => F::ListenerClosesOwnConsumer,
            (_, false) => F::ConsumerCloseDuringListener,
        });
        let receives = self.tasks.values().any(|call| match *call {
            Call::Receive { consumer, .. } | Call::ReceiveForEver { consumer } => {
                self.is_under(consumer, object)
            }
            _ => false,
        });
        let sends = self.sessions.iter().any(|(id, it)| {
            let is_its_producer =
                object.kind() == ObjectKind::Producer && self.session_id(object) == Some(*id);
            (it.in_callback || !it.incomplete.is_empty())
                && (is_its_producer || self.is_under(*id, object))
        });
        // What is at stake may have come after the close began, and before it could end.
        when(!listeners.is_empty(), listeners | self.of_close(object))
            | when(receives, F::CloseDuringReceive)
            | when(sends, F::CloseDuringAsyncSend)
    }

    /// A feature for each listener that runs under the object, by whether it is the caller.
    fn of_listeners(
        &self,
        object: Object,
        within: Option<SessionId>,
        feature: impl Fn(bool) -> F,
    ) -> Features {
        let running = (self.sessions.iter())
            .filter(|(_, it)| it.listening.is_some_and(|it| self.is_under(it, object)));
        running.map(|(id, _)| F::Listener | feature(within == Some(*id))).collect()
    }
}
