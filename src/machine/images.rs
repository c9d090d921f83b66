//! The families that are known, and which of them an image's names mean.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use hcl::{Map, Value};
use serde::Deserialize;

use super::{Family, words};
use crate::tables;

/// The families that the configuration declares, over the built-in ones.
#[derive(Clone, Default)]
pub struct Images {
    families: Vec<Arc<Family>>,
    /// Each family's settings as written or inherited, for `like` to copy.
    settings: BTreeMap<String, Map<String, Value>>,
}

#[derive(Debug)]
pub struct ImageError(pub String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FamiliesFile {
    keep_default_user: Vec<String>,
    image: Map<String, Map<String, Value>>,
}

struct BuiltInImages {
    images: Images,
    keep_default_user: Vec<String>,
}

static BUILT_IN: LazyLock<BuiltInImages> = LazyLock::new(|| {
    let file: FamiliesFile = tables::built_in(include_str!("../../rules/data/images/families.hcl"));
    let mut images = Images::default();
    for (name, settings) in file.image {
        images
            .add(&name, settings, &Images::default())
            .expect("the built-in families are valid");
    }
    BuiltInImages {
        images,
        keep_default_user: file.keep_default_user,
    }
});

impl Images {
    /// Adds a family of the user's own, given its name and the settings that its block holds.
    pub fn declare(&mut self, name: &str, mut own: Map<String, Value>) -> Result<(), ImageError> {
        if !own.contains_key("like") && !own.contains_key("title") {
            own.insert("title".to_owned(), name.into());
        }
        self.add(name, own, &BUILT_IN.images)
    }

    fn add(
        &mut self,
        name: &str,
        mut own: Map<String, Value>,
        earlier: &Self,
    ) -> Result<(), ImageError> {
        let settings_of = |name: &str| self.settings.get(name).or(earlier.settings.get(name));
        if settings_of(name).is_some() {
            return Err(ImageError(format!(
                "there is already an image named {name}"
            )));
        }
        let mut settings = Map::new();
        let model = own.shift_remove("like");
        if let Some(model) = &model {
            let Some(inherited) = model.as_str().and_then(settings_of) else {
                let names = earlier.settings.keys().map(String::as_str);
                let hint = crate::wording::nearest(model.as_str().unwrap_or_default(), names)
                    .map_or(String::new(), |name| format!(". Did you mean {name}?"));
                return Err(ImageError(format!(
                    "`like` names no earlier image: {model}{hint}"
                )));
            };
            settings = inherited.clone();
            settings.shift_remove("words");
            settings.shift_remove("is_generic");
            if own.contains_key("default_user") {
                settings.shift_remove("default_user_on");
            }
        }
        settings.extend(own);
        let mut family: Family = hcl::from_value(Value::Object(settings.clone()))
            .map_err(|error| ImageError(error.to_string()))?;
        if family.words.is_empty() {
            return Err(ImageError(
                "an image needs `words`: its id, or a part of its name".to_owned(),
            ));
        }
        family.name = name.to_owned();
        family
            .outranks
            .extend(model.as_ref().and_then(Value::as_str).map(str::to_owned));
        self.families.push(family.into());
        self.settings.insert(name.to_owned(), settings);
        Ok(())
    }

    pub fn built_in_families() -> &'static [Arc<Family>] {
        &BUILT_IN.images.families
    }

    pub(super) fn is_package_manager(command: &str) -> bool {
        let families = Self::built_in_families().iter();
        let mut commands = families.flat_map(|family| family.package_managers.iter().flatten());
        commands.any(|known| known == command)
    }

    /// The family that the names of one image mean, and the position of the name that shows it.
    pub fn recognise(&self, names: &[&str], platform: &str) -> Option<(Arc<Family>, usize)> {
        let mut matches = self.matches(names, platform);
        if matches.is_empty() {
            matches = BUILT_IN.images.matches(names, platform);
        }
        let is_outranked =
            |family: &Family| matches.iter().any(|(other, _)| other.outranks(family));
        let mut winners = matches.iter().filter(|(family, _)| !is_outranked(family));
        match (winners.next(), winners.next()) {
            (Some(only), None) => Some(only.clone()),
            _ => None,
        }
    }

    fn matches(&self, names: &[&str], platform: &str) -> Vec<(Arc<Family>, usize)> {
        let mut matches = Vec::new();
        for family in &self.families {
            if family
                .platform
                .as_ref()
                .is_some_and(|only| only != platform)
            {
                continue;
            }
            let has_word = |name: &&str| family.words.iter().any(|word| words::holds(name, word));
            if let Some(position) = names.iter().position(has_word) {
                matches.push((family.clone(), position));
            }
        }
        matches
    }
}

impl Family {
    fn outranks(&self, other: &Self) -> bool {
        let is_more_exact = other.is_generic && !self.is_generic && self.system == other.system;
        is_more_exact || self.outranks.contains(&other.name)
    }

    pub fn default_user(&self, platform: &str) -> Option<&str> {
        if self.platform.as_ref().is_some_and(|only| only != platform) {
            return None;
        }
        if let Some(user) = self.default_user_on.get(platform) {
            return Some(user);
        }
        let is_kept = BUILT_IN.keep_default_user.iter().any(|it| it == platform);
        self.default_user
            .as_deref()
            .filter(|user| is_kept && !user.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_names_give_their_family() {
        let cases = [
            (
                "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*",
                "ubuntu",
            ),
            ("0001-com-ubuntu-server-jammy", "ubuntu"),
            (
                "https://example.com/noble-server-cloudimg-amd64.img",
                "ubuntu",
            ),
            ("debian-12-amd64-*", "debian"),
            ("debian-cloud", "debian"),
            ("amzn2-ami-hvm-*-x86_64-gp2", "amazon_linux_2"),
            (
                "/aws/service/ecs/optimized-ami/amazon-linux-2/recommended",
                "amazon_linux_2",
            ),
            ("AL2_x86_64", "amazon_linux_2"),
            (
                "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
                "amazon_linux_2023",
            ),
            (
                "/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard",
                "amazon_linux_2023_eks",
            ),
            ("AL2023_ARM_64_STANDARD", "amazon_linux_2023_eks"),
            ("RHEL-9.4.0_HVM-*", "rhel"),
            ("Rocky-9-EC2-Base-*", "rocky"),
            ("suse-sles-15-sp5-v*", "suse"),
            ("openSUSE-MicroOS", "suse_micro"),
            ("alpine-3.20.1-x86_64-uefi-tiny-r0", "alpine_tiny"),
            ("Windows_Server-2022-English-Full-Base-*", "windows"),
            ("bottlerocket-aws-k8s-1.33-x86_64-*", "bottlerocket"),
            ("Flatcar-stable-*", "flatcar"),
            ("fedora-coreos-stable", "fedora_coreos"),
            ("talos-v1.9.0-eu-west-1-amd64", "talos"),
            ("ami-0123456789abcdef0", ""),
            ("amazon-eks-node-*", ""),
            ("ubuntu-to-windows-gateway", ""),
        ];
        for (name, expected) in cases {
            let found = Images::default().recognise(&[name], "EC2");
            let family = found.as_ref().map_or("", |(family, _)| &family.name);
            assert_eq!(family, expected, "{name}");
        }
    }

    #[test]
    fn every_family_has_a_title_and_a_source() {
        for family in Images::built_in_families() {
            assert!(
                !family.title.is_empty() && !family.source.is_empty(),
                "{}",
                family.name
            );
        }
    }
}
