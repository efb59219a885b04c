//! `jmscheck rules`.

use super::Exit;
use super::output::say;
use anyhow::Result;
use console::style;
use jms_harness::Fault;
use jms_model::Misreading;
use jms_specs::{AREAS, Coverage, LATITUDE, Level, Rule};
use strum::VariantArray;

#[derive(clap::Args)]
pub struct Rules {
    /// A rule such as TX-006, an area such as TX, or a freedom such as L-20 [default: all rules].
    #[arg(value_name = "ID-OR-AREA")]
    selection: Option<String>,
}

impl Rules {
    pub fn run(self) -> Result<Exit> {
        let named =
            |id: &str| self.selection.as_deref().is_some_and(|it| it.eq_ignore_ascii_case(id));
        if let Some(freedom) = LATITUDE.iter().find(|entry| named(entry.id)) {
            say(format!(
                "{}  {}, section {}\n  {}",
                freedom.id, freedom.basis, freedom.section, freedom.statement
            ));
            return Ok(Exit::Conforms);
        }
        let rules = self.selection.as_deref().map_or(Ok(jms_specs::Rules::all()), Rule::select)?;
        let misreadings = Misreading::all();
        for area in AREAS.iter().filter(|area| !rules.is_disjoint(area.rules())) {
            say(style(format!("{area}: {}", area.title())).bold());
            for rule in rules & area.rules() {
                print_rule(rule, rules.len() == 1);
                for misreading in misreadings.iter().filter(|it| it.rules.contains(&rule)) {
                    print_misreading(misreading, rules.len() == 1);
                }
            }
            say("");
        }
        let count = |kind: fn(Coverage) -> bool| {
            rules.iter().filter(|rule| rule.level() != Level::May && kind(rule.coverage())).count()
        };
        say(format!(
            "{} judged, {} not modelled yet, {} not observable, {} freedoms",
            count(|it| it == Coverage::Modelled),
            count(|it| matches!(it, Coverage::Pending(_))),
            count(|it| matches!(it, Coverage::Unobservable(_))),
            rules.iter().filter(|rule| rule.level() == Level::May).count(),
        ));
        Ok(Exit::Conforms)
    }
}

fn print_rule(rule: Rule, in_full: bool) {
    say(format!("{rule:11} {}, since {}, section {}", rule.level(), rule.since(), rule.section()));
    say(format!("{:11} {}", "", rule.statement()));
    match rule.coverage() {
        Coverage::Modelled => {}
        Coverage::Pending(why) => {
            say(format!("{:11} {} {why}", "", style("Not modelled yet:").yellow()))
        }
        Coverage::Unobservable(why) => {
            say(format!("{:11} {} {why}", "", style("Not observable:").cyan()))
        }
    }
    for fault in Fault::VARIANTS.iter().filter(|fault| in_full && fault.target() == rule) {
        say(format!("{:11} --fault {fault}: {}", "", fault.description()));
    }
}

fn print_misreading(misreading: &Misreading, in_full: bool) {
    say(format!("{:11} {} {}", "", style("Misreading:").magenta(), misreading.claim));
    if in_full {
        let text =
            format!("{}\n{}\n{}", misreading.fact, misreading.caption(), misreading.listing());
        text.lines().for_each(|line| say(format!("{:13} {line}", "")));
    }
}
