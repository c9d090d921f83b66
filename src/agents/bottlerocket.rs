//! Bottlerocket's early-boot-config, which reads TOML 1.0 and takes only its table `settings`
//! (`sources/early-boot-config` and `sources/Cargo.lock` of bottlerocket-os/bottlerocket-core-kit
//! at a10182f9).

use std::ops::Range;

use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::catalog::Guest;
use crate::check::{Diagnosis, RuleContext};
use crate::document::{Document, has_hole, toml_error};
use crate::finding::Severity;
use crate::payload::{BootPayload, Format};

fn settings<'p>(payload: &'p BootPayload) -> Option<&'p Document> {
    let whole = &payload.content.as_ref()?.whole;
    let is_toml = whole.format == Format::Bottlerocket
        || (whole.format == Format::Undeclared && payload.receiver.is_bottlerocket);
    let is_read = matches!(payload.sink.guest, Guest::CloudInit | Guest::Fragment);
    (is_toml && is_read).then_some(&whole.document)
}

/// It is a warning, since a later release may read TOML 1.1.
pub(super) fn newer_toml(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let document = settings(payload)?;
    let (range, what, remedy) = first_newer_syntax(&document.text)?;
    if toml_error(document).is_some() {
        return None;
    }
    let fact = format!(
        "{} has {what}, which TOML 1.0 lacks, so Bottlerocket does not start",
        context.name
    );
    let diagnosis = Diagnosis::new(fact, remedy).in_document(document, range);
    Some(diagnosis.at_most(Severity::Warning))
}

fn first_newer_syntax(text: &str) -> Option<(Range<usize>, &'static str, &'static str)> {
    let mut open: Vec<(TokenKind, Range<usize>)> = Vec::new();
    let mut comma = None;
    for token in Source::new(text).lex() {
        let range = token.span().start()..token.span().end();
        match (token.kind(), open.last()) {
            (TokenKind::Whitespace, _) => continue,
            (TokenKind::Newline, Some((TokenKind::LeftCurlyBracket, brace))) => {
                // A hole may close the table.
                if has_hole(&text[brace.end..range.start]) && !text[range.end..].contains('}') {
                    return None;
                }
                let remedy = "Write it on one line, or as a table under a header";
                return Some((brace.clone(), "an inline table of several lines", remedy));
            }
            (TokenKind::RightCurlyBracket, _) if comma.is_some() => {
                return Some((comma?, "a comma at the end of an inline table", "Remove it"));
            }
            (TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket, _) => {
                open.pop();
            }
            (kind @ (TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket), _) => {
                open.push((kind, range.clone()));
            }
            (TokenKind::BasicString | TokenKind::MlBasicString, _) => {
                let unescaped = text[range.clone()].replace("\\\\", "");
                if unescaped.contains("\\e") || unescaped.contains("\\x") {
                    return Some((
                        range,
                        "the escape \\e or \\x",
                        "Write it as \\u and four digits",
                    ));
                }
            }
            _ => {}
        }
        comma = (token.kind() == TokenKind::Comma).then_some(range);
    }
    None
}

/// Only text whose holes are all in strings is looked at.
pub(super) fn unread_settings(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let Some(document) = settings(payload) else {
        return Vec::new();
    };
    let Ok(root) = DeTable::parse(&document.text) else {
        return Vec::new();
    };
    let (root, name) = (root.get_ref(), context.name);
    let mut found = Vec::new();
    for (key, value) in root {
        // A fragment's bare keys go on with the table that its module left open.
        let is_continued = payload.sink.guest == Guest::Fragment
            && !document
                .start_of_line(key.span().start)
                .trim()
                .starts_with('[');
        if key.get_ref() != "settings" && !is_continued && value.get_ref().is_table() {
            let shown = document.quote(key.span(), "a table");
            let fact = format!(
                "{name} has {shown} outside the table `settings`, where Bottlerocket does not read it"
            );
            let diagnosis = Diagnosis::new(fact, "Start its name with `settings.`");
            found.push(
                diagnosis
                    .in_document(document, key.span())
                    .at_most(Severity::Warning),
            );
        }
    }
    let mut labels = root.get("settings").map(|settings| settings.get_ref());
    for key in ["kubernetes", "node-labels"] {
        labels = labels
            .and_then(|table| table.get(key))
            .map(|value| value.get_ref());
    }
    for (key, value) in labels.and_then(DeValue::as_table).into_iter().flatten() {
        let remedy = match value.get_ref() {
            DeValue::String(_) => continue,
            DeValue::Table(_) => "Put a name with dots in quotes",
            _ => "Put the value in quotes",
        };
        let fact = format!(
            "{name} has a node label whose value is not a string, so Bottlerocket refuses its settings"
        );
        let line = document.rest_of_line(key.span().start);
        found.push(Diagnosis::new(fact, remedy).in_document(document, line));
    }
    found
}
