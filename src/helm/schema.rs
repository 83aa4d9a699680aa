//! Checks values against `values.schema.json`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Retrieve, Uri, Validator};
use serde_json::Value as Json;

use super::request::Outside;
use super::version::Version;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::once::lock;
use crate::template::{Map, Value, compile_regexp, unsupported};

const MAX_DOWNLOADS: usize = 32;
/// They can form a chain, which the validator follows recursively.
const MAX_REFERENCES: usize = 10_000;
const STACK_BYTES: usize = 32 << 20;
const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_NAMED_FAULTS: usize = 10;

pub struct Schema {
    content: Arc<[u8]>,
    validator: OnceLock<Result<Arc<Validator>>>,
}

impl Schema {
    pub fn new(content: Arc<[u8]>) -> Self {
        let validator = OnceLock::new();
        Self { content, validator }
    }

    pub fn check(
        &self,
        chart: &str,
        values: &Map,
        version: Version,
        outside: &dyn Outside,
    ) -> Result<()> {
        let validator = self
            .validator
            .get_or_init(|| compile(&self.content, version, outside));
        let validator = validator.as_ref().map_err(Error::clone);
        let validator = validator.with_context(|| format!("the values.schema.json of {chart}"))?;
        let (values, chart) = (Value::from(values.clone()).to_json()?, chart.to_owned());
        let validator = Arc::clone(validator);
        within_time(move || validate(&validator, &values, &chart))?
    }
}

fn validate(validator: &Validator, values: &Json, chart: &str) -> Result<()> {
    if validator.is_valid(values) {
        return Ok(());
    }
    let mut error = Error::new(format!(
        "values don't meet the specifications of the schema(s) in the following chart(s):\n{chart}:"
    ));
    for fault in validator.iter_errors(values).take(MAX_NAMED_FAULTS) {
        // Go's idea of a URI or an address differs at the edges.
        if matches!(fault.kind(), ValidationErrorKind::Format { .. }) {
            error.kind = ErrorKind::Unsupported;
        }
        error.message += &format!("\n- at '{}': {}", fault.instance_path(), fault.masked());
    }
    Err(error)
}

/// A few references can make a schema take years, and the validator cannot be interrupted. So it
/// gets a thread that can be left behind.
fn within_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(work()).is_ok())?;
    receiver.recv_timeout(MAX_TIME).map_err(|_| {
        Error::new(format!(
            "the values schema exceeds the limit of {MAX_TIME:?}"
        ))
        .with_hint("simplify its references, or set helm.skipSchemaValidation")
        .with_kind(ErrorKind::Limit)
    })
}

/// The schemas that were downloaded, and the address of one that is still missing.
#[derive(Clone, Default)]
struct Downloads(Arc<Mutex<(ByAddress, Option<String>)>>);

type ByAddress = HashMap<String, Json>;

impl Retrieve for Downloads {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Json, Box<dyn std::error::Error + Send + Sync>> {
        let (known, missing) = &mut *lock(&self.0);
        known.get(uri.as_str()).cloned().ok_or_else(|| {
            *missing = Some(uri.to_string());
            "it was not downloaded".into()
        })
    }
}

fn compile(content: &[u8], version: Version, outside: &dyn Outside) -> Result<Arc<Validator>> {
    let (schema, draft) = read(content, version)?;
    let (schema, downloads) = (Arc::new(schema), Downloads::default());
    for _ in 0..=MAX_DOWNLOADS {
        let (schema, retriever) = (Arc::clone(&schema), downloads.clone());
        let built = within_time(move || {
            jsonschema::options()
                .with_draft(draft)
                .with_retriever(retriever)
                .with_pattern_options(PatternOptions::regex())
                .without_content_encoding_support("base64")
                .without_content_media_type_support("application/json")
                .build(&schema)
        })?;
        let missing = lock(&downloads.0).1.take();
        match (built, missing) {
            (Ok(validator), _) => return Ok(Arc::new(validator)),
            (Err(_), Some(url)) if url.starts_with("http://") || url.starts_with("https://") => {
                let (document, _) = read(&outside.download(&url)?, version).context(&url)?;
                lock(&downloads.0).0.insert(url, document);
            }
            (Err(error), _) => {
                return Err(Error::new(error.to_string()).with_kind(ErrorKind::Unsupported));
            }
        }
    }
    let message = format!("it refers to more than {MAX_DOWNLOADS} other schemas");
    Err(Error::new(message).with_kind(ErrorKind::Limit))
}

/// Up to 3.18.4, Helm's validator knows no draft after the seventh, and reads any as that.
fn read(content: &[u8], version: Version) -> Result<(Json, Draft)> {
    if memchr::memmem::find_iter(content, b"ref\"").count() > MAX_REFERENCES {
        return Err(unsupported(format_args!(
            "a schema with over {MAX_REFERENCES} references"
        )));
    }
    let parsed = serde_json::from_slice::<Json>(content);
    let mut schema =
        parsed.map_err(|error| Error::from(error).with_kind(ErrorKind::Unsupported))?;
    check_patterns(&schema)?;
    let declared = schema
        .as_object_mut()
        .and_then(|fields| fields.remove("$schema"));
    let address = declared
        .as_ref()
        .map(|it| it.as_str().unwrap_or_default().trim_end_matches('#'));
    let name = address.map(|it| it.split_once("://json-schema.org/").unwrap_or_default().1);
    let draft = match name {
        Some("draft-04/schema") => Draft::Draft4,
        Some("draft-06/schema") => Draft::Draft6,
        Some("draft-07/schema") => Draft::Draft7,
        _ if !version.is_at_least(3, 18, 5) => Draft::Draft7,
        Some("draft/2019-09/schema") => Draft::Draft201909,
        Some("draft/2020-12/schema" | "schema") | None => Draft::Draft202012,
        Some(_) => return Err(unsupported("a $schema that is no draft of JSON Schema")),
    };
    Ok((schema, draft))
}

/// Helm refuses a pattern that Go cannot compile, but only where it is really used.
fn check_patterns(schema: &Json) -> Result<()> {
    let Json::Object(fields) = schema else {
        return schema
            .as_array()
            .into_iter()
            .flatten()
            .try_for_each(check_patterns);
    };
    let keys = schema["patternProperties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys());
    for pattern in keys.map(String::as_str).chain(schema["pattern"].as_str()) {
        let is_plain =
            !pattern.contains('\\') && !pattern.contains("(?") && !pattern.contains("[:");
        if pattern.contains("[:") || !is_plain && compile_regexp(pattern)?.is_none() {
            return Err(unsupported(format_args!("the pattern {pattern}")));
        }
    }
    fields.values().try_for_each(check_patterns)
}
