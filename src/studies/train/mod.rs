//! `train`: learns a network from self-play, and measures its gain at the same depth and at the same time per move.

mod closing_matches;
mod generations;
mod labels;

use std::sync::Arc;

use self::generations::Generation;
use super::flags::Flag;
use super::matches::{Pairing, RoundRules, elo_cells, interval_cells, named_cells, warnings};
use super::resume::estimate_time;
use super::{
    Environment, Findings, Outline, Plan, Request, RoundOptions, Schedule, Schema, Schemas, StoredRow, Tables,
    save_agent,
};
use crate::base::{Cell, Error, Input, Result, Table, counted, from_here};
use crate::evaluation::{EVAL, InputLayout, Network};
use crate::referee::{OpeningRule, OpeningSubset, ResolvedAgent};
use crate::registry::{AgentRequest, AnyGame};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::spec::{Setting, Value};
use crate::stats::EloEstimate;
use crate::store::{Export, Folder, Key, Manifest, Store};

const DEFAULT_GAMES: u64 = 300_000;
const MIN_GAMES: u64 = 1_000;
const NETWORK_FILE: &str = "network.bin";
const HISTORY_COLUMNS: [&str; 10] =
    ["generation", "games", "positions", "error", "score", "score_low", "score_high", "elo", "elo_low", "elo_high"];

#[derive(Clone, Debug, Default)]
pub(crate) struct TrainRequest {
    pub game: Input,
    pub agent: Input,
    pub rounds: RoundOptions,
}

impl Request for TrainRequest {
    fn flags(&mut self) -> Vec<Flag<'_>> {
        let agent = "The search that plays itself, and that the result is measured against";
        let mut flags = vec![Flag::game(&mut self.game), Flag::agent(&mut self.agent, agent)];
        let mut rounds = self.rounds.flags();
        rounds.retain(|flag| !["log-moves", "seat", "tc", "draw", "resign"].contains(&flag.name));
        rounds[0].help = "The number of self-play games to learn from [default: 300000]";
        flags.extend(rounds);
        flags
    }

    fn plan(&self, env: &Environment) -> Result<Box<dyn Plan>> {
        let game = env.game(&self.game)?;
        let info = game.info();
        let inputs = info.inputs.ok_or_else(|| {
            let error = self.game.error(format!("a network cannot be trained for {}", info.name));
            error.with_help(
                "it needs a game in Rust with two seats, no dice, and features; `plylab tune` fits any weights",
            )
        })?;
        let request = env.agent(&self.agent, info)?;
        let start = request.resolve(&*game)?;
        let declared = request.declared(info);
        let takes_network = declared.iter().any(Setting::is_network) && start.settings.get(EVAL).is_some();
        if !takes_network || declared.iter().all(|setting| setting.name() != "depth") {
            let error = self.agent.error(format!("`{}` cannot label positions with a network's values", start.label));
            return Err(error.with_help("train with `alphabeta`, and give the result to any agent as eval=FILE"));
        }
        let typed_rules = self.rounds.with_defaults(DEFAULT_GAMES)?.capped(env.max_games.max(MIN_GAMES));
        if let Some(games) = self.rounds.games.text.as_ref().filter(|_| typed_rules.games < MIN_GAMES) {
            let error = games.error(format!("{} cannot train a network", counted(typed_rules.games, "game")));
            return Err(error.with_help("the minimum is 1,000, and a clear gain usually takes 20,000 or more"));
        }
        let opening_rule = typed_rules.opening_rule(info, [(&*game, &start)].into_iter());
        let rules = typed_rules.with_openings(opening_rule.part(OpeningSubset::HeldOut(typed_rules.seed)));

        let title = format!("{}: training {}", info.full_title(), start.label);
        let mut outline = Outline::new("train", title, &format!("{} {}", info.name, start.label), rules.seed);
        outline.set_game(info);
        outline.set("agent", start.to_spec_text());
        outline.set("openings", opening_rule.to_string());
        outline.identify("agent", request.identity(&start));
        outline.depend_on_agent(&start);
        typed_rules.describe(&mut outline);
        let games = counted(rules.games, "game");
        outline.notes.push(format!("{}: training on {games} of self-play, seed {}", info.full_title(), rules.seed));
        let openings = game.openings(&opening_rule, rules.seed).map_err(|error| error.at(&rules.openings_flag()))?;
        outline.depend_on("the openings", &openings.fingerprint);
        env.check_memory([&start, &start].into_iter())?;
        Ok(Box::new(TrainPlan { outline, game, inputs, request, start, opening_rule, rules }))
    }
}

struct TrainPlan {
    outline: Outline,
    game: Arc<dyn AnyGame>,
    inputs: InputLayout,
    request: AgentRequest,
    start: ResolvedAgent,
    opening_rule: OpeningRule,
    /// The rules of the closing matches, but with the number of self-play games.
    rules: RoundRules,
}

impl TrainPlan {
    /// The starting agent with other `values`.
    fn agent(&self, label: &str, values: &[(&str, Value)]) -> Result<ResolvedAgent> {
        let values: Vec<(Input, Value)> = values.iter().map(|(key, value)| ((*key).into(), value.clone())).collect();
        let (agent, _) = self.request.resolve_layers(&*self.game, &[], &values)?;
        Ok(ResolvedAgent { label: label.into(), ..agent })
    }

    /// Makes `eval=NAME` mean `network`, and returns that setting.
    fn lend(&self, name: &str, network: Option<Network>) -> Result<(&'static str, Value)> {
        self.game.lend_network(name, network.ok_or_else(|| Error::failed("the game lists no inputs"))?);
        Ok((EVAL, Value::Text(name.into())))
    }

    /// Each of `agents` against the starting agent.
    fn against_start(&self, agents: impl IntoIterator<Item = ResolvedAgent>) -> Vec<Pairing> {
        let start = ResolvedAgent { label: "start".into(), ..self.start.clone() };
        agents.into_iter().map(|agent| Pairing::new(&self.game, vec![agent, start.clone()])).collect()
    }

    /// Scores a few generations on the same new rounds, to chart the progress. Returns the keys of those games.
    fn measure_progress(&self, env: &Environment, store: &Store, generations: &mut [Generation]) -> Result<Vec<Key>> {
        let mut measured: Vec<&mut Generation> = generations.iter_mut().filter(|each| each.agent.is_some()).collect();
        let rules = self.rules.with_new_seed(b"progress", (self.rules.games / 250).clamp(20, 2_000));
        let schedule =
            Schedule::new(env, &rules, self.against_start(measured.iter().flat_map(|each| each.agent.clone())))?;
        schedule.play(env, store)?;
        for (generation, tally) in measured.iter_mut().zip(schedule.tally_so_far(env, store)?) {
            generation.score = tally.score(0);
        }
        Ok(schedule.matches.into_iter().map(|planned| planned.key).collect())
    }

    fn learning_curve(&self, generations: &[Generation]) -> Chart {
        let marks = generations.iter().filter_map(|each| Some(Mark::elo(each.games as f64, each.score?.into())));
        let note = format!("{}. 95% intervals, on the same new rounds", self.outline.title);
        Chart {
            positions: Axis::new("Games of self-play", AxisKind::Linear),
            values: Axis::new("Gain over the starting agent (Elo)", AxisKind::Linear),
            reference: Some(0.0),
            series: vec![Series::new("", Style::Joined, marks)],
            ..Chart::new("learning", "Strength of the network during training", note)
        }
    }
}

/// `history.csv`.
fn history(generations: &[Generation]) -> Table {
    let mut table = Table::new(HISTORY_COLUMNS);
    for (generation, number) in generations.iter().zip(1u64..) {
        let counts = named_cells([
            ("generation", Cell::from(number)),
            ("games", generation.games.into()),
            ("positions", generation.positions.into()),
            ("error", Cell::rounded(generation.error, 5)),
        ]);
        let elo = elo_cells(generation.score.map(EloEstimate::from).unwrap_or_default());
        table.push_named([counts, interval_cells("score", generation.score), elo].concat());
    }
    table
}

impl Plan for TrainPlan {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn schemas(&self, env: &Environment) -> Result<Schemas> {
        let (schedule, budgets) = self.closing_schedule(env, &[], 1.0)?;
        let summary = closing_matches::summary(&schedule, &schedule.blank_tallies(), &budgets);
        Ok([schedule.schemas(&summary, &["equal"]), vec![("history", Schema::of(HISTORY_COLUMNS))]].concat())
    }

    fn preview(&self, env: &Environment, _: &Store) -> Result<(Table, String)> {
        let mut table = Table::new(["games", "generations", "inputs"]);
        table.push([self.rules.games.into(), self.generation_count().into(), (64 * self.inputs.planes).into()]);
        let eval = self.lend("an untrained network", self.game.info().untrained_network())?;
        let schedules = self.self_play(env, &[eval], 0, self.rules.games)?;
        let missing: Vec<_> =
            schedules.iter().map(Schedule::first).map(|planned| (&*planned.work, planned.rounds)).collect();
        Ok((table, estimate_time(env, &missing)? + " That leaves out the fitting and the closing matches."))
    }

    fn run(&self, env: &Environment, store: &Store, export: &mut Export, manifest: &mut Manifest) -> Result<Findings> {
        let (trained, mut generations) = self.learn(env, store, &mut manifest.logs)?;
        manifest.logs.extend(self.measure_progress(env, store, &mut generations)?);
        let folder = export.folder(Folder::Data).to_owned();
        let path = folder.join(NETWORK_FILE);
        let network = self.game.info().quantise(&trained);
        export.write(Folder::Data, NETWORK_FILE, &network.as_ref().map(Network::to_bytes).unwrap_or_default())?;
        let eval = [self.lend(&from_here(&path), network)?];
        save_agent("best", &self.agent("best", &eval)?, self.game.info(), export)?;

        let (schedule, budgets) =
            self.closing_schedule(env, &eval, self.time_per_move(env, store, &mut manifest.logs)?)?;
        let tallies = schedule.play_and_tally(env, store, export)?;
        manifest.matches = schedule.entries();
        let mut verdict = closing_matches::verdict(&tallies, &budgets);
        verdict.extend(schedule.conditions_of_verdict(store, &tallies)?);
        let file = folder.join("best.toml");
        verdict.push(format!(
            "The trained agent is `@{}`. Other agents take `eval={}`.",
            file.display(),
            path.display()
        ));
        Ok(Findings {
            charts: vec![self.learning_curve(&generations)],
            tables: Tables::with_summary(closing_matches::summary(&schedule, &tallies, &budgets))
                .and("history", history(&generations)),
            verdict,
            warnings: warnings(&schedule.matches, &tallies),
        })
    }

    fn agent_files(&self) -> Vec<String> {
        vec!["best".into()]
    }

    fn headline(&self, tables: &Tables) -> Table {
        StoredRow::display(tables.summary(), |row| {
            let about = vec![row.shown_as_is("agent"), row.shown_as_is("budget"), row.shown_count("games")];
            [about, row.shown_strength(), row.shown_cost()].concat()
        })
    }
}
