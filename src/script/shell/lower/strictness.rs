//! The syntax that bash refuses and the parser accepts, since it also serves an editor.

use std::ops::Range;

use shuck_ast as ast;

use super::TreeLowering;
use crate::script::shell::parse::{ShellError, ShellErrorKind, parse};

impl TreeLowering<'_> {
    fn refuse(&mut self, kind: ShellErrorKind, range: Range<usize>) {
        if !self.is_parsed_late {
            let range = self.within(range);
            self.overlooked.push(ShellError { kind, range });
        }
    }

    /// Statements need one separator between them, so `echo (a)` and `a &;` are refused.
    pub(super) fn check_separators(&mut self, statements: &[ast::Stmt]) {
        for terminator in statements.iter().filter_map(|one| one.terminator_span) {
            let rest = self.text[self.range(terminator).end..].trim_start_matches([' ', '\t']);
            if rest.starts_with(';') && !rest[1..].starts_with([';', '&']) {
                let at = self.text.len() - rest.len();
                self.refuse(ShellErrorKind::Unexpected, at..at + 1);
            }
        }
        for pair in statements.windows(2) {
            let end = self.range(pair[0].span).end;
            let next = self.range(pair[1].span).start;
            // The span of a statement takes in the token after it.
            let between = self.within(end.min(next).saturating_sub(1)..next);
            if pair[0].terminator.is_some() || self.text[between].contains('\n') {
                continue;
            }
            let before = self.text[..next].trim_end_matches([' ', '\t']);
            let token = if before.ends_with('(') {
                before.len() - 1..before.len()
            } else {
                let word = self.text[next..].split([' ', '\t', '\n', ';']).next();
                next..next + word.unwrap_or_default().len()
            };
            self.refuse(ShellErrorKind::Unexpected, token);
        }
    }

    /// `then;` and `do;`.
    pub(super) fn check_start_of_branch(&mut self, body: &ast::StmtSeq) {
        let Some(first) = body.stmts.first() else {
            return;
        };
        let before = self.text[..self.range(first.span).start].trim_end();
        let Some(keyword) = before.strip_suffix(';') else {
            return;
        };
        let line = keyword.rsplit('\n').next().unwrap_or_default().trim_end();
        let follows_keyword = ["then", "else", "do", "{"]
            .iter()
            .any(|word| line.ends_with(word));
        if follows_keyword && !line.contains('#') {
            self.refuse(ShellErrorKind::Unexpected, keyword.len()..before.len());
        }
    }

    /// `{a; }`.
    pub(super) fn check_opening_brace(&mut self, brace: usize, first_command: usize) {
        let is_joined = brace + 1 == first_command && self.text[brace..].starts_with('{');
        if is_joined && self.text[first_command..].starts_with(char::is_alphanumeric) {
            self.refuse(ShellErrorKind::NoSpace, brace..first_command);
        }
    }

    /// `[[ a == b]]`.
    pub(super) fn check_closing_brackets(&mut self, test: &ast::ConditionalCommand) {
        let brackets = self.range(test.right_bracket_span);
        if !self.text[..brackets.start].ends_with([' ', '\t', '\n', ')']) {
            self.refuse(ShellErrorKind::NoSpace, brackets);
        }
    }

    /// A `${` that takes in the rest of the script.
    pub(super) fn check_closing_brace(&mut self, expansion: Range<usize>) {
        let text = &self.text[expansion.clone()];
        if text.starts_with("${") && !text.ends_with('}') && expansion.end == self.text.len() {
            self.refuse(ShellErrorKind::Unclosed("${"), expansion);
        }
    }

    /// An array that takes in the rest of the script.
    pub(super) fn check_closing_parenthesis(&mut self, array: &ast::ArrayExpr) {
        let range = self.range(array.span);
        if &self.text[range.clone()] == "(" {
            self.refuse(ShellErrorKind::Unclosed("("), range);
        }
    }

    /// The parser gives no commands, and no error, for a `$(...)` that does not parse.
    pub(super) fn check_empty_substitution(&mut self, substitution: Range<usize>) {
        let text = &self.text[substitution.clone()];
        let Some(inside) = text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
        else {
            return;
        };
        if self.is_parsed_late {
            return;
        }
        if let Some(error) = parse(inside, inside).error {
            let start = substitution.start + "$(".len();
            self.refuse(
                error.kind,
                start + error.range.start..start + error.range.end,
            );
        }
    }
}
