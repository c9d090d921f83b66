//! The target for HCL and its JSON form.

use std::path::PathBuf;

use crate::source::{Boundary, Contents, Overlays, Sources};
use crate::syntax::prescan::{self, Declaration, Section};
use crate::syntax::{self, Block};

/// Any file must parse or be refused, and its prescan must list all that the parser finds.
pub fn parser(bytes: &[u8]) {
    let sources = Sources::new(PathBuf::new(), Boundary::default(), Overlays::new());
    let file = sources.register("main.tf".as_ref(), Contents::new(bytes));
    for is_json in [false, true] {
        let Ok(body) = syntax::parse_configuration(file, is_json) else {
            continue;
        };
        let mut listed = Vec::new();
        if is_json {
            prescan::scan_json(bytes, |declaration| listed.push(declaration));
        } else {
            prescan::scan(bytes, |declaration| listed.push(declaration));
        }
        if file.is_utf8() && !listed.contains(&Declaration::Unclear) {
            for block in &body.blocks {
                assert_listed(block, &listed, is_json);
            }
        }
    }
}

fn assert_listed(block: &Block, listed: &[Declaration], is_json: bool) {
    let Some(section) = Section::named(block.kind.as_bytes()) else {
        return;
    };
    let labels = match section {
        Section::Resource | Section::Data => 2,
        Section::Module | Section::Provider | Section::Variable | Section::Output => 1,
        Section::Locals | Section::Terraform | Section::Import => 0,
    };
    // Terraform refuses a block with any other number.
    if block.labels.len() != labels {
        return;
    }
    // In JSON, other blocks are found by searching the text for their names.
    if !is_json || matches!(section, Section::Resource | Section::Provider) {
        assert!(
            listed.contains(&Declaration::Block(section, block.label(0))),
            "{listed:?}"
        );
    }
    if section == Section::Module
        && let Some(attribute) = block.body.attribute("source")
        && let Some(source) = attribute.value.as_literal()
    {
        assert!(listed.contains(&Declaration::Source(&source)), "{listed:?}");
    }
}
