//! Parses replies that nest more deeply than serde_json allows by default.

use serde::de::DeserializeOwned;

/// Twice what a manifest may nest, and far less than would overflow a stack.
const MAX_DEPTH: usize = 1000;

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(body).or_else(|error| {
        if !error.is_syntax() || depth(body) > MAX_DEPTH {
            return Err(error);
        }
        let mut parser = serde_json::Deserializer::from_slice(body);
        parser.disable_recursion_limit();
        let value = T::deserialize(&mut parser)?;
        parser.end().map(|()| value)
    })
}

fn depth(body: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0_usize, 0, false);
    let mut bytes = body.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn nested(levels: usize) -> Vec<u8> {
        (r#"["]\"","#.repeat(levels) + "0" + &"]".repeat(levels)).into_bytes()
    }

    #[test]
    fn nesting_is_bounded_well_above_what_a_manifest_may_have() {
        assert!(parse::<Value>(&nested(500)).is_ok());
        assert!(parse::<Value>(&nested(100_000)).is_err());
    }
}
