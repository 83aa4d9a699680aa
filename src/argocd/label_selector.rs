//! Kubernetes label selectors, in their object and command-line forms.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
    pub match_labels: BTreeMap<String, String>,
    pub match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    #[serde(default)]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl LabelSelector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.match_labels
            .iter()
            .all(|(key, value)| label(key) == Some(value))
            && self
                .match_expressions
                .iter()
                .all(|requirement| requirement.accepts(label(&requirement.key)))
    }
}

impl Requirement {
    fn accepts(&self, value: Option<&str>) -> bool {
        let listed = value.is_some_and(|value| self.values.iter().any(|listed| listed == value));
        match self.operator {
            Operator::In => listed,
            Operator::NotIn => !listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }

    fn parse(term: &str) -> Option<Self> {
        static TERM: LazyLock<Regex> = LazyLock::new(|| {
            let pattern =
                r"^(!)?\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]*)\))?$";
            Regex::new(pattern).expect("the pattern is fixed")
        });
        let parts = TERM.captures(term.trim())?;
        let text = |first, second| {
            parts
                .get(first)
                .or(parts.get(second))
                .map(|part| part.as_str())
        };
        let operator = match (parts.get(1).is_some(), text(3, 5)) {
            (true, None) => Operator::DoesNotExist,
            (true, Some(_)) => return None,
            (false, None) => Operator::Exists,
            (false, Some("!=" | "notin")) => Operator::NotIn,
            (false, Some(_)) => Operator::In,
        };
        let values = text(4, 6).into_iter().flat_map(|list| list.split(','));
        Some(Self {
            key: parts[2].to_owned(),
            operator,
            values: values.map(|value| value.trim().to_owned()).collect(),
        })
    }
}

/// Reads the syntax of `kubectl --selector`.
impl FromStr for LabelSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut in_list = false;
        let terms = text.split(|character| {
            in_list = character == '(' || (in_list && character != ')');
            character == ',' && !in_list
        });
        let requirements = terms.filter(|term| !term.trim().is_empty()).map(|term| {
            Requirement::parse(term).ok_or_else(|| {
                format!(
                    "cannot read `{term}`: write key=value, key!=value, key in (a,b), key or !key"
                )
            })
        });
        Ok(Self {
            match_labels: BTreeMap::new(),
            match_expressions: requirements.collect::<Result<_, _>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::LabelSelector;

    fn selects(selector: &str) -> bool {
        let selector: LabelSelector = selector.parse().unwrap();
        selector.matches(|key| (key == "example.test/env").then_some("prod"))
    }

    #[test]
    fn every_operator_of_kubectl_is_understood() {
        assert!(selects("example.test/env=prod, team!=a"));
        assert!(selects("example.test/env in (dev, prod),!team"));
        assert!(selects("example.test/env,team notin (a)"));
        assert!(!selects("example.test/env==dev"));
        assert!(!selects("team"));
    }

    #[test]
    fn a_malformed_term_is_named() {
        let error = "a=b,c in d".parse::<LabelSelector>().unwrap_err();
        assert!(error.contains("`c in d`"), "{error}");
    }
}
