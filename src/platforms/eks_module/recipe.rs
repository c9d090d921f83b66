//! Which kind of user data a release of the module writes for a node group, and which hooks go
//! into it.

use super::groups::{Hook, NodeGroup};
use crate::platforms::obstacle::{is_set, is_unset};
use crate::value::{Assumptions, Origin, Text, Type, Value};
use crate::workspace::{Definition, Release};

/// A group whose switches can be set in more ways than this is not modelled.
const MOST_RECIPES: usize = 16;

/// Types of image that release 20 came to know later than 20.9, each with that minor release.
const LATER_TYPES: [(&str, u64); 5] = [
    ("AL2023_x86_64_NEURON", 25),
    ("AL2023_x86_64_NVIDIA", 25),
    ("BOTTLEROCKET_ARM_64_FIPS", 32),
    ("BOTTLEROCKET_x86_64_FIPS", 32),
    ("AL2023_ARM_64_NVIDIA", 37),
];

/// Arguments of the root module that release 21 refuses.
const REMOVED_IN_21: [&str; 4] = [
    "cluster_name",
    "cluster_version",
    "eks_managed_node_group_defaults",
    "self_managed_node_group_defaults",
];

pub struct ModuleRelease {
    number: [u64; 3],
    pub is_root: bool,
}

impl ModuleRelease {
    /// `None` for a release that is not modelled. A call that allows the latest one is taken for
    /// release 21, if that would accept it.
    pub fn of(release: &Release, address: &str, call: &Definition) -> Option<Self> {
        let version = &release.version;
        let is_root = !address.contains("//");
        let number = if release.is_latest() {
            [21, version.minor, version.patch]
        } else {
            [version.major, version.minor, version.patch]
        };
        let is_refused = number[0] == 21
            && is_root
            && REMOVED_IN_21.iter().any(|name| call.expr(name).is_some());
        ((18..=21).contains(&number[0]) && !is_refused).then_some(Self { number, is_root })
    }

    pub fn major(&self) -> u64 {
        self.number[0]
    }

    /// Earlier releases go by `platform` alone.
    pub fn goes_by_image_type(&self) -> bool {
        self.number >= [20, 9, 0]
    }

    /// The root module passed them on a little later than the submodules took them.
    pub fn has_nodeadm_hooks(&self) -> bool {
        self.number >= if self.is_root { [20, 8, 4] } else { [20, 5, 0] }
    }

    fn knows_type(&self, image_type: &str) -> bool {
        let later = LATER_TYPES.iter().find(|(name, _)| *name == image_type);
        self.goes_by_image_type() && later.is_none_or(|(_, minor)| self.number >= [20, *minor, 0])
    }

    /// `None` where EKS decides.
    fn default_type(&self, is_managed: bool) -> Option<&'static str> {
        if self.major() >= 21 {
            Some("AL2023_x86_64_STANDARD")
        } else if is_managed {
            None
        } else {
            Some("AL2_x86_64")
        }
    }
}

/// The module's four kinds of user data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeLayout {
    BootstrapScript,
    Nodeadm,
    Bottlerocket,
    Windows,
}

impl NodeLayout {
    /// Each with the start of its `ami_type`, and its `platform`.
    const ALL: [(Self, &str, &str); 4] = [
        (Self::BootstrapScript, "AL2_", "linux"),
        (Self::Nodeadm, "AL2023_", "al2023"),
        (Self::Bottlerocket, "BOTTLEROCKET_", "bottlerocket"),
        (Self::Windows, "WINDOWS_", "windows"),
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::BootstrapScript => "Amazon Linux 2",
            Self::Nodeadm => "Amazon Linux 2023",
            Self::Bottlerocket => "Bottlerocket",
            Self::Windows => "Windows",
        }
    }

    /// How to make a release write this kind.
    pub fn selection(self, release: &ModuleRelease) -> String {
        let (image_type, platform) = match self {
            Self::BootstrapScript => ("AL2_x86_64", "linux"),
            Self::Nodeadm => ("AL2023_x86_64_STANDARD", "al2023"),
            Self::Bottlerocket => ("BOTTLEROCKET_x86_64", "bottlerocket"),
            Self::Windows => ("WINDOWS_CORE_2022_x86_64", "windows"),
        };
        if release.goes_by_image_type() {
            format!("set ami_type, as to \"{image_type}\"")
        } else if self == Self::Nodeadm && !release.has_nodeadm_hooks() {
            format!("move to release 20.9 or later, and set ami_type, as to \"{image_type}\"")
        } else {
            format!("set platform = \"{platform}\"")
        }
    }

    pub fn of_type(image_type: &str) -> Option<Self> {
        let found = Self::ALL
            .iter()
            .find(|(_, start, _)| image_type.starts_with(start));
        found.map(|(layout, ..)| *layout)
    }

    fn of_platform(platform: &str) -> Option<Self> {
        let found = Self::ALL.iter().find(|(.., name)| *name == platform);
        found.map(|(layout, ..)| *layout)
    }
}

/// How one group's user data is made, on one side of the unknown conditions.
pub struct Recipe {
    pub layout: NodeLayout,
    /// The module joins the node to the cluster, which it otherwise leaves to EKS.
    pub bootstraps: bool,
    /// The switch that keeps the module from making a launch template.
    pub template_is_off: Option<&'static str>,
    pub has_custom_image: bool,
    /// The image's id or type, or null.
    pub image: Value,
    has_nodeadm_hooks: bool,
    passes_bare_powershell: bool,
}

impl Recipe {
    /// One for each way in which the group exists. `None` where a hole or a template of the user's
    /// own decides.
    pub fn all_of(group: &NodeGroup, release: &ModuleRelease) -> Vec<(Assumptions, Option<Self>)> {
        let switches = group.switches.iter().map(|input| input.value.clone());
        let split = Value::tuple(switches.collect()).variants(&group.exists, MOST_RECIPES);
        let mut recipes = Vec::new();
        for (when, switches) in split.each {
            let switches = switches.as_items().unwrap_or_default();
            if switches.first().and_then(|create| flag(create, true)) != Some(false) {
                recipes.push((when, Self::new(switches, group, release)));
            }
        }
        recipes
    }

    fn new(switches: &[Value], group: &NodeGroup, release: &ModuleRelease) -> Option<Self> {
        let [
            _,
            image_id,
            image_type,
            platform,
            bootstraps,
            template,
            creates_template,
            uses_template,
        ] = switches
        else {
            return None;
        };
        if !is_unset(template) {
            return None;
        }
        let default_type = release.default_type(group.is_managed);
        let is_type_read = release.goes_by_image_type() || group.is_managed;
        let image_type = match default_type {
            Some(name) if image_type.is_null() || !is_type_read => {
                Text::computed(name, Origin::at(group.span)).into()
            }
            _ => image_type.clone(),
        };
        let has_switch_to_use = group.is_managed && release.major() >= 19;
        let template_is_off = if !flag(creates_template, true)? {
            Some("create_launch_template")
        } else if has_switch_to_use && !flag(uses_template, true)? {
            Some("use_custom_launch_template")
        } else {
            None
        };
        Some(Self {
            layout: layout(&image_type, platform, group, release)?,
            bootstraps: !group.is_managed || flag(bootstraps, false)?,
            template_is_off,
            has_custom_image: is_set(image_id),
            image: if is_unset(image_id) {
                image_type
            } else {
                image_id.clone()
            },
            has_nodeadm_hooks: release.has_nodeadm_hooks(),
            passes_bare_powershell: release.major() >= 20,
        })
    }

    pub fn uses(&self, hook: Hook) -> bool {
        self.template_is_off.is_none() && self.would_use(hook, self.bootstraps)
    }

    pub fn would_use(&self, hook: Hook, bootstraps: bool) -> bool {
        match (self.layout, hook) {
            (NodeLayout::Nodeadm, Hook::PreNodeadm) => self.has_nodeadm_hooks,
            (NodeLayout::Nodeadm, Hook::PostNodeadm) => self.has_nodeadm_hooks && bootstraps,
            (NodeLayout::Nodeadm, _) | (_, Hook::PreNodeadm | Hook::PostNodeadm) => false,
            (NodeLayout::Bottlerocket, _) => hook == Hook::ExtraArguments,
            (NodeLayout::BootstrapScript, Hook::PreBootstrap) => true,
            (NodeLayout::Windows, Hook::PreBootstrap) => bootstraps || self.passes_bare_powershell,
            _ => bootstraps,
        }
    }
}

fn layout(
    image_type: &Value,
    platform: &Value,
    group: &NodeGroup,
    release: &ModuleRelease,
) -> Option<NodeLayout> {
    if release.goes_by_image_type() && !image_type.is_null() {
        let name = image_type.as_str()?;
        if let Some(layout) = NodeLayout::of_type(name).filter(|_| release.knows_type(name)) {
            return Some(layout);
        }
    }
    // These fail on a type that they do not know.
    if release.major() >= 21 || release.goes_by_image_type() && !group.is_managed {
        return None;
    }
    let name = if platform.is_null() {
        "linux"
    } else {
        platform.as_str()?
    };
    NodeLayout::of_platform(name)
}

/// `None` if it is not known.
fn flag(value: &Value, default: bool) -> Option<bool> {
    if value.is_null() {
        return Some(default);
    }
    value.convert(&Type::Bool).ok()?.as_bool()
}
