//! What the boot agents other than cloud-init refuse or pass over, inside their own formats.
//!
//! There is one function for each rule that reports such faults.

mod bottlerocket;
mod cloudbase;
mod ec2launch;
mod ec2launch_tasks;
mod ignition;
mod nodeadm;
mod violations;
mod windows;

use crate::catalog::Guest;
use crate::check::{Diagnosis, RuleContext};
use crate::machine::Agent;
use crate::payload::{BootPayload, Content};

/// A payload that its agent does not take for what it is meant to be.
pub fn unrecognized(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let Some(content) = user_data(payload) else {
        return Vec::new();
    };
    let found = match windows::agent(context, payload) {
        Some(Agent::Ec2Launch) => ec2launch::unrecognized(context, &content.whole),
        Some(Agent::Cloudbase) => cloudbase::unrecognized(context, payload, content),
        _ => None,
    };
    found.into_iter().collect()
}

/// A payload that parses, and that its agent refuses or reads only in part.
pub fn wrong_format(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = bottlerocket::unread_settings(context, payload);
    let Some(content) = user_data(payload) else {
        return found;
    };
    if windows::agent(context, payload) == Some(Agent::Ec2Launch) {
        found.extend(ec2launch::wrong_format(context, payload, content));
    }
    found.extend(ec2launch_tasks::refused(context, &content.whole));
    found.extend(nodeadm::refused(context, payload, content));
    found.extend(ignition::refused(context, &content.whole));
    found
}

/// Syntax that other parsers accept, and the agent's own does not.
pub fn invalid_syntax(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::from_iter(bottlerocket::newer_toml(context, payload));
    if let Some(content) = user_data(payload) {
        found.extend(nodeadm::invalid_syntax(context, payload, content));
    }
    found
}

/// The content, if an agent is left to find out what it is.
fn user_data<'p>(payload: &'p BootPayload) -> Option<&'p Content> {
    let is_user_data = matches!(payload.sink.guest, Guest::CloudInit | Guest::Windows)
        && payload.sink.windows_script.is_none();
    payload.content.as_ref().filter(|_| is_user_data)
}
