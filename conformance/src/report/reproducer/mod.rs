//! A finding as a Java program that needs nothing but the provider's jars.

mod calls;
mod deliveries;
mod form;
mod getters;
mod java;
mod load;
mod messages;
mod oracle;
mod script;
mod source;
mod verdict;

use super::{Finding, Report, sections};
use crate::evidence::crashes_in;
use form::Form;
use jms_model::vocabulary::{Call, Event, Object, Outcome};
use jms_model::{Context, Judge, Reproduction, Step, millis};
use jms_specs::{Area, Rule, Version};
use oracle::Oracle;
use script::{PassedOver, Script};

/// Java limits the size of a method.
const MOST_STEPS: usize = 500;

/// One try at each pace.
const FEWEST_TRIES: u32 = 3;
/// The threads of a load race, and so does a cut. This is one try at each pace and timing of a cut.
const TRIES_OF_A_RACE: u32 = 12;
const MOST_TRIES: u32 = 60;

/// Enough for a fault that came back this often to be missed in under one run of a hundred.
fn tries(reproduced: Option<Reproduction>) -> u32 {
    let Some(Reproduction { times, of }) = reproduced else { return FEWEST_TRIES };
    let miss = 1.0 - f64::from(times) / f64::from(of.max(times).max(1));
    (FEWEST_TRIES..MOST_TRIES).find(|&tries| miss.powf(tries.into()) < 0.01).unwrap_or(MOST_TRIES)
}

/// A step that took longer than a second was waiting for something, and does so again by itself.
fn intervals(steps: &[Step]) -> Vec<u64> {
    let interval = |(earlier, later): (&Step, &Step)| {
        earlier.at.zip(later.at).map_or(0, |(from, to)| from.abs_diff(to).min(1000))
    };
    steps.iter().take(1).chain(steps).zip(steps).map(interval).collect()
}

fn passed_over(oracle: &Oracle) -> Option<PassedOver> {
    let (finding, last) = (oracle.finding, oracle.last);
    let mut consumers =
        last.call.subject().into_iter().chain(oracle.state().listeners().map(Object::from));
    let (consumer, delivery) = match last.outcome.as_ref()? {
        Outcome::Received(delivery) => (consumers.next()?, Some(delivery)),
        Outcome::Event(event) => match &**event {
            Event::Entered { consumer, delivery, .. } => ((*consumer).into(), Some(delivery)),
            _ => return None,
        },
        // With several listeners, a silence does not say whose it is.
        Outcome::Nothing
            if last.call.subject().is_some() || oracle.state().listeners().count() == 1 =>
        {
            (consumers.next()?, None)
        }
        _ => return None,
    };
    let Object::Consumer(consumer) = consumer else { return None };
    let (message, since) = match delivery {
        Some(delivery) if finding.basis.area() == Area::ORDER => (delivery.message?, 0),
        Some(_) => return None,
        None => (verdict::owed(oracle)?, finding.because.iter().map(|it| it.step).max()?),
    };
    Some(PassedOver { message, consumer, since })
}

/// The statements for the finding's steps.
fn statements(finding: &Finding) -> Option<String> {
    let trace = &finding.evidence;
    let context = Context::new(trace.jms, trace.assumptions.clone());
    let oracle = Oracle::new(finding, &context)?;
    let notifies = |step: &Step| matches!(&step.outcome, Some(Outcome::Event(it)) if matches!(**it, Event::Notified { .. }));
    let notices = trace.steps.iter().any(notifies) || finding.basis == Rule::FAULT_009;
    let mut script = Script::new(trace, notices);
    script.passed_over = passed_over(&oracle);

    // What a last silence lacks may come during the same calls just before it, so they are not made.
    let silence =
        |step: &Step| (step.outcome == Some(Outcome::Nothing)).then(|| step.call.waiting(|_| 0));
    let repeats = oracle
        .steps
        .iter()
        .rev()
        .take_while(|it| silence(it).is_some() && silence(it) == silence(oracle.last));
    let first_repeat = oracle.steps.len() - repeats.count();

    let mut judge = Judge::new(&context);
    for (index, step) in oracle.steps[..oracle.steps.len() - 1].iter().enumerate() {
        (script.state, script.number) = (judge.state().clone(), index + 1);
        judge.step(step).ok()?;
        let at_fault = judge.clone().finish().breaches.iter().any(|it| it.step == index + 1);
        let awaits_notice = finding.basis == Rule::FAULT_009
            && matches!((&step.call, &step.outcome), (Call::Await { .. }, Some(Outcome::Nothing)));
        if index < first_repeat && !awaits_notice {
            script.lead_up(step, step.outcome.as_ref()?, at_fault);
        } else if !at_fault {
            script.lead_up(
                &Call::Pause { wait: step.call.innermost().wait() }.into(),
                &Outcome::Ok,
                false,
            );
        }
    }
    (script.state, script.number) = (oracle.state().clone(), oracle.steps.len());
    script.decide(&oracle)?;
    Some(script.finish())
}

impl Report {
    /// The rule and the defect's title, and the number that tells a rule's files apart.
    fn class_name(&self, finding: &Finding) -> String {
        let rule = java::camel_case(&finding.rule.id().to_lowercase());
        let stem = finding.trace.file_stem().unwrap_or_default().to_string_lossy();
        let number = stem.rsplit('-').next().and_then(|it| it.parse::<u32>().ok());
        let number = number.filter(|&it| it > 1).map(|it| format!("_{it}")).unwrap_or_default();
        format!("{rule}{}{number}", java::camel_case(self.title_of(finding)))
    }

    pub(super) fn test_class(&self, finding: &Finding) -> String {
        self.class_name(finding) + "Test"
    }

    /// The source of the finding's reproducer, which is to be saved under this file name. There is
    /// none if the trace is too long, or its last step does not show the finding.
    pub(super) fn reproducer(&self, finding: &Finding, file: &str) -> Option<String> {
        self.source(finding, self.class_name(finding), Form::Program { file })
    }

    /// The same as a JUnit 5 test.
    pub(super) fn junit_test(&self, finding: &Finding) -> Option<String> {
        self.source(finding, self.test_class(finding), Form::Test)
    }

    fn source(&self, finding: &Finding, name: String, form: Form) -> Option<String> {
        let (trace, rule) = (&finding.evidence, finding.rule);
        let steps = match &trace.load {
            Some(load) => load::statements(finding, load, self.assumptions.reconnects)?,
            None => (trace.steps.len() <= MOST_STEPS).then(|| statements(finding))??,
        };
        let mut preface = vec![
            format!("{}: {}", self.product_of(finding), self.title_of(finding)),
            format!("jmscheck's rule {rule}: {}", rule.statement()),
        ];
        preface.extend(sections::links(rule).take(1).map(|(_, address)| address));
        preface.push(String::new());
        preface.extend(form.usage(crashes_in(trace).count > 0));
        if let Some(client) = self.java.as_ref().filter(|it| !it.left_out.is_empty()) {
            preface.push(format!(
                "The provider had settings that this program lacks: {}. Make them in the method \
                 `factory`.",
                client.left_out.join(", ")
            ));
        }
        let by_version = if trace.jms >= Version::V3_0 { "jakarta.jms" } else { "javax.jms" };
        let longest = trace
            .steps
            .iter()
            .map(|it| it.call.innermost().wait().max(it.took.unwrap_or(0)))
            .max()?;
        let deadlines =
            trace.assumptions.loss_deadline.saturating_add(trace.assumptions.delivery_deadline);
        let races = trace.load.is_some()
            || trace.steps.iter().any(|it| matches!(it.call, Call::Cut { .. }));
        let class = source::Class {
            name,
            form,
            preface,
            fault: format!("{rule}: {}", finding.shape),
            namespace: self.java.as_ref().map_or(by_version, |it| it.namespace.package()),
            client: self.java.as_ref(),
            tries: tries(finding.reproduced).max(if races { TRIES_OF_A_RACE } else { 0 }),
            patience: longest
                .saturating_add(millis(deadlines))
                .saturating_add(10_000)
                .div_ceil(1000)
                .saturating_mul(1000)
                .min(u64::MAX / 4),
            intervals: if trace.load.is_some() { Vec::new() } else { intervals(&trace.steps) },
            steps,
        };
        Some(class.source())
    }
}
