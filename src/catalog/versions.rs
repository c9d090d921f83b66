//! Ranges of provider and module releases, as the catalogue writes them.

use semver::{Op, Version, VersionReq};
use serde::Deserialize;

/// A range of releases, such as `>=2.89.0, <3.13.0`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Versions(pub VersionReq);

impl Versions {
    pub fn contain(&self, version: &Version) -> bool {
        self.0.matches(version)
    }

    /// The first release after the range, if it is written with `<`.
    pub fn first_after(&self) -> Option<Version> {
        let end = self
            .0
            .comparators
            .iter()
            .find(|comparator| comparator.op == Op::Less)?;
        Some(Version::new(
            end.major,
            end.minor.unwrap_or(0),
            end.patch.unwrap_or(0),
        ))
    }
}

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|error| {
            format!("{text:?} is not a range such as \">=1.2.0, <2.0.0\": {error}")
        })
    }
}
