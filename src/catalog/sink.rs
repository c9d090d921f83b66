//! One entry of the catalogue. `docs/configuration.md` describes each setting for users.

use std::sync::LazyLock;

use serde::Deserialize;

use super::settings::{SinkError, SinkSettings};
use super::{
    CertificateSink, DocumentSink, KeySink, Knowledge, PayloadSink, Placement, SettingSink,
    Versions,
};

#[derive(Clone, Debug)]
pub struct Sink {
    pub name: String,
    pub platform: Option<String>,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "only the generated page of sinks shows it")
    )]
    pub source: String,
    pub at: Placement,
    pub encoding: Encoding,
    pub limit: Option<SizeLimit>,
    pub refuses: Refusals,
    pub kind: SinkKind,
    pub knowledge: Knowledge,
}

/// What a sink takes, with the settings that only such a sink has.
#[derive(Clone, Debug)]
pub enum SinkKind {
    Payload(PayloadSink),
    SshKey(KeySink),
    Certificate(CertificateSink),
    Document(DocumentSink),
    /// A map whose entries share one limit, also with these other attributes of the block.
    Total {
        shares_limit_with: Vec<String>,
    },
    /// The names of key pairs, which the provider looks for in the machine's user data.
    KeyPairNames,
    Setting(SettingSink),
}

/// How `kind` is written.
#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum KindName {
    #[default]
    Payload,
    SshKey,
    Certificate,
    Document,
    Total,
    HarvesterKeys,
    Setting,
}

/// What a platform refuses in a value of any kind.
#[derive(Clone, Debug)]
pub struct Refusals {
    pub final_newline: bool,
    pub empty: bool,
    /// What to do about an empty value, where null is no answer.
    pub instead_of_empty: Option<String>,
    /// The keys of a map that the platform keeps for itself.
    pub keys: Vec<String>,
    /// What to do in place of setting one of them.
    pub instead_of_keys: Option<String>,
    /// The provider releases that send an empty string for a value that is not set.
    pub unset_in: Option<Versions>,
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

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SizeLimit {
    pub max: u64,
    /// A lower figure that another source gives.
    pub warn_above: Option<u64>,
    #[serde(default)]
    pub unit: SizeUnit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizeUnit {
    /// Bytes of the string as it is written.
    #[default]
    Written,
    /// Bytes that the guest receives.
    Decoded,
    /// Characters of base64, whether the author or the provider encodes it.
    Base64,
    /// Characters as written. This unit and the later ones are for documents.
    Characters,
    /// Characters other than whitespace, with each of JSON's escapes as one.
    NonBlank,
    /// Characters of JSON without the whitespace between its tokens, with each escape as one.
    Compact,
    /// The same in bytes.
    CompactBytes,
    /// Characters of the longest string in a TXT record.
    TxtString,
}

impl Sink {
    pub(super) fn read(name: &str, mut settings: SinkSettings) -> Result<Self, SinkError> {
        let sink = Self {
            name: name.to_owned(),
            platform: settings.take("platform")?,
            source: settings.take("source")?,
            at: Placement::read(&mut settings)?,
            encoding: settings.take("encoding")?,
            limit: settings.take("limit")?,
            refuses: Refusals {
                final_newline: settings.take("refuses_final_newline")?,
                empty: settings.take("refuses_empty")?,
                instead_of_empty: settings.take("instead_of_empty")?,
                keys: settings.take("reserved_keys")?,
                instead_of_keys: settings.take("instead_of_reserved_keys")?,
                unset_in: settings.take("sends_empty_in")?,
            },
            kind: SinkKind::read(&mut settings)?,
            knowledge: Knowledge::Platform,
        };
        settings.finish()?;
        if sink.at.is_nowhere() {
            return Err(SinkError::of_block(
                "a sink needs `attributes`, and one of `resources`, `providers`, `modules` and `kinds`",
            ));
        }
        let is_for_documents = |limit: SizeLimit| {
            !matches!(
                limit.unit,
                SizeUnit::Written | SizeUnit::Decoded | SizeUnit::Base64
            )
        };
        if sink.limit.is_some_and(is_for_documents) && sink.as_document().is_none() {
            return Err(SinkError::of_block(
                "only a sink with kind = \"document\" takes a limit in that unit",
            ));
        }
        Ok(sink)
    }

    /// The sink of the obstacles that a model finds, which are in no particular attribute.
    pub fn of_obstacles() -> &'static Self {
        static SINK: LazyLock<Sink> = LazyLock::new(|| {
            let settings = "kind = \"setting\"\nmodules = [\"any\"]\nattributes = [\"any\"]";
            let settings = crate::tables::built_in(settings);
            Sink::read("obstacle", SinkSettings::new(settings)).expect("these settings are valid")
        });
        &SINK
    }

    pub fn is_setting(&self) -> bool {
        matches!(self.kind, SinkKind::Setting(_))
    }

    pub fn platform(&self) -> &str {
        self.platform.as_deref().unwrap_or("the platform")
    }

    pub fn as_payload(&self) -> Option<&PayloadSink> {
        match &self.kind {
            SinkKind::Payload(payload) => Some(payload),
            _ => None,
        }
    }

    pub fn as_document(&self) -> Option<&DocumentSink> {
        match &self.kind {
            SinkKind::Document(document) => Some(document),
            _ => None,
        }
    }

    pub fn is_total(&self) -> bool {
        matches!(self.kind, SinkKind::Total { .. })
    }

    pub fn depends_on_provider_release(&self) -> bool {
        let kind_depends = match &self.kind {
            SinkKind::Payload(payload) => {
                payload.appends_keys || payload.base64_discouraged_in.is_some()
            }
            SinkKind::SshKey(key) => key.ed25519_in.is_some(),
            SinkKind::KeyPairNames => true,
            SinkKind::Certificate(_)
            | SinkKind::Document(_)
            | SinkKind::Total { .. }
            | SinkKind::Setting(_) => false,
        };
        kind_depends || self.refuses.unset_in.is_some()
    }
}

impl SinkKind {
    /// The settings of the other kinds are read too, and dropped: `like` may copy them from a sink
    /// of another kind.
    fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        let payload = PayloadSink::read(settings)?;
        let key = KeySink::read(settings)?;
        let certificate = CertificateSink::read(settings)?;
        let setting = SettingSink::read(settings)?;
        let document = DocumentSink::read(settings)?;
        let shares_limit_with = settings.take("shares_limit_with")?;
        Ok(match settings.take("kind")? {
            KindName::Payload => Self::Payload(payload),
            KindName::SshKey => Self::SshKey(key),
            KindName::Certificate => Self::Certificate(certificate),
            KindName::Document => Self::Document(document),
            KindName::Total => Self::Total { shares_limit_with },
            KindName::Setting => Self::Setting(setting),
            KindName::HarvesterKeys => Self::KeyPairNames,
        })
    }
}

impl SizeLimit {
    pub fn lowest(self) -> u64 {
        self.warn_above.unwrap_or(self.max)
    }
}
