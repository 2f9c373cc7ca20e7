//! Flags and cell keys, checked as settings are, so that they get the same messages.

use std::ops::RangeInclusive;

use super::{Setting, Value};
use crate::input::{Input, Result};

pub(crate) fn integer_flag(name: &str, given: &Option<Input>, range: RangeInclusive<u64>) -> Result<Option<u64>> {
    let parse = |input: &Input| {
        // Settings are signed, and a seed may use all 64 bits.
        if let Some(number) = input.text().parse().ok().filter(|number| range.contains(number)) {
            return Ok(number);
        }
        let signed = *range.start() as i64..=i64::try_from(*range.end()).unwrap_or(i64::MAX);
        Ok(Setting::integer(name, 0, signed, "").parse(input)?.number().unwrap_or_default() as u64)
    };
    given.as_ref().map(parse).transpose()
}

/// For a flag that takes a count or a file.
pub(crate) fn reads_as_number(given: &Input) -> bool {
    given.text().replace([',', '_'], "").parse::<f64>().is_ok()
}

pub(crate) fn real_flag(name: &str, given: &Option<Input>, range: RangeInclusive<f64>) -> Result<Option<f64>> {
    let setting = Setting::real(name, 0.0, range, "");
    Ok(given.as_ref().map(|input| setting.parse(input)).transpose()?.as_ref().and_then(Value::number))
}

/// Numbers separated by commas or spaces.
pub(crate) fn real_list_flag(name: &str, given: &Input, range: RangeInclusive<f64>) -> Result<Vec<f64>> {
    let items = given.text().split([',', ' ']).filter(|item| !item.is_empty());
    items.filter_map(|item| real_flag(name, &Some(given.part(item)), range.clone()).transpose()).collect()
}

/// The value that goes with the word given, or with the first word.
pub(crate) fn choice_flag<T: Copy>(name: &str, given: &Option<Input>, choices: &[(&str, T)]) -> Result<T> {
    let words: Vec<&str> = choices.iter().map(|&(word, _)| word).collect();
    let word = given.as_ref().map(|input| Setting::choice(name, words[0], &words, "").parse(input)).transpose()?;
    Ok(word.and_then(|word| choices.iter().find(|(known, _)| *known == word.to_string())).unwrap_or(&choices[0]).1)
}
