//! The rules of Jakarta Messaging as data, with litmus histories and scenarios.

mod latitude;
mod rule;
mod spelling;
mod version;

pub use latitude::{Basis, LATITUDE, Latitude};
pub use rule::{AREAS, Area, Coverage, Level, Rule, Rules, UnknownRule};
pub use spelling::nearest;
pub use version::Version;

/// A data file that ships with this crate.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// The file's name without its extension.
    pub name: &'static str,
    pub text: &'static str,
}

/// Histories written from the specification, each with the verdict it must get.
pub static LITMUS: &[File] = include!(concat!(env!("OUT_DIR"), "/litmus.rs"));

/// The model checker's shortest path to each witness, as traces.
pub static SCENARIOS: &[File] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));

/// The minimal traces of the defects that are known of any provider.
pub static PROBES: &[File] = include!(concat!(env!("OUT_DIR"), "/probes.rs"));

/// Common misreadings of the specification, with traces that refute them, as TOML.
pub static MISREADINGS: &str = include_str!("../misreadings.toml");
