//! Jsonnet files of a directory source.
//!
//! Imports are always literal, so they are found without evaluating anything. The worker gets
//! exactly those files and has no other way to read.

mod evaluate;
mod explain;
mod library;

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::StrInterner;
use rsjsonnet_lang::lexer::Lexer;
use rsjsonnet_lang::span::SpanManager;
use rsjsonnet_lang::token::{STokenKind, TokenKind};
use serde::{Deserialize, Serialize};

use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::{Output, Traits};
use super::store::Keep;
use super::{Task, paths, redact};
use crate::argocd::JsonnetVariable;
use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::git::ContentId;
use crate::once::OnceMap;
use crate::process::worker;

pub use evaluate::serve_jsonnet;

/// Symlinked folders give one file many paths, each of which is imported anew.
const FILE_LIMIT: usize = 50_000;

/// The imports of each file, by its content.
#[derive(Default)]
pub struct Memo(OnceMap<ContentId, Result<Arc<[Import]>>>);

#[derive(Debug, PartialEq)]
struct Import {
    path: String,
    /// False for `importstr` and `importbin`.
    is_code: bool,
}

/// Where each import of one file leads. One that leads nowhere fails only if it is evaluated.
type Links = BTreeMap<String, String>;

/// One file with everything that it may import.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    entry: String,
    /// By importing file. Code in variables imports as the file `""`.
    links: BTreeMap<String, Links>,
    ext_vars: Vec<JsonnetVariable>,
    tlas: Vec<JsonnetVariable>,
}

#[derive(Serialize, Deserialize)]
struct Request {
    program: Program,
    /// In base64, by path.
    files: BTreeMap<String, String>,
}

impl Program {
    pub fn load(located: &LocatedSource<'_>, entry: &str, reads: &mut Reads) -> Result<Self> {
        let options = located.source.directory.clone().unwrap_or_default().jsonnet;
        let libraries = options
            .libs
            .iter()
            .rev()
            .map(|lib| paths::join_rooted("", lib));
        let mut search = libraries
            .collect::<Result<Vec<_>>>()
            .context("jsonnet.libs")?;
        search.push(located.directory.clone());
        let substitute = |variable: JsonnetVariable| JsonnetVariable {
            value: located.env.substitute(&variable.value),
            ..variable
        };
        let mut program = Self {
            entry: entry.to_owned(),
            links: BTreeMap::new(),
            ext_vars: options.ext_vars.into_iter().map(substitute).collect(),
            tlas: options.tlas.into_iter().map(substitute).collect(),
        };
        Reader::new(located.snapshot(), reads).file(entry)?;
        let mut pending = vec![String::new(), entry.to_owned()];
        while let Some(file) = pending.pop() {
            if program.links.len() > FILE_LIMIT {
                return Err(Error::new(format!(
                    "{entry} imports more than {FILE_LIMIT} files"
                )));
            }
            if !program.links.contains_key(&file) {
                let links = program.link(located, &file, &search, reads, &mut pending)?;
                program.links.insert(file, links);
            }
        }
        Ok(program)
    }

    /// Resolves the imports of one file, and queues those that are code.
    fn link(
        &self,
        located: &LocatedSource<'_>,
        file: &str,
        search: &[String],
        reads: &mut Reads,
        pending: &mut Vec<String>,
    ) -> Result<Links> {
        let (imports, beside, named_by) = match file {
            "" => (self.imports_of_variables(), None, self.entry.as_str()),
            _ => (
                imports_of_file(located, file)?,
                Some(paths::parent(file)),
                file,
            ),
        };
        let mut reader = Reader::new(located.snapshot(), reads).named_by(named_by);
        let mut links = Links::new();
        for import in imports.iter() {
            let folders = beside.into_iter().chain(search.iter().map(String::as_str));
            for candidate in folders.filter_map(|folder| paths::join(folder, &import.path).ok()) {
                if reader.file(&candidate)?.is_some() {
                    pending.extend(import.is_code.then(|| candidate.clone()));
                    links.insert(import.path.clone(), candidate);
                    break;
                }
            }
        }
        Ok(links)
    }

    fn imports_of_variables(&self) -> Arc<[Import]> {
        let code = self
            .ext_vars
            .iter()
            .chain(&self.tlas)
            .filter(|variable| variable.code);
        code.flat_map(|variable| imports_in(variable.value.as_bytes()))
            .collect()
    }
}

fn imports_of_file(located: &LocatedSource<'_>, file: &str) -> Result<Arc<[Import]>> {
    let snapshot = located.snapshot();
    let Some(entry) = snapshot.resolve(file)?.entry else {
        return Ok(Arc::default());
    };
    let scan = || Ok(imports_in(&snapshot.read(file)?).into());
    located.renderer.jsonnet.0.get_or_compute(entry.id, scan)
}

/// Stops at a syntax error, which the evaluator will report before it imports anything.
fn imports_in(code: &[u8]) -> Vec<Import> {
    let (arena, interner, mut spans) = (Arena::new(), StrInterner::new(), SpanManager::new());
    let (context, _) = spans.insert_source_context(code.len());
    let mut lexer = Lexer::new(&arena, &arena, &interner, &mut spans, context, code);
    let mut imports = Vec::new();
    let mut keyword = None;
    while let Ok(token) = lexer.next_token() {
        match token.kind {
            TokenKind::EndOfFile => break,
            TokenKind::Whitespace | TokenKind::Comment => {}
            TokenKind::Simple(STokenKind::LeftParen) => {}
            TokenKind::Simple(STokenKind::Import) => keyword = Some(true),
            TokenKind::Simple(STokenKind::Importstr | STokenKind::Importbin) => {
                keyword = Some(false)
            }
            TokenKind::String(path) => imports.extend(keyword.take().map(|is_code| Import {
                path: path.to_owned(),
                is_code,
            })),
            _ => keyword = None,
        }
    }
    imports
}

pub fn evaluate(task: &Task<'_>, entry: &str) -> Result<Arc<Output>> {
    let located = task.located;
    let mut reads = Reads::default();
    let program = Program::load(located, entry, &mut reads)?;
    let description = serde_json::to_vec(&program)?;
    let key = Key::builder("jsonnet")
        .add(&description)
        .add(reads.key())
        .finish();
    let run = || {
        let json = call_worker(located, &program).map_err(|error| {
            let mut secrets = redact::Secrets::default();
            secrets.find_in_files(located.snapshot(), &reads);
            for variable in program.ext_vars.iter().chain(&program.tlas) {
                secrets.add_if_sensitive(&variable.name, &variable.value);
            }
            let error = secrets
                .hide(error)
                .or_hint("correct the Jsonnet, or the app's directory.jsonnet options");
            match error.message.starts_with(entry) {
                true => error,
                false => error.context(format_args!("cannot evaluate {entry}")),
            }
        })?;
        Output::from_stdout(json, Traits::default())
    };
    located
        .renderer
        .store
        .output(key, Keep::AcrossRuns, task.attempt, run)
}

fn call_worker(located: &LocatedSource<'_>, program: &Program) -> Result<Vec<u8>> {
    let mut files = BTreeMap::new();
    let imported = program.links.values().flat_map(Links::values);
    for path in imported.chain([&program.entry]) {
        if !files.contains_key(path) {
            files.insert(
                path.clone(),
                STANDARD.encode(located.snapshot().read(path)?),
            );
        }
    }
    let program = program.clone();
    worker::call(
        "jsonnet",
        &serde_json::to_vec(&Request { program, files })?,
        None,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_found_in_code_only() {
        let code = br#"
            // import "comment"
            local a = import /* why */ 'a.libsonnet';
            { text: 'import "string"', b: importstr @"b""c", d: importbin "d" }"#;
        let found: Vec<_> = imports_in(code)
            .into_iter()
            .map(|i| (i.path, i.is_code))
            .collect();
        let expected = [("a.libsonnet", true), ("b\"c", false), ("d", false)];
        assert_eq!(
            found,
            expected.map(|(path, is_code)| (path.to_owned(), is_code))
        );
    }
}
