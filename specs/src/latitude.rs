/// A freedom that a checker must leave a provider.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Latitude {
    pub id: &'static str,
    pub basis: Basis,
    pub section: &'static str,
    pub statement: &'static str,
}

impl Latitude {
    /// The freedoms that the text names, and those that they name in turn.
    pub fn cited_in(text: &str) -> Vec<Self> {
        // SEL-010 does not name L-01.
        let names = |text: &str, id| {
            text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').any(|word| word == id)
        };
        let mut cited = Vec::<Self>::new();
        while let Some(next) = LATITUDE.iter().find(|next| {
            cited.iter().all(|it| it.id != next.id)
                && (names(text, next.id) || cited.iter().any(|it| names(it.statement, next.id)))
        }) {
            cited.push(*next);
        }
        cited
    }
}

/// How firmly the specification grants a freedom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Basis {
    Explicit,
    /// The text says nothing, so no verdict can rest on it.
    Silent,
    /// Passages conflict, or a literal reading forbids a common design.
    Contested,
}

impl Basis {
    /// What a freedom with this basis is, in words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Explicit => "a freedom that the specification grants",
            Self::Silent => "a freedom where the specification is silent",
            Self::Contested => "a freedom on a contested reading",
        }
    }
}

pub static LATITUDE: &[Latitude] = include!(concat!(env!("OUT_DIR"), "/latitude.rs"));
