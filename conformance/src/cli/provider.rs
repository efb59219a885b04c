//! Turns what the user named into a running provider.

use super::output::tell;
use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use jms_harness::{Fault, Personality, Provider, ProviderFile, Reference};
use jms_model::Assumptions;
use jmscheck::{Launch, Report};
use strum::VariantArray;

pub const REFERENCE: &str = "reference";

/// Settings of the reference provider.
#[derive(clap::Args)]
pub struct Variant {
    /// Seed a fault in the reference provider. May be repeated. `jmscheck rules ID` names a rule's faults.
    #[arg(long, value_name = "NAME", hide_possible_values = true, value_parser = one_of(Fault::VARIANTS))]
    fault: Vec<Fault>,
    /// Make the reference provider use the freedoms that the specification gives it.
    #[arg(long, value_name = "NAME", value_parser = one_of(Personality::VARIANTS))]
    personality: Option<Personality>,
}

pub fn one_of<T>(all: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: ToString + Copy + Send + Sync + std::str::FromStr<Err: std::error::Error + Send + Sync>,
{
    let names = all.iter().map(|it| PossibleValue::new(it.to_string()));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

impl Variant {
    pub fn of(launch: &Launch) -> Result<Self> {
        let unknown = |name: &String| format!("the reference provider has no setting {name:?}");
        let faults = launch.faults.iter().map(|it| it.parse().with_context(|| unknown(it)));
        let personality =
            launch.personality.as_ref().map(|it| it.parse().with_context(|| unknown(it)));
        Ok(Self { fault: faults.collect::<Result<_>>()?, personality: personality.transpose()? })
    }

    pub fn start(
        &self,
        name: &str,
        progress: &dyn Fn(&str),
    ) -> Result<(Box<dyn Provider>, Assumptions)> {
        if name == REFERENCE {
            let reference = (Reference::default().with_faults(self.fault.iter().copied()))
                .with_personality(self.personality.unwrap_or_default());
            let assumptions = reference.assumptions();
            return Ok((Box::new(reference), assumptions));
        }
        ensure!(
            self.is_plain(),
            "--fault and --personality are for the reference provider, not {name:?}"
        );
        let file = ProviderFile::find(name)?;
        Ok((file.start(progress)?, file.assumptions()))
    }

    pub fn is_plain(&self) -> bool {
        self.fault.is_empty() && self.personality.is_none()
    }

    /// Tells the report how replays and reproducers reach the provider.
    pub fn describe(&self, name: &str, report: &mut Report) {
        report.launch = Some(Launch {
            provider: (name != REFERENCE).then(|| name.to_owned()),
            faults: self.fault.iter().map(ToString::to_string).collect(),
            personality: self.personality.map(|it| it.to_string()),
        });
        if name != REFERENCE && !report.findings.is_empty() {
            match ProviderFile::find(name).and_then(|file| file.java_client()) {
                Ok(client) => report.java = client,
                Err(trouble) => tell(format!("the reproducers will name no factory: {trouble}")),
            }
        }
    }
}
