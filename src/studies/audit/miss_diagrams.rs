//! The worst misses of each setting, drawn as boards.

use std::cmp::Reverse;

use super::recall_report::{Answer, AuditedSetting};
use crate::base::{OrderBy, Result, Table};
use crate::report::board_svg::{BOARDS_PER_ROW, Board, Sheet};
use crate::rules::Turn;
use crate::store::{Export, FigureEntry};
use crate::studies::figure_files::write_drawing;

const MAX_ROWS: usize = 6;
const MAX_RINGS: usize = 24;

/// Writes the figure `misses`, unless nothing was missed or the game has no picture.
pub(super) fn draw(title: &str, settings: &[AuditedSetting], export: &mut Export) -> Result<Option<FigureEntry>> {
    let mut missed: Vec<(&AuditedSetting, Vec<Answer>)> = settings
        .iter()
        .map(|setting| (setting, setting.answers().filter(|answer| answer.is_miss()).collect()))
        .collect();
    missed.order_by_key(|(_, misses)| Reverse(misses.len()));
    let mut rows = Vec::new();
    let mut drawn = Table::new(["setting", "position", "played", "dropped", "moves"]);
    for (setting, mut misses) in missed.into_iter().take(MAX_ROWS) {
        // The worst miss gives up a win, and drops the most winning moves.
        misses.order_by_key(|miss| Reverse((miss.is_won(), miss.position.correct_moves.len())));
        for Answer { number, choice, position, .. } in misses.iter().take(BOARDS_PER_ROW) {
            let texts = [choice.name.clone(), position.correct_moves.join(" "), position.moves.clone()];
            drawn.push([setting.name.as_str().into(), (*number).into()].into_iter().chain(texts.map(Into::into)));
        }
        let boards = misses.iter().take(BOARDS_PER_ROW).filter_map(|&miss| board(setting, miss).transpose());
        let boards: Vec<Board> = boards.collect::<Result<_>>()?;
        if !boards.is_empty() {
            rows.push((
                format!("{}: missed {} of {} positions", setting.name, misses.len(), setting.positions.len()),
                boards,
            ));
        }
    }
    if rows.is_empty() {
        return Ok(None);
    }
    let subtitle = "The worst misses. A ring is a correct move that pruning dropped, and a cross is the move played";
    write_drawing(export, "misses", Sheet { title, subtitle, rows }.to_svg(), &drawn)?;
    Ok(Some(FigureEntry { name: "misses".into(), title: format!("{title}. {subtitle}") }))
}

fn board(setting: &AuditedSetting, miss: Answer) -> Result<Option<Board>> {
    let game = &setting.point.game;
    let moves = &miss.position.moves;
    let correct = &miss.position.correct_moves;
    let last_of = |moves: &str| Ok(game.replay(&moves.into(), 1, 0)?.pop());
    let spot =
        |mv: &String| -> Result<_> { Ok(last_of(&format!("{moves} {mv}"))?.and_then(|after| after.last_move?.1)) };
    let Some((Turn::Seat(mover), Some(picture))) = last_of(moves)?.map(|position| (position.turn, position.picture))
    else {
        return Ok(None);
    };
    let aim = miss.position.result.map_or("move", |result| result.word());
    Ok(Some(Board {
        picture,
        mover: Some(mover),
        last_move: None,
        rings: correct.iter().take(MAX_RINGS).filter_map(|mv| spot(mv).transpose()).collect::<Result<_>>()?,
        cross: spot(&miss.choice.name)?,
        caption: vec![
            format!("Position {}: {} to {aim}", miss.number, game.info().seat_name(mover)),
            format!("Played {}; kept {} of {}", miss.choice.name, miss.kept(), miss.position.legal),
            format!("Dropped {}", correct.join(" ")),
        ],
    }))
}
