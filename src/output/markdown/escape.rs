//! Untrusted text in Markdown. Only code is inert on GitHub and GitLab: an escaped `@name` still
//! mentions its user. So every word that is more than letters and digits becomes code.

use crate::output::text::single_line;

/// Longer words are cut into several, so that a part can end between them.
const LONGEST_WORD_BYTES: usize = 160;

/// The words of `text`, each of which is complete Markdown.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in text.split_whitespace() {
        let safe = single_line(word);
        let mut rest = safe.as_str();
        while !rest.is_empty() {
            let (piece, tail) = rest.split_at(rest.floor_char_boundary(LONGEST_WORD_BYTES));
            words.push(inert_word(piece));
            rest = tail;
        }
    }
    words
}

pub fn prose(text: &str) -> String {
    words(text).join(" ")
}

fn inert_word(word: &str) -> String {
    let opened = word.trim_start_matches('(');
    let core = opened.trim_end_matches(['.', ',', ':', ';', ')']);
    let is_plain = core.starts_with(|first: char| first.is_alphanumeric() || first == '→')
        && core
            .chars()
            .all(|character| character.is_alphanumeric() || "-'→".contains(character));
    if is_plain && !is_issue_key(core) {
        return word.to_owned();
    }
    // Messages quote names in backticks, which need no second pair.
    let quoted = core
        .strip_prefix('`')
        .and_then(|rest| rest.strip_suffix('`'));
    match quoted.unwrap_or(core) {
        "" => code(word),
        inner => format!(
            "{}{}{}",
            &word[..word.len() - opened.len()],
            code(inner),
            &opened[core.len()..]
        ),
    }
}

/// GitHub takes `gh-12` for a reference to an issue, and GitLab takes `OPS-12` for one in Jira.
fn is_issue_key(word: &str) -> bool {
    let pieces = word.split('-');
    pieces.clone().zip(pieces.skip(1)).any(|(project, number)| {
        (project.eq_ignore_ascii_case("gh") || project.contains(char::is_uppercase))
            && number.starts_with(|first: char| first.is_ascii_digit())
    })
}

pub fn code(text: &str) -> String {
    // Inside a table a pipe ends the cell even in code, and look-alikes need no delimiter games.
    format!(
        "`{}`",
        single_line(text).replace('`', "ˋ").replace('|', "¦")
    )
}

/// Code inside an HTML element, where Markdown is not read. It is cut at about `bytes`.
pub fn html_code(text: &str, bytes: usize) -> String {
    let mut escaped = String::new();
    for character in single_line(text).chars() {
        match character {
            _ if escaped.len() >= bytes => {
                escaped.push('…');
                break;
            }
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            other => escaped.push(other),
        }
    }
    format!("<code>{escaped}</code>")
}

/// A fence that no line in it can close.
pub fn fence(lines: &[String]) -> String {
    let runs = lines
        .iter()
        .flat_map(|line| line.split(|character| character != '`'));
    "`".repeat(runs.map(|run| run.len() + 1).max().unwrap_or(0).max(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_stays_a_sentence() {
        assert_eq!(
            prose("The app's field spec.selector (`a=b`) is read-only."),
            "The app's field `spec.selector` (`a=b`) is read-only."
        );
    }

    #[test]
    fn whatever_markdown_or_the_host_would_act_on_becomes_code() {
        for word in [
            "@all",
            "#12",
            "gh-12",
            "fix-OPS-12",
            "</details>",
            "![a](b)c",
            "www.example.test",
            "/merge",
            "**b**",
            "---",
        ] {
            assert_eq!(prose(word), format!("`{word}`"));
        }
        assert_eq!(prose("a`@b|c"), "`aˋ@b¦c`");
    }

    #[test]
    fn a_fence_is_longer_than_any_run_in_it() {
        assert_eq!(fence(&["a".into()]), "```");
        assert_eq!(fence(&["a ````` b".into()]), "``````");
    }
}
