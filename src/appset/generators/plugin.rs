//! The plugin generator: parameters from a service that the cluster's operator runs.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::values::{Values, add_values, parsed_params};
use crate::appset::params::Params;
use crate::appset::remote::{Api, Token};
use crate::appset::scope::Scope;
use crate::argocd::secret_field;
use crate::error::{Context, Error, Result};
use crate::fetch::http;
use crate::template::Value;

const DEFAULT_SECRET: &str = "argocd-secret";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    config_map_ref: ConfigMapRef,
    input: Input,
    values: Values,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMapRef {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    parameters: Option<BTreeMap<String, Json>>,
}

#[derive(Deserialize)]
struct Answer {
    output: Output,
}

#[derive(Deserialize)]
struct Output {
    /// Required though it may be null, so that no other reply can pass for an empty list.
    #[serde(deserialize_with = "Option::deserialize")]
    parameters: Option<Vec<Json>>,
}

pub fn generate(scope: &Scope, spec: Spec) -> Result<Vec<Params>> {
    let name = &spec.config_map_ref.name;
    let config = scope
        .world
        .remote()
        .config_map(&scope.world.settings().namespace, name)?;
    let api = connect(scope, &config).with_context(|| format!("the ConfigMap {name}"))?;
    let parameters = spec.input.parameters.unwrap_or_default();
    let input = match parameters.is_empty() {
        true => json!({}),
        false => json!({"parameters": parameters}),
    };
    let question = json!({"applicationSetName": scope.set.object.name(), "input": input});
    let ask = || -> Result<Answer> {
        let reply = api.post(&["api", "v1", "getparams.execute"], &question)?;
        let mut body = with_lower_case_keys(reply.required()?);
        if let Some(output) = body.get_mut("output") {
            *output = with_lower_case_keys(output.take());
        }
        reply.decode(&body)
    };
    let answer = ask().map_err(|error| {
        error.with_hint(format!(
            "the plugin must answer from here at the baseUrl in the ConfigMap {name}"
        ))
    })?;
    let mut sets = Vec::new();
    for object in answer.output.parameters.iter().flatten() {
        let params = parsed_params(scope, object)?;
        params.insert(
            "generator",
            Value::from_json(&json!({"input": {"parameters": parameters}})),
        );
        sets.push(params);
    }
    add_values(scope, &spec.values, &sets)?;
    Ok(sets)
}

/// Go matches a struct's fields in any case, and a plugin written in Go may send `Output`.
fn with_lower_case_keys(value: Json) -> Json {
    match value {
        Json::Object(fields) => (fields.into_iter())
            .map(|(key, field)| (key.to_lowercase(), field))
            .collect(),
        other => other,
    }
}

/// The cluster's own ConfigMap pairs the token with the address, so a branch chooses neither.
fn connect<'a>(scope: &Scope<'a>, config: &BTreeMap<String, String>) -> Result<Api<'a>> {
    let required = |key: &str| {
        let value = config.get(key).filter(|value| !value.is_empty());
        value.ok_or_else(|| Error::new(format!("it has no {key}")))
    };
    let base = http::parse_url(required("baseUrl")?)?;
    let token = Token::bearer(&token(scope, required("token")?)?);
    let seconds = config
        .get("requestTimeout")
        .map(|seconds| seconds.parse::<u32>());
    let seconds = seconds
        .transpose()
        .context("requestTimeout")?
        .filter(|seconds| *seconds > 0);
    let mut api = Api::new(&scope.world.remote().answers, base, Some(token));
    api.timeout = seconds.map(|seconds| Duration::from_secs(seconds.into()));
    Ok(api)
}

/// Follows `$key` or `$secret:key`.
fn token(scope: &Scope, reference: &str) -> Result<String> {
    let reference = reference.strip_prefix('$').ok_or_else(|| {
        Error::new("its token does not refer to a Secret")
            .with_hint("write `$key` or `$secret:key`")
    })?;
    let (name, key) = reference
        .split_once(':')
        .unwrap_or((DEFAULT_SECRET, reference));
    let secret = scope
        .world
        .remote()
        .secret(&scope.world.settings().namespace, name)?;
    // Argo CD sends the reference itself when the key is absent.
    Ok(secret_field(&secret, key)
        .map_or_else(|| format!("${key}"), |token| token.trim().to_owned()))
}
