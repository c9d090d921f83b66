//! Where a module call leads. Nothing else interprets a `source`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Calls, Constraints, Definition, Installed, Workspace};
use crate::source::{Problem, ReadError};

#[derive(Clone, Debug, PartialEq)]
pub enum ModuleSource {
    /// A path from the calling module, with forward slashes.
    Local(String),
    /// An address without the public registries' host, in lower case since they ignore case.
    Remote(String),
}

impl ModuleSource {
    pub fn parse(source: &str) -> Self {
        const LOCAL_PREFIXES: [&str; 4] = ["./", "../", ".\\", "..\\"];
        const REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];
        if LOCAL_PREFIXES
            .iter()
            .any(|prefix| source.starts_with(prefix))
        {
            return Self::Local(source.replace('\\', "/"));
        }
        let address = REGISTRIES.iter().find_map(|host| source.strip_prefix(host));
        Self::Remote(address.unwrap_or(source).to_lowercase())
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local(_))
    }

    /// What the catalogue knows the module by.
    pub fn address(&self) -> &str {
        match self {
            Self::Local(address) | Self::Remote(address) => address,
        }
    }
}

/// What a `module` block asks for.
pub struct ModuleCall {
    pub source: ModuleSource,
    pub versions: Constraints,
}

impl ModuleCall {
    /// `None` unless the source is a literal.
    pub fn of(block: &Definition) -> Option<Self> {
        let source = ModuleSource::parse(&block.literal("source")?);
        let versions = Constraints::default().and(&block.literal("version").unwrap_or_default());
        Some(Self { source, versions })
    }
}

/// Why a call leads to no folder.
pub enum Unresolved {
    /// `--call-module-type` says not to follow it.
    LeftOut,
    NotDownloaded,
    NotAFolder,
    NotRead(ReadError),
}

/// What a search through module calls looks for.
pub struct Sought<'a> {
    /// Resource and provider types.
    pub types: &'a BTreeSet<String>,
    /// Whether a call to a remote address is itself of interest, downloaded or not.
    pub is_sought_address: &'a dyn Fn(&str) -> bool,
}

/// Resolves the calls in one root module and in the modules that it leads to.
#[derive(Clone, Copy)]
pub struct ModuleResolver<'w> {
    workspace: &'w Workspace,
    root: &'w Path,
    calls: Calls,
}

impl<'w> ModuleResolver<'w> {
    pub fn new(workspace: &'w Workspace, root: &'w Path, calls: Calls) -> Self {
        Self {
            workspace,
            root,
            calls,
        }
    }

    pub fn follows_calls(&self) -> bool {
        self.calls != Calls::None
    }

    /// The real folder of a call in `caller`. `key` is the names of the calls from the root down
    /// to this one, joined with dots.
    pub fn resolve(
        &self,
        caller: &Path,
        key: &str,
        call: &ModuleCall,
    ) -> Result<PathBuf, Unresolved> {
        let sources = &self.workspace.sources;
        match (&call.source, self.calls) {
            (_, Calls::None) | (ModuleSource::Remote(_), Calls::Local) => Err(Unresolved::LeftOut),
            (ModuleSource::Local(path), _) => {
                let folder = self
                    .workspace
                    .local_module(caller, path)
                    .map_err(Unresolved::NotRead)?;
                if sources.is_folder(&folder) {
                    Ok(folder)
                } else {
                    Err(Unresolved::NotAFolder)
                }
            }
            (ModuleSource::Remote(_), Calls::All) => {
                let download = self
                    .installed()
                    .folder(key, call)
                    .ok_or(Unresolved::NotDownloaded)?;
                sources.resolve(download).or(Err(Unresolved::NotDownloaded))
            }
        }
    }

    /// Whether a module, or one that it calls, may hold what is sought. Nothing is parsed.
    pub fn may_hold(&self, folder: &Path, sought: &Sought) -> bool {
        self.workspace.reachable(folder).any(|(_, module)| {
            let mut remote = module.remote_addresses.iter();
            module.is_unclear
                || !module.types.is_disjoint(sought.types)
                || remote.any(|address| self.remote_may_hold(address, sought))
        })
    }

    /// Whether a call in `caller` with this source, as written, may lead to what is sought.
    pub fn may_lead_to(&self, caller: &Path, source: &str, sought: &Sought) -> bool {
        match ModuleSource::parse(source) {
            ModuleSource::Local(path) => {
                let folder = self.workspace.local_module(caller, &path);
                folder.is_ok_and(|folder| self.may_hold(&folder, sought))
            }
            ModuleSource::Remote(address) => self.remote_may_hold(&address, sought),
        }
    }

    /// The file that lists the root's downloads, if a call depends on it, and a note if it
    /// cannot be read.
    pub fn download_list(&self) -> Option<(PathBuf, Option<&'w Problem>)> {
        let mut modules = self.workspace.reachable(self.root);
        if self.calls != Calls::All || modules.all(|(_, module)| module.remote_addresses.is_empty())
        {
            return None;
        }
        Some((
            Installed::list_path(self.root),
            self.installed().note.as_ref(),
        ))
    }

    fn remote_may_hold(&self, address: &str, sought: &Sought) -> bool {
        (sought.is_sought_address)(address) || !self.installed().is_empty()
    }

    fn installed(&self) -> &'w Installed {
        let load = || Installed::load(&self.workspace.sources, self.root);
        self.workspace.installed.get_or_init(self.root, load)
    }
}

impl Workspace {
    /// The real path of a [`ModuleSource::Local`], which is the same under every root.
    pub(super) fn local_module(&self, caller: &Path, path: &str) -> Result<PathBuf, ReadError> {
        self.sources.resolve(&path_clean::clean(caller.join(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::ModuleSource;

    #[test]
    fn a_source_is_a_path_or_a_normalised_address() {
        let local = |path: &str| ModuleSource::Local(path.to_owned());
        let remote = |address: &str| ModuleSource::Remote(address.to_owned());
        let cases = [
            ("./Web", local("./Web")),
            ("..\\modules\\web", local("../modules/web")),
            ("Acme/web/aws", remote("acme/web/aws")),
            ("registry.terraform.io/acme/web/aws", remote("acme/web/aws")),
            (
                "registry.opentofu.org/acme/web/aws//a",
                remote("acme/web/aws//a"),
            ),
            (
                "git::https://example.com/a.git?ref=v1",
                remote("git::https://example.com/a.git?ref=v1"),
            ),
            (".hidden/web", remote(".hidden/web")),
        ];
        for (written, expected) in cases {
            assert_eq!(ModuleSource::parse(written), expected);
        }
    }
}
