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
    /// The YAML of EC2Launch 2.
    Ec2LaunchTasks,
    Ignition,
    /// The YAML that is transpiled into Ignition's JSON.
    Butane,
    Bottlerocket,
    /// The NodeConfig of Amazon Linux 2023, as the whole payload or in a MIME part of its own type.
    NodeConfig,
    /// A MIME part of a type that is meant for some other program.
    Foreign,
    Empty,
    /// A hole stands where the format would show.
    Hidden,
    Undeclared,
}

/// cloud-init ignores case and leading white space, and takes the longest header that matches.
const HEADERS: [(&str, Format); 16] = [
    ("#cloud-config-archive", Format::OtherCloudInit),
    ("#cloud-config-jsonp", Format::OtherCloudInit),
    ("#cloud-config", Format::CloudConfig),
    ("#!", Format::Script),
    ("## template: jinja", Format::OtherCloudInit),
    ("#include", Format::OtherCloudInit),
    ("#cloud-boothook", Format::OtherCloudInit),
    ("#part-handler", Format::OtherCloudInit),
    ("<powershell>", Format::Windows),
    ("<script>", Format::Windows),
    ("<persist>", Format::Windows),
    ("<powershellarguments>", Format::Windows),
    ("<runaslocalsystem>", Format::Windows),
    ("<detach>", Format::Windows),
    ("#ps1", Format::Windows),
    ("rem cmd", Format::Windows),
];

impl Format {
    pub fn is_yaml(self) -> bool {
        matches!(
            self,
            Self::CloudConfig | Self::Ec2LaunchTasks | Self::Butane | Self::NodeConfig
        )
    }

    pub fn is_toml(self) -> bool {
        self == Self::Bottlerocket
    }

    pub fn of(text: &str) -> Self {
        const LONGEST_HEADER: usize = 32;
        let start = text.trim_start();
        if start.is_empty() {
            return Self::Empty;
        }
        let head = start[..start.floor_char_boundary(LONGEST_HEADER)].to_ascii_lowercase();
        if let Some((_, format)) = HEADERS.iter().find(|(header, _)| head.starts_with(header)) {
            return *format;
        }
        if let Some((known, _)) = head.split_once(is_hole)
            && HEADERS.iter().any(|(header, _)| header.starts_with(known))
        {
            return Self::Hidden;
        }
        if mime::is_archive(text) {
            return Self::Mime;
        }
        if start.starts_with('{') && start.contains("\"ignition\"") {
            return Self::Ignition;
        }
        let mut lines = start.lines().map(str::trim_start);
        let statement = lines
            .find(|line| !line.is_empty() && !line.starts_with('#'))
            .unwrap_or_default();
        if ["[settings", "[[settings", "settings."]
            .iter()
            .any(|key| statement.starts_with(key))
        {
            return Self::Bottlerocket;
        }
        Self::Undeclared
    }

    /// The format of a whole payload, which may also be YAML that its keys give away.
    pub fn of_whole(text: &str) -> Self {
        let format = Self::of(text);
        if format != Self::Undeclared {
            return format;
        }
        let lines = text
            .lines()
            .map(|line| line.trim_start_matches([' ', '\u{feff}']));
        let statements = lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let starts_as_yaml = statements.clone().next().is_some_and(|line| {
            let word = line.split_whitespace().next().unwrap_or_default();
            word == "---" || word.ends_with(':')
        });
        if !starts_as_yaml {
            return format;
        }
        let value_of = |key: &str| {
            statements.clone().find_map(|line| {
                let (own, value) = line.trim_start_matches("- ").split_once(':')?;
                (own.trim_matches('"') == key).then(|| value.trim().trim_matches(['"', '\'']))
            })
        };
        let variant = value_of("variant").unwrap_or_default();
        if ["fcos", "flatcar", "openshift", "r4e", "fiot"].contains(&variant) {
            Self::Butane
        } else if value_of("apiVersion").is_some_and(|version| version.starts_with("node.eks.aws/"))
        {
            Self::NodeConfig
        } else if value_of("tasks") == Some("") && value_of("task").is_some() {
            Self::Ec2LaunchTasks
        } else {
            format
        }
    }

    pub fn is_declared(self) -> bool {
        !matches!(self, Self::Empty | Self::Hidden | Self::Undeclared)
    }

    pub fn is_for_cloud_init(self) -> bool {
        matches!(
            self,
            Self::CloudConfig | Self::Script | Self::Mime | Self::OtherCloudInit
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CloudConfig => "cloud-config",
            Self::Script => "a script",
            Self::Mime => "a MIME archive",
            Self::Windows => "a Windows script",
            Self::Ec2LaunchTasks => "tasks for EC2Launch",
            Self::Butane => "Butane",
            Self::Ignition => "Ignition JSON",
            Self::Bottlerocket => "Bottlerocket TOML",
            Self::NodeConfig => "a NodeConfig",
            _ => "plain text",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::testing::document;

    #[test]
    fn the_first_bytes_give_the_format() {
        let cases = [
            ("\n #Cloud-Config\n", Format::CloudConfig),
            ("#cloud-config-archive\n", Format::OtherCloudInit),
            ("#!/bin/@", Format::Script),
            ("#cloud-@", Format::Hidden),
            ("echo @", Format::Undeclared),
            (
                "Content-Type: multipart/mixed; boundary=B\n\n",
                Format::Mime,
            ),
            ("{\"ignition\": {}}", Format::Ignition),
            ("# note\n[settings.kubernetes]", Format::Bottlerocket),
            (" \n", Format::Empty),
        ];
        for (text, format) in cases {
            assert_eq!(Format::of(&document(text).text), format, "{text:?}");
        }
    }
}
