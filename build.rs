//! Hashes the sources and books into a build id, so that games of different builds never mix.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut files = Vec::new();
    collect(Path::new("src"), &mut files)?;
    files.sort();
    let mut hasher = blake3::Hasher::new();
    for path in files {
        // Checkouts on Windows differ in separators and line endings, and are the same build all the same.
        let mut contents = fs::read(&path)?;
        contents.retain(|&byte| byte != b'\r');
        hasher.update(path.to_string_lossy().replace('\\', "/").as_bytes()).update(blake3::hash(&contents).as_bytes());
    }
    println!("cargo::rustc-env=PLYLAB_BUILD={}", &hasher.finalize().to_hex()[..16]);
    Ok(())
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "csv") {
            files.push(path);
        }
    }
    Ok(())
}
