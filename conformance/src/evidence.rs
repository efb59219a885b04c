//! A breach, with the steps that led to it.

use crate::cause::Cause;
use crate::run::{Crashes, Recording};
use jms_model::coverage::{Features, Observer, features};
use jms_model::load::Load;
use jms_model::vocabulary::*;
use jms_model::{Assumption, Breach, Certainty, Reproduction, Step, Symptom, Trace};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug)]
pub struct Evidence {
    /// They end with the step that breaks the rule.
    pub steps: Vec<Step>,
    /// The later steps in which a message that was given up came after all.
    pub sequel: Vec<Step>,
    pub follow_ups: Vec<usize>,
    pub breach: Breach,
    /// Where the provider's threads were, if a call hung.
    pub threads: Option<String>,
    /// The load in which it came, with its features. The steps are then cut out of its history.
    pub load: Option<(Load, Features)>,
    /// Its steps leave a doubt, which a second run has settled.
    pub came_again: bool,
}

/// Those that a replay has.
pub fn crashes_in(trace: &Trace) -> Crashes {
    match &trace.load {
        Some(load) => Crashes::among(&load.failing_call()),
        None => Crashes::among(trace.steps.iter().map(|it| &it.call)),
    }
}

/// Whether it can be replayed beside other traces, and not slow them.
pub fn is_quick(trace: &Trace) -> bool {
    trace.load.is_none() && crashes_in(trace).count == 0
}

/// Each failure in a load's history as a recording of its own, with how often it came.
fn cut_out_of(whole: &Recording) -> impl Iterator<Item = (Recording, u64)> {
    let failures = whole.loaded.iter().flat_map(|it| &it.review.failures);
    failures.filter_map(|(trace, times)| {
        Some((Recording { threads: whole.threads.clone(), ..Recording::of(trace)? }, *times))
    })
}

pub fn features_of_each(steps: &[Step]) -> Vec<Features> {
    let mut observer = Observer::default();
    steps.iter().map(|step| observer.observe(step)).collect()
}

impl Evidence {
    pub fn new(recording: &Recording, breach: &Breach) -> Self {
        let is_last = breach.step == recording.judgement.steps;
        let sequel = breach.came_in.map_or(&[][..], |step| &recording.steps[breach.step..step]);
        Self {
            sequel: sequel.to_vec(),
            threads: recording.threads.clone().filter(|_| is_last),
            ..Self::ending_in(&recording.steps, &recording.follow_ups, breach)
        }
    }

    /// The steps up to the breach, and nothing that came later.
    pub fn ending_in(steps: &[Step], follow_ups: &[usize], breach: &Breach) -> Self {
        Self {
            came_again: false,
            steps: steps[..breach.step].to_vec(),
            sequel: Vec::new(),
            follow_ups: follow_ups.iter().copied().filter(|&index| index < breach.step).collect(),
            breach: breach.clone(),
            threads: None,
            load: None,
        }
    }

    fn within(self, whole: &Recording) -> Self {
        Self { load: whole.loaded.as_ref().map(|it| (it.load.clone(), it.features)), ..self }
    }

    /// The first of each kind of failure in the recording, with how often that kind came.
    pub fn all_in(whole: &Recording) -> Vec<(Self, u64)> {
        let mut all = Self::among_steps(whole);
        for (recording, times) in cut_out_of(whole) {
            for (evidence, _) in Self::among_steps(&recording) {
                let kind =
                    |it: &Self| (it.breach.symptom.key(), it.breach.severity, it.is_proven());
                match all.iter_mut().find(|(it, _)| kind(it) == kind(&evidence)) {
                    Some((first, count)) => {
                        *count += times;
                        if evidence.steps.len() < first.steps.len() {
                            *first = evidence;
                        }
                    }
                    None => all.push((evidence, times)),
                }
            }
        }
        all.into_iter().map(|(it, times)| (it.within(whole), times)).collect()
    }

    fn among_steps(recording: &Recording) -> Vec<(Self, u64)> {
        if recording.judgement.breaches.is_empty() {
            return Vec::new();
        }
        let each = features_of_each(&recording.steps);
        let sends = recording.steps.iter().zip(&each).filter_map(|(step, &features)| {
            let Call::Send(sending) = step.call.innermost() else { return None };
            Some((sending.message, features))
        });
        let sends: HashMap<_, _> = sends.collect();
        let (mut places, mut kinds) = (HashMap::new(), Vec::new());
        for breach in &recording.judgement.breaches {
            let sent = breach.message.and_then(|it| sends.get(&it)).copied().unwrap_or_default();
            let is_proven = breach.certainty == Certainty::Proven;
            let kind = (Cause::of(breach, each[breach.step - 1] | sent), breach.rule, is_proven);
            let place = *places.entry(kind).or_insert_with(|| {
                kinds.push((Self::new(recording, breach), 0));
                kinds.len() - 1
            });
            kinds[place].1 += 1;
        }
        kinds
    }

    /// The recording's first failure that resembles the breach.
    pub fn like(breach: &Breach, whole: &Recording) -> Option<Self> {
        let first_in = |recording: &Recording| {
            let is_like = |it: &&Breach| it.resembles(breach) && it.certainty != Certainty::Overdue;
            Some(Self::new(recording, recording.judgement.breaches.iter().find(is_like)?))
        };
        let found = first_in(whole).or_else(|| cut_out_of(whole).find_map(|it| first_in(&it.0)));
        Some(found?.within(whole))
    }

    pub fn has_crash(&self) -> bool {
        let failure = self.load.as_ref().and_then(|it| it.0.failing_call());
        self.steps.iter().map(|it| &it.call).chain(&failure).any(Call::restarts_broker)
    }

    /// Whether both lack only a second run, and each is that of the other.
    pub fn is_repeat_of(&self, other: &Self) -> bool {
        let calls = |it: &Self| Vec::from_iter(it.asked().map(|it| it.1.call.waiting(|_| 0)));
        [self, other].iter().all(|it| it.breach.certainty == Certainty::IfRepeated)
            && !self.may_be_accident()
            && calls(self) == calls(other)
    }

    /// Whether a bad network would show the same, and among many traces now and then twice.
    pub fn may_be_accident(&self) -> bool {
        matches!(self.breach.symptom, Symptom::BrokeConnection { .. })
    }

    pub fn confirm(&mut self) {
        self.came_again |= !self.is_proven();
        self.breach.certainty = Certainty::Proven;
    }

    /// The replay that confirmed it counts if no later one failed, or its saved trace would prove nothing.
    pub fn with_its_confirmation(&self, replays: Option<Reproduction>) -> Option<Reproduction> {
        match replays.unwrap_or_default() {
            Reproduction { times: 0, of } if self.came_again => {
                Some(Reproduction { times: 1, of: of + 1 })
            }
            _ => replays,
        }
    }

    pub fn is_proven(&self) -> bool {
        self.breach.certainty == Certainty::Proven
    }

    pub fn selectors(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.call.selector())
    }

    /// Whether it is a loss, a stall or a hang, which only a wait to a deadline proves.
    pub fn rests_on_wait(&self) -> bool {
        !self
            .breach
            .assumptions
            .is_disjoint(Assumption::LossDeadline | Assumption::DeliveryDeadline)
    }

    /// The first step to give a time to live that can run out before the failure.
    pub fn first_to_expire(&self) -> Option<usize> {
        let span: u64 = self.steps.iter().filter_map(|it| it.took).sum();
        self.steps.iter().position(|step| match step.call {
            Call::Send(Sending { time_to_live: Some(life), .. })
            | Call::Configure { set: Setting::TimeToLive(life), .. } => (1..=span).contains(&life),
            _ => false,
        })
    }

    /// The steps that were asked for, as against those that confirmed a suspicion.
    pub fn asked(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(|(index, _)| !self.follow_ups.contains(index))
    }

    /// All that a reader, or the judge, needs to see.
    pub fn into_trace(self, trace_of: impl FnOnce(Vec<Step>) -> Trace) -> Trace {
        let mut trace = trace_of([self.steps, self.sequel].concat());
        if let Some((load, _)) = self.load {
            // Its threads went on until a call told them of the failure, and were judged so.
            trace.assumptions.reconnects |= load.failure.is_some();
            trace.load = Some(load);
        }
        trace
    }

    fn features_of_load(&self) -> Features {
        self.load.as_ref().map(|it| it.1).unwrap_or_default()
    }

    /// The failure with every feature of its trace. Those of a minimal trace are its trigger.
    pub fn in_whole(&self) -> Cause {
        Cause::of(&self.breach, features(&self.steps) | self.features_of_load())
    }

    /// The failure with the features of the steps that touch it.
    pub fn in_reach(&self) -> Cause {
        let touching = features_touching(&self.steps, self.breach.message);
        Cause::of(&self.breach, touching | self.features_of_load())
    }
}

/// The features of the steps on the connections that made the last call or sent the message, and
/// on those that share a destination with them. A step on no connection touches all.
pub fn features_touching(steps: &[Step], message: Option<MessageId>) -> Features {
    let mut owners = HashMap::new();
    let mut owner_of = |step: &Step| {
        let owner = match (step.call.innermost(), step.call.subject()) {
            (&Call::Connect { connection, .. }, _) | (_, Some(Object::Connection(connection))) => {
                connection
            }
            (_, subject) => *owners.get(&subject?)?,
        };
        owners.extend(step.call.creates().map(|created| (created, owner)));
        Some(owner)
    };
    let owned: Vec<_> = steps.iter().map(|step| (step, owner_of(step))).collect();
    let Some(&(_, Some(last))) = owned.last() else { return features(steps) };
    let sends_it = |step: &Step| matches!(step.call.innermost(), Call::Send(sending) if Some(sending.message) == message);
    let sender = owned.iter().find(|(step, _)| sends_it(step)).and_then(|(_, owner)| *owner);
    let mut near: BTreeSet<_> = [Some(last), sender].into();
    let used = owned.iter().filter(|(_, owner)| near.contains(owner));
    let used: BTreeSet<_> = used.flat_map(|(step, _)| step.call.destinations()).collect();
    // Identifiers and subscription names are shared by all connections.
    let shares = |step: &Step| {
        matches!(step.call, Call::SetClientId { .. } | Call::Xa { .. })
            || step.call.destinations().any(|it| used.contains(&it))
    };
    near.extend(owned.iter().filter(|(step, _)| shares(step)).map(|(_, owner)| *owner));
    let touches = |owner: &Option<_>| owner.is_none() || near.contains(owner);
    let each = owned.iter().zip(features_of_each(steps));
    each.filter(|((_, owner), _)| touches(owner)).map(|(_, features)| features).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case(None)]
    #[case(Some(Reproduction { times: 0, of: 3 }))]
    #[case(Some(Reproduction { times: 2, of: 3 }))]
    fn a_confirmed_failure_stays_proven_in_its_saved_trace(#[case] replays: Option<Reproduction>) {
        let trace = "steps = [
          { call = 'connect', connection = 'conn1', outcome = 'ok' },
          { call = 'start', connection = 'conn1', outcome = { threw = { class = 'JMSException', text = '' } } },
        ]";
        let mut trace: Trace = trace.parse().unwrap();
        let evidence_in = |trace: &Trace| {
            let recording = Recording::of(trace).unwrap();
            Evidence::new(&recording, &recording.judgement.breaches[0])
        };
        let mut evidence = evidence_in(&trace);
        assert!(!evidence.is_proven());
        evidence.confirm();
        trace.reproduced = evidence.with_its_confirmation(replays);
        assert!(evidence_in(&trace).is_proven());
    }
}
