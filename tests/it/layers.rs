//! Modules depend only downward, in the order that the manual gives.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&ending| ending == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

#[test]
fn each_module_uses_only_those_above_it_in_the_manual() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let rows = include_str!("../../docs/architecture.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let modules: Vec<&str> = rows.collect();
    let folders = std::fs::read_dir(&src).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), modules.len(), "{modules:?}");
    for (rank, module) in modules.iter().enumerate() {
        for file in sources(&src.join(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code: String = product.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for later in &modules[rank + 1..] {
                assert!(!code.contains(&format!("crate::{later}::")), "{} uses `{later}`", file.display());
            }
        }
    }
}
