//! Runs a kubeconfig's exec plugin, such as `aws eks get-token` or `kubelogin`.
//!
//! kube can do this too, but runs the plugin three times for each client, waits for it for ever,
//! and quotes its output in errors.

use std::io::{IsTerminal, stderr, stdin};
use std::process::Stdio;
use std::sync::Mutex;

use kube::config::{ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use crate::argocd::decode;
use crate::error::{Error, Result};
use crate::manifest::{decode_text, yaml};
use crate::once::lock;
use crate::process;

const REQUEST_VARIABLE: &str = "KUBERNETES_EXEC_INFO";

#[derive(Deserialize)]
struct ExecCredential {
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub token: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<String>,
    pub expiration_timestamp: Option<String>,
}

pub fn run(plugin: &ExecConfig, silent: bool) -> Result<Credential> {
    let program = plugin.command.as_deref().unwrap_or_default();
    if process::find_program(program).is_none() {
        let hint = plugin.install_hint.as_deref().unwrap_or("install it");
        let message = format!("the login plugin {program} was not found");
        return Err(Error::new(message).with_hint(hint.trim()));
    }
    let printed = match stderr().is_terminal() && !silent {
        true => run_before_user(program, plugin),
        false => run_unattended(program, plugin),
    };
    let printed = printed.map_err(|error| error.or_hint("log in to the cluster again"))?;
    let printed = decode_text(&printed).and_then(|text| yaml::parse_first(&text));
    match printed.and_then(|value| decode(&value, "")) {
        Ok(ExecCredential { mut status }) => {
            // A plugin that is written in Go may print the fields that it does not set.
            status.client_certificate_data.take_if(|it| it.is_empty());
            status.client_key_data.take_if(|it| it.is_empty());
            Ok(status)
        }
        Err(_) => Err(Error::new(format!(
            "the login plugin {program} did not print an ExecCredential"
        ))),
    }
}

/// The plugin may show a sign-in address or ask for a password, and takes as long as the user does.
fn run_before_user(program: &str, plugin: &ExecConfig) -> Result<Vec<u8>> {
    static TERMINAL: Mutex<()> = Mutex::new(());
    let interactive =
        plugin.interactive_mode != Some(ExecInteractiveMode::Never) && stdin().is_terminal();
    let mut command = std::process::Command::new(program);
    command
        .args(plugin.args.iter().flatten())
        .envs(process::mended_path().map(|it| ("PATH", it)))
        .envs(variables(plugin))
        .env(REQUEST_VARIABLE, request(plugin, interactive))
        .stderr(Stdio::inherit());
    let _turn_at_terminal = interactive.then(|| {
        command.stdin(Stdio::inherit());
        lock(&TERMINAL)
    });
    let output = command.output()?;
    if !output.status.success() {
        return Err(Error::new(format!("{program} failed ({})", output.status)));
    }
    Ok(output.stdout)
}

fn run_unattended(program: &str, plugin: &ExecConfig) -> Result<Vec<u8>> {
    let output = process::Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(variables(plugin))
        .env(REQUEST_VARIABLE, request(plugin, false))
        .run_checked()?;
    Ok(output.stdout)
}

fn variables(plugin: &ExecConfig) -> impl Iterator<Item = (&String, &str)> {
    let entries = plugin.env.iter().flatten();
    entries.filter_map(|entry| Some((entry.get("name")?, entry.get("value").map_or("", |it| it))))
}

fn request(plugin: &ExecConfig, interactive: bool) -> String {
    let mut spec = json!({"interactive": interactive});
    if let Some(cluster) = &plugin.cluster {
        spec["cluster"] = json!(cluster);
    }
    json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}).to_string()
}
