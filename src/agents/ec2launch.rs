//! EC2Launch, the agent of Amazon's images of Windows.
//!
//! Release 1 runs a script only if it finds exactly one pair of that kind of tags
//! (`Invoke-Userdata.ps1`). Release 2 is closed; its guide documents the same tags, and YAML.

use super::windows::{bare_script, broken_tags, language_name};
use crate::check::{Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::machine::Agent;
use crate::payload::windows_tags::{TaggedScript, tagged_scripts};
use crate::payload::{BootPayload, Content, Format, Part};
use crate::script::ScriptLanguage;

pub(super) fn unrecognized(context: &RuleContext, whole: &Part) -> Option<Diagnosis> {
    if !matches!(whole.format, Format::Windows | Format::Undeclared) {
        return None;
    }
    let document = &whole.document;
    let scripts = tagged_scripts(&document.text);
    let opens_line = |script: &TaggedScript| {
        let before = document.start_of_line(script.opening.start);
        before.trim_matches([' ', '\t', '\u{feff}']).is_empty() || whole.format == Format::Windows
    };
    let is_page = whole.format == Format::Undeclared
        && scripts
            .iter()
            .all(|script| script.language == ScriptLanguage::Cmd);
    if !scripts.iter().any(opens_line) || is_page {
        return without_tags(context, whole);
    }
    if let Some(second) = repeated(&scripts) {
        let fact = format!(
            "{} has a second <{}> block, and EC2Launch 1 then runs neither",
            context.name, second.tag
        );
        let diagnosis = Diagnosis::new(fact, "Put all the commands between one pair of tags");
        return Some(diagnosis.in_document(document, second.opening.clone()));
    }
    broken_tags(context, document, &scripts, Agent::Ec2Launch)
}

fn has_cloudbase_marker(text: &str) -> bool {
    Format::of(text) == Format::Windows && !text.trim_start().starts_with('<')
}

fn repeated(scripts: &[TaggedScript]) -> Option<&TaggedScript> {
    let mut seen = Vec::new();
    scripts
        .iter()
        .filter(|script| script.closing.is_some())
        .find(|script| {
            let is_repeated = seen.contains(&script.tag);
            seen.push(script.tag);
            is_repeated
        })
}

fn without_tags(context: &RuleContext, whole: &Part) -> Option<Diagnosis> {
    let document = &whole.document;
    let head = document.text.trim_start();
    let has_cloudbase_marker = has_cloudbase_marker(head);
    // An image that is not known may have Cloudbase-Init.
    if has_cloudbase_marker && context.machine().agent.is_none() {
        return None;
    }
    let language = match bare_script(document) {
        Some(language) => language,
        None if has_cloudbase_marker && head.starts_with('#') => ScriptLanguage::PowerShell,
        None => return None,
    };
    let tag = match language {
        ScriptLanguage::Cmd => "script",
        _ => "powershell",
    };
    let fact = format!(
        "{} is {} with no <{tag}> before it, so EC2Launch does not run it",
        context.name,
        language_name(language)
    );
    let first_line = document.rest_of_line(document.text.len() - head.len());
    let diagnosis = Diagnosis::new(fact, format!("Put it between <{tag}> and </{tag}>"))
        .in_document(document, first_line);
    if has_cloudbase_marker {
        return Some(diagnosis.on_machine(context.machine()));
    }
    Some(diagnosis)
}

/// The formats of cloud-init, which EC2Launch does not read.
pub(super) fn wrong_format(
    context: &RuleContext,
    payload: &BootPayload,
    content: &Content,
) -> Option<Diagnosis> {
    let machine = context.machine();
    // A service that asks for MIME takes it apart itself, and gzip is a fault of its own.
    if payload.receiver.mime_reader.is_some() || payload.layers.has_gzip() {
        return None;
    }
    let name = context.name;
    let one_script = "Pass one script between <powershell> tags";
    let diagnosis = match content.whole.format {
        Format::CloudConfig if machine.agent.is_some() => {
            let fact = format!("{name} is cloud-config, which EC2Launch does not read");
            let remedy = format!("{one_script}, or install Cloudbase-Init in the image");
            Diagnosis::new(fact, remedy).at_most(Severity::Warning)
        }
        Format::Mime => {
            let (outcome, severity) = fate_of_archive(content, machine.agent.is_some())?;
            let fact =
                format!("{name} is a MIME archive, which EC2Launch does not take apart, {outcome}");
            Diagnosis::new(fact, format!("{one_script}, with no cloudinit_config"))
                .at_most(severity)
        }
        _ => return None,
    };
    Some(
        diagnosis
            .caused_by(&context.value.origin)
            .on_machine(machine),
    )
}

fn fate_of_archive(content: &Content, is_agent_known: bool) -> Option<(&'static str, Severity)> {
    let parts = content.parts();
    let scripts = tagged_scripts(&content.whole.document.text);
    if parts.iter().any(|part| part.format == Format::Hidden) {
        return None;
    }
    let has_tags = |part: &Part| !tagged_scripts(&part.document.text).is_empty();
    let all_have_tags = !scripts.is_empty() && parts.iter().all(has_tags);
    // A marker shows that Cloudbase-Init is expected.
    let is_for_ec2launch =
        |part: &Part| part.format == Format::Windows && !has_cloudbase_marker(&part.document.text);
    let is_for_windows = !parts.is_empty() && parts.iter().all(is_for_ec2launch);
    if !is_agent_known && !is_for_windows {
        return None;
    }
    if all_have_tags && repeated(&scripts).is_none() {
        let outcome =
            "so the script runs only if the agent finds its tags in the text, as release 1 does";
        return Some((outcome, Severity::Notice));
    }
    let severity = if is_agent_known {
        Severity::Error
    } else {
        Severity::Warning
    };
    Some(("so its parts do not all run", severity))
}
