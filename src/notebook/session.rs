//! Plans and runs cells in dependency order. Each cell's plan uses the results of the cells before it.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::cell_spec::{CellSpec, split_at_dot};
use super::dependency_graph::CellNode;
use super::display_options::{DisplayOptions, look_of};
use super::query::{self, CellData, DataByCell, Source, SourceFiles};
use super::references::is_path;
use super::{CellKind, DependencyGraph, study_cell};
use crate::base::{Error, ErrorKind, Input, OrderBy, Result, did_you_mean, from_here};
use crate::evaluation::EVAL;
use crate::registry::{NamedAgent, Scope};
use crate::report::chart::Look;
use crate::report::page::CellResult;
use crate::store::{Folder, Manifest, StudyName};
use crate::studies::{Decision, Environment, Freshness, Plan, Results, Syntax, freshness, result_section, run_study};

/// One notebook's cells, with the environment that they run in.
pub(crate) struct Session<'a> {
    pub(super) env: Environment<'a>,
    pub(super) name: StudyName,
    /// The folder that input paths are relative to.
    pub(super) folder: PathBuf,
    graph: &'a DependencyGraph,
    /// The path from where results are displayed to the output folder (`--dir`). It is empty or ends in `/`.
    to_dir: String,
    /// Whether each cell's folder name includes a hash of its definition, for notebooks that share a name.
    pub names_by_content: bool,
    files: Rc<SourceFiles>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EnginePolicy {
    Start,
    /// Engine options are read from each cell's last manifest instead.
    NeverStart,
}

/// The cells that cannot be planned without starting a program: each one's index in the graph, state and reason.
type UnplannedCells = Vec<(usize, &'static str, String)>;

/// A cell that is ready to be checked or run.
pub(super) struct PlannedCell<'a> {
    pub index: usize,
    pub cell: &'a CellSpec,
    pub plan: &'a dyn Plan,
    pub env: &'a Environment<'a>,
    pub name: StudyName,
    /// A dependency that has no results yet. If there is one, the plan uses placeholders and cannot be run.
    pub pending_dependency: Option<&'a Input>,
}

/// A cell with its results.
pub(crate) struct CompletedCell {
    pub kind: CellKind,
    pub shown: CellResult,
    pub seed: Option<u64>,
    pub decision: Option<Decision>,
    /// Whether it was requested, or is a dependency of a requested cell.
    pub is_wanted: bool,
    pub was_stored: bool,
    /// The number of games behind its summary.
    pub games: u64,
    /// A hash of the files that it wrote.
    pub digest: String,
}

impl CompletedCell {
    /// A cell that was requested, has just run, and played no games.
    pub(super) fn new(kind: CellKind, shown: CellResult, digest: String) -> Self {
        Self { kind, shown, seed: None, decision: None, is_wanted: true, was_stored: false, games: 0, digest }
    }
}

impl<'a> Session<'a> {
    /// Input paths are relative to `folder`, and results are saved under `name`.
    pub fn new(
        env: &Environment<'a>,
        graph: &'a DependencyGraph,
        folder: &Path,
        name: StudyName,
        to_dir: &str,
    ) -> Self {
        // A cell's folder belongs to the notebook, so an edited cell replaces it without --force.
        let env =
            Environment { scope: Arc::new(Scope::in_folder(folder)), force: true, writes_page: false, ..env.clone() };
        Self {
            env,
            name,
            folder: folder.into(),
            graph,
            to_dir: to_dir.into(),
            names_by_content: false,
            files: Rc::default(),
        }
    }

    /// Finds every mistake that can be found without playing.
    pub fn check(&self) -> Result<()> {
        self.plan_each(|_| Ok(None))
    }

    /// Calls `act` for each cell, which returns the cell's results if it has any.
    pub(super) fn plan_each(&self, mut act: impl FnMut(&PlannedCell) -> Result<Option<Results>>) -> Result<()> {
        self.walk(EnginePolicy::Start, &mut act).map(drop)
    }

    /// Calls `act` for each cell that can be planned without starting an engine.
    pub(super) fn inspect(
        &self,
        mut act: impl FnMut(&PlannedCell) -> Result<Option<Results>>,
    ) -> Result<(DataByCell, UnplannedCells)> {
        self.walk(EnginePolicy::NeverStart, &mut act)
    }

    /// The rows of cells that have run, or of files, as `from = names` would give them.
    pub(super) fn open(&self, names: &[Input], cell_data: &DataByCell) -> Result<Source> {
        for cell in names.iter().filter(|name| !is_path(name)).map(|name| split_at_dot(name).0) {
            if cell_data.get(&cell.text().to_lowercase()).is_none_or(|data| data.manifest.is_none()) {
                let mut known: Vec<&String> = cell_data.keys().collect();
                known.sort();
                return Err(cell
                    .error(format!("no cell `{cell}` has results"))
                    .with_help(did_you_mean(cell.text(), &known)));
            }
        }
        Source::open_all(names, &self.env, cell_data, &self.files)
    }

    /// The tables that `cell` will write, as far as they are known without starting an engine.
    #[cfg(feature = "kernel")]
    pub(super) fn schemas_of(&self, cell: &str) -> Result<crate::studies::Schemas> {
        let (cell_data, _) = self.walk(EnginePolicy::NeverStart, &mut |_| Ok(None))?;
        Ok(cell_data.get(&cell.to_lowercase()).map(|data| data.schemas.clone()).unwrap_or_default())
    }

    /// Runs the cells in `names` and their dependencies. Other cells are included if they need no new games.
    pub(super) fn run(
        &self,
        names: &[String],
        show: &mut dyn FnMut(CompletedCell) -> Result<()>,
    ) -> Result<DataByCell> {
        let is_wanted = self.graph.with_dependencies(names);
        let walked = self.walk(EnginePolicy::Start, &mut |planned| {
            let is_wanted = is_wanted[planned.index];
            let kind = planned.cell.kind;
            let (results, was_stored) = match planned.freshness()? {
                Some(Freshness::Fresh(results)) => {
                    planned.env.note_checked_files();
                    (*results, true)
                }
                Some(_) if is_wanted || kind.is_query() => {
                    if !kind.is_query() {
                        self.env.monitor.note(&format!("running the {} `{}`", kind.word(), planned.cell.name));
                    }
                    let Some(results) = planned.run_study()? else { return Ok(None) };
                    (results, false)
                }
                _ => return Ok(None),
            };
            let manifest = &results.manifest;
            show(CompletedCell {
                kind,
                shown: self.cell_result(planned, &results)?,
                seed: manifest.settings.get("seed").map(|_| manifest.seed),
                decision: planned.plan.decision(&results.tables),
                is_wanted,
                was_stored,
                games: manifest.matches.iter().map(|entry| entry.games).sum(),
                digest: manifest.files_digest(),
            })?;
            Ok(Some(results))
        });
        walked.map(|(cell_data, _)| cell_data)
    }

    /// The results of the `cell` whose folders have this `name`, as part of the report.
    pub(super) fn section(
        &self,
        plan: &dyn Plan,
        results: &Results,
        env: &Environment,
        cell: &str,
        name: &StudyName,
    ) -> Result<CellResult> {
        let to_data = format!("{}{}/{}/", self.to_dir, Folder::Data.name(), name.text());
        Ok(CellResult { name: cell.into(), ..result_section(plan, results, env, &format!("{cell}/"), &to_data)? })
    }

    fn cell_result(&self, planned: &PlannedCell, results: &Results) -> Result<CellResult> {
        let mut shown = self.section(planned.plan, results, planned.env, planned.cell.name.text(), &planned.name)?;
        if planned.cell.kind.is_query() {
            query::trim(planned.cell, results, &mut shown)?;
        } else {
            DisplayOptions::of(planned.cell)?.apply(&mut shown, planned.plan.position());
        }
        Ok(shown)
    }

    /// Plans each cell in turn and calls `act`, which returns the cell's results if it has any.
    fn walk(
        &self,
        engines: EnginePolicy,
        act: &mut dyn FnMut(&PlannedCell) -> Result<Option<Results>>,
    ) -> Result<(DataByCell, UnplannedCells)> {
        let mut env = self.env.clone();
        let mut cell_data = DataByCell::new();
        let mut unplanned = Vec::new();
        let mut default_look = Look::default();
        for (index, (node, name)) in self.graph.nodes.iter().zip(self.folder_names()).enumerate() {
            env.check_stop()?;
            let cell = &node.cell;
            // Later cells refer to files in this folder, and their manifests must not hold absolute paths.
            let folder = PathBuf::from(from_here(&Folder::Data.of(&env.dir, &name)));
            let scope = Arc::make_mut(&mut env.scope);
            match engines {
                EnginePolicy::Start => scope.launch_engines(&env.notices),
                EnginePolicy::NeverStart => scope.launch_nothing(Manifest::read(&folder)?.unwrap_or_default().engines),
            }
            let dependencies: Vec<&Input> =
                self.graph.cell_dependencies(node).iter().map(|(dependency, _)| &dependency.cell.name).collect();
            let unplanned_dependency =
                dependencies.iter().find(|dependency| !cell_data.contains_key(&dependency.text().to_lowercase()));
            if cell.kind == CellKind::Agent {
                scope.name_agent(cell.name.text(), NamedAgent::Typed(cell.all[0].value()?.clone()));
                let checked = self.check_unused_agent(index, &env);
                if unplanned_dependency.is_none() && env.scope.launcher.unplanned().is_none() {
                    checked?;
                }
            }
            if cell.kind == CellKind::Charts {
                default_look = look_of(cell, Look::default())?;
            }
            if cell.kind.is_value() {
                continue;
            }
            if let Some(dependency) = unplanned_dependency {
                let state = unplanned.last().map_or("stale", |&(_, state, _)| state);
                unplanned.push((index, state, format!("it depends on `{dependency}`")));
                continue;
            }
            env.draws_charts = cell.kind.is_query() || DisplayOptions::of(cell)?.has_pictures();
            env.look = look_of(cell, default_look.clone())?;
            let pending_dependency = dependencies
                .into_iter()
                .find(|dependency| cell_data[&dependency.text().to_lowercase()].manifest.is_none());
            let plan = self.plan(node, &env, &cell_data).map_err(|error| error.at(&cell.name));
            let results = match (env.scope.launcher.unplanned(), &plan) {
                (None, Err(error)) => return Err(error.clone()),
                (None, Ok(plan)) => {
                    act(&PlannedCell { index, cell, plan: &**plan, env: &env, name, pending_dependency })?
                }
                (Some((state, reason)), _) => {
                    unplanned.push((index, state, reason));
                    None
                }
            };
            // Even with an unknown engine, planning may succeed and tell later cells this cell's columns.
            let Ok(plan) = plan else { continue };
            let title = &plan.outline().title;
            let data = CellData {
                kind: cell.kind,
                folder,
                manifest: results.map(|results| results.manifest),
                title: if title.is_empty() { cell.name.text() } else { title }.into(),
                schemas: plan.schemas(&env)?,
                files: self.files.clone(),
            };
            publish_to_scope(cell, &*plan, &data, Arc::make_mut(&mut env.scope))?;
            cell_data.insert(cell.name.text().to_lowercase(), data.into());
        }
        Ok((cell_data, unplanned))
    }

    /// The output folder's name for each node.
    fn folder_names(&self) -> Vec<StudyName> {
        let mut names: Vec<StudyName> = Vec::new();
        for CellNode { cell, dependencies } in &self.graph.nodes {
            let mut name = self.name.join(cell.name.text());
            if self.names_by_content {
                let keys = cell.canonical_keys().into_iter().flat_map(|(key, value)| [key, value]);
                let parts: Vec<String> =
                    keys.chain(dependencies.iter().map(|&(dependency, _)| names[dependency].text().into())).collect();
                name = name.with_suffix(&format!("-{}", &blake3::hash(parts.join("\0").as_bytes()).to_hex()[..8]));
            }
            names.push(name);
        }
        names
    }

    fn plan(&self, node: &CellNode, env: &Environment, cell_data: &DataByCell) -> Result<Box<dyn Plan>> {
        if node.cell.kind.is_query() {
            return query::plan(&node.cell, env, cell_data, &self.files);
        }
        let locate = |syntax: Syntax, value: &Input| match syntax {
            Syntax::GameLogs if !is_path(value) => Ok(Source::of_cell(value, "games", cell_data)?.path()),
            _ if syntax == Syntax::GameLogs || syntax.names_file(value) => Ok(env.scope.path(value)),
            _ => Ok(value.clone()),
        };
        let study = study_cell::request(&node.cell, locate)?;
        let game_of = |cell: &CellSpec| Ok::<_, Error>(env.registry.declared(&cell.required("game")?)?.0);
        let game = game_of(&node.cell)?;
        for (dependency, place) in self.graph.cell_dependencies(node) {
            let other = game_of(&dependency.cell)?;
            let name = &dependency.cell.name;
            if other != game {
                return Err(place.error(format!("`{name}` is for {other}, not {game}")));
            }
            if dependency.cell.kind == CellKind::TUNE && place.text().eq_ignore_ascii_case(name.text()) {
                check_level(place, dependency, &node.cell, env)?;
            }
        }
        study.plan(env)
    }

    /// Checks an unused agent against the notebook's games if it suits any, and otherwise against all games.
    fn check_unused_agent(&self, index: usize, env: &Environment) -> Result<()> {
        let nodes = &self.graph.nodes;
        if nodes.iter().any(|node| node.dependencies.iter().any(|&(dependency, _)| dependency == index)) {
            return Ok(());
        }
        let cells = nodes.iter().filter(|node| node.cell.kind.is_cell());
        let mut in_cells: Vec<Input> = cells.filter_map(|node| node.cell.optional("game").ok()?).collect();
        in_cells.order_by(|a, b| a.text().cmp(b.text()));
        in_cells.dedup_by(|a, b| a.text() == b.text());
        let mut unsuited = None;
        let mut bad_setting = None;
        for games in [in_cells, env.registry.names().into_iter().map(Input::from).collect()] {
            for game in games.iter().filter_map(|game| env.game(game).ok()) {
                match env.agent(&nodes[index].cell.name, game.info()).map(|request| request.resolve(&*game)) {
                    Ok(Ok(_)) => return Ok(()),
                    Ok(Err(error)) => bad_setting = bad_setting.or(Some(error)),
                    Err(error) => unsuited = unsuited.or(Some(error)),
                }
            }
            bad_setting.take().map_or(Ok(()), Err)?;
        }
        unsuited.map_or(Ok(()), Err)
    }
}

impl PlannedCell<'_> {
    /// `None` while a dependency has no results.
    pub fn freshness(&self) -> Result<Option<Freshness>> {
        self.pending_dependency.is_none().then(|| freshness(self.plan, &self.name, self.env)).transpose()
    }

    /// `None` if a preview's few games give the cell nothing to work on, as can happen to a book built from games.
    fn run_study(&self) -> Result<Option<Results>> {
        let may_lack_games =
            self.env.max_games < u64::MAX && matches!(self.cell.kind, CellKind::BOOK | CellKind::AUDIT);
        match run_study(self.plan, &self.name, self.env) {
            Err(error) if error.kind() == ErrorKind::BadInput && may_lack_games => {
                self.env.monitor.note(&format!("the preview leaves out `{}`: {}", self.cell.name, error.message()));
                Ok(None)
            }
            Err(error) if error.kind() == ErrorKind::BadInput => Err(error.at(&self.cell.name)),
            other => other.map(Some),
        }
    }
}

/// A tune for difficulty levels produces several agents, so its name alone is ambiguous.
fn check_level(place: &Input, tune: &CellNode, user: &CellSpec, env: &Environment) -> Result<()> {
    let is_bare =
        |value: &Input| value.text().split(':').next().unwrap_or_default().trim().eq_ignore_ascii_case(place.text());
    if env.scope.agent(place.text()).is_none() && user.all.iter().flat_map(|field| &field.values).any(is_bare) {
        let error = place.error(format!("the tune `{}` makes several agents", tune.cell.name));
        return Err(error.with_help(format!("name one, such as `{place}.level1`")));
    }
    Ok(())
}

/// Makes a cell's agents, book, network and games available to later cells. Before a tune has run, its starting agent is used.
fn publish_to_scope(cell: &CellSpec, plan: &dyn Plan, data: &CellData, scope: &mut Scope) -> Result<()> {
    let name = cell.name.text();
    let is_pending = data.manifest.is_none();
    scope.set_pending(data.folder.join("games.csv"), is_pending);
    for (kind, key, file) in [(CellKind::BOOK, "book", "book.csv"), (CellKind::TRAIN, EVAL, "network.bin")] {
        if cell.kind == kind {
            scope.set_pending(data.folder.join(file), is_pending);
            scope.name_file(key, name, data.folder.join(file));
        }
    }
    for file in plan.agent_files() {
        let saved = NamedAgent::Saved(data.folder.join(format!("{file}.toml")));
        let agent = if is_pending { NamedAgent::Typed(cell.required("agent")?) } else { saved };
        if file == "best" {
            scope.name_agent(name, agent.clone());
        }
        scope.name_agent(&format!("{name}.{file}"), agent);
    }
    Ok(())
}
