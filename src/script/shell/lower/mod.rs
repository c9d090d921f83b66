//! Turns the parser's tree into a `ShellTree`.

mod blocks;
mod strictness;
mod words;

use std::ops::Range;

use shuck_ast as ast;

use super::parse::ShellError;
use super::section::ShellSection;
use super::tree::{ControlFlow, Redirection, Region, ShellCommand};
use super::{ShellTree, ShellWord};

pub(super) struct TreeLowering<'t> {
    /// What was parsed.
    text: &'t str,
    /// The same text before any of it was masked.
    written: &'t str,
    tree: ShellTree,
    regions: Vec<(Range<usize>, Region)>,
    /// What bash refuses and the parser lets pass.
    overlooked: Vec<ShellError>,
    /// The shell parses such text only when it runs it, and after removing escapes.
    is_parsed_late: bool,
}

impl<'t> TreeLowering<'t> {
    pub fn new(text: &'t str, written: &'t str) -> Self {
        Self {
            text,
            written,
            tree: ShellTree::default(),
            regions: Vec::new(),
            overlooked: Vec::new(),
            is_parsed_late: false,
        }
    }

    /// Lowers the statements up to one that always ends the script, and says where that one ends.
    pub fn script(&mut self, body: &ast::StmtSeq) -> Option<usize> {
        let exit = body.stmts.iter().position(|one| self.ends_script(one));
        let count = exit.map_or(body.stmts.len(), |index| index + 1);
        self.comments(body.leading_comments.iter().chain(&body.trailing_comments));
        self.statements(&body.stmts[..count], ControlFlow::default());
        Some(body.stmts[exit?].span.end.offset())
    }

    /// Whether a statement is `exit`, or `exec` with a program.
    fn ends_script(&self, statement: &ast::Stmt) -> bool {
        match &statement.command {
            ast::Command::Builtin(ast::BuiltinCommand::Exit(_)) => true,
            ast::Command::Simple(command) => {
                &self.text[self.range(command.name.span)] == "exec" && !command.args.is_empty()
            }
            _ => false,
        }
    }

    pub fn finish(self) -> (ShellSection, Vec<ShellError>) {
        let section = ShellSection {
            tree: self.tree,
            regions: self.regions,
        };
        (section, self.overlooked)
    }

    /// A span as a range that can be sliced, even where the parser has misplaced it.
    fn range(&self, span: ast::Span) -> Range<usize> {
        self.within(span.start.offset()..span.end.offset())
    }

    fn within(&self, range: Range<usize>) -> Range<usize> {
        let boundary = |mut offset: usize| {
            while !self.text.is_char_boundary(offset) || !self.written.is_char_boundary(offset) {
                offset = offset.min(self.text.len() + 1) - 1;
            }
            offset
        };
        boundary(range.start)..boundary(range.end.max(range.start))
    }

    fn comments<'c>(&mut self, comments: impl Iterator<Item = &'c ast::Comment>) {
        for comment in comments {
            let range = usize::from(comment.range.start())..usize::from(comment.range.end());
            self.regions.push((self.within(range), Region::Comment));
        }
    }

    fn sequence(&mut self, sequence: &ast::StmtSeq, flow: ControlFlow) {
        self.comments(sequence.leading_comments.iter());
        self.comments(sequence.trailing_comments.iter());
        self.statements(&sequence.stmts, flow);
    }

    fn statements(&mut self, statements: &[ast::Stmt], flow: ControlFlow) {
        self.check_separators(statements);
        for statement in statements {
            self.statement(statement, flow);
        }
    }

    fn statement(&mut self, statement: &ast::Stmt, mut flow: ControlFlow) {
        self.comments(statement.leading_comments.iter());
        self.comments(statement.inline_comment.iter());
        flow.is_in_background |= matches!(
            statement.terminator,
            Some(ast::StmtTerminator::Background(_))
        );
        let mut redirections = Vec::new();
        for redirect in &statement.redirects {
            redirections.extend(self.redirection(redirect, flow));
        }
        let is_output = |one: &Redirection| matches!(one, Redirection::Output { .. });
        flow.has_input |= !redirections.iter().all(is_output);
        let mut inner = flow;
        inner.is_in_redirected_block |=
            flow.piped_to.is_some() || redirections.iter().any(is_output);
        inner.piped_to = None;

        let mut command = ShellCommand {
            range: self.range(statement.span),
            assignments: Vec::new(),
            words: Vec::new(),
            redirections,
            flow,
        };
        match &statement.command {
            ast::Command::Simple(simple) => self.simple(simple, &mut command),
            ast::Command::Decl(declaration) => self.declaration(declaration, &mut command),
            ast::Command::Builtin(builtin) => self.builtin(builtin, &mut command),
            ast::Command::Binary(binary) => self.binary(binary, flow),
            ast::Command::Compound(compound) => self.compound(compound, inner),
            ast::Command::Function(function) => self.function(function),
            ast::Command::AnonymousFunction(_) => {}
        }
        // A block is listed as a command with no words, for the sake of its here-documents.
        let has_document = command.here_documents().next().is_some();
        if has_document || !command.words.is_empty() || !command.assignments.is_empty() {
            self.tree.commands.push(command);
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, command: &mut ShellCommand) {
        for assignment in &simple.assignments {
            let lowered = self.assignment(assignment, command.flow);
            command.assignments.push(lowered);
        }
        for word in std::iter::once(&simple.name).chain(&simple.args) {
            if !self.range(word.span).is_empty() {
                command.words.push(self.word(word, command.flow));
            }
        }
    }

    fn declaration(&mut self, declaration: &ast::DeclClause, command: &mut ShellCommand) {
        let flow = command.flow;
        let keyword = self.plain_word(self.range(declaration.variant_span));
        command.words.push(keyword);
        for assignment in &declaration.assignments {
            command.assignments.push(self.assignment(assignment, flow));
        }
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    command.words.push(self.word(word, flow));
                }
                ast::DeclOperand::Name(name) => {
                    command.words.push(self.plain_word(self.range(name.span)));
                }
                ast::DeclOperand::Assignment(assignment) => {
                    command.assignments.push(self.assignment(assignment, flow));
                }
            }
        }
    }

    fn builtin(&mut self, builtin: &ast::BuiltinCommand, command: &mut ShellCommand) {
        let (keyword, span, argument) = match builtin {
            ast::BuiltinCommand::Break(own) => ("break", own.span, &own.depth),
            ast::BuiltinCommand::Continue(own) => ("continue", own.span, &own.depth),
            ast::BuiltinCommand::Return(own) => ("return", own.span, &own.code),
            ast::BuiltinCommand::Exit(own) => ("exit", own.span, &own.code),
        };
        let start = span.start.offset();
        let keyword = self.plain_word(self.within(start..start + keyword.len()));
        command.words.push(keyword);
        if let Some(argument) = argument {
            command.words.push(self.word(argument, command.flow));
        }
    }

    fn binary(&mut self, binary: &ast::BinaryCommand, flow: ControlFlow) {
        let (mut left, mut right) = (flow, flow);
        match binary.op {
            ast::BinaryOp::And => right.is_conditional = true,
            ast::BinaryOp::Or => {
                left.is_tested = true;
                right.is_conditional = true;
                right.is_alternative = true;
            }
            ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => {
                left.piped_to = Some(binary.right.span.start.offset());
                right.has_input = true;
            }
        }
        self.statement(&binary.left, left);
        self.statement(&binary.right, right);
    }

    fn bash_only(&mut self, span: ast::Span, what: &'static str) {
        self.tree.bash_syntax.push((self.range(span), what));
    }

    fn plain_word(&self, range: Range<usize>) -> ShellWord {
        ShellWord::new(self.written, range, &[], super::word::WordForm::Bare)
    }
}
