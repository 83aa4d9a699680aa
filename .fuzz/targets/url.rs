//! A URL that may be fetched is no option, and is shown without its login but with its server.

#![no_main]

use parsers::argocd::repo_url;
use parsers::fetch::location::Location;

libfuzzer_sys::fuzz_target!(|url: &str| {
    repo_url::normalize(url);
    repo_url::identity(url);
    let _ = Location::parse_git(url);
    if let Ok(location) = Location::parse(url) {
        assert!(!location.url.starts_with('-') && !location.endpoint.host.starts_with('-'));
        let shown = Location::parse(&location.url).unwrap();
        assert!(shown.is_same_server(&location) && shown.embedded_login.is_none());
    }
});
