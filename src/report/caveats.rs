//! Collects a run's warnings, and tells which of them are gaps.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::app_id::AppId;
use super::warning::{Hides, Warning, WarningCode};
use crate::wording::{count, some_of};

/// More warnings of a repetitive code than this are folded into one.
const MOST_ALIKE: usize = 2;

/// One cause is one warning, however many apps it concerns.
#[derive(Default)]
pub struct Warnings {
    all: Vec<Warning>,
    /// Where each message stands in `all`.
    positions: HashMap<String, usize>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Caveats {
    pub gaps: Vec<Gap>,
    /// One for each gap, in their order, and then those that can hide no difference.
    pub warnings: Vec<String>,
}

/// Something that could hide a difference that the change makes.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    pub code: WarningCode,
    pub message: String,
    pub hint: Option<String>,
    /// As `namespace/name`.
    pub applications: Vec<String>,
}

impl Warnings {
    pub fn add_about(&mut self, app: &AppId, warnings: impl IntoIterator<Item = Warning>) {
        self.extend(warnings.into_iter().map(|warning| warning.about(app)));
    }

    pub fn retain(&mut self, keeps: impl Fn(&Warning) -> bool) {
        let all = std::mem::take(self).all;
        self.extend(all.into_iter().filter(keeps));
    }

    /// For those that turn out to hide nothing.
    pub fn downgrade(&mut self, is_harmless: impl Fn(&Warning) -> bool) {
        let harmless = self.all.iter_mut().filter(|it| is_harmless(it));
        harmless.for_each(|it| it.hides = Hides::Nothing);
    }

    /// A warning that hides `least_gap` or more is a gap. Under `-v`, none is folded.
    pub fn into_caveats(self, least_gap: Hides) -> Caveats {
        let mut groups = Vec::<Vec<Warning>>::new();
        let is_gap = |warning: &Warning| warning.hides >= least_gap;
        for warning in self.all {
            let is_alike = |group: &&mut Vec<Warning>| {
                group[0].code == warning.code && is_gap(&group[0]) == is_gap(&warning)
            };
            match groups
                .iter_mut()
                .find(is_alike)
                .filter(|_| warning.code.is_repetitive())
            {
                Some(group) => group.push(warning),
                None => groups.push(vec![warning]),
            }
        }
        groups.sort_by_key(|group| !is_gap(&group[0]));
        let mut caveats = Caveats::default();
        for group in &groups {
            for alike in group.chunks(
                if group.len() > MOST_ALIKE && !log::log_enabled!(log::Level::Info) {
                    group.len()
                } else {
                    1
                },
            ) {
                let entry = Gap::of(alike);
                let hint = String::from_iter(entry.hint.iter().map(|hint| format!("; {hint}")));
                caveats.warnings.push(format!("{}{hint}", entry.message));
                caveats.gaps.extend(is_gap(&alike[0]).then_some(entry));
            }
        }
        caveats
    }
}

impl Gap {
    /// The first of them speaks for all.
    fn of(alike: &[Warning]) -> Self {
        let apps = BTreeSet::from_iter(alike.iter().flat_map(|it| &it.apps));
        let mut message = alike[0].summary();
        if alike.len() > 1 {
            let others = Vec::from_iter(
                apps.iter()
                    .filter(|it| !alike[0].apps.contains(it))
                    .map(|it| &it.name),
            );
            message += &match others.len() {
                0 => format!("\n{} more are like it; -v lists them", alike.len() - 1),
                number => format!(
                    "\nthe like holds for {} ({}); -v says why",
                    count(number, "other app"),
                    some_of(&others)
                ),
            };
        }
        Self {
            code: alike[0].code,
            message,
            hint: alike[0].hint.clone(),
            applications: apps.into_iter().map(AppId::qualified_name).collect(),
        }
    }
}

impl Extend<Warning> for Warnings {
    fn extend<T: IntoIterator<Item = Warning>>(&mut self, warnings: T) {
        for warning in warnings {
            let position = *self
                .positions
                .entry(warning.message.clone())
                .or_insert(self.all.len());
            match self.all.get_mut(position) {
                Some(known) => {
                    known.hides = known.hides.max(warning.hides);
                    known.apps.extend(warning.apps);
                }
                None => self.all.push(warning),
            }
        }
    }
}

impl Caveats {
    /// What holds in only some of the environments gets their names in front.
    pub fn of_environments<'a>(each: impl Iterator<Item = (&'a str, Self)>) -> Self {
        let mut merged = Vec::<(String, Option<Gap>, Vec<&str>)>::new();
        let mut number = 0;
        for (name, Self { gaps, warnings }) in each {
            number += 1;
            let mut gaps = gaps.into_iter();
            for warning in warnings {
                let gap = gaps.next();
                // Each failure keeps its environment's name.
                let is_failure = gap
                    .as_ref()
                    .is_some_and(|it| it.code == WarningCode::EnvironmentFailed);
                let same = (merged.iter_mut())
                    .find(|(text, known, _)| *text == warning && known.is_some() == gap.is_some());
                match same.filter(|_| !is_failure) {
                    Some((_, _, names)) => names.push(name),
                    None => merged.push((warning, gap, vec![name])),
                }
            }
        }
        merged.sort_by_key(|(_, gap, _)| gap.is_none());
        let mut caveats = Self::default();
        for (warning, gap, names) in merged {
            let is_failure = gap
                .as_ref()
                .is_some_and(|it| it.code == WarningCode::EnvironmentFailed);
            let place = match names.len() == number && !is_failure {
                true => String::new(),
                false => format!("{}: ", names.join(", ")),
            };
            caveats.warnings.push(format!("{place}{warning}"));
            caveats.gaps.extend(gap.map(|it| Gap {
                message: format!("{place}{}", it.message),
                ..it
            }));
        }
        caveats
    }

    pub fn gap_warnings(&self) -> &[String] {
        &self.warnings[..self.gaps.len()]
    }

    /// The warnings that are no gaps.
    pub fn lesser_warnings(&self) -> &[String] {
        &self.warnings[self.gaps.len()..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::AppKind;

    #[test]
    fn one_cause_is_one_warning_and_gaps_come_first() {
        let mut warnings = Warnings::default();
        warnings.extend([Warning::new(WarningCode::Sides, "a guess")]);
        for (name, hides) in [("web", Hides::Nothing), ("api", Hides::Apps)] {
            let app = AppId::new(AppKind::Application, "argocd", name).unwrap();
            warnings.add_about(
                &app,
                [Warning::new(WarningCode::ParentFailed, "it failed").hiding(hides)],
            );
        }
        let caveats = warnings.into_caveats(Hides::Apps);
        assert_eq!(
            caveats.warnings,
            ["2 apps (api, web): it failed", "a guess"]
        );
        assert_eq!(caveats.gaps[0].applications, ["argocd/api", "argocd/web"]);
        assert_eq!(caveats.lesser_warnings(), ["a guess"]);
    }
}
