//! `jmscheck rules`.

use super::Exit;
use super::output::say;
use anyhow::{Result, bail};
use console::style;
use jms_harness::Fault;
use jms_model::Misreading;
use jms_specs::{AREAS, Coverage, LATITUDE, Latitude, Level, Rule};
use strum::VariantArray;

#[derive(clap::Args)]
pub struct Rules {
    /// A rule such as TX-006, an area such as TX, a freedom such as L-20, or words to search for [default: all rules].
    #[arg(value_name = "ID-OR-AREA-OR-WORDS")]
    words: Vec<String>,
    /// Search the text, even for a word that names an area.
    #[arg(long, requires = "words")]
    search: bool,
}

impl Rules {
    /// What the words name, or else the rules and freedoms whose text has them all.
    fn selection(&self) -> Result<(jms_specs::Rules, Vec<Latitude>)> {
        let query = self.words.join(" ");
        if query.trim().is_empty() {
            return Ok((jms_specs::Rules::all(), Vec::new()));
        }
        let named = Rule::select(&query);
        if !self.search {
            if let Some(freedom) = LATITUDE.iter().find(|it| it.id.eq_ignore_ascii_case(&query)) {
                return Ok((Default::default(), vec![*freedom]));
            }
            if let Ok(rules) = named {
                return Ok((rules, Vec::new()));
            }
        }
        let words = query.to_lowercase();
        let has_words = |parts: &[&str]| {
            let text = parts.join(" ").to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        let rules: jms_specs::Rules = (jms_specs::Rules::all().iter())
            .filter(|it| has_words(&[it.id(), it.area().title(), it.section(), it.statement()]))
            .collect();
        let freedoms = LATITUDE.iter().filter(|it| has_words(&[it.id, it.section, it.statement]));
        let freedoms: Vec<_> = freedoms.copied().collect();
        if rules.is_empty() && freedoms.is_empty() {
            let is_name = self.words.len() == 1 && !self.search;
            let hint = named.err().filter(|_| is_name).map(|it| format!(", and {it}"));
            bail!("no rule or freedom has {query:?} in its text{}", hint.unwrap_or_default());
        }
        Ok((rules, freedoms))
    }

    pub fn run(self) -> Result<Exit> {
        let (rules, freedoms) = self.selection()?;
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
        for freedom in &freedoms {
            say(format!(
                "{:11} {}, section {}",
                freedom.id,
                freedom.basis.meaning(),
                freedom.section
            ));
            print_statement(freedom.statement);
        }
        if rules.is_empty() {
            return Ok(Exit::Conforms);
        }
        let count = |kind: fn(Coverage) -> bool| {
            rules.iter().filter(|rule| rule.level() != Level::May && kind(rule.coverage())).count()
        };
        say(format!(
            "{} judged, {} not modelled yet, {} not observable, {} freedoms",
            count(|it| it == Coverage::Modelled),
            count(|it| matches!(it, Coverage::Pending(_))),
            count(|it| matches!(it, Coverage::Unobservable(_))),
            rules.iter().filter(|rule| rule.level() == Level::May).count() + freedoms.len(),
        ));
        Ok(Exit::Conforms)
    }
}

/// With each freedom that it cites.
fn print_statement(statement: &str) {
    say(format!("{:11} {statement}", ""));
    for freedom in Latitude::cited_in(statement) {
        let label = format!("{} is {}:", freedom.id, freedom.basis.meaning());
        say(format!("{:11} {} {}", "", style(label).dim(), freedom.statement));
    }
}

fn print_rule(rule: Rule, in_full: bool) {
    say(format!("{rule:11} {}, since {}, section {}", rule.level(), rule.since(), rule.section()));
    print_statement(rule.statement());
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
