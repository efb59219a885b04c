//! The litmus histories were written from the specification, apart from the model.

mod assumptions;
mod history;
mod properties;
mod resemblance;
mod ruling;
mod symptoms;

use history::disagreement;
use jms_model::litmus::{History, Verdict};
use jms_specs::{File, LATITUDE, LITMUS, Level, Rules};
use std::fmt::Write;

const CORNERS: File = File { name: "corners", text: include_str!("corners.toml") };

#[test]
fn every_history_gets_its_verdict() {
    let wrong: Vec<_> = (History::all().iter().chain(&History::all_in(&CORNERS)))
        .filter_map(|it| Some(format!("{:?} {}\n    {}", it.rule, it.name, disagreement(it)?)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// These are the model's own words, pinned so that a change shows.
#[test]
fn every_history_keeps_its_ruling() -> std::fmt::Result {
    for file in LITMUS.iter().chain([&CORNERS]) {
        let mut text = String::new();
        for history in History::all_in(file) {
            writeln!(text, "{}", history.name)?;
            ruling::write_ruling(&mut text, &history.trace())?;
        }
        insta::assert_snapshot!(file.name, text);
    }
    Ok(())
}

#[test]
fn every_judged_rule_has_an_accepted_and_a_rejected_history() {
    let histories = History::all();
    let with = |verdict: Verdict| -> Rules {
        histories.iter().filter(|it| it.verdict == verdict).filter_map(|it| it.rule).collect()
    };
    let judged: Rules = Rules::all().iter().filter(|rule| rule.is_judged()).collect();
    let must: Rules = judged.iter().filter(|rule| rule.level() == Level::Must).collect();
    assert_eq!(judged - with(Verdict::Accepted), Rules::empty(), "no accepted history");
    assert_eq!(must - with(Verdict::Violation), Rules::empty(), "no violating history");
    assert_eq!(judged - must - with(Verdict::Warning), Rules::empty(), "no history that warns");
}

#[test]
fn histories_cite_latitude_that_exists() {
    for history in History::all() {
        let Some(id) = &history.latitude else { continue };
        assert!(LATITUDE.iter().any(|entry| entry.id == id), "{}: {id}", history.name);
    }
}
