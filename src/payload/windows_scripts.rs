//! Finds the scripts of a payload that PowerShell or `cmd.exe` runs.

use std::rc::Rc;

use super::cloud_config::is_for_cloudbase;
use super::envelope::Envelope;
use super::windows_tags::tagged_scripts;
use super::{BootPayload, Format, Part};
use crate::catalog::{Guest, WindowsAgent, WindowsScript};
use crate::document::{Document, Node, NodeType};
use crate::script::powershell::Host;
use crate::script::powershell::invocation::EncodedCommand;
use crate::script::{Script, ScriptLanguage, ScriptPlace, cmd};
use crate::value::{Origin, TextBuilder};

pub(super) fn find(payload: &BootPayload) -> Vec<Script> {
    let mut scripts = Vec::new();
    if payload.is_only_stored() {
        return scripts;
    }
    for part in payload.parts() {
        scripts.extend(in_part(payload, part));
    }
    // An encoded command is longer than what it holds, so this ends.
    let mut index = 0;
    while let Some(script) = scripts.get(index) {
        let inner = passed_to_powershell(script);
        scripts.extend(inner);
        index += 1;
    }
    scripts
}

fn in_part(payload: &BootPayload, part: &Part) -> Vec<Script> {
    let text = &part.document.text;
    let whole = |language, place, host| {
        vec![Script::new(language, part.document.clone(), place).run_by(host)]
    };
    let powershell = |host| whole(ScriptLanguage::PowerShell, ScriptPlace::Payload, host);
    let cmd = |place| whole(ScriptLanguage::Cmd, place, Host::Unknown);
    let head = text.trim_start();
    let by_name = part.envelope.as_ref().and_then(Envelope::windows_language);
    match (payload.sink.windows_script, part.format) {
        (_, Format::Empty) => Vec::new(),
        (Some(WindowsScript::Powershell), _) => powershell(Host::WindowsPowerShellFile),
        (Some(WindowsScript::AnyPowershell), _) => powershell(Host::Unknown),
        (Some(WindowsScript::Batch), _) => cmd(ScriptPlace::Payload),
        (Some(WindowsScript::CommandLine), _) => cmd(ScriptPlace::CommandLine),
        (None, Format::Windows)
            if !head.starts_with('<')
                && let Some(language) = by_name =>
        {
            whole(language, ScriptPlace::Payload, Host::WindowsPowerShellFile)
        }
        (None, Format::Windows) if head.starts_with('#') => powershell(Host::WindowsPowerShellFile),
        (None, Format::Windows) if !head.starts_with('<') => cmd(ScriptPlace::Payload),
        (None, Format::Windows) => in_tags(payload, &part.document),
        (None, Format::Script) if names_pwsh(head) => powershell(Host::Unknown),
        (None, Format::CloudConfig) => match part.cloud_config() {
            Some(config) => in_cloud_config(payload, config),
            None => Vec::new(),
        },
        (None, Format::Ec2LaunchTasks) => part.ec2launch_tasks().map(in_tasks).unwrap_or_default(),
        (None, Format::Undeclared | Format::Hidden) if has_tag_line(payload, text) => {
            in_tags(payload, &part.document)
        }
        _ => Vec::new(),
    }
}

fn names_pwsh(script: &str) -> bool {
    let first_line = script.lines().next().unwrap_or_default();
    first_line.split([' ', '/']).any(|word| word == "pwsh")
}

fn has_tag_line(payload: &BootPayload, text: &str) -> bool {
    let starts_with_tag = |line: &str| {
        line.trim_start_matches([' ', '\u{feff}'])
            .starts_with("<powershell>")
    };
    let is_user_data = matches!(payload.sink.guest, Guest::CloudInit | Guest::Windows);
    is_user_data && (payload.is_for_windows() || text.lines().any(starts_with_tag))
}

fn part_of(document: &Document, range: std::ops::Range<usize>) -> Rc<Document> {
    document.sibling(&document.slice(range)).into()
}

fn in_tags(payload: &BootPayload, document: &Document) -> Vec<Script> {
    let host = if payload.sink.windows_agent == WindowsAgent::Cloudbase {
        Host::WindowsPowerShellFile
    } else {
        Host::WindowsPowerShell
    };
    let mut scripts = Vec::new();
    for tagged in tagged_scripts(&document.text) {
        if let Some(content) = tagged.content() {
            let content = part_of(document, content);
            scripts.push(Script::new(tagged.language, content, ScriptPlace::Payload).run_by(host));
        }
    }
    scripts
}

/// The YAML of EC2Launch 2.
fn in_tasks(root: &Node) -> Vec<Script> {
    let mut scripts = Vec::new();
    for task in root.items_of("tasks") {
        let name = task.get("task").and_then(Node::text);
        for input in task.items_of("inputs") {
            let language = match (name, input.get("type").and_then(Node::text)) {
                (Some("executeScript"), Some("powershell")) => ScriptLanguage::PowerShell,
                (Some("executeScript"), Some("batch")) => ScriptLanguage::Cmd,
                (Some("writeFile"), _) => {
                    scripts.extend(written_script(input, "destination"));
                    continue;
                }
                _ => continue,
            };
            if let Some(content) = input.get("content").and_then(Node::content) {
                let script = Script::new(language, content.clone().into(), ScriptPlace::Payload);
                scripts.push(script.run_by(Host::WindowsPowerShell));
            }
        }
    }
    scripts
}

fn in_cloud_config(payload: &BootPayload, config: &Node) -> Vec<Script> {
    let files = config
        .items_of("write_files")
        .chain(config.get("write_files"));
    let mut scripts: Vec<Script> = files
        .filter_map(|file| written_script(file, "path"))
        .collect();
    if payload.is_for_windows() || is_for_cloudbase(config) {
        scripts.extend(joined_commands(config));
    }
    scripts
}

/// Cloudbase-Init makes a batch file of `runcmd`, and joins the words of a list with no quotes.
fn joined_commands(config: &Node) -> Option<Script> {
    let mut out = TextBuilder::default();
    let mut any_word = None;
    for entry in config.items_of("runcmd") {
        let origin = Origin::default().with_span(entry.first_line_span());
        let words = match entry.ty {
            NodeType::List => entry.items().collect(),
            _ => vec![entry],
        };
        for (index, word) in words.into_iter().filter_map(Node::content).enumerate() {
            if index > 0 {
                out.push_str(" ", &origin);
            }
            out.append(&word.slice(0..word.text.len()));
            any_word = Some(word);
        }
        out.push_str("\n", &origin);
    }
    let document = any_word?.sibling(&out.finish()).into();
    let place = ScriptPlace::Commands("runcmd");
    Some(Script::new(ScriptLanguage::Cmd, document, place))
}

fn written_script(file: &Node, path_key: &str) -> Option<Script> {
    let path = file.get(path_key)?;
    let language = ScriptLanguage::of_windows_file(path.text()?)?;
    let content = super::written_files::decoded_content(file)?;
    let shown = path.known_text().filter(|_| !path.is_secret());
    let place = ScriptPlace::File(shown.map(crate::wording::excerpt));
    Some(Script::new(language, content, place))
}

fn passed_to_powershell(script: &Script) -> Vec<Script> {
    let mut scripts = cmd::powershell_arguments(script);
    for encoded in encoded_commands(script) {
        if let Some(document) = encoded.script(&script.document) {
            let place = ScriptPlace::EncodedCommand;
            let inner = Script::new(ScriptLanguage::PowerShell, document.into(), place);
            scripts.push(inner.run_by(encoded.host));
        }
    }
    scripts
}

pub fn encoded_commands(script: &Script) -> Vec<EncodedCommand> {
    match script.language {
        ScriptLanguage::Cmd => cmd::encoded_commands(script),
        _ => EncodedCommand::in_powershell(script),
    }
}
