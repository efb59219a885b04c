//! What changes from one report to another, defect by defect.

use super::side::Side;
use super::standing::{Entry, Standing, Why};
use super::table::{Cell, Table, Tone};
use jms_model::Severity;

/// A terminal shows every defect that is new, and the worst few of the others.
const MOST_MENDED: usize = 6;
const MOST_SHARED: usize = 3;
const MOST_UNSETTLED: usize = 4;

fn row(entry: &Entry, sides: [&Side; 2]) -> Vec<Cell> {
    let (own, other) = (&sides[entry.home].name, &sides[1 - entry.home].name);
    let title = &entry.defect.title;
    let text = match &entry.standing {
        Standing::Alone if entry.has_namesake => {
            format!("{title} (this form only: {other} has another)")
        }
        Standing::Alone => match entry.aside {
            Some(id) => format!("{title} (on {other}, its trace meets only defect {id})"),
            None => title.clone(),
        },
        Standing::Shared => title.clone(),
        Standing::Differs(there) => {
            format!("on {own}, {title}; on {other}, {} ({})", there.shape, there.harm)
        }
        Standing::Unsettled(why) => {
            let why = match why {
                Why::NoTrace => "its trace is missing".to_owned(),
                Why::NotRun => format!("not run on {other}"),
                Why::NoVerdict => format!("no verdict on {other}"),
                Why::Masked => format!("its long trace fails otherwise on {other}"),
                Why::Unreliable => format!("passed on {other}, but may not fail every time"),
            };
            format!("on {own}, {title} ({why})")
        }
    };
    let is_mended = entry.standing == Standing::Alone && entry.home == 0;
    let tone = if is_mended { Tone::Good } else { Tone::Bad };
    let harm = match entry.lead.level {
        Severity::Violation => Cell::toned(entry.lead.harm.to_string(), tone),
        level => Cell::toned(format!("{} ({level})", entry.lead.harm), Tone::Faint),
    };
    vec![harm, Cell::plain(text), Cell::links(entry.evidence.clone())]
}

pub fn tables(entries: Vec<Entry>, sides: [&Side; 2]) -> Vec<Table> {
    let [from, to] = sides.map(|it| &it.name);
    let table = |title: String, most: usize, belongs: &dyn Fn(&Entry) -> bool| {
        let chosen: Vec<_> = entries.iter().filter(|it| belongs(it)).collect();
        let violations = chosen.iter().filter(|it| it.lead.level == Severity::Violation).count();
        let heads = ["Harm", "Defect", "Evidence"].map(String::from);
        Table::new(title, heads, chosen.iter().map(|it| row(it, sides)))
            .abridged_to(violations.min(most), violations)
    };
    let is_alone = |it: &Entry, home| it.standing == Standing::Alone && it.home == home;
    let is_unrun = |it: &Entry| it.standing == Standing::Unsettled(Why::NotRun);
    let is_unsettled = |it: &Entry| matches!(it.standing, Standing::Unsettled(_));
    let none = if entries.iter().any(is_unsettled) { "none that is settled" } else { "none" };
    let new = table(format!("New in {to}"), usize::MAX, &|it| is_alone(it, 1))
        .about(format!("Each trace was run on {from}, and passed."));
    let mended = table(format!("Mended in {to}"), MOST_MENDED, &|it| is_alone(it, 0))
        .about(format!("Each trace was run on {to}, and passed."));
    let differs = |it: &Entry| matches!(it.standing, Standing::Differs(_));
    let different = table("Different on each".to_owned(), usize::MAX, &differs)
        .about("One trace fails on both, in different ways.");
    let shared = table("Shared".to_owned(), MOST_SHARED, &|it| it.standing == Standing::Shared);
    let hint = if entries.iter().any(is_unrun) { " --replay runs their traces." } else { "" };
    let unsettled = table("Not settled".to_owned(), MOST_UNSETTLED, &is_unsettled)
        .about(format!("Both may have these.{hint}"));

    let always = |table: Table| Some(table.if_empty(none));
    let if_any = |table: Table| (!table.rows.is_empty()).then_some(table);
    let all = [always(new), always(mended), if_any(different), always(shared), if_any(unsettled)];
    all.into_iter().flatten().collect()
}
