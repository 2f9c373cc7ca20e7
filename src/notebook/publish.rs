//! `run`: a whole notebook, from its file to its report.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::source::Part;
use super::{Finished, Graph, Notebook, Session};
use crate::arena::{Build, Registry, program_name};
use crate::input::{Cell, Error, ErrorKind, Input, Result, Table};
use crate::report::page::{CellResult, Output, Page, Provenance, Section};
use crate::report::{counted, to_csv};
use crate::store::{Export, Folder, Manifest, Store, StudyName};
use crate::studies::{Decision, Lab, Outline};

pub(super) const STUDY: &str = "notebook";

/// How one run differs from the notebook as written.
#[derive(Clone, Default)]
pub(crate) struct RunOptions {
    /// The cells to run. With none, all are.
    pub cells: Vec<Input>,
    /// Each as `KEY=VALUE`.
    pub changes: Vec<Input>,
    /// For a preview, the most games a match.
    pub games: Option<u64>,
}

impl RunOptions {
    pub fn open(&self, path: &Input, lab: &Lab) -> Result<(Notebook, Graph)> {
        let mut notebook = Notebook::read(path)?;
        self.changes.iter().try_for_each(|change| notebook.definitions.set(change))?;
        for name in &self.cells {
            notebook.definitions.expect(name, "cell", |kind| !kind.is_value())?;
        }
        if self.games.is_some() {
            notebook.name = notebook.name.with_suffix("-preview");
        }
        let graph = Graph::of_all(&notebook.definitions, lab.registry)?;
        Ok((notebook, graph))
    }

    pub(super) fn session<'a>(&self, notebook: &Notebook, graph: &'a Graph, lab: &Lab<'a>) -> Session<'a> {
        let lab = Lab { most_games: self.games.unwrap_or(u64::MAX), ..lab.clone() };
        Session::new(&lab, graph, notebook.folder(), notebook.name.clone(), "../../")
    }

    fn notice(&self, left_out: usize) -> Option<String> {
        let preview = self.games.map(|games| {
            format!("This is a preview, with no more than {} a match. Its figures are rough.", counted(games, "game"))
        });
        let changes: Vec<&str> = self.changes.iter().map(Input::text).collect();
        let changed =
            (!changes.is_empty()).then(|| format!("This run departs from the cells as shown: {}.", changes.join("; ")));
        let partial =
            (left_out > 0).then(|| format!("This report lacks {} that did not run.", counted(left_out as u64, "cell")));
        let sentences: Vec<String> = [preview, changed, partial].into_iter().flatten().collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

pub(crate) struct Published {
    /// `cell, kind, games, verdict, finding`, a row for each cell that was asked for.
    pub cells: Table,
    /// The worst of those cells'. One that was left out is undecided.
    pub decision: Option<Decision>,
    pub notice: Option<String>,
    pub data: PathBuf,
    pub page: PathBuf,
}

/// `show` sees each cell that was asked for as it finishes.
pub(crate) fn run(
    notebook: &Notebook,
    graph: &Graph,
    options: &RunOptions,
    lab: &Lab,
    mut show: impl FnMut(&Finished) -> Result<()>,
) -> Result<Published> {
    let session = options.session(notebook, graph, lab);
    session.check()?;
    let store = Store::open(&lab.dir)?;
    let mut export = claim(&store, &notebook.name, lab)?;
    // The cells' folders come first, and must not look like someone else's if the run is cut short.
    [Folder::Data, Folder::Reports].into_iter().try_for_each(|folder| export.mark(folder))?;

    let all = notebook.definitions.names(|kind| !kind.is_value());
    let asked: Vec<&str> =
        if options.cells.is_empty() { all.clone() } else { options.cells.iter().map(Input::text).collect() };
    let mut finished = Vec::new();
    session.run(&asked, |cell| {
        if cell.is_wanted {
            show(&cell)?;
        }
        finished.push(cell);
        Ok(())
    })?;

    let wanted = || finished.iter().filter(|cell| cell.is_wanted);
    let is_complete =
        asked.iter().all(|name| wanted().any(|cell| cell.shown.name.to_lowercase() == name.to_lowercase()));
    let decision = wanted().filter_map(|cell| cell.decision).chain((!is_complete).then_some(Decision::Undecided)).max();
    let cells = cell_table(wanted());
    let (notice, manifest) = (options.notice(all.len() - finished.len()), manifest(notebook, options, lab));
    export.write(Folder::Data, "cells.csv", to_csv(&cell_table(finished.iter())).as_bytes())?;
    let page = page(notebook, finished, notice.clone(), &manifest, kernel_name(lab.registry));
    export.write(Folder::Reports, "index.html", page.to_html().as_bytes())?;
    export.write(Folder::Reports, "README.md", page.to_markdown().as_bytes())?;
    export.write(Folder::Reports, &format!("{}.ipynb", notebook.name.text()), page.to_ipynb().as_bytes())?;
    export.publish(manifest)?;
    let (data, page) = (export.folder(Folder::Data).into(), export.folder(Folder::Reports).join("index.html"));
    Ok(Published { cells, decision, notice, data, page })
}

/// A program with games or agents of its own has a kernel of its own, under a name that Jupyter allows.
pub(crate) fn kernel_name(registry: &Registry) -> String {
    let name = if registry.build() == Build::Stock { "plylab" } else { program_name() };
    name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c), "-")
}

fn claim(store: &Store, name: &StudyName, lab: &Lab) -> Result<Export> {
    let export = Export::claim(store, &lab.dir, name).map_err(|error| match error.kind() {
        ErrorKind::BadInput => error.with_help("rename the notebook, choose another --dir, or move it"),
        _ => error,
    })?;
    match export.previous().filter(|previous| previous.study != STUDY && !lab.force) {
        Some(previous) => {
            Err(Error::bad_input(format!("`{}` holds a {}, not a notebook", name.text(), previous.study))
                .with_help("rename the notebook, or replace those files with --force, which deletes no games"))
        }
        None => Ok(export),
    }
}

fn manifest(notebook: &Notebook, options: &RunOptions, lab: &Lab) -> Manifest {
    let mut outline = Outline::new(STUDY, notebook.title.clone(), "", 0);
    outline.set_build(lab.registry.build());
    outline.set("notebook", from_dir(&notebook.path, &lab.dir));
    outline.set("set", options.changes.iter().map(Input::text).collect::<Vec<_>>());
    outline.set("games", options.games);
    outline.set("cells", notebook.definitions.names(|kind| !kind.is_value()));
    let (name, command) = (notebook.name.text().into(), lab.command.clone());
    Manifest { name, command, tables: vec!["cells".into()], ..outline.manifest }
}

/// `path` from `dir` if it lies there, and else in full.
fn from_dir(path: &Path, dir: &Path) -> String {
    let [path, dir] = [path, dir].map(|path| path.canonicalize().unwrap_or_else(|_| path.into()));
    path.strip_prefix(dir).unwrap_or(&path).display().to_string()
}

fn cell_table<'a>(cells: impl Iterator<Item = &'a Finished>) -> Table {
    let mut table = Table::new(["cell", "kind", "games", "verdict", "finding"]);
    for cell in cells {
        let finding = cell.shown.outputs.iter().find_map(|output| match output {
            Output::Claim(claim) => Some(claim.text.clone()),
            Output::Sentences(sentences) => sentences.first().cloned(),
            _ => None,
        });
        let (games, verdict) = (Some(cell.games).filter(|&games| games > 0), cell.decision.map(Decision::word));
        table.push([
            cell.shown.name.as_str().into(),
            cell.kind.word().into(),
            games.into(),
            verdict.into(),
            Cell::from(finding),
        ]);
    }
    table
}

fn page(
    notebook: &Notebook,
    finished: Vec<Finished>,
    notice: Option<String>,
    manifest: &Manifest,
    kernel: String,
) -> Page {
    let seeds = finished.iter().filter_map(|cell| Some((cell.shown.name.clone(), cell.seed?))).collect();
    let mut by_name: HashMap<String, CellResult> =
        finished.into_iter().map(|cell| (cell.shown.name.clone(), cell.shown)).collect();
    let cells = notebook.definitions.names(|kind| !kind.is_value());
    let mut result = |name: &String| {
        let not_run = vec![Output::Warnings(vec![format!("`{name}` has not run since it last changed")])];
        by_name.remove(name).unwrap_or(CellResult { name: name.clone(), outputs: not_run, ..CellResult::default() })
    };
    let section = |part: &Part| match part {
        Part::Prose(prose) => Section::Prose(prose.clone()),
        Part::Block { source, names } => {
            let results = names.iter().filter(|name| cells.contains(&name.as_str())).map(&mut result).collect();
            Section::Block { source: Some(source.clone()), results }
        }
    };
    let source = Path::new(manifest.settings["notebook"].as_str().unwrap_or_default());
    let to_source =
        Path::new("../..").join(source.with_file_name("")).join("").display().to_string().replace('\\', "/");
    let (version, build, command) = (manifest.plylab.clone(), manifest.build.clone(), manifest.command.clone());
    let (title, sections) = (notebook.title.clone(), notebook.parts.iter().map(section).collect());
    Page { title, notice, sections, to_source, kernel, provenance: Provenance { version, build, command, seeds } }
}
