//! Kubernetes' rules for names and labels.

pub const LONGEST_NAME: usize = 253;
pub const LONGEST_LABEL: usize = 63;

/// A DNS subdomain, which is what most kinds take as a name.
pub fn is_object_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME && name.split('.').all(is_lower_word)
}

/// One part of a DNS name.
pub fn is_dns_label(name: &str) -> bool {
    name.len() <= LONGEST_LABEL && is_lower_word(name)
}

/// The suffix that Kustomize's generators append.
pub fn is_kustomize_hash(suffix: &str) -> bool {
    suffix.len() == 10 && suffix.chars().all(|it| "2456789bcdfghkmt".contains(it))
}

pub fn is_port_name(name: &str) -> bool {
    name.len() <= 15
        && is_lower_word(name)
        && name.contains(|c: char| c.is_ascii_lowercase())
        && !name.contains("--")
}

/// A key of a ConfigMap or Secret.
pub fn is_data_key(key: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    (1..=LONGEST_NAME).contains(&key.len())
        && key.chars().all(is_allowed)
        && key != "."
        && !key.starts_with("..")
}

pub fn is_label_key(key: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_label_value(name);
    match key.split_once('/') {
        Some((domain, name)) => is_object_name(domain) && is_name(name),
        None => is_name(key),
    }
}

pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || (value.len() <= LONGEST_LABEL && is_word(value, "-_."))
}

fn is_lower_word(text: &str) -> bool {
    is_word(text, "-") && !text.contains(|c: char| c.is_ascii_uppercase())
}

/// Letters and digits, with `inner` characters allowed between them.
fn is_word(text: &str, inner: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || inner.contains(c))
}
