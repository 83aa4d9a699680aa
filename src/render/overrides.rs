//! `.argocd-source.yaml` and `.argocd-source-<app>.yaml`, which override a source's options.

use serde_json::Value;

use super::paths;
use super::reader::Reader;
use crate::argocd::{Source, decode, schema};
use crate::error::{Context, Error, Result};
use crate::manifest::{decode_text, yaml};

/// Applies both files, where they exist.
pub fn apply(
    reader: &mut Reader<'_>,
    directory: &str,
    instance: &str,
    source: &mut Source,
) -> Result<()> {
    let names = [
        ".argocd-source.yaml".to_owned(),
        format!(".argocd-source-{instance}.yaml"),
    ];
    for name in names {
        let path = paths::child(directory, &name);
        if let Some(bytes) = reader.read(&path)? {
            *source = apply_file(source, &bytes).context(&path)?;
        }
    }
    Ok(())
}

fn apply_file(source: &Source, file: &[u8]) -> Result<Source> {
    let mut patch = yaml::parse_first(&decode_text(file)?)?;
    if patch.is_null() {
        return Err(Error::new("Argo CD refuses an override file that is empty")
            .with_hint("delete the file, or write {} in it"));
    }
    if !patch.is_object() {
        return Err(Error::new("it is not a map of source fields")
            .with_hint("write it like spec.source, for example `helm: {parameters: [...]}`"));
    }
    // No API server stands before the decoder here.
    schema::respell_source(&mut patch);
    let mut value = serde_json::to_value(source)?;
    overlay(&mut value, patch);
    Ok(Source {
        repo_url: source.repo_url.clone(),
        path: source.path.clone(),
        chart: source.chart.clone(),
        target_revision: source.target_revision.clone(),
        ..decode(&value, "")?
    })
}

/// Argo CD decodes the result of a merge patch onto the old source. So a null unsets nothing, and
/// an item of a replaced list keeps the fields that it omits from the old item in its place.
fn overlay(old: &mut Value, patch: Value) {
    match (old, patch) {
        (_, Value::Null) => {}
        (Value::Object(fields), Value::Object(changes)) => {
            for (name, change) in changes {
                // Inline values are opaque to the decoder, so they get the plain merge patch.
                let is_opaque = name == "valuesObject" && !change.is_null();
                let field = fields.entry(name).or_insert(Value::Null);
                match is_opaque {
                    true => json_patch::merge(field, &change),
                    false => overlay(field, change),
                }
            }
        }
        (Value::Array(items), Value::Array(changes)) => {
            items.resize(changes.len(), Value::Null);
            for (item, change) in items.iter_mut().zip(changes) {
                overlay(item, change);
            }
        }
        (old @ Value::Null, patch @ Value::Object(_)) => {
            *old = Value::Object(Default::default());
            overlay(old, patch);
        }
        (old, patch) => *old = patch,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged(source: Value, file: &str) -> Source {
        apply_file(&decode(&source, "").unwrap(), file.as_bytes()).unwrap()
    }

    #[test]
    fn a_file_cannot_move_the_source() {
        let source = merged(json!({"path": "a"}), "path: b\nrepoURL: x\nhelm: {}");
        assert_eq!((source.path.as_str(), source.repo_url.as_str()), ("a", ""));
        assert!(source.helm.is_some());
    }

    #[test]
    fn a_file_without_content_fails() {
        for file in ["", "# helm: {}\n"] {
            let error = apply_file(&Source::default(), file.as_bytes()).unwrap_err();
            assert!(error.message.contains("empty"), "{file:?}");
        }
        assert_eq!(merged(json!({}), "{}"), Source::default());
    }

    #[test]
    fn field_names_match_in_any_case_but_values_keep_theirs() {
        let file = "Helm: {valuefiles: [a], parameters: [{Name: b}], valuesobject: {Name: c}}";
        let helm = merged(json!({}), file).helm.unwrap();
        assert_eq!(helm.value_files, ["a"]);
        assert_eq!(helm.parameters[0].name, "b");
        assert_eq!(helm.values_object, Some(json!({"Name": "c"})));
    }

    #[test]
    fn a_replaced_list_inherits_omitted_fields_by_position() {
        let old = json!([{"name": "a", "value": "1", "forceString": true}, {"name": "b"}]);
        let file = "helm: {parameters: [{name: c, value: '2'}]}";
        let helm = merged(json!({"helm": {"parameters": old}}), file).helm;
        assert_eq!(
            json!(helm.unwrap().parameters),
            json!([{"name": "c", "value": "2", "forceString": true}])
        );
    }

    #[test]
    fn null_unsets_only_inline_values() {
        let old = json!({"helm": {"releaseName": "r", "valuesObject": {"a": 1, "b": 2}}});
        let file = "helm: {releaseName: null, valuesObject: {a: null, c: 3}}";
        let helm = merged(old, file).helm.unwrap();
        assert_eq!(helm.release_name, "r");
        assert_eq!(helm.values_object, Some(json!({"b": 2, "c": 3})));
    }
}
