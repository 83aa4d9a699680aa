//! Words for the evaluator's errors, which come as bare data.

use std::fmt::Debug;

use rsjsonnet_lang::lexer::LexError;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError, EvalError, EvalErrorKind, EvalStackTraceItem, LoadError,
};
use rsjsonnet_lang::span::SpanId;

pub fn load_error(error: &LoadError) -> (SpanId, String) {
    match error {
        LoadError::Lex(error) => (lex_span(error), in_words(error)),
        LoadError::Parse(ParseError::Expected { span, .. }) => (*span, "syntax error".to_owned()),
        LoadError::Analyze(AnalyzeError::UnknownVariable { span, name }) => {
            (*span, format!("unknown variable {name}"))
        }
        LoadError::Analyze(error) => (analyze_span(error), in_words(error)),
    }
}

/// The places that led to the error, with the innermost first, and its message.
pub fn eval_error(error: &EvalError) -> (Vec<SpanId>, String) {
    use EvalErrorKind::*;
    let message = match &error.kind {
        ExplicitError { message, .. } | Other { message, .. } => message.clone(),
        AssertFailed {
            message: Some(message),
            ..
        } => message.clone(),
        UnknownObjectField { field_name, .. } => format!("the field {field_name} does not exist"),
        UnknownExtVar { name } => format!("the external variable {name} is not set"),
        CallParamNotBound { param_name, .. } => format!("missing argument {param_name}"),
        UnknownCallParam { param_name, .. } => format!("unknown argument {param_name}"),
        InvalidStdFuncArgType { func_name, .. } => {
            format!("an argument of std.{func_name} has the wrong type")
        }
        other => in_words(other),
    };
    let callers = error.stack_trace.iter().rev().filter_map(frame_span);
    (
        eval_span(&error.kind).into_iter().chain(callers).collect(),
        message,
    )
}

/// `DivByZero { .. }` becomes `div by zero`. The fields are left out, since they hold values.
fn in_words(error: &dyn Debug) -> String {
    let mut words = String::new();
    for letter in format!("{error:?}")
        .chars()
        .take_while(char::is_ascii_alphanumeric)
    {
        if letter.is_ascii_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn eval_span(kind: &EvalErrorKind) -> Option<SpanId> {
    use EvalErrorKind::*;
    match kind {
        ArrayIndexIsNotNumber { span, .. }
        | AssertFailed { span, .. }
        | CondIsNotBool { span, .. }
        | ExplicitError { span, .. }
        | FieldNameIsNotString { span, .. }
        | FieldOfNonObject { span }
        | ForSpecValueIsNotArray { span, .. }
        | InvalidIndexedType { span, .. }
        | InvalidUnaryOpType { span, .. }
        | NumericIndexOutOfRange { span, .. }
        | ObjectIndexIsNotString { span, .. }
        | RepeatedFieldName { span, .. }
        | UnknownObjectField { span, .. } => Some(*span),
        CalleeIsNotFunction { span, .. }
        | CallParamNotBound { span, .. }
        | DivByZero { span }
        | InvalidBinaryOpTypes { span, .. }
        | Other { span, .. }
        | TooManyCallArgs { span, .. }
        | UnknownCallParam { span, .. } => *span,
        _ => None,
    }
}

fn frame_span(frame: &EvalStackTraceItem) -> Option<SpanId> {
    use EvalStackTraceItem::*;
    match frame {
        Expr { span } | Variable { span, .. } | Import { span } => Some(*span),
        Call { span, .. } | ArrayItem { span, .. } | ObjectField { span, .. } => *span,
        _ => None,
    }
}

fn lex_span(error: &LexError) -> SpanId {
    use LexError::*;
    match error {
        InvalidChar { span, .. }
        | InvalidUtf8 { span, .. }
        | UnfinishedMultilineComment { span }
        | LeadingZeroInNumber { span }
        | MissingFracDigits { span }
        | MissingExpDigits { span }
        | MissingDigitAfterUnderscore { span }
        | ExpOverflow { span }
        | InvalidEscapeInString { span, .. }
        | IncompleteUnicodeEscape { span }
        | InvalidUtf16EscapeSequence { span, .. }
        | UnfinishedString { span }
        | MissingLineBreakAfterTextBlockStart { span }
        | MissingWhitespaceTextBlockStart { span }
        | InvalidTextBlockTermination { span } => *span,
    }
}

fn analyze_span(error: &AnalyzeError) -> SpanId {
    use AnalyzeError::*;
    match error {
        UnknownVariable { span, .. }
        | SelfOutsideObject { self_span: span }
        | SuperOutsideObject { super_span: span }
        | DollarOutsideObject { dollar_span: span }
        | RepeatedLocalName {
            repeated_span: span,
            ..
        }
        | RepeatedFieldName {
            repeated_span: span,
            ..
        }
        | RepeatedParamName {
            repeated_span: span,
            ..
        }
        | PositionalArgAfterNamed { arg_span: span }
        | TextBlockAsImportPath { span }
        | ComputedImportPath { span } => *span,
    }
}
