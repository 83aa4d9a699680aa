//! The first line is a constraint and the others are tags. The tag that is chosen meets it.

#![no_main]

use parsers::versions::{Constraint, Version, highest_matching};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let Some(Ok(constraint)) = lines.next().map(Constraint::parse) else {
        return;
    };
    if let Some(tag) = highest_matching(&constraint, lines.chain(["0.0.0", "1.2.3-rc.1"])) {
        assert!(constraint.matches(&Version::parse_loose(tag).unwrap()));
    }
});
