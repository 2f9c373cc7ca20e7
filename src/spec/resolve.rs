//! Resolves layers of assignments into one set of values.

use super::{Assignment, Setting, Settings, Value};
use crate::base::{Error, Input, OrderBy, Result, did_you_mean};

/// Assignments made together. A later layer overrides an earlier one.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    assignments: &'a [Assignment],
    /// Values that the program computed, with their keys.
    values: &'a [(Input, Value)],
    is_typed: bool,
}

impl<'a> Layer<'a> {
    /// A layer from a preset or a file. Its keys are silently dropped if they do not apply.
    pub fn inherited(assignments: &'a [Assignment]) -> Self {
        Self { assignments, values: &[], is_typed: false }
    }

    /// A layer that the user typed. A key that does not apply is reported as [`Unused`].
    pub fn typed(assignments: &'a [Assignment]) -> Self {
        Self { assignments, values: &[], is_typed: true }
    }

    /// Like [`Self::typed`], for values that are known to be valid.
    pub fn of_values(values: &'a [(Input, Value)]) -> Self {
        Self { assignments: &[], values, is_typed: true }
    }
}

/// A typed key that does not apply. It is an error in a match, and in a sweep if it applies to none of the matches.
#[derive(Clone, Debug)]
pub(crate) struct Unused {
    pub name: String,
    pub error: Error,
}

/// Returns the resolved value, or the error of the first unused key.
pub(crate) fn refuse_unused<T>((resolved, unused): (T, Vec<Unused>)) -> Result<T> {
    unused.into_iter().next().map_or(Ok(resolved), |unused| Err(unused.error))
}

/// The index of the setting that `key` names, ignoring letter case. `owner` names the game or agent in the error.
pub(crate) fn find_setting(owner: &str, declared: &[Setting], key: &Input) -> Result<usize> {
    declared.iter().position(|setting| setting.name().eq_ignore_ascii_case(key.text())).ok_or_else(|| {
        let names: Vec<&str> = declared.iter().map(Setting::name).collect();
        let help =
            if names.is_empty() { format!("`{owner}` has no settings") } else { did_you_mean(key.text(), &names) };
        key.error(format!("`{owner}` has no setting `{key}`")).with_help(help)
    })
}

/// Applies `layers` over the defaults of `declared`.
pub(crate) fn resolve(owner: &str, declared: &[Setting], layers: &[Layer]) -> Result<(Settings, Vec<Unused>)> {
    let mut given: Vec<Option<(Value, Option<&Input>)>> = vec![None; declared.len()];
    for layer in layers {
        for (index, value, key) in parse_layer(owner, declared, layer)? {
            let setting = &declared[index];
            for (name, value) in setting.bundled(&value).into_iter().flatten() {
                given[find_setting(owner, declared, &key.with_text(name))?] = Some((value.clone(), None));
            }
            for (other, slot) in declared.iter().zip(&mut given) {
                if are_alternatives(other, setting) {
                    *slot = None;
                }
            }
            given[index] = Some((value, layer.is_typed.then_some(key)));
        }
    }

    let mut settings = Settings::default();
    let mut unused = Vec::new();
    for (setting, slot) in declared.iter().zip(&given) {
        let name = setting.name();
        let is_overridden =
            || declared.iter().zip(&given).any(|(other, slot)| slot.is_some() && are_alternatives(other, setting));
        match (setting.unmet_condition(&settings), slot) {
            (Some(needs), Some((_, Some(key)))) => {
                unused.push(Unused { name: name.into(), error: key.error(format!("`{name}` {needs}")) });
            }
            (Some(_), _) => {}
            (None, _) if setting.is_bundle() => {}
            (None, Some((value, _))) => settings.insert(name, value.clone()),
            (None, None) => {
                if let Some(value) = setting.default_given(&settings).filter(|_| !is_overridden()) {
                    settings.insert(name, value);
                }
            }
        }
    }
    Ok((settings, unused))
}

/// The settings of a flag's `key=value` list, whose items may have commas or spaces between them.
pub(crate) fn resolve_typed(flag: &str, declared: &[Setting], typed: &Input) -> Result<Settings> {
    let assignment = |word: &str| {
        let (key, value) = word.split_once('=').ok_or_else(|| typed.part(word).error("expected key=value"))?;
        Ok(Assignment { key: typed.part(key), value: typed.part(value) })
    };
    let words = typed.text().split([',', ' ']).filter(|word| !word.is_empty());
    resolve(flag, declared, &[Layer::typed(&words.map(assignment).collect::<Result<Vec<_>>>()?)])
        .and_then(refuse_unused)
}

fn are_alternatives(a: &Setting, b: &Setting) -> bool {
    a.group().is_some() && a.group() == b.group()
}

/// Parses one layer. Returns each setting's index, value and key, with bundles first.
fn parse_layer<'a>(owner: &str, declared: &[Setting], layer: &Layer<'a>) -> Result<Vec<(usize, Value, &'a Input)>> {
    let mut values: Vec<(usize, Value, &Input)> = Vec::new();
    let texts = layer.assignments.iter().map(|given| (&given.key, Err(&given.value)));
    for (key, value) in texts.chain(layer.values.iter().map(|(key, value)| (key, Ok(value)))) {
        let index = find_setting(owner, declared, key)?;
        let setting = &declared[index];
        for &(earlier, _, earlier_key) in &values {
            if earlier == index {
                return Err(key.error(format!("`{key}` is given twice")));
            }
            if let Some(group) = setting.group().filter(|_| are_alternatives(&declared[earlier], setting)) {
                return Err(key.error(format!("give one {group}, not both `{earlier_key}` and `{key}`")));
            }
        }
        values.push((index, value.cloned().or_else(|text| setting.parse(text))?, key));
    }
    values.order_by_key(|&(index, ..)| !declared[index].is_bundle());
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Spec;

    fn resolved(inherited: &str, typed: &str) -> Result<String> {
        let declared = [
            Setting::integer("depth", 4, 1..=64, "").one_of("budget"),
            Setting::integer("nodes", 1, 1..=1_000_000, "").optional().one_of("budget"),
            Setting::choice("prune", "none", &["none", "beam"], ""),
            Setting::integer("keep", 4, 1..=9, "").only_when("needs a rule", |s| s.text("prune") != "none"),
            Setting::bundle("weights", "default", vec![("zero", vec![("w.a".into(), Value::Real(0.0))])], ""),
            Setting::weight("a", 1.0, ""),
        ];
        let [inherited, typed] =
            [inherited, typed].map(|keys| Spec::parse(&format!("x:{keys}").as_str().into()).unwrap());
        let layers = [Layer::inherited(&inherited.assignments), Layer::typed(&typed.assignments)];
        let (settings, mut unused) = resolve("x", &declared, &layers)?;
        unused.pop().map_or_else(|| Ok(settings.to_spec_text("x")), |unused| Err(unused.error))
    }

    #[test]
    fn later_layers_win_and_a_budget_replaces_a_budget() {
        assert_eq!(resolved("", "").unwrap(), "x:depth=4,prune=none,w.a=1");
        assert_eq!(resolved("depth=2,w.a=3", "NODES=1e3").unwrap(), "x:nodes=1000,prune=none,w.a=3");
    }

    #[test]
    fn a_bundle_overrides_earlier_layers_but_not_its_own() {
        assert_eq!(resolved("w.a=3", "weights=zero").unwrap(), "x:depth=4,prune=none,w.a=0");
        assert_eq!(resolved("", "w.a=3,weights=zero").unwrap(), "x:depth=4,prune=none,w.a=3");
    }

    #[test]
    fn only_a_typed_key_must_apply() {
        assert_eq!(resolved("prune=beam,keep=2", "prune=none").unwrap(), "x:depth=4,prune=none,w.a=1");
        assert_eq!(resolved("", "keep=2").unwrap_err().message(), "`keep` needs a rule");
    }

    #[test]
    fn bad_keys_and_values_are_refused() {
        for (typed, expected) in [
            ("detph=1", "did you mean `depth`?"),
            ("depth=1,Depth=2", "given twice"),
            ("depth=1,nodes=2", "give one budget"),
            ("depth=65", "from 1 to 64"),
            ("depth=2.5", "a whole number"),
            ("w.a=NaN", "must be a number"),
            ("prune=baem", "did you mean `beam`?"),
        ] {
            let error = resolved("", typed).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
