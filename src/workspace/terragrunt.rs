//! A Terragrunt unit, as far as it must be known before its module is evaluated.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{ModuleCall, RemoteAddress, RootInputs};

pub const UNIT_FILE: &str = "terragrunt.hcl";

/// Also true of the JSON form, which is reported as not read.
pub fn is_unit_file(name: &OsStr) -> bool {
    name == UNIT_FILE || name == "terragrunt.hcl.json"
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TerragruntUnit {
    /// Its `terragrunt.hcl`, in a real folder.
    pub file: PathBuf,
    /// Set if its module cannot be read. The unit's folder is then the root module, and the unit
    /// stands in it as a call of this source.
    pub unread_source: Option<UnitSource>,
    /// The variable files that Terraform is given, weakest first.
    pub var_files: Vec<PathBuf>,
    /// The variables that flags or generated files may set, whatever the inputs say.
    pub overridden: BTreeSet<String>,
    /// Something that is not known may set any other variable.
    pub may_set_others: bool,
    /// A hook or a `generate` block may make a file that the module reads.
    pub may_make_files: bool,
    /// A `generate` block may constrain the release of a provider.
    pub may_pin_providers: bool,
}

impl TerragruntUnit {
    pub fn new(file: PathBuf) -> Self {
        Self {
            file,
            ..Self::default()
        }
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

/// A unit's source, as a `module` block would write it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitSource {
    pub source: String,
    pub version: String,
}

impl UnitSource {
    /// Stands for text that is not known, or may not be shown.
    pub const HOLE: char = '\u{fffc}';

    /// Unlike Terraform, Terragrunt takes `a/b/c` for a path, and marks a registry with `tfr://`.
    fn parse(written: &str) -> Self {
        if written.starts_with("tfr://") {
            let address = RemoteAddress::parse(written);
            return Self {
                source: address.without_revision(),
                version: address.revision.unwrap_or_default(),
            };
        }
        let first_name = written.split('/').next().unwrap_or_default();
        let names_host = first_name.contains(['.', ':']) && !first_name.starts_with('.');
        let path = written.split('?').next().unwrap_or_default();
        let source = if Path::new(path).has_root() {
            path.to_owned()
        } else if names_host {
            written.to_owned()
        } else {
            format!("./{path}")
        };
        Self {
            source,
            version: String::new(),
        }
    }

    /// `None` if a hole is in the address itself. Credentials are dropped.
    pub fn with_holes(written: &str) -> Option<Self> {
        let (mut address, query) = match written.split_once('?') {
            Some((address, query)) => (address.to_owned(), format!("?{query}")),
            None => (written.to_owned(), String::new()),
        };
        if let Some((scheme, rest)) = address.split_once("://")
            && let Some((credentials, location)) = rest.split_once('@')
            && !credentials.contains('/')
        {
            address = format!("{scheme}://{location}");
        }
        if address.contains(Self::HOLE) {
            return None;
        }
        if !query.contains(Self::HOLE) {
            return Some(Self::parse(&(address + &query)));
        }
        let mut parsed = Self::parse(&address);
        if !parsed.call().source.is_local() {
            parsed.source += "?ref=unknown";
        }
        Some(parsed)
    }

    /// A remote source that names no module.
    pub fn unknown() -> Self {
        Self {
            source: "unknown".to_owned(),
            version: String::new(),
        }
    }

    /// Its address without a revision, as a summary shows it. `None` for a path or an unknown source.
    pub fn remote_address(&self) -> Option<String> {
        if *self == Self::unknown() || self.call().source.is_local() {
            return None;
        }
        let address = RemoteAddress::parse(&self.source);
        Some(address.in_registry().unwrap_or(address.without_revision()))
    }

    pub fn call(&self) -> ModuleCall {
        ModuleCall::new(&self.source, &self.version)
    }
}

impl RootInputs {
    pub fn terragrunt_unit(&self) -> Option<&TerragruntUnit> {
        self.environment.as_deref()?.terragrunt_unit()
    }
}

#[cfg(test)]
mod tests {
    use super::UnitSource;

    #[test]
    fn a_source_is_rewritten_as_a_module_block_would_have_it() {
        let cases = [
            ("../modules//web", "./../modules//web", ""),
            ("modules/web/aws", "./modules/web/aws", ""),
            (".", "./.", ""),
            ("/srv/modules//web?ref=v1", "/srv/modules//web", ""),
            ("tfr:///a/b/aws//c?version=1.2.0", "a/b/aws//c", "1.2.0"),
            ("tfr://registry.terraform.io/a/b/aws//.", "a/b/aws", ""),
            ("tfr://example.com/a/b/aws", "example.com/a/b/aws", ""),
            ("github.com/a/b?ref=v1", "github.com/a/b?ref=v1", ""),
            ("git::ssh://host/a.git", "git::ssh://host/a.git", ""),
        ];
        for (written, source, version) in cases {
            let parsed = UnitSource::parse(written);
            assert_eq!((&*parsed.source, &*parsed.version), (source, version));
        }
    }
}
