//! Faults of a client that reconnects.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_reconnects(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (ReconnectCommitsTheRest, &Commit { session }) => {
                broker[session].has_lost_work = false;
                broker.perform(call)
            }
            _ => return None,
        })
    }
}
