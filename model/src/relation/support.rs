//! Calls that were not carried out (sections 2.5 and 11.1, L-15).

use super::provenance::when;
use super::{Allowed, Breach, State, Symptom, Turn};
use crate::coverage::Feature;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::{Area, Rules};

/// What JMS 2.0 added. A provider of that version may leave none of it out.
const SINCE_2_0: [Feature; 10] = [
    Feature::Context,
    Feature::DefaultSession,
    Feature::DurableConsumer,
    Feature::Shared,
    Feature::DeliveryDelay,
    Feature::AsyncSend,
    Feature::BodyOnly,
    Feature::ReceiveBody,
    Feature::GetBody,
    Feature::IsBodyAssignableTo,
];

impl State {
    /// What a provider does not offer if it cannot make this call, unless that is the call alone.
    pub fn feature_needed_by(&self, call: &Call) -> Option<Feature> {
        use {Feature as F, Method as M};
        let call = call.innermost();
        Some(match *call {
            Call::Connect { administered: true, .. } => F::AdministeredId,
            Call::Connect { api: Api::Queue, .. } => F::QueueApi,
            Call::Connect { api: Api::Topic, .. } => F::TopicApi,
            Call::Connect { api: Api::Simplified, .. } => F::Context,
            Call::Connect { api: Api::Xa, .. } | Call::Xa { .. } | Call::XaRecover { .. } => F::Xa,
            Call::ConnectAsStranger {} => F::Stranger,
            Call::SetClientId { .. } => F::ClientId,
            Call::CreateSession { connection, .. } if self[connection].api == Api::Simplified => {
                F::Context
            }
            Call::CreateSession { mode: None, .. } => F::DefaultSession,
            Call::CreateSession { mode: Some(SessionMode::Transacted), .. } => F::Transacted,
            Call::CreateDurable { as_consumer: true, .. }
            | Call::Invoke { method: M::CreateDurableConsumer, .. } => F::DurableConsumer,
            Call::CreateDurable { .. } | Call::Unsubscribe { .. } => F::Durable,
            Call::CreateShared { .. }
            | Call::Invoke {
                method: M::CreateSharedConsumer | M::CreateSharedDurableConsumer,
                ..
            } => F::Shared,
            Call::CreateTemporary { destination, .. } if destination.is_queue() => {
                F::TemporaryQueue
            }
            Call::CreateTemporary { .. } => F::TemporaryTopic,
            Call::CreateBrowser { .. } => F::Browser,
            Call::SetListener { .. } => F::Listener,
            Call::Configure { set: Setting::DeliveryDelay(_), .. }
            | Call::Invoke { method: M::GetDeliveryDelay | M::SetDeliveryDelay, .. } => {
                F::DeliveryDelay
            }
            Call::Send(Sending { callback: Some(_), .. }) => F::AsyncSend,
            Call::Send(Sending { body_only: true, .. }) => F::BodyOnly,
            Call::ReceiveBody { .. } => F::ReceiveBody,
            Call::Access { ref access, .. } => match **access {
                Access::GetBody { .. } => F::GetBody,
                Access::IsBodyAssignableTo { .. } => F::IsBodyAssignableTo,
                Access::GetHeader { header: Header::DeliveryTime }
                | Access::SetHeader { header: Header::DeliveryTime, .. } => F::DeliveryDelay,
                _ => return None,
            },
            _ if call.destinations().any(|it| !it.is_queue()) => F::Topic,
            _ if call.selector().is_some() => F::Selector,
            _ => return None,
        })
    }
}

/// The rules that cannot be tested without the feature.
fn rules_about(feature: Feature) -> Rules {
    match feature {
        Feature::AdministeredId => CONN_015.into(),
        Feature::QueueApi => SESS_016.into(),
        Feature::TopicApi => SESS_017.into(),
        Feature::Context => Area::CTX.rules(),
        Feature::Xa => Area::XA.rules(),
        Feature::Stranger => CONN_020.into(),
        Feature::DefaultSession => SESS_002.into(),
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
        Feature::GetBody => BODY_017.into(),
        Feature::IsBodyAssignableTo => BODY_018.into(),
        _ => Rules::empty(),
    }
}

impl Turn<'_> {
    pub(super) fn not_made(&mut self) {
        let (call, feature) = (self.call.innermost(), self.state.feature_needed_by(self.call));
        self.ruling.unsupported = feature.map(rules_about).unwrap_or_default();
        match self.outcome {
            Outcome::Lacking(_) if self.context.applies(API_001) => {
                let symptom =
                    feature.map_or(Symptom::MissingCall { call: call.label() }, Symptom::Missing);
                self.report(Breach::new(API_001, symptom, Allowed::Support));
            }
            // A refused commit may have rolled back, but what was not created is simply not there.
            Outcome::Refused(_) => {
                let creates = call.creates().is_some()
                    || matches!(call, Call::CreateTemporary { .. } | Call::Access { .. });
                self.ruling.ends_trace |= !creates;
            }
            _ => {}
        }
    }

    pub(super) fn note_support(&mut self) {
        let feature = self.state.feature_needed_by(self.call);
        self.exercise(when(feature.is_some_and(|it| SINCE_2_0.contains(&it)), API_001));
    }
}
