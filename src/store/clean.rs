//! Freeing the logs that no manifest names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::lock::{Lock, locked};
use super::{Key, Manifest, Store};
use crate::input::{Error, Result};

#[derive(Default)]
pub(crate) struct Cleaning {
    pub removed: usize,
    pub bytes: u64,
    pub kept: usize,
}

/// With `dry_run`, it only counts.
pub(crate) fn clean(dir: &Path, dry_run: bool) -> Result<Cleaning> {
    let (store, mut cleaning) = (Store::peek(dir), Cleaning::default());
    if !store.root.is_dir() {
        return Ok(cleaning);
    }
    let _alone = Lock::exclusive(&store.lock_path())?.ok_or_else(|| locked("the store"))?;
    let mut named = HashSet::new();
    for study in subfolders(&dir.join("data"))? {
        // A notebook has a folder for each cell.
        let cells = if study == store.root { Vec::new() } else { subfolders(&study)? };
        for folder in cells.iter().chain([&study]) {
            named.extend(Manifest::read(folder)?.iter().flat_map(Manifest::keys).cloned());
        }
    }
    for folder in subfolders(&store.root)? {
        let key = Key(folder.file_name().unwrap_or_default().to_string_lossy().into());
        if named.contains(&key) {
            cleaning.kept += 1;
        } else if key.0.len() == Key::LENGTH {
            cleaning.removed += 1;
            cleaning.bytes += fs::metadata(folder.join("log")).map_or(0, |log| log.len());
            if !dry_run {
                fs::remove_dir_all(&folder).map_err(|cause| Error::io("remove", &folder, cause))?;
            }
        }
    }
    Ok(cleaning)
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, cause))?;
    Ok(entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect())
}
