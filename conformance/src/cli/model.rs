//! `jmscheck model`.

use super::Exit;
use super::output::say;
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use console::style;
use jms_model::machines::{Checked, Machine};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Model {
    /// The machine to check [default: all].
    #[arg(value_parser = PossibleValuesParser::new(Machine::all().iter().map(Machine::name)))]
    machine: Option<String>,
    /// Give up on a machine after this many transitions, which is inconclusive.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
}

impl Model {
    pub fn run(self) -> Result<Exit> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let limit = self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX);
        let chosen =
            |machine: &Machine| self.machine.as_deref().is_none_or(|name| name == machine.name());
        let mut exits = Vec::new();
        for machine in Machine::all().into_iter().filter(chosen) {
            say(format!("{}: {}", style(machine.name()).bold(), machine.about()));
            let began = Instant::now();
            let checked = machine.check(threads, limit);
            let Checked { states, transitions, depth, exhausted, .. } = checked;
            let extent = if exhausted { "exhausted" } else { "TRUNCATED" };
            let seconds = began.elapsed().as_secs_f64();
            say(format!(
                "  {extent}: {states} states, {transitions} transitions, depth {depth}, {seconds:.1} s"
            ));
            exits.push(print_properties(&checked));
        }
        let worst =
            [Exit::DoesNotConform, Exit::Inconclusive].into_iter().find(|it| exits.contains(it));
        Ok(worst.unwrap_or(Exit::Conforms))
    }
}

fn print_properties(checked: &Checked) -> Exit {
    let mut failed = false;
    for result in &checked.properties {
        let always = match &result.counterexample {
            Some(_) => style("FAILS  ").red(),
            None if checked.exhausted => style("holds  ").green(),
            None => style("unknown").magenta(),
        };
        let sometimes = match result.witnessed {
            true => style("seen   ").green(),
            false if checked.exhausted => style("NEVER  ").red(),
            false => style("unknown").magenta(),
        };
        say(format!("  {always}  always     {}", result.invariant));
        say(format!("  {sometimes}  sometimes  {}", result.witness));
        result.counterexample.iter().for_each(say);
        failed |= result.counterexample.is_some() || (checked.exhausted && !result.witnessed);
    }
    say("");
    match () {
        () if failed => Exit::DoesNotConform,
        () if checked.passed() => Exit::Conforms,
        () => Exit::Inconclusive,
    }
}
