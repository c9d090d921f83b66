//! Which release of a provider or module a configuration selects.

use std::path::Path;

use semver::Version;

use super::{Module, TerragruntUnit, Workspace};
use crate::source::{Problem, ProblemKind};
use crate::syntax::prescan::Section;
use crate::syntax::{Attribute, Expr, ExprKind};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

/// Stands for "the latest" in one place of a version, since there is no registry to ask.
const LATEST: u64 = 9_999;

/// Terraform's version constraints, which differ from Cargo's in `~>`, in `!=` and in bare
/// versions.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    written: Vec<String>,
    /// The first and last release that each constraint allows.
    ranges: Vec<([u64; 3], [u64; 3])>,
    excluded: Vec<[u64; 3]>,
}

/// The release in use.
#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    /// The version, or the constraints if they leave it open.
    pub shown: String,
}

impl Release {
    /// Whether nothing limits even its major number.
    pub fn is_latest(&self) -> bool {
        self.version.major == LATEST
    }
}

impl Constraints {
    /// The `version` of a module call. Unlike a provider's, its `~> 5` has no upper bound.
    pub fn of_module(text: &str) -> Self {
        let mut constraints = Self::default();
        for constraint in text.split(',') {
            constraints = match constraint.trim().strip_prefix("~>") {
                Some(major) if !major.contains('.') => constraints.and(&format!(">={major}")),
                _ => constraints.and(constraint),
            };
        }
        constraints
    }

    /// The release at a git revision. A commit or a side branch could be any, so it allows none.
    pub fn of_revision(revision: &str) -> Self {
        let version = revision.trim_start_matches('v');
        if matches!(revision, "main" | "master" | "HEAD") {
            return Self::default();
        }
        if version.contains('.') && numbers(version).is_some() {
            return Self::default().and(version);
        }
        Self {
            ranges: vec![([LATEST; 3], [0; 3])],
            ..Self::default()
        }
    }

    /// Adds constraints such as `>= 1.2, < 2`. One that does not parse constrains nothing.
    pub fn and(mut self, text: &str) -> Self {
        for constraint in text.split(',').map(str::trim) {
            let first_digit = constraint.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
            let (operator, version) = constraint.split_at(first_digit);
            let Some(given) = numbers(version) else {
                continue;
            };
            let exact = filled(&given, 0);
            let [major, minor, patch] = exact;
            match operator.trim_end_matches(['v', ' ']) {
                "" | "=" => self.ranges.push((exact, exact)),
                "!=" => self.excluded.push(exact),
                ">=" => self.ranges.push((exact, [LATEST; 3])),
                ">" => self
                    .ranges
                    .push(([major, minor, patch.saturating_add(1)], [LATEST; 3])),
                "<=" => self.ranges.push(([0; 3], exact)),
                "<" => self.ranges.push(([0; 3], previous(exact))),
                "~>" => {
                    let fixed = &given[..(given.len() - 1).max(1)];
                    self.ranges.push((exact, filled(fixed, LATEST)));
                }
                _ => continue,
            }
            if !self.written.iter().any(|earlier| earlier == constraint) {
                self.written.push(constraint.to_owned());
            }
        }
        self
    }

    pub fn allow(&self, version: &Version) -> bool {
        let version = [version.major, version.minor, version.patch];
        self.ranges
            .iter()
            .all(|(first, last)| (*first..=*last).contains(&version))
            && !self.excluded.contains(&version)
    }

    /// The newest release that is allowed, or `None` if the constraints contradict each other.
    pub fn newest(&self) -> Option<Release> {
        let mut newest = self
            .ranges
            .iter()
            .map(|(_, last)| *last)
            .min()
            .unwrap_or([LATEST; 3]);
        while self.excluded.contains(&newest) && newest != [0; 3] {
            newest = previous(newest);
        }
        let version = Version::new(newest[0], newest[1], newest[2]);
        if !self.allow(&version) {
            return None;
        }
        let shown = if !newest.contains(&LATEST) {
            version.to_string()
        } else if self.written.is_empty() {
            "(the latest release)".to_owned()
        } else {
            self.written.join(", ")
        };
        Some(Release { version, shown })
    }
}

/// The one to three numbers of a version, without any pre-release or build.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let release = version.split(['-', '+']).next()?;
    let numbers: Vec<u64> = release
        .split('.')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    if numbers.len() > 3 {
        return None;
    }
    Some(numbers)
}

fn filled(numbers: &[u64], fill: u64) -> [u64; 3] {
    std::array::from_fn(|place| numbers.get(place).copied().unwrap_or(fill))
}

fn previous(version: [u64; 3]) -> [u64; 3] {
    match version {
        [0, 0, 0] => version,
        [major, 0, 0] => [major - 1, LATEST, LATEST],
        [major, minor, 0] => [major, minor - 1, LATEST],
        [major, minor, patch] => [major, minor, patch - 1],
    }
}

impl Workspace {
    /// The releases of Terraform that all these modules allow.
    pub fn terraform_constraints(&self, modules: &[&Module]) -> Constraints {
        let mut constraints = Constraints::default();
        for module in modules {
            let (blocks, _) = module.select(&self.sources, Section::Terraform, &|_| true);
            for text in blocks
                .iter()
                .filter_map(|block| block.literal("required_version"))
            {
                constraints = constraints.and(&text);
            }
        }
        constraints
    }

    /// The release that a Terragrunt unit runs its module with.
    pub fn provider_release_of_unit(
        &self,
        unit: &TerragruntUnit,
        module: &Path,
        provider: &str,
        notes: &mut Vec<Problem>,
    ) -> Option<Release> {
        match self.locked_version(unit.folder(), provider) {
            Ok(Some(version)) => return Constraints::default().and(&version).newest(),
            Ok(None) => {}
            Err(note) => notes.push(note),
        }
        if unit.may_pin_providers {
            return None;
        }
        self.release_of_root(module, provider, notes)
    }

    /// The release that a module is used with: that of the roots which call it, or else its own.
    /// `None` if they differ. A lock file that cannot be read adds to `notes`.
    pub fn provider_release(
        &self,
        module: &Path,
        provider: &str,
        notes: &mut Vec<Problem>,
    ) -> Option<Release> {
        let mut roots = self.indirect_callers(module);
        roots.retain(|caller| !self.is_called(caller));
        let Some(first) = roots.pop_first() else {
            return self.release_of_root(module, provider, notes);
        };
        // The callers' own analyses give their notes.
        let release_of = |root: &Path| self.release_of_root(root, provider, &mut Vec::new());
        let release = release_of(&first)?;
        for root in &roots {
            if release_of(root)?.version != release.version {
                return None;
            }
        }
        Some(release)
    }

    /// The release in the root's lock file, else the newest that the root and its local modules
    /// allow.
    fn release_of_root(
        &self,
        root: &Path,
        provider: &str,
        notes: &mut Vec<Problem>,
    ) -> Option<Release> {
        match self.locked_version(root, provider) {
            Ok(Some(version)) => return Constraints::default().and(&version).newest(),
            Ok(None) => {}
            Err(note) => notes.push(note),
        }
        let mut constraints = Constraints::default();
        for module in self.reachable(root).iter() {
            for text in self.constraints_in(&module.folder, provider)? {
                constraints = constraints.and(&text);
            }
        }
        constraints.newest()
    }

    fn locked_version(&self, root: &Path, provider: &str) -> Result<Option<String>, Problem> {
        let path = root.join(LOCK_FILE);
        if !self.sources.has_entry(&path) {
            return Ok(None);
        }
        let note = |span, cause: &dyn std::fmt::Display| {
            let name = self.sources.name(&path);
            let message =
                format!("{name} {cause}, so the newest allowed provider releases are assumed");
            Problem {
                kind: ProblemKind::FileNotRead,
                message,
                span,
            }
        };
        let file = self
            .sources
            .read(&path)
            .map_err(|error| note(None, &error))?;
        let lock = self
            .values(file, false)
            .map_err(|problem| note(problem.span, &"does not parse"))?;
        let providers = lock
            .blocks
            .iter()
            .filter(|block| &*block.kind == "provider");
        let named = providers.filter(|block| provider_name(block.label(0)) == provider);
        let Some(block) = named.min_by_key(|block| block.label(0)) else {
            return Ok(None);
        };
        let version = block
            .body
            .attribute("version")
            .and_then(|version| version.value.as_literal());
        match version {
            Some(version) if numbers(&version).is_some() => Ok(Some(version)),
            _ => Err(note(Some(block.header), &"gives no valid version here")),
        }
    }

    /// `None` if a block that may hold one does not parse.
    fn constraints_in(&self, folder: &Path, provider: &str) -> Option<Vec<String>> {
        let module = self.module(folder);
        if module.has_broken(&self.sources, Section::Terraform, &|_| true)
            || module.has_broken(&self.sources, Section::Provider, &|name| name == provider)
        {
            return None;
        }
        let (settings, _) = module.select(&self.sources, Section::Terraform, &|_| true);
        let blocks = settings
            .iter()
            .flat_map(|settings| settings.blocks("required_providers"));
        let mut requirements = blocks.flat_map(|block| &block.body.attributes);
        let mut constraints = Vec::new();
        // A module names a provider once, so a later mention is an override.
        if let Some(required) = requirements.rfind(|required| requires(required, provider)) {
            let value = &required.value;
            constraints.extend(value.as_literal().or_else(|| field(value, "version")));
        }
        let (configurations, _) =
            module.select(&self.sources, Section::Provider, &|name| name == provider);
        constraints.extend(
            configurations
                .iter()
                .filter_map(|block| block.literal("version")),
        );
        Some(constraints)
    }
}

/// Whether an entry of `required_providers` is about this provider.
fn requires(requirement: &Attribute, provider: &str) -> bool {
    match field(&requirement.value, "source") {
        Some(source) => provider_name(&source.to_lowercase()) == provider,
        None => &*requirement.name == provider,
    }
}

/// `aws`, of `registry.terraform.io/hashicorp/aws`.
fn provider_name(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or(address)
}

fn field(object: &Expr, name: &str) -> Option<String> {
    let ExprKind::Object(items) = &object.kind else {
        return None;
    };
    let (_, value) = items
        .iter()
        .find(|(key, _)| key.as_literal().as_deref() == Some(name))?;
    value.as_literal()
}

#[cfg(test)]
mod tests {
    use super::Constraints;

    #[test]
    fn constraints_allow_what_terraforms_do() {
        let cases = [
            ("1.2.3", "1.2.3", true),
            ("= 1.2", "1.2.1", false),
            ("!= 1.2.3", "1.2.3", false),
            ("> 1.2.3", "1.2.3", false),
            ("> 1.2.3", "1.2.4", true),
            (">= 1.2, < 2", "1.99.0", true),
            (">= 1.2, < 2", "2.0.0", false),
            ("<= v1.2.3", "1.2.3", true),
            ("~> 1.2", "1.9.0", true),
            ("~> 1.2", "2.0.0", false),
            ("~> 1.2.3", "1.2.9", true),
            ("~> 1.2.3", "1.3.0", false),
            ("latest", "7.0.0", true),
        ];
        for (text, version, is_allowed) in cases {
            let constraints = Constraints::default().and(text);
            assert_eq!(
                constraints.allow(&version.parse().unwrap()),
                is_allowed,
                "{text} {version}"
            );
        }
    }

    #[test]
    fn the_newest_release_is_shown_by_its_version_only_if_that_is_certain() {
        let cases = [
            ("", Some("(the latest release)")),
            ("3.12.0-beta1", Some("3.12.0")),
            ("< 3.12.2", Some("3.12.1")),
            ("<= 3.12.2, != 3.12.2, != 3.12.1", Some("3.12.0")),
            ("~> 3.12, ~> 3.12, > 3", Some("~> 3.12, > 3")),
            (">= 4, < 3", None),
            ("0, != 0", None),
        ];
        for (text, expected) in cases {
            let shown = Constraints::default()
                .and(text)
                .newest()
                .map(|release| release.shown);
            assert_eq!(shown.as_deref(), expected, "{text}");
        }
    }
}
