//! Makes the runs on one machine take turns at a broker that they cannot share.

use crate::Trouble;
use fs4::{FileExt, TryLockError};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// What a run needs of a broker that it did not start.
pub(crate) struct Claim {
    /// What the broker is known by. They are taken in order, so no two runs wait for each other.
    pub keys: BTreeSet<String>,
    pub is_exclusive: bool,
}

/// Locks that end when this is dropped, or with the process.
#[derive(Default)]
pub(crate) struct Turn {
    _locks: Vec<File>,
}

impl Claim {
    /// Calls `waits` before each wait.
    pub fn take(&self, waits: &dyn Fn()) -> Result<Turn, Trouble> {
        let mut locks = Vec::new();
        for key in &self.keys {
            let hash: String =
                Sha256::digest(key)[..16].iter().map(|it| format!("{it:02x}")).collect();
            // Not in the cache, which is one user's, and may be deleted at any time.
            let path = std::env::temp_dir().join(format!("jmscheck-{hash}.lock"));
            match self.lock(&path, waits) {
                Ok(lock) => locks.push(lock),
                // This run would disturb no other.
                Err(_) if !self.is_exclusive => {}
                Err(error) => {
                    let path = path.display();
                    let problem =
                        format!("cannot lock {path} to take turns at the broker: {error}");
                    return Err(Trouble::Unavailable(problem));
                }
            }
        }
        Ok(Turn { _locks: locks })
    }

    fn lock(&self, path: &Path, waits: &dyn Fn()) -> io::Result<File> {
        // Another user's file can be locked, though not written.
        let file = match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => File::open(path)?,
            created => created?,
        };
        // By the trait's name, because a newer `std` has methods of the same names.
        let tried = if self.is_exclusive {
            FileExt::try_lock(&file)
        } else {
            FileExt::try_lock_shared(&file)
        };
        match tried {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                waits();
                if self.is_exclusive { FileExt::lock(&file) } else { FileExt::lock_shared(&file) }?;
            }
        }
        Ok(file)
    }
}
