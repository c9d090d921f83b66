//! base64, gzip, URL, CSV and character encodings.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use super::signature::{Function, Holes, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::limits::Limit;
use crate::value::{
    Codec, Inflated, Origin, Piece, PieceKind, Text, Type, Value, decode_base64, inflate,
};

pub const FUNCTIONS: &[Function] = &[
    pure("base64encode", 1..=1, Returns::Text, |args| {
        wrap(args, Codec::Base64)
    })
    .holes(Holes::PassedThrough),
    pure("base64gzip", 1..=1, Returns::Text, |args| {
        wrap(args, Codec::Base64Gzip { flushed: true })
    })
    .holes(Holes::PassedThrough),
    pure("base64decode", 1..=1, Returns::Text, base64decode).holes(Holes::Handled),
    pure("base64gunzip", 1..=1, Returns::Text, base64gunzip).holes(Holes::Handled),
    pure("textencodebase64", 2..=2, Returns::Text, textencodebase64).holes(Holes::Handled),
    pure("textdecodebase64", 2..=2, Returns::Text, textdecodebase64),
    pure("urlencode", 1..=1, Returns::Text, urlencode),
    pure("urldecode", 1..=1, Returns::Text, urldecode),
    pure("csvdecode", 1..=1, Returns::Collection, csvdecode),
];

fn wrap(args: &Args, codec: Codec) -> Outcome {
    // The layer is this call's doing, whoever supplied the text.
    let origin = Origin::at(args.span);
    let encoded = Text::layer(codec, args.text(0)?, origin.clone());
    // Nothing encodes to nothing, which has no piece to keep its history in.
    if encoded.is_empty() {
        return Ok(Value::from(encoded).with_origin(args.origin.clone()));
    }
    Ok(Value::from(encoded).with_origin(origin))
}

/// The codec and the inner text of an argument that is one layer.
fn layer(args: &Args) -> Outcome<Option<(Codec, Text)>> {
    Ok(match args.text(0)?.pieces() {
        [
            Piece {
                kind: PieceKind::Layer(codec, inner),
                ..
            },
        ] => Some((*codec, inner.clone())),
        _ => None,
    })
}

pub fn decoded_bytes(args: &Args) -> Outcome<Vec<u8>> {
    decode_base64(&args.str(0)?).ok_or_else(|| args.error("the text is not valid base64"))
}

pub fn utf8(args: &Args, bytes: &[u8]) -> Outcome {
    let text = str::from_utf8(bytes).map_err(|_| args.error("the result is not UTF-8"))?;
    let origin = args
        .origin
        .clone()
        .with_secrecy(args.values[0].summary().secrecy);
    Ok(Text::computed(text, origin)
        .with_private_keys_marked()
        .into())
}

fn base64decode(args: &Args) -> Outcome {
    match layer(args)? {
        // A file's raw bytes may not be normalised yet.
        Some((Codec::Base64, inner))
            if inner
                .as_str()
                .is_none_or(|text| crate::value::nfc(text) == text) =>
        {
            Ok(inner.into())
        }
        Some((Codec::Base64Gzip { .. }, _)) => Err(args.error("the result is not UTF-8")),
        _ if is_never_base64(&args.text(0)?) => Err(args.error("the text is not valid base64")),
        _ => utf8(args, &decoded_bytes(args)?),
    }
}

/// Whether the known text has a character outside the alphabet, whatever the holes hold.
fn is_never_base64(text: &Text) -> bool {
    let is_foreign = |byte: u8| !byte.is_ascii_alphanumeric() && !b"+/=\r\n".contains(&byte);
    text.pieces().iter().any(|piece| match &piece.kind {
        PieceKind::Known(known) => known.as_str().bytes().any(is_foreign),
        PieceKind::Encoded(encoded) => is_never_base64(&encoded.text),
        _ => false,
    })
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

/// Terraform names encodings as IANA does. `encoding_rs` follows the web's table, in which the
/// names of UTF-16, Latin-1 and ASCII mean something else, so those are handled here.
enum TextEncoding {
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    /// Bytes are code points, up to this one.
    Direct(u8),
    Web(&'static Encoding),
}

fn text_encoding(args: &Args) -> Outcome<TextEncoding> {
    let name = args.str(1)?.to_uppercase();
    match &*name {
        "UTF-16" => {
            return Ok(TextEncoding::Utf16 {
                is_big_endian: true,
                has_mark: true,
            });
        }
        "UTF-16BE" => {
            return Ok(TextEncoding::Utf16 {
                is_big_endian: true,
                has_mark: false,
            });
        }
        "UTF-16LE" => {
            return Ok(TextEncoding::Utf16 {
                is_big_endian: false,
                has_mark: false,
            });
        }
        "ISO-8859-1" | "ISO_8859-1" | "LATIN1" => return Ok(TextEncoding::Direct(0xff)),
        "US-ASCII" => return Ok(TextEncoding::Direct(0x7f)),
        _ => {}
    }
    let may_be_iana_name = ["IBM", "CP", "CS"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    match Encoding::for_label(name.as_bytes()) {
        Some(encoding) if encoding.name().eq_ignore_ascii_case(&name) => {
            Ok(TextEncoding::Web(encoding))
        }
        None if !may_be_iana_name => Err(args.error("the encoding is not supported")),
        // The two tables may disagree about an alias, and the web's lacks many code pages.
        _ => Err(Stop::Unknown),
    }
}

fn textencodebase64(args: &Args) -> Outcome {
    // It stays symbolic, so that the script of an -EncodedCommand can be read.
    if args.str(1)?.eq_ignore_ascii_case("UTF-16LE") {
        return wrap(args, Codec::Base64Utf16);
    }
    let text = args.str(0)?;
    let bytes = match text_encoding(args)? {
        TextEncoding::Utf16 {
            is_big_endian,
            has_mark,
        } => {
            let mark = if has_mark && !text.is_empty() {
                "\u{feff}"
            } else {
                ""
            };
            let units = mark.encode_utf16().chain(text.encode_utf16());
            Some(
                units
                    .flat_map(|unit| {
                        if is_big_endian {
                            unit.to_be_bytes()
                        } else {
                            unit.to_le_bytes()
                        }
                    })
                    .collect(),
            )
        }
        TextEncoding::Direct(last) => text
            .chars()
            .map(|c| u8::try_from(c).ok().filter(|&byte| byte <= last))
            .collect(),
        TextEncoding::Web(encoding) => {
            let (bytes, _, is_lossy) = encoding.encode(&text);
            if is_lossy {
                None
            } else {
                Some(bytes.into_owned())
            }
        }
    };
    let bytes: Vec<u8> =
        bytes.ok_or_else(|| args.error("the encoding lacks a character of the text"))?;
    Ok(args.string(&BASE64_STANDARD.encode(bytes)))
}

fn textdecodebase64(args: &Args) -> Outcome {
    let encoding = text_encoding(args)?;
    let bytes = decoded_bytes(args)?;
    let text = match encoding {
        TextEncoding::Utf16 { has_mark: true, .. } => encoding_rs::UTF_16BE.decode(&bytes).0,
        TextEncoding::Utf16 {
            is_big_endian: true,
            ..
        } => encoding_rs::UTF_16BE.decode_without_bom_handling(&bytes).0,
        TextEncoding::Utf16 { .. } => encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes).0,
        TextEncoding::Direct(last) => bytes
            .iter()
            .map(|&byte| {
                if byte <= last {
                    byte.into()
                } else {
                    char::REPLACEMENT_CHARACTER
                }
            })
            .collect(),
        TextEncoding::Web(encoding) => encoding.decode_without_bom_handling(&bytes).0,
    };
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(args.error("the data is not valid in that encoding"));
    }
    utf8(args, text.as_bytes())
}

fn urlencode(args: &Args) -> Outcome {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~')
        .remove(b' ');
    let escaped = percent_encoding::utf8_percent_encode(&args.str(0)?, ESCAPED).to_string();
    Ok(args.string(&escaped.replace(' ', "+")))
}

fn urldecode(args: &Args) -> Outcome {
    let text = args.str(0)?.replace('+', " ");
    let starts_with_hex_pair =
        |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(starts_with_hex_pair) {
        return Err(args.error("the text has an incomplete escape"));
    }
    let decoded = percent_encoding::percent_decode_str(&text)
        .decode_utf8()
        .map_err(|_| Stop::Unknown)?;
    Ok(args.string(&decoded))
}

fn csvdecode(args: &Args) -> Outcome {
    const STEPS_PER_CELL: u64 = 8;
    let text = args.str(0)?.replace("\r\n", "\n");
    let invalid = || args.error("the text is not valid CSV");
    if has_stray_quote(&text) {
        return Err(invalid());
    }
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let mut names: Vec<String> = reader
        .headers()
        .map_err(|_| invalid())?
        .iter()
        .map(str::to_owned)
        .collect();
    // Terraform keeps a byte order mark as part of the first name.
    if text.starts_with('\u{feff}')
        && let Some(first) = names.first_mut()
    {
        first.insert(0, '\u{feff}');
    }
    let row = |cells: &mut dyn Iterator<Item = &str>| {
        Value::object(
            names
                .iter()
                .zip(cells)
                .map(|(name, cell)| (name.as_str().into(), args.string(cell)))
                .collect(),
        )
    };
    let element: Type = row(&mut std::iter::repeat("")).ty();
    if names.is_empty() || element.members().len() < names.len() {
        return Err(args.error("the header line is missing, or repeats a name"));
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        args.charge(STEPS_PER_CELL * names.len() as u64)?;
        let record = record.map_err(|_| invalid())?;
        rows.push(row(&mut record.iter()));
    }
    Ok(Value::list(element, rows))
}

/// Whether a quote is unclosed, or opens or closes in the middle of a cell. Go refuses these, and
/// `csv` does not.
fn has_stray_quote(csv: &str) -> bool {
    // The parts at even positions are outside quotes.
    let parts: Vec<&str> = csv.split('"').collect();
    if parts.len().is_multiple_of(2) {
        return true;
    }
    let is_within_cell = |c: char| c != ',' && c != '\n';
    parts
        .iter()
        .enumerate()
        .step_by(2)
        .any(|(position, outside)| {
            let follows_quote = position > 0;
            let precedes_quote = position + 1 < parts.len();
            (follows_quote && outside.starts_with(is_within_cell))
                || (precedes_quote && outside.ends_with(is_within_cell))
        })
}

#[cfg(test)]
mod tests {
    use super::has_stray_quote;

    #[test]
    fn stray_quotes() {
        for (csv, expected) in [
            ("a,b\n1,2", false),
            ("\"a\",\"b\"\n\"1\",2", false),
            ("\"a \"\"b\"\"\"", false),
            ("\"a", true),
            ("a\"b\"", true),
            ("\"a\"b", true),
            ("a, \"b\"", true),
        ] {
            assert_eq!(has_stray_quote(csv), expected, "{csv}");
        }
    }
}
