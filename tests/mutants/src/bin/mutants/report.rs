//! The survivors, and the share that is caught.

use crate::CORNERS;
use crate::instrument::Mutant;
use anyhow::{Result, bail, ensure};
use std::fmt;
use std::path::Path;

const REQUIRED_PERCENT: usize = 85;

#[derive(Default)]
pub struct Report {
    survivors: Vec<Mutant>,
    caught: usize,
    only_by_corners: usize,
    ill_typed: usize,
}

impl Report {
    /// `fates` is what the trial printed: a line for each mutant.
    pub fn new(mutants: Vec<Mutant>, fates: &str) -> Result<Self> {
        ensure!(fates.lines().count() == mutants.len(), "the trial did not try every mutant");
        let mut report = Self::default();
        for (mutant, fate) in mutants.into_iter().zip(fates.lines()) {
            match fate.split_once(' ').unwrap_or((fate, "")) {
                ("survived", _) => report.survivors.push(mutant),
                ("ill-typed", _) => report.ill_typed += 1,
                ("caught", file) => {
                    report.caught += 1;
                    report.only_by_corners += usize::from(Path::new(file).ends_with(CORNERS));
                }
                _ => bail!("the trial printed `{fate}`"),
            }
        }
        report.survivors.sort_by_key(|it| (it.file.clone(), it.line, it.column));
        Ok(report)
    }

    fn total(&self) -> usize {
        self.caught + self.survivors.len()
    }

    pub fn passes(&self) -> bool {
        self.caught > 0 && self.caught * 100 >= self.total() * REQUIRED_PERCENT
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Mutant { file, line, column, change } in &self.survivors {
            writeln!(f, "{}:{line}:{column}: {change}", file.display())?;
        }
        let Self { caught, only_by_corners, ill_typed, .. } = *self;
        let (total, percent) = (self.total(), 100.0 * caught as f64 / self.total() as f64);
        writeln!(f, "\n{ill_typed} changes are ill-typed, and do not count")?;
        writeln!(f, "{only_by_corners} mutants are caught only by {CORNERS}")?;
        writeln!(f, "caught {caught}/{total}: {percent:.1}%, and {REQUIRED_PERCENT}% is required")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(caught: usize, survived: usize) -> Report {
        let fates = "caught a.toml\n".repeat(caught) + &"survived\n".repeat(survived) + "ill-typed";
        let mutant = |line| Mutant { file: "a.rs".into(), line, column: 1, change: "x".into() };
        Report::new((0..=caught + survived).map(mutant).collect(), &fates).unwrap()
    }

    #[test]
    fn it_fails_below_the_required_share_of_well_typed_mutants() {
        assert!(report(85, 15).passes());
        assert!(!report(84, 15).passes());
        assert!(!report(0, 0).passes());
    }
}
