//! The worker's side: evaluates one program from the files that came with it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{
    Callbacks, EvalError, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use super::{Request, explain, library};
use crate::argocd::JsonnetVariable;
use crate::error::{Error, Result};

/// Reads a request from stdin and writes the program's value, as JSON, to stdout.
pub fn serve_jsonnet() -> Result<()> {
    let request = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    Ok(io::stdout().write_all(run(&request)?.as_bytes())?)
}

fn run(request: &Request) -> Result<String> {
    let arena = Arena::new();
    let mut vm = Program::new(&arena);
    let mut loader = Loader {
        request,
        sources: HashMap::new(),
        loaded: HashMap::new(),
        failure: None,
    };
    library::register_natives(&mut vm);
    let standard = loader.load_verbatim(&mut vm, None, library::CODE.to_vec())?;
    vm.add_ext_var(vm.intern_str(library::VARIABLE), &standard);
    for (name, thunk) in loader.variables(&mut vm, &request.program.ext_vars)? {
        vm.add_ext_var(name, &thunk);
    }
    let arguments = loader.variables(&mut vm, &request.program.tlas)?;
    let entry = loader.load_file(&mut vm, &request.program.entry)?;
    let mut evaluate = || {
        let mut value = vm.eval_value(&entry, &mut loader)?;
        if value.is_function() {
            value = vm.eval_call(&entry, &[], &arguments, &mut loader)?;
        }
        vm.manifest_json(&value, false)
    };
    evaluate().map_err(|error| loader.describe(&vm, &error))
}

struct Loader<'r, 'p> {
    request: &'r Request,
    sources: HashMap<SpanContextId, SourceText>,
    loaded: HashMap<String, Thunk<'p>>,
    /// Why an import or a native function failed, which the evaluator's own error does not carry.
    failure: Option<Error>,
}

struct SourceText {
    /// Empty for the code of a variable.
    path: String,
    code: Vec<u8>,
}

impl<'p> Loader<'_, 'p> {
    /// Of two variables with one name, the last wins.
    fn variables(
        &mut self,
        vm: &mut Program<'p>,
        variables: &[JsonnetVariable],
    ) -> Result<Vec<(InternedStr<'p>, Thunk<'p>)>> {
        let by_name: BTreeMap<_, _> = variables.iter().map(|given| (&given.name, given)).collect();
        let mut bound = Vec::new();
        for (name, variable) in by_name {
            if name == library::VARIABLE {
                return Err(Error::new(format!("the variable name {name} is reserved")));
            }
            let thunk = match variable.code {
                true => self.load(vm, "", variable.value.clone().into_bytes())?,
                false => vm.value_to_thunk(&Value::string(&variable.value)),
            };
            bound.push((vm.intern_str(name), thunk));
        }
        Ok(bound)
    }

    fn load_file(&mut self, vm: &mut Program<'p>, path: &str) -> Result<Thunk<'p>> {
        if let Some(thunk) = self.loaded.get(path) {
            return Ok(thunk.clone());
        }
        let thunk = self.load(vm, path, self.content(path)?)?;
        self.loaded.insert(path.to_owned(), thunk.clone());
        Ok(thunk)
    }

    fn load(&mut self, vm: &mut Program<'p>, path: &str, code: Vec<u8>) -> Result<Thunk<'p>> {
        self.load_verbatim(vm, Some(path), library::with_prefix(&code))
    }

    /// Code without a `path` is ours, and errors point past it.
    fn load_verbatim(
        &mut self,
        vm: &mut Program<'p>,
        path: Option<&str>,
        code: Vec<u8>,
    ) -> Result<Thunk<'p>> {
        let (context, _) = vm.span_manager_mut().insert_source_context(code.len());
        let thunk = vm.load_source(context, &code, true, path.unwrap_or_default());
        if let Some(path) = path.map(str::to_owned) {
            self.sources.insert(context, SourceText { path, code });
        }
        thunk.map_err(|error| {
            let (span, message) = explain::load_error(&error);
            Error::new(message).context(self.position(vm, span).unwrap_or_default())
        })
    }

    fn content(&self, path: &str) -> Result<Vec<u8>> {
        let encoded = self.request.files.get(path);
        let encoded = encoded.ok_or_else(|| Error::new(format!("{path} was not sent")))?;
        Ok(STANDARD.decode(encoded)?)
    }

    /// The file that an import at `from` leads to.
    fn target(&self, vm: &Program<'p>, from: SpanId, import: &str) -> Result<String> {
        let (context, ..) = vm.span_manager().get_span(from);
        let importer = self.sources.get(&context).map_or("", |source| &source.path);
        let links = self.request.program.links.get(importer);
        links.and_then(|links| links.get(import)).cloned().ok_or_else(|| {
            let position = self.position(vm, from).unwrap_or_default();
            Error::new(format!(
                "{position}: cannot import {import}: it is not in the repository beside this file, \
                 in jsonnet.libs or in the app's path"
            ))
        })
    }

    fn remember<T>(&mut self, result: Result<T>) -> Result<T, ImportError> {
        result.map_err(|error| {
            self.failure = Some(error);
            ImportError
        })
    }

    /// `file:line`, or nothing inside the standard library.
    fn position(&self, vm: &Program<'p>, span: SpanId) -> Option<String> {
        let (context, start, _) = vm.span_manager().get_span(span);
        let SourceText { path, code } = self.sources.get(&context)?;
        let line = 1 + memchr::memchr_iter(b'\n', code.get(..start)?).count();
        let name = if path.is_empty() {
            "a code variable"
        } else {
            path
        };
        Some(format!("{name}:{line}"))
    }

    fn describe(&mut self, vm: &Program<'p>, error: &EvalError) -> Error {
        self.failure.take().unwrap_or_else(|| {
            let (spans, message) = explain::eval_error(error);
            match spans.into_iter().find_map(|span| self.position(vm, span)) {
                Some(position) => Error::new(message).context(position),
                None => Error::new(message),
            }
        })
    }
}

impl<'p> Callbacks<'p> for Loader<'_, 'p> {
    fn import(
        &mut self,
        vm: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        let thunk = self
            .target(vm, from, path)
            .and_then(|file| self.load_file(vm, &file));
        self.remember(thunk)
    }

    fn import_str(
        &mut self,
        vm: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<String, ImportError> {
        Ok(String::from_utf8_lossy(&self.import_bin(vm, from, path)?).into_owned())
    }

    fn import_bin(
        &mut self,
        vm: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Vec<u8>, ImportError> {
        let content = self
            .target(vm, from, path)
            .and_then(|file| self.content(&file));
        self.remember(content)
    }

    /// Dropped, since a trace may print a secret.
    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        name: InternedStr<'p>,
        arguments: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        let answer = self.remember(library::call_native(name.value(), arguments));
        answer.map(|text| Value::string(&text)).or(Err(NativeError))
    }
}
