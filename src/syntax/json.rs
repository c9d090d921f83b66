//! Terraform's JSON syntax.
//!
//! Only a provider's schema tells a nested block from an attribute, so an object in a resource is
//! lowered as both.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::mistake::{Mistake, ScanError};
use super::prescan::Section;
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Name};
use super::{LazyBlock, Outline, TextLocation, parse_expression, parse_template};
use crate::limits::JSON_DEPTH;
use crate::source::{Contents, Problem, ProblemKind, SourceFile, Span};

/// No sink lies deeper, and each level repeats the lowering of what is below it.
const MOST_NESTED_BLOCKS: usize = 5;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Templates,
    Literal,
}

struct Json<'t> {
    text: &'t str,
    location: TextLocation,
}

/// The object that is a block's body, and the keys that lead to it.
struct BlockObject<'j> {
    kind: &'j str,
    labels: Vec<Name>,
    /// The last of the keys.
    header: Span,
    object: &'j Object<'j>,
}

/// JSON has to parse as a whole, but a broken template in a string costs only its block.
pub fn outline(file: &SourceFile) -> Result<Outline, Problem> {
    let (json, root) = Json::of_file(file)?;
    let mut outline = Outline::default();
    for found in json.top_level_blocks(&root) {
        let problem = match json.block(&found, 0) {
            Ok(block) => {
                outline.blocks.extend(LazyBlock::parsed(block));
                continue;
            }
            Err(problem) => Arc::new(problem),
        };
        if let Some(section) = Section::named(found.kind.as_bytes()) {
            let mut block = LazyBlock::broken(section, found.labels.into(), &problem);
            if section == Section::Locals {
                block.locals = found
                    .object
                    .properties
                    .iter()
                    .map(|local| local.name.as_str().into())
                    .collect();
            }
            outline.blocks.push(block);
        }
        outline.problems.push(problem);
    }
    Ok(outline)
}

#[cfg(any(test, fuzzing))]
pub fn parse_configuration(file: &SourceFile) -> Result<Body, Problem> {
    let (json, root) = Json::of_file(file)?;
    let blocks = json
        .top_level_blocks(&root)
        .into_iter()
        .map(|found| json.block(&found, 0));
    Ok(Body {
        attributes: Box::default(),
        blocks: blocks.collect::<Result<_, _>>()?,
    })
}

pub fn parse_values(file: &SourceFile) -> Result<Body, Problem> {
    let (json, root) = Json::of_file(file)?;
    let attributes = root
        .properties
        .iter()
        .map(|property| json.attribute(property, Strings::Literal));
    Ok(Body {
        attributes: attributes.collect::<Result<_, _>>()?,
        blocks: Box::default(),
    })
}

/// Parses plain JSON into an expression of literals.
pub fn parse_json_value(text: &str, location: TextLocation) -> Result<Expr, Problem> {
    let json = Json { text, location };
    json.expr(&json.parse()?, Strings::Literal)
}

impl<'t> Json<'t> {
    fn of_file(file: &'t SourceFile) -> Result<(Self, Object<'t>), Problem> {
        let json = Self {
            text: file.text(),
            location: TextLocation::Verbatim(file.span()),
        };
        if !file.is_utf8()
            && let Some(at) = json.text.find(Contents::SUBSTITUTE)
        {
            return Err(ScanError::at(json.text, at, Mistake::NotUtf8)
                .into_problem(json.text, json.location));
        }
        match json.parse()? {
            Value::Object(root) => Ok((json, root)),
            _ => Err(json.problem(0..0, "the file must hold one JSON object".to_owned())),
        }
    }

    fn parse(&self) -> Result<Value<'t>, Problem> {
        if self.text.starts_with('\u{feff}') {
            return Err(self.problem(
                0..0,
                "Terraform does not accept a byte order mark (BOM) in JSON".to_owned(),
            ));
        }
        match jsonc_parser::parse_to_ast(self.text, &CollectOptions::default(), &STRICT) {
            Ok(parsed) => parsed
                .value
                .ok_or_else(|| self.problem(0..0, "expected a JSON value".to_owned())),
            Err(error) => {
                let mut message = error.kind().to_string();
                if message.contains("nesting depth") {
                    message = format!("this passes the nesting limit of {JSON_DEPTH} levels");
                }
                Err(self.problem(
                    error.range().start..error.range().end.min(self.text.len()),
                    message,
                ))
            }
        }
    }

    fn problem(&self, range: Range<usize>, message: String) -> Problem {
        Problem::at(
            self.location.span(range),
            ProblemKind::InvalidSyntax,
            message,
        )
    }

    fn span(&self, node: &impl Ranged) -> Span {
        self.location.span(node.start()..node.end())
    }

    fn top_level_blocks<'j>(&self, root: &'j Object<'j>) -> Vec<BlockObject<'j>> {
        let mut found = Vec::new();
        for property in &root.properties {
            let kind = property.name.as_str();
            let label_count = match Section::named(kind.as_bytes()) {
                Some(section) => section.label_count(),
                None if kind == "ephemeral" => 2,
                None => continue,
            };
            self.find_blocks(kind, property, &[], label_count, &mut found);
        }
        found
    }

    /// Finds the blocks of type `kind` under `property`, whose value still holds `missing` levels
    /// of labels.
    fn find_blocks<'j>(
        &self,
        kind: &'j str,
        property: &'j ObjectProp<'j>,
        labels: &[Name],
        missing: usize,
        found: &mut Vec<BlockObject<'j>>,
    ) {
        let values = match &property.value {
            Value::Array(array) => array.elements.as_slice(),
            single => std::slice::from_ref(single),
        };
        for object in values.iter().filter_map(Value::as_object) {
            if missing == 0 {
                found.push(BlockObject {
                    kind,
                    labels: labels.to_vec(),
                    header: self.span(&property.name),
                    object,
                });
                continue;
            }
            for inner in &object.properties {
                let labels = [labels, &[inner.name.as_str().into()]].concat();
                self.find_blocks(kind, inner, &labels, missing - 1, found);
            }
        }
    }

    fn block(&self, found: &BlockObject, depth: usize) -> Result<Block, Problem> {
        let is_variable = depth == 0 && found.kind == "variable";
        let has_only_attributes =
            depth == 0 && matches!(found.kind, "variable" | "locals" | "module" | "output");
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for property in &found.object.properties {
            let name = property.name.as_str();
            if name == "//" {
                continue;
            }
            if depth < MOST_NESTED_BLOCKS && !has_only_attributes {
                let mut nested = Vec::new();
                self.find_blocks(
                    name,
                    property,
                    &[],
                    usize::from(name == "dynamic"),
                    &mut nested,
                );
                for inner in &nested {
                    blocks.push(self.block(inner, depth + 1)?);
                }
            }
            let strings = if is_variable || name == "description" {
                Strings::Literal
            } else {
                Strings::Templates
            };
            let mut attribute = self.attribute(property, strings)?;
            if is_variable
                && name == "type"
                && let Some(text) = attribute.value.as_literal()
            {
                attribute.value =
                    parse_expression(&text, TextLocation::Within(attribute.value.span))?;
            }
            attributes.push(attribute);
        }
        let body = Body {
            attributes: attributes.into(),
            blocks: blocks.into(),
        };
        Ok(Block {
            kind: found.kind.into(),
            labels: found.labels.as_slice().into(),
            header: found.header,
            body,
        })
    }

    fn attribute(&self, property: &ObjectProp, strings: Strings) -> Result<Attribute, Problem> {
        let value = self.expr(&property.value, strings)?;
        Ok(Attribute {
            name: property.name.as_str().into(),
            name_span: self.span(&property.name),
            value,
        })
    }

    fn expr(&self, value: &Value, strings: Strings) -> Result<Expr, Problem> {
        let kind = match value {
            Value::StringLit(_) if self.text[value.start()..value.end()].contains(|c| c < ' ') => {
                return Err(self.problem(
                    value.start()..value.start() + 1,
                    "this string holds a control character that is not escaped".to_owned(),
                ));
            }
            Value::StringLit(string) => return self.string(&string.value, value, strings),
            Value::NullKeyword(_) => ExprKind::Null,
            Value::BooleanLit(boolean) => ExprKind::Bool(boolean.value),
            Value::NumberLit(number) => ExprKind::Number(number.value.into()),
            Value::Array(array) => ExprKind::Tuple(
                array
                    .elements
                    .iter()
                    .map(|item| self.expr(item, strings))
                    .collect::<Result<_, _>>()?,
            ),
            Value::Object(object) => {
                let entry = |item: &ObjectProp| {
                    Ok((
                        self.string(item.name.as_str(), &item.name, strings)?,
                        self.expr(&item.value, strings)?,
                    ))
                };
                ExprKind::Object(
                    object
                        .properties
                        .iter()
                        .map(entry)
                        .collect::<Result<_, Problem>>()?,
                )
            }
        };
        Ok(Expr {
            span: self.span(value),
            kind,
        })
    }

    fn string(&self, text: &str, node: &impl Ranged, strings: Strings) -> Result<Expr, Problem> {
        let span = self.span(node);
        if strings == Strings::Literal || !text.contains('{') {
            return Ok(Expr::literal(text, span));
        }
        let has_escapes = span.len() != text.len() + 2;
        let location = if has_escapes {
            TextLocation::Within(span)
        } else {
            TextLocation::Verbatim(span.part(1..span.len() - 1))
        };
        Ok(Expr {
            span,
            ..parse_template(text, location)?
        })
    }
}
