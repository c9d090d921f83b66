//! The JSON that `aws_iam_policy_document` renders, byte for byte where its arguments are known.
//!
//! The arguments are gathered into one value. Rendering is a function of that value and knows no
//! choices: the result remembers the value, and is rendered again as conditions are decided.

mod block_sets;
mod merge;
mod sets;
mod sources;
mod statements;

use std::rc::Rc;

use super::ordered_json::Layout;
use crate::eval::comparisons::{less_guard, unknown_length};
use crate::eval::{Env, Evaluated, Evaluator, Instance, Nested};
use crate::value::{
    EncodedValue, EntryMap, EvalError, Guard, Hole, Origin, Text, Value, ValueWriter,
};
use crate::workspace::Definition;

/// The arguments and the nested blocks of one type of block.
struct BlockSchema {
    arguments: &'static [&'static str],
    blocks: &'static [(&'static str, &'static BlockSchema)],
}

const DOCUMENT: BlockSchema = BlockSchema {
    arguments: &[
        "version",
        "policy_id",
        "source_json",
        "source_policy_documents",
        "override_policy_documents",
        "override_json",
    ],
    blocks: &[("statement", &STATEMENT)],
};

const STATEMENT: BlockSchema = BlockSchema {
    arguments: &[
        "sid",
        "effect",
        "actions",
        "not_actions",
        "resources",
        "not_resources",
    ],
    blocks: &[
        ("principals", &PRINCIPALS),
        ("not_principals", &PRINCIPALS),
        ("condition", &CONDITION),
    ],
};

const PRINCIPALS: BlockSchema = BlockSchema {
    arguments: &["type", "identifiers"],
    blocks: &[],
};

const CONDITION: BlockSchema = BlockSchema {
    arguments: &["test", "variable", "values"],
    blocks: &[],
};

impl<'w> Evaluator<'w> {
    /// `attribute` is `json` or `minified_json`.
    pub(super) fn policy_document(&mut self, source: &Instance<'w>, attribute: &str) -> Evaluated {
        let arguments = self.block_as_value(&source.definition, &DOCUMENT, &source.env)?;
        let header = source.definition.header();
        // Parsing a document and writing it again is far slower than copying it.
        const BYTES_PER_STEP: u64 = 4;
        self.charge(arguments.summary().weight / BYTES_PER_STEP);
        if let Some(limit) = arguments.summary().exceeded_limit().or(self.exhausted()) {
            return Ok(self.cut_short(limit, header));
        }
        let render: ValueWriter = if attribute == "json" {
            indented
        } else {
            minified
        };
        let text = EncodedValue::written_by(render, &arguments)?;
        Ok(Value::from(text).with_origin(Origin::at(header)))
    }

    /// An object of the arguments that are written, and of a list for each type of nested block.
    fn block_as_value(
        &mut self,
        block: &Definition<'w>,
        schema: &BlockSchema,
        env: &Env,
    ) -> Evaluated {
        let mut entries = EntryMap::new();
        for &name in schema.arguments {
            if let Some(expr) = block.expr(name) {
                let value = self.argument_of(block, name, env)?;
                entries.insert(name.into(), value.under_key(name, expr.span));
            }
        }
        for &(name, inner) in schema.blocks {
            if !block.blocks(name).is_empty() {
                let nested = self.nested_blocks(block, name, env);
                entries.insert(name.into(), self.blocks_as_list(&nested, inner)?);
            }
        }
        Ok(Value::object(entries.into()).with_origin(Origin::at(block.header())))
    }

    fn blocks_as_list(&mut self, blocks: &[Nested<'w>], schema: &BlockSchema) -> Evaluated {
        let none = Value::tuple(Vec::new());
        let mut lists = Vec::new();
        for together in blocks.chunk_by(|a, b| a.assumptions == b.assumptions) {
            let mut present = Vec::new();
            for block in together {
                let value = self.block_as_value(&block.definition, schema, &block.env);
                let one = Value::from(value.map(|value| Value::tuple(vec![value])));
                present.push(match &block.repeats {
                    Some(collection) => any_number_of(one, collection),
                    None => one,
                });
            }
            lists.push(Value::only_if(
                &together[0].assumptions,
                Value::joined(present),
                &none,
            ));
        }
        Value::joined(lists).into_result()
    }
}

/// The blocks that are made for an unknown collection: none, or `one` among unknown others.
fn any_number_of(one: Value, collection: &Hole) -> Value {
    let others = Value::from(collection.derive("other blocks"));
    if let Some(EvalError::Invalid { .. }) = one.as_error() {
        return others;
    }
    let count = unknown_length(&collection.clone().into());
    let label = &collection.label;
    let guard = Guard {
        sides: [
            format!("{label} has members").into(),
            format!("{label} is empty").into(),
        ],
        ..less_guard(&[0.into(), count], "")
    };
    // That the collection may be empty is no finding, so that side is unknown too.
    Value::choice(
        &Rc::new(guard),
        Value::joined(vec![one, others.clone()]),
        others,
    )
}

fn indented(arguments: &Value) -> Result<Text, EvalError> {
    Ok(merge::document(arguments)?.write(Layout::Indented))
}

fn minified(arguments: &Value) -> Result<Text, EvalError> {
    Ok(merge::document(arguments)?.write(Layout::Minified))
}
