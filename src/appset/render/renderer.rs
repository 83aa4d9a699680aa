//! Parses and renders one string.

use std::sync::OnceLock;

use super::functions;
use super::legacy::Substitution;
use crate::appset::budget::Budget;
use crate::appset::params::Params;
use crate::appset::set::Spec;
use crate::error::{Context, Result};
use crate::template::{MissingKey, Template, Value};

/// One string, parsed once for all the parameters that it is rendered with.
pub enum Text {
    Fixed(String),
    Legacy(Substitution),
    Go(Template),
}

pub struct Renderer<'a> {
    /// `None` without `goTemplate`.
    missing_key: Option<MissingKey>,
    pub(super) budget: &'a Budget,
    varying_function: OnceLock<&'static str>,
}

impl<'a> Renderer<'a> {
    pub fn new(spec: &Spec, budget: &'a Budget) -> Result<Self> {
        let last_option = || {
            let mut options = spec.go_template_options.iter();
            options.try_fold(MissingKey::default(), |_, option| {
                MissingKey::from_option(option)
            })
        };
        let missing_key = spec.go_template.then(last_option).transpose();
        Ok(Self {
            missing_key: missing_key.context("goTemplateOptions")?,
            budget,
            varying_function: OnceLock::new(),
        })
    }

    pub fn text(&self, source: &str) -> Result<Text> {
        if !source.contains("{{") {
            return Ok(Text::Fixed(source.to_owned()));
        }
        if self.missing_key.is_none() {
            return Substitution::parse(source).map(Text::Legacy);
        }
        let template = Template::parse(source, &functions::ALL)?;
        if let Some(name) = template.varying_function() {
            self.varying_function.get_or_init(|| name);
        }
        Ok(Text::Go(template))
    }

    pub fn render(&self, text: &Text, params: &Params) -> Result<String> {
        self.render_with(text, params, self.missing_key.unwrap_or_default())
    }

    pub(super) fn render_with(
        &self,
        text: &Text,
        params: &Params,
        missing_key: MissingKey,
    ) -> Result<String> {
        let rendered = match text {
            Text::Fixed(text) => text.clone(),
            Text::Legacy(substitution) => return substitution.apply(params, self.budget),
            Text::Go(template) => {
                let data = Value::Map(params.clone());
                self.budget.timed(|| template.execute(&data, missing_key))?
            }
        };
        self.budget.spend(rendered.len())?;
        Ok(rendered)
    }

    /// A function in any parsed template whose result is random or depends on the clock.
    pub fn varying_function(&self) -> Option<&'static str> {
        self.varying_function.get().copied()
    }
}
