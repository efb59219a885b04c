//! Harms, and what must hold of every symptom that the histories show.

use jms_model::litmus::History;
use jms_model::{Assumption, Assumptions, Breach, Harm, Judge, Symptom};
use std::collections::HashMap;

fn breaches() -> impl Iterator<Item = Breach> {
    let judgements = History::all().into_iter().filter_map(|it| Judge::trace(&it.trace()).ok());
    judgements.flat_map(|it| it.breaches)
}

#[test]
fn a_key_names_one_symptom() {
    let mut named = HashMap::<String, Symptom>::new();
    for Breach { symptom, .. } in breaches() {
        assert_eq!(*named.entry(symptom.key()).or_insert(symptom.clone()), symptom);
    }
    assert_eq!(named["not-delivered"].harm(), Harm::Loss);
    assert_eq!(named["delivered-late"].harm(), Harm::Stall);
    assert_eq!(named["redelivered-unmarked"].harm(), Harm::WrongData);
    assert_eq!(named["threw:commit:IllegalStateException"].harm(), Harm::Api);
}

#[test]
fn a_duplicate_or_a_missed_message_says_which_message() {
    let is_of_a_message = |it: &Breach| {
        it.symptom.harm() == Harm::Duplicate || it.symptom.is_like(&Symptom::NotDelivered)
    };
    let (named, unnamed): (Vec<_>, Vec<_>) =
        breaches().filter(is_of_a_message).partition(|it| it.message.is_some());
    assert!(!named.is_empty() && unnamed.is_empty(), "{unnamed:?}");
}

#[test]
fn harms_are_read_by_name_and_rank_the_worst_greatest() {
    let names = ["api", "missing", "order", "wrong-data", "stall", "duplicate", "loss"];
    let harms = names.map(|name| name.parse::<Harm>().unwrap());
    assert!(harms.is_sorted());
    assert_eq!(harms.map(|it| it.to_string()), names);
    assert_eq!(toml::Value::try_from(Harm::WrongData).unwrap().as_str(), Some("wrong-data"));
}

#[test]
fn an_unknown_harm_is_refused_with_the_nearest() {
    let error = toml::Value::from("wrong_date").try_into::<Harm>().unwrap_err().to_string();
    assert!(error.contains("the nearest is wrong-data"), "{error}");
}

#[test]
fn an_assumption_is_displayed_as_its_key() {
    let mut assumptions = Assumptions::default();
    assumptions.no_prefetch = true;
    let file = toml::Table::try_from(assumptions).unwrap();
    for assumption in enumset::EnumSet::<Assumption>::all() {
        assert!(file.contains_key(&assumption.to_string()), "{assumption}");
    }
}
