//! The settings under `[assumptions]` without which a deviation would be none.

use crate::Assumption::{self, *};
use crate::spec::{Certainty, Deviation, JmsHeader, OVERRIDABLE, Scene, Symptom::*};
use crate::vocabulary::Call;
use enumset::EnumSet;
use jms_specs::Rule;

fn only_if(condition: bool, assumption: Assumption) -> EnumSet<Assumption> {
    if condition { assumption.into() } else { EnumSet::empty() }
}

pub(super) fn behind(scene: &Scene, deviation: &Deviation) -> EnumSet<Assumption> {
    let (state, id) = (scene.state, scene.copy_in(deviation));
    let subscribed = id.is_some_and(|(store, _)| !store.is_queue());
    let copy = id.and_then(|it| state.find_copy(it));
    let has_rival = deviation.consumer.is_some_and(|it| state.has_rival(it));
    let unhoarded = only_if(has_rival && scene.context.assumptions().no_prefetch, NoPrefetch);
    match deviation.symptom {
        NotDelivered | NotRedelivered | SelectorWithheld => {
            let holds =
                deviation.consumer.is_some_and(|it| !state[state[it].session].in_hand.is_empty());
            LossDeadline
                | KeepsMessages
                | unhoarded
                | only_if(deviation.symptom == SelectorWithheld, SelectorDepth)
                | only_if(copy.is_some_and(|it| it.undone > 0), RedeliveryLimit)
                | only_if(holds, UnacknowledgedLimit)
                | only_if(subscribed && copy.is_some_and(|it| !it.seen), PromptSubscriptions)
        }
        DeliveredLate => DeliveryDeadline | unhoarded,
        NotReturned { .. }
        | NoCallback
        | NoNotice
        | ClientIdHeld
        | SubscriptionHeld
        | NotBrowsed
        | BrowsedAcknowledged => LossDeadline.into(),
        Threw { .. } => only_if(deviation.certainty != Certainty::IfRepeated, LossDeadline),
        NotRefused { .. } | WrongException { .. } => {
            only_if(deviation.rule == Rule::TEMP_005 && deviation.message.is_some(), LossDeadline)
        }
        OlderThanSubscription => PromptSubscriptions.into(),
        // The body that was given or refused may have been that of an older message.
        BodyChanged(_) => only_if(
            subscribed && matches!(scene.call, Call::ReceiveBody { .. }),
            PromptSubscriptions,
        ),
        AcknowledgedRepeated | HeldRepeated => {
            only_if(subscribed && copy.is_some_and(|it| it.body_refused), PromptSubscriptions)
        }
        WrongSettings => KeepsHeaders.into(),
        HeaderChanged(header) => only_if(OVERRIDABLE.contains(&header), KeepsHeaders),
        HeaderWrong(header) => {
            let timed = matches!(
                header,
                JmsHeader::Timestamp | JmsHeader::Expiration | JmsHeader::DeliveryTime
            );
            only_if(OVERRIDABLE.contains(&header), KeepsHeaders) | only_if(timed, ClockTolerance)
        }
        DeliveredEarly | ExpiredDelivered | BrowsedEarly | BrowsedExpired => ClockTolerance.into(),
        LongExpiredDelivered => ExpiryTolerance.into(),
        _ => EnumSet::empty(),
    }
}
