//! The flags that say what an application uses.

use anyhow::Result;
use jmscheck::{Feature, Scope};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Usage {
    /// Keep to these features, and to whatever can happen with them. A trace, or a folder of traces, stands for its features. `jmscheck features` lists them.
    #[arg(long, value_name = "FEATURE-OR-TRACE", value_delimiter = ',')]
    uses: Vec<String>,
    /// Leave these features out.
    #[arg(long, value_name = "FEATURE", value_delimiter = ',')]
    without: Vec<Feature>,
    /// A file with the keys `uses` and `without`, which those flags add to.
    #[arg(long, value_name = "FILE")]
    scope: Option<PathBuf>,
}

impl Usage {
    pub fn scope(&self) -> Result<Scope> {
        let in_file = self.scope.as_ref().map(Scope::read).transpose()?.unwrap_or_default();
        Ok(in_file.and(&self.uses, self.without.iter().copied().collect())?)
    }
}
