//! An Application's fields as Argo CD's Go types have them.
//!
//! Every generated app passes through those types, which drop unknown and empty fields. Doing the
//! same makes it equal to the copy in the cluster.

use serde_json::{Map, Value};

use self::Presence::{Always, IfFilled, IfSet};
use self::Shape::{Flag, FreeForm, Integer, List, MapOf, Struct, Text, TextOrInteger};
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Flag,
    Integer,
    TextOrInteger,
    FreeForm,
    List(&'static Shape),
    MapOf(&'static Shape),
    Struct(&'static [Field]),
}

/// When a field is written.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Always,
    /// Even as `false` or `{}`.
    IfSet,
    IfFilled,
}

type Field = (&'static str, Shape, Presence);

const TEXTS: Shape = List(&Text);
const TEXT_MAP: Shape = MapOf(&Text);
const NAMES_AND_VALUES: Shape = List(&Struct(&[("name", Text, Always), ("value", Text, Always)]));

const APPLICATION: Shape = Struct(&[
    ("apiVersion", Text, IfFilled),
    ("kind", Text, IfFilled),
    ("metadata", METADATA, Always),
    ("spec", SPEC, Always),
]);

const METADATA: Shape = Struct(&[
    ("name", Text, IfFilled),
    ("namespace", Text, IfFilled),
    ("labels", TEXT_MAP, IfFilled),
    ("annotations", TEXT_MAP, IfFilled),
    ("finalizers", TEXTS, IfFilled),
]);

const SPEC: Shape = Struct(&[
    ("project", Text, Always),
    ("destination", DESTINATION, Always),
    ("source", SOURCE, IfSet),
    ("sources", List(&SOURCE), IfFilled),
    ("sourceHydrator", SOURCE_HYDRATOR, IfSet),
    ("syncPolicy", SYNC_POLICY, IfSet),
    ("ignoreDifferences", List(&IGNORE_DIFFERENCES), IfFilled),
    ("info", NAMES_AND_VALUES, IfFilled),
    ("revisionHistoryLimit", Integer, IfSet),
]);

const DESTINATION: Shape = Struct(&[
    ("server", Text, IfFilled),
    ("name", Text, IfFilled),
    ("namespace", Text, IfFilled),
]);

const SOURCE: Shape = Struct(&[
    ("repoURL", Text, Always),
    ("path", Text, IfFilled),
    ("targetRevision", Text, IfFilled),
    ("tagPrefix", Text, IfFilled),
    ("chart", Text, IfFilled),
    ("ref", Text, IfFilled),
    ("name", Text, IfFilled),
    ("helm", HELM, IfSet),
    ("kustomize", KUSTOMIZE, IfSet),
    ("directory", DIRECTORY, IfSet),
    ("plugin", PLUGIN, IfSet),
]);

const HELM: Shape = Struct(&[
    ("valueFiles", TEXTS, IfFilled),
    ("values", Text, IfFilled),
    ("valuesObject", FreeForm, IfSet),
    ("parameters", List(&HELM_PARAMETER), IfFilled),
    ("fileParameters", List(&HELM_FILE_PARAMETER), IfFilled),
    ("releaseName", Text, IfFilled),
    ("version", Text, IfFilled),
    ("namespace", Text, IfFilled),
    ("kubeVersion", Text, IfFilled),
    ("apiVersions", TEXTS, IfFilled),
    ("passCredentials", Flag, IfFilled),
    ("ignoreMissingValueFiles", Flag, IfFilled),
    ("skipCrds", Flag, IfFilled),
    ("skipTests", Flag, IfFilled),
    ("skipSchemaValidation", Flag, IfFilled),
]);

const HELM_PARAMETER: Shape = Struct(&[
    ("name", Text, IfFilled),
    ("value", Text, IfFilled),
    ("forceString", Flag, IfFilled),
]);

const HELM_FILE_PARAMETER: Shape = Struct(&[("name", Text, IfFilled), ("path", Text, IfFilled)]);

const KUSTOMIZE: Shape = Struct(&[
    ("namePrefix", Text, IfFilled),
    ("nameSuffix", Text, IfFilled),
    ("namespace", Text, IfFilled),
    ("version", Text, IfFilled),
    ("kubeVersion", Text, IfFilled),
    ("apiVersions", TEXTS, IfFilled),
    ("images", TEXTS, IfFilled),
    ("components", TEXTS, IfFilled),
    ("commonLabels", TEXT_MAP, IfFilled),
    ("commonAnnotations", TEXT_MAP, IfFilled),
    ("replicas", List(&KUSTOMIZE_REPLICA), IfFilled),
    ("patches", List(&KUSTOMIZE_PATCH), IfFilled),
    ("forceCommonLabels", Flag, IfFilled),
    ("forceCommonAnnotations", Flag, IfFilled),
    ("commonAnnotationsEnvsubst", Flag, IfFilled),
    ("ignoreMissingComponents", Flag, IfFilled),
    ("labelWithoutSelector", Flag, IfFilled),
    ("labelIncludeTemplates", Flag, IfFilled),
]);

const KUSTOMIZE_REPLICA: Shape =
    Struct(&[("name", Text, Always), ("count", TextOrInteger, Always)]);

const KUSTOMIZE_PATCH: Shape = Struct(&[
    ("path", Text, IfFilled),
    ("patch", Text, IfFilled),
    ("target", KUSTOMIZE_TARGET, IfSet),
    ("options", MapOf(&Flag), IfFilled),
]);

const KUSTOMIZE_TARGET: Shape = Struct(&[
    ("group", Text, IfFilled),
    ("version", Text, IfFilled),
    ("kind", Text, IfFilled),
    ("name", Text, IfFilled),
    ("namespace", Text, IfFilled),
    ("annotationSelector", Text, IfFilled),
    ("labelSelector", Text, IfFilled),
]);

const DIRECTORY: Shape = Struct(&[
    ("recurse", Flag, IfFilled),
    ("include", Text, IfFilled),
    ("exclude", Text, IfFilled),
    ("jsonnet", JSONNET, IfFilled),
]);

const JSONNET: Shape = Struct(&[
    ("extVars", List(&JSONNET_VARIABLE), IfFilled),
    ("tlas", List(&JSONNET_VARIABLE), IfFilled),
    ("libs", TEXTS, IfFilled),
]);

const JSONNET_VARIABLE: Shape = Struct(&[
    ("name", Text, Always),
    ("value", Text, Always),
    ("code", Flag, IfFilled),
]);

const PLUGIN: Shape = Struct(&[
    ("name", Text, IfFilled),
    ("env", NAMES_AND_VALUES, IfFilled),
    ("parameters", List(&PLUGIN_PARAMETER), IfFilled),
]);

const PLUGIN_PARAMETER: Shape = Struct(&[
    ("name", Text, IfFilled),
    ("string", Text, IfSet),
    ("map", TEXT_MAP, IfSet),
    ("array", TEXTS, IfSet),
]);

const SOURCE_HYDRATOR: Shape = Struct(&[
    ("drySource", DRY_SOURCE, Always),
    ("syncSource", SYNC_SOURCE, Always),
    (
        "hydrateTo",
        Struct(&[("targetBranch", Text, Always)]),
        IfSet,
    ),
]);

const DRY_SOURCE: Shape = Struct(&[
    ("repoURL", Text, Always),
    ("targetRevision", Text, Always),
    ("path", Text, Always),
    ("helm", HELM, IfSet),
    ("kustomize", KUSTOMIZE, IfSet),
    ("directory", DIRECTORY, IfSet),
    ("plugin", PLUGIN, IfSet),
]);

const SYNC_SOURCE: Shape = Struct(&[
    ("targetBranch", Text, Always),
    ("path", Text, Always),
    ("repoURL", Text, IfFilled),
]);

const SYNC_POLICY: Shape = Struct(&[
    ("automated", AUTOMATED, IfSet),
    ("syncOptions", TEXTS, IfFilled),
    ("retry", RETRY, IfSet),
    ("managedNamespaceMetadata", NAMESPACE_METADATA, IfSet),
]);

const AUTOMATED: Shape = Struct(&[
    ("prune", Flag, IfSet),
    ("selfHeal", Flag, IfSet),
    ("allowEmpty", Flag, IfSet),
    ("enabled", Flag, IfSet),
]);

const RETRY: Shape = Struct(&[
    ("limit", Integer, IfFilled),
    ("backoff", BACKOFF, IfSet),
    ("refresh", Flag, IfFilled),
]);

const BACKOFF: Shape = Struct(&[
    ("duration", Text, IfFilled),
    ("factor", Integer, IfSet),
    ("maxDuration", Text, IfFilled),
]);

const NAMESPACE_METADATA: Shape = Struct(&[
    ("labels", TEXT_MAP, IfFilled),
    ("annotations", TEXT_MAP, IfFilled),
]);

const IGNORE_DIFFERENCES: Shape = Struct(&[
    ("group", Text, IfFilled),
    ("kind", Text, Always),
    ("name", Text, IfFilled),
    ("namespace", Text, IfFilled),
    ("jsonPointers", TEXTS, IfFilled),
    ("jqPathExpressions", TEXTS, IfFilled),
    ("managedFieldsManagers", TEXTS, IfFilled),
]);

/// Kustomize flags that do not keep the options from counting as empty.
const WEIGHTLESS_KUSTOMIZE_FLAGS: [&str; 5] = [
    "forceCommonLabels",
    "forceCommonAnnotations",
    "commonAnnotationsEnvsubst",
    "labelWithoutSelector",
    "labelIncludeTemplates",
];

/// Afterwards `metadata`, `spec` and `spec.destination` are objects, and every field has its type.
pub fn conform(app: &mut Value) -> Result<()> {
    APPLICATION.conform(app).map_err(|Mismatch { path, expected }| {
        let field = path.strip_prefix('.').unwrap_or("it");
        Error::new(format!("{field} must be {expected}")).with_hint(
            "quote numbers and booleans that are meant as text; only templatePatch can compute other types",
        )
    })
}

/// Respells fields such as `repoUrl`, since Go's JSON decoder reads a patch without regard to case.
pub fn respell_fields(app: &mut Value) {
    APPLICATION.respell(app);
}

/// The same for one source.
pub fn respell_source(source: &mut Value) {
    SOURCE.respell(source);
}

/// Drops the empty options that the controller does not write, from an app that conforms.
pub fn drop_empty_options(app: &mut Value) {
    let Some(spec) = app.get_mut("spec").and_then(Value::as_object_mut) else {
        return;
    };
    if spec.get("syncPolicy").is_some_and(is_empty) {
        spec.remove("syncPolicy");
    }
    if spec.contains_key("sources") {
        return;
    }
    if let Some(Value::Object(source)) = spec.get_mut("source") {
        let is_weightless = |key: &String| WEIGHTLESS_KUSTOMIZE_FLAGS.contains(&key.as_str());
        source.retain(|tool, options| match options {
            Value::Object(options) => tool == "plugin" || !options.keys().all(is_weightless),
            _ => true,
        });
    }
}

/// Whether this is Go's zero value, or a list or map without items.
pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

struct Mismatch {
    path: String,
    expected: &'static str,
}

impl Mismatch {
    fn within(mut self, step: String) -> Self {
        self.path.insert_str(0, &step);
        self
    }
}

impl Shape {
    fn conform(self, value: &mut Value) -> Result<(), Mismatch> {
        if value.is_null() {
            *value = self.zero();
        }
        match (self, value) {
            (FreeForm, _) | (Text | TextOrInteger, Value::String(_)) | (Flag, Value::Bool(_)) => {
                Ok(())
            }
            (Integer | TextOrInteger, Value::Number(number)) if number.is_i64() => Ok(()),
            (List(shape), Value::Array(items)) => {
                items.iter_mut().enumerate().try_for_each(|(index, item)| {
                    shape
                        .conform(item)
                        .map_err(|fault| fault.within(format!("[{index}]")))
                })
            }
            (MapOf(shape), Value::Object(entries)) => {
                entries.retain(|_, item| !item.is_null());
                entries.iter_mut().try_for_each(|(key, item)| {
                    shape
                        .conform(item)
                        .map_err(|fault| fault.within(format!(".{key}")))
                })
            }
            (Struct(fields), Value::Object(entries)) => conform_struct(fields, entries),
            _ => Err(Mismatch {
                path: String::new(),
                expected: self.description(),
            }),
        }
    }

    fn respell(self, value: &mut Value) {
        match (self, value) {
            (List(shape), Value::Array(items)) => {
                items.iter_mut().for_each(|item| shape.respell(item));
            }
            (Struct(fields), Value::Object(entries)) => {
                for (key, mut entry) in std::mem::take(entries) {
                    let field = fields.iter().find(|it| it.0.eq_ignore_ascii_case(&key));
                    if let Some(&(name, shape, _)) = field {
                        shape.respell(&mut entry);
                        decode_over(entries.entry(name).or_insert(Value::Null), entry);
                    }
                }
            }
            _ => {}
        }
    }

    fn zero(self) -> Value {
        match self {
            Text => "".into(),
            Flag => false.into(),
            Integer | TextOrInteger => 0.into(),
            List(_) => Value::Array(Vec::new()),
            FreeForm | MapOf(_) | Struct(_) => Value::Object(Map::new()),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Text => "a string",
            Flag => "a boolean",
            Integer => "an integer",
            TextOrInteger => "a string or an integer",
            List(_) => "a list",
            FreeForm | MapOf(_) | Struct(_) => "an object",
        }
    }
}

/// Of two spellings of one field, the later in key order is decoded over the earlier.
fn decode_over(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => {
            for (key, entry) in later {
                decode_over(earlier.entry(key).or_insert(Value::Null), entry);
            }
        }
        (earlier, later) => *earlier = later,
    }
}

fn conform_struct(fields: &[Field], entries: &mut Map<String, Value>) -> Result<(), Mismatch> {
    for (name, _, presence) in fields {
        if *presence == Always && !entries.contains_key(*name) {
            entries.insert((*name).to_owned(), Value::Null);
        }
    }
    let mut outcome = Ok(());
    entries.retain(|key, value| {
        let Some(&(_, shape, presence)) = fields.iter().find(|(name, ..)| name == key) else {
            return false;
        };
        if value.is_null() && presence != Always {
            return false;
        }
        if outcome.is_ok() {
            outcome = shape
                .conform(value)
                .map_err(|fault| fault.within(format!(".{key}")));
        }
        presence != IfFilled || !is_empty(value)
    });
    outcome
}
