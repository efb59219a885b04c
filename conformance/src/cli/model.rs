//! `jmscheck model`.

use super::Exit;
use super::output::say;
use super::provider::one_of;
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use console::style;
use jms_harness::Fault;
use jms_model::machines::{Checked, Machine};
use jmscheck::{Report, Search, search_reference};
use std::path::PathBuf;
use std::time::Instant;
use strum::VariantArray;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("provider").multiple(true))]
pub struct Model {
    /// The machine to check [default: all].
    #[arg(value_parser = PossibleValuesParser::new(Machine::all().iter().map(Machine::name)))]
    machine: Option<String>,
    /// Allow this many messages, in place of each machine's own number.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Machine::MOST_MESSAGES)))]
    messages: Option<u32>,
    /// Give up a search after this many transitions, which is inconclusive.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Search the reference provider against the model, within the machines' scopes.
    #[arg(long, group = "provider")]
    reference: bool,
    /// Do so with this fault seeded, for a shortest failing trace. `jmscheck rules ID` names faults.
    #[arg(long, group = "provider", value_name = "NAME", hide_possible_values = true, value_parser = one_of(Fault::VARIANTS))]
    fault: Option<Fault>,
    /// Write a report and the failing trace here.
    #[arg(long, value_name = "DIR", requires = "provider", default_value = super::OUT)]
    out: PathBuf,
}

impl Model {
    pub fn run(self) -> Result<Exit> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let limit = self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX);
        let chosen =
            |machine: &Machine| self.machine.as_deref().is_none_or(|name| name == machine.name());
        let resized = |machine| self.messages.into_iter().fold(machine, Machine::with_messages);
        let machines: Vec<_> = Machine::all().into_iter().filter(chosen).map(resized).collect();
        if self.reference || self.fault.is_some() {
            return self.search(&machines, limit);
        }
        let mut exits = Vec::new();
        for machine in machines {
            let resized =
                self.messages.map(|it| format!("; here {it} messages")).unwrap_or_default();
            say(format!("{}: {}{resized}", style(machine.name()).bold(), machine.about()));
            let began = Instant::now();
            let checked = machine.check(threads, limit);
            let Checked { states, transitions, depth, exhausted, .. } = checked;
            let extent = if exhausted { "exhausted" } else { "TRUNCATED" };
            let seconds = began.elapsed().as_secs_f64();
            let depth = depth.map_or("depth first".to_owned(), |it| format!("depth {it}"));
            say(format!(
                "  {extent}: {states} states, {transitions} transitions, {depth}, {seconds:.1} s"
            ));
            exits.push(print_properties(&checked));
        }
        let worst =
            [Exit::DoesNotConform, Exit::Inconclusive].into_iter().find(|it| exits.contains(it));
        Ok(worst.unwrap_or(Exit::Conforms))
    }

    fn search(&self, machines: &[Machine], limit: usize) -> Result<Exit> {
        let began = Instant::now();
        let search = search_reference(machines, self.fault, limit)?;
        for (machine, scope) in machines.iter().zip(&search.scopes) {
            let (name, states, transitions) = (machine.name(), scope.states, scope.transitions);
            say(format!("{name:16}{states:>8} states {transitions:>9} transitions"));
        }
        let (seconds, most) = (began.elapsed().as_secs_f64(), Search::MOST_DELIVERIES);
        say(format!("searched for {seconds:.1} s, with up to {most} deliveries of a message\n"));
        if let Some(mut report) = search.failure {
            let faults = self.fault.iter().map(ToString::to_string).collect();
            report.launch = Some(jmscheck::Launch { faults, ..Default::default() });
            Report::prepare(&self.out)?;
            report.save(&self.out)?;
            say("No trace in these scopes fails sooner than this one.\n");
            say(report.overview(Some(&self.out)).brief());
            return Ok(Exit::DoesNotConform);
        }
        let (verdict, exit) = match self.fault {
            _ if !search.exhausted => (
                "TRUNCATED: no failure was found, but not every path was judged.".to_owned(),
                Exit::Inconclusive,
            ),
            Some(fault) => (
                format!(
                    "OUT OF REACH: no trace in these scopes shows this fault, which breaks {}. \
                     `jmscheck verify --fault {fault}` looks further.",
                    fault.target()
                ),
                Exit::Inconclusive,
            ),
            None => (
                "CONFORMS: the model accepts every trace of the reference provider in these scopes.".to_owned(),
                Exit::Conforms,
            ),
        };
        say(verdict);
        Ok(exit)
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
    let live = match &checked.stuck {
        Some(_) => style("FAILS  ").red(),
        None if checked.exhausted => style("holds  ").green(),
        None => style("unknown").magenta(),
    };
    say(format!("  {live}  always     {}", Checked::LIVENESS));
    checked.stuck.iter().for_each(say);
    failed |= checked.stuck.is_some();
    say("");
    match () {
        () if failed => Exit::DoesNotConform,
        () if checked.passed() => Exit::Conforms,
        () => Exit::Inconclusive,
    }
}
