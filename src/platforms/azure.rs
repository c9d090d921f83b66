//! What decides how Azure treats a payload: the machine's operating system, and the settings of the
//! CustomScript extension.

use crate::catalog::Sink;
use crate::document::{Document, Placeholders, read_json};
use crate::eval::{Evaluator, Instance};
use crate::payload::Crlf;
use crate::sinks::BlockCursor;
use crate::syntax::prescan::Section;
use crate::value::Value;

/// Whether a block that serves both operating systems is set up for Windows. A dynamic block may
/// generate nothing, so it is no evidence.
pub(super) fn is_windows(cursor: &BlockCursor, instance: &Instance) -> bool {
    let mut blocks = instance.definition.blocks("os_profile_windows_config");
    blocks.extend(cursor.block.blocks("windows_configuration"));
    // The one catalogued module, Azure's verified one, makes a Windows machine by default.
    if instance.section == Section::Module && instance.definition.expr("os_type").is_none() {
        let source = instance.definition.literal("source").unwrap_or_default();
        return source.contains("avm-res-compute-virtualmachine");
    }
    let os_type = instance.definition.literal("os_type").unwrap_or_default();
    blocks.iter().any(|block| !block.is_dynamic()) || os_type.eq_ignore_ascii_case("windows")
}

/// The CustomScript extension for Linux.
#[derive(Clone)]
pub struct CustomScript {
    /// The public settings, which also govern a script in the protected ones.
    pub(super) settings: Value,
}

impl CustomScript {
    pub(super) fn of<'w>(
        evaluator: &mut Evaluator<'w>,
        sink: &Sink,
        cursor: &BlockCursor<'_, 'w>,
    ) -> Option<Self> {
        let types = sink.at.only_if.get("type")?;
        if !types.iter().any(|name| name == "CustomScript") {
            return None;
        }
        let settings = cursor.argument(evaluator, "settings");
        Some(Self { settings })
    }

    /// From `writeTempScript` in main/cmds.go of Azure/custom-script-extension-linux.
    pub(super) fn crlf(&self) -> Crlf {
        if self.skips_conversion() {
            Crlf::Kept
        } else {
            Crlf::Converted
        }
    }

    fn skips_conversion(&self) -> bool {
        let Some(text) = self.settings.as_text() else {
            return false;
        };
        let reading = read_json(&Document::new(text, &Placeholders::default()).into());
        let setting = reading.root().and_then(|root| root.get("skipDos2Unix"));
        setting.is_some_and(|setting| setting.text() == Some("true"))
    }
}
