//! One family of images, as `rules/data/images/families.hcl` or the configuration describes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::words;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Family {
    /// Such as `amazon_linux_2`.
    #[serde(skip)]
    pub name: String,
    /// Such as `Amazon Linux 2`.
    pub title: String,
    pub(super) words: Vec<String>,
    /// The families that give way to this one where a name has the words of both.
    pub(super) outranks: Vec<String>,
    /// It gives way to every other family of its operating system.
    pub(super) is_generic: bool,
    /// The only platform on which its words mean this family.
    pub(super) platform: Option<String>,
    pub system: System,
    /// `None` if its images differ, or if the platform decides.
    pub agent: Option<Agent>,
    /// The usual one first. `None` if they are not known, and empty if it has none.
    pub package_managers: Option<Vec<String>>,
    pub sh: Option<Sh>,
    pub(super) default_user: Option<String>,
    pub(super) default_user_on: BTreeMap<String, String>,
    /// Groups that it has, with no user of the same name.
    pub groups: Vec<String>,
    /// Its images ask EC2 to require metadata tokens.
    pub requires_tokens: bool,
    /// Only those ask for that whose name holds one of these.
    pub(super) releases_requiring_tokens: Vec<String>,
    /// An image whose name holds one of these words has a dash that lacks `pipefail`.
    releases_without_pipefail: Vec<String>,
    /// If any is given, only an image whose name holds one, exactly, has a dash that knows it.
    releases_with_pipefail: Vec<String>,
    /// Its `ecs.service` is ordered after cloud-init's last stage.
    pub has_late_ecs_unit: bool,
    /// Its cloud-init runs a script that does not start with `#!`.
    pub runs_any_script: bool,
    /// Its cloud-init is older than 23.3.
    pub has_old_cloud_init: bool,
    /// Beside cloud-init, nodeadm reads its user data.
    pub has_nodeadm: bool,
    /// The major versions of Ignition's specification that it reads, the newest last.
    pub ignition_specifications: Vec<u64>,
    pub source: String,
}

impl Family {
    /// Whether the names of an image show a release whose dash lacks `pipefail`.
    pub fn lacks_pipefail(&self, names: &[&str]) -> bool {
        if !self.releases_with_pipefail.is_empty() {
            let is_named = |release: &String| names.iter().any(|name| name.contains(release));
            return !self.releases_with_pipefail.iter().any(is_named);
        }
        let is_named = |release: &String| names.iter().any(|name| words::holds(name, release));
        self.releases_without_pipefail.iter().any(is_named)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    #[default]
    Linux,
    Windows,
}

impl System {
    pub fn title(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::Windows => "Windows",
        }
    }
}

/// The program that reads user data.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    CloudInit,
    #[serde(rename = "ec2launch")]
    Ec2Launch,
    Cloudbase,
    Ignition,
    /// What is not for Ignition goes to coreos-cloudinit, which runs scripts and has a cloud-config
    /// of its own.
    IgnitionOrCoreosCloudinit,
    Bottlerocket,
    Talos,
    TinyCloud,
    /// Nothing reads it.
    None,
}

impl Agent {
    pub fn title(self) -> &'static str {
        match self {
            Self::CloudInit => "cloud-init",
            Self::Ec2Launch => "EC2Launch",
            Self::Cloudbase => "Cloudbase-Init",
            Self::Ignition => "Ignition",
            Self::IgnitionOrCoreosCloudinit => "Ignition or coreos-cloudinit",
            Self::Bottlerocket => "early-boot-config",
            Self::Talos => "machined",
            Self::TinyCloud => "Tiny Cloud",
            Self::None => "no agent for user data",
        }
    }
}

/// What `/bin/sh` is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sh {
    Bash,
    Dash,
    /// BusyBox's, which has some of bash's syntax.
    Ash,
}

impl Sh {
    pub fn title(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Dash => "dash",
            Self::Ash => "ash",
        }
    }
}
