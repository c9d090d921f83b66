//! Lowers words, assignments and redirections, with the expansions in them.

use std::ops::Range;

use shuck_ast as ast;

use super::TreeLowering;
use crate::script::shell::ShellWord;
use crate::script::shell::tree::{
    ControlFlow, HereDocument, Redirection, Region, ShellAssignment, VariableRead,
};
use crate::script::shell::word::{WordForm, is_name, is_name_character, leading_name};

impl TreeLowering<'_> {
    pub(super) fn word(&mut self, word: &ast::Word, flow: ControlFlow) -> ShellWord {
        let mut expansions = Vec::new();
        self.parts(&word.parts, flow, &mut expansions);
        for braces in &word.brace_syntax {
            let is_list = matches!(
                braces.kind,
                ast::BraceSyntaxKind::Expansion(
                    ast::BraceExpansionKind::CommaList | ast::BraceExpansionKind::Sequence
                )
            );
            if is_list && braces.quote_context == ast::BraceQuoteContext::Unquoted {
                self.bash_only(braces.span, "a list in braces");
            }
        }
        let range = self.range(word.span);
        ShellWord::new(self.written, range, &expansions, WordForm::Bare)
    }

    /// Words that belong to no command, and matter only for what is expanded in them.
    pub(super) fn unlisted_words<'w>(
        &mut self,
        words: impl Iterator<Item = &'w ast::Word>,
        flow: ControlFlow,
    ) {
        for word in words {
            self.word(word, flow);
        }
    }

    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, flow: ControlFlow) {
        for part in &pattern.parts {
            if let ast::PatternPart::Word(word) = &part.kind {
                self.parts(&word.parts, flow, &mut Vec::new());
            }
        }
    }

    fn parts(
        &mut self,
        parts: &[ast::WordPartNode],
        flow: ControlFlow,
        expansions: &mut Vec<Range<usize>>,
    ) {
        for part in parts {
            let range = self.range(part.span);
            match &part.kind {
                ast::WordPart::Literal(_) => continue,
                ast::WordPart::SingleQuoted { dollar, .. } => {
                    self.regions.push((range.clone(), Region::SingleQuoted));
                    if !dollar {
                        continue;
                    }
                    self.bash_only(part.span, "`$'...'`");
                }
                ast::WordPart::DoubleQuoted { parts, .. } => {
                    self.regions.push((range, Region::DoubleQuoted));
                    self.parts(parts, flow, expansions);
                    continue;
                }
                ast::WordPart::CommandSubstitution { body, .. } => {
                    self.substitution(range.clone(), body, flow);
                }
                ast::WordPart::ProcessSubstitution { body, .. } => {
                    self.bash_only(part.span, "a process substitution");
                    self.substitution(range.clone(), body, flow);
                }
                ast::WordPart::ArithmeticExpansion { .. } => self.arithmetic(range.clone()),
                _ => self.variable(range.clone(), flow),
            }
            expansions.push(range);
        }
    }

    fn substitution(&mut self, range: Range<usize>, body: &ast::StmtSeq, outer: ControlFlow) {
        let flow = ControlFlow {
            is_substituted: true,
            piped_to: None,
            ..outer
        };
        let was_parsed_late = self.is_parsed_late;
        self.is_parsed_late |= self.text[range.clone()].starts_with('`');
        if body.stmts.is_empty() {
            self.check_empty_substitution(range.clone());
        }
        self.regions.push((range, Region::Code));
        self.sequence(body, flow);
        self.is_parsed_late = was_parsed_late;
    }

    /// Arithmetic reads an unset name as 0, and may set any name in it.
    pub(super) fn arithmetic(&mut self, range: Range<usize>) {
        let words = self.text[range].split(|character| !is_name_character(character));
        let names = words.filter(|word| is_name(word));
        self.tree.bound_names.extend(names.map(str::to_owned));
    }

    /// `$name`, or `${name}` with or without an operator.
    fn variable(&mut self, range: Range<usize>, flow: ControlFlow) {
        let Some(after_dollar) = self.written[range.clone()].strip_prefix('$') else {
            return;
        };
        self.check_closing_brace(range.clone());
        let inside = after_dollar.strip_prefix('{').unwrap_or(after_dollar);
        let name = leading_name(inside);
        let operation = &inside[name.len()..];
        let operator = operation.strip_prefix(':').unwrap_or(operation);
        let has_default = operator.starts_with(['-', '=', '+', '?']);
        if operator.starts_with('=') {
            self.tree.bound_names.push(name.to_owned());
        }
        let is_bash_only = inside.starts_with('!') && inside != "!" && inside != "!}"
            || !name.is_empty() && !has_default && operation.starts_with([':', '/', '^', ',', '[']);
        if is_bash_only {
            let what = "an expansion that only bash has";
            self.tree.bash_syntax.push((range.clone(), what));
        }
        if !name.is_empty() {
            self.tree.reads.push(VariableRead {
                name: name.to_owned(),
                range,
                has_default,
                flow,
            });
        }
    }

    pub(super) fn assignment(
        &mut self,
        assignment: &ast::Assignment,
        flow: ControlFlow,
    ) -> ShellAssignment {
        let range = self.range(assignment.span);
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => {
                let syntax_before = self.tree.bash_syntax.len();
                let value = self.word(word, flow);
                // No shell expands braces in an assignment.
                let added = self.tree.bash_syntax.split_off(syntax_before);
                let kept = added
                    .into_iter()
                    .filter(|(at, _)| !self.text[at.clone()].starts_with('{'));
                self.tree.bash_syntax.extend(kept);
                Some(value)
            }
            ast::AssignmentValue::Compound(array) => {
                self.bash_only(assignment.target.name_span, "an array");
                self.check_closing_parenthesis(array);
                for element in &array.elements {
                    let (ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. }) = element;
                    self.word(&value.word, flow);
                }
                None
            }
        };
        if assignment.append {
            self.bash_only(assignment.target.name_span, "`+=`");
        }
        ShellAssignment {
            name: assignment.target.name.to_string(),
            range,
            value,
        }
    }

    /// `None` for one that touches neither standard input nor standard output.
    pub(super) fn redirection(
        &mut self,
        redirect: &ast::Redirect,
        flow: ControlFlow,
    ) -> Option<Redirection> {
        use ast::RedirectKind as Kind;
        let names = redirect.fd_var.iter().map(ToString::to_string);
        self.tree.bound_names.extend(names);
        let target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word, flow),
            ast::RedirectTarget::Heredoc(document) => {
                let document = self.here_document(redirect.span, document, flow);
                return Some(Redirection::HereDocument(document));
            }
        };
        match redirect.kind {
            Kind::HereString => self.bash_only(redirect.span, "`<<<`"),
            Kind::OutputBoth => self.bash_only(redirect.span, "`&>`"),
            _ => {}
        }
        match redirect.kind {
            Kind::Input | Kind::ReadWrite | Kind::HereString | Kind::DupInput => {
                Some(Redirection::Input)
            }
            Kind::Output | Kind::Clobber | Kind::Append | Kind::OutputBoth
                if redirect.fd.is_none_or(|stream| stream == 1) =>
            {
                let appends = redirect.kind == Kind::Append;
                Some(Redirection::Output { target, appends })
            }
            _ => None,
        }
    }

    fn here_document(
        &mut self,
        opening: ast::Span,
        document: &ast::Heredoc,
        flow: ControlFlow,
    ) -> HereDocument {
        let is_quoted = !document.delimiter.expands_body;
        let body = self.range(document.body.span);
        self.regions
            .push((body.clone(), Region::Heredoc { is_quoted }));
        let was_parsed_late = std::mem::replace(&mut self.is_parsed_late, true);
        let mut expansions = Vec::new();
        for part in &document.body.parts {
            let range = self.range(part.span);
            match &part.kind {
                ast::HeredocBodyPart::Literal(_) => continue,
                ast::HeredocBodyPart::CommandSubstitution { body, .. } => {
                    self.substitution(range.clone(), body, flow);
                }
                ast::HeredocBodyPart::ArithmeticExpansion { .. } => self.arithmetic(range.clone()),
                _ => self.variable(range.clone(), flow),
            }
            expansions.push(range);
        }
        self.is_parsed_late = was_parsed_late;
        let form = WordForm::Body {
            is_quoted,
            strips_tabs: document.delimiter.strip_tabs,
        };
        HereDocument {
            opening: self.range(opening),
            delimiter: self.delimiter(&document.delimiter),
            body: ShellWord::new(self.written, body, &expansions, form),
        }
    }

    /// The parser has seen only stand-ins for characters beyond ASCII.
    fn delimiter(&self, delimiter: &ast::HeredocDelimiter) -> String {
        let word = &self.text[self.range(delimiter.span)];
        if word.is_ascii() {
            return delimiter.cooked.to_string();
        }
        word.replace(['\'', '"', '\\'], "")
    }
}
