//! Reads a collection page by page.

use kube::core::ListMeta;
use kube::core::params::ListParams;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::{ApiError, ApiErrorKind, ApiResult, Verb};
use super::request::Request;
use super::resource::ApiResource;
use super::transport::Transport;

const PAGE_SIZE: u32 = 500;
/// kube's own leaves out whole objects, which are all that some extensions give.
const ACCEPT_METADATA: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone, Copy, Debug, Default)]
pub struct ListOptions<'a> {
    /// `None` is every namespace.
    pub namespace: Option<&'a str>,
    pub label_selector: Option<&'a str>,
    pub field_selector: Option<&'a str>,
    pub metadata_only: bool,
    /// For a list that the caller can do without: an extension gets only a short time to begin.
    pub impatient: bool,
}

impl<'a> ListOptions<'a> {
    pub fn in_namespace(namespace: &'a str) -> Self {
        Self {
            namespace: Some(namespace),
            ..Self::default()
        }
    }

    pub fn labelled(self, selector: &'a str) -> Self {
        Self {
            label_selector: Some(selector),
            ..self
        }
    }
}

/// As kube's `ObjectList`, whose items must be `Clone`.
#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Page<T> {
    metadata: ListMeta,
    /// Required though it may be null, so that no other reply can pass for an empty list.
    #[serde(deserialize_with = "Option::deserialize")]
    items: Option<Vec<T>>,
}

pub(super) fn list<T: DeserializeOwned>(
    transport: &Transport,
    resource: &ApiResource,
    options: &ListOptions,
) -> ApiResult<Vec<T>> {
    match read_pages(transport, resource, options, Some(PAGE_SIZE)) {
        // Going on from a later snapshot could miss objects, so start again in one piece.
        Err(error) if error.kind == ApiErrorKind::Expired => {
            log::info!("the list of {} expired; reading it again", resource.plural);
            read_pages(transport, resource, options, None)
        }
        outcome => outcome,
    }
}

fn read_pages<T: DeserializeOwned>(
    transport: &Transport,
    resource: &ApiResource,
    options: &ListOptions,
    page_size: Option<u32>,
) -> ApiResult<Vec<T>> {
    let mut items = Vec::new();
    let mut token = None;
    loop {
        let request = page_request(resource, options, page_size, token.clone())?;
        let page: Page<T> = transport.json(&request)?;
        items.extend(page.items.into_iter().flatten());
        let next = page.metadata.continue_.filter(|next| !next.is_empty());
        if next.is_none() {
            return Ok(items);
        }
        if next == token {
            let message = format!("the list of {} repeats a page", resource.plural);
            return Err(ApiError::new(ApiErrorKind::ServerFault, message));
        }
        token = next;
    }
}

fn page_request(
    resource: &ApiResource,
    options: &ListOptions,
    page_size: Option<u32>,
    continue_token: Option<String>,
) -> ApiResult<Request> {
    let params = ListParams {
        label_selector: options.label_selector.map(str::to_owned),
        field_selector: options.field_selector.map(str::to_owned),
        limit: page_size,
        continue_token,
        ..ListParams::default()
    };
    let mut request = Request::new(resource.requests(options.namespace).list(&params))?;
    request.verb = Verb::List;
    if options.metadata_only {
        request = request.accept(ACCEPT_METADATA);
    }
    if options.impatient && params.continue_token.is_none() {
        request = request.impatient();
    }
    Ok(request)
}
