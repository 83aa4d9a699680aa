//! Evaluates the jq path expressions of ignore rules.
//!
//! They may come from a stranger's branch and jaq has no deadline, so they run in a worker process.

mod evaluate;

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::argocd::Settings;
use crate::diff::argocd_ignore::{Jq, JqFailure, Path};
use crate::error::{Context, ErrorKind, Result};
use crate::once::lock;
use crate::process::worker;
use crate::template::parse_duration;
use evaluate::Program;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1);
const TIMEOUT_PARAM: &str = "controller.ignore.normalizer.jq.timeout";
/// For compiling, which Argo CD's limit does not cover.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);
const STACK_SIZE: usize = 64 * 1024 * 1024;

/// Bounds a worker's memory, however many resources an app has.
const OBJECTS_PER_CALL: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Request<Objects> {
    expression: String,
    objects: Objects,
    /// For each object.
    timeout: Duration,
}

type Reply = Result<Vec<Vec<Path>>, JqFailure>;

/// Runs expressions within Argo CD's time limit.
pub struct Evaluator {
    timeout: Duration,
    /// How each expression fared, so that an endless one is waited for only once.
    outcomes: Mutex<HashMap<String, Result<(), JqFailure>>>,
}

impl Evaluator {
    pub fn new(settings: &Settings) -> Self {
        let nanoseconds = parse_duration(settings.param(TIMEOUT_PARAM)).filter(|it| *it > 0);
        let configured = nanoseconds.map(|it| Duration::from_nanos(it.unsigned_abs()));
        Self {
            timeout: configured.unwrap_or(DEFAULT_TIMEOUT),
            outcomes: Mutex::default(),
        }
    }

    fn call(&self, expression: &str, objects: &[&Value]) -> Result<Reply> {
        let request = serde_json::to_vec(&Request {
            expression: expression.to_owned(),
            objects,
            timeout: self.timeout,
        })?;
        let reply: Reply = match worker::call("jq", &request, None) {
            Ok(output) => serde_json::from_slice(&output).context("jq's answer")?,
            Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
            // Endless recursion and runaway memory end the worker with a signal.
            Err(_) => Err(JqFailure::Stopped),
        };
        let outcome = reply.as_ref().map(|_| ()).map_err(Clone::clone);
        lock(&self.outcomes).insert(expression.to_owned(), outcome);
        Ok(reply)
    }
}

impl Jq for Evaluator {
    fn paths(&self, expression: &str, objects: &[&Value]) -> Result<Reply> {
        let known = lock(&self.outcomes).get(expression).cloned();
        match known {
            Some(Err(failure)) => return Ok(Err(failure)),
            None if objects.is_empty() => return self.call(expression, &[]),
            _ => {}
        }
        let mut selected = Vec::new();
        for batch in objects.chunks(OBJECTS_PER_CALL) {
            match self.call(expression, batch)? {
                Ok(paths) => selected.extend(paths),
                failure => return Ok(failure),
            }
        }
        Ok(Ok(selected))
    }
}

/// The worker's side: answers one request from stdin on stdout.
pub fn serve() -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let mut parser = serde_json::Deserializer::from_slice(&input);
    parser.disable_recursion_limit();
    let reply = answer(Request::deserialize(&mut parser)?)?;
    Ok(serde_json::to_writer(
        io::BufWriter::new(io::stdout()),
        &reply,
    )?)
}

/// An evaluation that overruns is left behind, to end with the process.
fn answer(request: Request<Vec<Value>>) -> Result<Reply> {
    let (count, timeout) = (request.objects.len(), request.timeout);
    let (report_compiled, compiled) = mpsc::channel();
    let (report_paths, paths) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || {
            let program = Program::compile(&request.expression);
            let _ = report_compiled.send(program.as_ref().err().cloned());
            if let Ok(program) = program {
                let mut selected = request.objects.iter().map(|object| program.paths(object));
                let _ = selected.try_for_each(|selected| report_paths.send(selected));
            }
        })?;
    Ok(match compiled.recv_timeout(STARTUP_TIMEOUT) {
        Ok(None) => (0..count)
            .map(|_| paths.recv_timeout(timeout).or(Err(JqFailure::Stopped)))
            .collect(),
        Ok(Some(reason)) => Err(JqFailure::Invalid(reason)),
        Err(_) => Err(JqFailure::Stopped),
    })
}

/// The same evaluation without a worker, for tests of what uses it.
#[cfg(test)]
pub struct InProcess;

#[cfg(test)]
impl Jq for InProcess {
    fn paths(&self, expression: &str, objects: &[&Value]) -> Result<Reply> {
        answer(Request {
            expression: expression.to_owned(),
            objects: objects.iter().copied().cloned().collect(),
            timeout: STARTUP_TIMEOUT,
        })
    }
}
