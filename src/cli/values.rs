//! Parsers for flag values.

use std::time::Duration;

use crate::diff::IgnoreRule;
use crate::error::Error;
use crate::template::parse_duration;

/// A flag that may name something. Its variable may also be set like any other switch's.
#[derive(Clone, Debug, PartialEq)]
pub enum Switch {
    Off,
    On(Option<String>),
}

impl Switch {
    /// Nothing if it is off, and else the name, if it has one.
    pub fn on(&self) -> Option<Option<&str>> {
        match self {
            Self::Off => None,
            Self::On(name) => Some(name.as_deref()),
        }
    }
}

impl From<&str> for Switch {
    fn from(text: &str) -> Self {
        match text.to_ascii_lowercase().as_str() {
            "false" | "no" | "off" | "0" => Self::Off,
            "true" | "yes" | "on" | "1" | "" => Self::On(None),
            _ => Self::On(Some(text.to_owned())),
        }
    }
}

/// A duration as kubectl takes it: Go's syntax, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    if let Ok(seconds) = text.parse() {
        return Ok(Duration::from_secs(seconds));
    }
    parse_duration(text)
        .and_then(|nanoseconds| Some(Duration::from_nanos(nanoseconds.try_into().ok()?)))
        .ok_or_else(|| "write a duration such as 500ms, 30s or 2m".to_owned())
}

pub fn name_and_value(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("write both parts, with = between them".to_owned()),
    }
}

pub fn plugin_and_tool(text: &str) -> Result<(String, String), String> {
    let (plugin, tool) = name_and_value(text)?;
    let tools = Vec::from_iter(crate::render::source_type_names());
    match tools.contains(&tool.as_str()) {
        true => Ok((plugin, tool)),
        false => Err(format!("the tool is one of {}", tools.join(", "))),
    }
}

pub fn ignore_rule(text: &str) -> Result<IgnoreRule, String> {
    text.parse()
        .map_err(|Error { message, hint, .. }| match hint {
            Some(hint) => format!("{message}; {hint}"),
            None => message,
        })
}

/// How often `-v` is given. Its variable may also be set like any other switch's.
pub fn verbosity(text: &str) -> Result<u8, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(1),
        "false" | "no" | "off" => Ok(0),
        count => count.parse().map_err(|_| "use 0, 1 or 2".to_owned()),
    }
}
