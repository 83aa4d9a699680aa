//! The calls into [`crate::mask`] that take a comparison's options.

use serde_json::Value;

use super::Options;
use crate::manifest::Resource;

pub fn masked(object: &Value, options: &Options) -> Value {
    options.masker().object(object)
}

pub fn scrub<'a>(
    text: &str,
    resources: impl IntoIterator<Item = &'a Resource>,
    options: &Options,
) -> String {
    let masker = options.masker();
    masker.learn(resources);
    masker.finish(text.to_owned()).to_string()
}
