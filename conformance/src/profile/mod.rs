//! How a provider uses the latitude that the specification leaves it. Nothing here is judged.

mod client;
mod questions;

use crate::Scope;
use crate::run::Testbed;
use client::Client;
use jms_model::coverage::{Feature, Features};
use questions::{QUESTIONS, Question};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One thing that the specification leaves to the provider, as it was measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Behaviour {
    pub id: String,
    pub question: String,
    /// Absent if the provider refused a call that the measurement needs.
    pub answer: Option<String>,
}

/// What an application must use for the question's answer to matter to it.
fn needs(id: &str) -> Features {
    use Feature::*;
    match id {
        "priority" => Priority.into(),
        "delivery_modes" => NonPersistent.into(),
        "prefetch" => RivalConsumers.into(),
        "receive_no_wait" => ReceiveNoWait.into(),
        "redelivery_delay" | "redelivery_order" | "redelivery_limit" => Transacted | Rollback,
        "non_durable_recovery" => Topic | ClientAck,
        "late_subscriber" => Topic | Transacted,
        "expiry" => TimeToLive.into(),
        "browsing_unacknowledged" | "browsing_stopped" => Browser.into(),
        "identifier_hint" => DisableId.into(),
        "stop_from_listener" => Listener | Stop,
        "unknown_subscription" => Durable | Unsubscribe,
        _ => Features::empty(),
    }
}

impl Behaviour {
    pub(crate) fn needs(&self) -> Features {
        needs(&self.id)
    }

    pub(crate) fn answer_in_words(&self) -> &str {
        self.answer.as_deref().unwrap_or("not measured")
    }
}

/// Asks every question in scope, each in a lane of its own.
pub(crate) fn measure(testbed: &Testbed, scope: &Scope) -> Vec<Behaviour> {
    let questions = QUESTIONS.iter().filter(|it| scope.admits(needs(it.id)));
    let ask = |it: &Question| Behaviour {
        id: it.id.to_owned(),
        question: it.question.to_owned(),
        answer: testbed.with_bare_lane(|lane| {
            (it.measure)(&mut Client::new(lane, testbed.context().assumptions()))
        }),
    };
    if !testbed.is_shared {
        return questions.map(ask).collect();
    }
    std::thread::scope(|scope| {
        let asked: Vec<_> = questions.map(|it| scope.spawn(move || ask(it))).collect();
        let answered = asked.into_iter().map(|it| it.join());
        answered.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
