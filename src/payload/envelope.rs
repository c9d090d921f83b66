//! What a part's MIME headers say, and what cloud-init makes of its content type.

use super::Format;
use crate::script::ScriptLanguage;
use crate::source::Span;

/// The types that cloud-init has a handler for (handlers/__init__.py). Old releases had the last.
pub const HANDLED_TYPES: [&str; 13] = [
    "text/x-shellscript",
    "text/x-shellscript-per-boot",
    "text/x-shellscript-per-instance",
    "text/x-shellscript-per-once",
    "text/cloud-config",
    "text/cloud-config-archive",
    "text/cloud-config-jsonp",
    "text/cloud-boothook",
    "text/x-include-url",
    "text/x-include-once-url",
    "text/part-handler",
    "text/jinja2",
    "text/upstart-job",
];

#[derive(Clone, Default)]
pub struct Envelope {
    /// In lower case, and without parameters. `None` where the part's first line says what it is.
    pub content_type: Option<HeaderValue>,
    pub is_base64: bool,
    pub filename: Option<HeaderValue>,
    pub merge_type: Option<HeaderValue>,
    /// A hole may hold more headers.
    pub is_uncertain: bool,
}

/// It has a placeholder for each hole.
#[derive(Clone)]
pub struct HeaderValue {
    pub text: String,
    pub span: Option<Span>,
}

impl Envelope {
    pub fn type_name(&self) -> Option<&str> {
        Some(&self.content_type.as_ref()?.text)
    }

    /// Cloudbase-Init saves a script under its part's name, and runs it by that name's ending.
    pub fn windows_language(&self) -> Option<ScriptLanguage> {
        ScriptLanguage::of_windows_file(&self.filename.as_ref()?.text)
    }

    /// The format of a part with this envelope and this text.
    pub(super) fn format_of(&self, text: &str) -> Format {
        let by_first_line = Format::of(text);
        let Some(content_type) = self.type_name() else {
            return by_first_line;
        };
        let has_other_header = matches!(
            by_first_line,
            Format::CloudConfig | Format::OtherCloudInit | Format::Windows
        );
        let is_handled = HANDLED_TYPES.contains(&content_type);
        // cloud-init lets the first line overrule this type alone.
        if content_type == "text/x-shellscript" && has_other_header {
            by_first_line
        } else if content_type == "text/x-shellscript"
            && by_first_line == Format::Undeclared
            && self.windows_language().is_some()
        {
            Format::Windows
        } else if is_handled && content_type.starts_with("text/x-shellscript") {
            Format::Script
        } else if content_type == "text/cloud-config"
            && (by_first_line != Format::OtherCloudInit || super::has_jinja_header(text))
        {
            Format::CloudConfig
        } else if content_type == "application/node.eks.aws" {
            Format::NodeConfig
        } else if is_handled {
            Format::OtherCloudInit
        } else {
            Format::Foreign
        }
    }
}
