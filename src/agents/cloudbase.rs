//! Cloudbase-Init, the agent for Windows on most platforms other than the three large clouds.
//!
//! It wants its marker as the very first bytes, in lower case (`plugins/common/userdata.py` and
//! `userdatautils.py` of cloudbase/cloudbase-init at c48d759).

use super::windows::{bare_script, broken_tags, language_name};
use crate::check::{Diagnosis, RuleContext};
use crate::document::is_hole;
use crate::machine::Agent;
use crate::payload::cloud_config::is_for_cloudbase;
use crate::payload::windows_tags::tagged_scripts;
use crate::payload::{BootPayload, Content, Format, Part};
use crate::script::ScriptLanguage;

const POWERSHELL_MARKERS: [&str; 3] = ["#ps1", "#ps1_sysnative", "#ps1_x86"];

pub(super) fn unrecognized(
    context: &RuleContext,
    payload: &BootPayload,
    content: &Content,
) -> Option<Diagnosis> {
    let whole = &content.whole;
    let document = &whole.document;
    let text = document.text.as_str();
    let head = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let first_line = document.rest_of_line(text.len() - head.len());
    let (problem, remedy) = match Format::of(head) {
        Format::Windows if head.starts_with('<') => return in_tags(context, whole),
        Format::Mime if payload.is_for_windows() => {
            return content
                .parts()
                .iter()
                .find_map(|part| unrun_part(context, part));
        }
        Format::Windows => marker_fault(text, head)?,
        Format::CloudConfig if !text.starts_with("#cloud-config") => {
            let is_for_it = whole.as_yaml().root().is_some_and(is_for_cloudbase);
            // For cloud-init, a byte order mark is reported already.
            if !payload.is_for_windows() && (!is_for_it || text.starts_with('\u{feff}')) {
                return None;
            }
            (
                "does not have #cloud-config as its very first bytes".to_owned(),
                "Make it so, in lower case; in a heredoc, use <<- and indent every line",
            )
        }
        Format::Undeclared if text.contains("<powershell>") => return in_tags(context, whole),
        Format::Undeclared => {
            let language = bare_script(document)?;
            let remedy = match language {
                ScriptLanguage::Cmd => "Make `rem cmd` its first line",
                _ => "Make #ps1_sysnative its first line",
            };
            (
                format!("is {} with no marker", language_name(language)),
                remedy,
            )
        }
        _ => return None,
    };
    let fact = format!(
        "{} {problem}, so Cloudbase-Init does not run it",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).in_document(document, first_line))
}

/// A script is saved under its part's name, and then known by that name's ending or by its marker
/// (`userdataplugins/shellscript.py`).
fn unrun_part(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let envelope = part
        .envelope
        .as_ref()
        .filter(|envelope| !envelope.is_uncertain)?;
    if envelope.type_name() != Some("text/x-shellscript") {
        return None;
    }
    let document = &part.document;
    let problem = match &envelope.filename {
        None => "no filename",
        Some(name) if envelope.windows_language().is_some() || name.text.contains(is_hole) => {
            return None;
        }
        Some(_)
            if part.format == Format::Script
                && bare_script(document).is_some()
                && !document.text.starts_with("#!") =>
        {
            "neither a marker nor a filename that ends in .ps1 or .cmd"
        }
        Some(_) => return None,
    };
    let fact = format!(
        "a script in {} has {problem}, so Cloudbase-Init does not run it",
        context.name
    );
    let diagnosis = Diagnosis::new(fact, "Give its part a filename that ends in .ps1 or .cmd");
    Some(diagnosis.in_document(document, document.line(0)))
}

/// `head` is the text from its marker on.
fn marker_fault(text: &str, head: &str) -> Option<(String, &'static str)> {
    // Tags are looked for anywhere, if no marker matches.
    if text.contains("<powershell>") || text.contains("<script>") {
        return None;
    }
    let mut words = head.split_whitespace();
    let first = words.next()?;
    let is_marker = POWERSHELL_MARKERS.contains(&first)
        || first.contains(is_hole)
        || (first == "rem" && words.next() == Some("cmd"));
    if text.starts_with('\u{feff}') {
        let problem = "has a byte order mark (BOM) before its marker";
        Some((problem.to_owned(), "Save the file as UTF-8 without a BOM"))
    } else if head.len() < text.len() {
        let remedy = "Make the marker the first bytes; in a heredoc, use <<- and indent every line";
        Some(("has white space before its marker".to_owned(), remedy))
    } else if !is_marker {
        let remedy = "Make #ps1_sysnative or `rem cmd` its first line, in lower case";
        Some(("has a marker that is misspelt".to_owned(), remedy))
    } else {
        None
    }
}

fn in_tags(context: &RuleContext, whole: &Part) -> Option<Diagnosis> {
    let document = &whole.document;
    let scripts = tagged_scripts(&document.text);
    let mut tags = scripts
        .iter()
        .flat_map(|script| [Some(&script.opening), script.closing.as_ref()])
        .flatten();
    let has_capital = |text: &str| text.contains(|c: char| c.is_ascii_uppercase());
    if let Some(tag) = tags.find(|tag| has_capital(&document.text[(*tag).clone()])) {
        let fact = format!(
            "{} has a tag with capital letters, so Cloudbase-Init does not run the script",
            context.name
        );
        return Some(
            Diagnosis::new(fact, "Write it in lower case").in_document(document, tag.clone()),
        );
    }
    broken_tags(context, document, &scripts, Agent::Cloudbase)
}
