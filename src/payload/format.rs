//! What a payload's first bytes say that it is.

use super::mime;
use crate::document::is_hole;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    CloudConfig,
    /// It starts with `#!`, perhaps after white space.
    Script,
    Mime,
    /// Something else that cloud-init knows: Jinja, `#include`, a boothook, an archive.
    OtherCloudInit,
    Windows,
    Ignition,
    Bottlerocket,
    /// The NodeConfig of Amazon Linux 2023, in a MIME part of its own type.
    NodeConfig,
    /// A MIME part of a type that is meant for some other program.
    Foreign,
    Empty,
    /// A hole stands where the format would show.
    Hidden,
    Undeclared,
}

/// cloud-init ignores case and leading white space, and takes the longest header that matches.
const HEADERS: [(&str, Format); 13] = [
    ("#cloud-config-archive", Format::OtherCloudInit),
    ("#cloud-config-jsonp", Format::OtherCloudInit),
    ("#cloud-config", Format::CloudConfig),
    ("#!", Format::Script),
    ("## template:", Format::OtherCloudInit),
    ("#include", Format::OtherCloudInit),
    ("#cloud-boothook", Format::OtherCloudInit),
    ("#part-handler", Format::OtherCloudInit),
    ("<powershell>", Format::Windows),
    ("<script>", Format::Windows),
    ("<persist>", Format::Windows),
    ("#ps1", Format::Windows),
    ("rem cmd", Format::Windows),
];

impl Format {
    pub fn of(text: &str) -> Self {
        let start = text.trim_start();
        let head = start[..start.floor_char_boundary(32)].to_ascii_lowercase();
        let known_head = head.split(is_hole).next().unwrap_or_default();
        let first_statement =
            || start.lines().map(str::trim_start).find(|line| !line.is_empty() && !line.starts_with('#'));
        match HEADERS.iter().find(|(header, _)| head.starts_with(header)) {
            Some((_, format)) => *format,
            None if start.is_empty() => Self::Empty,
            None if known_head.len() < head.len()
                && HEADERS.iter().any(|(header, _)| header.starts_with(known_head)) =>
            {
                Self::Hidden
            }
            None if mime::is_archive(text) => Self::Mime,
            None if start.starts_with('{') && start.contains("\"ignition\"") => Self::Ignition,
            None if first_statement().is_some_and(|line| {
                ["[settings", "[[settings", "settings."].iter().any(|key| line.starts_with(key))
            }) =>
            {
                Self::Bottlerocket
            }
            None => Self::Undeclared,
        }
    }

    pub fn is_declared(self) -> bool {
        !matches!(self, Self::Empty | Self::Hidden | Self::Undeclared)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CloudConfig => "cloud-config",
            Self::Script => "a script",
            Self::Mime => "a MIME archive",
            Self::Windows => "a Windows script",
            Self::Ignition => "Ignition JSON",
            Self::Bottlerocket => "Bottlerocket TOML",
            Self::NodeConfig => "a NodeConfig",
            _ => "plain text",
        }
    }
}
