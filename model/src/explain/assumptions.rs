//! The settings under `[assumptions]` without which a deviation might be none.

use crate::Assumption::{self, *};
use crate::spec::{Allowed, Certainty, Deviation, JmsHeader, OVERRIDABLE, Scene, Symptom::*};
use crate::vocabulary::{Call, ExceptionClass, MessageId, Outcome};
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
    let is_timed = |id: MessageId| state[id].expiry().or(state[id].delivery_time()).is_some();
    // The body that was given or refused may have been that of an older message.
    let is_bare_body = matches!(scene.call, Call::ReceiveBody { .. })
        && (matches!(scene.outcome, Outcome::Body(_))
            || scene.thrown() == Some(ExceptionClass::MessageFormatException));
    let own = match deviation.symptom {
        NotDelivered | NotRedelivered | SelectorWithheld => {
            let consumer = deviation.consumer.map(|it| &state[it]);
            let holds = consumer.is_some_and(|it| !state[it.session].in_hand.is_empty());
            let selects = has_rival || consumer.is_some_and(|it| it.filter.is_some());
            // A commit in doubt counts as made if its receipts stay away.
            let was_in_doubt = deviation.rule == Rule::TX_003
                && deviation.message.is_some_and(|it| state.is_broken(state[it].session));
            let was_undone = was_in_doubt || copy.is_some_and(|it| it.seen || it.undone > 0);
            LossDeadline
                | KeepsMessages
                | unhoarded
                | only_if(selects || deviation.symptom == SelectorWithheld, SelectorDepth)
                | only_if(was_undone, RedeliveryLimit)
                | only_if(holds, UnacknowledgedLimit)
                | only_if(subscribed && copy.is_some_and(|it| !it.seen), PromptSubscriptions)
                | only_if(deviation.message.is_some_and(is_timed), ClockTolerance)
        }
        NotBrowsed => {
            let is_timed = matches!(deviation.allowed, Allowed::Listed(it) if is_timed(it));
            LossDeadline | KeepsMessages | SelectorDepth | only_if(is_timed, ClockTolerance)
        }
        DeliveredLate => DeliveryDeadline | unhoarded,
        NotReturned { .. }
        | NoCallback
        | NoNotice
        | ClientIdHeld
        | SubscriptionHeld
        | BrowsedAcknowledged => LossDeadline.into(),
        Threw { .. } => only_if(deviation.certainty != Certainty::IfRepeated, LossDeadline),
        NotRefused { .. } | WrongException { .. } => {
            only_if(deviation.rule == Rule::TEMP_005 && deviation.message.is_some(), LossDeadline)
        }
        OlderThanSubscription => PromptSubscriptions.into(),
        AcknowledgedRepeated | HeldRepeated => {
            // A selector that is spelt another way may have made a new subscription.
            let may_be_new = id.is_some_and(|(store, _)| {
                store.is_durable() && state[store].definition.filter.is_some()
            });
            let may_be_older = may_be_new || copy.is_some_and(|it| it.body_refused);
            only_if(subscribed && may_be_older, PromptSubscriptions)
        }
        Reordered => only_if(
            matches!(deviation.allowed, Allowed::Before(a, b) if is_timed(a) || is_timed(b)),
            ClockTolerance,
        ),
        WrongSettings => KeepsHeaders.into(),
        HeaderChanged(header) | HeaderWrong(header) => {
            let timed = matches!(
                header,
                JmsHeader::Timestamp | JmsHeader::Expiration | JmsHeader::DeliveryTime
            );
            only_if(OVERRIDABLE.contains(&header), KeepsHeaders) | only_if(timed, ClockTolerance)
        }
        DeliveredEarly | ExpiredDelivered | BrowsedEarly | BrowsedExpired => ClockTolerance.into(),
        LongExpiredDelivered => ExpiryTolerance | ClockTolerance,
        _ => EnumSet::empty(),
    };
    own | only_if(is_bare_body && subscribed, PromptSubscriptions)
}
