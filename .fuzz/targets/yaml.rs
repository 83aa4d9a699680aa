//! Any file is read or refused, and what is written from it reads back equal.

#![no_main]

use parsers::manifest::{decode_text, parse_resources, yaml};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode_text(bytes) else { return };
    let _ = parse_resources(&text);
    // The text itself stands for any string that a manifest may hold.
    let strings = json!({"value": text, "list": [text], &text: 1});
    let parsed = yaml::parse_first(&text).map(|value| json!({"value": value}));
    for value in parsed.into_iter().chain([strings]) {
        let written = yaml::to_string(&value);
        assert_eq!(
            yaml::parse_documents(&written),
            Ok(vec![value]),
            "{written}"
        );
    }
});
