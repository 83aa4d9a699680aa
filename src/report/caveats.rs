//! Collects a run's warnings, and tells which of them are gaps.

use std::collections::HashMap;

use serde::Serialize;

use super::app_id::AppId;
use super::warning::{Hides, Warning, WarningCode};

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

    /// A warning that hides `least_gap` or more is a gap.
    pub fn into_caveats(self, least_gap: Hides) -> Caveats {
        let (gaps, others): (Vec<_>, Vec<_>) =
            self.all.into_iter().partition(|it| it.hides >= least_gap);
        let gap = |warning: &Warning| Gap {
            code: warning.code,
            message: warning.summary(),
            hint: warning.hint.clone(),
            applications: warning.apps.iter().map(AppId::qualified_name).collect(),
        };
        Caveats {
            gaps: gaps.iter().map(gap).collect(),
            warnings: gaps.iter().chain(&others).map(Warning::to_string).collect(),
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
