//! Calls that were not carried out (sections 2.5 and 11.1, L-15).

use super::*;
use crate::feature::Feature;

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
            Call::Xa { action: XaAction::Join, .. } => F::XaJoin,
            Call::Xa { action: XaAction::Fail, .. } => F::XaFail,
            Call::Xa { action: XaAction::Forget, .. } => F::XaForget,
            Call::Connect { api: Api::Xa, .. } | Call::Xa { .. } | Call::XaRecover { .. } => F::Xa,
            Call::ConnectAsStranger {} | Call::ConnectOnlyAsStranger { .. } => F::Stranger,
            Call::Request { .. } => F::Requestor,
            Call::PassInvalid { .. } => F::InvalidArgument,
            Call::Get { attribute: Attribute::CompletionListener, .. } => F::AsyncSend,
            Call::Get { .. } => F::Getter,
            Call::CreateStamp { .. } => F::ProducerStamp,
            Call::SetClientId { .. } => F::ClientId,
            Call::CreateSession { connection, .. } if self[connection].api == Api::Simplified => {
                F::Context
            }
            Call::CreateSession { mode: None, .. } => F::DefaultSession,
            Call::CreateSession { mode_only: true, .. } => F::ModeOnly,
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

impl Turn<'_> {
    pub(super) fn not_made(&mut self) {
        let call = self.call.innermost();
        match self.outcome {
            Outcome::Lacking(_) if self.context.applies(API_001) => {
                let feature = self.state.feature_needed_by(call);
                let symptom =
                    feature.map_or(Symptom::MissingCall { call: call.label() }, Symptom::Missing);
                self.report(Deviation::new(API_001, symptom, Allowed::Support));
            }
            // A refused commit may have rolled back, but what was not created is simply not there.
            Outcome::Refused(_) => {
                let creates = call.creates().is_some()
                    || matches!(call, Call::CreateTemporary { .. } | Call::Access { .. });
                self.end_trace_if(!creates);
            }
            _ => {}
        }
    }
}
