//! The file of accepted findings: JSON with one finding on each line, sorted, and with no line numbers.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::finding::Finding;
use crate::source::disk::write_atomically;
use crate::source::{Problem, Sources};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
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

/// How many findings with each fingerprint are accepted.
pub struct Baseline(HashMap<String, usize>);

impl Baseline {
    pub fn read(path: &Path, sources: &Sources) -> Result<Self, Problem> {
        let name = sources.name(path);
        let file = sources.read_named(path).map_err(|error| Problem::new(format!("the baseline {name} {error}")))?;
        let text = encoding_rs::UTF_8.decode(file.bytes()).0;
        let damaged = |error: serde_json::Error| {
            Problem::new(format!(
                "the baseline {name} is damaged at line {}. Write it again with --write-baseline",
                error.line()
            ))
        };
        let Header { version } = serde_json::from_str(&text).map_err(damaged)?;
        if version != VERSION {
            return Err(Problem::new(format!(
                "the baseline {name} has version {version}, and this release reads version {VERSION}. Upgrade tfpayload"
            )));
        }
        let mut counts = HashMap::new();
        for entry in serde_json::from_str::<BaselineFile>(&text).map_err(damaged)?.findings {
            *counts.entry(entry.fingerprint).or_default() += 1;
        }
        Ok(Self(counts))
    }

    /// Takes the accepted findings out, and says how many there were.
    pub fn remove_from(&self, findings: &mut Vec<Finding>) -> usize {
        let (mut left, before) = (self.0.clone(), findings.len());
        findings.retain(|finding| {
            left.get_mut(&finding.fingerprint).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        });
        before - findings.len()
    }
}

pub fn write(path: &Path, session: &Session, findings: &[Finding]) -> Result<(), Problem> {
    let entry = |finding: &Finding| BaselineEntry {
        file: session.portable_name(finding.span),
        rule: finding.rule.name.to_owned(),
        address: finding.address.clone(),
        fingerprint: finding.fingerprint.clone(),
    };
    let mut entries: Vec<BaselineEntry> = findings.iter().map(entry).collect();
    entries.sort();
    let lines: Vec<String> = entries.iter().map(|entry| format!("\n    {}", serde_json::json!(entry))).collect();
    let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
    write_atomically(path, text.as_bytes())
        .map_err(|error| Problem::new(format!("cannot write {}: {error}", session.sources().name(path))))
}
