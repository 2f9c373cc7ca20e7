//! The only implementation of [`AnyGame`]. It holds a game, its agents and its books.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::networks::read_network;
use super::{AgentInfo, AnyGame, GameInfo};
use crate::agents::{Book, pruning_rules};
use crate::analysis::{
    self, Analysis, Branch, ChoiceWork, CutWork, GameInProgress, InteractiveGame, Observed, Oracle, PositionSampler,
    PositionSource, RefutationWork, SearchTree, ServedAgent, ServedPlayer, Snapshot, SolveWork, SolverLimits,
};
use crate::base::{Build, Error, Input, Result, Stop, Work};
use crate::engines::{self, ProcessPool, Protocol};
use crate::evaluation::{BUILT_IN, EVAL, InputLayout, Network};
use crate::input::TextFile;
use crate::referee::{
    AnyFactory, BookReach, MatchConfig, MatchWork, Opening, OpeningRule, Openings, PlayerFactory, ResolvedAgent,
    SharedOpenings, chance_seed, chance_stream, common_settings,
};
use crate::rules::{
    AgentCache, AgentKind, Context, Game, Overlay, Position, Recipe, Rng, Seat, Turn, check_conformance, perft,
};
use crate::solver::{solver_for, why_unsolvable};
use crate::spec::{Settings, Value, resolve};

type LoadedBook<G> = (Arc<Book<G>>, Option<String>);

/// How a game was registered.
#[derive(Clone, Default)]
pub(super) struct Registration {
    pub has_hidden_state: bool,
    /// Whether a user added the game, as opposed to its being built in.
    pub is_user_defined: bool,
    pub build: Build,
    /// See [`GameInfo::fingerprint`].
    pub fingerprint: String,
}

pub(crate) struct GameAdapter<G: Game> {
    game: Arc<G>,
    info: GameInfo,
    is_user_defined: bool,
    kinds: Vec<Arc<AgentKind<G>>>,
    /// Keyed by the value of `book`, so that a sweep reads each book once.
    books: Mutex<HashMap<String, LoadedBook<G>>>,
    cache: Arc<AgentCache>,
}

impl<G: Game> GameAdapter<G> {
    pub(super) fn new(
        game: G,
        settings: Settings,
        mut kinds: Vec<Arc<AgentKind<G>>>,
        registration: Registration,
    ) -> Self {
        let Registration { has_hidden_state, is_user_defined, build, fingerprint } = registration;
        // An engine is sent only the moves, which do not determine a position with hidden information.
        kinds.extend((!has_hidden_state).then(|| Arc::new(engines::kind(Protocol::Ugi))));
        kinds.push(Arc::new(engines::kind(Protocol::Snapshot)));
        let describe = |kind: &Arc<AgentKind<G>>| AgentInfo {
            name: kind.name,
            about: kind.about,
            preset: if let Recipe::Preset(preset) = kind.recipe { Some(preset) } else { None },
            is_engine: matches!(kind.recipe, Recipe::Engine),
            declared: [(kind.settings)(&game), common_settings()].concat(),
            counters: kind.counters,
            objection: (kind.objection)(&game),
        };
        let info = GameInfo {
            build,
            fingerprint,
            name: G::NAME,
            title: game.outside().map_or(G::TITLE, |outside| outside.title),
            about: G::ABOUT,
            declared: G::settings(),
            settings,
            seats: game.seats(),
            has_compact_moves: G::COMPACT_MOVES,
            start_form: G::START_FORM,
            roles: game.roles().to_vec(),
            has_hidden_state,
            has_chance: game.has_chance(),
            opening_plies: if has_hidden_state { 0 } else { game.opening_plies(false) },
            opening_plies_with_book: if has_hidden_state { 0 } else { game.opening_plies(true) },
            features: game.features().to_vec(),
            inputs: InputLayout::of(&game).filter(|_| !has_hidden_state),
            pruning_rules: pruning_rules(&game),
            counters: game.counters().to_vec(),
            book: game.book().map(|book| book.about),
            solver: (!has_hidden_state && why_unsolvable(&game).is_none()).then(|| solver_for(&game).info),
            agents: kinds.iter().map(describe).collect(),
        };
        Self { game: Arc::new(game), info, is_user_defined, kinds, books: Mutex::default(), cache: Arc::default() }
    }

    fn load_book(&self, choice: &str, named_by: &Input) -> Result<LoadedBook<G>> {
        if choice == "on" {
            let book = match self.game.book().map(|book| book.csv) {
                Some(Some(csv)) => Book::read(&*self.game, TextFile::from_text("the built-in book", csv.into_owned()))?,
                Some(None) => Book::Rule,
                None => {
                    let error = named_by.error(format!("{} has no built-in book", G::NAME));
                    return Err(error.with_help("make one with `plylab book`, and use it with book=FILE"));
                }
            };
            return Ok((Arc::new(book), None));
        }
        if self.info.has_hidden_state {
            return Err(named_by
                .error(format!("{} has hidden information, so a book file cannot identify its positions", G::NAME)));
        }
        let file = TextFile::open(Path::new(choice), named_by);
        self.read_book(file.map_err(|error| error.with_help("`book` is `on`, `off` or the path of a CSV file"))?)
    }

    fn read_book(&self, file: TextFile) -> Result<LoadedBook<G>> {
        let book = Book::read(&*self.game, file)?;
        let fingerprint = book.fingerprint();
        Ok((Arc::new(book), Some(fingerprint)))
    }

    fn book(&self, choice: &str, named_by: &Input) -> Result<LoadedBook<G>> {
        let mut books = self.books.lock().unwrap_or_else(PoisonError::into_inner);
        if !books.contains_key(choice) {
            books.insert(choice.into(), self.load_book(choice, named_by)?);
        }
        Ok(books[choice].clone())
    }

    fn factory(&self, agent: usize, settings: Settings) -> PlayerFactory<G> {
        // A game with hidden information has no `safe`, and its first agent is `random`.
        let noise_kind = self.kinds.iter().find(|kind| kind.name == "safe").unwrap_or(&self.kinds[0]).clone();
        PlayerFactory {
            kind: self.kinds[agent].clone(),
            noise_kind,
            settings,
            book: None,
            engine: None,
            cache: self.cache.clone(),
        }
    }

    /// The default `alphabeta`, with the game's network if it has one.
    fn judge_of_openings(&self) -> Result<PlayerFactory<G>> {
        let agents = &self.info.agents;
        let judge = agents.iter().position(|agent| agent.name == "alphabeta" && agent.objection.is_none());
        let judge =
            judge.ok_or_else(|| Error::bad_input("balanced openings need a game with two seats and no dice"))?;
        let (mut settings, _) = resolve("alphabeta", &agents[judge].declared, &[])?;
        if self.game.built_in_network().is_some() {
            self.network(&BUILT_IN.into())?;
            settings.insert(EVAL, Value::Text(BUILT_IN.into()));
        }
        Ok(self.factory(judge, settings))
    }

    #[cfg(test)]
    pub fn for_tests(game: G, kinds: Vec<Arc<AgentKind<G>>>) -> Self {
        Self::new(game, Settings::default(), kinds, Registration::default())
    }
}

impl<G: Game> AnyGame for GameAdapter<G> {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn player_factory(
        &self,
        agent: usize,
        settings: &Settings,
        book: &Input,
        engine: Option<Arc<ProcessPool>>,
    ) -> Result<(AnyFactory, Option<String>)> {
        let (book, book_fingerprint) = match settings.text("book") {
            "off" => (None, None),
            choice => self.book(choice, book).map(|(book, fingerprint)| (Some(book), fingerprint))?,
        };
        let factory = PlayerFactory { book, engine, ..self.factory(agent, settings.clone()) };
        Ok((Arc::new(factory), book_fingerprint))
    }

    fn check_agent(&self, agent: &ResolvedAgent) -> Result<()> {
        agent.player(&*self.game).map(drop)
    }

    fn book_reach(&self, agent: &ResolvedAgent) -> Option<BookReach> {
        if let Some((plies, depth)) = agent.settings.optional_text("book_reach").and_then(|text| text.split_once(".."))
        {
            return Some(BookReach { random_plies: plies.parse().ok()?, depth: depth.parse().ok()? });
        }
        let book = agent.factory::<G>().ok()?.book.as_ref().filter(|_| self.info.opening_plies > 0)?;
        let reach = BookReach::of(&*self.game, book, agent.book_file().is_none());
        match agent.settings.optional_integer("book_plies") {
            Some(0) => None,
            plies => Some(plies.map_or(reach, |plies| reach.cut_to(plies as u32))),
        }
    }

    fn openings(&self, rule: &OpeningRule, seed: u64) -> Result<SharedOpenings> {
        if self.info.has_hidden_state && !matches!(rule, OpeningRule::Random { plies: 0 }) {
            let error = Error::bad_input(format!("{} has hidden information, so it cannot use openings", G::NAME));
            return Err(error.with_help("remove --opening-plies and --openings"));
        }
        let judge = matches!(rule, OpeningRule::Balanced(_)).then(|| self.judge_of_openings()).transpose()?;
        Openings::share(&*self.game, rule, seed, judge)
    }

    fn write_openings(&self, openings: &SharedOpenings, rounds: Range<u64>, stop: &Stop) -> Result<Vec<Opening>> {
        Openings::of(openings)?.write(&*self.game, rounds, stop)
    }

    fn read_openings(&self, first_round: u64, written: &[Opening]) -> Result<SharedOpenings> {
        Openings::read_back(&*self.game, first_round, written)
    }

    fn lend_book(&self, path: &str, text: String) -> Result<()> {
        let book = self.read_book(TextFile::from_text(path, text))?;
        self.books.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), book);
        Ok(())
    }

    fn network(&self, path: &Input) -> Result<Arc<Network>> {
        if let Some(known) = self.cache.file(path.text()) {
            return Ok(known);
        }
        let network = Arc::new(read_network(path, &self.info, self.game.built_in_network())?);
        self.cache.keep_file(path.text(), network.clone());
        Ok(network)
    }

    fn lend_network(&self, path: &str, network: Network) {
        self.cache.keep_file(path, Arc::new(network));
    }

    fn observe(&self, moves: &Input, plies: &[u32], has_images: bool, visit: &mut dyn FnMut(Observed)) -> Result<()> {
        analysis::observe(&*self.game, moves, plies, has_images, visit)
    }

    fn match_work(&self, config: MatchConfig) -> Result<Box<dyn Work>> {
        Ok(Box::new(MatchWork::new(self.game.clone(), config, self.is_user_defined)?))
    }

    fn choices<'a>(
        &'a self,
        agent: &'a ResolvedAgent,
        lines: &'a [String],
        seed: u64,
        asks_for_ties: bool,
    ) -> Box<dyn Work + 'a> {
        Box::new(ChoiceWork { game: &*self.game, agent, lines, seed, asks_for_ties })
    }

    fn cut_checks<'a>(&'a self, agent: &'a ResolvedAgent, lines: &'a [String], seed: u64) -> Box<dyn Work + 'a> {
        Box::new(CutWork { game: &*self.game, agent, lines, seed })
    }

    fn search_tree(
        &self,
        agent: &ResolvedAgent,
        moves: &Input,
        plies: u32,
        seed: u64,
        stop: &Stop,
    ) -> Result<Option<SearchTree>> {
        let position = Position::parse(&*self.game, moves)?;
        let seat = self.info.mover(self.game.turn(&position.state), moves)?;
        SearchTree::of(&*self.game, agent, &position, plies, Context::watching(seat, seed, stop.clone()))
    }

    fn branches(&self, moves: &Input, as_opening: bool) -> Result<(Turn, Vec<Branch>)> {
        analysis::branches(&*self.game, moves, as_opening)
    }

    fn check_dealt_moves(&self, moves: &Input, deal: u64) -> Result<(String, Turn)> {
        let position = Position::dealt(&*self.game, &mut Rng::new(deal)).play_text(&self.game, moves)?;
        Ok((position.text(&self.game), self.game.turn(&position.state)))
    }

    fn resumed_seat(&self, moves: &Input) -> Option<Seat> {
        let mut position = Position::parse(&*self.game, moves).ok()?;
        position.state = self.game.resumed(&position.state)?;
        position.seat_to_move(&self.game)
    }

    fn served_agent<'a>(&'a self, agent: &ResolvedAgent) -> Result<Box<dyn ServedAgent + 'a>> {
        Ok(Box::new(ServedPlayer { game: &*self.game, player: agent.player(&*self.game)?, context: None }))
    }

    fn position_class(&self, moves: &str) -> Result<u64> {
        Ok(Position::parse(&*self.game, &moves.into())?.class(&self.game))
    }

    fn movetext(&self, moves: &Input) -> Result<Vec<String>> {
        analysis::movetext(&*self.game, moves)
    }

    fn solutions<'a>(&'a self, lines: &'a [String], limits: SolverLimits, surveys: bool) -> Box<dyn Work + 'a> {
        Box::new(SolveWork { game: &*self.game, lines, limits, surveys })
    }

    fn refutations<'a>(&'a self, agent: &'a ResolvedAgent, moves: &'a str, limits: SolverLimits) -> Box<dyn Work + 'a> {
        Box::new(RefutationWork { game: &*self.game, agent, moves, limits })
    }

    fn test_positions<'a>(&'a self, source: &'a PositionSource, oracle: &'a Oracle, seed: u64) -> Box<dyn Work + 'a> {
        Box::new(PositionSampler { game: &*self.game, source, oracle, seed })
    }

    fn check_conformance(&self, games: u32) -> Result<()> {
        check_conformance(&*self.game, games)
    }

    fn perft(&self, moves: &Input, depth: u32, stop: &Stop) -> Result<u128> {
        let position = Position::dealt(&*self.game, &mut chance_stream(1, 0)).play_text(&self.game, moves)?;
        perft(&*self.game, &position.state, depth, stop).ok_or_else(Error::interrupted)
    }

    fn analyze(&self, agent: &ResolvedAgent, moves: &Input, seed: u64, stop: &Stop) -> Result<Analysis> {
        let position = Position::dealt(&*self.game, &mut chance_stream(seed, 0)).play_text(&self.game, moves)?;
        let seat = self.info.mover(self.game.turn(&position.state), moves)?;
        let mut context = Context::watching(seat, seed, stop.clone());
        context.deal = chance_seed(seed, 0);
        analysis::analyze(&*self.game, agent, &position, context)
    }

    fn overlays(&self, moves: &Input, seed: u64) -> Result<Vec<Overlay>> {
        let position = Position::dealt(&*self.game, &mut chance_stream(seed, 0)).play_text(&self.game, moves)?;
        self.info.mover(self.game.turn(&position.state), moves)?;
        Ok(self.game.overlays(G::view(&position.state)))
    }

    fn replay(&self, moves: &Input, seed: u64, round: u64) -> Result<Vec<Snapshot>> {
        analysis::replay(&*self.game, moves, seed, round)
    }

    fn interactive_game(&self, moves: &Input, seed: u64, round: u64) -> Result<Box<dyn InteractiveGame + '_>> {
        Ok(Box::new(GameInProgress::new(&*self.game, moves, seed, round)?))
    }
}
