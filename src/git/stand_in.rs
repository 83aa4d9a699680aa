//! Files whose content is not simply a git object.
//!
//! Each has a small blob in its place, whose id changes whenever what is read would. So the ids of
//! a snapshot can key the cache, and content costs nothing until something reads it.

use std::path::PathBuf;

use gix::ObjectId;
use gix::filter::plumbing::eol::{self, AttributesDigest};
use gix::filter::plumbing::{encoding::Encoding, ident, worktree};

use super::entry::HASH;
use crate::error::{Error, Result};
use crate::report::Warning;

#[derive(Clone, Debug)]
pub enum StandIn {
    /// A file that is too large to hold, or an LFS object.
    OnDisk(PathBuf),
    Converted(ObjectId, Conversion),
    /// Reads as the blob, which may not be what Argo CD reads.
    Doubted(ObjectId, Box<Warning>),
    /// With the version that git knows, if any.
    Unreadable(Option<ObjectId>, Error),
}

/// What a checkout does to a blob because of `.gitattributes`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conversion {
    pub ident: bool,
    pub line_endings: Option<AttributesDigest>,
    pub encoding: Option<Encoding>,
}

impl Conversion {
    pub fn apply(self, mut content: Vec<u8>) -> Result<Vec<u8>> {
        let mut converted = Vec::new();
        if self.ident && ident::apply(&content, HASH, &mut converted)? {
            std::mem::swap(&mut content, &mut converted);
        }
        if let Some(rule) = self.line_endings
            && eol::convert_to_worktree(&content, rule, &mut converted, Default::default())?
        {
            std::mem::swap(&mut content, &mut converted);
        }
        // Git checks out as it is what it cannot encode.
        let is_encoded = (self.encoding)
            .is_some_and(|to| worktree::encode_to_worktree(&content, to, &mut converted).is_ok());
        Ok(if is_encoded { converted } else { content })
    }
}
