//! Go's `path` package.

pub fn clean(path: &str) -> String {
    let is_rooted = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if is_rooted => {}
            _ => parts.push(part),
        }
    }
    match parts.join("/") {
        joined if is_rooted => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}

pub fn base(path: &str) -> &str {
    match split(path.trim_end_matches('/')).1 {
        "" if path.is_empty() => ".",
        "" => "/",
        name => name,
    }
}

pub fn directory(path: &str) -> String {
    clean(split(path).0)
}

pub fn extension(path: &str) -> &str {
    let name = split(path).1;
    name.rfind('.').map_or("", |dot| &name[dot..])
}

/// Splits after the last slash.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
