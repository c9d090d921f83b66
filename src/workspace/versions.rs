//! Which release of a provider or module a configuration selects.

use std::collections::BTreeMap;
use std::path::Path;

use semver::Version;
use serde::Deserialize;

use super::{Definition, Workspace};
use crate::syntax::prescan::Section;
use crate::syntax::{Expr, ExprKind};

/// Stands for "the latest" in one place of a version, since there is no registry to ask.
const LATEST: u64 = 9_999;

/// Terraform's version constraints, which differ from Cargo's in `~>`, in `!=` and in bare versions.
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

impl Constraints {
    /// Adds constraints such as `>= 1.2, < 2`. One that does not parse constrains nothing.
    pub fn and(mut self, text: &str) -> Self {
        for constraint in text.split(',').map(str::trim) {
            let (operator, version) = constraint.split_at(constraint.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
            let given: Option<Vec<u64>> =
                version.split(['-', '+']).next().unwrap_or("").split('.').map(|part| part.parse().ok()).collect();
            let Some(given) = given.filter(|given| given.len() <= 3) else { continue };
            let filled = |kept: usize, fill| {
                std::array::from_fn(|place| given.get(place).copied().filter(|_| place < kept).unwrap_or(fill))
            };
            let (exact, latest): ([u64; 3], _) = (filled(3, 0), [LATEST; 3]);
            match operator.trim_end_matches(['v', ' ']) {
                "" | "=" => self.ranges.push((exact, exact)),
                "!=" => self.excluded.push(exact),
                ">=" => self.ranges.push((exact, latest)),
                ">" => self.ranges.push(([exact[0], exact[1], exact[2].saturating_add(1)], latest)),
                "<=" => self.ranges.push(([0; 3], exact)),
                "<" => self.ranges.push(([0; 3], previous(exact))),
                "~>" => self.ranges.push((exact, filled((given.len() - 1).max(1), LATEST))),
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
        self.ranges.iter().all(|(first, last)| (*first..=*last).contains(&version)) && !self.excluded.contains(&version)
    }

    /// The newest release that is allowed, or `None` if the constraints contradict each other.
    pub fn newest(&self) -> Option<Release> {
        let mut newest = self.ranges.iter().map(|(_, last)| *last).min().unwrap_or([LATEST; 3]);
        while self.excluded.contains(&newest) && newest != [0; 3] {
            newest = previous(newest);
        }
        let version = Version::new(newest[0], newest[1], newest[2]);
        let shown = match self.written.as_slice() {
            _ if !newest.contains(&LATEST) => version.to_string(),
            [] => "(the latest release)".to_owned(),
            written => written.join(", "),
        };
        self.allow(&version).then_some(Release { version, shown })
    }
}

fn previous(version: [u64; 3]) -> [u64; 3] {
    match version {
        [0, 0, 0] => version,
        [major, 0, 0] => [major - 1, LATEST, LATEST],
        [major, minor, 0] => [major, minor - 1, LATEST],
        [major, minor, patch] => [major, minor, patch - 1],
    }
}

#[derive(Deserialize)]
struct LockFile {
    #[serde(default)]
    provider: BTreeMap<String, Locked>,
}

#[derive(Deserialize)]
struct Locked {
    version: String,
}

impl Workspace {
    /// The release in the root's lock file, else the newest that the root and its local modules allow.
    pub fn provider_release(&self, root: &Path, provider: &str) -> Option<Release> {
        self.locked_release(root, provider).or_else(|| {
            let constraints = self.reachable(root).flat_map(|(folder, _)| self.constraints_in(&folder, provider));
            constraints.fold(Constraints::default(), |all, text| all.and(&text)).newest()
        })
    }

    fn locked_release(&self, root: &Path, provider: &str) -> Option<Release> {
        let path = root.join(".terraform.lock.hcl");
        let file = path.exists().then(|| self.sources.read(&path).ok())??;
        let lock: LockFile = hcl::from_str(file.text().trim_start_matches('\u{feff}')).ok()?;
        let (_, locked) =
            lock.provider.into_iter().find(|(address, _)| address.rsplit('/').next() == Some(provider))?;
        Constraints::default().and(&locked.version).newest()
    }

    fn constraints_in(&self, folder: &Path, provider: &str) -> Vec<String> {
        let module = self.module(folder);
        let (settings, _) = module.select(&self.sources, Section::Terraform, &|_| true);
        let requirements = settings.iter().flat_map(|settings| settings.blocks("required_providers"));
        // A module names a provider once, so a later mention is an override.
        let required = requirements.flat_map(|block| &block.body.attributes).rfind(|requirement| {
            let source = field(&requirement.value, "source");
            source.map_or(&*requirement.name == provider, |source| {
                source.to_lowercase().rsplit('/').next() == Some(provider)
            })
        });
        let required =
            required.and_then(|required| required.value.as_literal().or_else(|| field(&required.value, "version")));
        let (configurations, _) = module.select(&self.sources, Section::Provider, &|name| name == provider);
        required
            .into_iter()
            .chain(configurations.iter().filter_map(|block: &Definition| block.literal("version")))
            .collect()
    }
}

fn field(object: &Expr, name: &str) -> Option<String> {
    let ExprKind::Object(items) = &object.kind else { return None };
    items.iter().find(|(key, _)| key.as_literal().as_deref() == Some(name))?.1.as_literal()
}
