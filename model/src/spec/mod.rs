//! What JMS allows: given a state, a call and its outcome, the next state and a [`Verdict`].
//!
//! The relation judges and never predicts. It resolves hidden choices late: a message stays
//! available until some consumer shows it, and one that may be gone is kept as "maybe there".
//!
//! Begin with `core`, which has the four state machines: connection, acknowledgement, transaction
//! and durable subscription. `state/copy.rs` has the stages that a message goes through. Names such
//! as `TX_003` are the rules of `specs/rules.toml`, and `L-31` is a freedom of `specs/latitude.toml`.
//!
//! | Folder, which uses only those above it | Job |
//! |---|---|
//! | `verdict` | What is said of a step |
//! | `message_object` | The methods of one message |
//! | `state` | What the steps so far have established |
//! | `turn` | One call being judged: it must return, it must throw, and what observers are told |
//! | `core` | The four machines, and the routing and closing that they share |
//! | `content` | Headers, bodies and times |
//! | `sending` | Producers and temporary destinations |
//! | `failure` | Cuts, crashes, commits in doubt and XA |
//! | `receiving` | Consumers and browsers: a delivery, its order, and a silence |
//! | `calls` | Which of those judges a call, and calls on what is closed |
//! | `threads` | Listeners, callbacks and calls that block |

mod calls;
mod content;
mod core;
mod failure;
pub mod message_object;
mod receiving;
mod sending;
pub(crate) mod state;
mod threads;
mod turn;
mod verdict;

pub(crate) use content::OVERRIDABLE;
pub(crate) use receiving::is_assignable;
pub use receiving::{AT_ONCE, Expectation, TIMER_TICK};
pub use state::{Context, Phase, State, millis};
pub(crate) use turn::{Effect, Observer, Scene};
pub use verdict::*;

use crate::Step;
use crate::vocabulary::{Call, Outcome};
use turn::Turn;

impl State {
    /// Takes one step, whose call the state must [admit](State::admits).
    pub fn advance(&mut self, context: &Context, step: &Step, outcome: &Outcome) -> Verdict {
        self.advance_observed(context, step, outcome, None)
    }

    pub(crate) fn advance_observed<'a>(
        &'a mut self,
        context: &'a Context,
        step: &'a Step,
        outcome: &'a Outcome,
        observer: Option<&'a mut (dyn Observer + 'static)>,
    ) -> Verdict {
        let call = &step.call;
        let took = step.took.unwrap_or(match (call, outcome) {
            (_, Outcome::Nothing) | (Call::Pause { .. }, _) => call.wait(),
            (_, Outcome::Hung) => {
                call.wait().saturating_add(millis(context.assumptions.loss_deadline))
            }
            _ => 0,
        });
        let began = step.at.unwrap_or(self.now);
        self.now = began.saturating_add(took);

        let mut turn = Turn::new(self, context, (call, outcome), began, step.stalled, observer);
        let slow = turn.slow_return();
        turn.judge_step();
        slow.into_iter().for_each(|deviation| turn.report(deviation));
        turn.finish()
    }
}
