//! Evaluates the arguments of a block that may carry a script or a cloud-config, and takes their
//! values apart.

use super::carriers::{RENDERERS, mentions_script_file, renders_template};
use super::instances::guarded_work;
use super::provisioners::Provisioner;
use super::{Carrier, ExistsWhen, imports, members};
use crate::eval::{Env, Evaluator, ScopeId, Trace};
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::syntax::{Attribute, Expr};
use crate::value::Value;
use crate::workspace::{Definition, Lookup, text_signs};

/// Arguments that Terraform itself reads.
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "providers"];

/// A value with no catalogued sink.
pub struct Stray<'w> {
    /// The way to it from its block, such as `provisioner.file.content`.
    pub path: String,
    pub value: Value,
    pub span: Span,
    pub purpose: Purpose,
    pub exists_when: ExistsWhen<'w>,
    pub trace: Trace,
}

/// What the place of a value says about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It is on its way to somewhere else, so it only has to evaluate.
    Passing,
    /// Only its own first line can say what it is.
    Unstated,
    /// Its name says that it is a boot payload.
    Boot,
    /// It is written to a file with the name of a shell script.
    ScriptFile,
    /// A provisioner runs it with a shell.
    Commands,
    /// A provisioner runs it as a batch file.
    BatchCommands,
}

pub struct StrayReader<'a, 'w> {
    carrier: &'a Carrier<'a, 'w>,
    /// Whether the attribute with this expression is a sink that has been read already.
    is_sink: &'a dyn Fn(Span) -> bool,
    pub found: Vec<Stray<'w>>,
    /// What was run into on the way to the values.
    pub trace: Trace,
}

/// A block inside the instance, or the instance itself.
struct InnerBlock<'w> {
    definition: Definition<'w>,
    env: Env,
    exists_when: ExistsWhen<'w>,
    /// The blocks on the way to it, each followed by a dot.
    prefix: String,
    /// Any argument may get text from `each.value` or an iterator.
    repeats_over_text: bool,
}

impl<'a, 'w> StrayReader<'a, 'w> {
    pub fn read(
        evaluator: &mut Evaluator<'w>,
        carrier: &'a Carrier<'a, 'w>,
        is_sink: &'a dyn Fn(Span) -> bool,
    ) -> Self {
        let mut reader = Self {
            carrier,
            is_sink,
            found: Vec::new(),
            trace: Trace::default(),
        };
        let instance = carrier.instance;
        let block = InnerBlock {
            definition: instance.definition.clone(),
            env: instance.env.clone(),
            exists_when: carrier.exists_when.clone(),
            prefix: String::new(),
            repeats_over_text: carrier.carriers.repeats_over_text(&instance.definition),
        };
        let header = instance.definition.header();
        let is_typed = matches!(instance.section, Section::Resource | Section::Data);
        if is_typed && RENDERERS.contains(&instance.definition.block.label(0)) {
            reader.evaluate(
                evaluator,
                &block,
                "rendered",
                header,
                Purpose::Passing,
                |evaluator| {
                    evaluator
                        .instance_attribute(instance, "rendered", header)
                        .into()
                },
            );
        } else {
            reader.block(evaluator, &block);
        }
        reader
    }

    fn block(&mut self, evaluator: &mut Evaluator<'w>, block: &InnerBlock<'w>) {
        for attribute in block.definition.attributes() {
            self.attribute(evaluator, block, attribute);
        }
        for kind in block.definition.block_kinds() {
            match kind {
                "lifecycle" | "connection" | "precondition" => {}
                "provisioner" => self.provisioners(evaluator, block),
                _ => self.nested_blocks(evaluator, block, kind),
            }
        }
    }

    fn attribute(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        block: &InnerBlock<'w>,
        attribute: &Attribute,
    ) {
        let Attribute {
            name, value: expr, ..
        } = attribute;
        let instance = self.carrier.instance;
        let mut path: Vec<String> = block
            .prefix
            .split_terminator('.')
            .map(str::to_owned)
            .collect();
        path.push(name.to_string());
        if (self.is_sink)(expr.span) || imports::is_never_sent(evaluator, instance, &path) {
            return;
        }
        // Only the variable knows how to keep such a value, and its errors, out of sight.
        if self.is_for_sensitive_variable(evaluator, name) {
            return;
        }
        if self.names_script_file(block, name, expr) {
            let read = |evaluator: &mut Evaluator<'w>| file_at(evaluator, expr, &block.env);
            return self.evaluate(evaluator, block, name, expr.span, Purpose::Unstated, read);
        }
        let is_end = self.is_destination() && !META_ARGUMENTS.contains(&&**name);
        let purpose = if is_end && self.trusts_names() && text_signs::names_payload(name) {
            Purpose::Boot
        } else if self.fills_script_file(block, name) {
            Purpose::ScriptFile
        } else if is_end && (block.repeats_over_text || self.carrier.carriers.carries(expr)) {
            Purpose::Unstated
        } else if expr.renders_template() {
            Purpose::Passing
        } else {
            return;
        };
        self.evaluate(evaluator, block, name, expr.span, purpose, |evaluator| {
            evaluator
                .argument_of(&block.definition, name, &block.env)
                .into()
        });
    }

    fn is_for_sensitive_variable(&self, evaluator: &Evaluator<'w>, name: &str) -> bool {
        let Some(callee) = self.carrier.callee else {
            return false;
        };
        match callee.find(&evaluator.workspace.sources, Section::Variable, &[name]) {
            Lookup::Found(variable) => variable.is_sensitive(),
            Lookup::Absent => false,
            Lookup::Broken(_) => true,
        }
    }

    /// Whether text that gets here has come to the end of its way.
    fn is_destination(&self) -> bool {
        let instance = self.carrier.instance;
        match instance.section {
            Section::Resource | Section::Module => true,
            Section::Output => instance.env.scope == ScopeId::ROOT,
            _ => false,
        }
    }

    /// Whether an argument that is named like a payload goes where it cannot be followed.
    pub fn trusts_names(&self) -> bool {
        match self.carrier.instance.section {
            Section::Resource => true,
            Section::Module => self.carrier.callee.is_none(),
            _ => false,
        }
    }

    /// Bucket objects, files and the `file` provisioner all call the path of what they copy `source`.
    fn names_script_file(&self, block: &InnerBlock, name: &str, expr: &Expr) -> bool {
        let is_one_of_several = block
            .definition
            .expr("for_each")
            .is_some_and(mentions_script_file);
        self.carrier.instance.section == Section::Resource
            && name == "source"
            && (is_one_of_several || mentions_script_file(expr))
    }

    /// They also agree on `content`, and name what they write in one of a few ways.
    fn fills_script_file(&self, block: &InnerBlock, name: &str) -> bool {
        let targets = ["destination", "filename", "key", "name"];
        let mut targets = targets
            .iter()
            .filter_map(|target| block.definition.expr(target));
        self.carrier.instance.section == Section::Resource
            && name == "content"
            && targets.any(|target| target.literal_ending().ends_with(".sh"))
    }

    fn nested_blocks(&mut self, evaluator: &mut Evaluator<'w>, outer: &InnerBlock<'w>, kind: &str) {
        let carriers = self.carrier.carriers;
        let written: Vec<_> = outer
            .definition
            .blocks(kind)
            .into_iter()
            .map(Definition::new)
            .collect();
        let repeats_over_text = outer.repeats_over_text
            || written
                .iter()
                .any(|block| carriers.repeats_over_text(block));
        if !repeats_over_text
            && !written
                .iter()
                .any(|block| carriers.may_send(block) || renders_template(block))
        {
            return;
        }
        let generate = |evaluator: &mut Evaluator<'w>| {
            evaluator.nested_blocks(&outer.definition, kind, &outer.env)
        };
        let Some((blocks, trace)) = guarded_work(
            evaluator,
            outer.definition.header(),
            &mut self.trace,
            generate,
        ) else {
            return;
        };
        self.trace.merge(&trace);
        for nested in &blocks {
            let siblings = blocks.iter().map(|sibling| &sibling.assumptions);
            let Some(exists_when) = outer
                .exists_when
                .within(&nested.assumptions, siblings, None)
            else {
                continue;
            };
            let inner = InnerBlock {
                definition: nested.definition.clone(),
                env: nested.env.clone(),
                exists_when,
                prefix: format!("{}{kind}.", outer.prefix),
                repeats_over_text,
            };
            self.block(evaluator, &inner);
        }
    }

    fn provisioners(&mut self, evaluator: &mut Evaluator<'w>, resource: &InnerBlock<'w>) {
        for written in resource.definition.blocks("provisioner") {
            let block = InnerBlock {
                definition: Definition::new(written),
                env: resource.env.clone(),
                exists_when: resource.exists_when.clone(),
                prefix: format!("provisioner.{}.", written.label(0)),
                repeats_over_text: resource.repeats_over_text,
            };
            let provisioner = Provisioner::new(&block.definition, &resource.definition);
            let purpose = if provisioner.runs_remote_shell() {
                Purpose::Commands
            } else if provisioner.runs_batch_commands() {
                Purpose::BatchCommands
            } else {
                self.block(evaluator, &block);
                continue;
            };
            for Attribute {
                name, value: expr, ..
            } in block.definition.attributes()
            {
                self.evaluate(evaluator, &block, name, expr.span, purpose, |evaluator| {
                    Provisioner::scripts(evaluator, name, expr, &block.env)
                });
            }
        }
    }

    fn evaluate(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        block: &InnerBlock<'w>,
        name: &str,
        span: Span,
        purpose: Purpose,
        work: impl FnOnce(&mut Evaluator<'w>) -> Value,
    ) {
        let Some((mut value, mut trace)) = guarded_work(evaluator, span, &mut self.trace, work)
        else {
            return;
        };
        let instance = self.carrier.instance;
        if instance.section == Section::Output && instance.definition.is_sensitive() {
            value = evaluator.mark_sensitive(value);
        }
        evaluator.budget.refund([&value].into_iter());
        trace.files.insert(span.file);
        self.found.push(Stray {
            path: format!("{}{name}", block.prefix),
            value,
            span,
            purpose,
            exists_when: block.exists_when.clone(),
            trace,
        });
    }
}

/// The text of the file that an expression names, or null. A missing file may be made during apply.
pub(super) fn file_at(evaluator: &mut Evaluator, path: &Expr, env: &Env) -> Value {
    match evaluator.eval(path, env) {
        Ok(value) => file_named(evaluator, &value, path.span),
        Err(_) => Value::null(),
    }
}

pub(super) fn file_named(evaluator: &mut Evaluator, path: &Value, span: Span) -> Value {
    if path.as_str().is_none() {
        return Value::null();
    }
    evaluator
        .file_text(path, "file", span)
        .unwrap_or_else(|_| Value::null())
}

/// A part of a stray value that is no collection.
pub struct Leaf {
    pub path: String,
    pub value: Value,
    /// Its own key says that it is a boot payload.
    pub is_named: bool,
}

impl Stray<'_> {
    /// The parts at any depth, and whether there are more than `most`. A part is taken apart only if
    /// something inside it `may_matter`.
    pub fn leaves(&self, most: usize, may_matter: &dyn Fn(&Value) -> bool) -> (Vec<Leaf>, bool) {
        let mut leaves = Vec::new();
        let mut pending = vec![Leaf {
            path: self.path.clone(),
            value: self.value.clone(),
            is_named: self.purpose == Purpose::Boot,
        }];
        let mut visited = 0;
        while let Some(part) = pending.pop() {
            visited += 1;
            if visited > most {
                return (leaves, true);
            }
            if !members::has_members(&part.value) {
                leaves.push(part);
                continue;
            }
            if !may_matter(&part.value) {
                continue;
            }
            for member in members::inside(&part.path, &part.value).into_iter().rev() {
                pending.push(Leaf {
                    is_named: member
                        .identity
                        .as_deref()
                        .is_some_and(text_signs::names_payload),
                    path: member.path,
                    value: member.value,
                });
            }
        }
        (leaves, false)
    }
}
