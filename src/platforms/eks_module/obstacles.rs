//! What is wrong with a node group's inputs, given what the module makes of them.

use super::groups::{Hook, NodeGroup};
use super::recipe::{ModuleRelease, NodeLayout, Recipe};
use crate::finding::Severity;
use crate::machine::{Agent, Image, System};
use crate::platforms::obstacle::{Obstacle, ObstacleKind, is_unset};
use crate::value::{PieceKind, Value};

/// A hook with one of these in it may join the node to the cluster by itself.
const BOOTSTRAP_WORDS: [&str; 6] = [
    "bootstrap.sh",
    "Bootstrap",
    "NodeConfig",
    "nodeadm",
    "api-server",
    "kubeadm",
];

pub fn dropped(
    hook: Hook,
    group: &NodeGroup,
    recipe: &Recipe,
    release: &ModuleRelease,
) -> Obstacle {
    if let Some(switch) = recipe.template_is_off {
        return Obstacle::ignored(
            format!(
                "is not used: with {switch} = false, the module makes no launch template to put it in"
            ),
            format!("Remove {switch}, or put the user data in your own launch template"),
        );
    }
    if recipe.would_use(hook, true) {
        let remedy = match hook {
            Hook::PostNodeadm => "Move it to cloudinit_pre_nodeadm",
            Hook::PostBootstrap if recipe.uses(Hook::PreBootstrap) && !recipe.has_custom_image => {
                "Move it to pre_bootstrap_user_data, or set ami_id and enable_bootstrap_user_data"
            }
            _ if recipe.has_custom_image => "Set enable_bootstrap_user_data = true",
            _ => "Set ami_id and enable_bootstrap_user_data = true",
        };
        return Obstacle::ignored(
            "is not used: the module drops it for a managed node group without enable_bootstrap_user_data",
            remedy,
        );
    }
    let predicate = format!(
        "is not used: release {} of the module writes this group's user data for {}, and leaves it out of that",
        release.major(),
        recipe.layout.title()
    );
    let obstacle = Obstacle::ignored(predicate, instead_of(hook, recipe, release));
    // A group that has the hooks of two kinds of image is ready for either.
    let is_given = |other: &Hook| recipe.uses(*other) && !is_unset(group.hook(*other));
    let has_counterpart = Hook::ALL
        .iter()
        .filter(|other| other.is_for_nodeadm() != hook.is_for_nodeadm())
        .any(is_given);
    if has_counterpart {
        obstacle.at_most(Severity::Notice)
    } else {
        obstacle
    }
}

fn instead_of(hook: Hook, recipe: &Recipe, release: &ModuleRelease) -> String {
    let named = recipe.image.as_str().and_then(NodeLayout::of_type);
    match (recipe.layout, hook) {
        (NodeLayout::Bottlerocket, _) => "Write settings in bootstrap_extra_args; scripts go in a bootstrap container".to_owned(),
        (NodeLayout::Nodeadm, Hook::ExtraArguments) => {
            "Set kubelet flags in a NodeConfig, in a part of cloudinit_pre_nodeadm with content_type = \"application/node.eks.aws\"".to_owned()
        }
        (NodeLayout::Nodeadm, Hook::PreBootstrap | Hook::PostBootstrap) => {
            "Move it to a part of cloudinit_pre_nodeadm with content_type = \"text/x-shellscript\", starting with #!/bin/bash".to_owned()
        }
        (NodeLayout::Windows, _) => "Write PowerShell in pre_bootstrap_user_data".to_owned(),
        _ if named == Some(NodeLayout::BootstrapScript) && release.goes_by_image_type() => {
            format!("Use pre_bootstrap_user_data, or {}", NodeLayout::Nodeadm.selection(release))
        }
        _ => format!("For Amazon Linux 2023, {}", NodeLayout::Nodeadm.selection(release)),
    }
}

/// The module writes for one kind of image, and the group boots another.
pub fn wrong_image(
    group: &NodeGroup,
    recipe: &Recipe,
    image: Option<&Image>,
    release: &ModuleRelease,
) -> Option<Obstacle> {
    let image = image?;
    let family = &image.family;
    let needed = if family.agent == Some(Agent::Bottlerocket) {
        NodeLayout::Bottlerocket
    } else if family.system == System::Windows {
        NodeLayout::Windows
    } else if family.has_nodeadm {
        NodeLayout::Nodeadm
    } else if family.name == "amazon_linux_2" {
        NodeLayout::BootstrapScript
    } else {
        return None;
    };
    let is_mime = |layout| matches!(layout, NodeLayout::BootstrapScript | NodeLayout::Nodeadm);
    let only_adds_parts = !recipe.bootstraps && is_mime(needed) && is_mime(recipe.layout);
    let has_hook = Hook::ALL.iter().any(|hook| !is_unset(group.hook(*hook)));
    if needed == recipe.layout
        || only_adds_parts
        || recipe.template_is_off.is_some()
        || !(recipe.bootstraps || has_hook)
    {
        return None;
    }
    // With no image named, it is the module's default that does not suit the switches.
    if !recipe.has_custom_image && !group.is_managed {
        return None;
    }
    let mut obstacle = Obstacle::new(
        ObstacleKind::WrongFormat,
        format!(
            "is {}, and the module writes this group's user data for {}",
            needed.title(),
            recipe.layout.title()
        ),
        format!("In the group, {}", needed.selection(release)),
    );
    obstacle.other_place = Some((image.span, "the image's name"));
    Some(obstacle)
}

/// EKS adds its own bootstrap only to the images that it picks.
pub fn no_bootstrap(group: &NodeGroup, recipe: &Recipe, image: Option<&Image>) -> Option<Obstacle> {
    if !recipe.has_custom_image || recipe.bootstraps || recipe.template_is_off.is_some() {
        return None;
    }
    let used = group.inputs.iter().filter(|(hook, _)| recipe.uses(**hook));
    if used
        .flat_map(|(_, input)| input.texts())
        .any(|text| may_bootstrap(&text))
    {
        return None;
    }
    let is_stock_image = image.is_some_and(|image| image.family.has_nodeadm);
    let (outcome, severity) = if is_stock_image {
        (
            "so nodeadm gets no NodeConfig and the nodes never join",
            Severity::Warning,
        )
    } else {
        (
            "so the nodes join only if the image does that by itself",
            Severity::Notice,
        )
    };
    let predicate = format!(
        "names a custom image, for which neither EKS nor the module adds a bootstrap, {outcome}"
    );
    Some(
        Obstacle::new(
            ObstacleKind::WrongFormat,
            predicate,
            "Set enable_bootstrap_user_data = true",
        )
        .at_most(severity),
    )
}

fn may_bootstrap(hook: &Value) -> bool {
    hook.any_side(&mut |side| {
        let Some(text) = side.as_text().filter(|_| side.as_hole().is_none()) else {
            return !is_unset(side);
        };
        let mut has_word = false;
        text.for_each_leaf(&mut |piece| {
            if let PieceKind::Known(known) = &piece.kind {
                has_word |= BOOTSTRAP_WORDS
                    .iter()
                    .any(|word| known.as_str().contains(word));
            }
        });
        has_word
    })
}

/// The module puts its own text straight after a hook, on the same line.
pub fn broken_line(hook: Hook, value: &Value, recipe: &Recipe) -> Option<Obstacle> {
    if !recipe.bootstraps
        || !matches!(
            recipe.layout,
            NodeLayout::BootstrapScript | NodeLayout::Windows
        )
    {
        return None;
    }
    let end = value.as_text()?.known_suffix();
    let last_line = end.rsplit('\n').next()?.trim();
    let last_character = end.trim_end().chars().next_back()?;
    let (predicate, remedy) = match hook {
        Hook::PreBootstrap
            if !last_line.is_empty()
                && !last_line.starts_with('#')
                && !matches!(last_character, ';' | '&') =>
        {
            (
                "does not end with a line break, so the module's next command runs on into its last line",
                "End it with \\n, or write it as a heredoc",
            )
        }
        Hook::ExtraArguments if last_line.is_empty() && !matches!(last_character, '\\' | '`') => (
            "ends with a line break, which cuts the module's bootstrap command off from its other arguments",
            "Wrap it in trimspace()",
        ),
        _ => return None,
    };
    Some(Obstacle::new(ObstacleKind::WrongFormat, predicate, remedy).at_most(Severity::Warning))
}
