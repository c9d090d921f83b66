//! The scripts that a payload holds, each as a document of its own that leads back to the source.

pub mod expansions;
mod printing;
mod shell;

pub use printing::{PrintedText, is_file_for_readers, is_printer};
pub use shell::{Region, Regions, is_shell};

use crate::document::{Document, Node};

/// The shell scripts in a cloud-config: its commands, and the scripts that it writes.
pub fn in_cloud_config(config: &Node) -> Vec<&Document> {
    let commands = config.items_of("runcmd").chain(config.items_of("bootcmd"));
    let mut scripts: Vec<&Document> = commands.filter_map(Node::content).collect();
    for file in config.items_of("write_files") {
        if let Some(content) = file.get("content")
            && content
                .text()
                .is_some_and(|text| text.starts_with("#!") && is_shell(text))
        {
            scripts.extend(content.content());
        }
    }
    scripts
}
