//! The model gives each misreading's trace its verdict.

mod generated;

use jms_model::{Certainty, Judge, Misreading, Trace};
use jms_specs::{Area, Version};
use std::fmt::Write;

#[test]
fn each_trace_is_legal_or_breaks_the_rule_that_it_names() {
    let mut wrong = Vec::new();
    for Misreading { claim, breaks, assumptions, steps, .. } in Misreading::all() {
        let length = steps.len();
        let judgement = Judge::trace(&Trace::new(Version::default(), assumptions, steps));
        let agrees = judgement.as_ref().is_ok_and(|it| {
            let as_named = match (breaks, it.breaches.as_slice()) {
                (None, notes) => notes.iter().all(|it| it.rule.area() == Area::TCK),
                (Some(rule), [breach]) => {
                    breach.rules().contains(rule) && breach.certainty != Certainty::Overdue
                }
                _ => false,
            };
            as_named && it.steps == length && it.undecided.is_none()
        });
        if !agrees {
            wrong.push(format!("{claim} {:?}", judgement.map(|it| it.breaches)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_manual_has_the_current_misreadings() -> std::fmt::Result {
    let mut page = "# Common misreadings\n\n\
        Each heading is false. Its trace is one that the model accepts, or one that does as the heading says and\n\
        breaks a rule. The readings are model-labelled, and the page is generated from `specs/misreadings.toml`.\n\
        `jmscheck rules ID` prints those of one rule.\n"
        .to_owned();
    for it in Misreading::all() {
        let rules: Vec<_> = it.rules.iter().map(ToString::to_string).collect();
        writeln!(page, "\n## \"{}\"\n", it.claim.trim_end_matches('.'))?;
        writeln!(page, "{} ({}; {})\n\n{}", it.fact, it.section, rules.join(", "), it.caption())?;
        if !it.steps.is_empty() {
            writeln!(page, "\n```text\n{}```", it.listing())?;
        }
    }
    generated::assert_current("docs/misreadings.md", &page);
    Ok(())
}
