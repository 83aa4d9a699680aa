//! Reads what the cluster holds of one app: what it renders, and what it only tracks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Request;
use super::desired::{self, Stamper};
use super::destination::Destination;
use super::inventory::{self, Search};
use crate::argocd::hooks;
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::wording::some_of;

pub struct Survey {
    /// Whatever exists of the resources that either side renders or the app tracks.
    pub live: HashMap<ResourceId, Resource>,
    /// Tracked and no longer rendered, so due to be pruned.
    pub extra: Vec<Resource>,
    /// Where more of those may have been missed.
    pub warnings: Vec<String>,
}

impl Survey {
    pub fn take(
        request: &Request,
        destination: &Destination,
        stamper: &Stamper,
        target: &BTreeMap<ResourceId, &Resource>,
    ) -> Result<Self> {
        // A hook does not stand in for an ordinary live object of its name, which is pruned.
        let lasting = request
            .target
            .iter()
            .filter(|it| !hooks::is_hook(it.value()));
        let rendered: BTreeSet<_> = lasting.map(Resource::id).collect();
        let mut others: BTreeSet<_> = desired::compared(request.base).into_keys().collect();
        others.extend(request.recorded.iter().cloned());
        let search = destination
            .inventory
            .search(&stamper.instance, &namespaces(request, &rendered, &others));
        others.extend(search.found.iter().cloned());
        others.retain(|id| {
            !rendered.contains(id) && !request.filter.excludes(&id.group, &id.kind, request.server)
        });

        let mut wanted = Vec::new();
        for (id, resource) in target {
            wanted.extend(destination.endpoint(resource)?.map(|kind| (kind, id)));
        }
        for id in &others {
            wanted.extend(
                destination
                    .discovery
                    .preferred(&id.group, &id.kind)
                    .map(|kind| (kind, id)),
            );
        }
        // A namespaced object without a namespace cannot exist, and has no address.
        wanted.retain(|(kind, id)| kind.namespaced != id.namespace.is_empty());
        let live = destination.reader.read(&wanted)?;

        let is_extra = |object: &&Resource| {
            stamper.owns(object)
                && !desired::is_managed_namespace(object, request.app)
                && desired::is_compared(object)
                && !inventory::has_owner(object, live.values())
        };
        let extra = others.iter().filter_map(|id| live.get(id)).filter(is_extra);
        Ok(Self {
            extra: extra.cloned().collect(),
            warnings: blind_spots(request, &search),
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

/// There are none where Argo CD has recorded what the app tracks.
fn blind_spots(request: &Request, search: &Search) -> Vec<String> {
    if !request.recorded.is_empty() {
        return Vec::new();
    }
    let gaps = [
        ("you may not list", &search.forbidden_kinds),
        ("the cluster failed to list", &search.failed_kinds),
    ];
    let gaps = gaps.into_iter().filter(|(_, kinds)| !kinds.is_empty());
    let warnings = gaps.map(|(cause, kinds)| {
        let kinds = some_of(&Vec::from_iter(kinds));
        format!(
            "{cause} {kinds}, so leftovers of these kinds that neither branch renders are not shown"
        )
    });
    warnings.collect()
}
