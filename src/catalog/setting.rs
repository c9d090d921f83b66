//! The settings of a sink that carries nothing itself, and decides whether a payload or a key is
//! delivered.

use serde::Deserialize;

use super::AttributePath;
use super::settings::{SinkError, SinkSettings};

#[derive(Clone, Debug)]
pub struct SettingSink {
    /// `None` where the obstacle is known already, as from the model of a module.
    pub requirement: Option<Requirement>,
    /// The other attributes that the requirement is about: in the same nested block, or else from
    /// the resource.
    pub beside: Vec<AttributePath>,
}

/// What a platform requires of a setting. `platforms` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    KeyUserIsAdmin,
    KeyPathIsAdmins,
    AtMostTenCertificates,
    OneCommandOrScript,
    FileUrisAreAList,
    ExtensionSuitsSystem,
    OneStartupScript,
    MetadataKeysAreRead,
    CloudInitDrive,
    CustomFilesAreNamed,
    NoCustomUserData,
}

impl SettingSink {
    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            requirement: settings.take("requirement")?,
            beside: settings.take("beside")?,
        })
    }
}
