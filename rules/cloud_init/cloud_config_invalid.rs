//! A cloud-config has a value that its module cannot use, or a key that is nearly one that
//! cloud-init reads.

use std::collections::HashSet;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Node, NodeType, Violation, ViolationKind};
use crate::finding::Severity;
use crate::limits;
use crate::payload::accounts::{AccountFault, AccountFaultKind, account_faults};
use crate::payload::{BootPayload, cloud_config};
use crate::value::Piece;
use crate::wording::listed;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut faults = Vec::new();
    let mut notices = Vec::new();
    let configs: Vec<&Node> = payload.cloud_configs().map(|(_, config)| config).collect();
    for &config in &configs {
        if cloud_config::is_for_another_program(config) {
            continue;
        }
        let violations = cloud_config::schema().violations(config, "the cloud-config");
        for violation in &violations {
            if !is_single_file_for_cloudbase(config, violation.node) {
                faults.push(diagnose(context, violation));
            }
        }
        if cloud_config::is_for_cloudbase(config) {
            continue;
        }
        let accounts = account_faults(config, &configs, context.machine());
        faults.extend(
            accounts
                .iter()
                .map(|fault| diagnose_account(context, fault)),
        );
        let reported: HashSet<*const Node> = violations
            .iter()
            .map(|it| std::ptr::from_ref(it.node))
            .collect();
        // One notice stands for a habit, such as leaving the quotes off every mode.
        let mut noticed = HashSet::new();
        for violation in cloud_config::documented_schema().violations(config, "the cloud-config") {
            if !reported.contains(&std::ptr::from_ref(violation.node))
                && let Some(notice) = undocumented(context, &violation)
                && noticed.insert(notice.fact.clone())
            {
                notices.push(notice);
            }
        }
    }
    // Many notices must not crowd out a fault, nor make the check count as cut short.
    notices.truncate(limits::FINDINGS_PER_RULE.saturating_sub(faults.len()));
    faults.extend(notices);
    faults
}

/// The module copes, or may, and cloud-init's validator objects.
fn undocumented(
    context: &RuleContext,
    Violation { kind, node, name }: &Violation,
) -> Option<Diagnosis> {
    let (problem, remedy) = match kind {
        // `write_files_wrong_mode` knows which numbers are meant.
        ViolationKind::WrongType { .. }
            if name == "`permissions`"
                && !node.text()?.starts_with('0')
                && node.text()?.len() >= 3 =>
        {
            return None;
        }
        ViolationKind::WrongType { wanted } => (
            format!(
                "{name} is {}, where cloud-init's schema wants {}",
                node.ty.described(),
                NodeType::any_of(wanted)
            ),
            type_remedy(node, wanted),
        ),
        ViolationKind::MissingKey(key) if node.get("snapuser").is_none() => (
            format!("{name} has no `{key}`, which cloud-init's schema wants"),
            "Add one, or correct the indentation".to_owned(),
        ),
        ViolationKind::WrongValue { wanted } => (
            format!(
                "{name} is {}, which cloud-init's schema does not list",
                node.quote("a value")
            ),
            format!("Make it {wanted}"),
        ),
        _ => return None,
    };
    let diagnosis = Diagnosis::new(format!("in {}, {problem}", context.name), remedy);
    Some(
        diagnosis
            .at(node.first_line_span())
            .at_most(Severity::Notice),
    )
}

fn diagnose_account(
    context: &RuleContext,
    AccountFault { kind, node }: &AccountFault,
) -> Diagnosis {
    let user = node.quote("of this name");
    let (problem, remedy, severity) = match kind {
        AccountFaultKind::KeysWithoutHome(key) => (
            format!(
                "a user has both `{key}` and SSH keys, so cloud-init creates neither it nor the later users"
            ),
            format!("Remove `{key}`, or the keys"),
            Severity::Error,
        ),
        AccountFaultKind::SudoIsNoRule => (
            "`sudo` is true, and cloud-init fails on anything but a rule".to_owned(),
            "Write one, such as \"ALL=(ALL) NOPASSWD:ALL\"".to_owned(),
            Severity::Error,
        ),
        AccountFaultKind::GroupIsCreatedFirst => (
            format!(
                "the user {user} cannot be created, since cloud-init first creates a group of the same name"
            ),
            "Give the user that group as `primary_group`".to_owned(),
            Severity::Warning,
        ),
        AccountFaultKind::GroupIsInImage => (
            format!(
                "the user {user} cannot be created, since the image has a group of the same name"
            ),
            "Choose another name, or give the user that group as `primary_group`".to_owned(),
            Severity::Warning,
        ),
        AccountFaultKind::PrimaryGroupIsMissing => (
            format!("nothing creates the primary group {user}, so its user cannot be created"),
            "Remove `primary_group`: a user gets a group of the same name".to_owned(),
            Severity::Warning,
        ),
        AccountFaultKind::PasswordIsNoHash => (
            "a user's password is plain text where a hash is needed, so nobody can log in with it"
                .to_owned(),
            "Use the output of `openssl passwd -6`, or the key `plain_text_passwd`".to_owned(),
            Severity::Warning,
        ),
        AccountFaultKind::PasswordStaysLocked => (
            "a user has a password, and cloud-init locks it by default".to_owned(),
            "Add `lock_passwd: false`, or remove the password".to_owned(),
            Severity::Notice,
        ),
    };
    let diagnosis = Diagnosis::new(format!("in {}, {problem}", context.name), remedy)
        .at(node.first_line_span())
        .at_most(severity);
    match kind {
        AccountFaultKind::GroupIsInImage | AccountFaultKind::PrimaryGroupIsMissing => {
            diagnosis.on_machine(context.machine())
        }
        _ => diagnosis,
    }
}

/// Cloudbase-Init takes one mapping for a list of one file (cloudconfigplugins/write_files.py).
fn is_single_file_for_cloudbase(config: &Node, node: &Node) -> bool {
    let is_files = config
        .get("write_files")
        .is_some_and(|files| std::ptr::eq(files, node));
    is_files && node.ty == NodeType::Map && cloud_config::is_for_cloudbase(config)
}

fn diagnose(context: &RuleContext, Violation { kind, node, name }: &Violation) -> Diagnosis {
    let diagnosis = |problem: String, remedy: &str| {
        Diagnosis::new(format!("in {}, {problem}", context.name), remedy).at(node.first_line_span())
    };
    match kind {
        ViolationKind::WrongType { wanted } => diagnosis(
            format!(
                "{name} is {}, and cloud-init needs {}",
                node.ty.described(),
                NodeType::any_of(wanted)
            ),
            &type_remedy(node, wanted),
        ),
        ViolationKind::MissingKey(key) => diagnosis(
            format!("{name} has no `{key}`, so cloud-init skips it"),
            "Add one, or correct the indentation",
        ),
        ViolationKind::RefusedKey { allowed } => diagnosis(
            format!(
                "{name} is a mapping, which cloud-init takes only with the keys {}",
                listed(allowed, 9)
            ),
            "Write a name, or [name, version]",
        ),
        ViolationKind::ReservedKey => diagnosis(
            format!("cloud-init keeps {} for itself", node.quote("a key")),
            "Remove it",
        ),
        ViolationKind::WrongValue { wanted } => diagnosis(
            format!(
                "{name} is {}, and cloud-init needs {wanted}",
                node.quote("another value")
            ),
            "Correct it",
        ),
        ViolationKind::MisspeltKey { meant } => {
            let problem = format!("{} is not a key that cloud-init reads", node.quote("a key"));
            diagnosis(problem, &format!("Rename it to `{meant}`")).at_most(Severity::Warning)
        }
    }
}

fn type_remedy(node: &Node, wanted: &[NodeType]) -> String {
    if let Some(remedy) = node.remedy_for_string() {
        return remedy.to_owned();
    }
    let takes_string = wanted.contains(&NodeType::String);
    let needs_list = wanted.first() == Some(&NodeType::List);
    // YAML's own syntax is no help to someone who calls yamlencode().
    let written = node.parsed_from().filter(|(document, range)| {
        document
            .piece_at(range.start)
            .is_some_and(Piece::is_verbatim)
    });
    let starts_line = written
        .as_ref()
        .is_some_and(|(document, range)| document.start_of_line(range.start).trim().is_empty());
    let is_scalar = matches!(node.ty, NodeType::Bool | NodeType::Number | NodeType::Date);
    let remedy =
        if is_scalar && wanted.first() == Some(&NodeType::Bool) || wanted == [NodeType::Bool] {
            "Write true or false, with no quotes"
        } else if needs_list && node.ty == NodeType::Map && starts_line {
            "Start each entry with `- `, and indent its other keys to match"
        } else if needs_list {
            "Write it as a list, as in [a, b]"
        } else if takes_string && starts_line && node.text().is_none() {
            "Put `|` at the end of the line before it, to make it text"
        } else if takes_string && written.is_none() && node.text().is_none() {
            "Make it a string: put it in quotes, or pass it to yamlencode() or jsonencode()"
        } else if takes_string && node.ty == NodeType::Map {
            "Put it in quotes: an unquoted `: ` starts a mapping"
        } else if takes_string && is_scalar {
            "Put it in quotes"
        } else {
            return format!("Make it {}", NodeType::any_of(wanted));
        };
    remedy.to_owned()
}
