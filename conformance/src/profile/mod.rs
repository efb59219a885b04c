//! How a provider uses the latitude that the specification leaves it. Nothing here is judged.

mod client;
mod questions;

use crate::run::Bench;
use client::Client;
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

impl Behaviour {
    pub(crate) fn answer_in_words(&self) -> &str {
        self.answer.as_deref().unwrap_or("not measured")
    }
}

/// Asks every question, each in a lane of its own.
pub(crate) fn measure(bench: &Bench) -> Vec<Behaviour> {
    let ask = |it: &Question| Behaviour {
        id: it.id.to_owned(),
        question: it.question.to_owned(),
        answer: bench.with_bare_lane(|lane| {
            (it.measure)(&mut Client::new(lane, bench.context().assumptions()))
        }),
    };
    if !bench.is_shared {
        return QUESTIONS.iter().map(ask).collect();
    }
    std::thread::scope(|scope| {
        let asked: Vec<_> = QUESTIONS.iter().map(|it| scope.spawn(move || ask(it))).collect();
        let answered = asked.into_iter().map(|it| it.join());
        answered.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
