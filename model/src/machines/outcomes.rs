//! Every outcome that a provider, right or wrong, could give.

use crate::spec::State;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;

fn threw(class: ExceptionClass) -> Outcome {
    Outcome::threw(class, "")
}

pub(super) fn conceivable(call: &Call, state: &State) -> Vec<Outcome> {
    let mut outcomes = vec![threw(IllegalStateException)];
    match call {
        Call::Await { .. } => {
            let events = events(state).map(|event| Outcome::Event(Box::new(event)));
            return events.chain([Outcome::Nothing]).collect();
        }
        Call::Begin { .. } | Call::Return { .. } | Call::Cut { .. } | Call::Crash {} => {
            return vec![Outcome::Ok];
        }
        Call::Receive { .. } => {
            outcomes.push(Outcome::Nothing);
            outcomes.extend(deliveries(state).map(Outcome::Received));
        }
        Call::SetClientId { .. } => outcomes.extend([Outcome::Ok, threw(InvalidClientIDException)]),
        Call::Unsubscribe { .. } => {
            outcomes.extend([Outcome::Ok, threw(InvalidDestinationException)]);
        }
        Call::Commit { .. } | Call::Xa { .. } => {
            outcomes.extend([Outcome::Ok, threw(TransactionRolledBackException)]);
            outcomes.extend(Some(Outcome::ReadOnly).filter(|it| call.can_give(it)));
        }
        Call::XaRecover { .. } => {
            outcomes.extend([vec![], vec![BranchId(1)]].map(Outcome::Branches));
        }
        _ => outcomes.push(Outcome::Ok),
    }
    outcomes
}

pub(super) fn deliveries_of(message: MessageId) -> [Delivery; 2] {
    [(false, 1), (true, 2)].map(|(redelivered, count)| Delivery {
        message: Some(message),
        redelivered,
        count: Some(count),
        ..Delivery::default()
    })
}

fn deliveries(state: &State) -> impl Iterator<Item = Delivery> + use<> {
    (1..state.next_message().0).map(MessageId).flat_map(deliveries_of)
}

fn events(state: &State) -> impl Iterator<Item = Event> {
    let entries = state.consumers().flat_map(|consumer| {
        deliveries(state).map(move |delivery| Event::Entered { consumer, delivery, at: None })
    });
    let ends = (1..state.next_task().0).map(TaskId).flat_map(|task| {
        [Outcome::Ok, threw(IllegalStateException)].map(|outcome| Event::Returned {
            task,
            outcome,
            at: None,
        })
    });
    entries.chain(ends).filter(|event| state.admits_event(event).is_ok())
}
