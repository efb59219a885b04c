//! What became of each probe while a list was recorded.
//!
//! A trigger cannot tell a listed defect from a new one that needs the same features. A probe that
//! used to pass can. Nor can a race be known by shrinking it, but a probe that used to fail can.

use crate::files::{BadFile, read_json, write};
use crate::report::Report;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

const FORMAT: u32 = 1;
const MOST_MIB: u64 = 4;

/// Probes go by the digests of their calls. One that a later release adds is in neither set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Baseline {
    format: Option<u32>,
    passed: BTreeSet<String>,
    /// One that has failed once stays here, since it may pass by chance.
    failed: BTreeSet<String>,
}

impl Baseline {
    pub fn of_passed(probes: impl Iterator<Item = String>) -> Self {
        Self { passed: probes.collect(), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self, BadFile> {
        read_json(path, "record of probes", FORMAT, MOST_MIB)
    }

    pub fn write(&self, path: &Path) -> Result<(), BadFile> {
        let text = serde_json::to_string_pretty(&Self { format: Some(FORMAT), ..self.clone() });
        write(path, &(text.expect("it is plain data") + "\n"))
    }

    pub fn has_passed(&self, probe: &str) -> bool {
        self.passed.contains(probe)
    }

    pub fn has_failed(&self, probe: &str) -> bool {
        self.failed.contains(probe)
    }

    pub fn take_in(&mut self, report: &Report) {
        for (probe, trial) in report.probe_trials() {
            if trial.has_violation() {
                self.passed.remove(probe);
                self.failed.insert(probe.clone());
            } else if trial.whole && !self.failed.contains(probe) {
                self.passed.insert(probe.clone());
            }
        }
    }
}
