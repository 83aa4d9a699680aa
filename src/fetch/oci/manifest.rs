//! Image manifests, and which of their layers holds the files.

use data_encoding::HEXLOWER;
use serde::Deserialize;
use sha2::{Digest, Sha256, Sha512};

use crate::error::{Error, Result};
use crate::fetch::failure;

const MAX_LAYERS: usize = 10;
const CHART_CONFIG: &str = "application/vnd.cncf.helm.config.v1+json";
const CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
/// What Helm pushed before 3.7, and still pulls.
const OLD_CHART_LAYER: &str = "application/tar+gzip";
/// What Argo CD allows unless `reposerver.oci.layer.media.types` is set.
const DEFAULT_LAYERS: [&str; 3] = [
    "application/vnd.oci.image.layer.v1.tar",
    "application/vnd.oci.image.layer.v1.tar+gzip",
    CHART_LAYER,
];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// Of the manifest's own bytes.
    #[serde(skip)]
    pub digest: String,
    config: Descriptor,
    layers: Vec<Descriptor>,
    /// Only an image index has these.
    pub manifests: Vec<Descriptor>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    pub digest: String,
}

impl Descriptor {
    pub fn is_chart(&self) -> bool {
        self.media_type == CHART_LAYER
    }

    fn is_archive(&self) -> bool {
        let endings = ["tar", "tar+gzip", "tar.gzip"];
        endings
            .iter()
            .any(|ending| self.media_type.ends_with(ending))
    }
}

impl Manifest {
    /// `reference` is the tag or digest that was asked for.
    pub fn parse(bytes: &[u8], reference: &str) -> Result<Self> {
        let mut manifest: Self = serde_json::from_slice(bytes)
            .map_err(|_| failure::unusable("the registry's answer is not an OCI manifest"))?;
        manifest.digest = if is_digest(reference) {
            reference.to_owned()
        } else {
            sha256(bytes)
        };
        Ok(manifest)
    }

    /// The one layer that Argo CD would unpack. `configured` replaces the types that it allows.
    pub fn content_layer(&self, configured: &[String]) -> Result<&Descriptor> {
        if !self.manifests.is_empty() {
            return Err(Error::new(
                "the revision names an image index, which Argo CD does not follow",
            )
            .with_hint("use the digest of one of its manifests"));
        }
        let allowed = match configured {
            [] => DEFAULT_LAYERS.to_vec(),
            types => types.iter().map(String::as_str).collect(),
        };
        if self.layers.len() > MAX_LAYERS {
            return Err(Error::new(format!(
                "the artifact has {} layers, and Argo CD takes at most {MAX_LAYERS}",
                self.layers.len()
            )));
        }
        let is_content = match self.config.media_type.as_str() {
            CHART_CONFIG => Descriptor::is_chart,
            _ => Descriptor::is_archive,
        };
        let layers: Vec<_> = self
            .layers
            .iter()
            .filter(|layer| is_content(layer))
            .collect();
        let hint = format!("push one layer, of type {}", allowed.join(" or "));
        match layers[..] {
            [layer] if allowed.contains(&layer.media_type.as_str()) => Ok(layer),
            [layer] => Err(Error::new(format!(
                "the layer's media type {} is not one that Argo CD allows",
                layer.media_type
            ))
            .with_hint(format!(
                "{hint}; or add it to reposerver.oci.layer.media.types"
            ))),
            _ => Err(Error::new(format!(
                "the artifact has {} content layers, and Argo CD needs exactly one",
                layers.len()
            ))
            .with_hint(hint)),
        }
    }

    /// The layer that `helm pull` would save.
    pub fn chart_layer(&self) -> Result<&Descriptor> {
        let is_chart =
            |layer: &&Descriptor| layer.is_chart() || layer.media_type == OLD_CHART_LAYER;
        self.layers.iter().rfind(is_chart).ok_or_else(|| {
            Error::new("the artifact is not a Helm chart")
                .with_hint("for other artifacts, use an oci:// repoURL and `path`")
        })
    }
}

pub fn is_digest(reference: &str) -> bool {
    let (length, hash) = match reference.split_once(':') {
        Some(("sha256", hash)) => (64, hash),
        Some(("sha512", hash)) => (128, hash),
        _ => return false,
    };
    hash.len() == length
        && hash
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(bytes)))
}

/// An index may leave out the name of the hash.
pub fn has_digest(bytes: &[u8], digest: &str) -> bool {
    match digest.contains(':') {
        true => verify(bytes, digest).is_ok(),
        false => verify(bytes, &format!("sha256:{digest}")).is_ok(),
    }
}

pub fn verify(bytes: &[u8], digest: &str) -> Result<()> {
    let actual = if digest.starts_with("sha512:") {
        format!("sha512:{}", HEXLOWER.encode(&Sha512::digest(bytes)))
    } else {
        sha256(bytes)
    };
    if actual != digest {
        return Err(failure::unusable(format!(
            "the registry sent {actual} when asked for {digest}"
        )));
    }
    Ok(())
}
