//! `yamldecode`.

use dashu_int::IBig;

use super::signature::{Function, Returns, pure};
use super::{Args, Outcome, Stop, dates};
use crate::value::{Entries, Kind, Number, NumberError, Type, Value, decode_base64};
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
        (YamlKind::Sequence(items), None | Some("seq")) => {
            Ok(Value::tuple(items.iter().map(|item| value(args, item)).collect::<Outcome<_>>()?))
        }
        (YamlKind::Mapping(_), None | Some("map")) => mapping(args, node),
        (YamlKind::Scalar(text, ScalarStyle::Plain), None) => plain(args, text),
        (YamlKind::Scalar(text, _), None | Some("str")) => Ok(args.computed(text).with_private_keys_marked().into()),
        (YamlKind::Scalar(text, _), Some("binary")) if decode_base64(text).is_some() => Ok(args.string(text)),
        (YamlKind::Scalar(..), Some("null")) => Ok(Value::null()),
        (YamlKind::Scalar(text, style), Some("int" | "float" | "bool" | "timestamp"))
            if *style != ScalarStyle::Plain =>
        {
            Ok(args.string(text))
        }
        (YamlKind::Scalar(text, _), Some("int" | "float" | "bool" | "timestamp")) => Some(plain(args, text)?)
            .filter(|value| value.as_text().is_none() || dates::yaml_timestamp(text).is_some())
            .ok_or_else(|| args.error("a value does not fit its tag")),
        _ => Err(args.error("the document has a tag that is not supported")),
    }
}

fn mapping(args: &Args, node: &YamlNode) -> Outcome {
    let mut entries = Entries::new();
    for (key, item) in node.entries() {
        let item = value(args, item)?;
        if key.is_merge_key() {
            entries.extend(item.as_entries().ok_or_else(|| args.error("only a mapping can be merged"))?.clone());
        } else {
            entries.insert(super::arguments::known_str(&value(args, key)?)?.into(), item);
        }
    }
    Ok(Value::object(entries))
}

fn plain(args: &Args, text: &str) -> Outcome {
    let radix =
        [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null(Type::Any).into(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        ".nan" | ".NaN" | ".NAN" => return Err(args.error("NaN is not supported")),
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") => {
            Number::parse(&text.to_lowercase().replace('.', ""))?.into()
        }
        _ if let Some((digits, radix)) =
            radix.filter(|(digits, radix)| digits.len() < 1000 && digits.chars().all(|c| c.is_digit(*radix))) =>
        {
            IBig::from_str_radix(digits, radix)
                .map_or(Ok(args.string(text)), |integer| Number::from_integer(integer).map(Value::from))?
        }
        _ => match Number::parse(text) {
            Ok(number) if number.ratio().is_some() => number.into(),
            Err(error @ NumberError::TooLarge) => return Err(error.into()),
            _ => args.string(dates::yaml_timestamp(text).as_deref().unwrap_or(text)),
        },
    })
}
