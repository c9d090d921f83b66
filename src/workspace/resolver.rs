//! Where a module call leads. Nothing else interprets a `source`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::address::without_public_registry;
use super::{
    Calls, Constraints, Definition, Installed, Release, RemoteAddress, RootInputs, Workspace,
};
use crate::source::{Problem, ReadError};

#[derive(Clone, Debug, PartialEq)]
pub enum ModuleSource {
    /// A path, absolute or from the calling module, with forward slashes.
    Local(String),
    /// An address without the public registries' host, in lower case up to its subfolder.
    Remote(String),
}

impl ModuleSource {
    pub fn parse(source: &str) -> Self {
        const LOCAL_PREFIXES: [&str; 4] = ["./", "../", ".\\", "..\\"];
        let path = source.strip_prefix("file://").unwrap_or(source);
        let is_relative = LOCAL_PREFIXES.iter().any(|prefix| path.starts_with(prefix));
        if is_relative || Path::new(path).has_root() {
            return Self::Local(path.replace('\\', "/"));
        }
        let address = without_public_registry(source);
        let after_scheme = address.find("://").map_or(0, |start| start + "://".len());
        let end = [
            address[after_scheme..].find("//"),
            address[after_scheme..].find('?'),
        ];
        let end = end.into_iter().flatten().min();
        let (package, rest) = address.split_at(end.map_or(address.len(), |end| after_scheme + end));
        Self::Remote(package.to_lowercase() + rest)
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local(_))
    }

    pub fn address(&self) -> &str {
        match self {
            Self::Local(address) | Self::Remote(address) => address,
        }
    }

    /// Its address in the public registry if it is called by its git address, and else its own.
    pub fn registry_address(&self) -> String {
        let published = match self {
            Self::Local(_) => None,
            Self::Remote(address) => RemoteAddress::parse(address).in_registry(),
        };
        let own = self.address().split('?').next().unwrap_or_default();
        published.unwrap_or_else(|| own.to_owned())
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
        let version = block.literal("version").unwrap_or_default();
        Some(Self::new(&block.literal("source")?, &version))
    }

    /// A git address has its version in its `ref`.
    pub fn new(source: &str, version: &str) -> Self {
        let versions = match RemoteAddress::revision_of(source) {
            Some(revision) => Constraints::of_revision(revision),
            None => Constraints::of_module(version),
        };
        Self {
            source: ModuleSource::parse(source),
            versions,
        }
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
    pub types: &'a HashSet<String>,
    /// Whether a call to a remote address is itself of interest, downloaded or not.
    pub is_sought_address: &'a dyn Fn(&str) -> bool,
}

/// Resolves the calls in one root module and in the modules that it leads to.
#[derive(Clone, Copy)]
pub struct ModuleResolver<'w> {
    workspace: &'w Workspace,
    root: &'w Path,
    inputs: &'w RootInputs,
}

impl<'w> ModuleResolver<'w> {
    pub fn new(workspace: &'w Workspace, root: &'w Path, inputs: &'w RootInputs) -> Self {
        Self {
            workspace,
            root,
            inputs,
        }
    }

    pub fn follows_calls(&self) -> bool {
        self.inputs.calls != Calls::None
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
        if !self.follows_calls() {
            return Err(Unresolved::LeftOut);
        }
        if let Some(folder) = self.local_folder(caller, &call.source) {
            return folder;
        }
        if self.inputs.calls == Calls::Local {
            return Err(Unresolved::LeftOut);
        }
        let download = self.installed().folder(key, call);
        let download = download.ok_or(Unresolved::NotDownloaded)?;
        sources.resolve(download).or(Err(Unresolved::NotDownloaded))
    }

    /// The real folder of a source that is a path, or that the configuration gives a folder for.
    pub fn local_folder(
        &self,
        caller: &Path,
        source: &ModuleSource,
    ) -> Option<Result<PathBuf, Unresolved>> {
        let sources = &self.workspace.sources;
        let folder = match source {
            ModuleSource::Local(path) => self.workspace.local_module(caller, path),
            ModuleSource::Remote(address) => {
                sources.resolve(&self.inputs.local_copies.folder_of(address)?)
            }
        };
        Some(match folder {
            Ok(folder) if sources.is_folder(&folder) => Ok(folder),
            Ok(_) => Err(Unresolved::NotAFolder),
            Err(error) => Err(Unresolved::NotRead(error)),
        })
    }

    /// The release that `terraform init` has downloaded for a call.
    pub fn downloaded_release(&self, key: &str) -> Option<Release> {
        let version = self.installed().version(key)?;
        Some(Release {
            shown: version.to_string(),
            version,
        })
    }

    /// Whether a module, or one that it calls, may hold what is sought. Nothing is parsed.
    pub fn may_hold(&self, folder: &Path, sought: &Sought) -> bool {
        let unit = self.inputs.terragrunt_unit();
        if let Some(source) = unit.and_then(|unit| unit.unread_source.as_ref())
            && self.remote_may_hold(source.call().source.address(), sought)
        {
            return true;
        }
        self.workspace.reachable(folder).iter().any(|module| {
            let mut remote = module.remote_addresses.iter();
            module.is_unclear
                || module.types.iter().any(|own| sought.types.contains(own))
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
        let modules = self.workspace.reachable(self.root);
        if self.inputs.calls != Calls::All
            || modules
                .iter()
                .all(|module| module.remote_addresses.is_empty())
        {
            return None;
        }
        Some((
            Installed::list_path(&self.data_folder()),
            self.installed().note.as_ref(),
        ))
    }

    /// The remote modules that the root needs and does not have. Their addresses are without
    /// revisions and credentials.
    pub fn missing_downloads(&self) -> BTreeSet<String> {
        let mut missing = BTreeSet::new();
        if self.inputs.calls != Calls::All {
            return missing;
        }
        for module in self.workspace.reachable(self.root).iter() {
            for written in &module.remote_addresses {
                let address = RemoteAddress::parse(written);
                let has_copy = self.inputs.local_copies.folder_of(written).is_some();
                if !has_copy
                    && RemoteAddress::is_well_formed(written)
                    && !self.installed().has(&address)
                    && !self.is_commented_out(&module.folder, written)
                {
                    missing.insert(address.in_registry().unwrap_or(address.without_revision()));
                }
            }
        }
        missing
    }

    /// The index also lists the calls inside `/* */`. Only a module with such a comment is parsed.
    fn is_commented_out(&self, folder: &Path, address: &str) -> bool {
        let module = self.workspace.module(folder);
        if !module.may_have_commented_blocks() {
            return false;
        }
        let is_wanted = |source: &str| ModuleSource::parse(source).address() == address;
        let (calls, problems) = module.calls(&self.workspace.sources, &is_wanted);
        calls.is_empty() && problems.is_empty()
    }

    fn remote_may_hold(&self, address: &str, sought: &Sought) -> bool {
        let published = RemoteAddress::parse(address).in_registry();
        (sought.is_sought_address)(address)
            || published.is_some_and(|address| (sought.is_sought_address)(&address))
            || self.inputs.local_copies.folder_of(address).is_some()
            || !self.installed().is_empty()
    }

    fn data_folder(&self) -> PathBuf {
        self.inputs.process.data_folder_of(self.root)
    }

    fn installed(&self) -> &'w Installed {
        let load = || Installed::load(&self.workspace.sources, self.root, &self.data_folder());
        self.workspace
            .installed
            .get_or_init(self.root.as_os_str(), load)
    }
}

impl Workspace {
    /// The real path of a [`ModuleSource::Local`], which is the same under every root.
    pub(super) fn local_module(&self, caller: &Path, path: &str) -> Result<PathBuf, ReadError> {
        let of_caller = self
            .local_modules
            .get_or_init(caller.as_os_str(), Default::default);
        let find = || self.sources.resolve(&path_clean::clean(caller.join(path)));
        of_caller.get_or_init(path, find).clone()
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
            ("/srv/Web", local("/srv/Web")),
            ("file:///srv/Web", local("/srv/Web")),
            ("git::ssh://Host/A//Web", remote("git::ssh://host/a//Web")),
            (".hidden/web", remote(".hidden/web")),
        ];
        for (written, expected) in cases {
            assert_eq!(ModuleSource::parse(written), expected);
        }
    }
}
