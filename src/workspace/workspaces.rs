//! What a root module and its folder say of its Terraform workspaces.

use std::collections::BTreeSet;
use std::path::Path;

use super::{ProcessEnvironment, Workspace};

impl Workspace {
    /// The choice that `terraform workspace select` has recorded.
    pub fn selected_workspace(&self, root: &Path, process: &ProcessEnvironment) -> Option<String> {
        let path = process.data_folder_of(root).join("environment");
        if !self.sources.has_entry(&path) {
            return None;
        }
        let name = self.sources.read(&path).ok()?.text().trim();
        is_workspace_name(name).then(|| name.to_owned())
    }

    /// The local backend keeps a folder for each workspace.
    pub fn workspaces_with_state(&self, root: &Path) -> BTreeSet<String> {
        let mut names = self.sources.folders_in(&root.join("terraform.tfstate.d"));
        names.retain(|name| is_workspace_name(name));
        names
    }
}

/// Terraform takes a name that needs no escaping in the path of a URL.
fn is_workspace_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.~$&+=:@".contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

/// If a file reads `terraform.workspace`, makes `names` a set, and adds the quoted words that stand
/// on those lines.
pub(super) fn note_mentions(text: &str, names: &mut Option<BTreeSet<String>>) {
    const MENTION: &str = "terraform.workspace";
    if memchr::memmem::find(text.as_bytes(), MENTION.as_bytes()).is_none() {
        return;
    }
    let names = names.get_or_insert_default();
    for line in text.lines().filter(|line| line.contains(MENTION)) {
        let quoted = line.split('"').skip(1).step_by(2);
        names.extend(
            quoted
                .filter(|word| is_workspace_name(word))
                .map(str::to_owned),
        );
    }
}
