//! Data sources that read or render text: `template_file` and `local_file`.

use crate::eval::operators::Reach;
use crate::eval::template::as_template_text;
use crate::eval::{Evaluated, Evaluator, Instance};
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Entries, EntryMap, EvalError, Hole, Step, Type, Value};

impl<'w> Evaluator<'w> {
    pub(super) fn template_file(&mut self, source: &Instance<'w>) -> Evaluated {
        let Instance {
            definition, env, ..
        } = source;
        let header = definition.header();
        let variables = match (definition.expr("vars"), definition.blocks("vars").first()) {
            (None, Some(block)) => {
                let mut entries = EntryMap::new();
                for variable in &block.body.attributes {
                    let value = self.eval(&variable.value, env)?;
                    entries.insert(variable.name.clone(), value);
                }
                Value::object(entries.into())
            }
            _ => self.argument_of(definition, "vars", env)?,
        };
        let variables = variables.map_sides(&mut |side| {
            if side.is_null() {
                Value::object(Entries::default())
            } else {
                side.clone()
            }
        });
        // The provider takes only strings, whether or not the template uses them.
        for value in variables
            .known_entries()
            .into_iter()
            .flat_map(Entries::values)
        {
            if !value.is_null() {
                as_template_text(value, place_in(definition.expr("vars"), value, header))?;
            }
        }
        let variables = variables
            .convert(&Type::map(Type::String))
            .unwrap_or(variables);
        let template = match (definition.expr("template"), definition.expr("filename")) {
            (None, Some(filename)) => {
                let path = self.eval(filename, env)?;
                self.split(&[path], Reach::Everywhere, &mut |evaluator, path| {
                    evaluator.file_text(&path[0], "file", filename.span)
                })?
            }
            _ => self.argument_of(definition, "template", env)?,
        };
        let rendered = self.split(
            &[template, variables],
            Reach::Top,
            &mut |evaluator, operands| {
                evaluator.render_text(&operands[0], &operands[1], header, env.scope)
            },
        );
        match rendered {
            Ok(rendered) => {
                Ok(Value::from(rendered.to_text()?).passed_through(&Step::LegacyTemplate))
            }
            Err(EvalError::TemplateSyntax { message, span, .. })
                if self.may_use_old_template_language() =>
            {
                Err(EvalError::invalid(message).at(span))
            }
            Err(error) => Err(error),
        }
    }

    /// Releases of the provider before 2.0 read another language, in which `%{` is plain text.
    fn may_use_old_template_language(&self) -> bool {
        let root = &self.root().folder;
        let release = self
            .workspace
            .provider_release(root, "template", &mut Vec::new());
        release.is_none_or(|release| release.version.major < 2)
    }

    pub(super) fn local_file(
        &mut self,
        source: &Instance<'w>,
        name: &str,
        computed: Hole,
    ) -> Evaluated {
        let path = self.argument_of(&source.definition, "filename", &source.env)?;
        let span = source.definition.header();
        let content = self.split(&[path], Reach::Everywhere, &mut |evaluator, path| {
            let read = if name == "content" {
                evaluator.file_text(&path[0], "file", span)
            } else {
                evaluator.file_base64(&path[0], span)
            };
            // The data source is how configurations read a file that is made during apply, and it
            // accepts any bytes.
            Ok(read.unwrap_or_else(|_| computed.clone().into()))
        })?;
        if source.definition.block.label(0) == "local_sensitive_file" {
            return Ok(self.mark_sensitive(content));
        }
        Ok(content)
    }
}

/// Where a variable of a `template_file` is given its value.
fn place_in(variables: Option<&Expr>, value: &Value, header: Span) -> Span {
    let Some(variables) = variables else {
        return header;
    };
    match value.origin.span {
        Some(own) if variables.span.contains(own) => own,
        _ => variables.span,
    }
}
