//! The scripts that cloud-init makes of the commands in a cloud-config.

use super::{Script, ScriptLanguage, ScriptPlace};
use crate::document::{Document, Node, NodeType};
use crate::value::{Origin, TextBuilder};

pub fn scripts(config: &Node) -> Vec<Script> {
    let mut scripts = Vec::new();
    for key in ["bootcmd", "runcmd"] {
        scripts.extend(joined_commands(config, key));
    }
    scripts
}

/// The script that cloud-init makes of a list of commands (`shellify` in util.py).
fn joined_commands(config: &Node, key: &'static str) -> Option<Script> {
    let commands = config.get(key)?;
    let mut has_gaps = commands.is_open;
    let mut out = TextBuilder::default();
    let mut any_entry: Option<&Document> = None;
    for entry in commands.items() {
        match (entry.ty, entry.content()) {
            (NodeType::Null, _) => continue,
            (NodeType::List, _) => {
                for word in entry.items().filter_map(Node::content) {
                    push_quoted(word, &mut out);
                    any_entry = Some(word);
                }
            }
            (_, Some(line)) => {
                out.append(&line.slice(0..line.text.len()));
                any_entry = Some(line);
            }
            (_, None) => has_gaps = true,
        }
        out.push_str("\n", &origin_of(entry));
    }
    let document = any_entry?.sibling(&out.finish());
    let mut script = Script::new(
        ScriptLanguage::Shell,
        document.into(),
        ScriptPlace::Commands(key),
    );
    script.has_gaps = has_gaps;
    script.launch.shell = Some("sh".to_owned());
    Some(script)
}

/// One word of a command that is written as a list.
fn push_quoted(word: &Document, out: &mut TextBuilder) {
    let origin = Origin::default().with_span(word.span(0..word.text.len()));
    out.push_str("'", &origin);
    let mut copied = 0;
    for (at, _) in word.text.match_indices('\'') {
        out.append(&word.slice(copied..at));
        let own = word.piece_at(at).map_or(&origin, |piece| &piece.origin);
        out.push_str("'\\'", own);
        copied = at;
    }
    out.append(&word.slice(copied..word.text.len()));
    out.push_str("' ", &origin);
}

fn origin_of(node: &Node) -> Origin {
    Origin::default().with_span(node.first_line_span())
}
