//! Generates a trace while it runs: each intent resolves against the model's state.

mod accesses;
mod asides;
mod callbacks;
mod consumers;
mod contents;
mod failures;
mod floods;
mod flourishes;
mod getters;
mod guide;
mod listeners;
pub mod loads;
mod messages;
mod mutation;
mod objects;
mod plan;
mod refusals;
mod scoped;
mod selectors;
mod subscriptions;
mod temporaries;
mod timing;
mod traffic;
mod upsets;
mod work;

pub use floods::Flood;
pub use guide::Guide;
pub use loads::{Wish, draw_load};
pub use mutation::opening_of;
pub use plan::Plan;

use crate::run::{Crashes, Patience, Recording, Run, Testbed};
use jms_model::coverage::Features;
use jms_model::vocabulary::*;
use jms_model::{Misuse, State};
use jms_specs::Version;
use plan::{Dice, Mix, Operation, Source, Theme};
use selectors::Selection;
use upsets::Seam;

/// Most traces keep clear of every known trigger, so that whatever fails in them is new. One in
/// this many does not, since defects also hide beside the known ones.
const FREE_ONE_IN: usize = 4;

struct Generator<'r, 'a> {
    run: &'r mut Run<'a>,
    mix: Mix,
    dice: Dice,
    /// Selectors, and messages on both sides of them.
    selection: Option<Selection>,
    hurried: bool,
    left_out: Features,
}

impl Plan {
    /// Carries the plan out and drains, on a provider that takes no time.
    pub fn rehearse(&self, stage: &Testbed, known: &[Features]) -> Recording {
        stage.record_with_crashes(Patience::Normal, Crashes::kills(self.crashes), |mut run| {
            self.clone().carry_out(&mut run, known, || false);
            run.drain();
            run
        })
    }

    /// Carries the plan out. `known` holds the triggers of the known defects.
    /// Once it `is_late`, the remaining intents are left out.
    pub fn carry_out(self, run: &mut Run, known: &[Features], is_late: impl Fn() -> bool) {
        let Self { mix, opening, intents, mut dice, crashes, backlog, flood, hurried, left_out } =
            self;
        run.leave_out(left_out);
        if !dice.one_in(FREE_ONE_IN) {
            run.avoid(known);
        }
        let mix = mix.fitted_to(run);
        let selection = mix
            .themes
            .contains(Theme::Selectors)
            .then(|| scoped::draw_selection(&mut dice, left_out));
        let mut generator = Generator { run, mix, dice, selection, hurried, left_out };
        generator.pile_up(backlog);
        if let Some(flood) = flood {
            generator.flood(flood);
        }
        generator.open_with(opening);

        let (mut intents, parts) = (intents.into_iter(), crashes + 1);
        for part in 0..parts {
            let share = intents.len().div_ceil(parts - part);
            for (operation, dice) in intents.by_ref().take(share) {
                if generator.run.is_over() {
                    return;
                }
                if is_late() {
                    continue;
                }
                generator.dice = dice;
                generator.resolve(operation);
                generator.attend_to_events();
                generator.run.close_broken();
            }
            if part < crashes {
                // The last is a kill, which is what saved traces share.
                generator.crash(part + 1 < crashes);
            }
        }
        // No intent found anything to work on.
        if generator.state().connections().next().is_none() {
            generator.receive();
        }
    }
}

impl Mix {
    /// The mix without what the provider's version, or the mix's own API, rules out.
    fn fitted_to(mut self, run: &Run) -> Self {
        let old = run.context().jms() < Version::V2_0;
        let (connection, administered, fragile) = (ConnectionId(1), false, false);
        let connect = Call::Connect { connection, administered, api: self.api, fragile };
        if (old && self.api == Api::Simplified) || run.avoids(&connect) {
            self.api = Api::Classic;
        }
        for source in &mut self.sources {
            *source = match (*source, self.api) {
                (_, Api::Queue) => Source::Queue,
                (Source::Queue, Api::Topic) => Source::NonDurable,
                (source, _) => source,
            };
        }
        if old {
            self.unshare();
        }
        self
    }

    /// Unshared subscriptions for a provider that has no others, so that the trace tests something.
    fn unshare(&mut self) {
        for source in &mut self.sources {
            *source = match *source {
                Source::Shared => Source::NonDurable,
                Source::SharedDurable => Source::Durable,
                source => source,
            };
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
            Operation::ReceiveInVain => self.receive_in_vain(),
            Operation::Acknowledge => self.acknowledge(),
            Operation::Recover => self.recover(),
            Operation::Commit => self.commit(),
            Operation::Rollback => self.roll_back(),
            Operation::Work => self.work(),
            Operation::Flood => self.any_flood(),
            Operation::Start => self.switch(true),
            Operation::Stop => self.switch(false),
            Operation::OpenProducer => self.new_producer().map(drop),
            Operation::OpenConsumer => self.new_consumer().map(drop),
            Operation::Reopen => self.reopen(),
            Operation::Compete => self.compete(),
            Operation::CloseProducer => self.close(ObjectKind::Producer),
            Operation::CloseConsumer => self.close(ObjectKind::Consumer),
            Operation::CloseSession => self.close(ObjectKind::Session),
            Operation::CloseConnection => self.close(ObjectKind::Connection),
            Operation::Unsubscribe => self.unsubscribe(),
            Operation::Resubscribe => self.resubscribe(),
            Operation::Handle => self.handle(),
            Operation::GetMode => self.get_mode(),
            Operation::Get => self.get(),
            Operation::Misidentify => self.misidentify(),
            Operation::Misuse => self.misuse(),
            Operation::UseClosed => self.use_closed(),
            Operation::UseApi => self.use_api(),
            Operation::Select => self.select(),
            Operation::Misselect => self.misselect(),
            Operation::SendLocally => self.send_locally(),
            Operation::Configure => self.configure(),
            Operation::Compose => self.compose(),
            Operation::Dissect => self.dissect(),
            Operation::Prioritise => self.prioritise(),
            Operation::Expire => self.expire(),
            Operation::Delay => self.delay(),
            Operation::Request => self.request(),
            Operation::UseTemporary => self.use_temporary(),
            Operation::Browse => self.browse(),
            Operation::Listen => self.listen(),
            Operation::Unlisten => self.unlisten(),
            Operation::Block => self.block(),
            Operation::SendAsynchronously => self.send_asynchronously(),
            Operation::Cut => self.cut(),
            Operation::Conclude => self.conclude_branch(),
        }
    }

    fn open_with(&mut self, calls: Vec<Call>) {
        for call in calls {
            self.call(call);
        }
        // The calls may have ended in the midst of something.
        for (branch, session, _) in self.state().branches().collect::<Vec<_>>() {
            let rollback = Call::Xa { session, action: XaAction::Rollback, branch };
            if self.run.admits(&Call::Pause { wait: 0 }).is_err() {
                self.run.perform(rollback);
            }
        }
        self.attend_to_events();
        self.run.close_broken();
    }

    fn has(&self, theme: Theme) -> bool {
        self.mix.themes.contains(theme)
    }

    fn has_jms2(&self) -> bool {
        self.run.context().jms() >= Version::V2_0
    }

    fn state(&self) -> &State {
        self.run.state()
    }

    fn call(&mut self, mut call: Call) -> Option<()> {
        if let Call::Send(sending) = &mut call {
            scoped::trim(sending, self.left_out);
        }
        let works = matches!(
            call,
            Call::Send(_) | Call::Browse { .. } | Call::Receive { .. } | Call::ReceiveNoWait { .. }
        );
        if self.has(Theme::Xa)
            && works
            && matches!(self.run.admits(&call), Err(Misuse::Undefined(_)))
        {
            let Some(Object::Session(session)) = self.state().parent(call.subject()?) else {
                return None;
            };
            self.run.enlist(session);
        }
        self.run.admits(&call).ok()?;
        let call = self.now_and_then_flourished(call);
        // A second close may wait for the listener that made the first.
        let is_repeated = matches!(call, Call::Close { object } if self.state().is_closed(object));
        if self.run.avoids(&call) || (is_repeated && self.state().holders().next().is_some()) {
            return None;
        }
        self.run.look_before(&call);
        let seam = Seam::after(&call);
        self.run.perform(call).then_some(())?;
        seam.into_iter().for_each(|it| self.now_and_then_digress(it));
        Some(())
    }

    /// Makes a call that may have to wait for listeners or callbacks, and sees it through.
    fn call_blocking(&mut self, call: Call) -> Option<()> {
        let mut busy = Vec::new();
        if let Call::Close { object } = call {
            self.run.end_branches(object);
            busy = self.open(self.state().consumers());
            busy.retain(|&consumer| self.state().has_backlog(consumer));
        }
        let called = self.call(self.run.unblocking(call));
        self.attend_to_events();
        // Only a consumer that closed on waiting messages can show that it still has them.
        for consumer in busy {
            if self.state().is_closed(consumer) && self.dice.one_in(3) {
                self.call(Call::ReceiveNoWait { consumer });
            }
        }
        called
    }

    /// Whether the session is open and not given over to its listeners.
    fn is_usable(&self, session: SessionId) -> bool {
        self.state().is_open(session) && self.run.admits(&Call::GetMode { session }).is_ok()
    }

    fn connection_of(&self, object: impl Into<Object>) -> ConnectionId {
        self.state().root_of(object.into())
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

#[cfg(test)]
mod tests;
