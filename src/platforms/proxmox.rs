//! What Proxmox needs to give a machine its cloud-init settings.

use super::obstacle::{Obstacle, ObstacleKind, is_set};
use crate::syntax::Block;
use crate::value::Value;
use crate::workspace::Definition;

/// The first of these that is set gets the finding.
const SETTINGS: [&str; 5] = ["cicustom", "ciuser", "sshkeys", "cipassword", "ipconfig0"];
const CUSTOM_FILES: [&str; 4] = ["user=", "network=", "meta=", "vendor="];

/// From release 3, Telmate's provider removes every drive of a clone that the resource does not
/// list. Only that release has `disks`, and slots with names.
pub(super) fn missing_drive(machine: &Definition, setting: &str) -> Option<Obstacle> {
    let first = SETTINGS
        .into_iter()
        .find(|name| machine.expr(name).is_some())?;
    if setting != first || machine.expr("cloudinit_cdrom_storage").is_some() {
        return None;
    }
    let (tree, flat) = (machine.blocks("disks"), machine.blocks("disk"));
    let remedy = if !tree.is_empty() && flat.is_empty() && !tree.into_iter().any(may_hold_drive) {
        "In disks, add a slot such as ide.ide2 with a cloudinit block that sets storage"
    } else if !flat.is_empty() && flat.into_iter().all(is_other_drive) {
        "Add a disk block with type = \"cloudinit\", slot = \"ide2\" and a storage"
    } else {
        return None;
    };
    Some(Obstacle::ignored(
        "never reaches the guest: the resource lists no cloud-init drive, and the provider removes the template's",
        remedy,
    ))
}

/// A slot that is ignored keeps what the template has in it.
fn may_hold_drive(block: &Block) -> bool {
    block.generated_kind() == "cloudinit"
        || block.body.attribute("ignore").is_some()
        || block.body.blocks.iter().any(may_hold_drive)
}

fn is_other_drive(disk: &Block) -> bool {
    let disk = Definition::new(disk);
    let has_named_slot = disk
        .literal("slot")
        .is_some_and(|slot| slot.starts_with(char::is_alphabetic));
    let is_other_type = disk.expr("type").is_none()
        || matches!(disk.literal("type").as_deref(), Some("disk" | "cdrom"));
    has_named_slot && is_other_type
}

pub(super) fn unnamed_custom_file(cicustom: &Value) -> Option<Obstacle> {
    let start = cicustom.as_text()?.known_prefix();
    let is_named = |entry: &str| {
        let entry = entry.trim_start();
        CUSTOM_FILES
            .iter()
            .any(|name| entry.starts_with(name) || name.starts_with(entry))
    };
    if start.split(',').all(is_named) {
        return None;
    }
    Some(Obstacle::new(
        ObstacleKind::WrongFormat,
        "has an entry that does not start with user=, network=, meta= or vendor=, which Proxmox refuses",
        "Write it as user=local:snippets/FILE, with commas between entries",
    ))
}

/// `custom` is Telmate's `cicustom`, or the id of the file that bpg's provider puts in it.
pub(super) fn replaced_by_custom_file(custom: &Value) -> Option<Obstacle> {
    if !is_set(custom) {
        return None;
    }
    if let Some(text) = custom.as_text().filter(|_| custom.as_hole().is_none()) {
        let (start, end) = (text.known_prefix(), text.known_suffix());
        let is_file_id = !start.contains('=') && start.contains(":snippets/");
        if !(is_file_id
            || start.starts_with("user=")
            || start.contains(",user=")
            || end.contains(",user="))
        {
            return None;
        }
    }
    let obstacle = Obstacle::ignored(
        "has no effect: Proxmox gives the guest the custom user data in place of what it would generate",
        "Set it in that cloud-config, or pass the file as vendor data",
    );
    Some(obstacle.beside(custom, "the custom user data"))
}
