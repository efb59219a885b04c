//! Faults of the calls that block: receives, `stop` and `close`.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_blocking(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call.innermost()) {
            (ConnectionCloseStrandsReceive, &Close { object: object @ Object::Connection(_) })
            | (ConsumerCloseStrandsReceive, &Close { object: object @ Object::Consumer(_) }) => {
                let mut tasks = mem::take(&mut broker.tasks);
                tasks.retain(|task| task.receiver().is_none_or(|it| !broker.is_within(it, object)));
                broker.tasks = tasks;
                broker.perform(call)
            }
            (ConnectionCloseSkipsListeners, &Close { object: object @ Object::Connection(_) })
            | (SessionCloseSkipsListener, &Close { object: object @ Object::Session(_) })
            | (ConsumerCloseSkipsListener, &Close { object: object @ Object::Consumer(_) })
                if caller_of(broker, call).is_none()
                    && broker.runs_listener(object, None)
                    && !broker.owes_callbacks(object) =>
            {
                hurry(broker, call)
            }
            (StopSkipsListeners, Stop { .. }) if caller_of(broker, call).is_none() => {
                hurry(broker, call)
            }
            (
                EndlessReceiveGivesUp,
                &(ReceiveForEver { consumer } | Receive { consumer, wait: 0 }),
            ) => {
                let reply = broker.perform(&ReceiveNoWait { consumer });
                end_with(broker, call, reply)
            }
            _ => return None,
        })
    }
}
