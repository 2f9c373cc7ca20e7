//! A notebook's own folders: whose they are, and whether the report in them is of the notebook as it stands.

use std::path::Path;

use super::source::Part;
use super::{Notebook, RunOptions};
use crate::input::{Error, ErrorKind, Input, Result};
use crate::store::{Export, Folder, Manifest, Store, is_intact};
use crate::studies::{Lab, Outline};

pub(super) const STUDY: &str = "notebook";

/// Refuses the folders of a study, or of another notebook that is still there.
pub(super) fn claim(store: &Store, notebook: &Notebook, lab: &Lab) -> Result<Export> {
    let export = Export::claim(store, &lab.dir, &notebook.name).map_err(|error| match error.kind() {
        ErrorKind::BadInput => error.with_help("rename the notebook, choose another --dir, or move it"),
        _ => error,
    })?;
    let held = export.previous().filter(|_| !lab.force).and_then(|previous| match source_of(previous) {
        None => Some(format!("a {}, not a notebook", previous.study)),
        Some(source) if source == from_dir(&notebook.path, &lab.dir) || !lab.dir.join(source).is_file() => None,
        Some(source) => Some(format!("the results of another notebook, {source}")),
    });
    if let Some(held) = held {
        return Err(Error::bad_input(format!("`{}` holds {held}", notebook.name.text()))
            .with_help("rename the notebook, or replace those files with --force, which deletes no games"));
    }
    // The cells' folders come first, and must not look like someone else's if the run is cut short.
    [Folder::Data, Folder::Reports].into_iter().try_for_each(|folder| export.mark(folder))?;
    Ok(export)
}

/// The path of the notebook that `manifest` is of, from the lab's folder.
pub(super) fn source_of(manifest: &Manifest) -> Option<&str> {
    manifest.settings.get("notebook")?.as_str().filter(|_| manifest.study == STUDY)
}

/// `path` from `dir` if it lies there, and else in full.
pub(super) fn from_dir(path: &Path, dir: &Path) -> String {
    let [path, dir] = [path, dir].map(|path| path.canonicalize().unwrap_or_else(|_| path.into()));
    path.strip_prefix(dir).unwrap_or(&path).display().to_string()
}

/// `left_out` cells have no results in the report.
pub(super) fn manifest(notebook: &Notebook, options: &RunOptions, left_out: usize, lab: &Lab) -> Manifest {
    let mut outline = Outline::new(STUDY, notebook.title.clone(), "", 0);
    outline.set_build(lab.registry.build());
    outline.set("notebook", from_dir(&notebook.path, &lab.dir));
    outline.set("set", options.changes.iter().map(Input::text).collect::<Vec<_>>());
    outline.set("games", options.games);
    outline.set("cells", notebook.definitions.names(|kind| !kind.is_value()));
    outline.set("left_out", left_out);
    let texts = notebook.parts.iter().map(|(Part::Prose(text) | Part::Block { source: text, .. })| text.as_str());
    outline.depend_on("the notebook", &texts.collect::<Vec<_>>().join("\n"));
    let (name, command) = (notebook.name.text().into(), lab.command.clone());
    Manifest { name, command, tables: vec!["cells".into()], ..outline.manifest }
}

pub(crate) fn is_report_current(notebook: &Notebook, options: &RunOptions, lab: &Lab) -> Result<bool> {
    let next = manifest(notebook, options, 0, lab);
    Ok(Manifest::read(&Folder::Data.of(&lab.dir, &notebook.name))?.is_some_and(|previous| {
        (&previous.settings, &previous.inputs) == (&next.settings, &next.inputs)
            && is_intact(&previous, &lab.dir, &notebook.name)
    }))
}

/// Writes the executed notebook. If the last one has been saved from Jupyter since, it is set aside first.
pub(super) fn write_ipynb(export: &mut Export, stem: &str, text: &str, lab: &Lab) -> Result<()> {
    let (name, folder) = (format!("{stem}.ipynb"), export.folder(Folder::Reports).to_owned());
    let saved = std::fs::read(folder.join(&name)).unwrap_or_default();
    let written = export.previous().and_then(|previous| previous.files.iter().find(|file| file.name == name));
    let is_ours =
        saved == text.as_bytes() || written.is_none_or(|file| file.blake3 == blake3::hash(&saved).to_string());
    if !is_ours && serde_json::from_slice::<serde_json::Value>(&saved).is_ok() {
        let places = (1..).map(|number| folder.join(format!("{stem}-edited-{number}.ipynb")));
        let aside = places.into_iter().find(|path| !path.exists()).unwrap_or_default();
        std::fs::rename(folder.join(&name), &aside).map_err(|cause| Error::io("write", &aside, cause))?;
        lab.monitor.note(&format!("{name} had been edited, and is kept as {}", aside.display()));
    }
    export.write(Folder::Reports, &name, text.as_bytes())
}
