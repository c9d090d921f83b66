//! Lowers functions, branches, loops and groups.

use shuck_ast as ast;

use super::TreeLowering;
use crate::script::shell::tree::{BlockKind, ControlFlow, ShellBlock, ShellCommand, ShellFunction};

impl TreeLowering<'_> {
    pub(super) fn function(&mut self, function: &ast::FunctionDef) {
        let range = self.range(function.span);
        if let Some(keyword) = function.header.function_keyword_span {
            self.bash_only(keyword, "the keyword `function`");
        }
        let name = function.header.entries.first();
        let name = name.map_or("", |entry| &self.written[self.range(entry.word.span)]);
        let flow = ControlFlow {
            function: Some(self.tree.functions.len()),
            ..ControlFlow::default()
        };
        self.tree.functions.push(ShellFunction {
            name: name.to_owned(),
            range: range.clone(),
            ..ShellFunction::default()
        });
        let body = self.tree.blocks.len();
        self.statement(&function.body, flow);
        // Its name says more than its brace does.
        if let Some(block) = self.tree.blocks.get_mut(body) {
            block.start = range.start;
        }
    }

    pub(super) fn compound(&mut self, compound: &ast::CompoundCommand, flow: ControlFlow) {
        use ast::CompoundCommand as Compound;
        match compound {
            Compound::If(own) => self.if_block(own, flow),
            Compound::Case(own) => self.case_block(own, flow),
            Compound::For(own) => {
                let names = own.targets.iter().filter_map(|one| one.name.as_ref());
                self.tree.bound_names.extend(names.map(ToString::to_string));
                self.unlisted_words(own.words.iter().flatten(), flow);
                self.loop_block(own.span, None, &own.body, flow);
            }
            Compound::Select(own) => {
                self.tree.bound_names.push(own.variable.to_string());
                self.unlisted_words(own.words.iter(), flow);
                self.loop_block(own.span, None, &own.body, flow);
            }
            Compound::ArithmeticFor(own) => {
                self.bash_only(own.left_paren_span, "`for ((...))`");
                self.arithmetic(self.range(own.left_paren_span.merge(own.right_paren_span)));
                self.loop_block(own.span, None, &own.body, flow);
            }
            Compound::While(own) => {
                self.loop_block(own.span, Some(&own.condition), &own.body, flow);
            }
            Compound::Until(own) => {
                self.loop_block(own.span, Some(&own.condition), &own.body, flow);
            }
            Compound::Subshell(body) => self.group(BlockKind::Parentheses, '(', body, flow),
            Compound::BraceGroup(body) => self.group(BlockKind::Braces, '{', body, flow),
            Compound::Arithmetic(own) => {
                self.bash_only(own.left_paren_span, "`((...))`");
                self.arithmetic(self.range(own.span));
            }
            Compound::Conditional(own) => self.test(own, flow),
            Compound::Time(own) => {
                if let Some(timed) = &own.command {
                    self.statement(timed, flow);
                }
            }
            Compound::Coproc(own) => {
                self.tree.bound_names.push(own.name.to_string());
                let mut flow = flow;
                flow.is_in_background = true;
                self.statement(&own.body, flow);
            }
            // Only zsh has these.
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => {}
        }
    }

    fn if_block(&mut self, block: &ast::IfCommand, flow: ControlFlow) {
        if let ast::IfSyntax::ThenFi { fi_span, .. } = block.syntax {
            self.block(BlockKind::If, block.span, fi_span.start.offset());
        }
        self.sequence(&block.condition, tested(flow));
        self.branch(&block.then_branch, alternative(flow));
        for (condition, body) in &block.elif_branches {
            self.sequence(condition, tested(alternative(flow)));
            self.branch(body, alternative(flow));
        }
        if let Some(body) = &block.else_branch {
            self.branch(body, alternative(flow));
        }
    }

    fn case_block(&mut self, block: &ast::CaseCommand, flow: ControlFlow) {
        self.block(BlockKind::Case, block.span, block.esac_span.start.offset());
        self.word(&block.word, tested(flow));
        for arm in &block.cases {
            for pattern in &arm.patterns {
                self.pattern(pattern, flow);
            }
            self.sequence(&arm.body, alternative(flow));
        }
    }

    fn loop_block(
        &mut self,
        span: ast::Span,
        condition: Option<&ast::StmtSeq>,
        body: &ast::StmtSeq,
        mut flow: ControlFlow,
    ) {
        let range = self.range(span);
        let closer = self.text[range.clone()].rfind("done").unwrap_or_default();
        self.block(BlockKind::Loop, span, range.start + closer);
        flow.is_in_loop = true;
        if let Some(condition) = condition {
            self.sequence(condition, tested(flow));
        }
        flow.is_conditional = true;
        self.branch(body, flow);
    }

    /// The parser's span leaves the brackets out.
    fn group(&mut self, kind: BlockKind, opener: char, body: &ast::StmtSeq, flow: ControlFlow) {
        let inside = self.range(body.span);
        let start = self.text[..inside.start].rfind(opener).unwrap_or_default();
        self.tree.blocks.push(ShellBlock {
            kind,
            start,
            closer: inside.end,
        });
        self.check_opening_brace(start, inside.start);
        self.branch(body, flow);
    }

    fn branch(&mut self, body: &ast::StmtSeq, flow: ControlFlow) {
        self.check_start_of_branch(body);
        self.sequence(body, flow);
    }

    fn block(&mut self, kind: BlockKind, span: ast::Span, closer: usize) {
        let range = self.within(span.start.offset()..closer);
        self.tree.blocks.push(ShellBlock {
            kind,
            start: range.start,
            closer: range.end,
        });
    }

    /// `[[ ... ]]` is listed as a command whose words are its operands.
    fn test(&mut self, test: &ast::ConditionalCommand, flow: ControlFlow) {
        self.bash_only(test.left_bracket_span, "`[[`");
        self.check_closing_brackets(test);
        let mut words = vec![self.plain_word(self.range(test.left_bracket_span))];
        let mut pending = vec![&test.expression];
        while let Some(expression) = pending.pop() {
            use ast::ConditionalExpr as Test;
            match expression {
                Test::Binary(own) => pending.extend([&*own.right, &*own.left]),
                Test::Unary(own) => pending.push(&own.expr),
                Test::Parenthesized(own) => pending.push(&own.expr),
                Test::Word(word) | Test::Regex(word) => words.push(self.word(word, flow)),
                Test::Pattern(pattern) => self.pattern(pattern, flow),
                Test::VarRef(name) => self.tree.bound_names.push(name.name.to_string()),
            }
        }
        self.tree.commands.push(ShellCommand {
            range: self.range(test.span),
            assignments: Vec::new(),
            words,
            redirections: Vec::new(),
            flow,
        });
    }
}

fn tested(flow: ControlFlow) -> ControlFlow {
    ControlFlow {
        is_tested: true,
        ..flow
    }
}

fn alternative(flow: ControlFlow) -> ControlFlow {
    ControlFlow {
        is_conditional: true,
        is_alternative: true,
        ..flow
    }
}
