//! `yamldecode`.

use dashu_int::IBig;

use super::signature::{Function, Returns, pure};
use super::{Args, Outcome, Stop, dates};
use crate::value::{EntryMap, Number, NumberError, Value, decode_base64};
use crate::yaml::{self, ScalarStyle, YamlKind, YamlNode};

pub const FUNCTIONS: &[Function] = &[pure("yamldecode", 1..=1, Returns::Anything, decode)];

fn decode(args: &Args) -> Outcome {
    let text = args.str(0)?;
    args.charge(text.len() as u64 / 8)?;
    match yaml::parse(&text).documents.as_deref() {
        Ok([]) => Err(args.error("the text holds no document")),
        Ok([document]) => value(args, document),
        Ok(_) => Err(args.error("the text holds more than one document")),
        Err(yaml::YamlError::Limit(limit)) => Err(Stop::Limit(*limit)),
        Err(yaml::YamlError::Syntax(_)) => Err(args.error("the text is not valid YAML")),
    }
}

fn value(args: &Args, node: &YamlNode) -> Outcome {
    args.charge(8)?;
    let tag = node.standard_tag().or(node.tag.as_deref());
    match (&node.kind, tag) {
        (YamlKind::Sequence(items), None | Some("seq")) => Ok(Value::tuple(
            items
                .iter()
                .map(|item| value(args, item))
                .collect::<Outcome<_>>()?,
        )),
        (YamlKind::Mapping(_), None | Some("map")) => mapping(args, node),
        (YamlKind::Scalar(text, ScalarStyle::Plain), None) => plain(args, text),
        (YamlKind::Scalar(text, _), None | Some("str")) => {
            Ok(args.computed(text).with_private_keys_marked().into())
        }
        (YamlKind::Scalar(text, _), Some("binary")) if decode_base64(text).is_some() => {
            Ok(args.string(text))
        }
        (YamlKind::Scalar(..), Some("null")) => Ok(Value::null()),
        (YamlKind::Scalar(text, style), Some("int" | "float" | "bool" | "timestamp"))
            if *style != ScalarStyle::Plain =>
        {
            Ok(args.string(text))
        }
        (YamlKind::Scalar(text, _), Some("int" | "float" | "bool" | "timestamp")) => {
            let value = plain(args, text)?;
            if value.as_text().is_some() && dates::yaml_timestamp(text).is_none() {
                return Err(args.error("a value does not fit its tag"));
            }
            Ok(value)
        }
        _ => Err(args.error("the document has a tag that is not supported")),
    }
}

fn mapping(args: &Args, node: &YamlNode) -> Outcome {
    let mut entries = EntryMap::new();
    for (key, item) in node.entries() {
        let item = value(args, item)?;
        if key.is_merge_key() {
            entries.extend(
                item.as_entries()
                    .ok_or_else(|| args.error("only a mapping can be merged"))?
                    .to_map(),
            );
        } else {
            entries.insert(
                super::arguments::known_str(&value(args, key)?)?.into(),
                item,
            );
        }
    }
    Ok(Value::object(entries.into()))
}

fn plain(args: &Args, text: &str) -> Outcome {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Value::null()),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            return Ok(true.into());
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            return Ok(false.into());
        }
        ".nan" | ".NaN" | ".NAN" => return Err(args.error("NaN is not supported")),
        _ => {}
    }
    if matches!(
        text.strip_prefix(['+', '-']).unwrap_or(text),
        ".inf" | ".Inf" | ".INF"
    ) {
        return Ok(Number::parse(&text.to_lowercase().replace('.', ""))?.into());
    }
    if let Some(integer) = prefixed_integer(text) {
        return Ok(Number::from_integer(integer)?.into());
    }
    match Number::parse(text) {
        Ok(number) if number.ratio().is_some() => Ok(number.into()),
        Err(error @ NumberError::TooLarge) => Err(error.into()),
        _ => Ok(args.string(dates::yaml_timestamp(text).as_deref().unwrap_or(text))),
    }
}

/// An integer such as `0x1F` or `0o17`.
fn prefixed_integer(text: &str) -> Option<IBig> {
    const MOST_DIGITS: usize = 999;
    let (radix, digits) = match text.split_at_checked(2)? {
        ("0x", digits) => (16, digits),
        ("0o", digits) => (8, digits),
        _ => return None,
    };
    if digits.len() > MOST_DIGITS || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    IBig::from_str_radix(digits, radix).ok()
}
