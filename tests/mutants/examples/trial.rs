//! Tries each mutant against the histories that reach it: `trial MUTANTS FILE...`.
//!
//! It prints a line for each mutant: `survived`, `ill-typed`, or `caught` and the file that did.

#[path = "../../../model/tests/litmus/history.rs"]
mod history;

use anyhow::{Context, Result, bail};
use history::disagreement;
use jms_model::litmus::History;
use jmscheck_mutants::{Fate, STEP_BUDGET, mutated, unmutated};
use std::cmp::Reverse;
use std::{env, fs, panic, thread};

struct Check {
    file: &'static str,
    history: History,
    /// The last mutant that it caught.
    caught: Option<usize>,
}

fn main() -> Result<()> {
    // An endless recursion must run out of steps before it runs out of stack.
    let trial = thread::Builder::new().stack_size(STEP_BUDGET * 1024).spawn(try_all)?;
    trial.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

fn try_all() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let count = arguments.next().context("usage: trial MUTANTS FILE...")?.parse()?;
    let mut checks = read(arguments)?;
    let mut reaching = vec![Vec::new(); count];
    for (index, Check { file, history, .. }) in checks.iter().enumerate() {
        let (disagreement, reached) = unmutated(|| disagreement(history));
        if let Some(disagreement) = disagreement {
            bail!("with no mutant, {file}: {}: {disagreement}", history.name);
        }
        reached.into_iter().for_each(|mutant| reaching[mutant].push(index));
    }
    panic::set_hook(Box::new(|_| {}));
    for (mutant, mut order) in reaching.into_iter().enumerate() {
        // The corners go last, so that they are credited only with what nothing else catches.
        // Otherwise, what caught a neighbouring mutant is the likeliest to catch this one.
        order.sort_by_key(|&it| {
            (checks[it].file.ends_with("corners.toml"), Reverse(checks[it].caught))
        });
        let fate = |it: usize| mutated(mutant, || disagreement(&checks[it].history).is_none());
        match order.into_iter().map(|it| (it, fate(it))).find(|it| it.1 != Fate::Survived) {
            None => println!("survived"),
            Some((_, Fate::IllTyped)) => println!("ill-typed"),
            Some((index, _)) => {
                checks[index].caught = Some(mutant);
                println!("caught {}", checks[index].file);
            }
        }
    }
    Ok(())
}

fn read(paths: impl Iterator<Item = String>) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for path in paths {
        let file: &str = path.leak();
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?.leak();
        let histories = History::all_in(&jms_specs::File { name: file, text });
        checks.extend(histories.into_iter().map(|history| Check { file, history, caught: None }));
    }
    Ok(checks)
}
