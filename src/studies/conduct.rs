//! What is the same for every study: its name and lock, reusing a finished export, and writing a new one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Lab, present, samples};
use crate::arena::GameInfo;
use crate::input::{Error, Result, Table};
use crate::report::chart::{Chart, to_png};
use crate::report::page::Decision;
use crate::report::{from_csv, to_csv};
use crate::store::{BUILD, Export, FigureEntry, Folder, Key, Manifest, Store, StudyName};

/// A study's settings.
pub(crate) trait Study {
    /// Checks everything that can be checked before the first game.
    fn plan(&self, lab: &Lab) -> Result<Box<dyn Plan>>;
}

pub(crate) trait Plan {
    fn outline(&self) -> &Outline;

    /// For `--dry-run`: what would be done, and a sentence on how long it would take. It writes nothing.
    fn preview(&self, lab: &Lab, store: &Store) -> Result<(Table, String)>;

    /// Does what the store lacks. Files that are too long for [`Findings`] go straight to `export`.
    fn run(&self, lab: &Lab, store: &Store, export: &mut Export, manifest: &mut Manifest) -> Result<Findings>;

    /// The few columns that matter, set out for people.
    fn headline(&self, tables: &Tables) -> Table;

    /// A second table for people, shown above the headline.
    fn details(&self, _tables: &Tables) -> Option<Table> {
        None
    }

    /// What `--strict` goes by, if the study decides anything.
    fn decision(&self, _tables: &Tables) -> Option<Decision> {
        None
    }
}

/// What is known of a study before it runs.
#[derive(Default)]
pub(crate) struct Outline {
    pub title: String,
    /// The readable part of the default name.
    pub words: String,
    /// Said before the first game.
    pub notes: Vec<String>,
    /// All but its name, command and results.
    pub manifest: Manifest,
}

impl Outline {
    pub fn new(study: &str, title: String, words: &str, seed: u64) -> Self {
        let (plylab, build) = (env!("CARGO_PKG_VERSION").into(), BUILD.into());
        let manifest =
            Manifest { format: Manifest::FORMAT, plylab, build, study: study.into(), seed, ..Manifest::default() };
        let mut outline = Self { title, words: format!("{study} {words}"), notes: Vec::new(), manifest };
        outline.identify("study", study);
        outline.identify("seed", seed);
        outline
    }

    /// Records a setting, with its default filled in.
    pub fn set(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.manifest.settings.insert(name.into(), value.into());
    }

    pub fn set_game(&mut self, game: &GameInfo) {
        self.set("game", game.spelled_out());
        self.identify("game", game.spelled_out());
    }

    /// Records something that would make this a different study if it changed.
    pub fn identify(&mut self, name: &str, value: impl ToString) {
        self.manifest.identity.insert(name.into(), value.to_string());
    }

    /// Records something that may change behind the same settings, and has the games played anew if it does.
    pub fn depend_on(&mut self, input: &str, fingerprint: &str) {
        self.manifest.inputs.insert(input.into(), blake3::hash(fingerprint.as_bytes()).to_hex()[..16].into());
    }

    pub fn default_name(&self) -> StudyName {
        StudyName::readable(
            &self.words,
            &blake3::hash(format!("{:?}", self.manifest.identity).as_bytes()).to_hex()[..6],
        )
    }
}

/// A study's tables, each saved as `NAME.csv`.
#[derive(Clone, Default)]
pub(crate) struct Tables(BTreeMap<String, Table>);

impl Tables {
    pub fn with_summary(summary: Table) -> Self {
        Self::default().and("summary", summary)
    }

    pub fn and(mut self, name: &str, table: Table) -> Self {
        self.0.insert(name.into(), table);
        self
    }

    /// An empty table if there is none of that name.
    pub fn get(&self, name: &str) -> &Table {
        static EMPTY: Table = Table::EMPTY;
        self.0.get(name).unwrap_or(&EMPTY)
    }

    pub fn summary(&self) -> &Table {
        self.get("summary")
    }
}

#[derive(Default)]
pub(crate) struct Findings {
    pub tables: Tables,
    pub charts: Vec<Chart>,
    pub verdict: Vec<String>,
    pub warnings: Vec<String>,
}

/// A finished study, whether just run or found.
pub(crate) struct Results {
    pub manifest: Manifest,
    pub tables: Tables,
    pub data: PathBuf,
    pub reports: PathBuf,
}

pub(crate) fn conduct(plan: &dyn Plan, name: &StudyName, lab: &Lab) -> Result<Results> {
    let store = Store::open(&lab.dir)?;
    let mut export = Export::claim(&store, &lab.dir, name)?;
    let (data, reports) = (export.folder(Folder::Data).to_owned(), export.folder(Folder::Reports).to_owned());
    let mut manifest =
        Manifest { name: name.text().into(), command: lab.command.clone(), ..plan.outline().manifest.clone() };
    let wanted = Extent::of(lab);
    manifest.digest = digest(plan.outline(), wanted);

    if let Some(previous) = export.previous() {
        // An export with charts serves a run that wants none, and keeps them.
        let serves = |&extent: &Extent| extent >= wanted && digest(plan.outline(), extent) == previous.digest;
        if [Extent::Data, Extent::Charts, Extent::Page].iter().any(serves) && export.is_intact() {
            lab.monitor.note("these results are stored already, so nothing was played");
            return Ok(Results {
                tables: stored_tables(previous, &export)?,
                manifest: previous.clone(),
                data,
                reports,
            });
        }
        compare(previous, &manifest, lab)?;
    }
    plan.outline().notes.iter().for_each(|note| lab.monitor.note(note));

    let findings = plan.run(lab, &store, &mut export, &mut manifest)?;
    for (name, table) in &findings.tables.0 {
        export.write(Folder::Data, &format!("{name}.csv"), to_csv(table).as_bytes())?;
        manifest.tables.push(name.clone());
    }
    (manifest.verdict, manifest.warnings) = (findings.verdict, findings.warnings);
    if wanted >= Extent::Charts {
        write_charts(&findings.charts, &mut export, lab)?;
        let entry = |chart: &Chart| FigureEntry {
            name: chart.name.clone(),
            title: format!("{}. {}", chart.title, chart.subtitle).trim_end().into(),
        };
        manifest.figures.splice(0..0, findings.charts.iter().map(entry));
        manifest.samples = samples::choose(&manifest, findings.tables.summary(), &store)?;
    }
    if wanted == Extent::Page {
        present::write_page(plan, &manifest, &findings.tables, &mut export, lab)?;
    }
    Ok(Results { manifest: export.publish(manifest)?, tables: findings.tables, data, reports })
}

/// How much is exported. Each holds those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Data,
    Charts,
    Page,
}

impl Extent {
    fn of(lab: &Lab) -> Self {
        match (lab.draws_charts, lab.writes_page) {
            (false, _) => Self::Data,
            (true, false) => Self::Charts,
            (true, true) => Self::Page,
        }
    }
}

fn digest(outline: &Outline, extent: Extent) -> String {
    Key::new([format!("{:?}", outline.manifest), format!("{extent:?}")]).text().into()
}

fn stored_tables(manifest: &Manifest, export: &Export) -> Result<Tables> {
    manifest.tables.iter().try_fold(Tables::default(), |tables, name| {
        let path = export.folder(Folder::Data).join(format!("{name}.csv"));
        Ok(tables.and(name, from_csv(&std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?)?))
    })
}

/// Refuses to replace a different study, and says why the same study has to be played anew.
fn compare(previous: &Manifest, next: &Manifest, lab: &Lab) -> Result<()> {
    let differences = previous.differences(next);
    if !differences.is_empty() && !lab.force {
        let message = format!("`{}` holds a different study:\n  {}", next.name, differences.join("\n  "));
        return Err(Error::bad_input(message)
            .with_help("choose another --name, or replace its files with --force, which deletes no games"));
    }
    if let Some(change) = previous.changed_input(next).filter(|_| differences.is_empty()) {
        lab.monitor
            .note(&format!("{change} changed since the last run, so the games that depend on it are played anew"));
    }
    Ok(())
}

pub(crate) fn write_charts(charts: &[Chart], export: &mut Export, lab: &Lab) -> Result<()> {
    let (pool, stop) = (lab.thread_pool()?, &lab.stop);
    let draw = |chart: &Chart| {
        if stop.is_raised() {
            return Err(Error::interrupted());
        }
        let svg = chart.to_svg();
        Ok((to_png(&svg)?, svg))
    };
    let drawn: Vec<(Vec<u8>, String)> = pool.install(|| charts.par_iter().map(draw).collect::<Result<_>>())?;
    for (chart, (png, svg)) in charts.iter().zip(drawn) {
        export.write(Folder::Reports, &format!("{}.svg", chart.name), svg.as_bytes())?;
        export.write(Folder::Reports, &format!("{}.png", chart.name), &png)?;
    }
    Ok(())
}
