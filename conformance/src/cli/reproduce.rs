//! `jmscheck reproduce`.

use super::{Exit, output};
use anyhow::{Context, Result, ensure};
use jms_harness::ProviderFile;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Reproduce {
    /// The Java files of findings. They are programs, and run with your rights.
    #[arg(required = true, value_name = "FILE.java")]
    reproducers: Vec<PathBuf>,
    /// A built-in provider such as `activemq`, NAME@VERSION, NAME+SWITCH, or the path of a provider file.
    #[arg(long)]
    provider: String,
}

impl Reproduce {
    pub fn run(self) -> Result<Exit> {
        let sources = self.reproducers.iter().map(|it| read(it)).collect::<Result<Vec<_>>>()?;
        let provider = ProviderFile::find(&self.provider)?;
        let print = |index: usize, line: &str| {
            let line = match sources.len() {
                1 => line.to_owned(),
                _ => format!("{}: {line}", self.reproducers[index].display()),
            };
            output::say(line.replace(char::is_control, " "));
        };
        let shown = provider.reproduce(&sources, &|news| output::tell(news), &print)?;
        Ok(match () {
            () if shown.contains(&Some(true)) => Exit::DoesNotConform,
            () if shown.contains(&None) => Exit::Inconclusive,
            () => Exit::Conforms,
        })
    }
}

fn read(file: &Path) -> Result<String> {
    let path = file.display();
    let is_java = file.extension().is_some_and(|it| it == "java");
    ensure!(is_java, "{path} is no Java file; a finding's reproducer lies beside its trace");
    let source = std::fs::read_to_string(file).with_context(|| path.to_string())?;
    ensure!(
        source.contains("static void main("),
        "{path} has no main method; a finding's reproducer has the name of its trace"
    );
    Ok(source)
}
