//! Finds the scripts of a payload.

use std::collections::HashSet;
use std::path::Path;

use super::written_files::decoded_content;
use super::{BootPayload, Format, Part};
use crate::catalog::Guest;
use crate::document::{Node, has_hole};
use crate::script::shell::interpreter::names_shell_after_comments;
use crate::script::{self, Script, ScriptLanguage, ScriptPlace, Timing};

pub(super) fn find(payload: &BootPayload) -> Vec<Script> {
    let mut scripts = Vec::new();
    for part in payload.parts() {
        if is_run_on_linux(payload, part) {
            let language = ScriptLanguage::of(&part.document.text);
            let document = part.document.clone();
            let mut script = Script::new(language, document, ScriptPlace::Payload);
            script.launch.shell.clone_from(&payload.sink.shell);
            if payload.sink.may_be_for_people {
                script.launch.timing = Timing::Unknown;
            }
            scripts.push(script);
        }
    }
    scripts.extend(payload.cloud_init_parts().iter().filter_map(boothook));
    for (part, config) in payload.cloud_configs() {
        scripts.extend(script::cloud_config::scripts(config));
        scripts.extend(written_scripts(part, config));
    }
    scripts.extend(super::windows_scripts::find(payload));
    script::shell::with_nested_scripts(scripts)
}

/// cloud-init removes the header, and runs the rest (handlers/boot_hook.py).
fn boothook(part: &Part) -> Option<Script> {
    let document = &part.document;
    let rest = document.text.strip_prefix("#cloud-boothook")?.trim_start();
    let body =
        document.sibling(&document.slice(document.text.len() - rest.len()..document.text.len()));
    Some(Script::new(
        ScriptLanguage::of(rest),
        body.into(),
        ScriptPlace::Payload,
    ))
}

fn written_scripts(part: &Part, config: &Node) -> Vec<Script> {
    let mut found = Vec::new();
    let mut appended = HashSet::new();
    for file in config.items_of("write_files") {
        let path = file.get("path").and_then(Node::text);
        if file.get("append").is_some() {
            appended.extend(path);
        }
        let path = path.unwrap_or_default();
        found.extend(written_script(file, path).map(|script| (path, script)));
    }
    if found.is_empty() {
        return Vec::new();
    }
    let lines = part.document.text.lines();
    let services: HashSet<&str> = lines
        .filter_map(|line| line.trim().strip_prefix("ExecStart="))
        .collect();
    let mut scripts = Vec::new();
    for (path, mut script) in found {
        script.has_gaps = appended.contains(path);
        if path.starts_with("/var/lib/cloud/scripts/") {
            script.launch.timing = Timing::Awaited;
        } else if !path.is_empty() && services.contains(path) {
            script.launch.timing = Timing::Detached;
        }
        scripts.push(script);
    }
    scripts
}

fn written_script(file: &Node, path: &str) -> Option<Script> {
    // Decoding a file and mapping it to its source cost more than all the rest.
    let may_be_script = match file.get("encoding") {
        Some(_) => path.ends_with("sh") || Path::new(path).extension().is_none() || has_hole(path),
        None => script::shell::is_script_file(path, file.get("content")?.text()?),
    };
    if !may_be_script {
        return None;
    }
    let content = decoded_content(file)?;
    if !script::shell::is_script_file(path, &content.text) {
        return None;
    }
    let is_shown = file
        .get("path")
        .is_some_and(|path| !path.is_secret() && path.known_text().is_some());
    let place = ScriptPlace::File(is_shown.then(|| crate::wording::excerpt(path)));
    Some(Script::new(
        ScriptLanguage::of(&content.text),
        content,
        place,
    ))
}

pub(super) fn is_run_on_linux(payload: &BootPayload, part: &Part) -> bool {
    let is_run = match part.format {
        Format::Script => true,
        Format::Undeclared | Format::Hidden => {
            matches!(payload.sink.guest, Guest::Script | Guest::RawScript)
                || payload.sink.may_be_for_people && names_shell_after_comments(&part.document.text)
        }
        _ => false,
    };
    is_run && !payload.is_for_windows()
}
