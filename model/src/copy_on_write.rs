//! A part of the state that its clones share, with its hash, until one of them changes it.
//!
//! A search clones and hashes the state for every step that it tries, and a step changes little.

use foldhash::quality::FixedState;
use std::fmt::{self, Debug, Formatter};
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use triomphe::Arc;

/// This `Arc` has no weak count, so changing a part that is not shared takes no locked instruction.
#[derive(Clone, Default)]
pub struct CopyOnWrite<T>(Arc<Hashed<T>>);

#[derive(Default)]
struct Hashed<T> {
    value: T,
    /// 0 until it is known.
    hash: AtomicU64,
}

impl<T: Clone> Clone for Hashed<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), hash: AtomicU64::default() }
    }
}

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T: Clone> DerefMut for CopyOnWrite<T> {
    fn deref_mut(&mut self) -> &mut T {
        let Hashed { value, hash } = Arc::make_mut(&mut self.0);
        *hash.get_mut() = 0;
        value
    }
}

impl<T: Hash> Hash for CopyOnWrite<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Hashed { value, hash } = &*self.0;
        if hash.load(Relaxed) == 0 {
            hash.store(FixedState::default().hash_one(value), Relaxed);
        }
        state.write_u64(hash.load(Relaxed));
    }
}

impl<T: PartialEq> PartialEq for CopyOnWrite<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for CopyOnWrite<T> {}

impl<T: Debug> Debug for CopyOnWrite<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
