//! From a set's template and one generator's parameters to Applications.

use serde_json::{Value, json};

use super::budget::{self, BYTES_PER_VALUE};
use super::params::Params;
use super::patch;
use super::render::{Text, Tree};
use super::scope::Scope;
use crate::argocd::{RESOURCES_FINALIZER, schema};
use crate::error::{Context, Result};
use crate::manifest::Resource;

/// One Application for each set of parameters. `own` is the generator's own `template`, or null.
pub fn instantiate(scope: &Scope, own: &Value, sets: &[Params]) -> Result<Vec<Resource>> {
    let plain = merged(&scope.set.spec.template, own)?;
    // A template that is never used may be broken.
    if sets.is_empty() {
        return Ok(Vec::new());
    }
    let patch = scope.set.spec.template_patch.as_deref();
    let template = Template {
        tree: scope.renderer.tree(&plain),
        patch: patch
            .map(|patch| scope.renderer.text(patch))
            .transpose()
            .context("templatePatch")?,
        plain,
    };
    budget::try_map(sets, budget::threads_for(sets.len()), |params| {
        template.fill(scope, params)
    })
}

/// What the CRD demands of a generator's template, though the controller does without.
pub fn missing_fields(own: &Value) -> Vec<&'static str> {
    let spec = &own["spec"];
    let demanded = [
        ("metadata", Some(&own["metadata"])),
        ("spec.project", Some(&spec["project"])),
        ("spec.destination", Some(&spec["destination"])),
        (
            "spec.source.repoURL",
            spec.get("source").map(|source| &source["repoURL"]),
        ),
    ];
    let is_missing = |field: &Option<&Value>| own.is_object() && field.is_some_and(Value::is_null);
    let missing = demanded.into_iter().filter(|(_, field)| is_missing(field));
    missing.map(|(name, _)| name).collect()
}

struct Template {
    plain: Value,
    /// Its failure counts only once there are parameters to render it with.
    tree: Result<Tree>,
    patch: Option<Text>,
}

impl Template {
    fn fill(&self, scope: &Scope, params: &Params) -> Result<Resource> {
        let mut app = self.rendered(scope, params).context("template")?;
        if let Some(patch) = &self.patch {
            let doing = format!(
                "templatePatch for {}",
                app["metadata"]["name"].as_str().unwrap_or("an app")
            );
            let patch = scope.renderer.render(patch, params).context(&doing)?;
            patch::apply(&mut app, &patch).context(&doing)?;
        }
        schema::drop_empty_options(&mut app);
        app["apiVersion"] = "argoproj.io/v1alpha1".into();
        app["kind"] = "Application".into();
        app["metadata"]["namespace"] = scope.set.object.namespace().into();
        Ok(Resource::new(app))
    }

    fn rendered(&self, scope: &Scope, params: &Params) -> Result<Value> {
        // Without parameters the controller renders nothing, and forgets the finalizer too.
        if params.is_empty() {
            scope
                .budget
                .spend(BYTES_PER_VALUE + self.plain.to_string().len())?;
            return Ok(self.plain.clone());
        }
        let tree = self.tree.as_ref().map_err(Clone::clone)?;
        let mut app = scope.renderer.render_tree(tree, params)?;
        schema::conform(&mut app)?;
        let preserves = scope.set.spec.sync_policy.preserve_resources_on_deletion;
        if !preserves && app["metadata"]["finalizers"].is_null() {
            app["metadata"]["finalizers"] = json!([RESOURCES_FINALIZER]);
        }
        Ok(app)
    }
}

fn merged(shared: &Value, own: &Value) -> Result<Value> {
    let (mut shared, mut own) = (shared.clone(), own.clone());
    schema::conform(&mut shared).context("spec.template")?;
    schema::conform(&mut own).context("template")?;
    fill_gaps(&mut own, shared);
    Ok(own)
}

/// An empty value counts as a gap, so a generator cannot turn `prune` off.
fn fill_gaps(own: &mut Value, shared: Value) {
    match (own, shared) {
        (Value::Object(own), Value::Object(shared)) => {
            for (key, field) in shared {
                if key != "valuesObject" || !own.contains_key(&key) {
                    fill_gaps(own.entry(key).or_insert(Value::Null), field);
                }
            }
        }
        (own, shared) if schema::is_empty(own) => *own = shared,
        _ => {}
    }
}
