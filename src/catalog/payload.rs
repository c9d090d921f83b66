//! The settings of a sink that takes a boot payload.

use serde::Deserialize;

use super::settings::{SinkError, SinkSettings};
use super::{AttributePath, Versions};

#[derive(Clone, Debug)]
pub struct PayloadSink {
    pub guest: Guest,
    pub windows_agent: WindowsAgent,
    /// The whole value is such a script, with no tags or marker.
    pub windows_script: Option<WindowsScript>,
    /// The whole value is a command line for this shell, such as `sh`.
    pub shell: Option<String>,
    /// Nothing says that it is run at all, or with no arguments and nobody there.
    pub may_be_for_people: bool,
    /// The guest reads this attribute only if none of these is set.
    pub displaced_by: Vec<AttributePath>,
    /// The platform delivers any bytes, so a guest that unpacks gzip can be given it.
    pub takes_gzip: bool,
    pub leftover_base64: Leftover,
    pub wrapped_base64: Wrapping,
    /// The entry of the same map that tells the guest how this one is encoded.
    pub encoding_key: Option<EncodingKey>,
    /// Where base64 belongs, if not here.
    pub base64_attribute: Option<String>,
    /// The provider releases that warn about base64 here.
    pub base64_discouraged_in: Option<Versions>,
    /// The argument that names a custom image, which changes what a consumer expects.
    pub image_attribute: Option<String>,
    /// The machine's metadata or the cloud's API gives the payload out.
    pub is_readable: bool,
    /// The one among the sink's attributes that is not given out.
    pub protected_attribute: Option<String>,
    /// It is cloud-init's network configuration.
    pub is_network_config: bool,
    /// The provider appends the resource's SSH keys.
    pub appends_keys: bool,
}

impl PayloadSink {
    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            guest: settings.take("guest")?,
            windows_agent: settings.take("windows_agent")?,
            windows_script: settings.take("windows_script")?,
            shell: settings.take("shell")?,
            may_be_for_people: false,
            displaced_by: settings.take("displaced_by")?,
            takes_gzip: settings.take("gzip")?,
            leftover_base64: settings.take("leftover_base64")?,
            wrapped_base64: settings.take("wrapped_base64")?,
            encoding_key: settings.take("encoding_key")?,
            base64_attribute: settings.take("base64_attribute")?,
            base64_discouraged_in: settings.take("base64_discouraged_in")?,
            image_attribute: settings.take("image_attribute")?,
            is_readable: settings.take("readable")?,
            protected_attribute: settings.take("protected_attribute")?,
            is_network_config: settings.take("network_config")?,
            appends_keys: settings.take("appends_keys")?,
        })
    }
}

/// What reads the payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guest {
    /// Usually cloud-init, but any agent is possible.
    #[default]
    CloudInit,
    Windows,
    /// It is run as a script, whatever its first line.
    Script,
    /// As `Script`, by a runner that is known to keep carriage returns.
    RawScript,
    /// It becomes part of a payload that a module builds.
    Fragment,
    /// Only its size and encoding are known to matter.
    Data,
}

/// What reads the payload if the machine runs Windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowsAgent {
    /// The platform's own, such as EC2Launch, which does not unpack gzip.
    #[default]
    Native,
    /// Cloudbase-Init, which unpacks gzip before it looks for a header.
    Cloudbase,
    /// Nothing runs it. It is there for the user's own programs.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowsScript {
    /// For Windows PowerShell, which is given it as a file.
    Powershell,
    /// What runs it is not known.
    AnyPowershell,
    Batch,
    /// One line for `cmd.exe /c`.
    CommandLine,
}

/// What the guest does with a base64 layer that reaches it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leftover {
    /// There is no source, so nothing is reported.
    #[default]
    Unknown,
    Kept,
    Removed,
    /// cloud-init removes it from 23.3 on.
    RemovedRecently,
}

/// What the platform does with base64 that holds line breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrapping {
    #[default]
    Accepted,
    Doubtful,
    Refused,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EncodingKey {
    pub name: String,
    /// The values that make the guest decode base64, the usual one first.
    pub base64: Vec<String>,
    /// The values that make it unpack gzip too.
    #[serde(default)]
    pub gzip: Vec<String>,
}
