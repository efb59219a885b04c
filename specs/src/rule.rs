use crate::Version;
use enumset::{EnumSet, EnumSetType};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::{fmt, str::FromStr};

macro_rules! rules {
    ([$($id:ident,)*] [$($entry:expr,)*] [$($area:ident = $title:literal,)*]) => {
        /// One client-observable requirement.
        #[derive(Debug, Hash, PartialOrd, Ord, EnumSetType, SerializeDisplay, DeserializeFromStr)]
        #[derive(schemars::JsonSchema)]
        #[schemars(with = "String", extend("pattern" = "^[A-Za-z]+-[0-9]+$"))]
        #[allow(non_camel_case_types, reason = "spelt like the rule's id")]
        #[non_exhaustive]
        pub enum Rule { $($id,)* }

        static ENTRIES: &[Entry] = &[$($entry,)*];

        /// The rules that share an id prefix.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
        #[non_exhaustive]
        pub enum Area { $($area,)* }

        pub static AREAS: &[Area] = &[$(Area::$area,)*];
        static TITLES: &[&str] = &[$($title,)*];
    };
}
include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub type Rules = EnumSet<Rule>;

struct Entry {
    id: &'static str,
    area: Area,
    level: Level,
    since: Version,
    section: &'static str,
    statement: &'static str,
    coverage: Coverage,
}

impl Area {
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        TITLES[self as usize]
    }

    pub fn rules(self) -> Rules {
        Rules::all().iter().filter(|rule| rule.area() == self).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Level {
    Must,
    Should,
    /// A freedom: there is nothing to pass or fail.
    May,
}

/// Whether the model judges a rule, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Modelled,
    Pending(&'static str),
    Unobservable(&'static str),
}

#[derive(Debug, thiserror::Error)]
#[error("{found:?} is not {wanted}; the nearest is {nearest}, and `jmscheck rules` lists them all")]
pub struct UnknownRule {
    found: String,
    wanted: &'static str,
    nearest: &'static str,
}

impl UnknownRule {
    fn new(found: &str, wanted: &'static str, areas: &[Area]) -> Self {
        let names = ENTRIES.iter().map(|entry| entry.id).chain(areas.iter().map(|area| area.id()));
        let nearest = crate::nearest(found, names).unwrap_or_default();
        Self { found: found.to_owned(), wanted, nearest }
    }
}

impl Rule {
    fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.entry().id
    }

    pub fn area(self) -> Area {
        self.entry().area
    }

    pub fn level(self) -> Level {
        self.entry().level
    }

    /// The first release that has this rule.
    pub fn since(self) -> Version {
        self.entry().since
    }

    pub fn section(self) -> &'static str {
        self.entry().section
    }

    pub fn statement(self) -> &'static str {
        self.entry().statement
    }

    pub fn coverage(self) -> Coverage {
        self.entry().coverage
    }

    /// Whether a provider can pass or fail this rule: it is modelled, and no mere freedom.
    pub fn is_judged(self) -> bool {
        self.coverage() == Coverage::Modelled && self.level() != Level::May
    }

    /// The rule with this id, or the rules of this area, whatever the case.
    pub fn select(id_or_area: &str) -> Result<Rules, UnknownRule> {
        let named = |name: &str| name.eq_ignore_ascii_case(id_or_area);
        let rules: Rules = Rules::all()
            .iter()
            .filter(|rule| named(rule.id()) || named(rule.area().id()))
            .collect();
        if rules.is_empty() {
            Err(UnknownRule::new(id_or_area, "a rule or an area", AREAS))
        } else {
            Ok(rules)
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(id: &str) -> Result<Self, UnknownRule> {
        let found = Rules::all().iter().find(|rule| rule.id().eq_ignore_ascii_case(id));
        found.ok_or_else(|| UnknownRule::new(id, "a rule", &[]))
    }
}
