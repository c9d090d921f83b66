//! The settings of a sink that takes an SSH public key.

use serde::Deserialize;

use super::Versions;
use super::settings::{SinkError, SinkSettings};

#[derive(Clone, Debug)]
pub struct KeySink {
    /// Empty if the platform's list is not known.
    pub key_types: Vec<KeyType>,
    /// The provider releases that accept an ED25519 key.
    pub ed25519_in: Option<Versions>,
    pub min_rsa_bits: u64,
    /// What is accepted besides the OpenSSH form.
    pub key_forms: Vec<KeyForm>,
    /// The key's type must be the first word, with no options or comment before it.
    pub refuses_options: bool,
    /// The value is lines of `user:key`.
    pub user_prefix: bool,
    /// The argument of the same block that says whose key this is.
    pub user_attribute: Option<String>,
}

impl KeySink {
    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            key_types: settings.take("key_types")?,
            ed25519_in: settings.take("ed25519_in")?,
            min_rsa_bits: settings.take("min_rsa_bits")?,
            key_forms: settings.take("key_forms")?,
            refuses_options: settings.take("refuses_key_options")?,
            user_prefix: settings.take("user_prefix")?,
            user_attribute: settings.take("user_attribute")?,
        })
    }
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
