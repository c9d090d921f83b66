//! One entry of the catalogue. `docs/configuration.md` describes each setting for users.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::Deserialize;

use super::AttributePath;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sink {
    #[serde(skip)]
    pub name: String,
    pub resources: Vec<String>,
    pub providers: Vec<String>,
    /// Sources of modules that are not downloaded, whose inputs are then sinks themselves.
    pub modules: Vec<String>,
    pub versions: Option<Versions>,
    /// With `kinds`: Kubernetes objects, whose attributes refer to a Secret.
    pub api_groups: Vec<String>,
    pub kinds: Vec<String>,
    pub attributes: Vec<AttributePath>,
    /// Arguments of the same block that must have one of these values.
    pub only_if: BTreeMap<String, Vec<String>>,
    /// The attribute is a payload only where a consumer refers to its resource.
    pub needs_consumer: bool,
    /// The attribute holds JSON, and the payload is the string under this key.
    pub json_key: Option<String>,

    pub kind: Kind,
    pub platform: Option<String>,
    pub source: String,
    pub limit: Option<SizeLimit>,
    /// For a total: other attributes of the block that count towards it.
    pub shares_limit_with: Vec<String>,
    pub reserved_keys: Vec<String>,

    pub encoding: Encoding,
    pub guest: Guest,
    /// The platform delivers any bytes, so a guest that unpacks gzip can be given it.
    pub gzip: bool,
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
    /// The provider appends the resource's SSH keys.
    pub appends_keys: bool,

    /// Empty if the platform's list is not known.
    pub key_types: Vec<KeyType>,
    pub ed25519_in: Option<Versions>,
    pub min_rsa_bits: u64,
    /// What is accepted besides the OpenSSH form.
    pub key_forms: Vec<KeyForm>,
    /// The value is lines of `user:key`.
    pub user_prefix: bool,
    /// The argument of the same block that says whose key this is.
    pub user_attribute: Option<String>,
    pub refuses_final_newline: bool,

    pub certificate_form: CertificateForm,
    pub max_certificates: Option<usize>,
    pub refuses_crlf: bool,
    /// The provider releases that send an empty string for a value that is not set.
    pub sends_empty_in: Option<Versions>,
}

impl Sink {
    pub fn platform(&self) -> &str {
        self.platform.as_deref().unwrap_or("the platform")
    }

    /// A source that is a URL matches whatever revision it asks for.
    pub fn is_input_of(&self, source: &str) -> bool {
        self.modules.iter().any(|module| {
            [Some(source), source.split('?').next()]
                .into_iter()
                .flatten()
                .any(|source| module.eq_ignore_ascii_case(source))
        })
    }

    pub fn depends_on_provider_release(&self) -> bool {
        let is_harvester = self.appends_keys || self.kind == Kind::HarvesterKeys;
        is_harvester
            || [&self.base64_discouraged_in, &self.ed25519_in, &self.sends_empty_in].iter().any(|range| range.is_some())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Payload,
    SshKey,
    Certificate,
    /// A map whose entries share one limit.
    Total,
    /// The list of key pairs that Harvester looks for in the user data.
    HarvesterKeys,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// The guest receives the string as it is written.
    #[default]
    Text,
    Base64,
    /// What decodes as base64 is taken for it, and anything else for text.
    Auto,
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

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SizeLimit {
    pub max: u64,
    /// A lower figure that another source gives.
    pub warn_above: Option<u64>,
    #[serde(default)]
    pub unit: Unit,
}

impl SizeLimit {
    pub fn lowest(self) -> u64 {
        self.warn_above.unwrap_or(self.max)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Bytes of the string as it is written.
    #[default]
    Written,
    /// Bytes that the guest receives.
    Decoded,
    /// Characters of base64, whether the author or the provider encodes it.
    Base64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyType {
    Rsa,
    Ed25519,
    Ecdsa,
    Dsa,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyForm {
    Pem,
    Rfc4716,
    /// Base64 of DER, with no PEM lines around it.
    Der,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CertificateForm {
    #[default]
    Pem,
    Base64Pem,
    /// A private key in PEM.
    PemKey,
    /// Base64 of a bundle in any format, such as PKCS #12.
    Base64,
}

/// A range of releases, such as `>=2.89.0, <3.13.0`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Versions(pub VersionReq);

impl Versions {
    pub fn contain(&self, version: &Version) -> bool {
        self.0.matches(version)
    }
}

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|error| format!("{text:?} is not a range such as \">=1.2.0, <2.0.0\": {error}"))
    }
}

/// A resource that refers to another, and so decides what that one's payload must be.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Consumer {
    pub resources: Vec<String>,
    pub references: Vec<AttributePath>,
    /// The types that it refers to, by `id` or by `name`.
    pub of: Vec<String>,
    pub role: Role,
    /// The argument that names the kind of image.
    pub image_type: Option<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the page that a test generates shows it"))]
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    EksNodeGroup,
    Batch,
    Machine,
}
