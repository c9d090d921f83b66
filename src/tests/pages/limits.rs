//! The tables of limits.

use super::{assert_is_current, section};
use crate::limits::*;
use crate::syntax::{CHAINED_OPERATORS, NESTING_DEPTH};
use crate::wording::grouped;

fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
}

fn count(number: usize) -> String {
    grouped(number as u64)
}

fn failing() -> Vec<(&'static str, String)> {
    vec![
        ("The size of a file", mebibytes(FILE_BYTES)),
        ("The size of a plan", mebibytes(PLAN_BYTES)),
        ("Resources with sinks in a plan", count(PLAN_RESOURCES)),
        (
            "Members of lists and objects in those resources, or in a plan's variables",
            count(PLAN_MEMBERS),
        ),
        (
            "Members of lists and objects in one planned resource",
            count(PLANNED_RESOURCE_MEMBERS),
        ),
        ("Levels of nesting in a plan", count(PLAN_DEPTH)),
        (
            "The size of a value, at about 100 bytes for each member",
            mebibytes(VALUE_WEIGHT),
        ),
        ("Levels in a value", grouped(VALUE_DEPTH.into())),
        ("Levels of nesting in a file", count(NESTING_DEPTH)),
        ("Levels of nesting in a JSON file", count(JSON_DEPTH)),
        ("Chained operators", count(CHAINED_OPERATORS)),
        (
            "Expressions and references in one chain",
            count(EXPRESSION_DEPTH),
        ),
        ("Levels of module calls", count(MODULE_DEPTH)),
        (
            "Module instances in one root module",
            count(MODULE_INSTANCES),
        ),
        (
            "Levels of templates that call templates",
            count(TEMPLATE_DEPTH),
        ),
        (
            "Discovered variable files for one root module",
            count(VARIABLE_FILES),
        ),
        (
            "Levels of `read_terragrunt_config()`",
            count(TERRAGRUNT_DEPTH),
        ),
        (
            "`include` blocks in one file of Terragrunt",
            count(TERRAGRUNT_INCLUDES),
        ),
        ("Steps for one value", grouped(PAYLOAD_STEPS)),
        (
            "Steps for one root module, apart from those given back",
            grouped(ROOT_STEPS),
        ),
        ("Steps given back for one value", grouped(ALLOWED_STEPS)),
        ("Steps given back in one root module", grouped(FLEET_STEPS)),
        (
            "Steps for one value, once its root module is past its limit",
            grouped(LAST_RESORT_STEPS),
        ),
        ("The size of unpacked gzip", mebibytes(INFLATED_BYTES)),
        ("Levels of YAML", count(YAML_DEPTH)),
        ("YAML nodes, with aliases expanded", grouped(YAML_NODES)),
        ("Bits in a number", count(NUMBER_BITS)),
    ]
}

fn costing_precision() -> Vec<(&'static str, usize, &'static str)> {
    vec![
        (
            "Combinations of unknown conditions in one value",
            VARIANTS,
            "Later conditions become holes",
        ),
        (
            "Combinations of unknown conditions in one call or operator",
            OPERAND_VARIANTS,
            "Later conditions become holes",
        ),
        (
            "Instances of one block",
            INSTANCES,
            "One instance with an unknown key stands for all",
        ),
        (
            "Members of a list or map that are sinks",
            INSTANCES,
            "The rest are listed as one skipped value",
        ),
        (
            "Members of an argument with no sink, at all depths",
            STRAY_MEMBERS,
            "The rest are not searched for scripts",
        ),
        (
            "Evaluations of one root module with more of its defaults as holes",
            PASSES,
            "What later defaults hide is not checked",
        ),
        (
            "Members of a collection with an unknown index",
            MEMBERS_TO_CHOOSE_FROM,
            "The member is a hole",
        ),
        (
            "Entries under the folder of a `fileset()`",
            FILESET_ENTRIES,
            "The result is a hole",
        ),
        (
            "Layers of base64 and gzip",
            LAYERS,
            "What is inside is not checked",
        ),
        (
            "Levels of MIME archives",
            MIME_DEPTH,
            "Deeper parts are not checked",
        ),
        ("Parts of one payload", PARTS, "No part is checked"),
        (
            "Bytes in a decoded payload, or in a JSON or TOML document",
            PARSED_BYTES,
            "Only its size and encoding are checked",
        ),
        (
            "Levels of nesting in a JSON document",
            JSON_DEPTH,
            "Only its size is checked",
        ),
        (
            "Bytes in a script",
            SCRIPT_BYTES,
            "The script is not checked",
        ),
        (
            "Nested statements and operands in PowerShell",
            POWERSHELL_DEPTH,
            "The rest of the script is not checked",
        ),
        (
            "Commands and lines in a shell script",
            SCRIPT_COMMANDS,
            "The script is not checked",
        ),
        (
            "Open brackets in a shell script; the parser takes fewer levels of blocks",
            SCRIPT_DEPTH,
            "The script is not checked",
        ),
        (
            "Commands on one line of a shell script",
            SCRIPT_LINE_COMMANDS,
            "The script is not checked",
        ),
        (
            "Levels of scripts inside scripts",
            SCRIPT_NESTING,
            "Deeper ones are taken as text",
        ),
        (
            "Parses of one shell script, to try what its holes may hold; a long one gets fewer",
            SCRIPT_TRIALS,
            "The script is not checked",
        ),
        (
            "Sections of a YAML document whose structure a hole decides",
            YAML_GAPS,
            "The document is not checked",
        ),
        (
            "Findings of one rule in one value",
            FINDINGS_PER_RULE,
            "Later ones are left out",
        ),
        (
            "Trials of one root module, to prove fixes",
            FIX_TRIALS,
            "The remaining fixes are not offered",
        ),
    ]
}

#[test]
fn the_page_of_limits_is_current() {
    let rows = failing()
        .into_iter()
        .map(|(what, limit)| vec![what.to_owned(), limit]);
    let mut page = section(
        "Limits that fail the run",
        &["What", "Limit"],
        rows.collect(),
    );
    let rows = costing_precision().into_iter();
    let rows =
        rows.map(|(what, limit, outcome)| vec![what.to_owned(), count(limit), outcome.to_owned()]);
    page += &section(
        "Limits that cost precision",
        &["What", "Limit", "Past it"],
        rows.collect(),
    );
    assert_is_current("docs/limits.md", &page);
}
