//! The rules that depend on a provider's having a feature.

use super::*;
use crate::coverage::Feature;
use jms_specs::Area;

/// What JMS 2.0 added. A provider of that version may leave none of it out.
const SINCE_2_0: [Feature; 11] = [
    Feature::Context,
    Feature::DefaultSession,
    Feature::ModeOnly,
    Feature::DurableConsumer,
    Feature::Shared,
    Feature::DeliveryDelay,
    Feature::AsyncSend,
    Feature::BodyOnly,
    Feature::ReceiveBody,
    Feature::GetBody,
    Feature::IsBodyAssignableTo,
];

/// API-001, if a provider shows by a call that needs this feature that it has what JMS 2.0 added.
pub(super) fn shown(needed: Option<Feature>) -> Rules {
    when(needed.is_some_and(|it| SINCE_2_0.contains(&it)), API_001)
}

/// The rules that cannot be tested without the feature.
pub(crate) fn rules_about(feature: Feature) -> Rules {
    match feature {
        Feature::AdministeredId => CONN_015.into(),
        Feature::QueueApi => SESS_016 | CONN_022,
        Feature::Getter => API_004 | API_005 | PROP_013,
        Feature::Requestor => TEMP_009.into(),
        Feature::ProducerStamp => CTX_015.into(),
        Feature::TopicApi => SESS_017.into(),
        Feature::Context => Area::CTX.rules(),
        Feature::Xa => Area::XA.rules(),
        Feature::Stranger => CONN_020.into(),
        Feature::DefaultSession | Feature::ModeOnly => SESS_002.into(),
        Feature::Transacted => Area::TX.rules(),
        Feature::Topic => Area::TOPIC.rules() | Area::DUR.rules() | Area::SHARED.rules(),
        Feature::Selector => Area::SEL.rules(),
        Feature::Durable => Area::DUR.rules(),
        Feature::Shared => Area::SHARED.rules(),
        Feature::TemporaryQueue | Feature::TemporaryTopic => Area::TEMP.rules() | SESS_015,
        Feature::Browser => Area::BROWSE.rules(),
        Feature::Listener => Area::LISTEN.rules(),
        Feature::DeliveryDelay => Area::DELAY.rules() | BROWSE_005,
        Feature::AsyncSend => Area::ASYNC.rules() | CTX_010,
        Feature::BodyOnly => CTX_009.into(),
        Feature::ReceiveBody => CTX_011 | CTX_012 | CTX_013,
        Feature::GetBody => BODY_017 | BODY_019,
        Feature::IsBodyAssignableTo => BODY_018.into(),
        _ => Rules::empty(),
    }
}
