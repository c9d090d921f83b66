//! Turns an expression into a value that serde can read.

use hcl::{Map, Number, Value};

use crate::syntax::{Expr, ExprKind, TemplatePart};

/// Nothing is evaluated: an operation or a call stands for its own text, as in HCL's JSON form.
/// `None` for a number that is out of range, or an object whose keys are not distinct strings.
/// `source` is the text of the whole file.
pub fn to_value(expr: &Expr, source: &str) -> Option<Value> {
    let value = match &expr.kind {
        ExprKind::Null => Value::Null,
        ExprKind::Bool(value) => Value::Bool(*value),
        ExprKind::Number(digits) => Value::Number(number(digits)?),
        ExprKind::Negate(operand) if let ExprKind::Number(digits) = &operand.kind => {
            Value::Number(number(&format!("-{digits}"))?)
        }
        ExprKind::Template(parts) => Value::String(template_text(expr, parts, source)),
        ExprKind::Tuple(items) => {
            let values = items.iter().map(|item| to_value(item, source));
            Value::Array(values.collect::<Option<_>>()?)
        }
        ExprKind::Object(items) => Value::Object(object(items, source)?),
        _ => Value::String(format!("${{{}}}", &source[expr.span.range()])),
    };
    Some(value)
}

fn number(digits: &str) -> Option<Number> {
    if let Ok(whole) = digits.parse::<u64>() {
        return Some(whole.into());
    }
    // This gives an integer if the number has no fraction.
    Number::from_f64(digits.parse().ok()?)
}

fn template_text(template: &Expr, parts: &[TemplatePart], source: &str) -> String {
    let mut text = String::new();
    for part in parts {
        match part {
            TemplatePart::Literal(literal, _) => text += literal,
            TemplatePart::Interpolation(_, span) => text += &source[span.range()],
            TemplatePart::If(..) | TemplatePart::For(..) => {
                return source[template.span.range()].trim_matches('"').to_owned();
            }
        }
    }
    text
}

fn object(items: &[(Expr, Expr)], source: &str) -> Option<Map<String, Value>> {
    let mut entries = Map::new();
    for (key, value) in items {
        let Value::String(name) = to_value(key, source)? else {
            return None;
        };
        let earlier = entries.insert(name, to_value(value, source)?);
        if earlier.is_some() {
            return None;
        }
    }
    Some(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Boundary, Overlays, Sources};
    use crate::syntax::{TextLocation, parse_expression};

    fn convert(text: &str) -> Option<Value> {
        let sources = Sources::new("/".into(), Boundary::default(), Overlays::new());
        let span = sources.register_argument("value", text).span();
        to_value(
            &parse_expression(text, TextLocation::Verbatim(span)).unwrap(),
            text,
        )
    }

    #[test]
    fn a_value_is_what_hcl_rs_reads_from_the_same_text() {
        let cases = [
            "null",
            "true",
            "18446744073709551615",
            "-3",
            "- 0.5",
            "(5e-1)",
            "1e3",
            "10.0",
            r#""a\n\"\u00e9""#,
            "<<EOT\n  a\nEOT\n",
            "<<-EOT\n    a\n      b\n    EOT\n",
            r#"["a", [], { b = null }]"#,
            r#"{ max = 1, "a b" : { c = [-1] }, e = false, ("d") = 1 }"#,
            "16 * 1024",
            r#""a${1 + 1}""#,
            r#""%{ if true }a%{ endif }""#,
        ];
        for text in cases {
            let mut expected: Map<String, Value> =
                hcl::from_str(&format!("value = {text}\n")).unwrap();
            assert_eq!(convert(text), expected.swap_remove("value"), "{text}");
        }
    }

    #[test]
    fn bad_keys_and_infinite_numbers_are_refused() {
        assert_eq!(
            ["{ a = 1, a = 2 }", "{ 1 = 2 }", "[1e999]"].map(convert),
            [None, None, None]
        );
    }
}
