//! Reads what the cluster holds of one app: what it renders, and what it only tracks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::desired::{self, Stamper};
use super::destination::{Search, Wanted};
use super::request::Request;
use crate::argocd::hooks;
use crate::cluster::{ApiError, ApiErrorKind, ApiResource, Discovery};
use crate::error::{Error, ErrorKind, Result};
use crate::manifest::{Resource, ResourceId};
use crate::report::{Hides, Warning, WarningCode};
use crate::sync::prune;
use crate::wording::some_of;

pub struct Survey {
    /// Whatever exists of the resources that either side renders or the app tracks.
    pub live: HashMap<ResourceId, Resource>,
    /// Tracked and no longer rendered, so due to be pruned.
    pub extra: Vec<Resource>,
    /// Where more of those may have been missed.
    pub warnings: Vec<Warning>,
}

impl Survey {
    pub fn take(
        request: &Request,
        stamper: &Stamper,
        target: &BTreeMap<ResourceId, &Resource>,
    ) -> Result<Self> {
        // A hook does not stand in for an ordinary live object of its name, which is pruned.
        let lasting = request
            .target
            .iter()
            .filter(|it| !hooks::is_hook(it.value()));
        let rendered: BTreeSet<_> = lasting.map(Resource::id).collect();
        let base = desired::compared(request.base);
        let named = base.iter().filter(|(_, it)| !it.name().is_empty());
        let mut others: BTreeSet<_> = named.map(|(id, _)| id.clone()).collect();
        others.extend(request.recorded.iter().cloned());
        let search = request
            .destination
            .search(&stamper.instance, &namespaces(request, &rendered, &others));
        others.extend(search.found.iter().cloned());
        others.retain(|id| {
            !rendered.contains(id) && !request.filter.excludes(&id.group, &id.kind, request.server)
        });

        let discovery = request.destination.discovery();
        let mut wanted = Vec::new();
        for (id, resource) in target.iter().filter(|(_, it)| !it.name().is_empty()) {
            wanted.extend(endpoint(discovery, id, resource)?);
        }
        for id in &others {
            wanted.extend(match base.get(id) {
                Some(resource) => endpoint(discovery, id, resource)?,
                None => (discovery.preferred(&id.group, &id.kind)).map(|kind| (kind, id)),
            });
        }
        // A namespaced object without a namespace cannot exist, and has no address.
        wanted.retain(|(kind, id)| kind.namespaced != id.namespace.is_empty());
        let live = request.destination.read(&wanted)?;

        let is_extra = |object: &&Resource| {
            stamper.owns(object)
                && !desired::is_managed_namespace(object, request.app)
                && desired::is_compared(object)
                && prune::owner(object, live.values()).is_none()
        };
        let extra = others.iter().filter_map(|id| live.get(id)).filter(is_extra);
        Ok(Self {
            extra: extra.cloned().collect(),
            warnings: blind_spots(request, &search, &others),
            live,
        })
    }
}

fn namespaces<'a>(
    request: &Request<'a>,
    rendered: &'a BTreeSet<ResourceId>,
    others: &'a BTreeSet<ResourceId>,
) -> BTreeSet<&'a str> {
    let used = rendered
        .iter()
        .chain(others)
        .map(|id| id.namespace.as_str());
    let all = used.chain([request.app.spec.destination.namespace.as_str()]);
    all.filter(|namespace| !namespace.is_empty()).collect()
}

/// Where to read a rendered resource: at its own version, or failing that at any. `None` if the
/// cluster has no such kind, and so no such object.
fn endpoint<'a>(
    discovery: &'a Discovery,
    id: &'a ResourceId,
    resource: &Resource,
) -> Result<Option<Wanted<'a>>> {
    let exact = discovery.find(&id.group, resource.version(), &id.kind);
    let kind = exact.or_else(|| discovery.preferred(&id.group, &id.kind));
    let is_down = match kind {
        Some(_) => exact.is_none() && discovery.is_down(&id.group, resource.version()),
        None => discovery.is_group_down(&id.group),
    };
    if is_down {
        let message = format!(
            "the cluster's {} API is not answering",
            resource.api_version()
        );
        let error = Error::new(message).with_kind(ErrorKind::Unreachable);
        return Err(error.with_hint("check its APIService, then try again"));
    }
    Ok(kind.map(|kind| (kind, id)))
}

/// Where objects that the app tracks, and that neither branch renders, may have been missed.
fn blind_spots(request: &Request, search: &Search, others: &BTreeSet<ResourceId>) -> Vec<Warning> {
    let unshown = |code, cause: String| {
        let message = format!(
            "{cause}, so leftovers of these kinds that neither branch renders are not shown"
        );
        Warning::new(code, message)
    };
    let mut warnings = Vec::new();
    // Argo CD's own record stands in for a list that is not allowed.
    if request.recorded.is_empty() && !search.forbidden_kinds.is_empty() {
        let kinds = some_of(&Vec::from_iter(&search.forbidden_kinds));
        warnings.push(unshown(
            WarningCode::Forbidden,
            format!("you may not list {kinds}"),
        ));
    }
    let discovery = request.destination.discovery();
    let is_unread = |id: &&ResourceId| {
        discovery.is_group_down(&id.group) && discovery.preferred(&id.group, &id.kind).is_none()
    };
    let down = BTreeSet::from_iter(others.iter().filter(is_unread).map(|id| &id.kind));
    if !down.is_empty() {
        let cause = format!(
            "the API of {} is not answering",
            some_of(&Vec::from_iter(down))
        );
        warnings.push(unshown(WarningCode::ApiUnavailable, cause).hiding(Hides::Differences));
    }
    let mut failed = BTreeMap::<_, BTreeSet<_>>::new();
    for (kind, error) in &search.failed {
        let hides = hidden_by_failure(request, kind, error, others);
        failed
            .entry((hides, &error.message))
            .or_default()
            .insert(&kind.kind);
    }
    warnings.extend(failed.into_iter().map(|((hides, error), kinds)| {
        let kinds = some_of(&Vec::from_iter(kinds));
        let cause = format!("the cluster failed to list {kinds} ({error})");
        unshown(WarningCode::ApiUnavailable, cause).hiding(hides)
    }));
    warnings
}

/// An extension that hangs, or that Argo CD's record rules out, costs only the apps that use it.
fn hidden_by_failure(
    request: &Request,
    kind: &ApiResource,
    error: &ApiError,
    others: &BTreeSet<ResourceId>,
) -> Hides {
    let is_used = others.iter().any(|id| id.group == kind.group)
        || request.target.iter().any(|it| it.group() == kind.group);
    let is_excused = error.kind == ApiErrorKind::TimedOut || !request.recorded.is_empty();
    let is_extension = kind.group.contains('.') && !kind.group.ends_with(".k8s.io");
    match is_extension && !is_used && is_excused {
        true => Hides::Nothing,
        false => Hides::Differences,
    }
}
