//! Faults that need overlapping calls, an old session or great size.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn under_load(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (OverlappingReceivesShare, &Receive { consumer, .. }) => {
                let source @ Source::Queue(_) = broker[consumer].source else { return None };
                let is_rival = |it: &Call| matches!(*it, Receive { consumer, .. } if broker[consumer].source == source);
                broker.alongside.iter().any(is_rival).then_some(())?;
                let first =
                    broker.store.waiting(source).next().filter(|it| it.sequence % 50 == 0)?.clone();
                let reply = broker.perform(call);
                if matches!(reply, Ok(Outcome::Received(_)))
                    && self.messages.insert(first.message.id)
                {
                    broker.store.put(source, first);
                }
                reply
            }
            _ => return None,
        })
    }
}
