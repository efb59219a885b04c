//! Reports side by side.

mod changes;
mod link;
mod matrix;
mod side;
mod standing;
mod table;

use super::files::claim_page;
use super::overview::hanging;
use super::terminal::{count, figure, one_line};
use super::{Reply, Report, markdown};
use crate::files::write;
use crate::{BadFile, Options, Scope, TraceFile, replay};
use jms_harness::Provider;
use jms_model::Harm;
use side::Side;
use standing::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use strum::VariantArray;
use table::{Cell, Table, Tone};

const PAGE: &str = "comparison.html";

/// The folders of the replays on the first provider and on the second.
const REPLAYS: [&str; 2] = ["replayed-on-first", "replayed-on-second"];

/// For two reports, the defects that are new, mended or shared in moving from the first to the
/// second. For any other number, a matrix of rules. Then come the behaviours.
///
/// It displays as text for a terminal, which `{:#}` gives unabridged.
#[derive(Debug)]
pub struct Comparison {
    sides: Vec<Side>,
    scope: Scope,
}

/// The traces of a comparison could not be replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadReplay {
    #[error("only a comparison of two reports can be replayed")]
    NotAPair,
    #[error("the report is of {reported:?}, but the provider to replay on is {found:?}")]
    OtherProvider { reported: String, found: String },
    #[error("the provider to replay on has other settings than {0} had in its report")]
    OtherSettings(String),
    #[error(transparent)]
    Trace(#[from] BadFile),
}

impl Comparison {
    pub fn new(reports: &[Report]) -> Self {
        Self::of(reports.iter().map(|report| (report.clone(), None)).collect())
    }

    /// Compares saved reports, each given by its folder or its `report.json`. Without its traces,
    /// none of a report's defects can be said to be in it alone.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, BadFile> {
        let reports = paths.iter().map(|path| side::read(path.as_ref()));
        Ok(Self::of(reports.collect::<Result<_, _>>()?))
    }

    fn of(reports: Vec<(Report, Option<PathBuf>)>) -> Self {
        let providers: Vec<_> = reports.iter().map(|(it, _)| it.provider.clone()).collect();
        let side = |(place, (report, folder)): (usize, (Report, _))| {
            let name = match providers.iter().filter(|it| **it == report.provider).count() {
                1 => report.provider.clone(),
                _ => format!("{} ({})", report.provider, place + 1),
            };
            Side::new(name, report, folder)
        };
        Self { sides: reports.into_iter().enumerate().map(side).collect(), scope: Scope::default() }
    }

    /// Leaves out the defects and behaviours that need something beyond the scope.
    pub fn within(mut self, scope: Scope) -> Self {
        self.sides.iter_mut().for_each(|side| side.narrow(&scope));
        Self { scope, ..self }
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.sides.iter().map(|it| &it.report)
    }

    fn entries(&self) -> Vec<Entry<'_>> {
        match &self.sides[..] {
            [from, to] => standing::entries([from, to]),
            _ => Vec::new(),
        }
    }

    fn scripts(&self) -> Vec<TraceFile> {
        let is_due = |it: &Entry| !it.has_failed_on_both;
        let scripts = self.entries().into_iter().filter(is_due).filter_map(|it| it.script);
        let distinct: BTreeMap<_, _> = scripts.map(|it| (it.fingerprint, it.trace)).collect();
        distinct.into_iter().map(|(name, trace)| TraceFile::named(name.into(), trace)).collect()
    }

    /// How many traces [`replay`](Self::replay) would run now.
    pub fn traces_to_replay(&self) -> usize {
        self.scripts().len()
    }

    /// Runs the trace of each defect that is not known to be shared on the provider of one report:
    /// `side` is 0 for the first and 1 for the second. Do so for both.
    pub fn replay(
        &mut self,
        side: usize,
        provider: &dyn Provider,
        options: &Options,
    ) -> Result<(), BadReplay> {
        let scripts = self.scripts();
        let is_pair = self.sides.len() == 2;
        let side = self.sides.get_mut(side).filter(|_| is_pair).ok_or(BadReplay::NotAPair)?;
        let identity = provider.identity();
        let reported = format!("{} ({})", side.report.provider, side.report.product);
        let found = format!("{} ({})", identity.name, identity.product);
        if reported != found {
            return Err(BadReplay::OtherProvider { reported, found });
        }
        if !side.report.departures.is_empty() && side.report.departures != identity.departures {
            return Err(BadReplay::OtherSettings(reported));
        }
        side.take_replay(replay(provider, &scripts, options)?);
        Ok(())
    }

    /// Writes the page and the replays' reports to the folder, and gives the page's path. Its
    /// links lead to the compared reports where they are now.
    pub fn save(&mut self, folder: &Path) -> Result<PathBuf, BadFile> {
        let page = folder.join(PAGE);
        std::fs::create_dir_all(folder)
            .map_err(|error| BadFile::new(folder, format!("cannot create this folder: {error}")))?;
        claim_page(&page)?;
        let inputs: Vec<_> = self.sides.iter().filter_map(|it| it.folder.clone()).collect();
        for (side, name) in self.sides.iter_mut().zip(REPLAYS) {
            Report::spare(&folder.join(name), &inputs)?;
            side.save_replay(&folder.join(name))?;
        }
        write(&page, &self.page(Some(folder)))?;
        Ok(page)
    }

    pub fn markdown(&self) -> String {
        let notes = self.notes().into_iter().map(|it| markdown::sentence(&it) + "\n");
        Vec::from_iter(notes.chain(self.tables().iter().map(Table::markdown))).join("\n")
    }

    /// One offline page, with no script. Its links are relative to the working directory.
    pub fn html(&self) -> String {
        self.page(None)
    }

    fn page(&self, folder: Option<&Path>) -> String {
        table::page(&self.heading(), &self.notes(), &self.tables(), folder)
    }

    fn heading(&self) -> String {
        match &self.sides[..] {
            [from, to] => format!("From {} to {}", from.name, to.name),
            _ => "JMS providers compared".to_owned(),
        }
    }

    /// What the comparison does not cover.
    fn notes(&self) -> Vec<String> {
        let describe =
            |scope: &Scope| format!("{scope}. Left out: {}.", scope.omissions().join(", "));
        let mut notes = Vec::new();
        let first = self.reports().next().map(|it| &it.scope);
        let common = first.filter(|&first| self.reports().all(|it| it.scope == *first));
        if !self.scope.is_whole() && common != Some(&self.scope) {
            let hidden: usize = self.sides.iter().map(|it| it.out_of_scope).sum();
            notes.push(format!(
                "Scope: {} That hides {}; `verify` with this scope tests it harder.",
                describe(&self.scope),
                count(hidden as u64, "defect")
            ));
        }
        match common {
            Some(scope) if scope.is_whole() => {}
            Some(scope) => notes.push(format!("Scope of the runs: {}", describe(scope))),
            None => {
                notes.extend(self.sides.iter().filter(|it| !it.report.scope.is_whole()).map(|it| {
                    format!("Scope of the run on {}: {}", it.name, describe(&it.report.scope))
                }))
            }
        }
        if self.sides.len() == 2 {
            let caveats = Vec::from_iter(self.sides.iter().filter_map(Side::caveats));
            notes.extend((!caveats.is_empty()).then(|| caveats.join(" ")));
        }
        notes
    }

    fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.answers()];
        match &self.sides[..] {
            [from, to] => tables.extend(changes::tables(self.entries(), [from, to])),
            sides => tables.extend(matrix::tables(sides, &self.scope)),
        }
        tables.push(self.behaviours());
        tables
    }

    fn answers(&self) -> Table {
        let row = |side: &Side| {
            let Report { product, traces, probes, .. } = &side.report;
            let answers = side.report.answers().into_iter().map(|it| match it.reply {
                Reply::Yes if it.defects.is_empty() => Cell::toned("yes", Tone::Bad),
                Reply::Yes => Cell::toned(format!("yes ({})", it.defects.len()), Tone::Bad),
                _ if side.replay_showed(it.harm) => Cell::toned("yes (replay)", Tone::Bad),
                Reply::NotSeen => Cell::toned("not seen", Tone::Good),
                Reply::Tolerated => Cell::plain("tolerated".to_owned()),
                other => Cell::toned(other.to_string(), Tone::Faint),
            });
            let run = [format!("{}, {product}", side.name), figure(traces + probes)];
            run.into_iter().map(Cell::plain).chain(answers).collect()
        };
        let harms = Harm::VARIANTS.iter().rev().map(ToString::to_string);
        let heads = ["Provider", "Traces"].map(String::from).into_iter().chain(harms);
        Table::new("Harm that was seen", heads, self.sides.iter().map(row))
    }

    fn behaviours(&self) -> Table {
        let mut asked = BTreeSet::new();
        let all = self.reports().flat_map(|it| &it.behaviours).filter(|it| asked.insert(&it.id));
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        for behaviour in all {
            let answer = |report: &Report| {
                let own = report.behaviours.iter().find(|it| it.id == behaviour.id);
                match own.and_then(|it| it.answer.clone()) {
                    Some(answer) => Cell::plain(answer),
                    None => Cell::toned("not measured", Tone::Faint),
                }
            };
            let question = Cell::plain(behaviour.question.clone());
            rows.push([question].into_iter().chain(self.reports().map(answer)).collect());
        }
        let is_pair = self.sides.len() == 2;
        rows.retain(|row| !is_pair || row[1] != row[2]);
        let title = if is_pair { "Behaviours that differ" } else { "Behaviours" };
        let table = Table::new(title, side::heads("Behaviour", &self.sides), rows);
        table.about("The specification leaves these to the provider.")
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", console::style(one_line(&self.heading())).bold())?;
        for note in self.notes() {
            writeln!(f, "{}", hanging("", &one_line(&note)))?;
        }
        let is_whole = f.alternate();
        let gap = if is_whole || self.sides.len() != 2 { "\n" } else { "" };
        let tables = Vec::from_iter(self.tables().iter().map(|it| it.text(is_whole)));
        write!(f, "\n{}", tables.join(gap))
    }
}
