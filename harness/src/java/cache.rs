//! Folders of slow results, each named by a hash of what it was made from.

use crate::Trouble;
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub struct Entry {
    pub path: PathBuf,
}

impl Entry {
    pub fn new(kind: &str, inputs: &str) -> Result<Self, Trouble> {
        let root = (env::var_os("JMSCHECK_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from))
            .or_else(|| Some(dirs::cache_dir()?.join("jmscheck")))
            .ok_or(Trouble::Unavailable("there is no cache folder; set JMSCHECK_CACHE".into()))?;
        let root = std::path::absolute(&root).map_err(|error| unwritable(&root, &error))?;
        let digest = Sha256::digest(inputs);
        let hash: String = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { path: root.join(format!("{kind}-{hash}")) })
    }

    /// Writes `files` to a scratch folder, runs `build` there and moves it into place whole.
    pub fn fill(
        &self,
        files: &[(&str, String)],
        build: impl FnOnce(&Path) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let root = self.path.parent().expect("an entry is inside the cache");
        let trouble = |error| unwritable(root, &error);
        fs::create_dir_all(root).map_err(trouble)?;
        let scratch = tempfile::tempdir_in(root).map_err(trouble)?;
        for (name, text) in files {
            fs::write(scratch.path().join(name), text).map_err(trouble)?;
        }
        build(scratch.path())?;
        match fs::rename(scratch.path(), &self.path) {
            // Another run may have got there first, with the same result.
            Err(error) if !self.path.is_dir() => Err(trouble(error)),
            _ => Ok(()),
        }
    }
}

fn unwritable(root: &Path, error: &io::Error) -> Trouble {
    let root = root.display();
    Trouble::Unavailable(format!("cannot write to the cache {root}: {error}; set JMSCHECK_CACHE"))
}
