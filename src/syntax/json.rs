//! Terraform's JSON syntax.
//!
//! Only a provider's schema tells a nested block from an attribute, so an object in a resource is lowered as both.

use std::ops::Range;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::tree::{Attribute, Block, Body, Expr, ExprKind, Name};
use super::{TextLocation, not_utf8, parse_expression, parse_template};
use crate::source::{Contents, Problem, SourceFile, Span};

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
    place: TextLocation,
}

pub fn parse_configuration(file: &SourceFile) -> Result<Body, Problem> {
    let (json, root) = Json::of_file(file)?;
    let mut blocks = Vec::new();
    for property in &root.properties {
        let labels = match property.name.as_str() {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "module" | "provider" => 1,
            "locals" | "terraform" => 0,
            _ => continue,
        };
        json.blocks(property, property, Vec::new(), labels, 0, &mut blocks)?;
    }
    Ok(Body { attributes: Box::default(), blocks: blocks.into() })
}

pub fn parse_values(file: &SourceFile) -> Result<Body, Problem> {
    let (json, root) = Json::of_file(file)?;
    let attributes = root.properties.iter().map(|property| json.attribute(property, Strings::Literal));
    Ok(Body { attributes: attributes.collect::<Result<_, _>>()?, blocks: Box::default() })
}

/// Parses plain JSON into an expression of literals.
pub fn parse_json_value(text: &str, place: TextLocation) -> Result<Expr, Problem> {
    let json = Json { text, place };
    json.expr(&json.parse()?, Strings::Literal)
}

impl<'t> Json<'t> {
    fn of_file(file: &'t SourceFile) -> Result<(Self, Object<'t>), Problem> {
        if let Some(at) = (!file.is_utf8()).then(|| file.text().find(Contents::SUBSTITUTE)).flatten() {
            return Err(not_utf8(file, at));
        }
        let json = Self { text: file.text(), place: TextLocation::Verbatim(file.span()) };
        match json.parse()? {
            Value::Object(root) => Ok((json, root)),
            _ => Err(json.problem(0..0, "the file must hold one JSON object".to_owned())),
        }
    }

    fn parse(&self) -> Result<Value<'t>, Problem> {
        if self.text.starts_with('\u{feff}') {
            return Err(self.problem(0..0, "Terraform does not accept a byte order mark (BOM) in JSON".to_owned()));
        }
        match jsonc_parser::parse_to_ast(self.text, &CollectOptions::default(), &STRICT) {
            Ok(parsed) => parsed.value.ok_or_else(|| self.problem(0..0, "expected a JSON value".to_owned())),
            Err(error) => {
                let message = error.kind().to_string();
                let is_deep = message.contains("nesting depth");
                let message = if is_deep { "this passes the nesting limit of 512 levels".to_owned() } else { message };
                Err(self.problem(error.range().start..error.range().end.min(self.text.len()), message))
            }
        }
    }

    fn problem(&self, range: Range<usize>, message: String) -> Problem {
        Problem::at(self.place.span(range), "Invalid syntax", message)
    }

    fn span(&self, node: &impl Ranged) -> Span {
        self.place.span(node.start()..node.end())
    }

    /// Lowers the blocks of type `kind` under `property`, whose value still holds `missing` levels of labels.
    fn blocks(
        &self,
        kind: &ObjectProp,
        property: &ObjectProp,
        labels: Vec<Name>,
        missing: usize,
        depth: usize,
        blocks: &mut Vec<Block>,
    ) -> Result<(), Problem> {
        let values = match &property.value {
            Value::Array(array) => array.elements.as_slice(),
            single => std::slice::from_ref(single),
        };
        for object in values.iter().filter_map(Value::as_object) {
            if missing == 0 {
                let body = self.body(object, kind.name.as_str(), depth)?;
                let (kind, header) = (kind.name.as_str().into(), self.span(&property.name));
                blocks.push(Block { kind, labels: labels.as_slice().into(), header, body });
                continue;
            }
            for inner in &object.properties {
                let labels = labels.iter().cloned().chain([inner.name.as_str().into()]).collect();
                self.blocks(kind, inner, labels, missing - 1, depth, blocks)?;
            }
        }
        Ok(())
    }

    fn body(&self, object: &Object, kind: &str, depth: usize) -> Result<Body, Problem> {
        let is_variable = depth == 0 && kind == "variable";
        let has_blocks =
            depth < MOST_NESTED_BLOCKS && (depth > 0 || !matches!(kind, "variable" | "locals" | "module" | "output"));
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for property in object.properties.iter().filter(|property| property.name.as_str() != "//") {
            let name = property.name.as_str();
            if has_blocks {
                self.blocks(property, property, Vec::new(), usize::from(name == "dynamic"), depth + 1, &mut blocks)?;
            }
            let is_literal = is_variable || name == "description";
            let mut attribute =
                self.attribute(property, if is_literal { Strings::Literal } else { Strings::Templates })?;
            if let (true, "type", Some(text)) = (is_variable, name, attribute.value.as_literal()) {
                attribute.value = parse_expression(&text, TextLocation::Within(attribute.value.span))?;
            }
            attributes.push(attribute);
        }
        Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
    }

    fn attribute(&self, property: &ObjectProp, strings: Strings) -> Result<Attribute, Problem> {
        let value = self.expr(&property.value, strings)?;
        Ok(Attribute { name: property.name.as_str().into(), name_span: self.span(&property.name), value })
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
            Value::Array(array) => {
                ExprKind::Tuple(array.elements.iter().map(|item| self.expr(item, strings)).collect::<Result<_, _>>()?)
            }
            Value::Object(object) => {
                let entry = |item: &ObjectProp| {
                    Ok((self.string(item.name.as_str(), &item.name, strings)?, self.expr(&item.value, strings)?))
                };
                ExprKind::Object(object.properties.iter().map(entry).collect::<Result<_, Problem>>()?)
            }
        };
        Ok(Expr { span: self.span(value), kind })
    }

    fn string(&self, text: &str, node: &impl Ranged, strings: Strings) -> Result<Expr, Problem> {
        let span = self.span(node);
        if strings == Strings::Literal || !text.contains('{') {
            return Ok(Expr::literal(text, span));
        }
        let has_escapes = span.len() != text.len() + 2;
        let place =
            if has_escapes { TextLocation::Within(span) } else { TextLocation::Verbatim(span.part(1..span.len() - 1)) };
        Ok(Expr { span, ..parse_template(text, place)? })
    }
}
