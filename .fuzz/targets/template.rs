//! Any template gives text or an error.

#![no_main]

use std::sync::LazyLock;

use parsers::template::{Functions, MissingKey, Template, Value};
use serde_json::json;

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(Functions::standard);

libfuzzer_sys::fuzz_target!(|source: &str| {
    if let Ok(template) = Template::parse(source, &FUNCTIONS) {
        let data = json!({"name": "wéb", "n": 3, "list": [1, "a", null], "map": {"a": {"b": 1.5}}});
        let _ = template.execute(&Value::from_json(&data), MissingKey::Invalid);
    }
});
