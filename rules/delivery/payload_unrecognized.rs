use crate::check::{Diagnosis, RuleContext};
use crate::document::is_hole;
use crate::payload::cloud_config::looks_like_cloud_config;
use crate::payload::{Format, Part};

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

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let relies_on_first_line = |part: &&Part| part.envelope.as_ref().is_none_or(|envelope| !envelope.is_typed);
    context.cloud_init_parts().iter().filter(relies_on_first_line).filter_map(|part| diagnose(context, part)).collect()
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let (document, text) = (&part.document, part.document.text.as_str());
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
    let name = if part.envelope.is_some() { format!("a part of {}", context.name) } else { context.name.to_owned() };
    Some(Diagnosis::new(format!("{name} {problem}"), remedy).in_document(document, document.rest_of_line(start)))
}

fn undeclared(part: &Part, unmarked: &str, start: usize) -> Option<(&'static str, &'static str)> {
    let is_for_cloud_init =
        |format| matches!(format, Format::CloudConfig | Format::Script | Format::Mime | Format::OtherCloudInit);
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
    let lines = || unmarked.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut preamble = lines().take_while(|line| line.starts_with('#') || *line == "---");
    let first = lines().next()?;
    let squeezed = first.to_lowercase().replace([' ', '_', '-', '#'], "");
    if part.as_yaml().root().is_some_and(looks_like_cloud_config)
        || first.starts_with('#') && squeezed == "cloudconfig"
        || preamble.any(|line| line == "#cloud-config")
    {
        return Some((
            "is cloud-config, but does not start with #cloud-config, so cloud-init ignores it",
            "Make #cloud-config its first line",
        ));
    }
    let has_stray_shebang = lines().take_while(|line| line.starts_with('#')).any(|line| line.starts_with("#!/"))
        || ["/bin/bash", "/bin/sh", "/usr/bin/envbash"].contains(&first.replace(['#', '!', ' '], "").as_str());
    let statement = lines().find(|line| !line.starts_with('#')).unwrap_or_default();
    let is_data = statement.starts_with(['<', '[', '{', '-', '"'])
        || statement.starts_with(is_hole)
        || statement.split(' ').next().is_some_and(|word| word.ends_with(':'));
    let has_commands = !is_data
        && lines().any(|line| {
            LINUX_COMMANDS.iter().any(|command| line.starts_with(command))
                || line.starts_with("echo ") && line.contains("> /etc/")
        });
    (has_stray_shebang || has_commands).then_some((
        "is a shell script, but does not start with #!, so cloud-init does not run it",
        "Make #!/bin/bash its first line",
    ))
}
