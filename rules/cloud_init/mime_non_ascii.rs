//! cloud-init parses an archive as text, and gets each part's bytes back through Python's `raw-unicode-escape`.
//! That turns U+0080 to U+00FF into bytes that are not UTF-8, and anything higher into `\uXXXX`.

use crate::check::{Diagnosis, RuleContext};
use crate::payload::shell::{Region, Regions};
use crate::payload::{Format, Part, is_hole};
use crate::yaml::{self, Style};

const REMEDY: &str = "Replace it with ASCII, or put the text in a write_files entry with `encoding: b64`";

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let is_mangled = |part: &&Part| {
        part.envelope.as_ref().is_some_and(|envelope| !envelope.is_base64) && !part.document.text.is_ascii()
    };
    context.cloud_init_parts().iter().filter(is_mangled).filter_map(|part| diagnose(context, part)).collect()
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let text = &part.document.text;
    let characters = || text.char_indices().filter(|(_, c)| !c.is_ascii() && !is_hole(*c));
    let latin = characters().find(|(_, c)| *c <= '\u{ff}');
    let ((at, character), outcome) = match (part.format, latin) {
        (Format::CloudConfig, Some(latin)) => (latin, "drops the whole part"),
        (Format::CloudConfig, None) => {
            let tokens: Vec<_> = yaml::parse(text).tokens.into_iter().filter(|token| token.style.is_some()).collect();
            let is_in_value = |at: usize| {
                let token = tokens
                    .get(tokens.partition_point(|token| token.range.end <= at))
                    .filter(|token| token.range.contains(&at));
                // Between double quotes, YAML turns the escape back into the character. Embedded files have comments too.
                let is_comment = || text[part.document.line(at)].trim_start().starts_with('#');
                token.is_some_and(|token| match token.style {
                    Some(Style::Block) => !is_comment(),
                    _ => !text[token.range.clone()].starts_with('"'),
                })
            };
            (characters().find(|(at, _)| is_in_value(*at))?, "turns it into an escape, as plain text")
        }
        (Format::Script, _) => {
            let stretches = Regions::of(text);
            let is_comment = |at: usize| {
                stretches.at(at) == Some(Region::Comment) || text[part.document.line(at)].trim_start().starts_with('#')
            };
            match latin {
                Some(latin) => (latin, "fails to write the script"),
                None => (characters().find(|(at, _)| !is_comment(*at))?, "turns it into an escape, as plain text"),
            }
        }
        _ => return None,
    };
    let range = at..at + character.len_utf8();
    let shown = if part.document.is_secret(range.clone()) {
        "a character outside ASCII".to_owned()
    } else {
        format!("U+{:04X}", character as u32)
    };
    Some(
        Diagnosis::new(format!("a MIME part of {} holds {shown}, and cloud-init {outcome}", context.name), REMEDY)
            .in_document(&part.document, range),
    )
}
