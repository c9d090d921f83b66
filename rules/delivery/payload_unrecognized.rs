//! A payload is evidently meant for cloud-init, but its first bytes do not say so, and it is
//! ignored.

use crate::agents;
use crate::catalog::Guest;
use crate::catalog::WindowsScript;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::is_hole;
use crate::finding::{Fix, Severity};
use crate::payload::cloud_config::looks_like_cloud_config;
use crate::payload::{BootPayload, Format, Part};
use crate::script;
use crate::value::Step;

/// Commands that start a line in Linux scripts, and in nothing else that is given as user data.
const LINUX_COMMANDS: [&str; 16] = [
    "sudo ",
    "apt-get ",
    "apt update",
    "apt install",
    "yum ",
    "dnf ",
    "zypper ",
    "apk add",
    "systemctl ",
    "chmod ",
    "chown ",
    "mkdir -p ",
    "set -e",
    "amazon-linux-extras ",
    "hostnamectl ",
    "/etc/eks/bootstrap.sh",
];

const FILE_ENDINGS: [&str; 13] = [
    ".sh", ".bash", ".ps1", ".yaml", ".yml", ".cfg", ".conf", ".txt", ".tpl", ".tmpl", ".tftpl",
    ".ign", ".toml",
];

pub const CHECKS: &[Check] = &[
    Check::Payload(file_path),
    Check::Payload(check),
    Check::Payload(agents::unrecognized),
];

/// How the usual expressions over cloud-init's instance data start.
const INSTANCE_DATA: [&str; 4] = ["{{ v1.", "{{v1.", "{{ ds.meta_data", "{{ds.meta_data"];

/// The payload is the name of a file, where its content was meant.
fn file_path(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let is_command = payload.sink.windows_script == Some(WindowsScript::CommandLine)
        || payload.sink.shell.is_some();
    let (Some(content), false) = (&payload.content, payload.is_only_stored() || is_command) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for part in content.parts() {
        let document = &part.document;
        let path = document.text.trim();
        let is_from_module = document
            .piece_at(0)
            .is_some_and(|piece| piece.origin.has(Step::ModulePath));
        // A script may well be one command, which runs a file of the image.
        let may_be_on_machine =
            path.starts_with(['/', '\\']) || path.starts_with(is_hole) || path.contains([':', '=']);
        let is_path = !path.contains(char::is_whitespace)
            && !path.starts_with('#')
            && FILE_ENDINGS.iter().any(|ending| path.ends_with(ending));
        // An extension downloads files, and its command may name one of them.
        let is_user_data = matches!(payload.sink.guest, Guest::CloudInit | Guest::RawScript)
            && context.sink.at.json_key.is_none();
        if is_path && (is_from_module || is_user_data && !may_be_on_machine) {
            let what = if part.envelope.is_some() {
                "a part of "
            } else {
                ""
            };
            let fact = format!(
                "{what}{} is a file's path, so the machine gets that name and not the file",
                context.name
            );
            let diagnosis = Diagnosis::new(fact, "Read the file with file() or templatefile()");
            found.push(diagnosis.in_document(document, 0..document.text.len()));
        }
    }
    found
}

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for part in payload.cloud_init_parts() {
        let fault = match part.content_type() {
            None => diagnose(context, part),
            Some(_) => typed_script(context, payload, part),
        };
        found.extend(fault.or_else(|| unrendered_jinja(context, part)));
    }
    found
}

/// A part's type selects its handler, and the file is still executed as it is
/// (handlers/shell_script.py).
fn typed_script(context: &RuleContext, payload: &BootPayload, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let body = document.text.trim_start_matches('\u{feff}').trim_start();
    let is_evident =
        !body.is_empty() && Format::of(body) != Format::Hidden && part.encoded_text().is_none();
    if part.format != Format::Script || document.text.starts_with("#!") || !is_evident {
        return None;
    }
    let start = document.text.len() - body.len();
    let (problem, remedy) = if !body.starts_with("#!") {
        ("does not start with #!", "Make #!/bin/bash its first line")
    } else if document.text.starts_with('\u{feff}') {
        (
            "has a byte order mark (BOM) before #!",
            "Save the file as UTF-8 without a BOM",
        )
    } else {
        (
            "has white space before #!",
            "Make #! the first two bytes; in a heredoc, use <<- and indent every line",
        )
    };
    let machine = context.machine();
    let (outcome, severity) = match machine.family() {
        Some(family) if family.runs_any_script => (
            "which Amazon Linux 2 tolerates, and later images do not",
            Severity::Notice,
        ),
        // The service picks the image, and long picked that one.
        None if payload.receiver.is_service => (
            "so it runs only if the image is Amazon Linux 2",
            Severity::Notice,
        ),
        None if context.sink.platform() == "EC2" => (
            "so it cannot be executed, unless the image is Amazon Linux 2",
            Severity::Warning,
        ),
        _ => (
            "so it cannot be executed, whatever its content type",
            Severity::Warning,
        ),
    };
    let fact = format!("a script in {} {problem}, {outcome}", context.name);
    let diagnosis = Diagnosis::new(fact, remedy)
        .at_most(severity)
        .on_machine(machine);
    Some(diagnosis.in_document(document, document.rest_of_line(start)))
}

/// The part uses Jinja, and cloud-init does not render it.
fn unrendered_jinja(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let text = document.text.as_str();
    if part.is_rendered || !matches!(part.format, Format::CloudConfig | Format::Script) {
        return None;
    }
    let mut comments = text
        .lines()
        .take_while(|line| line.starts_with('#') || line.trim().is_empty());
    let has_header = comments.any(is_nearly_jinja_header);
    // A script may render a template of its own.
    let may_be_for_later = text.contains("jinja") || text.contains("cloud-init query");
    let tag = if has_header {
        text.find("{{").or(text.find("{%"))?
    } else if may_be_for_later {
        return None;
    } else {
        INSTANCE_DATA.iter().find_map(|start| text.find(start))?
    };
    let remedy = if part.content_type() == Some("text/cloud-config") {
        "Give the part the type text/jinja2, with `## template: jinja` and then #cloud-config as its first lines"
    } else {
        "Make `## template: jinja` its very first line"
    };
    let fact = format!(
        "{} uses Jinja, and cloud-init does not render it, so the braces stay as they are",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).in_document(document, document.rest_of_line(tag)))
}

fn is_nearly_jinja_header(line: &str) -> bool {
    let bare = line.to_lowercase().replace(['#', ' ', ':', '\r'], "");
    line.starts_with('#') && matches!(bare.as_str(), "templatejinja" | "templatejinja2")
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let text = document.text.as_str();
    let unmarked = text.trim_start_matches('\u{feff}');
    let start = text.len() - unmarked.trim_start().len();
    let name = if part.envelope.is_some() {
        format!("a part of {}", context.name)
    } else {
        context.name.to_owned()
    };
    let is_indented = text.starts_with(char::is_whitespace);
    let diagnosis = match Format::of(text.trim_start()) {
        _ if part.format == Format::Hidden => return None,
        Format::Script if is_indented && part.is_rendered => indented_script(context, &name, text),
        Format::Script if is_indented => {
            indented_script(context, &name, text).with_fix(space_fix(context, part, start))
        }
        // The type is found past white space, but the template's engine is not.
        Format::OtherCloudInit if is_indented && text[start..].starts_with("## template:") => {
            Diagnosis::new(
                format!(
                    "{name} has white space before `## template:`, so cloud-init does not render it"
                ),
                "Make that header the first bytes; in a heredoc, use <<- and indent every line",
            )
            .with_fix(space_fix(context, part, start))
        }
        Format::Mime if is_indented => Diagnosis::new(
            format!("{name} has white space before its MIME headers, so cloud-init ignores it"),
            "Make Content-Type the first bytes; in a heredoc, use <<- and indent every line",
        )
        .with_fix(space_fix(context, part, start)),
        _ if part.format == Format::Undeclared => {
            let (problem, remedy) = undeclared(part, unmarked)?;
            let remedy = if part.is_rendered {
                remedy.replace("its first line", "the line after the Jinja header")
            } else {
                remedy.to_owned()
            };
            Diagnosis::new(format!("{name} {problem}"), remedy)
        }
        _ => return None,
    };
    Some(diagnosis.in_document(document, document.rest_of_line(start)))
}

fn indented_script(context: &RuleContext, name: &str, text: &str) -> Diagnosis {
    let is_shell = script::is_shell(text);
    let (outcome, severity) = match context.machine().family() {
        Some(family) if is_shell && family.runs_any_script => (
            "which Amazon Linux 2 tolerates, and later images do not",
            Severity::Notice,
        ),
        None if is_shell && context.sink.platform() == "EC2" => (
            "so the script cannot be executed, unless the image is Amazon Linux 2",
            Severity::Error,
        ),
        _ => ("so the script cannot be executed", Severity::Error),
    };
    Diagnosis::new(
        format!("{name} has white space before #!, {outcome}"),
        "Make #! the first two bytes; in a heredoc, use <<- and indent every line",
    )
    .at_most(severity)
    .on_machine(context.machine())
}

/// `start` is where the text starts, after the white space.
fn space_fix(context: &RuleContext, part: &Part, start: usize) -> Option<Fix> {
    let document = &part.document;
    // In YAML and MIME, the later lines have to lose their indentation too.
    let first_line_is_enough =
        part.format == Format::Script || document.start_of_line(start).is_empty();
    let (title, edits) = match context.sources.dedent_heredoc(document, start) {
        Some(edits) => ("Start the heredoc with <<-", edits),
        None if first_line_is_enough => (
            "Remove the white space before the first line",
            context.sources.delete_start(document, start)?,
        ),
        None => return None,
    };
    Some(Fix {
        title,
        edits,
        changes_applied_value: true,
    })
}

fn undeclared(part: &Part, unmarked: &str) -> Option<(&'static str, &'static str)> {
    if Format::of(unmarked.trim_start()).is_for_cloud_init() {
        return Some((
            "starts with a byte order mark (BOM), so cloud-init ignores it",
            "Save the file as UTF-8 without a BOM",
        ));
    }
    let lines: Vec<&str> = unmarked
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    if lines
        .first()
        .is_some_and(|line| is_nearly_jinja_header(line))
    {
        return Some((
            "has a Jinja header that cloud-init does not recognise, so all of it is ignored",
            "Write exactly `## template: jinja`",
        ));
    }
    if has_misplaced_cloud_config_header(&lines)
        || part.as_yaml().root().is_some_and(looks_like_cloud_config)
    {
        return Some((
            "is cloud-config, but does not start with #cloud-config, so cloud-init ignores it",
            "Make #cloud-config its first line",
        ));
    }
    if has_misplaced_shebang(&lines) || has_linux_commands(&lines) {
        return Some((
            "is a shell script, but does not start with #!, so cloud-init does not run it",
            "Make #!/bin/bash its first line",
        ));
    }
    None
}

/// The header is misspelt, or comes after comments.
fn has_misplaced_cloud_config_header(lines: &[&str]) -> bool {
    let Some(first) = lines.first() else {
        return false;
    };
    let is_misspelt = first.starts_with('#')
        && first.to_lowercase().replace([' ', '_', '-', '#'], "") == "cloudconfig";
    let mut preamble = lines
        .iter()
        .take_while(|line| line.starts_with('#') || **line == "---");
    is_misspelt || preamble.any(|line| *line == "#cloud-config")
}

fn has_misplaced_shebang(lines: &[&str]) -> bool {
    let Some(first) = lines.first() else {
        return false;
    };
    let is_misspelt = ["/bin/bash", "/bin/sh", "/usr/bin/envbash"]
        .contains(&first.replace(['#', '!', ' '], "").as_str());
    let mut preamble = lines.iter().take_while(|line| line.starts_with('#'));
    is_misspelt || preamble.any(|line| line.starts_with("#!/"))
}

fn has_linux_commands(lines: &[&str]) -> bool {
    let Some(statement) = lines.iter().find(|line| !line.starts_with('#')) else {
        return false;
    };
    let starts_with_key = statement
        .split(' ')
        .next()
        .is_some_and(|word| word.ends_with(':'));
    let is_data = starts_with_key
        || statement.starts_with(['<', '[', '{', '-', '"'])
        || statement.starts_with(is_hole);
    let is_command = |line: &&str| {
        let writes_to_etc = line.starts_with("echo ") && line.contains("> /etc/");
        writes_to_etc
            || LINUX_COMMANDS
                .iter()
                .any(|command| line.starts_with(command))
    };
    !is_data && lines.iter().any(is_command)
}
