//! Questions for the user. They are asked only at a terminal, so that nothing waits in a script.

use std::io::{IsTerminal, stderr, stdin};

use dialoguer::{Confirm, Select};

use super::console;
use crate::error::{Error, Result};
use crate::output::sanitize;
use crate::render::ConsentRequest;

pub fn is_possible() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub fn choose_namespace(namespaces: &[String]) -> Result<String> {
    let undecided = || {
        Error::new(format!(
            "Argo CD is installed in several namespaces: {}",
            namespaces.join(", ")
        ))
        .with_hint("choose one with --argocd-namespace")
    };
    if !is_possible() {
        return Err(undecided());
    }
    let question = Select::new().with_prompt("Which Argo CD? (--argocd-namespace skips this)");
    let chosen = question.items(namespaces).default(0).interact_opt()?;
    chosen
        .and_then(|index| namespaces.get(index).cloned())
        .ok_or_else(undecided)
}

pub fn allows(request: &ConsentRequest) -> bool {
    let commands: String = request
        .commands
        .iter()
        .map(|command| format!("\n  {command}"))
        .collect();
    console::warning(&format!(
        "{} wants to run this, on files from the branch:{commands}",
        request.subject
    ));
    let question = format!("Run {}?", sanitize(&request.subject));
    Confirm::new()
        .with_prompt(question)
        .default(false)
        .interact()
        .unwrap_or(false)
}
