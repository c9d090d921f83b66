//! A payload is evidently meant for cloud-init, but its first bytes do not say so, and it is
//! ignored.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::is_hole;
use crate::payload::cloud_config::looks_like_cloud_config;
use crate::payload::{BootPayload, Format, Part};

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

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for part in payload.cloud_init_parts() {
        let relies_on_first_line = part
            .envelope
            .as_ref()
            .is_none_or(|envelope| !envelope.is_typed);
        if relies_on_first_line {
            found.extend(diagnose(context, part));
        }
    }
    found
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let text = document.text.as_str();
    let unmarked = text.trim_start_matches('\u{feff}');
    let start = text.len() - unmarked.trim_start().len();
    let (problem, remedy) = match part.format {
        Format::Script if start > 0 => (
            "has white space before #!, so the script cannot be executed",
            "Make #! the first two bytes; in a heredoc, use <<- and indent every line",
        ),
        Format::Undeclared => undeclared(part, unmarked, start)?,
        _ => return None,
    };
    let name = if part.envelope.is_some() {
        format!("a part of {}", context.name)
    } else {
        context.name.to_owned()
    };
    Some(
        Diagnosis::new(format!("{name} {problem}"), remedy)
            .in_document(document, document.rest_of_line(start)),
    )
}

fn undeclared(part: &Part, unmarked: &str, start: usize) -> Option<(&'static str, &'static str)> {
    let is_for_cloud_init = |format| {
        matches!(
            format,
            Format::CloudConfig | Format::Script | Format::Mime | Format::OtherCloudInit
        )
    };
    if is_for_cloud_init(Format::of(unmarked)) {
        return Some((
            "starts with a byte order mark (BOM), so cloud-init ignores it",
            "Save the file as UTF-8 without a BOM",
        ));
    }
    if start > 0 && Format::of(unmarked.trim_start()) == Format::Mime {
        return Some((
            "has white space before its MIME headers, so cloud-init ignores it",
            "Make Content-Type the first bytes; in a heredoc, use <<-",
        ));
    }
    let lines: Vec<&str> = unmarked
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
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
