//! A provider file's part in reproducers.

use super::{Driver, ProviderFile};
use crate::{JavaClient, Trouble};
use std::path::PathBuf;

impl ProviderFile {
    /// How its Java client is reached, if it has one.
    pub fn java_client(&self) -> Result<Option<JavaClient>, Trouble> {
        let Driver::Java(client) = &self.driver else { return Ok(None) };
        client.describe(&self.secrets).map(Some)
    }

    /// The jars and folders of its Java client, if it has one.
    pub fn classpath(&self, progress: &dyn Fn(&str)) -> Result<Vec<PathBuf>, Trouble> {
        let Driver::Java(client) = &self.driver else { return Ok(Vec::new()) };
        Ok(client.build(progress)?.0)
    }

    /// Runs the sources of reproducers with this client, starting the broker if it is
    /// managed. For each it gives whether the fault showed, or `None` if earlier steps went otherwise.
    ///
    /// `progress` hears of each slow step, and `output` of each line that a reproducer prints,
    /// with that reproducer's index.
    pub fn reproduce(
        &self,
        sources: &[String],
        progress: &dyn Fn(&str),
        output: &(dyn Fn(usize, &str) + Sync),
    ) -> Result<Vec<Option<bool>>, Trouble> {
        let Driver::Java(client) = &self.driver else {
            let problem =
                format!("a reproducer needs a Java client, and {} has no [java]", self.name());
            return Err(Trouble::BadInput(problem));
        };
        let _turn = self.take_turn(progress)?;
        client.reproduce(sources, &self.setup.failure, &self.secrets, progress, output)
    }
}
