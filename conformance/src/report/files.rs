//! Writes `report.json` and the traces that it points to.

use super::Report;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const REPORT: &str = "report.json";
const FINDINGS: &str = "findings";
const DOUBTS: &str = "doubts";

/// The traces that an earlier report in the folder wrote.
#[derive(Default, Deserialize)]
struct Earlier {
    findings: Vec<Saved>,
    doubts: Vec<Saved>,
}

#[derive(Deserialize)]
struct Saved {
    trace: Option<PathBuf>,
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}

impl Report {
    /// Saves the report and its traces in the folder, in place of an earlier report's. No other
    /// file there is removed or overwritten.
    pub fn save(&mut self, folder: &Path) -> io::Result<()> {
        let earlier = std::fs::read(folder.join(REPORT)).unwrap_or_default();
        let Earlier { findings, doubts } = serde_json::from_slice(&earlier).unwrap_or_default();
        let is_ours = |path: &PathBuf| {
            [FINDINGS, DOUBTS].map(|it| Some(Path::new(it))).contains(&path.parent())
        };
        let mut stale: Vec<_> =
            findings.into_iter().chain(doubts).filter_map(|it| it.trace).filter(is_ours).collect();

        let mut counts = BTreeMap::<String, u32>::new();
        let mut save = |stem: String, trace: &jms_model::Trace| loop {
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            let path = PathBuf::from(format!("{stem}-{count}.toml"));
            if stale.contains(&path) || !folder.join(&path).exists() {
                stale.retain(|other| *other != path);
                return write(&folder.join(&path), &trace.to_string()).map(|()| path);
            }
        };
        for finding in &mut self.findings {
            finding.trace = save(format!("{FINDINGS}/{}", finding.rule), &finding.evidence)?;
        }
        for doubt in self.doubts.iter_mut().filter(|doubt| !doubt.evidence.steps.is_empty()) {
            doubt.trace = Some(save(format!("{DOUBTS}/doubt"), &doubt.evidence)?);
        }
        write(&folder.join(REPORT), &(serde_json::to_string_pretty(self)? + "\n"))?;
        for path in stale {
            // The user may have moved it, to keep it.
            let _ = std::fs::remove_file(folder.join(path));
        }
        Ok(())
    }
}
