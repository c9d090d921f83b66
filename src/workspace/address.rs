//! The address of a remote module, taken apart so that different spellings of one module are equal.
//!
//! <https://developer.hashicorp.com/terraform/language/modules/sources>

use std::path::{Path, PathBuf};

const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

#[derive(Clone, Debug, PartialEq)]
pub struct RemoteAddress {
    /// `host/path` or a registry's `namespace/name/provider`, in lower case.
    package: String,
    /// The folder after `//`, with no slash at either end.
    subfolder: String,
    /// Git's `ref`, or the `version` of Terragrunt's registry addresses.
    pub revision: Option<String>,
}

impl RemoteAddress {
    pub fn parse(source: &str) -> Self {
        let (location, _) = source.split_once('?').unwrap_or((source, ""));
        let location = after(after(location, "::"), "://").trim_start_matches('/');
        let (package, subfolder) = location.split_once("//").unwrap_or((location, ""));
        let package = after(package, "@").replacen(':', "/", 1).to_lowercase();
        let package = package.trim_end_matches('/').trim_end_matches(".git");
        let package = without_public_registry(package);
        let mut folders: Vec<&str> = subfolder.split('/').collect();
        folders.retain(|name| !matches!(*name, "" | "."));
        // Terraform reads what follows a GitHub repository as a folder, even after a single slash.
        let mut names: Vec<&str> = package.split('/').collect();
        if names.len() > 3 && names[0] == "github.com" {
            folders.splice(..0, names.split_off(3));
        }
        Self {
            package: names.join("/"),
            subfolder: folders.join("/"),
            revision: Self::revision_of(source).map(str::to_owned),
        }
    }

    pub fn revision_of(source: &str) -> Option<&str> {
        let (_, query) = source.split_once('?')?;
        query.split('&').find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            matches!(name, "ref" | "version").then_some(value)
        })
    }

    /// The address in the public registry of a module on GitHub. The registry publishes
    /// `OWNER/terraform-PROVIDER-NAME` as `OWNER/NAME/PROVIDER`.
    pub fn in_registry(&self) -> Option<String> {
        let (owner, repository) = self.package.strip_prefix("github.com/")?.split_once('/')?;
        let repository = repository.strip_prefix("terraform-")?;
        let (provider, name) = repository.split_once('-')?;
        Some(self.with_subfolder(format!("{owner}/{name}/{provider}")))
    }

    /// The address without its revision, as a `module` block would name a registry's module.
    pub fn without_revision(&self) -> String {
        self.with_subfolder(self.package.clone())
    }

    /// Whether Terraform could download it. The index may list any other `source` in a file with a
    /// call too, such as a provider's `namespace/type` or the name of a file.
    pub fn is_well_formed(source: &str) -> bool {
        source.contains("::") || source.contains('@') || source.matches('/').count() > 1
    }

    fn with_subfolder(&self, package: String) -> String {
        if self.subfolder.is_empty() {
            package
        } else {
            format!("{package}//{}", self.subfolder)
        }
    }

    /// Where this module lies inside `outer`. An `outer` with no revision stands for every one.
    fn path_within(&self, outer: &Self) -> Option<&Path> {
        let is_other_revision = outer.revision.is_some() && outer.revision != self.revision;
        if self.package != outer.package || is_other_revision {
            return None;
        }
        let subfolder = Path::new(&self.subfolder);
        subfolder.strip_prefix(&outer.subfolder).ok()
    }
}

fn after<'t>(text: &'t str, separator: &str) -> &'t str {
    text.split_once(separator).map_or(text, |(_, rest)| rest)
}

pub(super) fn without_public_registry(address: &str) -> &str {
    let mut hosts = PUBLIC_REGISTRIES.iter();
    let rest = hosts.find_map(|host| address.strip_prefix(host));
    rest.unwrap_or(address)
}

/// The local folders that the configuration gives for remote sources.
#[derive(Clone, Debug, Default)]
pub struct LocalCopies(Vec<(RemoteAddress, PathBuf)>);

impl LocalCopies {
    pub fn add(&mut self, source: &str, folder: PathBuf) {
        self.0.push((RemoteAddress::parse(source), folder));
        // The most specific comes first.
        self.0.sort_by_key(|(address, _)| {
            std::cmp::Reverse((address.revision.is_some(), address.subfolder.len()))
        });
    }

    pub fn folder_of(&self, source: &str) -> Option<PathBuf> {
        if self.0.is_empty() {
            return None;
        }
        let address = RemoteAddress::parse(source);
        self.0.iter().find_map(|(outer, folder)| {
            Some(path_clean::clean(folder.join(address.path_within(outer)?)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_module_are_equal() {
        let expected = RemoteAddress {
            package: "github.com/acme/infra".to_owned(),
            subfolder: "modules/Web".to_owned(),
            revision: Some("v1".to_owned()),
        };
        for source in [
            "git::https://github.com/Acme/infra.git//modules/Web?ref=v1",
            "git::ssh://git@github.com/acme/infra.git//modules/Web/?depth=1&ref=v1",
            "git@github.com:acme/infra.git///modules/Web?ref=v1",
            "github.com/acme/infra//./modules/Web?ref=v1",
        ] {
            assert_eq!(RemoteAddress::parse(source), expected, "{source}");
        }
    }

    #[test]
    fn a_repository_on_github_has_an_address_in_the_registry() {
        let cases = [
            ("github.com/a/terraform-aws-b-c", Some("a/b-c/aws")),
            ("github.com/a/terraform-aws-b/d/e", Some("a/b/aws//d/e")),
            ("git@github.com:a/terraform-aws-b.git//.", Some("a/b/aws")),
            ("git::https://example.com/a/terraform-aws-b.git", None),
            ("github.com/a/terraform-modules", None),
        ];
        for (source, expected) in cases {
            let address = RemoteAddress::parse(source).in_registry();
            assert_eq!(address.as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn the_most_specific_copy_is_taken() {
        let mut copies = LocalCopies::default();
        copies.add("example.com/a", "/any".into());
        copies.add("example.com/a//web", "/web".into());
        copies.add("example.com/a?ref=v1", "/v1".into());
        let cases = [
            ("git::https://example.com/a.git//db?ref=v2", Some("/any/db")),
            ("git@example.com:a.git//web/x", Some("/web/x")),
            ("git@example.com:a.git//website", Some("/any/website")),
            ("git@example.com:a.git//web?ref=v1", Some("/v1/web")),
            ("git@example.com:ab.git", None),
        ];
        for (source, expected) in cases {
            assert_eq!(copies.folder_of(source), expected.map(PathBuf::from));
        }
    }
}
