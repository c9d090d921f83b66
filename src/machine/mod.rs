//! What the repository says of the machine that receives a payload. An unknown machine gives no
//! finding, so every fact here is optional.

mod family;
mod images;
mod words;

use std::sync::Arc;

pub use family::{Agent, Family, Sh, System};
pub use images::{ImageError, Images};

use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub image: Option<Image>,
    /// What reads user data on it.
    pub agent: Option<Agent>,
    /// The user that cloud-init creates unless it is told otherwise.
    pub default_user: Option<String>,
    pub metadata: MetadataService,
    /// Root variables whose defaults these facts rest on.
    pub defaults: Vec<Arc<str>>,
}

/// A family, with the evidence for it.
#[derive(Clone, Debug)]
pub struct Image {
    pub family: Arc<Family>,
    /// The name that was recognised, unless it is sensitive.
    pub name: Option<String>,
    pub span: Span,
    /// Its release is known to have a dash without `pipefail`.
    pub lacks_pipefail: bool,
}

impl Image {
    /// Whether it asks EC2 to require metadata tokens.
    pub fn requires_tokens(&self) -> bool {
        self.family.requires_tokens || self.is_one_of(&self.family.releases_requiring_tokens)
    }

    /// Whether every rule treats the two alike.
    pub fn behaves_like(&self, other: &Self) -> bool {
        self.family.name == other.family.name
            && self.lacks_pipefail == other.lacks_pipefail
            && self.requires_tokens() == other.requires_tokens()
    }

    fn is_one_of(&self, releases: &[String]) -> bool {
        let name = self.name.as_deref().unwrap_or_default();
        releases.iter().any(|release| name.contains(release))
    }
}

/// Where an image was named does not make it another.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.family.name == other.family.name && self.name == other.name
    }
}

/// How EC2's instance metadata service is set up, with the place that says so.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MetadataService {
    #[default]
    Unknown,
    Disabled(Span),
    TokensOptional,
    TokensRequired(Span),
    /// Nothing is set, and the image asks for tokens. A default of the account could override that.
    TokensRequiredByImage(Span),
}

impl Machine {
    pub fn family(&self) -> Option<&Family> {
        Some(&self.image.as_ref()?.family)
    }

    pub fn system(&self) -> Option<System> {
        Some(self.family()?.system)
    }

    pub fn is_windows(&self) -> bool {
        self.system() == Some(System::Windows)
    }

    /// What `/bin/sh` is.
    pub fn sh(&self) -> Option<Sh> {
        self.family()?.sh
    }

    /// Whether a command is some image's package manager, and this image is known not to have it.
    pub fn lacks_package_manager(&self, command: &str) -> bool {
        let Some(own) = self.family().and_then(|it| it.package_managers.as_ref()) else {
            return false;
        };
        Images::is_package_manager(command) && !own.iter().any(|name| name == command)
    }

    /// Whether user data is known to go to something other than cloud-init.
    pub fn has_other_agent(&self) -> bool {
        self.is_windows() || self.agent.is_some_and(|agent| agent != Agent::CloudInit)
    }
}
