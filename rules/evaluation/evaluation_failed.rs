//! Terraform cannot compute a sink's value: a template or a file that it needs is at fault.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::{Fix, Severity};
use crate::source::Span;
use crate::value::{EvalError, Kind};

pub const CHECKS: &[Check] = &[Check::AnyValue(check)];

fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Kind::Failed(error) = &context.value.kind else {
        return Vec::new();
    };
    let failure = |remedy: &str| {
        Diagnosis::new(
            format!("{} cannot be computed: {error}", context.name),
            remedy,
        )
        .at(error.span())
    };
    vec![match error {
        EvalError::Invalid { .. } => return Vec::new(),
        EvalError::MissingVariables { uses, call } => {
            return uses
                .iter()
                .map(|(name, span)| missing_variable(context, name, *span, *call))
                .collect();
        }
        EvalError::TemplateSyntax {
            message,
            span,
            call,
        } => template_syntax(context, message, *span, *call),
        EvalError::NotUtf8 { is_utf16: true, .. }
        | EvalError::NotUtf8 {
            function: "templatefile",
            ..
        } => failure("Save it as UTF-8"),
        EvalError::NotUtf8 { .. } => failure("Read it with filebase64(), or save it as UTF-8"),
        EvalError::MissingFile {
            is_from_default, ..
        } => {
            let severity = if *is_from_default {
                Severity::Notice
            } else {
                Severity::Warning
            };
            failure("Correct the path, or list the file in .gitignore if it is made before Terraform runs")
                .at_most(severity)
        }
        EvalError::GzipCall {
            call,
            name,
            wrapper,
        } => failure("Use base64gzip(), which also encodes")
            .with_fix(gzip_fix(context, *call, *name, *wrapper)),
    }]
}

/// `message` says what is wrong, and then in a second sentence what to do.
fn template_syntax(context: &RuleContext, message: &str, span: Span, call: Span) -> Diagnosis {
    let (mistake, remedy) = message
        .split_once(". ")
        .unwrap_or((message, "Correct the template"));
    let fact = format!(
        "{} cannot be computed: the template does not parse: {mistake}",
        context.name
    );
    Diagnosis::new(fact, remedy)
        .at(span)
        .related(call, "the template is rendered here")
        .moved()
}

fn missing_variable(context: &RuleContext, name: &str, span: Span, call: Span) -> Diagnosis {
    // In a template that is computed text, the name has no place of its own and may be part of a
    // secret.
    let (shown, remedy) = if context.sources.text(span).starts_with(name) {
        (
            format!("`{name}`"),
            format!("Pass it, or write $${{{name}}} if it is meant for the shell"),
        )
    } else {
        (
            "a variable".to_owned(),
            "Pass it, or write $${ if it is meant for the shell".to_owned(),
        )
    };
    let fact = format!(
        "{} cannot be computed: its template uses {shown}, which the call does not supply",
        context.name
    );
    Diagnosis::new(fact, remedy)
        .at(span)
        .related(call, "the template is rendered here")
}

/// Only names and one pair of parentheses go, so that comments and layout inside stay.
fn gzip_fix(context: &RuleContext, call: Span, name: Span, wrapper: Option<Span>) -> Option<Fix> {
    let text = |span| context.sources.text(span);
    if !text(call).starts_with("gzip(") {
        return None;
    }
    let edits = match wrapper {
        None => vec![(name, "base64gzip".to_owned())],
        Some(outer) => vec![
            (
                outer.part(0..text(outer).find('(')?),
                "base64gzip".to_owned(),
            ),
            (call.part(0.."gzip(".len()), String::new()),
            (call.part(call.len() - 1..call.len()), String::new()),
        ],
    };
    Some(Fix {
        title: "Use base64gzip()",
        edits,
        changes_applied_value: false,
    })
}
