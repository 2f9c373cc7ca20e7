//! Locks that the operating system frees however the process ends.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::input::{Error, Result};

/// Held until dropped. The file holds nothing and is never renamed, since renaming over a locked file defeats the lock.
pub(super) struct Lock(#[expect(dead_code, reason = "the open file is the lock")] File);

impl Lock {
    /// `None` if another process holds the lock.
    pub fn exclusive(path: &Path) -> Result<Option<Self>> {
        Self::take(path, File::try_lock)
    }

    pub fn shared(path: &Path) -> Result<Option<Self>> {
        Self::take(path, File::try_lock_shared)
    }

    fn take(path: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Self>> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        }
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.map_err(|cause| Error::io("create", path, cause))?;
        match lock(&file) {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, cause)),
        }
    }
}

pub(super) fn locked(what: &str) -> Error {
    Error::failed(format!("{what} is locked by another plylab process")).with_help("wait for it to finish, or stop it")
}
