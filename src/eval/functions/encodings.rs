//! base64, gzip, URL, CSV and character encodings.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits::Limit;
use crate::value::{Codec, Inflated, Origin, Piece, PieceKind, Text, Type, Value, decode_base64, inflate};

pub const FUNCTIONS: &[Function] = &[
    pure("base64encode", 1..=1, Returns::Text, |args| wrap(args, Codec::Base64)).holes(Holes::PassedThrough),
    pure("base64gzip", 1..=1, Returns::Text, |args| wrap(args, Codec::Base64Gzip { flushed: true }))
        .holes(Holes::PassedThrough),
    pure("base64decode", 1..=1, Returns::Text, base64decode).holes(Holes::Handled),
    pure("base64gunzip", 1..=1, Returns::Text, base64gunzip).holes(Holes::Handled),
    pure("textencodebase64", 2..=2, Returns::Text, textencodebase64),
    pure("textdecodebase64", 2..=2, Returns::Text, textdecodebase64),
    pure("urlencode", 1..=1, Returns::Text, urlencode),
    pure("urldecode", 1..=1, Returns::Text, urldecode),
    pure("csvdecode", 1..=1, Returns::Collection, csvdecode),
];

fn wrap(args: &Args, codec: Codec) -> Outcome {
    // The layer is this call's doing, whoever supplied the text.
    let origin = Origin::at(args.span);
    Ok(Value::from(Text::layer(codec, args.text(0)?, origin.clone())).with_origin(origin))
}

/// The codec and the inner text of an argument that is one layer.
fn layer(args: &Args) -> Outcome<Option<(Codec, Text)>> {
    Ok(match args.text(0)?.pieces() {
        [Piece { kind: PieceKind::Layer(codec, inner), .. }] => Some((*codec, inner.clone())),
        _ => None,
    })
}

pub fn decoded_bytes(args: &Args) -> Outcome<Vec<u8>> {
    decode_base64(&args.str(0)?).ok_or_else(|| args.error("the text is not valid base64"))
}

pub fn utf8(args: &Args, bytes: &[u8]) -> Outcome {
    let text = str::from_utf8(bytes).map_err(|_| args.error("the result is not UTF-8"))?;
    let origin = args.origin.clone().with_secrecy(args.values[0].summary().secrecy);
    Ok(Text::computed(text, origin).with_private_keys_marked().into())
}

fn base64decode(args: &Args) -> Outcome {
    match layer(args)? {
        // A file's raw bytes may not be normalised yet.
        Some((Codec::Base64, inner)) if inner.as_str().is_none_or(|text| crate::value::nfc(text) == text) => {
            Ok(inner.into())
        }
        Some((Codec::Base64Gzip { .. }, _)) => Err(args.error("the result is not UTF-8")),
        _ => utf8(args, &decoded_bytes(args)?),
    }
}

fn base64gunzip(args: &Args) -> Outcome {
    if let Some((Codec::Base64Gzip { .. }, inner)) = layer(args)? {
        return Ok(inner.into());
    }
    match inflate(&decoded_bytes(args)?) {
        Inflated::Bytes(bytes) => utf8(args, &bytes),
        Inflated::TooLarge => Err(Stop::Limit(Limit::InflatedSize)),
        Inflated::NotGzip => Err(args.error("the data is not gzip")),
    }
}

/// Terraform names encodings as IANA does. The web's table, which the library has, differs for these.
enum Charset {
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    /// Bytes are code points, up to this one.
    Direct(u8),
    Web(&'static Encoding),
}

fn charset(args: &Args) -> Outcome<Charset> {
    let name = args.str(1)?.to_uppercase();
    Ok(match (&*name, Encoding::for_label(name.as_bytes())) {
        ("UTF-16" | "UTF-16BE" | "UTF-16LE", _) => {
            Charset::Utf16 { is_big_endian: name != "UTF-16LE", has_mark: name == "UTF-16" }
        }
        ("ISO-8859-1" | "ISO_8859-1" | "LATIN1", _) => Charset::Direct(0xff),
        ("US-ASCII", _) => Charset::Direct(0x7f),
        (_, Some(encoding)) if encoding.name().eq_ignore_ascii_case(&name) => Charset::Web(encoding),
        (_, None) if !name.starts_with("IBM") && !name.starts_with("CP") && !name.starts_with("CS") => {
            return Err(args.error("the encoding is not supported"));
        }
        _ => return Err(Stop::Unknown),
    })
}

fn textencodebase64(args: &Args) -> Outcome {
    let text = args.str(0)?;
    let bytes = match charset(args)? {
        Charset::Utf16 { is_big_endian, has_mark } => {
            let units = (has_mark && !text.is_empty()).then_some(0xfeff).into_iter().chain(text.encode_utf16());
            Some(units.flat_map(|unit| if is_big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() }).collect())
        }
        Charset::Direct(last) => text.chars().map(|c| u8::try_from(c).ok().filter(|&byte| byte <= last)).collect(),
        Charset::Web(encoding) => {
            Some(encoding.encode(&text)).filter(|(.., is_lossy)| !is_lossy).map(|(bytes, ..)| bytes.into_owned())
        }
    };
    let bytes: Vec<u8> = bytes.ok_or_else(|| args.error("the encoding lacks a character of the text"))?;
    Ok(args.string(&BASE64_STANDARD.encode(bytes)))
}

fn textdecodebase64(args: &Args) -> Outcome {
    let (charset, bytes) = (charset(args)?, decoded_bytes(args)?);
    let text = match charset {
        Charset::Utf16 { has_mark: true, .. } => encoding_rs::UTF_16BE.decode(&bytes).0,
        Charset::Utf16 { is_big_endian: true, .. } => encoding_rs::UTF_16BE.decode_without_bom_handling(&bytes).0,
        Charset::Utf16 { .. } => encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes).0,
        Charset::Direct(last) => {
            bytes.iter().map(|&byte| if byte <= last { byte.into() } else { char::REPLACEMENT_CHARACTER }).collect()
        }
        Charset::Web(encoding) => encoding.decode_without_bom_handling(&bytes).0,
    };
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(args.error("the data is not valid in that encoding"));
    }
    utf8(args, text.as_bytes())
}

fn urlencode(args: &Args) -> Outcome {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(args.string(&percent_encoding::utf8_percent_encode(&args.str(0)?, ESCAPED).to_string().replace(' ', "+")))
}

fn urldecode(args: &Args) -> Outcome {
    let text = args.str(0)?.replace('+', " ");
    if !text.split('%').skip(1).all(|after| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2) {
        return Err(args.error("the text has an incomplete escape"));
    }
    Ok(args.string(&percent_encoding::percent_decode_str(&text).decode_utf8().map_err(|_| Stop::Unknown)?))
}

fn csvdecode(args: &Args) -> Outcome {
    let text = args.str(0)?.replace("\r\n", "\n");
    let invalid = || args.error("the text is not valid CSV");
    // The library lets stray quotes pass, and Go does not.
    let stretches: Vec<&str> = text.split('"').collect();
    let is_misquoted = |(place, outside): (usize, &&str)| {
        let touches_quote_rightly = |edge: Option<char>| edge.is_none_or(|c| c == ',' || c == '\n');
        place > 0 && !touches_quote_rightly(outside.chars().next())
            || place + 1 < stretches.len() && !touches_quote_rightly(outside.chars().next_back())
    };
    if stretches.len().is_multiple_of(2) || stretches.iter().enumerate().step_by(2).any(is_misquoted) {
        return Err(invalid());
    }
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let mut names: Vec<String> = reader.headers().map_err(|_| invalid())?.iter().map(str::to_owned).collect();
    // Terraform keeps a byte order mark as part of the first name.
    if let Some(first) = names.first_mut().filter(|_| text.starts_with('\u{feff}')) {
        first.insert(0, '\u{feff}');
    }
    let row = |cells: &mut dyn Iterator<Item = &str>| {
        Value::object(names.iter().zip(cells).map(|(name, cell)| (name.as_str().into(), args.string(cell))).collect())
    };
    let element: Type = row(&mut std::iter::repeat("")).ty();
    if names.is_empty() || element.members().len() < names.len() {
        return Err(args.error("the header line is missing, or repeats a name"));
    }
    let rows = reader.records().map(|record| {
        args.charge(8 * names.len() as u64).and_then(|()| Ok(row(&mut record.map_err(|_| invalid())?.iter())))
    });
    Ok(Value::list(element, rows.collect::<Outcome<_>>()?))
}
