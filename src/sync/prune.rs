//! The objects that Argo CD never prunes, although an app applied them.

use crate::manifest::Resource;

/// Why another object is in charge of `object`, if one is. Some owners are not written down:
/// `siblings` are searched for the StatefulSet of a volume claim.
pub fn owner<'a>(
    object: &Resource,
    mut siblings: impl Iterator<Item = &'a Resource>,
) -> Option<&'static str> {
    let value = object.value();
    let is_annotated = |key| object.annotation(key).is_some_and(|text| !text.is_empty());
    // The token controller adds the account's uid, which Argo CD asks for too.
    let is_token = || {
        value["type"] == "kubernetes.io/service-account-token"
            && is_annotated("kubernetes.io/service-account.name")
            && (is_annotated("kubernetes.io/service-account.uid")
                || value["metadata"]["uid"].is_null())
    };
    Some(match (object.group(), object.kind()) {
        _ if !value["metadata"]["ownerReferences"][0].is_null() => {
            "Argo CD does not prune what has an owner reference"
        }
        ("", "Endpoints") => "Argo CD takes a Service to own its Endpoints",
        ("", "Secret") if is_token() => "Argo CD takes a service account to own its token",
        ("", "PersistentVolumeClaim") if siblings.any(|sibling| made_claim(sibling, object)) => {
            "Argo CD takes a StatefulSet to own the claims that are named like its own"
        }
        ("operators.coreos.com", "ClusterServiceVersion") if is_annotated("olm.operatorGroup") => {
            "Argo CD takes an OperatorGroup to own it"
        }
        _ => return None,
    })
}

/// A StatefulSet names its claims `<template>-<set>-<ordinal>`.
fn made_claim(set: &Resource, claim: &Resource) -> bool {
    let Some((stem, ordinal)) = claim.name().rsplit_once('-') else {
        return false;
    };
    let templates = set.value()["spec"]["volumeClaimTemplates"].as_array();
    let mut names = templates
        .into_iter()
        .flatten()
        .filter_map(|t| t["metadata"]["name"].as_str());
    set.is("apps", "StatefulSet")
        && set.namespace() == claim.namespace()
        && ordinal.parse::<u32>().is_ok()
        && names.any(|template| stem == format!("{template}-{}", set.name()))
}
