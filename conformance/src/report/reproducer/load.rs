//! The statements that run a finding's load, and look through what it did.

use super::java::{long, string};
use super::script::Script;
use crate::Finding;
use crate::report::listed;
use jms_model::load::{Load, Source, Thread};
use jms_model::vocabulary::*;
use jms_model::{Context, Harm, Judge, Step, Symptom, Trace, millis};
use std::collections::BTreeSet;

/// The senders may go on longer than in a run, since a program starts cold.
const SENDING: u64 = 10_000;

/// The kinds of the `Audit` that would show the finding.
fn kinds(finding: &Finding) -> Option<&'static [&'static str]> {
    let is = |symptom: Symptom| symptom.key() == finding.symptom;
    let last = finding.evidence.steps.get(finding.steps.checked_sub(1)?)?;
    Some(match (finding.harm, last.outcome.as_ref()?) {
        (_, Outcome::Hung) => &["hung"],
        (Harm::Api, Outcome::Threw(_)) => &["threw"],
        (Harm::Loss, _) => &["lost"],
        (Harm::Stall, _) if is(Symptom::DeliveredLate) => &["late"],
        (Harm::Duplicate, _) => &["repeated"],
        (Harm::Order, _) => &["overtook"],
        _ if is(Symptom::RedeliveredUnmarked) => &["unmarked"],
        _ if is(Symptom::WithdrawnDelivered) || is(Symptom::UncommittedDelivered) => &["phantom"],
        _ if is(Symptom::BodyChanged(BodyKind::Text)) => &["damaged"],
        _ => return None,
    })
}

fn worker(thread: &Thread) -> String {
    format!("worker{}", thread.session.0)
}

impl Script<'_> {
    fn declare_worker(
        &mut self,
        thread @ Thread { script, session, opening, first, .. }: &Thread,
        goes_on: bool,
    ) {
        let (name, object) =
            (worker(thread), self.variable(opening.creates().unwrap_or((*session).into())));
        self.say(format!("Workload.Worker {name} = load.new Worker();"));
        let mut fields = vec![("session", self.variable(session))];
        fields.push((if script.is_sender() { "producer" } else { "consumer" }, object));
        if script.reopens > 0 {
            let reopening = self.invocation(opening).map(|it| format!("() -> {}", it.expression));
            fields.extend(reopening.map(|it| ("reopening", it)));
        }
        let flags = [
            ("transacted", script.mode == SessionMode::Transacted),
            ("settles", script.settles()),
            ("nonPersistent", script.non_persistent),
            ("listens", script.listens),
            ("late", script.late),
        ];
        fields.extend(flags.iter().filter(|it| it.1).map(|it| (it.0, "true".to_owned())));
        let numbers = [
            ("first", first * u32::from(script.is_sender())),
            ("sends", script.sends),
            ("size", script.size),
            ("batch", script.batch),
            ("undoEvery", script.undo_every),
            ("undos", script.undos),
            ("reopenEvery", script.reopen_every),
            ("reopens", script.reopens),
            ("failuresLeft", 50 * u32::from(goes_on)),
        ];
        fields.extend(
            numbers
                .iter()
                .filter(|it| it.1 > 0)
                .map(|it| (it.0, it.1.min(i32::MAX as u32).to_string())),
        );
        fields
            .into_iter()
            .for_each(|(field, value)| self.say(format!("{name}.{field} = {value};")));
    }

    fn start_workers(&mut self, threads: &[Thread], halfway: bool) {
        threads.iter().for_each(|it| self.declare_worker(it, halfway && self.reconnects));
        let workers = listed(threads.iter().map(worker));
        self.say(format!("load.start(List.of({workers}), {SENDING}, {halfway});"));
    }

    fn end_workers(&mut self, quiet: u64) {
        let patience = long(millis(self.assumptions().loss_deadline).saturating_mul(2));
        self.say("deadline = Long.MAX_VALUE;");
        self.say(format!("load.await({}, {patience});", long(quiet)));
        self.say(format!("load.stop({patience});"));
    }
}

/// `reconnects` is whether the provider's client does.
pub fn statements(finding: &Finding, load: &Load, reconnects: bool) -> Option<String> {
    let (kinds, threads) = (kinds(finding)?, load.threads());
    let drains = load.drains();
    let connections =
        |threads: &[Thread]| BTreeSet::from_iter(threads.iter().map(|it| it.script.connection));
    let closes = |threads| connections(threads).into_iter().map(Call::close).collect();
    let parts: [Vec<Call>; 4] = [
        Thread::setup(&threads, load.fragile()),
        Vec::from_iter(load.failing_call()),
        closes(&threads),
        Thread::setup(&drains, None),
    ];
    let steps = parts.concat().into_iter().map(|call| Step::new(call, Outcome::Ok)).collect();
    let mut trace = Trace::new(finding.evidence.jms, finding.evidence.assumptions.clone(), steps);
    // With that the model takes the closes in any order.
    trace.assumptions.reconnects = true;
    let context = Context::new(trace.jms, trace.assumptions.clone());
    let (mut script, mut judge) = (Script::new(&trace, false), Judge::new(&context));
    script.reconnects = reconnects;

    let (soon, loss) = (trace.assumptions.delivery_deadline, trace.assumptions.loss_deadline);
    let quiet_if = |kind| millis(if kinds.contains(&kind) { loss } else { soon / 2 });
    let mut steps = trace.steps.iter().enumerate();
    for (part, calls) in parts.iter().enumerate() {
        for (index, step) in steps.by_ref().take(calls.len()) {
            (script.state, script.number) = (judge.state().clone(), index + 1);
            judge.step(step).ok()?;
            // A connection that has failed, or whose call hangs, may not close as it should.
            match step.call {
                Call::Close { object } => {
                    script.begin_step(None);
                    script.say(format!(
                        "endsWithin({}, {}::close);",
                        long(millis(loss)),
                        script.variable(object)
                    ));
                }
                _ => script.lead_up(step, &Outcome::Ok, false),
            }
        }
        script.state = judge.state().clone();
        match part {
            0 => {
                script.say("Workload load = new Workload(unique);");
                script.start_workers(&threads, load.failure.is_some());
            }
            1 => script.end_workers(quiet_if(if drains.is_empty() { "lost" } else { "late" })),
            3 if !drains.is_empty() => {
                script.start_workers(&drains, false);
                script.end_workers(quiet_if("lost"));
            }
            _ => {}
        }
    }
    script.say(format!("Audit audit = new Audit(load, {});", load.failure.is_some()));
    let sources: BTreeSet<Source> =
        threads.iter().chain(&drains).filter_map(Thread::source).collect();
    let named = Vec::from_iter(finding.evidence.steps.iter().flat_map(|it| it.call.destinations()));
    for source in sources.into_iter().filter(|it| named.contains(&it.destination)) {
        let reads = |it: &&Thread| it.source() == Some(source);
        let feeds =
            |it: &&Thread| it.script.is_sender() && it.script.destination == source.destination;
        script.say(format!(
            "audit.source(List.of({}), List.of({}), {}, {});",
            listed(threads.iter().filter(feeds).map(worker)),
            listed(threads.iter().filter(reads).map(worker)),
            drains.iter().find(reads).map_or("null".to_owned(), worker),
            threads.iter().filter(reads).any(|it| it.script.mode == SessionMode::DupsOk),
        ));
    }
    script.say(format!("return audit.shows({});", listed(kinds.iter().map(|it| string(it)))));
    Some(script.finish())
}
