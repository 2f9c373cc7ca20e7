//! `where` and `row`: which rows a cell means.

use std::cmp::Ordering;

use super::Source;
use crate::input::{Cell, Input, Result, did_you_mean};
use crate::notebook::fields::Field;

/// A row passes if each of the columns passes one of its tests.
#[derive(Clone, Default)]
pub(super) struct Filter(Vec<(String, Vec<Test>)>);

#[derive(Clone)]
struct Test {
    typed: Input,
    value: Cell,
    /// How the cell may compare with `value`.
    allowed: &'static [Ordering],
}

impl Test {
    fn parse(typed: &Input) -> Self {
        use Ordering::{Equal, Greater, Less};
        const SIGNS: [(&str, &[Ordering]); 5] = [
            (">=", &[Greater, Equal]),
            ("<=", &[Less, Equal]),
            ("!=", &[Less, Greater]),
            (">", &[Greater]),
            ("<", &[Less]),
        ];
        let signed = SIGNS
            .iter()
            .find_map(|&(sign, allowed)| Some((value_of(typed.text().strip_prefix(sign)?.trim()), allowed)));
        // A label may start with `<` too.
        let signed = signed.filter(|(value, allowed)| value.number().is_some() || **allowed == [Less, Greater]);
        let (value, allowed) = signed.unwrap_or((value_of(typed.text()), &[Equal]));
        Self { typed: typed.clone(), value, allowed }
    }

    fn passes(&self, cell: &Cell) -> bool {
        match (cell.number(), self.value.number()) {
            (Some(own), Some(value)) => self.allowed.contains(&own.total_cmp(&value)),
            _ if is_same(cell, &self.value) => self.allowed.contains(&Ordering::Equal),
            _ => self.allowed == [Ordering::Less, Ordering::Greater],
        }
    }
}

/// `"50%"` is 0.5.
pub(super) fn value_of(text: &str) -> Cell {
    let number =
        text.strip_suffix('%').map_or_else(|| text.parse::<f64>(), |digits| format!("{}e-2", digits.trim()).parse());
    number.ok().filter(|number| number.is_finite()).map_or_else(|| text.into(), Cell::from)
}

/// Text is compared in any letter case, and a switch is the same by any of its names.
pub(super) fn is_same(a: &Cell, b: &Cell) -> bool {
    let word = |cell: &Cell| match cell.to_string().to_lowercase() {
        word if matches!(&*word, "true" | "yes") => "on".into(),
        word if matches!(&*word, "false" | "no") => "off".into(),
        word => word,
    };
    word(a) == word(b)
}

impl Filter {
    pub fn new<'a>(fields: impl Iterator<Item = &'a Field>, source: &Source) -> Result<Self> {
        let condition = |field: &Field| {
            let Some(column) = &field.subkey else {
                let error = field.key.error(format!("`{}` is a table of columns and their values", field.key));
                return Err(error.with_help(format!("write {} = {{ depth = 4, book = \"on\" }}", field.key)));
            };
            Ok((source.column(column)?, field.some_values()?.iter().map(Test::parse).collect()))
        };
        fields.map(condition).collect::<Result<_>>().map(Self)
    }

    pub fn equal_to(column: &str, value: &Cell) -> Self {
        Self(vec![(
            column.into(),
            vec![Test { typed: Input::default(), value: value.clone(), allowed: &[Ordering::Equal] }],
        )])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(column, _)| column.as_str())
    }

    /// `cells` go with [`Self::columns`].
    pub fn passes(&self, cells: &[Cell]) -> bool {
        self.0.iter().zip(cells).all(|((_, tests), cell)| tests.iter().any(|test| test.passes(cell)))
    }

    /// How many of the source's rows will pass, if that can be known before it has run. A value that none of them will
    /// have is an error.
    pub fn foresee(&self, source: &Source) -> Result<Option<usize>> {
        let Some(keys) = &source.layout.keys else { return Ok(None) };
        let rows = 0..keys.rows().len();
        for (column, tests) in self.0.iter().filter(|(column, _)| keys.column(column).is_some()) {
            let is_unmet = |test: &&Test| !rows.clone().any(|row| test.passes(keys.cell(row, column)));
            if let Some(Test { typed, .. }) = tests.iter().find(is_unmet) {
                let mut values: Vec<String> = Vec::new();
                for value in rows.clone().map(|row| keys.cell(row, column).to_string()) {
                    if !value.is_empty() && values.len() < 100 && !values.contains(&value) {
                        values.push(value);
                    }
                }
                let error = typed.error(format!("no row of `{}` has {column} = {typed}", source.typed));
                return Err(error.with_help(did_you_mean(typed.text(), &values)));
            }
        }
        let passes = |&row: &usize| {
            self.passes(&self.columns().map(|column| keys.cell(row, column).clone()).collect::<Vec<_>>())
        };
        Ok(self.columns().all(|column| keys.column(column).is_some()).then(|| rows.filter(passes).count()))
    }
}

/// `depth=4, book=on`.
impl std::fmt::Display for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let condition = |(column, tests): &(String, Vec<Test>)| {
            let sign = if tests[0].allowed == [Ordering::Equal] { "=" } else { "" };
            format!("{column}{sign}{}", tests.iter().map(|test| test.typed.text()).collect::<Vec<_>>().join(" or "))
        };
        f.write_str(&self.0.iter().map(condition).collect::<Vec<_>>().join(", "))
    }
}

/// Numbers by size, then text by the alphabet, then empty cells.
pub(super) fn compare(a: &Cell, b: &Cell) -> Ordering {
    match (a.number(), b.number(), a, b) {
        (Some(a), Some(b), ..) => a.total_cmp(&b),
        (.., Cell::Text(a), Cell::Text(b)) => a.cmp(b),
        (x, y, ..) => (x.is_none(), *a == Cell::Empty).cmp(&(y.is_none(), *b == Cell::Empty)),
    }
}
