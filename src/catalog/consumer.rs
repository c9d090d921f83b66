//! The `consumer` blocks of the catalogue.

use serde::Deserialize;

use super::AttributePath;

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
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "only the page that a test generates shows it")
    )]
    pub source: String,
}

/// What a consumer is. `platforms` says what follows from that.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    EksNodeGroup,
    Batch,
    Machine,
}
