//! Rewrites specs/probes from the traces of the built-in providers' lists.

use anyhow::Result;
use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{ExpectedFailure, ExpectedFailures, ProviderFile, Trace};
use jmscheck_tests::list_of;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

/// A correct provider would be made to sit through any longer wait, in milliseconds.
const LONGEST_WAIT: u64 = 1250;

/// A longer trace is not minimal, or needs a backlog that would slow every run.
const MOST_STEPS: usize = 40;

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("specs").join("probes");
    std::fs::remove_dir_all(&folder)?;
    std::fs::create_dir(&folder)?;
    let (mut seen, mut counts) = (HashSet::new(), BTreeMap::<String, u32>::new());
    let is_short = |it: &&ExpectedFailure| !it.race && it.evidence.steps.len() <= MOST_STEPS;
    for name in ProviderFile::built_in() {
        for entry in ExpectedFailures::read(list_of(name))?.iter().filter(is_short) {
            let calls = calls_of(&entry.evidence);
            if seen.insert(Vec::from_iter(calls.iter().map(|it| it.waiting(|_| 0)))) {
                let count = counts.entry(entry.id()).or_default();
                *count += 1;
                std::fs::write(folder.join(format!("{}-{count}.toml", entry.id())), text(calls))?;
            }
        }
    }
    Ok(())
}

/// The calls, less what confirms a suspicion: a pause to the deadline, and the retries and the second
/// look after a long silence. A run adds those only for a provider that raises it.
fn calls_of(trace: &Trace) -> Vec<Call> {
    let deadline = trace.assumptions.delivery_deadline.as_millis() as u64;
    let is_silence =
        |it: &jms_model::Step| it.outcome == Some(Outcome::Nothing) && it.call.wait() >= deadline;
    let end = trace.steps.iter().position(is_silence).map_or(trace.steps.len(), |it| it + 1);
    let confirmation = Call::Pause { wait: trace.assumptions.loss_deadline.as_millis() as u64 };
    let own = trace.steps[..end].iter().filter(|it| it.call != confirmation);
    own.map(|it| it.call.waiting(|wait| wait.min(LONGEST_WAIT))).collect()
}

/// A probe names no provider, and takes the version and assumptions of the run.
fn text(calls: Vec<Call>) -> String {
    let mut trace = Trace::default();
    trace.steps = calls.into_iter().map(Into::into).collect();
    let text = trace.to_string();
    let lines = text.lines().take_while(|it| !it.is_empty()).filter(|it| !it.starts_with("jms ="));
    lines.flat_map(|line| [line, "\n"]).collect()
}
