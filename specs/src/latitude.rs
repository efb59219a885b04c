/// A freedom that a checker must leave a provider.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Latitude {
    pub id: &'static str,
    pub basis: Basis,
    pub section: &'static str,
    pub statement: &'static str,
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

pub static LATITUDE: &[Latitude] = include!(concat!(env!("OUT_DIR"), "/latitude.rs"));
