//! Finds the scripts of a payload.

use super::{BootPayload, Format, Part};
use crate::catalog::Guest;
use crate::script::{self, Script, ScriptLanguage, ScriptPlace};

pub(super) fn find(payload: &BootPayload) -> Vec<Script> {
    let mut scripts = Vec::new();
    for part in payload.parts() {
        if is_run_on_linux(payload, part) {
            let language = ScriptLanguage::of(&part.document.text);
            let document = part.document.clone();
            scripts.push(Script::new(language, document, ScriptPlace::Payload));
        }
    }
    for (_, config) in payload.cloud_configs() {
        scripts.extend(script::cloud_config::scripts(config));
    }
    scripts.extend(super::windows_scripts::find(payload));
    scripts
}

pub(super) fn is_run_on_linux(payload: &BootPayload, part: &Part) -> bool {
    let is_run = match part.format {
        Format::Script => true,
        Format::Undeclared | Format::Hidden => {
            matches!(payload.sink.guest, Guest::Script | Guest::RawScript)
        }
        _ => false,
    };
    is_run && !payload.is_for_windows()
}
