//! How a provider uses the latitude that the specification leaves it. Nothing here is judged.

mod client;
mod probes;

use crate::run::Bench;
use client::Client;
use probes::{PROBES, Probe};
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

/// Runs every probe, each in a lane of its own.
pub(crate) fn measure(bench: &Bench) -> Vec<Behaviour> {
    let ask = |probe: &Probe| Behaviour {
        id: probe.id.to_owned(),
        question: probe.question.to_owned(),
        answer: bench.with_bare_lane(|lane| {
            (probe.measure)(&mut Client::new(lane, bench.context().assumptions()))
        }),
    };
    if bench.has_virtual_clock() {
        return PROBES.iter().map(ask).collect();
    }
    std::thread::scope(|scope| {
        let asked: Vec<_> = PROBES.iter().map(|probe| scope.spawn(move || ask(probe))).collect();
        let answered = asked.into_iter().map(|it| it.join());
        answered.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
