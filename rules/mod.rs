//! The rules: pure checks of one variant of a sink's value. They read no file and cannot fail.

mod diagnosis;
mod subject;

pub use diagnosis::Diagnosis;
pub use subject::{Companion, Measure, Subject};

use crate::finding::{RuleInfo, Severity};

pub struct Rule {
    pub info: RuleInfo,
    pub check: fn(&Subject) -> Vec<Diagnosis>,
}

mod size {
    pub mod evaluation_failed;
    pub mod payload_near_limit;
    pub mod payload_too_large;
    pub mod payload_wrong_encoding;
}

mod keys {
    pub mod certificate_invalid;
    pub mod harvester;
    pub mod listed_keys;
    pub mod ssh_key_duplicate;
    pub mod ssh_key_invalid;
    pub mod ssh_key_newline;
    pub mod ssh_key_not_in_user_data;
    pub mod ssh_key_templatefile;
    pub mod trusted_ca_empty;
}

mod content {
    pub mod cloud_config_duplicate_key;
    pub mod cloud_config_invalid;
    pub mod cloud_config_overwritten;
    pub mod mime_non_ascii;
    pub mod payload_invalid_syntax;
    pub mod payload_unrecognized;
    pub mod payload_wrong_format;
    pub mod script_crlf;
    pub mod scripts;
    pub mod shapes;
    pub mod template_bad_escape;
    pub mod template_not_rendered;
    pub mod write_files_owner_missing;
    pub mod write_files_wrong_encoding;
    pub mod write_files_wrong_mode;
}

macro_rules! rule {
    ($family:ident :: $name:ident, $severity:ident) => {
        Rule {
            info: RuleInfo {
                name: stringify!($name),
                severity: Severity::$severity,
                family: stringify!($family),
                page: include_str!(concat!(stringify!($family), "/", stringify!($name), ".md")),
            },
            check: $family::$name::check,
        }
    };
}

pub static ALL: &[Rule] = &[
    rule!(size::payload_too_large, Error),
    rule!(size::payload_near_limit, Notice),
    rule!(size::payload_wrong_encoding, Error),
    rule!(size::evaluation_failed, Error),
    rule!(keys::trusted_ca_empty, Error),
    rule!(keys::certificate_invalid, Error),
    rule!(keys::ssh_key_invalid, Error),
    rule!(keys::ssh_key_newline, Error),
    rule!(keys::ssh_key_templatefile, Notice),
    rule!(keys::ssh_key_not_in_user_data, Error),
    rule!(keys::ssh_key_duplicate, Notice),
    rule!(content::payload_unrecognized, Warning),
    rule!(content::payload_wrong_format, Error),
    rule!(content::payload_invalid_syntax, Error),
    rule!(content::cloud_config_duplicate_key, Warning),
    rule!(content::cloud_config_invalid, Error),
    rule!(content::cloud_config_overwritten, Warning),
    rule!(content::write_files_wrong_encoding, Warning),
    rule!(content::write_files_wrong_mode, Warning),
    rule!(content::write_files_owner_missing, Warning),
    rule!(content::mime_non_ascii, Warning),
    rule!(content::script_crlf, Warning),
    rule!(content::template_not_rendered, Warning),
    rule!(content::template_bad_escape, Warning),
];

/// The rule of that name, or a message that suggests the nearest.
pub fn named(name: &str) -> Result<&'static Rule, String> {
    ALL.iter().find(|rule| rule.info.name == name).ok_or_else(|| {
        match crate::wording::nearest(name, ALL.iter().map(|rule| rule.info.name)) {
            Some(nearest) => format!("there is no rule named {name}. Did you mean {nearest}?"),
            None => format!("there is no rule named {name}. `tfpayload rules` lists them"),
        }
    })
}
