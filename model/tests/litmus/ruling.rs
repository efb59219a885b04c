//! All that the model says of a trace beyond its verdict: blame, reasons, the rules that count as
//! exercised, and what a run would wait for next.

use jms_model::{Breach, Context, Judge, Trace};
use jms_specs::Rules;
use std::fmt::{self, Write};

fn listed(rules: Rules) -> String {
    rules.iter().map(|rule| format!(" {rule}")).collect()
}

pub fn write_ruling(text: &mut String, trace: &Trace) -> fmt::Result {
    let context = Context::new(trace.jms, trace.assumptions.clone());
    let mut judge = Judge::new(&context);
    for (number, step) in (1..).zip(&trace.steps) {
        if let Err(malformed) = judge.step(step) {
            return writeln!(text, "  step {number} is refused: {malformed}");
        }
    }
    match judge.has_ended() {
        true => writeln!(text, "  ends the trace")?,
        false => write_waits(text, &judge, &context)?,
    }
    let judgement = judge.finish();
    let lacks = judgement.gaps.iter().map(|it| it.untestable).collect();
    let tallies = [("exercises", judgement.exercised), ("lacks", lacks)];
    for (label, rules) in tallies.into_iter().filter(|(_, rules)| !rules.is_empty()) {
        writeln!(text, "  {label}{}", listed(rules))?;
    }
    judgement.undecided.iter().try_for_each(|step| writeln!(text, "  undecided: {step}"))?;
    judgement.breaches.iter().try_for_each(|breach| write_breach(text, breach))
}

fn write_waits(text: &mut String, judge: &Judge, context: &Context) -> fmt::Result {
    let state = judge.state();
    write!(text, "  then events {:?}", state.awaited(context))?;
    for consumer in state.consumers().filter(|&it| state.is_open(it)) {
        write!(text, ", {consumer} {:?}", state.expectation(context, consumer))?;
        if let Some(time) = judge.silence_counts_at(consumer) {
            write!(text, " (silence counts at {time})")?;
        }
    }
    match state.all_due_at() {
        0 => writeln!(text),
        time => writeln!(text, ", all due at {time}"),
    }
}

fn write_breach(text: &mut String, breach: &Breach) -> fmt::Result {
    let Breach { step, severity, certainty, rule, also, symptom, allowed, .. } = breach;
    write!(text, "  step {step}: {certainty:?} {severity} {rule}{}", listed(*also))?;
    if breach.basis != *rule {
        write!(text, " (unshrunk: {})", breach.basis)?;
    }
    writeln!(text, ": {symptom}; allowed {allowed}")?;
    let about = breach.message.map(|id| format!(" of {id}")).unwrap_or_default();
    writeln!(text, "    is {} ({}){about}", symptom.key(), symptom.harm())?;
    for reason in &breach.because {
        writeln!(text, "    because step {} {}", reason.step, reason.did)?;
    }
    let names: Vec<_> = breach.assumptions.iter().map(|it| it.to_string()).collect();
    match names.as_slice() {
        [] => Ok(()),
        names => writeln!(text, "    assuming {}", names.join(", ")),
    }
}
