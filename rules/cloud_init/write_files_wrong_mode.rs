//! A file's mode is written as `644`, which YAML reads as a decimal number, or is no number at all.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::NodeType;
use crate::payload::{BootPayload, cloud_config};

/// Modes that people write in decimal on purpose, as 420 for 0644.
const USUAL_MODES: [u32; 20] = [
    0o400, 0o440, 0o444, 0o500, 0o540, 0o544, 0o550, 0o555, 0o600, 0o640, 0o644, 0o660, 0o664,
    0o666, 0o700, 0o744, 0o750, 0o755, 0o775, 0o777,
];

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        // Of a mode, Windows keeps only whether the file is read-only.
        if cloud_config::is_for_cloudbase(config) {
            continue;
        }
        for file in config.items_of("write_files") {
            let Some(mode) = file.get("permissions") else {
                continue;
            };
            let digits = mode.text().unwrap_or_default();
            if mode.ty == NodeType::String && mode.known_text().is_some_and(|text| !is_octal(text))
            {
                let fact = format!(
                    "{} gives a file the mode {}, which is not octal, so cloud-init applies 0644",
                    context.name,
                    mode.quote("here")
                );
                found.push(Diagnosis::new(fact, "Write digits, such as \"0755\"").at(mode.span()));
            }
            if mode.ty != NodeType::Number || digits.starts_with('0') || mode.is_secret() {
                continue;
            }
            let (Ok(applied), Ok(meant)) = (digits.parse::<u32>(), u32::from_str_radix(digits, 8))
            else {
                continue;
            };
            let owner_can_read = meant & 0o400 != 0 && meant <= 0o7777;
            if owner_can_read && !USUAL_MODES.contains(&applied) {
                let name = context.name;
                let fact = format!(
                    "{name} gives a file the decimal mode {applied}, which cloud-init applies as 0{applied:o}"
                );
                found.push(
                    Diagnosis::new(fact, format!("Write the string \"{meant:04o}\""))
                        .at(mode.span()),
                );
            }
        }
    }
    found
}

/// Whether Python's `int(text, 8)` reads it. An empty mode is taken for none.
fn is_octal(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let digits = text.strip_prefix("0o").unwrap_or(&text);
    digits
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'7' | b'_'))
}
