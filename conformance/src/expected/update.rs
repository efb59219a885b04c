//! Writes a run's defects into a list, and keeps what people wrote there.

use super::{ExpectedFailure, ExpectedFailures, FORMAT, FormerEntry, MOST_MIB, violation};
use crate::cause::Cause;
use crate::files::{BadFile, behind_links, read, write};
use crate::report::{Attribution, Defect, Finding, Report, cause_in_words};
use jms_model::coverage::holds;
use jms_specs::Rules;
use std::path::{Path, PathBuf};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

const PREAMBLE: &str = "\
# Known defects, which do not fail a run. Give each a reason, and a link to its ticket.
# `--update-expected` adds entries and never removes one.
";

const UNMET: &str =
    "# These entries of format 1 had no defect under their rule when the list was migrated.\n";

/// The entries as the file spells them, in the order of the list's own.
fn tables(document: &mut DocumentMut, key: &str) -> ArrayOfTables {
    document.remove(key).and_then(|it| it.into_array_of_tables().ok()).unwrap_or_default()
}

impl ExpectedFailures {
    /// Adds the defects that fail the run to the file, which it creates if need be, and gives the
    /// new list. Their traces go to a folder that is named after the file. Reasons, links and
    /// comments stay, and those of format 1 pass to the defects under their rules.
    pub fn update(path: impl AsRef<Path>, report: &Report) -> Result<Self, BadFile> {
        let path = path.as_ref();
        let text = match path.exists() {
            true => read(path, MOST_MIB)?,
            false => format!("{PREAMBLE}format = {FORMAT}\n"),
        };
        let mut list = Self::parse(&text, path)?;
        let mut document: DocumentMut = text.parse().map_err(|error| BadFile::new(path, error))?;
        let mut written = tables(&mut document, "defect");
        let mut former =
            Former::new(std::mem::take(&mut list.former), tables(&mut document, "failure"));

        list.baseline.take_in(report);

        // A finding gets an entry of its own if its defect's leaves it out, or would be too broad.
        let groups = report.groups().into_iter().map(|it| (it.cause, it.members));
        let alone = report.findings.iter().enumerate().map(|(place, it)| (it.cause(), vec![place]));
        for (mut cause, members) in groups.chain(alone) {
            let findings = Vec::from_iter(members.iter().map(|&it| &report.findings[it]));
            let is_new = |it: &&Finding| {
                it.counts(report.strict)
                    && it.attribution != Attribution::Open
                    && list.excuse_for(it).is_none()
            };
            if !findings.iter().any(is_new) {
                continue;
            }
            // A race only happens to hold the trigger, so its symptom is not known to be the defect's.
            let own = findings.iter().filter(|it| it.cause().race == cause.race);
            let mut worst = own.clone().filter(|it| it.harm == cause.harm);
            if !worst.any(|it| cause.is_as_narrow_as(&it.cause())) {
                continue;
            }
            cause.symptoms = own.map(|it| it.symptom.clone()).collect();
            let is_akin = |entry: &ExpectedFailure| entry.cause().is_akin(&cause);
            let mut akin = list.entries.iter().enumerate().filter(|it| is_akin(it.1));
            match akin.find_map(|(place, it)| Some((place, it.widened_by(&cause)?))) {
                None if findings.len() > 1 && list.entries.iter().any(is_akin) => {}
                Some((place, wider)) => {
                    list.entries[place].describe(wider);
                    if let Some(table) = written.get_mut(place) {
                        list.entries[place].write_cause(table);
                    }
                }
                None => {
                    let mut entry = ExpectedFailure::of(report, findings[0], cause);
                    entry.trace = save_trace(&behind_links(path), &entry)?;
                    let comments = former.pass_on(
                        findings.iter().map(|it| it.rules() | it.basis).collect(),
                        &mut entry,
                    );
                    let mut table = entry.table();
                    table.decor_mut().set_prefix(format!("\n{comments}"));
                    written.push(table);
                    list.entries.push(entry);
                }
            }
        }
        set(&mut document, "format", i64::from(FORMAT));
        if !list.entries.is_empty() && list.baseline != Default::default() {
            let path = behind_links(path);
            let probes = list.probes.get_or_insert_with(|| in_folder_of(&path, "probes.json"));
            list.baseline.write(&path.with_file_name(&probes))?;
            set(&mut document, "probes", &*probes.to_string_lossy());
        }
        document["defect"] = Item::ArrayOfTables(written);
        write(path, &format!("{document}{}", former.leftovers()))?;
        Ok(list)
    }
}

/// The path of a file among the list's traces, as the list spells it.
fn in_folder_of(list: &Path, name: &str) -> PathBuf {
    format!("{}-traces/{name}", list.file_stem().unwrap_or_default().to_string_lossy()).into()
}

/// Gives the path as the list spells it. No other file is replaced.
fn save_trace(list: &Path, entry: &ExpectedFailure) -> Result<PathBuf, BadFile> {
    let name = |suffix: &str| in_folder_of(list, &format!("{}{suffix}.toml", entry.id()));
    let mut names = [name("")].into_iter().chain((2..).map(|it| name(&format!("-{it}"))));
    let name = names.find(|it| !list.with_file_name(it).exists()).unwrap_or_default();
    write(&list.with_file_name(&name), &entry.evidence.to_string()).map(|()| name)
}

/// Changes a value, and leaves the comment beside it.
fn set(table: &mut Table, key: &str, new: impl Into<toml_edit::Value>) {
    let mut new = new.into();
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *new.decor_mut() = old.decor().clone();
    }
    table[key] = value(new);
}

impl ExpectedFailure {
    fn of(report: &Report, lead: &Finding, cause: Cause) -> Self {
        let is_whole = |it: &&Defect| {
            Some(&it.id) == lead.defect.as_ref()
                && (it.trigger, it.harm) == (cause.trigger, cause.harm)
        };
        let title = report.defects.iter().find(is_whole).map(|it| it.title.clone());
        Self {
            title: title.unwrap_or_else(|| lead.title_with(&cause_in_words(cause.trigger))),
            rule: lead.rule,
            level: cause.level,
            harm: cause.harm,
            trigger: cause.trigger,
            symptoms: cause.symptoms.into_iter().collect(),
            race: cause.race,
            minimal: lead.minimal,
            trace: PathBuf::new(),
            reason: String::new(),
            link: String::new(),
            evidence: lead.evidence.clone(),
        }
    }

    /// Its reason was given for its harm. So it never comes to excuse a worse one, nor its own
    /// where only a lesser was seen. And its trigger stays one that some failure had.
    fn widened_by(&self, cause: &Cause) -> Option<Cause> {
        let mut wider = self.cause();
        wider.absorb(cause);
        let is_measured = wider.is_as_narrow_as(&self.cause()) || wider.is_as_narrow_as(cause);
        let is_lesser = cause.harm < self.harm && holds(cause.trigger, self.trigger);
        (is_measured && (cause.harm == self.harm || is_lesser)).then_some(wider)
    }

    /// A title that someone has reworded stays as it is.
    fn describe(&mut self, cause: Cause) {
        let [old, new] = [self.trigger, cause.trigger].map(|it| cause_in_words(it) + ":");
        self.title = self.title.replacen(&old, &new, 1);
        (self.trigger, self.harm) = (cause.trigger, cause.harm);
        self.symptoms = cause.symptoms.into_iter().collect();
    }

    fn write_cause(&self, table: &mut Table) {
        set(table, "title", &self.title);
        set(table, "harm", self.harm.to_string());
        set(table, "trigger", Array::from_iter(self.trigger.iter().map(|it| it.to_string())));
        set(table, "symptoms", Array::from_iter(&self.symptoms));
    }

    fn table(&self) -> Table {
        let mut table = Table::new();
        table["title"] = value(&self.title);
        table["rule"] = value(self.rule.id());
        if self.level != violation() {
            table["level"] = value(self.level.to_string());
        }
        self.write_cause(&mut table);
        for (key, _) in [("race", self.race), ("minimal", self.minimal)].iter().filter(|it| it.1) {
            table[key] = value(true);
        }
        table["trace"] = value(&*self.trace.to_string_lossy());
        table["reason"] = value(&self.reason);
        table["link"] = value(&self.link);
        table
    }
}

/// The entries of format 1, each with its table and whether a defect has taken it over.
struct Former(Vec<(FormerEntry, Table, bool)>);

impl Former {
    fn new(entries: Vec<FormerEntry>, tables: ArrayOfTables) -> Self {
        Self(entries.into_iter().zip(tables).map(|(entry, table)| (entry, table, false)).collect())
    }

    /// Gives the entry the reasons and links of those under its rule, or else under one of the
    /// `rules` that it may break, and returns their comments.
    fn pass_on(&mut self, rules: Rules, entry: &mut ExpectedFailure) -> String {
        let has_own = self.0.iter().any(|(it, ..)| it.rule == entry.rule);
        let rules = if has_own { entry.rule.into() } else { rules };
        let (mut reasons, mut links, mut comments) = (Vec::new(), Vec::new(), String::new());
        for (former, table, is_taken) in self.0.iter_mut().filter(|it| rules.contains(it.0.rule)) {
            for (all, one) in [(&mut reasons, &former.reason), (&mut links, &former.link)] {
                all.extend(Some(one.clone()).filter(|it| !it.is_empty() && !all.contains(it)));
            }
            if !std::mem::replace(is_taken, true) {
                comments += &comments_in(table);
            }
        }
        (entry.reason, entry.link) = (reasons.join("; "), links.join(" "));
        comments
    }

    fn leftovers(&self) -> String {
        let as_comment = |table: &Table| {
            let text = format!("{}{table}", comments_in(table));
            String::from_iter(text.lines().map(|line| format!("# {line}\n"))) + "#\n"
        };
        let unmet: String = self.0.iter().filter(|it| !it.2).map(|it| as_comment(&it.1)).collect();
        if unmet.is_empty() { unmet } else { format!("\n{UNMET}#\n{unmet}") }
    }
}

/// The comments above the table, and above and beside its keys, each on a line.
fn comments_in(table: &Table) -> String {
    let of_keys = table.iter().flat_map(|(key, item)| {
        [table.key(key).map(|it| it.leaf_decor()), item.as_value().map(|it| it.decor())]
    });
    let decors = [table.decor()].into_iter().chain(of_keys.flatten());
    let texts = decors.flat_map(|it| [it.prefix(), it.suffix()]).filter_map(|it| it?.as_str());
    let lines = texts.flat_map(str::lines).map(str::trim).filter(|it| it.starts_with('#'));
    lines.map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use jms_model::coverage::Feature;

    #[rstest::rstest]
    #[case("a topic and a queue browser: it threw", "a queue browser: it threw")]
    #[case("Ticket 12, about a topic", "Ticket 12, about a topic")]
    fn a_title_follows_its_trigger_unless_it_was_reworded(#[case] old: &str, #[case] new: &str) {
        let keys = "rule = 'API-001'\nharm = 'api'\nsymptoms = []\ntrace = ''";
        let text = format!("{keys}\ntitle = '{old}'\ntrigger = ['topic', 'browser']");
        let mut entry: ExpectedFailure = toml_edit::de::from_str(&text).unwrap();
        entry.describe(Cause { trigger: Feature::Browser.into(), ..entry.cause() });
        assert_eq!(entry.title, new);
    }
}
