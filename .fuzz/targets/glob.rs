//! The first line is a pattern and the rest a text, in every dialect.

#![no_main]

use parsers::argocd::glob::Glob;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, ""));
    for dialect in [
        Glob::gobwas,
        Glob::gobwas_paths,
        Glob::path_match,
        Glob::doublestar,
        Glob::namespace,
    ] {
        let glob = dialect(pattern);
        assert!(!(glob.matches(text) && glob.is_malformed()));
    }
});
