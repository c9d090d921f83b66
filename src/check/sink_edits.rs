//! Edits to the Terraform code that gives a sink its value, for rules to build fixes from.

use super::RuleContext;
use crate::catalog::{AttributePath, MemberSelector};
use crate::finding::Edit;
use crate::source::Span;
use crate::syntax::{self, Call, Expr, ExprKind, TextLocation};

impl RuleContext<'_> {
    /// Passes the sink's value to a function.
    pub fn wrap_in(&self, function: &str) -> Option<Vec<Edit>> {
        let span = self.own_expression()?;
        let source = self.sources.text(span);
        let closing = if !source.starts_with("<<") {
            ")"
        } else if source.contains("\r\n") {
            // A heredoc's delimiter must end its line.
            "\r\n  )"
        } else {
            "\n  )"
        };
        Some(vec![
            (span.part(0..0), format!("{function}(")),
            (span.part(span.len()..span.len()), closing.to_owned()),
        ])
    }

    /// Leaves only the argument, if the sink's value is a call of this function.
    pub fn remove_call(&self, function: &str) -> Option<Vec<Edit>> {
        let (span, call) = self.own_call(function)?;
        let [argument] = &*call.arguments else {
            return None;
        };
        let inner = argument.span.range();
        let opening = span.part(0..inner.start - span.range().start);
        let closing = span.part(inner.end - span.range().start..span.len());
        let without_space = |span| {
            self.sources
                .text(span)
                .split_whitespace()
                .collect::<String>()
        };
        let is_bare = without_space(opening) == format!("{function}(")
            && matches!(without_space(closing).as_str(), ")" | ",)");
        if is_bare && self.can_stand_alone(argument, span) {
            return Some(vec![(opening, String::new()), (closing, String::new())]);
        }
        // The parentheses stay, with the comments and line breaks in them.
        let has_comma = self.sources.text(closing).contains(',');
        (!has_comma).then(|| vec![(call.name_span, String::new())])
    }

    /// Calls another function, if the sink's value is a call of this one.
    pub fn replace_call(&self, function: &str, with: &str) -> Option<Vec<Edit>> {
        let (_, call) = self.own_call(function)?;
        Some(vec![(call.name_span, with.to_owned())])
    }

    fn can_stand_alone(&self, argument: &Expr, call: Span) -> bool {
        let source = self.sources.text(argument.span);
        if source.starts_with("<<") {
            let after = &self.sources.whole_text(call.file)[call.range().end..];
            return after.starts_with(['\r', '\n']);
        }
        matches!(argument.kind, ExprKind::Call(_)) || !source.contains('\n')
    }

    fn own_call(&self, function: &str) -> Option<(Span, Box<Call>)> {
        let expr = self.parsed(self.own_expression()?)?;
        match expr.kind {
            ExprKind::Call(call) if &*call.name == function && !call.expands_last => {
                Some((expr.span, call))
            }
            _ => None,
        }
    }

    fn parsed(&self, span: Span) -> Option<Expr> {
        syntax::parse_expression(self.sources.text(span), TextLocation::Verbatim(span)).ok()
    }

    /// The expression of the value alone. The sink's own span may be that of a map around it.
    fn own_expression(&self) -> Option<Span> {
        let paths = &self.sink.at.attributes;
        let keys: Vec<&str> = paths.iter().filter_map(last_key).collect();
        let is_string = self.sources.text(self.span).starts_with("<<");
        if is_string || keys.contains(&self.assigned_key()) {
            return Some(self.span);
        }
        let expr = self.parsed(self.span)?;
        if expr.as_literal().is_some() {
            return Some(self.span);
        }
        match entries_under(&expr, &keys)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The name before the `=` or `:` that stands before the sink's span.
    fn assigned_key(&self) -> &str {
        let before = &self.sources.whole_text(self.span.file)[..self.span.range().start];
        let before = before.trim_end_matches(|c: char| c.is_whitespace() || c == '(');
        let Some(key) = before.strip_suffix(['=', ':']) else {
            return "";
        };
        let key = key.trim_end().trim_end_matches('"');
        let mut words = key.rsplit(|c: char| c.is_whitespace() || "\"{,".contains(c));
        words.next().unwrap_or_default()
    }
}

/// The name that the value itself is assigned to.
fn last_key(path: &AttributePath) -> Option<&str> {
    match &path.member {
        Some(MemberSelector::Named(key)) => Some(key),
        Some(MemberSelector::Every) => None,
        None => path.names.last().map(String::as_str),
    }
}

/// The values under any of the keys, in the objects that a collection is written with.
fn entries_under(collection: &Expr, keys: &[&str]) -> Vec<Span> {
    let mut found = Vec::new();
    let mut inner: Vec<&Expr> = Vec::new();
    match &collection.kind {
        ExprKind::Object(entries) => {
            for (key, value) in entries {
                if key
                    .as_keyword()
                    .is_some_and(|key| keys.contains(&key.as_str()))
                {
                    found.push(value.span);
                }
            }
        }
        ExprKind::Tuple(items) => inner.extend(items),
        ExprKind::Call(call) if matches!(&*call.name, "merge" | "tomap") => {
            inner.extend(&call.arguments);
        }
        _ => {}
    }
    found.extend(inner.into_iter().flat_map(|expr| entries_under(expr, keys)));
    found
}
