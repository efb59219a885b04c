//! Generates a trace while it runs: each intent resolves against the model's state.

mod accesses;
mod contents;
mod objects;
mod plan;
mod refusals;
mod selectors;
mod steering;
mod traffic;

pub use plan::Plan;
pub use steering::Move;

use crate::run::Run;
use jms_model::relation::State;
use jms_model::vocabulary::*;
use plan::{Dice, Mix, Operation};

struct Generator<'r, 'a> {
    run: &'r mut Run<'a>,
    mix: &'r Mix,
    dice: Dice,
    avoided: Vec<Move>,
}

impl Plan {
    /// Carries the plan out. Each list in `known` holds moves that a known finding needs.
    pub fn carry_out(&self, run: &mut Run, known: &[Vec<Move>]) {
        let avoided = steering::avoid(known, self.steering);
        let mut generator = Generator { run, mix: &self.mix, dice: Dice::default(), avoided };
        for &(operation, dice) in &self.intents {
            if generator.run.is_over() {
                return;
            }
            generator.dice = dice;
            generator.resolve(operation);
        }
        // No intent found anything to work on.
        if generator.state().connections().next().is_none() {
            generator.receive();
        }
    }
}

impl Generator<'_, '_> {
    /// Like every step of an operation, this gives `None` if it could not be done.
    fn resolve(&mut self, operation: Operation) -> Option<()> {
        match operation {
            Operation::Send => self.send(),
            Operation::Receive => self.receive(),
            Operation::ReceiveNoWait => self.receive_no_wait(),
            Operation::Listen => self.listen(),
            Operation::Acknowledge => self.acknowledge(),
            Operation::Recover => self.recover(),
            Operation::Commit => self.end_transaction(|session| Call::Commit { session }),
            Operation::Rollback => self.end_transaction(|session| Call::Rollback { session }),
            Operation::Start => self.switch(true),
            Operation::Stop => self.switch(false),
            Operation::OpenProducer => self.new_producer().map(drop),
            Operation::OpenConsumer => self.new_consumer().map(drop),
            Operation::Reopen => self.reopen(),
            Operation::CloseProducer => self.close(ObjectKind::Producer),
            Operation::CloseConsumer => self.close(ObjectKind::Consumer),
            Operation::CloseSession => self.close(ObjectKind::Session),
            Operation::CloseConnection => self.close(ObjectKind::Connection),
            Operation::Unsubscribe => self.unsubscribe(),
            Operation::Handle => self.handle(),
            Operation::GetMode => self.get_mode(),
            Operation::Misidentify => self.misidentify(),
            Operation::Misuse => self.misuse(),
            Operation::UseClosed => self.use_closed(),
        }
    }

    fn state(&self) -> &State {
        self.run.state()
    }

    fn call(&mut self, call: Call) -> Option<()> {
        self.run.admits(&call).ok()?;
        let avoided = self.avoided.contains(&Move::of(&call, self.state()));
        (!avoided && self.run.perform(call)).then_some(())
    }

    fn open<T: Copy + Into<Object>>(&self, objects: impl Iterator<Item = T>) -> Vec<T> {
        objects.filter(|&object| self.state().is_open(object)).collect()
    }

    /// One of the items, and nearly always one that is apt if any is.
    fn prefer<T: Copy>(&mut self, items: &[T], apt: impl Fn(&State, T) -> bool) -> Option<T> {
        let apt: Vec<T> = items.iter().copied().filter(|&item| apt(self.state(), item)).collect();
        let any = apt.is_empty() || self.dice.one_in(8);
        self.dice.pick(if any { items } else { &apt })
    }
}
