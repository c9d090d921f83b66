//! Keeps a sensitive variable's text out of messages and snippets, even if it has no value to mark.

use std::rc::Rc;

use super::{Evaluated, Evaluator, ScopeId};
use crate::source::Span;
use crate::value::{Cause, EvalError, Hole, Kind, TemplateCall, TemplateText, Value};

impl Evaluator<'_> {
    /// Marks the outcome of evaluating the sensitive variable that `label` names.
    pub(super) fn conceal(
        &mut self,
        outcome: Evaluated,
        scope: ScopeId,
        label: &str,
        declaration: Span,
    ) -> Evaluated {
        let mut value = self.conceal_errors(outcome.into(), label, declaration);
        let holes = value.holes();
        if holes.iter().any(|hole| may_be_unquoted_text(hole, scope)) {
            self.secret_spans.extend(value.origin.span);
            value = Hole::new(scope, label, Cause::Unset).into();
        }
        Ok(self.mark_sensitive(value.into_result()?))
    }

    fn conceal_errors(&mut self, value: Value, label: &str, declaration: Span) -> Value {
        if !value.summary().may_fail {
            return value;
        }
        let Kind::Failed(error) = &value.kind else {
            return value
                .map_members(|member| self.conceal_errors(member.clone(), label, declaration));
        };
        for place in error.places() {
            self.hide_lines_of(place);
        }
        // The other errors name only files and their variables, which are no part of the value.
        if !matches!(
            **error,
            EvalError::Invalid { .. } | EvalError::BareNames { .. }
        ) {
            return value;
        }
        let mut message = format!("the value of {label}, which is sensitive, is not valid");
        if let Some(span) = error.span().filter(|span| *span != declaration) {
            let file = self.workspace.sources.file(span.file);
            message += &format!(" at {}:{}", file.name, file.position(span.start).line);
        }
        Err(EvalError::invalid(message).at(declaration)).into()
    }

    /// The text round an error would have become part of the value.
    fn hide_lines_of(&mut self, place: Span) {
        let file = self.workspace.sources.file(place.file);
        let line_at = |offset: u32| file.line_range(file.line_index(offset as usize));
        let lines = line_at(place.start).start..line_at(place.end).end;
        self.secret_spans.push(Span::new(place.file, lines));
    }
}

/// Text without its quotes, such as `my.password`, reads as a reference or a call, and the unknown
/// that stands for it is labelled with that text.
fn may_be_unquoted_text(hole: &Hole, scope: ScopeId) -> bool {
    const NAMESPACES: [&str; 4] = ["var.", "local.", "module.", "data."];
    match hole.cause {
        Cause::Undeclared => !NAMESPACES.iter().any(|name| hole.label.starts_with(name)),
        // A module's argument may call functions, but the value of a root's variable may not.
        Cause::Function => scope == ScopeId::ROOT,
        _ => false,
    }
}

/// An error in a sensitive template, with no word or place from its text.
pub(super) fn of_secret_template(error: EvalError, call: Span) -> EvalError {
    match error {
        EvalError::MissingVariables { .. } => EvalError::MissingSecretVariable { call },
        // The parser's messages quote nothing.
        EvalError::TemplateSyntax { message, .. } => EvalError::TemplateSyntax {
            message,
            span: call,
            call: Rc::new(TemplateCall {
                span: call,
                text: TemplateText::Computed("".into()),
                supplied: Vec::new(),
                may_supply_more: true,
                unused: Vec::new(),
            }),
        },
        _ => EvalError::invalid("a sensitive template cannot be rendered").at(call),
    }
}
