//! The calls into [`crate::mask`] that take a comparison's options.

use serde_json::Value;

use super::Options;
use crate::manifest::Resource;
use crate::mask::{Ledger, Masker};

fn masker<'a>(options: &'a Options, ledger: &'a Ledger) -> Masker<'a> {
    Masker {
        show_secrets: options.show_secrets,
        sensitive_annotations: &options.sensitive_annotations,
        ledger,
    }
}

pub fn masked(object: &Value, options: &Options) -> Value {
    masker(options, &Ledger::default()).object(object)
}

pub fn mask_pair(old: Option<&mut Value>, new: Option<&mut Value>, options: &Options) {
    masker(options, &Ledger::default()).pair(old, new);
}

pub fn scrub<'a>(
    text: &str,
    resources: impl IntoIterator<Item = &'a Resource>,
    options: &Options,
) -> String {
    let ledger = Ledger::default();
    let masker = masker(options, &ledger);
    masker.learn(resources);
    masker.finish(text.to_owned()).to_string()
}
