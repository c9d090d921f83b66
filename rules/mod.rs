//! The rules: pure checks of one variant of a sink's value. They read no file and cannot fail.

use crate::catalog::Knowledge;
use crate::check::Rule;
use crate::finding::{RuleInfo, Severity};

mod certificates {
    pub mod certificate_invalid;
    pub mod trusted_ca_empty;
}

mod cloud_init {
    pub mod cloud_config_duplicate_key;
    pub mod cloud_config_invalid;
    pub mod cloud_config_overwritten;
    pub mod cloud_config_unknown_key;
    pub mod mime_non_ascii;
    pub mod network_config_invalid;
    pub mod write_files_invalid_content;
    pub mod write_files_owner_missing;
    pub mod write_files_wrong_encoding;
    pub mod write_files_wrong_mode;
}

mod delivery {
    pub mod payload_empty;
    pub mod payload_ignored;
    pub mod payload_invalid_syntax;
    pub mod payload_near_limit;
    pub mod payload_secret;
    pub mod payload_too_large;
    pub mod payload_unrecognized;
    pub mod payload_wrong_encoding;
    pub mod payload_wrong_format;
}

mod documents {
    pub mod document_invalid;
    pub mod policy_invalid;
}

mod evaluation {
    pub mod evaluation_failed;
    pub mod template_bad_escape;
    pub mod template_not_rendered;
}

mod scripts {
    pub mod script_broken_by_value;
    pub mod script_broken_command;
    pub mod script_crlf;
    pub mod script_deadlocks;
    pub mod script_invalid_syntax;
    pub mod script_metadata_without_token;
    pub mod script_unset_variable;
    pub mod script_waits_for_input;
    pub mod script_wrong_distribution;
}

mod ssh_keys {
    pub mod ssh_key_duplicate;
    pub mod ssh_key_invalid;
    pub mod ssh_key_newline;
    pub mod ssh_key_not_in_user_data;
    pub mod ssh_key_templatefile;
}

macro_rules! rule {
    ($family:ident :: $name:ident, $severity:ident) => {
        rule!($family::$name, $severity, needs Platform)
    };
    ($family:ident :: $name:ident, $severity:ident, needs $knowledge:ident) => {
        Rule {
            info: RuleInfo {
                name: stringify!($name),
                severity: Severity::$severity,
                family: stringify!($family),
                page: include_str!(concat!(stringify!($family), "/", stringify!($name), ".md")),
            },
            checks: $family::$name::CHECKS,
            needs: Knowledge::$knowledge,
        }
    };
}

pub static ALL: &[Rule] = &[
    rule!(delivery::payload_too_large, Error),
    rule!(delivery::payload_near_limit, Notice),
    rule!(delivery::payload_wrong_encoding, Error),
    rule!(delivery::payload_empty, Error),
    rule!(evaluation::evaluation_failed, Error, needs Text),
    rule!(certificates::trusted_ca_empty, Error),
    rule!(certificates::certificate_invalid, Error),
    rule!(ssh_keys::ssh_key_invalid, Error),
    rule!(ssh_keys::ssh_key_newline, Error),
    rule!(ssh_keys::ssh_key_templatefile, Notice),
    rule!(ssh_keys::ssh_key_not_in_user_data, Error),
    rule!(ssh_keys::ssh_key_duplicate, Notice),
    rule!(delivery::payload_unrecognized, Warning),
    rule!(delivery::payload_ignored, Error),
    rule!(delivery::payload_wrong_format, Error),
    rule!(delivery::payload_invalid_syntax, Error, needs Text),
    rule!(delivery::payload_secret, Notice),
    rule!(cloud_init::cloud_config_duplicate_key, Warning, needs Text),
    rule!(cloud_init::cloud_config_invalid, Error, needs Text),
    rule!(cloud_init::cloud_config_overwritten, Warning, needs Text),
    rule!(cloud_init::cloud_config_unknown_key, Notice, needs Text),
    rule!(cloud_init::network_config_invalid, Error),
    rule!(cloud_init::write_files_wrong_encoding, Warning, needs Text),
    rule!(cloud_init::write_files_wrong_mode, Warning, needs Text),
    rule!(cloud_init::write_files_owner_missing, Warning, needs Text),
    rule!(cloud_init::write_files_invalid_content, Warning, needs Text),
    rule!(cloud_init::mime_non_ascii, Warning),
    rule!(scripts::script_crlf, Warning),
    rule!(scripts::script_invalid_syntax, Error, needs Text),
    rule!(scripts::script_broken_command, Warning, needs Text),
    rule!(scripts::script_broken_by_value, Warning, needs Text),
    rule!(scripts::script_unset_variable, Warning, needs Text),
    rule!(scripts::script_waits_for_input, Warning, needs UnattendedRun),
    rule!(scripts::script_deadlocks, Warning, needs UnattendedRun),
    rule!(scripts::script_wrong_distribution, Warning),
    rule!(scripts::script_metadata_without_token, Warning),
    rule!(evaluation::template_not_rendered, Warning),
    rule!(evaluation::template_bad_escape, Warning, needs Text),
    rule!(documents::policy_invalid, Error),
    rule!(documents::document_invalid, Error),
];

/// The rule of that name, or a message that suggests the nearest.
pub fn named(name: &str) -> Result<&'static Rule, String> {
    if let Some(rule) = ALL.iter().find(|rule| rule.info.name == name) {
        return Ok(rule);
    }
    match crate::wording::nearest(name, ALL.iter().map(|rule| rule.info.name)) {
        Some(nearest) => Err(format!(
            "there is no rule named {name}. Did you mean {nearest}?"
        )),
        None => Err(format!(
            "there is no rule named {name}. `tfpayload rules` lists them"
        )),
    }
}
