//! `toToml`, byte for byte.

use crate::error::Result;
use crate::manifest::float::format_float;
use crate::template::{Map, Value, unsupported};

#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    /// `1000000.0`, in Helm 3.
    Plain,
    /// `1e+06`, in Helm 4.
    Short,
}

pub fn encode(value: &Value, floats: Floats) -> Result<String> {
    let map = value
        .as_map()
        .ok_or_else(|| unsupported("TOML of what is not a map"))?;
    let mut writer = Writer {
        floats,
        text: String::new(),
        path: Vec::new(),
    };
    writer.table(map)?;
    Ok(writer.text)
}

struct Writer {
    floats: Floats,
    text: String,
    /// The quoted keys that lead to the current table.
    path: Vec<String>,
}

impl Writer {
    fn table(&mut self, map: &Map) -> Result<()> {
        let margin = "  ".repeat(self.path.len());
        for (key, value) in ordered(map).iter().filter(|entry| !entry.1.is_null()) {
            self.path.push(quoted_key(key));
            let header = self.path.join(".");
            match value {
                Value::Map(inner) => {
                    if self.path.len() == 1 {
                        self.blank_line();
                    }
                    self.text += &format!("{margin}[{header}]\n");
                    self.table(inner)?;
                }
                Value::List(list) if is_table(value) => {
                    for inner in list.items().iter().filter_map(Value::as_map) {
                        self.blank_line();
                        self.text += &format!("{margin}[[{header}]]\n");
                        self.table(inner)?;
                    }
                }
                _ => {
                    self.text += &format!("{margin}{} = {}\n", quoted_key(key), self.inline(value)?)
                }
            }
            self.path.pop();
        }
        Ok(())
    }

    fn blank_line(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn inline(&self, value: &Value) -> Result<String> {
        Ok(match value {
            Value::String(text) => quoted(text),
            Value::Bool(_) | Value::Int(_) => value.to_string(),
            Value::OtherInt(..) if value.type_name() == "int64" => value.to_string(),
            Value::Float(number) if number.is_finite() => {
                let text = match self.floats {
                    Floats::Plain => number.to_string(),
                    Floats::Short => format_float(*number),
                };
                let fraction = if text.contains(['.', 'e']) { "" } else { ".0" };
                text + fraction
            }
            Value::List(list) => {
                let items = list.items().iter().map(|item| self.inline(item));
                format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(", "))
            }
            Value::Map(map) if !value.is_null() => {
                let entries = ordered(map).into_iter();
                let entries = entries.map(|(key, item)| {
                    Ok(format!("{} = {}", quoted_key(&key), self.inline(&item)?))
                });
                format!("{{{}}}", entries.collect::<Result<Vec<_>>>()?.join(", "))
            }
            _ => return Err(unsupported(format_args!("TOML of a {}", value.type_name()))),
        })
    }
}

/// Tables come last, since nothing can follow them.
fn ordered(map: &Map) -> Vec<(std::sync::Arc<str>, Value)> {
    let mut entries = map.entries();
    entries.sort_by_key(|(_, value)| is_table(value));
    entries
}

/// A map, or a list of nothing but maps.
fn is_table(value: &Value) -> bool {
    let is_map = |value: &Value| value.as_map().is_some() && !value.is_null();
    let items = value.as_list().map_or(&[][..], |list| list.items());
    is_map(value) || !items.is_empty() && items.iter().all(is_map)
}

fn quoted_key(key: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    match !key.is_empty() && key.chars().all(is_bare) {
        true => key.to_owned(),
        false => quoted(key),
    }
}

/// As in JSON, and with the delete character escaped too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\x7f', "\\u007f")
}
