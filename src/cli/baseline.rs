//! The file of accepted findings: JSON with one finding on each line, sorted, and with no line
//! numbers.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::finding::Finding;
use crate::source::disk::write_atomically;
use crate::source::{Problem, Sources};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct BaselineHeader {
    version: u64,
}

#[derive(Deserialize)]
struct BaselineFile {
    findings: Vec<BaselineEntry>,
}

/// Only the fingerprint is matched. The rest is for the person who reviews the file.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct BaselineEntry {
    file: String,
    rule: String,
    address: String,
    fingerprint: String,
}

pub struct Baseline(Vec<BaselineEntry>);

impl Baseline {
    pub fn read(path: &Path, sources: &Sources) -> Result<Self, Problem> {
        let name = sources.name(path);
        let file = sources
            .read_named(path)
            .map_err(|error| Problem::new(format!("the baseline {name} {error}")))?;
        let text = encoding_rs::UTF_8.decode(file.bytes()).0;
        let damaged = |error: serde_json::Error| {
            let line = error.line();
            let advice = "Write it again with --write-baseline";
            Problem::new(format!(
                "the baseline {name} is damaged at line {line}. {advice}"
            ))
        };
        let BaselineHeader { version } = serde_json::from_str(&text).map_err(damaged)?;
        if version != VERSION {
            let advice = format!("this release reads version {VERSION}. Upgrade tfpayload");
            return Err(Problem::new(format!(
                "the baseline {name} has version {version}, and {advice}"
            )));
        }
        Ok(Self(
            serde_json::from_str::<BaselineFile>(&text)
                .map_err(damaged)?
                .findings,
        ))
    }

    /// Takes the accepted findings out, and says how many there were. Each entry accepts one
    /// finding.
    pub fn remove_from(&self, session: &Session, findings: &mut Vec<Finding>) -> usize {
        let before = findings.len();
        let mut by_fingerprint: HashMap<&str, Vec<&BaselineEntry>> = HashMap::new();
        for entry in &self.0 {
            by_fingerprint
                .entry(&entry.fingerprint)
                .or_default()
                .push(entry);
        }
        let mut take = |fingerprint: &str| {
            by_fingerprint
                .get_mut(fingerprint)
                .and_then(Vec::pop)
                .is_some()
        };
        findings.retain(|finding| !take(&finding.fingerprint));
        // Only entries that match no finding exactly are tried in the other ways.
        findings.retain(|finding| {
            !session
                .fingerprints
                .aliases(&finding.fingerprint)
                .iter()
                .any(|alias| take(alias))
        });
        let mut unused: Vec<&BaselineEntry> = by_fingerprint.into_values().flatten().collect();
        findings.retain(|finding| {
            let is_former = |entry: &&BaselineEntry| {
                entry.rule == finding.rule.name && entry.address == finding.address
            };
            match unused.iter().position(is_former) {
                Some(position) if finding.has_moved => {
                    unused.swap_remove(position);
                    false
                }
                _ => true,
            }
        });
        before - findings.len()
    }
}

pub fn write(path: &Path, session: &Session, findings: &[Finding]) -> Result<(), Problem> {
    let entry = |finding: &Finding| BaselineEntry {
        file: session
            .fingerprints
            .file_name(&session.sources().file(finding.span.file).path),
        rule: finding.rule.name.to_owned(),
        address: finding.address.clone(),
        fingerprint: finding.fingerprint.clone(),
    };
    let mut entries: Vec<BaselineEntry> = findings.iter().map(entry).collect();
    entries.sort();
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| format!("\n    {}", serde_json::json!(entry)))
        .collect();
    let text = format!(
        "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
        lines.join(",")
    );
    write_atomically(path, text.as_bytes()).map_err(|error| {
        Problem::new(format!(
            "cannot write {}: {error}",
            session.sources().name(path)
        ))
    })
}
