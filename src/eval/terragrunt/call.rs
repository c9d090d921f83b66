//! A unit whose module cannot be read, as a `module` block with its inputs for arguments. So it is
//! checked as any call of a module that is not downloaded is.

use std::collections::BTreeMap;

use crate::eval::{Evaluated, Evaluator, ScopeId};
use crate::source::Span;
use crate::syntax::{Access, Attribute, Block, Body, Expr, ExprKind, Name};
use crate::value::{Cause, Hole, Value};
use crate::workspace::{ANY_ARGUMENT, Definition, Given, META_ARGUMENTS, UnitSource};

/// What the block's arguments refer to. No configuration can spell it.
pub const INPUTS_NAME: &str = "the unit's inputs";

impl<'w> Evaluator<'w> {
    pub fn unit_call(&mut self) -> Option<Definition<'w>> {
        let unit = self.inputs.terragrunt_unit()?;
        let source = unit.unread_source.as_ref()?;
        let scope = self.unit_scope()?.ok()?;
        let file = self.terragrunt_file(scope)?;
        let table = self.input_table(scope);
        let own_block = file
            .blocks("terraform")
            .chain(file.blocks("include"))
            .next();
        let header = own_block?.header;
        let block = self.workspace.unit_calls.get_or_init(&unit.file, || {
            let name = unit.folder().file_name().unwrap_or_default();
            let mut places: BTreeMap<&str, Span> = BTreeMap::new();
            places.extend(unit.overridden.iter().map(|name| (&**name, header)));
            let inputs = table.entries.iter();
            places.extend(inputs.map(|(name, entry)| (&**name, entry.span)));
            places.extend(self.values_of_root().in_files());
            if table.rest.is_some() || unit.may_set_others {
                places.insert(ANY_ARGUMENT, header);
            }
            let mut attributes = source_arguments(source, header);
            for (name, span) in places {
                if !META_ARGUMENTS.contains(&name) {
                    attributes.push(input_argument(&name.into(), span));
                }
            }
            Block {
                kind: "unit".into(),
                labels: Box::new([name.to_string_lossy().into()]),
                header,
                body: Body {
                    attributes: attributes.into(),
                    blocks: Box::default(),
                },
            }
        });
        Some(Definition::new(block))
    }

    /// The call of that name in a scope, if it is the unit's.
    pub(in crate::eval) fn unit_call_named(
        &mut self,
        scope: ScopeId,
        name: &str,
    ) -> Option<Definition<'w>> {
        if scope != ScopeId::ROOT {
            return None;
        }
        let call = self.unit_call()?;
        (call.block.label(0) == name).then_some(call)
    }

    /// The input of that name, unless a variable file or a flag replaces it.
    pub(in crate::eval) fn unit_argument(&mut self, name: &str) -> Evaluated {
        if name == ANY_ARGUMENT {
            let cause = Cause::File("may be among the inputs that are not known".into());
            return Ok(self.fresh_hole("this argument", cause).into());
        }
        match self.values_of_root().get(name) {
            Some(Given::Written(expr)) => return self.eval_constant(expr),
            Some(_) => return Ok(Hole::new((), name, Cause::Environment).into()),
            None => {}
        }
        match self.unit_input(name) {
            Some((value, _)) => value.into_result(),
            None => Ok(Value::null()),
        }
    }
}

fn source_arguments(source: &UnitSource, span: Span) -> Vec<Attribute> {
    let literal = |name: &str, text| Attribute {
        name: name.into(),
        name_span: span,
        value: Expr::literal(text, span),
    };
    vec![
        literal("source", &source.source),
        literal("version", &source.version),
    ]
}

fn input_argument(name: &Name, span: Span) -> Attribute {
    let inputs = Expr {
        span,
        kind: ExprKind::Variable(INPUTS_NAME.into()),
    };
    let access = Access::Attribute(name.clone());
    Attribute {
        name: name.clone(),
        name_span: span,
        value: Expr {
            span,
            kind: ExprKind::Traversal(Box::new(inputs), Box::new([access])),
        },
    }
}
