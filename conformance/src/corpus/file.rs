//! The corpus, and the folder in which it lasts from run to run.

use super::Point;
use crate::{BadFile, Shard, files};
use jms_model::coverage::Feature;
use jms_model::vocabulary::Call;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

const FORMAT: u32 = 1;
const MOST_MIB: u64 = 64;

/// The combinations of features that runs have covered, and the latest traces that added any. A run
/// that is given it leans to other combinations, and makes variations of those traces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corpus {
    pub(crate) combinations: BTreeSet<Point>,
    pub(crate) traces: Vec<Arc<[Call]>>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: u32,
    combinations: Vec<Vec<Feature>>,
    traces: Vec<Arc<[Call]>>,
}

impl Corpus {
    /// No more traces are kept, and none that is longer than `LONGEST`.
    pub(crate) const MOST_TRACES: usize = 1000;
    pub(crate) const LONGEST: usize = 80;

    /// All that any run or shard saved in the folder. One that does not exist is empty.
    pub fn load(folder: &Path) -> Result<Self, BadFile> {
        let mut corpus = Self::default();
        if !folder.exists() {
            return Ok(corpus);
        }
        let entries = folder.read_dir().and_then(|it| it.map(|it| Ok(it?.path())).collect());
        let paths: BTreeSet<_> = entries.map_err(|error| BadFile::new(folder, error))?;
        for path in paths.iter().filter(|it| is_corpus(it)) {
            let file = files::read_json(path, "corpus", FORMAT, MOST_MIB)?;
            corpus.absorb(file).map_err(|it| BadFile::new(path, it))?;
        }
        let mut seen = std::collections::HashSet::new();
        corpus.traces.retain(|it| it.len() <= Self::LONGEST && seen.insert(it.clone()));
        Ok(corpus)
    }

    fn absorb(&mut self, file: File) -> Result<(), &'static str> {
        for mut features in file.combinations {
            features.sort_unstable();
            self.combinations.insert(match features[..] {
                [a, b] => Point::Pair([a, b]),
                [a, b, c] => Point::Triple([a, b, c]),
                _ => return Err("a combination has two features or three"),
            });
        }
        self.traces.extend(file.traces);
        Ok(())
    }

    /// Each shard has a file of its own, so that their folders can be copied into one.
    pub fn save(&self, folder: &Path, shard: Option<Shard>) -> Result<(), BadFile> {
        let features = |point: &Point| match point {
            Point::Pair(it) => Some(it.to_vec()),
            Point::Triple(it) => Some(it.to_vec()),
            Point::Transition(_) => None,
        };
        let combinations = self.combinations.iter().filter_map(features).collect();
        let file = File { format: FORMAT, combinations, traces: self.traces.clone() };
        let name =
            shard.map_or("corpus.json".to_owned(), |it| format!("corpus-{}.json", it.number));
        files::write(&folder.join(name), &serde_json::to_string(&file).expect("it is plain data"))
    }

    /// How many pairs and triples of features it has covered.
    pub fn combinations(&self) -> usize {
        self.combinations.len()
    }
}

fn is_corpus(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("corpus") && name.ends_with(".json")
}
