//! The points of a sweep: the combinations of the varied values that give different games, agents or opponents.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::base::{Error, Input, OrderBy, Result, count};
use crate::referee::ResolvedAgent;
use crate::registry::{AgentRequest, AnyGame};
use crate::report::json_value;
use crate::spec::{Assignment, MAX_MATCHES, Setting, Unused, Value, Vary, find_setting};
use crate::studies::matches::Cells;
use crate::studies::{Environment, Outline};

/// The settings that limit a search.
pub(crate) const BUDGET_KEYS: [&str; 5] = ["depth", "nodes", "ms", "sims", "tc"];
const GAME_PREFIX: &str = "game.";

/// One variant of the game, the keys that do not apply to it, and the agent as typed for it.
type GameVariant = (Arc<dyn AnyGame>, Vec<Unused>, AgentRequest);

/// What a key changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The agent or the game.
    Varied,
    /// The agent and its opponent.
    Both,
    /// Which opponent plays.
    Opponent,
}

/// Which combinations of values are played.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Design {
    #[default]
    Grid,
    /// The agent as typed, and each single change to it.
    Each,
}

/// What a sweep varies, as typed.
#[derive(Default)]
pub(crate) struct Variation<'a> {
    pub vary: &'a [Input],
    pub both: &'a [Input],
    /// The opponents' labels, if there are several.
    pub opponents: Vec<String>,
    pub design: Design,
}

/// One varied key.
pub(crate) struct Dimension {
    /// As declared, with `game.` before a key of the game.
    pub name: String,
    pub role: Role,
    pub values: Vec<Value>,
    /// Empty for the opponents.
    assignments: Vec<Assignment>,
    setting: Option<Setting>,
}

impl Dimension {
    pub fn is_of_game(&self) -> bool {
        self.name.starts_with(GAME_PREFIX)
    }

    pub fn is_budget(&self) -> bool {
        BUDGET_KEYS.contains(&&*self.name)
    }

    /// Rows that differ in a condition have different opponents, so they are not ranked against each other.
    pub fn is_condition(&self) -> bool {
        self.role != Role::Varied
    }
}

pub(crate) struct GridPoint {
    pub game: Arc<dyn AnyGame>,
    pub agent: ResolvedAgent,
    /// For each dimension, an index into its values; `None` where the key does not apply or is left as typed.
    pub coordinates: Vec<Option<usize>>,
}

/// One combination of values. Several have the same point if they differ only in keys that do not apply.
pub(crate) struct Combination {
    /// As [`GridPoint::coordinates`].
    pub coordinates: Vec<Option<usize>>,
    pub point: usize,
}

pub(crate) struct Grid {
    pub dimensions: Vec<Dimension>,
    pub design: Design,
    pub points: Vec<GridPoint>,
    pub combinations: Vec<Combination>,
    /// The agent with no varied key, in the first game.
    pub request: AgentRequest,
}

impl Grid {
    pub fn new(env: &Environment, game: &Input, agent: &Input, variation: Variation) -> Result<Self> {
        let axes: Vec<Vary> = variation.both.iter().chain(variation.vary).map(Vary::parse).collect::<Result<_>>()?;
        let (game_name, game_settings) = env.registry.declared(game)?;
        let of_game = |axis: &Vary| {
            let has_prefix = axis.key.text().get(..GAME_PREFIX.len())?.eq_ignore_ascii_case(GAME_PREFIX);
            has_prefix.then(|| axis.key.slice(GAME_PREFIX.len()..axis.key.text().len()))
        };
        let mut dimensions: Vec<Option<Dimension>> = Vec::new();
        for axis in &axes {
            dimensions.push(
                of_game(axis).map(|key| dimension(axis, &key, GAME_PREFIX, game_name, &game_settings)).transpose()?,
            );
        }
        // The agent's settings depend on the game, and the game as typed may be valid only with its varied keys.
        let first_values: Vec<Assignment> =
            dimensions.iter().flatten().map(|dimension| dimension.assignments[0].clone()).collect();
        let (first_game, _) = env.game_with(game, &first_values)?;
        let info = first_game.info();
        let request = env.agent(agent, info)?;
        let of_agent = |axis: &Vary| {
            dimension(axis, &axis.key, "", request.kind_name(info), request.declared(info)).map_err(|error| {
                match find_setting(game_name, &game_settings, &axis.key) {
                    Ok(_) => error.with_help(format!("to vary the game's setting, write `{GAME_PREFIX}{}`", axis.key)),
                    Err(_) => error,
                }
            })
        };
        let dimensions =
            dimensions.into_iter().zip(&axes).map(|(known, axis)| known.map_or_else(|| of_agent(axis), Ok));
        let mut dimensions: Vec<Dimension> = dimensions.collect::<Result<_>>()?;
        dimensions[..variation.both.len()].iter_mut().for_each(|dimension| dimension.role = Role::Both);
        if !variation.opponents.is_empty() {
            let values = variation.opponents.into_iter().map(Value::Text).collect();
            let name = "against".into();
            dimensions
                .insert(0, Dimension { name, role: Role::Opponent, values, assignments: Vec::new(), setting: None });
        }
        let mut grid =
            Self { dimensions, design: variation.design, points: Vec::new(), combinations: Vec::new(), request };
        grid.fill(env, game, agent)?;
        Ok(grid)
    }

    /// Each combination's index into the values of each dimension. The last key changes fastest.
    fn index_lists(&self) -> Result<Vec<Vec<Option<usize>>>> {
        let is_crossed = |dimension: &&Dimension| self.design == Design::Grid || dimension.is_condition();
        let (crossed, single): (Vec<_>, Vec<_>) = self.dimensions.iter().partition(is_crossed);
        let changes = 1 + single.iter().map(|dimension| dimension.values.len() as u64).sum::<u64>();
        let size = crossed.iter().fold(changes, |size, dimension| size.saturating_mul(dimension.values.len() as u64));
        if size > MAX_MATCHES as u64 {
            let message = format!("this grid has {} points, and the limit is 10,000 matches per study", count(size));
            return Err(Error::bad_input(message)
                .with_help("vary fewer keys or values; `plylab tune` searches many weights at once"));
        }
        // The conditions are the first dimensions.
        let mut lists = vec![vec![None; self.dimensions.len()]];
        for (key, dimension) in self.dimensions.iter().enumerate() {
            let mut longer = Vec::new();
            for list in lists {
                let is_unchanged = list[crossed.len()..].iter().all(Option::is_none);
                let changed = (0..dimension.values.len()).filter(|_| is_unchanged).map(|index| {
                    let mut changed = list.clone();
                    changed[key] = Some(index);
                    changed
                });
                longer.extend((key >= crossed.len()).then(|| list.clone()).into_iter().chain(changed));
            }
            lists = longer;
        }
        let first_change = |list: &[Option<usize>]| list[crossed.len()..].iter().position(Option::is_some);
        lists.order_by_key(|list| (list[..crossed.len()].to_vec(), first_change(list)));
        Ok(lists)
    }

    /// The values that `indices` give to the dimensions that pass `include`.
    pub fn assignments(&self, indices: &[Option<usize>], include: impl Fn(&Dimension) -> bool) -> Vec<Assignment> {
        let included = self.dimensions.iter().zip(indices).filter(|(dimension, _)| include(dimension));
        included.filter_map(|(dimension, &index)| dimension.assignments.get(index?).cloned()).collect()
    }

    /// The coordinates of the dimensions that pass `include`.
    pub fn part_of(&self, coordinates: &[Option<usize>], include: impl Fn(&Dimension) -> bool) -> Vec<Option<usize>> {
        self.dimensions.iter().zip(coordinates).map(|(dimension, index)| index.filter(|_| include(dimension))).collect()
    }

    /// The points, in groups that share their conditions.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (row, point) in self.points.iter().enumerate() {
            groups.entry(self.part_of(&point.coordinates, Dimension::is_condition)).or_default().push(row);
        }
        groups.into_values().collect()
    }

    fn fill(&mut self, env: &Environment, typed_game: &Input, typed_agent: &Input) -> Result<()> {
        let mut games: HashMap<Vec<Option<usize>>, GameVariant> = HashMap::new();
        let mut seen = HashMap::new();
        let mut ever_unused = Vec::<Unused>::new();
        let mut ever_used = HashSet::new();
        for indices in self.index_lists()? {
            let changes = |of_game: bool| self.assignments(&indices, |dimension| dimension.is_of_game() == of_game);
            let game_indices = self.part_of(&indices, Dimension::is_of_game);
            if !games.contains_key(&game_indices) {
                let (game, unused) = env.game_with(typed_game, &changes(true))?;
                let request = env.agent(typed_agent, game.info())?;
                games.insert(game_indices.clone(), (game, unused, request));
            }
            let (game, unused_by_game, request) = &games[&game_indices];
            let (mut agent, mut unused) = request.resolve_with(&**game, &changes(false))?;
            unused.extend(
                unused_by_game.iter().map(|key| Unused { name: format!("{GAME_PREFIX}{}", key.name), ..key.clone() }),
            );

            let applies = |name: &str| unused.iter().all(|key| key.name != name);
            let coordinates = self.part_of(&indices, |dimension| applies(&dimension.name));
            ever_used.extend(agent.settings.iter().map(|(name, _)| name.to_owned()));
            ever_used.extend(self.varied(&coordinates).into_iter().map(|(name, _)| name));
            unused.retain(|key| ever_unused.iter().all(|known| known.name != key.name));
            ever_unused.extend(unused);
            let conditions = self.part_of(&coordinates, Dimension::is_condition);
            let identity = (game.info().to_spec_text(), agent.fingerprint.clone(), conditions);
            let point = *seen.entry(identity).or_insert(self.points.len());
            if point == self.points.len() {
                let own = self.part_of(&coordinates, |dimension| dimension.role != Role::Opponent);
                agent.label = request.label_with(&agent, &self.varied(&own), game.info());
                self.points.push(GridPoint { game: game.clone(), agent, coordinates: coordinates.clone() });
            }
            self.combinations.push(Combination { coordinates, point });
        }
        ever_unused.into_iter().find(|key| !ever_used.contains(&key.name)).map_or(Ok(()), |key| Err(key.error))
    }

    fn varied(&self, coordinates: &[Option<usize>]) -> Vec<(String, Value)> {
        let each = self.dimensions.iter().zip(coordinates);
        each.filter_map(|(dimension, index)| Some((dimension.name.clone(), dimension.values[(*index)?].clone())))
            .collect()
    }

    /// `depth=4, book=on`, for those of a point's keys whose dimension passes `include`.
    pub fn describe(&self, point: &GridPoint, include: impl Fn(usize) -> bool) -> String {
        let coordinates: Vec<_> = point
            .coordinates
            .iter()
            .enumerate()
            .map(|(dimension, index)| index.filter(|_| include(dimension)))
            .collect();
        self.varied(&coordinates).iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
    }

    /// What sets a point apart from the others of its group.
    pub fn name(&self, point: &GridPoint) -> String {
        let varied = self.describe(point, |key| !self.dimensions[key].is_condition());
        if varied.is_empty() { self.request.short_label().into() } else { varied }
    }

    /// The start of a sentence about a point's group. It is empty if the sweep has no conditions.
    pub fn conditions_phrase(&self, point: &GridPoint) -> String {
        match &*self.describe(point, |key| self.dimensions[key].is_condition()) {
            "" => String::new(),
            conditions => format!("With `{conditions}`: "),
        }
    }

    /// The value of a key at a point, unless it does not apply.
    pub fn value<'a>(&'a self, point: &'a GridPoint, key: usize) -> Option<&'a Value> {
        let Dimension { name, values, .. } = &self.dimensions[key];
        let as_typed = || match name.strip_prefix(GAME_PREFIX) {
            _ if self.design == Design::Grid => None,
            Some(name) => point.game.info().settings.get(name),
            None => point.agent.settings.get(name),
        };
        point.coordinates[key].map(|index| &values[index]).or_else(as_typed)
    }

    /// One cell for each key, empty where it does not apply.
    pub fn cells(&self, point: &GridPoint) -> Cells {
        self.dimensions
            .iter()
            .enumerate()
            .map(|(key, dimension)| (dimension.name.clone(), self.value(point, key).into()))
            .collect()
    }

    /// The names of the varied settings.
    pub fn keys(&self) -> Vec<&str> {
        self.dimensions.iter().map(|dimension| dimension.name.as_str()).collect()
    }

    /// The outline of a `study` that runs on this grid.
    pub fn outline(&self, study: &str, title: String, seed: u64) -> Outline {
        let info = self.points[0].game.info();
        let mut names = self.keys();
        let words = format!("{} {} {}", info.name, self.request.kind_name(info), names.join(" "));
        let mut outline = Outline::new(study, title, &words, seed);
        outline.set_build(info.build);
        let values = |dimension: &Dimension| dimension.values.iter().map(|value| json_value(&value.into())).collect();
        outline.set(
            "vary",
            self.dimensions
                .iter()
                .map(|dimension| (dimension.name.clone(), values(dimension)))
                .collect::<serde_json::Map<_, _>>(),
        );
        names.sort_unstable();
        outline.identify("varied keys", names.join(", "));
        // Varied settings are left out, so that changing their values does not make a different study.
        outline.identify("agent", self.request.identity_apart_from(&names, info));
        outline.set("agent", self.request.typed());
        outline.set("game", info.to_spec_text());
        let mut fixed = info.settings.clone();
        for dimension in self.dimensions.iter().filter(|dimension| dimension.is_of_game()) {
            dimension.setting.iter().flat_map(Setting::affected_names).for_each(|name| drop(fixed.remove(name)));
        }
        outline.identify("game", fixed.to_spec_text(info.name));
        outline
    }
}

fn dimension(axis: &Vary, key: &Input, prefix: &str, owner: &str, declared: &[Setting]) -> Result<Dimension> {
    let setting = declared[find_setting(owner, declared, key)?].clone();
    if prefix.is_empty() && setting.name() == "name" {
        return Err(key.error("`name` is only a label, so varying it would change nothing"));
    }
    let (inputs, values): (Vec<Input>, Vec<Value>) = axis.values(&setting)?.into_iter().unzip();
    let assignments = inputs.into_iter().map(|value| Assignment { key: key.clone(), value }).collect();
    Ok(Dimension {
        name: format!("{prefix}{}", setting.name()),
        role: Role::Varied,
        values,
        assignments,
        setting: Some(setting),
    })
}
