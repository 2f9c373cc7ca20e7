//! `studies`: a row for each study of a project, and a page that links to their reports.

use std::path::Path;

use crate::base::{Build, Cell, Error, OrderBy, Result, Table};
use crate::report::page::{INDEX_MARK, index_page};
use crate::store::{Folder, Manifest, PAGE_NAME, StoredStudy, write_atomically};

/// The kinds of notebook cell that only show other cells' results.
const VIEWS: [&str; 4] = ["table", "chart", "claim", "python"];

/// The newest study comes first. `build` is that of this program.
pub(crate) fn list_studies(dir: &Path, build: Build) -> Table {
    let mut studies = StoredStudy::all(dir);
    studies.retain(|study| study.manifest.as_ref().is_none_or(|manifest| !VIEWS.contains(&&*manifest.study)));
    studies.order_by_key(|study| std::cmp::Reverse(study.modified));
    let mut table = Table::new(["name", "kind", "game", "games", "date", "state", "finding"]);
    for study in &studies {
        let manifest = study.manifest.as_ref();
        let date = study.modified.filter(|time| time.elapsed().is_ok() && *time >= std::time::UNIX_EPOCH);
        table.push([
            study.name.as_str().into(),
            manifest.map(|manifest| &*manifest.study).into(),
            manifest.and_then(|manifest| manifest.settings.get("game")?.as_str()).into(),
            manifest.map_or(Cell::Empty, games),
            date.map(|time| humantime::format_rfc3339_seconds(time).to_string()[..16].replace('T', " ")).into(),
            state(study, build).into(),
            manifest.and_then(|manifest| manifest.verdict.first()).map(String::as_str).into(),
        ]);
    }
    table
}

fn games(manifest: &Manifest) -> Cell {
    let in_matches = manifest.matches.iter().fold(0, |games: u64, entry| games.saturating_add(entry.games));
    let in_all = manifest.settings.get("games").and_then(|games| games.as_u64());
    in_all
        .filter(|_| ["tune", "train"].contains(&&*manifest.study))
        .or(Some(in_matches).filter(|&games| games > 0))
        .into()
}

fn state(study: &StoredStudy, build: Build) -> &'static str {
    match &study.manifest {
        _ if study.unfinished.is_some() => "unfinished",
        None => study.problem.unwrap_or("no manifest"),
        Some(manifest) if manifest.study == "snapshot" => "frozen",
        Some(_) if study.name.contains(".old-") => "set aside",
        Some(manifest) if manifest.build == build.id() => "current",
        Some(_) => "other build",
    }
}

/// Writes `reports/index.html` from the table of [`list_studies`], and returns its path.
pub(crate) fn write_index(dir: &Path, studies: &Table) -> Result<std::path::PathBuf> {
    let reports = dir.strip_prefix(".").unwrap_or(dir).join(Folder::Reports.name());
    let path = reports.join(PAGE_NAME);
    if std::fs::read(&path).is_ok_and(|page| !String::from_utf8_lossy(&page).contains(INDEX_MARK)) {
        return Err(Error::failed(format!("{} is not plylab's, so it is left as it is", path.display())));
    }
    // A notebook's cells share its page.
    let link = |name: &str| {
        let (study, cell) = name.split_once('/').map_or((name, None), |(study, cell)| (study, Some(cell)));
        reports.join(study).join(PAGE_NAME).exists().then(|| (format!("{study}/{PAGE_NAME}"), cell.map(String::from)))
    };
    let written = std::fs::create_dir_all(&reports).and_then(|()| write_atomically(&path, index_page(studies, link)));
    written.map_err(|cause| Error::io("write", &path, cause))?;
    Ok(path)
}
