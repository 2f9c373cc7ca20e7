//! Opening books, matched by position.

use std::collections::HashMap;

use crate::input::{CsvFile, Error, Result, TextFile};
use crate::rules::{Game, Rng, Turn, mirrored_lines, parse_line, parse_move};

pub(crate) enum Book<G: Game> {
    /// The game computes its moves.
    Rule,
    /// Weighted moves by position key. Every mirror image is entered too, so a look-up is one probe.
    Table(HashMap<u64, Vec<(G::Move, f64)>>),
}

impl<G: Game> Book<G> {
    /// Reads CSV with `moves,move,weight`. Without a `weight` column, every move weighs 1.
    pub fn read(game: &G, file: TextFile) -> Result<Self> {
        let name = file.name().to_owned();
        let mut file = CsvFile::new(file, &["moves", "move"])?;
        let [moves_column, move_column] = ["moves", "move"].map(|name| file.column(name).unwrap_or_default());
        let weight_column = file.column("weight");
        let mut positions = HashMap::new();
        while let Some(row) = file.next_row()? {
            let (mut line, state) = parse_line(game, &row.located(moves_column), &mut Rng::new(0))?;
            if game.turn(&state) == Turn::Chance {
                return Err(row.located(move_column).error("a book cannot choose a roll of the dice"));
            }
            line.push(parse_move(game, &state, &row.located(move_column), line.len() + 1)?);
            let weight = weight_column.map_or(Ok(1.0), |column| row.number(column))?;
            if let Some(column) = weight_column.filter(|_| !(0.0..=1e15).contains(&weight)) {
                return Err(row.located(column).error("a weight must be from 0 to 1e15"));
            }
            if weight > 0.0 {
                Self::enter(game, &line, weight, &mut positions)?;
            }
        }
        if positions.is_empty() {
            return Err(Error::bad_input(format!("the book {name} has no moves")));
        }
        Ok(Self::Table(positions))
    }

    /// A move that is listed twice, by transposition or symmetry, keeps the higher weight.
    fn enter(game: &G, line: &[G::Move], weight: f64, positions: &mut HashMap<u64, Vec<(G::Move, f64)>>) -> Result<()> {
        for image in mirrored_lines(game, line) {
            let Some((&mv, before)) = image.split_last() else { continue };
            let mut state = game.start(&mut Rng::new(0));
            before.iter().for_each(|&earlier| game.play(&mut state, earlier));
            let no_key = || Error::bad_input(format!("{} gives its positions no key, which a book needs", G::NAME));
            let offers = positions.entry(game.key(&state).ok_or_else(no_key)?).or_default();
            match offers.iter_mut().find(|(known, _)| *known == mv) {
                Some((_, known_weight)) => *known_weight = known_weight.max(weight),
                None => offers.push((mv, weight)),
            }
        }
        Ok(())
    }

    /// A digest of what the book plays, the same however its file was saved.
    pub fn fingerprint(&self) -> String {
        let Self::Table(positions) = self else { return "rule".into() };
        let mut rows: Vec<(u64, String)> =
            positions.iter().map(|(&key, offers)| (key, format!("{offers:?}"))).collect();
        rows.sort_unstable();
        blake3::hash(format!("{rows:?}").as_bytes()).to_hex().to_string()
    }

    /// Appends the book's moves for `state`.
    pub fn offers(&self, game: &G, state: &G::State, offers: &mut Vec<(G::Move, f64)>) {
        match self {
            Self::Rule => game.book_moves(G::view(state), offers),
            Self::Table(positions) => {
                offers.extend(game.key(state).and_then(|key| positions.get(&key)).into_iter().flatten());
            }
        }
    }
}
