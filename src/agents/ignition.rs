//! Ignition, which stops the boot if it cannot use its config.
//!
//! The facts are from `config/util/config.go` and `docs/specs.md` of coreos/ignition at a5d574a8.

use std::sync::LazyLock;

use semver::Version;

use super::violations::{DocumentReader, key_of};
use crate::check::{Diagnosis, RuleContext};
use crate::document::{Node, NodeType, Schema};
use crate::finding::Severity;
use crate::machine::Agent;
use crate::payload::{Format, Part};
use crate::tables;
use crate::value::{Material, PieceKind};

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| tables::built_in(include_str!("../../rules/data/schemas/ignition.hcl")));

const STOPS: &str = "Ignition stops the boot";

pub(super) fn refused(context: &RuleContext, whole: &Part) -> Vec<Diagnosis> {
    if let Some(diagnosis) =
        not_transpiled(context, whole).or_else(|| wrong_provider(context, whole))
    {
        return vec![diagnosis];
    }
    let Some(root) = whole.ignition_config() else {
        return Vec::new();
    };
    let reader = DocumentReader {
        subject: context.name,
        agent: "Ignition",
        outcome: STOPS,
    };
    let mut found = Vec::new();
    match root
        .get("ignition")
        .map(|ignition| specification(&reader, ignition))
    {
        Some(Err(fault)) => found.push(*fault),
        Some(Ok(Some((major, node)))) => {
            let remedy = |wanted| format!("Write the config in specification {wanted}");
            let fault = wrong_for_image(context, major, remedy);
            found.extend(fault.map(|fault| fault.at(node.span())));
            if let Some(networkd) = key_of(root, "networkd").filter(|_| major >= 3)
                && root
                    .get("networkd")
                    .is_some_and(|section| !section.is_empty())
            {
                let remedy = "Write its units as files under /etc/systemd/network";
                found.push(reader.ignores(networkd, remedy));
            }
        }
        _ => {}
    }
    found.extend(reader.check(&SCHEMA, root, "the config"));
    for file in root
        .get("storage")
        .into_iter()
        .flat_map(|storage| storage.items_of("files"))
    {
        found.extend(file_fault(&reader, file));
    }
    found
}

/// Ignition reads only JSON.
fn not_transpiled(context: &RuleContext, whole: &Part) -> Option<Diagnosis> {
    let machine = context.machine();
    let has_ignition = matches!(
        machine.agent,
        Some(Agent::Ignition | Agent::IgnitionOrCoreosCloudinit)
    );
    let has_sections = || {
        let root = whole.as_yaml().root();
        root.is_some_and(|root| {
            let mut sections = ["passwd", "storage", "systemd"]
                .iter()
                .filter_map(|key| root.get(key));
            sections.any(|section| section.ty == NodeType::Map)
        })
    };
    let language = match whole.format {
        Format::Butane => "Butane",
        Format::Undeclared if has_ignition && has_sections() => "a Container Linux Config",
        _ => return None,
    };
    let fact = format!(
        "{} is {language} that was never transpiled, and Ignition reads only its own JSON",
        context.name
    );
    let diagnosis = Diagnosis::new(
        fact,
        "Pass it through a ct_config data source, and use its `rendered`",
    )
    .caused_by(&context.value.origin);
    Some(match whole.format {
        Format::Butane => diagnosis,
        _ => diagnosis.on_machine(machine),
    })
}

/// The config is what a provider renders, in a specification that is known.
fn wrong_provider(context: &RuleContext, whole: &Part) -> Option<Diagnosis> {
    if whole.format != Format::Ignition {
        return None;
    }
    let mut pieces = whole.document.pieces_in(0..whole.document.text.len());
    let (_, piece) = pieces
        .nth(1)
        .filter(|(range, _)| range.end + 1 == whole.document.text.len())?;
    let PieceKind::Hole(hole) = &piece.kind else {
        return None;
    };
    let Some(Material::Ignition { specification }) = hole.material else {
        return None;
    };
    let remedy = |wanted| match wanted {
        2 => "Use a Container Linux Config, or release 1 of the ignition provider".to_owned(),
        _ => "Use Butane with a `variant`, or release 2 of the ignition provider".to_owned(),
    };
    let diagnosis = wrong_for_image(context, specification.into(), remedy)?;
    Some(diagnosis.related(piece.origin.span, "it is rendered here"))
}

fn wrong_for_image(
    context: &RuleContext,
    major: u64,
    remedy: impl Fn(u64) -> String,
) -> Option<Diagnosis> {
    let machine = context.machine();
    let family = machine.family()?;
    let wanted = *family.ignition_specifications.last()?;
    if family.ignition_specifications.contains(&major) {
        return None;
    }
    let fact = format!(
        "{} is in Ignition's specification {major}, and {} reads only {wanted}, so {STOPS}",
        context.name, family.title
    );
    Some(Diagnosis::new(fact, remedy(wanted)).on_machine(machine))
}

/// The major version and its node, if they are known.
fn specification<'n>(
    reader: &DocumentReader,
    ignition: &'n Node,
) -> Result<Option<(u64, &'n Node)>, Box<Diagnosis>> {
    let remedy = "Set ignition.version to one such as \"3.4.0\"";
    let Some(node) = ignition.get_in_any_case("version") else {
        if ignition.is_open {
            return Ok(None);
        }
        return Err(reader
            .refuses(
                ignition,
                "names no version of Ignition's specification",
                remedy,
            )
            .into());
    };
    let Some(written) = node.known_text().filter(|_| node.ty != NodeType::Unknown) else {
        return Ok(None);
    };
    match Version::parse(written) {
        Ok(version) if version.major >= 2 && version.patch == 0 => Ok(Some((version.major, node))),
        _ => {
            let shown = node.quote("a version");
            let problem = format!("names {shown}, which is no version of Ignition's specification");
            Err(reader.refuses(node, &problem, remedy).into())
        }
    }
}

fn file_fault(reader: &DocumentReader, file: &Node) -> Option<Diagnosis> {
    if let Some(inline) = file
        .get("contents")
        .and_then(|contents| key_of(contents, "inline"))
    {
        let remedy = "That key is Butane's; write source = \"data:;base64,${base64encode(...)}\"";
        return Some(reader.ignores(inline, remedy));
    }
    if let Some(path) = file.get("path")
        && path.ty == NodeType::String
        && path.text()?.starts_with(|c: char| c.is_ascii() && c != '/')
    {
        return Some(reader.refuses(path, "has a file whose path is relative", "Start it with /"));
    }
    // As decimal numbers, these give modes that nobody wants.
    let mode = file
        .get("mode")
        .filter(|mode| mode.ty == NodeType::Number && !mode.is_secret())?;
    let written = mode.known_text().filter(|text| {
        [
            "600", "640", "644", "664", "700", "744", "750", "755", "775", "777",
        ]
        .contains(text)
    })?;
    let decimal = u32::from_str_radix(written, 8).ok()?;
    let fact = format!(
        "{} gives a file the mode {written}, which Ignition reads as a decimal number",
        reader.subject
    );
    let diagnosis = Diagnosis::new(fact, format!("Write {decimal}")).at(mode.span());
    Some(diagnosis.at_most(Severity::Warning))
}
