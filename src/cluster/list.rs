//! Reads a collection page by page.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::discovery::ApiResource;
use super::error::{ApiError, ApiErrorKind, ApiResult};
use super::transport::{Request, Transport};

const PAGE_SIZE: &str = "500";
const ACCEPT_METADATA: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone, Copy, Debug, Default)]
pub struct ListOptions<'a> {
    /// `None` is every namespace.
    pub namespace: Option<&'a str>,
    pub label_selector: Option<&'a str>,
    pub field_selector: Option<&'a str>,
    pub metadata_only: bool,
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

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Page<T> {
    metadata: PageMetadata,
    /// Required though it may be null, so that no other reply can pass for an empty list.
    #[serde(deserialize_with = "Option::deserialize")]
    items: Option<Vec<T>>,
}

#[derive(Deserialize)]
struct PageMetadata {
    #[serde(default, rename = "continue")]
    next: String,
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
    page_size: Option<&str>,
) -> ApiResult<Vec<T>> {
    let mut items = Vec::new();
    let mut token = None;
    loop {
        let request = page_request(resource, options, page_size, token.as_deref());
        let page: Page<T> = transport.json(&request)?;
        items.extend(page.items.into_iter().flatten());
        let next = Some(page.metadata.next).filter(|next| !next.is_empty());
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
    page_size: Option<&str>,
    token: Option<&str>,
) -> Request {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    for (name, value) in [
        ("labelSelector", options.label_selector),
        ("fieldSelector", options.field_selector),
        ("limit", page_size),
        ("continue", token),
    ] {
        query.extend_pairs(value.map(|value| (name, value)));
    }
    let path = resource.path(options.namespace);
    let request = Request::get(format!("{path}?{}", query.finish()));
    if options.metadata_only {
        request.accept(ACCEPT_METADATA)
    } else {
        request
    }
}
